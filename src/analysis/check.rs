//! Finds mistakes in the protocol's questions before any issue is read.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::cases::rule_fields;
use super::material::slug;
use crate::domain::protocol::Protocol;
use crate::domain::protocol::analysis::Question;
use crate::domain::protocol::filter::Filter;
use crate::facts::measurements::KINDS;

/// More fields than this leave no two issues alike, and multiply the combinations of each.
const MAX_FIELDS_COMBINED: usize = 6;

pub fn check(protocol: &Protocol) -> Result<()> {
    check_section(protocol).context("cannot use [analysis] in study.toml")
}

fn check_section(protocol: &Protocol) -> Result<()> {
    let analysis = &protocol.analysis;
    let known = rule_fields(&protocol.filter).collect_vec();
    ensure!(analysis.min_cases >= 2, "min_cases must be at least 2");
    if let Some(without) = &analysis.without {
        check_field(&without.field, &known).context("in `without`")?;
        check_value(&protocol.filter, &without.field, &without.value)?;
    }
    for (field, edges) in &analysis.bands {
        check_field(field, &known).context("in `bands`")?;
        ensure!(
            !edges.is_empty()
                && edges.iter().all(|edge| edge.is_finite())
                && edges.is_sorted_by(|a, b| a < b),
            "the bands of {field} must be one or more ascending numbers"
        );
    }
    let ids = analysis.questions.iter().map(|question| slug(&question.id));
    if let Some(id) = ids.duplicates().next() {
        bail!("two questions have the id {id}; rename one");
    }
    analysis.questions.iter().try_for_each(|question| {
        check_question(protocol, question, &known)
            .with_context(|| format!("in question {}", question.id))
    })
}

fn check_question(protocol: &Protocol, question: &Question, known: &[String]) -> Result<()> {
    ensure!(
        question.id.contains(char::is_alphanumeric),
        "the id needs a letter or a digit"
    );
    let mut known = known.to_vec();
    let combined: Vec<&Vec<String>> = match (&question.share, &question.rate, &question.comparison)
    {
        (Some(_), None, None) => {
            let labelled = protocol.labels.issue.fields().iter();
            known.extend(labelled.map(|field| field.name.clone()));
            Vec::new()
        }
        (None, Some(rate), None) => {
            ensure!(
                !rate.by.is_empty() && rate.by.iter().all(|fields| !fields.is_empty()),
                "rate.by needs lists of fields, such as [[\"repo\"], [\"year\", \"state\"]]"
            );
            for (field, value) in &rate.among {
                check_value(&protocol.filter, field, value)?;
            }
            rate.by.iter().collect()
        }
        (None, None, Some(comparison)) => {
            ensure!(!comparison.by.is_empty(), "comparison.by needs a field");
            ensure!(
                protocol.filter.measurements.is_some(),
                "a comparison needs measurements; set `measurements` under [filter]"
            );
            if let Some(name) = comparison
                .metrics
                .iter()
                .find(|name| !KINDS.contains(&name.as_str()))
            {
                bail!(
                    "there is no measurement named {name:?}; the measurements are {}",
                    KINDS.join(", ")
                );
            }
            comparison
                .within
                .iter()
                .chain([&comparison.paired_on])
                .collect()
        }
        _ => bail!("give exactly one of `share`, `rate` and `comparison`"),
    };
    ensure!(
        combined
            .iter()
            .all(|fields| fields.len() <= MAX_FIELDS_COMBINED),
        "a table can combine up to {MAX_FIELDS_COMBINED} fields"
    );
    question
        .fields()
        .into_iter()
        .try_for_each(|field| check_field(field, &known))
}

fn check_field(field: &str, known: &[String]) -> Result<()> {
    ensure!(
        known.iter().any(|name| name == field),
        "there is no field named {field:?}; the fields are {}",
        known.iter().unique().join(", ")
    );
    Ok(())
}

/// A misspelt value would match no issue, and the tables would look right.
fn check_value(filter: &Filter, field: &str, value: &str) -> Result<()> {
    let is_flag =
        matches!(field, "grid_hit" | "retained") || filter.criteria.iter().any(|c| c.name == field);
    let values = match filter.classifier(field) {
        Some(classifier) => classifier
            .values
            .iter()
            .chain([&classifier.default])
            .map(String::as_str)
            .collect(),
        None if is_flag => vec!["true", "false"],
        None if field == "state" => vec!["open", "closed"],
        None => return Ok(()),
    };
    ensure!(
        values.contains(&value),
        "{field} is never {value:?}; its values are {}",
        values.iter().unique().join(", ")
    );
    Ok(())
}
