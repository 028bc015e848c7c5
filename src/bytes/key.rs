//! Names as numbers.

use super::CHUNK;
use std::hash::{Hash, Hasher};

/// Up to 16 bytes as a number, the first one lowest.
#[inline(always)]
pub fn packed(word: &[u8]) -> Option<u128> {
    // Each arm reads both ends of the word, which may overlap.
    let length = word.len();
    match length {
        1..4 => {
            let byte = |at: usize| u32::from(word[at]) << (8 * at);
            Some((byte(0) | byte(length / 2) | byte(length - 1)).into())
        }
        4..=8 => {
            let [first, last] =
                [word.first_chunk()?, word.last_chunk()?].map(|&end| u32::from_le_bytes(end));
            Some((u64::from(first) | u64::from(last) << (8 * (length - 4))).into())
        }
        9..=CHUNK => {
            let [first, last] =
                [word.first_chunk()?, word.last_chunk()?].map(|&end| u64::from_le_bytes(end));
            Some(u128::from(first) | u128::from(last >> (8 * (CHUNK - length))) << 64)
        }
        _ => None,
    }
}

/// Stands for a name in a table that spans a file: the name itself if it is short, and else a hash.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct NameKey(u64, u64);

impl Hash for NameKey {
    /// Names mostly differ in their last bytes. Folding a product spreads those over all bits.
    fn hash<H: Hasher>(&self, state: &mut H) {
        let product =
            u128::from(self.0 ^ 0x243F_6A88_85A3_08D3) * u128::from(self.1 ^ 0x1319_8A2E_0370_7344);
        state.write_u64((product ^ product >> 64) as u64);
    }
}

#[inline(always)]
pub fn name_key(name: &[u8]) -> NameKey {
    let exact = packed(name).filter(|_| name.last() != Some(&0));
    NameKey::from(exact.unwrap_or_else(|| long_key(name)))
}

/// The key of the first `length` bytes of `text`. If enough bytes follow, no branch depends on the
/// length.
#[inline(always)]
pub fn start_key(text: &[u8], length: usize) -> NameKey {
    static MASKS: [[u8; CHUNK]; 2] = [[u8::MAX; CHUNK], [0; CHUNK]];
    let mask =
        CHUNK.checked_sub(length).and_then(|spare| MASKS.as_flattened()[spare..].first_chunk());
    match (text.first_chunk(), mask) {
        (Some(&chunk), Some(&mask)) if matches!(text[..length], [.., 1..=u8::MAX]) => {
            NameKey::from(u128::from_le_bytes(chunk) & u128::from_le_bytes(mask))
        }
        _ => name_key(&text[..length]),
    }
}

#[inline(never)]
fn long_key(name: &[u8]) -> u128 {
    xxhash_rust::xxh3::xxh3_128(name)
}

impl From<u128> for NameKey {
    fn from(number: u128) -> Self {
        NameKey(number as u64, (number >> 64) as u64)
    }
}
