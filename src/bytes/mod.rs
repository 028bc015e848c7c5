//! Searches in short texts, 16 bytes at a time.
//!
//! Words and lines are so short that a call of `memchr` costs more than its work, and a loop over
//! their bytes ends in a branch that the processor cannot predict.

mod key;

pub use key::{NameKey, name_key};
use wide::bytemuck::cast;
use wide::{i8x16, u8x16};

const CHUNK: usize = 16;

/// The first byte from `at` on whose lane `stops` sets, or else the end. Most searches end in their
/// first chunk, and are then shorter than a call.
#[inline(always)]
fn find(text: &[u8], at: usize, stops: impl Fn(u8x16) -> u8x16) -> usize {
    let chunk = text.get(at..at + CHUNK).and_then(<[u8]>::first_chunk);
    match chunk.map_or(0, |&chunk| stops(u8x16::new(chunk)).to_bitmask()) {
        0 => find_far(text, at, stops),
        found => at + found.trailing_zeros() as usize,
    }
}

#[inline(never)]
fn find_far(text: &[u8], mut at: usize, stops: impl Fn(u8x16) -> u8x16) -> usize {
    let (chunks, rest) = text.get(at..).unwrap_or_default().as_chunks::<CHUNK>();
    for &chunk in chunks {
        match stops(u8x16::new(chunk)).to_bitmask() {
            0 => at += CHUNK,
            found => return at + found.trailing_zeros() as usize,
        }
    }
    at + (stops(u8x16::new(padded(rest))).to_bitmask().trailing_zeros() as usize).min(rest.len())
}

fn padded<const N: usize>(text: &[u8]) -> [u8; N] {
    let mut chunk = [0; N];
    chunk[..text.len()].copy_from_slice(text);
    chunk
}

/// Moves the range to the bottom of the signed bytes, where one comparison tests it.
fn within(chunk: u8x16, first: u8, last: u8) -> u8x16 {
    let moved: i8x16 = cast(chunk + u8x16::splat(0x80 - first));
    cast(moved.simd_lt(i8x16::splat(i8::MIN + (last - first + 1) as i8)))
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

pub fn spaces_end(text: &[u8], at: usize) -> usize {
    find(text, at, |chunk| !chunk.simd_eq(u8x16::splat(b' ')))
}

/// The first newline from `at` on, or else the end.
pub fn line_end(text: &[u8], at: usize) -> usize {
    find(text, at.min(text.len()), |chunk| chunk.simd_eq(u8x16::splat(b'\n')))
}

/// A few bytes to search for. Up to `USUAL` take the same time.
pub struct ByteSet<const USUAL: usize> {
    first: [u8x16; USUAL],
    others: Vec<u8x16>,
}

impl<const USUAL: usize> ByteSet<USUAL> {
    /// A set always has the newline.
    pub fn new(members: &[u8]) -> Self {
        let mut members =
            members.iter().filter(|&&byte| byte != b'\n').map(|&byte| u8x16::splat(byte));
        let first = std::array::from_fn(|place| {
            (place > 0).then(|| members.next()).flatten().unwrap_or(u8x16::splat(b'\n'))
        });
        ByteSet { first, others: members.collect() }
    }

    #[inline(always)]
    pub fn find(&self, text: &[u8], at: usize) -> Option<usize> {
        let found = find(text, at, |chunk| {
            let or = |found: u8x16, &member: &u8x16| found | chunk.simd_eq(member);
            self.others.iter().fold(self.first.iter().fold(u8x16::splat(0), or), or)
        });
        (found < text.len()).then_some(found)
    }
}
