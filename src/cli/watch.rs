//! `--watch`: runs a comparison again whenever one of its files is saved.
//!
//! The files are polled, which also works on network and container mounts.

use super::{Status, complain, tell};
use crate::Result;
use crate::compile::build::Tree;
use crate::compile::{is_source_text, key_of, stamp};
use crate::git::repository::Repository;
use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};
use walkdir::WalkDir;

const INTERVAL: Duration = Duration::from_millis(200);
/// An editor may save in several steps, or several files.
const SETTLING: Duration = Duration::from_millis(50);
/// In a large project, polling waits this many times as long as it works.
const IDLE_RATIO: u32 = 10;
/// Outside a repository, sources are looked for among so many files below each folder.
const MAX_SEARCHED: usize = 20_000;
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J\x1b[3J";

/// Ends only with an interrupt. A failure is shown, since the next save may mend it.
pub fn repeat(
    files: impl Fn() -> BTreeSet<PathBuf>,
    mut run: impl FnMut() -> Result<Status>,
) -> Result<Status> {
    let state = || key_of(files().iter().map(|file| (file, stamp(file))).collect::<Vec<_>>());
    let mut shown = state();
    loop {
        if io::stdout().is_terminal() {
            let _ = write!(io::stdout(), "{CLEAR_SCREEN}").and_then(|()| io::stdout().flush());
        }
        let verdict = match run().unwrap_or_else(|error| complain(&error)) {
            Status::Fine => "the same",
            Status::Different => "different",
            Status::Trouble => "trouble",
        };
        tell(format_args!("{verdict}; watching for changes, Ctrl-C ends"));
        let mut started = Instant::now();
        while state() == shown {
            sleep(INTERVAL.max(started.elapsed() * IDLE_RATIO));
            started = Instant::now();
        }
        while std::mem::replace(&mut shown, state()) != shown {
            sleep(SETTLING);
        }
    }
}

/// The files at and below `paths`.
pub fn files_at(paths: &[PathBuf]) -> BTreeSet<PathBuf> {
    let entries = paths.iter().flat_map(WalkDir::new).flatten();
    entries.filter(|entry| !entry.file_type().is_dir()).map(|entry| entry.into_path()).collect()
}

/// All that a build here may read. Other untracked files than sources are left out, since the
/// output of this very run may be among them.
pub fn sources_near(operands: &[PathBuf]) -> BTreeSet<PathBuf> {
    let mut files: BTreeSet<PathBuf> = operands.iter().filter(|it| it.is_file()).cloned().collect();
    let tree = Repository::from_env().ok().and_then(|repository| Tree::of(repository).ok());
    let mut folders: Vec<PathBuf> = files.iter().map(|file| file.with_file_name(".")).collect();
    match &tree {
        Some(tree) => {
            let untracked = tree.untracked_files().into_iter().flatten();
            let all = tree.tracked_files().into_iter().flatten();
            let all = all.chain(untracked.filter(|file| is_source_text(file)));
            files.extend(all.map(|file| tree.root.join(file)));
            folders.retain(|it| it.canonicalize().is_ok_and(|it| !it.starts_with(&tree.root)));
        }
        None => folders.push(".".into()),
    }
    for folder in folders {
        let entries = WalkDir::new(folder).sort_by_file_name().into_iter().take(MAX_SEARCHED);
        let paths = entries.flatten().map(|entry| entry.into_path());
        files.extend(
            paths.filter(|path| is_source_text(path) || path.ends_with(Path::new("Cargo.toml"))),
        );
    }
    files
}
