//! The first pass over a listing: its files, their sections, and where each function stands.

use super::addresses::Addresses;
use super::columns::Columns;
use super::line::{self, Line};
use crate::rules::listing::Format;
use crate::{Error, Input, Result};
use std::io::{BufRead, BufReader};
use std::ops::Range;

const CHUNK_LINES: usize = 1 << 10;

/// The listing of one file, or of one member of an archive.
#[derive(Default)]
pub struct Unit {
    pub range: Range<u64>,
    pub name: Option<String>,
    pub sections: Vec<Section>,
    pub functions: Vec<Function>,
    pub has_relocations: bool,
    /// For each of its lines, its offset in the listing, and its columns if it is an instruction's.
    /// They are kept because matching the rules' patterns is the slowest step for each line.
    lines: Vec<(u64, Option<Columns>)>,
}

#[derive(Default)]
pub struct Section {
    pub name: String,
    pub instructions: Addresses,
    /// The addresses of its first and its last instruction.
    pub extent: Option<(u64, u64)>,
    /// Its symbols, local ones too.
    pub symbols: Vec<(u64, String)>,
}

#[derive(Default)]
pub struct Function {
    /// Empty for code under no heading.
    pub name: String,
    pub section: usize,
    pub address: u64,
    pub range: Range<u64>,
    /// Its first line in the listing gives a name.
    pub has_heading: bool,
    /// It has no symbol, and nothing calls it.
    pub may_be_part: bool,
    /// For a part without a name: the address of its function.
    pub owner: Option<u64>,
}

impl Function {
    /// If its name says that it is a part: the name of its function, and the ending.
    pub fn as_part(&self, format: &Format) -> Option<(&str, &str)> {
        let mut splits = self.name.match_indices('.').map(|(dot, _)| self.name.split_at(dot));
        splits.find(|(_, ending)| format.parts.matches(ending.as_bytes()))
    }
}

impl Unit {
    /// Each line of `text`, which stands in `range` of the listing, with its offset and its kind.
    pub fn lines<'t>(
        &self,
        format: &Format,
        range: Range<u64>,
        text: &'t str,
    ) -> impl ExactSizeIterator<Item = (u64, &'t str, Line<'t>)> {
        let mut lines = text.lines();
        self.lines_in(range).iter().map(move |(offset, columns)| {
            let line = lines.next().unwrap_or_default();
            let kind =
                columns.clone().map_or_else(|| line::classify(format, line), Line::Instruction);
            (*offset, line, kind)
        })
    }

    /// Cuts `range` of the listing into pieces of whole lines that are cheap to hold in memory.
    pub fn chunks(&self, range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let starts = self.lines_in(range.clone()).iter().step_by(CHUNK_LINES).map(|line| line.0);
        starts.clone().zip(starts.skip(1).chain([range.end])).map(|(start, end)| start..end)
    }

    fn lines_in(&self, range: Range<u64>) -> &[(u64, Option<Columns>)] {
        let before = |end: u64| self.lines.partition_point(|(offset, _)| *offset < end);
        &self.lines[before(range.start)..before(range.end)]
    }

    /// The addresses that its instructions have among their operands or in their remarks.
    pub fn targets(&self) -> impl Iterator<Item = u64> {
        self.lines.iter().filter_map(|(_, columns)| columns.as_ref()?.target_address())
    }

    fn section(&mut self) -> &mut Section {
        if self.sections.is_empty() {
            self.sections.push(Section::default());
        }
        self.sections.last_mut().expect("made above")
    }

    fn start_function(&mut self, name: String, address: u64, offset: u64) {
        self.section();
        let section = self.sections.len() - 1;
        let (range, has_heading) = (offset..offset, !name.is_empty());
        self.functions.push(Function {
            name,
            section,
            address,
            range,
            has_heading,
            ..Function::default()
        });
    }
}

/// `None` if it has functions in a form that the rules do not describe, or files of several formats,
/// or a function whose instructions are out of order.
pub fn units(format: &Format, listing: &Input) -> Result<Option<Vec<Unit>>> {
    let mut units = vec![Unit::default()];
    let (mut reader, mut bytes) =
        (BufReader::with_capacity(super::BUFFER_BYTES, listing.reader()), Vec::new());
    let (mut offset, mut in_function) = (0, false);
    let (mut machine, mut has_others): (Option<String>, bool) = (None, false);
    let [mut is_from_debugger, mut lacks_address, mut is_one_range] = [false; 3];
    while reader.read_until(b'\n', &mut bytes).map_err(Error::file(listing.name()))? > 0 {
        let text = line::decoded(&bytes);
        let mut unit = units.last_mut().expect("there is a first one");
        let kind = line::classify(format, &text);
        match &kind {
            Line::File { name, format: found } => {
                if !format.is_assembly && machine.get_or_insert_with(|| found.to_string()) != found
                {
                    return Ok(None);
                }
                units.push(Unit {
                    range: offset..offset,
                    name: Some(name.to_string()),
                    ..Unit::default()
                });
                (unit, in_function) = (units.last_mut().expect("pushed above"), false);
            }
            Line::Section(name) => {
                unit.sections.push(Section { name: name.to_string(), ..Section::default() });
                in_function = false;
            }
            Line::Function { address, name } => {
                let name = format.symbols.apply(name).into_owned();
                lacks_address = address.is_none() && !format.is_assembly;
                is_from_debugger = lacks_address;
                if address.is_none() {
                    unit.sections.push(Section::default());
                }
                let address = address.unwrap_or(0);
                unit.section().symbols.push((address, name.clone()));
                if !in_function || !format.local.matches(name.as_bytes()) {
                    unit.start_function(name, address, offset);
                }
                in_function = true;
            }
            Line::Instruction(columns) if !columns.text(&text).is_empty() => {
                let address = columns.address;
                // A debugger's heading has no address, and stands for that of the first instruction.
                if let Some(function) = unit.functions.last_mut().filter(|_| lacks_address) {
                    (function.address, lacks_address) = (address, false);
                    unit.section().symbols.iter_mut().for_each(|symbol| symbol.0 = address);
                }
                let must_ascend = std::mem::replace(&mut is_one_range, is_from_debugger);
                if unit.section().extent.is_some_and(|(_, last)| last >= address) {
                    // It is in the order of the source, so one line does not lead to the next.
                    if must_ascend {
                        return Ok(None);
                    }
                    // Addresses start anew, as they do where excerpts are joined.
                    let name = unit.section().name.clone();
                    unit.sections.push(Section { name, ..Section::default() });
                    in_function = false;
                }
                if !std::mem::replace(&mut in_function, true) {
                    unit.start_function(String::new(), address, offset);
                }
                let Section { instructions, extent, .. } = unit.section();
                instructions.insert(address);
                extent.get_or_insert((address, address)).1 = address;
                unit.has_relocations |= !columns.relocations(&text).is_empty();
            }
            Line::Ignored => is_one_range &= text.trim().is_empty(),
            Line::Relocation => unit.has_relocations = true,
            Line::Other => has_others |= in_function,
            _ => {}
        }
        unit.lines.push((
            offset,
            if let Line::Instruction(columns) = kind { Some(columns) } else { None },
        ));
        offset += bytes.len() as u64;
        unit.range.end = offset;
        if let Some(function) = unit.functions.last_mut().filter(|_| in_function) {
            function.range.end = offset;
        }
        bytes.clear();
    }
    let mut sections = units.iter().flat_map(|unit| &unit.sections);
    let has_code = sections.any(|section| section.extent.is_some());
    Ok((has_code || !has_others).then_some(units))
}
