//! What one instruction does to the stack, and to the registers that point into it.

mod touches;

use super::operand::{Memory, STACK};
use super::state::{Known, State};
use super::{Address, Frame};
use crate::analysis::function::{Function, Instruction};
use crate::effects::{Control, Target, VARIABLE};
use crate::rules::facts::Operation;
use crate::rules::instructions::Role;
use crate::rules::lanes::Mask;
use crate::rules::registers::RegisterId;
use crate::rules::schema::Flow;
use crate::syntax::{Span, Token};
use std::collections::BTreeSet;

pub struct Walk<'a> {
    pub function: &'a Function<'a>,
    pub frame: Frame,
    step: u32,
    /// Where a register that may be a frame pointer is set: (step, address, its constant).
    setups: Vec<(u32, Address, Option<Span>)>,
    restores_from_frame_pointer: bool,
}

impl<'a> Walk<'a> {
    pub fn new(function: &'a Function<'a>) -> Self {
        let (frame, setups) = (Frame::default(), Vec::new());
        Walk { function, frame, step: 0, setups, restores_from_frame_pointer: false }
    }

    pub fn names_stack(&self, step: usize) -> bool {
        let function = self.function;
        let instruction = function.instructions[step].iter();
        let mut tokens = instruction.flat_map(|found| function.body.operands(found.statement));
        tokens.any(|token| function.is_base(token))
    }

    pub fn block(&mut self, steps: Span, state: &mut State) {
        for step in steps.start..steps.end {
            let Some(instruction) = &self.function.instructions[step as usize] else { continue };
            self.step = step;
            let before = state.stack;
            self.instruction(instruction, state);
            self.frame.bytes = self.frame.bytes.max(state.stack.offset.min(0).unsigned_abs());
            // A callee that pops its arguments, say, has put the count off.
            self.frame.is_partial |= instruction.step.control == Control::Return
                && self.function.dialect.declared.is_none()
                && state.stack.region == 0
                && state.stack.offset != 0;
            // What moves the stack pointer under a condition leads up to a return under the same.
            if instruction.step.condition.is_some() {
                state.stack = before;
            }
        }
    }

    pub fn finish(mut self) -> Frame {
        let touches = &mut self.frame.touches;
        let saves = touches.iter().filter(|touch| touch.is_save);
        let saves: BTreeSet<(Address, u32)> =
            saves.map(|save| (save.address, save.bytes)).collect();
        let is_in_save = |address: Address| {
            let below = saves.range(..=(address, u32::MAX)).next_back();
            below.is_some_and(|&(start, bytes)| address < start.plus(bytes.into()))
        };
        for touch in touches.iter_mut().filter(|touch| !touch.stores) {
            touch.is_save = is_in_save(touch.address);
        }
        // Where there is no frame pointer, its register may point at a local like any other.
        for &(step, address, number) in &self.setups {
            if self.restores_from_frame_pointer || is_in_save(address) || address.offset >= 0 {
                self.frame.sizes.extend(number);
                self.frame.adjustments.push(step);
            } else {
                self.frame.taken.push(address);
            }
        }
        self.frame
    }

    fn instruction(&mut self, instruction: &Instruction, state: &mut State) {
        let (function, operation) = (self.function, instruction.opcode.operation);
        let memory = function.memory(instruction);
        let mut result = None;
        match (&memory, operation) {
            (Some(memory), Operation::Address) => result = self.address(memory, state),
            (Some(memory), _) => self.access(instruction, memory, state),
            (None, _) => result = self.arithmetic(instruction, state),
        }
        let destination = instruction.operands.first().and_then(|first| self.sole(first.tokens));
        let destination = destination.filter(|_| instruction.role(0) != Role::Read);
        match operation {
            Operation::Push | Operation::Pop => self.push_or_pop(instruction, state),
            Operation::Leave => self.leave(state),
            Operation::Compare => self.compare(instruction, state),
            _ if result.is_none() || destination.is_none() => {
                self.take_addresses(instruction, state)
            }
            _ => {}
        }
        self.forget_written(instruction, state);
        if let Some(destination) = destination {
            self.assign(instruction, memory, destination, result, state);
        }
    }

    /// The register of an operand that has nothing else.
    fn sole(&self, span: Span) -> Option<RegisterId> {
        let [token] = self.function.tokens(span) else { return None };
        self.function.register(token)
    }

    fn value(&self, span: Span, state: &State) -> Option<Known> {
        let number = || Some(Known::Number(self.function.constant(span)?.0));
        self.sole(span).and_then(|id| state.get(id)).or_else(number)
    }

