//! Gets the files of a revision or of the work tree, for a build outside the repository.

use std::fs;
use std::path::{Path, PathBuf};

use super::process::{Git, fields, path_from};
use crate::error::git::{Result, at};
use crate::interrupt::Folder;

/// The variables that tie git to one repository. A submodule or a build must not inherit them.
pub(crate) const REPOSITORY_VARIABLES: [&str; 4] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"];

/// With these, making an index writes nothing to the repository and runs no hook.
macro_rules! aside {
    ($command:literal) => {
        concat!(
            "-c core.splitIndex=false -c core.sparseCheckout=false -c core.fsmonitor=false ",
            "-c core.hooksPath=/dev/null -c submodule.recurse=false ",
            $command
        )
    };
}

/// Writes the files of `revision` into `target`, with those of the submodules that are cloned.
pub(crate) fn check_out(work_tree: &Path, revision: &str, target: &Path) -> Result<()> {
    let folder = Folder::new().map_err(at(&std::env::temp_dir()))?;
    let mut waiting = vec![(PathBuf::new(), revision.to_owned())];
    while let Some((place, revision)) = waiting.pop() {
        let (source, target) = (work_tree.join(&place), target.join(&place));
        let inherited = if place.as_os_str().is_empty() { &[][..] } else { &REPOSITORY_VARIABLES };
        let git = |words| {
            let git = Git::new(words).in_folder(Some(&source)).without(inherited);
            git.env("GIT_INDEX_FILE", folder.path().join("index"))
        };
        fs::create_dir_all(&target).map_err(at(&target))?;
        git(aside!("read-tree")).arg(&revision).output()?;
        git(aside!("checkout-index --all --force --prefix")).arg(target.join("")).output()?;
        let listing = git(aside!("ls-files --stage -z")).output()?;
        for entry in fields(&listing).filter_map(|line| line.strip_prefix(b"160000 ")) {
            let Some(tab) = memchr::memchr(b'\t', entry) else { continue };
            let commit = entry.split(|&byte| byte == b' ').next().unwrap_or_default();
            let submodule = place.join(path_from(&entry[tab + 1..]));
            if work_tree.join(&submodule).join(".git").exists() {
                waiting.push((submodule, String::from_utf8_lossy(commit).into_owned()));
            }
        }
    }
    Ok(())
}

/// The files of the index and of submodules, from the root.
pub(crate) fn tracked_files(work_tree: &Path) -> Result<Vec<PathBuf>> {
    paths(Git::new("ls-files -z --recurse-submodules"), work_tree)
}

/// The files that git neither tracks nor ignores, from the root.
pub(crate) fn untracked_files(work_tree: &Path) -> Result<Vec<PathBuf>> {
    paths(Git::new("ls-files -z --others --exclude-standard"), work_tree)
}

fn paths(git: Git, work_tree: &Path) -> Result<Vec<PathBuf>> {
    let listing = git.in_folder(Some(work_tree)).output()?;
    let mut paths: Vec<PathBuf> = fields(&listing).map(path_from).collect();
    // An unmerged file is listed for each of its stages.
    paths.dedup();
    Ok(paths)
}
