//! Checks what the passes rely on. Debug builds, and so the tests, run this on every function.

use super::{Cfg, Control, Function, TokenKind};
use crate::ids::Id;

/// Panics unless the two layers of `function` agree.
pub fn verify_function(function: &Function) {
    for (id, inst) in function.insts.iter_enumerated() {
        let statement = function.statement_of(inst);
        assert!(statement.is_none_or(|statement| statement.inst == Some(id)));
        assert!(statement.is_none_or(|statement| statement.has_effect()), "optional text is code");
        for token in function.operands_of(inst).iter().filter_map(|operand| operand.token) {
            assert!(statement.is_some_and(|statement| statement.tokens.contains(token)));
            assert!(matches!(
                function.tokens[token].kind,
                TokenKind::Register(_) | TokenKind::Ambiguous(_) | TokenKind::Virtual(_)
            ));
        }
        if inst.is_unknown() {
            let mut operands = function.operands_of(inst).iter();
            assert!(operands.all(|operand| operand.reads > 0), "an unknown write ends a value");
        }
    }
    let last = function.insts.last();
    assert!(last.is_none_or(|last| !last.control.falls_through()), "control runs off the end");
}

/// Panics unless the blocks cover the instructions, and each jump has its edge.
pub fn verify_cfg(function: &Function, cfg: &Cfg) {
    let mut covered = 0;
    for (id, block) in cfg.blocks.iter_enumerated() {
        assert_eq!(block.insts.start.index(), covered);
        covered = block.insts.end.index();
        let successors = &cfg.successors[id];
        assert!(block.terminator.targets().all(|target| successors.contains(&target)));
        let Some((last, others)) = block.insts.of(&function.insts).split_last() else { continue };
        let goes_on = |control: Control| control == Control::Next || control.is_call();
        assert!(others.iter().all(|inst| goes_on(inst.control)), "a jump within a block");
        if let Some(label) = last.control.label() {
            let mut starts = successors.iter().map(|&next| Some(cfg.blocks[next].insts.start));
            assert!(starts.any(|start| start == function.labels[label].inst), "a missing edge");
        }
    }
    assert_eq!(covered, function.insts.len());
}
