//! Writes the data of an image: objects under their symbols, and constants under labels that the
//! later passes name by content.

use super::image::{Image, Pointer, PointerKind, Role, Section};
use super::line::section_name;
use super::output::Output;
use super::places::{Access, Place, Places};
use super::reach::{Lines, Written};
use std::ops::Range;

/// A longer run of zeros is written as one line.
const ZERO_RUN: usize = 16;
/// A string whose tail is another constant is written whole, up to this length.
const MAX_SHARED_STRING: usize = 1 << 10;

pub fn directive(bytes: u8) -> &'static str {
    match bytes {
        1 => ".byte",
        2 => ".short",
        4 => ".long",
        _ => ".quad",
    }
}

pub fn difference_bytes(places: &Places, first: &Pointer, second: &Pointer) -> Option<u8> {
    let (PointerKind::Other(add), PointerKind::Other(subtract)) = (first.kind, second.kind) else {
        return None;
    };
    places.format.differences.get(&format!("{add} {subtract}")).copied().filter(|&bytes| bytes > 0)
}

/// The directive that switches to `section`.
pub fn heading(section: &Section) -> String {
    format!("{}, {}", section_name(&section.name), section.flags)
}

pub struct Writer<'w, 'u, 'o> {
    pub places: &'w mut Places<'u>,
    pub image: &'u Image,
    pub out: &'w mut Output<'o>,
    pub lines: &'w mut Lines,
}

impl<'u> Writer<'_, 'u, '_> {
    /// All data that is not written with a function.
    pub fn sections(&mut self) {
        let mut sections: Vec<(usize, &Section)> =
            self.places.sections().filter(|(_, section)| section.role == Role::Data).collect();
        sections.sort_by_key(|(_, section)| &section.name);
        // What pointers refer to must have its label before any section is cut up.
        for &(number, section) in &sections {
            for (&address, pointers) in &section.pointers {
                if !self.places.is_in_table(Place { section: number, address }) {
                    pointer(self.places, pointers);
                }
            }
        }
        self.places.uses.clear();
        for (number, section) in sections {
            let first = self.out.next;
            self.section(number, section);
            if !section.is_mergeable {
                self.out.listed.ordered.push(first..self.out.next);
            }
            self.out.listed.variables.extend(section.is_writable.then_some(first..self.out.next));
        }
    }

    fn section(&mut self, number: usize, section: &'u Section) {
        let cuts = self.cuts(number, section);
        let objects =
            cuts.windows(2).map(|two| (Place { section: number, address: two[0] }, two[1]));
        // A symbol may also stand at the very end.
        let last = Place { section: number, address: section.end() };
        let is_marked =
            self.places.named.contains_key(&last) || self.places.constants.contains(&last);
        let objects: Vec<(Place, u64)> =
            objects.chain(is_marked.then_some((last, last.address))).collect();
        let objects: Vec<(Place, u64)> = objects
            .into_iter()
            .filter(|&(start, end)| !self.is_left_out(section, start, end))
            .collect();
        let alignment = format!(".balign {}", section.alignment);
        match objects[..] {
            // That it exists may say something, as `.note.GNU-stack` does.
            [] if section.size == 0 && !section.is_loaded => {
                _ = self.out.group(&heading(section), [".zero 0".into()])
            }
            [] => {}
            // The alignment stays with a lone object, but not with the first of several.
            [_] if !section.is_mergeable => {}
            _ if section.alignment == 1 => {}
            _ => {
                _ = self.out.group(&heading(section), [format!(".alignment {}", section.alignment)])
            }
        }
        for (position, &(start, end)) in objects.iter().enumerate() {
            let first = self.out.next;
            if position == 0 {
                self.out.statement(&format!(".section {}", heading(section)));
            }
            if objects.len() == 1 && !section.is_mergeable && section.alignment > 1 {
                self.out.statement(&alignment);
            }
            let written = self.object(section, start, end);
            self.lines.data.insert(start, Written { lines: first..self.out.next, ..written });
            self.places.note_unsized(section, start);
            self.places.attribute_uses(self.out.next - 1);
        }
    }

