//! The note in braces that ends a statement, for what its own text does not spell.
//!
//! ```text
//! movl    8(%rdi), %e_ld8  {in esi}       a call or a return may find the result there
//! cltq  {%r_ld8 in rax}                   an operand that the instruction does not name
//! call    helper  {writes rcx}            that register no longer holds what it did
//! ```

use super::{Named, Registers, Renderer};
use crate::Abi;
use crate::effects::{Access, AccessKind, VARIABLE};
use crate::scratch::Scratch;
use crate::syntax::{NONE, Span};

/// Whether the note says which register access `node` is in.
#[inline(always)]
fn shows_register(abi: Abi, registers: &Registers, node: usize, access: &Access) -> bool {
    (is_bound(access) | access.is_seen & (abi == Abi::Careful))
        & (access.register != VARIABLE)
        & !registers.values.all[registers.values.of_access[node] as usize].is_pinned
}

#[inline(always)]
fn is_bound(access: &Access) -> bool {
    (access.token == NONE) & (access.kind != AccessKind::Restore)
}

/// For each statement, whether it may have a note. Most have none.
pub fn may_be_noted(Named { words, code, options, registers, .. }: &Named) -> Scratch<bool> {
    let mut is_noted = Scratch::filled(false, words.body.statements.len());
    let Some(registers) = registers else { return is_noted };
    // For each access, how many before it call for one.
    let (mut before, mut count) = (Scratch::filled(0, 1), 0u32);
    before.extend(code.accesses.iter().enumerate().map(|(node, access)| {
        count += u32::from(shows_register(options.abi, registers, node, access));
        count
    }));
    let (before, marks) = (&before[..], &mut is_noted[..]);
    let any_in = |span: Span| before[span.start as usize] != before[span.end as usize];
    for step in code.steps.iter().filter(|_| count > 0) {
        if let Some(mark) = marks.get_mut(step.statement as usize) {
            *mark = any_in(step.accesses) | any_in(step.bound);
        }
    }
    for &(step, _) in &registers.overwrites {
        marks[code.steps[step as usize].statement as usize] = true;
    }
    is_noted
}

impl Renderer<'_> {
    #[inline(never)]
    pub(super) fn note(&mut self, index: u32) {
        let Named { words, code, options, registers: Some(registers), .. } = self.named else {
            return;
        };
        if options.abi == Abi::None {
            return;
        }
        let (step, machine) = (&code.steps[index as usize], &words.dialect.registers);
        let start = self.out.text.len();
        let open_item = |text: &mut Vec<u8>| {
            text.extend_from_slice(if text.len() == start { b"  {" } else { b", " })
        };
        for node in step.all_accesses() {
            let access = &code.accesses[node];
            if !shows_register(options.abi, registers, node, access) {
                continue;
            }
            open_item(&mut self.out.text);
            if is_bound(access)
                || access.writes == 0
                || code.accesses[step.accesses.range()].iter().filter(|a| a.writes > 0).count() > 1
            {
                self.value(node as u32);
                self.out.text.push(b' ');
            }
            self.out.text.extend_from_slice(b"in ");
            self.out.text.extend_from_slice(machine[access.register].name.as_bytes());
        }
        if options.abi == Abi::Careful
            && let Ok(found) = registers.overwrites.binary_search_by_key(&index, |&(step, _)| step)
        {
            open_item(&mut self.out.text);
            self.out.text.extend_from_slice(b"writes");
            for (register, ..) in machine.runs(machine.whole(registers.overwrites[found].1)) {
                self.out.text.push(b' ');
                self.out.text.extend_from_slice(machine[register].name.as_bytes());
            }
        }
        if self.out.text.len() > start {
            self.out.text.push(b'}');
        }
    }
}
