//! The filter from end to end.
//!
//! A file is read three times, and never held in memory whole. The `Splitter` finds its fragments,
//! `survey` gathers what they need to know of one another, and `passes` makes each one canonical.
//! `write` joins the results.

mod confirm;
mod counts;
pub(crate) mod examples;
mod module;
mod optional;
mod passes;
mod reach;
mod reorder;
mod report;
mod respell;
mod rewrite;
mod search;
mod select;
mod settle;
mod ssa;
mod survey;
mod translate;
mod visit;
mod workers;
mod write;

use crate::input::damage;
use crate::listing::{Container, Piece};
use crate::rules::Rules;
use crate::{Error, Input, Options, Result, detect, listing};
pub(crate) use confirm::{Twins, confirm};
pub(crate) use module::{Module, Opened};
pub(crate) use passes::Detail;
pub use report::Report;
pub(crate) use report::printable;
pub(crate) use search::{Search, two_functions};
pub(crate) use select::Selector;
use std::io::{self, Seek, Write};
pub(crate) use write::write_observed;

/// Stands in the first line of canonical text, after the comment sign.
const MARKER: &str = " asmcanon: ";

/// Writes the canonical text of `input` to `out`.
///
/// What is not understood is written as it is, and the report says so.
pub fn canonicalize(
    rules: &Rules,
    options: &Options,
    input: Input,
    out: &mut dyn Write,
) -> Result<Report> {
    filter(rules, options, input, out, Leftovers::Free).map_err(Error::into_public)
}

/// Whether a file's tables are freed after its output is written. With many symbols, that takes a
/// noticeable time.
#[derive(Clone, Copy)]
pub(crate) enum Leftovers {
    Free,
    /// Leak them, because the process is about to exit.
    Leave,
}

impl Leftovers {
    fn take<T>(self, records: T) {
        match self {
            Leftovers::Free => drop(records),
            Leftovers::Leave => std::mem::forget(records),
        }
    }
}

pub(crate) fn filter(
    rules: &Rules,
    options: &Options,
    input: Input,
    out: &mut dyn Write,
    leftovers: Leftovers,
) -> Result<Report> {
    check(options)?;
    if let Some(container) = Container::open(options, &input)? {
        return filter_container(rules, options, &container, out);
    }
    let decoded = assembler_text(rules, options, &input)?;
    filter_text(rules, options, &input, decoded.as_ref().unwrap_or(&input), out, leftovers)
}

/// Writes the text of each machine in turn, or on an error nothing.
fn filter_container(
    rules: &Rules,
    options: &Options,
    container: &Container,
    out: &mut dyn Write,
) -> Result<Report> {
    let (search, mut report) = (Search::new(options.clone(), true), Report::default());
    let mut spool = tempfile::spooled_tempfile(1 << 20);
    for piece in container.pieces(rules, options)? {
        let attempt = |options: &Options| {
            let (options, text) = (piece.options(options), &piece.text);
            filter_text(rules, &options, text, text, &mut spool, Leftovers::Free)
        };
        search.filter(attempt)?.into_iter().for_each(|own| report.append(own));
    }
    search.finish()?;
    let unread = container.unread.iter().try_for_each(|line| writeln!(spool, "{line}"));
    let copied = unread.and_then(|()| spool.rewind()).and_then(|()| io::copy(&mut spool, out));
    copied.and_then(|_| out.flush()).map_err(Error::Output)?;
    Ok(report)
}

/// `text` is the assembler text for `input`, which is what passes through.
pub(crate) fn filter_text(
    rules: &Rules,
    options: &Options,
    input: &Input,
    text: &Input,
    out: &mut dyn Write,
    leftovers: Leftovers,
) -> Result<Report> {
    let dialect = detect::dialect(rules, options.dialect.as_deref(), &[text])?;
    let report = match Module::open(dialect.as_deref(), options, text)? {
        Opened::Module(module) => {
            if options.strict {
                // A dry run, so that a refusal leaves no partial output.
                write::write(&module, &mut io::sink())?.require_understood(input.name())?;
            }
            let report = write::write(&module, out)?;
            leftovers.take(module);
            report
        }
        Opened::AsWritten(report) => {
            if options.strict {
                report.require_understood(input.name())?;
            }
            input.copy_to(0..input.len(), out)?;
            report
        }
    };
    out.flush().map_err(Error::Output)?;
    leftovers.take(dialect);
    Ok(report)
}

/// The assembler text for `input`, if it must first be disassembled, decoded or translated from a
/// listing. `None` if the passes can read `input` as it is.
pub(crate) fn assembler_text(
    rules: &Rules,
    options: &Options,
    input: &Input,
) -> Result<Option<Input>> {
    if let Some(disassembled) = listing::from_binary(rules, options, input)? {
        return Ok(Some(disassembled));
    }
    let decoded = input.decoded()?;
    let text = decoded.as_ref().unwrap_or(input);
    if is_canonical(text)? {
        return Ok(decoded);
    }
    let respelled = translate::translated(rules, text)?;
    match listing::from_text(rules, options, respelled.as_ref().unwrap_or(text))?.or(respelled) {
        // A damaged listing is not translated: that would erase the signs for which it is refused.
        Some(translated) if damage::find(text)?.is_none() => Ok(Some(translated)),
        _ => Ok(decoded),
    }
}

/// The assembler text for each machine that `input` has code for.
pub(crate) fn pieces(rules: &Rules, options: &Options, input: Input) -> Result<Vec<Piece>> {
    match Container::open(options, &input)? {
        Some(container) => container.pieces(rules, options),
        None => Piece::all_of(assembler_text(rules, options, &input)?.unwrap_or(input)),
    }
}

fn check(options: &Options) -> Result<()> {
    if options.keep_lines
        && (options.sort_functions || options.sort_blocks || options.explain || options.assemblable)
    {
        let cause = "--keep-lines does not go with --sort-functions, --sort-blocks, --explain or --assemblable";
        return Err(Error::Usage(cause.into()));
    }
    if options.assemblable
        && (options.lossy.stack_slots || options.lossy.spills || options.lossy.alignment)
    {
        let cause = "--assemblable does not go with --stack-slots or --ignore-alignment";
        return Err(Error::Usage(cause.into()));
    }
    Ok(())
}

fn is_canonical(input: &Input) -> Result<bool> {
    let head = input.read(0..256)?;
    let first_line = head.split(|&byte| byte == b'\n').next().unwrap_or_default();
    // Under --keep-lines the marker follows whatever the first line holds.
    let long_line =
        if first_line.len() == 256 { input.read(0..1 << 16)? } else { first_line.into() };
    let first_line = long_line.split(|&byte| byte == b'\n').next().unwrap_or_default();
    Ok(memchr::memmem::find(first_line, MARKER.as_bytes()).is_some())
}
