//! `--function` over several texts: a pattern is an error only if none has its function.

use crate::{Error, Options, Report, Result};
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

    pub fn dialect(&self) -> Option<&str> {
        self.options.dialect.as_deref()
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

/// The two halves of `f:g`. A double colon belongs to a name.
pub fn two_functions(pattern: &str) -> Option<[&str; 2]> {
    let is_single =
        |&at: &usize| !pattern[..at].ends_with(':') && !pattern[at + 1..].starts_with(':');
    let at = pattern.match_indices(':').map(|(at, _)| at).find(is_single)?;
    Some([&pattern[..at], &pattern[at + 1..]])
}
