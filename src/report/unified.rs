//! Writes a comparison as a unified diff.

use super::rows::{facing, hunks};
use super::style::{CHANGED, HEADING, PLACE, PLAIN, SOURCE, Style};
use crate::compare::{Part, Row};
use crate::pipeline::printable;
use crate::{Comparison, Error, Result};
use std::io::{self, Write};
use std::ops::Range;

impl Comparison {
    /// Writes a unified diff with `context` lines around each change; nothing if they are the same.
    pub fn write_unified(&self, context: usize, out: &mut dyn Write) -> Result<()> {
        self.write_styled(Style { context, ..Style::default() }, out).map_err(Error::Output)
    }

    pub(crate) fn write_styled(&self, style: Style, out: &mut dyn Write) -> io::Result<()> {
        if self.is_same() {
            return Ok(());
        }
        let [old, new] = self.names.each_ref().map(|name| printable(name.as_bytes()));
        if self.is_binary {
            return writeln!(out, "Binary files {old} and {new} differ");
        }
        style.paint_line(HEADING, &format!("--- {old}"), out)?;
        style.paint_line(HEADING, &format!("+++ {new}"), out)?;
        let mut nearby: [u32; 2] = [0, 0];
        for part in self.parts() {
            nearby = [part.old_line.unwrap_or(nearby[0]), part.new_line.unwrap_or(nearby[1])];
            if part.verdict.is_same() {
                continue;
            }
            if let Some(remark) = part.remark() {
                let [old, new] = nearby;
                style.paint(PLACE, format!("@@ -{old},0 +{new},0 @@").as_bytes(), out)?;
                writeln!(out, " {}: {remark}", part.titled(&part.name))?;
            }
            write_hunks(part, &part.titled(&part.name), nearby, style, out)?;
        }
        Ok(())
    }
}

/// Each header ends with `title`. `nearby` has the lines to give for a side that lacks the part.
pub fn write_hunks(
    part: &Part,
    title: &str,
    nearby: [u32; 2],
    style: Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    // The last line of each side above the hunk, among the rows before `seen`.
    let (mut above, mut seen) = (nearby.map(|line| line.saturating_sub(1)), 0);
    for rows in hunks(&part.rows, style.context) {
        for row in &part.rows[seen..rows.start] {
            above = [0, 1].map(|side| row.lines[side].unwrap_or(above[side]));
        }
        seen = rows.start;
        style.paint(PLACE, header(part, rows.clone(), above).as_bytes(), out)?;
        writeln!(out, "{}{title}", if title.is_empty() { "" } else { " " })?;
        let mut done = rows.start;
        for (row, text) in part.sources_in(&rows) {
            write_rows(&part.rows[done..*row], style, out)?;
            style.paint_line(SOURCE, &format!(" {text}"), out)?;
            done = *row;
        }
        write_rows(&part.rows[done..rows.end], style, out)?;
    }
    Ok(())
}

/// The numbers are those of the input; the counts are those of the lines shown.
fn header(part: &Part, rows: Range<usize>, above: [u32; 2]) -> String {
    // Lines of source are shown as context.
    let sources = part.sources_in(&rows).len();
    let [old, new] = [0, 1].map(|side| {
        let mut shown = part.rows[rows.clone()].iter().filter_map(|row| row.lines[side]);
        match shown.next() {
            Some(first) => format!("{first},{}", shown.count() + 1 + sources),
            None => format!("{},{sources}", above[side]),
        }
    });
    format!("@@ -{old} +{new} @@")
}

fn write_rows(rows: &[Row], style: Style, out: &mut dyn Write) -> io::Result<()> {
    let mut marks = vec![Vec::new(); rows.len()];
    for line in facing(rows, 0..if style.color { rows.len() } else { 0 }) {
        for (side, row) in line.rows.into_iter().enumerate() {
            row.into_iter().for_each(|row| marks[row] = line.changed_words(rows, side));
        }
    }
    for (row, marks) in rows.iter().zip(marks) {
        let Some(side) = row.side() else {
            style.paint(PLAIN, &[b" ", &*row.text, b"\n"].concat(), out)?;
            continue;
        };
        let mut done = 0;
        style.paint(CHANGED[side], &b"-+"[side..=side], out)?;
        for marked in marks {
            style.paint(CHANGED[side], &row.text[done..marked.start], out)?;
            style.paint(CHANGED[side].invert(), &row.text[marked.clone()], out)?;
            done = marked.end;
        }
        style.paint(CHANGED[side], &row.text[done..], out)?;
        writeln!(out)?;
    }
    Ok(())
}
