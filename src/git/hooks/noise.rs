//! Finds staged files that changed in names only.
//!
//! The advice is to throw such a change away, so any doubt means that it is not noise.

use std::env;
use std::path::Path;

use super::{Commit, command_line, comments};
use crate::git::config::git_path;
use crate::git::files::read_if_present;
use crate::{Keep, Options, Result};

/// The complaint, with the commands that answer it, or `None` if the commit may go ahead.
pub(crate) fn check(commit: &Commit) -> Result<Option<String>> {
    let repository = &commit.repository;
    // What a merge brings in has been committed already.
    if git_path("MERGE_HEAD")?.exists() {
        return Ok(None);
    }
    let mut message = String::new();
    let (mut to_restore, mut to_unstage) = (Vec::new(), Vec::new());
    for change in commit.assembly(commit.changes()?)? {
        let (Some(before), Some(after)) = (&change.before, &change.after) else { continue };
        if (&before.path, before.kind) != (&after.path, after.kind) {
            continue;
        }
        let staged = repository.read(after)?;
        if is_noise(commit, &change.path, &repository.read(before)?, &staged)? {
            message += &format!("{} changed in names only\n", change.path.display());
            let on_disk = read_if_present(&repository.work_tree()?.join(&change.path))?;
            let is_all = on_disk == Some(staged) && !edits_may_be_stashed();
            if is_all { &mut to_restore } else { &mut to_unstage }.push(change.path);
        }
    }
    if message.is_empty() {
        return Ok(None);
    }
    if !to_restore.is_empty() {
        message += "To go back to the committed text:\n";
        message += &command_line("restore --source=HEAD --staged --worktree", &to_restore);
    }
    if !to_unstage.is_empty() {
        message += "To leave it out of the commit, and keep any edit that is not staged:\n";
        message += &command_line("restore --staged", &to_unstage);
    }
    Ok(Some(message + "To commit it anyway, use git commit --no-verify.\n"))
}

fn is_noise(commit: &Commit, path: &Path, before: &[u8], after: &[u8]) -> Result<bool> {
    fn visible(text: &[u8]) -> impl Iterator<Item = &u8> {
        text.iter().filter(|byte| !byte.is_ascii_whitespace())
    }
    // Somebody has changed the layout or the line ends, and no name.
    if visible(before).eq(visible(after)) {
        return Ok(false);
    }
    let both = |comments| -> Result<_> {
        let keep = Keep { comments, debug: true, frames: true, ..Keep::default() };
        let options = Options { keep, ..Options::default() };
        Ok((commit.canonical(&options, path, before)?, commit.canonical(&options, path, after)?))
    };
    // First without comments, so that a string that looks like one cannot be cut off with them.
    let (before, after) = both(false)?;
    if before != after {
        return Ok(false);
    }
    let (before, after) = both(true)?;
    Ok(comments::without_generated(&before).eq(comments::without_generated(&after)))
}

/// The pre-commit framework takes unstaged edits out of the work tree while it runs a hook.
fn edits_may_be_stashed() -> bool {
    env::var_os("PRE_COMMIT").is_some()
}
