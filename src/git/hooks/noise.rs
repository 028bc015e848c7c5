//! Finds staged files that changed in names only.
//!
//! The advice is to take such a change back, so any doubt means that it is not noise, and the
//! command that is offered first saves what it takes back.

use std::env;
use std::path::Path;

use super::{Commit, command_line, generated};
use crate::git::config::git_path;
use crate::git::files::read_if_present;
use crate::{Input, Keep, Options, Result, compare};

/// The complaint, with the commands that answer it, or `None` if the commit may go ahead.
pub(crate) fn check(commit: &Commit) -> Result<Option<String>> {
    let repository = &commit.repository;
    // What a merge brings in has been committed already.
    if git_path("MERGE_HEAD")?.exists() {
        return Ok(None);
    }
    let mut message = String::new();
    let (mut to_stash, mut to_unstage) = (Vec::new(), Vec::new());
    for change in commit.assembly(commit.changes()?)? {
        let (Some(before), Some(after)) = (&change.before, &change.after) else { continue };
        if (&before.path, before.kind) != (&after.path, after.kind) {
            continue;
        }
        let staged = repository.read_as_checked_out(after)?;
        if is_noise(commit, &change.path, [&repository.read_as_checked_out(before)?, &staged])? {
            message += &format!("{} changed in names only\n", change.path.display());
            let on_disk = read_if_present(&repository.work_tree()?.join(&change.path))?;
            let is_all = on_disk == Some(staged) && !edits_may_be_stashed();
            if is_all { &mut to_stash } else { &mut to_unstage }.push(change.path);
        }
    }
    if message.is_empty() {
        return Ok(None);
    }
    if !to_stash.is_empty() {
        message += "To go back to the committed text (git stash pop undoes this):\n";
        message += &command_line("stash push -m 'names only'", &to_stash);
    }
    if !to_unstage.is_empty() {
        message += "To leave it out of the commit, and keep any edit that is not staged \
            (what was staged is saved as stash^2):\n";
        let save = r#"stash store -m 'names only' "$(git stash create)""#;
        message += &command_line(&format!("{save} && git restore --staged"), &to_unstage);
    }
    Ok(Some(message + "To commit it anyway, use git commit --no-verify.\n"))
}

fn is_noise(commit: &Commit, path: &Path, texts: [&[u8]; 2]) -> Result<bool> {
    fn visible(text: &[u8]) -> impl Iterator<Item = &u8> {
        text.iter().filter(|byte| !byte.is_ascii_whitespace())
    }
    // In a hand-written file, the choice of registers and labels is somebody's work.
    if !texts.into_iter().all(generated::is_compiler_output) {
        return Ok(false);
    }
    // Somebody has changed the layout or the line ends, and no name.
    if visible(texts[0]).eq(visible(texts[1])) {
        return Ok(false);
    }
    let options = |comments| {
        let keep = Keep { comments, debug: true, frames: true, ..Keep::default() };
        Options { keep, ..Options::default() }
    };
    // First without comments, so that a string that looks like one cannot be cut off with them.
    let [before, after] = texts.map(|text| Input::from_bytes(path.display().to_string(), text));
    if !compare(&commit.rules, &options(false), before, after)?.is_same() {
        return Ok(false);
    }
    // The filter's text also shows functions that have moved, which the comparison allows.
    let [before, after] = texts.map(|text| commit.canonical(&options(true), path, text));
    Ok(generated::without_comments(&before?).eq(generated::without_comments(&after?)))
}

/// The pre-commit framework takes unstaged edits out of the work tree while it runs a hook.
fn edits_may_be_stashed() -> bool {
    env::var_os("PRE_COMMIT").is_some()
}
