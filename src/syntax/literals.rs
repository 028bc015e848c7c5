//! What strings and integers mean, however they are spelled.

use super::Source;
use crate::bytes::ShortText;
use crate::ir::{Statement, StatementKind, Token, TokenId, TokenKind};
use crate::rules::dialect::Syntax;
use tinyvec::ArrayVec;
use typed_index_collections::TiSlice;

/// A smaller integer is always written in decimal.
const LEAST_HEXADECIMAL: u64 = 1 << 16;

/// Holds any 64-bit integer and a suffix.
type Integer = ArrayVec<[u8; 24]>;

/// The bytes of a string, given without its quotes. `None` if it has an escape that compilers do
/// not write.
pub fn unescaped(mut text: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        let (byte, rest) = match text {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', rest @ ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), rest)
            }
            [b'\\', sign @ (b'\\' | b'"'), rest @ ..] => (*sign, rest),
            [b'\\', letter, rest @ ..] => {
                (8 + b"btnvfr".iter().position(|known| known == letter)? as u8, rest)
            }
            [byte, rest @ ..] => (*byte, rest),
            [] => return Some(bytes),
        };
        bytes.push(byte);
        text = rest;
    }
}

/// The value of an integer as C spells it, without a suffix.
pub fn integer_value(text: &[u8]) -> Option<u64> {
    let (digits, radix) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    let append = |value: u64, &digit: &u8| {
        value.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    };
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}

/// Whether a number needs no look: nearly all are short and decimal.
#[inline(always)]
pub(super) fn is_plain_number(text: &[u8]) -> bool {
    matches!(text, [_] | [b'1'..=b'9', ..]) && text.len() < 5
}

/// Gives each integer of `statement` its canonical spelling.
#[inline(never)]
pub(super) fn respell_integers<'a>(
    syntax: &Syntax,
    source: &'a Source,
    statement: &Statement,
    tokens: &mut TiSlice<TokenId, Token<'a>>,
) {
    let (head, directive) = (tokens[statement.head].text, statement.directive);
    let takes_integers = statement.kind == StatementKind::Instruction
        || statement.is_data()
        || directive.preamble
        || directive.define
        || directive.function_end;
    if !syntax.integers || !takes_integers {
        return;
    }
    let (arguments, mut is_verbatim) = (statement.arguments().of_mut(tokens), None);
    for at in 0..arguments.len() {
        let Token { kind, text, .. } = arguments[at];
        if kind == TokenKind::Number
            && !is_plain_number(text)
            && let Some(spelling) = canonical_integer(text).filter(|spelling| **spelling != *text)
            && !is_continued(&arguments[..at])
            && !*is_verbatim.get_or_insert_with(|| {
                syntax
                    .verbatim
                    .matches(&head.iter().map(u8::to_ascii_lowercase).collect::<ShortText>())
            })
        {
            arguments[at].text = source.keep(&spelling);
        }
    }
}

/// Whether digits after `tokens` are part of something else, as in the symbol `__real@40040000` and
/// the float `1.0e-010`.
fn is_continued(tokens: &[Token]) -> bool {
    match tokens {
        [.., sign] if sign.is(b'@') => true,
        [.., number, sign] if number.kind == TokenKind::Number && !sign.is(b',') => {
            matches!(number.text, [.., b'e' | b'E' | b'p' | b'P'])
        }
        _ => false,
    }
}

/// Decimal, but for masks and the bits of floats. Those are told by having at most half as many
/// different digits in hexadecimal. `None` if `text` is no integer.
fn canonical_integer(text: &[u8]) -> Option<Integer> {
    let digits = text.strip_suffix(b"U").unwrap_or(text);
    let value = integer_value(digits)?;
    let mut buffer = itoa::Buffer::new();
    let decimal = if digits[0] == b'0' { buffer.format(value).as_bytes() } else { digits };
    let in_decimal = decimal.iter().fold(0_u16, |seen, digit| seen | 1 << (digit & 15));
    let places = 0..(u64::BITS - value.leading_zeros()).div_ceil(4);
    let in_hexadecimal = places.fold(0_u16, |seen, place| seen | 1 << (value >> (4 * place) & 15));
    let mut spelled = Integer::new();
    if value >= LEAST_HEXADECIMAL && 2 * in_hexadecimal.count_ones() <= in_decimal.count_ones() {
        spelled.extend_from_slice(format!("{value:#x}").as_bytes());
    } else {
        spelled.extend_from_slice(decimal);
    }
    spelled.extend_from_slice(&text[digits.len()..]);
    Some(spelled)
}
