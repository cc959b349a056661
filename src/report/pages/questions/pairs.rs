//! Ratios from the issues that measure two values of a field side by side.

use super::medians::CHARTED_ROWS;
use super::writer::{Breakdown, Strength, Writer};
use crate::domain::answers::{Finding, Pairs};
use crate::report::chart::{Bars, Of};
use crate::report::exhibit::Exhibit;
use crate::report::table::Table;
use crate::report::text::capitalised;
use crate::{cells, say};

impl Writer<'_> {
    pub(super) fn pairs(&mut self, finding: &Finding, pairs: &Pairs) -> Breakdown {
        let language = self.language;
        let (by, on) = (
            self.name(&pairs.by),
            language.list(pairs.on.iter().map(|field| self.name(field))),
        );
        let (mut rows, mut charted, mut points) = (Vec::new(), Vec::new(), Vec::new());
        for row in &pairs.rows {
            let (metric, name) = (
                capitalised(&self.name(&row.metric)),
                format!("{} ÷ {}", row.ratios.group, row.against),
            );
            let (n, median) = self.median(finding, &row.ratios, &format!("{}, {name}", row.metric));
            if row.ratios.median.is_some() {
                points.push(row.ratios.points.clone());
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
                let (mut group, against) = (row.ratios.group.clone(), &row.against);
                if self.record.protocol.analysis.bands.contains_key(&pairs.by) {
                    group += &format!(" {by}");
                }
                (
                    Strength::Direct,
                    say!(
                        language,
                        "Side by side, {group} has {ratio} times the {metric} of {against}",
                        "Lado a lado, {group} tem {ratio} vezes o valor de {against} em {metric}"
                    ),
                )
            }
            None if charted.is_empty() => (
                Strength::TooFew,
                say!(
                    language,
                    "Too few issues compare two values of {by} side by side",
                    "Poucas issues comparam dois valores de {by} lado a lado"
                ),
            ),
            None => (
                Strength::NoDifference,
                say!(
                    language,
                    "Side by side, no two values of {by} clearly differ",
                    "Lado a lado, nenhum par de valores de {by} difere claramente"
                ),
            ),
        };
        let mut exhibit = Exhibit::new(&finding.name, &headline.1, table);
        if charted.is_empty() {
            exhibit =
                exhibit.folded(language.pick("The pairs that there are", "Os pares existentes"));
        } else {
            let dots = Bars::of(3, finding.labels)
                .grouped_by(1)
                .noted(2)
                .among(points)
                .logarithmic()
                .first(CHARTED_ROWS);
            let dots = dots.against(1.0, language.pick("No difference", "Sem diferença"));
            exhibit = exhibit
                .legend(self.dot_legend())
                .chart(Of(Table::new(["", "", "", ratio], charted), dots));
        }
        let shown = say!(
            language,
            "Median ratio between two values of {by} that one issue measures with the same {on}, with 95% bootstrap intervals that are not corrected for their number.",
            "Razão mediana entre dois valores de {by} que uma issue mede sem mudar {on}, com intervalos bootstrap de 95%, sem correção para comparações múltiplas."
        );
        let heading = say!(
            language,
            "By {by}, paired within an issue",
            "Por {by}, em pares dentro de uma issue"
        );
        let exhibits = vec![self.exhibit(finding, exhibit, &shown)];
        Breakdown::new(heading, headline, finding, exhibits)
    }
}
