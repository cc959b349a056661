//! Chooses the round that answers the shares, and relates it to the corpus.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use crate::analysis::{Cases, Predictions, Sample, Unit};
use crate::domain::filtered::FilteredIssue;
use crate::domain::issue::IssueId;
use crate::domain::protocol::analysis::Predictor;
use crate::domain::rater::RaterKind;
use crate::domain::round::decision::Decision;
use crate::domain::round::{Item, ItemKind, Round, Source};
use crate::stages::sample::stratum;
use crate::study::Study;

/// The least share of the frame that a model must have labelled. One that had read little but the
/// sample would tell the sampled issues from the others, and bias the estimate.
const LEAST_PREDICTED: f64 = 0.9;

/// A round, and what is learnt of its frame while the issues go by.
pub struct Design {
    round: Round,
    /// The round's own, with each issue if the corpus holds it.
    decisions: Vec<(Decision, Option<IssueId>)>,
    /// The issues that earlier rounds kept out of the draw, with their latest decision. They form
    /// one more stratum, so that a second round adds to the first.
    earlier: HashMap<IssueId, Decision>,
    /// The round's strata by their values; empty unless predictions are asked for.
    strata: HashMap<Vec<String>, usize>,
    /// Every issue's index among the cases.
    cases: HashMap<IssueId, usize>,
    /// The issues that the round would be drawn from today, each with its stratum if it has one.
    frame: HashMap<IssueId, Option<usize>>,
}

impl Design {
    /// The protocol's round, or else the one with the most decided issues, the later on a tie.
    pub fn choose(study: &Study) -> Result<Option<Self>> {
        let is_usable = |round: &Round| {
            round.kind == ItemKind::Issue && (study.protocol.fictional || !round.fictional)
        };
        if let Some(name) = &study.protocol.analysis.round {
            let round = study
                .round(name)
                .context("cannot use `round` under [analysis] in study.toml")?;
            ensure!(
                is_usable(&round),
                "{name} is not a round of this study's issues; change `round` under [analysis] in study.toml"
            );
            return Self::new(study, round).map(Some);
        }
        let rounds = study
            .rounds()?
            .into_iter()
            .filter(|round| is_usable(round) && round.source != Source::Dropped);
        let designs: Vec<Self> = rounds.map(|round| Self::new(study, round)).try_collect()?;
        Ok(designs
            .into_iter()
            .filter(|design| design.decided() > 0)
            .max_by_key(Self::decided))
    }

    pub fn add(&mut self, case: usize, issue: &FilteredIssue) {
        self.cases.insert(issue.id, case);
        if matches!(
            (&self.round.source, issue.retained()),
            (Source::Kept, false) | (Source::Dropped, true)
        ) {
            return;
        }
        let stratum = match self.strata.is_empty() {
            true => None,
            false if self.earlier.contains_key(&issue.id) => Some(self.round.strata.len()),
            false => {
                let fields = self.round.strata[0].values.keys();
                let values = fields.map(|field| stratum(issue, field)).collect_vec();
                self.strata.get(&values).copied()
            }
        };
        self.frame.insert(issue.id, stratum);
    }

    pub fn finish(self, study: &Study, cases: &Cases) -> Result<Sample> {
        let round = &self.round;
        let own = self
            .decisions
            .iter()
            .map(|(decision, id)| (decision, *id, decision.item.stratum));
        let earlier = (self
            .earlier
            .iter()
            .filter(|(id, _)| self.frame.contains_key(id)))
        .map(|(&id, decision)| (decision, Some(id), round.strata.len()))
        .collect_vec();
        let mut populations = round
            .strata
            .iter()
            .map(|stratum| stratum.population)
            .collect_vec();
        // A pilot that no person labelled is no part of the sample.
        let adds_earlier = earlier
            .iter()
            .any(|(decision, ..)| decision.included.is_some());
        populations.extend(adds_earlier.then_some(round.excluded_items.max(earlier.len())));
        let drawn = own
            .chain(earlier.into_iter().filter(|_| adds_earlier))
            .collect_vec();
        let unit = |&(decision, id, stratum): &(&Decision, Option<IssueId>, usize)| {
            let case = id.and_then(|id| self.cases.get(&id).copied());
            let key = case
                .map(|case| cases.key(case).clone())
                .or_else(|| decision.item.issue_key())?;
            Some(Unit {
                key,
                case,
                stratum,
                decision: decision.clone(),
            })
        };
        let predictions = study
            .protocol
            .analysis
            .prediction_powered
            .as_ref()
            .map(|predictor| {
                let placed = drawn.iter().all(|&(_, id, stratum)| {
                    id.and_then(|id| *self.frame.get(&id)?) == Some(stratum)
                });
                self.predictions(study, predictor, &populations, placed)
            });
        Ok(Sample {
            round: round.name.clone(),
            schema: round.schema.clone(),
            outside: if adds_earlier {
                0
            } else {
                round.excluded_items
            },
            units: drawn.iter().filter_map(unit).collect(),
            predictions: predictions.transpose()?,
            populations,
        })
    }

