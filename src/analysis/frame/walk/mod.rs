//! What one instruction does to the stack, and to the registers that point into it.

mod accesses;

use super::operand::{Memory, STACK};
use super::state::{Known, State};
use super::{Address, Frame};
use crate::analysis::{Code, Instruction};
use crate::ids::{Id, IdRange};
use crate::ir::{Control, InstId, Target, Token, TokenId};
use crate::rules::facts::Operation;
use crate::rules::instructions::Role;
use crate::rules::lanes::LaneSet;
use crate::rules::registers::RegisterId;
use crate::rules::schema::Flow;
use std::collections::BTreeSet;

pub struct Walk<'a> {
    pub code: &'a Code<'a>,
    pub frame: Frame,
    /// The instruction at hand.
    inst: InstId,
    /// Where a register that may be a frame pointer is set: (instruction, address, its constant).
    setups: Vec<(InstId, Address, Option<IdRange<TokenId>>)>,
    restores_from_frame_pointer: bool,
}

impl<'a> Walk<'a> {
    pub fn new(code: &'a Code<'a>) -> Self {
        let (frame, setups) = (Frame::default(), Vec::new());
        Walk { code, frame, inst: InstId::from(0), setups, restores_from_frame_pointer: false }
    }

    pub fn names_stack(&self, id: InstId) -> bool {
        let function = self.code.function;
        function.arguments_of(&function.insts[id]).iter().any(|token| self.code.is_base(token))
    }

    pub fn block(&mut self, insts: IdRange<InstId>, state: &mut State) {
        for (id, instruction) in insts.zip(&self.code.instructions) {
            let Some(instruction) = instruction else { continue };
            self.inst = id;
            let (before, skipped) =
                (state.stack, instruction.inst.condition.map(|_| state.clone()));
            self.instruction(instruction, state);
            let at_call = instruction.inst.control.is_call().then_some(before);
            self.frame.highest_at_call = self.frame.highest_at_call.max(at_call);
            self.frame.bytes = self.frame.bytes.max(state.stack.offset.min(0).unsigned_abs());
            // An exit with the stack pointer away from its value on entry shows that the tracking
            // went wrong, as after a callee that pops its own arguments.
            self.frame.is_partial |=
                matches!(instruction.inst.control, Control::Return | Control::TailCall(_))
                    && self.code.dialect.declared.is_none()
                    && state.stack.region == 0
                    && state.stack.offset != 0;
            // A conditional move of the stack pointer belongs to a return under the same condition,
            // so the code that follows still has the old depth.
            if let Some(skipped) = skipped {
                let next = self.code.function.insts[id.plus(1)].control;
                self.frame.is_guessed |= state.stack != before && next != Control::Skip;
                state.stack = before;
                state.meet(&skipped, &mut self.frame.taken);
            }
        }
    }

    pub fn finish(mut self) -> Frame {
        let accesses = &mut self.frame.accesses;
        let saves = accesses.iter().filter(|access| access.is_save);
        let saves: BTreeSet<(Address, u32)> =
            saves.map(|save| (save.address, save.bytes)).collect();
        let is_in_save = |address: Address| {
            let below = saves.range(..=(address, u32::MAX)).next_back();
            below.is_some_and(|&(start, bytes)| address < start.plus(bytes.into()))
        };
        for access in accesses.iter_mut().filter(|access| !access.stores) {
            access.is_save = is_in_save(access.address);
        }
        // Where there is no frame pointer, its register may point at a local like any other.
        for &(inst, address, number) in &self.setups {
            if self.restores_from_frame_pointer || is_in_save(address) || address.offset >= 0 {
                self.frame.sizes.extend(number);
                self.frame.adjustments.push(inst);
            } else {
                self.frame.taken.push(address);
            }
        }
        self.frame
    }

