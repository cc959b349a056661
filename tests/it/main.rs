//! Runs the real binary on studies in temporary folders.

mod harness;

mod analysis;
mod cluster;
mod filter;
mod mining;
mod models;
mod report;
mod rounds;
mod study;
