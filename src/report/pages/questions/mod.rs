//! One page per research question.

mod comparisons;
mod rates;
mod shares;

use itertools::Itertools;

use crate::domain::answers::{Answer, Count, Figures, Finding, IssueSet, Note};
use crate::domain::issue::IssueKey;
use crate::domain::protocol::analysis::{Correction, Question};
use crate::domain::rater::RaterKind;
use crate::report::Record;
use crate::report::exhibit::Exhibit;
use crate::report::language::Language;
use crate::report::links::Selection;
use crate::report::page::Page;
use crate::report::site::Site;
use crate::report::table::Cell;
use crate::report::text::{Text, capitalised, slug};
use crate::{say, text};

/// A corrected p-value below this is called a difference.
const SIGNIFICANT: f64 = 0.05;

/// A question's answer in short, for the overview and the study report.
pub struct Summary {
    pub headline: String,
    pub labels: RaterKind,
    exhibit: Option<Exhibit>,
    /// The headlines of the other breakdowns.
    pub others: Vec<Text>,
}

/// Words and links the findings of one question.
struct Writer<'a> {
    record: &'a Record<'a>,
    site: &'a mut Site,
    language: Language,
    question: &'a Question,
}

/// What the findings of one breakdown show.
struct Breakdown {
    heading: String,
    /// The finding in one sentence, with how much it should count in choosing the question's.
    headline: (u8, String),
    labels: RaterKind,
    /// The first is the one to show if there is room for one only.
    exhibits: Vec<Exhibit>,
}

pub fn page_name(question: &Question) -> String {
    format!("question-{}", slug(&question.id))
}

/// The question's title and text in `language`, or as the protocol has them.
pub fn wording(question: &Question, language: Language) -> (&str, &str) {
    match question.translations.get(language.tag()) {
        Some(wording) => (&wording.title, &wording.text),
        None => (&question.title, &question.text),
    }
}

pub fn page(record: &Record, question: &Question, site: &mut Site) -> Page {
    let label = format!("{} · {}", question.id, question.title);
    let mut page = Page::new(&page_name(question), &label);
    page.lede = (&question.text).into();
    let Some(answer) = record.answer(question) else {
        page.pending("The answer", record.standing("analysis"));
        return page;
    };
    let language = Language::English;
    let mut writer = Writer {
        record,
        site,
        language,
        question,
    };
    writer.offer_numbers(answer);
    let breakdowns = writer.breakdowns(answer);
    if let Some(lead) = lead(&breakdowns) {
        let lead = &breakdowns[lead];
        page.headline.clone_from(&lead.headline.1);
        page.lede = text![&question.text, " ", lead.labels];
    }
    if !answer.notes.is_empty() {
        page.caution(notes(&answer.notes, language));
    }
    if answer.notes.contains(&Note::NoHumanLabels) {
        page.pending("Human labels", record.standing("labelling"));
    }
    for (index, breakdown) in breakdowns.into_iter().enumerate() {
        if index > 0 || question.share.is_none() {
            page.heading(breakdown.heading);
        }
        if breakdown
            .exhibits
            .iter()
            .all(|exhibit| exhibit.table.rows.is_empty())
        {
            page.paragraph(format!("{}.", breakdown.headline.1));
        }
        breakdown
            .exhibits
            .into_iter()
            .for_each(|exhibit| page.show(exhibit));
    }
    page
}

pub fn summary(
    record: &Record,
    question: &Question,
    site: &mut Site,
    language: Language,
) -> Option<Summary> {
    let mut breakdowns = Writer {
        record,
        site,
        language,
        question,
    }
    .breakdowns(record.answer(question)?);
    let lead = breakdowns.remove(lead(&breakdowns)?);
    let others = breakdowns
        .iter()
        .map(|other| text![&other.headline.1, ". ", other.labels]);
    Some(Summary {
        others: others.collect(),
        headline: lead.headline.1,
        labels: lead.labels,
        exhibit: lead.exhibits.into_iter().next(),
    })
}

/// The first of the breakdowns with the weightiest headline.
fn lead(breakdowns: &[Breakdown]) -> Option<usize> {
    breakdowns
        .iter()
        .position_min_by_key(|breakdown| std::cmp::Reverse(breakdown.headline.0))
}

