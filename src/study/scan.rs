//! Reads the filtered issues in the order in which they are stored.

use anyhow::Result;

use super::Study;
use crate::domain::filtered::FilteredIssue;
use crate::domain::issue::IssueId;

impl Study {
    /// Like [`Study::for_each_filtered`], for a caller whose result does not depend on the order.
    /// It reads each page once, even where repositories lie interleaved.
    pub fn scan_filtered(&self, mut visit: impl FnMut(FilteredIssue)) -> Result<()> {
        let mut select = self
            .corpus()?
            .db
            .prepare("SELECT id FROM issues ORDER BY id")?;
        for id in select.query_map([], |row| row.get(0))? {
            visit(self.filtered_issue(IssueId(id?))?);
        }
        Ok(())
    }
}
