//! Finds the values of one lexicon in a document.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::SPANS_KEPT;
use crate::domain::assessment::Fact;
use crate::domain::protocol::filter::{Case, Detail, Group, Lexicon, Zone};
use crate::text::context::{DEFAULT_ZONES, Surroundings, zones_or};
use crate::text::document::{Document, Phrase};
use crate::text::pattern::{Compiler, Pattern, SearchId};
use crate::text::tokens::number_value;

/// An issue that names more values of one lexicon is a catalogue, and the rest are not read.
const MOST_FACTS: usize = 64;

pub struct LexiconReader<'a> {
    pub lexicon: &'a Lexicon,
    surroundings: Surroundings,
    else_with: Option<Pattern>,
    groups: Vec<GroupReader<'a>>,
    /// One for each search of `searches`.
    entries: Vec<Entry<'a>>,
    searches: Range<SearchId>,
    details: Vec<DetailReader<'a>>,
}

/// A fact with every place where the document names it.
pub struct Found {
    pub value: String,
    pub details: IndexMap<String, Value>,
    pub mentions: Vec<Phrase>,
    pub(super) rank: u8,
    pub(super) rivals: Option<Pattern>,
    prefer_longer: bool,
}

struct GroupReader<'a> {
    group: &'a Group,
    surroundings: Surroundings,
    rivals: Option<Pattern>,
}

struct Entry<'a> {
    group: usize,
    pattern: Pattern,
    value: &'a str,
}

struct DetailReader<'a> {
    detail: &'a Detail,
    after: Option<Pattern>,
    before: Option<Pattern>,
    not_before: Option<Pattern>,
}

impl<'a> LexiconReader<'a> {
    pub fn new(lexicon: &'a Lexicon, compiler: &mut Compiler) -> Result<Self> {
        let first = compiler.next_search();
        let mut entries = Vec::new();
        let primary = zones_or(&lexicon.context.zones, &DEFAULT_ZONES);
        let usual = [primary, &lexicon.else_in].concat();
        let groups = lexicon.groups.iter().enumerate().map(|(index, group)| {
            let mut compile = || {
                let names = (!group.names.0.is_empty()).then_some(("$0", &group.names));
                let values = group.values.iter().map(|(value, texts)| (&**value, texts));
                for (value, texts) in values.chain(names) {
                    let pattern = compiler.pattern(&texts.0)?;
                    check_references(value, pattern, compiler)?;
                    compiler.search(pattern, zones_or(&group.context.zones, &usual))?;
                    entries.push(Entry {
                        group: index,
                        pattern,
                        value,
                    });
                }
                anyhow::Ok(GroupReader {
                    group,
                    surroundings: Surroundings::new(&group.context, compiler)?,
                    rivals: (compiler.optional_pattern(&group.rivals)).context("in `rivals`")?,
                })
            };
            compile().with_context(|| format!("in group {}", index + 1))
        });
        let groups = groups.collect::<Result<_>>()?;
        let details = lexicon.details.iter().map(|detail| {
            DetailReader::new(detail, compiler)
                .with_context(|| format!("in the detail `{}`", detail.name))
        });
        Ok(Self {
            details: details.collect::<Result<_>>()?,
            surroundings: Surroundings::new(&lexicon.context, compiler)?,
            else_with: compiler
                .optional_pattern(&lexicon.else_with)
                .context("in `else_with`")?,
            searches: first..compiler.next_search(),
            lexicon,
            groups,
            entries,
        })
    }

    /// The facts in the order of their first mention.
    pub fn read(&self, document: &Document) -> Vec<Found> {
        let mut tiers = iproduct!([false, true], [false, true]);
        let first = tiers.find_map(|(weak, reserve)| {
            let facts = self.collect(document, self.hits(document, weak, reserve).collect());
            (!facts.is_empty()).then_some((facts, weak, reserve))
        });
        let (mut facts, weak, reserve) = first.unwrap_or_default();
        for fact in facts.iter_mut().filter(|_| !reserve) {
            self.complete(document, fact, weak);
        }
        Self::merged(facts)
    }

