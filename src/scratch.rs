//! Vectors whose memory each thread uses again.
//!
//! A function needs some sixty vectors for a few microseconds, and the system's allocator would
//! take a tenth of the time. A faster allocator costs every start, and more memory.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::thread::LocalKey;

/// A larger one is freed, so that one huge function does not hold its memory for the whole file.
const MAX_BYTES: usize = 1 << 20;
/// Of each type of item.
const MAX_SPARE: usize = 32;

/// A vector that becomes a spare one when it is dropped.
pub struct Scratch<T: Item>(Vec<T>);

pub trait Item: Sized + 'static {
    fn spare() -> &'static LocalKey<RefCell<Vec<Vec<Self>>>>;
}

/// Lets a `Scratch` hold each of these types.
macro_rules! items {
    ($($item:ty),*) => {$(
        impl $crate::scratch::Item for $item {
            #[inline(always)]
            fn spare() -> &'static std::thread::LocalKey<std::cell::RefCell<Vec<Vec<Self>>>> {
                thread_local!(static SPARE: std::cell::RefCell<Vec<Vec<$item>>> = const {
                    std::cell::RefCell::new(Vec::new())
                });
                &SPARE
            }
        }
    )*};
}
pub(crate) use items;

items!(bool, u8, u32, u64, usize, (u32, bool), (u32, u32), (u32, u32, u32), (u64, u32, u32));

impl<T: Item> Scratch<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        let mut new = Self::default();
        if new.capacity() < capacity {
            // Growing would copy the old memory.
            new.0 = Vec::with_capacity(capacity);
        }
        new
    }

    pub fn filled(value: T, length: usize) -> Self
    where
        T: Clone,
    {
        let mut new = Self::with_capacity(length);
        new.resize(length, value);
        new
    }

    /// Without a branch, for a condition that could not be predicted.
    #[inline(always)]
    pub fn push_if(&mut self, condition: bool, item: T) {
        let length = self.len() + usize::from(condition);
        self.push(item);
        self.truncate(length);
    }
}

impl Scratch<u32> {
    /// Of the conditions that hold, found without a branch.
    #[inline(always)]
    pub fn indices(conditions: impl ExactSizeIterator<Item = bool>) -> Self {
        let (mut indices, mut count) = (Self::filled(0, conditions.len()), 0);
        let places = &mut indices[..];
        for (index, holds) in conditions.enumerate() {
            places[count] = index as u32;
            count += usize::from(holds);
        }
        indices.truncate(count);
        indices
    }
}

impl<T: Item> Default for Scratch<T> {
    fn default() -> Self {
        let spare = T::spare().try_with(|spare| spare.borrow_mut().pop());
        Scratch(spare.ok().flatten().unwrap_or_default())
    }
}

impl<T: Item> Drop for Scratch<T> {
    fn drop(&mut self) {
        if (1..=MAX_BYTES / size_of::<T>()).contains(&self.0.capacity()) {
            self.0.clear();
            // That fails only as the thread ends.
            let _ = T::spare().try_with(|spare| match &mut *spare.borrow_mut() {
                spare if spare.len() < MAX_SPARE => spare.push(std::mem::take(&mut self.0)),
                _ => {}
            });
        }
    }
}

impl<T: Item> Deref for Scratch<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T: Item> DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T: Item> FromIterator<T> for Scratch<T> {
    #[inline(always)]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut new = Self::default();
        new.extend(items);
        new
    }
}

impl<'a, T: Item> IntoIterator for &'a Scratch<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<'a, T: Item> IntoIterator for &'a mut Scratch<T> {
    type Item = &'a mut T;
    type IntoIter = std::slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter_mut()
    }
}

#[cfg(test)]
mod tests {
    use super::{MAX_BYTES, Scratch};

    #[test]
    fn memory_comes_back_empty_unless_it_is_large() {
        let place = Scratch::filled(7u64, 100).as_ptr();
        let again = Scratch::<u64>::default();
        assert_eq!((again.as_ptr(), again.len()), (place, 0));
        drop(Scratch::filled(7u64, MAX_BYTES));
        assert_eq!(Scratch::<u64>::default().capacity(), 0);
    }
}
