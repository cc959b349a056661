//! How measurements differ between the values of a field: across issues, and within one.

use itertools::Itertools;

use super::{Breakdown, SIGNIFICANT, Writer, correction_name};
use crate::domain::answers::{Comparisons, Finding, MedianGroup, Pairs, Panel};
use crate::report::chart::{Bars, Of};
use crate::report::exhibit::Exhibit;
use crate::report::table::{Cell, Table, Unit};
use crate::report::text::capitalised;
use crate::{cells, say};

const CHARTED_ROWS: usize = 24;
/// Intervals that span a larger ratio get a logarithmic axis.
const LINEAR_SPAN: f64 = 40.0;

impl Writer<'_> {
    pub(super) fn comparisons(
        &mut self,
        finding: &Finding,
        comparisons: &Comparisons,
    ) -> Breakdown {
        let language = self.language;
        let by = self.name(&comparisons.by);
        let within = language.list(comparisons.within.iter().map(|field| self.name(field)));
        let scope = match within.as_str() {
            "" => say!(language, "over all issues", "no conjunto das issues"),
            _ => say!(language, "within one {within}", "controlando por {within}"),
        };
        let mut exhibits = Vec::new();
        if finding.without.is_none() {
            let metrics = comparisons.panels.chunk_by(|a, b| a.metric == b.metric);
            let by_evidence = metrics.sorted_by_key(|panels| {
                (
                    !panels.iter().any(differs),
                    !panels.iter().any(|p| p.test.is_some()),
                )
            });
            exhibits.extend(
                by_evidence.filter_map(|panels| self.medians_figure(finding, comparisons, panels)),
            );
        }
        exhibits.extend(self.comparison_tables(finding, comparisons));

        let tests = comparisons
            .panels
            .iter()
            .filter(|panel| panel.test.is_some())
            .count();
        let differing = comparisons
            .panels
            .iter()
            .filter(|panel| differs(panel))
            .collect_vec();
        // A comparison that holds something constant speaks for the question before a pooled one.
        let weight = if within.is_empty() { 1 } else { 3 };
        let headline = match differing.as_slice() {
            [] if tests == 0 => (
                0,
                say!(
                    language,
                    "Too few measurements to compare by {by} {scope}",
                    "Poucas medições para comparar por {by}, {scope}"
                ),
            ),
            [] => (
                weight,
                say!(
                    language,
                    "No measurement clearly differs by {by} {scope}",
                    "Nenhuma medição difere claramente por {by}, {scope}"
                ),
            ),
            [first, ..] => {
                let (metric, found) = (capitalised(&self.name(&first.metric)), differing.len());
                let count = say!(
                    language,
                    "{found} of {tests} tests",
                    "{found} de {tests} testes"
                );
                let count = if tests > 1 {
                    format!(" ({count})")
                } else {
                    String::new()
                };
                (
                    weight,
                    say!(
                        language,
                        "{metric} differs by {by} {scope}{count}",
                        "{metric} difere por {by}, {scope}{count}"
                    ),
                )
            }
        };
        if tests == 0
            && let Some(medians) = exhibits.iter_mut().find(|exhibit| exhibit.chart.is_none())
        {
            medians.title.clone_from(&headline.1);
        }
        Breakdown {
            heading: say!(language, "By {by}, {scope}", "Por {by}, {scope}"),
            headline,
            labels: finding.labels,
            exhibits,
        }
    }

    pub(super) fn pairs(&mut self, finding: &Finding, pairs: &Pairs) -> Breakdown {
        let language = self.language;
        let (by, on) = (
            self.name(&pairs.by),
            language.list(pairs.on.iter().map(|field| self.name(field))),
        );
        let (mut rows, mut charted) = (Vec::new(), Vec::new());
        for row in &pairs.rows {
            let (metric, name) = (
                capitalised(&self.name(&row.metric)),
                format!("{} ÷ {}", row.ratios.group, row.against),
            );
            let (n, median) = self.median(finding, &row.ratios, &format!("{}, {name}", row.metric));
            if row.ratios.median.is_some() {
                charted.push(cells![
                    &name,
                    &metric,
                    language.issues(row.ratios.n.n),
                    median.clone()
                ]);
            }
            rows.push(cells![metric, name, n, median]);
        }
        let ratio = language.pick("Median ratio (95% CI)", "Razão mediana (IC 95%)");
        let table = Table::new(
            [self.measurement(), &self.column(&pairs.by), "Issues", ratio],
            rows,
        );
        let estimated = pairs
            .rows
            .iter()
            .filter_map(|row| Some((row, row.ratios.median?.estimate)));
        let clear = estimated.filter(|(_, ratio)| ratio.low > 1.0 || ratio.high < 1.0);
        let headline = match clear.min_by_key(|(row, _)| std::cmp::Reverse(row.ratios.n.n)) {
            Some((row, ratio)) => {
                let (metric, ratio) = (self.name(&row.metric), language.number(ratio.value));
                let (group, against) = (&row.ratios.group, &row.against);
                (
                    4,
                    say!(
                        language,
                        "Side by side, {group} has {ratio} times the {metric} of {against}",
                        "Lado a lado, {metric} de {group} é {ratio} vezes o valor de {against}"
                    ),
                )
            }
            None if charted.is_empty() => (
                0,
                say!(
                    language,
                    "Too few issues compare two values of {by} side by side",
                    "Poucas issues comparam dois valores de {by} lado a lado"
                ),
            ),
            None => (
                2,
                say!(
                    language,
                    "Side by side, no two values of {by} clearly differ",
                    "Lado a lado, nenhum par de valores de {by} difere claramente"
                ),
            ),
        };
        let mut exhibit = Exhibit::new(&finding.name, &headline.1, table);
        if !charted.is_empty() {
            let dots = Bars::of(3, finding.labels)
                .grouped_by(1)
                .noted(2)
                .logarithmic()
                .first(CHARTED_ROWS);
            let dots = dots.against(1.0, language.pick("No difference", "Sem diferença"));
            exhibit = exhibit.chart(Of(Table::new(["", "", "", ratio], charted), dots));
        }
        let shown = say!(
            language,
            "Median ratio between two values of {by} that one issue measures with the same {on}, with 95% bootstrap intervals that are not corrected for their number.",
            "Razão mediana entre dois valores de {by} que uma issue mede sem mudar {on}, com intervalos bootstrap de 95%, sem correção para comparações múltiplas."
        );
        Breakdown {
            heading: say!(
                language,
                "By {by}, paired within an issue",
                "Por {by}, em pares dentro de uma issue"
            ),
            exhibits: vec![self.exhibit(finding, exhibit, &shown)],
            headline,
            labels: finding.labels,
        }
    }

    /// The medians of one kind of measurement, if any panel has two to compare.
    fn medians_figure(
        &mut self,
        finding: &Finding,
        comparisons: &Comparisons,
        panels: &[Panel],
    ) -> Option<Exhibit> {
        let language = self.language;
        let (metric, by) = (
            capitalised(&self.name(&panels[0].metric)),
            self.name(&comparisons.by),
        );
        let mut rows = Vec::new();
        for panel in panels {
            let groups = panel
                .groups
                .iter()
                .filter(|group| group.median.is_some())
                .collect_vec();
            let named = comparisons.within.iter().zip(&panel.values);
            let named = named.map(|(field, value)| format!("{}: {value}", self.column(field)));
            let p = panel.test.map(|test| {
                Cell::of(Unit::PValue, test.significance.adjusted, None).plain(language)
            });
            let p = p.map(|p| {
                if p.starts_with('<') {
                    format!("p {p}")
                } else {
                    format!("p = {p}")
                }
            });
            let heading = named.chain(p).join(" · ");
            for group in groups.iter().filter(|_| groups.len() > 1) {
                let (_, median) = self.median(finding, group, &label(panel, group));
                rows.push(cells![
                    &group.group,
                    &heading,
                    language.issues(group.n.n),
                    median
                ]);
            }
        }
        let columns = [
            &*self.column(&comparisons.by),
            language.pick("Stratum", "Estrato"),
            "n",
            self.median_column(),
        ];
        let table = Some(Table::new(columns, rows)).filter(|table| !table.rows.is_empty())?;
        let (low, high) = table
            .quantities(3)
            .map(|q| q.ends())
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let mut dots = Bars::of(3, finding.labels)
            .grouped_by(1)
            .noted(2)
            .first(CHARTED_ROWS);
        let correction = correction_name(comparisons.correction);
        let measured = self.column(&panels[0].metric);
        let mut shown = say!(
            language,
            "{measured}: medians with 95% bootstrap intervals, one value per issue; Kruskal-Wallis p with {correction} correction.",
            "{measured}: medianas com intervalos bootstrap de 95%, um valor por issue; p de Kruskal-Wallis com correção de {correction}."
        );
        if low > 0.0 && high / low > LINEAR_SPAN {
            dots = dots.logarithmic();
            shown += language.pick(" Logarithmic axis.", " Eixo logarítmico.");
        }
        let title = if panels.iter().any(differs) {
            say!(
                language,
                "{metric} differs by {by}",
                "{metric} difere por {by}"
            )
        } else if panels.iter().any(|panel| panel.test.is_some()) {
            say!(
                language,
                "{metric} shows no clear difference by {by}",
                "{metric} não mostra diferença clara por {by}"
            )
        } else {
            say!(
                language,
                "{metric} by {by}: too few for a test",
                "{metric} por {by}: poucos casos para um teste"
            )
        };
        let exhibit = Exhibit::new(
            &format!("{}-{}", finding.name, panels[0].metric),
            title,
            table,
        )
        .chart(dots);
        Some(self.exhibit(finding, exhibit, &shown))
    }

    fn comparison_tables(&mut self, finding: &Finding, comparisons: &Comparisons) -> Vec<Exhibit> {
        let language = self.language;
        let (mut medians, mut tests, mut deltas) = (Vec::new(), Vec::new(), Vec::new());
        for panel in &comparisons.panels {
            let leading = [self.column(&panel.metric)]
                .into_iter()
                .chain(panel.values.clone());
            let leading = leading.map(Cell::from).collect_vec();
            let with = |cells: Vec<Cell>| [leading.clone(), cells].concat();
            for group in &panel.groups {
                let (n, median) = self.median(finding, group, &label(panel, group));
                let resampled = group.median.map(|median| match median.by_repository {
                    true => language.pick("repositories", "repositórios"),
                    false => "issues",
                });
                medians.push(with(cells![&group.group, n, median, resampled]));
            }
            tests.extend(panel.test.map(|test| {
                let p = Cell::of(Unit::PValue, test.significance.adjusted, None);
                with(cells![test.n, test.degrees_of_freedom, test.h, p])
            }));
            deltas.extend(
                panel
                    .contrasts
                    .iter()
                    .map(|c| with(cells![&c.group, &c.against, c.delta])),
            );
        }
        let (by, correction) = (
            self.column(&comparisons.by),
            correction_name(comparisons.correction),
        );
        let least = self.record.protocol.analysis.min_cases;
        let parts = [
            (
                "",
                say!(language, "Every median", "Todas as medianas"),
                say!(
                    language,
                    "One value per issue. A median needs {least} issues.",
                    "Um valor por issue. Uma mediana precisa de {least} issues."
                ),
                vec![
                    &*by,
                    "Issues",
                    self.median_column(),
                    language.pick("Resampled", "Reamostragem"),
                ],
                medians,
            ),
            (
                "-tests",
                say!(language, "Kruskal-Wallis tests", "Testes de Kruskal-Wallis"),
                say!(
                    language,
                    "With {correction} correction. A stratum that is not listed has too few issues.",
                    "Com correção de {correction}. Um estrato ausente tem poucas issues."
                ),
                vec![
                    "n",
                    language.pick("df", "gl"),
                    "H",
                    language.pick("Corrected p", "p corrigido"),
                ],
                tests,
            ),
            (
                "-deltas",
                say!(language, "Cliff's delta", "Delta de Cliff"),
                say!(
                    language,
                    "Positive where the first group tends to the larger values.",
                    "Positivo quando o primeiro grupo tende a valores maiores."
                ),
                vec![
                    &*by,
                    language.pick("Against", "Contra"),
                    language.pick("Delta (95% CI)", "Delta (IC 95%)"),
                ],
                deltas,
            ),
        ];
        let within = comparisons.within.iter().map(|field| self.column(field));
        let leading = [self.measurement().to_owned()]
            .into_iter()
            .chain(within)
            .collect_vec();
        let tables = parts.into_iter().map(|(suffix, title, shown, own, rows)| {
            let columns = leading.iter().map(String::as_str).chain(own);
            let table = Table::new(columns, rows).without_empty_columns();
            let exhibit = Exhibit::new(
                &format!("{}{suffix}", finding.name),
                capitalised(&title),
                table,
            );
            self.exhibit(finding, exhibit, &shown).folded(title)
        });
        tables.collect()
    }

    /// The group's count and its median, both linked to its issues.
    fn median(&mut self, finding: &Finding, group: &MedianGroup, what: &str) -> (Cell, Cell) {
        let n = self.count(finding, &group.n, what);
        let median = Cell::from(group.median.map(|median| median.estimate)).linked_as(&n);
        (n, self.or_too_few(median))
    }

    fn measurement(&self) -> &'static str {
        self.language.pick("Measurement", "Medição")
    }

    fn median_column(&self) -> &'static str {
        self.language.pick("Median (95% CI)", "Mediana (IC 95%)")
    }
}

fn differs(panel: &Panel) -> bool {
    panel
        .test
        .is_some_and(|test| test.significance.adjusted < SIGNIFICANT)
}

fn label(panel: &Panel, group: &MedianGroup) -> String {
    [&panel.metric, &group.group]
        .into_iter()
        .chain(&panel.values)
        .join(", ")
}
