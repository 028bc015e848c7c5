//! Stacks command lines into one job: a compiler, its flags and its sources.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, mem};

use super::arguments::Argument;
use super::drivers::{Driver, Request, Source};
use super::language::{Language, default_compiler, is_bystander, is_linked, why_not_a_source};
use super::line::{Line, Variables, set_variables};
use super::names::Aliases;
use super::product::{Product, Stage};
use super::{recognise, response};
use crate::error::compile::{CompileError, Result, at, refused};

#[derive(Clone)]
pub(crate) struct Job {
    pub(super) driver: &'static dyn Driver,
    /// Found on PATH, or absolute.
    pub(super) program: String,
    /// Absolute, without links.
    pub directory: PathBuf,
    pub(super) environment: Variables,
    pub(super) request: Request,
    /// In a mirror: the prefix of its paths, and what the output says instead.
    pub(super) relocation: Option<(String, String)>,
    pub(super) aliases: Aliases,
}

impl Job {
    /// Each line adds its flags to those before it. Its compiler, folder and architectures, if it
    /// has any, replace theirs. `source`, a path from the current folder, replaces their sources.
    pub fn new(lines: &[Line], source: Option<&Path>) -> Result<Self> {
        Self::written_in(&resolved(Path::new("."))?, lines, source)
    }

    /// The same, with `here` in place of the current folder.
    pub(super) fn written_in(here: &Path, lines: &[Line], source: Option<&Path>) -> Result<Self> {
        let mut lines = lines.to_vec();
        if lines.iter().all(|line| line.program.is_none()) {
            let words = lines.iter().flat_map(|line| &line.arguments);
            let named = || words.map(Path::new).find(|word| Language::of(word).is_some());
            let default = default_compiler(source.or_else(named).ok_or_else(no_source)?)?;
            lines.insert(0, default);
        }
        let folder = lines.iter().rev().find_map(|line| line.directory.as_deref());
        let directory = resolved(&here.join(folder.unwrap_or(here)))?;
        let (program, named_in) = (lines.iter().rev())
            .find_map(|line| Some((line.program.as_ref()?, line.directory.as_deref())))
            .ok_or_else(no_source)?;
        let program = anchored(program, &here.join(named_in.unwrap_or(here)));
        let environment: Vec<_> = lines.iter().flat_map(|line| line.environment.clone()).collect();
        let driver = recognise::driver(&program, command(&program, &directory, &environment))?;
        let (request, relocation, aliases) = Default::default();
        let mut job = Job { driver, program, directory, environment, request, relocation, aliases };

        let mut others = Vec::new();
        for line in &lines {
            let earlier = mem::take(&mut job.request.architectures);
            let earlier_real = mem::take(&mut job.request.real_architectures);
            for argument in response::expand(&line.arguments, driver.syntax(), &job.directory)? {
                others.extend(job.accept(argument));
            }
            if job.request.architectures.is_empty() {
                job.request.architectures = earlier;
                if job.request.real_architectures.is_empty() {
                    job.request.real_architectures = earlier_real;
                }
            }
        }
        if let Some(source) = source {
            job.choose(here, source)?;
        }
        match others.iter().find(|other| job.directory.join(other).is_file()) {
            _ if !job.request.sources.is_empty() => Ok(job),
            Some(other) => Err(refused(other, why_not_a_source(other))),
            None => Err(no_source()),
        }
    }

    /// The sources, as absolute paths.
    pub fn sources(&self) -> impl Iterator<Item = PathBuf> {
        self.request.sources.iter().map(|source| self.directory.join(&source.path))
    }

    /// Whether `source` is in a language that some driver compiles.
    pub fn could_compile(source: &Path) -> bool {
        Language::of(source).is_some() || super::language::needs_only_preprocessing(source)
    }

    /// Whether one of its sources is assembly, which the compiler only preprocesses.
    pub fn has_assembly(&self) -> bool {
        self.request.sources.iter().any(|source| source.is_assembly())
    }

    /// Makes the compiler say which line of source each instruction comes from.
    pub fn add_line_information(&mut self) {
        let flag = self.driver.line_information(&self.request);
        self.request.flags.extend(flag.map(str::to_owned));
    }

    /// Makes it give SASS in place of assembly. Says whether it can.
    pub fn compile_on_to_sass(&mut self) -> bool {
        self.request.device_code = self.driver.gives_sass(&self.request);
        self.request.device_code
    }

