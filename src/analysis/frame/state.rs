//! What is known, at one place, of the stack pointer and of the registers.

use super::Address;
use super::operand::STACK;
use crate::analysis::Code;
use crate::rules::registers::RegisterId;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Known {
    Number(i64),
    Address(Address),
    /// An address plus something unknown.
    Near(Address),
    /// An unknown value plus this negative constant: an index into which the compiler has folded
    /// part of its array's offset.
    Negative(i64),
    /// Still what the caller expects to find there.
    Callers,
}

#[derive(Clone)]
pub struct State {
    pub stack: Address,
    pub registers: Vec<(RegisterId, Known)>,
}

impl State {
    pub fn on_entry(code: &Code, stack: Address) -> State {
        let (dialect, mut ids) = (code.dialect, BTreeSet::new());
        if let Some(convention) = &dialect.convention {
            ids.extend(dialect.registers.runs(convention.saved | convention.link).map(|run| run.0));
            ids.extend(convention.stack.iter().filter(|&&id| code.is_frame_pointer(id)));
        }
        State { stack, registers: ids.into_iter().map(|id| (id, Known::Callers)).collect() }
    }

    pub fn get(&self, id: RegisterId) -> Option<Known> {
        let held = self.registers.iter().find(|held| held.0 == id).map(|held| held.1);
        if id == STACK { Some(Known::Address(self.stack)) } else { held }
    }

    /// Keeps what `other` agrees on, and says whether that is less. The addresses that either held
    /// and that are now unknown go to `lost`.
    pub fn meet(&mut self, other: &State, lost: &mut Vec<Address>) -> bool {
        let count = self.registers.len();
        let own = self.registers.iter().filter(|held| !other.registers.contains(held));
        let others = other.registers.iter().filter(|held| !self.registers.contains(held));
        for (_, known) in own.chain(others) {
            if let Known::Address(address) | Known::Near(address) = known {
                lost.push(*address);
            }
        }
        self.registers.retain(|held| other.registers.contains(held));
        self.registers.len() < count
    }

    pub fn set(&mut self, id: RegisterId, known: Option<Known>) {
        self.registers.retain(|held| held.0 != id);
        self.registers.extend(known.map(|known| (id, known)));
    }
}
