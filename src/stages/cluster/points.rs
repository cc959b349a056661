//! Finds an issue on the map.

use anyhow::Result;

use crate::domain::clusters::Point;
use crate::domain::issue::IssueKey;
use crate::study::Study;

/// The index of the point of the issue `OWNER/NAME#N`, under any name that its repository has had.
pub fn point_of(study: &Study, points: &[Point], issue: &str) -> Result<Option<usize>> {
    let corpus = study.corpus()?;
    let Ok(key) = issue.parse() else {
        return Ok(None);
    };
    let Some(id) = corpus.locate(&key)? else {
        return Ok(None);
    };
    // The corpus lists its issues by repository, whatever the letter case, and number.
    let place = |key: &IssueKey| (key.repo.to_ascii_lowercase(), key.number);
    let wanted = place(&study.filtered_issue(id)?.head.key);
    let found = points.binary_search_by_key(&wanted, |point| place(&point.key));
    Ok(found.ok())
}
