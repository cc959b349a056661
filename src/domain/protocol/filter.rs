//! The filter's criteria, classifiers and lexicons.

use anyhow::Result;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    /// Files beside `study.toml` that hold more of this section.
    #[serde(default)]
    pub include: Vec<String>,
}

impl Filter {
    /// Adds what an included file defines.
    pub fn absorb(&mut self, _included: Self) -> Result<()> {
        Ok(())
    }
}
