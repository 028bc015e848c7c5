//! Stems: the readable part of a name, made of letters, digits and underscores.
//!
//! A stem never ends in an underscore and digits, which is how a slot is written.

use crate::bytes::array_of;
use tinyvec::ArrayVec;

pub const MAX_STEM_BYTES: usize = 24;
pub const MAX_WORD_BYTES: usize = 16;
/// Enough for `0x100000000`.
const MAX_NUMBER_BYTES: usize = 11;

/// A stem with its slot, as in `ld8_2`. It is stored inline, since a function may have thousands.
pub type Name = ArrayVec<[u8; 40]>;

/// Truncates `stem` and makes it well-formed. Also gives its hash, by which names are grouped for
/// slots. A collision is harmless: the two stems would only draw on the same slots.
#[inline(always)]
pub fn finish(stem: &mut Vec<u8>) -> (Name, u64) {
    stem.truncate(MAX_STEM_BYTES);
    loop {
        let digits = stem.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        match (stem.len() - digits).checked_sub(1) {
            Some(before) if stem[before] == b'_' => stem.remove(before),
            _ => break,
        };
    }
    if stem.first().is_none_or(u8::is_ascii_digit) {
        stem.insert(0, b'c');
    }
    (array_of(stem), xxhash_rust::xxh3::xxh3_64(stem))
}

/// Slot 0 adds nothing, and slot 1 is `_2`. A name without a stem is just the number.
pub fn push_slot(name: &mut Name, slot: u32) {
    if slot > 0 || name.is_empty() {
        name.extend((!name.is_empty()).then_some(b'_'));
        name.extend(itoa::Buffer::new().format(slot + 1).bytes());
    }
}

/// Appends the letters and digits of `word`, with one underscore for each run of anything else.
pub fn push_word(stem: &mut Vec<u8>, word: &[u8]) {
    let limit = stem.len() + MAX_WORD_BYTES;
    let mut starts_part = true;
    for &byte in word {
        if byte.is_ascii_alphanumeric() {
            if stem.len() + usize::from(starts_part) >= limit {
                break;
            }
            if starts_part && !stem.is_empty() {
                stem.push(b'_');
            }
            stem.push(byte);
        }
        starts_part = !byte.is_ascii_alphanumeric();
    }
}

/// `-1.5` becomes `m1p5`, and an `x` parts it from a number before it.
pub fn push_number(stem: &mut Vec<u8>, number: &[u8], is_negative: bool) {
    if stem.last().is_some_and(u8::is_ascii_digit) {
        stem.push(b'x');
    }
    let float = hexadecimal_float(number);
    let spelled = float.as_ref().map_or(number, String::as_bytes);
    let digits = spelled.strip_prefix(b"-").unwrap_or(spelled);
    if is_negative || digits.len() < spelled.len() {
        stem.extend_from_slice(if stem.is_empty() { b"m" } else { b"_m" });
    }
    stem.extend(digits.iter().take(MAX_NUMBER_BYTES).filter_map(|&byte| match byte {
        b'.' => Some(b'p'),
        b'-' => Some(b'm'),
        _ => byte.is_ascii_alphanumeric().then_some(byte),
    }));
}

/// `0f3FC00000` is 1.5.
fn hexadecimal_float(number: &[u8]) -> Option<String> {
    let bits = |digits: &[u8]| u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    match number {
        [b'0', b'f' | b'F', digits @ ..] if digits.len() == 8 => {
            Some(format!("{:?}", f32::from_bits(bits(digits)? as u32)))
        }
        [b'0', b'd' | b'D', digits @ ..] if digits.len() == 16 => {
            Some(format!("{:?}", f64::from_bits(bits(digits)?)))
        }
        _ => None,
    }
}

/// The function's own name within a mangled one: `push` for `_ZN5Stack4pushEi`.
pub fn last_component(name: &[u8]) -> &[u8] {
    let mut rest = match name.strip_prefix(b"\"").unwrap_or(name) {
        [b'_', b'Z', rest @ ..] | [b'_', b'_', b'Z', rest @ ..] => rest,
        // Microsoft's scheme starts with it.
        [b'?', rest @ ..] => return rest.split(|&byte| byte == b'@').next().unwrap_or(rest),
        _ => return name,
    };
    // A static variable follows the name of its function, and an `E`.
    if let [b'Z', function @ ..] = rest {
        let ends_function = |two: &[u8]| two[0] == b'E' && two[1].is_ascii_digit();
        rest =
            function.windows(2).rposition(ends_function).map_or(function, |at| &function[at + 1..]);
    }
    // Virtual tables and type information are named after their class.
    if let [b'T', b'V' | b'T' | b'I' | b'S', class @ ..] = rest {
        rest = class;
    }
    let is_nested = rest.first() == Some(&b'N');
    let mut last = name;
    while let Some((&first, later)) = rest.split_first() {
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let length = str::from_utf8(&rest[..digits]).ok().and_then(|n| n.parse::<usize>().ok());
        match length.and_then(|length| rest[digits..].split_at_checked(length)) {
            _ if rest.starts_with(b"17h#") => break,
            Some((component, after)) => {
                // Rust ends a path with a hash.
                if component.len() != 17 || component[0] != b'h' {
                    last = component;
                }
                rest = if is_nested { after } else { b"" };
            }
            None if matches!(first, b'E' | b'I') => break,
            None => rest = later,
        }
    }
    last
}
