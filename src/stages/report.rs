//! Writes the site: gathers every stage's results and hands them to [`crate::report`].

mod clusters;
mod folder;
mod record;

use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::Result;

use crate::domain::fingerprint::Fingerprint;
use crate::domain::standing::{StageStatus, Standing};
use crate::progress::Progress;
use crate::report::explorer::{self, Index, SHARD_SIZE};
use crate::report::site::Site;
use crate::study::Study;
pub use folder::generated;
use folder::{Draft, MANIFEST};

const FOLDER: &str = "site";

const RESULT: &str = "site";

/// The site's first page.
pub fn index(study: &Study) -> PathBuf {
    study.root.join(FOLDER).join("index.html")
}

/// `stages` are the standings of all stages before this one.
pub fn standing(study: &Study, stages: &[StageStatus]) -> Result<Standing> {
    if !index(study).is_file() || !index(study).with_file_name(MANIFEST).is_file() {
        return Ok(Standing::stale("not written yet"));
    }
    let is_current = study
        .corpus()?
        .is_current(RESULT, &fingerprint(study, stages)?)?;
    Ok(if is_current {
        Standing::done(format!("{FOLDER}/index.html"))
    } else {
        Standing::stale("the study has changed since the site was written")
    })
}

pub fn run(study: &Study, stages: &[StageStatus]) -> Result<()> {
    // Taken first, so that a label saved during the build leaves the site stale.
    let inputs = fingerprint(study, stages)?;
    let mut draft = Draft::start(&study.root.join(FOLDER))?;
    let index = write_evidence(study, &mut draft)?;
    let record = record::gather(study, stages, index)?;
    let mut site = Site::new(&study.protocol);
    let clusters = clusters::page(study, record.standing("clusters"), &mut site)?;
    for (name, content) in crate::report::render(&record, clusters, site)? {
        draft.write(name, &content)?;
    }
    draft.publish()?;
    study.corpus()?.save_result(RESULT, &inputs, &())
}

fn fingerprint(study: &Study, stages: &[StageStatus]) -> Result<Fingerprint> {
    Ok(Fingerprint::of(&(
        &study.protocol,
        study.codebook()?,
        stages,
        study.rounds_fingerprint()?,
        study.replies_fingerprint()?,
        super::analyze::fingerprint(study)?,
        super::cluster::fingerprint(study)?,
        study.collections_fingerprint()?,
    )))
}

/// Writes each issue's evidence and indexes it, while this thread reads the next issues.
fn write_evidence(study: &Study, draft: &mut Draft) -> Result<Index> {
    let mut index = Index::new(&study.protocol);
    let corpus = study.corpus()?;
    let progress = Progress::new("Writing the site", corpus.issue_count()? as u64);
    let (sender, shards) = mpsc::sync_channel::<Vec<_>>(2);
    std::thread::scope(|scope| -> Result<Index> {
        let writer = scope.spawn(move || -> Result<Index> {
            for (number, issues) in shards.into_iter().enumerate() {
                let (name, content) = explorer::shard(number, &issues)?;
                draft.write(name, &content)?;
                issues.iter().for_each(|(filtered, _)| index.add(filtered));
                progress.advance(issues.len() as u64);
            }
            Ok(index)
        });
        let mut shard = Vec::new();
        let mut read = study.for_each_filtered(|filtered| {
            let issue = corpus.issue(filtered.id)?;
            shard.push((filtered, issue));
            if shard.len() == SHARD_SIZE {
                sender.send(std::mem::take(&mut shard))?;
            }
            Ok(())
        });
        if read.is_ok() && !shard.is_empty() {
            read = sender.send(shard).map_err(Into::into);
        }
        drop(sender);
        // The writer's error comes first: it is also why a send fails.
        let index = writer
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        read.map(|()| index)
    })
}
