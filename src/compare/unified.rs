//! Writes a comparison as a unified diff.

use super::part::{Part, Row};
use super::{Comparison, align};
use crate::pipeline::printable;
use crate::{Error, Result};
use anstyle::AnsiColor;
use std::io::{self, Write};
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64;

const FILE: anstyle::Style = anstyle::Style::new().bold();
const PLACE: anstyle::Style = AnsiColor::Cyan.on_default();
const SOURCE: anstyle::Style = AnsiColor::Yellow.on_default();
/// Removed and added.
const CHANGED: [anstyle::Style; 2] = [AnsiColor::Red.on_default(), AnsiColor::Green.on_default()];
/// Longer lines are coloured as a whole.
const MAX_MARKED_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub context: usize,
    pub color: bool,
    /// For a terminal: control characters in the input are spelled out.
    pub escape: bool,
}

impl Default for Style {
    fn default() -> Self {
        Style { context: 3, color: false, escape: false }
    }
}

impl Style {
    fn paint(&self, style: anstyle::Style, text: &[u8], out: &mut dyn Write) -> io::Result<()> {
        let style = if self.color { style } else { anstyle::Style::new() };
        write!(out, "{style}")?;
        if self.escape || self.color {
            for run in text.split_inclusive(|byte| b"\t\n".contains(byte)) {
                let (run, end) = run
                    .split_at(run.len() - usize::from(matches!(run.last(), Some(b'\t' | b'\n'))));
                out.write_all(printable(run).as_bytes())?;
                out.write_all(end)?;
            }
        } else {
            out.write_all(text)?;
        }
        write!(out, "{style:#}")
    }
}

impl Comparison {
    pub(crate) fn write_styled(&self, style: Style, out: &mut dyn Write) -> Result<()> {
        if self.is_same() {
            return Ok(());
        }
        let [old, new] = self.names.each_ref().map(|name| printable(name.as_bytes()));
        let mut write = || {
            if self.is_binary {
                return writeln!(out, "Binary files {old} and {new} differ");
            }
            for header in [format!("--- {old}"), format!("+++ {new}")] {
                style.paint(FILE, header.as_bytes(), out)?;
                writeln!(out)?;
            }
            let mut last_seen: [u32; 2] = [0, 0];
            for part in &self.parts {
                last_seen =
                    [part.old_line.unwrap_or(last_seen[0]), part.new_line.unwrap_or(last_seen[1])];
                if let Some(remark) = part.remark().filter(|_| !part.verdict.is_same()) {
                    let [old, new] = last_seen;
                    style.paint(PLACE, format!("@@ -{old},0 +{new},0 @@").as_bytes(), out)?;
                    writeln!(out, " {}: {remark}", part.name)?;
                }
                for rows in
                    hunks(&part.rows, style.context).into_iter().filter(|_| !part.verdict.is_same())
                {
                    write_header(part, rows.clone(), last_seen, style, out)?;
                    let mut done = rows.start;
                    for (row, text) in part.sources_in(&rows) {
                        write_rows(&part.rows[done..*row], style, out)?;
                        style.paint(SOURCE, format!(" {text}").as_bytes(), out)?;
                        writeln!(out)?;
                        done = *row;
                    }
                    write_rows(&part.rows[done..rows.end], style, out)?;
                }
            }
            Ok(())
        };
        write().map_err(Error::Output)
    }
}

impl Part {
    fn sources_in(&self, rows: &Range<usize>) -> &[(usize, String)] {
        let before = |end: usize| self.sources.partition_point(|&(row, _)| row < end);
        &self.sources[before(rows.start)..before(rows.end)]
    }
}

impl Row {
    /// The one side that has it.
    pub(super) fn side(&self) -> Option<usize> {
        self.lines.iter().position(Option::is_none).map(|missing| 1 - missing)
    }
}

