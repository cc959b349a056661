//! Language models behind OpenAI-compatible endpoints.

pub mod endpoint;
