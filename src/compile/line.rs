//! A command line as somebody wrote it, taken apart without a shell.
//!
//! `cd build && LANG=C ccache gcc -O2 x.c` has a folder, an environment, a program and arguments.
//! Each is optional: `-O2` is a line too.

use std::path::{Path, PathBuf};

use super::language::Language;
use crate::error::compile::{CompileError, Result};

/// Programs that only start the compiler. They are left out, and so write to no cache.
const LAUNCHERS: [&str; 6] = ["env", "ccache", "sccache", "buildcache", "distcc", "icecc"];

const SHELL_OPERATORS: [&str; 9] = ["&&", "||", "|", ";", "&", "<", ">", ">>", "2>&1"];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Line {
    pub directory: Option<PathBuf>,
    pub environment: Vec<(String, String)>,
    pub program: Option<String>,
    pub arguments: Vec<String>,
}

impl Line {
    /// A line in one string, with a shell's quotes but none of its expansions.
    pub fn parse(text: &str) -> Result<Self> {
        let unclosed = || CompileError::Usage(format!("a quote is not closed in: {text}"));
        Self::from_split(&shlex::split(text).ok_or_else(unclosed)?)
    }

    /// A line that is split already. A single word may hold a whole line.
    pub fn from_words(words: &[String]) -> Result<Self> {
        match words {
            [text] if !Path::new(text).is_file() => Self::parse(text),
            _ => Self::from_split(words),
        }
    }

    /// The same line, started in `directory`.
    pub(super) fn within(self, directory: &Path) -> Self {
        Line { directory: Some(directory.join(self.directory.unwrap_or_default())), ..self }
    }

    fn from_split(mut words: &[String]) -> Result<Self> {
        let mut line = Line::default();
        if let [cd, directory, and, rest @ ..] = words
            && cd == "cd"
            && and == "&&"
        {
            line.directory = Some(directory.into());
            words = rest;
        }
        if let Some(operator) = words.iter().find(|word| SHELL_OPERATORS.contains(&word.as_str())) {
            let reason = "which needs a shell: give the compiler's part alone";
            return Err(CompileError::Usage(format!("the command has `{operator}`, {reason}")));
        }
        while let [first, rest @ ..] = words
            && line.program.is_none()
            && !is_argument(first)
        {
            if let Some((name, value)) = assignment(first) {
                line.environment.push((name.to_owned(), value.to_owned()));
            } else if !LAUNCHERS.contains(&program_name(first)) {
                line.program = Some(first.clone());
            }
            words = rest;
        }
        line.arguments = words.to_vec();
        Ok(line)
    }
}

/// `gcc` for `/usr/bin/gcc` and `gcc.exe`.
pub(super) fn program_name(program: &str) -> &str {
    let name = program.rsplit(std::path::is_separator).next().unwrap_or(program);
    name.strip_suffix(".exe").unwrap_or(name)
}

fn is_argument(word: &str) -> bool {
    word.starts_with(['-', '@'])
        || (assignment(word).is_none() && Language::of(Path::new(word)).is_some())
}

fn assignment(word: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
    word.split_once('=').filter(|(name, _)| !name.is_empty() && is_name(name))
}
