//! The latest of many records, by number. Older ones are overwritten, which bounds the memory.

/// With more, fetching a record from memory costs as much as making it again.
const KEPT: usize = 1 << 11;

pub struct Recent<T>(Vec<Option<Numbered<T>>>);

/// Aligned, so that a record of 128 bytes is one pair of cache lines.
#[derive(Clone)]
#[repr(align(128))]
struct Numbered<T>(u32, T);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Recent(Vec::new())
    }
}

impl<T: Clone> Recent<T> {
    #[inline(always)]
    pub fn get(&self, number: u32) -> Option<&T> {
        self.at(number as u16).filter(|&(own, _)| own == number).map(|(_, record)| record)
    }

    /// The record, with its number, that is in the place of those whose numbers end in `low_bits`.
    #[inline(always)]
    pub fn at(&self, low_bits: u16) -> Option<(u32, &T)> {
        let Numbered(number, record) = self.0.get(usize::from(low_bits) % KEPT)?.as_ref()?;
        Some((*number, record))
    }

    pub fn set(&mut self, number: u32, record: T) {
        let place = number as usize % KEPT;
        if place >= self.0.len() {
            self.0.reserve_exact(KEPT - self.0.len());
            self.0.resize(place + 1, None);
        }
        self.0[place] = Some(Numbered(number, record));
    }
}
