//! Finds the callee-saved registers that a function borrows from its caller.
//!
//! One callee-saved register is as good as another only while the function treats it as the
//! convention says: it stores the caller's value on the stack once, reads that value in no other
//! way, and loads the register from the stack before it leaves. A register that is treated in any
//! other way is borrowed. It keeps its name, both here and in the callers.
//!
//! ```text
//! push %rbx; mov %rdi, %rbx; ...; pop %rbx; ret    as the convention says
//! mov %rbx, (%rdi); ret                            setjmp reads the caller's value
//! mov %rax, %rbx; ret                              an outlined function gives a result
//! push %rbx; mov (%rsi), %rsp; pop %rbx; ret       a context switch keeps only what it saves
//! ```

use super::graph::{Graph, fixpoint};
use crate::effects::{Code, Control, StackUse, Step};
use crate::rules::Dialect;
use crate::rules::convention::Convention;
use crate::rules::lanes::Mask;
use crate::scratch::{self, Scratch};

scratch::items!(State);

/// Each set has the lanes for which its condition holds on some path.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
struct State {
    /// The caller's value is in the register, and nowhere else.
    unsaved: Mask,
    /// The caller's value is in the register, and also on the stack.
    saved: Mask,
    /// The register has been saved or written, and not loaded from the stack since.
    unrestored: Mask,
}

impl State {
    fn join(self, other: State) -> State {
        State {
            unsaved: self.unsaved | other.unsaved,
            saved: self.saved | other.saved,
            unrestored: self.unrestored | other.unrestored,
        }
    }

    /// Goes past `step`, and gives the lanes that it borrows.
    #[inline(always)]
    fn pass(&mut self, dialect: &Dialect, convention: &Convention, step: &Step) -> Mask {
        let is_slot = step.stack == StackUse::Slot;
        let stored = (step.reads & self.unsaved).when(is_slot);
        let mut borrowed = step.reads & (self.saved | self.unsaved & !stored);
        self.unsaved &= !stored;
        self.saved |= stored;
        self.unrestored |= stored;
        if step.writes.meets(convention.saved) {
            // A write to a part of a register leaves the rest as garbage that code may read.
            let written = dialect.registers.whole(step.writes) & convention.saved;
            let is_restore = is_slot || step.reads.meets(convention.frame);
            borrowed |= written & self.unsaved;
            self.unsaved &= !written;
            self.saved &= !written;
            self.unrestored = self.unrestored & !written | written.when(!is_restore);
        }
        let leaves = matches!(step.control, Control::Return | Control::TailCall(_));
        borrowed | self.unrestored.when(leaves)
    }
}

pub fn borrowed(
    dialect: &Dialect,
    convention: &Convention,
    code: &Code,
    graph: &Graph,
    name: &[u8],
) -> Mask {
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
        return convention.saved;
    }
    if mentioned.is_empty() || dialect.labels.outlined.matches(name) {
        return mentioned;
    }
    let mut borrowed = Mask::NONE;
    let mut at_end = Scratch::filled(State::default(), graph.blocks.len());
    fixpoint(0..graph.blocks.len(), &graph.successors, |block| {
        let start = State { unsaved: mentioned.when(block == 0), ..State::default() };
        let before = graph.predecessors.get(block).iter();
        let mut state = before.fold(start, |all, &p| all.join(at_end[p as usize]));
        for step in &code.steps[graph.blocks[block].range()] {
            borrowed |= state.pass(dialect, convention, step);
        }
        std::mem::replace(&mut at_end[block], state) != state
    });
    dialect.registers.whole(borrowed) & convention.saved
}
