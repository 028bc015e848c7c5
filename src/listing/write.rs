//! The second pass over a listing: writes its assembler text, a function at a time.
//!
//! What stands elsewhere in the listing but belongs to a function, which is its cold part and its
//! jump tables, is added to the function's last line.

use super::code::{self, Role};
use super::image::{self, Image};
use super::line::{self, Line, quoted, section_name, symbol};
use super::outline::Unit;
use super::places::{Place, Places, Taken};
use super::{data, fold};
use crate::rules::listing::Format;
use crate::{Error, Input, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::io::{BufRead, BufReader, Write};
use std::ops::Range;

const NO_RELOCATIONS: &str = "dumped without relocations, so a changed callee or global does not show; \
    use objdump -dr, or give the object file itself";

/// Gives a warning for the user, if there is one.
pub fn all(
    format: &Format,
    listing: &Input,
    units: Vec<Unit>,
    images: Vec<Image>,
    out: &mut dyn Write,
) -> Result<Option<String>> {
    let files = units.iter().filter(|unit| unit.name.is_some()).count();
    if !images.is_empty() && images.len() != files {
        let (name, count) = (listing.name(), images.len());
        return Err(Error::Usage(format!(
            "{name}: it holds {count} object files, but {files} were disassembled"
        )));
    }
    let (mut images, mut taken, mut lacks_relocations) = (images.iter(), Taken::default(), false);
    for mut unit in units {
        let image = unit.name.as_ref().and_then(|_| images.next());
        image.iter().for_each(|image| prefer_symbols(format, &mut unit, image));
        let places = Places::new(format, &unit, image, &mut taken);
        let mut writer = Writer::new(places, listing, out);
        writer.unit()?;
        lacks_relocations |= writer.lacks_relocations;
    }
    Ok(lacks_relocations.then(|| NO_RELOCATIONS.to_owned()))
}

/// A disassembler may head a function with a mere label that has the same address.
fn prefer_symbols(format: &Format, unit: &mut Unit, image: &Image) {
    let is_local = |name: &str| format.local.matches(name.as_bytes());
    for function in unit.functions.iter_mut().filter(|function| is_local(&function.name)) {
        let listed = &mut unit.sections[function.section];
        let sections = image.sections.iter().filter(|section| section.name == listed.name);
        let mut symbols = sections.flat_map(|section| &section.symbols);
        if let Some(found) =
            symbols.find(|found| found.address == function.address && !is_local(&found.name))
        {
            function.name.clone_from(&found.name);
            listed.symbols.push((found.address, found.name.clone()));
        }
    }
}

struct Writer<'a> {
    places: Places<'a>,
    listing: &'a Input,
    out: &'a mut dyn Write,
    /// The image's symbols in code by name, with all that share their address.
    symbols: FxHashMap<(usize, &'a str), &'a [image::Symbol]>,
    lacks_relocations: bool,
}

impl<'a> Writer<'a> {
    fn new(places: Places<'a>, listing: &'a Input, out: &'a mut dyn Write) -> Self {
        let mut symbols = FxHashMap::default();
        for (number, section) in places.sections().filter(|(_, section)| section.is_code) {
            for together in section.symbols.chunk_by(|a, b| a.address == b.address) {
                symbols.extend(together.iter().map(|found| ((number, &*found.name), together)));
            }
        }
        Writer { places, listing, out, symbols, lacks_relocations: false }
    }

    fn line(&mut self, text: &str) -> Result<()> {
        let spill =
            || format!("{}: copying to {}", self.listing.name(), std::env::temp_dir().display());
        writeln!(self.out, "{text}").map_err(|error| Error::file(spill())(error))
    }

    fn unit(&mut self) -> Result<()> {
        let unit = self.places.unit;
        let moved: FxHashSet<usize> = self.places.parts.values().flatten().copied().collect();
        let mut done = unit.range.start;
        for (index, function) in unit.functions.iter().enumerate() {
            self.headings(done..function.range.start)?;
            done = function.range.end;
            if moved.contains(&index)
                || self.places.is_generated(&unit.sections[function.section].name)
                || self.places.is_linked
                    && self.places.format.startup.matches(function.name.as_bytes())
            {
                let text = self.listing.read(function.range.clone())?;
                text.split_inclusive(|&byte| byte == b'\n').try_for_each(|_| self.line(""))?;
            } else {
                self.function(index)?.iter().try_for_each(|text| self.line(text))?;
            }
        }
        self.headings(done..unit.range.end)?;
        let (mut result, out) = (Ok(()), &mut self.out);
        data::write(&mut self.places, &mut |text| {
            if result.is_ok() {
                result = writeln!(out, "{text}");
            }
        });
        result.map_err(Error::file(std::env::temp_dir().display()))
    }

    /// The lines outside of functions.
    fn headings(&mut self, range: Range<u64>) -> Result<()> {
        let (format, listing) = (self.places.format, self.listing);
        for bytes in BufReader::new(listing.reader_of(range)).split(b'\n') {
            let bytes = bytes.map_err(Error::file(listing.name()))?;
            let text = String::from_utf8_lossy(bytes.trim_ascii_end());
            self.line(&match line::classify(format, &text) {
                Line::Ignored => String::new(),
                _ if format.is_assembly => format.rewrites.apply(&text),
                Line::File { name, format: machine } => {
                    format!(
                        "\t.file {} {} .format {}",
                        quoted(name),
                        format.separator,
                        quoted(machine)
                    )
                }
                Line::Section(name) if self.places.is_generated(name) => String::new(),
                Line::Section(name) => format!("\t.section {}", section_name(name)),
                _ => format!("\t.listed {}", quoted(&text)),
            })?;
        }
        Ok(())
    }

    /// Its lines, with its parts and tables on the last.
    fn function(&mut self, index: usize) -> Result<Vec<String>> {
        let unit = self.places.unit;
        let section = |index: usize| {
            format!(".section {}", section_name(&unit.sections[unit.functions[index].section].name))
        };
        self.places.used.clear();
        let (mut lines, extent) = self.body(index, true)?;
        let (mut added, mut extents) = (Vec::new(), vec![extent]);
        for part in self.places.parts.get(&index).cloned().unwrap_or_default() {
            let (lines, extent) = self.body(part, false)?;
            added.extend((unit.name.is_some()).then(|| section(part)));
            added.extend(lines.into_iter().filter(|line| !line.is_empty()));
            extents.push(extent);
        }

        // Which constants are tables is known only now, and their labels say so.
        let used = std::mem::take(&mut self.places.used);
        let before: Vec<String> = used.iter().map(|&place| self.places.label(place)).collect();
        added.extend(data::tables(&mut self.places, &used, &extents));
        for (before, &place) in before.iter().zip(&used) {
            let after = self.places.label(place);
            for line in lines.iter_mut().chain(&mut added).filter(|_| *before != after) {
                *line = line.replace(before, &after);
            }
        }
        if !added.is_empty() {
            added.extend((unit.name.is_some()).then(|| section(index)));
            let separator = format!(" {} ", self.places.format.separator);
            if let Some(last) =
                lines.iter_mut().rfind(|line| !line.is_empty() && !line.starts_with('#'))
            {
                *last = [std::mem::take(last), added.join(&separator)].join(&separator);
            }
        }
        Ok(lines)
    }

    /// The lines of a function or of one of its parts, and the places that it covers.
    fn body(&mut self, index: usize, with_source: bool) -> Result<(Vec<String>, Range<Place>)> {
        let (format, function) = (self.places.format, &self.places.unit.functions[index]);
        let bytes = self.listing.read(function.range.clone())?;
        let text = String::from_utf8_lossy(&bytes);
        let mut code = code::read(format, &text);
        self.lacks_relocations |=
            fold::fold(&mut self.places, function.section, &mut code.instructions);

        let place = |address: u64| Place { section: function.section, address };
        let line = |&(text, role): &(&str, Role)| match role {
            Role::Instruction(index) => {
                let instruction = &code.instructions[index];
                let label = self.places.label(place(instruction.address));
                format!("{label}: {}", format.rewrites.apply(&instruction.text))
            }
            Role::Gap(bytes) => format!("\t.zero {bytes}"),
            Role::Other if format.is_assembly => format.rewrites.apply(text),
            Role::Other if with_source => format!("# {text}"),
            Role::Other | Role::Nothing => String::new(),
        };
        let mut lines: Vec<String> = code.lines.iter().map(line).collect();
        if let Some(first) = lines.first_mut().filter(|_| !function.name.is_empty()) {
            *first = self.heading(index);
        }
        let end = code.instructions.last().map_or(function.address, |last| last.end);
        Ok((lines, place(function.address)..place(end)))
    }

    fn heading(&self, index: usize) -> String {
        let (format, function) = (self.places.format, &self.places.unit.functions[index]);
        let Some((name, _)) = self.places.named.get(&self.places.start(index)) else {
            // A part whose function is not known. Jumps to it must not pass for tail calls.
            return format!("{}:", quoted(&format!("part {}", function.name)));
        };
        let together =
            self.symbols.get(&(function.section, &*function.name)).copied().unwrap_or_default();
        let mut statements = Vec::new();
        for found in together.iter().filter(|found| found.is_global && found.name != function.name)
        {
            let alias = symbol(&found.name);
            statements.extend(data::visibility(found, &alias));
            statements.push(format!(".set {alias}, {name}"));
        }
        let own = together.iter().find(|found| found.name == function.name);
        statements.extend(own.and_then(|own| data::visibility(own, name)));
        if own.is_some_and(|own| own.is_function) || format.is_assembly {
            statements.push(format!(".type {name}, %function"));
        }
        statements.push(format!("{name}:"));
        // Indented, or the whole line would pass for one demangled label.
        format!("\t{}", statements.join(&format!(" {} ", format.separator)))
    }
}
