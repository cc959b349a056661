//! Stage 01 from files: stores the issues that other tools collected.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::Result;
use jiff::Timestamp;
use rayon::prelude::*;

use crate::formats::input::BytesRead;
use crate::formats::issue_file::{self, Piece, Pieces};
use crate::formats::rest_issue::{Assumptions, Record};
use crate::formats::sheet::BadRecord;
use crate::progress::{self, Progress};
use crate::redact::Redacted;
use crate::study::Study;
use crate::study::corpus::Corpus;
use crate::study::imports::{Import, ImportCounts};
use crate::study::issues::Stored;

/// How much of a file is parsed at a time, while the batch before it is stored.
const BATCH_BYTES: usize = 1 << 20;

/// How many bad records of one file are listed before the rest are only counted.
const LISTED_BAD_RECORDS: usize = 1000;

/// An issue, or `None` for a pull request.
type Parsed = Result<Option<Redacted>, BadRecord>;

/// Imports each file in one transaction, and reports bad records as it meets them. A file that
/// cannot be read at all is reported too, has no counts, and does not stop the others.
pub fn run(
    study: &Study,
    paths: &[PathBuf],
    assumed: &Assumptions,
) -> Result<Vec<Option<ImportCounts>>> {
    let corpus = study.corpus()?;
    let size = paths
        .iter()
        .filter_map(|path| path.metadata().ok())
        .map(|file| file.len())
        .sum();
    let (progress, read) = (Progress::new("Importing", size), BytesRead::default());
    let import = |path: &PathBuf| match issue_file::open(path, &read) {
        Ok(pieces) => {
            progress.set_detail(progress::printable(&path.display().to_string()));
            let advance = || progress.advance(read.take());
            corpus
                .transaction(|| import_file(corpus, path, pieces, assumed, advance))
                .map(Some)
        }
        Err(error) => {
            progress::error(format!("{error:#}"));
            Ok(None)
        }
    };
    paths.iter().map(import).collect()
}

fn import_file(
    corpus: &Corpus,
    path: &Path,
    pieces: Pieces,
    assumed: &Assumptions,
    advance: impl Fn(),
) -> Result<ImportCounts> {
    let mut counts = ImportCounts::default();
    std::thread::scope(|scope| -> Result<()> {
        let (sender, batches) = mpsc::sync_channel(2);
        scope.spawn(move || {
            parse_in_batches(pieces, assumed)
                .try_for_each(|batch| sender.send(batch))
                .ok()
        });
        for parsed in batches.into_iter().inspect(|_| advance()).flatten() {
            match parsed {
                Ok(Some(issue)) => match corpus.merge_issue(issue)? {
                    Stored::Added => counts.added += 1,
                    Stored::Updated => counts.updated += 1,
                    Stored::Unchanged => counts.unchanged += 1,
                },
                Ok(None) => counts.pull_requests += 1,
                Err(BadRecord { line, problem }) => {
                    counts.bad += 1;
                    if counts.bad <= LISTED_BAD_RECORDS {
                        progress::warn(format!("{}:{line}: {problem}", path.display()));
                    }
                }
            }
        }
        Ok(())
    })?;
    if counts.added + counts.updated > 0 {
        let file = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        corpus.record_import(&Import {
            file,
            imported_at: Timestamp::now(),
            counts: counts.clone(),
        })?;
    }
    Ok(counts)
}

fn parse_in_batches(
    mut pieces: Pieces,
    assumed: &Assumptions,
) -> impl Iterator<Item = Vec<Parsed>> {
    let redacted = |record| match record {
        Record::Issue(issue) => Some(Redacted::new(*issue)),
        Record::PullRequest => None,
    };
    std::iter::from_fn(move || {
        let (mut batch, mut bytes) = (Vec::<Piece>::new(), 0);
        while bytes < BATCH_BYTES
            && let Some(piece) = pieces.next()
        {
            bytes += 512 + piece.size();
            batch.push(piece);
        }
        let records = batch
            .into_par_iter()
            .flat_map_iter(|piece| piece.parse(assumed));
        (bytes > 0).then(|| records.map(|record| record.map(redacted)).collect())
    })
}
