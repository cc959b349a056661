//! The command line: arguments in, one stage called, text out.

mod analysis;
mod cluster;
mod filter;
mod mining;
mod models;
pub mod output;
mod rounds;
mod study;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::progress;
use crate::study::{Study, WriteLock, corpus};
use output::Output;

/// Runs a mining study of GitHub issues, from repository selection to the published figure
#[derive(Parser)]
#[command(
    name = "stargazer",
    version,
    after_help = "New here? Try `stargazer demo`."
)]
struct Arguments {
    /// The study's folder [default: this folder or the nearest study above it]
    #[arg(
        short = 'C',
        global = true,
        value_name = "DIR",
        help_heading = "Global options"
    )]
    study: Option<PathBuf>,
    /// Print JSON instead of a table
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

/// In the order of a study.
#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Study(study::Command),
    #[command(flatten)]
    Mining(mining::Command),
    #[command(flatten)]
    Filter(filter::Command),
    #[command(flatten)]
    Rounds(rounds::Command),
    #[command(flatten)]
    Models(models::Command),
    #[command(flatten)]
    Cluster(cluster::Command),
    #[command(flatten)]
    Analysis(analysis::Command),
}

/// What every command is given.
pub struct Invocation {
    folder: Option<PathBuf>,
    pub output: Output,
}

/// How a command that did not fail ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Complete,
    /// Part of the work was left undone, and the command has said which. The exit code is 3.
    Incomplete,
}

impl Invocation {
    pub fn study(&self) -> Result<Study> {
        Study::find(self.folder.as_deref())
    }

    /// The study, once no other command is writing to it.
    pub fn study_for_writing(&self) -> Result<(Study, WriteLock)> {
        let study = self.study()?;
        let lock = study.lock()?;
        Ok((study, lock))
    }
}

pub fn main() -> ExitCode {
    let Arguments {
        study,
        json,
        command,
    } = Arguments::parse();
    let invocation = Invocation {
        folder: study,
        output: Output { json },
    };
    let outcome = match command {
        Command::Study(command) => command.run(&invocation),
        Command::Mining(command) => command.run(&invocation),
        Command::Filter(command) => command.run(&invocation),
        Command::Rounds(command) => command.run(&invocation),
        Command::Models(command) => command.run(&invocation),
        Command::Cluster(command) => command.run(&invocation),
        Command::Analysis(command) => command.run(&invocation),
    };
    match outcome {
        Ok(Outcome::Complete) => ExitCode::SUCCESS,
        Ok(Outcome::Incomplete) => ExitCode::from(3),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            progress::error(format!("{error:#}"));
            if let Some(advice) = corpus::advice(&error) {
                progress::note(format!("hint: {advice}"));
            }
            ExitCode::FAILURE
        }
    }
}

/// Whether the reader of stdout, such as `head`, has had enough.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<std::io::Error>()
        .is_some_and(|e| e.kind() == ErrorKind::BrokenPipe)
}
