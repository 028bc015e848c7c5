//! Names as numbers.

use super::CHUNK;
use std::hash::{Hash, Hasher};
use std::ops::Range;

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

/// Stands for a name in a table, and compares without a loop.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct NameKey([u64; 2]);

impl NameKey {
    #[inline(always)]
    pub fn hash_with(self, seed: u32) -> u64 {
        folded([self.0[0] ^ u64::from(seed) << 32, self.0[1]])
    }
}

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

/// The key of a part of `text`, which is fastest if more text follows.
#[inline(always)]
pub fn name_key_in(text: &[u8], part: Range<usize>) -> NameKey {
    match (text.get(part.start..).and_then(<[u8]>::first_chunk::<CHUNK>), part.len()) {
        (Some(bytes), length @ 1..=CHUNK) if bytes[length - 1] != 0 => {
            let [low, high] = [0, 1].map(|half| u64::from_le_bytes(bytes.as_chunks().0[half]));
            let length = length as u8;
            NameKey([low & first_bytes(length), high & first_bytes(length.saturating_sub(8))])
        }
        _ => name_key(&text[part]),
    }
}

/// The bits of a number that its first `length` bytes take, as far as it has them.
#[inline(always)]
pub fn first_bytes(length: u8) -> u64 {
    static MASKS: [u64; 256] = {
        let (mut masks, mut length) = ([u64::MAX; 256], 0);
        while length < size_of::<u64>() {
            masks[length] = (1 << (8 * length)) - 1;
            length += 1;
        }
        masks
    };
    MASKS[usize::from(length)]
}

/// A hash of `hash` and a part of `text`, which is fastest if that is short and more text follows.
#[inline(always)]
pub fn mixed(hash: u64, text: &[u8], part: Range<usize>) -> u64 {
    let number = match (text[part.start..].first_chunk(), part.end - part.start) {
        (Some(&bytes), length @ ..=8) => u64::from_le_bytes(bytes) & first_bytes(length as u8),
        _ => long_name_key(&text[part]) as u64,
    };
    folded([hash, number])
}

/// Both halves of a product, so that each bit of the result depends on all.
#[inline(always)]
pub fn folded([low, high]: [u64; 2]) -> u64 {
    let product =
        u128::from(low ^ 0x243F_6A88_85A3_08D3) * u128::from(high ^ 0x1319_8A2E_0370_7344);
    (product ^ product >> 64) as u64
}

#[inline(never)]
fn long_name_key(name: &[u8]) -> u128 {
    xxhash_rust::xxh3::xxh3_128(name)
}
