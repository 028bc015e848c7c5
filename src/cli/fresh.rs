//! `asmcanon hook fresh`: checks generated assembly against its sources.
//!
//! It runs the commands of a file in the repository, so nothing may call it that the user has not
//! set up for just this.

use super::options::FilterOptions;
use super::search::{Comparer, Search};
use super::{Status, builds, complain, print, tell};
use crate::compare::{Costs, View, compare_as};
use crate::compile::{Entry, Manifest, Mirror, Product, Runner};
use crate::git::repository::Repository;
use crate::output::write_bytes;
use crate::report::Style;
use crate::{Comparison, Error, Input, Options, PartKind, Result};
use clap::Args;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const DEFAULT_CONFIG: &str = ".asmcanon-fresh.yaml";
/// The most lines that are shown of the cost of a stale file, and of its diff.
const MAX_LINES_SHOWN: usize = 80;

pub const EXAMPLE: &str = "\
Example of .asmcanon-fresh.yaml:
  version: 1
  command: nvcc -O3 -arch=sm_80
  files:
    - { source: reduce.cu, assembly: reduce.ptx }
    - { source: dot.c, assembly: dot.s, command: clang -O3 -mavx2 }
    - { source: fft.c, assembly: fft.s, function: [butterfly, 'radix*'] }";

#[derive(Args)]
pub struct Arguments {
    /// The list of sources [default: .asmcanon-fresh.yaml at the root of the repository]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Rewrite the stale files of the work tree
    #[arg(long)]
    update: bool,
    /// Check what is staged instead of the work tree; the default during a commit
    #[arg(long)]
    staged: bool,
    #[command(flatten)]
    filter: FilterOptions,
}

struct Checker<'a> {
    comparer: Comparer<'a>,
    options: Options,
    runner: Runner,
}

/// An assembly file that is not what its source gives.
struct Stale {
    why: String,
    fresh_text: Vec<u8>,
}

pub fn run(Arguments { config, update, staged, filter }: Arguments) -> Result<Status> {
    // git sets this for its commit hooks.
    let staged = staged || env::var_os("GIT_INDEX_FILE").is_some();
    let repository = Repository::from_env();
    let root = repository.as_ref().ok().and_then(|repository| repository.work_tree().ok());
    let config = config.unwrap_or_else(|| root.unwrap_or(Path::new("")).join(DEFAULT_CONFIG));
    let rules = if root.is_some() { filter.rules.load_for_git()? } else { filter.rules()? };
    let search = Search::new(filter.options(), true);
    let comparer = Comparer {
        rules: &rules,
        view: View { costs: Costs::Differing, ..View::default() },
        search,
    };
    let checker =
        Checker { comparer, options: filter.options(), runner: Runner::new(filter.verbose) };
    let on_disk = || fs::read(&config).map_err(Error::file(config.display()));

    let mut status = Status::Fine;
    if update || !staged {
        status = checker.all(&Manifest::parse(&config, &on_disk()?)?, None, update);
    }
    if staged {
        let repository = repository?;
        let text = staged_version(&repository, &config)?.map_or_else(on_disk, Ok)?;
        let manifest = Manifest::parse(&config, &text)?;
        let jobs: Vec<_> = manifest.entries.iter().map(|entry| &entry.job).collect();
        let mirror = Mirror::new(&repository, None, &jobs)?;
        status = status.max(checker.all(&manifest, Some(&mirror), false));
        builds::borrowed(&mirror, filter.verbose).into_iter().for_each(tell);
    }
    if status == Status::Fine {
        checker.comparer.search.finish()?;
    }
    Ok(status)
}

fn staged_version(repository: &Repository, path: &Path) -> Result<Option<Vec<u8>>> {
    let (root, path) = (fs::canonicalize(repository.work_tree()?), fs::canonicalize(path));
    let (Ok(root), Ok(path)) = (root, path) else { return Ok(None) };
    let file = repository.staged_files(&[])?.into_iter().find(|file| root.join(&file.path) == path);
    Ok(file.map(|file| repository.read(&file)).transpose()?)
}

