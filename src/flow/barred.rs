//! The registers that a value could not be moved to, although no other value is live in them.
//!
//! A diff shows a value in the register of its counterpart. That misleads if a call on the way
//! would overwrite it there, or if a call or a return would take it for an argument or a result.

use super::fixpoint::{backwards, update};
use super::{Callees, ValueId, Values};
use crate::ids::{Id, IdRange, filled};
use crate::ir::{Access, BlockId, Cfg, Control, Function, Inst, InstId, Span};
use crate::rules::convention::{Callee, Convention};
use crate::rules::lanes::{LaneSet, by_width};
use typed_index_collections::TiVec;

pub fn barred_lanes(
    function: &Function,
    cfg: &Cfg,
    values: &Values,
    convention: &Convention,
    callees: &Callees,
) -> TiVec<ValueId, LaneSet> {
    by_width!(function.dialect.registers, find(function, cfg, values, convention, callees))
}

fn find<const N: usize>(
    function: &Function,
    cfg: &Cfg,
    values: &Values,
    convention: &Convention,
    callees: &Callees,
) -> TiVec<ValueId, LaneSet> {
    let mut at_start: TiVec<BlockId, LaneSet<N>> = filled(LaneSet::NONE, cfg.blocks.len());
    let mut exposed_after: TiVec<InstId, LaneSet<N>> = filled(LaneSet::NONE, function.insts.len());
    backwards(cfg, |block| {
        let mut exposed =
            cfg.successors[block].iter().fold(LaneSet::NONE, |all, &next| all | at_start[next]);
        for (id, inst) in cfg.blocks[block].insts.zip(&function.insts).rev() {
            let Callee { reads, clobbers, .. } = transfer(convention, callees, inst);
            exposed_after[id] = exposed;
            let Access { writes, passes, .. } = inst.access(&function.operands);
            exposed = (exposed & !clobbers | reads) & !writes | passes;
        }
        update(&mut at_start[block], exposed)
    });

    // An exposed or implicit write has its real register printed in a note, so it occupies that
    // register however its value is renamed.
    let overwritten = |inst: &Inst| {
        let operands = inst.all_operands().map(|id| &function.operands[id]);
        let noted = operands.filter(|operand| operand.is_exposed || operand.token.is_none());
        noted.fold(transfer(convention, callees, inst).clobbers, |all, operand| {
            all | operand.lanes_written()
        })
    };
    let overwritten: TiVec<InstId, LaneSet<N>> = function.insts.iter().map(overwritten).collect();
    let barred_in = |segment: &Span| {
        let ((first, is_written), (end, _)) =
            (InstId::at_point(segment.start), InstId::at_point(segment.end));
        let crossed = IdRange::new(first.plus(is_written.into()), end).of(&overwritten);
        let exposed = if is_written { exposed_after[first] } else { LaneSet::NONE };
        crossed.iter().fold(exposed, |all, &lanes| all | lanes)
    };
    let of_value = |id: ValueId| {
        values.segments[id].iter().fold(LaneSet::NONE, |all, one| all | barred_in(one)).resize()
    };
    values.all.keys().map(of_value).collect()
}

/// What `inst` may read and overwrite beyond its operands.
fn transfer<const N: usize>(convention: &Convention, callees: &Callees, inst: &Inst) -> Callee<N> {
    match inst.control {
        Control::Call(target) | Control::TailCall(target) => callees.get_as(convention, target).0,
        Control::Return => {
            Callee { reads: convention.unknown.results.resize(), ..Callee::default() }
        }
        Control::Indirect => {
            Callee { reads: convention.indirect.reads.resize(), ..Callee::default() }
        }
        _ => Callee { clobbers: inst.form.clobbers.resize(), ..Callee::default() },
    }
}
