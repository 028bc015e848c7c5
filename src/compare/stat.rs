//! Writes a comparison as a verdict per function.

use super::cost::CostChange;
use super::{Comparison, Only, Part, PartKind, Verdict};
use crate::pipeline::printable;
use crate::{Error, Result};
use std::io::{self, Write};

const VERDICTS: [(Verdict, &str); 6] = [
    (Verdict::Changed, "changed"),
    (Verdict::Added, "added"),
    (Verdict::Removed, "removed"),
    (Verdict::Renamed, "renamed"),
    (Verdict::Same, "same up to names"),
    (Verdict::Identical, "identical"),
];

impl Comparison {
    /// Lists every function if `all`, and else only what differs.
    pub(crate) fn write_stat(&self, all: bool, out: &mut dyn Write) -> Result<()> {
        let is_listed = |part: &&Part| {
            !part.verdict.is_same() || part.cost.is_some() || all && part.kind == PartKind::Function
        };
        self.parts
            .iter()
            .filter(is_listed)
            .try_for_each(|part| write_part(part, out))
            .map_err(Error::Output)?;
        writeln!(out, "{}", self.totals()).map_err(Error::Output)
    }

    /// The heading of a file among several.
    pub(crate) fn write_title(&self, out: &mut dyn Write) -> Result<()> {
        let [old, new] = self.names.each_ref().map(|name| printable(name.as_bytes()));
        if old == new { writeln!(out, "{new}") } else { writeln!(out, "{old} -> {new}") }
            .map_err(Error::Output)
    }

    fn totals(&self) -> String {
        let functions = || self.parts.iter().filter(|part| part.kind == PartKind::Function);
        let counted = VERDICTS.iter().map(|&(verdict, word)| {
            (functions().filter(|part| part.verdict == verdict).count(), word)
        });
        let counted: Vec<String> = counted
            .filter(|&(count, _)| count > 0)
            .map(|(count, word)| format!("{count} {word}"))
            .collect();
        let (removed, added) =
            self.parts.iter().fold((0, 0), |(r, a), part| (r + part.removed, a + part.added));
        match functions().count() {
            0 => format!("lines -{removed} +{added}"),
            1 => format!("1 function: {}; lines -{removed} +{added}", counted.join(", ")),
            count => {
                format!("{count} functions: {}; lines -{removed} +{added}", counted.join(", "))
            }
        }
    }
}

fn write_part(part: &Part, out: &mut dyn Write) -> io::Result<()> {
    let verdict = VERDICTS
        .iter()
        .find(|&&(verdict, _)| verdict == part.verdict)
        .map_or("", |&(_, word)| word);
    let count = |sign: char, lines: usize| {
        if lines == 0 { String::new() } else { format!("{sign}{lines}") }
    };
    write!(out, "{verdict:16} {:>5} {:>5}  ", count('-', part.removed), count('+', part.added))?;
    if let Some(old_name) = &part.old_name {
        write!(out, "{old_name} -> ")?;
    }
    let remark = match (part.kind, part.only) {
        (PartKind::Rest, _) if part.name.is_empty() => "(outside functions)",
        (PartKind::Rest, _) => "",
        (PartKind::Data, _) => " (data)",
        (_, Some(Only::Reordered)) => " (only reordered)",
        (_, Some(Only::Scratch)) => {
            " (only in a scratch register that a call or return might read)"
        }
        (_, Some(Only::Unconfirmed)) => " (seems the same, but the checker cannot confirm it)",
        (_, None) => "",
    };
    writeln!(out, "{}{remark}", part.name)?;
    part.folded().iter().try_for_each(|folded| writeln!(out, "    {folded}"))?;
    part.cost.iter().flat_map(CostChange::lines).try_for_each(|line| writeln!(out, "    {line}"))
}
