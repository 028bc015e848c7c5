//! `asmcanon hook`: checks to run before a commit.

use super::options::RuleFiles;
use super::{Status, fresh, print, tell};
use crate::Result;
use crate::git::hooks::{Commit, noise, snapshot, summary};
use crate::git::textconv::survive;
use clap::{Args, Subcommand};
use std::ffi::OsString;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Stop a commit whose assembly changed in names only
    ///
    /// Exits with 1, and prints a command that stashes the change. A hand-written file is never
    /// taken for noise, nor is a change to a comment that no compiler wrote, to debug information,
    /// or to a frame description beyond its registers.
    Noise(Staged),
    /// List the functions that the commit really changes; always passes
    Summary(Staged),
    /// Keep a canonical copy, FILE.canon, beside each staged assembly file
    ///
    /// Reviews on the web run no textconv, and show the structural diff in the copies. Exits with 1
    /// until the copies are staged. Files below a PATH get a copy even if they are unchanged.
    Snapshot(Staged),
    /// Check that generated assembly matches its sources
    ///
    /// Compiles the sources that a YAML file lists, with the commands in it, and exits with 1 if
    /// their assembly differs in more than names.
    #[command(after_help = fresh::EXAMPLE)]
    Fresh(fresh::Arguments),
}

#[derive(Args)]
pub struct Staged {
    /// Look only at these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<OsString>,
    #[command(flatten)]
    rules: RuleFiles,
}

impl Staged {
    fn commit(self) -> Result<Commit> {
        Commit::from_env(self.rules.load_for_git()?, self.paths)
    }
}

pub fn run(command: Command) -> Result<Status> {
    match command {
        Command::Fresh(arguments) => fresh::run(arguments),
        Command::Noise(staged) => Ok(object(&noise::check(&staged.commit()?)?.unwrap_or_default())),
        Command::Summary(staged) => {
            let listed = survive(|| summary::write(&staged.commit()?, &mut std::io::stdout()));
            listed.unwrap_or_else(tell);
            Ok(Status::Fine)
        }
        Command::Snapshot(staged) => {
            let outcome = snapshot::update(&staged.commit()?)?;
            let status = object(&outcome.message);
            outcome.refusals.iter().for_each(tell);
            Ok(if outcome.refusals.is_empty() { status } else { Status::Trouble })
        }
    }
}

/// Prints the objection, if there is one. It stands even if nobody reads it.
fn object(message: &str) -> Status {
    let _ = print(message);
    if message.is_empty() { Status::Fine } else { Status::Different }
}
