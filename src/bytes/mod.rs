//! Searches in short texts, 16 bytes at a time.
//!
//! Words and lines are so short that a call of `memchr` costs more than its work, and a loop over
//! their bytes ends in a branch that the processor cannot predict.

mod key;

pub use key::{NameKey, name_key, packed};
use wide::u8x16;

const CHUNK: usize = 16;

/// The first byte from `at` on whose lane `stops` sets, or else the end.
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

fn padded<const N: usize>(text: &[u8]) -> [u8; N] {
    let mut chunk = [0; N];
    chunk[..text.len()].copy_from_slice(text);
    chunk
}

fn within(chunk: u8x16, first: u8, last: u8) -> u8x16 {
    (chunk - u8x16::splat(first))
        .saturating_sub(u8x16::splat(last - first))
        .simd_eq(u8x16::splat(0))
}

/// The end of the run of ASCII letters, digits, `_`, `.` and `$` that starts at `at`.
pub fn ascii_word_end(text: &[u8], at: usize) -> usize {
    find(text, at, |chunk| {
        let is = |value: u8| chunk.simd_eq(u8x16::splat(value));
        let is_letter = within(chunk | u8x16::splat(0x20), b'a', b'z');
        !(is_letter | within(chunk, b'0', b'9') | is(b'_') | is(b'.') | is(b'$'))
    })
}

pub fn spaces_end(text: &[u8], at: usize) -> usize {
    find(text, at, |chunk| !chunk.simd_eq(u8x16::splat(b' ')))
}

/// The first newline from `at` on, or else the end.
pub fn line_end(text: &[u8], at: usize) -> usize {
    find(text, at.min(text.len()), |chunk| chunk.simd_eq(u8x16::splat(b'\n')))
}

/// A few bytes to search for. Up to `USUAL` take the same time.
#[derive(Default)]
pub struct ByteSet<const USUAL: usize>(Vec<[u8x16; USUAL]>);

impl<const USUAL: usize> ByteSet<USUAL> {
    pub fn new(members: &[u8]) -> Self {
        let group = |few: &[u8]| std::array::from_fn(|index| u8x16::splat(few[index % few.len()]));
        ByteSet(members.chunks(USUAL).map(group).collect())
    }

    pub fn find(&self, text: &[u8], at: usize) -> Option<usize> {
        let found = find(text, at, |chunk| {
            let or = |found: u8x16, &member: &u8x16| found | chunk.simd_eq(member);
            self.0.iter().fold(u8x16::splat(0), |found, group| group.iter().fold(found, or))
        });
        (found < text.len()).then_some(found)
    }
}
