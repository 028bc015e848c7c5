//! Steps for instructions that were parsed only as far as their footprints.

use super::{Code, Control, Mnemonics, StackUse, Step};
use crate::rules::convention::Convention;
use crate::syntax::{Body, Footprint, NONE, Phrases};

impl Code {
    /// Adds the steps of the run that statement `index` stands for. They have no accesses.
    #[inline(always)]
    pub(super) fn add_run(
        &mut self,
        convention: &Convention,
        index: u32,
        run: &[Footprint],
        is_joined: bool,
    ) {
        // Saves and restores are told from other uses step by step, so they are never joined.
        let stands_alone = |one: &Footprint| {
            !is_joined
                | one.is_slot & (one.reads | one.writes).meets(convention.saved)
                | one.reads.meets(convention.frame) & one.writes.meets(convention.saved)
        };
        let mut is_open = false;
        for next in run {
            let is_alone = stands_alone(next);
            match self.steps.last_mut().filter(|_| is_open & !is_alone) {
                Some(step) => {
                    step.reads |= next.reads & !step.writes;
                    step.writes |= next.writes;
                }
                None => self.steps.push(Step {
                    // Any reading says that it is known.
                    reading: 0,
                    reads: next.reads,
                    writes: next.writes,
                    stack: if next.is_slot & is_alone { StackUse::Slot } else { StackUse::None },
                    ..Step::new(index, Control::Next)
                }),
            }
            is_open = !is_alone;
        }
    }

    /// Whether the graph may depend on the single instructions of a run. It follows the address of
    /// an indirect jump back, and any instruction may lead to a landing pad.
    pub(super) fn needs_single_steps(&self, body: &Body) -> bool {
        let is_indirect = |step: &Step| matches!(step.control, Control::Switch | Control::Indirect);
        let mut labelled = body.labelled_directives.iter();
        self.steps.iter().any(is_indirect)
            || labelled.any(|&index| body.statements[index as usize].exceptions)
    }

    /// Tells `phrases` which of those in `body` do no more than read and write their registers.
    pub fn teach(&self, body: &Body, mnemonics: &Mnemonics, phrases: &mut Phrases) {
        let is_plain = |step: &&Step| {
            step.control == Control::Next
                && step.condition.is_none()
                && matches!(step.stack, StackUse::None | StackUse::Slot)
        };
        for step in self.steps.iter().filter(is_plain).filter(|step| step.statement != NONE) {
            let statement = &body.statements[step.statement as usize];
            if statement.first_name.is_none() && mnemonics.steps.is_plain(statement.phrase) {
                let uses = self.accesses[step.accesses.range()].iter().map(|access| {
                    (access.token.wrapping_sub(statement.tokens.start), access.reads, access.writes)
                });
                phrases.note_uses(statement.phrase, step.stack == StackUse::Slot, uses);
            }
        }
    }
}
