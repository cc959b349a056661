//! The demo's labelling rounds.

use anyhow::Result;

use crate::study::Study;

pub fn add(_study: &Study) -> Result<()> {
    Ok(())
}
