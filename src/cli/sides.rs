//! What tells the two sides of a compiled comparison apart: revisions, and flags for one of them.

use std::path::{Path, PathBuf};

use crate::compile::Line;
use crate::git::repository::{Change, Repository, Span};
use crate::{Error, Result};

/// Files that are for people, or for git, by the start of their names and by their extensions.
const DOCUMENT_NAMES: &str = "README LICENSE LICENCE COPYING NEWS CHANGE AUTHORS NOTICE TODO CONTRIBUT .git .editorconfig .clang-";
const DOCUMENT_EXTENSIONS: &str = "md markdown rst adoc tex html css pdf png jpg gif svg 1 3 5 7 8";

pub struct Sides<'a> {
    /// `None` stands for the work tree.
    pub revisions: [Option<&'a str>; 2],
    pub commands: [Option<&'a str>; 2],
}

impl<'a> Sides<'a> {
    /// As in git, an empty end of a range is HEAD.
    pub fn new(range: Option<&'a str>, commands: [Option<&'a str>; 2]) -> Result<Self> {
        let revisions = match range.and_then(|range| range.split_once("..")) {
            Some((_, new)) if new.starts_with('.') => {
                let advice = "--rev takes REV or A..B; for A...B use `git merge-base`";
                return Err(Error::Usage(advice.into()));
            }
            Some((old, new)) => {
                [old, new].map(|end| Some(if end.is_empty() { "HEAD" } else { end }))
            }
            None => [range, None],
        };
        Ok(Sides { revisions, commands })
    }

    pub fn line(&self, side: usize) -> Result<Line> {
        Ok(Line::parse(self.commands[side].unwrap_or_default())?)
    }

    /// The revision and the command, for headings.
    pub fn labels(&self, side: usize) -> Vec<&'a str> {
        let command = self.commands[side].filter(|text| !text.is_empty());
        self.revisions[side].into_iter().chain(command).collect()
    }

    pub fn name(&self, side: usize) -> String {
        match self.labels(side).join(", ") {
            name if name.is_empty() => "the work tree".to_owned(),
            name => name,
        }
    }

    /// The repository. It is needed only if there are revisions.
    pub fn repository(&self) -> Result<Option<Repository>> {
        match Repository::from_env().and_then(|found| found.work_tree().map(drop).map(|()| found)) {
            Err(error) if self.revisions[0].is_some() => Err(error.into()),
            found => Ok(found.ok()),
        }
    }

    /// The files that differ between the sides.
    pub fn changes(&self, repository: Option<&Repository>) -> Result<Vec<Change>> {
        let (Some(repository), [Some(old), new]) = (repository, self.revisions) else {
            return Ok(Vec::new());
        };
        let span = match new {
            Some(new) => Span::Between(repository.tree(old)?, repository.tree(new)?),
            None => Span::Since(repository.tree(old)?),
        };
        Ok(repository.changes(&span, &[])?)
    }
}

/// The paths of `changes`, from the root.
pub fn changed_paths(changes: &[Change]) -> Vec<PathBuf> {
    let paths = changes.iter().flat_map(|it| it.files().map(|file| &file.path).chain([&it.path]));
    let mut paths: Vec<PathBuf> = paths.cloned().collect();
    paths.sort_unstable();
    paths.dedup();
    paths
}

/// Whether the file at `path`, from the root, bears on no code unless something embeds it.
pub fn is_document(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let has_name = DOCUMENT_NAMES.split(' ').any(|start| name.starts_with(start));
    let extension = path.extension().unwrap_or_default();
    has_name && !crate::compile::is_source_text(path)
        || path.starts_with(".github")
        || DOCUMENT_EXTENSIONS.split(' ').any(|known| extension == known)
}
