//! Turns issues into vectors: by a model in this process, by a server, or by counting words.

mod cache;
mod encoder;
mod endpoint;
mod lexical;
mod model_files;
mod onnx;
mod text;

use anyhow::Result;
use ndarray::Array2;

use crate::domain::protocol::cluster::Embedding;
use crate::study::Study;
use cache::Cache;
use encoder::Encoder;
use model_files::ModelFiles;
pub use text::issue_text;

/// One row per text. Those that the cache lacks are embedded, by a model that is downloaded if need be.
pub fn vectors(study: &Study, texts: &[&str]) -> Result<Array2<f32>> {
    let Some(model) = identity(study) else {
        return Ok(lexical::vectors(texts));
    };
    let cache = Cache::new(study.corpus()?, model, texts);
    let missing = cache.missing()?;
    if !missing.is_empty() {
        cache.fill(&missing, &*encoder(study)?)?;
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

/// How many of `texts` the model has yet to embed.
pub fn uncached(study: &Study, texts: &[&str]) -> Result<usize> {
    let Some(model) = identity(study) else {
        return Ok(0);
    };
    Ok(Cache::new(study.corpus()?, model, texts).missing()?.len())
}

/// How many vectors of the protocol's model the cache holds.
pub fn cached(study: &Study) -> Result<usize> {
    identity(study).map_or(Ok(0), |model| study.corpus()?.vector_count(&model))
}

/// Fails unless the protocol's model answers. Without it, cached vectors cannot be made again.
pub fn check_model(study: &Study) -> Result<()> {
    encoder(study)?.embed(&["A test"], &mut |_, _| Ok(()))
}

/// Empties the cache of the protocol's model.
pub fn forget(study: &Study) -> Result<()> {
    identity(study).map_or(Ok(()), |model| study.corpus()?.delete_vectors(&model))
}

fn encoder(study: &Study) -> Result<Box<dyn Encoder>> {
    let settings = &study.protocol.cluster;
    if settings.embedding == Embedding::Endpoint {
        return Ok(Box::new(endpoint::Server::new(settings)?));
    }
    let files = ModelFiles::of(study)?;
    files.fetch()?;
    Ok(Box::new(onnx::Model::load(&files, settings)?))
}

/// The model's name in the cache; `None` where no model embeds. It follows from the protocol alone,
/// so that a replication archive finds its vectors on a machine that lacks the model.
fn identity(study: &Study) -> Option<String> {
    let settings = &study.protocol.cluster;
    let model = &settings.model;
    match settings.embedding {
        Embedding::Onnx => Some(format!(
            "{model} {} sha256={} max_tokens={} pooling={}",
            settings.weights,
            model_files::weights_checksum(settings).unwrap_or_else(|| "any".to_owned()),
            settings.max_tokens,
            settings.pooling.as_str(),
        )),
        Embedding::Endpoint => Some(format!("{model} endpoint")),
        Embedding::Lexical => None,
    }
}
