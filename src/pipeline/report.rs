//! What a run did not understand.

use crate::analysis::Shortfall;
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
    /// For each analysis that gave up on a function: its line, its name, and what it lacks.
    pub shortfalls: Vec<(u32, String, String)>,
}

/// What one fragment adds to the `Report`.
#[derive(Default)]
pub struct Findings {
    pub instructions: u64,
    pub unknown: Vec<String>,
    pub fallback: Option<Fallback>,
    pub shortfalls: Vec<Shortfall>,
}

impl Findings {
    pub fn new(function: &Function, fallback: Option<Fallback>) -> Self {
        let fallback = fallback.filter(|&why| why != Fallback::NoCode);
        let mut findings = Findings { fallback, ..Findings::default() };
        for inst in &function.insts {
            findings.instructions += u64::from(inst.statement.is_some());
            if inst.is_unknown() {
                let head = function.statement_of(inst).map(|statement| function.head(statement));
                findings.unknown.extend(head.map(printable));
            }
        }
        findings
    }
}

/// Input text made safe for a message: control characters are escaped, and so are those that
/// turn the direction of writing.
pub(crate) fn printable(text: &[u8]) -> String {
    let is_control =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let escape =
        |c: char| if is_control(c) { c.escape_default().to_string() } else { c.to_string() };
    match String::from_utf8_lossy(text) {
        clean if !clean.contains(is_control) => clean.into_owned(),
        other => other.chars().map(escape).collect(),
    }
}

fn entry(fragment: &Fragment, what: impl ToString) -> (u32, String, String) {
    let name = if fragment.name.is_empty() { "code".to_owned() } else { printable(&fragment.name) };
    (fragment.line, name, what.to_string())
}

fn first_of(mut lines: impl ExactSizeIterator<Item = String>) -> Option<String> {
    let first = lines.next()?;
    Some(match lines.len() {
        0 => first,
        count => format!("{first} (and {count} more; see --verbose)"),
    })
}

impl Report {
    pub(crate) fn passed_through(refusal: &Refusal) -> Self {
        Report { passed_through: Some(refusal.to_string()), ..Report::default() }
    }

    /// Adds the report on a further text of the same input.
    pub(crate) fn append(&mut self, other: Report) {
        self.dialect = self.dialect.take().or(other.dialect);
        self.passed_through = self.passed_through.take().or(other.passed_through);
        self.listing_warning = self.listing_warning.take().or(other.listing_warning);
        self.instructions += other.instructions;
        for (mnemonic, count) in other.unknown_instructions {
            *self.unknown_instructions.entry(mnemonic).or_default() += count;
        }
        self.functions_as_written.extend(other.functions_as_written);
        self.shortfalls.extend(other.shortfalls);
    }

    pub(super) fn add(&mut self, fragment: &Fragment, findings: Findings) {
        self.instructions += findings.instructions;
        for mnemonic in findings.unknown {
            *self.unknown_instructions.entry(mnemonic).or_default() += 1;
        }
        let as_written = findings.fallback.map(|why| entry(fragment, why));
        self.functions_as_written.extend(as_written);
        self.add_shortfalls(fragment, &findings.shortfalls);
    }

    pub(super) fn add_shortfalls(&mut self, fragment: &Fragment, shortfalls: &[Shortfall]) {
        self.shortfalls.extend(shortfalls.iter().map(|lack| entry(fragment, lack)));
    }

    /// The one line that a user should see even without asking, if any.
    pub fn warning(&self) -> Option<String> {
        self.not_understood().or_else(|| first_of(self.shortfall_lines()))
    }

    fn not_understood(&self) -> Option<String> {
        self.passed_through
            .as_ref()
            .map(|reason| format!("left as written: {reason}"))
            .or(self.listing_warning.clone())
            .or_else(|| first_of(self.as_written_lines()))
    }

    fn as_written_lines(&self) -> impl ExactSizeIterator<Item = String> {
        self.functions_as_written.iter().map(|(line, name, reason)| {
            format!("{name} on line {line} keeps its registers: {reason}")
        })
    }

    fn shortfall_lines(&self) -> impl ExactSizeIterator<Item = String> {
        self.shortfalls.iter().map(|(line, name, lack)| format!("{name} on line {line} {lack}"))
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
        lines.extend(self.as_written_lines().chain(self.shortfall_lines()));
        lines
    }

    /// For `--strict`: fails if anything was left as written.
    pub(crate) fn require_understood(&self, name: &str) -> Result<()> {
        let unknown = self
            .unknown_instructions
            .keys()
            .next()
            .map(|mnemonic| format!("unknown instruction {mnemonic}"));
        match self.passed_through.clone().or_else(|| self.not_understood()).or(unknown) {
            Some(reason) => Err(Error::NotUnderstood { name: name.to_owned(), reason }),
            None => Ok(()),
        }
    }
}
