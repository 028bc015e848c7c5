//! Finds a label of one piece by its name and scope. Most pieces are too short to repay the
//! allocation of a general map.

use super::body::NONE;
use crate::bytes::NameKey;
use crate::scratch::{self, Scratch};

scratch::items!(Entry);

#[derive(Clone, Copy)]
struct Entry {
    name: NameKey,
    scope: u32,
    label: u32,
}

pub struct LabelTable {
    /// Open addressing: indices into `entries`. Most are free, so that the first look settles it.
    places: Scratch<u32>,
    entries: Scratch<Entry>,
}

impl LabelTable {
    /// It must not be given more than `count` labels.
    pub fn new(count: usize) -> Self {
        let places = Scratch::filled(NONE, (8 * count).next_power_of_two());
        LabelTable { places, entries: Scratch::with_capacity(count) }
    }

    /// Its place, and its label unless that place is free.
    #[inline(always)]
    fn find(&self, name: NameKey, scope: u32) -> (usize, Option<u32>) {
        let mut place = name.hash_with(scope) as usize;
        loop {
            place &= self.places.len() - 1;
            match self.entries.get(self.places[place] as usize) {
                Some(other) if (other.name, other.scope) != (name, scope) => place += 1,
                entry => return (place, entry.map(|entry| entry.label)),
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, name: NameKey, scope: u32) -> Option<u32> {
        self.find(name, scope).1
    }

    /// Gives the label that it replaces.
    #[inline(always)]
    pub fn insert(&mut self, name: NameKey, scope: u32, label: u32) -> Option<u32> {
        let (place, old) = self.find(name, scope);
        self.places[place] = self.entries.len() as u32;
        self.entries.push(Entry { name, scope, label });
        old
    }
}
