//! The filter from end to end.
//!
//! A file is read three times, none of them into memory: the `Splitter` finds its pieces, `survey`
//! gathers what they need to know of one another, and `piece` makes each one canonical.

mod analyse;
mod batches;
pub(crate) mod examples;
mod memory;
mod parallel;
mod piece;
mod reach;
mod report;
mod select;
#[cfg(test)]
mod short_cuts;
mod ssa;
mod survey;
mod write;

use crate::render::Rendered;
use crate::rules::{Dialect, Rules};
use crate::syntax::{Layout, Piece, PieceKind, Split, Splitter};
use crate::{Error, Input, Options, Result, damage, detect, listing};
use memory::Memories;
pub(crate) use parallel::{both, in_order};
pub use report::Report;
pub(crate) use report::printable;
pub(crate) use select::Selector;
use std::io::{self, Write};
use survey::{Findings, Survey};
pub(crate) use write::write_observed;

/// Stands in the first line of canonical text, after the comment sign.
const MARKER: &str = " asmcanon: ";
const MAX_FUNCTION_BYTES: u64 = 1 << 26;

/// Writes the canonical text of `input` to `out`.
///
/// What is not understood is written as it is, and the report says so.
pub fn canonicalize(
    rules: &Rules,
    options: &Options,
    input: Input,
    out: &mut dyn Write,
) -> Result<Report> {
    filter(rules, options, input, out, Leftovers::Free)
}

/// What becomes of the records of a file. Freeing those of many symbols takes a while.
#[derive(Clone, Copy)]
pub(crate) enum Leftovers {
    Free,
    /// For the last work of a process.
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
    let decoded = assembler_text(rules, options, &input)?;
    let text = decoded.as_ref().unwrap_or(&input);
    let dialect = detect::dialect(rules, options.dialect.as_deref(), &[text])?;
    let report = match File::open(dialect.as_ref(), options, text)? {
        Opened::File(file) => {
            if options.strict {
                // A dry run, so that a refusal leaves no partial output.
                write::write(&file, &mut io::sink())?.refuse_doubts(input.name())?;
            }
            let report = write::write(&file, out)?;
            leftovers.take(file);
            report
        }
        Opened::AsWritten(report) => {
            if options.strict {
                report.refuse_doubts(input.name())?;
            }
            input.copy_to(0..input.len(), out)?;
            report
        }
    };
    out.flush().map_err(Error::Output)?;
    leftovers.take(dialect);
    Ok(report)
}

/// What the later steps read in place of `input`, unless they can read that itself.
pub(crate) fn assembler_text(
    rules: &Rules,
    options: &Options,
    input: &Input,
) -> Result<Option<Input>> {
    if let Some(disassembled) =
        listing::from_binary(rules, options, input, |text| digest(rules, options, text))?
    {
        return Ok(Some(disassembled));
    }
    let decoded = input.decoded()?;
    let text = decoded.as_ref().unwrap_or(input);
    if is_canonical(text)? {
        return Ok(decoded);
    }
    match listing::from_text(rules, options, text)? {
        // The signs of damage would be lost in the translation.
        Some(translated) if damage::find(text)?.is_none() => Ok(Some(translated)),
        _ => Ok(decoded),
    }
}

/// Of the canonical text of the functions asked for, or of all if the text lacks one of those.
fn digest(rules: &Rules, options: &Options, input: Input) -> Result<u64> {
    let whole = Options::default();
    let some = Options { functions: options.functions.clone(), ..Options::default() };
    let (copy, mut text) =
        (Input::from_bytes(input.name(), input.read(0..input.len())?), Vec::new());
    canonicalize(rules, &some, copy, &mut text)
        .or_else(|_| canonicalize(rules, &whole, input, &mut text))?;
    Ok(xxhash_rust::xxh3::xxh3_64(&text))
}

