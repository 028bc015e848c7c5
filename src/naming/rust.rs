//! Rust's newer scheme of mangling, which is called v0.
//!
//! Such a symbol holds a hash for each crate, without leading zeros, and refers back to its own
//! parts by their offsets. So one hash in twenty is shorter, and shifts the back-references too:
//!
//! ```text
//! _RNvMNtCs7dQ0hXbWq2k_3geo4gridINtB2_4GridNtB2_4CellE3newB4_
//! ```
//!
//! Each `B2_` there stands for what starts at offset 3.

use super::demangle::demangle;
use regex::bytes::Regex;
use std::sync::LazyLock;

const DIGITS: &[u8; 62] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/// Of a 64-bit hash.
const HASH_DIGITS: usize = 11;

/// A crate's hash, or what looks like a back-reference.
static PART: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new("(?-u)Cs[0-9A-Za-z]{9,11}_|B[0-9A-Za-z]{1,3}_").ok());

/// Where the offsets of a v0 symbol count from.
fn origin(symbol: &[u8]) -> Option<usize> {
    match symbol {
        [b'_', b'R', b'N' | b'I', ..] => Some(2),
        [b'_', b'_', b'R', b'N' | b'I', ..] => Some(3),
        _ => None,
    }
}

/// The same symbol with each hash at its full width. `None` if it has no short hash.
pub fn with_full_hashes(symbol: &[u8]) -> Option<Vec<u8>> {
    let (prefix, path) = symbol.split_at(origin(symbol)?);
    let is_short = |at: usize| path[at + 2..].iter().take(HASH_DIGITS).any(|&byte| byte == b'_');
    memchr::memmem::find_iter(path, b"Cs").find(|&at| is_short(at))?;

    // For each byte of `path` so far, its offset in `padded`.
    let (mut padded, mut offsets) = (Vec::new(), Vec::new());
    for part in PART.as_ref()?.find_iter(path) {
        for &byte in &path[offsets.len()..part.start()] {
            offsets.push(padded.len());
            padded.push(byte);
        }
        let start = padded.len();
        match part.as_bytes() {
            [b'C', b's', hash @ ..] => {
                padded.extend_from_slice(b"Cs");
                padded.resize(padded.len() + HASH_DIGITS + 1 - hash.len(), b'0');
                padded.extend_from_slice(hash);
            }
            whole => match offsets.get(decoded(&whole[1..whole.len() - 1]) + 1) {
                Some(&offset) => padded.extend([b"B", &*encoded(offset - 1), b"_"].concat()),
                None => padded.extend_from_slice(whole),
            },
        }
        offsets.extend((0..part.len()).map(|at| start + at));
    }
    // An identifier may look like a back-reference, so the demangler has the last word.
    let padded = [prefix, &padded, &path[offsets.len()..]].concat();
    (demangle(&padded, true)? == demangle(symbol, true)?).then_some(padded)
}

fn decoded(digits: &[u8]) -> usize {
    let value = |digit: &u8| DIGITS.iter().position(|known| known == digit).unwrap_or(0);
    digits.iter().fold(0, |number, digit| number * DIGITS.len() + value(digit))
}

fn encoded(number: usize) -> Vec<u8> {
    let (higher, last) = (number / DIGITS.len(), DIGITS[number % DIGITS.len()]);
    let mut digits = if higher > 0 { encoded(higher) } else { Vec::new() };
    digits.push(last);
    digits
}

/// The item's own name in a v0 symbol: `push` for `<alloc::vec::Vec<u8>>::push::{closure#0}`.
pub fn item_name(symbol: &[u8]) -> Option<String> {
    let mut path = origin(symbol).and_then(|_| demangle(symbol, true))?.replace("->", "");
    let mut depth = 0;
    path.retain(|letter| {
        let is_outside = depth == 0;
        depth += i32::from("<{".contains(letter)) - i32::from(">}".contains(letter));
        is_outside && depth == 0
    });
    path.rsplit("::").find(|part| !part.is_empty()).map(str::to_owned)
}
