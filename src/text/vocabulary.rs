//! Numbers the words that patterns name, so that a text's word is looked up once for all of them.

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

#[derive(Default)]
pub struct Vocabulary {
    /// Words, and stems with their `*`, in the order of their symbols.
    entries: Vec<String>,
    numbers: usize,
    short: FxHashMap<u128, Symbol>,
    long: FxHashMap<String, Symbol>,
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
    /// `entries` are [`folded`].
    pub fn new(mut entries: Vec<String>) -> Self {
        entries.sort_unstable_by(|a, b| sort_key(a).cmp(&sort_key(b)));
        entries.dedup();
        let mut vocabulary = Self {
            numbers: entries.iter().filter(|entry| is_number(entry)).count(),
            ..Self::default()
        };
        for (symbol, entry) in (OTHER_NUMBER + 1..).zip(&entries) {
            if let Some(stem) = entry.strip_suffix('*')
                && let Some(head) = stem.as_bytes().first_chunk()
            {
                let stems = vocabulary.stems.entry(*head).or_default();
                stems.insert(0, (stem.to_owned(), symbol));
            } else if let Some(key) = packed(entry) {
                vocabulary.short.insert(key, symbol);
            } else {
                vocabulary.long.insert(entry.clone(), symbol);
            }
        }
        Self {
            entries,
            ..vocabulary
        }
    }

    pub fn symbol_count(&self) -> usize {
        self.entries.len() + 2
    }

    pub fn any_number(&self) -> Range<Symbol> {
        OTHER_NUMBER..OTHER_NUMBER + 1 + self.numbers as Symbol
    }

    /// The symbols that an entry matches: its own, and for a stem those of all that start with it.
    pub fn symbols_of(&self, entry: &str) -> Range<Symbol> {
        let first = (self.entries).partition_point(|other| sort_key(other) < sort_key(entry));
        let count = match entry.strip_suffix('*') {
            Some(stem) => self.entries[first..].partition_point(|other| other.starts_with(stem)),
            None => 1,
        };
        let first = first as Symbol + OTHER_NUMBER + 1;
        first..first + count as Symbol
    }

    /// The symbol of a token's text, or else of its longest stem.
    #[inline]
    pub fn symbol(&self, text: &str, kind: Kind) -> Symbol {
        let found = match packed(text) {
            Some(key) => self.short.get(&key).copied().or_else(|| match kind {
                Kind::Word => self.stem(&key.to_le_bytes()[..text.len()]),
                _ => None,
            }),
            None => self.unusual(text),
        };
        found.unwrap_or(if kind == Kind::Number {
            OTHER_NUMBER
        } else {
            UNKNOWN
        })
    }

    #[cold]
    fn unusual(&self, text: &str) -> Option<Symbol> {
        let word = folded(text);
        let exact = match packed(&word) {
            Some(key) => self.short.get(&key),
            None => self.long.get(&word),
        };
        exact.copied().or_else(|| self.stem(word.as_bytes()))
    }

    fn stem(&self, word: &[u8]) -> Option<Symbol> {
        let mut stems = self.stems.get(word.first_chunk()?)?.iter();
        let (_, symbol) = stems.find(|(stem, _)| word.starts_with(stem.as_bytes()))?;
        Some(*symbol)
    }
}

fn is_number(entry: &str) -> bool {
    entry.starts_with(|c: char| c.is_ascii_digit())
}

/// Numbers come first, and a stem just before the words that it starts.
fn sort_key(entry: &str) -> (bool, &str, bool) {
    let stem = entry.strip_suffix('*');
    (!is_number(entry), stem.unwrap_or(entry), stem.is_none())
}

/// A short ASCII word in lower case as one integer, which hashes and compares without a loop.
#[inline]
fn packed(text: &str) -> Option<u128> {
    if text.len() > 16 {
        return None;
    }
    let mut key = 0;
    for byte in text.bytes().rev() {
        if byte >= 0x80 || byte == b'\'' {
            return None;
        }
        // Digits and the signs that tokens hold have this bit already.
        key = key << 8 | u128::from(byte | 0x20);
    }
    Some(key)
}
