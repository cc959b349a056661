//! Answers the research questions from filtered issues and a human sample.

mod cases;
mod check;
mod comparisons;
mod human;
mod keywords;
mod rates;
mod shares;
mod suggestions;

use anyhow::{Result, bail};
use itertools::Itertools;

pub use cases::Cases;
pub use check::check;
pub use human::{Predictions, Sample, Unit};
pub use keywords::KeywordTally;
pub use rates::Holding;
pub use suggestions::{Shortlist, Unfound};

use crate::domain::answers::{Answer, Count, Figures, Finding, Note, Significance};
use crate::domain::protocol::analysis::{Analysis, Correction, Question, Without};
use crate::domain::rater::RaterKind;
use crate::stats::comparison::{benjamini_hochberg, holm};
use crate::stats::interval::{Estimate, wilson};
use cases::Case;

/// Everything that the answers rest on.
pub struct Material<'a> {
    pub analysis: &'a Analysis,
    pub cases: &'a Cases,
    pub sample: Option<&'a Sample>,
    /// How much of a repository's tracker the corpus holds.
    pub holding: &'a (dyn Fn(&str) -> Holding + Sync),
}

/// A question, asked of all issues or without some.
#[derive(Clone, Copy)]
struct Variant<'a> {
    question: &'a Question,
    without: Option<&'a Without>,
}

/// The protocol must have passed [`check`].
pub fn answer(material: &Material) -> Result<Vec<Answer>> {
    let answer = |question: &Question| {
        let withouts = [None]
            .into_iter()
            .chain(material.analysis.without.as_ref().map(Some));
        let variants = withouts
            .map(|without| Variant { question, without })
            .collect_vec();
        let (findings, notes) = match (&question.share, &question.rate, &question.comparison) {
            (Some(share), ..) => shares::findings(material, share, &variants),
            (_, Some(rate), _) => (rates::findings(material, rate, &variants), Vec::new()),
            (.., Some(comparison)) => (
                comparisons::findings(material, comparison, &variants),
                Vec::new(),
            ),
            _ => Default::default(),
        };
        Answer {
            id: question.id.clone(),
            notes,
            findings,
        }
    };
    let answers = material.analysis.questions.iter().map(answer).collect_vec();
    let names = answers
        .iter()
        .flat_map(|answer| &answer.findings)
        .map(|finding| &finding.name);
    if let Some(name) = names.duplicates().next() {
        bail!("study.toml asks twice for the table {name}; remove the repeated breakdown");
    }
    Ok(answers)
}

impl Material<'_> {
    /// The issues of a variant, by the rules' labels.
    fn cases_of(&self, variant: Variant) -> impl Iterator<Item = &Case> {
        let left_out = variant
            .without
            .and_then(|w| self.cases.level(&w.field, &w.value));
        let stays = move |case: &&Case| left_out.is_none_or(|level| !case.has(level));
        self.cases.all().iter().filter(stays)
    }

    /// `hits` of `n` with its interval; `None` for too few.
    fn simple_share(&self, hits: usize, n: usize) -> Option<Estimate> {
        wilson(hits as f64, n as f64).filter(|_| n >= self.analysis.min_cases)
    }

    /// Corrects the p-values of one table for each other.
    fn correct<'t>(&self, tests: impl Iterator<Item = &'t mut Significance>) {
        let tests = tests.collect_vec();
        let p_values = tests.iter().map(|test| test.p).collect_vec();
        let adjusted = match self.analysis.correction {
            Correction::Holm => holm(&p_values),
            Correction::BenjaminiHochberg => benjamini_hochberg(&p_values),
        };
        for (test, adjusted) in tests.into_iter().zip(adjusted) {
            test.adjusted = adjusted;
        }
    }
}

impl Variant<'_> {
    fn finding(self, labels: RaterKind, n: Count, notes: Vec<Note>, figures: Figures) -> Finding {
        let subject = match &figures {
            Figures::Shares(shares) => [&shares.of].into_iter().chain(&shares.by).join(" by "),
            Figures::Rates(rates) => rates.by.join(" "),
            Figures::Comparisons(c) if c.within.is_empty() => format!("{} pooled", c.by),
            Figures::Comparisons(c) => format!("{} within {}", c.by, c.within.join(" ")),
            Figures::Pairs(pairs) => format!("{} paired", pairs.by),
        };
        let breakdown = slug(&format!("{} {subject}", self.question.id));
        let without = self
            .without
            .map(|w| format!("without {}", w.value))
            .unwrap_or_default();
        Finding {
            name: slug(&format!("{breakdown} {labels} {without}")),
            breakdown,
            labels,
            without: self.without.cloned(),
            n,
            notes,
            figures,
        }
    }
}

/// Counts and lists issues, each once.
fn count<'a>(cases: impl IntoIterator<Item = &'a Case>) -> Count {
    Count::of(cases.into_iter().map(|case| &case.key))
}

fn slug(text: &str) -> String {
    let words = text.split(|character: char| !character.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .join("-")
        .to_lowercase()
}
