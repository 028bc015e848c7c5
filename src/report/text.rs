//! Writes the summary for a terminal.

use super::style::{FAINT, GREEN, HEADING, PLAIN, RED, Style};
use super::summary::{Summary, Trend};
use super::totals::Total;
use super::{counted, number};
use crate::pipeline::printable;
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

type Cell = (anstyle::Style, String);

pub const TOTAL_HEADINGS: [&str; 8] =
    ["", "before", "after", "change", "", "worse", "better", "worst"];

/// `top` is the length of the lists of what got worse. The other lists get half of it.
pub fn write_summary(
    summary: &Summary,
    top: usize,
    style: Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    style.paint_line(HEADING, &summary.verdict, out)?;
    if let Some([old, new]) = &summary.sides {
        style.paint_line(FAINT, &format!("{old} -> {new}"), out)?;
    }
    for (outcome, condition, met) in summary.conditions() {
        writeln!(out)?;
        let colour = if met.is_empty() { GREEN } else { RED };
        style.paint_line(colour.bold(), &format!("{outcome} {condition}"), out)?;
        let row = |&(item, figure): &(usize, &str)| {
            vec![(PLAIN, summary.items[item].title()), (PLAIN, figure.to_owned())]
        };
        write_table(met.iter().take(top).map(row).collect(), 0..0, style, out)?;
        write_rest(met.len().saturating_sub(top), style, out)?;
    }
    if summary.totals.iter().any(Total::has_moved) {
        writeln!(out)?;
        write_totals(summary, style, out)?;
    }
    for (trend, groups) in summary.lists() {
        let (shown, rest) = groups.split_at(groups.len().min(trend.length(top)));
        writeln!(out)?;
        style.paint_line(HEADING, trend.heading(), out)?;
        let row = |group: &Vec<usize>| {
            let item = &summary.items[group[0]];
            vec![(PLAIN, item.title()), (PLAIN, item.description() + &summary.alike(group))]
        };
        write_table(shown.iter().map(row).collect(), 0..0, style, out)?;
        write_rest(rest.iter().map(Vec::len).sum(), style, out)?;
    }
    for (heading, messages) in summary.messages() {
        writeln!(out)?;
        style.paint_line(HEADING, heading, out)?;
        messages.iter().try_for_each(|message| writeln!(out, "  {message}"))?;
    }
    Ok(())
}

impl Trend {
    pub(super) fn length(self, top: usize) -> usize {
        if self <= Trend::Costlier { top } else { top.div_ceil(2) }
    }
}

impl Summary<'_> {
    /// The lists of messages that are not empty, under their headings.
    pub(super) fn messages(&self) -> Vec<(&'static str, Vec<String>)> {
        let unshown = self.run.unshown.iter().map(|it| printable(it.as_bytes())).collect();
        let mut all = vec![
            ("Differences without lines", unshown),
            ("Not compared", self.not_compared.clone()),
            ("Notes", self.notes.clone()),
        ];
        all.retain(|(_, messages)| !messages.is_empty());
        all
    }

    /// The cells under [`TOTAL_HEADINGS`], but for the last.
    pub(super) fn cells(&self, total: &Total) -> [String; 7] {
        let Total { heading, sum, worse, better, .. } = total;
        let (old, new) = (number(sum.old), number(sum.new));
        let [worse, better] = [worse, better].map(|&count| number(count as u64));
        [heading.clone(), old, new, sum.change(), sum.percentage(), worse, better]
    }

    /// The figures that have moved in no function, in a line.
    pub(super) fn steady_figures(&self) -> Option<String> {
        let steady = self.totals.iter().filter(|total| !total.has_moved());
        let steady: Vec<String> =
            steady.map(|total| format!("{} {}", total.heading, number(total.sum.new))).collect();
        (!steady.is_empty()).then(|| format!("unchanged: {}", steady.join("; ")))
    }

    /// What follows the entry of a group.
    pub(super) fn alike(&self, group: &[usize]) -> String {
        match group {
            [_, other] => format!("; a like change in {}", self.items[*other].title()),
            [_, _, ..] => format!("; a like change in {}", counted(group.len() - 1, "other")),
            _ => String::new(),
        }
    }
}

fn write_totals(summary: &Summary, style: Style, out: &mut dyn Write) -> io::Result<()> {
    let mut rows = vec![TOTAL_HEADINGS.map(|heading| (FAINT, heading.to_owned())).to_vec()];
    for total in summary.totals.iter().filter(|total| total.has_moved()) {
        let trend = match total.sum.harm() {
            0.0 => PLAIN,
            ..0.0 => GREEN,
            _ => RED,
        };
        let colours = [PLAIN, PLAIN, PLAIN, trend, trend, PLAIN, PLAIN];
        let mut row: Vec<Cell> = colours.into_iter().zip(summary.cells(total)).collect();
        let worst = total.worst.as_ref();
        row.extend(
            worst.map(|(at, by)| (PLAIN, format!("{} {}", summary.items[*at].name, by.change()))),
        );
        rows.push(row);
    }
    write_table(rows, 1..7, style, out)?;
    summary
        .steady_figures()
        .map_or(Ok(()), |line| style.paint_line(FAINT, &format!("  {line}"), out))
}

/// The columns in `numbers` are set to the right.
fn write_table(
    rows: Vec<Vec<Cell>>,
    numbers: std::ops::Range<usize>,
    style: Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    let width =
        |column| rows.iter().filter_map(|row| row.get(column)).map(|it: &Cell| it.1.width()).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    for row in &rows {
        for (column, (colour, text)) in row.iter().enumerate() {
            let gap = widths[column] - text.width();
            let (before, after) = match numbers.contains(&column) {
                true => (gap, 0),
                false => (0, if column + 1 < row.len() { gap } else { 0 }),
            };
            write!(out, "  {:before$}", "")?;
            style.paint(*colour, text.as_bytes(), out)?;
            write!(out, "{:after$}", "")?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn write_rest(count: usize, style: Style, out: &mut dyn Write) -> io::Result<()> {
    match count {
        0 => Ok(()),
        _ => style.paint_line(FAINT, &format!("  and {} more", number(count as u64)), out),
    }
}
