//! The kinds of line in a listing, and the numbers and symbols in them.

use super::columns::Columns;
use crate::rules::listing::Format;
use std::borrow::Cow;

pub enum Line<'t> {
    File {
        name: &'t str,
        format: &'t str,
    },
    Section(&'t str),
    Function {
        address: Option<u64>,
        name: &'t str,
    },
    Instruction(Columns),
    /// The rest of the encoding of the instruction above, on a line without an address.
    Encoding(&'t str),
    Relocation,
    Gap,
    Ignored,
    Other,
}

pub fn classify<'t>(format: &Format, text: &'t str) -> Line<'t> {
    let text = text.trim_end();
    if let Some(found) = format.instruction.find(text)
        && let Some(address) = hexadecimal(found.get(1))
    {
        Line::Instruction(Columns::new(format, text, address, &found))
    } else if let Some(found) =
        format.encoding.find(text).filter(|found| found.before().trim().is_empty())
    {
        Line::Encoding(found.get(1))
    } else if text.is_empty() || format.ignored.matches(text) {
        Line::Ignored
    } else if format.relocation.find(text).is_some_and(|found| found.before().is_empty()) {
        Line::Relocation
    } else if let Some(found) = format.function.find(text) {
        Line::Function { address: hexadecimal(found.get(1)), name: found.get(2) }
    } else if let Some(found) = format.section.find(text) {
        Line::Section(found.get(1))
    } else if let Some(found) = format.file.find(text) {
        Line::File { name: found.get(1), format: found.get(2) }
    } else if format.gap.matches(text) {
        Line::Gap
    } else {
        Line::Other
    }
}

/// The text of lines of a listing.
pub fn decoded(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}

pub fn hexadecimal(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits.strip_prefix("0x").unwrap_or(digits), 16).ok()
}

/// Decimal or hexadecimal, with any sign. A number that is left out is zero.
pub fn number(text: &str) -> Option<i64> {
    let digits = text.trim_start_matches(['+', '-', ' ']);
    let value = match digits {
        "" => 0,
        _ if digits.starts_with("0x") => hexadecimal(digits)? as i64,
        _ => digits.parse().ok()?,
    };
    Some(if text.contains('-') { value.wrapping_neg() } else { value })
}

/// The words of `text` that start with a digit, without their signs.
pub fn numerals(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| word.starts_with(|c: char| c.is_ascii_digit()))
}

/// Parts `symbol+0x10`.
pub fn symbol_and_addend(text: &str) -> (&str, i64) {
    let sign = text.rfind(['+', '-']).filter(|&sign| text[sign + 1..].starts_with("0x"));
    let parted = sign.and_then(|sign| Some((&text[..sign], number(&text[sign..])?)));
    parted.unwrap_or((text, 0))
}

pub fn with_addend(symbol: &str, addend: i64) -> String {
    if addend == 0 { symbol.to_owned() } else { format!("{symbol}{addend:+}") }
}

/// `name` as an assembler reads it. An ending such as `@plt` stays outside the quotes. A name that
/// MSVC has mangled starts with `?`, and its `@` signs are its own.
pub fn symbol(name: &str) -> String {
    let is_plain = |text: &str, more: &str| {
        text.chars().all(|c| c.is_alphanumeric() || "_.$".contains(c) || more.contains(c))
    };
    let ending =
        name.find('@').filter(|&at| at > 0 && !name.starts_with('?') && is_plain(&name[at..], "@"));
    let (name, ending) = name.split_at(ending.unwrap_or(name.len()));
    if is_plain(name, "") && name.starts_with(|c: char| !c.is_ascii_digit()) {
        format!("{name}{ending}")
    } else {
        format!("{}{ending}", quoted(name))
    }
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// A segment and its section are parted by a comma.
pub fn section_name(name: &str) -> String {
    name.split(',').map(symbol).collect::<Vec<_>>().join(",")
}
