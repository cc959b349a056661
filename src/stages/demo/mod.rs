//! The whole study on a fictional corpus.

pub mod mining;
pub mod models;
pub mod rounds;
