//! The file system as it would be with a revision checked out, built in a temporary folder.
//!
//! The folder stands for `/`. The tracked folders, those where compilers start and all above them
//! are real, so that `..` stays inside. Files that differ from the work tree are written from the
//! repository. Everything else is a link to the real thing: that is quick, and it brings along
//! generated headers and whatever lies beside the repository.
//!
//! An absolute `#include` can still reach the work tree. So the compiler lists what it has read,
//! and a file that the revision has otherwise is an error.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use super::arguments::listed;
use super::job::{Job, real_path, resolved};
use crate::error::compile::{Result, at, refused};
use crate::git::repository::{FileKind, Repository, Span, TrackedFile};
use crate::interrupt::{Folder, uninterrupted};

/// Options that a path follows without a space or `=`.
const PATH_OPTIONS: &str = "-I -L -F -B -isystem -iquote -idirafter -include -imacros";

/// All paths in it are absolute and real, not the mirror's own.
pub(crate) struct Mirror {
    name: String,
    folder: Folder,
    work_tree: PathBuf,
    tracked: BTreeSet<PathBuf>,
    /// The revision's version, if it has one, of each file that the work tree has otherwise.
    differences: BTreeMap<PathBuf, Option<TrackedFile>>,
    /// The files of the work tree that were read although the revision lacks them.
    borrowed: Mutex<BTreeSet<PathBuf>>,
}

impl Mirror {
    /// The mirror in which `jobs` can run: of a revision, or without one of what is staged.
    pub fn new(repository: &Repository, revision: Option<&str>, jobs: &[&Job]) -> Result<Self> {
        Self::without(repository, revision, jobs, &[])
    }

