//! The second pass over a listing: writes its assembler text, a function at a time.
//!
//! What stands elsewhere in the listing but belongs to a function, which is its cold part and its
//! tables, is added to the function's last line.

use super::code::{self, Instruction, Role};
use super::handlers::{self, Handlers, Record, Subject};
use super::image::{self, Image};
use super::line::{self, Line, quoted, section_name};
use super::outline::Unit;
use super::output::Output;
use super::places::{Access, Place, Places, Taken};
use super::reach::{Lines, Use};
use super::trailer::{Raw, Trailer};
use super::{bounds, call_sites, data, fold, tables};
use crate::input::listed::Encoding;
use crate::rules::listing::Format;
use crate::{BinaryError, Error, Input, Result};
use aho_corasick::AhoCorasick;
use rustc_hash::FxHashSet;
use std::io::{BufRead, BufReader};
use std::ops::Range;

/// The first line of a unit names its architecture within this many bytes.
const HEADING_BYTES: u64 = 256;
const NO_RELOCATIONS: &str = "dumped without relocations, so a changed callee or global does not show; \
    use objdump -dr, or give the object file itself";

pub fn all(
    format: &Format,
    listing: &Input,
    units: Vec<Unit>,
    images: &mut [Image],
    out: &mut Output,
) -> Result<()> {
    let files = units.iter().filter(|unit| unit.name.is_some()).count();
    if !images.is_empty() && images.len() != files {
        let (held, listed) = (images.len(), files);
        return Err(BinaryError::MembersMissing { held, listed }.of(listing.name()));
    }
    let (mut images, mut taken, mut lacks_relocations) =
        (images.iter_mut(), Taken::default(), false);
    let (mut layouts, mut unresolved): (Vec<u64>, Vec<u32>) = Default::default();
    for mut unit in units {
        let mut image = unit.name.as_ref().and_then(|_| images.next());
        image.iter().for_each(|image| prefer_symbols(format, &mut unit, image));
        if let Some(image) = image.as_mut().filter(|image| image.is_linked) {
            out.listed.nameless.extend(bounds::add_nameless(format, listing, &mut unit, image)?);
            image.sort_symbols();
        }
        let image = image.map(|image| &*image);
        let head = listing.read(unit.range.start..unit.range.start + HEADING_BYTES)?;
        if let Some(heading) = line::decoded(&head).lines().next()
            && let Some(found) = format.architecture.find(heading.trim_end())
        {
            taken.architecture = found.get(1).into();
        }
        let places = Places::new(format, &unit, image, &mut taken);
        let handlers = handlers::read(&places)
            .map_err(|cause| BinaryError::Table(cause.to_string()).of(listing.name()))?;
        let code = unit.functions.iter().map(|_| Vec::new()).collect();
        let mut writer = Writer {
            places,
            listing,
            out,
            handlers,
            lines: Lines::default(),
            code,
            lacks_relocations: false,
        };
        layouts.extend(writer.unit()?);
        if let Some(image) = image.filter(|_| files > 1) {
            // The linker takes a member whole or not at all, so it matters what else that defines.
            let symbols = image.sections.iter().flat_map(|section| &section.symbols);
            let defined = symbols
                .filter(|found| found.is_global)
                .map(|found| format!(".defines {}", line::symbol(&found.name)));
            writer.out.group("members", [".member".to_owned()].into_iter().chain(defined));
        }
        let uses = writer.places.attributed.iter();
        unresolved.extend(
            uses.filter(|(_, used)| matches!(used, Use::Everything)).map(|&(line, _)| line),
        );
        lacks_relocations |= writer.lacks_relocations;
    }
    if !layouts.is_empty() {
        let (line, bytes) =
            (out.next, layouts.iter().flat_map(|one| one.to_le_bytes()).collect::<Vec<u8>>());
        out.statement(&format!(".set \"(layout)\", {:#018x}", xxhash_rust::xxh3::xxh3_64(&bytes)));
        out.listed.layout = Some(line);
        out.listed.reaches.extend(unresolved.into_iter().map(|user| (user, line..line + 1)));
    }
    out.listed.warnings.extend(lacks_relocations.then(|| NO_RELOCATIONS.to_owned()));
    Ok(())
}

