//! Commands that analyse and publish.

use anyhow::Result;
use clap::Subcommand;

use super::{Invocation, Outcome};

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _invocation: &Invocation) -> Result<Outcome> {
        match self {}
    }
}
