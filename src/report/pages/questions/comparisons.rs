//! How measurements differ between the values of a field, across issues.

use itertools::Itertools;

use super::correction_name;
use super::medians::{differs, label};
use super::writer::{Breakdown, Strength, Writer};
use crate::domain::answers::{Comparisons, Finding};
use crate::report::exhibit::Exhibit;
use crate::report::table::{Cell, Table, Unit};
use crate::report::text::capitalised;
use crate::{cells, say};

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
            "" => say!(language, "across issues", "entre issues"),
            _ => say!(language, "at equal {within}", "controlando por {within}"),
        };
        let mut exhibits = Vec::new();
        if finding.without.is_none() {
            let metrics = comparisons.panels.chunk_by(|a, b| a.metric == b.metric);
            let by_evidence = metrics.sorted_by_key(|panels| {
                (
                    !panels.iter().any(differs),
                    !panels.iter().any(|p| p.test.is_some()),
                    std::cmp::Reverse(panels.iter().map(|p| p.n.n).sum::<usize>()),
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
            .map(|panel| self.name(&panel.metric))
            .dedup()
            .collect_vec();
        let (same, different) = match within.is_empty() {
            true => (Strength::NoPooledDifference, Strength::PooledDifference),
            false => (Strength::NoDifference, Strength::Difference),
        };
        // With nothing to test, single values are still something to show.
        let too_few = match exhibits.first().and_then(|first| first.chart.as_ref()) {
            Some(_) if within.is_empty() => Strength::SingleValues,
            _ => Strength::TooFew,
        };
        let headline = match differing.as_slice() {
            [] if tests == 0 => (
                too_few,
                say!(
                    language,
                    "Too few measurements to compare by {by} {scope}",
                    "Poucas medições para comparar por {by}, {scope}"
                ),
            ),
            [] => (
                same,
                say!(
                    language,
                    "No measurement clearly differs by {by} {scope}",
                    "Nenhuma medição difere claramente por {by}, {scope}"
                ),
            ),
            [_] => {
                let metric = capitalised(&language.list(differing));
                (
                    different,
                    say!(
                        language,
                        "{metric} differs by {by} {scope}",
                        "{metric} difere por {by}, {scope}"
                    ),
                )
            }
            _ => {
                let metrics = capitalised(&language.list(differing));
                (
                    different,
                    say!(
                        language,
                        "{metrics} differ by {by} {scope}",
                        "{metrics} diferem por {by}, {scope}"
                    ),
                )
            }
        };
        let heading = say!(language, "By {by}, {scope}", "Por {by}, {scope}");
        Breakdown::new(heading, headline, finding, exhibits)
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
}