/// A disassembler may head a function with a mere label that has the same address.
fn prefer_symbols(format: &Format, unit: &mut Unit, image: &Image) {
    let is_local = |name: &str| format.local.matches(name.as_bytes());
    for function in unit.functions.iter_mut().filter(|function| is_local(&function.name)) {
        let listed = &mut unit.sections[function.section];
        let sections = image.sections.iter().filter(|section| section.name == listed.name);
        let mut symbols = sections.flat_map(|section| section.symbols_at(function.address));
        if let Some(found) = symbols.find(|found| !is_local(&found.name)) {
            function.name.clone_from(&found.name);
            listed.symbols.push((found.address, found.name.clone()));
        }
    }
}

struct Writer<'a, 'u, 'o> {
    places: Places<'u>,
    listing: &'a Input,
    out: &'a mut Output<'o>,
    /// Those that are yet to be written.
    handlers: Handlers<'u>,
    lines: Lines,
    /// The instructions of each function of an image.
    code: Vec<Vec<Raw>>,
    lacks_relocations: bool,
}

/// A function, or one of its parts.
struct Body {
    /// Each line with its newline. No statement holds one, since names are quoted.
    text: String,
    extent: Range<Place>,
    /// The statements of its tables of exception handlers.
    handlers: Vec<String>,
}

impl<'u> Writer<'_, 'u, '_> {
    /// Gives the digest of its layout, if it is a binary file's.
    fn unit(&mut self) -> Result<Option<u64>> {
        let (unit, first_line) = (self.places.unit, self.out.next);
        let moved: FxHashSet<usize> = self.places.parts.values().flatten().copied().collect();
        let (mut done, mut section) = (unit.range.start, 0);
        for (index, function) in unit.functions.iter().enumerate() {
            self.headings(done..function.range.start, &mut section)?;
            done = function.range.end;
            if moved.contains(&index)
                || self.places.is_generated(&unit.sections[function.section].name)
                || self.places.is_linked
                    && self.places.format.startup.matches(function.name.as_bytes())
            {
                let text = self.listing.read(function.range.clone())?;
                text.split_inclusive(|&byte| byte == b'\n').for_each(|_| self.out.line(""));
            } else {
                let text = self.function(index)?;
                self.out.lines(&text);
            }
        }
        self.headings(done..unit.range.end, &mut section)?;
        if self.places.image.is_some_and(|image| image.is_linked) {
            self.out.listed.ordered.push(first_line..self.out.next);
        }
        let layout = self.places.image.map(|image| {
            let unplaced = self.unplaced_handlers();
            let Writer { places, out, lines, code, .. } = self;
            let mut trailer = Trailer { places, image, out, lines, code };
            trailer.write(unplaced);
            trailer.layout()
        });
        for (line, used) in &self.places.attributed {
            let reached = self.lines.of(used, self.places.format.anchor_reach);
            self.out.listed.reaches.extend(reached.into_iter().map(|lines| (*line, lines)));
        }
        Ok(layout)
    }

    /// The lines outside of functions. `section` counts the headings of sections.
    fn headings(&mut self, range: Range<u64>, section: &mut usize) -> Result<()> {
        let (format, listing) = (self.places.format, self.listing);
        for bytes in BufReader::new(listing.reader_of(range)).split(b'\n') {
            let bytes = bytes.map_err(Error::file(listing.name()))?;
            let text = line::decoded(bytes.trim_ascii_end());
            let kind = line::classify(format, &text);
            if let Line::Section(name) = kind {
                self.lines.sections.push((name.into(), self.out.next..self.out.next));
                *section += 1;
            }
            if format.is_assembly {
                self.note_location(self.out.next, &text);
            }
            if let Some(found) = format.architecture.find(&text) {
                self.out.listed.architectures.push((self.out.next, found.get(1).into()));
            }
            self.out.line(&match kind {
                Line::Ignored => String::new(),
                _ if format.is_assembly => format.rewrites.apply(&text).into_owned(),
                Line::File { name, format: machine } => {
                    format!(
                        "\t.file {} {} .format {}",
                        quoted(name),
                        format.separator,
                        quoted(machine)
                    )
                }
                Line::Section(name) if self.places.is_generated(name) => String::new(),
                Line::Section(name) => format!("\t{}", self.section_directive(*section - 1, name)),
                _ => format!("\t.listed {}", quoted(&text)),
            });
            // The last lines of a section may be the comment above the next.
            if let Some((_, lines)) = self
                .lines
                .sections
                .last_mut()
                .filter(|_| !text.is_empty() && !text.starts_with("//"))
            {
                lines.end = self.out.next;
            }
        }
        Ok(())
    }

    fn section_directive(&self, number: usize, name: &str) -> String {
        let read = self.places.section(number).filter(|section| section.name == name);
        format!(".section {}", read.map_or_else(|| section_name(name), data::heading))
    }

