//! Tests on all the first bytes of a line at once.

use super::key::folded;
use super::{CHUNK, within};
use std::ops::{BitAnd, BitOr, Not};
use wide::u8x16;

/// The bytes at the start of a line, or which of them pass a test: those that do are all ones.
#[derive(Clone, Copy)]
pub struct Window([u8x16; 2]);

impl Window {
    pub const BYTES: usize = 2 * CHUNK;

    #[inline(always)]
    pub fn new(bytes: &[u8; Window::BYTES]) -> Self {
        Window(std::array::from_fn(|half| u8x16::new(bytes.as_chunks().0[half])))
    }

    /// The first `length` bytes, which must be at most all.
    #[inline(always)]
    pub fn first(length: usize) -> Self {
        const MASKS: [[u8; Window::BYTES]; 2] = [[0xFF; _], [0; _]];
        let rest = &MASKS.as_flattened()[Window::BYTES.saturating_sub(length)..];
        Window::new(rest.first_chunk().unwrap_or(&MASKS[1]))
    }

    #[inline(always)]
    pub fn equal(self, value: u8) -> Self {
        Window(self.0.map(|half| half.simd_eq(u8x16::splat(value))))
    }

    #[inline(always)]
    pub fn within(self, first: u8, last: u8) -> Self {
        Window(self.0.map(|half| within(half, first, last)))
    }

    /// A bit for each byte that passed the test, the first one lowest.
    #[inline(always)]
    pub fn places(self) -> u32 {
        self.0[0].to_bitmask() | self.0[1].to_bitmask() << CHUNK
    }

    #[inline(always)]
    pub fn replace(self, chosen: Window, value: u8) -> Self {
        let replaced =
            |half: usize| self.0[half] - ((self.0[half] - u8x16::splat(value)) & chosen.0[half]);
        Window([replaced(0), replaced(1)])
    }

    #[inline(always)]
    pub fn hash(self) -> usize {
        // A line's second half is mostly empty.
        let [low, high] = self.0;
        let bytes = u128::from_ne_bytes((low + high + high + high).to_array());
        folded([bytes as u64, (bytes >> 64) as u64]) as usize
    }
}

impl PartialEq for Window {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        (self.0[0].simd_eq(other.0[0]) & self.0[1].simd_eq(other.0[1])).all()
    }
}

impl BitAnd for Window {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Window([self.0[0] & other.0[0], self.0[1] & other.0[1]])
    }
}

impl BitOr for Window {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Window([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }
}

impl Not for Window {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Window([!self.0[0], !self.0[1]])
    }
}

/// Whether the first `length` bytes are at most 16, and none of them is a capital letter.
#[inline(always)]
pub fn lacks_capitals(text: &[u8; Window::BYTES], length: usize) -> bool {
    let capitals = within(Window::new(text).0[0], b'A', b'Z').to_bitmask() | 1 << CHUNK;
    capitals.trailing_zeros() as usize >= length
}
