//! `rounds/NAME/models/`: every reply of each model, in one append-only file per model.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;

use super::{Study, files};
use crate::domain::fingerprint::Fingerprint;
use crate::domain::protocol::llm::rater_name;
use crate::domain::round::Round;
use crate::llm::reply::{ModelReadings, Reply};

const MODELS_FOLDER: &str = "models";

impl Study {
    /// Oldest first.
    pub fn model_replies(&self, round: &Round, model: &str) -> Result<Vec<Reply>> {
        files::read_lines(&self.replies_path(round, model)?)
    }

    /// Returns once the replies, which are all of one model, are on disk.
    pub fn append_replies(&self, round: &Round, replies: &[Reply]) -> Result<()> {
        match replies.first() {
            Some(first) => files::append_lines(&self.replies_path(round, &first.model)?, replies),
            None => Ok(()),
        }
    }

    /// What each model that has replied made of the round, by the model's name.
    pub fn model_readings(&self, round: &Round) -> Result<Vec<ModelReadings>> {
        let read = |path: &PathBuf| Ok(ModelReadings::new(round, &files::read_lines(path)?));
        self.reply_files(&round.name)?
            .iter()
            .map(read)
            .flatten_ok()
            .collect()
    }

    /// Changes with any reply. The files only grow, so their sizes tell.
    pub fn replies_fingerprint(&self) -> Result<Fingerprint> {
        let mut sizes = Vec::new();
        for round in self.round_names()? {
            for path in self.reply_files(&round)? {
                let model = path
                    .file_name()
                    .map(|name| name.to_string_lossy().into_owned());
                sizes.push((round.clone(), model, path.metadata()?.len()));
            }
        }
        Ok(Fingerprint::of(&sizes))
    }

    fn reply_files(&self, round: &str) -> Result<Vec<PathBuf>> {
        let mut paths = files::entries(&self.round_folder(round).join(MODELS_FOLDER))?;
        paths.retain(|path| path.extension() == Some("jsonl".as_ref()));
        Ok(paths)
    }

    fn replies_path(&self, round: &Round, model: &str) -> Result<PathBuf> {
        let name = rater_name(model);
        files::check_name("model", &name)?;
        Ok(self
            .round_folder(&round.name)
            .join(MODELS_FOLDER)
            .join(format!("{name}.jsonl")))
    }
}