fn check(options: &Options) -> Result<()> {
    if options.keep_lines && (options.sort_functions || options.explain || options.assemblable) {
        let cause = "--keep-lines does not go with --sort-functions, --explain or --assemblable";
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

/// A text that has been split and surveyed.
pub(crate) struct File<'a> {
    pub dialect: &'a Dialect,
    pub options: &'a Options,
    pub input: &'a Input,
    pub layout: Layout,
    pub survey: Survey,
    memories: Memories<'a>,
}

pub(crate) enum Opened<'a> {
    File(Box<File<'a>>),
    /// The report gives the reason, unless the text is empty or canonical already.
    AsWritten(Report),
}

impl<'a> File<'a> {
    pub fn open(
        dialect: Option<&'a Dialect>,
        options: &'a Options,
        input: &'a Input,
    ) -> Result<Opened<'a>> {
        let refuse = |reason: &str| Ok(Opened::AsWritten(Report::passed_through(reason)));
        if is_canonical(input)?
            || input.len() < 4096 && input.read(0..4096)?.trim_ascii().is_empty()
        {
            return Ok(Opened::AsWritten(Report::default()));
        }
        if detect::is_binary(input)? {
            return refuse("a binary file");
        }
        let Some(dialect) = dialect else {
            let cause = damage::find(input)?;
            return refuse(cause.as_deref().unwrap_or("no dialect recognised (try --dialect)"));
        };
        if let Some(reason) = damage::at_start(input)? {
            return refuse(&reason);
        }
        if options.assemblable && dialect.declared.is_none() {
            return Err(Error::Usage(format!(
                "--assemblable needs declared registers, which {} lacks",
                dialect.name
            )));
        }
        if options.annotate_divergence && !dialect.facts.has_threads() {
            return Err(Error::Usage(format!(
                "{}: --annotate divergence needs a dialect with threads, such as ptx, not {}",
                input.name(),
                dialect.name
            )));
        }
        let is_kept = |piece: &Piece| piece.kind != PieceKind::Dropped;
        let is_too_long = |piece: &Piece| piece.range.end - piece.range.start > MAX_FUNCTION_BYTES;
        let (mut splitter, memories) =
            (Splitter::new(dialect, options.keep, input), Memories::default());
        // The survey follows close behind the splitter, unless the pieces are yet to be changed.
        let mut findings = None;
        if dialect.ssa.is_none() && !options.lossy.panic_locations {
            let pieces =
                splitter.by_ref().filter(|(_, piece)| is_kept(piece) && !is_too_long(piece));
            findings = Some(Findings::gather(dialect, options, input, pieces, &memories)?);
        }
        let mut layout = match splitter.finish()? {
            Split::Pieces(layout) => *layout,
            Split::Refused(reason) => return refuse(&reason),
        };
        if let Some(piece) = layout.pieces.iter().find(|piece| is_kept(piece) && is_too_long(piece))
        {
            return refuse(&format!(
                "the function on line {} is longer than {} MiB",
                piece.line,
                MAX_FUNCTION_BYTES >> 20
            ));
        }
        let locations = analyse::drop_panic_locations(dialect, options, input, &mut layout)?;
        let mut survey = match (&dialect.ssa, findings) {
            (Some(rules), _) => match ssa::survey((dialect, rules), options, input, &mut layout)? {
                Ok(survey) => survey,
                Err(reason) => return refuse(&reason),
            },
            (None, Some(findings)) => findings.conclude(dialect, options, &layout),
            (None, None) => {
                Findings::gather(dialect, options, input, layout.some(&layout.kept()), &memories)?
                    .conclude(dialect, options, &layout)
            }
        };
        for [label, file] in locations {
            survey.symbols.add_location(dialect, &label, &file);
        }
        Ok(Opened::File(Box::new(File { dialect, options, input, layout, survey, memories })))
    }

    /// Makes the pieces `chosen` canonical, and hands each to `take` in that order.
    pub fn render(
        &self,
        chosen: &[u32],
        with_mentions: bool,
        mut take: impl FnMut(u32, Rendered) -> Result<()>,
    ) -> Result<Report> {
        let mut report = Report {
            dialect: Some(self.dialect.name.clone()),
            listing_warning: Some(self.input.listed.warnings.join("; "))
                .filter(|all| !all.is_empty()),
            ..Report::default()
        };
        batches::each_piece(
            self.input,
            self.layout.some(chosen),
            &self.memories,
            |memory, piece, text| piece::canonical(self, memory, piece, text, with_mentions),
            |index, (rendered, doubts)| {
                report.add(&self.layout.pieces[index as usize], doubts);
                take(index, rendered)
            },
        )?;
        Ok(report)
    }

    pub fn canonical_name(&self, piece: u32) -> &[u8] {
        self.survey.symbols.canonical(&self.layout.pieces[piece as usize].name)
    }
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
