//! Recognises the constants by which a Rust panic says where it is: a file's name, and records of
//! a pointer to that name, its length, a line and a column.

use crate::ir::{Function, StatementKind};

pub enum Constant {
    /// As spelled, without quotes, and its length in bytes.
    File(Box<[u8]>, u64),
    /// A location, if `file` is the label of a `File` of that length.
    Location { file: Box<[u8]>, length: u64 },
}

/// What a fragment is, if it has one label and no code.
pub fn constant(function: &Function) -> Option<Constant> {
    let [label] = &function.labels.raw[..] else { return None };
    if !label.is_local || function.statements.iter().any(|s| s.kind == StatementKind::Instruction) {
        return None;
    }
    let data: Vec<_> = function.statements.iter().filter(|s| s.is_data()).take(3).collect();
    let (last, before) = data.split_last()?;
    let [string] = function.arguments(last) else { return None };
    let spelled = string.text.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
    let mut bytes = unescaped(spelled);
    let [pointer] = before else {
        let name = spelled.strip_suffix(b"\\000").unwrap_or(spelled);
        let is_file =
            before.is_empty() && function.dialect.facts.tables().panic_files.matches(name);
        return is_file.then(|| Constant::File(name.into(), unescaped(name).len() as u64));
    };
    let ([file], width) = (function.arguments(pointer), usize::from(pointer.directive.width?))
    else {
        return None;
    };
    // The last byte, which is zero for any real column, may be left to the directive.
    if bytes.len() == width + 7 {
        bytes.push(0);
    }
    let length =
        bytes.get(..width)?.iter().rfold(0, |value: u64, &byte| value << 8 | u64::from(byte));
    (file.is_word() && bytes.len() == width + 8)
        .then(|| Constant::Location { file: file.text.into(), length })
}

/// Knows the escapes that compilers write.
pub fn unescaped(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let (byte, rest) = match text {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', rest @ ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), rest)
            }
            [b'\\', letter, rest @ ..] => {
                let control = b"btnvfr".iter().position(|known| known == letter);
                (control.map_or(*letter, |place| 8 + place as u8), rest)
            }
            [byte, rest @ ..] => (*byte, rest),
            [] => return bytes,
        };
        bytes.push(byte);
        text = rest;
    }
}
