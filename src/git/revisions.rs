//! Finds what differs between revisions, from arguments as `git diff` takes them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::GitError;
use super::process::Git;
use super::repository::{Change, ObjectId, Repository, Span, TrackedFile};
use super::selection::Review;
use crate::{Error, Input, Result, Rules};

/// What to compare.
pub(crate) struct Range<'a> {
    span: Span,
    pathspecs: &'a [OsString],
}

/// `operands` are revisions or a range. If no `pathspecs` follow, files may come after them.
pub(crate) fn range<'a>(
    repository: &Repository,
    operands: &'a [OsString],
    cached: bool,
    pathspecs: &'a [OsString],
) -> Result<Range<'a>> {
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
    Ok(Range { span, pathspecs })
}

impl Range<'_> {
    /// With `force`, the `diff` attribute keeps no file from being compared.
    pub fn review(&self, repository: &Repository, rules: &Rules, force: bool) -> Result<Review> {
        let Range { span, pathspecs } = self;
        let mut changes = repository.changes(span, pathspecs)?;
        if changes.is_empty() && !pathspecs.is_empty() && !repository.has_match(span, pathspecs)? {
            let list = pathspecs.join(" ".as_ref());
            let reason = format!("no tracked file matches {}", list.display());
            return Err(Error::NothingToCompare(reason));
        }
        let unreadable = self.unreadable_folders(repository)?;
        changes
            .retain(|change| !change.path.parent().is_some_and(|it| unreadable.contains_key(it)));
        let unreadable = unreadable.into_values().collect();
        Ok(Review { unreadable, ..Review::new(repository, rules, changes, pathspecs, force)? })
    }

    /// The folders of the work tree whose files cannot be reached, each with the reason. git takes
    /// those files for unchanged against the index, and for removed against a revision.
    fn unreadable_folders(&self, repository: &Repository) -> Result<BTreeMap<PathBuf, Error>> {
        if !self.span.ends_in_work_tree() {
            return Ok(BTreeMap::new());
        }
        let (root, files) = (repository.work_tree()?, repository.staged_files(self.pathspecs)?);
        let one_of_each: BTreeMap<_, _> =
            files.iter().filter_map(|file| Some((file.path.parent()?, &file.path))).collect();
        let failures = one_of_each.into_iter().filter_map(|(folder, file)| {
            let cause = root.join(file).symlink_metadata().err()?;
            let is_deleted = matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
            (!is_deleted).then(|| (folder.to_owned(), Error::file(folder.display())(cause)))
        });
        Ok(failures.collect())
    }
}

/// The two sides of a change, an absent one empty, named by their paths after `prefixes`.
pub(crate) fn sides(
    repository: &Repository,
    change: &Change,
    prefixes: [&str; 2],
) -> Result<[Input; 2]> {
    if change.is_unmerged() {
        return Err(crate::GitError::Unmerged(change.path.clone()).into());
    }
    let side = |file: &Option<TrackedFile>, prefix: &str| -> Result<Input> {
        let path = file.as_ref().map_or(&change.path, |file| &file.path);
        let text = file.as_ref().map(|file| repository.read_as_checked_out(file)).transpose()?;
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
