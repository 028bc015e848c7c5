//! Shows that the instructions of two parallel functions find equal values in their registers.
//!
//! Each pair of reads makes a *claim*: that a lane on the left holds what a lane on the right does.
//! The claim is followed backwards, along every path. It holds if each path comes to a step that
//! writes both lanes with the same part of its result, or to the entry with both lanes the same.
//!
//! ```text
//! movl (%rdi), %ecx       movl (%rdi), %r8d       both written here: it holds
//! movl (%rsi), %edx       movl (%rsi), %ecx       neither is written
//! addl %ecx, %edx         addl %r8d, %ecx         claims ecx = r8d, and edx = ecx
//! ```
//!
//! Those steps have equal inputs by claims of their own. So by induction on any execution, the two
//! functions compute the same values, take the same branches and make the same accesses.
//!
//! Callee-saved registers may differ on entry, if they are only saved. The saves give a permutation
//! of those registers, and each exit claims that it has been undone.

use super::Subject;
use super::threads::part;
use super::trail::{StepId, StretchId, Trail};
use crate::ids::Id;
use crate::ir::{Access, Cfg, Control, Inst, InstId, Operand, OperandKind, StackUse};
use crate::ir::{Subroutine, Target};
use crate::rules::convention::{Callee, Convention};
use crate::rules::lanes::LaneSet;
use rustc_hash::{FxHashMap, FxHashSet};

/// Why two lanes must be equal.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
enum Need {
    Read,
    /// The same, past a place where paths meet. Compilers read a variable that one path leaves unset.
    MaybeUnset,
    /// They are stored on the stack, and may be the caller's values in two callee-saved registers.
    Saved,
    /// The function leaves, and they must be those values again.
    Restored,
    /// Other code may read them. It cannot rely on one that a call has spoiled, on either side.
    Passed {
        is_spoiled: [bool; 2],
    },
    /// The same, but only if it is a constant, as the count of vector arguments is.
    Counted,
}

const PASSED: Need = Need::Passed { is_spoiled: [false; 2] };

/// The lanes on the left and on the right, and the step before which they must be equal.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
struct Claim {
    lanes: [u32; 2],
    stretch: StretchId,
    before: StepId,
    need: Need,
}

enum Outcome {
    Holds,
    Fails,
    /// It holds if this does before the step.
    Earlier(Need),
}

struct Prover<'s, 'a> {
    both: [&'s Subject<'a>; 2],
    trail: Trail,
    /// For each side and lane, the steps that may change it, in order.
    writers: [Vec<Vec<StepId>>; 2],
    /// For each side and subroutine, the lanes that it may change.
    changed: [Vec<FxHashSet<u32>>; 2],
    /// The writes that some claim has come to, by their places among the instruction's operands.
    needed: FxHashSet<(InstId, usize)>,
    /// The callee-saved lanes that stand for each other, from the left to the right.
    saved: FxHashMap<u32, u32>,
}

/// Whether each two instructions do the same to registers of the same widths.
pub fn are_parallel(both: [&Subject; 2]) -> bool {
    let [old, new] = both.map(|subject| &subject.function.insts);
    old.len() == new.len() && old.keys().all(|id| is_parallel(both, id))
}

pub fn are_equal(both: [&Subject; 2]) -> bool {
    let old = both[0].function;
    let Some(cfg) = both[0].cfg.filter(|_| both[1].cfg.is_some()) else { return false };
    let trail = Trail::new(old, cfg, |id| callee(both[0], id).is_some());
    let writers = both.map(|subject| writers(subject, &trail));
    let changed = writers.each_ref().map(|writers| changed_by_subroutines(cfg, &trail, writers));
    let (needed, saved) = Default::default();
    let mut prover = Prover { both, trail, writers, changed, needed, saved };
    prover.prove(prover.reads())
        && prover.restores().is_some_and(|claims| prover.prove(claims))
        && old.insts.keys().all(|id| prover.keeps_dead_writes(id))
}

fn operands<'a>(
    both: [&Subject<'a>; 2],
    id: InstId,
) -> impl Iterator<Item = (&'a Operand, &'a Operand)> {
    let [old, new] = both.map(|subject| subject.function.operands_of(&subject.function.insts[id]));
    old.iter().zip(new)
}

