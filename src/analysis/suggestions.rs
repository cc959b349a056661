//! Suggests terms for the grid from the kept issues that it misses.
//!
//! A bounded sample of the issues that no query hits gives a shortlist, so that the many possible
//! terms cost no more in a large corpus. The shortlist is then counted in all of them.

use std::collections::BTreeMap;

use anyhow::Result;
use indexmap::IndexSet;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::Cases;
use super::keywords::folded_words;
use crate::cluster::terms::is_stop_word;
use crate::domain::answers::{Axis, Count, Suggestion};
use crate::domain::issue::Issue;
use crate::domain::protocol::vocabulary::Vocabulary;
use crate::domain::pseudonym;
use crate::query::{Matcher, Query, words};
use crate::stats::interval::wilson;
use crate::text::prose;

const AXES: [Axis; 2] = [Axis::Resource, Axis::Device];
/// How many dropped issues, and how many kept ones, the sample holds at most.
const SAMPLE: [usize; 2] = [2000, 1000];
const SHORTLIST: usize = 24;
const SUGGESTIONS: usize = 15;
/// A term must find this many missed issues that no better term finds.
const FEWEST_FINDS: usize = 3;
/// Its hits must have at least this many times the odds of being kept that it would have by chance.
const LEAST_ODDS_RATIO: f64 = 2.0;

/// An issue that no query hits.
#[derive(Clone, Copy)]
pub struct Unfound {
    /// Its index among the cases.
    pub case: usize,
    /// Whether the criteria keep it.
    pub kept: bool,
    /// For each axis, whether a new term there would find the issue if it held the term.
    pub(super) reachable: [bool; 2],
}

/// The terms worth counting in the whole corpus.
pub struct Shortlist {
    terms: Vec<(String, Axis)>,
    matcher: Matcher,
}

/// What a term would hit on one axis.
#[derive(Default)]
struct Hits {
    /// Indices of cases.
    kept: Vec<usize>,
    dropped: Vec<usize>,
}

impl Unfound {
    /// The issues whose text [`Shortlist::new`] needs: none where nothing is missed, and the same
    /// in any order of import.
    pub fn sample(all: &[Self], cases: &Cases) -> Vec<Self> {
        let draw = |kept: bool| {
            let part = all
                .iter()
                .filter(|issue| issue.kept == kept && issue.is_reachable());
            let order = |issue: &&Self| xxh3_64(cases.key(issue.case).to_string().as_bytes());
            part.sorted_by_cached_key(order)
                .take(SAMPLE[usize::from(kept)])
                .copied()
                .collect_vec()
        };
        match draw(true) {
            missed if missed.len() < FEWEST_FINDS => Vec::new(),
            missed => [missed, draw(false)].concat(),
        }
    }

    pub fn is_reachable(&self) -> bool {
        self.reachable.contains(&true)
    }
}

