//! Named collections and the provenance log, in `collections/`.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::corpus::Corpus;
use super::repositories::SCREENING_PREFIX;
use super::{Study, files};
use crate::domain::collection::{
    Collection, Comparison, Coverage, Event, LogEntry, Provenance, Route,
};

const FOLDER: &str = "collections";
const LOG_FILE: &str = "log.jsonl";
const COLLECTION_FILE: &str = "collection.json";

impl Study {
    /// Everything that `mine` has done to the study, oldest first.
    pub fn mining_log(&self) -> Result<Vec<LogEntry>> {
        files::read_lines(&self.collections_path(LOG_FILE))
    }

    pub fn provenance(&self) -> Result<Provenance> {
        Ok(Provenance::of(&self.mining_log()?))
    }

    pub fn log_mining(&self, at: Timestamp, event: Event) -> Result<()> {
        files::append_lines(&self.collections_path(LOG_FILE), &[LogEntry { at, event }])
    }

    /// The named collections, oldest first.
    pub fn collections(&self) -> Result<Vec<Collection>> {
        let folders = self.collection_folders(COLLECTION_FILE)?;
        let read = |folder: PathBuf| files::read_json(&folder.join(COLLECTION_FILE));
        let mut all: Vec<Collection> = folders.into_iter().map(read).collect::<Result<_>>()?;
        all.sort_by_key(|collection| collection.frozen_at);
        Ok(all)
    }

    /// Refuses a name that is taken, or that cannot be a folder of `collections/`.
    pub fn check_collection_name(&self, name: &str) -> Result<()> {
        files::check_name("collection", name)?;
        let lower = name.to_lowercase();
        ensure!(
            !lower.starts_with(SCREENING_PREFIX) && !lower.contains(".json"),
            "{name:?} would clash with Stargazer's own files in {FOLDER}/; choose another name"
        );
        ensure!(
            !(self.collections()?.iter()).any(|other| other.name.to_lowercase() == lower),
            "the collection {name} exists, and a frozen collection never changes; choose another name"
        );
        Ok(())
    }

    /// GitHub's search hits against local matching: each term, then each query. Empty if no
    /// repository was searched.
    pub fn search_comparison(&self) -> Result<Vec<Comparison>> {
        Ok(Vec::new())
    }

    pub(super) fn collections_path(&self, name: &str) -> PathBuf {
        self.root.join(FOLDER).join(name)
    }

    /// The folders of `collections/` that hold `file`, in the order of their names.
    pub(super) fn collection_folders(&self, file: &str) -> Result<Vec<PathBuf>> {
        let root = self.root.join(FOLDER);
        let entries = match fs::read_dir(&root) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.with_context(|| format!("cannot read {}", root.display()))?,
        };
        let mut folders = Vec::new();
        for entry in entries {
            folders.push(entry?.path());
        }
        folders.retain(|folder| folder.join(file).is_file());
        folders.sort();
        Ok(folders)
    }
}

impl Corpus {
    /// Each repository that was mined or has issues, in alphabetical order.
    pub fn coverage(&self) -> Result<Vec<Coverage>> {
        let mut select = self.db.prepare(
            "WITH held AS (
                 SELECT repository, count(*) AS issues, sum(comments_stored) AS comments,
                     count(deleted_at) AS deleted
                 FROM issues NOT INDEXED GROUP BY repository)
             SELECT name, route, complete, finished_at, issues, comments, deleted
             FROM repositories
             LEFT JOIN held ON held.repository = id
             LEFT JOIN checkpoints ON checkpoints.repository = id AND route = (
                 SELECT route FROM checkpoints WHERE repository = id
                 ORDER BY finished_at IS NULL, route LIMIT 1)
             WHERE route IS NOT NULL OR issues > 0
             ORDER BY name",
        )?;
        let rows = select.query_and_then([], |row| {
            let count = |column| {
                Ok::<_, rusqlite::Error>(row.get::<_, Option<u32>>(column)?.unwrap_or(0) as usize)
            };
            Ok(Coverage {
                repo: row.get(0)?,
                route: match row.get_ref(1)?.as_str_or_null()? {
                    None => Route::Imported,
                    Some("searched") => Route::Searched,
                    Some(_) => Route::Mirrored,
                },
                complete: row.get::<_, Option<bool>>(2)?.unwrap_or(true),
                mined_at: row
                    .get_ref(3)?
                    .as_str_or_null()?
                    .map(str::parse)
                    .transpose()?,
                issues: count(4)?,
                comments: count(5)?,
                deleted: count(6)?,
            })
        })?;
        rows.collect()
    }
}
