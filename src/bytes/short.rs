//! Short texts that lie in place.

use super::append_start;
use std::hint::select_unpredictable;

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
        self.push_if(true, more)
    }

    /// The same without a branch, for a condition that could not be predicted.
    #[inline(always)]
    pub fn push_if(&mut self, condition: bool, more: &[u8]) -> bool {
        let (start, end) = (self.len(), self.len() + more.len());
        let fits = end < N;
        if fits {
            self.0[start..end].copy_from_slice(more);
            self.0[N - 1] = select_unpredictable(condition, end, start) as u8;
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
