//! The samples that people label: how each was drawn, and how far it has come.

use crate::domain::protocol::labels::FieldKind;
use crate::domain::rater::RaterKind;
use crate::domain::round::decision::{Decision, DecisionState};
use crate::domain::round::{Allocation, ItemKind, Round, Source};
use crate::domain::standing::StageState;
use crate::report::Record;
use crate::report::chart::{Bars, Ink};
use crate::report::exhibit::Exhibit;
use crate::report::language::Language::{self, English};
use crate::report::page::Page;
use crate::report::record::RoundRecord;
use crate::report::site::Site;
use crate::report::table::{Cell, Table};
use crate::{cells, say};

pub fn page(record: &Record, site: &mut Site) -> Page {
    let mut page = Page::new("rounds", "Labelling");
    if let Some(latest) = record.rounds_of(ItemKind::Issue).next_back() {
        let round = &latest.round;
        site.number("sample size", English.count(round.items.len()));
        site.number("sample decided", English.count(latest.decided()));
        let included = latest
            .decisions
            .iter()
            .filter(|d| d.state.is_final() && d.included == Some(true))
            .count();
        let who = if round.fictional {
            "Stand-in raters"
        } else {
            "People"
        };
        page.headline = match latest.decided() {
            0 => format!(
                "A sample of {} waits for its labels",
                English.issues(round.items.len())
            ),
            decided if decided < round.items.len() => format!(
                "{who} have decided {} of {}",
                English.count(decided),
                English.issues(round.items.len())
            ),
            decided => format!(
                "{who} include {} of the {} sampled",
                English.count(included),
                English.issues(decided)
            ),
        };
    }
    page.lede = "A round is a frozen random sample that several people label apart. An item is decided when they agree or someone has adjudicated it.".into();
    if record.standing("labelling").state != StageState::Done {
        page.pending("The human round", record.standing("labelling"));
    }
    for held in record.labelling_rounds().rev() {
        page.heading(format!("Round “{}”", held.round.name));
        page.paragraph(design(&held.round, English));
        if held.has_people() {
            page.show(decisions(record, held, site, English));
        }
        page.show(
            strata(record, held, site, English)
                .folded("The strata and their inclusion probabilities"),
        );
        tag(record, held, site);
    }
    page
}

/// How the round was drawn, in enough detail to draw it again.
pub fn design(round: &Round, language: Language) -> String {
    let (name, seed) = (&round.name, round.seed);
    let (size, population) = (
        items(round, round.items.len(), language),
        language.count(round.population()),
    );
    let source = match round.source {
        Source::Kept => language.pick("that the filter kept", "que o filtro manteve"),
        Source::Dropped => language.pick("that the filter dropped", "que o filtro descartou"),
        Source::All => language.pick("in the corpus", "do corpus"),
        Source::Candidates => language.pick(
            "that passed the automatic criteria",
            "que passaram pelos critérios automáticos",
        ),
        Source::Hits(_) => language.pick("that the query hit", "que a consulta achou"),
    };
    let mut passage = say!(
        language,
        "Round “{name}” drew {size} at random from the {population} {source}, with seed {seed}.",
        "A rodada “{name}” sorteou {size} entre {population} {source}, com a semente {seed}."
    );
    if round.items.len() == round.population() {
        return say!(
            language,
            "Round “{name}” takes all {size} {source}.",
            "A rodada “{name}” abrange o total de {size} {source}."
        );
    }
    let fields = language.list(
        round
            .strata
            .iter()
            .take(1)
            .flat_map(|stratum| stratum.values.keys()),
    );
    if !fields.is_empty() {
        let allocation = match round.allocation {
            Allocation::Proportional => language.pick("proportional", "proporcional"),
            Allocation::SquareRoot => language.pick("square-root", "pela raiz quadrada"),
            Allocation::Equal => language.pick("equal", "igual"),
        };
        let minimum = round.minimum;
        passage += &say!(
            language,
            " It is stratified by {fields}, with {allocation} allocation and at least {minimum} per stratum where there are as many.",
            " A amostra é estratificada por {fields}, com alocação {allocation} e mínimo de {minimum} por estrato, quando possível."
        );
    }
    if let Some(precision) = round.precision {
        let (confidence, margin) = (
            language.percent(precision.confidence),
            language.percent(precision.margin),
        );
        passage += &say!(
            language,
            " Its size follows from a margin of {margin} at {confidence} confidence.",
            " O tamanho decorre de uma margem de {margin} com {confidence} de confiança."
        );
    }
    if !round.excluded_rounds.is_empty() {
        let (earlier, left_out) = (
            language.list(&round.excluded_rounds),
            items(round, round.excluded_items, language),
        );
        passage += &say!(
            language,
            " It leaves out the {left_out} of {earlier}.",
            " Ficaram de fora {left_out} de {earlier}."
        );
    }
    passage
}

