//! A copy of a project, in which a build may write what it likes.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use super::Build;
use crate::compile::cache::{Cache, Key, TAG, Workspace, key_of};
use crate::compile::job::resolved;
use crate::compile::mirror::symlink;
use crate::error::compile::{Result, at, refused};
use crate::git::export;
use crate::git::repository::Repository;

/// The files by which a folder is known to hold a build's output.
const BUILD_MARKS: [&str; 3] = [TAG.0, "CMakeCache.txt", "meson-info"];

/// A project as it lies on disk.
pub(crate) struct Tree {
    /// Absolute, without links.
    pub root: PathBuf,
    /// The current folder, from the root.
    here: PathBuf,
    pub repository: Option<Repository>,
}

pub(crate) struct Checkout<'a> {
    pub tree: &'a Tree,
    workspace: Workspace,
    root: PathBuf,
}

impl Tree {
    pub fn of(repository: Repository) -> Result<Self> {
        let tree = Self::at(repository.work_tree()?)?;
        Ok(Tree { repository: Some(repository), ..tree })
    }

    /// A project that git does not track.
    pub fn at(root: &Path) -> Result<Self> {
        let (root, here) = (resolved(root)?, resolved(Path::new("."))?);
        let here = here.strip_prefix(&root).unwrap_or(Path::new("")).to_owned();
        Ok(Tree { root, here, repository: None })
    }

    /// From the root.
    pub fn tracked_files(&self) -> Result<Vec<PathBuf>> {
        match self.repository {
            Some(_) => Ok(export::tracked_files(&self.root)?),
            None => Ok(Vec::new()),
        }
    }

    /// The other files, without those that git ignores and those in build folders.
    pub fn untracked_files(&self) -> Result<Vec<PathBuf>> {
        let is_build = |folder: &Path| {
            folder != self.root && BUILD_MARKS.iter().any(|mark| folder.join(mark).exists())
        };
        if self.repository.is_none() {
            let entries = WalkDir::new(&self.root).into_iter().filter_entry(|entry| {
                !entry.file_type().is_dir()
                    || entry.file_name() != ".git" && !is_build(entry.path())
            });
            let files = entries.flatten().filter(|entry| !entry.file_type().is_dir());
            let inside = |path: &Path| Some(path.strip_prefix(&self.root).ok()?.to_owned());
            return Ok(files.filter_map(|file| inside(file.path())).collect());
        }
        let mut files = export::untracked_files(&self.root)?;
        let mut verdicts = std::collections::HashMap::new();
        files.retain(|file| {
            let mut folders = file.ancestors().skip(1).map(|folder| self.root.join(folder));
            !folders.any(|folder| *verdicts.entry(folder).or_insert_with_key(|it| is_build(it)))
        });
        Ok(files)
    }

    /// A path of the user's, from the root. It need not exist.
    pub(super) fn inside(&self, path: &Path) -> Result<PathBuf> {
        let mut whole = PathBuf::new();
        for step in self.root.join(&self.here).join(path).components() {
            match step {
                Component::ParentDir => _ = whole.pop(),
                step => whole.push(step),
            }
        }
        let outside = |_| refused(path, "it lies outside the project, of which a copy is built");
        whole.strip_prefix(&self.root).map(Path::to_owned).map_err(outside)
    }
}

impl<'a> Checkout<'a> {
    /// Waits while another run builds this project.
    pub fn new(tree: &'a Tree, cache: &Cache) -> Result<Self> {
        let workspace = cache.workspace(key_of(("workspace", &tree.root)))?;
        let mut checkout = Checkout { tree, workspace, root: PathBuf::new() };
        checkout.root = checkout.locate(&tree.root);
        Ok(checkout)
    }

    /// The copy of the project's root.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The copy of the current folder.
    pub fn directory(&self) -> PathBuf {
        self.root.join(&self.tree.here).components().collect()
    }

    /// A folder that outlasts the copies, until the cache needs its room.
    pub(super) fn lasting_folder(&self, name: &str) -> PathBuf {
        self.workspace.path().join(name)
    }

    /// The folder that stands for `/`.
    fn top(&self) -> PathBuf {
        self.workspace.path().join("copy")
    }

