//! What the instructions of a linked file say of where its functions start.

use super::addresses::Addresses;
use super::columns::Columns;
use super::image::{Image, Referent};
use super::line::{self, Line, hexadecimal};
use super::outline::{Function, Unit};
use crate::rules::listing::Format;
use crate::{Input, Result};

/// One instruction.
#[derive(Clone, Copy)]
pub struct Site {
    pub address: u64,
    /// Where its line starts in the listing.
    pub offset: u64,
    pub flow: Flow,
    /// Control does not come to it from the instruction before. This is known only where something
    /// jumps or the loader enters, since the patterns would take long for all instructions.
    pub follows_end: bool,
}

#[derive(Clone, Copy)]
pub enum Flow {
    Call(u64),
    Jump(u64),
    /// It has this address, which may be that of a jump table.
    Data(u64),
    Other,
}

/// The instructions that are written out, in the order of their addresses.
pub struct Sites(Vec<Site>);

impl Sites {
    pub fn read(format: &Format, listing: &Input, unit: &Unit, image: &Image) -> Result<Self> {
        let mut sites = Vec::new();
        let entered: Addresses = unit.targets().chain(entry_points(image)).collect();
        let is_written =
            |it: &&Function| !format.generated.matches(unit.sections[it.section].name.as_bytes());
        for function in unit.functions.iter().filter(is_written) {
            // Whether control has ended is asked only where it is entered, and where a chunk's text
            // is freed. The instructions since then wait in `pending`.
            let mut has_ended = true;
            // Without symbols, one function of the listing may be all the code of the program.
            for chunk in unit.chunks(function.range.clone()) {
                let bytes = listing.read(chunk.clone())?;
                let (text, mut pending) = (line::decoded(&bytes), Vec::new());
                for (offset, whole, kind) in unit.lines(format, chunk, &text) {
                    if let Line::Instruction(columns) = kind
                        && !columns.text(whole).is_empty()
                    {
                        let is_entered = entered.contains(columns.address);
                        if is_entered {
                            has_ended =
                                stops_control(format, pending.drain(..)).unwrap_or(has_ended);
                        }
                        sites.push(Site {
                            address: columns.address,
                            offset,
                            flow: flow(format, image, &columns, whole),
                            follows_end: is_entered && has_ended,
                        });
                        pending.push(columns.statement(whole));
                    }
                }
                has_ended = stops_control(format, pending.drain(..)).unwrap_or(has_ended);
            }
        }
        // Of overlaid sections, the last one counts.
        sites.reverse();
        sites.sort_by_key(|site| site.address);
        sites.dedup_by_key(|site| site.address);
        Ok(Sites(sites))
    }

    pub fn at(&self, address: u64) -> Option<&Site> {
        Some(&self.0[self.0.binary_search_by_key(&address, |site| site.address).ok()?])
    }

    pub fn iter(&self) -> impl Iterator<Item = &Site> {
        self.0.iter()
    }
}

fn flow(format: &Format, image: &Image, columns: &Columns, line: &str) -> Flow {
    let text = columns.statement(line);
    let number = || {
        let mut fields = format.absolute.iter().filter(|_| image.is_absolute);
        fields.find_map(|it| hexadecimal(it.pattern.find(text)?.get(it.number?)))
    };
    match columns.target(line).map(|it| (it.address, it.operand)) {
        Some((target, Some(_))) if format.calls.matches(text) => Flow::Call(target),
        Some((target, Some(_))) if format.jumps.matches(text) => Flow::Jump(target),
        Some((target, None)) => Flow::Data(target),
        _ => number().map_or(Flow::Other, Flow::Data),
    }
}

/// Whether control does not get past `code`. `None` if that is all padding.
fn stops_control<'t>(
    format: &Format,
    code: impl DoubleEndedIterator<Item = &'t str>,
) -> Option<bool> {
    let is_padding = |text: &str| format.padding.matches(text) || format.filler.matches(text);
    code.rev().find_map(|text| {
        let ends = format.ends.matches(text);
        (ends || !is_padding(text)).then_some(ends)
    })
}

/// What the loader calls: the entry, and the constructors and destructors.
pub fn entry_points(image: &Image) -> impl Iterator<Item = u64> {
    let arrays = image.sections.iter().filter(|section| section.is_function_array());
    let pointers = arrays.flat_map(|section| section.pointers.values().flatten());
    let pointers = pointers.filter(|pointer| matches!(pointer.referent, Referent::Address));
    let headers = image.headers.iter().filter_map(|(_, address)| *address);
    headers.chain(pointers.map(|pointer| pointer.addend as u64))
}
