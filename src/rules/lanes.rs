//! Sets of lanes. They are held in vector registers, since the analyses need many sets at once.
//!
//! A processor's registers fit in one word of 128 lanes, and a GPU's take five. The analyses that
//! run on every function are generic over the number of words, and [`by_width`] chooses for a
//! dialect. All other code uses the wide set, which is the default.

use std::array::from_fn;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};
use wide::u64x2;

pub const NARROW: usize = 1;
pub const WIDE: usize = 6;
const WORD_LANES: u32 = u128::BITS;

/// A set of the first `128 * N` lanes. Any later lane is in no set.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct LaneSet<const N: usize = WIDE>([u64x2; N]);

/// Calls the generic `function` with the narrowest sets that hold all lanes of `registers`.
macro_rules! by_width {
    ($registers:expr, $function:ident($($argument:expr),* $(,)?)) => {
        match $registers.is_narrow() {
            true => $function::<{ $crate::rules::lanes::NARROW }>($($argument),*),
            false => $function::<{ $crate::rules::lanes::WIDE }>($($argument),*),
        }
    };
}
pub(crate) use by_width;

const fn word(bits: u128) -> u64x2 {
    u64x2::new([bits as u64, (bits >> 64) as u64])
}

fn bits(word: u64x2) -> u128 {
    let [low, high] = word.to_array();
    u128::from(high) << 64 | u128::from(low)
}

impl<const N: usize> LaneSet<N> {
    pub const LANES: u32 = WORD_LANES * N as u32;
    pub const NONE: Self = LaneSet([word(0); N]);
    pub const ALL: Self = LaneSet([word(u128::MAX); N]);

    #[inline]
    pub fn run(first: u32, count: u8) -> Self {
        // The lanes of a word below each one, for any lane that a word has and any count.
        static BELOW: [u64x2; 384] = {
            let (mut below, mut lane) = ([word(u128::MAX); 384], 0);
            while lane < WORD_LANES as usize {
                below[lane] = word((1 << lane) - 1);
                lane += 1;
            }
            below
        };
        LaneSet(from_fn(|index| {
            let base = index as u32 * WORD_LANES;
            let start = first.saturating_sub(base).min(WORD_LANES) as usize;
            let count = u32::from(count).saturating_sub(base.saturating_sub(first)) as usize;
            BELOW[start + count] & !BELOW[start]
        }))
    }

    /// The lanes below `end`.
    pub fn below(end: u32) -> Self {
        let words = (0..end).step_by(WORD_LANES as usize);
        words.fold(Self::NONE, |all, at| all | Self::run(at, (end - at).min(WORD_LANES) as u8))
    }

    /// The same lanes in a set of another width, as far as that reaches.
    #[inline]
    pub fn resize<const M: usize>(&self) -> LaneSet<M> {
        LaneSet(from_fn(|index| self.0.get(index).copied().unwrap_or(word(0))))
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn has(&self, lane: u32) -> bool {
        let word = self.0.get((lane / WORD_LANES) as usize);
        word.is_some_and(|&word| bits(word) >> (lane % WORD_LANES) & 1 == 1)
    }

    pub fn first(&self) -> Option<u32> {
        let mut words = (0..).zip(self.0.map(bits));
        words.find(|&(_, bits)| bits != 0).map(|(at, bits)| at * WORD_LANES + bits.trailing_zeros())
    }

    /// Its lanes, in ascending order.
    pub fn iter(self) -> impl Iterator<Item = u32> + Clone {
        (0..).zip(self.0.map(bits)).flat_map(|(index, mut rest)| {
            std::iter::from_fn(move || {
                let lane = (rest != 0).then(|| index * WORD_LANES + rest.trailing_zeros())?;
                rest &= rest - 1;
                Some(lane)
            })
        })
    }

    /// The lane above each of its own.
    pub fn shifted_up(self) -> Self {
        let words = self.0.map(bits);
        let carry = |index: usize| index.checked_sub(1).map_or(0, |below| words[below] >> 127);
        LaneSet(from_fn(|index| word(words[index] << 1 | carry(index))))
    }

    /// The lane below each of its own.
    pub fn shifted_down(self) -> Self {
        let words = self.0.map(bits);
        let carry = |index: usize| words.get(index + 1).map_or(0, |above| above << 127);
        LaneSet(from_fn(|index| word(words[index] >> 1 | carry(index))))
    }

    /// Itself if `condition` holds, and else none.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl<const N: usize> Default for LaneSet<N> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<const N: usize> BitAnd for LaneSet<N> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        LaneSet(from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl<const N: usize> BitOr for LaneSet<N> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        LaneSet(from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl<const N: usize> Not for LaneSet<N> {
    type Output = Self;

    fn not(self) -> Self {
        LaneSet(from_fn(|index| !self.0[index]))
    }
}

impl<const N: usize> BitAndAssign for LaneSet<N> {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl<const N: usize> BitOrAssign for LaneSet<N> {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
