//! Finds where a function treats callee-saved registers otherwise than the convention says.
//!
//! One callee-saved register is as good as another only while the function stores the caller's
//! value on the stack once, reads that value in no other way, and loads the register from the
//! stack before it leaves. Any other treatment must show which register it is, both in the
//! function and in its callers.
//!
//! ```text
//! push %rbx; mov %rdi, %rbx; ...; pop %rbx; ret    as the convention says
//! mov %rbx, (%rdi); ret                            borrowed: setjmp reads the caller's value
//! mov %rax, %rbx; ret                              borrowed: an outlined function's result
//! push %rbx; mov (%rsi), %rsp; pop %rbx; ret       borrowed: a context switch
//! push %rbx; add $1, %rbx; ...; pop %rbx; ret      read after its save
//! mov %rdi, %rbx; call __cxa_throw                 lost: the handler expects the caller's value
//! ```
//!
//! Compilers write the last two as well, for a variable that some path leaves unset and in a
//! function that never returns. So those cost a note on one line, and not the names of values. A
//! read that some path reaches with a value of the function's own is taken for such a variable.
//!
//! A call that never returns seems to run on into the next block, which may expect other registers
//! to have been saved. So where that block can be reached without the call, the other way decides.

use super::fixpoint::{forwards, update};
use crate::ids::{Id, filled};
use crate::ir::{Access, BlockId, Cfg, Control, Function, Inst, InstId, OperandId, StackUse};
use crate::rules::convention::Convention;
use crate::rules::lanes::{LaneSet, by_width};
use crate::rules::registers::Registers;
use smallvec::SmallVec;
use std::collections::VecDeque;
use typed_index_collections::TiVec;

#[derive(Clone, Copy, Default)]
pub struct Misuse<const N: usize> {
    /// Callee-saved lanes that carry values to or from the caller. Their values are pinned.
    pub borrowed: LaneSet<N>,
    /// Saved and restored, but the caller's value may also be read.
    pub read: LaneSet<N>,
}

/// Each set has the lanes for which its condition holds on some path.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
struct State<const N: usize> {
    /// The caller's value is in the register, and nowhere else.
    unsaved: LaneSet<N>,
    /// The caller's value is in the register, and also on the stack.
    saved: LaneSet<N>,
    /// The same, and nothing has read it since the save.
    unread: LaneSet<N>,
    /// The caller's value has been overwritten while it was `unread`.
    replaced: LaneSet<N>,
    /// The register has been saved or written, and not loaded from the stack since.
    unrestored: LaneSet<N>,
    /// The caller's value has been overwritten without a save.
    lost: LaneSet<N>,
}

impl<const N: usize> State<N> {
    #[inline(always)]
    fn join(self, other: Self) -> Self {
        State {
            unsaved: self.unsaved | other.unsaved,
            saved: self.saved | other.saved,
            unread: self.unread | other.unread,
            replaced: self.replaced | other.replaced,
            unrestored: self.unrestored | other.unrestored,
            lost: self.lost | other.lost,
        }
    }

    /// Moves past `inst`, and adds what that does wrong to `found`.
    fn advance(
        &mut self,
        registers: &Registers,
        convention: &Convention,
        (inst, access): (&Inst, Access<N>),
        found: &mut Misuse<N>,
    ) {
        let is_slot = inst.form.stack == StackUse::Slot;
        let stored = (access.reads & self.unsaved).when(is_slot);
        found.borrowed |= access.reads & self.unsaved & !stored;
        found.read |= access.reads & self.saved & !self.replaced;
        self.unread = self.unread & !access.reads | stored;
        self.unsaved &= !stored;
        self.saved |= stored;
        self.unrestored |= stored;
        if access.writes.meets(convention.saved.resize()) {
            // A write to a part of a register leaves the rest as garbage that code may read.
            let written = registers.whole(access.writes) & convention.saved.resize();
            let is_restore = is_slot || access.reads.meets(convention.frame.resize());
            self.lost |= written & self.unsaved;
            self.replaced |= written & self.unread;
            self.unsaved &= !written;
            self.saved &= !written;
            self.unrestored = self.unrestored & !written | written.when(!is_restore);
        }
    }

    /// The lanes that do not hold the caller's value if the function leaves by `control`.
    fn missing_at(&self, control: Control) -> LaneSet<N> {
        match control {
            Control::Return | Control::TailCall(_) => self.lost | self.unrestored,
            // An indirect jump may be a switch, before which nothing need be restored.
            Control::Indirect => self.lost,
            _ => LaneSet::NONE,
        }
    }
}

/// The lanes of [`Misuse::borrowed`], with the marks that [`misuse`] sets.
pub fn borrowed_lanes(
    function: &mut Function,
    cfg: &Cfg,
    convention: &Convention,
    name: &[u8],
) -> LaneSet {
    fn find<const N: usize>(
        function: &mut Function,
        cfg: &Cfg,
        convention: &Convention,
        name: &[u8],
    ) -> LaneSet {
        misuse::<N>(function, cfg, convention, name).borrowed.resize()
    }
    by_width!(function.dialect.registers, find(function, cfg, convention, name))
}