/// Selects the issues of `count`, which the explorer calls `label` if it must list them.
pub fn selection(count: &Count, label: &str, site: &mut Site) -> Selection {
    match &count.issues {
        IssueSet::Where(conditions) => conditions.iter().fold(Selection::all(), |selection, c| {
            if c.negated {
                selection.without(&c.field, &c.value)
            } else {
                selection.with(&c.field, &c.value)
            }
        }),
        IssueSet::Keys(keys) => {
            let keys = keys.iter().flat_map(|(repo, numbers)| {
                numbers.iter().map(|&number| IssueKey {
                    repo: repo.clone(),
                    number,
                })
            });
            site.set(label, keys)
        }
    }
}

pub fn count_cell(count: &Count, label: &str, site: &mut Site) -> Cell {
    Cell::count(count.n, selection(count, label, site).href())
}

pub fn notes<'a>(notes: impl IntoIterator<Item = &'a Note>, language: Language) -> String {
    let worded = |note: &Note| language.pick(note.to_string(), portuguese(note));
    notes.into_iter().map(worded).unique().join(" ")
}

fn portuguese(note: &Note) -> String {
    let language = Language::Portuguese;
    match note {
        Note::NoHumanLabels => {
            "Ainda não há rótulos humanos: estes números dependem apenas das regras.".to_owned()
        }
        Note::NeedsHumanLabels { field } => {
            format!("Só os anotadores rotulam {field}; sua tabela exige rótulos humanos.")
        }
        Note::Sample {
            round,
            drawn,
            decided,
        } if decided < drawn => {
            format!(
                "Provisório: na rodada {round}, há decisão para {} de {}.",
                language.count(*decided),
                language.issues(*drawn)
            )
        }
        Note::Sample { round, drawn, .. } => format!(
            "Com base em {} da rodada {round}, com ponderação pelo desenho amostral.",
            language.issues(*drawn)
        ),
        Note::Unrepresented { issues } => format!(
            "Ficam de fora os estratos sem decisão: {} da população.",
            language.issues(*issues)
        ),
        Note::NotPowered { .. } => {
            "Não foi possível calcular a estimativa assistida por predição.".to_owned()
        }
        Note::Searched { repositories } => format!(
            "As issues encontradas por busca ({}) são contadas, mas não têm denominador nem entram nas taxas.",
            language.repositories(*repositories)
        ),
        Note::TakenAsWhole { repositories } => format!(
            "As taxas referem-se às issues armazenadas, que em {} podem não ser todas.",
            language.repositories(*repositories)
        ),
        Note::Pooled => {
            "Nada é mantido constante aqui; uma diferença pode ter outra causa.".to_owned()
        }
    }
}

impl Summary {
    /// Shows the lead figure, with the headline as a sentence unless that is the figure's title.
    pub fn show(self, page: &mut Page) {
        let figure = self.exhibit.filter(|exhibit| exhibit.chart.is_some());
        if figure
            .as_ref()
            .is_none_or(|figure| figure.title != self.headline)
        {
            page.paragraph(text![
                Text::strong(format!("{}. ", self.headline)),
                self.labels
            ]);
        }
        figure.into_iter().for_each(|figure| page.show(figure));
    }
}

