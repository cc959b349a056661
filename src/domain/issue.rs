//! An issue, its comments and its identity.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The web address of github.com, where issues live unless their source says otherwise.
pub const GITHUB_ORIGIN: &str = "https://github.com";

/// An issue with all the text that is held of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Issue {
    #[serde(flatten)]
    pub head: IssueHead,
    pub body: String,
    pub comments: Vec<Comment>,
}

/// Everything about an issue but its long text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IssueHead {
    #[serde(flatten)]
    pub key: IssueKey,
    /// Scheme and host of the issue's web page.
    pub origin: String,
    pub title: String,
    pub state: Option<IssueState>,
    pub author: Option<String>,
    pub labels: Vec<String>,
    pub created_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub closed_at: Option<Timestamp>,
    /// When a full mining pass found the issue gone. Its text stays in the corpus.
    pub deleted_at: Option<Timestamp>,
    /// GitHub's count of comments, which can exceed the comments held.
    pub comment_total: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comment {
    pub github_id: Option<i64>,
    pub author: Option<String>,
    pub created_at: Option<Timestamp>,
    pub body: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum IssueState {
    Open,
    Closed,
}

/// `OWNER/NAME#N`. The corpus compares the repository's name without regard to letter case.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct IssueKey {
    pub repo: String,
    pub number: u32,
}

/// An issue's row in one corpus. It follows import order, so it never decides a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct IssueId(pub i64);

/// One text of an issue. Comments count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Title,
    Body,
    Comment(u32),
}

/// A range of bytes in one text of an issue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub place: Place,
    pub start: usize,
    pub end: usize,
}

impl Issue {
    /// An issue on github.com of which only the opening post is known.
    pub fn new(key: IssueKey, title: impl Into<String>, body: impl Into<String>) -> Self {
        let head = IssueHead {
            key,
            origin: GITHUB_ORIGIN.to_owned(),
            title: title.into(),
            state: None,
            author: None,
            labels: Vec::new(),
            created_at: None,
            updated_at: None,
            closed_at: None,
            deleted_at: None,
            comment_total: 0,
        };
        Self {
            head,
            body: body.into(),
            comments: Vec::new(),
        }
    }

    /// The title, the body and each comment, in reading order.
    pub fn texts(&self) -> impl Iterator<Item = (Place, &str)> {
        let comments = (1..)
            .map(Place::Comment)
            .zip(self.comments.iter().map(|c| c.body.as_str()));
        [
            (Place::Title, self.head.title.as_str()),
            (Place::Body, self.body.as_str()),
        ]
        .into_iter()
        .chain(comments)
    }

    pub fn text(&self, place: Place) -> Option<&str> {
        match place {
            Place::Title => Some(&self.head.title),
            Place::Body => Some(&self.body),
            Place::Comment(position) => {
                Some(&self.comments.get((position as usize).checked_sub(1)?)?.body)
            }
        }
    }

    /// Combines two copies of one issue so that nothing is lost: the later (then the fuller) copy
    /// decides each field that both have, and the longer list of comments stays.
    pub fn merged_with(self, other: Self) -> Self {
        let (mut kept, spare) = if other.richness() > self.richness() {
            (other, self)
        } else {
            (self, other)
        };
        if spare.comments.len() > kept.comments.len() {
            kept.comments = spare.comments;
        }
        if kept.body.is_empty() {
            kept.body = spare.body;
        }
        let (head, spare) = (&mut kept.head, spare.head);
        if head.title.is_empty() {
            head.title = spare.title;
        }
        if head.labels.is_empty() {
            head.labels = spare.labels;
        }
        head.state = head.state.or(spare.state);
        head.author = head.author.take().or(spare.author);
        head.created_at = head.created_at.or(spare.created_at);
        head.updated_at = head.updated_at.or(spare.updated_at);
        head.deleted_at = head.deleted_at.or(spare.deleted_at);
        head.comment_total = head.comment_total.max(spare.comment_total);
        if head.state != Some(IssueState::Open) {
            head.closed_at = head.closed_at.or(spare.closed_at);
        }
        kept
    }

    /// Orders copies by the latest moment that they know of, then by how much they hold.
    fn richness(&self) -> (Option<Timestamp>, usize, usize) {
        let head = &self.head;
        let moments = [head.created_at, head.updated_at, head.closed_at];
        let latest = moments
            .into_iter()
            .chain(self.comments.iter().map(|c| c.created_at))
            .max();
        (latest.flatten(), self.comments.len(), self.body.len())
    }
}

impl IssueHead {
    pub fn url(&self) -> String {
        format!(
            "{}/{}/issues/{}",
            self.origin, self.key.repo, self.key.number
        )
    }
}

impl IssueState {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Closed => "closed",
        }
    }

    /// Reads either state in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        [Self::Open, Self::Closed]
            .into_iter()
            .find(|s| text.eq_ignore_ascii_case(s.as_str()))
    }
}

