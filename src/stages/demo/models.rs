//! The demo's pre-screen and audit.

use anyhow::Result;

use crate::study::Study;

pub fn add(_study: &Study) -> Result<()> {
    Ok(())
}
