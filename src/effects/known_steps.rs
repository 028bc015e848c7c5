//! Remembers what each phrase does with its operands, so that it is decoded once.

use super::control::Exit;
use super::{Access, AccessKind, Code, Control, StackUse, Step};
use crate::recent::Recent;
use crate::rules::instructions::Condition;
use crate::rules::lanes::Mask;
use crate::rules::registers::{RegisterId, Registers};
use crate::syntax::{NONE, Span, Statement, Token};

const MAX_ACCESSES: usize = 4;
/// In place of a token. No phrase has so many.
const UNSPELLED: u8 = u8::MAX;

#[derive(Default)]
pub struct KnownSteps(Recent<Known>);

#[derive(Clone, Copy)]
struct Known {
    reading: u32,
    condition: Option<Condition>,
    sets_flags: bool,
    stack: StackUse,
    length: u8,
    exit: Option<Exit>,
    accesses: [KnownAccess; MAX_ACCESSES],
}

#[derive(Clone, Copy, Default)]
struct KnownAccess {
    /// Counts from the first of the statement.
    token: u8,
    reads: u8,
    writes: u8,
    kind: AccessKind,
    /// Holds only if it is unspelled.
    register: RegisterId,
}

impl KnownSteps {
    #[inline(always)]
    pub fn prepare(&self, phrase: u32) {
        self.0.prepare(phrase);
    }

    /// Adds the step of statement `index` to `code`, if it is known, and gives its exit.
    #[inline(never)]
    pub fn recall(
        &self,
        registers: &Registers,
        (index, statement): (u32, &Statement),
        tokens: &[Token],
        code: &mut Code,
    ) -> Option<&Option<Exit>> {
        let known = self.0.get(statement.phrase)?;
        let (first, mut reads, mut writes) = (code.accesses.len(), Mask::NONE, Mask::NONE);
        let (own, start) = (&tokens[statement.tokens.range()], statement.tokens.start);
        let access = |known: &KnownAccess| {
            let (token, register) = match own.get(usize::from(known.token)) {
                Some(token) => (start + u32::from(known.token), token.value as RegisterId),
                None => (NONE, known.register),
            };
            let access = Access {
                lane: registers.lane(register),
                reads: known.reads,
                writes: known.writes,
                register,
                token,
                kind: known.kind,
                ..Access::default()
            };
            (reads, writes) = (reads | access.read_mask(), writes | access.write_mask());
            access
        };
        code.accesses.extend(known.accesses[..usize::from(known.length)].iter().map(access));
        code.steps.push(Step {
            reading: known.reading,
            accesses: Span::new(first, code.accesses.len()),
            condition: known.condition,
            sets_flags: known.sets_flags,
            stack: known.stack,
            has_labels: statement.has_labels,
            reads,
            writes,
            ..Step::new(index, Control::Next)
        });
        Some(&known.exit)
    }

    /// Whether the phrase is known, and goes on to the next instruction.
    pub fn is_plain(&self, phrase: u32) -> bool {
        self.0.get(phrase).is_some_and(|known| known.exit.is_none())
    }

    /// Takes in a step that would be the same with other digits, and other registers of their kin.
    pub fn learn(
        &mut self,
        statement: &Statement,
        step: &Step,
        exit: Option<Exit>,
        own: &[Access],
    ) {
        if statement.phrase == NONE
            || own.len() > MAX_ACCESSES
            || !(step.passes | step.clobbers).is_empty()
        {
            return;
        }
        let mut accesses = [KnownAccess::default(); MAX_ACCESSES];
        for (known, &Access { token, reads, writes, kind, register, .. }) in
            accesses.iter_mut().zip(own)
        {
            // A phrase has few tokens.
            let token =
                if token == NONE { UNSPELLED } else { (token - statement.tokens.start) as u8 };
            *known = KnownAccess { token, reads, writes, kind, register };
        }
        let Step { reading, condition, sets_flags, stack, .. } = *step;
        let length = own.len() as u8;
        let known = Known { reading, condition, sets_flags, stack, length, exit, accesses };
        self.0.set(statement.phrase, known);
    }
}
