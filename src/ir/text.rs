//! The layer of the IR that is printed: statements, their tokens, and labels.

use super::{InstId, LabelId, StatementId, TokenId, VirtualId};
use crate::ids::{Id, IdRange};
use crate::rules::directives::{Directive, Optional, SectionKind};
use crate::rules::registers::RegisterId;
use std::ops::Range;

/// A range of bytes, lanes or program points. Unlike `Range`, it is `Copy`.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// `lower::key::tag` numbers the variants in this order, which lets it compile to an addition.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum TokenKind {
    Register(RegisterId),
    /// A register that is never renamed, such as the stack pointer.
    Fixed(RegisterId),
    /// It is spelled like this register, in a place where a symbol is more likely.
    Ambiguous(RegisterId),
    Punct(u8),
    /// It has no text, and says that the register before it is the first of so many, as in `v[2:5]`.
    Tuple(u8),
    Virtual(VirtualId),
    /// What follows a register from its dot on, as in `v0.4s`.
    Suffix,
    Word,
    Number,
    String,
    /// A label of this function.
    Label(LabelId),
    Comment,
}

/// The white space before a token in the input.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Space {
    None,
    Blank,
    Newline,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// Empty for a token that the input only implies, such as `r5` in `{r4-r6}`.
    pub text: &'a [u8],
    pub kind: TokenKind,
    pub space: Space,
}

impl Token<'_> {
    pub fn is(&self, sign: u8) -> bool {
        matches!(self.kind, TokenKind::Punct(own) if own == sign)
    }

    pub fn punct(&self) -> Option<u8> {
        if let TokenKind::Punct(sign) = self.kind { Some(sign) } else { None }
    }

    pub fn label(&self) -> Option<LabelId> {
        if let TokenKind::Label(label) = self.kind { Some(label) } else { None }
    }

    /// The machine register that it certainly names.
    pub fn register(&self) -> Option<RegisterId> {
        if let TokenKind::Register(id) | TokenKind::Fixed(id) = self.kind { Some(id) } else { None }
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, TokenKind::Word)
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum StatementKind {
    Label,
    Instruction,
    Directive,
    Comment,
    /// A brace that opens or closes a scope.
    Brace,
}

#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub kind: StatementKind,
    /// What the rules say of its head. Empty for anything but a directive.
    pub directive: &'a Directive,
    /// It is kept only on request, so it must have no effect on any name.
    pub optional: Option<Optional>,
    pub is_in_exception_table: bool,
    pub section_kind: SectionKind,
    /// Numbered within the function. Section 0 is the one in effect at its start.
    pub section: u32,
    /// The innermost braces around it, numbered from 1 in the order that they open.
    pub scope: u32,
    /// Its line in the input.
    pub line: u32,
    /// Its bytes in `Function::text`.
    pub source: Span,
    pub tokens: IdRange<TokenId>,
    /// The mnemonic, directive or label. Guards and prefixes come before it.
    pub head: TokenId,
    /// The instruction that it is lowered to.
    pub inst: Option<InstId>,
    /// As parsed, it has a token that may be a symbol or a label. Most instructions have none.
    pub has_names: bool,
    /// One of its arguments is a label of this function.
    pub has_labels: bool,
}

impl Statement<'_> {
    pub fn arguments(&self) -> IdRange<TokenId> {
        IdRange::new(self.head.plus(1), self.tokens.end)
    }

    /// Whether it is neither a comment nor kept only on request.
    pub fn has_effect(&self) -> bool {
        self.kind != StatementKind::Comment && self.optional.is_none()
    }

    pub fn is_data(&self) -> bool {
        self.directive.width.is_some() && self.optional.is_none()
    }

    /// Whether it lies in a table that describes code. Control then reaches the labels that it
    /// holds only from a call, if at all.
    pub fn describes_code(&self) -> bool {
        self.is_in_exception_table || self.section_kind == SectionKind::Records
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Label<'a> {
    pub name: &'a [u8],
    /// The statement that defines it.
    pub statement: StatementId,
    /// The instruction that it stands before. `None` for a label of data.
    pub inst: Option<InstId>,
    /// Its name means nothing outside the file.
    pub is_local: bool,
}

impl Label<'_> {
    /// Whether it is one such as `1:`, which may be defined many times.
    pub fn is_numeric(&self) -> bool {
        self.name.first().is_some_and(u8::is_ascii_digit)
    }
}
