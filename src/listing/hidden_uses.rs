//! Finds data that a binary file may use without a name for it in the text.
//!
//! These guesses rename nothing. They widen what `--function` and the digest of the layout take in,
//! so each errs towards a use.

use super::code::Instruction;
use super::image::{Role, Section};
use super::line::{number, numerals};
use super::places::{Access, Place, Places};
use super::reach::Use;
use super::tables::ENTRY_BYTES;
use std::collections::BTreeSet;
use std::ops::Range;

/// An index may be offset by so many bytes before a section's first object, as in `table[i - 3]`.
const MAX_UNDERSHOOT: u64 = 1 << 8;
/// A compiler shares one `adrp` only among parts of one aligned object, which lie this near.
const MAX_SHARED_DISTANCE: u64 = 1 << 6;

impl Places<'_> {
    fn note_if_data(&mut self, address: u64) {
        let place = self.at_address(address);
        self.uses.extend(self.data(place).map(|_| Use::Address(place)));
    }

    /// Notes all data if `instruction` takes an address between its function's `start` and itself.
    /// Code may add any distance to that, as `-fPIC -mcmodel=large` does to find the GOT.
    pub fn note_own_address(&mut self, start: u64, instruction: &Instruction) {
        let target = instruction.target.as_ref().filter(|_| self.access == Access::Address);
        let is_own = target.is_some_and(|it| (start..=instruction.address).contains(&it.address));
        if is_own && self.image.is_some_and(|image| image.is_linked) {
            self.uses.push(Use::Everything);
        }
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
        let first = range.start.checked_next_multiple_of(bytes).unwrap_or(range.end);
        let words = (first..range.end).step_by(bytes as usize);
        for word in words.filter_map(|at| image.word(section, at)) {
            self.note_if_data(word);
            // A chained fixup of Mach-O has its target in the lower half, and flags above it.
            if image.has_unknown_pointers {
                self.note_if_data(section.address >> 32 << 32 | u64::from(word as u32));
            }
        }
    }

    /// Notes where the object from `start` to `end` leads, if it may be a table of distances from
    /// its start. clang makes one of a `switch` that returns strings.
    pub fn note_distances(&mut self, section: &Section, start: Place, end: u64) {
        let target = |at: u64| {
            let to = start.plus(self.image?.stored(section, at, ENTRY_BYTES)?);
            // An assembler settles only the distances within a section.
            let to = if self.is_linked { self.at_address(to.address) } else { to };
            let holds = |data: &Section| (data.address..data.end()).contains(&to.address);
            // A small number would lead into the table itself.
            let own = start.address..=at.saturating_add(ENTRY_BYTES.into());
            (self.data(to).is_some_and(holds) && !own.contains(&to.address)).then_some(to)
        };
        let entries = (start.address..end).step_by(ENTRY_BYTES.into());
        let targets: Vec<Place> = entries.map_while(target).collect();
        if targets.len() > 1 {
            self.uses.extend(targets.into_iter().map(Use::Address));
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

    /// Notes the first object of each data section that starts just after `address`.
    pub fn note_undershoot(&mut self, address: u64) {
        let Some(image) = self.image.filter(|image| image.is_linked) else { return };
        let sections = image.sections_after(address);
        let near = sections.take_while(|it| it.address - address <= MAX_UNDERSHOOT);
        for section in near.filter(|it| it.role == Role::Data && it.size > 0) {
            self.note_if_data(section.address);
        }
    }

    /// `joined` has the addresses that are built in two steps, each with the offset of its second.
    /// If `code` still has a number near such an offset, the neighbours of the address count too:
    ///
    /// ```text
    /// adrp x1, t
    /// ldr  x0, [x1, :lo12:t]     joined, with the offset 0x20
    /// mov  x2, x1
    /// ldr  x3, [x2, #0x28]       not joined, since the page was copied
    /// ```
    pub fn note_shared_steps(&mut self, joined: &[(u64, i64)], code: &[Instruction]) {
        let plain = code.iter().filter(|one| !one.is_symbolic && !joined.is_empty());
        let numbers = plain.flat_map(|one| numerals(&one.text)).filter_map(number);
        let left: BTreeSet<u64> = numbers.map(i64::cast_unsigned).collect();
        for &(address, offset) in joined {
            let least = offset.unsigned_abs().saturating_sub(MAX_SHARED_DISTANCE);
            if left.range(least..).next().is_some_and(|it| it - least <= 2 * MAX_SHARED_DISTANCE) {
                self.note_if_data(address);
            }
        }
    }
}
