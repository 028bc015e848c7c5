//! Writes a comparison in two columns, for a terminal. What is too long for its column is wrapped,
//! since the change may be at its end.

use super::rows::{Facing, Piece, facing, hunks};
use super::style::{CHANGED, FAINT, HEADING, PLACE, PLAIN, SOURCE, Style};
use crate::Comparison;
use crate::compare::Part;
use crate::pipeline::printable;
use std::io::{self, Write};
use unicode_width::UnicodeWidthChar;

const GUTTER_WIDTH: usize = 3;
const MIN_TEXT_WIDTH: usize = 8;

/// One line of one column: its text by style, and how wide that is.
#[derive(Default)]
struct Cell {
    spans: Vec<(anstyle::Style, String)>,
    width: usize,
}

struct Columns<'a> {
    style: Style,
    number_width: usize,
    text_width: usize,
    out: &'a mut dyn Write,
}

impl Comparison {
    pub(crate) fn write_side_by_side(
        &self,
        style: Style,
        width: usize,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        if self.is_same() || self.is_binary {
            return self.write_styled(style, out);
        }
        let parts = self.parts().iter().filter(|part| !part.verdict.is_same());
        let last = parts.clone().flat_map(|part| &part.rows).flat_map(|row| row.lines).max();
        let number_width = last.flatten().unwrap_or(0).to_string().len();
        let text_width = (width.saturating_sub(GUTTER_WIDTH) / 2).saturating_sub(number_width + 1);
        let text_width = text_width.max(MIN_TEXT_WIDTH);
        let mut columns = Columns { style, number_width, text_width, out };
        let names = self.names.each_ref().map(|name| printable(name.as_bytes()));
        columns.line([None; 2], names.map(|name| vec![(HEADING, name)]), ' ')?;
        parts.into_iter().try_for_each(|part| columns.part(part))
    }
}

impl Columns<'_> {
    fn part(&mut self, part: &Part) -> io::Result<()> {
        let name = if part.name.is_empty() { "(outside functions)" } else { &part.name };
        let remark = part.remark().map(|remark| format!(": {remark}")).unwrap_or_default();
        writeln!(self.out)?;
        self.across(PLACE, part.titled(name) + &remark)?;
        for (index, rows) in hunks(&part.rows, self.style.context).into_iter().enumerate() {
            if index > 0 {
                self.across(FAINT, format!("{:>1$}", "...", self.number_width))?;
            }
            let mut sources = part.sources_in(&rows).iter().peekable();
            for line in facing(&part.rows, rows) {
                let last = line.rows.into_iter().max().flatten();
                while let Some((_, text)) = sources.next_if(|(row, _)| Some(*row) <= last) {
                    self.across(
                        SOURCE,
                        format!("{:1$}   {2}", "", self.number_width, text.trim()),
                    )?;
                }
                self.rows(part, line)?;
            }
        }
        Ok(())
    }

    /// The gutter has the signs of `diff -y`.
    fn rows(&mut self, part: &Part, line: Facing) -> io::Result<()> {
        let sign = match line.rows {
            _ if line.is_common() => ' ',
            [_, None] => '<',
            [None, _] => '>',
            _ => '|',
        };
        let texts = [0, 1].map(|side| {
            let style = if line.is_common() { PLAIN } else { CHANGED[side] };
            let styled =
                |piece: Piece| (if piece.is_changed { style.invert() } else { style }, piece.text);
            line.pieces(&part.rows, side).into_iter().map(styled).collect()
        });
        self.line([0, 1].map(|side| part.rows[line.rows[side]?].lines[side]), texts, sign)
    }

    fn line(
        &mut self,
        mut numbers: [Option<u32>; 2],
        texts: [Vec<(anstyle::Style, String)>; 2],
        sign: char,
    ) -> io::Result<()> {
        let [left, right] = texts.map(|text| wrapped(text, self.text_width));
        for at in 0..left.len().max(right.len()) {
            let taken = self.cell(numbers[0].take(), left.get(at))?;
            let ends = right.get(at).is_none();
            let gap = self.number_width + 1 + self.text_width
                - taken.min(self.number_width + 1 + self.text_width);
            if !ends || sign != ' ' {
                write!(self.out, "{:gap$} {sign}{}", "", if ends { "" } else { " " })?;
            }
            self.cell(numbers[1].take(), right.get(at))?;
            writeln!(self.out)?;
        }
        Ok(())
    }

    /// Gives the width that it has taken.
    fn cell(&mut self, number: Option<u32>, cell: Option<&Cell>) -> io::Result<usize> {
        let Some(cell) = cell else { return Ok(0) };
        let number = number.map(|number| number.to_string()).unwrap_or_default();
        let number = format!("{number:>0$} ", self.number_width);
        self.style.paint(FAINT, number.as_bytes(), self.out)?;
        for (style, text) in &cell.spans {
            self.style.paint(*style, text.as_bytes(), self.out)?;
        }
        Ok(number.len() + cell.width)
    }

    /// A text over both columns.
    fn across(&mut self, style: anstyle::Style, text: String) -> io::Result<()> {
        let width = 2 * (self.number_width + 1 + self.text_width) + GUTTER_WIDTH;
        let cells = wrapped(vec![(style, text)], width);
        let mut lines = cells.iter().flat_map(|cell| &cell.spans);
        lines.try_for_each(|(_, line)| self.style.paint_line(style, line, self.out))
    }
}

fn wrapped(spans: Vec<(anstyle::Style, String)>, width: usize) -> Vec<Cell> {
    let mut cells: Vec<Cell> = Vec::new();
    for (style, letter) in spans.iter().flat_map(|(style, text)| text.chars().map(|c| (*style, c)))
    {
        let own = letter.width().unwrap_or(0);
        let mut cell = cells.pop_if(|cell| cell.width + own <= width).unwrap_or_default();
        cell.width += own;
        match cell.spans.last_mut() {
            Some((last, text)) if *last == style => text.push(letter),
            _ => cell.spans.push((style, letter.into())),
        }
        cells.push(cell);
    }
    // An empty line still has its number.
    if cells.is_empty() && !spans.is_empty() {
        cells.push(Cell::default());
    }
    cells
}
