//! The cache of embeddings.