impl Writer<'_> {
    fn breakdowns(&mut self, answer: &Answer) -> Vec<Breakdown> {
        let groups = answer.findings.chunk_by(|a, b| a.breakdown == b.breakdown);
        groups.map(|findings| self.breakdown(findings)).collect()
    }

    fn breakdown(&mut self, findings: &[Finding]) -> Breakdown {
        if matches!(&findings[0].figures, Figures::Shares(shares) if shares.by.is_none()) {
            return self.overall_shares(findings);
        }
        let mut parts = findings.iter().map(|finding| {
            let mut part = match &finding.figures {
                Figures::Shares(shares) => self.grouped_shares(finding, shares),
                Figures::Rates(rates) => self.rates(finding, rates),
                Figures::Comparisons(comparisons) => self.comparisons(finding, comparisons),
                Figures::Pairs(pairs) => self.pairs(finding, pairs),
            };
            if finding.without.is_some() {
                let variant = self.variant(finding);
                let fold = |exhibit: Exhibit| {
                    let summary = format!("{variant}: {}", exhibit.title);
                    exhibit.folded(summary)
                };
                part.exhibits = part.exhibits.into_iter().map(fold).collect();
            }
            part
        });
        let mut first = parts.next().expect("a breakdown has a finding");
        first.exhibits.extend(parts.flat_map(|part| part.exhibits));
        first
    }

    /// Makes macros of each finding's n and of the overall shares and rates.
    fn offer_numbers(&mut self, answer: &Answer) {
        let language = self.language;
        for finding in &answer.findings {
            let mut offer = |name: &str, written: String| {
                let without = if finding.without.is_some() {
                    "without"
                } else {
                    ""
                };
                self.site.number(
                    &format!("{} {} {without} {name}", answer.id, finding.labels),
                    written,
                );
            };
            let estimates = match &finding.figures {
                Figures::Shares(shares) if shares.by.is_none() => {
                    let rows = shares.groups.iter().flat_map(|group| &group.rows);
                    rows.map(|row| (row.value.as_str(), row.share)).collect()
                }
                Figures::Rates(rates) if finding.breakdown == answer.findings[0].breakdown => {
                    vec![("rate", rates.overall.fraction.as_ref().and_then(|f| f.rate))]
                }
                _ if finding.breakdown == answer.findings[0].breakdown => Vec::new(),
                _ => continue,
            };
            offer("n", language.count(finding.n.n));
            for (name, share) in estimates {
                let too_few = || self::too_few(language).to_owned();
                offer(
                    name,
                    share.map_or_else(too_few, |share| language.percent(share.value)),
                );
                offer(
                    &format!("{name} interval"),
                    share.map_or_else(too_few, |share| language.share(share)),
                );
            }
        }
    }

    fn name(&self, field: &str) -> String {
        self.record.name(field, self.language)
    }

    fn column(&self, field: &str) -> String {
        capitalised(&self.record.name_with_unit(field, self.language))
    }

    /// Whose labels, such as `Rule labels`.
    fn labels(&self, kind: RaterKind) -> &'static str {
        let language = self.language;
        match kind {
            RaterKind::Human if self.record.protocol.fictional => {
                language.pick("Stand-in labels", "Rótulos fictícios")
            }
            RaterKind::Human => language.pick("Human labels", "Rótulos humanos"),
            RaterKind::Model => language.pick("Model labels", "Rótulos de modelo"),
            RaterKind::Rule => language.pick("Rule labels", "Rótulos de regras"),
        }
    }

    /// `Without the open issues`, or nothing for a finding over all issues.
    fn without(&self, finding: &Finding) -> Option<String> {
        let label = self.name(&finding.without.as_ref()?.label);
        Some(say!(self.language, "Without the {label}", "Sem as {label}"))
    }

    fn variant(&self, finding: &Finding) -> String {
        let labels = self.labels(finding.labels).to_lowercase();
        format!("{}, {labels}", self.without(finding).unwrap_or_default())
    }

    fn count(&mut self, finding: &Finding, count: &Count, what: &str) -> Cell {
        let label = format!("{} ({} labels): {what}", self.question.id, finding.labels);
        count_cell(count, &label, self.site)
    }

    /// An exhibit of one finding, with what it shows, its n, and the finding's own notes.
    fn exhibit(&mut self, finding: &Finding, exhibit: Exhibit, shown: &str) -> Exhibit {
        let n = self.count(finding, &finding.n, "all").text(self.language);
        let without = self.without(finding).map(|without| format!("{without}."));
        let parts = [
            shown.into(),
            without.unwrap_or_default().into(),
            text!["n = ", n, "."],
            notes(&finding.notes, self.language).into(),
        ];
        exhibit.note(Text::join(parts, " ")).basis(finding.labels)
    }

    /// `cell`, or "too few" in place of a withheld figure.
    fn or_too_few(&self, cell: impl Into<Cell>) -> Cell {
        match cell.into() {
            Cell::Empty => too_few(self.language).into(),
            cell => cell,
        }
    }
}

fn too_few(language: Language) -> &'static str {
    language.pick("too few", "poucos casos")
}

pub fn correction_name(correction: Correction) -> &'static str {
    match correction {
        Correction::Holm => "Holm",
        Correction::BenjaminiHochberg => "Benjamini-Hochberg",
    }
}
