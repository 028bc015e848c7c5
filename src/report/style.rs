//! How text is written for a terminal.

use crate::pipeline::printable;
use anstyle::AnsiColor;
use std::io::{self, Write};

pub const PLAIN: anstyle::Style = anstyle::Style::new();
pub const HEADING: anstyle::Style = PLAIN.bold();
pub const FAINT: anstyle::Style = PLAIN.dimmed();
pub const PLACE: anstyle::Style = AnsiColor::Cyan.on_default();
pub const SOURCE: anstyle::Style = AnsiColor::Yellow.on_default();
pub const RED: anstyle::Style = AnsiColor::Red.on_default();
pub const GREEN: anstyle::Style = AnsiColor::Green.on_default();
/// Removed and added.
pub const CHANGED: [anstyle::Style; 2] = [RED, GREEN];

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
    pub fn paint(&self, style: anstyle::Style, text: &[u8], out: &mut dyn Write) -> io::Result<()> {
        if !self.escape && !self.color {
            return out.write_all(text);
        }
        let style = if self.color { style } else { PLAIN };
        write!(out, "{style}")?;
        for run in text.split_inclusive(|byte| b"\t\n".contains(byte)) {
            let (run, end) =
                run.split_at(run.len() - usize::from(matches!(run.last(), Some(b'\t' | b'\n'))));
            out.write_all(printable(run).as_bytes())?;
            out.write_all(end)?;
        }
        write!(out, "{style:#}")
    }

    pub fn paint_line(
        &self,
        style: anstyle::Style,
        text: &str,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.paint(style, text.as_bytes(), out)?;
        writeln!(out)
    }
}
