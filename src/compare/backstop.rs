//! The differences that canonical text does not show, between binary files or their texts.
//!
//! Text that is the same proves little if the bytes behind it differ and nothing explains why: a
//! disassembler leaves bits out, and the linker's tables are taken to follow from the symbols.

use super::part::{Part, Row, Verdict};
use super::side::Side;
use crate::Result;
use crate::input::listed::Encoding;
use crate::syntax::FragmentId;

/// A function shows at most this many of its instructions whose encodings differ.
const MAX_SHOWN: usize = 20;

impl Side<'_, '_> {
    fn encodings(&self, fragments: &[FragmentId]) -> Vec<&Encoding> {
        let Some(module) = self.module else { return Vec::new() };
        let of =
            |&index: &FragmentId| module.input.listed.encodings_in(&module.layout.lines_of(index));
        fragments.iter().flat_map(of).collect()
    }
}

/// Whether the fragments hold code, and its bits are equal.
pub fn is_same_code(sides: &[Side; 2], fragments: &[Vec<FragmentId>; 2]) -> bool {
    let [old, new] = [0, 1].map(|side| sides[side].encodings(&fragments[side]));
    !old.is_empty() && old.iter().map(|one| one.bits).eq(new.iter().map(|one| one.bits))
}

/// For fragments whose text is the same: the instructions whose bits are not.
pub fn encodings(sides: &[Side; 2], fragments: &[Vec<FragmentId>; 2]) -> Result<Vec<Row>> {
    let [old, new] = [0, 1].map(|side| sides[side].encodings(&fragments[side]));
    // Text alone says nothing of the bits, and instructions of two lengths are two assemblers' choices.
    let differ = |(old, new): &(&Encoding, &Encoding)| {
        let ((old_bits, old_length), (new_bits, new_length)) = (old.bits, new.bits);
        old_length == new_length
            && (old.schedule != new.schedule || old.text == new.text && old_bits != new_bits)
    };
    let mut rows = Vec::new();
    for (old, new) in old.into_iter().zip(new).filter(differ).take(MAX_SHOWN) {
        for (side, one) in [old, new].into_iter().enumerate() {
            let (bits, digits) = (one.bits.0, 2 * usize::from(one.bits.1.min(16)));
            let what = if old.schedule != new.schedule { "scheduled" } else { "encoded" };
            let note = format!("  {{{what} as {bits:0digits$x}}}");
            let statement = sides[side].instruction(&fragments[side], one.line)?;
            rows.push(Row::of_side(side, one.line, [b"\t", &*statement, note.as_bytes()].concat()));
        }
    }
    Ok(rows)
}

/// For files whose text is the same: the sections whose bytes differ, although the code and the
/// place of everything are equal.
pub fn bytes(sides: &[Side; 2]) -> Option<Part> {
    let modules = [sides[0].module?, sides[1].module?];
    let [old, new] = modules.map(|module| &module.input.listed.bytes);
    let alike = old.iter().zip(new).filter(|(old, new)| old.shape == new.shape);
    let sections = alike.flat_map(|(old, new)| old.digests.iter().zip(&new.digests));
    let mut rows = Vec::new();
    for (old, new) in sections.filter(|(old, new)| old != new) {
        for (side, (name, digest)) in [old, new].into_iter().enumerate() {
            let text = format!("\t.bytes {name}, {digest:#018x}");
            rows.push(Row::of_side(side, modules[side].layout.lines, text.into()));
        }
    }
    (!rows.is_empty()).then(|| Part::of_whole_file("(bytes)", rows))
}

impl Part {
    /// Makes it a change of just these rows, if there are any.
    pub(super) fn change_to(&mut self, rows: Vec<Row>) {
        if !rows.is_empty() {
            let count = |side: usize| rows.iter().filter(|row| row.side() == Some(side)).count();
            (self.removed, self.added, self.verdict) = (count(0), count(1), Verdict::Changed);
            self.rows.extend(rows);
        }
    }

    /// A difference that belongs to no one function or object.
    pub(super) fn of_whole_file(name: &str, rows: Vec<Row>) -> Self {
        let mut part = Part { name: name.into(), ..Part::default() };
        part.change_to(rows);
        part
    }
}

impl Row {
    pub(super) fn of_side(side: usize, line: u32, text: Vec<u8>) -> Self {
        Row::new([0, 1].map(|own| (own == side).then_some(line)), text)
    }
}
