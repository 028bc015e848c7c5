//! `--function` over several files: a pattern is an error only if no file has its function.

use crate::compare::{View, compare_as, two_functions};
use crate::{Comparison, Error, Input, Options, Report, Result, Rules};
use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

pub struct Search {
    options: Options,
    /// Otherwise there is one file, and its error is passed on.
    has_several_files: bool,
    found: Mutex<HashSet<String>>,
}

impl Search {
    pub fn new(options: Options, has_several_files: bool) -> Self {
        Search { options, has_several_files, found: Mutex::default() }
    }

    pub fn patterns(&self) -> &[String] {
        &self.options.functions
    }

    /// Repeats `attempt` without each pattern that it misses. `None` if it misses all. `is_code`
    /// tells a result in which the patterns were looked for from text that passed through.
    pub fn run<T>(
        &self,
        mut attempt: impl FnMut(&Options) -> Result<T>,
        is_code: impl Fn(&T) -> bool,
    ) -> Result<Option<T>> {
        let mut options = self.options.clone();
        loop {
            let (result, count) = (attempt(&options), options.functions.len());
            if let Err(Error::NoSuchFunction { pattern: missed, .. }) = &result
                && self.has_several_files
            {
                options.functions.retain(|pattern| {
                    let halves = two_functions(pattern).unwrap_or([pattern; 2]);
                    !halves.contains(&missed.as_str())
                });
                match options.functions.len() {
                    0 => return Ok(None),
                    left if left < count => continue,
                    _ => {}
                }
            }
            let result = result?;
            if is_code(&result) || !self.has_several_files {
                self.found.lock().unwrap_or_else(PoisonError::into_inner).extend(options.functions);
            }
            return Ok(Some(result));
        }
    }

    /// The same for the filter.
    pub fn filter(
        &self,
        attempt: impl FnMut(&Options) -> Result<Report>,
    ) -> Result<Option<Report>> {
        self.run(attempt, |report| report.dialect.is_some())
    }

    pub fn has_patterns(&self) -> bool {
        !self.options.functions.is_empty()
    }

    /// The patterns that no file has matched so far.
    pub fn missing(&self) -> Vec<String> {
        let found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        self.options.functions.iter().filter(|it| !found.contains(*it)).cloned().collect()
    }

    /// Fails if a pattern has matched nothing.
    pub fn finish(&self) -> Result<()> {
        let first = self.missing().into_iter().next();
        first.map_or(Ok(()), |pattern| Err(Error::NoSuchFunction { name: None, pattern }))
    }
}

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
        self.search.run(attempt, |it| it.reports.iter().any(|report| report.dialect.is_some()))
    }
}
