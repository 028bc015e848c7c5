//! Steps for instructions that were parsed only as far as their footprints.

use super::{Code, Control, Mnemonics, Step};
use crate::syntax::{Body, Footprint, NONE, Phrases};

impl Code {
    /// Adds the steps of the run that statement `index` stands for. They have no accesses.
    #[inline(always)]
    pub(super) fn add_run(&mut self, index: u32, run: &[Footprint], is_joined: bool) {
        let step = |Footprint { reads, writes }: Footprint| {
            // Any reading says that it is known.
            Step { reading: 0, reads, writes, ..Step::new(index, Control::Next) }
        };
        let then = |first: Footprint, next: &Footprint| Footprint {
            reads: first.reads | next.reads & !first.writes,
            writes: first.writes | next.writes,
        };
        match is_joined {
            true => self.steps.push(step(run.iter().fold(Footprint::default(), then))),
            false => self.steps.extend(run.iter().copied().map(step)),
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
        let is_plain = |step: &&Step| step.control == Control::Next && step.condition.is_none();
        for step in self.steps.iter().filter(is_plain).filter(|step| step.statement != NONE) {
            let statement = &body.statements[step.statement as usize];
            if statement.first_name.is_none() && mnemonics.steps.is_plain(statement.phrase) {
                let uses = self.accesses[step.accesses.range()].iter().map(|access| {
                    (access.token.wrapping_sub(statement.tokens.start), access.reads, access.writes)
                });
                phrases.note_uses(statement.phrase, uses);
            }
        }
    }
}
