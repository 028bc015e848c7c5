//! Temporary folders and compilers that do not outlive an interrupt.
//!
//! A thread waits for a fatal signal. It kills the running compiler, removes the folders, and dies
//! of the same signal. It keeps the registry locked meanwhile, so no other thread gets to report
//! the compiler's death or to write another file.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

struct Registry {
    folders: Vec<PathBuf>,
    /// Each child leads a process group, which holds the programs that it starts.
    children: Vec<u32>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { folders: vec![], children: vec![] });

fn registry() -> MutexGuard<'static, Registry> {
    static WATCH: Once = Once::new();
    #[cfg(unix)]
    WATCH.call_once(signals::watch);
    // The signal's thread takes the turnstile first, so a busy loop cannot starve it.
    static TURNSTILE: Mutex<()> = Mutex::new(());
    let _turn = TURNSTILE.lock();
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does a short piece of work that an interrupt must not cut in two.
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
        registry.folders.push(path.clone());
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
        let _ = std::fs::remove_dir_all(&self.0);
        registry.folders.retain(|folder| *folder != self.0);
    }
}

/// Runs `command` to its end.
pub(super) fn status(command: &mut Command) -> io::Result<ExitStatus> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut child = {
        let mut registry = registry();
        let child = command.spawn()?;
        registry.children.push(child.id());
        child
    };
    let status = child.wait();
    registry().children.retain(|&id| id != child.id());
    status
}

#[cfg(unix)]
mod signals {
    use std::time::Duration;
    use std::{fs, thread};

    use rustix::process::{Pid, Signal, kill_process_group};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::iterator::Signals;
    use signal_hook::low_level;

    pub fn watch() {
        // Under nohup, or in the background of a script, some are meant to be ignored.
        let ignored = ignored().unwrap_or(0);
        let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];
        let fatal = fatal.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
        let Ok(mut signals) = Signals::new(fatal) else { return };
        thread::spawn(move || {
            if let Some(signal) = signals.forever().next() {
                let registry = super::registry();
                clean_up(&registry);
                let _ = low_level::emulate_default_handler(signal);
                low_level::exit(128 + signal);
            }
        });
    }

    /// A bit for each signal that is ignored. Only Linux tells without unsafe code.
    fn ignored() -> Option<u64> {
        let status = fs::read_to_string("/proc/self/status").ok()?;
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
        u64::from_str_radix(mask.trim(), 16).ok()
    }

    fn clean_up(registry: &super::Registry) {
        // A compiler has nothing to tidy, since its temporary files are in our folder.
        for group in registry.children.iter().filter_map(|&id| Pid::from_raw(id.try_into().ok()?)) {
            let _ = kill_process_group(group, Signal::KILL);
        }
        for folder in &registry.folders {
            // A dying process may still add a file.
            for _ in 0..20 {
                if fs::remove_dir_all(folder).is_ok() {
                    break;
                }
                thread::sleep(Duration::from_millis(10));
            }
        }
    }
}
