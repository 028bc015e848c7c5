//! Makes an instruction of a statement, by filling in its form.

use super::Lowering;
use crate::ids::{Id, IdRange};
use crate::ir::{Access, Control, Inst, Operand, OperandKind, OperandSource, OperandTemplate};
use crate::ir::{Statement, StatementId, Token, TokenId, TokenKind};
use crate::rules::lanes::LaneSet;
use crate::rules::registers::Registers;
use crate::rules::schema::Flow;

impl Lowering<'_, '_, '_> {
    pub(super) fn decode(&mut self, id: StatementId, statement: &Statement) {
        let (first, tokens) =
            (self.operands.next_key(), statement.tokens.of(&self.function.tokens));
        let form = self.forms.find(self.function, statement, tokens);
        let registers = &self.function.dialect.registers;
        let mut narrow = Access::default();
        for template in &form.operands {
            let operand = operand(registers, statement.tokens.start, tokens, template);
            narrow.add(&operand, template.passes);
            self.operands.push(operand);
        }
        let range = IdRange::new(first, self.operands.next_key());
        for list in &form.ordered {
            let list = &mut range.of_mut(&mut self.operands)[list.clone()];
            if !list.is_sorted_by(|a, b| a.lane < b.lane) {
                list.iter_mut().for_each(|operand| operand.kind = OperandKind::Pinned);
            }
        }
        let is_idiom =
            form.may_be_idiom && drop_equal_sources(range.of_mut(&mut self.operands), statement);
        if is_idiom {
            let operands = range.of(&self.operands).iter();
            narrow.reads = operands.fold(LaneSet::NONE, |all, operand| all | operand.lanes_read());
        }
        if self.function.dialect.convention.is_none() {
            (narrow.reads, narrow.writes) = (LaneSet::NONE, LaneSet::NONE);
        }
        let inst = Inst {
            statement: Some(id),
            form,
            operands: range,
            is_idiom,
            narrow,
            ..Inst::synthetic(Control::Next)
        };
        let Some(opcode) = &form.opcode else {
            let control = self.unknown_control(statement);
            return self.insts.push(Inst { control, ..inst });
        };
        let narrow = Access { passes: narrow.passes | opcode.entry.passes.resize(), ..narrow };
        match opcode.entry.flow {
            Flow::Next => self.insts.push(Inst { condition: opcode.condition, narrow, ..inst }),
            flow => {
                let control = self.transfer(form, statement, opcode);
                self.insts.push(Inst { control, is_trap: flow == Flow::Trap, narrow, ..inst });
            }
        }
    }
}

/// Fills in `template` from the tokens of a statement, which start at `first`.
#[inline(always)]
fn operand(
    registers: &Registers,
    first: TokenId,
    tokens: &[Token],
    template: &OperandTemplate,
) -> Operand {
    let (token, kind, member) = match template.source {
        OperandSource::Implicit(id) => (None, TokenKind::Register(id), 0),
        OperandSource::Token { offset, member } => {
            (Some(first.plus(offset as usize)), tokens[offset as usize].kind, member)
        }
    };
    let (register, lane) = match kind {
        TokenKind::Register(first) | TokenKind::Ambiguous(first) => {
            let id = if member == 0 { first } else { registers.member(first, member) };
            (Some(id), registers[id].lane)
        }
        TokenKind::Virtual(id) => (None, registers.lane_count() + id.index() as u32),
        _ => unreachable!("a form has operands only where its shape has registers"),
    };
    Operand {
        token,
        kind: template.kind,
        ..Operand::new(register, lane, template.reads, template.writes)
    }
}

/// Recognises an idiom such as `xor %eax, %eax`, whose result does not depend on its sources. If
/// the explicit sources are all one register, this removes their reads and returns true.
#[inline(never)]
fn drop_equal_sources(operands: &mut [Operand], statement: &Statement) -> bool {
    let is_spelled = |operand: &Operand| operand.token > Some(statement.head);
    let spelled = || operands.iter().filter(|operand| is_spelled(operand));
    let sources = || spelled().filter(|operand| operand.reads > 0).map(|o| (o.register, o.lane));
    let result = spelled().find(|operand| operand.writes > 0).copied();
    let Some(result) = result.filter(|_| sources().all(|source| Some(source) == sources().next()))
    else {
        return false;
    };
    for operand in operands.iter_mut().filter(|operand| is_spelled(operand)) {
        if operand.writes == 0 {
            *operand =
                Operand { token: operand.token, writes: 0, kind: OperandKind::Undef, ..result };
        }
        operand.reads = 0;
    }
    true
}
