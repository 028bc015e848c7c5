//! Searches and copies for short texts, 16 bytes at a time.
//!
//! Words and lines are so short that a call of `memchr` or `memcpy` costs more than its work, and
//! a loop over their bytes ends in a branch that the processor cannot predict.

mod key;
mod short;
mod window;

pub use key::{NameKey, first_bytes, folded, mixed, name_key, name_key_in, packed};
pub use short::Short;
use std::ops::Range;
use wide::u8x16;
pub use window::{Window, lacks_capitals};

const CHUNK: usize = 16;

/// The first byte from `at` on whose lane `stops` sets, or else the end.
#[inline(always)]
fn find(text: &[u8], mut at: usize, stops: impl Fn(u8x16) -> u8x16) -> usize {
    loop {
        let rest = text.get(at..).unwrap_or_default();
        let chunk = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
        match stops(u8x16::new(chunk)).to_bitmask() {
            0 if rest.len() > CHUNK => at += CHUNK,
            found => return at + (found.trailing_zeros() as usize).min(rest.len()),
        }
    }
}

#[cold]
fn padded<const N: usize>(text: &[u8]) -> [u8; N] {
    let mut chunk = [0; N];
    chunk[..text.len()].copy_from_slice(text);
    chunk
}

#[inline(always)]
fn within(chunk: u8x16, first: u8, last: u8) -> u8x16 {
    (chunk - u8x16::splat(first))
        .saturating_sub(u8x16::splat(last - first))
        .simd_eq(u8x16::splat(0))
}

/// The end of the run of ASCII letters, digits, `_`, `.` and `$` that starts at `at`.
#[inline(always)]
pub fn ascii_word_end(text: &[u8], at: usize) -> usize {
    find(text, at, |chunk| {
        let is = |value: u8| chunk.simd_eq(u8x16::splat(value));
        let is_letter = within(chunk | u8x16::splat(0x20), b'a', b'z');
        !(is_letter | within(chunk, b'0', b'9') | is(b'_') | is(b'.') | is(b'$'))
    })
}

#[inline(always)]
pub fn spaces_end(text: &[u8], at: usize) -> usize {
    find(text, at, |chunk| !chunk.simd_eq(u8x16::splat(b' ')))
}

/// The first newline from `at` on, or else the end.
#[inline(always)]
pub fn line_end(text: &[u8], at: usize) -> usize {
    find(text, at.min(text.len()), |chunk| chunk.simd_eq(u8x16::splat(b'\n')))
}

/// Has the processor fetch the start of `value` while it goes on with other work.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    safe_arch::prefetch_t0(value);
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

/// A few bytes to search for. Up to `USUAL` take the same time.
#[derive(Default)]
pub struct ByteSet<const USUAL: usize>(Vec<[u8x16; USUAL]>);

impl<const USUAL: usize> ByteSet<USUAL> {
    pub fn new(members: &[u8]) -> Self {
        let group = |few: &[u8]| std::array::from_fn(|index| u8x16::splat(few[index % few.len()]));
        ByteSet(members.chunks(USUAL).map(group).collect())
    }

    #[inline(always)]
    pub fn find(&self, text: &[u8], at: usize) -> Option<usize> {
        let found = find(text, at, |chunk| {
            let or = |found: u8x16, &member: &u8x16| found | chunk.simd_eq(member);
            self.0.iter().fold(u8x16::splat(0), |found, group| group.iter().fold(found, or))
        });
        (found < text.len()).then_some(found)
    }
}

/// Appends a part of `text`, which is fastest if it is short and more text follows.
#[inline(always)]
pub fn append(out: &mut Vec<u8>, text: &[u8], part: Range<usize>) {
    append_mapped(out, text, part, |byte| byte);
}

#[inline(always)]
pub fn append_mapped(out: &mut Vec<u8>, text: &[u8], part: Range<usize>, map: impl Fn(u8) -> u8) {
    let length = part.end - part.start;
    match text.get(part.start..part.start + CHUNK).and_then(<[u8]>::first_chunk::<CHUNK>) {
        Some(chunk) if length <= CHUNK => append_start(out, chunk.map(map), length),
        _ => append_long(out, &text[part], map),
    }
}

#[inline(never)]
fn append_long(out: &mut Vec<u8>, text: &[u8], map: impl Fn(u8) -> u8) {
    out.extend(text.iter().map(|&byte| map(byte)));
}

/// Appends the first `length` of `bytes`, without a branch that depends on how many those are.
#[inline(always)]
pub fn append_start<const N: usize>(out: &mut Vec<u8>, bytes: [u8; N], length: usize) {
    let end = out.len() + length;
    out.extend_from_slice(&bytes);
    out.truncate(end);
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn texts() -> impl Strategy<Value = Vec<u8>> {
        let byte = prop_oneof![12 => b'a'..=b'z', 1 => Just(b'\n'), 2 => any::<u8>()];
        prop::collection::vec(byte, 0..70)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(2000)
        })]

        #[test]
        fn searches_agree_with_loops(text in texts(), members in prop::collection::vec(any::<u8>(), 0..14)) {
            for at in 0..=text.len() {
                let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte);
                prop_assert_eq!(ascii_word_end(&text, at), at + text[at..].iter().take_while(is_word).count());
                let member = (at..text.len()).find(|&at| members.contains(&text[at]));
                prop_assert_eq!(ByteSet::<6>::new(&members).find(&text, at), member);
            }
        }

        #[test]
        fn a_window_agrees_with_loops(text in texts(), length in 0..=32usize) {
            let bytes: [u8; 32] = padded(&text[..text.len().min(32)]);
            let (window, is_chosen) = (Window::new(&bytes), |byte: u8| (b'c'..=b'k').contains(&byte));
            let chosen = window.within(b'c', b'k');
            let places = bytes.iter().rev().fold(0, |later, &byte| later << 1 | u32::from(is_chosen(byte)));
            prop_assert_eq!(chosen.places(), places);
            let line = window.replace(chosen, b'0') & Window::first(length);
            let replaced = bytes.map(|byte| if is_chosen(byte) { b'0' } else { byte });
            prop_assert!(line == Window::new(&padded(&replaced[..length])));
            prop_assert_eq!(line == window, padded(&replaced[..length]) == bytes);
            let is_small = length <= 16 && !bytes[..length].iter().any(u8::is_ascii_uppercase);
            prop_assert_eq!(lacks_capitals(&bytes, length), is_small);
        }

        #[test]
        fn packing_and_appending_keep_every_byte(text in texts(), start in 0..20usize, length in 0..20usize) {
            let part = start.min(text.len())..(start + length).min(text.len());
            let word = &text[part.clone()];
            let number = (1..=16).contains(&word.len()).then(|| u128::from_le_bytes(padded(word)));
            prop_assert_eq!(packed(word), number);
            prop_assert!(name_key_in(&text, part.clone()) == name_key(word));
            let mut out = b"before".to_vec();
            append(&mut out, &text, part);
            prop_assert_eq!(out, [b"before", word].concat());
        }
    }
}
