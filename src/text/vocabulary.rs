//! Numbers the words that patterns name, so that a text's word is looked up once for all of them.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashMap;

use super::blocks::padded;
use super::tokens::{Kind, Symbol, Token, UNKNOWN};

/// A number that no pattern names. Those that one does come next.
const OTHER_NUMBER: Symbol = 1;

/// The fewest bytes before the `*` of a stem.
pub const SHORTEST_STEM: usize = 3;

/// A thread remembers `2^RECENT_BITS` spellings of up to `RECENT_BYTES` bytes.
const RECENT_BITS: u32 = 14;
const RECENT_BYTES: usize = 16;

/// 2^64 over the golden ratio: a product's high bits depend on all of the other factor's.
const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Symbols follow the alphabet, so the words that share a stem have a range of them.
pub struct Vocabulary {
    id: usize,
    entry_count: usize,
    number_count: usize,
    words: FxHashMap<Vec<u8>, Symbol>,
    /// Stems by their first bytes, the longest first.
    stems: FxHashMap<[u8; SHORTEST_STEM], Vec<(String, Symbol)>>,
}

/// The spellings that a thread met last, each in the slot of its hash. A few thousand make up
/// nearly all of any text, and for these one comparison replaces folding and two look-ups.
#[derive(Default)]
struct Recent {
    vocabulary: usize,
    slots: Vec<([u64; 2], Symbol)>,
}

/// The form in which a word is compared.
pub fn folded(word: &str) -> String {
    match word {
        "？" => "?".to_owned(),
        "％" => "%".to_owned(),
        ";" | "，" | "；" | "、" => ",".to_owned(),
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
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let mut vocabulary = Self {
            id: MADE.fetch_add(1, Ordering::Relaxed) + 1,
            entry_count: entries.len(),
            number_count: sorted.partition_point(|((is_word, ..), _)| !is_word),
            words: FxHashMap::default(),
            stems: FxHashMap::default(),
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
            } else {
                vocabulary.words.insert(text.into(), symbol);
            }
            symbols[index] = symbol..symbol + count as Symbol;
        }
        (vocabulary, symbols)
    }

    pub fn symbol_count(&self) -> usize {
        self.entry_count + 2
    }

    pub fn any_number(&self) -> Range<Symbol> {
        OTHER_NUMBER..OTHER_NUMBER + 1 + self.number_count as Symbol
    }

    /// Gives each of the tokens of `text` its symbol.
    pub fn name(&self, text: &str, tokens: &mut [Token]) {
        thread_local!(static RECENT: RefCell<Recent> = RefCell::default());
        RECENT.with_borrow_mut(|recent| {
            if recent.vocabulary != self.id {
                recent.vocabulary = self.id;
                recent.slots = vec![([0; 2], UNKNOWN); 1 << RECENT_BITS];
            }
            for token in tokens {
                let range = token.range();
                let look_up = || self.symbol(&text[token.range()], token.kind);
                if range.len() > RECENT_BYTES {
                    token.symbol = look_up();
                    continue;
                }
                let bytes = u128::from_le_bytes(padded(&text.as_bytes()[range.start..]));
                let bytes = bytes & u128::MAX >> (8 * (RECENT_BYTES - range.len()));
                let spelling = [bytes as u64, (bytes >> 64) as u64];
                let hash = (spelling[0] ^ spelling[1].rotate_left(29)).wrapping_mul(MIXER);
                let slot = &mut recent.slots[(hash >> (64 - RECENT_BITS)) as usize];
                if slot.0 != spelling {
                    *slot = (spelling, look_up());
                }
                token.symbol = slot.1;
            }
        });
    }

    /// The symbol of the word, or else of its longest stem.
    #[cold]
    fn symbol(&self, word: &str, kind: Kind) -> Symbol {
        if kind == Kind::Number {
            return self
                .words
                .get(word.as_bytes())
                .copied()
                .unwrap_or(OTHER_NUMBER);
        }
        let mut buffer = [0; RECENT_BYTES];
        let word = match buffer.get_mut(..word.len()) {
            Some(copy) if word.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
                copy.copy_from_slice(word.as_bytes());
                copy.make_ascii_lowercase();
                Cow::Borrowed(&*copy)
            }
            _ => Cow::Owned(folded(word).into_bytes()),
        };
        let stem = || {
            let mut stems = self.stems.get(word.first_chunk()?)?.iter();
            let (_, symbol) = stems.find(|(stem, _)| word.starts_with(stem.as_bytes()))?;
            Some(symbol)
        };
        *self.words.get(&*word).or_else(stem).unwrap_or(&UNKNOWN)
    }
}

/// Numbers come first, and a stem just before the words that it starts.
fn sort_key(entry: &str) -> (bool, &str, bool) {
    let stem = entry.strip_suffix('*');
    let is_number = entry.starts_with(|c: char| c.is_ascii_digit());
    (!is_number, stem.unwrap_or(entry), stem.is_none())
}
