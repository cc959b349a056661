//! Patterns over words: compiled together, and matched against tokens without backtracking.

mod parse;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::tokens::{Joint, Kind, Token};
use super::vocabulary::{Symbol, Vocabulary};
use crate::domain::protocol::filter::{Texts, Zone};
use parse::Parser;

/// How many tokens back a pattern that must end at a place may start.
const LOOK_BACK: usize = 16;

/// A compiled pattern, or a part of one. It means something to its [`Phrasebook`] alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern(usize);

/// A pattern that is looked for in every document. Searches are numbered as they are made.
pub type SearchId = usize;

/// Collects every pattern of a study.
pub struct Compiler<'a> {
    parser: Parser<'a>,
    searches: Vec<(Pattern, Vec<Zone>)>,
}

pub struct Phrasebook {
    pub(super) vocabulary: Vocabulary,
    steps: Vec<Step>,
    nodes: Vec<Node>,
    /// By zone and symbol, the searches that can start with that symbol.
    starts: Vec<Vec<Vec<(SearchId, Pattern)>>>,
}

struct Node {
    shape: Shape,
    /// Whether it can match no token at all.
    optional: bool,
    starts_with_gap: bool,
}

enum Shape {
    Word {
        entry: String,
        spelling: String,
        kind: Kind,
    },
    Number,
    Gap(usize),
    Start,
    End,
    Sequence(Vec<Part>),
    Choice {
        options: Vec<Pattern>,
        skippable: bool,
    },
}

#[derive(Clone, Copy)]
struct Part {
    node: Pattern,
    /// What the pattern has before this part, for spelling a match.
    separator: Option<char>,
    /// Whether no space may come before this part.
    tight: bool,
    /// Whether a value's `$1` counts this part.
    variable: bool,
}

/// A node, as it is matched once the vocabulary is known.
#[derive(Clone)]
enum Step {
    Symbols(Range<Symbol>),
    Gap(usize),
    Start,
    End,
    Sequence(Vec<Part>),
    Choice(Box<Dispatch>),
}

#[derive(Clone, Default)]
struct Dispatch {
    by_first: FxHashMap<Symbol, Vec<Pattern>>,
    /// The options that start with a gap or can be empty.
    always: Vec<Pattern>,
    skippable: bool,
}

/// Bit `n` is set where `n` tokens match.
type Lengths = u64;

impl<'a> Compiler<'a> {
    pub fn new(lists: &'a BTreeMap<String, Texts>) -> Result<Self> {
        let mut parser = Parser::new(lists);
        lists
            .keys()
            .try_for_each(|name| parser.list(name).map(drop))?;
        let searches = Vec::new();
        Ok(Self { parser, searches })
    }

    /// A pattern that matches what any of `texts` does.
    pub fn pattern(&mut self, texts: &[impl AsRef<str>]) -> Result<Pattern> {
        self.parser.parse(texts)
    }

    pub fn optional_pattern(&mut self, texts: &Texts) -> Result<Option<Pattern>> {
        (!texts.0.is_empty())
            .then(|| self.pattern(&texts.0))
            .transpose()
    }

    pub fn search(&mut self, pattern: Pattern, zones: &[Zone]) -> Result<SearchId> {
        let nodes = &self.parser.nodes;
        ensure!(
            !nodes[pattern.0].optional && !nodes[pattern.0].starts_with_gap,
            "a pattern must start with a word or a number, and cannot be optional as a whole"
        );
        self.searches.push((pattern, zones.to_vec()));
        Ok(self.searches.len() - 1)
    }

    /// The id that the next search will get.
    pub fn next_search(&self) -> SearchId {
        self.searches.len()
    }

    /// The fewest variable parts that an alternative of `pattern` has.
    pub fn variable_parts(&self, pattern: Pattern) -> usize {
        match &self.parser.nodes[pattern.0].shape {
            Shape::Sequence(parts) => parts.iter().filter(|part| part.variable).count(),
            Shape::Choice { options, .. } => {
                let counts = options.iter().map(|&option| self.variable_parts(option));
                counts.min().unwrap_or(0)
            }
            _ => 0,
        }
    }

