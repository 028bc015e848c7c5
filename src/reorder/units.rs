//! Finds the statements that move as one when instructions are scheduled.
//!
//! ```text
//! it    eq           .LPIC0:              {
//! moveq r0, #1           add r1, pc         .reg .b32 %t; mov.b64 {%t, %r1}, %fd1;
//!                                         }
//! ```

use crate::ids::{Id, IdRange, filled};
use crate::ir::{Function, Statement, StatementId, StatementKind};
use typed_index_collections::TiVec;

/// For each statement that must stay right behind the one before it, the first of their chain.
pub type Ties = TiVec<StatementId, Option<StatementId>>;

pub fn ties(function: &Function) -> Ties {
    let openers = &function.dialect.effects.tables().conditionals;
    let mut ties: Ties = filled(None, function.statements.len());
    let (mut first, mut conditional, mut is_after_position) = (StatementId::from(0), 0usize, false);
    for (id, statement) in function.statements.iter_enumerated().filter(|(_, one)| one.has_effect())
    {
        let is_paired = statement.inst.is_some_and(|inst| function.is_second_of_pair(inst));
        if conditional > 0 || is_paired || is_after_position && statement.inst.is_some() {
            ties[id] = Some(first);
        } else {
            first = id;
        }
        let head = function.head(statement);
        if statement.inst.is_some() {
            let opens = openers.matches(&head.to_ascii_lowercase());
            conditional = if opens { head.len() } else { conditional }.saturating_sub(1);
        }
        is_after_position = function.is_position(statement);
    }
    ties
}

/// The units among `statements`, in order. Each has at least one instruction.
pub fn units(
    function: &Function,
    ties: &Ties,
    statements: IdRange<StatementId>,
) -> Vec<IdRange<StatementId>> {
    let (mut units, mut is_in_braces): (Vec<IdRange<StatementId>>, _) = (Vec::new(), false);
    for (id, statement) in statements.zip(&function.statements) {
        match units.last_mut().filter(|_| is_in_braces || ties[id].is_some()) {
            Some(unit) => unit.end = id.plus(1),
            None if statement.has_effect() => units.push(IdRange::single(id)),
            None => {}
        }
        // The function's own braces are scope 1.
        is_in_braces = statement.scope > 1;
    }
    units.retain(|unit| unit.of(&function.statements).iter().any(|one| one.inst.is_some()));
    units
}

impl Function<'_> {
    /// Whether it is a label such as ARM's `.LPIC0`, which only stands for the address of the next
    /// instruction.
    pub(super) fn is_position(&self, statement: &Statement) -> bool {
        statement.kind == StatementKind::Label
            && self.dialect.labels.positions.matches(self.head(statement))
    }
}