    /// Its lines, with its parts and tables on the last.
    fn function(&mut self, index: usize) -> Result<String> {
        let unit = self.places.unit;
        let section = |writer: &Self, index: usize| {
            let number = unit.functions[index].section;
            unit.name
                .is_some()
                .then(|| writer.section_directive(number, &unit.sections[number].name))
        };
        self.places.used.clear();
        let Body { mut text, extent, mut handlers } = self.body(index, true)?;
        let (mut added, mut extents) = (Vec::new(), vec![extent]);
        for part in self.places.parts.get(&index).cloned().unwrap_or_default() {
            let body = self.body(part, false)?;
            added.extend(section(self, part));
            added.extend(body.text.split('\n').filter(|line| !line.is_empty()).map(String::from));
            handlers.extend(body.handlers);
            extents.push(body.extent);
        }

        if !added.is_empty() && !self.out.listed.locations.is_empty() {
            // The parts stand on the last line, and come from other lines of source than that.
            // That line is the last that starts with an instruction's label.
            let last = text.rfind("\n.").map_or(0, |end| text[..=end].matches('\n').count());
            self.out.listed.locations.push((self.out.next + last as u32, None));
        }

        // Which constants are tables is known only now, and their labels say so.
        let used = std::mem::take(&mut self.places.used);
        let before: Vec<String> = used.iter().map(|&place| self.places.label(place)).collect();
        added.extend(tables::tables(&mut self.places, &used, &extents));
        let labels = before.into_iter().zip(used.iter().map(|&place| self.places.label(place)));
        let (old, new): (Vec<String>, Vec<String>) = labels.filter(|(old, new)| old != new).unzip();
        if !old.is_empty() {
            let old = AhoCorasick::new(old).expect("the labels of one function fit an automaton");
            for text in added.iter_mut().chain([&mut text]) {
                *text = old.replace_all(text, &new);
            }
        }
        added.extend(handlers);
        if !added.is_empty() {
            added.extend(section(self, index));
        }
        // Data without a label must not pass for a part of the last function.
        added.extend(self.places.image.map(|_| ".cfi_endproc".to_owned()));
        let has_no_code = |line: &&str| line.is_empty() || line.starts_with('#');
        let trailing_bytes: usize =
            text.rsplit('\n').take_while(has_no_code).map(|it| it.len() + 1).sum();
        if let Some(end) = text.len().checked_sub(trailing_bytes) {
            let separator = self.separator();
            text.insert_str(end, &String::from_iter(added.iter().flat_map(|it| [&*separator, it])));
        }
        self.places.attribute_uses(self.out.next);
        Ok(text)
    }

    fn separator(&self) -> String {
        format!(" {} ", self.places.format.separator)
    }

    fn body(&mut self, index: usize, is_main: bool) -> Result<Body> {
        let (format, function) = (self.places.format, &self.places.unit.functions[index]);
        let bytes = self.listing.read(function.range.clone())?;
        let listed = line::decoded(&bytes);
        let lines = self.places.unit.lines(format, function.range.clone(), &listed);
        let mut code = code::read(format, lines.map(|(_, text, kind)| (text, kind)));
        self.lacks_relocations |= fold::fold(&mut self.places, index, &mut code.instructions);

        let place = |address: u64| Place { section: function.section, address };
        let end = code.instructions.last().map_or(function.address, |last| last.end);
        let mut body = Body {
            text: String::with_capacity(listed.len()),
            extent: place(function.address)..place(end),
            handlers: Vec::new(),
        };
        // No instruction moves past a label. A listing that is assembler text has all its own, so it
        // needs only those that have taken the place of addresses.
        let texts = code.instructions.iter().filter(|_| format.is_assembly).map(|it| &it.text);
        let words = texts.flat_map(|text| text.split([' ', ',']));
        let mentioned: FxHashSet<&str> = words.filter(|word| word.starts_with('.')).collect();
        let mut first_line = self.out.next;
        // The listing's own heading, if it has one, gives an empty line, which this one fills.
        if !function.name.is_empty() {
            body.text += &self.heading(index);
            if !function.has_heading {
                body.text.push('\n');
                first_line += 1;
            }
        }
        for (line, &(text, role)) in (first_line..).zip(&code.lines) {
            match role {
                Role::Instruction(at) => {
                    let instruction = &code.instructions[at];
                    let (place, start) = (place(instruction.address), body.text.len());
                    let line = if is_main { line } else { self.out.next };
                    self.note_encoding(index, line, instruction, &body.extent);
                    self.places.push_label(&mut body.text, place);
                    if format.is_assembly && !mentioned.contains(&body.text[start..]) {
                        body.text.replace_range(start.., "\t");
                    } else {
                        body.text += ": ";
                    }
                    for statement in self.handlers_at(place, &mut body) {
                        body.text.extend([statement, self.separator()]);
                    }
                    body.text += &format.rewrites.apply(&instruction.text);
                }
                Role::Gap(bytes) => body.text += &format!("\t.zero {bytes}"),
                Role::Other if format.is_assembly => {
                    self.note_location(line, text);
                    body.text += &format.rewrites.apply(text);
                }
                Role::Other if is_main => {
                    self.note_location(line, text);
                    body.text.extend(["# ", text]);
                }
                Role::Other | Role::Nothing => {}
            }
            body.text.push('\n');
        }
        Ok(body)
    }

