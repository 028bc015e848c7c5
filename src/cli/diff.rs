//! `asmcanon diff`: compares two files, two folders, or what sources and projects compile to.

use super::options::{FilterOptions, is_standard_stream, open};
use super::patterns::Patterns;
use super::presentation::Presentation;
use super::presenter::Presenter;
use super::search::{Comparer, Search};
use super::sources::SourceOptions;
use super::{Status, trees, watch};
use crate::compare::compare_as;
use crate::compile::asks_for_sass;
use crate::pipeline::two_functions;
use crate::{Error, Input, Result, Rules};
use clap::Args;
use std::path::{Path, PathBuf};

pub const EXAMPLES: &str = "Examples:
  asmcanon diff old.ptx new.ptx | delta
  asmcanon diff --format summary build-old/ build-new/ --include '*.so'
  asmcanon diff --function sum:sum_unrolled kernels.s
  asmcanon diff old.cu new.cu -- nvcc -O3
  asmcanon diff x.c --before -O1 --after '-O3 -march=haswell'
  asmcanon diff --dialect sass --format summary --rev HEAD kernels.cu -- -arch=sm_90
  asmcanon diff --rev HEAD~..HEAD -p build
  asmcanon diff --rev main --watch -- cargo build --release
  asmcanon diff --rev v1..v2 --build 'make -j2' libx.so tool";

#[derive(Args)]
pub struct Arguments {
    /// Assembly, a binary file, a folder of either, a source to compile, or - for standard input
    #[arg(required_unless_present_any = ["command", "build_path", "build"])]
    old: Option<PathBuf>,
    /// The same; may be left out with --function F:G, --before, --after or --rev
    new: Option<PathBuf>,
    /// With --build, further outputs; with -p, further folders and headers
    more: Vec<PathBuf>,
    /// Compare again whenever a file is saved
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    patterns: Patterns,
    #[command(flatten)]
    presentation: Presentation,
    #[command(flatten)]
    filter: FilterOptions,
    #[command(flatten)]
    sources: SourceOptions,
}

pub fn run(mut arguments: Arguments) -> Result<Status> {
    let Arguments { old, new, more, sources, filter, .. } = &mut arguments;
    sources.to_sass = asks_for_sass(filter.options().dialect.as_deref());
    let operands = sources.operands(old.iter().chain(&*new).chain(&*more).cloned().collect());
    let has_two_sides = operands.len() == 2 && !sources.is_project(&operands)
        || sources.tells_sides_apart()
        || filter.functions.iter().any(|pattern| two_functions(pattern).is_some());
    if !has_two_sides {
        return Err(Error::Usage(
            "name a second file, two functions with --function F:G, or for a source --before, \
             --after or --rev"
                .into(),
        ));
    }
    if operands.len() > 2 && !sources.is_project(&operands) {
        return Err(Error::Usage(format!("{}: name two files at most", operands[2].display())));
    }
    let rules = filter.rules()?;
    if !arguments.watch {
        return arguments.compare(&operands, &rules);
    }
    if operands
        .iter()
        .any(|it| is_standard_stream(it) || it.exists() && !it.is_file() && !it.is_dir())
    {
        return Err(Error::Usage("--watch cannot read a pipe a second time".into()));
    }
    let files = || match arguments.sources.apply_to(&operands) {
        true => arguments.sources.watched(&operands),
        false => watch::files_at(&operands),
    };
    watch::repeat(files, || arguments.compare(&operands, &rules))
}

impl Arguments {
    fn compare(&self, operands: &[PathBuf], rules: &Rules) -> Result<Status> {
        let Arguments { patterns, presentation, filter, sources, .. } = self;
        let is_tree = matches!(operands, [old, new] if old.is_dir() && new.is_dir());
        let view = presentation.view(is_tree || sources.is_project(operands));
        let search = Search::new(filter.options(), true);
        let comparer = Comparer { rules, view, search };
        let (old, new) = match operands {
            [old, new] if !sources.apply_to(operands) => (old, new),
            [only] if !sources.apply_to(operands) => (only, only),
            _ => {
                return sources.compare(
                    operands,
                    &comparer,
                    patterns,
                    presentation,
                    filter.verbose,
                );
            }
        };
        let mut presenter = Presenter::new(presentation, filter.verbose, is_tree);
        if is_tree {
            trees::compare([old, new], patterns, &comparer, &mut presenter)?;
        } else {
            let [old, new] = open_both(old, new)?;
            // This is what two compilers that failed leave in their pipes.
            if old.len() == 0 && new.len() == 0 {
                let [old, new] = [&old, &new].map(Input::name);
                return Err(Error::NothingToCompare(format!("{old} and {new} are empty")));
            }
            presenter.add(Ok(compare_as(rules, &filter.options(), view, old, new)?))?;
        }
        presenter.finish()
    }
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
