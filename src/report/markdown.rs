//! Writes the summary and collapsed diffs as GitHub's Markdown, within a limit of size.
//!
//! Text from the input stands only in code spans, fenced blocks and escaped HTML, so that it can
//! neither be markup nor mention anybody. Sizes are in bytes, which are never fewer than characters.

use super::html::escaped;
use super::style::Style;
use super::summary::Summary;
use super::text::TOTAL_HEADINGS;
use super::totals::Total;
use super::unified::write_hunks;
use super::{counted, number};
use std::io::{self, Write};

/// By this a workflow finds its earlier comment.
const MARKER: &str = "<!-- asmcanon -->\n";
/// The verdict and the footer always fit in this.
pub const MIN_MARKDOWN_CHARS: usize = 2000;
/// Where not all fits, a diff or a list of messages is cut to this, so that more of them do.
const CUT_LINES: usize = 60;
const CUT_LINE_BYTES: usize = 240;
/// For what the footer says around the command.
const FOOTER_BYTES: usize = 300;

/// Blocks of Markdown, each of which is taken whole or not at all.
struct Page {
    text: String,
    room: usize,
    /// Whether long blocks are cut.
    is_tight: bool,
    cut_blocks: usize,
    lost_sections: usize,
    lost_diffs: usize,
}

/// `top` is as for the summary.
pub fn write_markdown(
    summary: &Summary,
    top: usize,
    context: usize,
    limit: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let command = fenced("sh", &shortened(&summary.run.command, limit / 8));
    let room = limit.saturating_sub(command.len() + FOOTER_BYTES);
    let mut page = Page::new(summary, top, context, room, false)?;
    if page.lost_sections + page.lost_diffs > 0 {
        page = Page::new(summary, top, context, room, true)?;
    }
    let losses = [
        (page.lost_sections, "section", "left out"),
        (page.lost_diffs, "diff", "left out"),
        (page.cut_blocks, "block", "shortened"),
    ];
    let losses = losses.iter().filter(|(count, ..)| *count > 0);
    let losses: Vec<String> =
        losses.map(|&(count, noun, fate)| format!("{} {fate}", counted(count, noun))).collect();
    let footer = match losses.join(", ") {
        losses if losses.is_empty() => "To repeat this:".to_owned(),
        losses => format!(
            "**Cut to fit {} characters:** {losses}. This gives all of it with `--max-chars 0` or `--format html`:",
            number(limit as u64)
        ),
    };
    write!(out, "{}\n{footer}\n\n{command}", page.text)
}

impl Page {
    fn new(
        summary: &Summary,
        top: usize,
        context: usize,
        room: usize,
        is_tight: bool,
    ) -> io::Result<Page> {
        let text = format!("{MARKER}### {}\n", summary.verdict);
        let mut page =
            Page { text, room, is_tight, cut_blocks: 0, lost_sections: 0, lost_diffs: 0 };
        let (mut sections, mut outcomes) = (Vec::new(), Vec::new());
        sections.extend(
            summary.sides.iter().map(|[old, new]| format!("{} → {}\n", code(old), code(new))),
        );
        for (outcome, condition, met) in summary.conditions() {
            let entries = met.iter().map(|&(item, figure)| (item, figure.to_owned()));
            let heading = format!("**{outcome}** {}", code(condition));
            outcomes.push((met.is_empty(), sections.len()));
            sections.push(heading + "\n");
            let rest = met.len().saturating_sub(top);
            sections.extend((!met.is_empty()).then(|| list(summary, entries.take(top), rest)));
        }
        sections.extend(summary.totals.iter().any(Total::has_moved).then(|| totals(summary)));
        // What was not compared must not be the first to go.
        for (heading, messages) in summary.messages() {
            sections.push(format!(
                "**{heading}**\n\n{}",
                fenced("text", &page.cut(messages.join("\n")))
            ));
        }
        for (trend, groups) in summary.lists() {
            let (shown, rest) = groups.split_at(groups.len().min(trend.length(top)));
            let entry = |group: &Vec<usize>| {
                (group[0], summary.items[group[0]].description() + &summary.alike(group))
            };
            let entries = list(summary, shown.iter().map(entry), rest.iter().map(Vec::len).sum());
            sections.push(format!("**{}**\n\n{entries}", trend.heading()));
        }
        // The outcomes of the gate get their room first, and of those the failures.
        outcomes.sort_unstable();
        page.add_sections(&sections, outcomes.into_iter().map(|(_, section)| section));

        let groups = summary.groups.iter().filter(|group| {
            let part = summary.items[group[0]].part;
            part.removed + part.added > 0
        });
        for group in groups {
            // The diffs come from worst to best, so none is shown in place of an earlier one.
            let cut_blocks = page.cut_blocks;
            let is_shown = page.lost_diffs == 0 && {
                let diff = page.diff(summary, group, context)?;
                page.add(&diff)
            };
            if !is_shown {
                (page.lost_diffs, page.cut_blocks) = (page.lost_diffs + 1, cut_blocks);
            }
        }
        Ok(page)
    }

