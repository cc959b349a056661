//! Stage 03: draws a round and freezes it.

use std::collections::{BTreeMap, HashSet};
use std::num::NonZeroUsize;

use anyhow::{Result, anyhow, bail, ensure};
use itertools::Itertools;
use jiff::Timestamp;

use super::filter;
use crate::domain::filtered::FilteredIssue;
use crate::domain::protocol::labels::{Field, FieldKind, Schema};
use crate::domain::round::{
    Allocation, Item, ItemKind, ItemText, Precision, Round, Source, Stratum, codebook,
};
use crate::stats::sampling;
use crate::study::Study;

/// The stratum of an item that has no value in a field.
pub const NO_VALUE: &str = "none";

/// The seed of a draw that names none.
pub const DEFAULT_SEED: u64 = 1;

pub struct Request<'a> {
    pub name: String,
    pub kind: ItemKind,
    pub source: Source,
    pub size: Size,
    pub seed: u64,
    /// Fields of `FilteredIssue::values`.
    pub strata: Vec<String>,
    pub minimum: NonZeroUsize,
    pub allocation: Allocation,
    /// Multiplies a stratum's share of the sample. `drawn` is not yet set.
    pub weight: Option<&'a dyn Fn(&Stratum) -> f64>,
    /// Rounds whose items cannot be drawn.
    pub exclude: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub enum Size {
    /// Or the whole population, if that is smaller.
    Exactly(usize),
    For(Precision),
}

/// What can be drawn, with a `T` by which to fetch the text of the few that are.
pub(super) struct Population<T> {
    /// By the values of the stratifying fields.
    strata: BTreeMap<Vec<String>, Vec<(String, T)>>,
    excluded: usize,
}

impl Request<'_> {
    /// A draw by the protocol's defaults. Its strata are for issues only.
    pub fn new(study: &Study, name: impl Into<String>, kind: ItemKind) -> Self {
        let defaults = &study.protocol.labels.sample;
        let precision = Size::For(Precision {
            confidence: defaults.confidence,
            margin: defaults.margin,
        });
        let (source, size, strata) = match kind {
            ItemKind::Issue => (Source::Kept, precision, defaults.strata.clone()),
            ItemKind::Repository => (Source::Candidates, Size::Exactly(usize::MAX), Vec::new()),
            ItemKind::Criteria | ItemKind::Pretest => (Source::All, precision, Vec::new()),
        };
        Self {
            name: name.into(),
            kind,
            source,
            size,
            seed: DEFAULT_SEED,
            strata,
            minimum: defaults.minimum,
            allocation: Allocation::Proportional,
            weight: None,
            exclude: Vec::new(),
        }
    }
}

/// Draws a round of issues, criteria or repositories, and stores it.
pub fn draw(study: &Study, request: &Request) -> Result<Round> {
    study.check_new_round(&request.name)?;
    let mut excluded = Vec::new();
    for name in &request.exclude {
        excluded.extend(study.round(name)?.items);
    }
    match request.kind {
        ItemKind::Issue | ItemKind::Criteria => draw_issues(study, request, &excluded),
        ItemKind::Repository => bail!("no repository candidates"),
        ItemKind::Pretest => bail!("a pre-test is drawn by `stargazer pretest QUERY`"),
    }
}

fn draw_issues(study: &Study, request: &Request, excluded: &[Item]) -> Result<Round> {
    let corpus = study.corpus()?;
    ensure!(
        corpus.issue_count()? > 0,
        "the corpus is empty; fill it with `stargazer mine` or `stargazer import FILE...`"
    );
    filter::run(study)?;
    let keys = excluded.iter().filter_map(Item::issue_key);
    let excluded: HashSet<_> = keys.map(|key| corpus.locate(&key)).try_collect()?;
    let mut population = Population::new();
    let mut criteria = Vec::new();
    study.for_each_filtered(|issue| {
        let values = request.strata.iter().map(|field| stratum(&issue, field));
        let values = values.try_collect()?;
        if criteria.is_empty() {
            criteria.extend(issue.assessment.criteria.keys().cloned());
        }
        match (&request.source, issue.retained()) {
            (Source::Kept, false) | (Source::Dropped, true) => {}
            _ if excluded.contains(&Some(issue.id)) => population.excluded += 1,
            _ => population.add(values, issue.head.key.to_string(), issue.id),
        }
        Ok(())
    })?;
    let schema = match request.kind {
        ItemKind::Criteria => criteria_schema(&criteria)?,
        _ => study.protocol.labels.issue.clone(),
    };
    population.freeze(study, request, schema, |id| Ok(corpus.issue(id)?.into()))
}

