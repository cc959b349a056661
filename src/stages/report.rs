//! Writes the site.

use anyhow::Result;

use crate::domain::standing::{StageStatus, Standing};
use crate::study::Study;

/// `stages` are the standings of all stages before this one.
pub fn standing(_study: &Study, _stages: &[StageStatus]) -> Result<Standing> {
    Ok(Standing::pending("not run", "stargazer report"))
}

pub fn run(_study: &Study, _stages: &[StageStatus]) -> Result<()> {
    Ok(())
}
