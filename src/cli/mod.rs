//! The command line. It is no part of the library's supported interface.

mod builds;
mod compile;
mod compiler_options;
mod crates;
mod diff;
mod filter;
mod fresh;
mod generate;
mod git;
mod git_diff;
mod hook;
mod options;
mod patterns;
mod presentation;
mod presenter;
mod progress;
mod projects;
mod rules;
mod search;
mod sides;
mod sources;
mod stat;
mod textconv;
mod trees;
mod units;
mod viewer;
mod walk;
mod watch;

use crate::pipeline::printable;
use crate::{Error, Report, Result};
use clap::{Parser, Subcommand};
use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

const EXAMPLES: &str = "Examples:
  asmcanon diff old.s new.s                      what really changed
  asmcanon diff --rev HEAD x.c -- gcc -O2        what an edit does to the code
  asmcanon git install                           the same in git diff and git log -p
  meld <(asmcanon old.ptx) <(asmcanon new.ptx)   the filter, for any other tool

Exit status: 0, 1 for differences, 2 for trouble.";

/// Make assembly diffable: give registers, labels and temporaries canonical names
#[derive(Parser)]
#[command(
    name = "asmcanon",
    version,
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true
)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    filter: filter::Arguments,
}

// Deferred, so that a run builds only its own flags. A doc comment on a struct of flags would then
// replace the description here, which is why those have plain comments.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Compare two files or folders, in the original names
    #[command(after_help = diff::EXAMPLES)]
    Diff(Box<diff::Arguments>),
    /// Say what each function costs: instructions, registers, frame, calls, vectors
    Stat(stat::Arguments),
    /// Run a compiler, and filter its assembly
    #[command(after_help = compile::EXAMPLES)]
    Compile(compile::Arguments),
    /// Set git up to show canonical diffs, and compare revisions
    #[command(subcommand)]
    Git(git::Command),
    /// Check what is about to be committed
    #[command(subcommand)]
    Hook(hook::Command),
    /// The filter as git calls it; on any trouble the text passes through
    Textconv(textconv::Arguments),
    /// List, print and check rule files
    #[command(subcommand)]
    Rules(rules::Command),
    /// Write the man pages or shell completions
    #[command(subcommand)]
    Generate(generate::Command),
}

/// How a command ended, as diff(1) has it. The worse of two is the greater.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
enum Status {
    Fine = 0,
    Different = 1,
    Trouble = 2,
}

/// Runs the command that the process's arguments ask for.
pub fn main() -> ExitCode {
    if let Some(ended) = crate::compile::build::wrap_rustc() {
        let code = ended.map(|status| status.code().map_or(1, |code| code as u8));
        return ExitCode::from(code.unwrap_or_else(|error| complain(&error.into()) as u8));
    }
    crate::interrupt::enable();
    let cli = Cli::parse();
    let result = match cli.command {
        None => filter::run(cli.filter),
        Some(Command::Diff(arguments)) => diff::run(*arguments),
        Some(Command::Compile(arguments)) => compile::run(arguments),
        Some(Command::Stat(arguments)) => stat::run(arguments),
        Some(Command::Git(command)) => git::run(command),
        Some(Command::Hook(command)) => hook::run(command),
        Some(Command::Textconv(arguments)) => textconv::run(arguments),
        Some(Command::Rules(command)) => rules::run(command),
        Some(Command::Generate(command)) => generate::run(command),
    };
    ExitCode::from(match result {
        Ok(status) => status,
        Err(error) if error.is_closed_pipe() => Status::Fine,
        Err(error) => complain(&error),
    } as u8)
}

/// A line on standard error. If that cannot be written, there is no one left to tell.
fn tell(message: impl Display) {
    // It may quote the input or a file's name, which must not get to steer a terminal.
    let message = message.to_string();
    let lines: Vec<String> = message.lines().map(|line| printable(line.as_bytes())).collect();
    let _ = writeln!(std::io::stderr(), "asmcanon: {}", lines.join("\n"));
}

/// The first few of `items` for a message, or `all`.
fn some_of(items: impl ExactSizeIterator<Item = impl Display>, all: bool) -> String {
    const NAMED: usize = 5;
    let count = items.len();
    let named: Vec<String> =
        items.take(if all { count } else { NAMED }).map(|it| it.to_string()).collect();
    match count - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more (see --verbose)", named.join(", ")),
    }
}

fn complain(error: &Error) -> Status {
    tell(error);
    Status::Trouble
}

fn tell_report(name: &str, report: &Report, verbose: bool) {
    let lines = if verbose { report.details() } else { report.warning().into_iter().collect() };
    lines.iter().for_each(|line| tell(format_args!("{name}: {line}")));
}

fn print(text: impl Display) -> Result<()> {
    write!(std::io::stdout(), "{text}").map_err(Error::Output)
}

fn print_bytes(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush()).map_err(Error::Output)
}
