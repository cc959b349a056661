//! A span of an issue with a little of the text around it, on one line.

use serde::Serialize;

use crate::domain::issue::{Issue, Span};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Snippet {
    /// `title`, `body` or `comment N`.
    pub place: String,
    pub before: String,
    pub text: String,
    pub after: String,
}

impl Snippet {
    /// Takes up to `context` bytes on each side; `None` if the issue has no such span.
    pub fn of(issue: &Issue, span: Span, context: usize) -> Option<Self> {
        let whole = issue.text(span.place)?;
        let text = one_line(whole.get(span.start..span.end)?);
        let from = whole.ceil_char_boundary(span.start.saturating_sub(context));
        let to = whole.floor_char_boundary(span.end + context);
        let cut = |is_cut| if is_cut { "…" } else { "" };
        Some(Self {
            place: span.place.to_string(),
            before: format!(
                "{}{}",
                cut(from > 0),
                one_line(&whole[from..span.start]).trim_start()
            ),
            text,
            after: format!(
                "{}{}",
                one_line(&whole[span.end..to]).trim_end(),
                cut(to < whole.len())
            ),
        })
    }
}

fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        if !(character.is_whitespace() || character.is_control()) {
            line.push(character);
        } else if !line.ends_with(' ') {
            line.push(' ');
        }
    }
    line
}
