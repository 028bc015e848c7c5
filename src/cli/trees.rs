//! Compares two folders file by file.

use super::presentation::Presenter;
use crate::pipeline::in_order;
use crate::{Comparison, Error, Input, Result};
use indicatif::{ProgressBar, ProgressDrawTarget};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use walkdir::WalkDir;

/// A shorter run shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(700);

pub fn compare(
    roots: [&Path; 2],
    compare: impl Fn([Input; 2]) -> Result<Comparison> + Sync,
    presenter: &mut Presenter,
) -> Result<()> {
    let mut found: BTreeMap<PathBuf, [bool; 2]> = BTreeMap::new();
    for (side, root) in roots.into_iter().enumerate() {
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || entry.file_name() != ".git") {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    found
                        .entry(entry.path().strip_prefix(root).unwrap_or(entry.path()).into())
                        .or_default()[side] = true;
                }
                Ok(_) => {}
                Err(error) => presenter.add(Err(Error::Usage(error.to_string())))?,
            }
        }
    }
    let files: Vec<(PathBuf, [bool; 2])> = found.into_iter().collect();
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
