//! Lowers the statements of a function to instructions: what each reads and writes, and where
//! control goes next.
//!
//! `forms` interns the shape of each statement, and asks `describe` what the rules say of a new one.
//! `decode` fills a form in with the statement's registers and labels. This module puts the results
//! in order, and tells code from the data that lies among it.

mod control;
mod decode;
mod describe;
mod fields;
mod forms;
mod stack;

use crate::ids::{Id, filled};
use crate::ir::{Control, Fallback, Function, Inst, InstId, LabelId, Operand, OperandId};
use crate::ir::{Statement, StatementKind, verify_function};
pub use forms::Forms;
use typed_index_collections::TiVec;

const MAX_SECTIONS: usize = 64;

struct Lowering<'f, 'a, 'r> {
    function: &'f Function<'a>,
    forms: &'a Forms<'r>,
    /// Room for the key of a form.
    key: Vec<u8>,
    insts: TiVec<InstId, Inst<'a>>,
    operands: TiVec<OperandId, Operand>,
    label_insts: TiVec<LabelId, Option<InstId>>,
    /// Labels that wait for the next instruction.
    pending: Vec<LabelId>,
    /// Calls of the function's own labels.
    local_calls: Vec<(InstId, LabelId)>,
    fallback: Option<Fallback>,
}

/// Replaces the instructions of `function` by those that its statements now spell. `is_closed` says
/// that the text marks where the function ends.
pub fn lower<'a>(function: &mut Function<'a>, forms: &'a Forms, is_closed: bool) {
    let mut lowering = Lowering {
        function,
        forms,
        key: Vec::new(),
        insts: TiVec::new(),
        operands: TiVec::new(),
        label_insts: filled(None, function.labels.len()),
        pending: Vec::new(),
        local_calls: Vec::new(),
        fallback: None,
    };
    let result = code_sections(function).and_then(|sections| {
        if !sections.is_empty() {
            lowering.insts.reserve(function.statements.len() + 1);
            lowering.operands.reserve(3 * function.statements.len());
        }
        for (position, section) in sections.into_iter().enumerate() {
            lowering.section(section, position == 0, is_closed);
        }
        lowering.check_targets()
    });
    let Lowering { insts, operands, label_insts, fallback, .. } = lowering;
    for (label, inst) in function.labels.iter_mut().zip(label_insts) {
        label.inst = inst;
    }
    for (id, inst) in insts.iter_enumerated() {
        if let Some(statement) = inst.statement {
            function.statements[statement].inst = Some(id);
        }
    }
    (function.insts, function.operands) = (insts, operands);
    function.fallback = function.fallback.or(result.err()).or(fallback);
    if cfg!(debug_assertions) {
        verify_function(function);
    }
}

/// The sections that have instructions, in the order of their first ones.
fn code_sections(function: &Function) -> Result<Vec<u32>, Fallback> {
    let mut sections: Vec<u32> = Vec::new();
    for statement in function.statements.iter().filter(|s| s.kind == StatementKind::Instruction) {
        if sections.last() != Some(&statement.section) && !sections.contains(&statement.section) {
            if sections.len() == MAX_SECTIONS {
                return Err(Fallback::TooManySections);
            }
            sections.push(statement.section);
        }
    }
    Ok(sections)
}