/// Finds the callee-saved registers that the function uses against the convention. It also marks
/// two kinds of operand as exposed, so that they get a note: a write that destroys the caller's
/// value before any save, and the save of a value that is read afterwards.
pub fn misuse<const N: usize>(
    function: &mut Function,
    cfg: &Cfg,
    convention: &Convention,
    name: &[u8],
) -> Misuse<N> {
    if switches_stacks::<N>(function, convention) {
        return Misuse { borrowed: convention.saved.resize(), read: LaneSet::NONE };
    }
    let has_builds = function.hand_written.as_ref().is_some_and(|it| !it.forks.is_empty());
    let Function { dialect, insts, operands, .. } = function;
    let whole = |lanes: LaneSet<N>| dialect.registers.whole(lanes) & convention.saved.resize();
    let mentioned = whole(
        insts.iter().fold(LaneSet::NONE, |all, inst| all | inst.access(operands).mentioned()),
    );
    if mentioned.is_empty() || dialect.labels.outlined.matches(name) {
        return Misuse { borrowed: mentioned, read: LaneSet::NONE };
    }
    let is_suspect = suspect_fall_throughs(insts, cfg);
    let (mut borrowed, mut saves) = (LaneSet::NONE, SmallVec::<[OperandId; 32]>::new());
    // For each block, the state at its end and the saved lanes that it reads. A later visit may
    // find that a register was `replaced`, so each visit overwrites the reads of the one before.
    let mut at_end: TiVec<BlockId, (State<N>, LaneSet<N>)> =
        filled(Default::default(), cfg.blocks.len());
    forwards(cfg, |block| {
        let arriving = |&from: &BlockId| match at_end[from].0 {
            State { lost, replaced, .. } if from.plus(1) == block && is_suspect[from] => {
                State { lost, replaced, ..State::default() }
            }
            state => state,
        };
        let mut state = State { unsaved: mentioned.when(block.is_first()), ..State::default() };
        for from in &cfg.predecessors[block] {
            state = state.join(arriving(from));
        }
        let (own, mut found) = (cfg.blocks[block].insts.of(insts), Misuse::default());
        for inst in own {
            let access = inst.access(operands);
            if !access.mentioned().meets(mentioned) {
                continue;
            }
            if access.mentioned().meets(state.unsaved) {
                for id in inst.operands.iter() {
                    let operand = &mut operands[id];
                    operand.is_exposed |= operand.lanes_written().meets(state.unsaved);
                    saves.extend(operand.lanes_read().meets(state.unsaved).then_some(id));
                }
            }
            state.advance(&dialect.registers, convention, (inst, access), &mut found);
            // A write under `#if` is missing from some build, in which the read is no accident.
            state.replaced = state.replaced.when(!has_builds);
        }
        borrowed |= found.borrowed
            | own.last().map_or(LaneSet::NONE, |last| state.missing_at(last.control));
        at_end[block].1 = found.read;
        update(&mut at_end[block].0, state)
    });
    let read = whole(at_end.iter().fold(LaneSet::NONE, |all, &(_, read)| all | read));
    for id in saves {
        let save = &mut operands[id];
        save.is_exposed |= save.lanes_read().meets(read);
    }
    Misuse { borrowed: whole(borrowed), read }
}

/// Whether the function switches to another stack. A variable-length array also sets the stack
/// pointer, but such a function later restores it from its frame pointer.
fn switches_stacks<const N: usize>(function: &Function, convention: &Convention) -> bool {
    let (Function { insts, operands, .. }, frame) = (function, convention.frame.resize::<N>());
    let is_from_frame = |inst: &Inst| inst.access(operands).reads.meets(frame);
    let leaves = |inst: &Inst| inst.form.stack == StackUse::Sets && !is_from_frame(inst);
    let comes_back = |inst: &Inst| match inst.form.stack {
        StackUse::None => false,
        StackUse::Slot => is_from_frame(inst) && inst.access(operands).writes.meets(frame),
        StackUse::Unwinds => true,
        StackUse::Sets => is_from_frame(inst),
    };
    insts.iter().any(leaves) && !insts.iter().any(comes_back)
}

/// For each block, whether its fall-through edge may never be taken: it ends in a call or a trap
/// that might not return, and the next block can be reached without that one returning.
fn suspect_fall_throughs(insts: &TiVec<InstId, Inst>, cfg: &Cfg) -> TiVec<BlockId, bool> {
    let falls_into_join = |block: BlockId| {
        cfg.blocks[block].insts.last().is_some_and(|last| insts[last].may_not_return())
            && cfg.predecessors[block.plus(1)].len() > 1
    };
    let mut is_suspect: TiVec<BlockId, bool> = cfg.blocks.keys().map(falls_into_join).collect();
    if !is_suspect.contains(&true) {
        return is_suspect;
    }
    // For each block, the fewest such calls that must return on a path to it.
    let mut depths: TiVec<BlockId, u32> = filled(u32::MAX, cfg.blocks.len());
    let mut pending = VecDeque::from([(BlockId::from(0), 0)]);
    while let Some((block, depth)) = pending.pop_front() {
        if depth < depths[block] {
            depths[block] = depth;
            for &next in &cfg.successors[block] {
                match next == block.plus(1) && is_suspect[block] {
                    true => pending.push_back((next, depth + 1)),
                    false => pending.push_front((next, depth)),
                }
            }
        }
    }
    for (block, is_suspect) in is_suspect.iter_mut_enumerated() {
        *is_suspect = *is_suspect && depths[block.plus(1)] <= depths[block];
    }
    is_suspect
}