    /// The matches of the weak groups or of the others, in the reserve zones or in the others.
    fn hits(
        &self,
        document: &Document,
        weak: bool,
        reserve: bool,
    ) -> impl Iterator<Item = (Phrase, &Entry<'a>)> {
        let hits = document.hits(self.searches.clone()).iter();
        hits.map(|&(search, phrase)| (phrase, &self.entries[search - self.searches.start]))
            .filter(move |&(phrase, entry)| {
                let group = self.groups[entry.group].group;
                group.weak == weak && self.is_reserve(group, document.zone(phrase)) == reserve
            })
    }

    /// Adds the details that the reserve zones give, as a link does the size of a model that the
    /// prose names by its family.
    fn complete(&self, document: &Document, fact: &mut Found, weak: bool) {
        let known = |reader: &DetailReader| fact.details.contains_key(&reader.detail.name);
        if self.details.iter().all(known) {
            return;
        }
        let places = self.hits(document, weak, true).map(|(at, _)| at);
        let lines = places.filter(|&at| document.text(at).eq_ignore_ascii_case(&fact.value));
        let lines: FxHashSet<usize> = lines.map(|at| at.sentence).collect();
        let hits = (self.hits(document, weak, true)).filter(|(at, _)| lines.contains(&at.sentence));
        let others = self.collect(document, hits.collect()).into_iter();
        if let Ok(fuller) = others
            .filter(|other| fact.says_less_than(other))
            .exactly_one()
        {
            fact.details = fuller.details;
            fact.mentions.extend(fuller.mentions);
            fact.mentions.sort_unstable();
        }
    }

    fn is_reserve(&self, group: &Group, zone: Zone) -> bool {
        group.context.zones.is_empty() && self.lexicon.else_in.contains(&zone)
    }

    /// Of matches that overlap, the first and then the longest counts.
    fn collect(&self, document: &Document, mut hits: Vec<(Phrase, &Entry)>) -> Vec<Found> {
        hits.sort_by_key(|(phrase, _)| (phrase.sentence, phrase.start, Reverse(phrase.end)));
        let mut facts: Vec<Found> = Vec::new();
        let mut taken = (0, 0);
        for (phrase, entry) in hits {
            let group = &self.groups[entry.group];
            if (phrase.sentence, phrase.start) < taken
                || !group.surroundings.allow(document, phrase)
            {
                continue;
            }
            taken = (phrase.sentence, phrase.end);
            let reserve = self.is_reserve(group.group, document.zone(phrase));
            let line = document.whole(phrase.sentence);
            if !self.surroundings.allow(document, phrase)
                || (reserve
                    && self
                        .else_with
                        .is_some_and(|with| !document.holds(with, line)))
            {
                continue;
            }
            let Some(found) = self.interpret(document, phrase, entry) else {
                continue;
            };
            let same =
                |fact: &&mut Found| fact.value == found.value && fact.details == found.details;
            if let Some(fact) = facts.iter_mut().find(same) {
                fact.mentions.push(phrase);
            } else if facts.len() < MOST_FACTS {
                facts.push(found);
            }
        }
        Self::merged(facts)
    }

    fn interpret(&self, document: &Document, phrase: Phrase, entry: &Entry) -> Option<Found> {
        let GroupReader { group, rivals, .. } = self.groups[entry.group];
        let mut value = fill(entry.value, document, entry.pattern, phrase);
        if let Some(scale) = group.scale {
            let number = scaled(&value, scale).filter(|&number| {
                group
                    .least
                    .is_none_or(|least| number >= least && number.fract() == 0.0)
            });
            value = number?.to_string();
        }
        match self.lexicon.case {
            Some(Case::Lower) => value = value.to_lowercase(),
            Some(Case::Upper) => value = value.to_uppercase(),
            None => {}
        }
        let looked_up = self.lexicon.lookup.iter();
        let looked_up = looked_up.filter_map(|(name, table)| Some((name, table.get(&value)?)));
        let mut details: BTreeMap<_, _> = (group.details.iter().chain(looked_up))
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        for reader in &self.details {
            let of = &reader.detail.of.0;
            if !details.contains_key(&reader.detail.name)
                && (of.is_empty() || of.contains(&value))
                && let Some(detail) = reader.read(document, phrase)
            {
                details.insert(reader.detail.name.clone(), detail);
            }
        }
        Some(Found {
            value,
            details: details.into_iter().collect(),
            rank: group.rank,
            rivals,
            prefer_longer: group.prefer_longer,
            mentions: vec![phrase],
        })
    }

