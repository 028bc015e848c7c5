//! Finds the folder whose hooks git runs, and whether other repositories may run them too.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::git::config;
use crate::git::repository::Repository;
use crate::output::link_target;

pub(super) struct HooksFolder {
    pub path: PathBuf,
    pub is_shared: bool,
}

impl HooksFolder {
    /// The one that git uses here.
    pub fn in_effect() -> Result<Self> {
        let mut folder = Self::at(config::git_path("hooks")?)?;
        // It may lie in this work tree and still serve all, as in a repository of dotfiles.
        folder.is_shared |=
            config::inherited_path("core.hooksPath")?.is_some_and(|it| it.is_absolute());
        Ok(folder)
    }

    /// The one that git uses without core.hooksPath. It can be a link to a shared one.
    pub fn default_one() -> Result<Self> {
        Self::at(config::common_folder()?.join("hooks"))
    }

    fn at(path: PathBuf) -> Result<Self> {
        let git_folder = resolved(&config::common_folder()?);
        let main_work_tree = git_folder.parent().filter(|_| git_folder.ends_with(".git"));
        let work_tree = Repository::from_env()?.work_tree().ok().map(resolved);
        let mut own =
            [Some(&*git_folder), main_work_tree, work_tree.as_deref()].into_iter().flatten();
        let real = resolved(&path);
        Ok(HooksFolder { is_shared: !own.any(|own| real.starts_with(own)), path })
    }
}

/// An absolute path without links or `..`, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let path = link_target(&Path::new(".").join(path));
    let existing = path.ancestors().find_map(|folder| {
        Some(fs::canonicalize(folder).ok()?.join(path.strip_prefix(folder).ok()?))
    });
    existing.unwrap_or(path)
}
