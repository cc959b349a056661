//! Pairs facts with each other and with measurements, only where the text supports it.

use indexmap::IndexMap;
use itertools::Itertools;

use super::lexicon::Found;
use super::measurements::Reading;
use crate::domain::assessment::Run;
use crate::domain::protocol::filter::Zone;
use crate::text::document::{Document, Phrase};

/// How many sentences back a number in prose looks for what it was measured on.
const PROSE_REACH: usize = 2;

/// A log may time one run a hundred times. This many of each kind are kept, beside the author's own.
const MOST_REPEATS: usize = 4;

/// The facts of one lexicon that take part in runs.
pub struct Candidates<'a> {
    lexicon: &'a str,
    /// Indices into the lexicon's facts.
    facts: Vec<usize>,
    /// Whether an only fact holds for every run.
    spreads: bool,
    /// In reading order, each with its fact.
    mentions: Vec<(Phrase, usize)>,
}

impl<'a> Candidates<'a> {
    /// `in_document` says whether the mentions are in the document that [`pair`] is given.
    pub fn new(lexicon: &'a str, found: &[Found], in_document: bool) -> Self {
        let top = found.iter().map(|fact| fact.rank).max();
        let facts: Vec<usize> = found
            .iter()
            .positions(|fact| Some(fact.rank) == top)
            .collect();
        let placed = facts.iter().filter(|_| in_document);
        let mentions =
            placed.flat_map(|&fact| found[fact].mentions.iter().map(move |&at| (at, fact)));
        Self {
            lexicon,
            spreads: true,
            mentions: mentions.sorted_unstable().collect(),
            facts,
        }
    }

    pub fn is_ambiguous(&self) -> bool {
        self.facts.len() > 1
    }

    /// Pairs even an only fact just where the text names it.
    pub fn keep_in_place(&mut self) {
        self.spreads = false;
    }

    fn within(&self, phrase: Phrase) -> &[(Phrase, usize)] {
        let before = |end| {
            self.mentions
                .partition_point(|(at, _)| (at.sentence, at.start) < (phrase.sentence, end))
        };
        &self.mentions[before(phrase.start)..before(phrase.end)]
    }

    /// The fact that `phrase` names, if it names exactly one.
    fn only_in(&self, phrase: Phrase) -> Option<usize> {
        self.within(phrase)
            .iter()
            .map(|&(_, fact)| fact)
            .all_equal_value()
            .ok()
    }

    fn sole(&self) -> Option<usize> {
        self.facts
            .iter()
            .copied()
            .exactly_one()
            .ok()
            .filter(|_| self.spreads)
    }

    /// The fact that a reading was measured on. `peers` are the readings of its sentence.
    fn owner(&self, document: &Document, reading: &Reading, peers: &[Reading]) -> Option<usize> {
        if self.mentions.is_empty() || self.sole().is_some() {
            return self.sole();
        }
        let at = reading.phrase;
        let sentence = document.whole(at.sentence);
        let named = self.within(sentence);
        (self
            .only_in(document.clause(at))
            .filter(|_| named.len() > 1))
        .or_else(|| self.only_in(reading.column?))
        .or_else(|| beside(named, reading, peers))
        .or_else(|| named.is_empty().then(|| self.above(document, at))?)
    }

    /// The fact of the last sentence above that names any: a command before its log, a caption.
    fn above(&self, document: &Document, at: Phrase) -> Option<usize> {
        let earlier = self.mentions.partition_point(|(mention, _)| *mention < at);
        let (last, _) = self.mentions[..earlier].last()?;
        let near = document.zone(at) != Zone::Prose || at.sentence - last.sentence <= PROSE_REACH;
        (near && document.zone(*last) != Zone::Title)
            .then(|| self.only_in(document.whole(last.sentence)))?
    }
}

