//! Remembers which register each short word spells, in a table that takes one look.

use super::Line;
use crate::rules::Dialect;
use crate::rules::registers::RegisterId;

const PLACE_BITS: u32 = 10;

#[derive(Clone, Copy)]
pub struct Spelled {
    pub id: RegisterId,
    pub kin: RegisterId,
}

impl Spelled {
    pub const NO_REGISTER: Self = Spelled { id: 0, kin: RegisterId::MAX };
}

/// Each word as a number. A newer one takes the place of an older.
#[derive(Default)]
pub struct Spellings(Vec<(u64, Spelled)>);

impl Spellings {
    #[inline(always)]
    pub fn get(&mut self, dialect: &Dialect, line: &Line, start: u8, length: u8) -> Spelled {
        // A longer word becomes a number that is never stored.
        const MASKS: [[u64; 2]; 32] = {
            let (mut masks, mut length) = ([[0, u64::MAX]; 32], 0);
            while length < 8 {
                masks[length] = [(1 << (8 * length)) - 1, 0];
                length += 1;
            }
            masks
        };
        let (start, length) = (usize::from(start) % 32, usize::from(length) % 32);
        let bytes = line.text[start..].first_chunk().copied().unwrap_or_default();
        let word = u64::from_le_bytes(bytes) & MASKS[length][0] | MASKS[length][1];
        let place = (word.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - PLACE_BITS)) as usize;
        match self.0.get(place) {
            Some(&(known, spelled)) if known == word => spelled,
            _ => self.learn(dialect, &line.text[start..start + length], word, place),
        }
    }

    #[cold]
    fn learn(&mut self, dialect: &Dialect, text: &[u8], word: u64, place: usize) -> Spelled {
        let found = dialect.register(text).map(|id| Spelled { id, kin: dialect.registers[id].kin });
        let spelled = found.unwrap_or(Spelled::NO_REGISTER);
        if word != u64::MAX {
            self.0.resize(1 << PLACE_BITS, (0, Spelled::NO_REGISTER));
            self.0[place] = (word, spelled);
        }
        spelled
    }
}
