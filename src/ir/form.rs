//! What all instructions of one shape have in common.
//!
//! `addq %rax, 8(%rdi)` and `addq %r9, 16(%rbx)` have one mnemonic, the same punctuation and
//! registers of the same widths. So they have one form, which says that both registers are read and
//! that control goes on. An instruction is a form and the tokens that fill it in.

use super::{OperandKind, Statement, Template, TokenId};
use crate::ids::{Id, IdRange};
use crate::rules::instructions::{Opcode, Role};
use crate::rules::lanes::LaneSet;
use crate::rules::registers::RegisterId;
use crate::rules::schema::Trait;
use std::ops::Range;
use std::sync::OnceLock;

/// What the rules say of one shape of instruction. Token positions in it are offsets from the first
/// token of the statement.
#[derive(Debug)]
pub struct Form<'r> {
    /// `None` for an instruction that the rules do not know.
    pub opcode: Option<Opcode<'r>>,
    /// Destination first, whatever the syntax.
    pub fields: Vec<Field>,
    pub operands: Vec<OperandTemplate>,
    /// The tokens that name a register which is never renamed, each with what is done to it.
    pub fixed: Vec<(usize, Role)>,
    /// Ranges of `operands` that are register lists. The processor takes those in the order of
    /// their numbers, so a list that is written in another order keeps its registers.
    pub ordered: Vec<Range<usize>>,
    /// Its result does not depend on its sources if those are all one register.
    pub may_be_idiom: bool,
    /// It starts with a predicate, as in `@%p1 bra`.
    pub is_guarded: bool,
    /// Lanes that it may overwrite without an operand for them.
    pub clobbers: LaneSet,
    pub stack: StackUse,
    /// Made when an instruction of this form is first printed.
    pub template: OnceLock<Template>,
}

/// The text between two commas, such as `8(%rdi,%rax)`. It may hold several operands, or none.
#[derive(Clone, Debug)]
pub struct Field {
    pub tokens: Range<usize>,
    /// What the instruction does with the registers in it, outside brackets.
    pub role: Role,
    /// Outside brackets and masks, it has a register that can be renamed.
    pub has_register: bool,
    /// The same for a register that cannot.
    pub has_fixed: bool,
    pub has_bracket: bool,
    /// It has a write mask, as in `%zmm0{%k1}`.
    pub has_mask: bool,
}

/// An operand without its register, which lowering fills in for each instruction.
#[derive(Clone, Copy, Debug)]
pub struct OperandTemplate {
    pub source: OperandSource,
    pub reads: u8,
    pub writes: u8,
    /// How many lanes it passes to other code. See `Inst::passes`.
    pub passes: u8,
    pub kind: OperandKind,
}

#[derive(Clone, Copy, Debug)]
pub enum OperandSource {
    /// The register that the token at `offset` names or, in a group, the one `member` places after
    /// it.
    Token {
        offset: u32,
        member: u8,
    },
    Implicit(RegisterId),
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum StackUse {
    None,
    /// A plain store to a stack slot or load from one, such as a push or a pop. It can save or
    /// restore a register.
    Slot,
    /// It sets the stack pointer from a frame pointer that is never renamed.
    Unwinds,
    /// It sets the stack pointer from anything else.
    Sets,
}

impl Form<'_> {
    pub const fn empty() -> Self {
        Form {
            opcode: None,
            fields: Vec::new(),
            operands: Vec::new(),
            fixed: Vec::new(),
            ordered: Vec::new(),
            may_be_idiom: false,
            is_guarded: false,
            clobbers: LaneSet::NONE,
            stack: StackUse::None,
            template: OnceLock::new(),
        }
    }

    pub fn is(&self, quality: Trait) -> bool {
        self.opcode.as_ref().is_some_and(|opcode| opcode.entry.is(quality))
    }
}

impl Field {
    pub fn is_memory(&self) -> bool {
        self.has_bracket && !self.has_register
    }

    pub fn is_register(&self) -> bool {
        self.has_register || self.has_fixed && !self.has_bracket
    }

    /// Its tokens in a statement of its form.
    pub fn tokens_in(&self, statement: &Statement) -> IdRange<TokenId> {
        let first = statement.tokens.start;
        IdRange::new(first.plus(self.tokens.start), first.plus(self.tokens.end))
    }
}
