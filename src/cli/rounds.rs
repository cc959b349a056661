//! Commands of the human round.

mod agree;
mod agreement_text;
mod annotate;
mod labels;
mod pretest;
mod sample;
mod withdraw;

use anyhow::Result;
use clap::Subcommand;

use super::{Invocation, Outcome};

#[derive(Subcommand)]
pub enum Command {
    /// Draw a seeded, stratified sample and freeze it as a round
    Sample(sample::Arguments),
    /// Label a round in the browser, blind to every other verdict
    Annotate(annotate::Annotate),
    /// Label a round in a spreadsheet, or see how far each round is
    #[command(subcommand)]
    Labels(labels::Command),
    /// List a round's disagreements, or decide them
    Adjudicate(annotate::Adjudicate),
    /// Measure agreement in a round, or in any spreadsheet
    Agree(agree::Arguments),
    /// Test a query on 20 of its hits, or list the pre-tests
    Pretest(pretest::Arguments),
    /// Set aside a round or a pre-test that was drawn by mistake; nothing is deleted
    Withdraw(withdraw::Arguments),
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Outcome> {
        match self {
            Self::Sample(arguments) => arguments.run(invocation),
            Self::Annotate(arguments) => arguments.run(invocation),
            Self::Labels(command) => command.run(invocation),
            Self::Adjudicate(arguments) => arguments.run(invocation),
            Self::Agree(arguments) => arguments.run(invocation),
            Self::Pretest(arguments) => arguments.run(invocation),
            Self::Withdraw(arguments) => arguments.run(invocation),
        }?;
        Ok(Outcome::Complete)
    }
}
