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

use super::graph::{Graph, fixpoint};
use crate::effects::{Code, Control, StackUse, Step};
use crate::rules::Dialect;
use crate::rules::convention::Convention;
use crate::rules::lanes::Mask;
use crate::scratch::{self, Scratch};
use crate::syntax::Span;
use std::collections::VecDeque;

scratch::items!(State);

#[derive(Clone, Copy, Default)]
pub struct Misuse {
    /// Operands or results that the function shares with its caller.
    pub borrowed: Mask,
    /// Saved and restored, but the caller's value may also be read.
    pub read: Mask,
}

/// Each set has the lanes for which its condition holds on some path.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
struct State {
    /// The caller's value is in the register, and nowhere else.
    unsaved: Mask,
    /// The caller's value is in the register, and also on the stack.
    saved: Mask,
    /// The same, and nothing has read it since the save.
    unread: Mask,
    /// The caller's value has been overwritten while it was `unread`.
    replaced: Mask,
    /// The register has been saved or written, and not loaded from the stack since.
    unrestored: Mask,
    /// The caller's value has been overwritten without a save.
    lost: Mask,
}

impl State {
    fn join(self, other: State) -> State {
        State {
            unsaved: self.unsaved | other.unsaved,
            saved: self.saved | other.saved,
            unread: self.unread | other.unread,
            replaced: self.replaced | other.replaced,
            unrestored: self.unrestored | other.unrestored,
            lost: self.lost | other.lost,
        }
    }

    #[inline(always)]
    fn pass(
        &mut self,
        dialect: &Dialect,
        convention: &Convention,
        step: &Step,
        found: &mut Misuse,
    ) {
        let is_slot = step.stack == StackUse::Slot;
        let stored = (step.reads & self.unsaved).when(is_slot);
        found.borrowed |= step.reads & self.unsaved & !stored;
        found.read |= step.reads & self.saved & !self.replaced;
        self.unread = self.unread & !step.reads | stored;
        self.unsaved &= !stored;
        self.saved |= stored;
        self.unrestored |= stored;
        if step.writes.meets(convention.saved) {
            // A write to a part of a register leaves the rest as garbage that code may read.
            let written = dialect.registers.whole(step.writes) & convention.saved;
            let is_restore = is_slot || step.reads.meets(convention.frame);
            self.lost |= written & self.unsaved;
            self.replaced |= written & self.unread;
            self.unsaved &= !written;
            self.saved &= !written;
            self.unrestored = self.unrestored & !written | written.when(!is_restore);
        }
        found.borrowed |= match step.control {
            Control::Return | Control::TailCall(_) => self.lost | self.unrestored,
            // It may be a switch, in the midst of the frame's life.
            Control::Indirect => self.lost,
            _ => Mask::NONE,
        };
    }
}

/// Also marks, for a note, the writes that lose a caller's value and the saves of one that is read.
pub fn misuse(
    dialect: &Dialect,
    convention: &Convention,
    code: &mut Code,
    graph: &Graph,
    name: &[u8],
) -> Misuse {
    let (mut mentioned, mut leaves_stack, mut comes_back) = (Mask::NONE, false, false);
    for step in &code.steps {
        mentioned |= step.reads | step.writes;
        if step.stack != StackUse::None {
            let from_frame = step.reads.meets(convention.frame);
            leaves_stack |= step.stack == StackUse::Sets && !from_frame;
            comes_back |= match step.stack {
                StackUse::Slot => from_frame && step.writes.meets(convention.frame),
                other => other == StackUse::Unwinds || from_frame,
            };
        }
    }
    let mentioned = dialect.registers.whole(mentioned) & convention.saved;
    // An array of variable length moves the stack pointer too, but within a frame that is unwound.
    if leaves_stack && !comes_back {
        return Misuse { borrowed: convention.saved, read: Mask::NONE };
    }
    if mentioned.is_empty() || dialect.labels.outlined.matches(name) {
        return Misuse { borrowed: mentioned, read: Mask::NONE };
    }
    let (mut found, mut saves) = (Misuse::default(), Scratch::<u32>::default());
    let mut at_end = Scratch::filled(State::default(), graph.blocks.len());
    // A later visit may find that a register was replaced, so only a block's last visit counts.
    let mut read_in = Scratch::filled(Mask::NONE, graph.blocks.len());
    let falls_from_call = falls_from_call(code, graph);
    let depths = call_depths(graph, &falls_from_call);
    let is_doubtful = |from: usize, to: usize| {
        to == from + 1 && falls_from_call[from] && depths[to] <= depths[from]
    };
    fixpoint(0..graph.blocks.len(), &graph.successors, |block| {
        let start = State { unsaved: mentioned.when(block == 0), ..State::default() };
        let before = graph.predecessors.get(block).iter();
        let arriving = |&from: &u32| match at_end[from as usize] {
            State { lost, replaced, .. } if is_doubtful(from as usize, block) => {
                State { lost, replaced, ..State::default() }
            }
            state => state,
        };
        let mut state = before.map(arriving).fold(start, State::join);
        for step in &code.steps[graph.blocks[block].range()] {
            for node in
                step.accesses.range().filter(|_| (step.reads | step.writes).meets(state.unsaved))
            {
                let access = &mut code.accesses[node];
                access.is_seen |= access.write_mask().meets(state.unsaved);
                saves.push_if(access.read_mask().meets(state.unsaved), node as u32);
            }
            state.pass(dialect, convention, step, &mut found);
        }
        read_in[block] = std::mem::take(&mut found.read);
        std::mem::replace(&mut at_end[block], state) != state
    });
    found.read = read_in.iter().fold(Mask::NONE, |all, &read| all | read);
    let whole = |lanes: Mask| dialect.registers.whole(lanes) & convention.saved;
    for &node in &saves {
        let save = &mut code.accesses[node as usize];
        save.is_seen |= save.read_mask().meets(whole(found.read));
    }
    Misuse { borrowed: whole(found.borrowed), read: whole(found.read) }
}

/// For each block, whether it ends in a call or a trap, and the next one has another way in.
fn falls_from_call(code: &Code, graph: &Graph) -> Vec<bool> {
    let falls = |(block, steps): (usize, &Span)| {
        code.steps[steps.range()].last().is_some_and(Step::may_be_last)
            && block + 1 < graph.blocks.len()
            && graph.predecessors.get(block + 1).len() > 1
    };
    graph.blocks.iter().enumerate().map(falls).collect()
}

/// For each block, the fewest such calls that must return for control to get there.
fn call_depths(graph: &Graph, falls_from_call: &[bool]) -> Vec<u32> {
    let mut depths = vec![u32::MAX; graph.blocks.len()];
    let mut pending = VecDeque::from([(0, 0)]);
    while let Some((block, depth)) = pending.pop_front() {
        if depth < depths[block] {
            depths[block] = depth;
            for next in graph.successors.get(block).iter().map(|&next| next as usize) {
                match next == block + 1 && falls_from_call[block] {
                    true => pending.push_back((next, depth + 1)),
                    false => pending.push_front((next, depth)),
                }
            }
        }
    }
    depths
}
