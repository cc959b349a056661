//! One page per research question.

mod comparisons;
mod grouped_shares;
mod medians;
mod notes;
mod pairs;
mod rates;
mod shares;
mod writer;

pub use notes::notes;

use crate::domain::answers::{Count, IssueSet, Note};
use crate::domain::issue::IssueKey;
use crate::domain::protocol::analysis::{Correction, Question};
use crate::report::Record;
use crate::report::language::Language;
use crate::report::links::Selection;
use crate::report::page::Page;
use crate::report::site::Site;
use crate::report::table::Cell;
use crate::report::text::{Text, slug};
use crate::text;
use writer::{Breakdown, Writer};

/// A question's answer in short, for the overview and the study report.
pub struct Summary {
    lead: Breakdown,
    /// The headlines of the other breakdowns.
    pub others: Vec<Text>,
}

/// Made of the question's id, and of its place too where two ids would give one name.
pub fn page_name(record: &Record, question: &Question) -> String {
    let name = slug(&question.id);
    let questions = record.protocol.analysis.questions.iter();
    let mut namesakes = questions.filter(|other| slug(&other.id) == name);
    match namesakes.position(|other| other.id == question.id) {
        Some(place @ 1..) => format!("question-{name}_{}", place + 1),
        _ => format!("question-{name}"),
    }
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
    let mut page = Page::new(&page_name(record, question), &label);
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
    for (index, breakdown) in writer.breakdowns(answer).into_iter().enumerate() {
        if index == 0 {
            page.headline.clone_from(&breakdown.headline);
            page.lede = text![&question.text, " ", breakdown.labels];
        } else {
            page.heading(&breakdown.heading);
            if breakdown
                .exhibits
                .first()
                .is_none_or(|first| first.is_folded())
            {
                page.paragraph(format!("{}.", breakdown.headline));
            }
        }
        let mut exhibits = breakdown.exhibits.into_iter();
        exhibits.by_ref().take(1).for_each(|first| page.show(first));
        page.caution(breakdown.caveat.unwrap_or_default());
        exhibits.for_each(|exhibit| page.show(exhibit));
    }
    if !answer.notes.is_empty() {
        page.heading("What is missing");
        page.paragraph(notes(&answer.notes, language));
    }
    if answer.notes.contains(&Note::NoHumanLabels) {
        page.pending("Human labels", record.standing("labelling"));
    }
    page
}

pub fn summary(
    record: &Record,
    question: &Question,
    site: &mut Site,
    language: Language,
) -> Option<Summary> {
    let mut writer = Writer {
        record,
        site,
        language,
        question,
    };
    let mut breakdowns = writer.breakdowns(record.answer(question)?).into_iter();
    Some(Summary {
        lead: breakdowns.next()?,
        others: breakdowns.map(|other| sentence(&other)).collect(),
    })
}

impl Summary {
    pub fn sentence(&self) -> Text {
        sentence(&self.lead)
    }

    /// Shows the lead figure, and the headline unless that is the figure's title.
    pub fn show(self, page: &mut Page) {
        let sentence = self.sentence();
        let mut figures = self.lead.exhibits.into_iter().take(1);
        match figures.find(|exhibit| exhibit.chart.is_some() && !exhibit.is_folded()) {
            Some(figure) if figure.title == self.lead.headline => {
                page.show(figure);
                page.caution(self.lead.caveat.unwrap_or_default());
            }
            figure => {
                page.paragraph(sentence);
                figure.into_iter().for_each(|figure| page.show(figure));
            }
        }
    }
}

fn sentence(breakdown: &Breakdown) -> Text {
    let caveat = breakdown.caveat.clone().unwrap_or_default();
    Text::join(
        [
            format!("{}.", breakdown.headline).into(),
            caveat.into(),
            breakdown.labels.into(),
        ],
        " ",
    )
}

/// Selects the issues of `count`, which the explorer calls `label` if it must list them.
fn selection(count: &Count, label: &str, site: &mut Site) -> Selection {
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

pub fn correction_name(correction: Correction) -> &'static str {
    match correction {
        Correction::Holm => "Holm",
        Correction::BenjaminiHochberg => "Benjamini-Hochberg",
    }
}
