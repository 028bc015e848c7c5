//! What a run did not understand.

use crate::ir::{Fallback, Function, Refusal};
use crate::syntax::Fragment;
use crate::{Error, Result};
use std::collections::BTreeMap;

/// What was recognised in one input, and what was left as written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// With its variants, as in `x86+intel`. `None` if the input passed through.
    pub dialect: Option<String>,
    /// Why the whole input passed through, unless it was empty or canonical already.
    pub passed_through: Option<String>,
    /// What a disassembler's listing lacks, so that a change may not show.
    pub listing_warning: Option<String>,
    /// How many instructions there were.
    pub instructions: u64,
    /// The mnemonics that the rules do not know, with how often each occurs.
    pub unknown_instructions: BTreeMap<String, u64>,
    /// For each function that keeps its registers: its line, its name, and the reason.
    pub functions_as_written: Vec<(u32, String, String)>,
}

/// What one fragment adds to the `Report`.
pub struct Findings {
    pub instructions: u64,
    pub unknown: Vec<String>,
    pub fallback: Option<Fallback>,
}

impl Findings {
    pub fn new(function: &Function, fallback: Option<Fallback>) -> Self {
        let unknown = function.insts.iter().filter(|inst| inst.is_unknown());
        let statements = unknown.filter_map(|inst| function.statement_of(inst));
        Findings {
            instructions: function.insts.iter().filter(|inst| inst.statement.is_some()).count()
                as u64,
            unknown: statements.map(|statement| printable(function.head(statement))).collect(),
            fallback: fallback.filter(|&why| why != Fallback::NoCode),
        }
    }
}

/// Input text made safe for a message: control characters are escaped.
pub(crate) fn printable(text: &[u8]) -> String {
    let escape =
        |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    match String::from_utf8_lossy(text) {
        clean if !clean.contains(char::is_control) => clean.into_owned(),
        other => other.chars().map(escape).collect(),
    }
}

impl Report {
    pub(crate) fn passed_through(refusal: &Refusal) -> Self {
        Report { passed_through: Some(refusal.to_string()), ..Report::default() }
    }

    pub(super) fn add(&mut self, fragment: &Fragment, findings: Findings) {
        self.instructions += findings.instructions;
        for mnemonic in findings.unknown {
            *self.unknown_instructions.entry(mnemonic).or_default() += 1;
        }
        let name =
            || if fragment.name.is_empty() { "code".to_owned() } else { printable(&fragment.name) };
        self.functions_as_written
            .extend(findings.fallback.map(|why| (fragment.line, name(), why.to_string())));
    }

    /// The one line that a user should see even without asking, if any.
    pub fn warning(&self) -> Option<String> {
        let as_written =
            self.functions_as_written.split_first().map(|((line, name, reason), others)| {
                let others = match others.len() {
                    0 => String::new(),
                    count => format!(" (and {count} more; see --verbose)"),
                };
                format!("{name} on line {line} keeps its registers: {reason}{others}")
            });
        self.passed_through
            .as_ref()
            .map(|reason| format!("left as written: {reason}"))
            .or(self.listing_warning.clone())
            .or(as_written)
    }

    /// All there is to say, a line each.
    pub fn details(&self) -> Vec<String> {
        let unknown: u64 = self.unknown_instructions.values().sum();
        let summary = |dialect: &String| {
            format!("{dialect}, {} instructions, {unknown} unknown", self.instructions)
        };
        let mut lines: Vec<String> = self.dialect.iter().map(summary).collect();
        lines.extend(self.passed_through.iter().map(|reason| format!("left as written: {reason}")));
        lines.extend(self.listing_warning.clone());
        lines.extend(
            self.unknown_instructions
                .iter()
                .map(|(name, count)| format!("unknown instruction {name} ({count})")),
        );
        let as_written = |(line, name, reason): &(u32, String, String)| {
            format!("{name} on line {line} keeps its registers: {reason}")
        };
        lines.extend(self.functions_as_written.iter().map(as_written));
        lines
    }

    /// For `--strict`: fails if anything was left as written.
    pub(crate) fn require_understood(&self, name: &str) -> Result<()> {
        let unknown = self
            .unknown_instructions
            .keys()
            .next()
            .map(|mnemonic| format!("unknown instruction {mnemonic}"));
        match self.passed_through.clone().or_else(|| self.warning()).or(unknown) {
            Some(reason) => Err(Error::NotUnderstood { name: name.to_owned(), reason }),
            None => Ok(()),
        }
    }
}
