//! Finds which writes end a value, on a machine that runs many threads under a mask.
//!
//! There a write changes a register only for the threads that run, and both arms of a branch run,
//! one after the other:
//!
//! ```text
//! v_mov_b32 v2, 7                     ends the old value for all threads
//! s_and_saveexec_b32 s0, vcc_lo
//! v_mov_b32 v2, 1                     the other threads keep the 7, and need it
//! v_mov_b32 v3, 2                     they keep their v3 too, and do not need it
//! ds_store_b32 v2, v3
//! s_or_b32 exec_lo, exec_lo, s0
//! ds_store_b32 v0, v2
//! ```
//!
//! If each write ended a value, the 7 would look dead, and another register for it would go unseen.
//! If none did, each register would be one value, and nothing could be renamed.
//!
//! So liveness is worked out for one thread, which stands for any. A register's *demand* is the
//! condition under which that thread will read what it holds; `masks` explains these formulas. A
//! read adds "it runs", or "true" if the instruction looks at other threads. A write takes "it runs"
//! away. If some demand is left, the write is marked as a read too, and the webs join it with the
//! writes before.
//!
//! **Why that hides nothing.** Take a run, a thread, and a read whose value for that thread comes
//! from some write. The thread ran at the read, so the demand there holds for its bits. Each step
//! back keeps that true: masks are followed exactly or given up, and at every write in between the
//! thread did not run. So the demand is nowhere false on that path. Hence each write in between is
//! marked, no block's end is cut, and the read is in the web of its write, which is live all the way.
//! Two functions with equal names thus give each thread the same values.
//!
//! What a call or a return may read is followed in the same way, and marks writes as exposed. So is
//! the upper half of a register, which a write of 16 bits keeps: it is a read only if that is needed.
//!
//! Taken on trust: a call leaves the mask as it was. And in a kernel, a thread that has never run
//! holds nothing that matters, unless an instruction has written for that very thread.

mod formula;
mod loads;
mod masks;

use crate::ids::filled;
use crate::ir::{BlockId, Cfg, Control, Fallback, Function, Inst, OperandId, OperandKind};
use crate::rules::lanes::LaneSet;
use crate::rules::threads::Threads;
pub use loads::{early_writes, in_flight};
pub use masks::{Demands, Masks};
use typed_index_collections::TiVec;

/// For each block, the lanes that no thread needs at its end, although a path leads from there to a
/// read. Empty in a dialect without masks.
pub type DeadLanes = TiVec<BlockId, LaneSet>;

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Need {
    /// An instruction of the function reads it, or at least its low half.
    Read,
    /// The same for its upper half, in a register of which some instruction writes only the low one.
    Upper,
    /// Other code may.
    Exposed,
}

/// Marks the writes that leave a needed value to some thread, and those that are exposed.
pub fn apply_masks(
    function: &mut Function,
    cfg: &Cfg,
    rules: &Threads,
) -> Result<DeadLanes, Fallback> {
    let (mut masks, used) = (Masks::new(function, cfg, rules), used_lanes(function));
    let (halved, early) = (halved_lanes(function), early_writes(function, cfg, rules));
    let mut dead: DeadLanes = filled(rules.private, cfg.blocks.len());
    // For each write, whether it merges and whether it is exposed.
    let mut marks: TiVec<OperandId, [bool; 2]> = filled([false; 2], function.operands.len());
    let note_live = |block: BlockId, demands: &Demands<(u32, Need)>| {
        for &(lane, _) in demands.keys().filter(|(_, need)| *need != Need::Exposed) {
            dead[block] &= !LaneSet::run(lane, 1);
        }
    };
    let visit = |masks: &mut Masks, place @ (_, id), demands: &mut Demands<(u32, Need)>| {
        let inst: &Inst = &function.insts[id];
        let read = |masks: &mut Masks, demands: &mut Demands<_>, lane, is_whole, threads| {
            masks.demand(demands, (lane, Need::Read), threads);
            if is_whole && halved.has(lane) {
                masks.demand(demands, (lane, Need::Upper), threads);
            }
        };
        for (lane, threads) in masks.handed_over(id, used) {
            match is_opaque(inst) {
                true => read(masks, demands, lane, true, threads),
                false => masks.demand(demands, (lane, Need::Exposed), threads),
            }
        }
        for (written, operand) in inst.operands.zip(&function.operands) {
            let [merges, is_exposed] = &mut marks[written];
            for lane in operand.lane..operand.lane + u32::from(operand.writes) {
                for need in [Need::Read, Need::Upper, Need::Exposed] {
                    let Some(threads) = demands.remove(&(lane, need)) else { continue };
                    let is_kept = operand.kind == OperandKind::Half && need != Need::Read;
                    let rest =
                        if is_kept { threads } else { masks.past_write(place, threads, [lane; 2]) };
                    masks.demand(demands, (lane, need), rest);
                    match need {
                        Need::Exposed => {
                            *is_exposed |= masks.meet(threads, masks.reached_by(id, lane))
                        }
                        _ => *merges |= !rest.is_false(),
                    }
                }
            }
        }
        for operand in function.operands_of(inst).iter().filter(|one| rules.private.has(one.lane)) {
            for lane in operand.lane..operand.lane + u32::from(operand.sources()) {
                let threads = masks.reached_by(id, lane);
                read(masks, demands, lane, operand.kind != OperandKind::Half, threads);
            }
        }
    };
    masks.solve(|(lane, _)| [lane; 2], note_live, visit)?;
    for (operand, [merges, is_exposed]) in function.operands.iter_mut().zip(marks) {
        operand.is_exposed |= is_exposed;
        let is_plain = matches!(operand.kind, OperandKind::Plain | OperandKind::Half);
        operand.reads = operand.sources();
        if merges && operand.reads == 0 && is_plain {
            operand.kind = OperandKind::Masked;
        }
        operand.reads = operand.reads.max(if merges { operand.writes } else { 0 });
    }
    for id in early {
        function.operands[id].kind = OperandKind::Pinned;
    }
    function.refresh_reads();
    Ok(dead)
}

pub fn used_lanes(function: &Function) -> LaneSet {
    function.insts.iter().fold(LaneSet::NONE, |all, inst| all | function.access(inst).mentioned())
}

/// The lanes of which some instruction writes only the low half.
pub fn halved_lanes(function: &Function) -> LaneSet {
    let halves = function.operands.iter().filter(|one| one.kind == OperandKind::Half);
    halves.fold(LaneSet::NONE, |all, one| all | one.lanes_written())
}

/// A kernel has none, and so never returns.
fn has_caller(function: &Function) -> bool {
    function.insts.iter().any(|inst| inst.control.leaves())
}

fn is_opaque(inst: &Inst) -> bool {
    inst.is_unknown() || inst.control == Control::Escape
}
