//! Strings: where they end, what they hold, and which symbols they name.
//!
//! Inline assembly, attributes and data can all name a symbol in a string. No renaming reaches in
//! there, so such a symbol must keep its name.

use crate::rules::ssa::Ssa;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

/// Past the closing quote, if there is one.
pub fn string_end(ssa: &Ssa, text: &[u8], open: usize) -> Option<usize> {
    let escape = if ssa.raw_strings { b'"' } else { b'\\' };
    let mut at = open + 1;
    while let Some(found) = text.get(at..).and_then(|rest| memchr::memchr2(b'"', escape, rest)) {
        if text[at + found] == b'"' {
            return Some(at + found + 1);
        }
        at += found + 2;
    }
    None
}

/// The bytes between the quotes. A backslash and two hexadecimal digits stand for one.
pub fn unescaped(quoted: &[u8]) -> impl Iterator<Item = u8> {
    let mut rest = quoted.get(1..quoted.len() - 1).unwrap_or_default();
    let digit = |byte: u8| char::from(byte).to_digit(16);
    std::iter::from_fn(move || {
        let (byte, length) = match *rest {
            [] => return None,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => match digit(high).zip(digit(low)) {
                Some((high, low)) => ((high << 4 | low) as u8, 3),
                None => (b'\\', 1),
            },
            [byte, ..] => (byte, 1),
        };
        rest = &rest[length..];
        Some(byte)
    })
}

/// The words in the strings of a file, by their hashes.
#[derive(Default)]
pub struct QuotedWords(FxHashSet<u64>);

impl QuotedWords {
    /// Takes in the strings of `statement`. A quoted name counts as one if it has an escape, for
    /// `@"\01n.1"` is another spelling of `@n.1`.
    pub fn add(&mut self, ssa: &Ssa, statement: &[u8]) {
        let (mut at, mut word) = (0, Vec::new());
        while let Some(found) = memchr::memchr2(b'"', ssa.comment, &statement[at..]) {
            let open = at + found;
            let end = (statement[open] == b'"').then(|| string_end(ssa, statement, open));
            let Some(end) = end.flatten() else { return };
            let is_sigil = |byte: &u8| *byte == ssa.value_sigil || ssa.symbol_sigils.contains(byte);
            let string = &statement[open..end];
            if !statement[..open].last().is_some_and(is_sigil) || string.contains(&b'\\') {
                for byte in unescaped(string).chain([0]) {
                    if is_word_byte(byte) {
                        word.push(byte);
                    } else if !word.is_empty() {
                        self.0.insert(xxh3_64(&word));
                        word.clear();
                    }
                }
            }
            at = end;
        }
    }

    /// Whether some string may name `symbol`, with one of `prefixes` before it. A name with
    /// punctuation in it is taken to be named if each of its words is.
    pub fn may_name<'p>(&self, symbol: &[u8], mut prefixes: impl Iterator<Item = &'p str>) -> bool {
        let mut words = symbol.split(|&byte| !is_word_byte(byte)).filter(|word| !word.is_empty());
        let (has, first) = (|word: &[u8]| self.0.contains(&xxh3_64(word)), words.next());
        let Some(first) = first else { return false };
        words.all(has) && prefixes.any(|prefix| has(&[prefix.as_bytes(), first].concat()))
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.')
}
