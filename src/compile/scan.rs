//! Finds what a job reads on one side of a comparison, without compiling it.
//!
//! The preprocessor is run, and lists the files that it has read. Their contents, its output, the
//! command and the compiler make up the job's *fingerprint*. Two jobs with one fingerprint give
//! the same code, so a change does not reach a unit whose fingerprint it leaves alone, and
//! assembly is kept in the cache under it.
//!
//! Scans are kept too. One holds while its files are as they were, and while no file has come or
//! gone: a new header may hide an old one, or answer a `__has_include`.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_128;

use super::cache::{Cache, Key, TAG, key_of};
use super::job::Job;
use super::language::has_extension;
use super::mirror::Mirror;
use super::product::Product;
use super::run::{Compiled, Runner};
use super::stamps;
use crate::error::compile::{Result, refused};

/// So many scans of one command are kept, each for other contents of its files.
const VARIANTS: usize = 4;
/// With these the compiler reads files that it does not list.
const OPAQUE_FLAGS: &str = "-fprofile-use -fprofile-instr-use -fprofile-sample-use -fauto-profile
    -fbranch-probabilities -fmodule* -fprebuilt-module-path -ivfsoverlay --config* -B* -wrapper";
/// Files that builds and editors keep making, and that no source includes.
const BYPRODUCTS: &str = "o obj d a so lo log swp swx tmp gcda gcno dwo";
/// Searched by default, and often empty, so that no header that was read leads to it.
const LOCAL_HEADERS: &str = "/usr/local/include";

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Scan {
    /// Of the command, the compiler and the names of the project's files.
    key: Key,
    /// As the compiler spelled them, each with a digest of its content.
    files: Vec<(PathBuf, Key)>,
    /// The folders of headers outside the project, each with its stamp.
    folders: Vec<(PathBuf, Key)>,
    /// `None` if the job may read more than `files`.
    fingerprint: Option<Key>,
}

impl Scan {
    /// Whether the job may read files that the compiler does not list.
    pub fn reads_more(&self) -> bool {
        self.fingerprint.is_none()
    }

    pub fn gives_same_code_as(&self, other: &Scan) -> bool {
        self.fingerprint.is_some() && self.fingerprint == other.fingerprint
    }
}

/// What the two sides share.
pub(crate) struct Project<'a> {
    runner: &'a Runner,
    cache: &'a Cache,
    /// The work tree and the build folder. Without a work tree, none.
    roots: Vec<PathBuf>,
    names: BTreeSet<PathBuf>,
    started: SystemTime,
    environment: Key,
    compilers: Memo<Key, Key>,
}

/// One side: the files of a revision, or those on disk.
pub(crate) struct Scanner<'a> {
    project: &'a Project<'a>,
    pub mirror: Option<&'a Mirror>,
    names: Key,
    /// For each path as it is spelled: the file that it leads to, and a digest of that.
    files: Memo<PathBuf, Option<(PathBuf, Key)>>,
}

impl<'a> Project<'a> {
    /// Make it before any mirror, since it notices edits only from now on.
    pub fn new(runner: &'a Runner, cache: &'a Cache, roots: Vec<PathBuf>) -> Self {
        let started = SystemTime::now();
        let is_searched = |entry: &walkdir::DirEntry| {
            let is_cache = entry.depth() > 0
                && entry.file_type().is_dir()
                && entry.path().join(TAG.0).exists();
            entry.file_name() != ".git" && !is_cache
        };
        let entries =
            roots.iter().flat_map(|root| WalkDir::new(root).into_iter().filter_entry(is_searched));
        let files = entries.flatten().filter(|entry| !entry.file_type().is_dir());
        let names = files.map(walkdir::DirEntry::into_path).collect();
        let environment = key_of(stamps::environment());
        Project { runner, cache, roots, names, started, environment, compilers: Memo::default() }
    }

    pub fn side(&'a self, mirror: Option<&'a Mirror>) -> Scanner<'a> {
        let mut names: BTreeSet<&Path> = self.names.iter().map(PathBuf::as_path).collect();
        for (path, exists) in mirror.iter().flat_map(|mirror| mirror.differences()) {
            _ = if exists { names.insert(path) } else { names.remove(path) };
        }
        names.retain(|name| !has_extension(name, BYPRODUCTS));
        Scanner { project: self, mirror, names: key_of(names), files: Memo::default() }
    }

    fn command_key(&self, job: &Job) -> Key {
        let Job { program, directory, environment, request, .. } = job;
        let compiler = self.compilers.get(key_of((program, directory, environment)), || {
            stamps::tool(job.compiler().arg("--version"))
        });
        key_of((program, directory, environment, request, compiler, self.environment))
    }
}

