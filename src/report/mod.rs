//! Writes comparisons for people and for scripts. docs/reports.md shows each format.
//!
//! `unified`, `side_by_side` and `stat` write one comparison at a time. The other formats need a
//! whole [`Run`], and those for people all draw on its one [`Summary`].

mod gate;
mod html;
mod json;
mod markdown;
mod names;
mod rows;
mod side_by_side;
mod stat;
mod style;
mod summary;
mod text;
mod totals;
mod unified;

use crate::Comparison;
pub use gate::{Condition, Gate};
pub use html::write_html;
pub use json::write_json;
pub use markdown::{MIN_MARKDOWN_CHARS, write_markdown};
pub use style::Style;
pub use summary::Summary;
pub use text::write_summary;

/// All that one command has found.
#[derive(Default)]
pub struct Run {
    pub comparisons: Vec<Comparison>,
    /// Differences that have no lines, such as a link that only one side has.
    pub unshown: Vec<String>,
    /// What failed.
    pub errors: Vec<String>,
    /// What was left out without being a failure.
    pub gaps: Vec<String>,
    pub notes: Vec<String>,
    pub gate: Gate,
    /// The command line, quoted for a shell.
    pub command: String,
}

/// `1 file`, `1,200 files`.
fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count as u64), if count == 1 { "" } else { "s" })
}

fn number(value: u64) -> String {
    indicatif::HumanCount(value).to_string()
}

fn equal_images(count: usize) -> String {
    format!("{} equal byte for byte", counted(count, "device image"))
}
