//! One piece of a file, parsed: flat vectors that refer to one another by index.

use crate::bytes::{NameKey, name_key_in};
use crate::rules::directives::{Directive, Optional, SectionKind};
use crate::rules::lanes::Mask;
use crate::scratch::{self, Scratch};
use std::ops::Range;

scratch::items!(Span, (u32, Span), Token, Statement, Label, Footprint);

/// An index that points nowhere.
pub const NONE: u32 = u32::MAX;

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

    /// Wraps around, so that it can move back too.
    #[inline(always)]
    pub fn moved(self, by: u32) -> Self {
        Span { start: self.start.wrapping_add(by), end: self.end.wrapping_add(by) }
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum TokenKind {
    Word,
    Number,
    String,
    Punct,
    /// The value is its id.
    Register,
    /// A register that is never renamed. The value is its id.
    Fixed,
    /// Spelled like a register, where a symbol is more likely. The value is the register's id.
    Doubtful,
    /// A register that the text declared. The value indexes `Body::variables`.
    Variable,
    /// Follows a register, from the dot on.
    Suffix,
    /// The value indexes `Body::labels`.
    Label,
    Comment,
}

impl TokenKind {
    pub fn is_register(self) -> bool {
        matches!(self, Self::Register | Self::Fixed | Self::Doubtful | Self::Variable)
    }
}

/// What stands before a token, once its statement is evenly spaced.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Space {
    None,
    Blank,
    Newline,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Token {
    /// Empty for a token that the text only implied.
    pub span: Span,
    pub value: u32,
    pub kind: TokenKind,
    pub space: Space,
    /// Its byte if it is `Punct`, and else zero.
    pub sign: u8,
}

impl Token {
    #[inline(always)]
    pub fn new(kind: TokenKind, space: Space, span: Span, value: u32) -> Self {
        let sign = if kind == TokenKind::Punct { value as u8 } else { 0 };
        Token { kind, space, sign, span, value }
    }

    /// A copy that is then changed takes fewer instructions than a new one.
    #[inline(always)]
    pub fn moved(&self, by: u32) -> Self {
        let mut moved = *self;
        moved.span = self.span.moved(by);
        moved
    }

    pub fn is(&self, punct: u8) -> bool {
        self.sign == punct
    }

    pub fn punct(&self) -> Option<u8> {
        (self.kind == TokenKind::Punct).then_some(self.sign)
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Kind {
    Label,
    Instruction,
    Directive,
    Comment,
    /// A brace that opens or closes a scope.
    Brace,
}

#[derive(Clone, Copy, Debug)]
pub struct Statement {
    pub kind: Kind,
    pub directive: Directive,
    /// It is kept only on request, so it must have no effect on any name.
    pub optional: Option<Optional>,
    /// It lies in an exception table.
    pub exceptions: bool,
    pub section_kind: SectionKind,
    /// Counted within the piece, from the one in effect at its start.
    pub section: u32,
    pub scope: u32,
    pub line: u32,
    pub source: Span,
    pub tokens: Span,
    /// The token of the mnemonic, directive or label; guards and prefixes come before it.
    pub head: u32,
    /// Shared by the statements that `Phrases` takes for one; `NONE` if it is not remembered.
    pub phrase: u32,
    /// How many operand tokens stand before the first that may be a symbol or a label. Most
    /// instructions have none, and searches pass them by.
    pub first_name: Option<u8>,
    /// It names a label of this piece.
    pub has_labels: bool,
}

impl Statement {
    pub fn operands(&self) -> Range<usize> {
        (self.head as usize + 1).min(self.tokens.end as usize)..self.tokens.end as usize
    }

    /// It stands for a run of instructions. It has no tokens, and `source` indexes their footprints.
    pub fn is_run(&self) -> bool {
        self.head == NONE
    }

    /// Whether control reaches the labels that it holds only from a call, if at all.
    pub fn only_describes(&self) -> bool {
        self.exceptions || self.section_kind == SectionKind::Records
    }

    pub fn is_data(&self) -> bool {
        self.directive.width.is_some() && self.optional.is_none()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Label {
    pub name: Span,
    pub statement: u32,
    /// Its name means nothing outside the file.
    pub local: bool,
}

/// The lanes that an instruction uses.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    pub reads: Mask,
    pub writes: Mask,
    /// It moves them to or from the stack.
    pub is_slot: bool,
}

pub struct Body<'t> {
    pub text: &'t [u8],
    pub statements: Scratch<Statement>,
    pub tokens: Scratch<Token>,
    pub labels: Scratch<Label>,
    /// Only at `Depth::Footprints`.
    pub footprints: Scratch<Footprint>,
    /// By index: the statements that name a label of this piece.
    pub labelled: Scratch<u32>,
    /// The directives among them.
    pub labelled_directives: Scratch<u32>,
    /// By index: the statements that may name anything else.
    pub(super) naming_others: Scratch<u32>,
    /// For each declared register in use, its class.
    pub variables: Vec<u16>,
    pub classes: Vec<VariableClass>,
    /// Why its registers and labels must stay as written.
    pub doubt: Option<&'static str>,
}

pub struct VariableClass {
    /// As declared.
    pub type_name: String,
    pub prefix: String,
}

impl<'t> Body<'t> {
    pub fn slice(&self, span: Span) -> &'t [u8] {
        &self.text[span.range()]
    }

    #[inline(always)]
    pub fn key(&self, span: Span) -> NameKey {
        name_key_in(self.text, span.range())
    }

    pub fn spelling(&self, token: &Token) -> &'t [u8] {
        self.slice(token.span)
    }

    pub fn head(&self, statement: &Statement) -> &'t [u8] {
        let has_head = statement.head < statement.tokens.end;
        if has_head { self.spelling(&self.tokens[statement.head as usize]) } else { b"" }
    }

    pub fn operands(&self, statement: &Statement) -> &[Token] {
        &self.tokens[statement.operands()]
    }

    /// With each instruction of a run.
    pub fn count_statements(&self) -> usize {
        let runs = self.statements.iter().filter(|statement| statement.is_run());
        self.statements.len() - runs.count() + self.footprints.len()
    }

    /// The statements that may name a symbol, or a label of another piece.
    pub fn with_names(&self) -> impl Iterator<Item = &Statement> {
        self.naming_others.iter().map(|&index| &self.statements[index as usize])
    }

    /// The data directives that directly follow statement `index`, past any further labels.
    pub fn data_after(&self, index: u32) -> impl Iterator<Item = &Statement> {
        let later = self.statements[index as usize + 1..].iter();
        let telling = later.filter(|s| s.kind != Kind::Comment && s.optional.is_none());
        let mut skipped = 0;
        let past_labels = telling.skip_while(move |statement| {
            skipped += 1;
            statement.kind == Kind::Label && skipped <= 8
        });
        past_labels.take_while(|statement| statement.is_data())
    }
}