    /// The product that its assembly comes to.
    pub fn first_product(&self) -> Product {
        if self.request.device_code { Product::MachineCode } else { Product::Assembly }
    }

    /// The compiler without arguments, in the job's folder and environment.
    pub(super) fn compiler(&self) -> Command {
        self.command(&self.program)
    }

    pub(super) fn command(&self, program: &str) -> Command {
        command(program, &self.directory, &self.environment)
    }

    /// Returns an operand that is no source.
    fn accept(&mut self, argument: Argument) -> Option<PathBuf> {
        let request = &mut self.request;
        if !argument.is_operand() {
            if let Some(stage) = self.driver.late_stage(&argument) {
                request.add_late(stage, argument.words.join(" "));
            }
            if !argument.is(self.driver.syntax().dropped) {
                self.driver.accept(argument, request);
            }
            return None;
        }
        let path = PathBuf::from(&argument.value);
        let is_declared = request.language.is_some()
            && !super::language::has_extension(&path, "o a so")
            && self.directory.join(&path).is_file();
        if is_declared || argument.value == "-" || self.driver.compiles(&path) {
            request.sources.push(Source { path, language: request.language.clone() });
            return None;
        }
        if is_linked(&path) {
            request.add_late(Stage::Linker, argument.value);
            request.other_inputs.push(path.clone());
        } else if !is_bystander(&path) {
            // Any other word is the value of an option that the tables lack.
            request.flags.push(argument.value);
        }
        Some(path)
    }

    /// Makes `source` the only one, spelled as the command spells it.
    fn choose(&mut self, here: &Path, source: &Path) -> Result<()> {
        let wanted = real_path(&here.join(source));
        let mut named = mem::take(&mut self.request.sources);
        let language = named.last().and_then(|last| last.language.clone());
        named.retain(|named| real_path(&self.directory.join(&named.path)) == wanted);
        let path = match source.as_os_str().as_encoded_bytes() {
            b"-" => source.to_owned(),
            _ if self.directory != here => {
                without_leading_sign(&relative(&wanted, &self.directory))
            }
            _ => without_leading_sign(source),
        };
        let language = self.request.language.clone().or(language);
        if named.is_empty() && language.is_none() && !self.driver.compiles(source) {
            return Err(refused(source, why_not_a_source(source)));
        }
        self.request.sources = vec![named.pop().unwrap_or(Source { path, language })];
        Ok(())
    }
}

/// Keeps a file name from being read as an option or a response file.
fn without_leading_sign(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes() {
        [b'-' | b'@', ..] => Path::new(".").join(path),
        _ => path.to_owned(),
    }
}

fn no_source() -> CompileError {
    CompileError::Usage("the command names no source file".to_owned())
}

fn command(program: impl AsRef<OsStr>, directory: &Path, variables: &Variables) -> Command {
    let mut command = Command::new(program);
    set_variables(command.current_dir(directory), variables);
    // With the first two gcc writes a dependency file. ccache may be on PATH under gcc's name.
    command.env_remove("DEPENDENCIES_OUTPUT").env_remove("SUNPRO_DEPENDENCIES");
    command.env("CCACHE_DISABLE", "1");
    command
}

/// `../bin/gcc` must stay the same program when the job moves to another folder.
pub(super) fn anchored(program: &str, directory: &Path) -> String {
    match program.contains(std::path::is_separator) {
        true => directory.join(program).to_string_lossy().into_owned(),
        false => program.to_owned(),
    }
}

/// The way from `folder` to `path`, which keeps this machine's folders out of `__FILE__`.
fn relative(path: &Path, folder: &Path) -> PathBuf {
    let way = folder.ancestors().enumerate().find_map(|(steps_up, shared)| {
        Some(Path::new(&"../".repeat(steps_up)).join(path.strip_prefix(shared).ok()?))
    });
    way.unwrap_or_else(|| path.to_owned())
}

pub(super) fn resolved(path: &Path) -> Result<PathBuf> {
    fs::canonicalize(path).map_err(at(path))
}

/// An absolute `path` with the links of its folders resolved, as far as they exist.
pub(super) fn real_path(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => {
            fs::canonicalize(folder).unwrap_or_else(|_| real_path(folder)).join(name)
        }
        _ => path.to_owned(),
    }
}
