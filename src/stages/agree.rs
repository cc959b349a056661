//! Stage 04: agreement between raters.

use anyhow::Result;

use crate::domain::standing::Standing;
use crate::study::Study;

pub fn standing(_study: &Study) -> Result<Standing> {
    Ok(Standing::pending("not run", "stargazer agree ROUND"))
}
