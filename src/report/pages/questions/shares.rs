//! How issues divide among the values of a field.

use itertools::Itertools;

use super::notes;
use super::writer::{Breakdown, Strength, Writer};
use crate::domain::answers::{Figures, Finding, ShareGroup, ShareRow, Shares};
use crate::domain::estimate::Estimate;
use crate::report::chart::Bars;
use crate::report::exhibit::Exhibit;
use crate::report::table::{Cell, Table};
use crate::report::text::{Text, capitalised};
use crate::{cells, say, text};

pub const CHARTED_VALUES: usize = 12;

impl Writer<'_> {
    /// One figure over all issues and one without some, each with the kinds of label side by side.
    pub(super) fn overall_shares(&mut self, findings: &[Finding]) -> Breakdown {
        let mut exhibits = Vec::new();
        for is_without in [false, true] {
            let variants = findings
                .iter()
                .filter(|f| f.without.is_some() == is_without);
            let variants = variants.filter_map(|finding| match &finding.figures {
                Figures::Shares(shares) => Some((finding, shares, shares.groups.first()?)),
                _ => None,
            });
            let variants = variants.collect_vec();
            if !variants.is_empty() {
                exhibits.push(self.side_by_side(&variants));
            }
        }
        // A human sample that is still too small leaves the headline to the rules.
        let mut headlines = findings
            .iter()
            .filter_map(|finding| Some((self.leader(finding)?, finding)));
        let (headline, finding) = headlines
            .next()
            .unwrap_or_else(|| (self.no_shares(), &findings[0]));
        let heading = self.language.pick("Overall", "Geral").to_owned();
        Breakdown::new(heading, (Strength::Direct, headline), finding, exhibits)
    }

    fn side_by_side(&mut self, variants: &[(&Finding, &Shares, &ShareGroup)]) -> Exhibit {
        let language = self.language;
        let (first, shares, _) = variants[0];
        let values = variants.iter().flat_map(|(_, _, group)| &group.rows);
        let values = values.map(|row| &row.value).unique().collect_vec();
        let mut columns = vec![self.column(&shares.of)];
        let mut rows = values
            .iter()
            .map(|&value| cells![self.record.quote(value, language)])
            .collect_vec();
        let (mut bars, mut sizes) = (Bars::default().first(CHARTED_VALUES), Vec::new());
        for &(finding, shares, group) in variants {
            let labels = self.labels(finding.labels);
            bars = bars.and(columns.len() + 1, finding.labels);
            columns.extend([format!("{labels}, issues"), labels.to_owned()]);
            if shares.powered_by.is_some() {
                bars = bars.and(columns.len(), finding.labels);
                columns.push(self.powered_column().to_owned());
            }
            for (cells, &value) in rows.iter_mut().zip(&values) {
                let row = group.rows.iter().find(|row| row.value == *value);
                let (count, share) = row
                    .map(|row| self.share(finding, row, value))
                    .unwrap_or_default();
                cells.extend([count, share]);
                cells.extend(
                    shares
                        .powered_by
                        .map(|_| Cell::share(row.and_then(|row| row.powered))),
                );
            }
            let n = self.count(finding, &finding.n, "all").text(language);
            sizes.push(text![labels, ": n\u{a0}=\u{a0}", n, "."]);
        }
        let leader = variants
            .iter()
            .find_map(|(finding, ..)| self.leader(finding));
        let leader = leader.unwrap_or_else(|| self.no_shares());
        let (id, title) = match self.without(first) {
            Some(without) => (
                format!("{}-without", first.breakdown),
                format!("{without}: {leader}"),
            ),
            None => (first.breakdown.clone(), leader),
        };
        let of = self.name(&shares.of);
        let shown = say!(
            language,
            "Share of issues by {of}, with 95% intervals.",
            "Proporção de issues por {of}, com intervalos de 95%."
        );
        let remarks = notes(
            variants.iter().flat_map(|(finding, ..)| &finding.notes),
            language,
        );
        let note = Text::join([shown.into(), Text::join(sizes, " "), remarks.into()], " ");
        let exhibit = Exhibit::new(&id, title, Table::new(columns, rows))
            .note(note)
            .chart(bars);
        let kinds = variants
            .iter()
            .flat_map(|(finding, shares, _)| [Some(finding.labels), shares.powered_by]);
        kinds.flatten().fold(exhibit, Exhibit::basis)
    }

    /// The row's count and its share, both linked to its issues.
    pub(super) fn share(&mut self, finding: &Finding, row: &ShareRow, what: &str) -> (Cell, Cell) {
        let count = self.count(finding, &row.count, what);
        let share = Cell::share(row.share).linked_as(&count);
        (count, self.or_too_few(share))
    }

    /// Names the commonest value together with those whose intervals reach its own.
    fn leader(&self, finding: &Finding) -> Option<String> {
        let Figures::Shares(shares) = &finding.figures else {
            return None;
        };
        let (language, of) = (self.language, self.name(&shares.of));
        let mut leaders = ranked(shares.groups.first()?);
        let least = leaders.first()?.1.low;
        leaders.retain(|(_, share)| share.high >= least && share.value > 0.0);
        let names = language.list(
            leaders
                .iter()
                .map(|(value, _)| self.record.quote(value, language)),
        );
        let shares = language.list(
            leaders
                .iter()
                .map(|(_, share)| language.percent(share.value)),
        );
        Some(capitalised(&match leaders.len() {
            1 => say!(
                language,
                "{names} is the commonest {of}, in {shares} of the issues",
                "{names} é o valor mais comum de {of}, em {shares} das issues"
            ),
            2 | 3 => say!(
                language,
                "{names} lead, with {shares} of the issues",
                "{names} lideram, com {shares} das issues"
            ),
            _ => say!(
                language,
                "No {of} clearly leads",
                "Nenhum valor de {of} lidera claramente"
            ),
        }))
    }

    pub(super) fn no_shares(&self) -> String {
        say!(
            self.language,
            "Too few issues for shares",
            "Poucas issues para calcular proporções"
        )
    }

    pub(super) fn powered_column(&self) -> &'static str {
        self.language
            .pick("Prediction-powered", "Assistida por predição")
    }
}

/// The values that have a share, the largest first.
fn ranked(group: &ShareGroup) -> Vec<(&str, Estimate)> {
    let shares = group
        .rows
        .iter()
        .filter_map(|row| Some((row.value.as_str(), row.share?)));
    shares
        .sorted_by(|a, b| b.1.value.total_cmp(&a.1.value))
        .collect()
}