    pub fn finish(self) -> Phrasebook {
        let nodes = self.parser.nodes;
        let entries = nodes.iter().filter_map(|node| match &node.shape {
            Shape::Word { entry, .. } => Some(entry),
            _ => None,
        });
        let vocabulary = Vocabulary::new(entries.unique().cloned().collect());
        // A node comes after its parts, so one pass finds the symbols that each can start with.
        let (mut steps, mut firsts) = (Vec::<Step>::new(), Vec::<Vec<Symbol>>::new());
        for node in &nodes {
            let step = match &node.shape {
                Shape::Word { entry, .. } => Step::Symbols(vocabulary.symbols_of(entry)),
                Shape::Number => Step::Symbols(vocabulary.any_number()),
                Shape::Gap(most) => Step::Gap(*most),
                Shape::Start => Step::Start,
                Shape::End => Step::End,
                Shape::Sequence(parts) => match (parts.as_slice(), &steps[parts[0].node.0]) {
                    ([_], Step::Symbols(symbols)) => Step::Symbols(symbols.clone()),
                    _ => Step::Sequence(parts.clone()),
                },
                Shape::Choice { options, skippable } => {
                    let mut dispatch = Dispatch {
                        skippable: *skippable,
                        ..Dispatch::default()
                    };
                    for &option in options {
                        if nodes[option.0].optional || nodes[option.0].starts_with_gap {
                            dispatch.always.push(option);
                            continue;
                        }
                        for &symbol in &firsts[option.0] {
                            dispatch.by_first.entry(symbol).or_default().push(option);
                        }
                    }
                    Step::Choice(Box::new(dispatch))
                }
            };
            let mut first: Vec<Symbol> = match &step {
                Step::Symbols(symbols) => symbols.clone().collect(),
                _ => (openers(&nodes, &node.shape)
                    .iter()
                    .flat_map(|part| &firsts[part.0])
                    .copied())
                .collect(),
            };
            first.sort_unstable();
            first.dedup();
            firsts.push(first);
            steps.push(step);
        }
        let mut starts = vec![Vec::new(); Zone::Comment as usize + 1];
        for (id, (pattern, zones)) in self.searches.iter().enumerate() {
            for zone in zones.iter().map(|&zone| zone as usize).unique() {
                starts[zone].resize(vocabulary.symbol_count(), Vec::new());
                for &symbol in &firsts[pattern.0] {
                    starts[zone][symbol as usize].push((id, *pattern));
                }
            }
        }
        Phrasebook {
            vocabulary,
            steps,
            nodes,
            starts,
        }
    }
}

impl Phrasebook {
    /// Whether any search reads the zone.
    pub fn reads(&self, zone: Zone) -> bool {
        !self.starts[zone as usize].is_empty()
    }

    /// Reports the longest match of each of the zone's searches at each place in a sentence.
    pub fn scan(
        &self,
        zone: Zone,
        tokens: &[Token],
        mut found: impl FnMut(SearchId, Range<usize>),
    ) {
        let starts = &self.starts[zone as usize];
        for (at, token) in tokens.iter().enumerate() {
            if token.joint != Joint::Fused
                && let Some(searches) = starts.get(token.symbol as usize)
            {
                for &(search, pattern) in searches {
                    if let Some(end) = self.longest(pattern, tokens, at) {
                        found(search, at..end);
                    }
                }
            }
        }
    }

    /// Where the matches that start at `at` end, the longest first. None ends inside `3090MB`.
    pub fn ends(
        &self,
        pattern: Pattern,
        tokens: &[Token],
        at: usize,
    ) -> impl Iterator<Item = usize> {
        let mut lengths = self.lengths(pattern, tokens, at);
        let ends = std::iter::from_fn(move || {
            let length = lengths.checked_ilog2()?;
            lengths ^= 1 << length;
            Some(at + length as usize)
        });
        let inside = |next: &Token| next.joint == Joint::Fused && next.kind == Kind::Word;
        ends.filter(move |&end| end == at || !tokens.get(end).is_some_and(inside))
    }

    pub fn longest(&self, pattern: Pattern, tokens: &[Token], at: usize) -> Option<usize> {
        self.ends(pattern, tokens, at).next()
    }

    /// Where the shortest match that ends just before `end` starts.
    pub fn start_before(&self, pattern: Pattern, tokens: &[Token], end: usize) -> Option<usize> {
        (end.saturating_sub(LOOK_BACK)..=end).rev().find(|&at| {
            (at == end || tokens[at].joint != Joint::Fused)
                && self.lengths(pattern, tokens, at) >> (end - at) & 1 == 1
        })
    }

    /// The longest match at each place where there is one.
    pub fn matches(
        &self,
        pattern: Pattern,
        tokens: &[Token],
    ) -> impl Iterator<Item = Range<usize>> {
        let starts = (0..tokens.len()).filter(|&at| tokens[at].joint != Joint::Fused);
        starts.filter_map(move |at| Some(at..self.longest(pattern, tokens, at)?))
    }

    /// A match as its pattern spells it, then each variable part of it in the same way.
    pub fn spell(
        &self,
        pattern: Pattern,
        text: &str,
        tokens: &[Token],
        found: Range<usize>,
    ) -> Vec<String> {
        let mut whole = Spelling::default();
        self.trace(pattern, text, tokens, found.clone(), &mut whole);
        let mut spellings = vec![whole.text];
        let option = self.option(pattern, tokens, &found).unwrap_or(pattern);
        if let Shape::Sequence(parts) = &self.nodes[option.0].shape {
            for (part, range) in parts.iter().zip(self.split(parts, tokens, found)) {
                if part.variable {
                    let mut spelling = Spelling::default();
                    self.trace(part.node, text, tokens, range, &mut spelling);
                    spellings.push(spelling.text);
                }
            }
        }
        spellings
    }

    #[inline]
    fn lengths(&self, pattern: Pattern, tokens: &[Token], at: usize) -> Lengths {
        match &self.steps[pattern.0] {
            Step::Symbols(symbols) => {
                Lengths::from(
                    tokens
                        .get(at)
                        .is_some_and(|token| symbols.contains(&token.symbol)),
                ) << 1
            }
            step => self.compound_lengths(step, tokens, at),
        }
    }

