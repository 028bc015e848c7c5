//! Lets `asmcanon diff` compare sources: its options say what each side is.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::builds::{self, Side, Source};
use super::compiler_options::CompilerOptions;
use super::patterns::Patterns;
use super::presentation::Presentation;
use super::presenter::Presenter;
use super::search::Comparer;
use super::sides::Sides;
use super::{Status, crates, projects, units, watch};
use crate::compile::build::Cargo;
use crate::compile::{Aliases, Cache, Database, Job, Language, Line, Mirror, Runner};
use crate::compile::{is_assembly, is_header, is_ptx};
use crate::git::repository::Repository;
use crate::{Error, Result, parallel};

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

    /// Run this shell command in a copy of each side, and compare the outputs that are named
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["build_path", "command"])]
    build: Option<String>,

    /// With -p, run so many compilers at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    #[command(flatten)]
    compiler: CompilerOptions,

    /// The user asks for SASS.
    #[arg(skip)]
    pub to_sass: bool,
}

/// What every way of compiling two sides needs.
pub(super) struct Session<'a> {
    pub sides: Sides<'a>,
    pub comparer: &'a Comparer<'a>,
    pub patterns: &'a Patterns,
    pub cache: Cache,
    pub jobs: usize,
    pub verbose: bool,
    pub to_sass: bool,
    pub started: Instant,
}

