//! Finds the assembly that differs between revisions, from arguments as `git diff` takes them.

use std::ffi::OsString;
use std::path::Path;

use super::GitError;
use super::process::Git;
use super::repository::{Change, ObjectId, Repository, Span, TrackedFile};
use super::selection::{self, OtherDriver};
use crate::{Error, Input, Result};

/// `operands` are revisions or a range. If no `pathspecs` follow, files may come after them.
pub(crate) fn changed_assembly(
    repository: &Repository,
    operands: &[OsString],
    cached: bool,
    pathspecs: &[OsString],
) -> Result<Vec<Change>> {
    let mut trees = Vec::new();
    let mut pathspecs = pathspecs;
    for (at, operand) in operands.iter().enumerate() {
        match trees_of(repository, &operand.to_string_lossy()) {
            Ok(found) => trees.extend(found),
            Err(_) if pathspecs.is_empty() && operands[at..].iter().all(exists) => {
                pathspecs = &operands[at..];
                break;
            }
            Err(error) => return Err(error),
        }
    }
    let span = match (trees.as_slice(), cached) {
        ([], false) => Span::Unstaged,
        ([] | [_], true) => Span::Staged(trees.pop()),
        ([tree], false) => Span::Since(tree.clone()),
        ([before, after], false) => Span::Between(before.clone(), after.clone()),
        (_, true) => return Err(Error::Usage("--cached takes one revision at most".into())),
        (_, false) => return Err(Error::Usage("give two revisions at most".into())),
    };
    let changes = repository.changes(&span, pathspecs)?;
    Ok(selection::assembly(repository, changes, pathspecs, OtherDriver::IsIgnored)?)
}

/// The two sides of a change, an absent one empty, named by their paths after `prefixes`.
pub(crate) fn sides(
    repository: &Repository,
    change: &Change,
    prefixes: [&str; 2],
) -> Result<[Input; 2]> {
    if change.is_unmerged() {
        return Err(Error::Usage(format!("{}: unmerged", change.path.display())));
    }
    let side = |file: &Option<TrackedFile>, prefix: &str| -> Result<Input> {
        let path = file.as_ref().map_or(&change.path, |file| &file.path);
        let text = file.as_ref().map(|file| repository.read(file)).transpose()?;
        Ok(Input::from_bytes(format!("{prefix}{}", path.display()), text.unwrap_or_default()))
    };
    Ok([side(&change.before, prefixes[0])?, side(&change.after, prefixes[1])?])
}

/// Git's own diff of two files, with no driver.
pub(crate) fn raw_diff(old: &Path, new: &Path) -> Result<Vec<u8>> {
    let git = Git::new("diff --no-index --no-ext-diff --no-textconv --");
    Ok(git.args([old, new]).differences()?)
}

/// The tree of a revision, or the two that `A..B` or `A...B` compares.
fn trees_of(repository: &Repository, operand: &str) -> Result<Vec<ObjectId>> {
    let Some((from, to)) = operand.split_once("..").filter(|_| !exists(operand)) else {
        return Ok(vec![repository.tree(operand)?]);
    };
    let since_fork = to.strip_prefix('.');
    let [from, to] =
        [from, since_fork.unwrap_or(to)].map(|name| if name.is_empty() { "HEAD" } else { name });
    let mut trees = vec![repository.tree(from)?, repository.tree(to)?];
    if since_fork.is_some() {
        let base = Git::new("merge-base --end-of-options").args([from, to]).answer()?;
        let base = base.ok_or_else(|| GitError::UnknownRevision(operand.to_owned()))?;
        trees[0] = repository.tree(String::from_utf8_lossy(&base).trim())?;
    }
    Ok(trees)
}

fn exists(path: impl AsRef<Path>) -> bool {
    path.as_ref().symlink_metadata().is_ok()
}
