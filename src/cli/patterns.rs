//! `--include` and `--exclude`: which of many files are compared.

use glob::{MatchOptions, Pattern, PatternError};
use std::path::Path;

#[derive(clap::Args, Default)]
pub struct Patterns {
    /// Of several files, sources or crates, compare only those that match
    #[arg(long, value_name = "GLOB", value_parser = pattern)]
    include: Vec<Pattern>,
    /// Leave out those that match; without a slash, GLOB may match any name in a path
    #[arg(long, value_name = "GLOB", value_parser = pattern)]
    exclude: Vec<Pattern>,
}

fn pattern(text: &str) -> Result<Pattern, PatternError> {
    Pattern::new(text.trim_start_matches("./").trim_end_matches('/'))
}

impl Patterns {
    pub fn are_given(&self) -> bool {
        !self.include.is_empty() || !self.exclude.is_empty()
    }

    pub fn admit(&self, path: &Path) -> bool {
        (self.include.is_empty() || any_matches(&self.include, path)) && !self.bar(path)
    }

    /// Whether `path` is left out, and with it all below it.
    pub fn bar(&self, path: &Path) -> bool {
        any_matches(&self.exclude, path)
    }
}

/// A pattern that matches a folder matches all in it.
fn any_matches(patterns: &[Pattern], path: &Path) -> bool {
    let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
    path.strip_prefix(".").unwrap_or(path).ancestors().any(|path| {
        let Some(name) = path.file_name() else { return false };
        patterns.iter().any(|pattern| {
            let subject = if pattern.as_str().contains('/') { path.as_os_str() } else { name };
            pattern.matches_with(&subject.to_string_lossy(), options)
        })
    })
}
