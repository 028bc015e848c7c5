//! Where a word, a blank, a string or a comment sign ends.

use crate::bytes::ascii_word_end;
use crate::rules::dialect::{Syntax, byte};

pub const NO_BREAK_SPACE: &[u8] = b"\xC2\xA0";

/// As `starts_with`, without a call into the C library for signs of one or two bytes.
pub fn has_prefix(text: &[u8], prefix: &[u8]) -> bool {
    text.len() >= prefix.len() && text.iter().zip(prefix).all(|(a, b)| a == b)
}

pub fn blank_length(syntax: &Syntax, text: &[u8], at: usize) -> usize {
    match text.get(at) {
        Some(&value) if syntax.is(value, byte::SPACE) => 1,
        Some(0xC2) if text[at..].starts_with(NO_BREAK_SPACE) => 2,
        _ => 0,
    }
}

#[inline(always)]
pub fn word_end(syntax: &Syntax, text: &[u8], at: usize) -> usize {
    match ascii_word_end(text, at) {
        end if text.get(end).is_none_or(|&next| !syntax.is(next, byte::WORD)) => end,
        end => wide_word_end(syntax, text, end),
    }
}

#[cold]
fn wide_word_end(syntax: &Syntax, text: &[u8], mut at: usize) -> usize {
    while let Some(&value) = text.get(at) {
        if !syntax.is(value, byte::WORD) || value == 0xC2 && text[at..].starts_with(NO_BREAK_SPACE)
        {
            break;
        }
        at += 1;
    }
    at
}

/// A sign glued into a name, as in `{lambda()#1}`, starts no comment.
pub fn comment_starts(syntax: &Syntax, text: &[u8], at: usize) -> bool {
    let is_glued = |sign: &str| {
        let before = at.checked_sub(1).map_or(b' ', |at| text[at]);
        sign.len() == 1
            && !before.is_ascii_whitespace()
            && text.get(at + 1).is_some_and(u8::is_ascii_alphanumeric)
    };
    syntax.comments.iter().any(|sign| has_prefix(&text[at..], sign.as_bytes()) && !is_glued(sign))
}

/// A string that is not closed ends with its line.
pub fn string_end(syntax: &Syntax, text: &[u8], quote: usize) -> usize {
    closed_string_end(syntax, text, quote).unwrap_or_else(|line_end| line_end)
}

/// Past the closing quote. The error is the end of a line that has none.
pub fn closed_string_end(syntax: &Syntax, text: &[u8], quote: usize) -> Result<usize, usize> {
    let mut at = quote + 1;
    while let Some(&value) = text.get(at) {
        match value {
            b'"' => return Ok(at + 1),
            b'\n' => return Err(at),
            b'\\' if syntax.raw_strings => at += 1,
            b'\\' if text.get(at + 1).is_some_and(|&next| next != b'\n') => at += 2,
            _ => at += 1,
        }
    }
    Err(text.len())
}

/// Past `'x'`, `'\x'` or `'\012'`. The GNU assembler needs no closing quote; a letter or a digit
/// without one is left to be read as a word. With `single_quotes`, past a whole string.
pub fn character_end(syntax: &Syntax, text: &[u8], quote: usize) -> usize {
    match text[quote + 1..] {
        ref rest if syntax.single_quotes => {
            let end = memchr::memchr2(b'\'', b'\n', rest).unwrap_or(rest.len());
            quote + 1 + end + usize::from(rest.get(end) == Some(&b'\''))
        }
        [b'\\', value, ref rest @ ..] if value != b'\n' => {
            let digits = rest.iter().take(2).take_while(|byte| byte.is_ascii_hexdigit()).count();
            quote + 3 + if rest.get(digits) == Some(&b'\'') { digits + 1 } else { 0 }
        }
        [value, b'\'', ..] if value != b'\n' => quote + 3,
        [value, ..] if value.is_ascii_punctuation() || matches!(value, b' ' | b'\t') => quote + 2,
        _ => quote + 1,
    }
}
