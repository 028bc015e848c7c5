//! The repository as libgit2 reads it. `None` means that it cannot, and that git should be asked.

use std::path::{Path, PathBuf};

use git2::{
    AttrCheckFlags, AttrValue, Delta, DiffDelta, DiffFile, DiffFindOptions, Index,
    IndexEntryExtendedFlag, Oid, Tree,
};

use super::{Change, FileKind, ObjectId, Span, TrackedFile};
use crate::git::attribute::Attribute;
use crate::git::process::path_from;

pub(super) struct Library(git2::Repository);

impl Library {
    pub fn from_env() -> Option<Self> {
        git2::Repository::open_from_env().ok().map(Library)
    }

    pub fn work_tree(&self) -> Option<PathBuf> {
        // Collecting the components drops the final slash.
        Some(self.0.workdir()?.components().collect())
    }

    pub fn tree(&self, revision: &str) -> Option<ObjectId> {
        Some(self.0.revparse_single(revision).ok()?.peel_to_tree().ok()?.id().into())
    }

    pub fn files(&self, tree: &ObjectId) -> Option<Vec<TrackedFile>> {
        // Unlike a walk of the tree, this copes with folder names that are not UTF-8.
        let tree = self.find_tree(tree)?;
        let diff = self.0.diff_tree_to_tree(None, Some(&tree), None).ok()?;
        diff.deltas().map(|delta| tracked(&delta.new_file())).collect()
    }

    pub fn staged_files(&self) -> Option<Vec<TrackedFile>> {
        let index = self.simple_index()?;
        let files = index.iter().map(|entry| {
            let kind = FileKind::from_mode(entry.mode)?;
            Some(TrackedFile::new(path_from(&entry.path), kind, entry.id.into()))
        });
        files.collect()
    }

    pub fn changes(&self, span: &Span) -> Option<Vec<Change>> {
        let repository = &self.0;
        let diff = match span {
            Span::Unstaged => repository.diff_index_to_workdir(Some(&self.simple_index()?), None),
            Span::Staged(tree) => {
                let tree = self.find_tree(&tree.clone().or_else(|| self.tree("HEAD"))?)?;
                repository.diff_tree_to_index(Some(&tree), Some(&self.simple_index()?), None)
            }
            Span::Since(tree) => {
                self.simple_index()?;
                repository.diff_tree_to_workdir_with_index(Some(&self.find_tree(tree)?), None)
            }
            Span::Between(before, after) => {
                let (before, after) = (self.find_tree(before)?, self.find_tree(after)?);
                repository.diff_tree_to_tree(Some(&before), Some(&after), None)
            }
        };
        let mut diff = diff.ok()?;
        // libgit2 takes the files of a folder that it cannot list for deleted.
        let is_gone = |delta: DiffDelta| {
            let path = repository.workdir().zip(delta.old_file().path());
            path.is_some_and(|(root, path)| {
                root.join(path).try_exists().is_ok_and(|exists| !exists)
            })
        };
        let mut deleted = diff.deltas().filter(|delta| delta.status() == Delta::Deleted);
        if span.ends_in_work_tree() && !deleted.all(is_gone) {
            return None;
        }
        diff.find_similar(Some(DiffFindOptions::new().renames(true))).ok()?;
        let changes = diff.deltas().map(|delta| {
            let mut after = tracked(&delta.new_file());
            if let Some(after) = after.as_mut().filter(|_| span.ends_in_work_tree()) {
                after.blob = None;
            }
            let path = path_from(delta.new_file().path_bytes()?);
            Some(Change { path, before: tracked(&delta.old_file()), after })
        });
        changes.collect()
    }

    pub fn blob(&self, blob: &ObjectId) -> Option<Vec<u8>> {
        Some(self.0.find_blob(blob.0.parse().ok()?).ok()?.content().to_vec())
    }

    pub fn attributes(&self, names: &[&str], paths: &[&Path]) -> Option<Vec<Attribute>> {
        let state = |path: &Path, name: &str| {
            let value = self.0.get_attr(path, name, AttrCheckFlags::FILE_THEN_INDEX).ok()?;
            Some(match AttrValue::from_string(value) {
                AttrValue::String(value) => Attribute::Value(value.to_owned()),
                AttrValue::True => Attribute::Set,
                AttrValue::False => Attribute::Unset,
                _ => Attribute::Unspecified,
            })
        };
        paths.iter().flat_map(|path| names.iter().map(|name| state(path, name))).collect()
    }

    fn find_tree(&self, tree: &ObjectId) -> Option<Tree<'_>> {
        self.0.find_tree(tree.0.parse().ok()?).ok()
    }

    /// The index, unless libgit2 would read it otherwise than git: it takes a file outside a
    /// sparse checkout for deleted, and one from `git add -N` for staged and empty.
    fn simple_index(&self) -> Option<Index> {
        let special = IndexEntryExtendedFlag::SKIP_WORKTREE | IndexEntryExtendedFlag::INTENT_TO_ADD;
        let index = self.0.index().ok()?;
        let simple = index.iter().all(|entry| entry.flags_extended & special.bits() == 0);
        (simple && !index.has_conflicts()).then_some(index)
    }
}

fn tracked(file: &DiffFile) -> Option<TrackedFile> {
    let kind = FileKind::from_mode(file.mode().into())?;
    Some(TrackedFile::new(path_from(file.path_bytes()?), kind, file.id().into()))
}

impl From<Oid> for ObjectId {
    fn from(id: Oid) -> Self {
        ObjectId(id.to_string())
    }
}
