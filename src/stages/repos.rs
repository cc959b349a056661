//! Stage 00: selects repositories.

use anyhow::Result;

use crate::domain::standing::Standing;
use crate::study::Study;

pub fn standing(_study: &Study) -> Result<Standing> {
    Ok(Standing::pending("not run", "stargazer repos discover"))
}
