//! What AMD's code objects say of their kernels: a descriptor for each, and a note on all of them.

use super::{Image, Pointer, PointerKind, Referent, Role};
use crate::listing::line::quoted;
use crate::rules::glob::Globs;
use crate::rules::schema::code_objects::{Descriptors, Notes};
use rmpv::Value;

const MAX_DEPTH: usize = 32;

/// Makes a pointer of the distance in each descriptor, which any edit to an earlier kernel changes.
pub fn find_entries(image: &mut Image, rules: &Descriptors) {
    let (names, offset) = (Globs::new(&rules.symbols), i64::from(rules.offset));
    for index in 0..image.sections.len() {
        let symbols = image.sections[index].symbols.iter();
        let descriptors = symbols.filter(|found| names.matches(found.name.as_bytes()));
        let mut starts: Vec<u64> = descriptors.map(|found| found.address).collect();
        starts.dedup();
        for start in starts {
            let place = start.wrapping_add_signed(offset);
            let stored = image.stored(&image.sections[index], place, 8).filter(|_| image.is_linked);
            let pointers = &mut image.sections[index].pointers;
            match (pointers.get_mut(&place).map(Vec::as_mut_slice), stored) {
                // The relocation counts from its own place.
                (Some([only]), _) if !image.is_linked => {
                    only.addend = only.addend.wrapping_sub(offset)
                }
                (None, Some(distance)) => {
                    let (kind, addend) =
                        (PointerKind::Relative, distance.wrapping_add(start as i64));
                    let pointer = Pointer { kind, bytes: 8, referent: Referent::Address, addend };
                    pointers.insert(place, vec![pointer]);
                }
                _ => {}
            }
        }
    }
}

/// Turns each section that holds only such notes into lines of text. As bytes, they would all shift
/// when one number gets longer.
pub fn read_notes(image: &mut Image, rules: &Notes) {
    for section in image.sections.iter_mut().filter(|it| it.flags.contains("%note")) {
        if section.role == Role::Data
            && section.pointers.is_empty()
            && section.symbols.is_empty()
            && let Some(lines) = documents(rules, &section.bytes)
        {
            section.role = Role::Derived;
            image.documents.extend(lines);
        }
    }
}

fn documents(rules: &Notes, mut bytes: &[u8]) -> Option<Vec<String>> {
    let mut lines = Vec::new();
    while !bytes.is_empty() {
        let (header, rest) = bytes.split_first_chunk::<12>()?;
        let word = |at: usize| u32::from_le_bytes(header.as_chunks().0[at]);
        let (owner, rest) = padded(rest, word(0))?;
        let (mut content, rest) = padded(rest, word(1))?;
        let value = rmpv::decode::read_value_with_max_depth(&mut content, MAX_DEPTH).ok()?;
        let is_ours =
            owner.strip_suffix(b"\0") == Some(rules.owner.as_bytes()) && word(2) == rules.kind;
        (is_ours && content.is_empty()).then_some(())?;
        lines.push(format!("\t{}", rules.start));
        lines.extend(yaml(rules, &value)?);
        lines.push(format!("\t{}", rules.end));
        bytes = rest;
    }
    Some(lines)
}

/// A field of a note, and what follows its padding.
fn padded(bytes: &[u8], length: u32) -> Option<(&[u8], &[u8])> {
    let (field, rest) = bytes.split_at_checked(length.checked_next_multiple_of(4)? as usize)?;
    let (field, padding) = field.split_at(length as usize);
    padding.iter().all(|&byte| byte == 0).then_some((field, rest))
}

/// Indented as LLVM writes it. `None` if it has a value that this would not tell from others.
fn yaml(rules: &Notes, value: &Value) -> Option<Vec<String>> {
    let mut lines = Vec::new();
    match value {
        Value::Array(items) if !items.is_empty() => {
            for item in items {
                let signs = std::iter::once("- ").chain(std::iter::repeat("  "));
                lines.extend(
                    signs.zip(yaml(rules, item)?).map(|(sign, line)| format!("{sign}{line}")),
                );
            }
        }
        Value::Map(entries) if !entries.is_empty() => {
            let (named, others): (Vec<_>, Vec<_>) =
                entries.iter().partition(|(key, _)| key.as_str() == Some(&rules.name));
            for (key, value) in named.into_iter().chain(others) {
                match (scalar(key)?, scalar(value)) {
                    (key, Some(value)) => lines.push(format!("{key}: {value}")),
                    (key, None) => {
                        lines.push(format!("{key}:"));
                        lines.extend(yaml(rules, value)?.iter().map(|line| format!("  {line}")));
                    }
                }
            }
        }
        _ => lines.push(scalar(value)?),
    }
    Some(lines)
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Boolean(_) | Value::Integer(_) => Some(value.to_string()),
        Value::Array(items) if items.is_empty() => Some("[]".into()),
        Value::Map(entries) if entries.is_empty() => Some("{}".into()),
        Value::String(text) => text.as_str().map(|text| {
            let is_word = text.starts_with(|first: char| !first.is_ascii_digit())
                && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.$".contains(c))
                && text.parse::<bool>().is_err();
            if is_word { text.into() } else { quoted(text).replace('\r', "\\r") }
        }),
        _ => None,
    }
}
