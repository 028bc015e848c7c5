//! What lowering adds in a dialect with threads, once all instructions are known.

use crate::ids::{Id, IdRange};
use crate::ir::{Fallback, Function, Inst, InstId, OperandKind, TokenKind};
use crate::rules::pattern::Pattern;
use crate::rules::schema::Trait;
use crate::rules::threads::Threads;

pub(super) fn finish(function: &mut Function, rules: &Threads) {
    let has_wide_mask = function
        .tokens
        .iter()
        .any(|token| matches!(token.kind, TokenKind::Fixed(id) if id == rules.mask));
    for id in IdRange::all(&function.insts).iter() {
        let Some(statement) = function.statement_of(&function.insts[id]) else { continue };
        let text = function.source(statement);
        let is = |kind: &Option<Pattern>| kind.as_ref().is_some_and(|kind| kind.matches(text));
        if is(&rules.indexed) {
            function.fallback.get_or_insert(Fallback::IndexedRegisters);
        } else if has_wide_mask && is(&rules.narrow) {
            // The instruction then uses a second register, which its text does not name.
            function.fallback.get_or_insert(Fallback::MixedMasks);
        }
        // The second of a pair reads a register before the first has written it, and some
        // instructions read one after they have written it. If the old value and the new one are
        // one value, it does not matter in which order the two are taken.
        let keeps = is(&rules.partial)
            || overtakes_partner(function, id)
            || is(&rules.overwriting) && overlaps_source(function, id);
        for operand in function.insts[id].operands.of_mut(&mut function.operands) {
            let is_private = rules.private.has(operand.lane);
            if operand.kind == OperandKind::Half && (keeps || !is_private || is(&rules.selecting)) {
                operand.kind = OperandKind::Plain;
            }
            if keeps && is_private {
                operand.reads = operand.reads.max(operand.writes);
            }
        }
    }
    function.refresh_reads();
}

/// Whether it is the first of a pair, and writes what the second reads.
fn overtakes_partner(function: &Function, id: InstId) -> bool {
    let access = |id: InstId| function.access(&function.insts[id]);
    function.is_second_of_pair(id.plus(1)) && access(id).writes.meets(access(id.plus(1)).reads)
}

/// Whether the result lies on a source in another way than exactly on the last, which it adds to.
fn overlaps_source(function: &Function, id: InstId) -> bool {
    let (inst, written) = (&function.insts[id], function.access(&function.insts[id]).writes);
    let sources = function.operands_of(inst).iter().filter(|one| one.writes == 0);
    let mut read: Vec<u32> = sources.map(|one| one.lane).collect();
    let result: Vec<u32> = written.iter().collect();
    if read.ends_with(&result) {
        read.truncate(read.len() - result.len());
    }
    read.iter().any(|&lane| written.has(lane))
}

impl Function<'_> {
    /// Whether the instruction runs at once with the one before it.
    pub fn is_second_of_pair(&self, id: InstId) -> bool {
        let line = |id: InstId| {
            let inst = self.insts.get(id).filter(|inst: &&Inst| inst.form.is(Trait::Paired))?;
            Some(self.statement_of(inst)?.line)
        };
        line(id).is_some_and(|own| id.previous().and_then(line) == Some(own))
    }

    /// Brings `Inst::narrow` up to date, once some writes have been made reads too.
    pub fn refresh_reads(&mut self) {
        for inst in &mut self.insts {
            let operands = inst.operands.of(&self.operands).iter();
            operands.for_each(|operand| inst.narrow.reads |= operand.lanes_read());
        }
    }
}
