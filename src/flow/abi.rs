//! Spells out what calls and returns do to the registers.
//!
//! A call to an unknown function may read six argument registers, and mostly reads two. If all six
//! counted as read, every scratch value left in one would be tied to its register, and renaming
//! would achieve little. If none did, a changed argument would be hidden.
//!
//! So two sets flow backwards. `live` holds the lanes that some instruction really reads, and only
//! it joins writes into values. `exposed` holds those that a call or a return may read. A write
//! into one of those keeps its canonical name and gets a note, so the doubt costs one line:
//!
//! ```text
//! movl 8(%rdi), %ecx       movl 8(%rdi), %e_ld8  {in ecx}
//! movl %ecx, (%rsi)        movl %e_ld8, (%rsi)
//! jmp  g                   jmp  g
//! ```

use super::callees::Callees;
use super::fixpoint::{backwards, forwards, update};
use crate::ids::{Id, IdRange, filled, ids};
use crate::ir::{
    Access, BlockId, Cfg, Control, Function, Inst, InstId, Operand, OperandId, OperandKind,
};
use crate::rules::convention::{Callee, Convention};
use crate::rules::lanes::{LaneSet, by_width};
use crate::rules::registers::Registers;
use typed_index_collections::{TiSlice, TiVec};

ids!(u32: TransferId);

/// The calls whose callee is known to clobber a register that later code may take as an argument,
/// each with those lanes, in the order of the instructions. They get a `{writes rcx}` note.
pub type Overwrites = Vec<(InstId, LaneSet)>;

/// The state of the backward dataflow: what the code after some point needs of the registers.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
struct Needs<const N: usize> {
    live: LaneSet<N>,
    exposed: LaneSet<N>,
    /// Exposed only if it holds a constant, as `al` is before a call with variable arguments.
    counted: LaneSet<N>,
    /// Nothing overwrites these on some path out of the function.
    reach_exit: LaneSet<N>,
}

impl<const N: usize> Needs<N> {
    fn join(self, other: Needs<N>) -> Needs<N> {
        Needs {
            live: self.live | other.live,
            exposed: self.exposed | other.exposed,
            counted: self.counted | other.counted,
            reach_exit: self.reach_exit | other.reach_exit,
        }
    }

    /// The transfer function of an instruction's own operands: `self` holds just after its writes.
    fn before(self, inst: Access<N>) -> Needs<N> {
        Needs {
            live: self.live & !inst.writes | inst.reads,
            exposed: self.exposed & !inst.writes | inst.passes,
            counted: self.counted & !inst.writes,
            reach_exit: self.reach_exit & !inst.writes,
        }
    }
}

/// An instruction that hands the registers to other code: a call, a return, a trap, or an unknown
/// instruction, which is treated as a call of code that follows no convention.
#[derive(Clone, Copy)]
struct Transfer<const N: usize> {
    inst: InstId,
    callee: Callee<N>,
    leaves_function: bool,
    /// The callee and all that it calls are in this file, so its clobbers come from its code and
    /// not from the convention.
    is_self_contained: bool,
}

struct Analysis<'a, const N: usize> {
    registers: &'a Registers,
    convention: &'a Convention,
    transfers: TiVec<TransferId, Transfer<N>>,
    transfer_of: TiVec<InstId, Option<TransferId>>,
    /// The registers that the function reads or writes at all.
    mentioned: LaneSet<N>,
    /// The callee-saved registers that it writes, and so must restore.
    restored: LaneSet<N>,
    /// The registers whose liveness is tracked across blocks. Tracking the rest would only add
    /// rounds.
    tracked: LaneSet<N>,
    /// What the caller may look at after a return.
    results: LaneSet<N>,
}

/// Adds the operands that the convention implies, and marks the writes that are exposed.
pub fn apply_convention(
    function: &mut Function,
    cfg: &Cfg,
    convention: &Convention,
    callees: &Callees,
    results: LaneSet,
) -> Overwrites {
    by_width!(function.dialect.registers, apply(function, cfg, convention, callees, results))
}