impl Shortlist {
    pub fn new(
        vocabulary: &Vocabulary,
        all: &[Unfound],
        sample: &[(Unfound, Issue)],
    ) -> Result<Self> {
        let candidates = candidates(vocabulary, sample);
        let index = CandidateIndex::new(&candidates);
        let held: Vec<_> = sample
            .par_iter()
            .map(|(unfound, issue)| (*unfound, index.held_by(issue)))
            .collect();
        // Kept and dropped issues are sampled at different rates.
        let rate = |kept: bool| {
            let sampled = sample
                .iter()
                .filter(|(issue, _)| issue.kept == kept)
                .count();
            let whole = all
                .iter()
                .filter(|issue| issue.kept == kept && issue.is_reachable());
            sampled.max(1) as f64 / whole.count().max(1) as f64
        };
        let chosen = choose(hits(&held), &held, rate(true) / rate(false), SHORTLIST).into_iter();
        let terms = chosen
            .map(|((term, axis), ..)| (candidates[term].join(" "), axis))
            .collect_vec();
        let queries: Vec<Query> = terms
            .iter()
            .map(|(term, _)| Query::parse(&format!("\"{term}\"")))
            .try_collect()?;
        Ok(Self {
            matcher: Matcher::new(&queries)?,
            terms,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// The indices of the terms that `issue` holds.
    pub fn held_by(&self, issue: &Issue) -> Vec<usize> {
        self.matcher.matches(issue).queries
    }

    /// `held` is every reachable issue with the terms that it holds.
    pub fn suggestions(&self, cases: &Cases, held: &[(Unfound, Vec<usize>)]) -> Vec<Suggestion> {
        let mut hits = hits(held);
        hits.retain(|&(term, axis), _| self.terms[term].1 == axis);
        let count = |indices: &[usize]| Count::of(indices.iter().map(|&case| cases.key(case)));
        let suggestion = |((term, axis), hits, adds): ((usize, Axis), Hits, usize)| {
            let (finds, hits) = (
                count(&hits.kept),
                count(&[hits.kept, hits.dropped].concat()),
            );
            let precision = wilson(finds.n as f64, hits.n as f64)?;
            Some(Suggestion {
                term: self.terms[term].0.clone(),
                axis,
                finds,
                adds,
                hits,
                precision,
            })
        };
        choose(hits, held, 1.0, SUGGESTIONS)
            .into_iter()
            .filter_map(suggestion)
            .collect()
    }
}

/// Words and pairs of words that several missed issues have in their title or their author's prose.
fn candidates(vocabulary: &Vocabulary, sample: &[(Unfound, Issue)]) -> Vec<Vec<String>> {
    let listed = vocabulary
        .resource_terms()
        .into_iter()
        .chain(vocabulary.device_terms());
    let listed = listed
        .map(|term| &term.term)
        .chain(vocabulary.rejected.iter().map(|term| &term.term));
    let listed: FxHashSet<Vec<String>> = listed.map(|term| folded_words(term)).collect();
    let own = |(_, issue): &(Unfound, Issue)| {
        let mut terms = FxHashSet::default();
        for line in [issue.head.title.as_str()]
            .into_iter()
            .chain(prose(issue).lines())
        {
            let line = folded_words(line);
            let telling = line
                .windows(1)
                .chain(line.windows(2))
                .filter(|term| is_telling(term));
            terms.extend(telling.map(<[String]>::to_vec));
        }
        terms
    };
    let written: Vec<_> = sample
        .par_iter()
        .filter(|(issue, _)| issue.kept)
        .flat_map_iter(own)
        .collect();
    let counts = written.into_iter().counts().into_iter();
    let common = counts.filter(|(term, issues)| *issues >= FEWEST_FINDS && !listed.contains(term));
    // Of two terms that find the same, the shorter comes first and wins.
    common
        .map(|(term, _)| term)
        .sorted_by(|a, b| (a.len(), a).cmp(&(b.len(), b)))
        .collect()
}

fn is_telling(term: &[String]) -> bool {
    let is_filler =
        |word: &str| is_stop_word(word) || word == pseudonym::PREFIX.trim_end_matches('_');
    term.iter()
        .all(|word| word.contains(char::is_alphabetic) && word.len() > 1 && !is_filler(word))
}

/// Finds thousands of terms in a text at the cost of one look-up per word.
struct CandidateIndex<'a> {
    words: IndexSet<&'a str, rustc_hash::FxBuildHasher>,
    /// By the index of the last word and of the one before it.
    terms: FxHashMap<(usize, Option<usize>), usize>,
}

impl<'a> CandidateIndex<'a> {
    fn new(candidates: &'a [Vec<String>]) -> Self {
        let words: IndexSet<_, _> = candidates.iter().flatten().map(String::as_str).collect();
        let entry = |(index, term): (usize, &Vec<String>)| {
            let mut backwards = term
                .iter()
                .rev()
                .filter_map(|word| words.get_index_of(word.as_str()));
            Some(((backwards.next()?, backwards.next()), index))
        };
        let terms = candidates.iter().enumerate().filter_map(entry).collect();
        Self { words, terms }
    }

    /// A search reads logs and comments too, so a word of every log is no find.
    fn held_by(&self, issue: &Issue) -> Vec<usize> {
        let mut held = FxHashSet::default();
        for (_, text) in issue.texts() {
            let (text, mut previous) = (text.to_lowercase(), None);
            for word in words(&text).map(|word| self.words.get_index_of(&text[word])) {
                let keys = word
                    .into_iter()
                    .flat_map(|word| [(word, None), (word, previous)]);
                held.extend(keys.filter_map(|key| self.terms.get(&key)));
                previous = word;
            }
        }
        held.into_iter().collect()
    }
}

fn hits(held: &[(Unfound, Vec<usize>)]) -> BTreeMap<(usize, Axis), Hits> {
    let mut hits = FxHashMap::<_, Hits>::default();
    for (issue, terms) in held {
        let axes = AXES
            .into_iter()
            .filter(|&axis| issue.reachable[axis as usize]);
        for (axis, &term) in axes.cartesian_product(terms) {
            let Hits { kept, dropped } = hits.entry((term, axis)).or_default();
            if issue.kept { kept } else { dropped }.push(issue.case);
        }
    }
    hits.into_iter().collect()
}

/// Takes, again and again, the term with the most new finds times its precision's lower limit.
/// A dropped issue counts as `weight` kept ones. Gives each term's hits and new finds.
fn choose(
    mut hits: BTreeMap<(usize, Axis), Hits>,
    held: &[(Unfound, Vec<usize>)],
    weight: f64,
    most: usize,
) -> Vec<((usize, Axis), Hits, usize)> {
    let by_chance = AXES.map(|axis| {
        let reachable = held
            .iter()
            .filter(|(issue, _)| issue.reachable[axis as usize]);
        let kept = reachable.clone().filter(|(issue, _)| issue.kept).count();
        (kept as f64, (reachable.count() - kept) as f64)
    });
    hits.retain(|&(_, axis), hits| {
        let (kept, dropped) = by_chance[axis as usize];
        hits.kept.len() as f64 * dropped >= LEAST_ODDS_RATIO * hits.dropped.len() as f64 * kept
    });
    let (mut found, mut chosen) = (FxHashSet::<usize>::default(), Vec::new());
    while chosen.len() < most {
        let scored = hits.iter().filter_map(|(&term, hits)| {
            let adds = hits
                .kept
                .iter()
                .filter(|case| !found.contains(case))
                .count();
            let precision = wilson(
                adds as f64,
                adds as f64 + weight * hits.dropped.len() as f64,
            )?;
            (adds >= FEWEST_FINDS).then_some((term, adds, adds as f64 * precision.low))
        });
        let Some((term, adds, _)) = scored.min_by(|a, b| b.2.total_cmp(&a.2)) else {
            break;
        };
        let hits = hits.remove(&term).unwrap_or_default();
        found.extend(&hits.kept);
        chosen.push((term, hits, adds));
    }
    chosen
}
