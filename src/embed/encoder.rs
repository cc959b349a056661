//! What the cache asks of a model.

use anyhow::Result;

/// Takes the index of a text and its vector.
pub type Sink<'a> = &'a mut dyn FnMut(usize, Vec<f32>) -> Result<()>;

/// A model, wherever it runs.
pub trait Encoder {
    /// Hands `sink` the vector of each text, in any order.
    fn embed(&self, texts: &[&str], sink: Sink) -> Result<()>;
}
