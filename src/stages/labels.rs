//! Stage 03: the labels of a round.

use anyhow::Result;

use crate::domain::standing::Standing;
use crate::study::Study;

pub fn standing(_study: &Study) -> Result<Standing> {
    Ok(Standing::pending("not run", "stargazer sample ROUND"))
}
