//! Stage 07: checks the filter.

use anyhow::Result;

use crate::domain::standing::Standing;
use crate::study::Study;

pub fn standing(_study: &Study) -> Result<Standing> {
    Ok(Standing::pending("not run", "stargazer audit"))
}
