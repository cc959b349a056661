//! Finds the protocol's words in repositories and issues: MLOps and LLMOps tools, for projects and
//! for reporters apart, and the passages that bear on the manual criteria.

pub mod criteria;
mod files;
mod mentions;

pub use files::{FileScanner, file_kind};
pub use mentions::MentionFinder;

use anyhow::{Context, Result};

use crate::domain::issue::{Issue, Span};
use crate::query::snippet::Snippet;
use crate::query::{Matcher, Query};

/// How many bytes an excerpt shows on each side of its term.
const CONTEXT: usize = 80;

/// Finds whole words in any letter case, as the keyword grid does.
fn phrase_matcher<'a>(phrases: impl IntoIterator<Item = &'a String>) -> Result<Matcher> {
    let parse = |phrase: &String| {
        Query::parse(&format!("\"{}\"", phrase.replace('"', " ")))
            .with_context(|| format!("cannot use {phrase:?} of [repositories] in study.toml"))
    };
    let queries: Vec<Query> = phrases.into_iter().map(parse).collect::<Result<_>>()?;
    Ok(Matcher::new(&queries))
}

fn excerpt(issue: &Issue, span: Span) -> String {
    let snippet = Snippet::of(issue, span, CONTEXT);
    snippet.map_or_else(String::new, |s| s.before + &s.text + &s.after)
}
