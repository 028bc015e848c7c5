//! Names what linked code addresses from the start of the GOT, as i386 code does with all its data.
//!
//! ```text
//! call __x86.get_pc_thunk.bx      call __x86.get_pc_thunk.bx
//! add  $0x2dae, %ebx              add  $.got.plt@GOTPC, %ebx
//! mov  0x2c(%ebx), %eax           mov  state+8@GOTOFF(%ebx), %eax
//! ```
//!
//! The first number is certain. The second is a guess, which is as safe as those of `absolute`.

use super::code::Instruction;
use super::fold::stored_number;
use super::line::{symbol, with_addend};
use super::places::{Access, Places};
use crate::rules::listing::Got;

/// An offset below this is from the GOT in any register, since no object is reached so far back.
const FAR_BACK: i64 = -0x1000;

pub fn name_offsets(places: &mut Places, got: &Got, code: &mut [Instruction]) {
    // The register that has the GOT's address, and that address.
    let (mut register, mut base) = (None::<String>, None::<u64>);
    let mut returns_to = None;
    for instruction in code {
        if places.format.calls.matches(&instruction.text) {
            returns_to = Some(instruction.end);
        }
        if let Some((own, address, text)) =
            returns_to.and_then(|at| setup(places, got, instruction, at))
        {
            (register, base, places.got) = (Some(own), Some(address), Some(address));
            instruction.resolve(text);
            continue;
        }
        let written = got.writes.find(&instruction.text).map(|found| found.get(1).to_owned());
        for field in &got.offsets {
            let Some((found, base)) = field.pattern.find(&instruction.text).zip(base) else {
                continue;
            };
            let Some(offset) = field.number.and_then(|group| stored_number(found.get(group)))
            else {
                continue;
            };
            let has_base =
                got.register.all(found.get(0)).any(|it| Some(it.get(1)) == register.as_deref());
            if (has_base || offset < FAR_BACK)
                && let Some(name) = places.in_got(base, offset)
            {
                // A slot's name has its own ending.
                instruction
                    .resolve(found.replaced(&field.with, &name).replace("@GOT@GOTOFF", "@GOT"));
            }
        }
        register.take_if(|register| Some(&*register) == written.as_ref());
    }
}

/// If the instruction turns the return address `anchor` into the GOT's: its register, that address,
/// and its new text.
fn setup(
    places: &Places,
    got: &Got,
    instruction: &Instruction,
    anchor: u64,
) -> Option<(String, u64, String)> {
    let (field, found) =
        got.setup.iter().find_map(|it| Some((it, it.pattern.find(&instruction.text)?)))?;
    let address = anchor.wrapping_add_signed(stored_number(found.get(field.number?))?);
    let section = places.section(places.at_address(address).section)?;
    (places.is_address_table(section) && section.address == address).then_some(())?;
    let name = with_addend(&symbol(&section.name), instruction.address.wrapping_sub(anchor) as i64);
    let register = got.register.find(&instruction.text)?.get(1).to_owned();
    Some((register, address, found.replaced(&field.with, &name)))
}

impl Places<'_> {
    /// The name of the slot, the data or the function at `offset` from `base`.
    pub fn in_got(&mut self, base: u64, offset: i64) -> Option<String> {
        let place = self.at_address(base.wrapping_add_signed(offset));
        self.access = Access::Address;
        (!self.is_code(place) || self.named.contains_key(&place)).then_some(())?;
        let name = self.name(place)?;
        self.note_guess(offset as u64, place);
        Some(name)
    }
}