    fn compound_lengths(&self, step: &Step, tokens: &[Token], at: usize) -> Lengths {
        match step {
            Step::Symbols(_) => unreachable!("`lengths` matches symbols"),
            Step::Start => Lengths::from(at == 0),
            Step::End => Lengths::from(at == tokens.len()),
            Step::Gap(most) => {
                let open = tokens[at..]
                    .iter()
                    .take(*most)
                    .take_while(|t| t.kind != Kind::Break);
                (2 << open.count()) - 1
            }
            Step::Sequence(parts) => self.sequence_lengths(parts, tokens, at),
            Step::Choice(dispatch) => {
                let likely = tokens
                    .get(at)
                    .and_then(|token| dispatch.by_first.get(&token.symbol));
                let options = likely.into_iter().flatten().chain(&dispatch.always);
                options.fold(Lengths::from(dispatch.skippable), |lengths, &option| {
                    lengths | self.lengths(option, tokens, at)
                })
            }
        }
    }

    fn sequence_lengths(&self, parts: &[Part], tokens: &[Token], at: usize) -> Lengths {
        let mut reached: Lengths = 1;
        for part in parts {
            let mut open = std::mem::take(&mut reached);
            while open != 0 {
                let length = open.trailing_zeros() as usize;
                open &= open - 1;
                reached |= self.part_lengths(part, tokens, at + length) << length;
            }
            if reached == 0 {
                break;
            }
        }
        reached
    }

    #[inline]
    fn part_lengths(&self, part: &Part, tokens: &[Token], at: usize) -> Lengths {
        let lengths = self.lengths(part.node, tokens, at);
        let apart = part.tight
            && tokens
                .get(at)
                .is_some_and(|token| token.joint == Joint::Spaced);
        if apart { lengths & 1 } else { lengths }
    }

    /// The first alternative of a choice that matches exactly `found`.
    fn option(&self, pattern: Pattern, tokens: &[Token], found: &Range<usize>) -> Option<Pattern> {
        let Shape::Choice { options, .. } = &self.nodes[pattern.0].shape else {
            return None;
        };
        let fits =
            |&option: &Pattern| self.lengths(option, tokens, found.start) >> found.len() & 1 == 1;
        options.iter().copied().find(fits)
    }

    /// The tokens that each part takes of a match, the earlier parts as many as they can.
    fn split(&self, parts: &[Part], tokens: &[Token], found: Range<usize>) -> Vec<Range<usize>> {
        let mut at = found.start;
        let take = |(index, part): (usize, &Part)| {
            let (start, own) = (at, self.part_lengths(part, tokens, at));
            let fits = |&end: &usize| {
                own >> (end - start) & 1 == 1
                    && self.sequence_lengths(&parts[index + 1..], tokens, end) >> (found.end - end)
                        & 1
                        == 1
            };
            at = (start..=found.end).rev().find(fits).unwrap_or(start);
            start..at
        };
        parts.iter().enumerate().map(take).collect()
    }

    fn trace(
        &self,
        pattern: Pattern,
        text: &str,
        tokens: &[Token],
        found: Range<usize>,
        out: &mut Spelling,
    ) {
        match &self.nodes[pattern.0].shape {
            _ if found.is_empty() => {}
            Shape::Word {
                entry, spelling, ..
            } if !entry.ends_with('*') => out.push(spelling),
            Shape::Choice { .. } => {
                if let Some(option) = self.option(pattern, tokens, &found) {
                    self.trace(option, text, tokens, found, out);
                }
            }
            Shape::Sequence(parts) => {
                for (part, range) in parts.iter().zip(self.split(parts, tokens, found)) {
                    out.separator = part.separator.or(out.separator);
                    self.trace(part.node, text, tokens, range, out);
                }
            }
            _ => out.push(
                &text[tokens[found.start].start as usize..tokens[found.end - 1].end as usize],
            ),
        }
    }
}

#[derive(Default)]
struct Spelling {
    text: String,
    /// What goes before the next word.
    separator: Option<char>,
}

impl Spelling {
    fn push(&mut self, word: &str) {
        let separator = self.separator.take().filter(|_| !self.text.is_empty());
        self.text.extend(separator);
        self.text.push_str(word);
    }
}

/// The parts of a node that a match of it can start in.
fn openers(nodes: &[Node], shape: &Shape) -> Vec<Pattern> {
    match shape {
        Shape::Sequence(parts) => {
            let parts = parts.iter().map(|part| part.node);
            parts
                .take_while_inclusive(|part| nodes[part.0].optional)
                .collect()
        }
        Shape::Choice { options, .. } => options.clone(),
        _ => Vec::new(),
    }
}

/// The end of a message about an unknown name: the known name that is most like it.
pub fn suggestion(name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let scored = known
        .into_iter()
        .map(|other| (strsim::jaro(name, other.as_ref()), other));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, other)) if likeness > 0.75 => {
            format!("; did you mean `{}`?", other.as_ref())
        }
        _ => String::new(),
    }
}
