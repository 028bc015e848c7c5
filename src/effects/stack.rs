//! Recognises the instructions that can save and restore registers, and those that switch stacks.

use super::Access;
use super::decode::Decoder;
use super::operands::{self, Operand};
use crate::rules::instructions::{Entry, Form, Role};
use crate::rules::registers::RegisterId;
use crate::rules::schema::Trait;
use crate::syntax::{NONE, TokenKind};

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub enum StackUse {
    #[default]
    None,
    /// It only reads its registers, or only writes them, and its address is a slot of the stack.
    Slot,
    /// It sets the stack pointer from a frame pointer that is never renamed.
    Unwinds,
    /// It sets the stack pointer from anything else.
    Sets,
}

impl Decoder<'_, '_> {
    /// `accesses` are those of the instruction whose operands the decoder holds.
    pub(super) fn stack_use(
        &self,
        mnemonic: &[u8],
        entry: &Entry,
        form: &Form,
        accesses: &[Access],
    ) -> StackUse {
        let Some(convention) = &self.dialect.convention else { return StackUse::None };
        let tokens = |operand: &Operand| self.body.tokens[operand.tokens.range()].iter();
        let pointer_in = |operand: &Operand| {
            let fixed = tokens(operand).filter(|token| token.kind == TokenKind::Fixed);
            fixed.map(|token| token.value as RegisterId).find(|id| convention.stack.contains(id))
        };
        let role = |position: usize| operands::role(form, position).0;
        let Some(at) = self.operands.iter().position(|operand| pointer_in(operand).is_some())
        else {
            // With a second operand, the first is the base.
            let is_plain =
                self.operands.len() <= 1 && !self.operands.iter().any(Operand::is_memory);
            return if is_plain && self.dialect.facts.uses_stack(mnemonic) {
                StackUse::Slot
            } else {
                StackUse::None
            };
        };
        let operand = &self.operands[at];
        let is_list_base = entry.is(Trait::Ordered) && at == 0;
        if operand.is_memory() || is_list_base {
            let is_indexed = tokens(operand).any(|token| token.kind == TokenKind::Register);
            let spelled = || accesses.iter().filter(|access| access.token != NONE);
            let is_one_way = spelled().all(|a| a.writes == 0) || spelled().all(|a| a.reads == 0);
            let is_slot = is_one_way && !is_indexed && role(at) != Role::ReadWrite;
            return if is_slot { StackUse::Slot } else { StackUse::None };
        }
        let is_exchange = (0..2).all(|position| role(position) == Role::ReadWrite);
        if role(at) != Role::Write && !is_exchange {
            return StackUse::None;
        }
        let is_stack_pointer = pointer_in(operand) == convention.stack.first().copied();
        match self.operands[at + 1..].iter().find_map(pointer_in) {
            None => StackUse::Sets,
            source if is_stack_pointer && source != pointer_in(operand) => StackUse::Unwinds,
            Some(_) => StackUse::None,
        }
    }
}
