//! The agreement between people in detail: over the round, answer by answer, and by other measures.

use itertools::Itertools;

use super::agreement::{kappa, pair_name, rater_name};
use crate::cells;
use crate::domain::protocol::labels::INCLUDE;
use crate::domain::rater::RaterKind;
use crate::domain::round::label::Label;
use crate::domain::round::value::FieldValue;
use crate::report::chart::{Bars, Heat, Ink};
use crate::report::exhibit::Exhibit;
use crate::report::language::Language::English;
use crate::report::site::Site;
use crate::report::table::Table;
use crate::report::{Record, RoundRecord};
use crate::stats::agreement::panel::Pair;
use crate::stats::agreement::round::{FieldAgreement, Panel};

pub fn marks(held: &RoundRecord, inclusion: &FieldAgreement) -> Exhibit {
    let rows = inclusion.agreement.pairs.iter().flat_map(|pair| {
        let reached = pair
            .marks
            .iter()
            .filter(|mark| mark.reached && mark.figures.kappa.is_some());
        reached.map(move |mark| {
            cells![
                format!("First {}%", mark.percent),
                pair_name(held, pair, English),
                mark.figures.n,
                kappa(&mark.figures)
            ]
        })
    });
    let table = Table::new(
        ["Part of the sample", "Raters", "n", "Kappa (95% CI)"],
        rows,
    );
    let dots = Bars::of(3, Ink::Human).reaching(1.0);
    Exhibit::new(
        &format!("round-{}-marks", held.round.name),
        "Agreement on inclusion as the round went on",
        table,
    )
    .note("Cohen's kappa over the first parts of the sample's seeded order, with 95% intervals.")
    .basis(RaterKind::Human)
    .chart(if inclusion.agreement.pairs.len() > 1 {
        dots.grouped_by(1)
    } else {
        dots
    })
}

pub fn confusion(
    record: &Record,
    held: &RoundRecord,
    field: &FieldAgreement,
    pair: &Pair,
    site: &mut Site,
) -> Option<Exhibit> {
    let confusion = pair.confusion.as_ref().filter(|_| pair.figures.n > 0)?;
    let round = &held.round;
    let [first, second] = pair
        .raters
        .each_ref()
        .map(|name| rater_name(held, name, English));
    let answer = |rater: &str, item: &String| {
        let label: &Label = held
            .labels
            .iter()
            .find(|labels| labels.rater.is_named(rater))?
            .labels
            .get(item)?;
        let included = round.schema.includes(&label.values);
        if field.field == INCLUDE {
            return Some(FieldValue::Flag(included).to_string());
        }
        label
            .values
            .get(&field.field)
            .filter(|_| included || !field.when_included)
            .map(FieldValue::to_string)
    };
    let answers = round.items.iter().filter_map(|item| {
        Some((
            (
                answer(&pair.raters[0], &item.id)?,
                answer(&pair.raters[1], &item.id)?,
            ),
            &item.id,
        ))
    });
    let answers = answers.into_group_map();
    let rows = confusion
        .categories
        .iter()
        .zip(&confusion.counts)
        .map(|(a, counts)| {
            let counts = confusion.categories.iter().zip(counts).map(|(b, &count)| {
                // A correction after adjudication is not in the table, and then the list would differ.
                match answers
                    .get(&(a.clone(), b.clone()))
                    .filter(|ids| ids.len() == count)
                {
                    Some(ids) => record.items(
                        ids.iter().copied(),
                        &format!(
                            "round {}, {}: {first} {a}, {second} {b}",
                            round.name, field.title
                        ),
                        site,
                    ),
                    None => count.into(),
                }
            });
            cells![a].into_iter().chain(counts).collect()
        });
    let table = Table::new(
        [format!("{first} \\ {second}")]
            .into_iter()
            .chain(confusion.categories.clone()),
        rows,
    );
    let alike: usize = confusion
        .counts
        .iter()
        .enumerate()
        .map(|(index, row)| row[index])
        .sum();
    let title = format!(
        "“{}”: the same answer for {} of {}",
        field.title,
        English.count(alike),
        super::rounds::items(round, pair.figures.n, English)
    );
    let exhibit = Exhibit::new(
        &format!("round-{}-{}-{first}-{second}", round.name, field.field),
        title,
        table,
    );
    Some(
        exhibit
            .note(format!("{first} down the side, {second} along the top."))
            .basis(RaterKind::Human)
            .chart(Heat(Ink::Human)),
    )
}

pub fn categories(held: &RoundRecord, panel: &Panel) -> Exhibit {
    let mut rows = Vec::new();
    for field in &panel.fields[1..] {
        for pair in &field.agreement.pairs {
            let used = pair
                .categories
                .iter()
                .filter(|category| category.given != [0, 0]);
            rows.extend(used.map(|c| {
                cells![
                    &field.title,
                    &c.category,
                    pair_name(held, pair, English),
                    c.given[0],
                    c.given[1],
                    kappa(&c.figures)
                ]
            }));
        }
    }
    let table = Table::new(
        [
            "Field",
            "Category",
            "Raters",
            "Given by the first",
            "By the second",
            "Kappa (95% CI)",
        ],
        rows,
    );
    Exhibit::new(
        &format!("round-{}-categories", held.round.name),
        "Agreement on each category",
        table,
    )
    .basis(RaterKind::Human)
}

pub fn coefficients(held: &RoundRecord, panel: &Panel) -> Exhibit {
    let rows = panel
        .fields
        .iter()
        .filter(|field| field.agreement.n > 0)
        .map(|field| {
            let all = &field.agreement;
            cells![
                &field.title,
                all.n,
                all.fleiss_kappa,
                all.krippendorff_alpha,
                all.gwet_ac1,
                all.undefined.as_ref()
            ]
        });
    let table = Table::new(
        [
            "Field",
            "n",
            "Fleiss' kappa",
            "Krippendorff's alpha",
            "Gwet's AC1",
            "Undefined because",
        ],
        rows,
    );
    Exhibit::new(&format!("round-{}-coefficients", held.round.name), "All raters together", table.without_empty_columns())
        .note("Alpha compares sets by the MASI distance. Only the protocol's coefficient decides the round.")
        .basis(RaterKind::Human)
}
