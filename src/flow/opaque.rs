//! What stands in for a calling convention in a dialect that has none.
//!
//! A call, a return and an unknown instruction may then read and write any register. So the last
//! value that each register gets before one is pinned, and so is what is read from it afterwards.
//! All other values are renamed.

use crate::ids::IdRange;
use crate::ir::{Fallback, Function, Operand, OperandKind};
use std::collections::BTreeSet;

/// A bound on the memory: how many operands may be added to one function.
const MAX_OPERANDS: usize = 1_000_000;

/// Gives each such instruction an operand for every register that the function mentions.
pub fn pin_at_opaque(function: &mut Function) -> Result<(), Fallback> {
    if !function.dialect.lacks_convention() {
        return Ok(());
    }
    let opaque: Vec<_> =
        function.insts.keys().filter(|&id| function.is_opaque(&function.insts[id])).collect();
    if opaque.is_empty() {
        return Ok(());
    }
    let registers = &function.dialect.registers;
    let mentioned = function.operands.iter().filter(|operand| operand.register.is_some());
    let lanes = mentioned.flat_map(|it| it.lane..it.lane + u32::from(it.reads.max(it.writes)));
    let lanes: BTreeSet<u32> = lanes.collect();
    if opaque.len().saturating_mul(lanes.len()) > MAX_OPERANDS {
        return Err(Fallback::TooLarge);
    }
    for id in opaque {
        let first = function.operands.next_key();
        function.operands.extend(lanes.iter().map(|&lane| Operand {
            kind: OperandKind::Pinned,
            ..Operand::new(Some(registers.owner(lane)), lane, 1, 1)
        }));
        function.insts[id].abi_operands = IdRange::new(first, function.operands.next_key());
    }
    Ok(())
}