fn hunks(rows: &[Row], context: usize) -> Vec<Range<usize>> {
    let mut hunks: Vec<Range<usize>> = Vec::new();
    for at in (0..rows.len()).filter(|&at| rows[at].side().is_some()) {
        let around = at.saturating_sub(context)
            ..rows.len().min(at.saturating_add(context).saturating_add(1));
        match hunks.last_mut() {
            Some(last) if last.end >= around.start => last.end = around.end,
            _ => hunks.push(around),
        }
    }
    hunks
}

/// The numbers are those of the input; the counts are those of the lines shown.
fn write_header(
    part: &Part,
    rows: Range<usize>,
    nearby: [u32; 2],
    style: Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    // Lines of source are shown as context.
    let sources = part.sources_in(&rows).len();
    let [old, new] = [0, 1].map(|side| {
        let mut shown = part.rows[rows.clone()].iter().filter_map(|row| row.lines[side]);
        let above = || part.rows[..rows.start].iter().rev().find_map(|row| row.lines[side]);
        match shown.next() {
            Some(first) => format!("{first},{}", shown.count() + 1 + sources),
            None => format!("{},{sources}", above().unwrap_or(nearby[side].saturating_sub(1))),
        }
    });
    style.paint(PLACE, format!("@@ -{old} +{new} @@").as_bytes(), out)?;
    writeln!(out, "{}{}", if part.name.is_empty() { "" } else { " " }, part.name)
}

fn write_rows(rows: &[Row], style: Style, out: &mut dyn Write) -> io::Result<()> {
    for run in rows.chunk_by(|a, b| a.side().is_some() == b.side().is_some()) {
        let twins = if style.color { twins(run) } else { vec![None; run.len()] };
        for (row, twin) in run.iter().zip(twins) {
            let Some(side) = row.side() else {
                style.paint(anstyle::Style::new(), &[b" ", &*row.text, b"\n"].concat(), out)?;
                continue;
            };
            let mut done = 0;
            style.paint(CHANGED[side], &b"-+"[side..=side], out)?;
            for marked in
                twin.map_or(Vec::new(), |twin| differing_words(&row.text, &run[twin].text))
            {
                style.paint(CHANGED[side], &row.text[done..marked.start], out)?;
                style.paint(CHANGED[side].invert(), &row.text[marked.clone()], out)?;
                done = marked.end;
            }
            style.paint(CHANGED[side], &row.text[done..], out)?;
            writeln!(out)?;
        }
    }
    Ok(())
}

/// For each row of a run, the row of the other side that starts with the same word.
fn twins(run: &[Row]) -> Vec<Option<usize>> {
    let removed = run.iter().take_while(|row| row.side() == Some(0)).count();
    let first_word = |row: &Row| {
        xxh3_64(row.text.trim_ascii().split(u8::is_ascii_whitespace).next().unwrap_or_default())
    };
    let words: Vec<u64> = run.iter().map(first_word).collect();
    let hunks = if (removed, run.len()) == (1, 2) {
        Vec::new()
    } else {
        align::hunks(&words[..removed], &words[removed..])
    };
    let mut twins = vec![None; run.len()];
    for (old, new) in align::common(&hunks, removed) {
        (twins[old], twins[removed + new]) = (Some(removed + new), Some(old));
    }
    twins
}

/// The stretches of `text` that `other` does not have.
fn differing_words(text: &[u8], other: &[u8]) -> Vec<Range<usize>> {
    if text.len().max(other.len()) > MAX_MARKED_BYTES {
        return Vec::new();
    }
    let is_word =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_%$.'@#".contains(byte) || !byte.is_ascii();
    let words =
        |text| <[u8]>::chunk_by(text, |a, b| is_word(a) && is_word(b) || *a == b' ' && *b == b' ');
    let hashes = |text| words(text).map(|word| xxh3_64(word.trim_ascii())).collect::<Vec<u64>>();
    let offset = |count: usize| words(text).take(count).map(<[u8]>::len).sum::<usize>();
    let hunks = align::hunks(&hashes(text), &hashes(other));
    hunks
        .into_iter()
        .filter(|(own, _)| !own.is_empty())
        .map(|(own, _)| offset(own.start)..offset(own.end))
        .collect()
}
