//! What a comparison says of one function or object.

use super::cost::CostChange;
use crate::analysis::Cost;
use crate::ir::Span;
use crate::print::contract;
use crate::rules::Dialect;
use crate::syntax::FragmentId;
use serde::Serialize;
use std::ops::Range;

/// A function, a data object or the rest of the file, on both sides.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Part {
    /// Its canonical name; in the second text, if it is there. Empty for the rest of the file, and in parentheses
    /// for a difference in the file as a whole.
    pub name: String,
    /// Its name in the first text, if that is another.
    pub old_name: Option<String>,
    /// In a file with code for several machines, the one that it is for, such as `sm_90`. `None` for
    /// the host.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub architecture: Option<String>,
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
    /// How many hints for the scheduler, such as AMD's `s_delay_alu`, differ and are left out.
    #[serde(skip_serializing_if = "is_zero")]
    pub moved_hints: usize,
    /// How many instructions of the second text are shown in the first one's spelling of the same
    /// operation.
    #[serde(skip_serializing_if = "is_zero")]
    pub respelled: usize,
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
    /// Only under `View::costs`, and if the function or its cost differs.
    pub(crate) cost: Option<CostChange>,
    /// The cost of both sides where neither does.
    #[serde(skip)]
    pub(crate) steady_cost: Option<Cost>,
    /// Lines of source, each with the row that it stands before. Only if the `View` asks for them.
    #[serde(skip)]
    pub(crate) sources: Vec<(usize, String)>,
    #[serde(skip)]
    pub(crate) first_fragments: [Option<FragmentId>; 2],
}

/// A name as the reports show it, after its architecture.
pub(crate) fn titled(architecture: Option<&str>, name: &str) -> String {
    match architecture {
        Some(architecture) if name.is_empty() => architecture.into(),
        Some(architecture) => format!("{architecture}: {name}"),
        None => name.into(),
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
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
    /// In the order of the text.
    pub names: Box<[Occurrence]>,
}

/// A place where a row names a value, a label or a stack slot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Occurrence {
    pub span: Span,
    /// Within its part. Counterparts have the same number.
    pub entity: usize,
    pub role: Role,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Role {
    Use,
    Definition,
    /// A use of a label.
    Branch,
}

/// A row before it has its place.
#[derive(Default)]
pub(super) struct Spelled {
    pub text: Vec<u8>,
    pub names: Vec<Occurrence>,
}

impl Spelled {
    /// Writes its lists of registers as tuples. A tuple stands for the first name in it.
    pub fn with_tuples(mut self, dialect: &Dialect) -> Self {
        contract(dialect, &mut self.text, 0, |old, length| {
            let mut is_first = true;
            self.names.retain_mut(|Occurrence { span, .. }| {
                let Range { start, end } = span.range();
                if old.contains(&start) {
                    *span = Span::new(old.start, old.start + length);
                    return std::mem::take(&mut is_first);
                } else if start >= old.end {
                    *span = Span::new(start + length - old.len(), end + length - old.len());
                }
                true
            });
        });
        self
    }
}

impl From<Vec<u8>> for Spelled {
    fn from(text: Vec<u8>) -> Self {
        Spelled { text, names: Vec::new() }
    }
}

impl Row {
    pub(super) fn new(lines: [Option<u32>; 2], spelled: impl Into<Spelled>) -> Self {
        let Spelled { text, names } = spelled.into();
        Row { lines, text: text.into(), names: names.into() }
    }

    /// The one side that has it.
    pub fn side(&self) -> Option<usize> {
        self.lines.iter().position(Option::is_none).map(|missing| 1 - missing)
    }
}

impl Part {
    /// `name`, which stands for its own, after its architecture.
    pub(crate) fn titled(&self, name: &str) -> String {
        titled(self.architecture.as_deref(), name)
    }

    /// What the diff does not show of it, if anything.
    pub(crate) fn folded(&self) -> Option<String> {
        let respelled = match self.respelled {
            0 => None,
            1 => Some("1 instruction respelled".into()),
            count => Some(format!("{count} instructions respelled")),
        };
        self.moves().into_iter().chain(respelled).reduce(|moves, other| moves + ", " + &other)
    }

    /// What is shown in another place than it has, if anything.
    pub(super) fn moves(&self) -> Option<String> {
        let counts = [
            (self.moved_blocks, "block"),
            (self.moved_instructions, "instruction"),
            (self.moved_slots, "stack slot"),
            (self.moved_hints, "hint"),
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
    pub(crate) fn remark(&self) -> Option<String> {
        let old_name = self.old_name.as_ref().filter(|_| self.is_renamed_alike);
        let doubt = "shown as written, since the checker cannot confirm that it is the same";
        let doubt = (self.only == Some(Only::Unconfirmed)).then(|| doubt.into());
        let said = [old_name.map(|name| format!("renamed from {name}")), self.folded(), doubt];
        said.into_iter().flatten().reduce(|all, next| all + "; " + &next)
    }
}

impl Only {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Only::Reordered => "only reordered",
            Only::Scratch => "only in a scratch register that a call or return might read",
            Only::Unconfirmed => "seems the same, but the checker cannot confirm it",
        }
    }
}

impl Verdict {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Verdict::Identical => "identical",
            Verdict::Same => "same up to names",
            Verdict::Renamed => "renamed",
            Verdict::Changed => "changed",
            Verdict::Added => "added",
            Verdict::Removed => "removed",
        }
    }

    /// Whether it is no difference.
    pub fn is_same(self) -> bool {
        matches!(self, Verdict::Identical | Verdict::Same)
    }
}