    /// The addresses at which something starts or ends.
    fn cuts(&self, number: usize, section: &Section) -> Vec<u64> {
        let place = |address: u64| Place { section: number, address };
        let all = place(section.address)..=place(section.end());
        let mut cuts = vec![section.address, section.end()];
        for (start, (_, size)) in self.places.named.range(all.clone()) {
            cuts.extend([start.address, start.address.saturating_add(*size).min(section.end())]);
        }
        cuts.extend(self.places.constants.range(all.clone()).map(|place| place.address));
        cuts.extend(
            self.places
                .tables
                .range(all)
                .flat_map(|(start, &end)| [start.address, end.min(section.end())]),
        );
        cuts.sort_unstable();
        cuts.dedup();
        cuts
    }

    /// Whether it is a table that its function has, or zeros that only align what follows.
    fn is_left_out(&self, section: &Section, start: Place, end: u64) -> bool {
        if self.places.named.contains_key(&start) || self.places.object_at(start).is_some() {
            return false;
        }
        let is_zero = stored(section, start.address..end).iter().all(|&byte| byte == 0);
        let is_unused = section.pointers.range(start.address..end).next().is_none()
            && !self.places.constants.contains(&start);
        self.places.is_in_table(start)
            || is_zero && is_unused && may_be_padding(section, start.address..end)
    }

    /// Its lines are left for the caller to fill in.
    fn object(&mut self, section: &'u Section, start: Place, mut end: u64) -> Written {
        let has_pointers = section.pointers.range(start.address..end).next().is_some();
        let named = self.places.named.get(&start).cloned();
        let is_inside = named.is_none() && self.places.object_at(start).is_some();
        let is_constant = named.is_none() && !is_inside;
        let width = self.places.widths.get(&start).copied().unwrap_or(u64::MAX);
        let is_read_in_place = self.places.is_linked && !has_pointers && width < u64::MAX;
        if let Some((name, size)) = &named {
            self.places
                .symbol_statements(section, start, name)
                .iter()
                .for_each(|text| self.out.statement(text));
            // With a size, it stands alone. One that holds other symbols runs on past them.
            if *size > 0 {
                self.out.statement(&format!(".size {name}, {size}"));
            }
            self.out.line(&format!("{name}:"));
        } else if is_constant
            && (start.address != section.address || self.places.constants.contains(&start))
        {
            self.out.line(&format!("{}:", self.places.label(start)));
            if is_read_in_place {
                end = without_padding(section, start.address..end, width);
            } else if !has_pointers {
                // The linker stores a string that is the tail of another only once.
                end = end.max(start.address + shared_string(section, start.address).unwrap_or(0));
            }
        }
        self.places.note_distances(section, start, end);
        let (mut at, first) = (start.address, self.out.next);
        for (&address, pointers) in section.pointers.range(start.address..end) {
            self.plain(section, at..address.max(at), false);
            let (statements, bytes) = pointer(self.places, pointers);
            statements.iter().for_each(|text| self.out.statement(text));
            at = at.max(address.saturating_add(bytes.into()));
        }
        let ends_in_string =
            self.plain(section, at..end.max(at), is_constant && !has_pointers && !is_read_in_place);
        Written {
            lines: 0..0,
            is_named: !is_constant,
            is_mergeable: section.is_mergeable,
            is_string: is_constant
                && !section.is_writable
                && ends_in_string
                && self.out.next == first + 1,
            is_read_in_place,
            is_zero: !has_pointers
                && stored(section, start.address..end).iter().all(|&byte| byte == 0),
        }
    }

