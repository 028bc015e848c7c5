//! A short list for each id, all stored in one vector, as the edges of a graph are.

use crate::ids::Id;
use std::marker::PhantomData;

pub struct Lists<I, T> {
    /// List `i` is `items[starts[i]..starts[i + 1]]`.
    starts: Vec<u32>,
    items: Vec<T>,
    id: PhantomData<I>,
}

impl<I: Id, T: Copy> Lists<I, T> {
    /// Sorts `pairs` into `count` lists by their ids, and keeps their order within each.
    pub fn new(count: usize, pairs: impl Iterator<Item = (I, T)> + Clone) -> Self {
        // A counting sort. The counts stand two places late and their sums one, so that placing the
        // items moves each sum to where the next list starts.
        let mut starts: Vec<u32> = vec![0; count + 2];
        pairs.clone().for_each(|(list, _)| starts[list.index() + 2] += 1);
        for list in 2..starts.len() {
            starts[list] += starts[list - 1];
        }
        let any = pairs.clone().next();
        let mut items = any.map_or(Vec::new(), |(_, item)| vec![item; starts[count + 1] as usize]);
        for (list, item) in pairs {
            let next = &mut starts[list.index() + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        Lists { starts, items, id: PhantomData }
    }
}

impl<I: Id, T> std::ops::Index<I> for Lists<I, T> {
    type Output = [T];

    fn index(&self, list: I) -> &[T] {
        &self.items[self.starts[list.index()] as usize..self.starts[list.index() + 1] as usize]
    }
}
