//! What a function from a source file with macros has beyond its statements.

use super::{LabelId, StatementId};
use crate::rules::lanes::LaneSet;

pub struct HandWritten {
    /// The macro that starts the function, in place of a label.
    pub start: Option<StatementId>,
    /// In the order of their statements.
    pub forks: Vec<Fork>,
    /// Registers beyond the convention's results that a caller may look at. That is all of them if
    /// the file itself calls the function, since people make up conventions for their helpers.
    pub extra_results: LaneSet,
    /// A macro may name its labels.
    pub keeps_labels: bool,
}

/// What a line such as `#else` does to control, in this order.
#[derive(Clone, Copy)]
pub struct Fork {
    pub statement: StatementId,
    /// The arm above may go on here, at the end of the conditional.
    pub jump: Option<LabelId>,
    pub label: Option<LabelId>,
    /// The arm below may be skipped, to here.
    pub branch: Option<LabelId>,
}

impl HandWritten {
    pub fn fork_at(&self, statement: StatementId) -> Option<Fork> {
        let found = self.forks.binary_search_by_key(&statement, |fork| fork.statement);
        found.ok().map(|position| self.forks[position])
    }
}
