//! Groups a compiler's words into options with their values, and operands.

use super::product::Stage;
use super::response::Response;
use crate::error::compile::{CompileError, Result};

/// How one family of compilers spells its options.
///
/// The lists are names separated by white space. A final `*` stands for any ending.
pub(super) struct Syntax {
    /// Options whose value is the next word, unless `=` joins it.
    pub valued: &'static str,
    /// Options whose value is the next word, or follows at once as in `-ofile`.
    pub joinable: &'static str,
    /// Options that choose the kind of output, or write a file.
    pub dropped: &'static str,
    /// Options that act only after the assembly is written, whether dropped or not.
    pub late: &'static [(Stage, &'static str)],
    pub response: Response,
}

pub(super) struct Argument {
    /// The option without its value. Empty for an operand.
    pub name: String,
    pub value: String,
    /// As written.
    pub words: Vec<String>,
}

impl Argument {
    pub fn is(&self, names: &str) -> bool {
        listed(names, &self.name)
    }

    pub fn is_operand(&self) -> bool {
        self.name.is_empty()
    }
}

impl Syntax {
    pub fn late_stage(&self, option: &Argument) -> Option<Stage> {
        self.late.iter().find(|(_, names)| option.is(names)).map(|&(stage, _)| stage)
    }

    pub fn scan(&self, words: &[String]) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            let mut words = vec![word.clone()];
            let joined = |name| Some((name, word.strip_prefix(name)?));
            let (name, value) = if word == "-" || !word.starts_with('-') {
                ("", word.as_str())
            } else if listed(self.valued, word) || listed(self.joinable, word) {
                let lacking = || CompileError::Usage(format!("{word} lacks its value"));
                let value = rest.next().ok_or_else(lacking)?;
                words.push(value.clone());
                (word.as_str(), value.as_str())
            } else {
                let joined = self.joinable.split_whitespace().find_map(joined);
                joined.or_else(|| word.split_once('=')).unwrap_or((word, ""))
            };
            arguments.push(Argument { name: name.to_owned(), value: value.to_owned(), words });
        }
        Ok(arguments)
    }
}

pub(super) fn listed(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|entry| match entry.strip_suffix('*') {
        Some(prefix) => name.starts_with(prefix),
        None => entry == name,
    })
}