    fn locate(&self, path: &Path) -> PathBuf {
        let steps = path.components().filter(|step| matches!(step, Component::Normal(_)));
        self.top().components().chain(steps).collect()
    }

    /// Replaces the copy with `revision`, or else with the work tree. Nothing of an earlier build
    /// is left in it, so it does not matter whether the build system knows all its dependencies.
    pub(super) fn fill(&self, revision: Option<&str>, build: &dyn Build) -> Result<()> {
        match fs::remove_dir_all(self.top()) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(at(&self.top())(error)),
            _ => Ok(()),
        }?;
        let Tree { root, repository, .. } = self.tree;
        if let Some((revision, repository)) = revision.zip(repository.as_ref()) {
            export::check_out(root, repository.tree(revision)?.as_str(), &self.root)?;
        } else {
            let mut files = self.tree.untracked_files()?;
            files.retain(|file| build.takes_untracked(file));
            files.extend(self.tree.tracked_files()?);
            files.iter().try_for_each(|file| self.copy(file, build.keeps_times()))?;
        }
        fs::create_dir_all(self.directory()).map_err(at(&self.directory()))
    }

    /// Copies a file of the work tree, if it is there.
    pub(super) fn copy(&self, file: &Path, keeps_time: bool) -> Result<()> {
        let (source, target) = (self.tree.root.join(file), self.root.join(file));
        let copy = || -> io::Result<()> {
            let kind = match source.symlink_metadata() {
                Err(error) if error.kind() == ErrorKind::PermissionDenied => return Err(error),
                Err(_) => return Ok(()),
                Ok(found) => found.file_type(),
            };
            target.parent().map_or(Ok(()), fs::create_dir_all)?;
            if kind.is_symlink() {
                symlink(&fs::read_link(&source)?, &target)?;
            } else if kind.is_file() {
                fs::copy(&source, &target)?;
                let time =
                    if keeps_time { source.metadata()?.modified()? } else { SystemTime::now() };
                fs::File::open(&target)?.set_modified(time)?;
            }
            Ok(())
        };
        copy().map_err(at(&source))
    }

    /// Makes a file older than all others, so that a rule which generates it is run.
    pub(super) fn backdate(&self, file: &Path) {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1);
        // A link, at any level of the path, may lead into the work tree.
        let (path, root) = (self.root.join(file), fs::canonicalize(&self.root).unwrap_or_default());
        if fs::canonicalize(&path).is_ok_and(|real| real == root.join(file)) {
            let _ = fs::File::open(path).and_then(|file| file.set_modified(time));
        }
    }

    /// Links to all that lies beside the project and above it, but for `left_out`.
    pub(super) fn link_neighbours(&self, left_out: &Path) -> Result<()> {
        for (inner, folder) in self.tree.root.ancestors().zip(self.tree.root.ancestors().skip(1)) {
            let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
            for path in paths.filter(|path| path != inner && path != left_out) {
                symlink(&path, &self.locate(&path)).map_err(at(&path))?;
            }
        }
        Ok(())
    }

    /// A digest of the copy's files. A link into the work tree is first turned to the copy.
    pub(super) fn digest(&self) -> Result<Key> {
        let mut all: Key = 0;
        for entry in WalkDir::new(&self.root).sort_by_file_name() {
            let entry = entry.map_err(|error| at(&self.root)(error.into()))?;
            let path = entry.path();
            let digest = || -> io::Result<Key> {
                if entry.file_type().is_file() {
                    return Ok(key_of((fs::read(path)?, crate::git::is_executable(path))));
                } else if !entry.path_is_symlink() {
                    return Ok(0);
                }
                let target = fs::read_link(path)?;
                if target.starts_with(&self.tree.root) {
                    fs::remove_file(path)?;
                    symlink(&self.locate(&target), path)?;
                }
                let outside = fs::canonicalize(path).ok().filter(|it| !it.starts_with(&self.root));
                Ok(key_of((target, outside.map(|it| crate::compile::stamps::stamp(&it)))))
            };
            all = key_of((all, path, digest().map_err(at(path))?));
        }
        Ok(all)
    }
}

impl Drop for Checkout<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.top());
    }
}
