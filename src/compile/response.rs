//! Expands response files, so that a `-o` inside one is seen like any other.

use std::fs;
use std::path::Path;

use super::arguments::{Argument, Syntax};
use crate::error::compile::{Result, at, refused};

/// Deeper than any build system nests them.
const MAX_DEPTH: usize = 16;

/// How a compiler takes arguments from a file.
#[derive(Clone, Copy)]
pub(super) enum Response {
    Never,
    /// `@FILE`, with words and quotes.
    Words,
    /// `@FILE`, with an argument on each line.
    Lines,
    /// One of these options, followed by a list of files with words and quotes.
    Option(&'static str),
}

/// The arguments of `words`, with each response file replaced by those that it holds.
pub(super) fn expand(words: &[String], syntax: &Syntax, directory: &Path) -> Result<Vec<Argument>> {
    let words = Expansion { syntax, directory }.words(words, 0)?;
    syntax.scan(&words)
}

struct Expansion<'a> {
    syntax: &'a Syntax,
    directory: &'a Path,
}

impl Expansion<'_> {
    fn words(&self, words: &[String], depth: usize) -> Result<Vec<String>> {
        let mut expanded = Vec::new();
        match self.syntax.response {
            Response::Never => expanded.extend_from_slice(words),
            Response::Words | Response::Lines => {
                for word in words {
                    // The linker's `@rpath/x.dylib` and its like are no files.
                    let linker = ["@rpath", "@loader_path", "@executable_path"];
                    match word.strip_prefix('@') {
                        Some(name) if !linker.iter().any(|prefix| word.starts_with(prefix)) => {
                            expanded.extend(self.file(name, depth)?);
                        }
                        _ => expanded.push(word.clone()),
                    }
                }
            }
            Response::Option(names) => {
                for argument in self.syntax.scan(words)? {
                    if !argument.is(names) {
                        expanded.extend(argument.words);
                        continue;
                    }
                    for name in argument.value.split(',') {
                        expanded.extend(self.file(name, depth)?);
                    }
                }
            }
        }
        Ok(expanded)
    }

    fn file(&self, name: &str, depth: usize) -> Result<Vec<String>> {
        let path = Path::new(name);
        if depth == MAX_DEPTH {
            return Err(refused(path, "this response file includes itself"));
        }
        let text = fs::read_to_string(self.directory.join(path)).map_err(at(path))?;
        let text = text.trim_start_matches('\u{feff}');
        match self.syntax.response {
            Response::Lines => Ok(text.lines().map(str::to_owned).collect()),
            _ => self.words(&split(text), depth + 1),
        }
    }
}

/// Splits as gcc does. Unlike a shell it knows no comments, and a backslash escapes in any quotes.
pub(crate) fn split(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if quote.is_none() && character.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match character {
            '\\' => word.extend(characters.next()),
            '"' | '\'' if quote.is_none() => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => word.push(character),
        }
    }
    words.extend(word);
    words
}
