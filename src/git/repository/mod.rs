//! Reads a repository: its revisions, its index, and what differs between them.
//!
//! libgit2 answers first. Whatever it cannot read (reftable, SHA-256, a sparse or split index, a
//! blob missing from a partial clone) is asked of the git program, question by question.

mod library;
mod program;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::attribute::{self, Attribute};
use crate::error::git::{GitError, Result, at};
use library::Library;

/// The attributes that make a file in the work tree another text than its blob.
const CONVERSIONS: [&str; 3] = ["filter", "working-tree-encoding", "ident"];

/// The repository that git would use here, with the index that git would use.
pub(crate) struct Repository {
    library: Option<Library>,
    work_tree: Option<PathBuf>,
}

/// The hexadecimal name of an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ObjectId(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Plain,
    Executable,
    /// Its content is the path that it points to.
    Symlink,
    /// It has no content in this repository.
    Submodule,
}

/// One version of one file.
#[derive(Clone, Debug)]
pub(crate) struct TrackedFile {
    /// From the root of the repository.
    pub path: PathBuf,
    pub kind: FileKind,
    /// `None` for the version in the work tree.
    pub blob: Option<ObjectId>,
    /// Whether git converts it on checkout. Known only for the files of a [`Change`].
    is_converted: bool,
}

/// What to compare with what. The objects are trees.
pub(crate) enum Span {
    /// The index against the work tree.
    Unstaged,
    /// A tree against the index. `None` stands for HEAD, which may not exist yet.
    Staged(Option<ObjectId>),
    /// A tree against the work tree.
    Since(ObjectId),
    Between(ObjectId, ObjectId),
}

/// A file that differs. The paths differ after a rename.
pub(crate) struct Change {
    /// The later path, or the only one.
    pub path: PathBuf,
    pub before: Option<TrackedFile>,
    pub after: Option<TrackedFile>,
}

impl Repository {
    /// Honours GIT_DIR and GIT_INDEX_FILE, without which a hook sees nothing under `commit -a`.
    pub fn from_env() -> Result<Self> {
        let library = Library::from_env();
        let work_tree = match &library {
            Some(library) => library.work_tree(),
            None => program::work_tree()?,
        };
        Ok(Repository { library, work_tree })
    }

    /// The root of the work tree, an absolute path.
    pub fn work_tree(&self) -> Result<&Path> {
        self.work_tree.as_deref().ok_or(GitError::NoWorkTree)
    }

    /// The tree of a revision, given in any of git's spellings.
    pub fn tree(&self, revision: &str) -> Result<ObjectId> {
        self.ask(|library| library.tree(revision), || program::tree(revision))
    }

    /// Every file of a tree, in git's order.
    pub fn files(&self, tree: &ObjectId) -> Result<Vec<TrackedFile>> {
        self.ask(|library| library.files(tree), || program::files(tree))
    }

    /// The files of the index that match `pathspecs`, or all. Unmerged ones are left out.
    pub fn staged_files(&self, pathspecs: &[OsString]) -> Result<Vec<TrackedFile>> {
        self.ask_about(pathspecs, Library::staged_files, || program::staged_files(pathspecs))
    }

    /// Whether `pathspecs` match any file on the earlier side of `span`.
    pub fn has_match(&self, span: &Span, pathspecs: &[OsString]) -> Result<bool> {
        match span {
            Span::Unstaged | Span::Staged(None) => Ok(!self.staged_files(pathspecs)?.is_empty()),
            Span::Staged(Some(tree)) | Span::Since(tree) | Span::Between(tree, _) => {
                let all_added = Span::Between(program::empty_tree()?, tree.clone());
                Ok(!program::changes(&all_added, pathspecs)?.is_empty())
            }
        }
    }

