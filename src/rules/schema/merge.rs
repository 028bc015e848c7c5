//! How a later rule file is laid over an earlier one, for each type of value.

use super::Words;
use std::collections::BTreeMap;

/// Lays a later rule file over an earlier one.
pub trait Merge {
    fn merge(&mut self, later: Self);
}

impl<T> Merge for Option<T> {
    fn merge(&mut self, later: Self) {
        if later.is_some() {
            *self = later;
        }
    }
}

impl Merge for Words {
    fn merge(&mut self, later: Self) {
        if self.is_empty() {
            *self = later;
        } else if !later.is_empty() {
            self.push(' ');
            self.push_str(&later);
        }
    }
}

/// Entries are tried in order, so the later file's come first.
impl<T> Merge for Vec<T> {
    fn merge(&mut self, mut later: Self) {
        if !later.is_empty() {
            later.append(self);
            *self = later;
        }
    }
}

impl<T: Merge> Merge for Box<T> {
    fn merge(&mut self, later: Self) {
        T::merge(self, *later);
    }
}

impl<T> Merge for BTreeMap<String, T> {
    fn merge(&mut self, later: Self) {
        self.extend(later);
    }
}
