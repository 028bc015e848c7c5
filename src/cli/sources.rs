//! Lets `asmcanon diff` compare sources: its options say what each side is.

use std::path::{Path, PathBuf};

use super::Status;
use super::builds::{self, Side};
use super::compiler_options::CompilerOptions;
use super::presentation::{Presentation, Presenter};
use crate::compile::{Language, Line, Runner, is_assembly};
use crate::{Comparison, Error, Input, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Compiling")]
pub(super) struct SourceOptions {
    /// Flags, or a compiler with flags, for the left side only
    #[arg(long, value_name = "COMMAND", allow_hyphen_values = true)]
    before: Option<String>,

    /// Flags, or a compiler with flags, for the right side only
    #[arg(long, value_name = "COMMAND", allow_hyphen_values = true)]
    after: Option<String>,

    /// Compile the left side from a git revision, headers included; A..B compiles both sides so
    #[arg(long, value_name = "REV")]
    rev: Option<String>,

    #[command(flatten)]
    compiler: CompilerOptions,
}

impl SourceOptions {
    /// Adds to those `given` the files in `diff -- a.s b.s`, where the dashes only end the options.
    pub fn operands(&mut self, mut given: Vec<PathBuf>) -> Vec<PathBuf> {
        let words = &self.compiler.command;
        let are_files = words.iter().all(|word| word == "-" || Path::new(word).exists())
            || (given.is_empty() && words.iter().all(|word| word.contains('.')));
        if given.len() + words.len() == 2 && are_files && !self.tells_sides_apart() {
            given.extend(self.compiler.command.drain(..).map(PathBuf::from));
        }
        given
    }

    /// Whether there is anything to compile.
    pub fn apply_to(&self, operands: &[PathBuf]) -> bool {
        self.tells_sides_apart()
            || self.compiler.build_path.is_some()
            || !self.compiler.command.is_empty()
            || operands.iter().any(|operand| is_source(operand))
    }

    pub fn tells_sides_apart(&self) -> bool {
        self.before.is_some() || self.after.is_some() || self.rev.is_some()
    }

    /// Compiles both sides, and presents what `compare` makes of each pair.
    pub fn compare(
        &self,
        operands: &[PathBuf],
        compare: impl Fn([Input; 2]) -> Result<Comparison>,
        presentation: &Presentation,
        verbose: bool,
    ) -> Result<Status> {
        if let Some(folder) = operands.iter().find(|operand| operand.is_dir()) {
            let reason = "folders of sources cannot be compared; name two files";
            return Err(Error::refused(folder, reason));
        }
        let outcome = builds::compare(self.sides(operands)?, &Runner::new(verbose), compare)?;
        let mut presenter = Presenter::new(presentation, verbose, outcome.comparisons.len() > 1);
        for comparison in outcome.comparisons {
            presenter.add(Ok(comparison))?;
        }
        outcome.notes.iter().for_each(|note| presenter.note(note));
        for objection in outcome.objections {
            presenter.add(Err(Error::NotCompared(objection)))?;
        }
        presenter.finish()
    }

    fn sides<'a>(&'a self, operands: &'a [PathBuf]) -> Result<[Side<'a>; 2]> {
        let commands = self.compiler.commands()?;
        let (old_revision, new_revision) = self.revisions()?;
        // Beside a source, any other file is assembly. Else the command says what the files are.
        let has_source = operands.iter().any(|operand| is_source(operand));
        let side = |own: Option<&'a PathBuf>,
                    command: &'a Option<String>,
                    revision: Option<&'a str>| {
            let command = command.as_deref();
            let is_plain = command.is_none() && revision.is_none() && has_source;
            if let Some(assembly) = own.filter(|own| is_plain && !is_source(own)) {
                return Ok::<_, Error>(Side::File(assembly));
            }
            if let Some(own) = own.filter(|own| revision.is_some() && is_assembly(own)) {
                let advice = "for assembly in a revision, use `asmcanon git diff`";
                return Err(Error::Usage(format!("{}: {advice}", own.display())));
            }
            let sources: Vec<_> = own.into_iter().chain(operands).map(PathBuf::as_path).collect();
            let job = commands.job(&sources, Line::parse(command.unwrap_or_default())?)?;
            Side::source(job, command, revision)
        };
        Ok([
            side(operands.first(), &self.before, old_revision)?,
            side(operands.last(), &self.after, new_revision)?,
        ])
    }

    /// As in git, an empty end of a range is HEAD.
    fn revisions(&self) -> Result<(Option<&str>, Option<&str>)> {
        let revision = self.rev.as_deref();
        match revision.and_then(|range| range.split_once("..")) {
            Some((_, new)) if new.starts_with('.') => {
                Err(Error::Usage("--rev takes REV or A..B; for A...B use `git merge-base`".into()))
            }
            Some((old, new)) => {
                let [old, new] = [old, new].map(|end| if end.is_empty() { "HEAD" } else { end });
                Ok((Some(old), Some(new)))
            }
            None => Ok((revision, None)),
        }
    }
}

fn is_source(path: &Path) -> bool {
    Language::of(path).is_some() && !path.is_dir()
}
