//! Turns issues into vectors: by a model in this process, by a server, or by counting words.

mod cache;
mod endpoint;
mod lexical;
mod model_files;
mod onnx;
mod text;

use anyhow::Result;
use itertools::Itertools;
use ndarray::Array2;

use crate::domain::protocol::cluster::Embedding;
use crate::study::Study;
use cache::Cache;
use model_files::ModelFiles;
pub use text::issue_text;

/// Takes the index of a text and its vector.
type Sink<'a> = &'a mut dyn FnMut(usize, Vec<f32>) -> Result<()>;

/// A model, wherever it runs.
trait Encoder {
    /// Hands `sink` the vector of each text, in any order.
    fn embed(&self, texts: &[&str], sink: Sink) -> Result<()>;
}

/// One row per text. Those that the cache lacks are embedded, by a model that is downloaded if need be.
pub fn vectors(study: &Study, texts: &[&str]) -> Result<Array2<f32>> {
    let settings = &study.protocol.cluster;
    if settings.embedding == Embedding::Lexical {
        return Ok(lexical::vectors(texts));
    }
    let cache = Cache::new(study.corpus()?, identity(study), texts);
    let missing = cache.missing()?;
    if !missing.is_empty() {
        let encoder: Box<dyn Encoder> = if settings.embedding == Embedding::Onnx {
            let files = ModelFiles::of(study)?;
            files.fetch()?;
            Box::new(onnx::Model::load(&files, settings)?)
        } else {
            Box::new(endpoint::Server::new(settings)?)
        };
        cache.fill(&missing, &*encoder)?;
    }
    cache.read()
}

/// Whether any text at all can be embedded without the network.
pub fn works_offline(study: &Study) -> bool {
    match study.protocol.cluster.embedding {
        Embedding::Lexical => true,
        Embedding::Onnx => ModelFiles::of(study).is_ok_and(|files| files.are_present()),
        Embedding::Endpoint => false,
    }
}

/// How many of `texts` have no vector in the cache.
pub fn uncached(study: &Study, texts: &[&str]) -> Result<usize> {
    let cache = Cache::new(study.corpus()?, identity(study), texts);
    Ok(cache.missing()?.len())
}

/// How many vectors of the protocol's model the cache holds.
pub fn cached(study: &Study) -> Result<usize> {
    study.corpus()?.vector_count(&identity(study))
}

/// Empties the cache of the protocol's model.
pub fn forget(study: &Study) -> Result<()> {
    study.corpus()?.delete_vectors(&identity(study))
}

/// The model's name in the cache. It follows from the protocol alone, so that a replication archive
/// finds its vectors on a machine that lacks the model.
fn identity(study: &Study) -> String {
    let settings = &study.protocol.cluster;
    let model = &settings.model;
    match settings.embedding {
        Embedding::Onnx => format!(
            "{model} {} sha256={} max_tokens={} pooling={}",
            settings.weights,
            model_files::weights_checksum(settings).unwrap_or_else(|| "any".to_owned()),
            settings.max_tokens,
            settings.pooling.as_str(),
        ),
        Embedding::Endpoint | Embedding::Lexical => format!("{model} endpoint"),
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    format!("{:02x}", bytes.iter().format(""))
}
