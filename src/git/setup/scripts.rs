//! Puts the scripts of hooks/ into a repository's hooks folder.
//!
//! Each is a file of its own, `asmcanon-NAME`, and one line of `pre-commit` runs them all. A shell
//! script that is already there gains that line and keeps its name, which hook managers dispatch
//! on. Anything else is renamed, and run afterwards.

use std::fs;
use std::path::{Path, PathBuf};

use super::Log;
use crate::git::files::{self, is_executable, lines};
use crate::{Error, Result};

const RUN_ALL: &str = concat!(
    r#"for asmcanon_hook in "$(dirname "$0")"/asmcanon-*; do "#,
    r#"[ ! -x "$asmcanon_hook" ] || "$asmcanon_hook" || exit; done"#,
    " # added by asmcanon\n",
);
const RENAMED: &str = "pre-commit.before-asmcanon";
/// Where `pre-commit install` moves the hook that it finds; it goes on running it.
const LEGACY: &str = "pre-commit.legacy";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Hook {
    /// Stop a commit whose assembly changed in names only
    Noise,
    /// List the functions that really changed
    Summary,
    /// Keep a canonical copy beside each file
    Snapshot,
    /// Check that the assembly matches its sources
    Fresh,
}

impl Hook {
    const ALL: [Hook; 4] = [Hook::Noise, Hook::Summary, Hook::Snapshot, Hook::Fresh];

    pub(super) fn name(self) -> &'static str {
        self.name_and_script().0
    }

    fn name_and_script(self) -> (&'static str, &'static str) {
        match self {
            Hook::Noise => ("noise", include_str!("../../../hooks/noise")),
            Hook::Summary => ("summary", include_str!("../../../hooks/summary")),
            Hook::Snapshot => ("snapshot", include_str!("../../../hooks/snapshot")),
            Hook::Fresh => ("fresh", include_str!("../../../hooks/fresh")),
        }
    }

    fn path(self, folder: &Path) -> PathBuf {
        folder.join(format!("asmcanon-{}", self.name()))
    }

    fn script(self, program: &str) -> String {
        self.name_and_script().1.replace("\nprogram=asmcanon\n", &format!("\nprogram={program}\n"))
    }

    /// Whether `text` is this hook's script, unedited but for where the program is.
    fn owns(self, text: &[u8]) -> bool {
        let fixed = |line: &&[u8]| !line.starts_with(b"program=");
        lines(text).filter(fixed).eq(lines(self.name_and_script().1.as_bytes()).filter(fixed))
    }
}

pub(super) fn install(
    folder: &Path,
    hooks: &[Hook],
    program: &str,
    force: bool,
    log: &mut Log,
) -> Result<()> {
    for hook in hooks {
        let (path, script) = (hook.path(folder), hook.script(program));
        match files::read_if_present(&path)? {
            Some(text) if text == script.as_bytes() && is_executable(&path) => {}
            Some(text) if !force && !hook.owns(&text) => {
                log.note(format!("kept your own {}; --force replaces it", path.display()));
            }
            _ => {
                files::write_script(&path, script.as_bytes())?;
                log.change(format!("wrote {}", path.display()));
            }
        }
    }
    if are_run(folder)? { Ok(()) } else { connect(folder, log) }
}

/// Removes `hooks`, or all of them if none is named.
pub(super) fn uninstall(folder: &Path, hooks: &[Hook], log: &mut Log) -> Result<()> {
    for hook in installed(folder).filter(|hook| hooks.is_empty() || hooks.contains(hook)) {
        let path = hook.path(folder);
        if hook.owns(&fs::read(&path).map_err(Error::file(path.display()))?) {
            files::remove(&path)?;
            log.change(format!("removed {}", path.display()));
        } else {
            log.note(format!("kept your own {}", path.display()));
        }
    }
    if installed(folder).next().is_none() {
        for name in ["pre-commit", LEGACY] {
            disconnect(&folder.join(name), log)?;
        }
    }
    Ok(())
}

pub(super) fn installed(folder: &Path) -> impl Iterator<Item = Hook> {
    Hook::ALL.into_iter().filter(|hook| hook.path(folder).is_file())
}

/// Whether a commit runs the installed scripts.
pub(super) fn are_run(folder: &Path) -> Result<bool> {
    let says = |name: &str, words: &str| -> Result<bool> {
        let path = folder.join(name);
        let text = files::read_if_present(&path)?.unwrap_or_default();
        Ok(is_executable(&path) && memchr::memmem::find(&text, words.as_bytes()).is_some())
    };
    Ok(says("pre-commit", RUN_ALL)? || says("pre-commit", "hook-impl")? && says(LEGACY, RUN_ALL)?)
}

fn connect(folder: &Path, log: &mut Log) -> Result<()> {
    let (path, renamed) = (folder.join("pre-commit"), folder.join(RENAMED));
    let old = files::read_if_present(&path)?.unwrap_or_default();
    let first_line = lines(&old).next().unwrap_or_default();
    if starts_shell(first_line) && is_executable(&path) && !path.is_symlink() {
        files::write(&path, &[first_line, RUN_ALL.as_bytes(), &old[first_line.len()..]].concat())?;
        log.change(format!("added a line to {}", path.display()));
        return Ok(());
    }
    if old != own_pre_commit().as_bytes() && fs::symlink_metadata(&path).is_ok() {
        if fs::symlink_metadata(&renamed).is_ok() {
            let reason = format!("pre-commit would be renamed to {RENAMED}, which exists");
            return Err(Error::refused(folder, reason));
        }
        fs::rename(&path, &renamed).map_err(Error::file(path.display()))?;
        log.change(format!("renamed {} to {RENAMED}, where it runs as before", path.display()));
    }
    files::write_script(&path, own_pre_commit().as_bytes())?;
    log.change(format!("wrote {}", path.display()));
    Ok(())
}

fn disconnect(path: &Path, log: &mut Log) -> Result<()> {
    // core.hooksPath may name something that is no folder, to turn hooks off.
    let text = if path.is_file() {
        fs::read(path).map_err(Error::file(path.display()))?
    } else {
        Vec::new()
    };
    if text == own_pre_commit().as_bytes() {
        files::remove(path)?;
        log.change(format!("removed {}", path.display()));
        let renamed = path.with_file_name(RENAMED);
        if fs::symlink_metadata(&renamed).is_ok() {
            fs::rename(&renamed, path).map_err(Error::file(renamed.display()))?;
            log.change(format!("renamed {RENAMED} back to {}", path.display()));
        }
    } else if lines(&text).any(|line| line == RUN_ALL.as_bytes()) {
        let kept: Vec<_> = lines(&text).filter(|line| *line != RUN_ALL.as_bytes()).collect();
        files::write(path, &kept.concat())?;
        log.change(format!("removed a line from {}", path.display()));
    }
    Ok(())
}

fn own_pre_commit() -> String {
    let earlier = format!(r#""$(dirname "$0")/{RENAMED}""#);
    format!("#!/bin/sh\n{RUN_ALL}[ ! -x {earlier} ] || {earlier} || exit\n")
}

/// Whether a script's first line names a shell that understands [`RUN_ALL`].
fn starts_shell(line: &[u8]) -> bool {
    let line = str::from_utf8(line).unwrap_or_default();
    let command = line.strip_prefix("#!").filter(|_| line.ends_with('\n')).unwrap_or_default();
    let mut programs = command.split_whitespace().filter_map(|word| word.rsplit('/').next());
    matches!(programs.find(|name| *name != "env"), Some("sh" | "bash" | "dash" | "ksh"))
}
