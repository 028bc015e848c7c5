//! Recognises the constants by which a Rust panic says where it is: a file's name, and records of
//! a pointer to that name, its length, a line and a column.

use crate::rules::Dialect;
use crate::syntax::{Body, Kind, TokenKind};

pub enum Constant {
    /// As spelled, without quotes, and its length in bytes.
    File(Box<[u8]>, u64),
    /// A location, if `file` is the label of a `File` of that length.
    Location { file: Box<[u8]>, length: u64 },
}

/// What a piece is, if it has one label and no code.
pub fn constant(dialect: &Dialect, body: &Body) -> Option<Constant> {
    let [label] = &body.labels[..] else { return None };
    if !label.local || body.statements.iter().any(|s| s.kind == Kind::Instruction) {
        return None;
    }
    let data: Vec<_> = body.statements.iter().filter(|s| s.is_data()).take(3).collect();
    let (last, before) = data.split_last()?;
    let [string] = body.operands(last) else { return None };
    let spelled = body.spelling(string).strip_prefix(b"\"")?.strip_suffix(b"\"")?;
    let mut bytes = unescaped(spelled);
    let [pointer] = before else {
        let name = spelled.strip_suffix(b"\\000").unwrap_or(spelled);
        let is_file = before.is_empty() && dialect.facts.tables().panic_files.matches(name);
        return is_file.then(|| Constant::File(name.into(), unescaped(name).len() as u64));
    };
    let ([file], width) = (body.operands(pointer), usize::from(pointer.directive.width?)) else {
        return None;
    };
    // The last byte, which is zero for any real column, may be left to the directive.
    if bytes.len() == width + 7 {
        bytes.push(0);
    }
    let length =
        bytes.get(..width)?.iter().rfold(0, |value: u64, &byte| value << 8 | u64::from(byte));
    (file.kind == TokenKind::Word && bytes.len() == width + 8)
        .then(|| Constant::Location { file: body.spelling(file).into(), length })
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
