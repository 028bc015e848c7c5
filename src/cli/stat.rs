//! `asmcanon stat`: what each function costs.

use super::compiler_options::open_as;
use super::options::{Launch, RuleFiles};
use super::search::Search;
use super::{Status, complain, tell_report};
use crate::analysis::{Cost, Figure};
use crate::compare::titled;
use crate::pipeline::{Module, Opened, pieces, printable};
use crate::syntax::FragmentId;
use crate::{Error, Input, Options, Result, Rules, detect, ir};
use clap::Args;
use serde::Serialize;
use std::cmp::Reverse;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

const SCHEMA_VERSION: u32 = 1;

#[derive(Args)]
pub struct Arguments {
    /// Files to read; - for standard input
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// Give the figures as JSON
    #[arg(long)]
    json: bool,
    /// Count each function's opcodes too
    #[arg(long, conflicts_with = "json")]
    opcodes: bool,
    /// Only these functions; raw or demangled names, with * and ?
    #[arg(short, long = "function", value_name = "PATTERN")]
    functions: Vec<String>,
    /// Demangle C++ and Rust symbols
    #[arg(short = 'C', long)]
    demangle: bool,
    /// Read the input as this dialect, such as ptx or x86+intel [default: detected]
    #[arg(long, value_name = "NAME")]
    dialect: Option<String>,
    #[command(flatten)]
    rules: RuleFiles,
    #[command(flatten)]
    launch: Launch,
    /// Name the dialect, unknown instructions, and functions that are not understood
    #[arg(short, long)]
    verbose: bool,
    /// Write each function's IR to standard error, for work on asmcanon itself
    #[arg(long, hide = true)]
    dump_ir: bool,
}

#[derive(Serialize)]
struct Document {
    version: u32,
    files: Vec<Measured>,
    errors: Vec<String>,
}

#[derive(Serialize)]
struct Measured {
    file: String,
    dialect: Option<String>,
    functions: Vec<Function>,
}

#[derive(Serialize)]
struct Function {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    architecture: Option<String>,
    line: u32,
    #[serde(flatten)]
    cost: Cost,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let rules = arguments.rules.load()?;
    let options = Options {
        dialect: arguments.dialect.clone(),
        functions: arguments.functions.clone(),
        demangle: arguments.demangle,
        block_size: arguments.launch.block_size,
        ..Options::default()
    };
    let mut document = Document { version: SCHEMA_VERSION, files: Vec::new(), errors: Vec::new() };
    let (mut out, mut status) = (BufWriter::new(io::stdout().lock()), Status::Fine);
    let search = Search::new(options, arguments.paths.len() > 1);
    let found = |path: &PathBuf| {
        let input = open_as(path, search.dialect())?;
        let attempt =
            |options: &Options| measure_all(&rules, options, input.duplicate()?, &arguments);
        search.run(attempt, |it| it.dialect.is_some())
    };
    let missed = std::iter::once_with(|| search.finish().err()).flatten().map(Err);
    let results = arguments.paths.iter().filter_map(|path| found(path).transpose());
    for result in results.chain(missed.filter(|_| arguments.paths.len() > 1)) {
        match result {
            Ok(measured) if arguments.json => document.files.push(measured),
            Ok(measured) => {
                if arguments.paths.len() > 1 {
                    writeln!(out, "{}", printable(measured.file.as_bytes()))
                        .map_err(Error::Output)?;
                }
                write_tables(&measured.functions, arguments.opcodes, &mut out)
                    .and_then(|()| out.flush())
                    .map_err(Error::Output)?;
            }
            Err(error) => {
                status = complain(&error);
                document.errors.push(error.to_string());
            }
        }
    }
    if arguments.json {
        serde_json::to_writer_pretty(&mut out, &document)
            .map_err(|error| Error::Output(error.into()))?;
        writeln!(out).and_then(|()| out.flush()).map_err(Error::Output)?;
    }
    Ok(status)
}

/// The functions for each machine that `input` has code for.
fn measure_all(
    rules: &Rules,
    options: &Options,
    input: Input,
    arguments: &Arguments,
) -> Result<Measured> {
    let mut all = Measured { file: input.name().into(), dialect: None, functions: Vec::new() };
    let pieces = pieces(rules, options, input)?;
    let search = Search::new(options.clone(), pieces.len() > 1);
    for piece in &pieces {
        let attempt =
            |options: &Options| measure(rules, &piece.options(options), &piece.text, arguments);
        let Some(own) = search.run(attempt, |_| true)? else { continue };
        let architecture = piece.architecture.as_ref().filter(|_| pieces.len() > 1);
        let named = |function| Function { architecture: architecture.cloned(), ..function };
        all.functions.extend(own.functions.into_iter().map(named));
        all.dialect = all.dialect.or(own.dialect);
    }
    search.finish().map(|()| all)
}

