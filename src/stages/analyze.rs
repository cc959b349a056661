//! Stage 04: answers the research questions.

use anyhow::Result;

use crate::domain::standing::Standing;
use crate::study::Study;

pub fn standing(_study: &Study) -> Result<Standing> {
    Ok(Standing::pending("not run", "stargazer analyze"))
}

/// Brings the stage up to date.
pub fn run(_study: &Study) -> Result<()> {
    Ok(())
}