fn is_parallel(both: [&Subject; 2], id: InstId) -> bool {
    let [old, new] = both.map(|Subject { function, .. }| {
        let (inst, registers) = (&function.insts[id], &function.dialect.registers);
        function.operands_of(inst).iter().map(move |operand| {
            let width = match operand.register {
                Some(register) => registers[register].prefix.as_str(),
                None => &function.classes[usize::from(function.class_of_lane(operand.lane))].prefix,
            };
            let place = operand.register.filter(|_| operand.kind == OperandKind::Pinned);
            (operand.reads, operand.writes, operand.kind, width, place)
        })
    });
    old.eq(new) && callee(both[0], id).is_some() == callee(both[1], id).is_some()
}

/// What other code does once the instruction has handed it the registers. `None` if it does not.
fn callee(subject: &Subject, id: InstId) -> Option<Callee> {
    let (inst, nothing) = (&subject.function.insts[id], Callee::default());
    let Some(convention) = &subject.function.dialect.convention else {
        return subject.function.is_opaque(inst).then(|| nothing.opaque());
    };
    let called = |target: Target| subject.callees.get(convention, target).0;
    Some(match inst.control {
        _ if inst.is_unknown() => nothing.opaque(),
        Control::Escape => nothing.opaque(),
        Control::TailCall(target) if !subject.callees.is_trusted(target) => nothing.opaque(),
        Control::Call(target) | Control::TailCall(target) => called(target),
        Control::Indirect => Callee { reads: convention.indirect.reads, ..nothing },
        Control::Return => nothing,
        _ if inst.is_trap => Callee { reads: !convention.saved, ..nothing },
        _ if !inst.form.clobbers.is_empty() => Callee { clobbers: inst.form.clobbers, ..nothing },
        _ => return None,
    })
}

fn leaves(inst: &Inst) -> bool {
    inst.control.leaves()
}

fn lanes_of(subject: &Subject, set: LaneSet) -> impl Iterator<Item = u32> + use<> {
    let count = subject.function.dialect.registers.lane_count();
    set.iter().take_while(move |&lane| lane < count)
}

fn writers(subject: &Subject, trail: &Trail) -> Vec<Vec<StepId>> {
    let function = subject.function;
    let mut writers = vec![Vec::new(); function.lane_count()];
    for (id, step) in trail.steps.iter_enumerated() {
        let mut add = |lane: u32| writers[lane as usize].push(id);
        if let Some(callee) = callee(subject, step.inst).filter(|_| step.is_transfer) {
            let changed = callee.clobbers | callee.results | callee.borrows;
            lanes_of(subject, changed | LaneSet::ALL.when(callee.opaque)).for_each(add);
        } else {
            for operand in function.operands_of(&function.insts[step.inst]) {
                (operand.lane..operand.lane + u32::from(operand.writes)).for_each(&mut add);
            }
        }
    }
    writers
}

fn changed_by_subroutines(
    cfg: &Cfg,
    trail: &Trail,
    writers: &[Vec<StepId>],
) -> Vec<FxHashSet<u32>> {
    let changed = |subroutine: &Subroutine| {
        let is_written = |steps: &[StepId]| {
            subroutine.code.iter().any(|code| {
                let first = steps.partition_point(|&id| trail.steps[id].inst < code.start);
                steps.get(first).is_some_and(|&id| trail.steps[id].inst < code.end)
            })
        };
        (0..).zip(writers).filter(|(_, steps)| is_written(steps)).map(|(lane, _)| lane).collect()
    };
    cfg.subroutines.iter().map(changed).collect()
}

impl Prover<'_, '_> {
    fn convention(&self) -> Option<&Convention> {
        self.both[0].function.dialect.convention.as_ref()
    }

