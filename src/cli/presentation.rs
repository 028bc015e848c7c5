//! The flags that say how comparisons are shown, for every command that compares.

use crate::compare::{Costs, Names, View};
use crate::report::{Condition, MIN_MARKDOWN_CHARS, Style};
use clap::{Args, ColorChoice, ValueEnum};
use std::io::{self, IsTerminal};

/// For side by side, where there is no terminal to ask.
const DEFAULT_WIDTH: usize = 130;

#[derive(Args, Clone)]
#[command(next_help_heading = "Output")]
pub struct Presentation {
    /// How to show the result
    #[arg(long, group = "form", value_name = "FORMAT")]
    format: Option<Format>,
    /// Give a verdict per function instead of the lines
    #[arg(long, group = "form")]
    stat: bool,
    /// Show both sides in two columns
    #[arg(short = 'y', long, group = "form")]
    side_by_side: bool,
    /// Give the verdicts as JSON
    #[arg(long, group = "form")]
    json: bool,
    /// Print nothing; the exit status tells
    #[arg(short, long, group = "form")]
    pub quiet: bool,
    /// Open a viewer: meld, vimdiff, delta, code or any command
    #[arg(long, group = "form", value_name = "COMMAND")]
    pub tool: Option<String>,
    /// Exit 1 only if a function meets this, such as 'instructions>+5%'
    #[arg(long, value_name = "CONDITION")]
    pub fail_if: Vec<Condition>,
    /// Lines of context around each change
    #[arg(short = 'U', long, value_name = "N", default_value_t = 3)]
    unified: usize,
    /// Show the source line behind each change; needs -g or -lineinfo
    #[arg(long, conflicts_with_all = ["stat", "json", "quiet", "tool"])]
    source: bool,
    /// With --stat, leave out the functions that are the same
    #[arg(long)]
    pub changed_only: bool,
    /// How many of the worst functions a summary lists
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub top: usize,
    /// The width of --side-by-side [default: the terminal's]
    #[arg(short = 'W', long, value_name = "COLUMNS")]
    width: Option<u16>,
    /// The most that Markdown may take; 0 for no limit
    #[arg(long, value_name = "N", default_value = "65536", value_parser = limit_of_size)]
    pub max_chars: usize,
    /// Whose names to show
    #[arg(long, value_name = "WHOSE", default_value = "original")]
    names: NameChoice,
    /// When to use colour; auto heeds NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// Show the second side as it lies, not in the order of the first
    #[arg(long, conflicts_with = "ignore_order")]
    show_order: bool,
    #[command(flatten)]
    ignored: Ignored,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "What is compared")]
struct Ignored {
    /// Take code that has provably only moved for the same
    #[arg(long)]
    ignore_order: bool,
    /// Take a renamed function or object for the same; lossy
    #[arg(long)]
    ignore_renames: bool,
    /// Hide spills, reloads and saves, and name stack slots; lossy
    #[arg(long)]
    ignore_spills: bool,
}

#[derive(Clone, Copy, Eq, PartialEq, ValueEnum)]
pub enum Format {
    Unified,
    SideBySide,
    Stat,
    Summary,
    Markdown,
    Html,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum NameChoice {
    Original,
    Canonical,
}

fn limit_of_size(text: &str) -> Result<usize, String> {
    match text.parse::<usize>().map_err(|error| error.to_string())? {
        0 => Ok(usize::MAX),
        1..MIN_MARKDOWN_CHARS => Err(format!("a report needs at least {MIN_MARKDOWN_CHARS}")),
        limit => Ok(limit),
    }
}

impl Format {
    /// Whether it is written from the summary of the whole run.
    pub fn is_report(self) -> bool {
        matches!(self, Format::Summary | Format::Markdown | Format::Html)
    }
}

impl Presentation {
    pub fn format(&self) -> Format {
        let flags = [
            (self.stat, Format::Stat),
            (self.side_by_side, Format::SideBySide),
            (self.json, Format::Json),
        ];
        let flagged = flags.into_iter().find_map(|(is_set, format)| is_set.then_some(format));
        let default = if self.changed_only { Format::Stat } else { Format::Unified };
        self.format.or(flagged).unwrap_or(default)
    }

    /// `is_tree` says that there may be several pairs of files.
    pub fn view(&self, is_tree: bool) -> View {
        let names = match self.names {
            NameChoice::Original => Names::Original,
            NameChoice::Canonical => Names::Canonical,
        };
        let costs = match self.format() {
            format if format.is_report() || !self.fail_if.is_empty() => Costs::All,
            Format::Stat | Format::Json => Costs::Differing,
            _ => Costs::None,
        };
        let lists_all = match self.format() {
            Format::Stat => !is_tree && !self.changed_only,
            format => format == Format::Json,
        };
        View {
            names,
            differences_only: !lists_all && !self.fail_if.iter().any(Condition::is_absolute),
            whole: self.tool.is_some(),
            costs,
            source: self.source,
            all_sources: self.format() == Format::Html,
            ignore_spills: self.ignored.ignore_spills,
            ignore_renames: self.ignored.ignore_renames,
            ignore_order: self.ignored.ignore_order,
            show_order: self.show_order,
        }
    }

    /// Whether it gives verdicts instead of a diff of files.
    pub fn is_verdicts(&self) -> bool {
        !matches!(self.format(), Format::Unified | Format::SideBySide)
    }

    pub fn style(&self) -> Style {
        let is_terminal = io::stdout().is_terminal();
        let variable = |name: &str| std::env::var_os(name).unwrap_or_default();
        let color = match self.color {
            ColorChoice::Auto => {
                is_terminal && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
            }
            choice => choice == ColorChoice::Always,
        };
        Style { context: self.unified, color, escape: is_terminal }
    }

    pub fn width(&self) -> usize {
        let of_terminal = || terminal_size::terminal_size().map(|(width, _)| width.0);
        let of_shell = || std::env::var("COLUMNS").ok()?.parse().ok();
        self.width.or_else(of_terminal).or_else(of_shell).map_or(DEFAULT_WIDTH, usize::from)
    }
}
