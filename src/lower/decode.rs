//! Makes an instruction of a statement, by filling in its form.

use super::Lowering;
use crate::ids::{Id, IdRange};
use crate::ir::{Control, Inst, Operand, OperandKind, OperandSource, OperandTemplate};
use crate::ir::{Statement, StatementId, TokenKind};
use crate::rules::lanes::LaneSet;
use crate::rules::schema::Flow;

impl Lowering<'_, '_, '_> {
    pub(super) fn decode(&mut self, id: StatementId, statement: &Statement) {
        let form = self.forms.find(self.function, statement, &mut self.key);
        let mut inst = Inst { statement: Some(id), form, ..Inst::synthetic(Control::Next) };
        let first = self.operands.next_key();
        for template in &form.operands {
            let operand = self.operand(statement, template);
            if template.passes > 0 {
                inst.passes |= LaneSet::run(operand.lane, template.passes);
            }
            self.operands.push(operand);
        }
        inst.operands = IdRange::new(first, self.operands.next_key());

        let operands = inst.operands.of_mut(&mut self.operands);
        for list in &form.ordered {
            let list = &mut operands[list.clone()];
            if !list.is_sorted_by(|a, b| a.lane < b.lane) {
                list.iter_mut().for_each(|operand| operand.kind = OperandKind::Pinned);
            }
        }
        inst.is_idiom = form.may_be_idiom && drop_equal_sources(operands, statement);
        if self.function.dialect.convention.is_some() {
            for operand in operands {
                inst.reads |= operand.lanes_read();
                inst.writes |= operand.lanes_written();
            }
        }
        match &form.opcode {
            Some(opcode) => {
                inst.passes |= opcode.entry.passes;
                match opcode.entry.flow {
                    Flow::Next => inst.condition = opcode.condition,
                    flow => self.transfer(&mut inst, statement, flow, opcode.condition.is_some()),
                }
            }
            None => inst.control = self.unknown_control(statement),
        }
        self.insts.push(inst);
    }

    fn operand(&self, statement: &Statement, template: &OperandTemplate) -> Operand {
        let registers = &self.function.dialect.registers;
        let (token, kind, member) = match template.source {
            OperandSource::Implicit(id) => (None, TokenKind::Register(id), 0),
            OperandSource::Token { offset, member } => {
                let token = statement.tokens.start.plus(offset as usize);
                (Some(token), self.function.tokens[token].kind, member)
            }
        };
        let (register, lane) = match kind {
            TokenKind::Register(first) | TokenKind::Ambiguous(first) => {
                let id = (0..member).fold(first, |id, _| registers[id].next);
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
}

/// If the sources that `statement` spells are all one register, none of them is read. Says whether
/// they are.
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
