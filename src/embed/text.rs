//! The text that stands for an issue.

use itertools::Itertools;

use crate::domain::issue::Issue;
use crate::text::prose;

/// More than a token of prose takes, so that the cut spares what the model would read.
const BYTES_PER_TOKEN: usize = 8;

/// The title on one line, and the start of the opening post's prose on the next.
pub fn issue_text(issue: &Issue, max_tokens: usize) -> String {
    let title = issue.head.title.split_whitespace().join(" ");
    let prose = prose(issue);
    let sentences = prose.lines().filter(|line| is_sentence(line));
    let words = sentences.flat_map(str::split_whitespace);
    let body = words.filter(|word| !word.starts_with('@')).join(" ");
    let mut text = format!("{title}\n{body}");
    text.truncate(text.floor_char_boundary(max_tokens * BYTES_PER_TOKEN));
    text
}

/// Issue forms open with versions and lists of systems. Left in, these would group the issues by the
/// form that their authors filled in.
fn is_sentence(line: &str) -> bool {
    let is_plain = |word: &&str| {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric());
        !word.is_empty() && word.chars().all(|c| c.is_alphabetic() || "'’".contains(c))
    };
    let words = line.split_whitespace();
    let plain = words.clone().filter(is_plain).count();
    // Chinese, Japanese and Thai leave no spaces between words.
    let unspaced = line.chars().filter(|c| !c.is_ascii() && c.is_alphabetic());
    (plain >= 4 && 2 * plain > words.count()) || unspaced.count() >= 4
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(title: &str, body: &str) -> String {
        issue_text(&Issue::new("o/r#1".parse().unwrap(), title, body), 16)
    }

    #[test]
    fn only_the_title_and_the_sentences_stay() {
        let body = "### Version\n\nversion: 3153 (0c7b3595)\n\nLinux, Mac\n\n\
            It is slow on my phone, @someone https://example.org/x\n```\nload time = 9 ms\n```\n内存不足了";
        assert_eq!(
            text("Slow\n start", body),
            "Slow start\nIt is slow on my phone, 内存不足了"
        );
    }

    #[test]
    fn a_long_text_is_cut_between_characters() {
        assert_eq!(text("ab", &"内".repeat(99)).len(), 3 + 41 * 3);
    }
}
