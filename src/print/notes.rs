//! The note in braces that ends a statement, for what its own text does not spell.
//!
//! ```text
//! movl    8(%rdi), %e_ld8  {in esi}       a call or a return may find the result there
//! ldp     %x_ld, %x_ld_2, [x0]  {2nd in x1}    the same for the second register of the line
//! cltq  {%r_ld8 in rax}                   an operand that the instruction does not name
//! call    helper  {writes rcx}            that register no longer holds what it did
//! ```

use super::{NamedValues, Printer};
use crate::Abi;
use crate::ir::{Inst, InstId, Operand, OperandId, OperandKind};

impl Printer<'_> {
    #[inline(never)]
    pub(super) fn note(&mut self, id: InstId, registers: &NamedValues) {
        let (function, abi) = (self.function, self.named.options.abi);
        let (inst, machine) = (&function.insts[id], &function.dialect.registers);
        if abi == Abi::None {
            return;
        }
        let start = self.out.text.len();
        let open_item = |text: &mut Vec<u8>| match text.len() == start {
            true => text.extend_from_slice(b"  {"),
            false => text.extend_from_slice(b", "),
        };
        let is_implied =
            |operand: &Operand| operand.token.is_none() && operand.kind != OperandKind::Restore;
        let is_shown =
            |operand: &Operand| is_implied(operand) || operand.is_exposed && abi == Abi::Careful;
        for group in [inst.operands, inst.abi_operands] {
            for (id, operand) in group.zip(&function.operands) {
                let is_named = is_shown(operand) && !registers.values.of(id).is_pinned;
                let Some(register) = operand.register.filter(|_| is_named) else { continue };
                open_item(&mut self.out.text);
                if is_implied(operand) {
                    self.operand(registers, id);
                    self.push(b" ");
                } else {
                    self.say_which(inst, id);
                }
                self.push(b"in ");
                self.push(machine[register].name.as_bytes());
            }
        }
        if abi == Abi::Careful
            && let Ok(found) = registers.overwrites.binary_search_by_key(&id, |&(inst, _)| inst)
        {
            open_item(&mut self.out.text);
            self.push(b"writes");
            for (register, ..) in machine.runs(machine.whole(registers.overwrites[found].1)) {
                self.push(b" ");
                self.push(machine[register].name.as_bytes());
            }
        }
        if self.out.text.len() > start {
            self.push(b"}");
        }
    }

    /// Says which register of the line is meant, unless it is the only result. A comparison spells
    /// values as registers, so naming it would read as `{x2 in x3}`.
    fn say_which(&mut self, inst: &Inst, id: OperandId) {
        let operands = &self.function.operands;
        let spelled = || inst.operands.zip(operands).filter(|(_, other)| other.token.is_some());
        if spelled().all(|(other, operand)| (operand.writes > 0) == (other == id)) {
            return;
        }
        let before = spelled().filter(|&(at, other)| (other.token, at) < (operands[id].token, id));
        let place = before.count() + 1;
        let ending = ["th", "st", "nd", "rd"].get(place % 10).filter(|_| place / 10 != 1);
        self.push(itoa::Buffer::new().format(place).as_bytes());
        self.push(ending.unwrap_or(&"th").as_bytes());
        self.push(b" ");
    }
}
