//! Collects a study's patterns, and indexes them by the words that they can start with.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::parse::Parser;
use super::symbol_sets::{SymbolSet, SymbolSets};
use super::{Index, Node, Opening, Pattern, Phrasebook, SearchId, Shape, Step, openers};
use crate::domain::protocol::filter::{Texts, Zone};
use crate::text::vocabulary::Vocabulary;

pub struct Compiler<'a> {
    parser: Parser<'a>,
    searches: Vec<(Pattern, Vec<Zone>)>,
}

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

    /// Has `pattern` looked for in every document.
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

    pub fn finish(self, skipped_lines: &[String]) -> Phrasebook {
        let Parser { nodes, entries, .. } = self.parser;
        let (vocabulary, symbols) = Vocabulary::new(entries.into_iter().collect());
        let mut sets = SymbolSets::new(vocabulary.symbol_count());
        // A node comes after its parts, so one pass finds the symbols that each can start with.
        let mut steps: Vec<Step> = Vec::with_capacity(nodes.len());
        for node in &nodes {
            let first = match &node.shape {
                Shape::Word { entry, .. } => symbols[*entry].clone().into(),
                Shape::Number => vocabulary.any_number().into(),
                Shape::Gap(_) => SymbolSet::ALL,
                shape => sets.union(openers(&nodes, shape).map(|part| steps[part.0].first)),
            };
            let is_one = |part: Pattern| steps[part.0].at_most_one && !steps[part.0].optional;
            let at_most_one = match &node.shape {
                Shape::Word { .. } | Shape::Number => true,
                Shape::Choice { options, .. } => options.iter().copied().all(is_one),
                Shape::Sequence(parts) => parts.len() == 1 && is_one(parts[0].node),
                _ => false,
            };
            steps.push(Step {
                first,
                optional: node.optional,
                at_most_one,
            });
        }
        let mut openings = vec![Vec::new(); Zone::Comment as usize + 1];
        let mut finder = PairFinder {
            nodes: &nodes,
            steps: &steps,
            sets,
            pairs: Vec::new(),
        };
        for (search, (pattern, zones)) in self.searches.iter().enumerate() {
            for pattern in alternatives(&nodes, &steps, *pattern) {
                finder.find(pattern, SymbolSet::ALL);
                for (first, second) in finder.pairs.drain(..) {
                    let opening = Opening {
                        second,
                        alternative: (search, pattern),
                    };
                    zones
                        .iter()
                        .for_each(|&zone| openings[zone as usize].push((first, opening)));
                }
            }
        }
        let sets = finder.sets;
        let index = |openings: &Vec<_>| Index::new(openings, &sets, vocabulary.symbol_count());
        let indexes = openings.iter().map(index).collect();
        let signature = |step: &Step| {
            if step.optional {
                u64::MAX
            } else {
                sets.signature(step.first)
            }
        };
        let signatures = steps.iter().map(signature).collect();
        let mut by_first_byte = vec![Vec::new(); 256];
        for start in skipped_lines.iter().filter(|start| !start.is_empty()) {
            by_first_byte[usize::from(start.as_bytes()[0])].push(start.clone());
        }
        Phrasebook {
            vocabulary,
            nodes,
            steps,
            sets,
            signatures,
            skipped_lines: by_first_byte,
            indexes,
        }
    }
}

/// Lists the first two symbols that a pattern's matches can have.
struct PairFinder<'a> {
    nodes: &'a [Node],
    steps: &'a [Step],
    sets: SymbolSets,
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

impl Index {
    fn new(openings: &[(SymbolSet, Opening)], sets: &SymbolSets, symbol_count: usize) -> Self {
        let mut bounds = vec![0; symbol_count + 2];
        for &(first, _) in openings {
            sets.members(first)
                .for_each(|symbol| bounds[symbol as usize + 2] += 1);
        }
        (1..bounds.len()).for_each(|at| bounds[at] += bounds[at - 1]);
        let mut by_symbol = vec![(0, 0); bounds[symbol_count + 1] as usize];
        let mut seconds = vec![0; symbol_count];
        for (index, &(first, opening)) in (0..).zip(openings) {
            let second = sets.signature(opening.second);
            for symbol in sets.members(first) {
                let free = &mut bounds[symbol as usize + 1];
                by_symbol[*free as usize] = (second, index);
                *free += 1;
                seconds[symbol as usize] |= second;
            }
        }
        let openings = openings.iter().map(|&(_, opening)| opening).collect();
        Self {
            openings,
            seconds,
            by_symbol,
            bounds,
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
