//! Stores which queries hit each issue.

use anyhow::Result;
use rusqlite::params;

use super::corpus::{Corpus, Revision};
use crate::domain::grid::GridMatch;
use crate::domain::issue::IssueId;

impl Corpus {
    /// Forgets the matches of the issues changed after `since`.
    pub fn clear_grid_matches(&self, since: Revision) -> Result<()> {
        self.db.execute(
            "DELETE FROM grid_matches WHERE issue IN (SELECT id FROM issues WHERE revision > ?)",
            [since.0],
        )?;
        Ok(())
    }

    pub fn save_grid_match(&self, id: IssueId, found: &GridMatch) -> Result<()> {
        if *found != GridMatch::default() {
            let mut insert = self
                .db
                .prepare_cached("INSERT INTO grid_matches VALUES (?, ?, ?)")?;
            insert.execute(params![id.0, found.is_hit(), serde_json::to_string(found)?])?;
        }
        Ok(())
    }
}
