//! `asmcanon diff`: compares two files or two folders.

use super::options::{FilterOptions, is_standard_stream, open};
use super::presentation::{Presentation, Presenter};
use super::{Status, trees};
use crate::compare::{compare_as, two_functions};
use crate::{Error, Input, Result};
use clap::Args;
use std::path::{Path, PathBuf};

pub const EXAMPLES: &str = "Examples:
  asmcanon diff old.ptx new.ptx | delta
  asmcanon diff --stat build-old/ build-new/
  asmcanon diff --function sum:sum_unrolled kernels.s";

#[derive(Args)]
pub struct Arguments {
    /// A file, a folder, or - for standard input
    old: PathBuf,
    /// The same; may be left out with --function F:G
    new: Option<PathBuf>,
    #[command(flatten)]
    presentation: Presentation,
    #[command(flatten)]
    filter: FilterOptions,
}

pub fn run(Arguments { old, new, presentation, filter }: Arguments) -> Result<Status> {
    let (rules, options) = (filter.rules()?, filter.options());
    let compare =
        |[old, new]: [Input; 2]| compare_as(&rules, &options, presentation.view(), old, new);
    if let Some(new) = new.as_ref().filter(|new| new.is_dir() && old.is_dir()) {
        let mut presenter = Presenter::new(&presentation, filter.verbose, true);
        trees::compare([&old, new], compare, &mut presenter)?;
        return presenter.finish();
    }
    if new.is_none() && !options.functions.iter().any(|pattern| two_functions(pattern).is_some()) {
        return Err(Error::Usage(
            "name a second file, or two functions with --function F:G".into(),
        ));
    }
    let mut presenter = Presenter::new(&presentation, filter.verbose, false);
    presenter.add(Ok(compare(open_both(&old, new.as_ref().unwrap_or(&old))?)?))?;
    presenter.finish()
}

/// As with diff(1), a folder beside a file stands for the file of that name in it.
fn open_both(old: &Path, new: &Path) -> Result<[Input; 2]> {
    if old == new {
        // A pipe can be read only once.
        let input = open(old)?;
        return Ok([Input::from_reader(input.name(), input.reader())?, input]);
    }
    let beside = |path: &Path, other: &Path| match other.file_name() {
        Some(name) if path.is_dir() && !is_standard_stream(other) => open(&path.join(name)),
        _ => open(path),
    };
    Ok([beside(old, new)?, beside(new, old)?])
}
