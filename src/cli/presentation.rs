//! How comparisons are shown, for every command that compares.

use super::viewer::Viewer;
use super::{Status, complain, tell, tell_report};
use crate::compare::{Names, Part, PartKind, Style, View, write_json};
use crate::naming::LOCATION_MARK;
use crate::pipeline::printable;
use crate::{Comparison, Error, Result};
use clap::{Args, ColorChoice, ValueEnum};
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

#[derive(Args, Clone)]
pub struct Presentation {
    /// Lines of context around each change
    #[arg(short = 'U', long, value_name = "N", default_value_t = 3)]
    unified: usize,
    /// Give a verdict per function instead of the lines
    #[arg(long, group = "format")]
    stat: bool,
    /// Give the verdicts as JSON
    #[arg(long, group = "format")]
    json: bool,
    /// Print nothing; the exit status tells
    #[arg(short, long, group = "format")]
    quiet: bool,
    /// Show both sides in a viewer: meld, vimdiff, delta, code or any command
    #[arg(long, group = "format", value_name = "COMMAND")]
    pub tool: Option<String>,
    /// Show the source line behind each change; needs -g or -lineinfo
    #[arg(long, conflicts_with = "format")]
    source: bool,
    /// Hide spills, reloads and saves, and name stack slots; lossy
    #[arg(long)]
    ignore_spills: bool,
    /// Take a function or an object under a new symbol for the same; lossy
    #[arg(long)]
    ignore_renames: bool,
    /// Take a function for the same if only its blocks and instructions have provably moved
    #[arg(long)]
    ignore_order: bool,
    /// Show the code of the second side as it lies, not in the order of the first
    #[arg(long, conflicts_with = "ignore_order")]
    show_order: bool,
    /// Whose names to show
    #[arg(long, value_name = "WHOSE", default_value = "original")]
    names: NameChoice,
    /// When to use colour; auto heeds NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

#[derive(Clone, Copy, ValueEnum)]
enum NameChoice {
    Original,
    Canonical,
}

impl Presentation {
    pub fn view(&self) -> View {
        let names = match self.names {
            NameChoice::Original => Names::Original,
            NameChoice::Canonical => Names::Canonical,
        };
        View {
            names,
            whole: self.tool.is_some(),
            cost: self.is_verdicts(),
            source: self.source,
            ignore_spills: self.ignore_spills,
            ignore_renames: self.ignore_renames,
            ignore_order: self.ignore_order,
            show_order: self.show_order,
        }
    }

    /// Whether it gives verdicts instead of lines.
    pub fn is_verdicts(&self) -> bool {
        self.stat || self.json
    }

    fn style(&self) -> Style {
        let is_terminal = io::stdout().is_terminal();
        let variable = |name: &str| std::env::var_os(name).unwrap_or_default();
        let color = match self.color {
            ColorChoice::Auto => {
                is_terminal && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
            }
            choice => choice == ColorChoice::Always,
        };
        Style { context: self.unified, color, escape: is_terminal }
    }
}

/// Takes the comparisons of a run in order, and gives its exit status.
pub struct Presenter<'a> {
    presentation: &'a Presentation,
    verbose: bool,
    /// There are several files, so only what differs is listed, under its file's name.
    is_tree: bool,
    status: Status,
    /// For the formats that need all at once.
    held: Vec<Comparison>,
    errors: Vec<String>,
}

impl<'a> Presenter<'a> {
    pub fn new(presentation: &'a Presentation, verbose: bool, is_tree: bool) -> Self {
        Presenter {
            presentation,
            verbose,
            is_tree,
            status: Status::Fine,
            held: Vec::new(),
            errors: Vec::new(),
        }
    }