impl Session<'_> {
    pub fn prepared(&self, mut job: Job) -> Job {
        if self.comparer.view.source {
            job.add_line_information();
        }
        job
    }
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
            || self.build.is_some()
            || self.compiler.build_path.is_some()
            || !self.compiler.command.is_empty()
            || operands.iter().any(|operand| self.is_source(operand))
    }

    pub fn tells_sides_apart(&self) -> bool {
        self.before.is_some() || self.after.is_some() || self.rev.is_some()
    }

    /// Whether a whole project is compiled, and not the sources that are named.
    pub fn is_project(&self, operands: &[PathBuf]) -> bool {
        let selects_units = operands.len() > 2
            || operands.is_empty()
            || operands.iter().any(|operand| operand.is_dir() || is_header(operand));
        self.build.is_some()
            || self.is_cargo()
            || self.compiler.build_path.is_some() && selects_units
    }

    fn is_cargo(&self) -> bool {
        let before = self.before.as_deref().map(Line::parse);
        self.compiler
            .line()
            .into_iter()
            .chain(before.into_iter().flatten())
            .any(|it| Cargo::is_named_by(&it))
    }

    /// The files whose change may give another result.
    pub fn watched(&self, operands: &[PathBuf]) -> BTreeSet<PathBuf> {
        let mut files = watch::sources_near(if self.build.is_some() { &[] } else { operands });
        files.extend(self.compiler.build_path.as_deref().map(Database::file));
        files
    }

    /// Compiles both sides, and presents what `comparer` makes of each pair.
    pub fn compare(
        &self,
        operands: &[PathBuf],
        comparer: &Comparer,
        patterns: &Patterns,
        presentation: &Presentation,
        verbose: bool,
    ) -> Result<Status> {
        let is_project = self.is_project(operands);
        let session = Session {
            sides: Sides::new(
                self.rev.as_deref(),
                [self.before.as_deref(), self.after.as_deref()],
            )?,
            comparer,
            patterns,
            cache: if is_project { self.compiler.cache()? } else { Cache::default() },
            jobs: self.jobs.map_or_else(parallel::cores, usize::from),
            verbose,
            to_sass: self.to_sass,
            started: Instant::now(),
        };
        if !is_project {
            return self.compare_sources(&session, operands, presentation);
        }
        let mut presenter = Presenter::new(presentation, verbose, true);
        let line = self.compiler.line()?;
        match (&self.build, &self.compiler.build_path) {
            (Some(command), _) => projects::compare(&session, command, operands, &mut presenter),
            (None, Some(path)) if !self.is_cargo() => {
                units::compare(&session, &Database::open(path)?, &line, operands, &mut presenter)
            }
            (None, None) if operands.is_empty() => crates::compare(&session, &line, &mut presenter),
            _ => Err(crates::misplaced_selection()),
        }?;
        presenter.finish()
    }

    fn compare_sources(
        &self,
        session: &Session,
        operands: &[PathBuf],
        presentation: &Presentation,
    ) -> Result<Status> {
        if let Some(folder) = operands.iter().find(|operand| operand.is_dir()) {
            let reason =
                "folders of sources cannot be compared; name two files, or use -p or --build";
            return Err(Error::refused(folder, reason));
        }
        let files = [operands.first(), operands.last()];
        let mut jobs = self.jobs_for(session, operands, files)?;
        if let [Some(before), Some(after)] = &mut jobs {
            Aliases::apply(before, after);
        }
        let mirror = |side: usize| -> Result<Option<Mirror>> {
            let Some((job, name)) = jobs[side].as_ref().zip(session.sides.revisions[side]) else {
                return Ok(None);
            };
            Ok(Some(Mirror::new(&Repository::from_env()?, Some(name), &[job])?))
        };
        let (mirrors, runner) = ([mirror(0)?, mirror(1)?], &Runner::new(session.verbose));
        let side = |side: usize| match &jobs[side] {
            Some(job) => {
                let (mirror, labels) = (mirrors[side].as_ref(), session.sides.labels(side));
                let compile = Box::new(move |product| Ok(runner.run(job, mirror, product)?));
                Side::Source(Source { job, mirror, labels, compile })
            }
            None => Side::File(files[side].map_or(Path::new(""), PathBuf::as_path)),
        };
        let mut outcome = builds::compare(&[side(0), side(1)], session.comparer)?;
        session.comparer.search.finish()?;
        outcome.insist_on_code();

        let is_tree = outcome.comparisons.len() > 1;
        let mut presenter = Presenter::new(presentation, session.verbose, is_tree);
        outcome.comparisons.into_iter().try_for_each(|comparison| presenter.add(Ok(comparison)))?;
        let borrowed =
            mirrors.iter().flatten().filter_map(|it| builds::borrowed(it, session.verbose));
        borrowed.chain(outcome.notes).for_each(|note| presenter.note(note));
        presenter.add_gaps(outcome.objections)?;
        presenter.finish()
    }

    /// The job of each side, unless its file is assembly.
    fn jobs_for(
        &self,
        session: &Session,
        operands: &[PathBuf],
        files: [Option<&PathBuf>; 2],
    ) -> Result<[Option<Job>; 2]> {
        let (commands, sides) = (self.compiler.commands(self.to_sass)?, &session.sides);
        // Beside a source, any other file is assembly. Else the command says what the files are.
        let has_source = operands.iter().any(|operand| self.is_source(operand));
        let job = |side: usize| {
            let (own, revision) = (files[side], sides.revisions[side]);
            let is_plain = sides.commands[side].is_none() && revision.is_none() && has_source;
            if own.is_some_and(|own| is_plain && !self.is_source(own)) {
                return Ok(None);
            }
            if let Some(own) =
                own.filter(|own| revision.is_some() && is_assembly(own) && !self.is_source(own))
            {
                let advice = "for assembly in a revision, use `asmcanon git diff`";
                return Err(Error::Usage(format!("{}: {advice}", own.display())));
            }
            let sources: Vec<_> = own.into_iter().chain(operands).map(PathBuf::as_path).collect();
            Ok(Some(session.prepared(commands.job(&sources, sides.line(side)?)?)))
        };
        Ok([job(0)?, job(1)?])
    }

    fn is_source(&self, path: &Path) -> bool {
        (Language::of(path).is_some() || self.to_sass && is_ptx(path)) && !path.is_dir()
    }
}
