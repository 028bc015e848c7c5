//! Addresses that are counted from a copy of the program counter.
//!
//! ```text
//! s_getpc_b64 s[0:1]
//! s_add_u32   s0, s0, 0x50         s_add_u32 s0, s0, helper@rel32@lo
//! ```
//!
//! A relocation counts from its own place, and its addend makes up for that. Here the addend is
//! counted from the copy instead, so that it leads to the start of what is meant.

use super::code::Instruction;
use super::fold::stored_number;
use super::places::{Access, Places};

/// A copy is used within this many instructions.
const MAX_DISTANCE: usize = 6;

/// Gives whether it met a sum that waits for a relocation that the listing lacks.
pub fn join(places: &mut Places, section: usize, code: &mut [Instruction]) -> bool {
    let Some(rules) = &places.format.counter else { return false };
    let (mut copy, mut lacks_relocations): (Option<(usize, u64, String)>, _) = (None, false);
    for (index, instruction) in code.iter_mut().enumerate() {
        if let Some(found) = rules.copy.find(&instruction.text) {
            copy = Some((index, instruction.end, found.get(1).into()));
        }
        let Some((_, origin, register)) =
            copy.as_mut().filter(|copy| index - copy.0 <= MAX_DISTANCE)
        else {
            continue;
        };
        for relocation in &mut instruction.relocations {
            if rules.relocations.matches(relocation.kind.as_bytes()) {
                let ahead = relocation.address.wrapping_sub(*origin) as i64;
                relocation.addend = relocation.addend.wrapping_sub(ahead);
            }
        }
        let sum = rules.sum.find(&instruction.text).filter(|found| found.get(1) == register);
        let Some(found) = sum else { continue };
        // The register no longer holds the copy.
        register.clear();
        match stored_number(found.get(2)).filter(|_| instruction.relocations.is_empty()) {
            None => {}
            Some(0) => lacks_relocations |= places.image.is_none() && !places.unit.has_relocations,
            Some(distance) => {
                let address = origin.wrapping_add_signed(distance);
                let is_code = places.is_code(places.locate(section, address));
                places.access = if is_code { Access::Jump } else { Access::Address };
                let name = rules.with.replace("{}", &places.annotated(section, address, ""));
                let text = [&instruction.text[..found.range(2).start], &name].concat();
                instruction.resolve(text);
            }
        }
    }
    lacks_relocations
}