fn measure(
    rules: &Rules,
    options: &Options,
    text: &Input,
    arguments: &Arguments,
) -> Result<Measured> {
    let name = text.name().to_owned();
    let dialect = detect::dialect(rules, options.dialect.as_deref(), &[text])?;
    let module = match Module::open(dialect.as_deref(), options, text)? {
        Opened::Module(module) if module.dialect.ssa.is_some() => {
            let dialect = &module.dialect.name;
            let reason = format!("cannot be measured: {dialect} has no registers or frames");
            return Err(Error::NotUnderstood { name, reason });
        }
        Opened::Module(module) => module,
        Opened::AsWritten(_) if text.len() == 0 => {
            return Ok(Measured { file: name, dialect: None, functions: Vec::new() });
        }
        Opened::AsWritten(report) => {
            let reason = report
                .passed_through
                .unwrap_or("it is blank or canonical; give the compiler's own output".into());
            return Err(Error::NotUnderstood {
                name,
                reason: format!("cannot be measured: {reason}"),
            });
        }
    };
    let fragments = &module.layout.fragments;
    let chosen = module.chosen_functions()?;
    if arguments.dump_ir {
        module.each_function(&chosen, ir::dump, |id, dump| {
            eprint!("{}:\n{dump}", printable(&fragments[id].name));
        })?;
    }
    let (costs, report) = module.costs(&chosen)?;
    tell_report(&name, &report, arguments.verbose);
    let function = |(&index, cost): (&FragmentId, Cost)| {
        let fragment = &fragments[index];
        let name = if options.demangle { module.canonical_name(index) } else { &fragment.name };
        Function { name: printable(name), architecture: None, line: fragment.line, cost }
    };
    Ok(Measured {
        file: name,
        dialect: report.dialect,
        functions: chosen.iter().zip(costs).map(function).collect(),
    })
}

/// One for each machine, since their columns differ.
fn write_tables(functions: &[Function], with_opcodes: bool, out: &mut dyn Write) -> io::Result<()> {
    if functions.is_empty() {
        return writeln!(out, "no functions");
    }
    let mut tables = functions.chunk_by(|a, b| a.architecture == b.architecture).enumerate();
    tables.try_for_each(|(index, own)| {
        out.write_all(if index > 0 { b"\n" } else { b"" })?;
        write_table(own, with_opcodes, out)
    })
}

/// Each heading takes two lines, a word on each.
fn write_table(functions: &[Function], with_opcodes: bool, out: &mut dyn Write) -> io::Result<()> {
    let columns = Cost::columns(functions.iter().map(|function| &function.cost));
    let cells = |function: &Function| columns.iter().map(|it| function.cost.cell(it)).collect();
    let rows: Vec<Vec<String>> = functions.iter().map(cells).collect();
    let names: Vec<String> = columns.iter().map(Figure::heading).collect();
    let headings: Vec<(&str, &str)> =
        names.iter().map(|name| name.split_once(' ').unwrap_or(("", name))).collect();
    let width = |(column, (upper, lower)): (usize, &(&str, &str))| {
        rows.iter().map(|row| row[column].len()).fold(upper.len().max(lower.len()), usize::max)
    };
    let widths: Vec<usize> = headings.iter().enumerate().map(width).collect();
    let line = |cells: &mut dyn Iterator<Item = &str>| -> String {
        cells.zip(&widths).map(|(cell, &width)| format!("{cell:>width$}  ")).collect()
    };
    writeln!(out, "{}", line(&mut headings.iter().map(|heading| heading.0)).trim_end())?;
    writeln!(out, "{}function", line(&mut headings.iter().map(|heading| heading.1)))?;
    for (function, row) in functions.iter().zip(&rows) {
        let name = titled(function.architecture.as_deref(), &function.name);
        writeln!(out, "{}{name}", line(&mut row.iter().map(String::as_str)))?;
        if with_opcodes {
            let mut opcodes: Vec<_> = function.cost.opcodes.iter().collect();
            opcodes.sort_by_key(|&(_, count)| Reverse(count));
            let width = widths[0] + 4;
            opcodes
                .iter()
                .try_for_each(|(name, count)| writeln!(out, "{count:>width$}  {name}"))?;
        }
    }
    Ok(())
}
