//! Numbers the words that patterns name, so that a text's word is looked up once for all of them.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::tokens::Kind;

/// Symbols follow the alphabet, so the words that share a stem have a range of them.
pub type Symbol = u32;

/// A word or sign that no pattern names.
pub const UNKNOWN: Symbol = 0;
/// A number that no pattern names. Those that one does come next.
const OTHER_NUMBER: Symbol = 1;

/// The fewest bytes before the `*` of a stem.
pub const SHORTEST_STEM: usize = 3;

/// Makes an ASCII letter lower-case. Digits, and the signs that tokens hold, have it already.
pub const CASE_BIT: u8 = 0x20;

#[derive(Default)]
pub struct Vocabulary {
    entry_count: usize,
    number_count: usize,
    comma: Symbol,
    /// ASCII words of up to eight bytes, [`packed`].
    short: FxHashMap<u64, Symbol>,
    long: FxHashMap<Vec<u8>, Symbol>,
    /// Stems by their first bytes, the longest first.
    stems: FxHashMap<[u8; SHORTEST_STEM], Vec<(String, Symbol)>>,
}

/// The form in which a word is compared.
pub fn folded(word: &str) -> String {
    match word {
        "？" => "?".to_owned(),
        "％" => "%".to_owned(),
        _ => word.to_lowercase().replace(['\'', '’'], ""),
    }
}

impl Vocabulary {
    /// Takes distinct [`folded`] words, and stems with their `*`. Also returns the symbols that
    /// each matches: its own, and for a stem those of all that start with it.
    pub fn new(entries: Vec<String>) -> (Self, Vec<Range<Symbol>>) {
        let mut sorted: Vec<_> = entries
            .iter()
            .map(|entry| sort_key(entry))
            .zip(0..)
            .collect();
        sorted.sort_unstable();
        let mut vocabulary = Self {
            entry_count: entries.len(),
            number_count: sorted.partition_point(|((is_word, ..), _)| !is_word),
            ..Self::default()
        };
        let mut symbols = vec![0..0; entries.len()];
        for (rank, &((_, text, is_whole), index)) in sorted.iter().enumerate() {
            let symbol = OTHER_NUMBER + 1 + rank as Symbol;
            let mut count = 1;
            if !is_whole && let Some(head) = text.as_bytes().first_chunk() {
                vocabulary
                    .stems
                    .entry(*head)
                    .or_default()
                    .insert(0, (text.to_owned(), symbol));
                count = sorted[rank..]
                    .iter()
                    .take_while(|((_, other, _), _)| other.starts_with(text))
                    .count();
            } else if let Some(key) = packed(text.as_bytes(), text.len()) {
                vocabulary.short.insert(key, symbol);
            } else {
                vocabulary.long.insert(text.into(), symbol);
            }
            symbols[index] = symbol..symbol + count as Symbol;
        }
        vocabulary.comma = vocabulary.symbol(",", 0..1, Kind::Break);
        (vocabulary, symbols)
    }

    pub fn symbol_count(&self) -> usize {
        self.entry_count + 2
    }

    pub fn comma(&self) -> Symbol {
        self.comma
    }

    pub fn any_number(&self) -> Range<Symbol> {
        OTHER_NUMBER..OTHER_NUMBER + 1 + self.number_count as Symbol
    }

    /// The symbol of the token `text[range]`, or else of its longest stem.
    #[inline(always)]
    pub fn symbol(&self, text: &str, range: Range<usize>, kind: Kind) -> Symbol {
        let found = match packed(&text.as_bytes()[range.start..], range.len()) {
            Some(key) => match self.short.get(&key) {
                None if kind == Kind::Word => self.stem(&key.to_le_bytes()[..range.len()]),
                found => found.copied(),
            },
            None => self.unpacked(&text[range]),
        };
        found.unwrap_or(if kind == Kind::Number {
            OTHER_NUMBER
        } else {
            UNKNOWN
        })
    }

    fn unpacked(&self, text: &str) -> Option<Symbol> {
        let mut buffer = [0; 32];
        let plain = text.bytes().all(|byte| byte.is_ascii() && byte != b'\'');
        let folded = match buffer.get_mut(..text.len()).filter(|_| plain) {
            Some(word) => {
                word.iter_mut()
                    .zip(text.bytes())
                    .for_each(|(to, from)| *to = from | CASE_BIT);
                Cow::Borrowed(&*word)
            }
            None => Cow::Owned(folded(text).into_bytes()),
        };
        let exact = match packed(&folded, folded.len()) {
            Some(key) => self.short.get(&key),
            None => self.long.get(&*folded),
        };
        exact.copied().or_else(|| self.stem(&folded))
    }

    #[inline(always)]
    fn stem(&self, word: &[u8]) -> Option<Symbol> {
        let mut stems = self.stems.get(word.first_chunk()?)?.iter();
        let (_, symbol) = stems.find(|(stem, _)| word.starts_with(stem.as_bytes()))?;
        Some(*symbol)
    }
}

/// Numbers come first, and a stem just before the words that it starts.
fn sort_key(entry: &str) -> (bool, &str, bool) {
    let stem = entry.strip_suffix('*');
    let is_number = entry.starts_with(|c: char| c.is_ascii_digit());
    (!is_number, stem.unwrap_or(entry), stem.is_none())
}

/// The first `length` bytes in lower case as one integer, if they are a short ASCII word with no
/// apostrophe. It hashes and compares without a loop.
#[inline]
fn packed(bytes: &[u8], length: usize) -> Option<u64> {
    if !(1..=8).contains(&length) {
        return None;
    }
    let word = eight_bytes(bytes);
    let key = (word | each_byte(CASE_BIT)) & (u64::MAX >> (64 - 8 * length));
    let apostrophe = length > 2 && bytes[length - 2] == b'\'';
    (key & each_byte(0x80) == 0 && !apostrophe).then_some(key)
}

/// The first eight bytes as one integer, with zeros past the end.
#[inline]
pub fn eight_bytes(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(chunk) => u64::from_le_bytes(*chunk),
        None => bytes
            .iter()
            .rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

pub const fn each_byte(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}
