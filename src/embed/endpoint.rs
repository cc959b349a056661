//! Asks an OpenAI-compatible server for embeddings.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::json;

use super::encoder::{Encoder, Sink};
use crate::domain::protocol::cluster::{Cluster, DEFAULT_MODEL};
use crate::llm::endpoint::Endpoint;

/// Texts per request: the default limit of Hugging Face's Text Embeddings Inference.
const BATCH: usize = 32;
const TIMEOUT: Duration = Duration::from_secs(300);

pub struct Server {
    endpoint: Endpoint,
    model: String,
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    /// Some servers leave it out, and answer in order.
    index: Option<usize>,
    embedding: Vec<f32>,
}

impl Server {
    pub fn new(settings: &Cluster) -> Result<Self> {
        let (address, key) = (&settings.endpoint, &settings.key_variable);
        ensure!(
            address.is_some() || settings.model != DEFAULT_MODEL,
            "Ollama has no {DEFAULT_MODEL}; set `model` under [cluster] in study.toml to one of its \
             embedding models, or `endpoint` to another server"
        );
        Ok(Self {
            endpoint: Endpoint::new(address.as_deref(), key.as_deref(), TIMEOUT)?,
            model: settings.model.clone(),
        })
    }
}

impl Encoder for Server {
    fn embed(&self, texts: &[&str], sink: Sink) -> Result<()> {
        for (number, batch) in texts.chunks(BATCH).enumerate() {
            let request = json!({"model": self.model, "input": batch});
            let Reply { mut data } = self.endpoint.post("embeddings", &self.model, &request)?;
            data.sort_by_key(|entry| entry.index);
            let in_place = |(place, entry): (usize, &Entry)| entry.index.is_none_or(|i| i == place);
            ensure!(
                data.len() == batch.len() && data.iter().enumerate().all(in_place),
                "the endpoint did not answer {} texts with one vector for each",
                batch.len()
            );
            for (index, entry) in (number * BATCH..).zip(data) {
                sink(index, entry.embedding)?;
            }
        }
        Ok(())
    }
}
