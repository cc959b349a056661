//! Seeded, stratified samples.
