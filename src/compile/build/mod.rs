//! Runs a project's own build system on a copy of a revision or of the work tree.
//!
//! Paths get into code, through `__FILE__` and through hashes. So every copy of one project lies
//! at the same path, and the sides are built one after the other.

mod cargo;
mod checkout;
mod rustc_wrapper;
mod script;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::cache::{Cache, Key, key_of};
use super::names::CLOCK;
use super::run::show_command;
use super::stamps;
use crate::error::compile::{CompileError, Result, at};
use crate::git::export::REPOSITORY_VARIABLES;
use crate::interrupt::{self, Folder, Terminal};
pub(crate) use cargo::Cargo;
pub(crate) use checkout::{Checkout, Tree};
pub(crate) use rustc_wrapper::wrap_rustc;
pub(crate) use script::Script;

/// A build system, with its arguments.
pub(crate) trait Build {
    /// Whether a file that git neither tracks nor ignores goes into a copy of the work tree.
    fn takes_untracked(&self, path: &Path) -> bool;

    /// Whether the files of a copy of the work tree keep their times, or else are new.
    fn keeps_times(&self) -> bool;

    /// Adds to a copy what the build needs besides the project's files.
    fn prepare(&self, _: &Checkout) -> Result<()> {
        Ok(())
    }

    /// A digest of the arguments and the tools. `None` if the result must not be kept.
    fn key(&self, checkout: &Checkout) -> Option<Key>;

    fn run(&self, checkout: &Checkout, verbose: bool) -> Result<Built>;
}

/// The outcome of a build.
#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Built {
    pub outputs: Vec<Output>,
    /// The packages that went into the outputs and are not among them.
    pub dependencies: Vec<Dependency>,
    /// When it was built, if it comes from the cache.
    pub kept_since: Option<SystemTime>,
    /// The outputs are those that were made all the same.
    #[serde(skip)]
    pub failure: Option<CompileError>,
    /// It depends on files that its key does not cover.
    #[serde(skip)]
    is_volatile: bool,
}

#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Dependency {
    /// With its version.
    pub name: String,
    /// A digest of its source's place, its features and its flags.
    settings: Key,
}

/// Assembly or a binary file.
#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Output {
    /// The same on both sides.
    pub name: PathBuf,
    /// Outputs with the same number are one file under several names.
    pub file: usize,
    pub content: Vec<u8>,
    pub is_executable: bool,
    /// Its sources from the root of the project, where they are known.
    pub sources: Vec<PathBuf>,
    /// The arguments whose effect it does not show.
    pub late_arguments: Vec<String>,
}

impl Checkout<'_> {
    /// Builds `revision`, or else the work tree, unless the cache has the result.
    pub fn build(
        &self,
        build: &dyn Build,
        revision: Option<&str>,
        cache: &Cache,
        verbose: bool,
    ) -> Result<Built> {
        self.fill(revision, build)?;
        build.prepare(self)?;
        let files = self.digest()?;
        let key = build
            .key(self)
            .map(|build| key_of((build, files, self.directory(), stamps::environment())));
        if let Some(built) = key.and_then(|key| cache.get(key)) {
            return Ok(built);
        }
        let mut built = build.run(self, verbose)?;
        if let Some(key) = key.filter(|_| built.failure.is_none() && !built.is_volatile) {
            built.kept_since = Some(SystemTime::now());
            cache.put(key, &built);
            built.kept_since = None;
        }
        Ok(built)
    }

    /// `program`, started in the copy of the current folder, from where git finds no repository.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.directory()).env("PWD", self.directory()).stdin(Stdio::null());
        command.env("GIT_CEILING_DIRECTORIES", self.root().parent().unwrap_or(self.root()));
        REPOSITORY_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
        command.env(CLOCK, std::env::var_os(CLOCK).unwrap_or("0".into()));
        command
    }

    /// Runs a build to its end. Gives its standard output if that `is_read`, and its failure.
    fn execute(
        &self,
        mut command: Command,
        name: &str,
        is_read: bool,
        verbose: bool,
    ) -> Result<(Vec<u8>, Option<CompileError>)> {
        let folder = Folder::new().map_err(at(&std::env::temp_dir()))?;
        let path = folder.path().join("log");
        let log = File::create(&path).map_err(at(&path))?;
        let stream =
            || if verbose { Ok(io::stderr().into()) } else { log.try_clone().map(Stdio::from) };
        let output = if is_read { Stdio::piped() } else { stream().map_err(at(&path))? };
        command.env("TMPDIR", folder.path()).stdout(output).stderr(stream().map_err(at(&path))?);
        if verbose {
            show_command(&command);
        }
        let program = command.get_program().to_string_lossy().into_owned();
        let output = interrupt::run(&mut command, Terminal::Unused)
            .map_err(|cause| CompileError::Spawn { program, cause })?;
        let failure = (!output.status.success()).then(|| {
            let log = fs::read(&path).unwrap_or_default();
            let (copy, original) =
                (self.root().to_string_lossy(), self.tree.root.to_string_lossy());
            let log = String::from_utf8_lossy(&log).replace(&*copy, &original);
            CompileError::Build { command: name.to_owned(), status: output.status }.with_log(&log)
        });
        Ok((output.stdout, failure))
    }
}

/// The files at and below `path`, through links, in the order of their names.
fn files_below(path: &Path) -> impl Iterator<Item = Result<PathBuf>> {
    let entries = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_map(move |entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| Ok(entry.into_path())),
        Err(error) => Some(Err(at(path)(error.into()))),
    })
}
