//! Names as numbers.

use super::CHUNK;
use std::hash::{Hash, Hasher};

/// Up to 16 bytes as a number, the first one lowest.
pub fn packed(word: &[u8]) -> Option<u128> {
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

/// Stands for a name in a table that spans a file: the name itself if it is short, and else a hash.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct NameKey([u64; 2]);

impl Hash for NameKey {
    /// Names mostly differ in their last bytes. Folding a product spreads those over all bits.
    fn hash<H: Hasher>(&self, state: &mut H) {
        let product = u128::from(self.0[0] ^ 0x243F_6A88_85A3_08D3)
            * u128::from(self.0[1] ^ 0x1319_8A2E_0370_7344);
        state.write_u64((product ^ product >> 64) as u64);
    }
}

pub fn name_key(name: &[u8]) -> NameKey {
    let exact = packed(name).filter(|_| name.last() != Some(&0));
    let number = exact.unwrap_or_else(|| xxhash_rust::xxh3::xxh3_128(name));
    NameKey([number as u64, (number >> 64) as u64])
}
