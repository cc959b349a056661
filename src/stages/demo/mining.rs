//! The demo's repository screening and collections.

use anyhow::Result;

use crate::study::Study;

pub fn add(_study: &Study) -> Result<()> {
    Ok(())
}