    /// Notes the line of source that `text` names, if it does, for the lines from `line` on.
    fn note_location(&mut self, line: u32, text: &str) {
        if let Some(found) = self.places.format.location.find(text)
            && let Ok(number) = found.get(2).parse()
        {
            self.out.listed.locations.push((line, Some((found.get(1).into(), number))));
        }
    }

    fn note_encoding(
        &mut self,
        function: usize,
        line: u32,
        instruction: &Instruction,
        extent: &Range<Place>,
    ) {
        let Instruction { address, bits, schedule, printed: text, .. } = *instruction;
        if bits.1 > 0 && !instruction.is_padding {
            let text = text ^ self.listing.listed.named_offsets.get(&line).unwrap_or(&0);
            self.out.listed.encodings.push(Encoding {
                function: self.out.next,
                line,
                address,
                text,
                bits,
                schedule,
            });
        }
        if self.places.image.is_some() {
            let stays_inside = instruction
                .printed_target
                .is_some_and(|address| extent.contains(&Place { address, ..extent.start }));
            let is_symbolic = instruction.is_symbolic && !stays_inside;
            self.code[function].push(Raw {
                address,
                bits,
                is_symbolic,
                is_data: instruction.text.starts_with('.'),
                undecoded: instruction.text.starts_with("undecoded").then_some(text),
            });
        }
    }

    /// The statements on exceptions for the code that starts at `place`.
    fn handlers_at(&mut self, place: Place, body: &mut Body) -> Vec<String> {
        let Some(records) = self.handlers.remove(&place) else { return Vec::new() };
        let statement = |record: Record| {
            if let Record::CallSites(Subject::Place(table)) = record
                && let Some(sites) =
                    call_sites::statements(&mut self.places, table, place..body.extent.end)
            {
                body.handlers.extend(sites);
                return ".cfi_lsda".to_owned();
            }
            self.handler(record)
        };
        records.into_iter().map(statement).collect()
    }

    fn handler(&mut self, record: Record) -> String {
        let (directive, subject) = match record {
            Record::Flag(directive) => return directive.into(),
            Record::Personality(subject) => (".cfi_personality", subject),
            Record::CallSites(subject) => (".cfi_lsda", subject),
            Record::Data(subject) => (".unwind_data", subject),
        };
        self.places.access = Access::Address;
        match subject {
            Subject::Place(place) => format!("{directive} {}", self.places.name_or_offset(place)),
            Subject::Symbol(pointer) => {
                format!("{directive} {}", self.places.pointer_name(pointer))
            }
        }
    }

    fn unplaced_handlers(&mut self) -> Vec<String> {
        let mut statements = Vec::new();
        for (place, records) in std::mem::take(&mut self.handlers)
            .into_iter()
            .filter(|(_, records)| !records.is_empty())
        {
            statements.push(format!(".unwinding {}", self.places.code_or_offset(place)));
            statements.extend(records.into_iter().map(|record| self.handler(record)));
        }
        statements
    }

    fn heading(&mut self, index: usize) -> String {
        let (format, start) = (self.places.format, self.places.start(index));
        let Some((name, _)) = self.places.named.get(&start).cloned() else {
            // A part whose function is not known. Jumps to it must not pass for tail calls.
            return format!(
                "{}:",
                quoted(&format!("part {}", self.places.unit.functions[index].name))
            );
        };
        let section: Option<&image::Section> = self.places.section(start.section);
        let mut statements = section
            .map_or(Vec::new(), |section| self.places.symbol_statements(section, start, &name));
        statements.extend(format.is_assembly.then(|| format!(".type {name}, %function")));
        statements.push(format!("{name}:"));
        // Indented, or the whole line would pass for one demangled label.
        format!("\t{}", statements.join(&self.separator()))
    }
}
