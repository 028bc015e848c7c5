//! What each instruction reads and writes, and where control goes next.
//!
//! The result is a list of steps in which falling through always means the next step: the code of
//! each section stands together, and ends in a step that does not fall through.

#[cfg(test)]
mod authority;
mod control;
mod decode;
mod known_steps;
mod mnemonics;
pub(crate) mod operands;
mod runs;
mod stack;

use crate::rules::Dialect;
use crate::rules::convention::FunctionKey;
use crate::rules::instructions::Condition;
use crate::rules::lanes::Mask;
use crate::rules::registers::RegisterId;
use crate::scratch::{self, Scratch};
use crate::syntax::{Body, Kind, NONE, Span, Statement, TokenKind};
use decode::Decoder;

scratch::items!(Step, Access);
pub use mnemonics::Mnemonics;
pub use stack::StackUse;

/// In `Access::register`, for a declared register.
pub const VARIABLE: RegisterId = RegisterId::MAX;

const MAX_SECTIONS: usize = 64;

/// One use of a register. Lanes of declared registers follow those of the machine's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Access {
    pub lane: u32,
    pub reads: u8,
    pub writes: u8,
    pub register: RegisterId,
    /// `NONE` if the text does not spell it. The registers of a group share a token.
    pub token: u32,
    pub kind: AccessKind,
    /// Other code may find its value in this very register.
    pub is_seen: bool,
    /// What it writes may still be there when the function leaves.
    pub lingers: bool,
}

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum AccessKind {
    #[default]
    Plain,
    /// The value must keep its register.
    Pinned,
    /// A source that is not really read. It goes by the name of the result.
    Echo,
    /// A callee-saved register as the function leaves.
    Restore,
}

impl Access {
    pub fn read_mask(&self) -> Mask {
        Mask::run(self.lane, self.reads)
    }

