//! Shows that two parallel functions give each thread equal values, where writes are under a mask.
//!
//! `values` takes a write to end a claim, which under a mask it does only for the threads that run.
//! So here a claim on two lanes also says for which threads it is made. At a write of either lane it
//! holds for the threads that run, if both lanes get the same part of the result. For the others it
//! goes on, back to an earlier write or to the entry.
//!
//! The masks lie in shared registers, which have claims too. So those of the left side serve for
//! both. What is known of masks comes from `flow::threads`, and is taken on trust as the graph is.
//! Which writes that module joins is not used.

use super::Subject;
use crate::flow::{Demands, Masks, early_writes, halved_lanes, used_lanes};
use crate::ids::Id;
use crate::ir::{Control, Function, Inst, InstId, OperandKind};
use crate::rules::threads::Threads;

/// The lanes on the left and on the right, and whether it is about their upper halves alone.
type Claim = ([u32; 2], bool);

pub fn are_equal(both: [&Subject; 2], rules: &Threads) -> bool {
    let [old, new] = both.map(|subject| subject.function);
    let [Some(cfg), Some(new_cfg)] = both.map(|subject| subject.cfg) else { return false };
    let mut masks = Masks::new(old, cfg, rules);
    masks.lasting |= Masks::new(new, new_cfg, rules).lasting;
    let (used, mut holds) = (used_lanes(old) | used_lanes(new), true);
    let halved = [old, new].map(halved_lanes);
    let claim =
        |masks: &mut Masks, claims: &mut Demands<Claim>, lanes: [u32; 2], is_whole, threads| {
            masks.demand(claims, (lanes, false), threads);
            if is_whole && (halved[0].has(lanes[0]) || halved[1].has(lanes[1])) {
                masks.demand(claims, (lanes, true), threads);
            }
        };
    let visit = |masks: &mut Masks, place @ (_, id), claims: &mut Demands<Claim>| {
        let inst: &Inst = &old.insts[id];
        // Other code may write any register.
        if inst.may_not_return() || inst.is_unknown() || inst.control == Control::Escape {
            holds &= claims.keys().all(|([left, right], _)| left == right);
        }
        for (lane, threads) in masks.handed_over(id, used) {
            claim(masks, claims, [lane; 2], true, threads);
        }
        let written = [old.access(inst).writes, new.access(&new.insts[id]).writes];
        let keeps_upper = old
            .operands_of(inst)
            .iter()
            .filter(|one| one.writes > 0)
            .all(|one| one.kind == OperandKind::Half);
        claims.retain(|&(lanes, is_upper), threads| {
            if (written[0].has(lanes[0]) || written[1].has(lanes[1])) && !(is_upper && keeps_upper)
            {
                if part(old, id, lanes[0]) == part(new, id, lanes[1]) {
                    *threads = masks.past_write(place, *threads, lanes);
                } else {
                    holds &= !masks.meet(*threads, masks.reached_by(id, lanes[0]));
                }
            }
            !threads.is_false()
        });
        for (left, right) in old.operands_of(inst).iter().zip(new.operands_of(&new.insts[id])) {
            for part in 0..u32::from(left.sources()) {
                let lanes = [left.lane + part, right.lane + part];
                let threads = masks.reached_by(id, left.lane);
                claim(masks, claims, lanes, left.kind != OperandKind::Half, threads);
            }
        }
    };
    let Ok(at_start) = masks.solve(|(lanes, _)| lanes, |_, _| {}, visit) else { return false };
    let entries = cfg.blocks.iter_enumerated();
    let entries = entries.filter(|(id, block)| id.is_first() || block.has_unknown_predecessor);
    holds
        && entries.flat_map(|(id, _)| at_start[id].keys()).all(|([left, right], _)| left == right)
        && early_writes(old, cfg, rules) == early_writes(new, new_cfg, rules)
}

/// Which operand of an instruction writes `lane`, and which of its lanes that is.
pub(super) fn part(function: &Function, id: InstId, lane: u32) -> Option<(usize, u32)> {
    let operands = function.operands_of(&function.insts[id]).iter().enumerate();
    operands.rev().find_map(|(at, operand)| {
        let part = lane.checked_sub(operand.lane)?;
        (part < operand.writes.into()).then_some((at, part))
    })
}
