//! Finds data that a linked file may use without a name for it in the text.
//!
//! These guesses change no text. They only widen what `--function` takes in, so each errs towards
//! a use.

use super::code::Instruction;
use super::image::{Role, Section};
use super::line::number;
use super::places::{Place, Places};
use super::reach::Use;
use super::tables::ENTRY_BYTES;
use std::collections::BTreeSet;
use std::ops::Range;

/// An index may be offset by so many bytes before a section's first object, as in `table[i - 3]`.
const MAX_UNDERSHOOT: u64 = 1 << 8;
/// The second steps that share a first one lie in one aligned object, and so this near each other.
const MAX_SHARED_DISTANCE: u64 = 1 << 6;

/// The numbers in an instruction, without their signs.
pub fn numbers(text: &str) -> impl Iterator<Item = u64> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    let words = words.filter(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    words.filter_map(number).map(i64::cast_unsigned)
}

impl Places<'_> {
    fn note_if_data(&mut self, address: u64) {
        let place = self.at_address(address);
        self.uses.extend(self.data(place).map(|_| Use::Address(place)));
    }

    /// Notes the words in `range` that may be pointers, although no relocation says so.
    pub fn note_words(&mut self, section: &Section, range: Range<u64>) {
        let Some(image) = self.image.filter(|it| it.is_absolute || it.has_unknown_pointers) else {
            return;
        };
        if self.format.indirect_sections.matches(section.name.as_bytes()) {
            self.uses.push(Use::Everything);
        }
        let bytes = u64::from(image.word_bytes);
        let words = (range.start.next_multiple_of(bytes)..range.end).step_by(bytes as usize);
        for word in words.filter_map(|at| image.word(section, at)) {
            self.note_if_data(word);
            // Mach-O keeps instructions for the loader in a pointer's upper half.
            if image.has_unknown_pointers {
                self.note_if_data(section.address >> 32 << 32 | u64::from(word as u32));
            }
        }
    }

    /// Notes where `object` leads, if it may be a table of distances from its start. clang makes
    /// one of a `switch` that returns strings.
    pub fn note_distances(&mut self, section: &Section, object: Range<u64>) {
        let Some(image) = self.image.filter(|image| image.is_linked) else { return };
        let target = |at: u64| {
            let to = object.start.wrapping_add_signed(image.stored(section, at, ENTRY_BYTES)?);
            // A small number would lead into the table itself.
            let is_outside =
                to < object.start || to - object.start > at - object.start + u64::from(ENTRY_BYTES);
            self.data(self.at_address(to)).filter(|_| is_outside).map(|_| to)
        };
        let targets: Vec<u64> =
            object.clone().step_by(ENTRY_BYTES.into()).map_while(target).collect();
        if targets.len() > 1 {
            targets.into_iter().for_each(|address| self.note_if_data(address));
        }
    }

    /// If a symbol without a size stands at `start`, notes all up to the next symbol. Mach-O and
    /// COFF give no sizes, so the constants in between may be its fields.
    pub fn note_unsized(&mut self, section: &Section, start: Place) {
        if self.named.get(&start).is_none_or(|(_, size)| *size > 0) || section.is_mergeable {
            return;
        }
        let next = self.named.range(start..).nth(1).filter(|(it, _)| it.section == start.section);
        let end = next.map_or(section.end(), |(next, _)| next.address);
        self.uses.push(Use::Span(start, end.saturating_sub(start.address)));
    }

    /// Notes the first object of each section that starts just after `address`.
    pub fn note_undershoot(&mut self, address: u64) {
        let Some(image) = self.image.filter(|image| image.is_linked) else { return };
        for section in image.sections.iter().filter(|it| it.role == Role::Data && it.is_loaded) {
            if (1..=MAX_UNDERSHOOT).contains(&section.address.wrapping_sub(address)) {
                self.note_if_data(section.address);
            }
        }
    }

    /// `joined` has the addresses that are built in two steps, each with the offset of its second.
    /// Another second step may have kept its number, because its first was copied, spilled or left
    /// on another path. So an address is widened if `code` has a number near that offset.
    pub fn note_shared_steps(&mut self, joined: &[(Place, i64)], code: &[Instruction]) {
        let plain = code.iter().filter(|one| !one.is_symbolic && !joined.is_empty());
        let left: BTreeSet<u64> = plain.flat_map(|one| numbers(&one.text)).collect();
        for &(place, offset) in joined {
            let least = offset.unsigned_abs().saturating_sub(MAX_SHARED_DISTANCE);
            if left.range(least..).next().is_some_and(|it| it - least <= 2 * MAX_SHARED_DISTANCE) {
                self.uses.extend(self.data(place).map(|_| Use::Address(place)));
            }
        }
    }
}
