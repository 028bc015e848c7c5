//! The instructions that read or write the frame.

use super::Walk;
use crate::analysis::Instruction;
use crate::analysis::frame::operand::{Memory, STACK};
use crate::analysis::frame::state::{Known, State};
use crate::analysis::frame::{Address, StackAccess};
use crate::ir::Token;
use crate::rules::facts::Operation;
use crate::rules::instructions::Role;
use crate::rules::registers::RegisterId;

impl Walk<'_> {
    pub(super) fn access(&mut self, instruction: &Instruction, memory: &Memory, state: &mut State) {
        let code = self.code;
        let Some(found @ (Known::Address(address) | Known::Near(address))) =
            self.address(memory, state)
        else {
            return;
        };
        let is_base = |id: &RegisterId| *id == STACK || code.is_frame_pointer(*id);
        let base = memory.registers.iter().copied().find(is_base);
        let is_exact = found == Known::Address(address) && base.is_some();
        if !is_exact {
            self.frame.taken.push(address);
        }
        let after =
            instruction.fields().nth(memory.position + 1).filter(|_| code.dialect.syntax.writeback);
        let moved = match after {
            Some((_, after)) => {
                Some(code.constant(after).map(|(n, span)| (address.plus(n), Some(span))))
            }
            None => memory.writes_back.then_some(Some((address, memory.number))),
        };
        let role =
            if memory.position == 0 { instruction.inst.form.fields[0].role } else { Role::Read };
        let stores = instruction.facts.is_store || matches!(role, Role::Write | Role::ReadWrite);
        let Some(base) = base else { return };
        let others = instruction.fields().filter(|(field, _)| !field.is_memory());
        let is_save = stores
            && is_exact
            && instruction.facts.is_transfer
            && self.note_saves(others.flat_map(|(_, tokens)| code.tokens(tokens)), state);
        let access = StackAccess {
            inst: self.inst,
            address,
            bytes: code.width(instruction, memory),
            loads: !instruction.facts.is_store && role != Role::Write,
            stores,
            spelled: (is_exact && moved.is_none()).then_some(memory.tokens),
            half: None,
            is_from_stack_pointer: base == STACK,
            is_save,
        };
        if instruction.facts.is_transfer && memory.position == 2 && access.spelled.is_some() {
            let bytes = access.bytes.div_ceil(2);
            self.frame.accesses.extend([0, 1].map(|half| StackAccess {
                address: address.plus(i64::from(bytes) * half),
                bytes,
                half: Some(half as usize),
                ..access
            }));
        } else {
            self.frame.accesses.push(access);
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
    fn note_saves<'t>(
        &mut self,
        tokens: impl Iterator<Item = &'t Token<'t>>,
        state: &State,
    ) -> bool {
        let registers = tokens.filter_map(|token| self.code.register(token));
        let saved: Vec<RegisterId> =
            registers.filter(|&id| state.get(id) == Some(Known::Callers)).collect();
        self.frame.saved.extend(&saved);
        !saved.is_empty()
    }

    pub(super) fn push_or_pop(&mut self, instruction: &Instruction, state: &mut State) {
        let (code, stores) = (self.code, instruction.facts.operation == Operation::Push);
        // Where a base can be written back, the first of two fields is one. Else both are pushed.
        let has_base = code.dialect.syntax.writeback;
        if let [base, _] = instruction.field_tokens()[..]
            && has_base
            && !matches!(code.tokens(base), [register, back] if back.is(b'!') && code.register(register) == Some(STACK))
        {
            return self.take_addresses(instruction, state);
        }
        let listed = instruction.fields().rev().take(if has_base { 1 } else { 2 });
        let listed = listed.filter(|(field, _)| !field.is_memory());
        let list: &[Token] =
            &listed.flat_map(|(_, tokens)| code.tokens(tokens)).copied().collect::<Vec<_>>();
        let sizes = list.iter().filter_map(|token| code.register_bytes(token));
        let bytes = sizes.sum::<u32>().max(code.word());
        if stores {
            self.take_among(list, state);
        }
        let is_save = stores && self.note_saves(list.iter(), state);
        let address = state.stack.plus(if stores { -i64::from(bytes) } else { 0 });
        state.stack = address.plus(if stores { 0 } else { bytes.into() });
        self.pushed_or_popped(address, bytes, stores, is_save);
    }

    fn pushed_or_popped(&mut self, address: Address, bytes: u32, stores: bool, is_save: bool) {
        let (inst, loads) = (self.inst, !stores);
        let access = StackAccess {
            inst,
            address,
            bytes,
            loads,
            stores,
            spelled: None,
            half: None,
            is_from_stack_pointer: true,
            is_save,
        };
        self.frame.accesses.push(access);
    }

    pub(super) fn leave(&mut self, state: &mut State) {
        let held = state.registers.iter().find(|held| self.code.is_frame_pointer(held.0));
        if let Some(&(_, Known::Address(address))) = held {
            self.pushed_or_popped(address, self.code.word(), false, false);
            state.stack = address.plus(self.code.word().into());
            self.restores_from_frame_pointer = true;
        }
    }
}
