//! Typed indices into flat vectors, so that an instruction's number cannot be used as a block's.

use typed_index_collections::{TiSlice, TiVec};

pub trait Id: Copy + Ord + From<usize> + Into<usize> {
    fn index(self) -> usize {
        self.into()
    }

    fn plus(self, count: usize) -> Self {
        Self::from(self.index() + count)
    }

    /// `None` for the first.
    fn previous(self) -> Option<Self> {
        self.index().checked_sub(1).map(Self::from)
    }

    fn is_first(self) -> bool {
        self.index() == 0
    }
}

/// Defines id types. Each is packed, so that it fits beside an enum's tag.
macro_rules! ids {
    ($integer:ty: $($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
        #[repr(C, packed(2))]
        pub struct $name($integer);

        impl From<usize> for $name {
            fn from(index: usize) -> Self {
                Self(index as $integer)
            }
        }

        impl From<$name> for usize {
            fn from(id: $name) -> usize {
                id.0 as usize
            }
        }

        impl $crate::ids::Id for $name {}
    )*};
}
pub(crate) use ids;

/// Consecutive ids. Unlike `Range`, it is `Copy` and can be iterated.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct IdRange<I> {
    pub start: I,
    pub end: I,
}

impl<I: Id> Default for IdRange<I> {
    fn default() -> Self {
        Self::new(I::from(0), I::from(0))
    }
}

impl<I: Id> IdRange<I> {
    pub fn new(start: I, end: I) -> Self {
        IdRange { start, end }
    }

    pub fn all<T>(items: &TiSlice<I, T>) -> Self {
        Self::new(I::from(0), I::from(items.len()))
    }

    pub fn single(id: I) -> Self {
        Self::new(id, id.plus(1))
    }

    pub fn indices(self) -> std::ops::Range<usize> {
        self.start.index()..self.end.index()
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone {
        self.indices().map(I::from)
    }

    pub fn len(self) -> usize {
        self.indices().len()
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn contains(self, id: I) -> bool {
        (self.start..self.end).contains(&id)
    }

    pub fn last(self) -> Option<I> {
        self.iter().next_back()
    }

    pub fn of<T>(self, items: &TiSlice<I, T>) -> &[T] {
        &items.raw[self.indices()]
    }

    pub fn of_mut<T>(self, items: &mut TiSlice<I, T>) -> &mut [T] {
        &mut items.raw[self.indices()]
    }

    /// Each of its items with its id.
    pub fn zip<T>(self, items: &TiSlice<I, T>) -> impl DoubleEndedIterator<Item = (I, &T)> + Clone {
        self.iter().zip(self.of(items))
    }
}

/// A side table, with `value` for each of `length` ids.
pub fn filled<I, T: Clone>(value: T, length: usize) -> TiVec<I, T> {
    vec![value; length].into()
}
