//! The repository as the git program reads it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Change, FileKind, ObjectId, Span, TrackedFile};
use crate::error::git::{GitError, Result, at};
use crate::git::process::{Git, fields, path_from};
use crate::interrupt::Folder;

pub(super) fn work_tree() -> Result<Option<PathBuf>> {
    let inside = Git::new("rev-parse --is-inside-work-tree").output()?.starts_with(b"true");
    inside.then(|| Git::new("rev-parse --show-toplevel").path()).transpose()
}

pub(super) fn tree(revision: &str) -> Result<ObjectId> {
    let resolve = |name: &str| -> Result<ObjectId> {
        let id = Git::new("rev-parse --verify --quiet --end-of-options").arg(name).answer()?;
        id.map(object_id).ok_or_else(|| GitError::UnknownRevision(revision.to_owned()))
    };
    // In two steps, since `:/message` and `REV:folder` would swallow the suffix.
    resolve(&format!("{}^{{tree}}", resolve(revision)?.0))
}

pub(super) fn empty_tree() -> Result<ObjectId> {
    Git::new("hash-object -t tree --stdin").output().map(object_id)
}

pub(super) fn files(tree: &ObjectId) -> Result<Vec<TrackedFile>> {
    let listing = Git::new("ls-tree -r -z --full-tree").arg(&tree.0).output()?;
    let files = fields(&listing).map(|line| {
        let ([mode, _, id], path) = listed(line)?;
        tracked(mode, id, path)
    });
    files.collect::<Option<_>>().ok_or(GitError::Unreadable("ls-tree"))
}

pub(super) fn staged_files(pathspecs: &[OsString]) -> Result<Vec<TrackedFile>> {
    let git = Git::new("ls-files --stage -z --full-name --");
    let listing =
        if pathspecs.is_empty() { git.arg(":/") } else { git.args(pathspecs) }.output()?;
    let mut files = Vec::new();
    for line in fields(&listing) {
        let ([mode, id, stage], path) = listed(line).ok_or(GitError::Unreadable("ls-files"))?;
        files.extend(tracked(mode, id, path).filter(|_| stage == "0"));
    }
    Ok(files)
}

pub(super) fn changes(span: &Span, pathspecs: &[OsString]) -> Result<Vec<Change>> {
    let git = Git::new("diff --raw -z --no-abbrev --no-relative -M --ignore-submodules=dirty");
    let git = match span {
        Span::Unstaged => git,
        Span::Staged(tree) => git.arg("--cached").args(tree.as_ref().map(|tree| &tree.0)),
        Span::Since(tree) => git.arg(&tree.0),
        Span::Between(before, after) => git.args([&before.0, &after.0]),
    };
    let output = git.arg("--").args(pathspecs).output()?;
    let mut fields = fields(&output);
    let mut changes: Vec<Change> = Vec::new();
    while let Some(record) = fields.next() {
        let mut change = raw_change(record, &mut fields).ok_or(GitError::Unreadable("diff"))?;
        if let Some(after) = change.after.as_mut().filter(|_| span.ends_in_work_tree()) {
            after.blob = None;
        }
        // An unmerged file is listed again, against one of its stages.
        if changes.last().is_none_or(|last| last.path != change.path) {
            changes.push(change);
        }
    }
    Ok(changes)
}

pub(super) fn blob(blob: &ObjectId) -> Result<Vec<u8>> {
    Git::new("cat-file blob").arg(&blob.0).output()
}

pub(super) fn smudged(root: Option<&Path>, path: &Path, blob: &ObjectId) -> Result<Vec<u8>> {
    smudge(root, path, blob).output()
}

pub(super) fn cleaned_and_smudged(root: &Path, path: &Path) -> Result<Vec<u8>> {
    // git hands out a cleaned text only as an object, which must not land in the repository.
    let objects = Folder::new().map_err(at(&std::env::temp_dir()))?;
    let aside = |git: Git| git.env("GIT_OBJECT_DIRECTORY", objects.path()).output();
    let blob = aside(Git::new("hash-object -w --").arg(path).in_folder(Some(root)))?;
    aside(smudge(Some(root), path, &object_id(blob)))
}

fn smudge(root: Option<&Path>, path: &Path, blob: &ObjectId) -> Git {
    Git::new("cat-file --filters --path").arg(path).arg(&blob.0).in_folder(root)
}

fn object_id(line: Vec<u8>) -> ObjectId {
    ObjectId(String::from_utf8_lossy(&line).trim().to_owned())
}

/// Splits `WORD WORD WORD<tab>PATH`.
fn listed(line: &[u8]) -> Option<([&str; 3], &[u8])> {
    let tab = memchr::memchr(b'\t', line)?;
    Some((words(&line[..tab])?, &line[tab + 1..]))
}

/// Reads `:MODE MODE ID ID STATUS`, and the one or two paths that follow it.
fn raw_change<'a>(record: &[u8], paths: &mut impl Iterator<Item = &'a [u8]>) -> Option<Change> {
    let [old_mode, new_mode, old_id, new_id, status] = words(record.strip_prefix(b":")?)?;
    let old_path = paths.next()?;
    let new_path = if status.starts_with(['R', 'C']) { paths.next()? } else { old_path };
    let side = |mode, id, path| tracked(mode, id, path).filter(|_| status != "U");
    Some(Change {
        path: path_from(new_path),
        before: side(old_mode, old_id, old_path),
        after: side(new_mode, new_id, new_path),
    })
}

fn words<const N: usize>(text: &[u8]) -> Option<[&str; N]> {
    str::from_utf8(text).ok()?.split(' ').collect::<Vec<_>>().try_into().ok()
}

fn tracked(mode: &str, id: &str, path: &[u8]) -> Option<TrackedFile> {
    let kind = FileKind::from_mode(u32::from_str_radix(mode, 8).ok()?)?;
    Some(TrackedFile::new(path_from(path), kind, ObjectId(id.to_owned())))
}
