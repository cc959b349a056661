//! Named collections and the provenance log, in `collections/`.

mod identity;
mod mined;
mod searches;

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_64;

use super::corpus::Corpus;
use super::repositories::{SCREENING_FILE, SCREENING_PREFIX};
use super::{PROTOCOL_FILE, Study, files};
use crate::domain::collection::{Collection, Coverage, Event, LogEntry, Provenance, Rename, Route};
use crate::domain::fingerprint::Fingerprint;
use crate::progress;
pub use identity::{NameTaken, RepositoryId};
pub use mined::{AwaitedThread, MinedRepository};
pub use searches::Searched;

const FOLDER: &str = "collections";
const LOG_FILE: &str = "log.jsonl";
const COLLECTION_FILE: &str = "collection.json";
const MEMBERS_FILE: &str = "members.txt";
const SEARCHES_FILE: &str = "searches.jsonl";
const PROTOCOL_FOLDER: &str = "protocol";

impl Study {
    /// Everything that `mine` has done to the study, oldest first.
    pub fn mining_log(&self) -> Result<Vec<LogEntry>> {
        let mut log: Vec<LogEntry> = files::read_lines(&self.collections_path(LOG_FILE))?;
        // A git merge of two clones' logs keeps their lines in no particular order.
        log.sort_by_key(|entry| entry.at);
        Ok(log)
    }

    pub fn provenance(&self) -> Result<Provenance> {
        Ok(Provenance::of(&self.mining_log()?))
    }

    pub fn log_mining(&self, at: Timestamp, event: Event) -> Result<()> {
        files::append_lines(&self.collections_path(LOG_FILE), &[LogEntry { at, event }])
    }

    /// Says and records that `from` is now `to`, unless they differ in letter case at most.
    pub fn log_rename(&self, from: &str, to: &str) -> Result<()> {
        if from.eq_ignore_ascii_case(to) {
            return Ok(());
        }
        progress::note(format!("{from} is now {to}; following the rename"));
        let (from, to) = (from.to_owned(), to.to_owned());
        self.log_mining(Timestamp::now(), Event::Renamed(Rename { from, to }))
    }

    /// The named collections, oldest first.
    pub fn collections(&self) -> Result<Vec<Collection>> {
        let folders = self.collection_folders(COLLECTION_FILE)?;
        let read = |folder: PathBuf| files::read_json(&folder.join(COLLECTION_FILE));
        let mut all: Vec<Collection> = folders.into_iter().map(read).collect::<Result<_>>()?;
        all.sort_by_key(|collection| collection.frozen_at);
        Ok(all)
    }

