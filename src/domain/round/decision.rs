//! The final human decision on each item. Models and rules have no part in it.

use itertools::Itertools;
use serde::Serialize;

use super::label::{Label, RaterLabels, Values};
use super::value::FieldValue;
use super::{Item, Round};
use crate::domain::protocol::labels::FieldKind;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Decision {
    pub item: Item,
    pub state: DecisionState,
    /// `None` while pending. Raters can agree on it and still dispute a field.
    pub included: Option<bool>,
    /// The fields that are settled. A set that is neither here nor disputed is settled as empty.
    pub values: Values,
    /// The fields that wait for adjudication.
    pub disputed: Vec<String>,
    /// Who decided, when and why.
    pub adjudication: Option<Label>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DecisionState {
    /// Fewer people have labelled the item than the round needs.
    Unlabelled,
    /// The raters differ on at least one field.
    Disputed,
    Unanimous,
    Adjudicated,
}

impl DecisionState {
    pub fn is_final(self) -> bool {
        matches!(self, Self::Unanimous | Self::Adjudicated)
    }
}

impl Round {
    /// One decision per item, in the round's order. An item's latest adjudication stands.
    pub fn decide(&self, raters: &[RaterLabels], adjudicators: &[RaterLabels]) -> Vec<Decision> {
        let decide = |item: &Item| {
            let mut decision = Decision {
                item: item.clone(),
                state: DecisionState::Unlabelled,
                included: None,
                values: Values::new(),
                disputed: Vec::new(),
                adjudication: None,
            };
            let labels = human_labels(raters, &item.id);
            let rulings = human_labels(adjudicators, &item.id);
            if let Some(&ruling) = rulings.iter().max_by_key(|ruling| ruling.at) {
                self.compare(&[ruling], &mut decision);
                decision.state = DecisionState::Adjudicated;
                decision.adjudication = Some(ruling.clone());
            } else if labels.len() >= self.raters.get() {
                self.compare(&labels, &mut decision);
            }
            decision
        };
        self.items.iter().map(decide).collect()
    }

    /// Settles what `labels` share. There is at least one.
    fn compare(&self, labels: &[&Label], decision: &mut Decision) {
        let mut votes = labels.iter().map(|l| self.schema.includes(&l.values));
        decision.included = votes.all_equal_value().ok();
        for field in self.schema.fields() {
            if field.when_included && decision.included != Some(true) {
                continue;
            }
            let answers = || labels.iter().map(|label| label.values.get(&field.name));
            let shared = (answers().map(|a| a.map(FieldValue::comparable))).all_equal();
            if !shared && field.kind != FieldKind::Text {
                decision.disputed.push(field.name.clone());
            } else if shared && let Some(value) = answers().next().flatten() {
                decision.values.insert(field.name.clone(), value.clone());
            }
        }
        decision.state = if decision.disputed.is_empty() {
            DecisionState::Unanimous
        } else {
            DecisionState::Disputed
        };
    }
}

/// Each person's latest label of an item.
pub fn human_labels<'a>(raters: &'a [RaterLabels], item: &str) -> Vec<&'a Label> {
    let people = raters.iter().filter(|rater| rater.is_human());
    people.filter_map(|rater| rater.labels.get(item)).collect()
}
