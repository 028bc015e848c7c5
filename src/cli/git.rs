//! `asmcanon git`: sets git up, and compares revisions.

use super::options::RuleFiles;
use super::{Status, git_diff, print};
use crate::Result;
use crate::git::Driver;
use crate::git::setup::{self, Finding, Hook, Install, Log, Target};
use clap::{Args, Subcommand};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Make git diff, log -p and show ignore changes of names
    ///
    /// Sets the diff driver with its hunk headers and word pattern, the difftool "asmcanon", and
    /// the attributes. It prints what it changes, and may be run again. What is committed and
    /// checked out stays as it is.
    Install {
        /// Patterns of gitattributes(5) to add [default: *.ptx *.s]
        #[arg(value_name = "PATTERN")]
        patterns: Vec<String>,
        #[command(flatten)]
        place: Destination,
        /// Also install these pre-commit hooks; an existing hook keeps running
        #[arg(long, value_name = "NAME", value_delimiter = ',', conflicts_with = "global")]
        hook: Vec<Hook>,
        /// The driver for the patterns [default: textconv for new ones]
        #[arg(long, value_name = "KIND")]
        driver: Option<Driver>,
        /// Have git show blocks in an order that follows from the branches [default: as it was]
        #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
        sort_blocks: Option<bool>,
        /// Replace settings and hook scripts that you have edited
        #[arg(long)]
        force: bool,
    },
    /// Take back what install did, and nothing else
    Uninstall {
        #[command(flatten)]
        place: Destination,
        /// Remove only these hooks
        #[arg(long, value_name = "NAME", value_delimiter = ',', conflicts_with = "global")]
        hook: Vec<Hook>,
    },
    /// Check the set-up; exits with 1 if there is a problem
    Status,
    /// Compare the assembly of two revisions, the index or the work tree
    Diff(git_diff::Revisions),
    /// What `git difftool -t asmcanon` runs
    #[command(hide = true)]
    Difftool(git_diff::Difftool),
    /// What the driver asmcanon-external runs
    #[command(hide = true)]
    ExternalDiff(git_diff::External),
}

#[derive(Args)]
pub struct Destination {
    /// For all of your repositories instead of this one
    #[arg(long)]
    global: bool,
    /// With the patterns in .gitattributes, which a team shares
    #[arg(long, conflicts_with = "global")]
    tracked: bool,
    /// Also if other repositories share the hooks folder, as under a global core.hooksPath
    #[arg(long, conflicts_with = "global")]
    shared_hooks: bool,
}

impl Destination {
    fn target(&self) -> Target {
        match self {
            Destination { global: true, .. } => Target::User,
            Destination { tracked: true, .. } => Target::Team,
            _ => Target::Clone,
        }
    }
}

pub fn run(command: Command) -> Result<Status> {
    match command {
        Command::Install { patterns, place, hook, driver, sort_blocks, force } => {
            let request = Install {
                target: place.target(),
                patterns: &patterns,
                driver,
                sort_blocks,
                hooks: &hook,
                force,
                shared_hooks: place.shared_hooks,
            };
            logged(|log| setup::install(&request, log))
        }
        Command::Uninstall { place, hook } => {
            logged(|log| setup::uninstall(place.target(), &hook, place.shared_hooks, log))
        }
        Command::Status => status(),
        Command::Diff(arguments) => git_diff::revisions(arguments),
        Command::Difftool(arguments) => git_diff::difftool(arguments),
        Command::ExternalDiff(arguments) => git_diff::external(arguments),
    }
}

fn logged(change: impl FnOnce(&mut Log) -> Result<()>) -> Result<Status> {
    let mut log = Log::default();
    let result = change(&mut log);
    if result.is_ok() && !log.changed {
        log.lines.push("nothing to change".to_owned());
    }
    let printed = log.lines.iter().try_for_each(|line| print(format_args!("{line}\n")));
    result.and(printed).map(|()| Status::Fine)
}

fn status() -> Result<Status> {
    let mut findings = setup::diagnose()?;
    findings.extend(
        RuleFiles::default()
            .load_for_git()
            .err()
            .map(|error| Finding::Problem(format!("asmcanon.rules: {error}"))),
    );
    let mut status = Status::Fine;
    for finding in findings {
        let (label, text) = match finding {
            Finding::Fine(text) => ("ok", text),
            Finding::Note(text) => ("note", text),
            Finding::Problem(text) => {
                status = Status::Different;
                ("problem", text)
            }
        };
        print(format_args!("{label:8} {text}\n"))?;
    }
    Ok(status)
}
