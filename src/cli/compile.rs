//! `asmcanon compile`: runs a compiler, and filters its assembly.

use super::compiler_options::CompilerOptions;
use super::filter::refuse_overwriting;
use super::options::{FilterOptions, LayoutOptions, is_standard_stream};
use super::search::Search;
use super::{Status, crates, some_of, tell, tell_report};
use crate::compile::build::Cargo;
use crate::compile::{Job, Line, Product, Runner, asks_for_sass};
use crate::output::write_bytes;
use crate::pipeline::{self, Leftovers};
use crate::{Error, Input, Result};
use clap::Args;
use std::io::{self, Write};
use std::path::PathBuf;

pub const EXAMPLES: &str = "\
Examples:
  asmcanon compile -- gcc -O2 -c x.c -o x.o
  asmcanon compile kernel.cu -- -arch=sm_90
  asmcanon compile --dialect sass kernel.cu -- -arch=sm_90
  asmcanon compile -p build --function 'solve*' src/solver.cpp
  asmcanon compile -C --function parse -- cargo build --release";

#[derive(Args)]
pub struct Arguments {
    /// Files to compile, instead of those in COMMAND; their extension picks a default compiler
    #[arg(value_name = "SOURCE", required_unless_present = "command")]
    sources: Vec<PathBuf>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    filter: FilterOptions,
    #[command(flatten)]
    layout: LayoutOptions,
    #[command(flatten)]
    compiler: CompilerOptions,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let Arguments { sources, output, filter, layout, compiler } = arguments;
    let (rules, options) = (filter.rules()?, layout.applied_to(filter.options()));
    let output = output.filter(|output| !is_standard_stream(output));
    let line = compiler.line()?;
    let project = match Cargo::is_named_by(&line) {
        true if sources.is_empty() && compiler.build_path.is_none() => {
            Some(crates::build(line, &compiler.cache()?, filter.verbose)?)
        }
        true => return Err(crates::misplaced_selection()),
        false => None,
    };
    // Nothing is written until all has compiled.
    let assemblies = match &project {
        Some((tree, built)) => {
            let sources = built.outputs.iter().flat_map(|it| &it.sources);
            let sources: Vec<_> = sources.map(|source| tree.root.join(source)).collect();
            refuse_overwriting(&sources, output.as_slice())?;
            let outputs = built.outputs.iter();
            outputs
                .map(|it| Input::from_bytes(it.name.display().to_string(), &*it.content))
                .collect()
        }
        None => {
            let jobs = jobs(&compiler, &sources, asks_for_sass(options.dialect.as_deref()))?;
            compile(&jobs, output.as_slice(), filter.verbose)?
        }
    };

    let has_headings = assemblies.len() > 1;
    let search = Search::new(options, has_headings || project.is_some());
    let mut text = Vec::new();
    for assembly in assemblies {
        let (name, mut own) = (assembly.name(), Vec::new());
        let filtered = |options: &_| {
            pipeline::filter(&rules, options, assembly.duplicate()?, &mut own, Leftovers::Free)
        };
        let Some(report) = search.filter(filtered)? else { continue };
        tell_report(name, &report, filter.verbose);
        if has_headings {
            let gap = if text.is_empty() { "" } else { "\n" };
            text.extend(format!("{gap}==> {name} <==\n").bytes());
        }
        text.append(&mut own);
    }
    if let Some((tree, built)) = project {
        let built = [built];
        if let Some(pattern) = search.missing().first() {
            return Err(crates::no_match(pattern, &tree, &built));
        }
        let codeless = crates::without_code(&tree, &built);
        if !codeless.is_empty() && !search.has_patterns() {
            let list = some_of(codeless.iter().map(|(_, function)| function), filter.verbose);
            tell(format_args!(
                "generic, inlined or unused, and so without code of their own: {list}"
            ));
        }
    }
    search.finish()?;
    match output {
        Some(output) => write_bytes(&output, &text)?,
        None => io::stdout().write_all(&text).map_err(Error::Output)?,
    }
    Ok(Status::Fine)
}

fn compile(jobs: &[Job], outputs: &[PathBuf], verbose: bool) -> Result<Vec<Input>> {
    let sources: Vec<_> = jobs.iter().flat_map(Job::sources).collect();
    refuse_overwriting(&sources, outputs)?;
    let (runner, mut assemblies) = (Runner::new(verbose), Vec::new());
    for job in jobs {
        for assembly in runner.run(job, None, Product::Assembly)? {
            let name = assembly.name([]);
            if !assembly.defines_anything() {
                tell(format_args!("{name}: the compiler emitted no code or data"));
            }
            assemblies.push(Input::from_bytes(name, assembly.content));
        }
    }
    Ok(assemblies)
}

fn jobs(compiler: &CompilerOptions, sources: &[PathBuf], to_sass: bool) -> Result<Vec<Job>> {
    let commands = compiler.commands(to_sass)?;
    if sources.is_empty() {
        return Ok(vec![commands.job(&[], Line::default())?]);
    }
    sources.iter().map(|source| commands.job(&[source], Line::default())).collect()
}
