//! Names the numbers that are addresses, in a file that is linked for fixed addresses.
//!
//! Nothing in such a file tells an address from another number, so this is a guess. It hides no
//! change, because every number that gets a name also goes into the digest of the layout: two files
//! are the same only if those numbers are equal too.

use super::code::Instruction;
use super::image::{MIN_ADDRESS, Role, Symbol};
use super::line::{hexadecimal, number, numerals, symbol, with_addend};
use super::places::{Access, Place, Places};
use crate::rules::listing::Field;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Code may reach an object from an address so far outside its section.
const MAX_OVERSHOOT: u64 = 1 << 16;
/// A disassembler prints data among code in pieces of at most so many bytes.
const MAX_PIECE_BYTES: i64 = 16;

pub fn name_numbers(places: &mut Places, code: &mut [Instruction]) {
    let format = places.format;
    for instruction in code.iter_mut().filter(|one| !one.text.starts_with("undecoded")) {
        places.access = Access::Address;
        let numbers = numerals(&instruction.text).filter_map(number).map(i64::cast_unsigned);
        numbers.filter(|&value| value >= MIN_ADDRESS).for_each(|it| places.note_undershoot(it));
        for field in &format.absolute {
            let Some(found) = field.pattern.find(&instruction.text) else { continue };
            let value = field.number.and_then(|group| number(found.get(group)));
            if let Some(name) = value.and_then(|value| places.absolute(value as u64)) {
                instruction.resolve(found.replaced(&field.with, &name));
            }
        }
        // A part of an address says nothing of where that leads.
        let is_part =
            |field: &Field| field.then.is_none() && field.pattern.matches(&instruction.text);
        if format.halves.matches(&instruction.text) || format.unresolved.iter().any(is_part) {
            continue;
        }
        // Any other number that could be an address stays, and what it would point to stands beside it.
        let words = numerals(&instruction.text);
        let numbers = words.filter(|word| word.starts_with("0x")).filter_map(hexadecimal);
        for place in numbers.map(|number| places.at_address(number)).collect::<Vec<Place>>() {
            if places.is_code(place) && format.masks.matches(&instruction.text) {
                continue;
            }
            if let Some(name) = places.name(place) {
                *instruction.text.to_mut() += &format!(" {} .address {name}", format.separator);
            }
        }
    }
}

impl Places<'_> {
    /// The name for `value`, if data lies there or a function starts.
    pub fn absolute(&mut self, value: u64) -> Option<String> {
        let place = Some(self.at_address(value)).filter(|_| value >= MIN_ADDRESS)?;
        // Only a machine with two instruction sets marks one of them in the lowest bit.
        let mark = if self.format.mapping.is_empty() { 0 } else { value as i64 & 1 };
        let starts_function = || self.named.contains_key(&place.plus(-mark));
        let name = match self.section(place.section)? {
            section if self.is_generated(&section.name) => self.stub(place)?,
            section if section.role == Role::Unwinding && !section.symbols_at(value).is_empty() => {
                self.code_or_offset(place)
            }
            _ if !self.is_code(place) || starts_function() => self.name(place)?,
            _ if self.is_data_among_code(place) => {
                let back =
                    (0..MAX_PIECE_BYTES).find(|back| self.is_instruction(place.plus(-back)))?;
                with_addend(&self.name(place.plus(-back))?, back)
            }
            _ => return None,
        };
        self.note_guess(value, place);
        Some(name)
    }

    /// Notes that `number` was taken to mean `place`.
    pub fn note_guess(&mut self, number: u64, place: Place) {
        let digest = xxh3_64_with_seed(&number.to_le_bytes(), place.address);
        self.named_numbers = self.named_numbers.wrapping_add(digest);
    }

    /// Whether `value` is too far from every section for code to reach one from it.
    pub fn is_mere_number(&self, value: u64) -> bool {
        self.sections().filter(|(_, section)| section.is_loaded).all(|(_, section)| {
            value.saturating_add(MAX_OVERSHOOT) < section.address
                || section.end().saturating_add(MAX_OVERSHOOT) < value
        })
    }

    /// The address of a function in another file is that of its stub.
    fn stub(&mut self, place: Place) -> Option<String> {
        let symbols = &self.unit.sections.get(place.section)?.symbols;
        let at = symbols.binary_search_by_key(&place.address, |(address, _)| *address).ok()?;
        let name = &symbols[at].1;
        Some(self.annotated(place.section, place.address, name)).filter(|own| *own == symbol(name))
    }

    fn is_data_among_code(&self, place: Place) -> bool {
        let format = self.format;
        let Some(section) = self.section(place.section).filter(|_| !format.data_mapping.is_empty())
        else {
            return false;
        };
        let before =
            &section.symbols[..section.symbols.partition_point(|it| it.address <= place.address)];
        let last = before.last().map_or(&[][..], |last| section.symbols_at(last.address));
        let is_object = |it: &Symbol| !it.is_function && it.size > 0;
        last.iter().any(|it| format.data_mapping.matches(it.name.as_bytes()) || is_object(it))
    }
}
