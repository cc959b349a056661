//! Everything that the site reports.

use super::explorer::Index;
use crate::domain::protocol::Protocol;
use crate::domain::protocol::filter::Reason;
use crate::domain::standing::{StageStatus, Standing};

pub struct Record<'a> {
    pub protocol: &'a Protocol,
    pub stages: &'a [StageStatus],
    pub index: Index,
    /// Why the filter can drop an issue.
    pub reasons: Vec<Reason>,
}

impl Record<'_> {
    /// # Panics
    /// If the pipeline has no such stage.
    pub fn standing(&self, stage: &str) -> &Standing {
        let found = self.stages.iter().find(|status| status.stage == stage);
        &found
            .expect("the site names only the pipeline's stages")
            .standing
    }
}
