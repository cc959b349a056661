//! The study's nouns. Nothing here does I/O or knows a layer above it.

pub mod answers;
pub mod assessment;
pub mod audit;
pub mod clusters;
pub mod collection;
pub mod estimate;
pub mod filtered;
pub mod fingerprint;
pub mod grid;
pub mod issue;
pub mod protocol;
pub mod pseudonym;
pub mod rater;
pub mod repository;
pub mod round;
pub mod standing;
pub mod table;
