//! An issue as a row of a spreadsheet, under the usual headers.

use anyhow::Result;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::rest_issue::{Comments, Named, RestIssue};
use super::sheet::{Header, Row};

pub const HEADER: Header = Header {
    wanted: "a title or body column, and a number or url column",
    is_header: &|row| {
        let columns = Columns::of(row);
        columns.title.or(columns.body).is_some() && columns.number.or(columns.url).is_some()
    },
};

/// Where each field of an issue is.
pub struct Columns {
    url: Option<usize>,
    repo: Option<usize>,
    owner: Option<usize>,
    number: Option<usize>,
    title: Option<usize>,
    body: Option<usize>,
    state: Option<usize>,
    author: Option<usize>,
    labels: Option<usize>,
    created_at: Option<usize>,
    updated_at: Option<usize>,
    closed_at: Option<usize>,
    comments: Option<usize>,
    comments_data: Option<usize>,
    pull_request: Option<usize>,
    /// The other headers, in quotes.
    unread: Vec<String>,
}

impl Columns {
    pub fn of(header: &Row) -> Self {
        let mut unread: Vec<&str> = (0..header.cells.len()).map(|at| header.cell(at)).collect();
        let mut column = |names: &str| {
            let found = header.column(&names.split('|').collect::<Vec<_>>());
            found.inspect(|&at| unread[at] = "")
        };
        Self {
            url: column("html url|issue url|url|issue link|link"),
            repo: column(
                "repository|repo|full name|name with owner|repository name|repo name|repository url|project",
            ),
            owner: column("owner|repo owner|repository owner"),
            number: column("number|issue number|issue no|issue #|issue|#|issue id"),
            title: column("title|issue title|summary"),
            body: column("body|issue body|description|text"),
            state: column("state|issue state"),
            author: column("user login|author login|author|user|reporter"),
            labels: column("labels|label names"),
            created_at: column("created at|created|created date|creation date|opened at"),
            updated_at: column("updated at|updated|updated date"),
            closed_at: column("closed at|closed date"),
            comments: column("comments|comment count|comments count"),
            comments_data: column("comments data"),
            pull_request: column("pull request|pull request url|is pull request|is pr"),
            unread: unread
                .iter()
                .filter(|name| !name.is_empty())
                .map(|name| format!("{name:?}"))
                .collect(),
        }
    }

    /// What a person who imports the sheet may not expect.
    pub fn remark(&self) -> Option<String> {
        let unread = (!self.unread.is_empty())
            .then(|| format!("columns not read: {}", self.unread.join(", ")));
        let undated = self
            .created_at
            .is_none()
            .then(|| "no column gives creation dates".to_owned());
        unread
            .into_iter()
            .chain(undated)
            .reduce(|a, b| format!("{a}; {b}"))
    }

    pub fn read(&self, row: &Row) -> Result<RestIssue> {
        // Data frames write a missing value as one of these.
        let value = |column: Option<usize>| {
            let cell = row.cell(column?);
            (!matches!(
                cell,
                "" | "NA" | "N/A" | "NaN" | "nan" | "NaT" | "None" | "null" | "NULL"
            ))
            .then_some(cell)
        };
        let owned = |column| value(column).map(str::to_owned);
        let text = |column: Option<usize>| {
            row.cells
                .get(column?)
                .filter(|text| !text.is_empty())
                .cloned()
        };
        let repo = value(self.repo).map(|repo| match value(self.owner) {
            Some(owner) if !repo.contains('/') => format!("{owner}/{repo}"),
            _ => repo.to_owned(),
        });
        let is_set =
            |cell: &&str| !matches!(cell.to_lowercase().as_str(), "false" | "no" | "0" | "{}");
        Ok(RestIssue {
            url: owned(self.url),
            repo: repo.map(Named::Text),
            number: value(self.number).map(Value::from),
            title: text(self.title).map(|title| title.trim().to_owned()),
            body: text(self.body),
            state: owned(self.state),
            author: owned(self.author).map(Named::Text),
            labels: value(self.labels).map(labels),
            created_at: value(self.created_at).map(Value::from),
            updated_at: value(self.updated_at).map(Value::from),
            closed_at: value(self.closed_at).map(Value::from),
            comments: value(self.comments).map(comments),
            comments_data: value(self.comments_data)
                .map(serde_json::from_str)
                .transpose()?,
            pull_request: value(self.pull_request).filter(is_set).map(|_| IgnoredAny),
            ..RestIssue::default()
        })
    }
}

/// A JSON list, a Python list, or names with commas or semicolons between them.
fn labels(cell: &str) -> Vec<Named> {
    serde_json::from_str(cell).unwrap_or_else(|_| {
        let list = cell
            .strip_prefix('[')
            .and_then(|list| list.strip_suffix(']'))
            .unwrap_or(cell);
        let names = list
            .split([',', ';'])
            .map(|name| name.trim().trim_matches('\''));
        names
            .filter(|name| !name.is_empty())
            .map(|name| Named::Text(name.to_owned()))
            .collect()
    })
}

fn comments(cell: &str) -> Comments {
    serde_json::from_str(cell).map_or_else(|_| Comments::Text(cell.to_owned()), Comments::List)
}
