//! The instructions that read or write the frame.

use super::Walk;
use crate::analysis::frame::operand::{Memory, STACK};
use crate::analysis::frame::state::{Known, State};
use crate::analysis::frame::{Address, Touch};
use crate::analysis::function::Instruction;
use crate::rules::facts::Operation;
use crate::rules::instructions::Role;
use crate::rules::registers::RegisterId;
use crate::syntax::Token;

impl Walk<'_> {
    pub(super) fn access(&mut self, instruction: &Instruction, memory: &Memory, state: &mut State) {
        let function = self.function;
        let Some(found @ (Known::Address(address) | Known::Near(address))) =
            self.address(memory, state)
        else {
            return;
        };
        let is_base = |id: &RegisterId| *id == STACK || function.is_frame_pointer(*id);
        let base = memory.registers.iter().copied().find(is_base);
        let is_exact = found == Known::Address(address) && base.is_some();
        if !is_exact {
            self.frame.taken.push(address);
        }
        let after = instruction
            .operands
            .get(memory.position + 1)
            .filter(|_| function.dialect.syntax.writeback);
        let moved = match after {
            Some(after) => {
                Some(function.constant(after.tokens).map(|(n, span)| (address.plus(n), Some(span))))
            }
            None => memory.writes_back.then_some(Some((address, memory.number))),
        };
        let role = if memory.position == 0 { instruction.role(0) } else { Role::Read };
        let stores = instruction.opcode.is_store || matches!(role, Role::Write | Role::ReadWrite);
        let Some(base) = base else { return };
        let others = instruction.operands.iter().filter(|operand| !operand.is_memory());
        let is_save = stores
            && is_exact
            && instruction.opcode.is_transfer
            && self.note_saves(others.flat_map(|operand| function.tokens(operand.tokens)), state);
        let touch = Touch {
            step: self.step,
            address,
            bytes: function.width(instruction, memory),
            loads: !instruction.opcode.is_store && role != Role::Write,
            stores,
            spelled: (is_exact && moved.is_none()).then_some(memory.tokens),
            half: None,
            is_from_stack_pointer: base == STACK,
            is_save,
        };
        if instruction.opcode.is_transfer && memory.position == 2 && touch.spelled.is_some() {
            let bytes = touch.bytes.div_ceil(2);
            self.frame.touches.extend([0, 1].map(|half| Touch {
                address: address.plus(i64::from(bytes) * half),
                bytes,
                half: Some(half as usize),
                ..touch
            }));
        } else {
            self.frame.touches.push(touch);
        }
        match moved {
            Some(Some((to, number))) if base == STACK => {
                state.stack = to;
                self.frame.sizes.extend(number);
            }
            Some(_) => self.frame.taken.push(address),
            None if is_exact && address.region == state.stack.region => {
                let below = state.stack.offset.saturating_sub(address.offset).max(0);
                self.frame.red_zone_bytes = self.frame.red_zone_bytes.max(below.unsigned_abs());
            }
            None => {}
        }
    }

    /// Whether any of the registers among `tokens` still holds the caller's value.
    fn note_saves<'t>(&mut self, tokens: impl Iterator<Item = &'t Token>, state: &State) -> bool {
        let registers = tokens.filter_map(|token| self.function.register(token));
        let saved: Vec<RegisterId> =
            registers.filter(|&id| state.get(id) == Some(Known::Callers)).collect();
        self.frame.saved.extend(&saved);
        !saved.is_empty()
    }

    pub(super) fn push_or_pop(&mut self, instruction: &Instruction, state: &mut State) {
        let (function, stores) = (self.function, instruction.opcode.operation == Operation::Push);
        // With two operands, the first is the base.
        if let [base, _] = &instruction.operands[..]
            && !matches!(function.tokens(base.tokens), [register, back] if back.is(b'!') && function.register(register) == Some(STACK))
        {
            return self.take_addresses(instruction, state);
        }
        let list = instruction.operands.last().filter(|operand| !operand.is_memory());
        let list = list.map_or(&[][..], |operand| function.tokens(operand.tokens));
        let sizes = list.iter().filter_map(|token| function.register_bytes(token));
        let bytes = sizes.sum::<u32>().max(function.word());
        if stores {
            self.take_among(list, state);
        }
        let is_save = stores && self.note_saves(list.iter(), state);
        let address = state.stack.plus(if stores { -i64::from(bytes) } else { 0 });
        state.stack = address.plus(if stores { 0 } else { bytes.into() });
        self.pushed_or_popped(address, bytes, stores, is_save);
    }

    fn pushed_or_popped(&mut self, address: Address, bytes: u32, stores: bool, is_save: bool) {
        let (step, loads) = (self.step, !stores);
        let touch = Touch {
            step,
            address,
            bytes,
            loads,
            stores,
            spelled: None,
            half: None,
            is_from_stack_pointer: true,
            is_save,
        };
        self.frame.touches.push(touch);
    }

    pub(super) fn leave(&mut self, state: &mut State) {
        let held = state.registers.iter().find(|held| self.function.is_frame_pointer(held.0));
        if let Some(&(_, Known::Address(address))) = held {
            self.pushed_or_popped(address, self.function.word(), false, false);
            state.stack = address.plus(self.function.word().into());
            self.restores_from_frame_pointer = true;
        }
    }
}
