//! Sets of lanes. They are held in vector registers, since the analyses need many sets at once.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};
use wide::u64x2;

/// A set of lanes. Only the first 128 can take part in a calling convention.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct LaneSet(u64x2);

impl LaneSet {
    pub const LANES: u32 = u128::BITS;
    pub const NONE: Self = LaneSet::from_bits(0);
    pub const ALL: Self = LaneSet::from_bits(u128::MAX);

    pub const fn from_bits(bits: u128) -> Self {
        LaneSet(u64x2::new([bits as u64, (bits >> 64) as u64]))
    }

    pub fn bits(self) -> u128 {
        let [low, high] = self.0.to_array();
        u128::from(high) << 64 | u128::from(low)
    }

    pub fn run(first: u32, count: u8) -> Self {
        // The lanes below each one, for any lane that a set has and any count.
        static BELOW: [LaneSet; 384] = {
            let (mut below, mut lane) = ([LaneSet::ALL; 384], 0);
            while lane < LaneSet::LANES as usize {
                below[lane] = LaneSet::from_bits((1 << lane) - 1);
                lane += 1;
            }
            below
        };
        let first = first.min(LaneSet::LANES) as usize;
        BELOW[first + usize::from(count)] & !BELOW[first]
    }

    pub fn is_empty(self) -> bool {
        self == LaneSet::NONE
    }

    pub fn meets(self, other: LaneSet) -> bool {
        !(self & other).is_empty()
    }

    /// Itself if `condition` holds, and else none.
    pub fn when(self, condition: bool) -> LaneSet {
        if condition { self } else { LaneSet::NONE }
    }
}

impl BitAnd for LaneSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        LaneSet(self.0 & other.0)
    }
}

impl BitOr for LaneSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        LaneSet(self.0 | other.0)
    }
}

impl Not for LaneSet {
    type Output = Self;

    fn not(self) -> Self {
        LaneSet(!self.0)
    }
}

impl BitAndAssign for LaneSet {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for LaneSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
