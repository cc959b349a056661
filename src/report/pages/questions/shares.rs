//! How issues divide among the values of a field.

use itertools::Itertools;

use super::{Breakdown, Writer, notes};
use crate::domain::answers::{Figures, Finding, ShareGroup, ShareRow, Shares};
use crate::domain::estimate::Estimate;
use crate::report::chart::{Bars, Heat, Of, Panels};
use crate::report::exhibit::Exhibit;
use crate::report::table::{Cell, Table};
use crate::report::text::{Text, capitalised};
use crate::{cells, say, text};

const CHARTED_VALUES: usize = 12;
const CHARTED_GROUPS: usize = 25;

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
            .filter_map(|finding| Some((self.leader(finding)?, finding.labels)));
        let (headline, labels) = headlines
            .next()
            .unwrap_or_else(|| (self.no_shares(), findings[0].labels));
        Breakdown {
            heading: self.language.pick("Overall", "Geral").to_owned(),
            headline: (2, headline),
            labels,
            exhibits,
        }
    }

    pub(super) fn grouped_shares(&mut self, finding: &Finding, shares: &Shares) -> Breakdown {
        let language = self.language;
        let field = shares.by.as_deref().unwrap_or_default();
        let (of, by) = (self.name(&shares.of), self.name(field));
        let named = |group: &ShareGroup| group.group.clone().unwrap_or_default();

        let (mut rows, mut pivot) = (Vec::new(), Vec::new());
        for group in &shares.groups {
            let n = self.count(finding, &group.n, &named(group));
            let mut marks = Vec::new();
            for row in &group.rows {
                let (count, share) =
                    self.share(finding, row, &format!("{}, {}", named(group), row.value));
                let powered = Cell::share(row.powered);
                rows.push(cells![
                    named(group),
                    &row.value,
                    count,
                    n.clone(),
                    share.clone(),
                    powered
                ]);
                marks.push(share);
            }
            marks.truncate(CHARTED_VALUES);
            pivot.push((group, marks));
        }
        let (of_column, by_column) = (self.column(&shares.of), self.column(field));
        let columns = [
            &by_column,
            &of_column,
            "Issues",
            "n",
            self.share_column(),
            self.powered_column(),
        ];
        let table = Table::new(columns, rows).without_empty_columns();

        let leaders = shares
            .groups
            .iter()
            .filter_map(|group| match ranked(group).as_slice() {
                [] => None,
                [(_, first), (_, second), ..] if first.value == second.value => Some(None),
                [(value, _), ..] => Some(Some(*value)),
            });
        let leaders = leaders.collect_vec();
        let counts = leaders.iter().flatten().counts();
        let commonest = counts
            .into_iter()
            .min_by_key(|&(value, count)| (std::cmp::Reverse(count), value));
        let title = match (commonest, leaders.len()) {
            (_, 0) => self.no_shares(),
            (Some((value, count)), groups) if count == groups && groups > 1 => {
                say!(
                    language,
                    "{value} leads whatever the {by}",
                    "{value} lidera em todos os grupos de {by}"
                )
            }
            (Some((value, count)), groups) if 2 * count > groups && groups > 1 => {
                say!(
                    language,
                    "By {by}, {value} leads in {count} of {groups} groups",
                    "Por {by}, {value} lidera em {count} de {groups} grupos"
                )
            }
            (_, 1) => say!(
                language,
                "Only one {by} has enough issues for shares",
                "Só um grupo de {by} tem issues suficientes"
            ),
            _ => say!(
                language,
                "By {by}, no {of} leads in most groups",
                "Por {by}, nenhum valor de {of} lidera na maioria dos grupos"
            ),
        };
        let title = capitalised(&title);

        let values = shares.groups.iter().take(1).flat_map(|group| &group.rows);
        let columns = [by_column]
            .into_iter()
            .chain(values.take(CHARTED_VALUES).map(|row| row.value.clone()));
        let exhibit = Exhibit::new(&finding.name, &title, table);
        let least = self.record.protocol.analysis.min_cases;
        let has_shares =
            |(_, marks): &(_, Vec<Cell>)| marks.iter().any(|mark| mark.quantity().is_some());
        let mut shown = say!(
            language,
            "Share of each {of}, by {by}. A group needs {least} issues.",
            "Proporção de cada valor de {of}, por {by}. Um grupo precisa de {least} issues."
        );
        let exhibit = if leaders.is_empty() {
            exhibit.folded(format!("{}: {title}", self.labels(finding.labels)))
        } else if matches!(field, "quarter" | "year") && leaders.len() > 2 {
            shown += language.pick(
                " Bands are 95% intervals.",
                " As faixas são intervalos de 95%.",
            );
            pivot.sort_by_key(|(group, _)| named(group));
            let (first, last) = (
                pivot.iter().position(has_shares),
                pivot.iter().rposition(has_shares),
            );
            let dated = pivot.drain(first.unwrap_or(0)..=last.unwrap_or(0));
            let rows = dated.map(|(group, marks)| (named(group), marks));
            exhibit.chart(Of(
                Table::new(columns, super::super::every_period(rows)),
                Panels(finding.labels.into()),
            ))
        } else {
            shown += language.pick(
                " Intervals are with the numbers.",
                " Os intervalos estão junto aos números.",
            );
            pivot.retain(has_shares);
            pivot.sort_by_key(|(group, _)| std::cmp::Reverse(group.n.n));
            if pivot.len() > CHARTED_GROUPS {
                shown += &say!(
                    language,
                    " The {CHARTED_GROUPS} largest groups.",
                    " Os {CHARTED_GROUPS} maiores grupos."
                );
            }
            let rows = pivot
                .into_iter()
                .take(CHARTED_GROUPS)
                .map(|(group, marks)| {
                    [
                        cells![format!("{} ({})", named(group), language.count(group.n.n))],
                        marks,
                    ]
                    .concat()
                });
            exhibit.chart(Of(Table::new(columns, rows), Heat(finding.labels.into())))
        };
        Breakdown {
            heading: say!(language, "By {by}", "Por {by}"),
            exhibits: vec![self.exhibit(finding, exhibit, &shown)],
            headline: (0, title),
            labels: finding.labels,
        }
    }

    fn side_by_side(&mut self, variants: &[(&Finding, &Shares, &ShareGroup)]) -> Exhibit {
        let language = self.language;
        let (first, shares, _) = variants[0];
        let values = variants.iter().flat_map(|(_, _, group)| &group.rows);
        let values = values.map(|row| &row.value).unique().collect_vec();
        let mut columns = vec![self.column(&shares.of)];
        let mut rows = values.iter().map(|&value| cells![value]).collect_vec();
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
            sizes.push(text![labels, ": n = ", n, "."]);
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
    fn share(&mut self, finding: &Finding, row: &ShareRow, what: &str) -> (Cell, Cell) {
        let count = self.count(finding, &row.count, what);
        let share = Cell::share(row.share).linked_as(&count);
        (count, self.or_too_few(share))
    }

    /// Names one value as the commonest only where its interval clears the next one's.
    fn leader(&self, finding: &Finding) -> Option<String> {
        let Figures::Shares(shares) = &finding.figures else {
            return None;
        };
        let (language, of) = (self.language, self.name(&shares.of));
        let ranking = ranked(shares.groups.first()?);
        let (first, top) = *ranking.first()?;
        let share = language.percent(top.value);
        Some(capitalised(
            &match ranking.get(1).filter(|(_, next)| next.high >= top.low) {
                Some((second, next)) => {
                    let next = language.percent(next.value);
                    say!(
                        language,
                        "{first} and {second} lead, with {share} and {next} of the issues",
                        "{first} e {second} lideram, com {share} e {next} das issues"
                    )
                }
                None => say!(
                    language,
                    "{first} is the commonest {of}, in {share} of the issues",
                    "{first} é o valor mais comum de {of}, em {share} das issues"
                ),
            },
        ))
    }

    fn no_shares(&self) -> String {
        say!(
            self.language,
            "Too few issues for shares",
            "Poucas issues para calcular proporções"
        )
    }

    fn share_column(&self) -> &'static str {
        self.language.pick("Share (95% CI)", "Proporção (IC 95%)")
    }

    fn powered_column(&self) -> &'static str {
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
