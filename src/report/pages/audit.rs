//! The audit: the filter, the grid and the inverse filter, measured against a reader.

use itertools::Itertools;

use super::agreement::rater_name;
use crate::domain::audit::{Accuracy, Audit, Findings};
use crate::domain::estimate::Estimate;
use crate::domain::rater::RaterKind;
use crate::report::Record;
use crate::report::chart::{Bars, Of};
use crate::report::exhibit::Exhibit;
use crate::report::explorer::INVERSE_FILTER;
use crate::report::language::Language::{self, English};
use crate::report::links::{self, Selection};
use crate::report::page::Page;
use crate::report::site::Site;
use crate::report::table::{Cell, Table, Unit};
use crate::report::text::{Text, capitalised};
use crate::{cells, say, text};

type Measure = fn(&Accuracy) -> Option<Estimate>;

pub fn add(page: &mut Page, record: &Record, audit: &Audit, site: &mut Site) {
    if audit.changed_since_draw {
        page.caution("The rules or the corpus have changed since the sample was drawn. The figures are those of today's rules, which may have been tuned on this sample.");
    }
    let Some((_, lead)) = record.audited() else {
        return;
    };
    let kind = lead.reader.kind;
    if let Some((precision, recall)) = lead.filter.precision.zip(lead.filter.recall) {
        let judge = if kind == RaterKind::Human {
            "an audit"
        } else {
            "a model's reading"
        };
        page.headline = format!(
            "By {judge}, the filter has a precision of {} and a recall of {}",
            English.percent(precision.value),
            English.percent(recall.value)
        );
        site.number(
            &format!("{kind} filter precision"),
            English.share(precision),
        );
        site.number(&format!("{kind} filter recall"), English.share(recall));
    }
    if let Some(recall) = lead.grid.recall {
        site.number(&format!("{kind} grid recall"), English.share(recall));
    }
    page.paragraph(passage(record, audit, lead, English));
    page.show(accuracy(record, audit, lead, English));
    if audit.readers.len() > 1 {
        let rows = audit.readers.iter().map(|found| {
            cells![
                reader(record, audit, found, English),
                found.reader.kind.as_str(),
                found.read,
                Cell::share(found.filter.precision),
                Cell::share(found.filter.recall),
                Cell::share(found.grid.recall)
            ]
        });
        let table = Table::new(
            [
                "Reader",
                "Kind",
                "Read",
                "Filter's precision",
                "Filter's recall",
                "Grid's recall",
            ],
            rows,
        );
        let exhibit = Exhibit::new("audit-readers", "The same figures by each reader", table)
            .note("With 95% intervals. Readers are never pooled.");
        page.show(
            audit
                .readers
                .iter()
                .map(|found| found.reader.kind)
                .fold(exhibit, Exhibit::basis),
        );
    }
    page.show(inverse(record, audit, lead));
    page.show(rules(lead));
    let facts = lead.facts.iter().map(|fact| {
        cells![
            capitalised(&record.name(&fact.field, English)),
            fact.agreement.compared,
            Cell::share(fact.agreement.share),
            fact.both,
            fact.only_filter,
            fact.only_reader
        ]
    });
    let facts = Table::new(
        [
            "Field",
            "Issues",
            "Same answer (95% CI)",
            "Values from both",
            "Only the filter",
            "Only the reader",
        ],
        facts,
    );
    page.show(
        Exhibit::new("audit-facts", "How well the facts are read", facts)
            .note("On the sampled issues that the reader finds relevant.")
            .basis(kind),
    );
    page.show(disputes(record, lead).folded(format!(
        "The disputed issues: {}",
        English.count(lead.disputed.len())
    )));
    let strata = audit
        .strata
        .iter()
        .zip(&lead.strata)
        .map(|(stratum, found)| {
            cells![
                stratum.name(),
                stratum.population,
                stratum.drawn,
                found.read,
                found.relevant
            ]
        });
    let strata = Table::new(
        ["Stratum", "Population", "Drawn", "Read", "Relevant"],
        strata,
    );
    page.show(
        Exhibit::new("audit-strata", "The audit's sample", strata)
            .basis(kind)
            .folded("The sample, stratum by stratum"),
    );
}

