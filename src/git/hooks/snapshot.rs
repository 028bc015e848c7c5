//! Keeps FILE.canon, the canonical text of each staged assembly file, for reviews on the web.
//!
//! The name does not end as the original's does, or a build's `*.s` would take the copy for input.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{Commit, command_line};
use crate::git::files::{self, lines};
use crate::git::repository::{Change, TrackedFile};
use crate::{Options, Result};

/// Raise it whenever a release changes the canonical text.
const FORMAT: u32 = 2;
const HEADER: &str = "asmcanon snapshot, format ";
const EXTENSION: &str = "canon";

#[derive(Default)]
pub(crate) struct Outcome {
    /// What was written and what to stage; empty if all is in order.
    pub message: String,
    /// The copies that could not be written, each with the cause.
    pub refusals: Vec<String>,
}

type Index = BTreeMap<PathBuf, TrackedFile>;

pub(crate) fn update(commit: &Commit) -> Result<Outcome> {
    let staged = commit.repository.staged_files(&[])?.into_iter();
    let index: Index = staged.map(|file| (file.path.clone(), file)).collect();
    let mut formats = BTreeMap::new();
    for file in index.values().filter(|file| file.path.extension() == Some(EXTENSION.as_ref())) {
        formats
            .extend(format_of(&commit.repository.read(file)?).map(|n| (source_of(&file.path), n)));
    }

    let mut outcome = Outcome::default();
    let (mut to_add, mut to_remove) = (Vec::new(), Vec::new());
    for source in sources(commit, &index, &formats)? {
        let (copy, format) = (copy_of(&source), formats.get(&source).copied());
        let Some(file) = index.get(&source) else {
            outcome.message += &format!("{}: its original is gone\n", copy.display());
            to_remove.push(copy);
            continue;
        };
        let mut wanted = format!("{HEADER}{FORMAT}\n").into_bytes();
        let text = commit.repository.read(file)?;
        wanted.extend(commit.canonical(&Options::default(), &source, &text)?);
        let staged = index.get(&copy).map(|copy| commit.repository.read(copy)).transpose()?;
        if staged.as_ref() == Some(&wanted) {
            continue;
        }
        let on_disk = commit.repository.work_tree()?.join(&copy);
        if let Some(obstacle) = obstacle(&on_disk)? {
            outcome.refusals.push(format!("{}: not overwritten: {obstacle}", copy.display()));
            continue;
        }
        files::write(&on_disk, &wanted)?;
        let reason = match format {
            None => "written".to_owned(),
            Some(FORMAT) => "updated".to_owned(),
            Some(old) => format!("regenerated: it had format {old}, and this is format {FORMAT}"),
        };
        outcome.message += &format!("{}: {reason}\n", copy.display());
        to_add.push(copy);
    }
    for (verb, paths) in [("add", to_add), ("rm -f", to_remove)] {
        if !paths.is_empty() {
            outcome.message += &format!("Before you commit:\n{}", command_line(verb, &paths));
        }
    }
    Ok(outcome)
}

/// The files whose copies need a look: those that the commit or the given paths touch, directly or
/// through the copy, and those whose copy is old or orphaned.
fn sources(
    commit: &Commit,
    index: &Index,
    formats: &BTreeMap<PathBuf, u32>,
) -> Result<BTreeSet<PathBuf>> {
    let mut touched: Vec<PathBuf> = Vec::new();
    for change in commit.changes()? {
        touched.extend([change.before, change.after].into_iter().flatten().map(|file| file.path));
    }
    if !commit.paths.is_empty() {
        let named = commit.repository.staged_files(&commit.pathspecs())?;
        touched.extend(named.into_iter().map(|file| file.path));
    }
    let touched: BTreeSet<_> = touched.iter().map(|path| source_of(path)).collect();
    let as_added = touched.iter().filter_map(|path| index.get(path)).map(|file| Change {
        path: file.path.clone(),
        before: None,
        after: Some(file.clone()),
    });
    let assembly = commit.assembly(as_added.collect())?.into_iter().map(|change| change.path);
    let with_copy = formats.iter().filter(|&(source, &format)| {
        touched.contains(source) || format < FORMAT || !index.contains_key(source)
    });
    Ok(assembly.chain(with_copy.map(|(source, _)| source.clone())).collect())
}

/// Why the file at `path` must not be replaced.
fn obstacle(path: &Path) -> Result<Option<String>> {
    if path.is_symlink() {
        return Ok(Some("it is a symbolic link".to_owned()));
    }
    Ok(match files::read_if_present(path)?.map(|text| format_of(&text)) {
        None | Some(Some(..=FORMAT)) => None,
        Some(Some(newer)) => Some(format!("it has format {newer}, from a newer asmcanon")),
        Some(None) => Some("it is not a snapshot".to_owned()),
    })
}

fn format_of(text: &[u8]) -> Option<u32> {
    str::from_utf8(lines(text).next()?).ok()?.strip_prefix(HEADER)?.trim().parse().ok()
}

fn copy_of(source: &Path) -> PathBuf {
    let mut name = source.as_os_str().to_owned();
    name.push(format!(".{EXTENSION}"));
    name.into()
}

/// The original of a copy; any other path is its own.
fn source_of(path: &Path) -> PathBuf {
    let is_copy = path.extension() == Some(EXTENSION.as_ref());
    if is_copy { path.with_extension("") } else { path.to_owned() }
}
