//! Runs a sentence-embedding model in this process.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use anyhow::{Context, Result, anyhow, bail};
use rten::{ModelOptions, RunOptions, ThreadPool};
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, Tensor};
use tokenizers::{EncodeOptions, Override, Tokenizer, TruncationParams};

use super::encoder::{Encoder, Sink};
use super::model_files::ModelFiles;
use crate::domain::protocol::cluster::{Cluster, Pooling};

pub struct Model {
    model: rten::Model,
    tokenizer: Tokenizer,
    options: EncodeOptions,
    pooling: Pooling,
}

impl Model {
    pub fn load(files: &ModelFiles, settings: &Cluster) -> Result<Self> {
        let (weights, tokenizer) = (&files.weights.path, &files.tokenizer.path);
        // A tokenizer.json brings padding and a length of its own, which need not be the model's.
        let mut options = EncodeOptions::default();
        options.padding = Override::Off;
        options.truncation = TruncationParams::new(settings.max_tokens).into();
        Ok(Self {
            model: ModelOptions::with_all_ops()
                .prepack_weights(true)
                .load_file(weights)
                .with_context(|| format!("cannot load {} as an ONNX model", weights.display()))?,
            tokenizer: tokenizers::from_file(tokenizer).map_err(|error| {
                anyhow!(
                    "cannot load {} as a tokenizer: {error}",
                    tokenizer.display()
                )
            })?,
            options,
            pooling: settings.pooling,
        })
    }

    fn embed_one(&self, text: &str, core: &Arc<ThreadPool>) -> Result<Vec<f32>> {
        let encodings = self.tokenizer.encode(text, &self.options).wait();
        let encodings = encodings.map_err(|error| anyhow!("cannot tokenize an issue: {error}"))?;
        let ids = encodings[0].ids();
        let mut inputs = Vec::new();
        for &input in self.model.input_ids() {
            let name = self.model.node_info(input).and_then(|info| info.name());
            let values: Vec<i32> = match name.unwrap_or_default() {
                "input_ids" => ids.iter().map(|&id| id as i32).collect(),
                "attention_mask" => vec![1; ids.len()],
                "token_type_ids" => vec![0; ids.len()],
                "position_ids" => (0..ids.len() as i32).collect(),
                other => bail!("the model asks for the input {other:?}, so it is no text encoder"),
            };
            inputs.push((input, NdTensor::from_data([1, ids.len()], values).into()));
        }
        let pooled = self.model.find_node("sentence_embedding");
        let output = pooled.or(self.model.output_ids().first().copied());
        let options = RunOptions::default().with_thread_pool(Some(core.clone()));
        let [output] = self
            .model
            .run_n(
                inputs,
                [output.context("the model has no output")?],
                Some(options),
            )
            .context("the embedding model failed; is `max_tokens` more than it takes?")?;
        let output: Tensor<f32> = output.try_into()?;
        pool(output.shape(), &output.to_vec(), self.pooling)
    }
}

impl Encoder for Model {
    /// Each core takes one text at a time, so nothing is padded and no vector depends on the other
    /// texts or on the number of cores.
    fn embed(&self, texts: &[&str], sink: Sink) -> Result<()> {
        let next = &AtomicUsize::new(0);
        thread::scope(|scope| {
            let (sender, finished) = mpsc::channel();
            for _ in 0..rayon::current_num_threads().min(texts.len()) {
                let sender = sender.clone();
                scope.spawn(move || {
                    let core = Arc::new(ThreadPool::with_num_threads(1));
                    loop {
                        let index = next.fetch_add(1, Ordering::Relaxed);
                        let Some(text) = texts.get(index) else { break };
                        if sender.send((index, self.embed_one(text, &core))).is_err() {
                            break;
                        }
                    }
                });
            }
            drop(sender);
            finished
                .into_iter()
                .try_for_each(|(index, vector)| sink(index, vector?))
        })
    }
}

/// One vector from a model's output for one text.
fn pool(shape: &[usize], values: &[f32], pooling: Pooling) -> Result<Vec<f32>> {
    Ok(match (shape, pooling) {
        (&[1, width], _) | (&[1, (1..), width], Pooling::Cls) => values[..width].to_vec(),
        (&[1, tokens, width], Pooling::Mean) => (0..width)
            .map(|axis| values.iter().skip(axis).step_by(width).sum::<f32>() / tokens as f32)
            .collect(),
        _ => bail!("the model's output has the shape {shape:?}, so it is no text encoder"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn token_vectors_are_pooled_and_a_sentence_vector_is_kept() {
        let values = [1.0, 2.0, 3.0, 6.0];
        assert_eq!(
            pool(&[1, 2, 2], &values, Pooling::Mean).unwrap(),
            [2.0, 4.0]
        );
        assert_eq!(pool(&[1, 2, 2], &values, Pooling::Cls).unwrap(), [1.0, 2.0]);
        assert_eq!(pool(&[1, 4], &values, Pooling::Mean).unwrap(), values);
        assert!(pool(&[1, 1, 2, 2], &values, Pooling::Mean).is_err());
    }
}