pub fn passage(record: &Record, audit: &Audit, found: &Findings, language: Language) -> Text {
    let (drawn, population, seed) = (
        language.issues(audit.drawn),
        language.count(audit.population),
        audit.seed,
    );
    let (reader, read) = (
        reader(record, audit, found, language),
        language.count(found.read),
    );
    let mut passage = say!(
        language,
        "The audit drew {drawn} from {population}, kept and dropped alike, with seed {seed}. The figures rest on {read} of them, as judged by {reader}, and are weighted by inclusion probability.",
        "A auditoria sorteou {drawn} entre {population}, mantidas ou descartadas, com a semente {seed}. Os números vêm de {read} delas, segundo {reader}, ponderadas pela probabilidade de inclusão."
    );
    if !found.finished {
        passage += language.pick(
            " The reading is not finished, so they are provisional.",
            " A leitura não terminou; os números são provisórios.",
        );
    }
    if found.reader.kind != RaterKind::Human {
        passage += language.pick(
            " A model's reading can be wrong where the filter is right.",
            " A leitura de um modelo pode errar onde o filtro acerta.",
        );
    }
    text![passage, " ", found.reader.kind]
}

pub fn accuracy(record: &Record, audit: &Audit, found: &Findings, language: Language) -> Exhibit {
    let ways = ways(found, language);
    let measures: [(&str, Measure); 2] = [
        (
            language.pick(
                "Precision: how much of the selection is relevant",
                "Precisão: quanto da seleção é relevante",
            ),
            |way| way.precision,
        ),
        (
            language.pick(
                "Recall: how much of what is relevant is selected",
                "Revocação: quanto do que é relevante é selecionado",
            ),
            |way| way.recall,
        ),
    ];
    let charted = measures.iter().flat_map(|(measure, of)| {
        ways.map(|(name, way)| cells![name, *measure, Cell::share(of(way))])
    });
    let rows =
        ways.map(|(name, way)| cells![name, Cell::share(way.precision), Cell::share(way.recall)]);
    let columns = language.pick(
        ["Selection", "Precision (95% CI)", "Recall (95% CI)"],
        ["Seleção", "Precisão (IC 95%)", "Revocação (IC 95%)"],
    );
    let title = match found.filter.recall.zip(found.grid.recall) {
        Some((filter, grid)) => say!(
            language,
            "The filter finds {} of the relevant issues, and the keyword grid {}",
            "O filtro acha {} das issues relevantes, e a grade de palavras-chave, {}",
            language.percent(filter.value),
            language.percent(grid.value)
        ),
        None => say!(
            language,
            "The sample holds no relevant issue",
            "A amostra não contém issue relevante"
        ),
    };
    let (reader, n) = (
        reader(record, audit, found, language),
        language.count(found.read),
    );
    let dots = Bars::of(2, found.reader.kind).grouped_by(1).reaching(1.0);
    Exhibit::new("audit-accuracy", title, Table::new(columns, rows))
        .note(say!(
            language,
            "Estimates for the corpus with 95% intervals, as judged by {reader}. n = {n}.",
            "Estimativas para o corpus com intervalos de 95%, segundo {reader}. n = {n}."
        ))
        .basis(found.reader.kind)
        .chart(Of(
            Table::new(["", "", language.pick("estimate", "estimativa")], charted),
            dots,
        ))
}