impl Checker<'_> {
    /// Trouble is reported, and the rest go on. The verdict stands even if nobody reads it.
    fn all(&self, manifest: &Manifest, mirror: Option<&Mirror>, update: bool) -> Status {
        let mut status = Status::Fine;
        let mut has_stale = false;
        for entry in &manifest.entries {
            let name = shown(&entry.assembly);
            let outcome = self.check(entry, &name, mirror).and_then(|stale| match stale {
                Some(stale) if update => {
                    entry
                        .assembly
                        .parent()
                        .map_or(Ok(()), fs::create_dir_all)
                        .map_err(Error::file(&name))?;
                    write_bytes(&entry.assembly, &stale.fresh_text)?;
                    Ok(format!("wrote {name}\n"))
                }
                Some(stale) => {
                    has_stale = true;
                    Ok(format!("{name} is {}\n", stale.why))
                }
                None => Ok(String::new()),
            });
            match outcome {
                Ok(line) => drop(print(line)),
                Err(error) => status = complain(&error),
            }
        }
        if has_stale {
            let then =
                if mirror.is_some() { ", and stage sources and assembly together" } else { "" };
            let _ = print(format_args!("Run `asmcanon hook fresh --update`{then}.\n"));
            status = status.max(Status::Different);
        }
        status
    }

    fn check(&self, entry: &Entry, name: &str, mirror: Option<&Mirror>) -> Result<Option<Stale>> {
        let Ok([fresh]) =
            <[_; 1]>::try_from(self.runner.run(&entry.job, mirror, Product::Assembly)?)
        else {
            return Err(Error::Usage(format!("{name}: its command names several architectures")));
        };
        let kept = match mirror {
            Some(mirror) if !mirror.tracks(&entry.assembly) => {
                return Ok(Some(Stale { why: "not staged".into(), fresh_text: fresh.content }));
            }
            Some(mirror) => fs::read(mirror.locate(&entry.assembly)),
            None => fs::read(&entry.assembly),
        };
        if kept.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
            return Ok(Some(Stale { why: "missing".into(), fresh_text: fresh.content }));
        }
        let kept = Input::from_bytes(name, kept.map_err(Error::file(name))?);
        let compiled = Input::from_bytes(fresh.name([]), fresh.content.clone());
        // An entry's own patterns must each match in its file, and `--function` overrides them.
        let Comparer { rules, view, search } = &self.comparer;
        let comparison = if entry.functions.is_empty() || search.has_patterns() {
            self.comparer.compare([kept, compiled])?
        } else {
            let options = Options { functions: entry.functions.clone(), ..self.options.clone() };
            Some(compare_as(rules, &options, *view, kept, compiled)?)
        };
        let Some(comparison) = comparison.filter(|it| !it.is_same()) else { return Ok(None) };
        let differing = comparison.parts().iter().filter(|part| !part.verdict.is_same());
        let functions = differing.filter(|part| part.kind == PartKind::Function);
        let functions: Vec<_> = functions.map(|part| part.name.as_str()).collect();
        let why = match functions[..] {
            [] => "stale".to_owned(),
            [a, b, c, _, ..] => format!("stale: {a}, {b}, {c} and {} more", functions.len() - 3),
            _ => format!("stale: {}", functions.join(", ")),
        };
        let why = why + &details(&comparison).map_err(Error::Output)?;
        Ok(Some(Stale { why, fresh_text: fresh.content }))
    }
}

/// The cost and the diff, indented, with a newline before each line.
fn details(comparison: &Comparison) -> io::Result<String> {
    let (mut cost, mut diff) = (Vec::new(), Vec::new());
    comparison.write_stat(false, &mut cost)?;
    comparison.write_styled(Style { escape: true, ..Style::default() }, &mut diff)?;
    let mut shown = String::new();
    for text in [&cost, &diff].map(|text| String::from_utf8_lossy(text)) {
        let mut lines = text.lines();
        shown.extend(lines.by_ref().take(MAX_LINES_SHOWN).flat_map(|line| ["\n  ", line]));
        let rest = lines.count();
        shown.extend((rest > 0).then(|| format!("\n  and {rest} more lines")));
    }
    Ok(shown)
}

/// From the current folder, if it is below that.
fn shown(path: &Path) -> String {
    let here = fs::canonicalize(".").unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}