    fn inst(&self, id: InstId) -> &Inst<'_> {
        &self.both[0].function.insts[id]
    }

    fn access(&self, inst: &Inst) -> Access {
        self.both[0].function.access(inst)
    }

    /// The claims of all that reads a register, or may.
    fn reads(&self) -> Vec<Claim> {
        let mut claims = Vec::new();
        for (id, step) in self.trail.steps.iter_enumerated() {
            let (inst, stretch) = (self.inst(step.inst), step.stretch);
            let mut in_place = |lanes: LaneSet, need: Need, before: StepId| {
                let lanes = lanes_of(self.both[0], lanes);
                claims.extend(lanes.map(|lane| Claim { lanes: [lane; 2], stretch, before, need }));
            };
            let Some(convention) = self.convention().filter(|_| step.is_transfer) else {
                if step.is_transfer {
                    in_place(LaneSet::ALL, PASSED, id);
                    continue;
                }
                in_place(self.access(inst).passes, PASSED, id);
                let need = if inst.form.stack == StackUse::Slot { Need::Saved } else { Need::Read };
                for (old, new) in operands(self.both, step.inst) {
                    let parts =
                        (0..u32::from(old.reads)).map(|part| [old.lane + part, new.lane + part]);
                    claims.extend(parts.map(|lanes| Claim { lanes, stretch, before: id, need }));
                }
                continue;
            };
            // Where only one side's callee may read a register, the callees differ, which shows there.
            let [old, new] =
                self.both.map(|subject| callee(subject, step.inst).unwrap_or_default());
            let reserved = convention.reserved.when(leaves(inst) || inst.control.is_call());
            let link = convention.link.when(leaves(inst) && inst.control != Control::Return);
            let all = LaneSet::ALL.when(old.opaque || new.opaque);
            let read = old.reads & new.reads | old.borrows | new.borrows;
            in_place(read | reserved | link | all, PASSED, id);
            in_place(old.counts & new.counts, Need::Counted, id);
            let [old, new] =
                self.both.map(|subject| subject.callees.extra_results(Target::Symbol(subject.key)));
            let results = convention.unknown.results | old | new;
            in_place(results.when(leaves(inst)), PASSED, id.plus(1));
        }
        claims
    }

    /// The claims that each exit has undone the permutation. `None` if the saves give none.
    fn restores(&self) -> Option<Vec<Claim>> {
        let saved = self.convention().map_or(LaneSet::NONE, |convention| convention.saved);
        let taken: FxHashSet<u32> = self.saved.values().copied().collect();
        // A register that only the right side saves stands for one that only the left side does.
        let mut spare = lanes_of(self.both[0], saved)
            .filter(|lane| self.saved.contains_key(lane) && !taken.contains(lane));
        let counterpart = |lane: u32| match self.saved.get(&lane) {
            None if taken.contains(&lane) => Some([lane, spare.next()?]),
            other => Some([lane, other.copied().unwrap_or(lane)]),
        };
        let pairs: Vec<[u32; 2]> =
            lanes_of(self.both[0], saved).map(counterpart).collect::<Option<_>>()?;
        let steps = self.trail.steps.iter_enumerated();
        let exits = steps.filter(|(_, step)| step.is_transfer && leaves(self.inst(step.inst)));
        let claims = exits.flat_map(|(id, step)| {
            // An indirect jump may be a switch, before which nothing is restored.
            let is_sure = self.inst(step.inst).control != Control::Indirect;
            let need = if is_sure { Need::Restored } else { Need::Saved };
            pairs.iter().map(move |&lanes| Claim {
                lanes,
                stretch: step.stretch,
                before: id.plus(1),
                need,
            })
        });
        (taken.len() == self.saved.len()).then(|| claims.collect())
    }

    fn prove(&mut self, mut claims: Vec<Claim>) -> bool {
        claims.sort_unstable();
        // A claim keeps its lanes as it is followed, so `seen` need only hold those of one pair.
        let mut seen: FxHashSet<(StretchId, StepId, Need)> = FxHashSet::default();
        claims.chunk_by(|a, b| a.lanes == b.lanes).all(|group| {
            let mut pending = group.to_vec();
            seen.clear();
            seen.shrink_to(64);
            while let Some(claim) = pending.pop() {
                if seen.insert((claim.stretch, claim.before, claim.need))
                    && !self.follow(claim, &mut pending)
                {
                    return false;
                }
            }
            true
        })
    }

    /// Takes a claim past the last step that changes one of its lanes, or else out of its stretch.
    /// Adds what is left to show, and says whether the claim can still hold.
    fn follow(&mut self, claim: Claim, pending: &mut Vec<Claim>) -> bool {
        let (Claim { lanes, need, .. }, stretch) = (claim, &self.trail.stretches[claim.stretch]);
        let last = |side: usize| {
            let all = &self.writers[side][lanes[side] as usize];
            all[..all.partition_point(|&step| step < claim.before)].last().copied()
        };
        if let Some(id) = last(0).max(last(1)).filter(|&id| id >= stretch.steps.start) {
            let step = self.trail.steps[id];
            let outcome = match step.is_transfer {
                true => self.past_transfer(step.inst, lanes, need),
                false => self.past_instruction(step.inst, lanes, need),
            };
            if let Outcome::Earlier(need) = outcome {
                pending.push(Claim { before: id, need, ..claim });
            }
            return !matches!(outcome, Outcome::Fails);
        }
        let earlier = &self.trail.predecessors[claim.stretch];
        let is_join = earlier.len() + usize::from(stretch.is_entry) > 1;
        let need = if is_join && need == Need::Read { Need::MaybeUnset } else { need };
        let block_above = stretch.starts.and_then(Id::previous);
        pending.extend(earlier.iter().map(|&stretch| {
            // What a subroutine leaves alone on both sides is as it was at the call.
            let is_kept = |at: usize| (0..2).all(|i| !self.changed[i][at].contains(&lanes[i]));
            let stretch = match (self.trail.stretches[stretch].leaves, block_above) {
                (Some(at), Some(call)) if is_kept(at) => self.trail.ends[call][1],
                _ => stretch,
            };
            let steps = self.trail.stretches[stretch].steps;
            // A call that never returns may stand above a label, and nothing is restored after it.
            let last = steps.last().map(|id| self.inst(self.trail.steps[id].inst));
            let is_doubtful = is_join && last.is_some_and(Inst::may_not_return);
            let need = if is_doubtful && need == Need::Restored { Need::Saved } else { need };
            Claim { lanes, stretch, before: steps.end, need }
        }));
        // A virtual register holds nothing until the function writes it.
        let is_virtual = lanes[0] >= self.both[0].function.dialect.registers.lane_count();
        let is_unknown = stretch.has_unknown_predecessor;
        is_virtual
            || (!is_unknown || lanes[0] == lanes[1] || need == Need::Restored)
                && (!stretch.is_entry || self.holds_on_entry(lanes, need))
    }

    fn holds_on_entry(&mut self, [old, new]: [u32; 2], need: Need) -> bool {
        let saved = self.convention().map_or(LaneSet::NONE, |convention| convention.saved);
        match need {
            Need::Saved | Need::Restored if saved.has(old) && saved.has(new) => {
                *self.saved.entry(old).or_insert(new) == new
            }
            Need::MaybeUnset if saved.has(old) && saved.has(new) => true,
            Need::Passed { is_spoiled } => is_spoiled == [false; 2],
            _ => old == new || self.both.iter().all(|subject| subject.function.is_kernel()),
        }
    }

    fn past_instruction(&mut self, id: InstId, lanes: [u32; 2], need: Need) -> Outcome {
        let [old, new] = [0, 1].map(|side| part(self.both[side].function, id, lanes[side]));
        self.needed.extend(old.map(|(at, _)| (id, at)));
        let inst = self.inst(id);
        let frame = self.convention().map_or(LaneSet::NONE, |convention| convention.frame);
        let is_restore =
            || inst.form.stack == StackUse::Slot || self.access(inst).reads.meets(frame);
        let holds = match need {
            Need::Counted if !self.access(inst).reads.is_empty() => true,
            Need::Passed { is_spoiled } => old == new && is_spoiled == [false; 2],
            Need::Restored => old == new && (lanes[0] == lanes[1] || is_restore()),
            _ => old == new,
        };
        if holds { Outcome::Holds } else { Outcome::Fails }
    }

    fn past_transfer(&self, id: InstId, lanes: [u32; 2], need: Need) -> Outcome {
        let callees = self.both.map(|subject| callee(subject, id).unwrap_or_default());
        let any = |set: fn(&Callee) -> LaneSet| callees.iter().any(|one| set(one).has(lanes[0]));
        let is_result = any(|callee| callee.results);
        match need {
            _ if lanes[0] != lanes[1] => Outcome::Fails,
            // The step has its own claims on what it reads.
            _ if any(|callee| callee.borrows | LaneSet::ALL.when(callee.opaque)) => Outcome::Holds,
            Need::Counted => Outcome::Holds,
            _ if is_result && callees.iter().all(|one| one.passes.has(lanes[0])) => {
                Outcome::Earlier(PASSED)
            }
            _ if is_result => Outcome::Holds,
            Need::Passed { is_spoiled } => {
                match [0, 1].map(|side| is_spoiled[side] || callees[side].clobbers.has(lanes[0])) {
                    [true, true] => Outcome::Holds,
                    is_spoiled => Outcome::Earlier(Need::Passed { is_spoiled }),
                }
            }
            // A register that is read although the callee may clobber it must have survived.
            _ => Outcome::Earlier(need),
        }
    }

    /// A write that nothing needs may have a purpose that the rules do not know, so it must keep its
    /// register.
    fn keeps_dead_writes(&self, id: InstId) -> bool {
        self.convention().is_none()
            || operands(self.both, id).enumerate().all(|(at, (old, new))| {
                old.writes == 0
                    || old.reads > 0
                    || old.lane == new.lane
                    || self.needed.contains(&(id, at))
            })
    }
}
