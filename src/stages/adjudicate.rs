//! Stage 03: settles one item without the browser.

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::domain::protocol::labels::FieldKind;
use crate::domain::rater::Rater;
use crate::domain::round::Round;
use crate::domain::round::label::Label;
use crate::study::Study;

pub struct Ruling {
    /// An item's id or address.
    pub item: String,
    /// The rater whose answers are taken.
    pub take: Option<String>,
    /// Answers by field, which override those taken.
    pub answers: Vec<(String, String)>,
    pub reason: String,
}

/// Records a decision, which starts from what the raters agree on. Returns the item's id.
pub fn decide(study: &Study, round: &Round, person: &Rater, ruling: &Ruling) -> Result<String> {
    let item = round.item_finder()(&ruling.item)
        .with_context(|| format!("{} is not in {}", ruling.item, round.name))?;
    let id = item.id.clone();
    let raters = study.round_labels(round)?.into_iter();
    let labels: Vec<Label> = (raters.filter(|rater| rater.is_human()))
        .filter_map(|mut rater| rater.labels.swap_remove(&id))
        .collect();
    ensure!(
        labels.len() >= round.raters.get(),
        "{id} has {} of the {} people's labels that it needs; label it with `stargazer annotate`",
        labels.len(),
        round.raters
    );
    let start = match &ruling.take {
        Some(name) => {
            let taken = labels.iter().find(|label| label.rater.is_named(name));
            let names = labels.iter().map(|label| &label.rater.name).join(", ");
            let missing = || format!("no person named {name} labelled {id}; {names} did");
            taken.with_context(missing)?.values.clone()
        }
        None => round.common_ground(&labels),
    };
    let mut given: Map<String, Value> = start.iter().map(|(k, v)| (k.clone(), json!(v))).collect();
    let fields = round.schema.fields();
    for (name, answer) in &ruling.answers {
        let field = fields.iter().find(|f| f.name.eq_ignore_ascii_case(name));
        let field = field.with_context(|| {
            let names = fields.iter().map(|field| &field.name).join(", ");
            format!("the round has no field `{name}`; it has {names}")
        })?;
        given.insert(field.name.clone(), json!(answer));
    }
    let values = round.schema.read(&given).map_err(|problems| {
        let mut each = problems
            .iter()
            .map(|p| format!("{}: {}", p.field, p.message));
        anyhow!("cannot decide {id}: {}", each.join("; "))
    })?;
    let included = round.schema.includes(&values);
    let left_open = fields.iter().filter(|field| {
        let is_answered = |label: &Label| label.values.contains_key(&field.name);
        (included || !field.when_included)
            && field.kind != FieldKind::Text
            && !given.contains_key(&field.name)
            && labels.iter().any(is_answered)
    });
    let left_open = left_open.map(|field| &field.name).join(", ");
    ensure!(
        left_open.is_empty() || ruling.take.is_some(),
        "the raters also differ on {left_open}; add --set FIELD=VALUE for each, or --take RATER"
    );
    study.append_adjudication(round, person, (id.clone(), values), &ruling.reason)?;
    Ok(id)
}
