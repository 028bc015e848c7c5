//! Many short lists in one vector.

use crate::scratch::{Item, Scratch};

pub struct Lists<T: Item> {
    starts: Scratch<u32>,
    items: Scratch<T>,
}

impl<T: Copy + Default + Item> Lists<T> {
    /// Sorts `pairs` into `count` lists by their first member, keeping their order.
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts: Scratch<u32> = Scratch::filled(0, count + 2);
        pairs.clone().for_each(|(list, _)| starts[list as usize + 2] += 1);
        for list in 2..starts.len() {
            starts[list] += starts[list - 1];
        }
        let mut items = Scratch::filled(T::default(), starts[count + 1] as usize);
        for (list, item) in pairs {
            let next = &mut starts[list as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        Lists { starts, items }
    }

    #[inline(always)]
    pub fn get(&self, list: usize) -> &[T] {
        let end = self.starts[list + 1] as usize;
        &self.items[self.starts[list] as usize..end]
    }
}
