//! Finds the labels that mean nothing, so that instructions may pass them.
//!
//! A listing has a label on each instruction, and debug information adds one wherever a variable
//! moves.

use crate::ids::{Id, filled};
use crate::ir::{Cfg, Control, Function, Inst, InstId, Label, LabelId, Token};
use typed_index_collections::TiVec;

/// Marks as idle each local label inside a block that nothing refers to. `is_shared` says of a
/// label whether another fragment may lead to it, or describes the code by it.
pub fn mark_idle_labels(function: &mut Function, cfg: &Cfg, is_shared: impl Fn(&[u8]) -> bool) {
    let rules = &function.dialect.labels;
    // A listing may lack a jump table, which could lead to any instruction.
    let is_indirect = |inst: &Inst| matches!(inst.control, Control::Switch | Control::Indirect);
    if rules.incomplete && function.insts.iter().any(is_indirect) {
        return;
    }
    let mut starts_block: TiVec<InstId, bool> = filled(false, function.insts.len() + 1);
    cfg.blocks.iter().for_each(|block| starts_block[block.insts.start] = true);
    let mut is_used: TiVec<LabelId, bool> = filled(false, function.labels.len());
    let users = function.statements.iter().filter(|one| one.has_labels);
    let used = users.flat_map(|one| function.arguments(one)).filter_map(Token::label);
    used.for_each(|label| is_used[label] = true);
    let is_idle = |(id, label): &(LabelId, &Label)| {
        label.is_local
            && label.inst.is_some_and(|inst| !starts_block[inst])
            && !(is_used[*id] || rules.positions.matches(label.name) || is_shared(label.name))
    };
    let idle = function.labels.iter_enumerated().filter(is_idle);
    function.idle_labels = idle.map(|(id, _)| id.index()).collect();
}
