//! Keeps results between runs, within a limit of bytes.
//!
//! The cache only saves time. An entry that is missing, damaged or cannot be written is made again.

use std::env;
use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::error::compile::{CompileError, Result, at};
use crate::interrupt::{Draft, Folder};

const FOLDER_VARIABLE: &str = "ASMCANON_CACHE_DIR";
const SIZE_VARIABLE: &str = "ASMCANON_CACHE_MB";
const DEFAULT_MEGABYTES: u64 = 4096;
/// The file by which backup programs know a cache, and its first line.
pub(super) const TAG: (&str, &str) =
    ("CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");
/// In a workspace, the file that is locked while it is in use.
const LOCK: &str = "lock";

/// A digest of all that affects a result.
pub(crate) type Key = u128;

pub(crate) fn key_of(value: impl Hash) -> Key {
    struct Wide(Xxh3Default);
    impl Hasher for Wide {
        fn write(&mut self, bytes: &[u8]) {
            self.0.update(bytes);
        }
        fn finish(&self) -> u64 {
            self.0.digest()
        }
    }
    let mut hasher = Wide(Xxh3Default::new());
    value.hash(&mut hasher);
    hasher.0.digest128()
}

/// The default one keeps nothing.
#[derive(Default)]
pub(crate) struct Cache {
    /// Holds a file for each result, and a folder for each workspace.
    entries: Option<PathBuf>,
    max_bytes: u64,
    has_grown: AtomicBool,
}

/// A folder to build in, which no other run uses while this exists.
pub(super) enum Workspace {
    Kept { path: PathBuf, _lock: File },
    Temporary(Folder),
}

impl Cache {
    /// The user's cache.
    pub fn open() -> Result<Self> {
        let set = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
        let megabytes = match set(SIZE_VARIABLE) {
            Some(text) => text.to_str().and_then(|text| text.parse().ok()).ok_or_else(|| {
                CompileError::Usage(format!("{SIZE_VARIABLE}: {} is no number", text.display()))
            })?,
            None => DEFAULT_MEGABYTES,
        };
        let all = set("XDG_CACHE_HOME").map(PathBuf::from);
        let all = all.or_else(|| Some(env::home_dir()?.join(".cache")));
        let own = set(FOLDER_VARIABLE).map(PathBuf::from).or_else(|| Some(all?.join("asmcanon")));
        Ok(Cache {
            entries: own.filter(|_| megabytes > 0).and_then(|own| prepare(&own.join("v1")).ok()),
            max_bytes: megabytes.saturating_mul(1 << 20),
            has_grown: AtomicBool::new(false),
        })
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let path = self.path(key)?;
        let bytes = fs::read(&path).ok()?;
        let (checksum, value) = bytes.split_first_chunk()?;
        (u64::from_le_bytes(*checksum) == xxh3_64(value)).then_some(())?;
        let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        postcard::from_bytes(value).ok()
    }

    pub fn put(&self, key: Key, value: &impl Serialize) {
        let Some((folder, path)) = self.entries.as_ref().zip(self.path(key)) else { return };
        let Ok(bytes) = postcard::to_allocvec(value) else { return };
        self.has_grown.store(true, Ordering::Relaxed);
        let _ = Draft::new_in(folder).and_then(|mut draft| {
            draft.file().write_all(&xxh3_64(&bytes).to_le_bytes())?;
            draft.file().write_all(&bytes)?;
            draft.persist(&path)
        });
    }

    /// The folder that `key` always gets. Waits while another run has it.
    pub(super) fn workspace(&self, key: Key) -> Result<Workspace> {
        let Some(path) = self.path(key) else {
            return Folder::new().map(Workspace::Temporary).map_err(at(&env::temp_dir()));
        };
        self.has_grown.store(true, Ordering::Relaxed);
        let lock = fs::create_dir_all(&path).and_then(|()| {
            let lock = File::create(path.join(LOCK))?;
            lock.lock()?;
            lock.set_modified(SystemTime::now()).map(|()| lock)
        });
        Ok(Workspace::Kept { _lock: lock.map_err(at(&path))?, path })
    }

    /// Another release may store another thing under a key.
    fn path(&self, key: Key) -> Option<PathBuf> {
        let key = key_of((key, env!("CARGO_PKG_VERSION")));
        Some(self.entries.as_ref()?.join(format!("{key:032x}")))
    }

    /// Removes what was used least lately, until the rest fits.
    fn trim(&self) -> Option<()> {
        let entries = fs::read_dir(self.entries.as_ref()?).ok()?.flatten();
        let mut all: Vec<_> = entries.filter_map(|entry| usage(entry.path())).collect();
        all.sort_unstable();
        let mut total: u64 = all.iter().map(|(_, bytes, _)| bytes).sum();
        for (_, bytes, path) in all {
            if total > self.max_bytes && evict(&path).is_ok() {
                total -= bytes;
            }
        }
        Some(())
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        if *self.has_grown.get_mut() {
            self.trim();
        }
    }
}

impl Workspace {
    pub fn path(&self) -> &Path {
        match self {
            Workspace::Kept { path, .. } => path,
            Workspace::Temporary(folder) => folder.path(),
        }
    }
}

/// Makes a private folder that git and backups leave alone, and gives the folder for entries in it.
fn prepare(folder: &Path) -> io::Result<PathBuf> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder.join("entries"))?;
    for (name, text) in [TAG, (".gitignore", "*\n")] {
        fs::write(folder.join(name), text)?;
    }
    folder.join("entries").canonicalize()
}

/// When an entry was last used, its bytes and its path.
fn usage(path: PathBuf) -> Option<(SystemTime, u64, PathBuf)> {
    let used = fs::metadata(path.join(LOCK)).or_else(|_| fs::metadata(&path)).ok()?;
    let files = WalkDir::new(&path).into_iter().flatten().filter_map(|file| file.metadata().ok());
    let bytes = files.filter(|file| file.is_file()).map(|file| file.len()).sum();
    Some((used.modified().ok()?, bytes, path))
}

/// A workspace keeps its lock, for which another run may be waiting.
fn evict(path: &Path) -> io::Result<()> {
    if !path.is_dir() {
        return fs::remove_file(path);
    }
    let lock = File::open(path.join(LOCK))?;
    lock.try_lock()?;
    let mut folders = fs::read_dir(path)?.flatten().filter(|entry| entry.file_name() != LOCK);
    folders.try_for_each(|entry| fs::remove_dir_all(entry.path()))
}
