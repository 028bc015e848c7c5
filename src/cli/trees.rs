//! Compares two folders file by file.

use super::presentation::Presenter;
use super::walk;
use crate::parallel::in_order;
use crate::{Comparison, Error, Input, Result};
use indicatif::{ProgressBar, ProgressDrawTarget};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A shorter run shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(700);

pub fn compare(
    roots: [&Path; 2],
    compare: impl Fn([Input; 2]) -> Result<Comparison> + Sync,
    presenter: &mut Presenter,
) -> Result<()> {
    let files = files_of(roots, presenter)?;
    let open = |side: usize, (path, exists): &(PathBuf, [bool; 2])| match roots[side].join(path) {
        path if exists[side] => Input::open(path),
        path => Ok(Input::from_bytes(path.display().to_string(), "")),
    };
    let bar = ProgressBar::with_draw_target(Some(files.len() as u64), ProgressDrawTarget::hidden());
    let work = |file: &(PathBuf, [bool; 2])| compare([open(0, file)?, open(1, file)?]);
    let result = in_order(files.iter(), files.len(), work, |comparison| {
        if bar.is_hidden() && bar.elapsed() > PATIENCE {
            // This target draws nothing unless it is a terminal.
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.inc(1);
        bar.suspend(|| presenter.add(comparison))
    });
    bar.finish_and_clear();
    result
}

/// Each file with the sides that have it. What cannot be read is reported, and is left out on the
/// other side too: nobody knows whether it was added or removed.
fn files_of(roots: [&Path; 2], presenter: &mut Presenter) -> Result<Vec<(PathBuf, [bool; 2])>> {
    let mut found: BTreeMap<PathBuf, [bool; 2]> = BTreeMap::new();
    let mut unread = Vec::new();
    for (side, root) in roots.into_iter().enumerate() {
        let listing = walk::list(root, |_| false);
        for file in listing.files {
            found.entry(file).or_default()[side] = true;
        }
        for (path, error) in listing.failures {
            unread.push((side, path));
            presenter.add(Err(error))?;
        }
    }
    if found.is_empty() && unread.is_empty() {
        let [old, new] = roots.map(Path::display);
        presenter.add(Err(Error::NothingToCompare(format!("no file in {old} or {new}"))))?;
    }
    found.retain(|file, exists| {
        !unread.iter().any(|(side, path)| !exists[*side] && file.starts_with(path))
    });
    Ok(found.into_iter().collect())
}