fn apply<const N: usize>(
    function: &mut Function,
    cfg: &Cfg,
    convention: &Convention,
    callees: &Callees,
    results: LaneSet,
) -> Overwrites {
    let Function { dialect, insts, operands, .. } = function;
    let analysis =
        Analysis::new(&dialect.registers, convention, insts, operands, callees, results.resize());
    let mut at_start: TiVec<BlockId, Needs<N>> = filled(Needs::default(), cfg.blocks.len());
    let mut after_transfer: TiVec<TransferId, Needs<N>> =
        filled(Needs::default(), analysis.transfers.len());
    // `mark_writes` runs at every visit of a block. The sets only grow, so the last visit leaves
    // the right marks.
    backwards(cfg, |block| {
        let at_end = cfg.successors[block]
            .iter()
            .fold(Needs::default(), |all, &next| all.join(at_start[next]));
        let mut needs =
            walk_back(insts, cfg.blocks[block].insts, at_end, |id, inst, mut after, otherwise| {
                if let Some(transfer) = analysis.transfer_of[id] {
                    after_transfer[transfer] = after;
                    after = analysis.before_transfer(&analysis.transfers[transfer], inst, after);
                }
                let access = inst.access(operands);
                analysis.mark_writes(access, inst.operands.of_mut(operands), after, otherwise);
                after.before(access)
            });
        needs.live &= analysis.tracked;
        update(&mut at_start[block], needs)
    });

    let mut overwrites = Overwrites::new();
    let scratch: LaneSet<N> = convention.linker.resize() | convention.link.resize();
    for (transfer, after) in analysis.transfers.iter().zip(&after_transfer).rev() {
        let Transfer { inst, callee, is_self_contained, .. } = *transfer;
        insts[inst].abi_operands = analysis.add_operands(transfer, after.live, operands);
        let lost =
            (after.exposed & callee.clobbers & !(callee.results | scratch)).when(is_self_contained);
        overwrites.extend((!lost.is_empty()).then(|| (inst, lost.resize())));
    }
    overwrites.reverse();
    analysis.forget_undefined(insts, operands, cfg, &mut overwrites);
    overwrites
}

/// Walks a block backwards, and gives the needs at its start. `before` is the transfer function: it
/// gets the needs after an instruction, and the lanes that are live if that one does not run.
///
/// Within a run of conditional instructions, the condition and its opposite are tracked separately.
/// So `moveq r0, #1; movne r0, #0` counts as one unconditional write.
fn walk_back<const N: usize>(
    insts: &TiSlice<InstId, Inst>,
    block: IdRange<InstId>,
    mut needs: Needs<N>,
    mut before: impl FnMut(InstId, &Inst, Needs<N>, LaneSet<N>) -> Needs<N>,
) -> Needs<N> {
    let mut rest = block.of(insts);
    while let [earlier @ .., last] = rest {
        let Some(condition) = last.condition else {
            (needs, rest) =
                (before(block.start.plus(earlier.len()), last, needs, LaneSet::NONE), earlier);
            continue;
        };
        let is_in_run = |earlier: &Inst| {
            earlier.condition.is_some_and(|other| other >> 1 == condition >> 1)
                && earlier.form.opcode.as_ref().is_none_or(|opcode| !opcode.sets_flags)
        };
        let first = earlier.iter().rposition(|inst| !is_in_run(inst)).map_or(0, |at| at + 1);
        let mut by_truth = [needs; 2];
        for (at, inst) in rest.iter().enumerate().skip(first).rev() {
            let truth = usize::from(inst.condition.unwrap_or(0) & 1);
            by_truth[truth] =
                before(block.start.plus(at), inst, by_truth[truth], by_truth[1 - truth].live);
        }
        (needs, rest) = (by_truth[0].join(by_truth[1]), &rest[..first]);
    }
    needs
}

