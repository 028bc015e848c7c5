//! Recognises the forms that can save and restore registers, and those that switch stacks.

use super::describe::Shape;
use crate::ir::{Field, Form, OperandSource, StackUse, TokenKind};
use crate::rules::Dialect;
use crate::rules::instructions::Role;
use crate::rules::schema::Trait;

pub fn stack_use(dialect: &Dialect, shape: &Shape, form: &Form) -> StackUse {
    let (Some(convention), fields) = (&dialect.convention, &form.fields) else {
        return StackUse::None;
    };
    let kinds = |field: &Field| shape.kinds[field.tokens.clone()].iter();
    // The stack pointer, or a frame pointer that is never renamed.
    let pointer_in = |field: &Field| {
        kinds(field).find_map(|kind| match kind {
            TokenKind::Fixed(id) if convention.stack.contains(id) => Some(*id),
            _ => None,
        })
    };
    let slot_if = |condition: bool| if condition { StackUse::Slot } else { StackUse::None };
    let Some(position) = fields.iter().position(|field| pointer_in(field).is_some()) else {
        // No field names the stack pointer, so only a push or a pop can use the stack. One with two
        // fields has some other register as its base, as in `stmdb r0!, {r4}`, or takes a pair.
        let is_plain = (fields.len() <= 1 || !dialect.syntax.writeback)
            && !fields.iter().any(Field::is_memory);
        return slot_if(is_plain && dialect.facts.uses_stack(shape.mnemonic));
    };
    let field = &fields[position];
    let is_list_base = form.is(Trait::Ordered) && position == 0;
    if field.is_memory() || is_list_base {
        let is_indexed = kinds(field).any(|kind| matches!(kind, TokenKind::Register(_)));
        let spelled =
            || form.operands.iter().filter(|o| matches!(o.source, OperandSource::Token { .. }));
        let is_one_way = spelled().all(|o| o.writes == 0) || spelled().all(|o| o.reads == 0);
        return slot_if(is_one_way && !is_indexed && field.role != Role::ReadWrite);
    }
    let is_exchange = matches!(&fields[..], [a, b, ..] if [a.role, b.role] == [Role::ReadWrite; 2]);
    if field.role != Role::Write && !is_exchange {
        return StackUse::None;
    }
    let is_stack_pointer = pointer_in(field) == convention.stack.first().copied();
    match fields[position + 1..].iter().find_map(pointer_in) {
        None => StackUse::Sets,
        source if is_stack_pointer && source != pointer_in(field) => StackUse::Unwinds,
        Some(_) => StackUse::None,
    }
}