fn ways(found: &Findings, language: Language) -> [(&'static str, &Accuracy); 3] {
    [
        (language.pick("The filter", "O filtro"), &found.filter),
        (
            language.pick("The keyword grid", "A grade de palavras-chave"),
            &found.grid,
        ),
        (
            language.pick("The inverse filter", "O filtro inverso"),
            &found.inverse,
        ),
    ]
}

fn reader(record: &Record, audit: &Audit, found: &Findings, language: Language) -> String {
    let name = &found.reader.name;
    let held = record
        .rounds
        .iter()
        .find(|held| held.round.name == audit.round);
    match held
        .map(|held| rater_name(held, name, language))
        .filter(|shown| shown != name)
    {
        Some(numbered) => numbered,
        None if found.reader.kind == RaterKind::Human => language
            .pick("the raters together", "os avaliadores em conjunto")
            .to_owned(),
        None => say!(language, "the model {name}", "o modelo {name}"),
    }
}

fn inverse(record: &Record, audit: &Audit, found: &Findings) -> Exhibit {
    let sets = &audit.sets;
    let sizes = [
        record.index.cell(&Selection::kept()),
        record
            .index
            .cell(&Selection::all().with("grid_hit", "true")),
        record
            .index
            .cell(&Selection::all().with(INVERSE_FILTER, "true")),
    ];
    let rows = ways(found, English)
        .into_iter()
        .zip(sizes)
        .map(|((name, way), size)| {
            cells![
                name,
                size,
                way.lost
                    .map(|lost| Cell::of(Unit::Count, lost.value, Some((lost.low, lost.high))))
            ]
        });
    let title = format!(
        "The exclusion rules alone keep {}, against the filter's {}",
        English.issues(sets.inverse),
        English.count(sets.filter)
    );
    Exhibit::new("audit-inverse-filter", title, Table::new(["Selection", "Issues selected", "Relevant issues lost (95% CI)"], rows))
        .note(format!("The inverse filter keeps whatever no exclusion rule rejects. It shares {} with the filter.", English.issues(sets.filter_and_inverse)))
        .basis(RaterKind::Rule)
        .basis(found.reader.kind)
}

fn rules(found: &Findings) -> Exhibit {
    let mut rows = Vec::new();
    for check in &found.criteria {
        let fired = check
            .rules
            .iter()
            .filter(|rule| rule.agreement.compared > 0);
        let fired = fired.map(|rule| (Text::code(&rule.rule), Some(rule.weight), &rule.agreement));
        for (rule, weight, agreement) in
            [(Text::strong("all rules together"), None, &check.agreement)]
                .into_iter()
                .chain(fired)
        {
            rows.push(cells![
                &check.criterion,
                rule,
                weight,
                agreement.compared,
                agreement.agreeing,
                Cell::share(agreement.share)
            ]);
        }
    }
    let table = Table::new(
        [
            "Criterion",
            "Rule",
            "Weight",
            "Sampled issues",
            "Reader agrees",
            "Weighted share (95% CI)",
        ],
        rows,
    );
    Exhibit::new(
        "audit-rules",
        "How often the reader judges an issue the way that a rule points",
        table,
    )
    .note("A rule that fired on no sampled issue is not listed.")
    .basis(found.reader.kind)
}

fn disputes(record: &Record, found: &Findings) -> Exhibit {
    let rows = found.disputed.iter().map(|dispute| {
        let issue = record
            .issue_key(&dispute.issue)
            .map(|key| Text::link(&dispute.issue, links::issue(&key)));
        let values = |values: &[String]| {
            if values.is_empty() {
                "nothing".to_owned()
            } else {
                values.join(", ")
            }
        };
        let mut differences = dispute.differences.iter().map(|d| {
            format!(
                "{}: {} against {}",
                d.field,
                values(&d.filter),
                values(&d.reader)
            )
        });
        cells![
            issue,
            &dispute.title,
            dispute.drop_reason.as_deref().unwrap_or("kept"),
            differences.join("; ")
        ]
    });
    let table = Table::new(
        ["Issue", "Title", "Filter", "The filter against the reader"],
        rows,
    );
    Exhibit::new(
        "audit-disputes",
        "Where the filter and the reader differ",
        table,
    )
    .basis(RaterKind::Rule)
    .basis(found.reader.kind)
}
