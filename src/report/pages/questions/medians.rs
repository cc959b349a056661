//! The figure of one kind of measurement: each issue's value, and each group's median.

use itertools::Itertools;

use super::correction_name;
use super::writer::{SIGNIFICANT, Writer};
use crate::domain::answers::{Comparisons, Finding, MedianGroup, Panel};
use crate::report::chart::{Bars, Of};
use crate::report::exhibit::Exhibit;
use crate::report::table::{Cell, Table, Unit};
use crate::report::text::capitalised;
use crate::{cells, say};

pub const CHARTED_ROWS: usize = 24;
/// Values that span a larger ratio get a logarithmic axis.
const LINEAR_SPAN: f64 = 40.0;

impl Writer<'_> {
    /// Draws the panels that have two medians to compare. Without any, a pooled measurement of
    /// enough issues still shows its single values.
    pub(super) fn medians_figure(
        &mut self,
        finding: &Finding,
        comparisons: &Comparisons,
        panels: &[Panel],
    ) -> Option<Exhibit> {
        let language = self.language;
        let least = self.record.protocol.analysis.min_cases;
        let (mut rows, mut charted, mut points) = (Vec::new(), Vec::new(), Vec::new());
        for panel in panels {
            let mut groups = panel
                .groups
                .iter()
                .filter(|group| group.median.is_some())
                .collect_vec();
            if groups.len() < 2 {
                let is_shown = comparisons.within.is_empty() && panel.n.n >= least;
                groups = panel.groups.iter().filter(|_| is_shown).collect();
            }
            let heading = self.panel_heading(comparisons, panel);
            for group in groups {
                let (n, median) = self.median(finding, group, &label(panel, group));
                rows.push(cells![&group.group, &heading, n, median.clone()]);
                charted.push(cells![
                    &group.group,
                    &heading,
                    language.issues(group.n.n),
                    median
                ]);
                points.push(group.points.clone());
            }
        }
        let (low, high) = points
            .iter()
            .flatten()
            .copied()
            .minmax_by(f64::total_cmp)
            .into_option()?;
        let (measured, correction) = (
            self.column(&panels[0].metric),
            correction_name(comparisons.correction),
        );
        let mut shown = say!(
            language,
            "{measured}: medians of {least} or more issues, with 95% bootstrap intervals.",
            "{measured}: medianas de {least} ou mais issues, com intervalos bootstrap de 95%."
        );
        let is_tested = panels.iter().any(|panel| panel.test.is_some());
        if is_tested {
            shown += &say!(
                language,
                " Kruskal-Wallis p with {correction} correction.",
                " p de Kruskal-Wallis com correção de {correction}."
            );
        }
        let mut dots = Bars::of(3, finding.labels)
            .grouped_by(1)
            .noted(2)
            .among(points)
            .first(CHARTED_ROWS);
        let mut legend = self.dot_legend().to_owned();
        if low > 0.0 && high / low > LINEAR_SPAN {
            dots = dots.logarithmic();
            legend += language.pick(" Logarithmic axis.", " Eixo logarítmico.");
        }
        let (metric, by) = (
            capitalised(&self.name(&panels[0].metric)),
            self.name(&comparisons.by),
        );
        let title = match (
            panels.iter().filter(|panel| differs(panel)).count(),
            panels.iter().filter(|panel| panel.test.is_some()).count(),
        ) {
            (_, 0) => say!(
                language,
                "{metric} by {by}: too few for a test",
                "{metric} por {by}: poucos casos para um teste"
            ),
            (0, _) => say!(
                language,
                "{metric} shows no clear difference by {by}",
                "{metric} não mostra diferença clara por {by}"
            ),
            (_, 1) => say!(
                language,
                "{metric} differs by {by}",
                "{metric} difere por {by}"
            ),
            (found, tests) => say!(
                language,
                "{metric} differs by {by} in {found} of {tests} strata",
                "{metric} difere por {by} em {found} de {tests} estratos"
            ),
        };
        let columns = [
            &*self.column(&comparisons.by),
            language.pick("Stratum", "Estrato"),
            "Issues",
            self.median_column(),
        ];
        let id = format!("{}-{}", finding.name, panels[0].metric);
        let exhibit = Exhibit::new(&id, title, Table::new(columns, rows))
            .legend(&legend)
            .chart(Of(Table::new(columns, charted), dots));
        Some(self.noted(finding, exhibit, shown.into()))
    }

    /// What the panel holds constant, and its test.
    fn panel_heading(&self, comparisons: &Comparisons, panel: &Panel) -> String {
        let named = comparisons.within.iter().zip(&panel.values);
        let named = named.map(|(field, value)| format!("{}: {value}", self.column(field)));
        let p = panel.test.map(|test| {
            Cell::of(Unit::PValue, test.significance.adjusted, None).plain(self.language)
        });
        let outcome = match p {
            Some(p) => Some(
                p.strip_prefix('<')
                    .map_or(format!("p = {p}"), |bound| format!("p < {bound}")),
            ),
            None if comparisons.within.is_empty() => None,
            None => Some(say!(self.language, "no test", "sem teste")),
        };
        named.chain(outcome).join(" · ")
    }

    /// The group's count and its median, both linked to its issues.
    pub(super) fn median(
        &mut self,
        finding: &Finding,
        group: &MedianGroup,
        what: &str,
    ) -> (Cell, Cell) {
        let n = self.count(finding, &group.n, what);
        let median = Cell::from(group.median.map(|median| median.estimate)).linked_as(&n);
        (n, self.or_too_few(median))
    }

    pub(super) fn dot_legend(&self) -> &'static str {
        self.language.pick(
            "A small dot is one issue.",
            "Cada ponto pequeno é uma issue.",
        )
    }

    pub(super) fn measurement(&self) -> &'static str {
        self.language.pick("Measurement", "Medição")
    }

    pub(super) fn median_column(&self) -> &'static str {
        self.language.pick("Median (95% CI)", "Mediana (IC 95%)")
    }
}

pub(super) fn differs(panel: &Panel) -> bool {
    panel
        .test
        .is_some_and(|test| test.significance.adjusted < SIGNIFICANT)
}

pub(super) fn label(panel: &Panel, group: &MedianGroup) -> String {
    [&panel.metric, &group.group]
        .into_iter()
        .chain(&panel.values)
        .join(", ")
}
