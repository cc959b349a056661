//! What a word is, and finding many phrases in one pass over a text.

use std::ops::Range;

use itertools::Itertools;
use regex_automata::MatchKind;
use regex_automata::util::prefilter::Prefilter;
use rustc_hash::FxHashMap;

/// The least byte that starts a character outside ASCII.
const LEAD: u8 = 0xC0;

/// Finds whole-word, case-blind occurrences of a set of phrases, overlapping ones included.
pub struct PhraseFinder {
    /// Skips, in a text's [`outline`], to where a phrase may start; `None` without phrases.
    candidates: Option<Prefilter>,
    /// [`LEAD`] if a phrase starts outside ASCII, and else a space.
    lead: u8,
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
    pub fn new<'a>(phrases: impl Iterator<Item = &'a Vec<String>>) -> Self {
        let mut by_first_word = FxHashMap::<_, Vec<_>>::default();
        for (index, phrase) in phrases.enumerate() {
            by_first_word
                .entry(phrase[0].clone())
                .or_default()
                .push((index, phrase[1..].to_vec()));
        }
        let is_foreign = |word: &String| !word.as_bytes()[0].is_ascii();
        let lead = if by_first_word.keys().any(is_foreign) {
            LEAD
        } else {
            b' '
        };
        let openings = by_first_word.keys().flat_map(|word| {
            let head = word.bytes().take_while(u8::is_ascii).collect_vec();
            [b' ', lead].map(|end| match head[..] {
                [] => vec![LEAD],
                _ => [b" ", &head[..], &[end]].concat(),
            })
        });
        let openings = openings.sorted().dedup().collect_vec();
        Self {
            candidates: Prefilter::new(MatchKind::LeftmostFirst, &openings),
            lead,
            by_first_word,
        }
    }

    /// Calls `found` with the index and the bytes of each occurrence, in the order of their starts.
    pub fn find(&self, text: &str, mut found: impl FnMut(usize, Range<usize>)) {
        let Some(candidates) = &self.candidates else {
            return;
        };
        let (outline, mut position, mut folded) = (outline(text, self.lead), 0, String::new());
        while let Some(candidate) = candidates.find(&outline, (position..outline.len()).into()) {
            // The outline is one byte ahead of the text, and an opening in ASCII has a space first.
            let start = (candidate.start - usize::from(candidate.len() == 1)).max(position);
            let Some(first) = words(&text[start..]).next() else {
                return;
            };
            let (before, rest) = text.split_at(start + first.start);
            position = before.len() + first.len();
            if before.ends_with(joins) && rest.starts_with(joins) {
                continue;
            }
            folded.clear();
            folded.extend(fold(&rest[..first.len()]));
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

/// A space, and then a byte for each of `text`: ASCII letters and digits in lower case, `lead` for
/// the first byte of any other script's character, and spaces for the rest. In this a word is a
/// plain string with its bounds, and many such are found several times faster than a case-blind regex.
fn outline(text: &str, lead: u8) -> Vec<u8> {
    let outlined = text.bytes().map(|byte| {
        let other = if byte >= LEAD { lead } else { b' ' };
        if byte.is_ascii_alphanumeric() {
            byte | (b'a' - b'A')
        } else {
            other
        }
    });
    let mut outline = Vec::with_capacity(text.len() + 2);
    outline.push(b' ');
    outline.extend(outlined);
    outline.push(b' ');
    outline
}

/// Whether `character` forms one word with the letters and digits next to it.
fn joins(character: char) -> bool {
    let unspaced = matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}');
    character.is_alphanumeric() && !unspaced
}

/// Lower case, one character for one and within its script: `İ` and the Kelvin sign stay.
fn fold(word: &str) -> impl Iterator<Item = char> {
    word.chars().map(|character| match character {
        '\0'..='\x7F' | '\u{212A}' => character.to_ascii_lowercase(),
        _ => character.to_lowercase().exactly_one().unwrap_or(character),
    })
}
