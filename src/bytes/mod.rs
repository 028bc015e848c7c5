//! Searches and copies short texts, 16 bytes at a time.
//!
//! Words and lines are so short that a call of `memchr` costs more than its work, and a loop over
//! their bytes ends in a branch that the processor cannot predict.

mod key;
mod short;

pub use key::{NameKey, name_key, packed, start_key};
pub use short::{ShortText, append_array, append_short, append_start, array_of};
use wide::bytemuck::cast;
use wide::{i8x16, u8x16};

pub const CHUNK: usize = 16;

/// The first byte from `at` on whose lane `stops` sets, or else the end. Most searches end in their
/// first chunk, and are then shorter than a call.
#[inline(always)]
fn find(text: &[u8], at: usize, stops: impl Fn(u8x16) -> u8x16) -> usize {
    let Some(&chunk) = text.get(at..).and_then(<[u8]>::first_chunk) else {
        return find_far(text, at, stops);
    };
    match stops(u8x16::new(chunk)).to_bitmask() {
        0 => find_far(text, at + CHUNK, stops),
        found => at + found.trailing_zeros() as usize,
    }
}

#[inline(never)]
fn find_far(text: &[u8], mut at: usize, stops: impl Fn(u8x16) -> u8x16) -> usize {
    let mut rest = text.get(at..).unwrap_or_default();
    while let Some((&chunk, later)) = rest.split_first_chunk() {
        match stops(u8x16::new(chunk)).to_bitmask() {
            0 => (at, rest) = (at + CHUNK, later),
            found => return at + found.trailing_zeros() as usize,
        }
    }
    at + (stops(u8x16::new(padded(rest))).to_bitmask().trailing_zeros() as usize).min(rest.len())
}

#[cold]
fn padded(text: &[u8]) -> [u8; CHUNK] {
    let mut chunk = [0; CHUNK];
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

#[inline]
pub fn spaces_end(text: &[u8], at: usize) -> usize {
    find(text, at, |chunk| !chunk.simd_eq(u8x16::splat(b' ')))
}

/// The first newline from `at` on, or else the end.
pub fn line_end(text: &[u8], at: usize) -> usize {
    find(text, at.min(text.len()), |chunk| chunk.simd_eq(u8x16::splat(b'\n')))
}

/// Whether `text` has a byte from `first` to `last`, which are ASCII and not zero.
#[inline(always)]
pub fn has_byte_in(text: &[u8], first: u8, last: u8) -> bool {
    let is_in = |chunk: &[u8; CHUNK]| within(u8x16::new(*chunk), first, last).any();
    match text.last_chunk() {
        Some(last) => is_in(last) || text.as_chunks().0.iter().any(is_in),
        None => is_in(&packed(text).unwrap_or(0).to_le_bytes()),
    }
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
        let found = find(
            text,
            at,
            #[inline(always)]
            |chunk| self.members_in(chunk),
        );
        (found < text.len()).then_some(found)
    }

    #[inline(always)]
    fn members_in(&self, chunk: u8x16) -> u8x16 {
        let or = |found: u8x16, &member: &u8x16| found | chunk.simd_eq(member);
        self.others.iter().fold(self.first.iter().fold(u8x16::splat(0), or), or)
    }
}