impl<const N: usize> Transfer<N> {
    /// The transfer that `inst` makes, if any. `recent` has the lanes that were written since the
    /// last jump or call.
    fn at(
        id: InstId,
        inst: &Inst,
        convention: &Convention,
        callees: &Callees,
        recent: LaneSet<N>,
    ) -> Option<Self> {
        let (nothing, clobbers) = (Callee::default(), inst.form.clobbers.resize());
        let mut transfer = Transfer {
            inst: id,
            callee: nothing,
            leaves_function: false,
            is_self_contained: false,
        };
        match inst.control {
            _ if inst.is_unknown() => transfer.callee = nothing.opaque(),
            Control::Escape => transfer.callee = nothing.opaque(),
            Control::Call(target) => {
                (transfer.callee, transfer.is_self_contained) = callees.get_as(convention, target)
            }
            Control::TailCall(target) => {
                (transfer.callee, transfer.is_self_contained) = callees.get_as(convention, target);
                transfer.callee.opaque |= !callees.is_trusted(target);
                transfer.leaves_function = true;
            }
            // It may be a tail call, a return or a switch.
            Control::Indirect => {
                let Callee { reads, counts, .. } = convention.indirect.resize();
                (transfer.callee, transfer.leaves_function) =
                    (Callee { reads, counts, ..nothing }, true);
            }
            Control::Return => transfer.leaves_function = true,
            // A trap handler may read any caller-saved register, but a callee-saved one is taken
            // for its input only if it was written since the last jump or call.
            _ if inst.is_trap => transfer.callee.reads = !convention.saved.resize() | recent,
            _ if !clobbers.is_empty() => transfer.callee.clobbers = clobbers,
            _ => return None,
        }
        Some(transfer)
    }
}

impl<'a, const N: usize> Analysis<'a, N> {
    fn new(
        registers: &'a Registers,
        convention: &'a Convention,
        insts: &TiSlice<InstId, Inst>,
        operands: &TiSlice<OperandId, Operand>,
        callees: &Callees,
        results: LaneSet<N>,
    ) -> Self {
        let (mut transfers, mut transfer_of) =
            (TiVec::with_capacity(insts.len() / 8 + 4), filled(None, insts.len()));
        let [mut read, mut written, mut tracked, mut recent] = [LaneSet::NONE; 4];
        for (id, inst) in insts.iter_enumerated() {
            let Access { reads, writes, .. } = inst.access(operands);
            (read, written) = (read | reads, written | writes);
            recent = (recent | writes).when(matches!(inst.control, Control::Next));
            tracked |= writes.when(inst.condition.is_some());
            if let Some(transfer) = Transfer::at(id, inst, convention, callees, recent) {
                let Callee { results, clobbers, passes, borrows, .. } = transfer.callee;
                written |= results & convention.saved.resize();
                tracked |= results | clobbers | passes | borrows;
                transfer_of[id] = Some(transfers.push_and_get_key(transfer));
            }
        }
        let mentioned = registers.whole(read | written);
        let restored = registers.whole(written) & convention.saved.resize();
        Analysis {
            registers,
            convention,
            transfers,
            transfer_of,
            mentioned,
            restored,
            tracked,
            results,
        }
    }

    /// The needs between an instruction's own writes and the transfer of control that follows them.
    fn before_transfer(
        &self,
        transfer: &Transfer<N>,
        inst: &Inst,
        mut after: Needs<N>,
    ) -> Needs<N> {
        let callee = &transfer.callee;
        // An indirect jump may also stay in the function, so what is needed there is kept.
        if transfer.leaves_function {
            after.exposed |= self.results;
            after.reach_exit = LaneSet::ALL;
        }
        let mut needs = Needs {
            // A clobbered register that is read after all must have survived, so it stays live.
            live: after.live & !callee.results | callee.borrows & self.mentioned,
            exposed: after.exposed & !callee.clobbers
                | callee.reads
                | callee.passes & (after.live | after.exposed),
            counted: after.counted & !callee.clobbers | callee.counts,
            reach_exit: after.reach_exit & !callee.clobbers,
        };
        if transfer.leaves_function || inst.control.is_call() {
            needs.exposed |= self.convention.reserved.resize();
        }
        if transfer.leaves_function {
            needs.live |= self.restored;
            needs.exposed |= self.convention.link.resize().when(inst.control != Control::Return);
        }
        if callee.opaque {
            needs.live = self.mentioned;
        }
        needs
    }

