//! The shares of a field's values in each group of another field.

use itertools::Itertools;

use super::shares::CHARTED_VALUES;
use super::writer::{Breakdown, Strength, Writer};
use crate::domain::answers::{Figures, Finding, ShareGroup, Shares};
use crate::report::chart::{Heat, Of, Panels};
use crate::report::exhibit::Exhibit;
use crate::report::pages::every_period;
use crate::report::table::{Cell, Table};
use crate::report::text::capitalised;
use crate::{cells, say};

const CHARTED_GROUPS: usize = 20;

impl Writer<'_> {
    pub(super) fn grouped_shares(
        &mut self,
        finding: &Finding,
        shares: &Shares,
        first: &Finding,
    ) -> Breakdown {
        let language = self.language;
        let field = shares.by.as_deref().unwrap_or_default();
        let (of, by) = (self.name(&shares.of), self.name(field));
        let charted = match &first.figures {
            Figures::Shares(first) => values(first).chain(values(shares)),
            _ => values(shares).chain(values(shares)),
        };
        let charted = charted.unique().take(CHARTED_VALUES).collect_vec();

        let (mut rows, mut pivot) = (Vec::new(), Vec::new());
        for group in &shares.groups {
            let n = self.count(finding, &group.n, name(group));
            let mut marks = vec![Cell::Empty; charted.len()];
            for row in &group.rows {
                let (count, share) =
                    self.share(finding, row, &format!("{}, {}", name(group), row.value));
                if let Some(column) = charted.iter().position(|value| *value == row.value) {
                    marks[column] = share.clone();
                }
                rows.push(cells![
                    name(group),
                    &row.value,
                    count,
                    n.clone(),
                    share,
                    Cell::share(row.powered)
                ]);
            }
            if marks.iter().any(|mark| mark.quantity().is_some()) {
                pivot.push((group, marks));
            }
        }
        let (by_column, of_column) = (self.column(field), self.column(&shares.of));
        let share = language.pick("Share (95% CI)", "Proporção (IC 95%)");
        let columns = [
            &*by_column,
            &of_column,
            "Issues",
            "n",
            share,
            self.powered_column(),
        ];
        let headline = self.widest_contrast(shares, field);
        let exhibit = Exhibit::new(
            &finding.name,
            &headline.1,
            Table::new(columns, rows).without_empty_columns(),
        );

        let least = self.record.protocol.analysis.min_cases;
        let mut shown = say!(
            language,
            "Share of each {of}, by {by}, with 95% intervals. A group needs {least} issues.",
            "Proporção de cada valor de {of}, por {by}, com intervalos de 95%. Um grupo precisa de {least} issues."
        );
        if headline.0 == Strength::PooledDifference {
            shown += language.pick(
                " The headline names the widest gap, and is not a test.",
                " O título cita a maior diferença e não é um teste.",
            );
        }
        let columns = [&*by_column].into_iter().chain(
            charted
                .into_iter()
                .map(|value| self.record.quote(value, language)),
        );
        let exhibit = if pivot.is_empty() {
            exhibit.folded(self.labels(finding.labels))
        } else if matches!(field, "quarter" | "year") && pivot.len() > 2 {
            let periods = pivot
                .into_iter()
                .map(|(group, marks)| (name(group).to_owned(), marks));
            let periods = every_period(periods.sorted_by(|a, b| a.0.cmp(&b.0)));
            let gaps = periods.iter().any(|row| row.len() == 1).then(|| {
                language.pick(
                    "A gap is a period with too few.",
                    "Uma lacuna é um período com poucas.",
                )
            });
            exhibit.legend(gaps.unwrap_or_default()).chart(Of(
                Table::new(columns, periods),
                Panels(finding.labels.into()),
            ))
        } else {
            let exhibit = match pivot.len() > CHARTED_GROUPS {
                true => exhibit.legend(&say!(
                    language,
                    "The {CHARTED_GROUPS} largest groups are drawn.",
                    "Aparecem os {CHARTED_GROUPS} maiores grupos."
                )),
                false => exhibit,
            };
            pivot.sort_by_key(|(group, _)| std::cmp::Reverse(group.n.n));
            let rows = pivot
                .into_iter()
                .take(CHARTED_GROUPS)
                .map(|(group, marks)| {
                    let label = format!(
                        "{} ({})",
                        self.record.quote(name(group), language),
                        language.count(group.n.n)
                    );
                    [cells![label], marks].concat()
                });
            exhibit.chart(Of(Table::new(columns, rows), Heat(finding.labels.into())))
        };
        let exhibit = shares
            .powered_by
            .into_iter()
            .fold(self.exhibit(finding, exhibit, &shown), Exhibit::basis);
        Breakdown::new(
            say!(language, "By {by}", "Por {by}"),
            headline,
            finding,
            vec![exhibit],
        )
    }

    /// The value whose intervals lie furthest apart in two groups, if any two do not overlap.
    fn widest_contrast(&self, shares: &Shares, field: &str) -> (Strength, String) {
        let (language, by) = (self.language, self.name(field));
        // A group that stands for "not stated" makes a poor headline.
        let unstated = self
            .record
            .protocol
            .filter
            .classifier(field)
            .map(|classifier| &classifier.default);
        let doubtful = self
            .record
            .protocol
            .analysis
            .without
            .as_ref()
            .filter(|without| without.field == field || Some(&without.value) == unstated);
        let groups = shares
            .groups
            .iter()
            .filter(|group| doubtful.is_none_or(|without| without.value != name(group)));
        let contrasts = values(shares).enumerate().filter_map(|(index, value)| {
            let estimates = groups
                .clone()
                .filter_map(|group| Some((name(group), group.rows.get(index)?.share?)))
                .collect_vec();
            let lowest = *estimates
                .iter()
                .min_by(|a, b| a.1.high.total_cmp(&b.1.high))?;
            let highest = *estimates
                .iter()
                .max_by(|a, b| a.1.low.total_cmp(&b.1.low))?;
            (estimates.len() > 1).then_some((highest.1.low - lowest.1.high, value, lowest, highest))
        });
        match contrasts.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((gap, value, (few, low), (many, high))) if gap > 0.0 => {
                let [value, few, many] =
                    [value, few, many].map(|text| self.record.quote(text, language));
                let (value, low, high) = (
                    capitalised(value),
                    language.percent(low.value),
                    language.percent(high.value),
                );
                (
                    Strength::PooledDifference,
                    say!(
                        language,
                        "{value} makes up {high} of the issues for {many}, against {low} for {few}",
                        "{value} responde por {high} das issues em {many}, contra {low} em {few}"
                    ),
                )
            }
            Some(_) => (
                Strength::NoPooledDifference,
                say!(
                    language,
                    "No share differs clearly by {by}",
                    "Nenhuma proporção difere claramente por {by}"
                ),
            ),
            None => (
                Strength::TooFew,
                say!(
                    language,
                    "Too few issues to compare shares by {by}",
                    "Poucas issues para comparar proporções por {by}"
                ),
            ),
        }
    }
}

fn name(group: &ShareGroup) -> &str {
    group.group.as_deref().unwrap_or_default()
}

fn values(shares: &Shares) -> impl Iterator<Item = &str> {
    let rows = shares.groups.iter().take(1).flat_map(|group| &group.rows);
    rows.map(|row| row.value.as_str())
}
