//! Gives the corpus, as it stands, a name.

use anyhow::{Result, ensure};
use jiff::Timestamp;

use crate::domain::collection::{Collection, IssueFunnel};
use crate::stages::filter;
use crate::study::Study;

/// Freezes the issues held of `repositories`, or without any those of the whole corpus. Issues
/// that GitHub has deleted, or that lie outside the protocol's dates, are left out.
pub fn freeze(
    study: &Study,
    name: &str,
    repositories: &[String],
    at: Timestamp,
) -> Result<Collection> {
    study.check_collection_name(name)?;
    filter::run(study)?;
    let mut coverage = study.corpus()?.coverage()?;
    coverage.retain(|held| repositories.is_empty() || repositories.contains(&held.repo));
    ensure!(
        !coverage.is_empty(),
        "there is nothing to freeze; run `stargazer mine` or `stargazer import` first"
    );
    let (mut members, mut funnel) = (Vec::new(), IssueFunnel::default());
    let mut last_repo = String::new();
    study.for_each_filtered(|issue| {
        let head = &issue.head;
        let is_member = head.deleted_at.is_none()
            && head
                .created_at
                .is_none_or(|at| study.protocol.mining.admits(at))
            && (repositories.is_empty() || repositories.contains(&head.key.repo));
        if is_member {
            if head.key.repo != last_repo {
                last_repo.clone_from(&head.key.repo);
                funnel.repositories_with_issues += 1;
            }
            funnel.grid_hits += usize::from(issue.grid.is_hit());
            funnel.retained += usize::from(issue.retained());
            members.push(head.key.to_string());
        }
        Ok(())
    })?;
    (funnel.repositories, funnel.issues) = (coverage.len(), members.len());
    let collection = Collection {
        name: name.to_owned(),
        frozen_at: at,
        funnel,
        repositories: coverage,
        selection: study.selection()?,
        provenance: study.provenance()?,
    };
    study.save_collection(&collection, &members)?;
    Ok(collection)
}