    /// Drops each fact that says less than another. If only one says more, it takes the mentions.
    fn merged(mut facts: Vec<Found>) -> Vec<Found> {
        let mut index = 0;
        while index < facts.len() {
            let fuller = (0..facts.len())
                .filter(|&other| other != index && facts[index].says_less_than(&facts[other]));
            let fuller: Vec<usize> = fuller.collect();
            if fuller.is_empty() {
                index += 1;
                continue;
            }
            if let [only] = fuller[..] {
                let mentions = std::mem::take(&mut facts[index].mentions);
                facts[only].mentions.extend(mentions);
                facts[only].mentions.sort_unstable();
            }
            facts.remove(index);
        }
        facts.sort_by_key(|fact| fact.mentions[0]);
        facts
    }
}

impl Found {
    /// Whether the two agree in any detail.
    pub(super) fn is_akin_to(&self, other: &Self) -> bool {
        (self.details.iter()).any(|(name, value)| other.details.get(name) == Some(value))
    }

    fn says_less_than(&self, other: &Self) -> bool {
        if self.value == other.value {
            return (self.details.iter())
                .all(|(name, value)| other.details.get(name) == Some(value));
        }
        let held = |word| other.value.split([' ', '_', '-']).any(|own| own == word);
        self.prefer_longer
            && self.value.len() < other.value.len()
            && self.value.split([' ', '_', '-']).all(held)
    }

    pub fn into_fact(self, document: &Document) -> Fact {
        let mentions = self.mentions.iter().take(SPANS_KEPT);
        Fact {
            value: self.value,
            details: self.details,
            spans: mentions.map(|&phrase| document.span(phrase)).collect(),
        }
    }
}

impl<'a> DetailReader<'a> {
    fn new(detail: &'a Detail, compiler: &mut Compiler) -> Result<Self> {
        let after = compiler.optional_pattern(&detail.after)?;
        let before = compiler.optional_pattern(&detail.before)?;
        ensure!(after.or(before).is_some(), "give it `after` or `before`");
        for pattern in after.into_iter().chain(before) {
            check_references(&detail.value, pattern, compiler)?;
        }
        let not_before = compiler.optional_pattern(&detail.not_before)?;
        Ok(Self {
            detail,
            after,
            before,
            not_before,
        })
    }

    fn read(&self, document: &Document, fact: Phrase) -> Option<Value> {
        let after = self
            .after
            .and_then(|pattern| Some((pattern, document.nearest_after(pattern, fact)?)));
        let (pattern, phrase) =
            after.or_else(|| Some((self.before?, document.before(self.before?, fact)?)))?;
        if self
            .not_before
            .is_some_and(|pattern| document.after(pattern, phrase).is_some())
        {
            return None;
        }
        let value = fill(&self.detail.value, document, pattern, phrase);
        Some(match self.detail.scale {
            Some(scale) => scaled(&value, scale)?.into(),
            None => value.into(),
        })
    }
}

/// The `n` of each `$n` in a value, with the text that follows it.
fn references(value: &str) -> impl Iterator<Item = (Option<usize>, &str)> {
    value.split('$').enumerate().map(|(index, piece)| {
        match piece.chars().next().and_then(|first| first.to_digit(10)) {
            Some(part) if index > 0 => (Some(part as usize), &piece[1..]),
            _ => (None, piece),
        }
    })
}

fn check_references(value: &str, pattern: Pattern, compiler: &Compiler) -> Result<()> {
    let (wanted, parts) = (
        references(value).filter_map(|(part, _)| part).max(),
        compiler.variable_parts(pattern),
    );
    ensure!(
        wanted.is_none_or(|wanted| wanted <= parts),
        "the value `{value}` names more variable parts than the {parts} that one of its patterns has"
    );
    Ok(())
}

fn fill(value: &str, document: &Document, pattern: Pattern, phrase: Phrase) -> String {
    if !value.contains('$') {
        return value.to_owned();
    }
    let mut filled = String::new();
    for (part, text) in references(value) {
        filled.extend(part.map(|part| document.spell(pattern, part, phrase)));
        // A part that matched nothing leaves no second space.
        filled.push_str(if filled.ends_with(' ') {
            text.trim_start()
        } else {
            text
        });
    }
    filled.truncate(filled.trim_end().len());
    filled
}

fn scaled(value: &str, scale: f64) -> Option<f64> {
    Some(super::rounded(number_value(value)? * scale))
}
