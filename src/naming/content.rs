//! Reads a constant, a string or a table, for a name that shows what it holds.

use super::locations::Piece;
use crate::ids::IdRange;
use crate::ir::{Function, Statement, Token, TokenId, TokenKind};
use crate::syntax::integer_value;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const MAX_TEXT_BYTES: usize = 32;
/// The widest vector.
const MAX_NUMBER_BYTES: usize = 64;

#[derive(Default)]
pub struct Content {
    /// A hash of the data, without the symbols that it refers to.
    pub hash: u64,
    pub references: Vec<Box<[u8]>>,
    pub shown: Box<[u8]>,
    /// `shown` says it all, so the name needs no hash.
    pub is_exact: bool,
    /// What it may be to a panic location.
    pub piece: Option<Piece>,
}

/// `items` has each directive, with the tokens that are its data. `None` if they refer to a code
/// label, which has no name outside its function.
pub fn read<'b>(
    function: &Function,
    items: impl Iterator<Item = (&'b Statement<'b>, IdRange<TokenId>)>,
    is_code_label: impl Fn(&Token) -> bool,
) -> Option<Content> {
    let mut content = Content::default();
    let (mut text, mut bytes) = (Some(Vec::<u8>::new()), Some(Vec::<u8>::new()));
    for (statement, range) in items {
        let tokens = range.of(&function.tokens);
        content.hash = xxh3_64_with_seed(function.head(statement), content.hash);
        for token in tokens {
            match token.kind {
                TokenKind::Comment => {}
                _ if is_code_label(token) => return None,
                TokenKind::Word | TokenKind::Label(_) => content.references.push(token.text.into()),
                _ => content.hash = xxh3_64_with_seed(token.text, content.hash),
            }
        }
        text = text.and_then(|text| append_text(tokens, text));
        bytes = bytes.and_then(|bytes| append_numbers(statement, tokens, bytes));
    }
    let shown = match (text, bytes) {
        (Some(text), _) => quote(text.strip_suffix(b"\\000").unwrap_or(&text)),
        (_, Some(bytes)) => as_text(&bytes).or_else(|| Some((as_number(&bytes)?.into(), true))),
        _ => None,
    };
    let (shown, is_exact) = shown.unwrap_or((b"data".to_vec(), false));
    Some(Content { shown: shown.into(), is_exact, ..content })
}

fn append_text(tokens: &[Token], mut text: Vec<u8>) -> Option<Vec<u8>> {
    let [Token { kind: TokenKind::String, text: quoted, .. }] = tokens else { return None };
    let inner = quoted.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
    text.extend_from_slice(
        &inner[..inner.len().min((4 * MAX_TEXT_BYTES).saturating_sub(text.len()))],
    );
    Some(text)
}

/// Little-endian, which at worst gives an odd name.
fn append_numbers(statement: &Statement, tokens: &[Token], mut bytes: Vec<u8>) -> Option<Vec<u8>> {
    let width = usize::from(statement.directive.width.unwrap_or(1));
    for item in tokens.split(|token| token.is(b',')) {
        let value = match item {
            [digits] => integer_value(digits.text)?,
            [minus, digits] if minus.is(b'-') => integer_value(digits.text)?.wrapping_neg(),
            _ => return None,
        };
        bytes.extend_from_slice(value.to_le_bytes().get(..width).filter(|_| width > 0)?);
        if bytes.len() > MAX_NUMBER_BYTES.max(if width == 1 { 4096 } else { 0 }) {
            return None;
        }
    }
    Some(bytes)
}

/// `None` for binary data that only happens to be written as a string.
fn quote(text: &[u8]) -> Option<(Vec<u8>, bool)> {
    let octal_escapes = text.windows(2).filter(|pair| matches!(pair, [b'\\', b'0'..=b'3'])).count();
    if octal_escapes * 10 > text.len() {
        return None;
    }
    let mut end = text.len().min(MAX_TEXT_BYTES);
    // Not in the middle of a character or an escape.
    while end > 0 && end < text.len() && (text[end] & 0xC0 == 0x80 || text[end - 1] == b'\\') {
        end -= 1;
    }
    Some(([b"\"", &text[..end], b"\""].concat(), end == text.len()))
}

pub fn as_text(bytes: &[u8]) -> Option<(Vec<u8>, bool)> {
    let text = bytes.strip_suffix(b"\0").unwrap_or(bytes);
    let is_text = text.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let is_likely = !text.is_empty() && (text.len() < bytes.len() || ![4, 8].contains(&text.len()));
    (is_text && is_likely).then(|| quote(&text.escape_ascii().collect::<Vec<u8>>())).flatten()
}

/// One number, a vector of copies of one, or a short vector.
fn as_number(bytes: &[u8]) -> Option<String> {
    let fits = |width: &usize| !bytes.is_empty() && bytes.len().is_multiple_of(*width);
    let repeats = |width: &usize| bytes.chunks(*width).all(|item| *item == bytes[..*width]);
    if let Some(width) = [4, 8].into_iter().filter(fits).find(repeats) {
        let number = as_float(&bytes[..width]).unwrap_or_else(|| as_integer(&bytes[..width]));
        return Some(if bytes.len() == width {
            number
        } else {
            format!("{number}x{}", bytes.len() / width)
        });
    }
    let floats = |width: usize| bytes.chunks(width).map(as_float).collect::<Option<Vec<String>>>();
    let items = floats(8)
        .or_else(|| floats(4))
        .unwrap_or_else(|| bytes.chunks(4).map(as_integer).collect());
    Some(items.join("_")).filter(|joined| bytes.len() == 16 && joined.len() <= MAX_TEXT_BYTES)
}

/// The bytes as a float, if its magnitude is plausible for one. Most integers fail that test.
fn as_float(bytes: &[u8]) -> Option<String> {
    let is_likely = |value: f64| (1e-20..1e20).contains(&value.abs());
    match (bytes.try_into().map(f32::from_le_bytes), bytes.try_into().map(f64::from_le_bytes)) {
        (Ok(single), _) if is_likely(single.into()) => Some(format!("{single:?}f")),
        (_, Ok(double)) if is_likely(double) => Some(format!("{double:?}")),
        _ => None,
    }
}

fn as_integer(bytes: &[u8]) -> String {
    match bytes.iter().rev().fold(0, |value: u64, &byte| value << 8 | u64::from(byte)) {
        small @ ..1000 => small.to_string(),
        large => format!("{large:#x}"),
    }
}
