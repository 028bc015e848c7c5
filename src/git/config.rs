//! Git's configuration, always through the git program: libgit2 misses `git -c` and some includes.

use std::io::ErrorKind;
use std::path::PathBuf;

use super::process::{Git, fields, path_from};
use super::repository::Repository;
use crate::error::git::{GitError, Result};

/// Which configuration file to read or write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Local,
    Global,
}

impl Scope {
    /// The value of `key` in this file alone.
    pub(super) fn get(self, key: &str) -> Result<Option<String>> {
        value(self.config().args(["--get", key]))
    }

    pub(super) fn set(self, key: &str, value: &str) -> Result<()> {
        self.config().args(["--replace-all", key, value]).output().map(drop)
    }

    /// Removes one value of `key`, and leaves any other.
    pub(super) fn unset(self, key: &str, value: &str) -> Result<()> {
        self.config().args(["--fixed-value", "--unset-all", key, value]).output().map(drop)
    }

    fn config(self) -> Git {
        Git::new(match self {
            Scope::Local => "config -z --local",
            Scope::Global => "config -z --global",
        })
    }
}

/// The value of `key` that git acts on here.
pub(crate) fn effective(key: &str) -> Result<Option<String>> {
    value(Git::new("config -z --get").arg(key))
}

/// The rule files that `asmcanon.rules` names; a relative path starts at the work tree's root.
///
/// No other file of a repository is read as rules, or a branch could hide its own change.
pub(crate) fn rule_files() -> Result<Vec<PathBuf>> {
    ask_for_rule_files()()
}

/// Starts [`rule_files`], and gives what waits for them.
pub(crate) fn ask_for_rule_files() -> impl FnOnce() -> Result<Vec<PathBuf>> {
    let answer = Git::new("config -z --type=path --get-all asmcanon.rules").ask();
    || {
        let values = match answer() {
            // Without git there is no configuration either.
            Err(GitError::Spawn(error)) if error.kind() == ErrorKind::NotFound => None,
            values => values?,
        };
        let paths = fields(values.as_deref().unwrap_or_default()).map(path_from).map(|path| {
            Ok(if path.is_absolute() {
                path
            } else {
                Repository::from_env()?.work_tree()?.join(path)
            })
        });
        paths.collect()
    }
}

/// Whether the output goes to git's pager, and git would colour a diff for it.
pub(crate) fn pager_takes_color() -> Result<bool> {
    let colors = || Git::new("config --get-colorbool color.diff true").output();
    Ok(std::env::var_os("GIT_PAGER_IN_USE").is_some() && colors()?.starts_with(b"true"))
}

/// Where git looks for the attributes of every repository.
pub(super) fn global_attributes() -> Result<Option<PathBuf>> {
    let git = Git::new("config -z --global --includes --type=path --get core.attributesFile");
    if let Some(path) = git.answer()?.as_deref().and_then(|value| fields(value).next()) {
        return Ok(Some(path_from(path)));
    }
    let xdg = std::env::var_os("XDG_CONFIG_HOME").filter(|path| !path.is_empty());
    let folder = xdg.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".config")));
    Ok(folder.map(|folder| folder.join("git/attributes")))
}

/// A path below .git, as moved by worktrees, submodules and core.hooksPath.
pub(super) fn git_path(name: &str) -> Result<PathBuf> {
    Git::new("rev-parse --git-path").arg(name).path()
}

/// The .git folder that all worktrees of the repository have in common.
pub(super) fn common_folder() -> Result<PathBuf> {
    Git::new("rev-parse --git-common-dir").path()
}

/// The path that `key` holds, if it comes from a file that other repositories read too.
pub(super) fn inherited_path(key: &str) -> Result<Option<PathBuf>> {
    let answer = Git::new("config -z --show-scope --type=path --get").arg(key).answer()?;
    Ok(match fields(answer.as_deref().unwrap_or_default()).collect::<Vec<_>>()[..] {
        [b"global" | b"system", path] => Some(path_from(path)),
        _ => None,
    })
}

fn value(git: Git) -> Result<Option<String>> {
    let text = |value: Vec<u8>| String::from_utf8_lossy(&value).trim_end_matches('\0').to_owned();
    Ok(git.answer()?.map(text))
}