    fn instruction(&mut self, instruction: &Instruction, state: &mut State) {
        let (code, operation) = (self.code, instruction.facts.operation);
        let memory = code.memory(instruction);
        let mut result = None;
        match (&memory, operation) {
            (Some(memory), Operation::Address) => result = self.address(memory, state),
            (Some(memory), _) => self.access(instruction, memory, state),
            (None, _) => result = self.arithmetic(instruction, state),
        }
        let first = instruction.fields().next().filter(|(field, _)| field.role != Role::Read);
        let destination = first.and_then(|(_, tokens)| self.sole(tokens));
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

    /// A region for the addresses that start anew at the instruction at hand. The entry has region
    /// 0.
    fn new_region(&self) -> u32 {
        self.inst.index() as u32 + 1
    }

    /// The register of a field that has nothing else.
    fn sole(&self, span: IdRange<TokenId>) -> Option<RegisterId> {
        let [token] = self.code.tokens(span) else { return None };
        self.code.register(token)
    }

    fn value(&self, span: IdRange<TokenId>, state: &State) -> Option<Known> {
        let number = || Some(Known::Number(self.code.constant(span)?.0));
        self.sole(span).and_then(|id| state.get(id)).or_else(number)
    }

    fn arithmetic(&self, instruction: &Instruction, state: &State) -> Option<Known> {
        let (mut fields, operation) = (instruction.field_tokens(), instruction.facts.operation);
        let shift = self.code.shift(*fields.last()?);
        fields.pop_if(|_| shift.is_some());
        let right = match self.value(*fields.last()?, state) {
            Some(Known::Number(n)) => Some(Known::Number(n.checked_shl(shift.unwrap_or(0))?)),
            other => other.filter(|known| *known != Known::Callers),
        };
        let left = self.value(fields[fields.len().checked_sub(2)?], state);
        use Known::{Address as At, Near, Negative, Number};
        use Operation::{Add, Align, Move, Subtract, Upper};
        Some(match (operation, left, right) {
            (Move, _, right) if fields.len() == 2 => right?,
            (Upper, _, Some(Number(n))) => Number(i64::from((n as i32) << 12)),
            (Add, Some(Number(a)), Some(Number(b))) => Number(a.wrapping_add(b)),
            (Add, Some(At(at)), Some(Number(n))) | (Add, Some(Number(n)), Some(At(at))) => {
                At(at.plus(n))
            }
            (Subtract, Some(At(at)), Some(Number(n))) => At(at.plus(n.wrapping_neg())),
            (Add, None, Some(Number(n))) if n < 0 => Negative(n),
            (Add, Some(At(at)), Some(Negative(n))) | (Add, Some(Negative(n)), Some(At(at))) => {
                Near(at.plus(n))
            }
            (Add | Subtract, Some(At(at) | Near(at)), _) | (Add, _, Some(At(at) | Near(at))) => {
                Near(at)
            }
            (Align, Some(At(at)), Some(Number(mask))) => {
                At(Address { region: self.new_region(), ..at.plus(mask.min(0)) })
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
        if let [a, b] = instruction.field_tokens()[..]
            && let [Some(STACK), Some(other)] | [Some(other), Some(STACK)] =
                [self.sole(a), self.sole(b)]
            && let Some(Known::Address(end)) = state.get(other)
            && end < state.stack
        {
            (state.stack, self.frame.is_guessed) = (end, true);
        }
    }

    fn take_addresses(&mut self, instruction: &Instruction, state: &State) {
        for (field, tokens) in instruction.fields() {
            if !field.is_memory() && field.role != Role::Write {
                self.take_among(self.code.tokens(tokens), state);
            }
        }
    }

    fn take_among(&mut self, tokens: &[Token], state: &State) {
        for known in tokens.iter().filter_map(|token| state.get(self.code.register(token)?)) {
            if let Known::Address(address) | Known::Near(address) = known {
                self.frame.taken.push(address);
            }
        }
    }

    fn forget_written(&mut self, instruction: &Instruction, state: &mut State) {
        let (code, inst) = (self.code, instruction.inst);
        let (registers, convention) = (&code.dialect.registers, code.dialect.convention.as_ref());
        let own =
            code.function.operands_of(inst).iter().filter(|operand| operand.register.is_some());
        let mut written: LaneSet =
            own.fold(LaneSet::NONE, |all, operand| all | operand.lanes_written());
        match (inst.control, convention) {
            (Control::Call(target), Some(convention)) => {
                let known =
                    if let Target::Symbol(key) = target { convention.library(key) } else { None };
                written |= known.map_or(convention.unknown, |known| known.callee).clobbers;
                // Only the low part of some registers is saved.
                written &= !registers.whole(convention.saved);
            }
            // A call of the next instruction leaves its address on the stack.
            (Control::Next, _)
                if inst
                    .form
                    .opcode
                    .as_ref()
                    .is_some_and(|opcode| opcode.entry.flow == Flow::Call) =>
            {
                let pushed = code.dialect.facts.written.stack.return_address.unwrap_or(0);
                state.stack = state.stack.plus(-i64::from(pushed));
            }
            _ => {}
        }
        state.registers.retain(|&(id, _)| !registers[id].lane_set().meets(written));
    }

    fn assign(
        &mut self,
        instruction: &Instruction,
        memory: Option<Memory>,
        destination: RegisterId,
        result: Option<Known>,
        state: &mut State,
    ) {
        let code = self.code;
        let constant = instruction.fields().find_map(|(_, tokens)| code.constant(tokens));
        let number = memory.and_then(|memory| memory.number).or(constant.map(|found| found.1));
        if destination != STACK {
            match result {
                Some(Known::Address(at)) if code.is_frame_pointer(destination) => {
                    self.setups.push((self.inst, at, number));
                }
                Some(Known::Address(at) | Known::Near(at)) => self.frame.taken.push(at),
                _ => {}
            }
            return state.set(destination, result);
        }
        // A declared frame has its address put into the stack pointer, and never moves.
        if code.dialect.declared.is_some() {
            return;
        }
        let sources = code.function.arguments(instruction.statement).iter();
        let sources: Vec<RegisterId> = sources.filter_map(|token| code.register(token)).collect();
        if let Some(Known::Address(address)) = result {
            self.restores_from_frame_pointer |= sources.iter().any(|&id| code.is_frame_pointer(id));
            if address.region == state.stack.region || address.region == 0 {
                self.frame.sizes.extend(number);
                self.frame.adjustments.push(self.inst);
            }
            state.stack = address;
        } else {
            let is_relative = sources.iter().filter(|&&id| id == STACK).count() > 1;
            self.frame.is_dynamic |= instruction.facts.operation != Operation::Align
                && (is_relative || matches!(result, Some(Known::Near(_))));
            state.stack.region = self.new_region();
        }
    }
}
