//! The files in `collections/` that record how repositories were chosen.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::de::DeserializeOwned;

use super::{Study, files};
use crate::domain::repository::{
    Candidate, Choice, Discovery, Inspection, Screening, Selection, ToolFindings,
};

const DISCOVERY_FILE: &str = "discovery.json";
const CHOICES_FILE: &str = "choices.jsonl";
const INSPECTIONS_FILE: &str = "mlops.json";
const SCREENING_FILE: &str = "screening.json";
const CANDIDATES_FILE: &str = "candidates.json";
/// A screening's folder is this, followed by its date.
pub(super) const SCREENING_PREFIX: &str = "screening-";

impl Study {
    pub fn discovery(&self) -> Result<Option<Discovery>> {
        read_if_present(self.collections_path(DISCOVERY_FILE))
    }

    pub fn save_discovery(&self, discovery: &Discovery) -> Result<()> {
        files::write_json(&self.collections_path(DISCOVERY_FILE), discovery)
    }

    /// The latest screening.
    pub fn screening(&self) -> Result<Option<Screening>> {
        self.read_screening_file(SCREENING_FILE)
    }

    /// The survivors of the latest screening, in alphabetical order.
    pub fn candidates(&self) -> Result<Vec<Candidate>> {
        let candidates = self.read_screening_file(CANDIDATES_FILE)?;
        Ok(candidates.unwrap_or_default())
    }

    /// Replaces a screening of the same day. Those of earlier days stay.
    pub fn save_screening(&self, screening: &Screening, candidates: &[Candidate]) -> Result<()> {
        let folder = self.collections_path(&format!("{SCREENING_PREFIX}{}", screening.date));
        files::write_json(&folder.join(CANDIDATES_FILE), &candidates)?;
        files::write_json(&folder.join(SCREENING_FILE), screening)
    }

    pub fn record_choices(&self, choices: &[Choice]) -> Result<()> {
        files::append_lines(&self.collections_path(CHOICES_FILE), choices)
    }

    /// The funnel and each repository's place in it, with people's decisions as they stand.
    pub fn selection(&self) -> Result<Selection> {
        let screening = self.screening()?;
        let mut choices: Vec<Choice> = files::read_lines(&self.collections_path(CHOICES_FILE))?;
        choices.sort_by_key(|choice| choice.at);
        let present_names = self.present_names(screening.as_ref())?;
        let identity = |name: &str| {
            let name = name.to_lowercase();
            present_names.get(&name).cloned().unwrap_or(name)
        };
        let decisions: HashMap<String, bool> = (self.repository_decisions()?.into_iter())
            .filter_map(|(name, verdict)| Some((identity(&name), verdict?)))
            .collect();
        let listed = &self.protocol.repositories.include;
        Ok(Selection::new(
            screening.as_ref(),
            |name| decisions.get(&identity(name)).copied(),
            listed,
            &choices,
            identity,
        ))
    }

    /// What the workflows and manifests of each inspected repository showed.
    pub fn inspections(&self) -> Result<Vec<Inspection>> {
        Ok(read_if_present(self.collections_path(INSPECTIONS_FILE))?.unwrap_or_default())
    }

    pub fn save_inspections(&self, inspections: &[Inspection]) -> Result<()> {
        files::write_json(&self.collections_path(INSPECTIONS_FILE), &inspections)
    }

    /// The MLOps and LLMOps tools of projects and of reporters.
    pub fn tool_findings(&self) -> Result<ToolFindings> {
        Ok(ToolFindings {
            usage: Vec::new(),
            projects: self.inspections()?,
            issues_read: 0,
            reporters: Vec::new(),
        })
    }

    /// Each known former name with the present one, both in lower case.
    fn present_names(&self, screening: Option<&Screening>) -> Result<HashMap<String, String>> {
        let screened = screening.iter().flat_map(|s| &s.repositories);
        let mut renames: Vec<(String, String)> = screened
            .flat_map(|s| {
                s.former_names
                    .iter()
                    .map(|old| (old.clone(), s.name.clone()))
            })
            .collect();
        let logged = self.provenance()?.renames;
        renames.extend(logged.into_iter().map(|rename| (rename.from, rename.to)));
        let mut present = HashMap::<String, String>::new();
        for (old, new) in renames {
            let (old, new) = (old.to_lowercase(), new.to_lowercase());
            for name in present.values_mut().filter(|name| **name == old) {
                name.clone_from(&new);
            }
            present.insert(old, new);
        }
        Ok(present)
    }

    fn read_screening_file<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let latest = self.collection_folders(SCREENING_FILE)?.pop();
        latest.map_or(Ok(None), |folder| read_if_present(folder.join(name)))
    }
}

fn read_if_present<T: DeserializeOwned>(path: PathBuf) -> Result<Option<T>> {
    path.exists().then(|| files::read_json(&path)).transpose()
}
