//! Stargazer runs a mining study of GitHub issues, from repository selection to the published
//! figure. The supported interface is the `stargazer` command; ARCHITECTURE.md maps this library.

pub mod cli;

pub mod stages;

pub mod annotate;
pub mod report;

pub mod embed;
pub mod formats;
pub mod github;
pub mod http;
pub mod llm;
pub mod progress;
pub mod study;

pub mod analysis;
pub mod cluster;
pub mod facts;
pub mod filter;
pub mod mlops;
pub mod query;
pub mod redact;
pub mod stats;
pub mod text;

pub mod domain;

#[cfg(test)]
mod seeded;