impl Lowering<'_, '_, '_> {
    /// Lowers the code of one section, and ends it in an instruction that does not fall through.
    fn section(&mut self, section: u32, is_entry: bool, is_closed: bool) {
        let (function, first) = (self.function, self.insts.next_key());
        let mut is_entered = false;
        for (id, statement) in function.statements.iter_enumerated() {
            if statement.section != section || statement.optional.is_some() {
                continue;
            }
            match statement.kind {
                StatementKind::Instruction => {}
                StatementKind::Label => {
                    let label = function.tokens[statement.head].label();
                    is_entered |= is_entry && label.is_some_and(|id| !function.labels[id].is_local);
                    self.pending.extend(label);
                    self.end_call_at_trap();
                    continue;
                }
                StatementKind::Directive
                    if statement.is_data() && !function.dialect.syntax.blocks =>
                {
                    if !self.runs_into(statement, first, is_entered) {
                        self.end_before_data(first);
                        continue;
                    }
                }
                _ => continue,
            }
            self.place_labels();
            self.decode(id, statement);
        }
        let has_end_label = !self.pending.is_empty();
        self.place_labels();
        self.end_call_at_trap();
        // Only an instruction or a brace ends control. `.size` does not: glibc has entries that run
        // on into the next function.
        let is_marked = is_closed || self.insts.last().is_some_and(Inst::may_not_return);
        let is_machine_code = function.dialect.convention.is_some();
        let runs_on = !is_marked || is_machine_code && self.reaches_end(first, has_end_label);
        self.insts.push(Inst::synthetic(if runs_on { Control::Escape } else { Control::Stop }));
    }

    fn insts_from(&self, first: InstId) -> &[Inst<'_>] {
        &self.insts.raw[first.index()..]
    }

    fn place_labels(&mut self) {
        while let Some(label) = self.pending.pop() {
            self.label_insts[label] = Some(self.insts.next_key());
        }
    }

    /// Whether control runs into a data directive, which then spells an instruction in bytes. After
    /// a call, a label starts a literal pool instead.
    fn runs_into(&self, data: &Statement, first: InstId, is_entered: bool) -> bool {
        match self.insts_from(first).last() {
            Some(_) if data.is_in_exception_table => false,
            Some(last) if last.may_not_return() => self.pending.is_empty(),
            Some(last) => last.control.falls_through(),
            None => is_entered,
        }
    }

    /// Keeps control out of the data that follows. The pending labels are those of the data, but for
    /// any above a pool's own label: they start an empty block, which is never reached.
    fn end_before_data(&mut self, first: InstId) {
        let function = self.function;
        let is_pool =
            |&label: &LabelId| function.dialect.labels.pools.matches(function.labels[label].name);
        self.pending.truncate(self.pending.iter().position(is_pool).unwrap_or(0));
        let falls = self.insts_from(first).last().is_some_and(|last| last.control.falls_through());
        if falls || !self.pending.is_empty() {
            self.place_labels();
            self.insts.push(Inst::synthetic(Control::Stop));
        }
    }

    /// A trap between a call and a label only marks that the call does not return.
    fn end_call_at_trap(&mut self) {
        if let [.., call, last] = &mut self.insts.raw[..]
            && last.is_trap
            && call.control.is_call()
        {
            (last.control, last.is_trap) = (Control::Stop, false);
        }
    }

    /// Whether an instruction from `first` on leads past the last one. A jump table may lead there
    /// too, but only for a case that cannot happen.
    fn reaches_end(&self, first: InstId, has_end_label: bool) -> bool {
        let end = Some(self.insts.next_key());
        let jumps_there =
            |inst: &Inst| inst.control.label().is_some_and(|to| self.label_insts[to] == end);
        let insts = self.insts_from(first);
        insts.last().is_none_or(|last| last.control.falls_through() && !last.may_not_return())
            || matches!(insts, [.., Inst { control: Control::Skip, .. }, _])
            || has_end_label && self.insts.iter().any(jumps_there)
    }

    /// Refuses jumps into data, and subroutines inside the function.
    fn check_targets(&mut self) -> Result<(), Fallback> {
        let mut result = Ok(());
        for &(call, label) in &self.local_calls {
            match self.label_insts[label] {
                Some(entry) if entry.is_first() => {}
                // 32-bit code learns its own address by calling the next instruction.
                Some(next) if next == call.plus(1) => self.insts[call].control = Control::Next,
                _ => result = Err(Fallback::CallsOwnLabel),
            }
        }
        let into_data =
            |inst: &Inst| inst.control.label().is_some_and(|to| self.label_insts[to].is_none());
        if self.label_insts.contains(&None) && self.insts.iter().any(into_data) {
            return Err(Fallback::JumpsIntoData);
        }
        result
    }
}