    /// With `is_constant`, the zeros after a string may be padding. Gives whether it ends in a string.
    fn plain(&mut self, section: &Section, range: Range<u64>, is_constant: bool) -> bool {
        let mut rest = stored(section, range.clone());
        let (unstored, mut is_string) = (range.end - range.start - rest.len() as u64, false);
        self.places.note_words(section, range.start..range.start + rest.len() as u64);
        while !rest.is_empty() {
            let zeros = |bytes: &[u8]| bytes.iter().take_while(|&&byte| byte == 0).count();
            let text = rest.iter().take_while(|byte| is_text(byte)).count();
            let ends = zeros(&rest[text..]);
            let is_last = is_constant && text + ends == rest.len();
            // A small number in a table looks like a character.
            is_string = ends > 0
                && (text >= 4
                    || is_constant
                        && text > 0
                        && (is_last || ends == 1)
                        && (!(text == 1 && ends == 3)
                            || rest.len() as u64 == range.end - range.start && is_last));
            let (statement, used) = if is_string {
                let escaped = rest[..text].escape_ascii().to_string().replace("\\'", "'");
                let is_padded =
                    is_last && may_be_padding(section, range.end - (ends as u64 - 1)..range.end);
                (format!(".string \"{escaped}\""), if is_padded { rest.len() } else { text + 1 })
            } else if zeros(rest) >= ZERO_RUN {
                let run = zeros(rest) / 4 * 4;
                (format!(".zero {run}"), run)
            } else if let Some(&word) = rest.first_chunk() {
                let value = if self.image.is_little_endian {
                    i32::from_le_bytes(word)
                } else {
                    i32::from_be_bytes(word)
                };
                (format!(".long {value}"), word.len())
            } else {
                (format!(".byte {}", rest[0]), 1)
            };
            self.out.statement(&statement);
            rest = &rest[used..];
        }
        if unstored > 0 {
            self.out.statement(&format!(".zero {unstored}"));
        }
        is_string
    }
}

fn is_text(byte: &u8) -> bool {
    byte.is_ascii_graphic() || b" \t\n\r".contains(byte)
}

fn stored(section: &Section, range: Range<u64>) -> &[u8] {
    let stored = section.bytes_at(range.start);
    &stored[..stored.len().min(usize::try_from(range.end - range.start).unwrap_or(usize::MAX))]
}

/// Whether so many zeros may be there only to align what follows them.
fn may_be_padding(section: &Section, zeros: Range<u64>) -> bool {
    let alignment = section.alignment.min(1 << zeros.end.trailing_zeros().min(63));
    zeros.end - zeros.start < alignment
        && (zeros.end < section.end() || zeros.is_empty() || section.is_mergeable)
}

/// The end of a constant of which `width` bytes are read, if what follows those may be padding.
fn without_padding(section: &Section, constant: Range<u64>, width: u64) -> u64 {
    let rest = constant.start.saturating_add(width).min(constant.end)..constant.end;
    let is_zero = stored(section, rest.clone()).iter().all(|&byte| byte == 0);
    if is_zero && may_be_padding(section, rest.clone()) { rest.start } else { constant.end }
}

/// The length, with its zero, of the string that starts at `address`.
fn shared_string(section: &Section, address: u64) -> Option<u64> {
    let bytes = stored(section, address..address.saturating_add(MAX_SHARED_STRING as u64));
    let length = bytes
        .iter()
        .position(|byte| !is_text(byte))
        .filter(|&length| length > 0 && bytes[length] == 0)? as u64;
    section.pointers.range(address..=address + length).next().is_none().then_some(length + 1)
}

/// The statements for the relocations of one place, and how many bytes they stand for.
pub fn pointer(places: &mut Places, pointers: &[Pointer]) -> (Vec<String>, u8) {
    let mut name = |pointer: &Pointer| {
        // Distances between instructions lead to no data.
        let is_distance = matches!(pointer.kind, PointerKind::Other(_)) && pointers.len() > 1;
        places.access = if is_distance { Access::Jump } else { Access::Address };
        places.pointer_name(pointer)
    };
    let names: Vec<String> = pointers.iter().map(&mut name).collect();
    if let [first, second] = pointers
        && let Some(bytes) = difference_bytes(places, first, second)
    {
        return (vec![format!("{} {}-({})", directive(bytes), names[0], names[1])], bytes);
    }
    match pointers {
        [Pointer { kind, bytes: bytes @ (1 | 2 | 4 | 8), .. }] => {
            let ending = match kind {
                PointerKind::Absolute => String::new(),
                PointerKind::Relative => "-.".to_owned(),
                PointerKind::Other(number) => format!("(reloc {number})"),
            };
            (vec![format!("{} {}{ending}", directive(*bytes), names[0])], *bytes)
        }
        _ => {
            let describe = |(pointer, name): (&Pointer, &String)| match pointer.kind {
                PointerKind::Other(number) => format!(".reloc ., {number}, {name}"),
                PointerKind::Relative => format!(".reloc ., relative, {name}"),
                PointerKind::Absolute => format!(".reloc ., absolute, {name}"),
            };
            (pointers.iter().zip(&names).map(describe).collect(), 0)
        }
    }
}
