//! The note in braces that ends a statement, for what its own text does not spell.
//!
//! ```text
//! movl    8(%rdi), %e_ld8  {in esi}       a call or a return may find the result there
//! cltq  {%r_ld8 in rax}                   an operand that the instruction does not name
//! call    helper  {writes rcx}            that register no longer holds what it did
//! movl    $2, %e_2  {unsaved}             the caller's value in a callee-saved register is lost
//! ```

use super::{Named, Renderer};
use crate::Abi;
use crate::effects::{AccessKind, Code, Control, VARIABLE};
use crate::scratch::Scratch;
use crate::syntax::NONE;

/// For each of so many statements, whether it may have a note. Most have none.
pub fn may_be_noted(code: &Code, statements: usize) -> Scratch<bool> {
    // For each access, how many before it may call for one.
    let (mut before, mut count) = (Scratch::filled(0, 1), 0u32);
    before.extend(code.accesses.iter().map(|access| {
        let is_unspelled = access.token == NONE;
        count += u32::from((access.kind == AccessKind::Unsaved) | is_unspelled | access.is_seen);
        count
    }));
    let mut is_noted = Scratch::filled(false, statements);
    for step in &code.steps {
        if let Some(is_noted) = is_noted.get_mut(step.statement as usize) {
            *is_noted = (before[step.accesses.start as usize]
                != before[step.accesses.end as usize])
                | (step.bound.start != step.bound.end)
                | matches!(step.control, Control::Call(_) | Control::TailCall(_));
        }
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
            if access.kind == AccessKind::Unsaved {
                open_item(&mut self.out.text);
                self.out.text.extend_from_slice(b"unsaved");
            }
            let is_bound = access.token == NONE && access.kind != AccessKind::Restore;
            if !(is_bound || access.is_seen && options.abi == Abi::Careful)
                || access.register == VARIABLE
                || registers.values.all[registers.values.of_access[node] as usize].is_pinned
            {
                continue;
            }
            open_item(&mut self.out.text);
            if is_bound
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
