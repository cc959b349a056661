//! What a word is, and finding many phrases in one pass over a text.

use std::ops::Range;

use anyhow::{Context, Result};
use itertools::Itertools;
use regex::bytes::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

/// Finds whole-word, case-blind occurrences of a set of phrases, overlapping ones included.
pub struct PhraseFinder {
    /// Skips to where a phrase may start; `None` without phrases.
    candidates: Option<Regex>,
    /// By first word: each phrase's index and its further words.
    by_first_word: FxHashMap<String, Vec<(usize, Vec<String>)>>,
}

/// The words of `text`: runs of letters and digits. Chinese and Japanese are written without
/// spaces, so each of their characters is a word.
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let start = position + text[position..].find(char::is_alphanumeric)?;
        let first = text[start..].chars().next()?;
        position = if joins(first) {
            text[start..]
                .find(|character| !joins(character))
                .map_or(text.len(), |end| start + end)
        } else {
            start + first.len_utf8()
        };
        Some(start..position)
    })
}

/// The words of `phrase` in lower case. Phrases are the same if these are.
pub fn folded_words(phrase: &str) -> Vec<String> {
    words(phrase)
        .map(|word| fold(&phrase[word]).collect())
        .collect()
}

impl PhraseFinder {
    /// Each phrase is given as its [`folded_words`], of which it has at least one.
    pub fn new<'a>(phrases: impl Iterator<Item = &'a Vec<String>>) -> Result<Self> {
        let mut by_first_word = FxHashMap::<_, Vec<_>>::default();
        let mut starts = Vec::new();
        for (index, phrase) in phrases.enumerate() {
            by_first_word
                .entry(phrase[0].clone())
                .or_default()
                .push((index, phrase[1..].to_vec()));
            // Two words suffice to skip well, and keep the cost of a false start constant.
            starts.push(phrase.iter().take(2).join("(?-u:[^0-9A-Za-z])*"));
        }
        let build = || {
            let mut builder = RegexBuilder::new(&starts.join("|"));
            builder
                .case_insensitive(true)
                .size_limit(256 << 20)
                .dfa_size_limit(16 << 20)
                .build()
        };
        let candidates = (!starts.is_empty()).then(build).transpose();
        Ok(Self {
            candidates: candidates.context("the queries have too many terms")?,
            by_first_word,
        })
    }

    /// Calls `found` with the index and the bytes of each occurrence, in the order of their starts.
    pub fn find(&self, text: &str, mut found: impl FnMut(usize, Range<usize>)) {
        let Some(candidates) = &self.candidates else {
            return;
        };
        let (mut position, mut folded) = (0, String::new());
        while let Some(candidate) = candidates.find_at(text.as_bytes(), position) {
            let (before, rest) = text.split_at(candidate.start());
            let mut words = words(rest);
            let Some(first) = words.next() else { return };
            position = before.len() + first.end;
            if before.ends_with(joins) && rest.starts_with(joins) {
                continue;
            }
            folded.clear();
            folded.extend(fold(&rest[first.clone()]));
            for (index, further) in self.by_first_word.get(&folded).into_iter().flatten() {
                let end = further.iter().try_fold(position, |end, wanted| {
                    let word = self::words(&text[end..]).next()?;
                    fold(&text[end..][word.clone()])
                        .eq(wanted.chars())
                        .then_some(end + word.end)
                });
                if let Some(end) = end {
                    found(*index, before.len()..end);
                }
            }
        }
    }
}

/// Whether `character` forms one word with the letters and digits next to it.
fn joins(character: char) -> bool {
    let unspaced = matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}');
    character.is_alphanumeric() && !unspaced
}

/// Lower case, one character for one: `İ`, whose lower case is two, stays.
fn fold(word: &str) -> impl Iterator<Item = char> {
    word.chars()
        .map(|character| character.to_lowercase().exactly_one().unwrap_or(character))
}