    /// The same without `new_files`, which git does not track and would otherwise be borrowed.
    pub fn without(
        repository: &Repository,
        revision: Option<&str>,
        jobs: &[&Job],
        new_files: &[PathBuf],
    ) -> Result<Self> {
        let (files, span) = match revision.map(|name| repository.tree(name)).transpose()? {
            Some(tree) => (repository.files(&tree)?, Span::Since(tree)),
            None => (repository.staged_files(&[])?, Span::Unstaged),
        };
        let is_plain = |path: &Path| path.components().all(|it| matches!(it, Component::Normal(_)));
        if let Some(file) = files.iter().find(|file| !is_plain(&file.path)) {
            return Err(refused(&file.path, "git would not check out this path"));
        }
        let work_tree = resolved(repository.work_tree()?)?;
        let mut differences = BTreeMap::new();
        for change in repository.changes(&span, &[])? {
            differences.entry(work_tree.join(&change.path)).or_insert(None);
            differences.extend(change.before.map(|file| (work_tree.join(&file.path), Some(file))));
        }
        let tracked: BTreeSet<_> = files.iter().map(|file| work_tree.join(&file.path)).collect();
        let untracked = new_files.iter().filter(|path| !tracked.contains(*path));
        differences.extend(untracked.map(|path| (path.clone(), None)));
        let mirror = Mirror {
            name: revision.unwrap_or("the index").to_owned(),
            folder: Folder::new().map_err(at(&env::temp_dir()))?,
            tracked,
            work_tree,
            differences,
            borrowed: Mutex::default(),
        };
        let folders = mirror.real_folders(jobs);
        for folder in &folders {
            uninterrupted(|| mirror.link_entries(folder, &folders)).map_err(at(folder))?;
        }
        for (path, file) in &mirror.differences {
            if let Some(file) = file {
                mirror.write(repository, path, file)?;
            }
        }
        Ok(mirror)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where the mirror has its version of the absolute `path`.
    pub fn locate(&self, path: &Path) -> PathBuf {
        let steps = path.components().skip_while(|step| !matches!(step, Component::Normal(_)));
        self.folder.path().components().chain(steps).collect()
    }

    /// The reverse of [`Self::locate`]. Any other path stays as it is.
    pub(super) fn original(&self, path: &Path) -> PathBuf {
        Path::new("/").join(path.strip_prefix(self.folder.path()).unwrap_or(path))
    }

    /// The files that the work tree has otherwise, each with whether the revision has it.
    pub(super) fn differences(&self) -> impl Iterator<Item = (&Path, bool)> {
        self.differences.iter().map(|(path, file)| (path.as_path(), file.is_some()))
    }

    /// The files that compilers have read from disk, since the revision lacks them. From the root.
    pub fn borrowed_files(&self) -> BTreeSet<PathBuf> {
        self.borrowed.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Whether the revision has the file at the absolute `path`.
    pub fn tracks(&self, path: &Path) -> bool {
        // The revision knows a submodule by its folder.
        path.ancestors().any(|path| self.tracked.contains(path))
    }

    /// The same job, on the mirror's files.
    pub(super) fn admit(&self, job: &Job) -> Result<Job> {
        let mut moved = job.clone();
        moved.directory = self.locate(&job.directory);
        moved.relocation = Some((self.folder.path().to_string_lossy().into_owned(), String::new()));
        let mut is_forced_header = false;
        for flag in moved.request.flags.iter_mut().filter(|flag| *flag != "-Xclang") {
            let header = is_forced_header.then(|| job.directory.join(&*flag));
            is_forced_header = flag == "-include";
            match header.map(|header| self.redirected(&header)).transpose()?.flatten() {
                Some(copy) => *flag = copy.to_string_lossy().into_owned(),
                None => self.relocate(flag),
            }
        }
        for source in &mut moved.request.sources {
            let path = real_path(&job.directory.join(&source.path));
            if source.path != Path::new("-") && !self.locate(&path).exists() {
                return Err(refused(
                    &source.path,
                    format!("there is no such file in {}", self.name),
                ));
            }
            if source.path.is_absolute() {
                source.path = self.locate(&source.path);
            }
        }
        Ok(moved)
    }

    /// Checks the files that a compiler in the mirror has read, given without links.
    pub(super) fn audit(&self, read: impl Iterator<Item = PathBuf>) -> Result<()> {
        let name = &self.name;
        for path in read {
            let Ok(short) = path.strip_prefix(&self.work_tree) else { continue };
            if path.ancestors().any(|path| self.differences.contains_key(path)) {
                let reason = format!(
                    "the compiler read the work tree's version, which is not the one in {name}: \
                     it is in a submodule, or is included by an absolute path or through an \
                     untracked folder"
                );
                return Err(refused(short, reason));
            }
            if !self.tracks(&path) {
                self.borrowed.lock().unwrap_or_else(PoisonError::into_inner).insert(short.into());
            }
        }
        Ok(())
    }

    /// In an order that has each folder before those in it.
    fn real_folders(&self, jobs: &[&Job]) -> BTreeSet<PathBuf> {
        let files = self.tracked.iter().chain(self.differences.keys());
        let parents = files.filter_map(|file| file.parent());
        let mut folders = BTreeSet::new();
        for start in parents.chain(jobs.iter().map(|job| job.directory.as_path())) {
            for folder in start.ancestors() {
                if !folders.insert(folder.to_owned()) {
                    break;
                }
            }
        }
        // What is a folder now may be a file in the revision.
        let is_file = |path: &Path| {
            let version = self.differences.get(path).and_then(Option::as_ref);
            version.is_some_and(|file| file.kind != FileKind::Submodule)
        };
        folders.retain(|folder| !folder.ancestors().any(is_file));
        folders
    }

    fn link_entries(&self, folder: &Path, real_folders: &BTreeSet<PathBuf>) -> io::Result<()> {
        fs::create_dir_all(self.locate(folder))?;
        // The folder may be gone from the work tree, or lie above it and be unreadable.
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            let is_replaced = match self.differences.get(&path) {
                Some(Some(file)) => file.kind != FileKind::Submodule,
                Some(None) => true,
                None => false,
            };
            if is_replaced || real_folders.contains(&path) {
                continue;
            }
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            match is_link.then(|| fs::read_link(&path).ok()).flatten() {
                Some(target) => self.copy_link(&path, &target)?,
                None => symlink(&path, &self.locate(&path))?,
            }
        }
        Ok(())
    }

    fn copy_link(&self, path: &Path, target: &Path) -> io::Result<()> {
        let target = if target.is_absolute() { self.locate(target) } else { target.to_owned() };
        symlink(&target, &self.locate(path))
    }

    fn write(&self, repository: &Repository, path: &Path, file: &TrackedFile) -> Result<()> {
        if file.kind == FileKind::Submodule {
            return Ok(());
        }
        let content = repository.read_as_checked_out(file)?;
        let written = uninterrupted(|| match file.kind {
            FileKind::Symlink => {
                self.copy_link(path, Path::new(&*String::from_utf8_lossy(&content)))
            }
            // A new file only: writing through a link would change the real one.
            _ => fs::File::create_new(self.locate(path))?.write_all(&content),
        });
        written.map_err(at(path))
    }

    /// For a header that only includes others by absolute paths, as CMake's precompiled one does:
    /// a copy that includes the mirror's.
    fn redirected(&self, header: &Path) -> Result<Option<PathBuf>> {
        let text = fs::read_to_string(self.locate(header)).unwrap_or_default();
        let (quoted, absolute) = ("#include \"", "#include \"/");
        if !text.contains(absolute) || text.matches(quoted).count() > text.matches(absolute).count()
        {
            return Ok(None);
        }
        let text = text.replace(absolute, &format!("{quoted}{}/", self.folder.path().display()));
        let copy = uninterrupted(|| {
            let (mut file, path) = tempfile::NamedTempFile::new_in(self.folder.path())?.keep()?;
            file.write_all(text.as_bytes()).map(|()| path)
        });
        copy.map(Some).map_err(at(header))
    }

    /// Moves an absolute path in a flag into the mirror, if it leads into the work tree.
    fn relocate(&self, flag: &mut String) {
        let Some(start) = flag.find('/') else { return };
        let (option, rest) = flag.split_at(start);
        let takes_path = option.is_empty()
            || listed(PATH_OPTIONS, option)
            || (option.starts_with('-') && option.ends_with('=') && !option.starts_with("-D"));
        // A prefix map has `=` after its path.
        let path = Path::new(rest.split('=').next().unwrap_or(rest));
        let real = fs::canonicalize(path).unwrap_or_else(|_| real_path(path));
        if takes_path && (real.starts_with(&self.work_tree) || self.work_tree.starts_with(&real)) {
            flag.insert_str(start, &self.folder.path().to_string_lossy());
        }
    }
}

#[cfg(unix)]
pub(super) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(not(unix))]
pub(super) fn symlink(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::Error::other("compiling a revision needs symbolic links"))
}

/// The files after the colons of make rules.
pub(super) fn prerequisites(rules: &str) -> Vec<String> {
    let rules = rules.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#");
    let lists = rules
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|rule| Some(rule.split_once(": ")?.1));
    let words = lists.flat_map(str::split_ascii_whitespace);
    words.map(|word| word.replace('\0', " ").replace("$$", "$")).collect()
}
