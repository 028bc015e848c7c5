//! The checks that run before a commit. They read the index, and never write to it or to assembly.

pub(crate) mod generated;
pub(crate) mod noise;
pub(crate) mod snapshot;
pub(crate) mod summary;

use std::ffi::OsString;
use std::path::Path;

use super::process::quoted;
use super::repository::{Change, Repository, Span};
use super::selection;
use crate::{Input, Options, Result, Rules, canonicalize};

/// The commit that is about to be made.
pub(crate) struct Commit {
    repository: Repository,
    rules: Rules,
    /// The files and folders to look at; all, if empty.
    paths: Vec<OsString>,
}

impl Commit {
    pub fn from_env(rules: Rules, paths: Vec<OsString>) -> Result<Self> {
        Ok(Commit { repository: Repository::from_env()?, rules, paths })
    }

    /// Hook managers pass file names, in which `*` and `:` mean nothing.
    fn pathspecs(&self) -> Vec<OsString> {
        let literal = |path: &OsString| [OsString::from(":(literal)"), path.clone()];
        self.paths.iter().map(|path| literal(path).into_iter().collect()).collect()
    }

    fn changes(&self) -> Result<Vec<Change>> {
        Ok(self.repository.changes(&Span::Staged(None), &self.pathspecs())?)
    }

    fn assembly(&self, changes: Vec<Change>) -> Result<Vec<Change>> {
        Ok(selection::for_hooks(&self.repository, changes, &self.paths)?)
    }

    fn canonical(&self, options: &Options, path: &Path, text: &[u8]) -> Result<Vec<u8>> {
        let mut canonical = Vec::new();
        let input = Input::from_bytes(path.display().to_string(), text);
        canonicalize(&self.rules, options, input, &mut canonical)?;
        Ok(canonical)
    }
}

/// A line to paste into a shell, in any folder of the work tree, that runs git on exactly `paths`.
fn command_line(git_arguments: &str, paths: &[impl AsRef<Path>]) -> String {
    let mut line = format!("    git {git_arguments} --");
    for path in paths {
        let path = path.as_ref().to_string_lossy();
        let is_plain =
            path.starts_with(char::is_alphanumeric) && !path.contains(['*', '?', '[', '\\']);
        let magic = if is_plain { ":/" } else { ":(top,literal)" };
        line = line + " " + &quoted(&format!("{magic}{path}"));
    }
    line + "\n"
}
