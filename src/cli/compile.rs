//! `asmcanon compile`: runs a compiler, and filters its assembly.

use super::compiler_options::CompilerOptions;
use super::filter::refuse_overwriting;
use super::options::{FilterOptions, LayoutOptions, is_standard_stream};
use super::{Status, tell, tell_report};
use crate::compile::{Job, Line, Product, Runner};
use crate::output::write_bytes;
use crate::{Error, Input, Result, canonicalize};
use clap::Args;
use std::io::{self, Write};
use std::path::PathBuf;

pub const EXAMPLES: &str = "\
Examples:
  asmcanon compile -- gcc -O2 -c x.c -o x.o
  asmcanon compile kernel.cu -- -arch=sm_90
  asmcanon compile -p build --function 'solve*' src/solver.cpp";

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
    let jobs = jobs(&compiler, &sources)?;
    let output = output.filter(|output| !is_standard_stream(output));
    let sources: Vec<_> = jobs.iter().flat_map(Job::sources).collect();
    refuse_overwriting(&sources, output.as_slice())?;

    // Nothing is written until all has compiled.
    let runner = Runner::new(filter.verbose);
    let mut assemblies = Vec::new();
    for job in &jobs {
        assemblies.extend(runner.run(job, None, Product::Assembly)?);
    }
    let has_headings = assemblies.len() > 1;
    let mut text = Vec::new();
    for assembly in assemblies {
        let name = assembly.name([]);
        if !assembly.defines_anything() {
            tell(format_args!("{name}: the compiler emitted no code or data"));
        }
        if has_headings {
            let gap = if text.is_empty() { "" } else { "\n" };
            text.extend(format!("{gap}==> {name} <==\n").bytes());
        }
        let input = Input::from_bytes(&name, assembly.content);
        tell_report(&name, &canonicalize(&rules, &options, input, &mut text)?, filter.verbose);
    }
    match output {
        Some(output) => write_bytes(&output, &text)?,
        None => io::stdout().write_all(&text).map_err(Error::Output)?,
    }
    Ok(Status::Fine)
}

fn jobs(compiler: &CompilerOptions, sources: &[PathBuf]) -> Result<Vec<Job>> {
    let commands = compiler.commands()?;
    if sources.is_empty() {
        return Ok(vec![commands.job(&[], Line::default())?]);
    }
    sources.iter().map(|source| commands.job(&[source], Line::default())).collect()
}
