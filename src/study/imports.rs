//! The record of which files the corpus was imported from.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::corpus::Corpus;

/// What became of the records of one file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ImportCounts {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub pull_requests: usize,
    pub bad: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// The file's name without its folder.
    pub file: String,
    pub imported_at: Timestamp,
    pub counts: ImportCounts,
}

impl Corpus {
    pub fn record_import(&self, import: &Import) -> Result<()> {
        let Import {
            file,
            imported_at,
            counts,
        } = import;
        let values = params![
            file,
            format!("{imported_at:.0}"),
            serde_json::to_string(counts)?
        ];
        self.db
            .execute("INSERT INTO imports VALUES (?, ?, ?)", values)?;
        Ok(())
    }

    /// The imports that changed the corpus, oldest first.
    pub fn imports(&self) -> Result<Vec<Import>> {
        let mut select = self
            .db
            .prepare("SELECT file, imported_at, counts FROM imports ORDER BY rowid")?;
        let read = |row: &rusqlite::Row| {
            Ok(Import {
                file: row.get(0)?,
                imported_at: row.get_ref(1)?.as_str()?.parse()?,
                counts: serde_json::from_str(row.get_ref(2)?.as_str()?)?,
            })
        };
        select.query_and_then([], read)?.collect()
    }
}
