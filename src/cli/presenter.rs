//! Takes the comparisons of a run in order, shows them, and gives its exit status.

use super::presentation::{Format, Presentation};
use super::viewer::Viewer;
use super::{Status, complain, tell, tell_report};
use crate::naming::LOCATION_MARK;
use crate::pipeline::printable;
use crate::report::{Gate, Run, Summary, write_html, write_json, write_markdown, write_summary};
use crate::{Comparison, Error, Part, PartKind, Result};
use std::fmt::Display;
use std::io::{self, BufWriter, Write};

pub struct Presenter<'a> {
    presentation: &'a Presentation,
    format: Format,
    verbose: bool,
    /// There are several files, so only what differs is listed, under its file's name.
    is_tree: bool,
    has_difference: bool,
    /// It holds comparisons only for the formats that need all at once.
    run: Run,
}

impl<'a> Presenter<'a> {
    pub fn new(presentation: &'a Presentation, verbose: bool, is_tree: bool) -> Self {
        let gate = Gate::new(presentation.fail_if.clone());
        let run = Run { gate, command: command_line(), ..Run::default() };
        let format = presentation.format();
        Presenter { presentation, format, verbose, is_tree, has_difference: false, run }
    }

    /// A comparison that failed is reported, and the run goes on.
    pub fn add(&mut self, comparison: Result<Comparison>) -> Result<()> {
        let mut comparison = match comparison {
            Ok(comparison) => comparison,
            Err(error) => {
                self.fail(error);
                return Ok(());
            }
        };
        let (presentation, is_same) = (self.presentation, comparison.is_same());
        self.has_difference |= !is_same;
        self.remark_on(&comparison);
        if let Some(message) = self.run.gate.check(&comparison) {
            self.fail(Error::NotCompared(message));
        }
        let is_shown = !(presentation.quiet || is_same && self.is_tree);
        match self.format {
            Format::Json => {
                comparison.forget_lines();
                self.run.comparisons.push(comparison);
            }
            format if format.is_report() => self.run.comparisons.push(comparison),
            _ if presentation.tool.is_some() => {
                self.run.comparisons.extend((!is_same).then_some(comparison));
            }
            _ if !is_shown => {}
            Format::Stat if self.is_tree => write_out(|out| {
                comparison.write_title(out).and_then(|()| comparison.write_stat(false, out))
            })?,
            Format::Stat => {
                write_out(|out| comparison.write_stat(!presentation.changed_only, out))?
            }
            Format::SideBySide => write_out(|out| {
                comparison.write_side_by_side(presentation.style(), presentation.width(), out)
            })?,
            _ => write_out(|out| comparison.write_styled(presentation.style(), out))?,
        }
        Ok(())
    }

    fn fail(&mut self, error: Error) {
        complain(&error);
        self.run.errors.push(error.to_string());
    }

    fn remark_on(&mut self, comparison: &Comparison) {
        let is_silent = self.presentation.quiet
            || self.format.is_report()
            || self.is_tree && comparison.is_same();
        if self.verbose || !is_silent {
            for (name, report) in comparison.names.iter().zip(&comparison.reports) {
                tell_report(&printable(name.as_bytes()), report, self.verbose);
            }
        }
        let name = printable(comparison.names[1].as_bytes());
        if comparison.lacks_line_information {
            self.note(format_args!(
                "{name}: no line information for --source; compile with -g or -lineinfo"
            ));
        }
        if self.format != Format::Json && only_locations_moved(comparison) {
            self.note(format_args!(
                "{name}: only panic locations differ; --ignore-panic-locations leaves them out"
            ));
        }
    }

    /// The same as `add`, for a pair that may lack the functions that are asked for.
    pub fn add_found(&mut self, comparison: Result<Option<Comparison>>) -> Result<()> {
        comparison.transpose().map_or(Ok(()), |comparison| self.add(comparison))
    }

    pub fn add_failure(&mut self, outcome: Result<()>) -> Result<()> {
        self.add_found(outcome.map(|()| None))
    }