    /// Sets `is_exposed` and `reaches_exit` on the writes of an instruction. `otherwise` has the lanes that
    /// are live if the instruction does not run. A conditional write to one of those may leave the
    /// old value there, and so is made a read too.
    fn mark_writes(
        &self,
        inst: Access<N>,
        operands: &mut [Operand],
        after: Needs<N>,
        otherwise: LaneSet<N>,
    ) {
        if !inst.writes.meets(after.exposed | after.counted | after.reach_exit | otherwise) {
            return;
        }
        let counts = self.convention.unknown.counts.resize().when(inst.reads.is_empty());
        let exposed = after.exposed | after.counted & counts;
        for operand in operands.iter_mut().filter(|operand| operand.writes > 0) {
            let written = operand.lanes_written();
            operand.is_exposed |= written.meets(exposed);
            operand.reaches_exit = written.meets(after.reach_exit);
            if written.meets(otherwise) {
                operand.reads = operand.reads.max(operand.writes);
            }
        }
    }

    /// Adds the operands that a transfer implies, if `live` holds after it.
    fn add_operands(
        &self,
        transfer: &Transfer<N>,
        live: LaneSet<N>,
        operands: &mut TiVec<OperandId, Operand>,
    ) -> IdRange<OperandId> {
        let (first, callee) = (operands.next_key(), &transfer.callee);
        let mut add = |lanes: LaneSet<N>, reads: bool, writes: bool, kind: OperandKind| {
            for (register, lane, count) in self.registers.runs(lanes) {
                let [reads, writes] = [reads, writes].map(|does| if does { count } else { 0 });
                operands
                    .push(Operand { kind, ..Operand::new(Some(register), lane, reads, writes) });
            }
        };
        if callee.opaque {
            add(self.mentioned, true, true, OperandKind::Pinned);
        } else {
            add(callee.borrows & self.mentioned, true, true, OperandKind::Pinned);
            if transfer.leaves_function {
                add(self.restored, true, false, OperandKind::Restore);
            } else {
                add(live & callee.results, false, true, OperandKind::Plain);
                add(live & callee.clobbers & !callee.results, true, true, OperandKind::Plain);
            }
        }
        IdRange::new(first, operands.next_key())
    }

    /// Takes out of `overwrites` the registers that hold nothing on any path: those are no
    /// arguments.
    fn forget_undefined(
        &self,
        insts: &TiSlice<InstId, Inst>,
        operands: &TiSlice<OperandId, Operand>,
        cfg: &Cfg,
        overwrites: &mut Overwrites,
    ) {
        if overwrites.is_empty() {
            return;
        }
        let mut at_end: TiVec<BlockId, LaneSet<N>> = filled(LaneSet::NONE, cfg.blocks.len());
        let mut before: TiVec<TransferId, LaneSet<N>> = filled(LaneSet::NONE, self.transfers.len());
        forwards(cfg, |block| {
            let start =
                LaneSet::ALL.when(block.is_first() || cfg.blocks[block].has_unknown_predecessor);
            let mut defined =
                cfg.predecessors[block].iter().fold(start, |all, &from| all | at_end[from]);
            for (id, inst) in cfg.blocks[block].insts.zip(insts) {
                if let Some(transfer) = self.transfer_of[id] {
                    let Transfer { callee, is_self_contained, .. } = &self.transfers[transfer];
                    before[transfer] = defined;
                    // Only the last of several calls that overwrite a register gets the note.
                    defined = defined & !callee.clobbers.when(!is_self_contained)
                        | callee.results
                        | LaneSet::ALL.when(callee.opaque);
                }
                defined |= inst.access(operands).writes;
            }
            update(&mut at_end[block], defined)
        });
        overwrites.retain_mut(|(inst, lanes)| {
            *lanes &= self.transfer_of[*inst].map_or(LaneSet::NONE, |at| before[at].resize());
            !lanes.is_empty()
        });
    }
}
