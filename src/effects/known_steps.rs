//! Remembers what each phrase does with its operands, so that it is decoded once.

use super::control::Exit;
use super::{Access, Code, Control, Step};
use crate::recent::Recent;
use crate::rules::instructions::Condition;
use crate::rules::registers::{RegisterId, Registers};
use crate::syntax::{NONE, Span, Statement, Token};

const MAX_ACCESSES: usize = 4;

#[derive(Default)]
pub struct KnownSteps(Recent<Known>);

/// Its tokens count from the first of the statement.
#[derive(Clone, Copy)]
#[repr(C)]
struct Known {
    reading: u32,
    condition: Option<Condition>,
    sets_flags: bool,
    length: u8,
    exit: Option<Exit>,
    accesses: [Access; MAX_ACCESSES],
}

impl KnownSteps {
    /// Adds the step of statement `index` to `code`, if it is known, and gives its exit.
    #[inline(always)]
    pub fn recall(
        &self,
        registers: &Registers,
        (index, statement): (u32, &Statement),
        tokens: &[Token],
        code: &mut Code,
    ) -> Option<&Option<Exit>> {
        let known = self.0.get(statement.phrase)?;
        let (first, mut reads, mut writes) = (code.accesses.len(), 0, 0);
        code.accesses.extend_from_slice(&known.accesses);
        code.accesses.truncate(first + usize::from(known.length));
        for access in &mut code.accesses[first..] {
            if access.token != NONE {
                access.token += statement.tokens.start;
                access.register = tokens[access.token as usize].value as RegisterId;
                access.lane = registers[access.register].lane;
            }
            (reads, writes) = (reads | access.read_mask(), writes | access.write_mask());
        }
        code.steps.push(Step {
            reading: known.reading,
            accesses: Span::new(first, code.accesses.len()),
            condition: known.condition,
            sets_flags: known.sets_flags,
            has_labels: statement.has_labels,
            reads,
            writes,
            ..Step::new(index, Control::Next)
        });
        Some(&known.exit)
    }

    /// Takes in a step that would be the same with other digits, and other registers of their kin.
    pub fn learn(&mut self, statement: &Statement, step: &Step, exit: Option<Exit>, own: &[Access]) {
        if statement.phrase == NONE || own.len() > MAX_ACCESSES || step.passes | step.clobbers != 0 {
            return;
        }
        let accesses = std::array::from_fn(|at| match own.get(at) {
            Some(&access) if access.token == NONE => access,
            Some(&access) => Access { token: access.token - statement.tokens.start, ..access },
            None => Access::default(),
        });
        let Step { reading, condition, sets_flags, .. } = *step;
        let length = own.len() as u8;
        let known = Known { reading, condition, sets_flags, length, exit, accesses };
        self.0.set(statement.phrase, known);
    }
}