    /// Says what could not be compared. That is trouble, unless a difference has been found and is
    /// all that is asked.
    pub fn add_gaps(&mut self, messages: impl IntoIterator<Item = String>) -> Result<()> {
        for message in messages {
            if self.has_difference && self.run.errors.is_empty() && !self.is_gated() {
                self.note_gap(message);
            } else {
                self.fail(Error::NotCompared(message));
            }
        }
        Ok(())
    }

    pub fn is_gated(&self) -> bool {
        !self.run.gate.conditions.is_empty()
    }

    pub fn is_all_same(&self) -> bool {
        !self.has_difference && self.run.errors.is_empty()
    }

    /// A bar would tear the lines of `--verbose` apart.
    pub fn shows_progress(&self) -> bool {
        !self.verbose && !self.presentation.quiet
    }

    /// A difference of which only `message` is shown.
    pub fn add_unshown(&mut self, message: String) -> Result<()> {
        self.has_difference = true;
        if self.format == Format::Json || self.format.is_report() {
            self.run.unshown.push(message);
        } else if !self.presentation.quiet {
            write_out(|out| writeln!(out, "{}", printable(message.as_bytes())))?;
        }
        Ok(())
    }

    /// Says something of the comparisons. The exit status stays as it is.
    pub fn note(&mut self, message: impl Display) {
        if self.format.is_report() {
            self.run.notes.push(message.to_string());
        } else if !self.presentation.quiet {
            tell(message);
        }
    }

    /// The same for what they leave out.
    pub fn note_gap(&mut self, message: impl Display) {
        match self.format.is_report() {
            true => self.run.gaps.push(message.to_string()),
            false => self.note(message),
        }
    }

    pub fn finish(mut self) -> Result<Status> {
        self.run.gate.check_moved();
        for condition in self.run.gate.unapplied().cloned().collect::<Vec<_>>() {
            match condition.mnemonic() {
                // To keep an instruction out of the code is a fair use of a condition.
                Some(mnemonic) => self.note(format_args!(
                    "no function on either side has {mnemonic}; `stat --opcodes` gives the spellings"
                )),
                None => self.fail(Error::NotCompared(format!(
                    "no function has the figure to check {}",
                    condition.text
                ))),
            }
        }
        let (run, &Presentation { top, max_chars, quiet, .. }) = (&self.run, self.presentation);
        let style = self.presentation.style();
        write_out(|out| match self.format {
            Format::Json => write_json(run, out),
            Format::Summary => write_summary(&Summary::new(run), top, style, out),
            Format::Markdown => {
                write_markdown(&Summary::new(run), top, style.context, max_chars, out)
            }
            Format::Html => write_html(&Summary::new(run), top, out),
            _ => Ok(()),
        })?;
        if let Some(command) =
            self.presentation.tool.as_deref().filter(|_| !run.comparisons.is_empty())
        {
            Viewer::new(command)?.show(&run.comparisons, self.is_tree)?;
        }
        // The other reports go to a file, and the log of the job must still say why it failed.
        if !quiet && self.format != Format::Summary {
            run.gate.breaches.iter().for_each(tell);
        }
        let has_failed =
            if self.is_gated() { !run.gate.breaches.is_empty() } else { self.has_difference };
        Ok(match (run.errors.is_empty(), has_failed) {
            (false, _) => Status::Trouble,
            (true, true) => Status::Different,
            (true, false) => Status::Fine,
        })
    }
}

fn command_line() -> String {
    let quoted = |word: std::ffi::OsString| {
        let word = printable(word.as_encoded_bytes());
        shlex::try_quote(&word).map_or(String::new(), Into::into)
    };
    let words: Vec<String> = std::env::args_os().skip(1).map(quoted).collect();
    format!("asmcanon {}", words.join(" "))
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
fn write_out(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()).map_err(Error::Output) {
        Err(error) if error.is_closed_pipe() => Ok(()),
        result => result,
    }
}
