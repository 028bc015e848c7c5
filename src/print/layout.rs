//! Other arrangements of a fragment's lines: beside the input's, or on the same numbers.

use super::{Printed, PrintedLine};
use crate::ir::Span;

const EXPLAIN_COLUMN: usize = 60;
const TAB_WIDTH: usize = 8;

/// Adds to each line, as a comment, the line of `source` that it came from.
pub fn explain(printed: &mut Printed, source: &[u8], first_line: u32, comment_sign: &str) {
    let originals: Vec<&[u8]> = source.split(|&byte| byte == b'\n').collect();
    let (mut text, mut lines): (Vec<u8>, Vec<PrintedLine>) = (Vec::new(), Vec::new());
    let mut last_section = printed.last_section;
    for (index, line) in printed.lines.iter().enumerate() {
        let (canonical, start) = (printed.line(index), text.len());
        text.extend_from_slice(canonical);
        if let Some(section) = &mut last_section
            && printed
                .last_section
                .is_some_and(|old| old.end > 0 && old.start as usize == printed.line_start(index))
        {
            *section = Span::new(start, text.len());
        }
        let original = originals.get(line.source_line.saturating_sub(first_line) as usize);
        let fields = || {
            original
                .into_iter()
                .flat_map(|line| line.split(u8::is_ascii_whitespace))
                .filter(|f| !f.is_empty())
        };
        let is_same =
            fields().flatten().eq(canonical.iter().filter(|byte| !byte.is_ascii_whitespace()));
        let is_repeated = index > 0 && printed.lines[index - 1].source_line == line.source_line;
        if !(is_same || is_repeated || index == 0 && printed.starts_with_section) {
            let width = canonical.len()
                + canonical.iter().take_while(|&&byte| byte == b'\t').count() * (TAB_WIDTH - 1);
            text.resize(text.len() + EXPLAIN_COLUMN.saturating_sub(width).max(2), b' ');
            text.extend_from_slice(format!("{comment_sign} {}:", line.source_line).as_bytes());
            fields().for_each(|field| text.extend([&b" "[..], field].concat()));
        }
        text.push(b'\n');
        lines.push(PrintedLine { end: text.len() as u32, ..*line });
    }
    (printed.text, printed.lines, printed.last_section) = (text, lines, last_section);
}

/// Appends the lines so that each has the number it had in the input. `current` is the number of
/// the line that the output is on, which is left without its newline, and whether that has text.
pub fn keep_lines(
    printed: &Printed,
    separator: &str,
    current: &mut (u32, bool),
    out: &mut Vec<u8>,
) {
    for (index, line) in printed.lines.iter().enumerate() {
        let mut text = printed.line(index);
        if line.source_line > current.0 {
            out.resize(out.len() + (line.source_line - current.0) as usize, b'\n');
        } else if current.1 {
            let is_parted =
                index > 0 && matches!(printed.line(index - 1).last(), Some(b':' | b';' | b'{'));
            if !is_parted {
                // Only a semicolon is written right behind its statement.
                out.extend((separator != ";").then_some(b' '));
                out.extend_from_slice(separator.as_bytes());
            }
            out.push(b' ');
            text = text.trim_ascii_start();
        }
        out.extend_from_slice(text);
        *current = (line.source_line.max(current.0), true);
    }
}
