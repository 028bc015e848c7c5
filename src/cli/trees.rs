//! Compares two folders file by file.

use super::patterns::Patterns;
use super::presenter::Presenter;
use super::search::Comparer;
use super::{progress, walk};
use crate::parallel::in_order;
use crate::{Error, Input, Result};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};

/// For each name, what it leads to on each side that has it.
pub type Names<File> = BTreeMap<PathBuf, [Option<File>; 2]>;

pub fn compare(
    roots: [&Path; 2],
    patterns: &Patterns,
    comparer: &Comparer,
    presenter: &mut Presenter,
) -> Result<()> {
    let mut files = files_of(roots, patterns, presenter)?;
    for (side, name, other) in drop_aliases(&mut files) {
        let (name, other) = (roots[side].join(name), roots[side].join(other));
        presenter.add_unshown(alias_message(name.display(), other.display()))?;
    }
    for (name, pair) in &files {
        if let [Some(only), None] | [None, Some(only)] = pair
            && only.metadata().is_ok_and(|file| file.len() == 0)
        {
            let side = usize::from(pair[0].is_none());
            presenter.add_unshown(empty_message(roots[side].join(name).display()))?;
        }
    }
    let open = |side: usize, name: &Path, exists: bool| match roots[side].join(name) {
        path if exists => Input::open(path),
        path => Ok(Input::from_bytes(path.display().to_string(), "")),
    };
    let work = |(name, [old, new]): (&PathBuf, &[Option<PathBuf>; 2])| {
        comparer.compare([open(0, name, old.is_some())?, open(1, name, new.is_some())?])
    };
    let bar = progress::bar("comparing", files.len(), presenter.shows_progress());
    in_order(files.iter(), files.len(), work, |comparison| {
        bar.inc(1);
        bar.suspend(|| presenter.add_found(comparison))
    })?;
    drop(bar);
    presenter.add_failure(comparer.search.finish())
}

/// Leaves one name for each pair of files, so that a library with its links counts once. Gives the
/// names that only one side has for a file that is compared under another: the side, and both names.
pub fn drop_aliases<File: Clone + Eq + Hash>(
    names: &mut Names<File>,
) -> Vec<(usize, PathBuf, PathBuf)> {
    let mut pairs = HashSet::new();
    let mut paired: HashMap<(usize, File), PathBuf> = HashMap::new();
    for (name, files) in names.iter().rev() {
        if let [Some(old), Some(new)] = files.clone() {
            paired.extend([((0, old), name.clone()), ((1, new), name.clone())]);
        }
    }
    let mut lone = Vec::new();
    names.retain(|name, files| {
        if let [Some(file), None] | [None, Some(file)] = &*files {
            let side = usize::from(files[0].is_none());
            if let Some(other) = paired.get(&(side, file.clone())) {
                lone.push((side, name.clone(), other.clone()));
                return false;
            }
        }
        pairs.insert(files.clone())
    });
    lone
}

pub fn empty_message(name: impl std::fmt::Display) -> String {
    format!("only one side has the empty file {name}")
}

pub fn alias_message(name: impl std::fmt::Display, other: impl std::fmt::Display) -> String {
    format!("only one side has the name {name}; its file is compared as {other}")
}

/// What cannot be read is reported, and is left out on the other side too: nobody knows whether it
/// was added or removed.
fn files_of(
    roots: [&Path; 2],
    patterns: &Patterns,
    presenter: &mut Presenter,
) -> Result<Names<PathBuf>> {
    let mut found = Names::new();
    let mut unread = Vec::new();
    for (side, root) in roots.into_iter().enumerate() {
        let is_barred = |path: &Path| path.strip_prefix(root).is_ok_and(|path| patterns.bar(path));
        let listing = walk::list(root, |entry| is_barred(entry.path()));
        for name in listing.files.into_iter().filter(|name| patterns.admit(name)) {
            let path = root.join(&name);
            found.entry(name).or_default()[side] = Some(fs::canonicalize(&path).unwrap_or(path));
        }
        for (path, error) in listing.failures.into_iter().filter(|(path, _)| !patterns.bar(path)) {
            unread.push((side, path));
            presenter.add(Err(error))?;
        }
    }
    if found.is_empty() && unread.is_empty() {
        let [old, new] = roots.map(Path::display);
        let ending = if patterns.are_given() { " is selected" } else { "" };
        presenter
            .add(Err(Error::NothingToCompare(format!("no file in {old} or {new}{ending}"))))?;
    }
    found.retain(|name, files| {
        !unread.iter().any(|(side, path)| files[*side].is_none() && name.starts_with(path))
    });
    Ok(found)
}
