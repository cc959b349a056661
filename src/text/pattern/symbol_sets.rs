//! Sets of symbols that answer in a few instructions whether they hold one.

use std::ops::Range;

use itertools::{Either, Itertools};

use crate::text::blocks::ones;
use crate::text::tokens::Symbol;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SymbolSet {
    Run {
        first: Symbol,
        count: u32,
    },
    /// Where its bits start in [`SymbolSets`].
    Bits(u32),
}

pub struct SymbolSets {
    bits: Vec<u64>,
    symbol_count: usize,
    words_per_set: usize,
}

impl SymbolSet {
    pub const ALL: Self = Self::Run {
        first: 0,
        count: u32::MAX,
    };
}

impl From<Range<Symbol>> for SymbolSet {
    fn from(range: Range<Symbol>) -> Self {
        Self::Run {
            first: range.start,
            count: range.end - range.start,
        }
    }
}

impl SymbolSets {
    pub fn new(symbol_count: usize) -> Self {
        Self {
            bits: Vec::new(),
            symbol_count,
            words_per_set: symbol_count.div_ceil(64),
        }
    }

    pub fn symbol_count(&self) -> usize {
        self.symbol_count
    }

    #[inline]
    pub fn holds(&self, set: SymbolSet, symbol: Symbol) -> bool {
        match set {
            SymbolSet::Run { first, count } => symbol.wrapping_sub(first) < count,
            SymbolSet::Bits(start) => {
                self.bits[(start + symbol / 64) as usize] >> (symbol % 64) & 1 == 1
            }
        }
    }

    pub fn union(&mut self, sets: impl Iterator<Item = SymbolSet>) -> SymbolSet {
        let sets = match sets.exactly_one() {
            Ok(only) => return only,
            Err(several) => several,
        };
        let start = self.bits.len();
        self.bits.resize(start + self.words_per_set, 0);
        let (earlier, union) = self.bits.split_at_mut(start);
        for set in sets {
            match set {
                SymbolSet::ALL => {
                    self.bits.truncate(start);
                    return SymbolSet::ALL;
                }
                SymbolSet::Run { first, count } => {
                    (first..first + count)
                        .for_each(|symbol| union[symbol as usize / 64] |= 1 << (symbol % 64));
                }
                SymbolSet::Bits(from) => {
                    union
                        .iter_mut()
                        .zip(&earlier[from as usize..])
                        .for_each(|(word, other)| *word |= other);
                }
            }
        }
        SymbolSet::Bits(start as u32)
    }

    /// The union of its members' signatures.
    pub fn signature(&self, set: SymbolSet) -> u64 {
        match set {
            SymbolSet::ALL => u64::MAX,
            SymbolSet::Run { first, count } => {
                (first..first + count.min(128)).fold(0, |all, symbol| all | signature(symbol))
            }
            SymbolSet::Bits(start) => {
                let words = &self.bits[start as usize..][..self.words_per_set];
                let later = words[1..].iter().fold(0, |all, word| all | word);
                words[0] | later & !0b11 | u64::from(later & 0b11 != 0) << 2
            }
        }
    }

    pub fn members(&self, set: SymbolSet) -> impl Iterator<Item = Symbol> {
        match set {
            SymbolSet::Run { first, count } => Either::Left(first..first + count),
            SymbolSet::Bits(start) => {
                let words = (0..).zip(&self.bits[start as usize..][..self.words_per_set]);
                Either::Right(
                    words.flat_map(|(index, &word)| ones(word).map(move |bit| 64 * index + bit)),
                )
            }
        }
    }
}

/// One of 64 bits. The symbols of unnamed words and numbers, which are most tokens, share with none.
#[inline]
pub fn signature(symbol: Symbol) -> u64 {
    1 << symbol.min((symbol % 64).max(2))
}