/// One run for each set of facts that something was measured on, then one for each fact left over.
/// Also returns the readings that the runs refer to.
pub fn pair(
    document: &Document,
    lexicons: &[Candidates],
    readings: &[Reading],
) -> (Vec<Run>, Vec<Reading>) {
    let mut kept: Vec<Reading> = Vec::new();
    let mut runs: IndexMap<Vec<Option<usize>>, Vec<usize>> = IndexMap::new();
    let sentences = readings.chunk_by(|a, b| a.phrase.sentence == b.phrase.sentence);
    let with_peers = sentences.flat_map(|peers| peers.iter().map(move |reading| (reading, peers)));
    for (reading, peers) in with_peers {
        let facts = lexicons
            .iter()
            .map(|lexicon| lexicon.owner(document, reading, peers));
        let run = runs.entry(facts.collect()).or_default();
        let repeats = run
            .iter()
            .filter(|&&index| kept[index].kind == reading.kind);
        if document.zone(reading.phrase) == Zone::Prose || repeats.count() < MOST_REPEATS {
            run.push(kept.len());
            kept.push(*reading);
        }
    }
    for (own, lexicon) in lexicons.iter().enumerate() {
        for &fact in &lexicon.facts {
            // An only fact that spreads is in every run, and needs one of its own only if none is made.
            let places = lexicon
                .mentions
                .iter()
                .filter(|&&(_, named)| named == fact && lexicon.sole().is_none());
            let options = places
                .map(|&(at, _)| Some(at))
                .chain([None])
                .take(8)
                .map(|at| {
                    let mut facts: Vec<_> = lexicons
                        .iter()
                        .map(|other| companion(document, lexicon, other, at))
                        .collect();
                    facts[own] = Some(fact);
                    facts
                });
            let Some(facts) =
                options.min_by_key(|facts| facts.iter().filter(|fact| fact.is_none()).count())
            else {
                continue;
            };
            let covers = |run: &Vec<Option<usize>>| {
                run.iter()
                    .zip(&facts)
                    .all(|(held, new)| new.is_none() || held == new)
            };
            if !runs.keys().any(covers) {
                runs.retain(|run, metrics| {
                    !metrics.is_empty()
                        || run
                            .iter()
                            .zip(&facts)
                            .any(|(held, new)| held.is_some() && held != new)
                });
                runs.insert(facts, Vec::new());
            }
        }
    }
    let named = |facts: Vec<Option<usize>>| {
        let facts = lexicons.iter().zip(facts);
        facts
            .filter_map(|(lexicon, fact)| Some((lexicon.lexicon.to_owned(), fact?)))
            .collect()
    };
    let runs = runs.into_iter().map(|(facts, metrics)| Run {
        facts: named(facts),
        metrics,
    });
    (runs.collect(), kept)
}

/// The fact of `other` that goes with a mention of a fact of `own`.
fn companion(
    document: &Document,
    own: &Candidates,
    other: &Candidates,
    at: Option<Phrase>,
) -> Option<usize> {
    other.sole().or_else(|| {
        let at = at?;
        let sentence = document.whole(at.sentence);
        let (ours, theirs) = (own.within(sentence), other.within(sentence));
        let by_turns = || {
            // "A on X and B on Y": the two kinds alternate, so each goes with its neighbour.
            let all = ours
                .iter()
                .map(|m| (m.0, true))
                .merge(theirs.iter().map(|m| (m.0, false)));
            let alternate =
                ours.len() == theirs.len() && all.tuple_windows().all(|(a, b)| a.1 != b.1);
            let position = ours.iter().position(|&(mention, _)| mention == at)?;
            alternate.then(|| theirs[position].1)
        };
        (other
            .only_in(document.clause(at))
            .or_else(|| other.only_in(sentence)))
        .or_else(by_turns)
    })
}

/// Picks among the facts that the reading's own sentence names.
fn beside(named: &[(Phrase, usize)], reading: &Reading, peers: &[Reading]) -> Option<usize> {
    let at = reading.phrase;
    let alike: Vec<Phrase> = peers
        .iter()
        .filter(|peer| peer.kind == reading.kind)
        .map(|peer| peer.phrase)
        .collect();
    let (first, last) = (named.first()?.0, named.last()?.0);
    let apart = last < alike[0] || alike[alike.len() - 1] < first;
    if apart && named.len() > 1 && !named.iter().map(|&(_, fact)| fact).all_equal() {
        // "A and B give 1 and 2" pairs in order. With fewer numbers, nothing says whose they are.
        let position = alike.iter().position(|&peer| peer == at)?;
        return (named.len() == alike.len()).then(|| named[position].1);
    }
    // One fact among several numbers owns only the nearest: "12 t/s, and 20 with Q4_0".
    let found = if first < alike[0] {
        named.iter().rfind(|(mention, _)| *mention < at)
    } else {
        let next = alike
            .iter()
            .find(|&&peer| peer > at && peer.start > at.end + 1);
        named
            .iter()
            .find(|(mention, _)| *mention > at && next.is_none_or(|next| mention < next))
    };
    found.map(|&(_, fact)| fact)
}
