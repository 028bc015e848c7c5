//! Temporary files and child processes that do not outlive an interrupt.
//!
//! Each is entered in a registry while it exists. After a fatal signal, the first thread to lock
//! the registry ends the children, removes the files and dies of the same signal. It never
//! unlocks, so no other thread gets to report a child's death or to make another file.

#[cfg(unix)]
mod signals;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{self, ChildStdin, Command, Output};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

struct Registry {
    /// Files, and folders with all that is in them.
    paths: Vec<PathBuf>,
    children: Vec<(u32, Terminal)>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { paths: vec![], children: vec![] });
static IS_ENABLED: AtomicBool = AtomicBool::new(false);

/// Allows signal handlers, which a program that links the library would not expect. They are
/// installed with the first file or child, so a run without either pays nothing.
pub(crate) fn enable() {
    IS_ENABLED.store(true, Ordering::Relaxed);
}

fn is_enabled() -> bool {
    IS_ENABLED.load(Ordering::Relaxed)
}

fn registry() -> MutexGuard<'static, Registry> {
    let registry = REGISTRY.lock().unwrap_or_else(PoisonError::into_inner);
    #[cfg(unix)]
    if is_enabled() {
        signals::die_if_interrupted(&registry);
    }
    registry
}

/// Does a short fragment of work that could otherwise bring back a folder that an interrupt removed.
/// `work` must not use this module.
pub(crate) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _registry = registry();
    work()
}

/// A private temporary folder, removed when dropped or interrupted.
pub(crate) struct Folder(PathBuf);

impl Folder {
    pub fn new() -> io::Result<Self> {
        let mut registry = registry();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("asmcanon-").tempdir()?;
        let path = folder.path().canonicalize()?;
        registry.paths.push(path.clone());
        let _ = folder.keep();
        Ok(Folder(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let mut registry = registry();
        let _ = fs::remove_dir_all(&self.0);
        registry.paths.retain(|path| *path != self.0);
    }
}

/// A file that is being written. It is removed when dropped or interrupted, unless it is persisted.
pub(crate) struct Draft {
    // Dropped in this order, so the file is gone before the registry forgets it.
    file: NamedTempFile,
    _entry: PathEntry,
}

struct PathEntry(PathBuf);

impl Draft {
    pub fn new_in(folder: &Path) -> io::Result<Self> {
        let mut registry = registry();
        // Created as any new file is, so that the umask decides its permissions.
        let create = |name: &Path| File::create_new(name);
        let file = tempfile::Builder::new().prefix(".asmcanon-").make_in(folder, create)?;
        registry.paths.push(file.path().to_owned());
        Ok(Draft { _entry: PathEntry(file.path().to_owned()), file })
    }

    pub fn file(&mut self) -> &mut File {
        self.file.as_file_mut()
    }

    /// Renames the file to `target`.
    pub fn persist(self, target: &Path) -> io::Result<()> {
        uninterrupted(|| self.file.persist(target).map(drop).map_err(|failure| failure.error))
    }
}

impl Drop for PathEntry {
    fn drop(&mut self) {
        registry().paths.retain(|path| *path != self.0);
    }
}

/// Whether a child may read the terminal, which decides how an interrupt ends it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Terminal {
    /// The child leads a process group, which is killed. Give it a [`Folder`] as TMPDIR.
    Unused,
    /// The child stays in the foreground group. It and its descendants get SIGTERM, and a moment
    /// to restore the terminal and remove their lock files, before they are killed.
    Shared,
}

/// A running program.
pub(crate) struct Child(process::Child);

impl Child {
    pub fn spawn(command: &mut Command, terminal: Terminal) -> io::Result<Self> {
        #[cfg(unix)]
        if terminal == Terminal::Unused && is_enabled() {
            std::os::unix::process::CommandExt::process_group(command, 0);
        }
        let mut registry = registry();
        let child = command.spawn()?;
        registry.children.push((child.id(), terminal));
        Ok(Child(child))
    }

    pub fn take_stdin(&mut self) -> Option<ChildStdin> {
        self.0.stdin.take()
    }

    /// Waits for the end. The output holds the streams that the command made pipes.
    pub fn wait(self) -> io::Result<Output> {
        let id = self.0.id();
        let output = self.0.wait_with_output();
        registry().children.retain(|&(child, _)| child != id);
        output
    }
}

/// Runs `command` to its end, as [`Child::spawn`] and [`Child::wait`] do.
pub(crate) fn run(command: &mut Command, terminal: Terminal) -> io::Result<Output> {
    Child::spawn(command, terminal)?.wait()
}
