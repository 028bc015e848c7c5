//! Searches and copies for short texts, 16 bytes at a time.
//!
//! Words and lines are so short that a call of `memchr` or `memcpy` costs more than its work, and
//! a loop over their bytes ends in a branch that the processor cannot predict.

use std::hash::{Hash, Hasher};
use std::ops::{BitAnd, BitOr, Not, Range};
use wide::u8x16;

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

/// Whether the first `length` bytes are at most 16, and none of them is a capital letter.
#[inline(always)]
pub fn lacks_capitals(text: &[u8; Window::BYTES], length: usize) -> bool {
    let capitals = within(Window::new(text).0[0], b'A', b'Z').to_bitmask() | 1 << CHUNK;
    capitals.trailing_zeros() as usize >= length
}

#[inline(always)]
pub fn spaces_end(text: &[u8], at: usize) -> usize {
    find(text, at, |chunk| !chunk.simd_eq(u8x16::splat(b' ')))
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
            |half: usize| self.0[half] - (self.0[half] - u8x16::splat(value) & chosen.0[half]);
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

/// Up to 16 bytes as a number, the first one lowest.
#[inline(always)]
pub fn packed(word: &[u8]) -> Option<u128> {
    #[inline(always)]
    fn ends<const N: usize>(word: &[u8]) -> Option<u128> {
        let number = |part: &[u8; N]| {
            let mut bytes = [0; 8];
            bytes[..N].copy_from_slice(part);
            u128::from(u64::from_le_bytes(bytes))
        };
        Some(number(word.first_chunk()?) | number(word.last_chunk()?) << (8 * (word.len() - N)))
    }
    match word.len() {
        0..2 => ends::<1>(word),
        2..=4 => ends::<2>(word),
        5..=8 => ends::<4>(word),
        9..=CHUNK => ends::<8>(word),
        _ => None,
    }
}

/// Fewer than `N` bytes and their number, to be copied without a loop.
#[derive(Clone, Copy, Debug)]
pub struct Short<const N: usize>([u8; N]);

impl<const N: usize> Default for Short<N> {
    fn default() -> Self {
        Short([0; N])
    }
}

impl<const N: usize> Short<N> {
    /// `None` if the parts do not fit.
    pub fn joined(parts: &[&[u8]]) -> Option<Self> {
        parts.iter().try_fold(Self::default(), |mut all, part| all.push(part).then_some(all))
    }

    /// Says whether `more` fits.
    #[inline(always)]
    pub fn push(&mut self, more: &[u8]) -> bool {
        let (start, end) = (self.len(), self.len() + more.len());
        let fits = end < N;
        if fits {
            self.0[start..end].copy_from_slice(more);
            self.0[N - 1] = end as u8;
        }
        fits
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        usize::from(self.0[N - 1]).min(N - 1)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0[N - 1] == 0
    }

    pub fn as_slice(&self) -> &[u8] {
        &self.0[..self.len()]
    }

    /// Overwrites `N` bytes, and gives how many of them count.
    #[inline(always)]
    pub fn write(&self, out: &mut [u8]) -> usize {
        out[..N].copy_from_slice(&self.0);
        self.len()
    }

    #[inline(always)]
    pub fn append_to(&self, out: &mut Vec<u8>) {
        append_start(out, self.0, self.len());
    }
}

/// Stands for a name in a table, and compares without a loop.
#[derive(Clone, Copy, Eq, PartialEq)]
pub struct NameKey([u64; 2]);

impl Hash for NameKey {
    /// Names mostly differ in their last bytes, which a product alone would not spread.
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(folded(self.0));
    }
}

#[inline(always)]
pub fn name_key(name: &[u8]) -> NameKey {
    let exact = packed(name).filter(|_| name.last() != Some(&0));
    let number = exact.unwrap_or_else(|| long_name_key(name));
    NameKey([number as u64, (number >> 64) as u64])
}

/// Both halves of a product, so that each bit of the result depends on all.
#[inline(always)]
fn folded([low, high]: [u64; 2]) -> u64 {
    let product =
        u128::from(low ^ 0x243F_6A88_85A3_08D3) * u128::from(high ^ 0x1319_8A2E_0370_7344);
    (product ^ product >> 64) as u64
}

#[inline(never)]
fn long_name_key(name: &[u8]) -> u128 {
    xxhash_rust::xxh3::xxh3_128(name)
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
            let found = line.0.map(u8x16::to_array).concat();
            let replaced = bytes.map(|byte| if is_chosen(byte) { b'0' } else { byte });
            prop_assert_eq!(found, padded::<32>(&replaced[..length]));
        }

        #[test]
        fn packing_and_appending_keep_every_byte(text in texts(), start in 0..20usize, length in 0..20usize) {
            let part = start.min(text.len())..(start + length).min(text.len());
            let word = &text[part.clone()];
            let number = (1..=16).contains(&word.len()).then(|| u128::from_le_bytes(padded(word)));
            prop_assert_eq!(packed(word), number);
            let mut out = b"before".to_vec();
            append(&mut out, &text, part);
            prop_assert_eq!(out, [b"before", word].concat());
        }
    }
}
