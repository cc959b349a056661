//! Everything that the site reports.

use std::collections::HashMap;

use super::explorer::Index;
use super::language::Language;
use super::site::Site;
use super::table::Cell;
use super::text::words;
use crate::domain::answers::{Answer, Answers};
use crate::domain::audit::{Audit, Findings};
use crate::domain::collection::{Collection, Comparison, Coverage, Provenance, Route};
use crate::domain::filtered::Funnel;
use crate::domain::issue::IssueKey;
use crate::domain::protocol::Protocol;
use crate::domain::protocol::analysis::Question;
use crate::domain::protocol::filter::Reason;
use crate::domain::repository::{Screening, Selection, ToolFindings};
use crate::domain::round::decision::Decision;
use crate::domain::round::label::RaterLabels;
use crate::domain::round::pretest::Pretest;
use crate::domain::round::{ItemKind, Round};
use crate::domain::standing::{StageState, StageStatus, Standing};
use crate::llm::prescreen::Prescreen;
use crate::stats::agreement::panel::Judge;
use crate::stats::agreement::round::{Panel, RoundAgreement};
use crate::study::imports::Import;

/// A part that is `None` or empty comes from a stage that has not run.
pub struct Record<'a> {
    pub protocol: &'a Protocol,
    pub codebook: String,
    pub stages: &'a [StageStatus],
    pub index: Index,
    pub screening: Option<Screening>,
    pub selection: Selection,
    pub coverage: Vec<Coverage>,
    pub provenance: Provenance,
    pub imports: Vec<Import>,
    pub collections: Vec<Collection>,
    /// The issues of each collection, as `OWNER/NAME#N`.
    pub members: Vec<Vec<String>>,
    pub search_comparisons: Vec<Comparison>,
    pub tools: ToolFindings,
    /// Why the filter can drop an issue.
    pub reasons: Vec<Reason>,
    pub funnel: Option<Funnel>,
    /// Oldest first.
    pub rounds: Vec<RoundRecord>,
    /// The present name of each repository that a round knows by another.
    pub renames: HashMap<String, String>,
    pub pretests: Vec<Pretest>,
    pub prescreens: Vec<Prescreen>,
    pub audit: Option<Audit>,
    pub answers: Option<Answers>,
}

pub struct RoundRecord {
    pub round: Round,
    pub labels: Vec<RaterLabels>,
    pub decisions: Vec<Decision>,
    pub agreement: RoundAgreement,
}

impl Record<'_> {
    /// # Panics
    /// If the pipeline has no such stage.
    pub fn standing(&self, stage: &str) -> &Standing {
        let found = self.stages.iter().find(|status| status.stage == stage);
        &found
            .expect("the site names only the pipeline's stages")
            .standing
    }

    /// The stage's standing, or `command` where the stage counts as done without it.
    pub fn awaiting(&self, stage: &str, command: &str) -> Standing {
        match self.standing(stage) {
            standing if standing.state == StageState::Done => Standing::pending("", command),
            standing => standing.clone(),
        }
    }

    /// Whether part of the corpus was found by the protocol's own queries.
    pub fn is_searched(&self) -> bool {
        self.coverage.iter().any(|coverage| match coverage.route {
            Route::Imported => self.protocol.analysis.imports_are_searches,
            route => route == Route::Searched,
        })
    }

    /// The audit, with the findings of the reader that stands for it.
    pub fn audited(&self) -> Option<(&Audit, &Findings)> {
        let audit = self.audit.as_ref()?;
        Some((audit, audit.readers.iter().find(|found| found.read > 0)?))
    }

    /// The rounds that are not pre-tests, leaving out audits that no person has read.
    pub fn labelling_rounds(&self) -> impl DoubleEndedIterator<Item = &RoundRecord> {
        self.rounds.iter().filter(|held| match held.round.kind {
            ItemKind::Issue | ItemKind::Repository => true,
            ItemKind::Criteria => held.has_people(),
            ItemKind::Pretest => false,
        })
    }

    /// A count of a round's items, linked to them if they are all issues of the corpus.
    pub fn items<'a>(
        &self,
        ids: impl Iterator<Item = &'a String>,
        label: &str,
        site: &mut Site,
    ) -> Cell {
        let held = |id: &String| self.issue_key(id).filter(|key| self.index.holds(key));
        let keys: Vec<Option<IssueKey>> = ids.map(held).collect();
        if keys.contains(&None) {
            return keys.len().into();
        }
        Cell::count(
            keys.len(),
            site.set(label, keys.into_iter().flatten()).href(),
        )
    }

    pub fn answer(&self, question: &Question) -> Option<&Answer> {
        let answers = &self.answers.as_ref()?.questions;
        answers.iter().find(|answer| answer.id == question.id)
    }

    pub fn rounds_of(&self, kind: ItemKind) -> impl DoubleEndedIterator<Item = &RoundRecord> {
        self.rounds
            .iter()
            .filter(move |record| record.round.kind == kind)
    }

    /// The issue that a round's item is, under its repository's present name.
    pub fn issue_key(&self, item: &str) -> Option<IssueKey> {
        let mut key: IssueKey = item.parse().ok()?;
        if let Some(present) = self.renames.get(&key.repo) {
            key.repo.clone_from(present);
        }
        Some(key)
    }

    /// A text of the protocol, in the protocol's translation if it has one.
    pub fn quote<'a>(&'a self, text: &'a str, language: Language) -> &'a str {
        let translations = self.protocol.translations.get(language.tag());
        translations
            .and_then(|all| all.get(text.trim()))
            .map_or(text, String::as_str)
    }

    /// What a reader calls a field or a kind of measurement.
    pub fn name(&self, field: &str, language: Language) -> String {
        let mut name = self.name_with_unit(field, language);
        name.truncate(name.find(" (").unwrap_or(name.len()));
        name
    }

    /// The name with the unit that the protocol adds to it in brackets.
    pub fn name_with_unit(&self, field: &str, language: Language) -> String {
        if let Some(name) = self.protocol.analysis.name(field, language.tag()) {
            return name.to_owned();
        }
        let built_in = match field {
            "repo" => language.pick("repository", "repositório"),
            "state" => language.pick("state", "estado"),
            "year" => language.pick("year", "ano"),
            "quarter" => language.pick("quarter", "trimestre"),
            _ => &words(field),
        };
        built_in.to_owned()
    }
}

impl RoundRecord {
    pub fn has_people(&self) -> bool {
        self.labels.iter().any(RaterLabels::is_human)
    }

    /// The agreement among the people, once there are two.
    pub fn people(&self) -> Option<&Panel> {
        let is_person = |judge: &Judge| matches!(judge, Judge::Human | Judge::StandIn);
        self.agreement
            .panels
            .iter()
            .find(|panel| panel.pairing.judges().iter().all(is_person))
    }

    /// How many items have a final decision.
    pub fn decided(&self) -> usize {
        self.decisions
            .iter()
            .filter(|decision| decision.state.is_final())
            .count()
    }
}
