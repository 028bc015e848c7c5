//! Writes a comparison as a verdict per function.

use crate::pipeline::printable;
use crate::{Comparison, Part, PartKind, Verdict};
use std::io::{self, Write};

/// In the order in which they are counted.
const VERDICTS: [Verdict; 6] = [
    Verdict::Changed,
    Verdict::Added,
    Verdict::Removed,
    Verdict::Renamed,
    Verdict::Same,
    Verdict::Identical,
];

impl Comparison {
    /// Lists every function if `all`, and else only what differs.
    pub(crate) fn write_stat(&self, all: bool, out: &mut dyn Write) -> io::Result<()> {
        let is_listed = |part: &&Part| {
            !part.verdict.is_same() || part.cost.is_some() || all && part.kind == PartKind::Function
        };
        self.parts().iter().filter(is_listed).try_for_each(|part| write_part(part, out))?;
        match self.equal_images {
            0 => writeln!(out, "{}", self.totals()),
            count => writeln!(out, "{}; {}", self.totals(), super::equal_images(count)),
        }
    }

    /// The heading of a file among several.
    pub(crate) fn write_title(&self, out: &mut dyn Write) -> io::Result<()> {
        let [old, new] = self.names.each_ref().map(|name| printable(name.as_bytes()));
        if old == new { writeln!(out, "{new}") } else { writeln!(out, "{old} -> {new}") }
    }

    fn totals(&self) -> String {
        let functions = || self.parts().iter().filter(|part| part.kind == PartKind::Function);
        let counted = VERDICTS.iter().map(|&verdict| {
            (functions().filter(|part| part.verdict == verdict).count(), verdict.words())
        });
        let counted: Vec<String> = counted
            .filter(|&(count, _)| count > 0)
            .map(|(count, word)| format!("{count} {word}"))
            .collect();
        let (removed, added) =
            self.parts().iter().fold((0, 0), |(r, a), part| (r + part.removed, a + part.added));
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
    let verdict = part.verdict.words();
    let count = |sign: char, lines: usize| {
        if lines == 0 { String::new() } else { format!("{sign}{lines}") }
    };
    write!(out, "{verdict:16} {:>5} {:>5}  ", count('-', part.removed), count('+', part.added))?;
    let old_name = part.old_name.as_ref().map(|name| format!("{name} -> ")).unwrap_or_default();
    let remark = match (part.kind, part.only) {
        (PartKind::Rest, _) if part.name.is_empty() => "(outside functions)".into(),
        (PartKind::Data, _) => " (data)".into(),
        (PartKind::Function, Some(only)) => format!(" ({})", only.words()),
        _ => String::new(),
    };
    writeln!(out, "{}", part.titled(&format!("{old_name}{}{remark}", part.name)))?;
    part.folded().iter().try_for_each(|folded| writeln!(out, "    {folded}"))?;
    part.cost.iter().flat_map(|cost| cost.lines()).try_for_each(|line| writeln!(out, "    {line}"))
}