    fn arithmetic(&self, instruction: &Instruction, state: &State) -> Option<Known> {
        let (mut operands, operation) = (&instruction.operands[..], instruction.opcode.operation);
        let shift = self.function.shift(operands.last()?.tokens);
        operands = &operands[..operands.len() - usize::from(shift.is_some())];
        let right = match self.value(operands.last()?.tokens, state) {
            Some(Known::Number(n)) => Some(Known::Number(n.checked_shl(shift.unwrap_or(0))?)),
            other => other.filter(|known| *known != Known::Callers),
        };
        let left = self.value(operands.get(operands.len().checked_sub(2)?)?.tokens, state);
        use Known::{Address as At, Lowered, Near, Number};
        use Operation::{Add, Align, Move, Subtract, Upper};
        Some(match (operation, left, right) {
            (Move, _, right) if operands.len() == 2 => right?,
            (Upper, _, Some(Number(n))) => Number(i64::from((n as i32) << 12)),
            (Add, Some(Number(a)), Some(Number(b))) => Number(a.wrapping_add(b)),
            (Add, Some(At(at)), Some(Number(n))) | (Add, Some(Number(n)), Some(At(at))) => {
                At(at.plus(n))
            }
            (Subtract, Some(At(at)), Some(Number(n))) => At(at.plus(n.wrapping_neg())),
            (Add, None, Some(Number(n))) if n < 0 => Lowered(n),
            (Add, Some(At(at)), Some(Lowered(n))) | (Add, Some(Lowered(n)), Some(At(at))) => {
                Near(at.plus(n))
            }
            (Add | Subtract, Some(At(at) | Near(at)), _) | (Add, _, Some(At(at) | Near(at))) => {
                Near(at)
            }
            (Align, Some(At(at)), Some(Number(mask))) => {
                At(Address { region: self.step + 1, ..at.plus(mask.min(0)) })
            }
            (Align, Some(Near(at)), _) => Near(at),
            _ => return None,
        })
    }

    fn address(&self, memory: &Memory, state: &State) -> Option<Known> {
        memory.registers.iter().find_map(|&id| match state.get(id)? {
            Known::Address(at) if memory.is_plain => {
                Some(Known::Address(at.plus(memory.displacement)))
            }
            Known::Address(at) | Known::Near(at) => Some(Known::Near(at.plus(memory.displacement))),
            _ => None,
        })
    }

    /// A loop that probes a large frame ends when the stack pointer reaches a known address.
    fn compare(&mut self, instruction: &Instruction, state: &mut State) {
        if let [a, b] = &instruction.operands[..]
            && let [Some(STACK), Some(other)] | [Some(other), Some(STACK)] =
                [self.sole(a.tokens), self.sole(b.tokens)]
            && let Some(Known::Address(end)) = state.get(other)
            && end < state.stack
        {
            state.stack = end;
        }
    }

    fn take_addresses(&mut self, instruction: &Instruction, state: &State) {
        for (position, operand) in instruction.operands.iter().enumerate() {
            if !operand.is_memory() && instruction.role(position) != Role::Write {
                self.take_among(self.function.tokens(operand.tokens), state);
            }
        }
    }

    fn take_among(&mut self, tokens: &[Token], state: &State) {
        for known in tokens.iter().filter_map(|token| state.get(self.function.register(token)?)) {
            if let Known::Address(address) | Known::Near(address) = known {
                self.frame.taken.push(address);
            }
        }
    }

    fn forget_written(&mut self, instruction: &Instruction, state: &mut State) {
        let (function, step) = (self.function, instruction.step);
        let (registers, convention) =
            (&function.dialect.registers, function.dialect.convention.as_ref());
        let own =
            function.code.accesses[step.accesses.range()].iter().filter(|a| a.register != VARIABLE);
        let mut written: Mask = own.fold(Mask::NONE, |mask, access| mask | access.write_mask());
        match (step.control, convention) {
            (Control::Call(target), Some(convention)) => {
                let known =
                    if let Target::Symbol(key) = target { convention.library(key) } else { None };
                written |= known.map_or(convention.unknown, |known| known.callee).clobbers;
                // Only the low part of some registers is saved.
                written &= !registers.whole(convention.saved);
            }
            // A call of the next instruction leaves its address on the stack.
            (Control::Next, _)
                if instruction.reading.is_some_and(|r| r.entry.flow == Flow::Call) =>
            {
                let pushed = function.dialect.facts.written.stack.return_address.unwrap_or(0);
                state.stack = state.stack.plus(-i64::from(pushed));
            }
            _ => {}
        }
        state.registers.retain(|&(id, _)| !registers[id].mask().meets(written));
    }

    fn assign(
        &mut self,
        instruction: &Instruction,
        memory: Option<Memory>,
        destination: RegisterId,
        result: Option<Known>,
        state: &mut State,
    ) {
        let function = self.function;
        let constant =
            instruction.operands.iter().find_map(|operand| function.constant(operand.tokens));
        let number = memory.and_then(|memory| memory.number).or(constant.map(|found| found.1));
        if destination != STACK {
            match result {
                Some(Known::Address(at)) if function.is_frame_pointer(destination) => {
                    self.setups.push((self.step, at, number));
                }
                Some(Known::Address(at) | Known::Near(at)) => self.frame.taken.push(at),
                _ => {}
            }
            return state.set(destination, result);
        }
        // A declared frame has its address put into the stack pointer, and never moves.
        if function.dialect.declared.is_some() {
            return;
        }
        let sources = function.body.operands(instruction.statement).iter();
        let sources: Vec<RegisterId> =
            sources.filter_map(|token| function.register(token)).collect();
        if let Some(Known::Address(address)) = result {
            self.restores_from_frame_pointer |=
                sources.iter().any(|&id| function.is_frame_pointer(id));
            if address.region == state.stack.region || address.region == 0 {
                self.frame.sizes.extend(number);
                self.frame.adjustments.push(self.step);
            }
            state.stack = address;
        } else {
            let is_relative = sources.iter().filter(|&&id| id == STACK).count() > 1;
            self.frame.is_dynamic |= instruction.opcode.operation != Operation::Align
                && (is_relative || matches!(result, Some(Known::Near(_))));
            state.stack.region = self.step + 1;
        }
    }
}
