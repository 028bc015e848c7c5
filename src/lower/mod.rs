//! Lowers the statements of a function to instructions: what each reads and writes, and where
//! control goes next.
//!
//! `forms` interns the shape of each statement, and asks `describe` what the rules say of a new
//! one. `decode` fills a form in with the statement's registers and labels. This module puts the
//! results in order, and tells code from the data that lies among it.

mod control;
mod decode;
mod describe;
mod fields;
mod forms;
mod key;
mod stack;
mod threads;

use crate::ids::{Id, filled};
use crate::ir::{Control, Fallback, Function, Inst, InstId, LabelId, Operand, OperandId};
use crate::ir::{Fork, Statement, StatementKind, verify_function};
pub use forms::Forms;
use smallvec::SmallVec;
use typed_index_collections::TiVec;

const MAX_SECTIONS: usize = 64;

struct Lowering<'f, 'a, 'r> {
    function: &'f Function<'a>,
    forms: &'a Forms<'r>,
    insts: TiVec<InstId, Inst<'a>>,
    operands: TiVec<OperandId, Operand>,
    label_insts: TiVec<LabelId, Option<InstId>>,
    /// Labels that wait for the next instruction.
    pending: SmallVec<[LabelId; 8]>,
    /// Calls of the function's own labels.
    local_calls: Vec<(InstId, LabelId)>,
    fallback: Option<Fallback>,
}

/// Builds the instructions of `function` from its statements, replacing any from an earlier call.
/// `is_closed` says that the text marks where the function ends, as `.size` does.
pub fn lower<'a>(function: &mut Function<'a>, forms: &'a Forms, is_closed: bool) {
    let mut lowering = Lowering {
        function,
        forms,
        insts: TiVec::new(),
        operands: TiVec::new(),
        label_insts: filled(None, function.labels.len()),
        pending: SmallVec::new(),
        local_calls: Vec::new(),
        fallback: None,
    };
    let result = code_sections(function).and_then(|sections| {
        if !sections.is_empty() {
            lowering.insts = TiVec::with_capacity(function.statements.len() + 1);
            lowering.operands = TiVec::with_capacity(3 * function.statements.len());
        }
        for (position, section) in sections.into_iter().enumerate() {
            lowering.section(section, position == 0, is_closed);
        }
        lowering.settle_targets()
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
    if let Some(rules) = &function.dialect.threads {
        threads::finish(function, rules);
    }
    if cfg!(debug_assertions) {
        verify_function(function);
    }
}

/// The sections that have instructions, in the order of their first ones.
fn code_sections(function: &Function) -> Result<SmallVec<[u32; 4]>, Fallback> {
    let (mut sections, mut last) = (SmallVec::new(), None);
    for &Statement { section, kind, .. } in &function.statements {
        if last != Some(section) && kind == StatementKind::Instruction {
            last = Some(section);
            if !sections.contains(&section) {
                if sections.len() == MAX_SECTIONS {
                    return Err(Fallback::TooManySections);
                }
                sections.push(section);
            }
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
                StatementKind::Directive => {
                    if let Some(source) = &function.hand_written {
                        is_entered |= is_entry && source.start == Some(id);
                        source.fork_at(id).into_iter().for_each(|fork| self.fork(fork, first));
                    }
                    continue;
                }
                _ => continue,
            }
            self.place_labels();
            self.decode(id, statement);
        }
        let has_end_label = !self.pending.is_empty();
        self.place_labels();
        self.end_call_at_trap();
        // The code ends in `Escape` if control may run on into whatever follows, and else in
        // `Stop`. In machine code a marked end does not settle that: glibc has functions that fall
        // through their `.size` into the next one.
        let is_marked = is_closed || self.insts.last().is_some_and(Inst::may_not_return);
        let is_machine_code = function.dialect.convention.is_some();
        let runs_on = !is_marked || is_machine_code && self.reaches_end(first, has_end_label);
        self.insts.push(Inst::synthetic(if runs_on { Control::Escape } else { Control::Stop }));
    }

    /// Lowers a line of a conditional, such as `#else`, to the jumps that it stands for.
    fn fork(&mut self, Fork { jump, label, branch, .. }: Fork, first: InstId) {
        let is_reached = !self.pending.is_empty()
            || self.insts_from(first).last().is_none_or(|last| last.control.falls_through());
        if let Some(end) = jump.filter(|_| is_reached) {
            self.place_labels();
            self.insts.push(Inst::synthetic(Control::Branch(end)));
        }
        self.pending.extend(label);
        if let Some(next) = branch {
            self.place_labels();
            self.insts.push(Inst::synthetic(Control::Branch(next)));
        }
    }

    fn insts_from(&self, first: InstId) -> &[Inst<'_>] {
        &self.insts.raw[first.index()..]
    }

    fn place_labels(&mut self) {
        while let Some(label) = self.pending.pop() {
            self.label_insts[label] = Some(self.insts.next_key());
        }
    }

    /// Whether control falls into the directive `data`, which must then be an instruction written
    /// as bytes. Labelled data after a call or a trap is taken for a literal pool instead. `first`
    /// is the section's first instruction, and `is_entered` says that the function's symbol has
    /// been passed, so that data before any instruction is executed too.
    fn runs_into(&self, data: &Statement, first: InstId, is_entered: bool) -> bool {
        match self.insts_from(first).last() {
            Some(_) if data.is_in_exception_table => false,
            Some(last) if last.may_not_return() => self.pending.is_empty(),
            Some(last) => last.control.falls_through(),
            None => is_entered,
        }
    }

    /// Ends the code before a run of data with a `Stop`, so that control cannot fall through the
    /// data. The pending labels belong to the data and get no instruction, except for those above a
    /// literal pool's own label: these are code labels, and are placed on the `Stop`.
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

    /// Turns a trap that directly follows a call into a `Stop`. Before a label or the end of the
    /// code, such a trap only marks that the call does not return, so no handler reads registers
    /// there.
    fn end_call_at_trap(&mut self) {
        if let [.., call, last] = &mut self.insts.raw[..]
            && last.is_trap
            && call.control.is_call()
        {
            (last.control, last.is_trap) = (Control::Stop, false);
        }
    }

    /// Whether control can fall or jump past the last instruction of the section that starts at
    /// `first`. Jump tables are ignored: they point there only for cases that cannot happen.
    fn reaches_end(&self, first: InstId, has_end_label: bool) -> bool {
        let end = Some(self.insts.next_key());
        let jumps_there =
            |inst: &Inst| inst.control.label().is_some_and(|to| self.label_insts[to] == end);
        let insts = self.insts_from(first);
        insts.last().is_none_or(|last| last.control.falls_through() && !last.may_not_return())
            || matches!(insts, [.., Inst { control: Control::Skip, .. }, _])
            || has_end_label && self.insts.iter().any(jumps_there)
    }

    /// Gives a fallback for a jump into data, or for a call of a subroutine inside the function. A
    /// call of the very next instruction is no real call, and becomes `Control::Next`.
    fn settle_targets(&mut self) -> Result<(), Fallback> {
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
