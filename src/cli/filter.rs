//! `asmcanon [PATH]...`: the filter.

use super::compiler_options::open_as;
use super::options::{FilterOptions, LayoutOptions, is_standard_stream};
use super::search::Search;
use super::{Status, complain, tell_report, walk};
use crate::output::write_atomically;
use crate::pipeline::{self, Leftovers};
use crate::{Error, Result, Rules};
use clap::Args;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Arguments {
    /// Files to read; - or none for standard input, folders with --out-dir
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write each file under this folder, mirroring the folders given
    #[arg(long, value_name = "DIR", conflicts_with = "output", requires = "paths")]
    out_dir: Option<PathBuf>,
    #[command(flatten)]
    filter: FilterOptions,
    #[command(flatten)]
    layout: LayoutOptions,
}

struct Filter {
    rules: Rules,
    search: Search,
    verbose: bool,
    leftovers: Leftovers,
}

pub fn run(mut arguments: Arguments) -> Result<Status> {
    if arguments.paths.is_empty() {
        if io::stdin().is_terminal() {
            return Err(Error::Usage("name a file, or - to read the terminal; see --help".into()));
        }
        arguments.paths.push("-".into());
    }
    let Arguments { paths, output, out_dir, filter, layout } = arguments;
    let filter = Filter {
        rules: filter.rules()?,
        search: Search::new(
            layout.applied_to(filter.options()),
            paths.len() > 1 || out_dir.is_some(),
        ),
        verbose: filter.verbose,
        leftovers: if paths.len() == 1 && out_dir.is_none() {
            Leftovers::Leave
        } else {
            Leftovers::Free
        },
    };
    if let Some(out_dir) = out_dir {
        return filter.mirror(&paths, &out_dir);
    }
    if let Some(folder) = paths.iter().find(|path| path.is_dir()) {
        return Err(Error::Usage(format!("{}: a folder needs --out-dir", folder.display())));
    }
    if let Some(output) = output.filter(|output| !is_standard_stream(output)) {
        refuse_overwriting(&paths, &[&output])?;
        write_atomically(&output, |out| {
            paths.iter().try_for_each(|path| filter.one(path, out))?;
            filter.search.finish()
        })?;
        return Ok(Status::Fine);
    }
    let mut out = io::stdout().lock();
    filter.keep_going(paths.iter().map(|path| filter.one(path, &mut out)))
}

pub fn refuse_overwriting(inputs: &[impl AsRef<Path>], outputs: &[impl AsRef<Path>]) -> Result<()> {
    let real = |path: &dyn AsRef<Path>| fs::canonicalize(path).ok().filter(|path| path.is_file());
    let named =
        |path: &&Path| if is_standard_stream(path) { real(&"/dev/stdin") } else { real(path) };
    let inputs: std::collections::HashSet<PathBuf> =
        inputs.iter().filter_map(|path| named(&path.as_ref())).collect();
    match outputs.iter().find(|output| real(output).is_some_and(|output| inputs.contains(&output)))
    {
        Some(output) => {
            Err(Error::refused(output.as_ref(), "is an input, and inputs are never modified"))
        }
        None => Ok(()),
    }
}

impl Filter {
    fn one(&self, path: &Path, out: &mut dyn Write) -> Result<()> {
        let input = open_as(path, self.search.dialect())?;
        let report = self.search.filter(|options| {
            pipeline::filter(&self.rules, options, input.duplicate()?, out, self.leftovers)
        })?;
        report.iter().for_each(|report| tell_report(input.name(), report, self.verbose));
        Ok(())
    }

    /// Reports each failure and goes on, unless it is the output that failed.
    fn keep_going(&self, results: impl Iterator<Item = Result<()>>) -> Result<Status> {
        let mut status = Status::Fine;
        for result in results {
            match result {
                Ok(()) => {}
                Err(error @ Error::Output(_)) => return Err(error),
                Err(error) => status = complain(&error),
            }
        }
        if status == Status::Fine {
            self.search.finish()?;
        }
        Ok(status)
    }

    fn mirror(&self, paths: &[PathBuf], out_dir: &Path) -> Result<Status> {
        let mut status = Status::Fine;
        let (mut sources, mut targets): (Vec<PathBuf>, Vec<PathBuf>) = (Vec::new(), Vec::new());
        let real_out_dir = fs::canonicalize(out_dir).ok();
        let is_output = |entry: &walkdir::DirEntry| {
            entry.file_type().is_dir()
                && real_out_dir.is_some()
                && fs::canonicalize(entry.path()).ok() == real_out_dir
        };
        for root in paths {
            if !root.is_dir() {
                targets.push(out_dir.join(root.file_name().unwrap_or(root.as_os_str())));
                sources.push(root.clone());
                continue;
            }
            let listing = walk::list(root, is_output);
            for (_, error) in &listing.failures {
                status = complain(error);
            }
            targets.extend(listing.files.iter().map(|file| out_dir.join(file)));
            sources.extend(listing.files.iter().map(|file| root.join(file)));
        }
        refuse_overwriting(&sources, &targets)?;
        let mut distinct = std::collections::HashSet::new();
        if let Some(target) = targets.iter().find(|target| !distinct.insert(*target)) {
            return Err(Error::refused(target, "two inputs would both be written there"));
        }
        let mirror_one = |(source, target): (&PathBuf, &PathBuf)| {
            let folder = target.parent().unwrap_or(out_dir);
            fs::create_dir_all(folder).map_err(Error::file(folder.display()))?;
            write_atomically(target, |out| self.one(source, out))
        };
        Ok(status.max(self.keep_going(sources.iter().zip(&targets).map(mirror_one))?))
    }
}
