//! Sets of lanes. They live in vector registers, of which a processor has more to spare.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};
use wide::u64x2;

/// A set of lanes. Only the first 128 can take part in a calling convention.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Mask(u64x2);

impl Mask {
    pub const LANES: u32 = u128::BITS;
    pub const NONE: Self = Mask::from_bits(0);
    pub const ALL: Self = Mask::from_bits(u128::MAX);

    pub const fn from_bits(bits: u128) -> Self {
        Mask(u64x2::new([bits as u64, (bits >> 64) as u64]))
    }

    pub fn bits(self) -> u128 {
        let [low, high] = self.0.to_array();
        u128::from(high) << 64 | u128::from(low)
    }

    #[inline(always)]
    pub fn run(first: u32, count: u8) -> Self {
        // The lanes below each one, for any lane that a mask has and any count.
        static BELOW: [Mask; 384] = {
            let (mut below, mut lane) = ([Mask::ALL; 384], 0);
            while lane < Mask::LANES as usize {
                below[lane] = Mask::from_bits((1 << lane) - 1);
                lane += 1;
            }
            below
        };
        let first = first.min(Mask::LANES) as usize;
        BELOW[first + usize::from(count)] & !BELOW[first]
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self == Mask::NONE
    }

    #[inline(always)]
    pub fn meets(self, other: Mask) -> bool {
        !(self & other).is_empty()
    }

    /// Itself if `condition` holds, and else none.
    #[inline(always)]
    pub fn when(self, condition: bool) -> Mask {
        if condition { self } else { Mask::NONE }
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Mask(self.0 & other.0)
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Mask(self.0 | other.0)
    }
}

impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Mask(!self.0)
    }
}

impl BitAndAssign for Mask {
    #[inline(always)]
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for Mask {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

#[cfg(test)]
mod tests {
    use super::Mask;

    #[test]
    fn a_run_has_its_lanes_as_far_as_a_mask_reaches() {
        for first in 0..140 {
            for count in [0, 1, 2, 63, 64, 65, 128, 255] {
                let lanes = (first..first + u32::from(count)).filter(|&lane| lane < Mask::LANES);
                assert_eq!(Mask::run(first, count).bits(), lanes.map(|lane| 1 << lane).sum());
            }
        }
    }
}
