//! Writes what follows a unit's code: its data, what its headers say, and digests of what text
//! cannot show. Only a binary file has these.

use super::data::{self, pointer};
use super::image::{Image, Role};
use super::line::{quoted, symbol};
use super::output::Output;
use super::places::{Access, Place, Places};
use super::reach::Lines;
use std::hash::{Hash, Hasher};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// An instruction, for the case that other code reads it as data.
pub struct Raw {
    pub address: u64,
    pub bits: (u128, u8),
    /// Its bits hold the distance to something that its text names.
    pub is_symbolic: bool,
    /// The disassembler knew it for data, and its text has all its bits.
    pub is_data: bool,
    /// A hash of what the disassembler printed in place of an instruction.
    pub undecoded: Option<u64>,
}

pub struct Trailer<'w, 'u, 'o> {
    pub places: &'w mut Places<'u>,
    pub image: &'u Image,
    pub out: &'w mut Output<'o>,
    pub lines: &'w mut Lines,
    /// The instructions of each function.
    pub code: &'w [Vec<Raw>],
}

impl Trailer<'_, '_, '_> {
    /// `unplaced` are statements about code that is not in the listing.
    pub fn write(&mut self, unplaced: Vec<String>) {
        let (first, image) = (self.out.next, self.image);
        // The headers come first, since what they refer to needs its label.
        let mut headers = unplaced;
        self.places.access = Access::Jump;
        for (text, address) in &image.headers {
            let place = address.map(|address| self.places.at_address(address));
            headers.push(
                text.clone()
                    + &place.map_or(String::new(), |place| self.places.code_or_offset(place)),
            );
        }
        for (address, stray) in &image.stray_pointers {
            let place = self.places.code_or_offset(self.places.at_address(*address));
            headers.push(format!(".patch {place}"));
            headers.extend(pointer(self.places, std::slice::from_ref(stray)).0);
        }
        data::Writer { places: self.places, image, out: self.out, lines: self.lines }.sections();
        headers.extend(self.unwritten_symbols());
        self.out.group("headers", headers);
        for (name, description) in &image.imports {
            let lines =
                self.out.group("imports", [format!(".import {}, {description}", symbol(name))]);
            self.lines.imports.insert(name.clone(), lines);
        }
        self.code_read_as_data();
        image.documents.iter().for_each(|line| self.out.line(line));
        self.lines.everything = first..self.out.next;
    }

    /// The symbols that other files can see, and that stand at the start of no function or object.
    fn unwritten_symbols(&mut self) -> Vec<String> {
        let mut statements = Vec::new();
        for (number, section) in self.places.sections().collect::<Vec<_>>() {
            for found in section
                .symbols
                .iter()
                .filter(|found| found.is_global && section.role != Role::Ignored)
            {
                let place = Place { section: number, address: found.address };
                if !self.places.declared.contains(&place) {
                    let (name, attributes) =
                        (symbol(&found.name), found.attributes.join(" ").replace(" {}", ""));
                    statements.push(format!(
                        ".symbol {name}, {}, {}",
                        quoted(&attributes),
                        self.places.code_or_offset(place)
                    ));
                }
            }
        }
        statements
    }

    /// Text does not tell every encoding of an instruction apart, and its registers are renamed.
    /// So where code may be data, its bits are compared as well.
    fn code_read_as_data(&mut self) {
        for (index, code) in self.code.iter().enumerate() {
            let start = self.places.start(index);
            let is_guess = self.places.is_guessed(start.section);
            let is_addressed = |raw: &Raw| {
                !raw.is_data
                    && self.places.addressed.contains(&Place { address: raw.address, ..start })
            };
            let Some(from) = code.iter().position(|raw| is_guess || is_addressed(raw)) else {
                continue;
            };
            let mut hasher = Xxh3Default::new();
            for raw in &code[from..] {
                (raw.bits.1, (is_guess || !raw.is_symbolic).then_some(raw.bits.0))
                    .hash(&mut hasher);
                raw.undecoded.hash(&mut hasher);
            }
            let name = self.places.code_or_offset(Place { address: code[from].address, ..start });
            let lines = self
                .out
                .group("encodings", [format!(".encoded {name}, {:#018x}", hasher.finish())]);
            self.lines.code.insert(index, lines);
        }
    }

    /// A digest of the places that the text leaves out, as far as an address may depend on them. It
    /// has no names in it: those, and their order, are compared as text.
    pub fn layout(&self) -> u64 {
        let (image, places) = (self.image, &*self.places);
        let is_numbered = image.is_absolute || places.is_unresolved;
        let mut digests: Vec<u64> = Vec::from_iter(image.undecoded);
        for (number, section) in
            places.sections().filter(|(_, section)| section.is_loaded && !section.is_mergeable)
        {
            let place = |address: u64| Place { section: number, address };
            let all = place(section.address)..=place(section.end());
            let mut hasher = Xxh3Default::new();
            let starts: Vec<u64> = match section.role {
                Role::Code if is_numbered => places
                    .named
                    .range(all)
                    .map(|(start, _)| start.address)
                    .chain([section.end()])
                    .collect(),
                Role::Code => Vec::new(),
                Role::Data => self.lines.data.range(all).map(|(start, _)| start.address).collect(),
                _ => continue,
            };
            // Notes move up when there is no build id before them, and no code reads them.
            let is_fixed = image.is_absolute && !section.flags.contains("%note");
            // The alignment of data is in the text.
            if section.role == Role::Code || starts.len() > 1 || is_numbered {
                starts.iter().for_each(|start| (start - section.address).hash(&mut hasher));
                (section.alignment, is_fixed.then_some(section.address)).hash(&mut hasher);
                digests.push(hasher.finish());
            }
        }
        if image.is_absolute {
            // These numbers were taken for addresses, and the text has only their names.
            let pointers = image.sections.iter().flat_map(|it| it.pointers.values().flatten());
            let pointers = pointers.map(|pointer| pointer.addend as u64);
            let numbers = pointers.chain(image.fixed_values.iter().copied());
            digests.push(numbers.fold(places.named_numbers, |all, number| {
                all.wrapping_add(xxh3_64(&number.to_le_bytes()))
            }));
        } else if places.named_numbers != 0 {
            digests.push(places.named_numbers);
        }
        digests.sort_unstable();
        digests.dedup();
        let mut hasher = Xxh3Default::new();
        digests.hash(&mut hasher);
        hasher.finish()
    }
}
