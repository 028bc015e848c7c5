//! The latest of many records, by number. Older ones are overwritten, which bounds the memory.

use crate::bytes::prefetch;

const KEPT: usize = 1 << 13;

pub struct Recent<T>(Vec<Numbered<T>>);

/// Aligned, so that each is one cache line.
#[derive(Clone)]
#[repr(align(64))]
struct Numbered<T>(u32, T);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Recent(Vec::new())
    }
}

impl<T: Clone> Recent<T> {
    #[inline(always)]
    pub fn get(&self, number: u32) -> Option<&T> {
        let Numbered(own, record) = self.0.get(number as usize % KEPT)?;
        (*own == number).then_some(record)
    }

    /// For a record that will soon be asked for.
    #[inline(always)]
    pub fn prepare(&self, number: u32) {
        let last = self.0.len().wrapping_sub(1);
        self.0.get(last.min(number as usize % KEPT)).into_iter().for_each(prefetch);
    }

    pub fn set(&mut self, number: u32, record: T) {
        let (place, numbered) = (number as usize % KEPT, Numbered(number, record));
        match self.0.get_mut(place) {
            Some(old) => *old = numbered,
            None => {
                self.0.reserve_exact(KEPT - self.0.len());
                // The copies that fill a gap are in the wrong place for their number.
                self.0.resize(place + 1, numbered);
            }
        }
    }
}
