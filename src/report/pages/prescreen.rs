//! What language models made of a round before people read it.

use super::{agreement, rounds};
use crate::cells;
use crate::domain::rater::RaterKind;
use crate::domain::standing::StageState;
use crate::llm::prescreen::{NOT_REPORTABLE, Prescreen, Reason};
use crate::report::Record;
use crate::report::chart::{Bars, Ink};
use crate::report::exhibit::Exhibit;
use crate::report::language::Language::English;
use crate::report::page::Page;
use crate::report::record::RoundRecord;
use crate::report::site::Site;
use crate::report::table::{Cell, Table, Unit};
use crate::report::text::capitalised;
use crate::stats::agreement::panel::Judge;

pub fn page(record: &Record, site: &mut Site) -> Page {
    let mut page = Page::new("prescreen", "Pre-screen");
    page.lede = "Language models read a round from the annotators' codebook, so that people meet the doubtful items first. People still read the whole sample, and see no model's verdict.".into();
    if record.standing("pre-screen").state != StageState::Done {
        page.pending("The pre-screen", record.standing("pre-screen"));
    }
    let with_round = |prescreen| Some((prescreen, round_of(record, prescreen)?));
    for (index, (prescreen, held)) in record
        .prescreens
        .iter()
        .rev()
        .filter_map(with_round)
        .enumerate()
    {
        let name = &prescreen.round;
        if index == 0 {
            page.caution(NOT_REPORTABLE);
            if prescreen.models.len() > 1 {
                let all = rounds::items(&held.round, prescreen.items, English);
                page.headline = format!(
                    "The models disagree on {} of {all}",
                    English.count(prescreen.count(Reason::Disagreement))
                );
            }
        }
        page.heading(format!("Round “{name}”"));
        for warning in &prescreen.warnings {
            page.caution(format!("{}.", capitalised(warning)));
        }
        let models = prescreen.models.iter().map(|m| {
            cells![
                &m.model,
                &m.developer,
                m.finished,
                m.labelled,
                m.included,
                m.unusable_replies
            ]
        });
        let models = Table::new(
            [
                "Model",
                "Developer",
                "Items read",
                "With a verdict",
                "Included",
                "Unusable replies",
            ],
            models,
        );
        page.show(
            Exhibit::new(
                &format!("round-{name}-models"),
                "What each model made of the round",
                models,
            )
            .basis(RaterKind::Model),
        );
        page.show(queue(record, prescreen, held, site));
        if let Some(panel) = &prescreen.agreement {
            page.show(agreement::by_field(record, held, panel, English));
        }
        page.show(against_people(held));
    }
    page
}

fn round_of<'a>(record: &'a Record, prescreen: &Prescreen) -> Option<&'a RoundRecord> {
    record
        .rounds
        .iter()
        .find(|held| held.round.name == prescreen.round)
}

fn queue(record: &Record, prescreen: &Prescreen, held: &RoundRecord, site: &mut Site) -> Exhibit {
    let parts = [
        (Reason::Disagreement, "First: the models disagree"),
        (Reason::NoVerdict, "Then: a verdict is missing"),
        (Reason::Agreement, "Last: the rest, least sure first"),
    ];
    let rows = parts.map(|(reason, label)| {
        let ids = prescreen
            .queue
            .iter()
            .filter(|queued| queued.reason == reason)
            .map(|queued| &queued.item);
        // Until the round is decided, knowing which items these are could sway a rater.
        let count = match held.decided() == prescreen.items {
            true => record.items(
                ids,
                &format!("round {}, pre-screen. {label}", prescreen.round),
                site,
            ),
            false => ids.count().into(),
        };
        cells![label, count]
    });
    Exhibit::new(
        &format!("round-{}-queue", prescreen.round),
        "The order in which people meet the items",
        Table::new(["Place in the queue", "Items"], rows),
    )
    .basis(RaterKind::Model)
    .chart(Bars::of(1, Ink::Model))
}

fn against_people(held: &RoundRecord) -> Exhibit {
    let mixed = held.agreement.panels.iter().filter(|panel| {
        matches!(
            panel.pairing.judges(),
            [Judge::Human | Judge::StandIn, Judge::Model]
        )
    });
    let pairs = mixed
        .flat_map(|panel| &panel.fields[0].agreement.pairs)
        .filter(|pair| pair.figures.n > 0);
    let rows = pairs.map(|pair| {
        let raw = pair
            .figures
            .raw_agreement
            .map(|raw| Cell::of(Unit::Share, raw, None));
        cells![
            agreement::pair_name(held, pair, English),
            pair.pairing.to_string(),
            pair.figures.n,
            raw,
            agreement::kappa(&pair.figures)
        ]
    });
    let table = Table::new(
        ["Raters", "Kinds", "n", "Raw agreement", "Kappa (95% CI)"],
        rows,
    );
    Exhibit::new(
        &format!("round-{}-models-and-people", held.round.name),
        "How each model compares with each person on inclusion",
        table,
    )
    .note("This grades the models. It is not inter-annotator agreement.")
    .basis(RaterKind::Human)
    .basis(RaterKind::Model)
}
