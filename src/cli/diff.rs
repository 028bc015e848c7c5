//! `asmcanon diff`: compares two files, two folders, or what sources compile to.

use super::options::{FilterOptions, is_standard_stream, open};
use super::presentation::{Presentation, Presenter};
use super::sources::SourceOptions;
use super::{Status, trees};
use crate::compare::{compare_as, two_functions};
use crate::{Error, Input, Result};
use clap::Args;
use std::path::{Path, PathBuf};

pub const EXAMPLES: &str = "Examples:
  asmcanon diff old.ptx new.ptx | delta
  asmcanon diff --stat build-old/ build-new/
  asmcanon diff --function sum:sum_unrolled kernels.s
  asmcanon diff old.cu new.cu -- nvcc -O3
  asmcanon diff x.c --before -O1 --after '-O3 -march=haswell'
  asmcanon diff --rev HEAD -p build src/x.c";

#[derive(Args)]
pub struct Arguments {
    /// Assembly, a folder of it, a source to compile, or - for standard input
    #[arg(required_unless_present = "command")]
    old: Option<PathBuf>,
    /// The same; may be left out with --function F:G, --before, --after or --rev
    new: Option<PathBuf>,
    #[command(flatten)]
    presentation: Presentation,
    #[command(flatten)]
    filter: FilterOptions,
    #[command(flatten)]
    sources: SourceOptions,
}

pub fn run(Arguments { old, new, presentation, filter, mut sources }: Arguments) -> Result<Status> {
    let (rules, options) = (filter.rules()?, filter.options());
    let compare =
        |[old, new]: [Input; 2]| compare_as(&rules, &options, presentation.view(), old, new);
    let operands = sources.operands(old.into_iter().chain(new).collect());
    let has_two_sides = operands.len() == 2
        || sources.tells_sides_apart()
        || options.functions.iter().any(|pattern| two_functions(pattern).is_some());
    if !has_two_sides {
        return Err(Error::Usage(
            "name a second file, two functions with --function F:G, or for a source --before, \
             --after or --rev"
                .into(),
        ));
    }
    let (old, new) = match &operands[..] {
        [old, new] if !sources.apply_to(&operands) => (old, new),
        [only] if !sources.apply_to(&operands) => (only, only),
        _ => return sources.compare(&operands, compare, &presentation, filter.verbose),
    };
    let is_tree = operands.len() == 2 && old.is_dir() && new.is_dir();
    let mut presenter = Presenter::new(&presentation, filter.verbose, is_tree);
    if is_tree {
        trees::compare([old, new], compare, &mut presenter)?;
    } else {
        let inputs = open_both(old, new)?;
        // This is what two compilers that failed leave in their pipes.
        if inputs.iter().all(|input| input.len() == 0) {
            let [old, new] = inputs.each_ref().map(Input::name);
            return Err(Error::NothingToCompare(format!("{old} and {new} are empty")));
        }
        presenter.add(Ok(compare(inputs)?))?;
    }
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