    pub fn write_mask(&self) -> Mask {
        Mask::run(self.lane, self.writes)
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Target {
    Symbol(FunctionKey),
    Indirect,
    /// A place that is no function's start, so that no convention holds there.
    Inside,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Control {
    Next,
    /// To a label, by its index.
    Jump(u32),
    Branch(u32),
    /// Stands before a conditional call or exit, and may skip it.
    Skip,
    /// An indirect jump within the function.
    Switch,
    /// An indirect jump that may be a switch or a tail call.
    Indirect,
    Call(Target),
    TailCall(Target),
    Return,
    Stop,
    /// To code that we cannot see, and that follows no convention.
    Escape,
}

impl Control {
    pub fn falls_through(self) -> bool {
        matches!(self, Control::Next | Control::Branch(_) | Control::Skip | Control::Call(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// `NONE` for a step that stands for no text.
    pub statement: u32,
    /// Indexes the `Mnemonics`; `NONE` for an instruction that the rules do not know.
    pub reading: u32,
    pub accesses: Span,
    /// Further accesses, which follow from the calling convention.
    pub bound: Span,
    pub control: Control,
    pub condition: Option<Condition>,
    pub sets_flags: bool,
    pub is_idiom: bool,
    /// A handler may read any register here.
    pub is_trap: bool,
    pub stack: StackUse,
    /// As its statement.
    pub has_labels: bool,
    pub reads: Mask,
    pub writes: Mask,
    /// Registers that it hands on without a name.
    pub passes: Mask,
    pub clobbers: Mask,
}

impl Step {
    fn new(statement: u32, control: Control) -> Self {
        Step {
            statement,
            reading: NONE,
            accesses: Span::default(),
            bound: Span::default(),
            control,
            condition: None,
            sets_flags: false,
            is_idiom: false,
            is_trap: false,
            stack: StackUse::None,
            has_labels: false,
            reads: Mask::NONE,
            writes: Mask::NONE,
            passes: Mask::NONE,
            clobbers: Mask::NONE,
        }
    }

    pub fn is_unknown(&self) -> bool {
        (self.reading == NONE) & (self.statement != NONE)
    }

    /// Compilers end a function with a call or a trap if they know that it does not come back.
    pub fn may_be_last(&self) -> bool {
        matches!(self.control, Control::Call(_)) || self.is_trap
    }

    pub fn all_accesses(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        self.accesses.range().chain(self.bound.range())
    }
}

#[derive(Default)]
pub struct Code {
    pub steps: Scratch<Step>,
    pub accesses: Scratch<Access>,
    /// For each label, the step it stands before; `NONE` for data.
    pub label_steps: Scratch<u32>,
    /// Why the registers must stay as written.
    pub doubt: Option<&'static str>,
}

impl Code {
    /// A trap between a call and a label only marks that the call does not return.
    #[inline(always)]
    fn settle_trap(&mut self) {
        if let [.., Step { control: Control::Call(_), .. }, last] = &mut self.steps[..]
            && last.is_trap
        {
            (last.control, last.is_trap) = (Control::Stop, false);
        }
    }

    /// Whether an instruction from step `first` on leads past the last step. A jump table may lead
    /// there too, but only for a case that cannot happen.
    fn reaches_end(&self, first: usize, has_end_label: bool) -> bool {
        let jumps_there = |step: &Step| match step.control {
            Control::Jump(label) | Control::Branch(label) => {
                self.label_steps[label as usize] as usize == self.steps.len()
            }
            _ => false,
        };
        let is_skipped =
            matches!(self.steps[first..], [.., Step { control: Control::Skip, .. }, _]);
        self.steps[first..]
            .last()
            .is_none_or(|last| last.control.falls_through() && !last.may_be_last())
            || is_skipped
            || has_end_label && self.steps.iter().any(jumps_there)
    }
}

/// `closed` says that the text marks the end of the function.
pub fn code<'r>(
    dialect: &'r Dialect,
    mnemonics: &mut Mnemonics<'r>,
    body: &Body,
    closed: bool,
) -> Code {
    let code = steps(Decoder::new(dialect, mnemonics, body, true), closed);
    if body.footprints.is_empty() || !code.needs_single_steps(body) {
        return code;
    }
    drop(code);
    steps(Decoder::new(dialect, mnemonics, body, false), closed)
}

fn steps(mut decoder: Decoder, closed: bool) -> Code {
    let body = decoder.body;
    let is_instruction = |statement: &&Statement| statement.kind == Kind::Instruction;
    let mut sections = body.statements.iter().filter(is_instruction).map(|s| s.section);
    let Some(first) = sections.next() else { return decoder.code };
    let mut others: Vec<u32> = Vec::new();
    if section_code(&mut decoder, first, true, closed) {
        for section in sections.filter(|&section| section != first) {
            others.extend((!others.contains(&section)).then_some(section));
            if others.len() == MAX_SECTIONS {
                let doubt = Some("its code lies in more than 64 sections");
                return Code {
                    doubt,
                    label_steps: Scratch::filled(NONE, body.labels.len()),
                    ..Code::default()
                };
            }
        }
    }
    others.into_iter().for_each(|section| _ = section_code(&mut decoder, section, false, closed));
    let mut code = decoder.code;
    check_targets(&mut code, &decoder.local_calls);
    code
}

/// Says whether other sections have code too.
fn section_code(decoder: &mut Decoder, section: u32, is_entry: bool, closed: bool) -> bool {
    let body = decoder.body;
    let first_step = decoder.code.steps.len();
    let mut pending: Scratch<u32> = Scratch::default();
    let (mut entered, mut has_others) = (false, false);
    for (index, statement) in (0..).zip(&body.statements) {
        if statement.section != section || statement.optional.is_some() {
            has_others |= statement.kind == Kind::Instruction;
            continue;
        }
        match statement.kind {
            Kind::Label => {
                let token = &body.tokens[statement.head as usize];
                debug_assert_eq!(token.kind, TokenKind::Label);
                entered |= is_entry && !body.labels[token.value as usize].local;
                pending.push(token.value);
                decoder.code.settle_trap();
                continue;
            }
            Kind::Instruction => {}
            Kind::Directive if statement.is_data() && !decoder.dialect.syntax.blocks => {
                // Data that control runs into is code. After a call, a label starts a pool.
                let last = decoder.code.steps[first_step..].last().copied();
                let is_pool = match last {
                    Some(step) if step.may_be_last() => !pending.is_empty() || statement.exceptions,
                    Some(step) => !step.control.falls_through() || statement.exceptions,
                    None => !entered,
                };
                if is_pool {
                    // A label above the pool's own is an empty block, which is never reached.
                    let is_pool_label = |&label: &u32| {
                        decoder
                            .dialect
                            .labels
                            .pools
                            .matches(body.slice(body.labels[label as usize].name))
                    };
                    let above = pending.iter().position(is_pool_label).unwrap_or(0);
                    pending.truncate(above);
                    if last.is_some_and(|step| step.control.falls_through()) || !pending.is_empty()
                    {
                        decoder.place_labels(&mut pending);
                        decoder.code.steps.push(Step::new(NONE, Control::Stop));
                    }
                    continue;
                }
            }
            _ => continue,
        }
        decoder.place_labels(&mut pending);
        decoder.instruction(index, statement);
    }
    let has_end_label = !pending.is_empty();
    decoder.place_labels(&mut pending);
    decoder.code.settle_trap();
    // Only an instruction or a brace ends control: `.size` does not.
    let is_marked = closed || decoder.code.steps.last().is_some_and(Step::may_be_last);
    let is_machine_code = decoder.dialect.convention.is_some();
    let runs_on =
        !is_marked || is_machine_code && decoder.code.reaches_end(first_step, has_end_label);
    let end = if runs_on { Control::Escape } else { Control::Stop };
    decoder.code.steps.push(Step::new(NONE, end));
    has_others
}

/// Gives up on jumps into data, and on subroutines inside the function.
fn check_targets(code: &mut Code, local_calls: &[(u32, u32)]) {
    for &(step, label) in local_calls {
        match code.label_steps[label as usize] {
            0 => {}
            // A way to learn the program counter.
            next if next == step + 1 => code.steps[step as usize].control = Control::Next,
            _ => code.doubt = Some("it calls a label of its own"),
        }
    }
    let into_data = |step: &Step| match step.control {
        Control::Jump(label) | Control::Branch(label) => code.label_steps[label as usize] == NONE,
        _ => false,
    };
    if code.label_steps.contains(&NONE) && code.steps.iter().any(into_data) {
        code.doubt = Some("it jumps into data");
    }
}