/// A field with several values, such as `models`, makes a stratum of each combination.
fn stratum(issue: &FilteredIssue, field: &str) -> Result<String> {
    let values = issue.values(field).ok_or_else(|| {
        let found = &issue.assessment;
        let own = (found.criteria.keys().chain(found.classes.keys())).chain(found.facts.keys());
        anyhow!(
            "issues have no field `{field}` to stratify by; they have repo, state, year, quarter, \
             labels, grid_hit, retained, drop_reason{}",
            own.map(|name| format!(", {name}")).join("")
        )
    })?;
    if values.is_empty() {
        return Ok(NO_VALUE.to_owned());
    }
    Ok(values.iter().sorted().dedup().join(" + "))
}

fn criteria_schema(criteria: &[String]) -> Result<Schema> {
    ensure!(
        !criteria.is_empty(),
        "the protocol's filter has no criteria to check"
    );
    let fields = (criteria.iter()).map(|name| Field::new(name, FieldKind::Criterion));
    let note = Field::new("note", FieldKind::Text);
    Schema::new(fields.chain([note]).collect())
}

impl<T> Population<T> {
    pub(super) fn new() -> Self {
        Self {
            strata: BTreeMap::new(),
            excluded: 0,
        }
    }

    pub(super) fn add(&mut self, stratum: Vec<String>, id: String, handle: T) {
        self.strata.entry(stratum).or_default().push((id, handle));
    }

    /// Draws the sample, and stores it with its text, schema and codebook.
    pub(super) fn freeze(
        self,
        study: &Study,
        request: &Request,
        schema: Schema,
        text: impl Fn(T) -> Result<ItemText>,
    ) -> Result<Round> {
        let strata = self.allocate(request)?;
        let mut drawn = Vec::new();
        for (index, mut members) in self.strata.into_values().enumerate() {
            let stratum = &strata[index];
            members.sort_by_cached_key(|(id, _)| sampling::draw_key(request.seed, id));
            for (id, handle) in members.into_iter().take(stratum.drawn) {
                let item = Item {
                    id,
                    stratum: index,
                    inclusion_probability: stratum.drawn as f64 / stratum.population as f64,
                };
                drawn.push((item, text(handle)?));
            }
        }
        drawn.sort_by_cached_key(|(item, _)| sampling::order_key(request.seed, &item.id));
        let (items, texts): (Vec<Item>, Vec<ItemText>) = drawn.into_iter().unzip();
        let protocol = &study.protocol;
        let round = Round {
            name: request.name.clone(),
            kind: request.kind,
            fictional: protocol.fictional,
            drawn_at: Timestamp::now(),
            seed: request.seed,
            source: request.source.clone(),
            frame: protocol.frame,
            excluded_rounds: request.exclude.clone(),
            excluded_items: self.excluded,
            allocation: request.allocation,
            minimum: request.minimum.get(),
            precision: match request.size {
                Size::For(precision) => Some(precision),
                Size::Exactly(_) => None,
            },
            raters: match request.kind {
                ItemKind::Pretest => NonZeroUsize::MIN,
                _ => protocol.labels.raters,
            },
            threshold: protocol.labels.agreement,
            schema,
            strata,
            items,
        };
        let codebook = codebook::sections_for(&study.codebook()?, round.kind)?;
        study.save_round(&round, &texts, &codebook)?;
        Ok(round)
    }

    fn allocate(&self, request: &Request) -> Result<Vec<Stratum>> {
        if self.strata.is_empty() {
            bail!(match request.source {
                _ if self.excluded > 0 => "the excluded rounds hold every item that could be drawn",
                Source::Kept => "the filter keeps no issue; `--from all` draws dropped ones too",
                Source::Dropped => "the filter drops no issue; `--from all` draws from the corpus",
                _ => "there is nothing to draw from",
            });
        }
        let describe = |(values, members): (&Vec<String>, &Vec<_>)| Stratum {
            values: request.strata.iter().cloned().zip(values.clone()).collect(),
            population: members.len(),
            drawn: 0,
        };
        let mut strata: Vec<Stratum> = self.strata.iter().map(describe).collect();
        let populations: Vec<usize> = strata.iter().map(|stratum| stratum.population).collect();
        let weight = |stratum: &Stratum| {
            let share = match request.allocation {
                Allocation::Proportional => stratum.population as f64,
                Allocation::SquareRoot => (stratum.population as f64).sqrt(),
                Allocation::Equal => 1.0,
            };
            share * request.weight.map_or(1.0, |weight| weight(stratum))
        };
        let weights: Vec<f64> = strata.iter().map(weight).collect();
        let minimum = match strata.len() {
            1 => 1,
            _ => request.minimum.get(),
        };
        let size = match request.size {
            Size::Exactly(size) => size,
            Size::For(Precision { confidence, margin }) => {
                sampling::size_for(populations.iter().sum(), confidence, margin)
                    .max(sampling::smallest_size(&populations, minimum))
            }
        };
        let counts = sampling::allocate(&populations, &weights, size, minimum)?;
        for (stratum, count) in strata.iter_mut().zip(counts) {
            stratum.drawn = count;
        }
        Ok(strata)
    }
}