    /// Adds those that fit, in their order. The sections `first` are asked first whether they do.
    fn add_sections(&mut self, sections: &[String], first: impl Iterator<Item = usize>) {
        let (mut is_shown, mut bytes) = (vec![false; sections.len()], self.text.len());
        for at in first.chain(0..sections.len()) {
            if !is_shown[at] && bytes + 1 + sections[at].len() <= self.room {
                (is_shown[at], bytes) = (true, bytes + 1 + sections[at].len());
            }
        }
        let added = sections.iter().zip(is_shown).map(|(it, is_shown)| is_shown && self.add(it));
        self.lost_sections = added.filter(|is_added| !is_added).count();
    }

    fn add(&mut self, block: &str) -> bool {
        let fits = self.text.len() + 1 + block.len() <= self.room;
        self.text.extend(fits.then_some(["\n", block]).into_iter().flatten());
        fits
    }

    fn diff(&mut self, summary: &Summary, group: &[usize], context: usize) -> io::Result<String> {
        let (item, mut lines) = (&summary.items[group[0]], Vec::new());
        let style = Style { context, color: false, escape: true };
        write_hunks(item.part, "", [0, 0], style, &mut lines)?;
        let remark = item.part.remark().map(|remark| format!("; {remark}")).unwrap_or_default();
        let title = escaped(&item.title());
        let description =
            escaped(&format!("{}{remark}{}", item.description(), summary.alike(group)));
        let lines = fenced("diff", &self.cut(String::from_utf8_lossy(&lines).into_owned()));
        Ok(format!(
            "<details><summary><code>{title}</code>: {description}</summary>\n\n{lines}\n</details>\n"
        ))
    }

    fn cut(&mut self, text: String) -> String {
        let is_long =
            text.lines().count() > CUT_LINES || text.lines().any(|it| it.len() > CUT_LINE_BYTES);
        if !self.is_tight || !is_long {
            return text;
        }
        self.cut_blocks += 1;
        let mut lines: Vec<String> =
            text.lines().take(CUT_LINES).map(|line| shortened(line, CUT_LINE_BYTES)).collect();
        let rest = text.lines().count() - lines.len();
        lines.extend((rest > 0).then(|| format!("… and {}", counted(rest, "more line"))));
        lines.join("\n")
    }
}

fn totals(summary: &Summary) -> String {
    let mut table =
        format!("| {} |\n|---|--:|--:|--:|--:|--:|--:|---|\n", TOTAL_HEADINGS.join(" | "));
    for total in summary.totals.iter().filter(|total| total.has_moved()) {
        let worst = total.worst.as_ref().map(|(at, by)| {
            // In a table, even a code span ends at a bar.
            format!("{} {}", code(&summary.items[*at].name).replace('|', "\\|"), by.change())
        });
        let cells = summary.cells(total).map(|cell| literal(&cell)).join(" | ");
        table += &format!("| {cells} | {} |\n", worst.unwrap_or_default());
    }
    table.extend(summary.steady_figures().map(|line| format!("\n{}\n", literal(&line))));
    table
}

fn list(summary: &Summary, entries: impl Iterator<Item = (usize, String)>, rest: usize) -> String {
    let mut text = String::new();
    for (item, description) in entries {
        let item = &summary.items[item];
        let file =
            if item.file.is_empty() { String::new() } else { format!(" in {}", code(&item.file)) };
        let description = literal(&description);
        text += &format!("- {}{file}: {}\n", code(&item.name), description.replace("-\\>", "→"));
    }
    text.extend((rest > 0).then(|| format!("- and {} more\n", number(rest as u64))));
    text
}

/// For our own words, which may hold a class of registers or a mnemonic as the input spells it.
fn literal(text: &str) -> String {
    let is_markup = |letter: char| "\\`*_[]<>|~&@#$!".contains(letter);
    text.chars()
        .flat_map(|letter| is_markup(letter).then_some('\\').into_iter().chain([letter]))
        .collect()
}

fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_ticks(text) + 1);
    let gap = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{gap}{text}{gap}{ticks}")
}

fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_ticks(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end_matches('\n'))
}

fn longest_ticks(text: &str) -> usize {
    text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0)
}

fn shortened(text: &str, bytes: usize) -> String {
    match text.char_indices().map(|(at, _)| at).take_while(|&at| at <= bytes).last() {
        Some(end) if text.len() > bytes => format!("{} …", &text[..end]),
        _ => text.into(),
    }
}