    fn new(study: &Study, round: Round) -> Result<Self> {
        let located = |round: &Round| -> Result<Vec<_>> {
            let decisions = study.decisions(round)?.into_iter();
            decisions
                .map(|decision| locate(study, &decision.item).map(|id| (decision, id)))
                .collect()
        };
        let mut earlier: HashMap<IssueId, Decision> = HashMap::new();
        let excluded = study
            .rounds()?
            .into_iter()
            .filter(|other| round.excluded_rounds.contains(&other.name));
        for other in excluded {
            // Answers to another form cannot be counted with this one's.
            let same_form = other.kind == round.kind
                && other.fictional == round.fictional
                && asks_the_same(&other, &round);
            for (mut decision, id) in located(&other)? {
                decision.included = decision.included.filter(|_| same_form);
                if let Some(id) =
                    id.filter(|id| decision.included.is_some() || !earlier.contains_key(id))
                {
                    earlier.insert(id, decision);
                }
            }
        }
        let strata = round
            .strata
            .iter()
            .filter(|_| study.protocol.analysis.prediction_powered.is_some());
        Ok(Self {
            decisions: located(&round)?,
            strata: strata
                .map(|stratum| stratum.values.values().cloned().collect())
                .zip(0..)
                .collect(),
            earlier,
            cases: HashMap::new(),
            frame: HashMap::new(),
            round,
        })
    }

    /// None while the round's own issues all wait: earlier rounds alone do not stand for its frame.
    fn decided(&self) -> usize {
        let is_decided = |decision: &&Decision| decision.included.is_some();
        match self
            .decisions
            .iter()
            .map(|(decision, _)| decision)
            .filter(is_decided)
            .count()
        {
            0 => 0,
            own => own + self.earlier.values().filter(is_decided).count(),
        }
    }

    /// `placed` says whether each sampled issue still lies in the stratum that it was drawn from.
    fn predictions(
        &self,
        study: &Study,
        predictor: &Predictor,
        populations: &[usize],
        placed: bool,
    ) -> Result<Result<Predictions, String>> {
        let sizes = self.frame.values().counts();
        let is_as_drawn =
            |(stratum, size): (usize, &usize)| sizes.get(&Some(stratum)) == Some(size);
        if !placed || sizes.contains_key(&None) || !populations.iter().enumerate().all(is_as_drawn)
        {
            return Ok(Err(format!(
                "the issues or the rules have changed since round {} was drawn",
                self.round.name
            )));
        }
        let frame = (self.frame.iter())
            .filter_map(|(id, stratum)| {
                Some((self.cases[id], stratum.filter(|&s| s < populations.len())?))
            })
            .collect_vec();
        let Predictor::Model { round, rater } = predictor else {
            return Ok(Ok(Predictions { frame, model: None }));
        };
        let round = study
            .round(round)
            .context("cannot use `prediction_powered` under [analysis] in study.toml")?;
        let labels = study
            .rater_labels(&round, rater)?
            .filter(|labels| labels.rater.kind == RaterKind::Model);
        let mut model = HashMap::new();
        for item in &round.items {
            let label = labels
                .as_ref()
                .and_then(|labels| labels.labels.get(&item.id));
            if let Some((label, id)) = label.zip(locate(study, item)?) {
                model.insert(
                    self.cases[&id],
                    (round.schema.includes(&label.values), label.values.clone()),
                );
            }
        }
        let predicted = frame
            .iter()
            .filter(|(case, _)| model.contains_key(case))
            .count();
        if (predicted as f64) < LEAST_PREDICTED * frame.len() as f64 {
            return Ok(Err(format!(
                "in round {}, the model {rater} has labelled only {predicted} of the frame's {} issues",
                round.name,
                frame.len()
            )));
        }
        Ok(Ok(Predictions {
            frame,
            model: Some(model),
        }))
    }
}

fn locate(study: &Study, item: &Item) -> Result<Option<IssueId>> {
    item.issue_key()
        .map_or(Ok(None), |key| study.corpus()?.locate(&key))
}

/// Whether two rounds have the same fields with the same options, however these are explained.
fn asks_the_same(a: &Round, b: &Round) -> bool {
    let form = |round: &'_ Round| -> HashSet<(String, Vec<String>)> {
        let fields = round.schema.fields().iter();
        fields
            .map(|field| {
                (
                    field.name.clone(),
                    field.options.iter().cloned().sorted().collect(),
                )
            })
            .collect()
    };
    form(a) == form(b)
}
