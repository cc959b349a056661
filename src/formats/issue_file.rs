//! A file of issues in any supported format, cut into pieces that can be parsed on any core.

use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;

use super::input::{self, BytesRead, Content};
use super::issue_sheet::{Columns, HEADER};
use super::json_records::{JsonRecord, JsonRecords};
use super::rest_issue::{Assumptions, Record, RestIssue};
use super::sheet::{self, BadRecord, Row};
use crate::progress;

/// One record or search reply, not yet parsed.
pub enum Piece {
    Json(JsonRecord),
    Row(Row, Arc<Columns>),
    Bad(BadRecord),
}

pub type Pieces = Box<dyn Iterator<Item = Piece> + Send>;

/// Tells the format from the content, and streams all but workbooks.
pub fn open(path: &Path, read: &BytesRead) -> Result<Pieces> {
    match input::content(path, read)? {
        Content::Text(text) if text.sample.is_empty() => bail!("{} is empty", path.display()),
        Content::Text(text) if is_json(&text.sample) => {
            let records = JsonRecords::new(BufReader::with_capacity(1 << 18, text.into_reader()));
            Ok(Box::new(
                records.map(|record| record.map_or_else(Piece::Bad, Piece::Json)),
            ))
        }
        content => {
            let sheets = sheet::all(content, None, &HEADER).with_context(|| {
                format!(
                    "cannot read {} as issues in JSON, CSV or xlsx",
                    path.display()
                )
            })?;
            let name = path.display().to_string();
            Ok(Box::new(sheets.into_iter().flat_map(move |sheet| {
                let columns = Arc::new(Columns::of(&sheet.header));
                if let Some(remark) = columns.remark() {
                    progress::note(format!("{name}: {remark}"));
                }
                sheet.rows.map(move |row| {
                    row.map_or_else(Piece::Bad, |row| Piece::Row(row, columns.clone()))
                })
            })))
        }
    }
}

/// JSON Lines are known by their second line too, since the first may be the broken one.
fn is_json(sample: &[u8]) -> bool {
    let sample = sample.trim_ascii_start();
    let second_line = sample
        .split(|&byte| byte == b'\n')
        .nth(1)
        .unwrap_or_default();
    match sample {
        [] | [b'{', ..] => true,
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'{' | b'[' | b']', ..]),
        _ => second_line.starts_with(b"{\""),
    }
}

impl Piece {
    pub fn size(&self) -> usize {
        match self {
            Self::Json(record) => record.bytes.len(),
            Self::Row(row, _) => row
                .cells
                .iter()
                .map(|cell| cell.len() + size_of::<String>())
                .sum(),
            Self::Bad(bad) => bad.problem.len(),
        }
    }

    pub fn parse(self, assumed: &Assumptions) -> Vec<Result<Record, BadRecord>> {
        let (line, parsed) = match self {
            Self::Bad(bad) => return vec![Err(bad)],
            Self::Row(row, columns) => (row.line, columns.read(&row)),
            Self::Json(record) => (record.line, parse_json(&record.bytes)),
        };
        let bad = |error: anyhow::Error| BadRecord {
            line,
            problem: format!("{error:#}"),
        };
        match parsed {
            Ok(RestIssue {
                items: Some(items), ..
            }) => {
                let read = |item| RestIssue::deserialize(item)?.into_record(assumed);
                let numbered =
                    |(item, position)| read(item).with_context(|| format!("item {position}"));
                items
                    .into_iter()
                    .zip(1..)
                    .map(|item| numbered(item).map_err(bad))
                    .collect()
            }
            other => vec![
                other
                    .and_then(|issue| issue.into_record(assumed))
                    .map_err(bad),
            ],
        }
    }
}

fn parse_json(bytes: &[u8]) -> Result<RestIssue> {
    let text = std::str::from_utf8(bytes)
        .map_err(|_| anyhow!("it is not UTF-8 text; save the file as UTF-8"))?;
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(message.as_str(), |(cause, _)| cause);
        let cause = &cause[..cause.floor_char_boundary(200)];
        if error.is_data() {
            anyhow!("{cause}")
        } else {
            anyhow!("invalid JSON ({cause})")
        }
    })
}
