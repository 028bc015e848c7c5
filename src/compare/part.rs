//! What a comparison says of one function or object.

use super::cost::CostChange;
use crate::syntax::FragmentId;
use serde::Serialize;

/// A function, a data object or the rest of the file, on both sides.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Part {
    /// Its canonical name; in the second text, if it is there. Empty for the rest of the file, and in parentheses
    /// for a difference in the file as a whole.
    pub name: String,
    /// Its name in the first text, if that is another.
    pub old_name: Option<String>,
    /// What it is.
    pub kind: PartKind,
    /// How it differs.
    pub verdict: Verdict,
    /// Set if the change is of one mild sort. It is a change all the same.
    pub only: Option<Only>,
    /// The number of lines that the diff removes.
    pub removed: usize,
    /// The number of lines that the diff adds.
    pub added: usize,
    /// How many blocks of the second text are shown in another place, to follow the first.
    pub moved_blocks: usize,
    /// The same for instructions within their blocks.
    pub moved_instructions: usize,
    /// How many stack slots of the second text are shown at another offset.
    pub moved_slots: usize,
    /// It has a new name, and an earlier part has shown the same change to its own.
    #[serde(skip)]
    pub(crate) is_renamed_alike: bool,
    /// Where it starts in the first text.
    pub old_line: Option<u32>,
    /// Where it starts in the second text.
    pub new_line: Option<u32>,
    /// All its lines if it differs, and else only under `View::whole`.
    #[serde(skip)]
    pub(crate) rows: Vec<Row>,
    /// Only under `View::cost`.
    pub(crate) cost: Option<CostChange>,
    /// Lines of source, each with the row that it stands before. Only under `View::source`.
    #[serde(skip)]
    pub(crate) sources: Vec<(usize, String)>,
    #[serde(skip)]
    pub(crate) first_fragments: [Option<FragmentId>; 2],
}

/// What a [`Part`] is.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PartKind {
    /// A function, with its cold part and its tables.
    Function,
    /// A constant, a variable or a declaration.
    Data,
    /// All else, in its order.
    #[default]
    Rest,
}

/// How a [`Part`] differs.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Byte for byte.
    #[default]
    Identical,
    /// The same up to names, and to the text that is dropped.
    Same,
    /// The same function under another symbol.
    Renamed,
    /// More than names differ.
    Changed,
    /// Only in the second text.
    Added,
    /// Only in the first text.
    Removed,
}

/// A sort of change that is often harmless.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Only {
    /// The same lines in another order.
    Reordered,
    /// Another value lies in a register that a call or a return might read.
    Scratch,
    /// It seems to be the same, but the checker does not confirm that. Its lines are as written.
    Unconfirmed,
}

/// One line of a diff, with its number on each side that has it.
#[derive(Debug)]
pub(crate) struct Row {
    pub lines: [Option<u32>; 2],
    pub text: Box<[u8]>,
}

impl Part {
    /// What the diff does not show of it, if anything.
    pub(super) fn folded(&self) -> Option<String> {
        let counts = [
            (self.moved_blocks, "block"),
            (self.moved_instructions, "instruction"),
            (self.moved_slots, "stack slot"),
        ];
        let said = counts.iter().filter(|(count, _)| *count > 0);
        let said: Vec<String> = said
            .map(|&(count, what)| format!("{count} {what}{}", if count == 1 { "" } else { "s" }))
            .collect();
        Some(match said.split_last()? {
            (only, []) => format!("{only} moved"),
            (last, others) => format!("{} and {last} moved", others.join(", ")),
        })
    }

    /// What stands above its lines, if anything.
    pub(super) fn remark(&self) -> Option<String> {
        let old_name = self.old_name.as_ref().filter(|_| self.is_renamed_alike);
        let doubt = "shown as written, since the checker cannot confirm that it is the same";
        let doubt = (self.only == Some(Only::Unconfirmed)).then(|| doubt.into());
        let said = [old_name.map(|name| format!("renamed from {name}")), self.folded(), doubt];
        said.into_iter().flatten().reduce(|all, next| all + "; " + &next)
    }
}

impl Verdict {
    /// Whether it is no difference.
    pub fn is_same(self) -> bool {
        matches!(self, Verdict::Identical | Verdict::Same)
    }
}