/// Whether `name` has the form `OWNER/NAME` in the characters that GitHub allows.
pub fn is_repository_name(name: &str) -> bool {
    let allowed = |part: &str| {
        !matches!(part, "" | "." | "..")
            && part
                .bytes()
                .all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(&b))
    };
    name.split_once('/')
        .is_some_and(|(owner, name)| allowed(owner) && allowed(name))
}

/// What the web or API address of a repository, an issue or a pull request names.
#[derive(Debug, PartialEq)]
pub struct Address {
    pub origin: String,
    pub repo: String,
    pub number: Option<u32>,
    pub is_pull_request: bool,
}

impl Address {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let url = if text.contains("://") {
            text.to_owned()
        } else {
            format!("https://{text}")
        };
        let url = url::Url::parse(&url)
            .ok()
            .filter(|u| matches!(u.scheme(), "http" | "https"))?;
        let segments: Vec<&str> = url.path_segments()?.filter(|s| !s.is_empty()).collect();
        let mut origin = url
            .origin()
            .ascii_serialization()
            .replacen("://www.", "://", 1);
        let path = match segments.as_slice() {
            ["api", "v3", "repos", path @ ..] => path,
            ["repos", path @ ..] if path.len() >= 2 => {
                origin = origin.replacen("://api.", "://", 1);
                path
            }
            path => path,
        };
        let [owner, name, rest @ ..] = path else {
            return None;
        };
        let repo = format!("{owner}/{}", name.strip_suffix(".git").unwrap_or(name));
        let (number, is_pull_request) = match rest {
            [kind @ ("issues" | "pull" | "pulls"), number, ..] => {
                (number.parse().ok(), *kind != "issues")
            }
            _ => (None, false),
        };
        is_repository_name(&repo).then_some(Self {
            origin,
            repo,
            number,
            is_pull_request,
        })
    }
}

/// Reads `OWNER/NAME`, or a repository's address, as `OWNER/NAME`.
pub fn parse_repository_name(text: &str) -> Result<String> {
    let name = text.trim().trim_end_matches('/');
    if is_repository_name(name) {
        return Ok(name.to_owned());
    }
    let address = Address::parse(name).map(|address| address.repo);
    address.ok_or_else(|| anyhow!("{text:?} is not a repository; write it as OWNER/NAME"))
}

impl FromStr for IssueKey {
    type Err = anyhow::Error;

    /// Reads `OWNER/NAME#N` or an issue's address.
    fn from_str(text: &str) -> Result<Self> {
        let short = text
            .trim()
            .split_once('#')
            .filter(|(repo, _)| is_repository_name(repo));
        let key = match short {
            Some((repo, number)) => number.parse().ok().map(|number| (repo.to_owned(), number)),
            None => Address::parse(text).and_then(|address| Some((address.repo, address.number?))),
        };
        key.map(|(repo, number)| Self { repo, number })
            .ok_or_else(|| anyhow!("{text:?} is not an issue; write OWNER/NAME#N or its address"))
    }
}

impl fmt::Display for IssueKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.repo, self.number)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Title => f.write_str("title"),
            Self::Body => f.write_str("body"),
            Self::Comment(position) => write!(f, "comment {position}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_read_from_each_spelling() {
        for text in [
            "o/r.cpp#7",
            "https://github.com/o/r.cpp/issues/7#issuecomment-1",
            "github.com/o/r.cpp/issues/7/",
            "https://api.github.com/repos/o/r.cpp/issues/7",
            "https://ghe.example/api/v3/repos/o/r.cpp/issues/7",
        ] {
            assert_eq!(
                text.parse::<IssueKey>().unwrap().to_string(),
                "o/r.cpp#7",
                "{text}"
            );
        }
        for text in [
            "o/r",
            "o#7",
            "o/r#x",
            "javascript://x/o/r/issues/7",
            "../r#1",
        ] {
            assert!(text.parse::<IssueKey>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_later_copy_updates_the_text_and_keeps_the_comments() {
        let mut old = Issue::new("o/r#1".parse().unwrap(), "old", "a long first body");
        old.head.updated_at = "2024-01-01T00:00:00Z".parse().ok();
        old.comments.push(Comment {
            github_id: None,
            author: None,
            created_at: None,
            body: "c".into(),
        });
        let mut new = Issue::new(old.head.key.clone(), "new", "edited");
        new.head.updated_at = "2025-01-01T00:00:00Z".parse().ok();
        let merged = old.clone().merged_with(new.clone());
        assert_eq!(
            (merged.head.title.as_str(), merged.body.as_str()),
            ("new", "edited")
        );
        assert_eq!(merged.comments, old.comments);
        assert_eq!(new.merged_with(old), merged);
    }
}