    /// The changes that match `pathspecs`, or all, by path. An unmerged file has neither side.
    pub fn changes(&self, span: &Span, pathspecs: &[OsString]) -> Result<Vec<Change>> {
        let by_program = || program::changes(span, pathspecs);
        let by_library = |library: &Library| library.changes(span);
        let mut changes = self.ask_about(pathspecs, by_library, by_program)?;
        // libgit2 runs no clean filter, and so finds changes that git does not.
        if self.mark_converted(&mut changes)? && span.ends_in_work_tree() && pathspecs.is_empty() {
            changes = by_program()?;
            self.mark_converted(&mut changes)?;
        }
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    /// The content of a file, as stored: no textconv, no checkout filter.
    pub fn read(&self, file: &TrackedFile) -> Result<Vec<u8>> {
        let Some(blob) = &file.blob else {
            let path = self.work_tree()?.join(&file.path);
            return fs::read(&path).map_err(at(&path));
        };
        self.ask(|library| library.blob(blob), || program::blob(blob))
    }

    /// The content that a checkout of this version would give. A file of the work tree goes
    /// through the clean filter first, as it would in a commit.
    pub fn read_as_checked_out(&self, file: &TrackedFile) -> Result<Vec<u8>> {
        match &file.blob {
            _ if !file.is_converted => self.read(file),
            Some(blob) => program::smudged(self.work_tree.as_deref(), &file.path, blob),
            None => program::cleaned_and_smudged(self.work_tree()?, &file.path),
        }
    }

    /// Each of `names` for the first path from the root, then for the next.
    pub fn attributes(&self, names: &[&str], paths: &[&Path]) -> Result<Vec<Attribute>> {
        // Here git answers first, since libgit2 misreads quoted patterns.
        attribute::effective(self.work_tree.as_deref(), names, paths)
            .or_else(|error| self.ask(|library| library.attributes(names, paths), || Err(error)))
    }

    /// Sets `is_converted`, and says whether any file is.
    fn mark_converted(&self, changes: &mut [Change]) -> Result<bool> {
        let sides = changes.iter_mut().flat_map(|change| [&mut change.before, &mut change.after]);
        let mut files: Vec<_> = sides.flatten().filter(|file| file.kind.is_regular()).collect();
        let paths: Vec<&Path> = files.iter().map(|file| &*file.path).collect();
        let attributes = self.attributes(&CONVERSIONS, &paths)?;
        for (file, own) in files.iter_mut().zip(attributes.chunks(CONVERSIONS.len())) {
            file.is_converted =
                own.iter().any(|it| matches!(it, Attribute::Set | Attribute::Value(_)));
        }
        Ok(files.iter().any(|file| file.is_converted))
    }

    /// When both fail, the error is git's, which users know.
    fn ask<T>(
        &self,
        library: impl FnOnce(&Library) -> Option<T>,
        program: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.library.as_ref().and_then(library).map_or_else(program, Ok)
    }

    /// libgit2 knows neither the magic of pathspecs nor the folder that they start from.
    fn ask_about<T>(
        &self,
        pathspecs: &[OsString],
        library: impl FnOnce(&Library) -> Option<T>,
        program: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if pathspecs.is_empty() { self.ask(library, program) } else { program() }
    }
}

impl ObjectId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FileKind {
    /// `None` for a folder, and for the mode 0 of an absent file.
    fn from_mode(mode: u32) -> Option<Self> {
        match mode >> 12 {
            0o10 if mode & 0o100 != 0 => Some(FileKind::Executable),
            0o10 => Some(FileKind::Plain),
            0o12 => Some(FileKind::Symlink),
            0o16 => Some(FileKind::Submodule),
            _ => None,
        }
    }

    pub fn is_regular(self) -> bool {
        matches!(self, FileKind::Plain | FileKind::Executable)
    }
}

impl TrackedFile {
    fn new(path: PathBuf, kind: FileKind, blob: ObjectId) -> Self {
        TrackedFile { path, kind, blob: Some(blob), is_converted: false }
    }
}

impl Change {
    pub fn files(&self) -> impl Iterator<Item = &TrackedFile> {
        self.before.iter().chain(&self.after)
    }

    /// Whether it is known to be a change of path or mode alone.
    pub fn keeps_content(&self) -> bool {
        matches!((&self.before, &self.after), (Some(old), Some(new)) if old.blob == new.blob)
    }

    pub fn is_unmerged(&self) -> bool {
        self.before.is_none() && self.after.is_none()
    }
}

impl Span {
    pub fn ends_in_work_tree(&self) -> bool {
        matches!(self, Span::Unstaged | Span::Since(_))
    }
}