impl Scanner<'_> {
    /// `other` is the scan of the other side, which often holds for this one too.
    pub fn scan(&self, job: &Job, other: Option<&Scan>) -> Result<Scan> {
        let Project { cache, roots, .. } = self.project;
        let command = self.project.command_key(job);
        let key = key_of((command, self.names));
        let holds = |scan: &&Scan| scan.key == key && self.holds(scan);
        let scan = match other.filter(holds) {
            Some(scan) => scan.clone(),
            None => {
                let mut kept: Vec<Scan> = cache.get(key).unwrap_or_default();
                if let Some(scan) = kept.iter().find(holds) {
                    scan.clone()
                } else {
                    let scan = self.preprocess(job, command, key)?;
                    kept.truncate(VARIANTS - 1);
                    kept.insert(0, scan.clone());
                    // Without a work tree, nobody knows where to look for new files.
                    if !roots.is_empty() {
                        cache.put(key, &kept);
                    }
                    scan
                }
            }
        };
        self.mirror.map_or(Ok(()), |mirror| mirror.audit(self.real_files(&scan)))?;
        Ok(scan)
    }

    /// The job's product, from the cache if it is there.
    pub fn compile(&self, job: &Job, scan: &Scan, product: Product) -> Result<Vec<Compiled>> {
        let Project { runner, cache, .. } = self.project;
        // Machine code also depends on the assembler, which the fingerprint does not cover.
        let key = scan.fingerprint.filter(|_| product == Product::Assembly);
        if let Some(outputs) = key.and_then(|key| cache.get(key)) {
            return Ok(outputs);
        }
        let outputs = runner.run(job, self.mirror, product)?;
        self.refuse_edits(scan)?;
        key.iter().for_each(|&key| cache.put(key, &outputs));
        Ok(outputs)
    }

    /// The files that a job reads, as absolute paths without links, outside any mirror.
    pub fn files_read(&self, scan: &Scan) -> impl Iterator<Item = PathBuf> {
        self.real_files(scan).map(|path| self.outside(&path))
    }

    fn real_files(&self, scan: &Scan) -> impl Iterator<Item = PathBuf> {
        scan.files.iter().filter_map(|(path, _)| Some(self.file(path)?.0))
    }

    fn outside(&self, path: &Path) -> PathBuf {
        self.mirror.map_or_else(|| path.to_owned(), |mirror| mirror.original(path))
    }

    fn file(&self, path: &Path) -> Option<(PathBuf, Key)> {
        self.files.get(path.to_owned(), || {
            let located = self.mirror.map_or_else(|| path.to_owned(), |it| it.locate(path));
            let real = fs::canonicalize(located).ok().filter(|real| real.is_file())?;
            let digest = xxh3_128(&fs::read(&real).ok()?);
            Some((real, digest))
        })
    }

    fn holds(&self, scan: &Scan) -> bool {
        scan.files.iter().all(|(path, old)| self.file(path).is_some_and(|(_, new)| new == *old))
            && scan.folders.iter().all(|(path, stamp)| stamps::stamp(path) == *stamp)
    }

    fn preprocess(&self, job: &Job, command: Key, key: Key) -> Result<Scan> {
        let outputs = self.project.runner.run(job, self.mirror, Product::Preprocessed)?;
        let listed = outputs.iter().flat_map(|output| &output.files_read);
        let listed: BTreeSet<PathBuf> = listed.map(|path| self.outside(path)).collect();
        let is_complete = listed.iter().all(|path| self.file(path).is_some() || is_device(path));
        let named: BTreeSet<PathBuf> = job.sources().chain(paths_in_flags(job)).collect();

        let files = listed.union(&named);
        let files = files.filter_map(|path| Some((path.clone(), self.file(path)?.1))).collect();
        let folders = listed.iter().filter(|path| !is_device(path)).filter_map(|it| it.parent());
        let folders = folders.chain(named.iter().map(PathBuf::as_path).filter(|it| it.is_dir()));
        let folders: BTreeSet<&Path> = folders.chain([Path::new(LOCAL_HEADERS)]).collect();
        let folders = folders.into_iter().filter_map(|folder| fs::canonicalize(folder).ok());
        let is_outside = |path: &PathBuf| !self.project.roots.iter().any(|it| path.starts_with(it));
        let folders = folders.filter(is_outside).map(|path| (path.clone(), stamps::stamp(&path)));
        let mut scan = Scan { key, files, folders: folders.collect(), fingerprint: None };
        self.refuse_edits(&scan)?;

        let is_opaque = job.request.has(OPAQUE_FLAGS) || outputs.iter().any(|it| it.may_embed());
        let texts: Vec<&[u8]> = outputs.iter().map(|output| &output.content[..]).collect();
        let digests = scan.files.iter().map(|&(_, digest)| digest);
        let contents: BTreeSet<(PathBuf, Key)> = self.files_read(&scan).zip(digests).collect();
        scan.fingerprint = (is_complete && !is_opaque).then(|| key_of((command, texts, contents)));
        Ok(scan)
    }

    /// A file that is saved during the run may not be what its digest says. And a mirror links to
    /// the work tree, so both sides might see the edit.
    fn refuse_edits(&self, scan: &Scan) -> Result<()> {
        let run = self.project.started..=SystemTime::now();
        let is_edited = |path: &PathBuf| {
            let changed = fs::metadata(path).ok().and_then(|file| stamps::changed(&file));
            self.outside(path) == *path && changed.is_some_and(|time| run.contains(&time))
        };
        let edited = self.real_files(scan).find(is_edited);
        edited.map_or(Ok(()), |path| Err(refused(&path, "it changed while it was being compiled")))
    }
}

fn is_device(path: &Path) -> bool {
    path.starts_with("/dev")
}

/// Whatever may be a path in the job's flags, such as a sanitizer's list or a plugin.
fn paths_in_flags(job: &Job) -> impl Iterator<Item = PathBuf> {
    let words = job.request.flags.iter().flat_map(|flag| flag.split(['=', ',']));
    let words = words.map(|word| word.strip_prefix("-I").unwrap_or(word));
    words.filter(|word| !word.is_empty()).map(|word| job.directory.join(word))
}

/// Values that threads work out once and share.
struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}

impl<K: Eq + std::hash::Hash, V: Clone> Memo<K, V> {
    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = lock().get(&key) {
            return value.clone();
        }
        let value = make();
        lock().entry(key).or_insert(value).clone()
    }
}
