//! The places in a binary file that hold an address.

use super::{Image, Role, Section, text};
use crate::listing::handlers;
use crate::rules::listing::Format;
use object::{Object, ObjectSymbol, RelocationFlags, RelocationKind, RelocationTarget};
use rustc_hash::FxHashSet;

/// A smaller number is too likely to be just that, even where a symbol has it for its address.
pub const MIN_ADDRESS: u64 = 1 << 16;

/// Below this, tables of code points and of sizes are full of numbers that look like addresses.
const MIN_INNER_ADDRESS: u64 = 1 << 20;

pub struct Pointer {
    pub kind: PointerKind,
    /// How many bytes it stands for. None if the bytes that it patches count as well.
    pub bytes: u8,
    pub referent: Referent,
    /// With what those bytes add.
    pub addend: i64,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum PointerKind {
    Absolute,
    Relative,
    /// By its number in the file's format.
    Other(u32),
}

pub enum Referent {
    /// A symbol that other files can see, and its place if this one defines it.
    Symbol(String, Option<(usize, u64)>),
    /// A section's index and an address in it.
    Place(usize, u64),
    /// A section's index. The addend, or the instruction, holds the address.
    Section(usize),
    /// The addend is an address in a linked file.
    Address,
}

/// The pointer for a relocation of an object file, and one more for a symbol that it subtracts.
/// `stored` reads so many of the bytes that it patches.
pub fn of_relocation(
    file: &object::File,
    relocation: &object::Relocation,
    stored: impl Fn(u8) -> Option<i64>,
) -> Vec<Pointer> {
    let symbol = |index: object::SymbolIndex| match file.symbol_by_index(index) {
        Ok(symbol) => match symbol.section_index().map(|section| (section.0, symbol.address())) {
            Some((section, address)) if symbol.is_local() => Referent::Place(section, address),
            home => Referent::Symbol(text(symbol.name_bytes()), home),
        },
        Err(_) => Referent::Symbol(format!("symbol {}", index.0), None),
    };
    let number: u32 = match relocation.flags() {
        RelocationFlags::Elf { r_type } => r_type.0,
        RelocationFlags::MachO { r_type, .. } => r_type.0.into(),
        RelocationFlags::Coff { typ } => typ.0.into(),
        _ => 0,
    };
    let kind = match (relocation.kind(), relocation.subtractor()) {
        (RelocationKind::Absolute, None) => PointerKind::Absolute,
        (RelocationKind::Relative, None) => PointerKind::Relative,
        _ => PointerKind::Other(number),
    };
    let bytes = relocation.size() / 8;
    let has_addend = relocation.has_implicit_addend() && relocation.subtractor().is_none();
    let added = Pointer {
        kind,
        bytes: if matches!(kind, PointerKind::Other(_)) { 0 } else { bytes },
        referent: match relocation.target() {
            RelocationTarget::Symbol(index) => symbol(index),
            RelocationTarget::Section(section) => Referent::Section(section.0),
            _ => Referent::Address,
        },
        addend: relocation.addend().wrapping_add(stored(bytes).filter(|_| has_addend).unwrap_or(0)),
    };
    let subtracted = |index| Pointer { kind, bytes: 0, referent: symbol(index), addend: 0 };
    [added].into_iter().chain(relocation.subtractor().map(subtracted)).collect()
}

/// Where the linker has settled an address, no relocation is left to tell it from a number. A word
/// is taken for one if it stands in a table of addresses, if a symbol or a function starts there, or if it is
/// otherwise plausible. That hides nothing, since the digest of the layout has all these words.
pub fn find_unrelocated(image: &mut Image, format: &Format) {
    let symbols = image
        .sections
        .iter()
        .filter(|section| section.is_loaded)
        .flat_map(|section| &section.symbols);
    let mut starts: FxHashSet<u64> = symbols
        .filter(|symbol| image.is_absolute && symbol.address >= MIN_ADDRESS && symbol.size > 0)
        .map(|symbol| {
            symbol.address + u64::from(symbol.attributes.iter().any(|text| text == ".thumb_func"))
        })
        .collect();
    if image.is_absolute {
        starts.extend(handlers::frames(format, image).into_keys().filter(|&it| it >= MIN_ADDRESS));
    }
    let word = image.word_bytes;
    for index in 0..image.sections.len() {
        let section = &image.sections[index];
        let is_table = image.is_linked && format.address_tables.matches(section.name.as_bytes());
        if section.role != Role::Data || !section.is_loaded || !is_table && !image.is_absolute {
            continue;
        }
        let offsets = (0..section.bytes.len() as u64).step_by(word.into());
        let found: Vec<(u64, u64)> = offsets
            .map(|offset| section.address.wrapping_add(offset))
            .filter(|at| !section.pointers.contains_key(at))
            .filter_map(|at| Some((at, image.word(section, at)?)))
            .filter(|&(at, value)| {
                starts.contains(&value)
                    || is_table && value != 0 && image.holder(value).is_some()
                    || image.is_absolute && is_plausible(image, section, at, value)
            })
            .collect();
        for (at, value) in found {
            // In a file that the loader moves, it is a number that happens to follow the layout.
            let kind =
                if image.is_absolute { PointerKind::Absolute } else { PointerKind::Other(0) };
            let pointer =
                Pointer { kind, bytes: word, referent: Referent::Address, addend: value as i64 };
            image.sections[index].pointers.insert(at, vec![pointer]);
        }
    }
}

/// Whether the word `value`, which `section` stores `at`, is more likely an address than text or a
/// number that happens to lie in the program.
fn is_plausible(image: &Image, section: &Section, at: u64, value: u64) -> bool {
    let target = |value: u64| {
        let holder = (value >= MIN_ADDRESS).then(|| image.holder(value)).flatten()?;
        Some(&image.sections[holder]).filter(|it| matches!(it.role, Role::Code | Role::Data))
    };
    let Some(holder) = target(value) else { return false };
    let word = u64::from(image.word_bytes);
    let is_text = |byte: &u8| byte.is_ascii_graphic() || b" \n".contains(byte);
    let ends_string = section.bytes_at(at.wrapping_sub(1)).first().is_some_and(is_text)
        && section.bytes_at(at).iter().take(word as usize).all(|byte| *byte == 0 || is_text(byte));
    let neighbours = [at.wrapping_sub(word), at.wrapping_add(word)];
    let is_alike = |at: &u64| {
        image.word(section, *at).and_then(target).is_some_and(|it| it.role == holder.role)
    };
    let before = holder.symbols.partition_point(|symbol| symbol.address < value);
    let is_in_object =
        holder.symbols[..before].last().is_some_and(|it| value - it.address < it.size);
    let starts_something = match holder.role {
        Role::Code => section.is_function_array(),
        // In 32 bits, many a number points into some large array.
        _ if is_in_object && word < 8 => false,
        _ => value.is_multiple_of(4) || holder.bytes_at(value).first().is_some_and(is_text),
    };
    let is_inner = holder.role == Role::Code && !starts_something || is_in_object;
    !ends_string
        && (!is_inner || value >= MIN_INNER_ADDRESS)
        && (starts_something || neighbours.iter().any(is_alike))
}
