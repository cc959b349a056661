//! Finds the values of one lexicon in a document.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use itertools::iproduct;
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
    groups: Vec<(&'a Group, Surroundings)>,
    /// One for each search of `searches`.
    entries: Vec<Entry<'a>>,
    searches: Range<SearchId>,
    details: Vec<DetailReader<'a>>,
}

/// A fact with every place where the document names it.
pub struct Found {
    pub value: String,
    pub details: IndexMap<String, Value>,
    pub rank: u8,
    prefer_longer: bool,
    pub mentions: Vec<Phrase>,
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
        let (mut groups, mut entries) = (Vec::new(), Vec::new());
        for (index, group) in lexicon.groups.iter().enumerate() {
            let usual = [
                zones_or(&lexicon.context.zones, &DEFAULT_ZONES),
                &lexicon.else_in,
            ]
            .concat();
            let zones = zones_or(&group.context.zones, &usual);
            let names = (!group.names.0.is_empty()).then_some(("$0", &group.names));
            let values = group
                .values
                .iter()
                .map(|(value, texts)| (value.as_str(), texts));
            for (value, texts) in values.chain(names) {
                let mut compile = || -> Result<()> {
                    let pattern = compiler.pattern(&texts.0)?;
                    check_references(value, pattern, compiler)?;
                    compiler.search(pattern, zones)?;
                    entries.push(Entry {
                        group: index,
                        pattern,
                        value,
                    });
                    Ok(())
                };
                compile().with_context(|| format!("in group {}", index + 1))?;
            }
            let surroundings = Surroundings::new(&group.context, compiler);
            groups.push((
                group,
                surroundings.with_context(|| format!("in group {}", index + 1))?,
            ));
        }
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

    /// Every detail that a fact of this lexicon can have.
    pub fn detail_names(&self) -> impl Iterator<Item = &'a String> {
        let lexicon = self.lexicon;
        let of_groups = lexicon.groups.iter().flat_map(|group| group.details.keys());
        let read = lexicon.details.iter().map(|detail| &detail.name);
        of_groups.chain(read).chain(lexicon.lookup.keys())
    }

    /// The facts in the order of their first mention.
    pub fn read(&self, document: &Document) -> Vec<Found> {
        let hits = document.hits(self.searches.clone()).iter();
        let hits =
            hits.map(|&(search, phrase)| (phrase, &self.entries[search - self.searches.start]));
        let tier = |&(phrase, entry): &(Phrase, &Entry)| {
            let group = self.groups[entry.group].0;
            (group.weak, self.is_reserve(group, document.zone(phrase)))
        };
        let mut tiers = iproduct!([false, true], [false, true]).map(|wanted| {
            let mut hits: Vec<_> = hits.clone().filter(|hit| tier(hit) == wanted).collect();
            hits.sort_by_key(|(phrase, _)| (phrase.sentence, phrase.start, Reverse(phrase.end)));
            self.collect(document, &hits)
        });
        tiers.find(|facts| !facts.is_empty()).unwrap_or_default()
    }

    fn is_reserve(&self, group: &Group, zone: Zone) -> bool {
        group.context.zones.is_empty() && self.lexicon.else_in.contains(&zone)
    }

    /// Of matches that overlap, the first and then the longest counts.
    fn collect(&self, document: &Document, hits: &[(Phrase, &Entry)]) -> Vec<Found> {
        let mut facts: Vec<Found> = Vec::new();
        let mut taken = (0, 0);
        for &(phrase, entry) in hits {
            if (phrase.sentence, phrase.start) < taken
                || !self.groups[entry.group].1.allow(document, phrase)
            {
                continue;
            }
            taken = (phrase.sentence, phrase.end);
            let reserve = self.is_reserve(self.groups[entry.group].0, document.zone(phrase));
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
        let group = self.groups[entry.group].0;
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
            if !details.contains_key(&reader.detail.name)
                && let Some(detail) = reader.read(document, phrase)
            {
                details.insert(reader.detail.name.clone(), detail);
            }
        }
        Some(Found {
            value,
            details: details.into_iter().collect(),
            rank: group.rank,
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
