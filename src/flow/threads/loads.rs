//! Follows the loads whose results have not arrived yet.
//!
//! A load returns at once, and writes its register at some time before the wait for it. If nothing
//! reads the result, the register looks free while it is not:
//!
//! ```text
//! s_load_b64 s[0:1], ...      only s0 is wanted
//! s_mov_b32  s1, 0            the load may undo this
//! s_waitcnt  lgkmcnt(0)
//! ```
//!
//! Compilers wait first. Code that does not must differ from code that takes another register, so
//! such a write keeps its register, and so do the loads into that register. A load is taken to be
//! done once its result has been read: a missing wait before a read shows in the text, whatever the
//! registers.

use super::{has_caller, used_lanes};
use crate::flow::fixpoint::{forwards, update};
use crate::ids::{Id, filled};
use crate::ir::{BlockId, Cfg, Function, Inst, InstId, OperandId};
use crate::rules::lanes::LaneSet;
use crate::rules::threads::{Loads, Threads};
use std::collections::BTreeSet;
use typed_index_collections::TiVec;

/// The writes that a load may yet overwrite, and the loads that may do so.
pub fn early_writes(function: &Function, cfg: &Cfg, rules: &Threads) -> BTreeSet<OperandId> {
    let mut found = BTreeSet::new();
    let mut add_writes = |inst: &Inst, lanes: LaneSet| {
        let operands = inst.operands.zip(&function.operands);
        found
            .extend(operands.filter(|(_, one)| one.lanes_written().meets(lanes)).map(|(id, _)| id));
    };
    for loads in &rules.loads {
        let mut contested = LaneSet::NONE;
        follow(function, cfg, loads, LaneSet::NONE, |id, is_load, pending| {
            let access = function.access(&function.insts[id]);
            *pending &= !access.reads;
            contested |= (access.writes & *pending).when(!(is_load && loads.is_in_order));
        });
        if contested.is_empty() {
            continue;
        }
        // Once such a lane is overwritten, to read it no longer says that the load is done.
        follow(function, cfg, loads, LaneSet::NONE, |id, _, pending| {
            add_writes(&function.insts[id], contested & *pending)
        });
        for inst in &function.insts {
            if function
                .statement_of(inst)
                .is_some_and(|own| loads.names.matches(function.head(own)))
            {
                add_writes(inst, contested);
            }
        }
    }
    found
}

/// For each instruction, the lanes that a load has written since the last wait for all of its kind.
/// That depends on nothing but the order of the loads and the waits. A caller or a callee may have
/// left a load into any lane: LLVM's functions start with a wait for that reason.
pub fn in_flight(function: &Function, cfg: &Cfg, rules: &Threads) -> TiVec<InstId, LaneSet> {
    let mut found: TiVec<InstId, LaneSet> = filled(LaneSet::NONE, function.insts.len());
    let used = used_lanes(function);
    for loads in &rules.loads {
        follow(function, cfg, loads, used, |id, _, pending| found[id] |= *pending);
    }
    found
}

/// Carries forwards the lanes that `loads` write, and `foreign` from wherever other code has run, up
/// to a wait for all of them. `visit` gets each instruction that some lanes reach, whether it is such
/// a load itself, and those lanes.
fn follow(
    function: &Function,
    cfg: &Cfg,
    loads: &Loads,
    foreign: LaneSet,
    mut visit: impl FnMut(InstId, bool, &mut LaneSet),
) {
    let mut at_end: TiVec<BlockId, LaneSet> = filled(LaneSet::NONE, cfg.blocks.len());
    let has_caller = has_caller(function);
    forwards(cfg, |block| {
        let arriving = cfg.predecessors[block].iter().map(|&from| at_end[from]);
        let is_entered =
            if block.is_first() { has_caller } else { cfg.blocks[block].has_unknown_predecessor };
        let mut pending = arriving.fold(foreign.when(is_entered), |all, lanes| all | lanes);
        for (id, inst) in cfg.blocks[block].insts.zip(&function.insts) {
            let Some(statement) = function.statement_of(inst) else { continue };
            let is_load = loads.names.matches(function.head(statement));
            if !pending.is_empty() {
                visit(id, is_load, &mut pending);
                if inst.operands.is_empty() && loads.wait.matches(function.source(statement)) {
                    pending = LaneSet::NONE;
                }
            }
            if is_load {
                pending |= function.access(inst).writes;
            } else if inst.control.is_call() || inst.is_unknown() {
                pending |= foreign;
            }
        }
        update(&mut at_end[block], pending)
    });
}
