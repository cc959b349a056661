//! How many of the issues that name a combination are kept.

use itertools::Itertools;

use super::correction_name;
use super::writer::{Breakdown, SIGNIFICANT, Strength, Writer};
use crate::domain::answers::{Finding, RateRow, Rates};
use crate::report::chart::{Bars, Of};
use crate::report::exhibit::Exhibit;
use crate::report::table::{Cell, Table, Unit};
use crate::report::text::capitalised;
use crate::{cells, say};

const CHARTED_ROWS: usize = 12;

impl Writer<'_> {
    pub(super) fn rates(&mut self, finding: &Finding, rates: &Rates) -> Breakdown {
        let language = self.language;
        let by = rates.by.iter().map(|field| self.name(field)).join(" × ");
        let (mut rows, mut counted, mut rated) = (Vec::new(), Vec::new(), Vec::new());
        // The numerator leaves out searched repositories, and otherwise repeats the count.
        let has_own_numerator = rates.rows.iter().any(|row| {
            row.fraction
                .as_ref()
                .is_some_and(|f| f.kept.n != row.kept.n)
        });
        for row in &rates.rows {
            let name = combination(row);
            let kept = self.count(finding, &row.kept, &format!("{name}, kept"));
            counted.push(cells![&name, kept.clone()]);
            let mut cells = row
                .values
                .iter()
                .map(Cell::from)
                .chain([kept])
                .collect_vec();
            let Some(fraction) = &row.fraction else {
                let why = language.pick("no denominator", "sem denominador");
                rows.push([cells, cells![Cell::Empty, Cell::Empty, why]].concat());
                continue;
            };
            let numerator = self.count(finding, &fraction.kept, &format!("{name}, kept"));
            let named = self.count(finding, &fraction.named, &format!("{name}, all"));
            let rate = Cell::share(fraction.rate).linked_as(&numerator);
            if fraction.rate.is_some() {
                let (kept, named) = (
                    language.count(fraction.kept.n),
                    language.issues(fraction.named.n),
                );
                let mut basis = say!(language, "{kept} of {named}", "{kept} de {named}");
                if differs(row) {
                    basis += language.pick(", differs from the rest", ", difere do restante");
                }
                rated.push((differs(row), cells![name, basis, rate.clone()]));
            }
            let p = fraction
                .test
                .map(|test| Cell::of(Unit::PValue, test.adjusted, None));
            cells.extend(cells![
                has_own_numerator.then_some(numerator),
                named,
                self.or_too_few(rate),
                p
            ]);
            rows.push(cells);
        }
        let own = language.pick(
            [
                "Kept",
                "Numerator",
                "Issues that name it",
                "Rate (95% CI)",
                "Corrected p",
            ],
            [
                "Mantidas",
                "Numerador",
                "Issues que a citam",
                "Taxa (IC 95%)",
                "p corrigido",
            ],
        );
        let columns = rates
            .by
            .iter()
            .map(|field| self.column(field))
            .chain(own.map(str::to_owned));
        let table = Table::new(columns, rows).without_empty_columns();

        let headline = self.rate_headline(rates, &by);
        let most = match rates.rows.as_slice() {
            [first, rest @ ..] if rest.first().is_none_or(|next| next.kept.n < first.kept.n) => {
                let (name, n) = (combination(first), language.count(first.kept.n));
                say!(
                    language,
                    "{name} has the most kept issues: {n}",
                    "{name} tem mais issues mantidas: {n}"
                )
            }
            _ => say!(language, "Kept issues by {by}", "Issues mantidas por {by}"),
        };
        let counts = Table::new([capitalised(&by), own[0].to_owned()], counted);
        let bars = Bars::of(1, finding.labels).first(CHARTED_ROWS);
        let counts_shown = say!(
            language,
            "Kept issues by {by}. A count reflects popularity as much as trouble.",
            "Issues mantidas por {by}. Uma contagem reflete tanto a popularidade quanto os problemas."
        );
        let exhibits = match rates.overall.fraction.as_ref().and_then(|all| all.rate) {
            Some(overall) if !rated.is_empty() => {
                let counts =
                    Exhibit::new(&format!("{}-counts", finding.name), &most, counts).chart(bars);
                rated.sort_by_key(|(differs, _)| !differs);
                let mut charted = rated
                    .into_iter()
                    .take(CHARTED_ROWS)
                    .map(|(_, cells)| cells)
                    .collect_vec();
                let rate = |cells: &[Cell]| cells[2].quantity().map_or(0.0, |rate| rate.value);
                charted.sort_by(|a, b| rate(b).total_cmp(&rate(a)));
                let all = say!(
                    language,
                    "All: {}",
                    "Todas: {}",
                    language.percent(overall.value)
                );
                let dots = Bars::of(2, finding.labels)
                    .noted(1)
                    .against(overall.value, all);
                let correction = correction_name(rates.correction);
                let shown = say!(
                    language,
                    "Of the issues that name each {by}, the share that the filter keeps, with 95% intervals. Each is compared with the rest by Fisher's exact test, with {correction} correction.",
                    "Das issues que citam cada {by}, a proporção que o filtro mantém, com intervalos de 95%. Cada uma é comparada com o restante pelo teste exato de Fisher, com correção de {correction}."
                );
                let figure = Exhibit::new(&finding.name, &headline.1, table)
                    .legend(language.pick(
                        "Drawn are any that differ, and the most reported.",
                        "Aparecem as que diferem e as mais relatadas.",
                    ))
                    .chart(Of(Table::new(["", "", own[3]], charted), dots));
                vec![
                    self.exhibit(finding, figure, &shown),
                    self.exhibit(finding, counts, &counts_shown).folded(most),
                ]
            }
            // Bars of one or two issues would rank noise.
            _ if rates
                .rows
                .first()
                .is_none_or(|top| top.kept.n < self.record.protocol.analysis.min_cases) =>
            {
                let summary = say!(language, "Kept issues by {by}", "Issues mantidas por {by}");
                let table = Exhibit::new(&finding.name, most, table).folded(summary);
                vec![self.exhibit(finding, table, &counts_shown)]
            }
            _ => {
                let figure = Exhibit::new(&finding.name, most, table).chart(Of(counts, bars));
                vec![self.exhibit(finding, figure, &counts_shown)]
            }
        };
        Breakdown::new(capitalised(&by), headline, finding, exhibits)
    }

    fn rate_headline(&self, rates: &Rates, by: &str) -> (Strength, String) {
        let language = self.language;
        let rate = |row: &RateRow| row.fraction.as_ref()?.rate;
        let overall = rate(&rates.overall).map_or(0.0, |all| all.value);
        let differing = rates.rows.iter().filter(|row| differs(row));
        let differing = differing
            .filter_map(|row| Some((row, rate(row)?)))
            .collect_vec();
        let worst = differing
            .iter()
            .filter(|(_, rate)| rate.value > overall)
            .max_by(|a, b| a.1.low.total_cmp(&b.1.low));
        let tested = rates
            .rows
            .iter()
            .any(|row| row.fraction.as_ref().is_some_and(|f| f.test.is_some()));
        match worst {
            Some((row, rate)) => {
                let (name, rate, all) = (
                    combination(row),
                    language.percent(rate.value),
                    language.percent(overall),
                );
                (
                    Strength::Difference,
                    say!(
                        language,
                        "{name} stands out, with a problem rate of {rate} against {all} overall",
                        "{name} se destaca, com taxa de problemas de {rate}, contra {all} no geral"
                    ),
                )
            }
            None if tested => (
                Strength::NoDifference,
                say!(
                    language,
                    "By {by}, no problem rate is clearly above the rest",
                    "Por {by}, nenhuma taxa de problemas supera claramente as demais"
                ),
            ),
            None if rates.rows.is_empty() => (
                Strength::TooFew,
                say!(
                    language,
                    "No kept issue names a {by}",
                    "Nenhuma issue mantida cita {by}"
                ),
            ),
            None if rates.overall.fraction.is_none() => (
                Strength::SingleValues,
                say!(
                    language,
                    "Issues found by search give counts by {by}, but no rates",
                    "Issues encontradas por busca dão contagens por {by}, mas não taxas"
                ),
            ),
            None => (
                Strength::TooFew,
                say!(
                    language,
                    "Too few issues share a {by} to compare rates",
                    "Há poucas issues por {by} para comparar taxas"
                ),
            ),
        }
    }
}

fn combination(row: &RateRow) -> String {
    row.values.join(" × ")
}

fn differs(row: &RateRow) -> bool {
    let test = row.fraction.as_ref().and_then(|fraction| fraction.test);
    test.is_some_and(|test| test.adjusted < SIGNIFICANT)
}