    /// A comparison that failed is reported, and the run goes on.
    pub fn add(&mut self, comparison: Result<Comparison>) -> Result<()> {
        let mut comparison = match comparison {
            Ok(comparison) => comparison,
            Err(error) => {
                self.status = complain(&error);
                self.errors.push(error.to_string());
                return Ok(());
            }
        };
        let Presentation { stat, json, quiet, tool, .. } = self.presentation;
        let is_same = comparison.is_same();
        if !is_same {
            self.status = self.status.max(Status::Different);
        }
        if self.verbose || !(*quiet || is_same && self.is_tree) {
            let sides = comparison.names.iter().zip(&comparison.reports);
            sides.for_each(|(name, report)| {
                tell_report(&printable(name.as_bytes()), report, self.verbose)
            });
        }
        if comparison.lacks_line_information {
            let name = printable(comparison.names[1].as_bytes());
            tell(format_args!(
                "{name}: no line information for --source; compile with -g or -lineinfo"
            ));
        }
        if !*quiet && !*json && only_locations_moved(&comparison) {
            let name = printable(comparison.names[1].as_bytes());
            tell(format_args!(
                "{name}: only panic locations differ; --ignore-panic-locations leaves them out"
            ));
        }
        if *json {
            comparison.forget_lines();
            self.held.push(comparison);
        } else if *quiet || is_same && (self.is_tree || !*stat) {
        } else if tool.is_some() {
            self.held.push(comparison);
        } else {
            write_out(|out| match stat {
                true if self.is_tree => {
                    comparison.write_title(out).and_then(|()| comparison.write_stat(false, out))
                }
                true => comparison.write_stat(true, out),
                false => comparison.write_styled(self.presentation.style(), out),
            })?;
        }
        Ok(())
    }

    /// The same for a pair that may lack the functions that are asked for.
    pub fn add_found(&mut self, comparison: Result<Option<Comparison>>) -> Result<()> {
        comparison.transpose().map_or(Ok(()), |comparison| self.add(comparison))
    }

    pub fn add_failure(&mut self, outcome: Result<()>) -> Result<()> {
        self.add_found(outcome.map(|()| None))
    }

    /// Says what could not be compared. That is trouble, unless a difference has been found.
    pub fn add_gaps(&mut self, messages: impl IntoIterator<Item = String>) -> Result<()> {
        for message in messages {
            match self.status {
                Status::Different => self.note(message),
                _ => self.add(Err(Error::NotCompared(message)))?,
            }
        }
        Ok(())
    }

    pub fn is_all_same(&self) -> bool {
        self.status == Status::Fine
    }

    /// A bar would tear the lines of `--verbose` apart.
    pub fn shows_progress(&self) -> bool {
        !self.verbose && !self.presentation.quiet
    }

    /// A difference of which only `message` is shown.
    pub fn add_unshown(&mut self, message: String) -> Result<()> {
        self.status = self.status.max(Status::Different);
        if self.presentation.json {
            self.errors.push(message);
        } else if !self.presentation.quiet {
            let line = printable(message.as_bytes());
            write_out(|out| writeln!(out, "{line}").map_err(Error::Output))?;
        }
        Ok(())
    }

    /// Says what the comparisons leave out. The exit status stays as it is.
    pub fn note(&self, message: impl Display) {
        if !self.presentation.quiet {
            tell(message);
        }
    }

    pub fn finish(self) -> Result<Status> {
        if self.presentation.json {
            write_out(|out| write_json(&self.held, &self.errors, out))?;
        } else if let Some(command) =
            self.presentation.tool.as_deref().filter(|_| !self.held.is_empty())
        {
            Viewer::new(command)?.show(&self.held, self.is_tree)?;
        }
        Ok(self.status)
    }
}

/// Whether the texts differ, but in nothing else than the lines and columns of panic locations.
fn only_locations_moved(comparison: &Comparison) -> bool {
    let has_moved = |part: &Part| {
        let mut changed = part.rows.iter().filter(|row| row.lines.contains(&None));
        (part.kind, part.removed, part.added) == (PartKind::Data, 1, 1)
            && changed
                .all(|row| memchr::memmem::find(&row.text, LOCATION_MARK.as_bytes()).is_some())
    };
    let mut differing = comparison.parts().iter().filter(|part| !part.verdict.is_same());
    !comparison.is_same() && differing.all(has_moved)
}

/// A reader that has seen enough does not change the verdict.
fn write_out(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush().map_err(Error::Output)) {
        Err(error) if error.is_closed_pipe() => Ok(()),
        result => result,
    }
}
