//! A set of addresses that mostly lie close together, as those of instructions do.

use rustc_hash::FxHashMap;

/// A bit for each address, in words of 64 that are found by their hash. A large program's set then
/// fits the processor's cache, and a listing may still leave any gap between two addresses.
#[derive(Default)]
pub struct Addresses(FxHashMap<u64, u64>);

impl Addresses {
    pub fn insert(&mut self, address: u64) {
        *self.0.entry(address / 64).or_default() |= 1 << (address % 64);
    }

    pub fn contains(&self, address: u64) -> bool {
        self.0.get(&(address / 64)).is_some_and(|word| word >> (address % 64) & 1 == 1)
    }
}

impl FromIterator<u64> for Addresses {
    fn from_iter<I: IntoIterator<Item = u64>>(addresses: I) -> Self {
        let mut set = Addresses::default();
        addresses.into_iter().for_each(|address| set.insert(address));
        set
    }
}
