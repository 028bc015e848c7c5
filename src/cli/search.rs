//! Compares many pairs under one set of `--function` patterns.

use crate::compare::{View, compare_as};
pub(super) use crate::pipeline::Search;
use crate::{Comparison, Input, Options, Result, Rules};

/// Compares the pairs of one run.
pub struct Comparer<'a> {
    pub rules: &'a Rules,
    pub view: View,
    pub search: Search,
}

impl Comparer<'_> {
    /// `None` if neither side has a function that is asked for.
    pub fn compare(&self, [old, new]: [Input; 2]) -> Result<Option<Comparison>> {
        let attempt = |options: &Options| {
            compare_as(self.rules, options, self.view, old.duplicate()?, new.duplicate()?)
        };
        self.search.run(attempt, Comparison::has_code)
    }
}
