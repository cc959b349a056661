//! Tells which of a zone's patterns are worth trying at a place: those that can start with its
//! word and the next, and whose last word is somewhere in the sentence.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::symbol_sets::{SymbolSet, SymbolSets, signature};
use super::{Node, Pattern, SearchId, Shape, Step, openers};
use crate::domain::protocol::filter::Zone;
use crate::text::tokens::{Joint, Token, UNKNOWN};

const ZONE_COUNT: usize = Zone::Comment as usize + 1;

/// One bit for each set of symbols that some pattern needs. Past this many, sets share bits.
const NEED_BITS: usize = 512;
type Needs = wide::u64x8;

pub struct Index {
    zones: Vec<ZoneIndex>,
}

/// One alternative of a pattern. Searches that name one word list share its alternatives.
pub struct Alternative {
    pub pattern: Pattern,
    pub searches: Vec<SearchId>,
}

#[derive(Default)]
struct ZoneIndex {
    alternatives: Vec<Alternative>,
    /// By first symbol, and then in the order of the alternatives.
    openings: Vec<Opening>,
    /// Where each symbol's part of `openings` starts.
    bounds: Vec<u32>,
    /// For each first symbol, the [`signature`] of what can come second: one test rules out most places.
    seconds: Vec<u64>,
    /// For each symbol, the needs that it meets.
    meets: Vec<Needs>,
}

/// What an alternative asks of the text after one of its first symbols.
#[derive(Clone, Copy)]
struct Opening {
    second_signature: u64,
    second: SymbolSet,
    need: u16,
    alternative: u32,
}

impl Index {
    pub(super) fn new(
        searches: &[(Pattern, Vec<Zone>)],
        nodes: &[Node],
        steps: &[Step],
        sets: &mut SymbolSets,
    ) -> Self {
        let mut by_zone = vec![IndexMap::<_, Vec<_>, FxBuildHasher>::default(); ZONE_COUNT];
        for (search, (pattern, zones)) in searches.iter().enumerate() {
            for (pattern, &zone) in alternatives(nodes, steps, *pattern)
                .into_iter()
                .cartesian_product(zones)
            {
                by_zone[zone as usize]
                    .entry(pattern)
                    .or_default()
                    .push(search);
            }
        }
        let zones = by_zone.into_iter().map(|alternatives| {
            let alternatives = alternatives
                .into_iter()
                .map(|(pattern, searches)| Alternative { pattern, searches });
            ZoneIndex::new(alternatives.collect(), nodes, steps, sets)
        });
        Self {
            zones: zones.collect(),
        }
    }

    pub fn reads(&self, zone: Zone) -> bool {
        !self.zones[zone as usize].alternatives.is_empty()
    }

    /// Calls `visit` with each place in a sentence and each alternative that may match there.
    #[inline]
    pub fn candidates(
        &self,
        zone: Zone,
        tokens: &[Token],
        sets: &SymbolSets,
        mut visit: impl FnMut(usize, &Alternative),
    ) {
        let index = &self.zones[zone as usize];
        if index.alternatives.is_empty() {
            return;
        }
        let mut met = Needs::default();
        for token in tokens {
            met |= index.meets[token.symbol as usize];
        }
        let met = met.to_array();
        for (at, token) in tokens.iter().enumerate() {
            let first = token.symbol as usize;
            let second = tokens.get(at + 1).map_or(UNKNOWN, |next| next.symbol);
            let signature = signature(second);
            if (index.seconds[first] & signature == 0) | (token.joint == Joint::Fused) {
                continue;
            }
            let mut last = None;
            for opening in
                &index.openings[index.bounds[first] as usize..index.bounds[first + 1] as usize]
            {
                let need = usize::from(opening.need) % NEED_BITS;
                let is_met = met[need / 64] >> (need % 64) & 1 == 1;
                if is_met & (opening.second_signature & signature != 0)
                    && sets.holds(opening.second, second)
                    && last.replace(opening.alternative) != Some(opening.alternative)
                {
                    visit(at, &index.alternatives[opening.alternative as usize]);
                }
            }
        }
    }
}