    /// The issues of a named collection as `OWNER/NAME#N`, under the names that they had then.
    pub fn collection_members(&self, name: &str) -> Result<Vec<String>> {
        files::check_name("collection", name)?;
        let path = self.collections_path(name).join(MEMBERS_FILE);
        let text =
            fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(text.lines().map(str::to_owned).collect())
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

    /// Writes the collection's folder whole: its record, `members` as `OWNER/NAME#N`, the protocol,
    /// and the logs as they are now.
    pub fn save_collection(&self, collection: &Collection, members: &[String]) -> Result<()> {
        files::create_folder(&self.collections_path(&collection.name), |folder| {
            files::write_json(&folder.join(COLLECTION_FILE), collection)?;
            let lines: String = members.iter().flat_map(|key| [key, "\n"]).collect();
            files::write(&folder.join(MEMBERS_FILE), lines)?;
            let included = self.protocol.filter.include.iter().map(String::as_str);
            for name in included.chain([PROTOCOL_FILE]) {
                let text = files::read_text(&files::within(&self.root, name)?)?;
                files::write(&folder.join(PROTOCOL_FOLDER).join(name), text)?;
            }
            files::append_lines(&folder.join(LOG_FILE), &self.mining_log()?)?;
            let searches = self.corpus()?.search_log()?;
            let records: Vec<_> = searches.iter().map(|searched| &searched.record).collect();
            if !records.is_empty() {
                files::append_lines(&folder.join(SEARCHES_FILE), &records)?;
            }
            Ok(())
        })
    }

    /// Changes whenever anything does that is read from `collections/`, or from `[repositories]`
    /// and `[mining]`. People's decisions are the rounds' to track.
    pub fn collections_fingerprint(&self) -> Result<Fingerprint> {
        let mut paths = self.collection_entries()?;
        paths.retain(|path| path.is_file());
        for file in [COLLECTION_FILE, SCREENING_FILE] {
            let folders = self.collection_folders(file)?;
            paths.extend(folders.iter().map(|folder| folder.join(file)));
        }
        let hash = |path: &PathBuf| {
            let bytes =
                fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            Ok(xxh3_64(&bytes))
        };
        let hashes: Vec<u64> = paths.iter().map(hash).collect::<Result<_>>()?;
        let protocol = &self.protocol;
        Ok(Fingerprint::of(&(
            hashes,
            &protocol.repositories,
            protocol.mining,
        )))
    }

    pub(super) fn collections_path(&self, name: &str) -> PathBuf {
        self.root.join(FOLDER).join(name)
    }

    /// The folders of `collections/` that hold `file`, in the order of their names.
    pub(super) fn collection_folders(&self, file: &str) -> Result<Vec<PathBuf>> {
        let mut folders = self.collection_entries()?;
        folders.retain(|folder| folder.join(file).is_file());
        Ok(folders)
    }

    /// What `collections/` holds, by name, without the temporary files of an unfinished write.
    fn collection_entries(&self) -> Result<Vec<PathBuf>> {
        let mut paths = files::entries(&self.root.join(FOLDER))?;
        let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
        paths.retain(|path| !path.file_name().is_some_and(is_hidden));
        Ok(paths)
    }
}

impl Corpus {
    /// Each repository that was mined or has issues, in alphabetical order.
    pub fn coverage(&self) -> Result<Vec<Coverage>> {
        self.select_coverage("count(*), sum(comments_stored), count(deleted_at)")
    }

    /// [`Self::coverage`] with `comments` and `deleted` left at 0, for which it reads only an index.
    pub fn quick_coverage(&self) -> Result<Vec<Coverage>> {
        self.select_coverage("count(*), 0, 0")
    }

    fn select_coverage(&self, counts: &str) -> Result<Vec<Coverage>> {
        let mut count =
            (self.db).prepare(&format!("SELECT {counts} FROM issues WHERE repository = ?"))?;
        let mut select = self.db.prepare(
            "SELECT id, name, route, complete, mined_at FROM repositories
             LEFT JOIN checkpoints ON checkpoints.repository = id AND route = (
                 SELECT route FROM checkpoints WHERE repository = id
                 ORDER BY mined_at IS NULL, route LIMIT 1)
             WHERE route IS NOT NULL OR EXISTS (SELECT 1 FROM issues WHERE repository = repositories.id)
             ORDER BY name",
        )?;
        let rows = select.query_and_then([], |row| {
            let id: i64 = row.get(0)?;
            let (issues, comments, deleted): (u32, Option<u32>, u32) =
                count.query_row([id], |row| row.try_into())?;
            Ok(Coverage {
                repo: row.get(1)?,
                route: match row.get_ref(2)?.as_str_or_null()? {
                    None => Route::Imported,
                    Some("searched") => Route::Searched,
                    Some(_) => Route::Mirrored,
                },
                complete: row.get::<_, Option<bool>>(3)?.unwrap_or(true),
                mined_at: row
                    .get_ref(4)?
                    .as_str_or_null()?
                    .map(str::parse)
                    .transpose()?,
                issues: issues as usize,
                comments: comments.unwrap_or(0) as usize,
                deleted: deleted as usize,
            })
        });
        rows?.collect()
    }
}
