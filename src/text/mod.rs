//! Reads an issue's text: its structure, its words, and phrases in them.

pub mod context;
pub mod document;
pub mod pattern;
pub mod structure;
pub mod tokens;
mod vocabulary;

use crate::domain::issue::Issue;
use crate::domain::protocol::filter::Zone;

/// What the author wrote in the opening post, a line for each of theirs: no title, logs, code,
/// tables, quotes, addresses or leftovers of the issue form.
pub fn prose(issue: &Issue) -> String {
    let mut prose = String::new();
    for line in structure::lines(&issue.body) {
        if line.zone == Zone::Prose {
            let words = issue.body[line.range].split_whitespace();
            let words: Vec<&str> = words.filter(|word| !word.contains("://")).collect();
            if !words.is_empty() {
                prose.push_str(&words.join(" "));
                prose.push('\n');
            }
        }
    }
    prose.truncate(prose.trim_end().len());
    prose
}