pub fn decisions(
    record: &Record,
    held: &RoundRecord,
    site: &mut Site,
    language: Language,
) -> Exhibit {
    use DecisionState::{Adjudicated, Disputed, Unanimous, Unlabelled};
    let round = &held.round;
    let outcomes = [
        (Unanimous, Some(true), "Included by all", "Inclusão unânime"),
        (
            Adjudicated,
            Some(true),
            "Included on adjudication",
            "Inclusão após adjudicação",
        ),
        (
            Unanimous,
            Some(false),
            "Excluded by all",
            "Exclusão unânime",
        ),
        (
            Adjudicated,
            Some(false),
            "Excluded on adjudication",
            "Exclusão após adjudicação",
        ),
        (
            Disputed,
            None,
            "Awaiting adjudication",
            "Aguardando adjudicação",
        ),
        (Unlabelled, None, "Awaiting labels", "Aguardando rótulos"),
    ];
    let rows = outcomes
        .into_iter()
        .filter_map(|(state, included, english, portuguese)| {
            let matches =
                |d: &&Decision| d.state == state && (!state.is_final() || d.included == included);
            let ids = held
                .decisions
                .iter()
                .filter(matches)
                .map(|decision| &decision.item.id);
            ids.clone().next()?;
            let count = record.items(
                ids,
                &format!("round {}: {}", round.name, english.to_lowercase()),
                site,
            );
            Some(cells![language.pick(english, portuguese), count])
        });
    let table = Table::new(
        language.pick(["Outcome", "Items"], ["Resultado", "Itens"]),
        rows,
    );
    let (decided, all) = (
        language.count(held.decided()),
        items(round, round.items.len(), language),
    );
    let adjudicated = language.count(
        held.decisions
            .iter()
            .filter(|d| d.state == Adjudicated)
            .count(),
    );
    let title = say!(
        language,
        "Decided: {decided} of {all}, {adjudicated} of them by adjudication",
        "Há decisão para {decided} de {all}; por adjudicação, {adjudicated}"
    );
    Exhibit::new(&format!("round-{}-decisions", round.name), title, table)
        .note(say!(
            language,
            "Round “{}”. A difference in any field needs adjudication.",
            "Rodada “{}”. Uma divergência em qualquer campo exige adjudicação.",
            round.name
        ))
        .basis(RaterKind::Human)
        .chart(Bars::of(1, Ink::Human))
}

pub fn strata(record: &Record, held: &RoundRecord, site: &mut Site, language: Language) -> Exhibit {
    let round = &held.round;
    let strata = if round.strata.len() > 1 {
        round.strata.as_slice()
    } else {
        &[]
    };
    let rows = strata.iter().enumerate().map(|(index, stratum)| {
        let ids = round
            .items
            .iter()
            .filter(|item| item.stratum == index)
            .map(|item| &item.id);
        let drawn = record.items(
            ids,
            &format!("round {}: {}", round.name, stratum.name()),
            site,
        );
        cells![
            stratum.name(),
            stratum.population,
            drawn,
            Cell::fraction(stratum.drawn, stratum.population)
        ]
    });
    let columns = language.pick(
        ["Stratum", "Population", "Drawn", "Inclusion probability"],
        [
            "Estrato",
            "População",
            "Sorteados",
            "Probabilidade de inclusão",
        ],
    );
    let title = say!(
        language,
        "The strata of round “{}”",
        "Os estratos da rodada “{}”",
        round.name
    );
    Exhibit::new(
        &format!("round-{}-strata", round.name),
        title,
        Table::new(columns, rows),
    )
    .note(language.pick("As they were at the draw.", "Tal como estavam no sorteio."))
}

/// A count of the round's kind of item.
pub fn items(round: &Round, count: usize, language: Language) -> String {
    match round.kind {
        ItemKind::Repository => language.repositories(count),
        _ => language.issues(count),
    }
}

/// Shows the round in the explorer. Only final decisions appear, so that raters stay blind.
fn tag(record: &Record, held: &RoundRecord, site: &mut Site) {
    let name = &held.round.name;
    let who = if held.round.fictional {
        "stand-ins"
    } else {
        "people"
    };
    for decision in &held.decisions {
        let key = record.issue_key(&decision.item.id);
        site.tag("round", name, key.clone());
        if let Some(included) = decision.included.filter(|_| decision.state.is_final()) {
            let verdict = if included { "included" } else { "excluded" };
            site.tag(
                &format!("decided by {who}"),
                &format!("{verdict} in {name}"),
                key.clone(),
            );
            let choices = held
                .round
                .schema
                .fields()
                .iter()
                .filter(|field| field.kind == FieldKind::Choice);
            for field in choices {
                if let Some(value) = decision.values.get(&field.name) {
                    site.tag(
                        &format!("{} by {who}", field.title()),
                        &value.to_string(),
                        key.clone(),
                    );
                }
            }
        }
    }
}
