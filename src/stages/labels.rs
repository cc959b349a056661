//! Stage 03: how far each round is labelled, and its labels as sheets and tables.

use std::path::Path;

use anyhow::Result;
use indexmap::IndexSet;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use crate::domain::rater::{Rater, RaterKind};
use crate::domain::round::decision::DecisionState;
use crate::domain::round::label::{Label, Values};
use crate::domain::round::{Item, ItemKind, Round};
use crate::domain::standing::Standing;
use crate::domain::table::{Table, counted};
use crate::formats::label_sheet::{self, LabelSheet};
use crate::row;
use crate::stats::agreement::round::RaterProgress;
use crate::study::Study;
use crate::study::rounds::redacted;

#[derive(Serialize)]
pub struct RoundProgress {
    pub round: String,
    pub kind: ItemKind,
    pub fictional: bool,
    pub items: usize,
    pub raters: Vec<RaterProgress>,
    pub unlabelled: usize,
    pub disputed: usize,
    pub unanimous: usize,
    pub adjudicated: usize,
}

/// What importing a sheet did, in items.
#[derive(Default, Serialize)]
pub struct Imported {
    pub added: usize,
    pub corrected: usize,
    pub unchanged: usize,
    /// Those that the rater has still not labelled.
    pub remaining: usize,
}

/// Of the latest round of issues.
pub fn standing(study: &Study) -> Result<Standing> {
    let Some(round) = &study.rounds_of(ItemKind::Issue)?.pop() else {
        let detail = "no round is drawn";
        return Ok(Standing::pending(detail, "stargazer sample ROUND"));
    };
    let progress = progress(study, round)?;
    let (name, items) = (&round.name, counted(progress.items, "issue"));
    let people = progress
        .raters
        .iter()
        .filter(|r| r.rater.kind == RaterKind::Human);
    let people = people
        .map(|r| format!("{} {}", r.rater.name, r.labelled))
        .join(", ");
    Ok(match progress.next_command() {
        None if round.fictional => Standing::done(format!("{name}: {items} decided (fictional)")),
        None => Standing::done(format!("{name}: {items} decided by people")),
        Some(command) if people.is_empty() => {
            Standing::pending(format!("{name}: {items}, none labelled"), command)
        }
        Some(command) => Standing::pending(
            format!("{name}: {items}; {people}; {} disputed", progress.disputed),
            command,
        ),
    })
}

pub fn progress(study: &Study, round: &Round) -> Result<RoundProgress> {
    let raters = study.round_labels(round)?;
    let decisions = round.decide(&raters, &study.adjudications(round)?);
    let count = |state| decisions.iter().filter(|d| d.state == state).count();
    Ok(RoundProgress {
        round: round.name.clone(),
        kind: round.kind,
        fictional: round.fictional,
        items: round.items.len(),
        raters: raters.iter().map(RaterProgress::of).collect(),
        unlabelled: count(DecisionState::Unlabelled),
        disputed: count(DecisionState::Disputed),
        unanimous: count(DecisionState::Unanimous),
        adjudicated: count(DecisionState::Adjudicated),
    })
}

impl RoundProgress {
    /// `None` once every item is decided.
    pub fn next_command(&self) -> Option<String> {
        let verb = match (self.unlabelled, self.disputed) {
            (0, 0) => return None,
            (0, _) => "adjudicate",
            _ => "annotate",
        };
        Some(format!("stargazer {verb} {} --as NAME", self.round))
    }
}

/// A round's sheet, in queue order, blank but for the labels that `rater` has already made.
pub fn sheet(study: &Study, round: &Round, rater: Option<&str>) -> Result<LabelSheet> {
    let own = rater.map(|name| study.rater_labels(round, name));
    let mut own = own
        .transpose()?
        .flatten()
        .map(|own| own.labels)
        .unwrap_or_default();
    let rows = study.queued_texts(round)?.into_iter().map(|text| {
        let label = own.swap_remove(&text.id);
        (text, label)
    });
    Ok(LabelSheet {
        schema: round.schema.clone(),
        rater: rater.map(str::to_owned),
        codebook: study.round_codebook(round)?,
        rows: rows.collect(),
    })
}

/// Appends what is new in a filled sheet: all of it, or with any bad cell nothing.
pub fn import(
    study: &Study,
    round: &Round,
    rater: &Rater,
    path: &Path,
    worksheet: Option<&str>,
) -> Result<Imported> {
    let own = study.rater_labels(round, &rater.name)?;
    own.iter().try_for_each(|own| own.rater.check_same(rater))?;
    let own = own.map(|own| own.labels).unwrap_or_default();
    let mut labels = label_sheet::read(path, worksheet, round, rater, &own)?;
    let mut imported = Imported::default();
    labels.retain(|id, values| {
        let earlier = own.get(id).map(|label| &label.values);
        let is_same = earlier == Some(&redacted(values.clone()));
        *match earlier {
            None => &mut imported.added,
            Some(_) if is_same => &mut imported.unchanged,
            Some(_) => &mut imported.corrected,
        } += 1;
        !is_same
    });
    imported.remaining = round.items.len().saturating_sub(own.len() + imported.added);
    if !labels.is_empty() {
        study.append_labels(round, rater, labels.into_iter().collect())?;
    }
    Ok(imported)
}

/// Every rater's latest label of every item (`record` is `raw`), each followed by the item's final
/// decision if it has one (`unanimous` or `adjudicated`).
pub fn table(study: &Study, only_round: Option<&str>) -> Result<Table> {
    let rounds = match only_round {
        Some(name) => vec![study.round(name)?],
        None => study.rounds()?,
    };
    let fields = rounds.iter().flat_map(|round| round.schema.fields());
    let fields: IndexSet<&str> = fields.map(|field| field.name.as_str()).collect();
    let mut rows = Vec::new();
    for round in &rounds {
        let line = |item: &Item, record: Value, label: Option<&Label>, values: &Values| {
            let mut cells = row![
                round.name,
                round.kind,
                item.id,
                record,
                label.map(|label| &label.rater.name),
                label.map_or(RaterKind::Human, |label| label.rater.kind),
                round.fictional,
                label.map(|label| label.at),
                round.strata[item.stratum].name(),
                item.inclusion_probability,
                label.and_then(|label| label.reason.as_ref()),
            ];
            cells.extend(fields.iter().map(|&field| json!(values.get(field))));
            cells
        };
        let raters = study.round_labels(round)?;
        for decision in round.decide(&raters, &study.adjudications(round)?) {
            let item = &decision.item;
            for label in raters.iter().filter_map(|rater| rater.labels.get(&item.id)) {
                rows.push(line(item, json!("raw"), Some(label), &label.values));
            }
            if decision.state.is_final() {
                let by = decision.adjudication.as_ref();
                rows.push(line(item, json!(decision.state), by, &decision.values));
            }
        }
    }
    let columns =
        "round round_kind id record rater kind fictional at stratum inclusion_probability why";
    Ok(Table::new(columns.split(' ').chain(fields), rows))
}
