//! A command line as somebody wrote it, taken apart without a shell.
//!
//! `cd build && LANG=C ccache gcc -O2 x.c` has a folder, an environment, a program and arguments.
//! Each is optional: `-O2` is a line too.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::language::Language;
use crate::error::compile::{CompileError, Result};

/// Programs that only start the compiler. They are left out, and so write to no cache.
const LAUNCHERS: [&str; 5] = ["ccache", "sccache", "buildcache", "distcc", "icecc"];

const SHELL_OPERATORS: [&str; 9] = ["&&", "||", "|", ";", "&", "<", ">", ">>", "2>&1"];

/// Variables to set in order, or without a value to remove.
pub(super) type Variables = Vec<(String, Option<String>)>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Line {
    pub directory: Option<PathBuf>,
    pub environment: Variables,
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
                line.environment.push((name.to_owned(), Some(value.to_owned())));
            } else if program_name(first) == "env" {
                words = line.after_env_options(rest)?;
                continue;
            } else if !LAUNCHERS.contains(&program_name(first)) {
                line.program = Some(first.clone());
            }
            words = rest;
        }
        line.arguments = words.to_vec();
        Ok(line)
    }

    /// Takes the options of env(1) from the start of `words`.
    fn after_env_options<'w>(&mut self, mut words: &'w [String]) -> Result<&'w [String]> {
        loop {
            let (name, rest) = match words {
                [option, rest @ ..] if option == "--" => return Ok(rest),
                [option, name, rest @ ..] if option == "-u" || option == "--unset" => {
                    (&**name, rest)
                }
                [option, rest @ ..] if option.starts_with('-') => {
                    let name = option.strip_prefix("--unset=").or(option.strip_prefix("-u"));
                    let unknown =
                        || CompileError::Usage(format!("env {option}: only -u is understood"));
                    (name.filter(|name| !name.is_empty()).ok_or_else(unknown)?, rest)
                }
                _ => return Ok(words),
            };
            self.environment.push((name.to_owned(), None));
            words = rest;
        }
    }
}

pub(super) fn set_variables(command: &mut Command, variables: &Variables) {
    for (name, value) in variables {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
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