impl ZoneIndex {
    fn new(
        alternatives: Vec<Alternative>,
        nodes: &[Node],
        steps: &[Step],
        sets: &mut SymbolSets,
    ) -> Self {
        if alternatives.is_empty() {
            return Self::default();
        }
        let symbol_count = sets.symbol_count();
        let mut needed = IndexSet::<_, FxBuildHasher>::from_iter([SymbolSet::ALL]);
        let mut finder = PairFinder {
            nodes,
            steps,
            sets,
            pairs: Vec::new(),
        };
        let mut by_first = Vec::new();
        for (alternative, &Alternative { pattern, .. }) in (0..).zip(&alternatives) {
            let (need, _) = needed.insert_full(last_needed(nodes, steps, pattern));
            finder.find(pattern, SymbolSet::ALL);
            for (first, second) in finder.pairs.drain(..) {
                let opening = Opening {
                    second_signature: finder.sets.signature(second),
                    second,
                    need: (need % NEED_BITS) as u16,
                    alternative,
                };
                by_first.extend(
                    finder
                        .sets
                        .members(first)
                        .map(|symbol| (symbol as usize, opening)),
                );
            }
        }
        by_first.sort_by_key(|&(symbol, _)| symbol);
        let mut index = Self {
            alternatives,
            openings: by_first.iter().map(|&(_, opening)| opening).collect(),
            bounds: vec![0; symbol_count + 1],
            seconds: vec![0; symbol_count],
            meets: vec![Needs::default(); symbol_count],
        };
        for (symbol, opening) in by_first {
            index.bounds[symbol + 1] += 1;
            index.seconds[symbol] |= opening.second_signature;
        }
        (1..=symbol_count).for_each(|at| index.bounds[at] += index.bounds[at - 1]);
        for (need, &set) in needed.iter().enumerate() {
            for symbol in sets.members(set).take(symbol_count) {
                index.meets[symbol as usize].as_mut_array()[need % NEED_BITS / 64] |=
                    1 << (need % 64);
            }
        }
        index
    }
}

/// The symbols that start a pattern's last required part after its first; every match holds one.
fn last_needed(nodes: &[Node], steps: &[Step], pattern: Pattern) -> SymbolSet {
    let Shape::Sequence(parts) = &nodes[pattern.0].shape else {
        return SymbolSet::ALL;
    };
    let mut later = parts.iter().skip(1).map(|part| steps[part.node.0]);
    later
        .rfind(|step| !step.optional)
        .map_or(SymbolSet::ALL, |step| step.first)
}

/// Lists the first two symbols that a pattern's matches can have.
struct PairFinder<'a> {
    nodes: &'a [Node],
    steps: &'a [Step],
    sets: &'a mut SymbolSets,
    pairs: Vec<(SymbolSet, SymbolSet)>,
}

impl PairFinder<'_> {
    /// `next` is what can follow the pattern.
    fn find(&mut self, pattern: Pattern, next: SymbolSet) {
        let steps = self.steps;
        match &self.nodes[pattern.0].shape {
            _ if steps[pattern.0].at_most_one => self.pairs.push((steps[pattern.0].first, next)),
            Shape::Choice { options, .. } => {
                options.iter().for_each(|&option| self.find(option, next))
            }
            shape @ Shape::Sequence(parts) => {
                for (index, part) in openers(self.nodes, shape).enumerate() {
                    let rest = parts[index + 1..].iter().map(|part| steps[part.node.0]);
                    let rest = rest
                        .map(|step| (step.first, step.optional))
                        .chain([(next, false)]);
                    let reachable = rest.take_while_inclusive(|&(_, optional)| optional);
                    let next = self.sets.union(reachable.map(|(first, _)| first));
                    self.find(part, next);
                }
            }
            _ => {}
        }
    }
}

/// The pattern's own alternatives, with those of the lists that it consists of.
fn alternatives(nodes: &[Node], steps: &[Step], pattern: Pattern) -> Vec<Pattern> {
    let (mut open, mut found) = (vec![pattern], Vec::new());
    while let Some(pattern) = open.pop() {
        match &nodes[pattern.0].shape {
            _ if steps[pattern.0].at_most_one => found.push(pattern),
            Shape::Choice { options, .. } => open.extend(options),
            Shape::Sequence(parts) if parts.len() == 1 => open.push(parts[0].node),
            _ => found.push(pattern),
        }
    }
    found
}
