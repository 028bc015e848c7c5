//! Remembers which register each short word spells, in a table that takes one look.

use super::LineText;
use crate::bytes::{Window, first_bytes};
use crate::rules::Dialect;
use crate::rules::registers::RegisterId;

const PLACE_BITS: u32 = 11;

#[derive(Clone, Copy)]
pub struct Spelled {
    pub id: RegisterId,
    pub kin: RegisterId,
    pub lane: u32,
}

impl Spelled {
    pub const NO_REGISTER: Self = Spelled { id: 0, kin: RegisterId::MAX, lane: 0 };
}

/// Each word as a number. A newer one takes the place of an older.
pub struct Spellings([(u64, Spelled); 1 << PLACE_BITS]);

impl Default for Spellings {
    fn default() -> Self {
        Spellings([(0, Spelled::NO_REGISTER); _])
    }
}

impl Spellings {
    pub const MAX_BYTES: usize = 8;

    #[inline(always)]
    pub fn get(&mut self, dialect: &Dialect, text: &LineText, start: u8, length: u8) -> Spelled {
        let bytes = text[usize::from(start) % Window::BYTES..].first_chunk();
        let word = u64::from_le_bytes(*bytes.unwrap_or(&[0; _])) & first_bytes(length);
        let place = word.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - PLACE_BITS);
        let known = &mut self.0[place as usize];
        if known.0 != word {
            *known = (word, look_up(dialect, word));
        }
        known.1
    }
}

#[cold]
fn look_up(dialect: &Dialect, word: u64) -> Spelled {
    let length = (u64::BITS - word.leading_zeros()).div_ceil(8) as usize;
    let found = dialect.register(&word.to_le_bytes()[..length]);
    found.map_or(Spelled::NO_REGISTER, |id| Spelled {
        id,
        kin: dialect.registers[id].kin,
        lane: dialect.registers[id].lane,
    })
}
