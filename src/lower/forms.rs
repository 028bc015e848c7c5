//! Interns forms, so that the rules are consulted once for each shape of instruction.
//!
//! A statement's *shape* is its mnemonic, its spacing and the kinds of its tokens, with each register
//! reduced to its width and each name or number to a blank. `describe` is given nothing but that shape, so
//! what it says cannot depend on the statement that happened to come first.
//!
//! Where the rules ask about more than the shape, as whether a destination is `pc`, the shape has
//! several forms, each under a `Predicate` that is tested on every instruction.

use super::describe::{Case, Predicate, Shape, describe};
use super::key::ShapeKey;
use crate::ids::Id;
use crate::ir::{Form, Function, Statement, Token, TokenKind};
use crate::rules::Dialect;
use crate::rules::dialect::byte;
use crate::rules::instructions::Opcode;
use elsa::{FrozenMap, FrozenVec};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::cell::{Cell, RefCell};

/// The table starts afresh when its shapes have more tokens than this, which bounds its memory.
const MAX_TOKENS: usize = 1 << 15;

/// The table of interned forms for one dialect. Only one thread uses a table at a time.
pub struct Forms<'r> {
    dialect: &'r Dialect,
    /// For each shape, its index among `cases`.
    shapes: RefCell<FxHashMap<ShapeKey, usize>>,
    cases: FrozenVec<Vec<Case<'r>>>,
    /// The ways to read each mnemonic, which many shapes share.
    opcodes: FrozenMap<Box<[u8]>, Vec<Opcode<'r>>, FxBuildHasher>,
    token_count: Cell<usize>,
}

impl<'r> Forms<'r> {
    pub fn new(dialect: &'r Dialect) -> Self {
        let (shapes, cases, opcodes, token_count) = Default::default();
        Forms { dialect, shapes, cases, opcodes, token_count }
    }

    /// Empties the table if it has grown too large. Lowered functions borrow their forms from it,
    /// so `&mut self` ensures that none is left.
    pub fn trim(&mut self) {
        if self.token_count.get() > MAX_TOKENS {
            *self = Forms::new(self.dialect);
        }
    }

    /// The form of `statement`, whose tokens are `tokens`.
    #[inline(always)]
    pub(super) fn find(
        &self,
        function: &Function,
        statement: &Statement,
        tokens: &[Token],
    ) -> &Form<'r> {
        let head = statement.head.index() - statement.tokens.start.index();
        let applies = |case: &&Case| {
            case.predicates.iter().all(|predicate| holds(function, statement, predicate))
        };
        match self.cases(function, tokens, head) {
            [only] => &only.form,
            cases => &cases.iter().find(applies).expect("the last case has no predicate").form,
        }
    }

    #[inline(never)]
    fn cases(&self, function: &Function, tokens: &[Token], head: usize) -> &[Case<'r>] {
        let key = ShapeKey::new(function, tokens, head);
        let known = self.shapes.borrow().get(&key).copied();
        &self.cases[known.unwrap_or_else(|| self.add(function, tokens, head))]
    }

    #[cold]
    fn add(&self, function: &Function, tokens: &[Token], head: usize) -> usize {
        let (dialect, mnemonic) = (self.dialect, tokens[head].text);
        self.token_count.set(self.token_count.get() + tokens.len());
        let kinds = tokens.iter().map(|token| generalise(dialect, token.kind)).collect();
        let index = self.cases.len();
        self.cases.push(describe(
            dialect,
            &Shape { mnemonic, kinds, head },
            self.opcodes(mnemonic),
        ));
        self.shapes.borrow_mut().insert(ShapeKey::new(function, tokens, head), index);
        index
    }

    fn opcodes(&self, mnemonic: &[u8]) -> &[Opcode<'r>] {
        let Dialect { syntax, instructions, registers, .. } = self.dialect;
        self.opcodes.get(mnemonic).unwrap_or_else(|| {
            let spelled =
                if syntax.ignore_case { &mnemonic.to_ascii_lowercase() } else { mnemonic };
            self.opcodes.insert(mnemonic.into(), instructions.opcodes(registers, spelled))
        })
    }
}

/// The kind that stands for `kind` in a shape.
fn generalise(dialect: &Dialect, kind: TokenKind) -> TokenKind {
    match kind {
        TokenKind::Register(id) => TokenKind::Register(dialect.registers[id].view),
        TokenKind::Ambiguous(id) => TokenKind::Ambiguous(dialect.registers[id].view),
        TokenKind::Virtual(_) => TokenKind::Virtual(0.into()),
        TokenKind::Label(_) | TokenKind::String => TokenKind::Word,
        other => other,
    }
}

fn holds(function: &Function, statement: &Statement, predicate: &Predicate) -> bool {
    let (dialect, tokens) = (function.dialect, statement.tokens.of(&function.tokens));
    match predicate {
        Predicate::Has(field, text) => has(dialect, &tokens[field.clone()], text),
        Predicate::Lacks(field, text) => !has(dialect, &tokens[field.clone()], text),
        Predicate::Marked(mark) => {
            let mut windows = function.source(statement).windows(mark.len());
            windows.any(|window| window.eq_ignore_ascii_case(mark.as_bytes()))
        }
    }
}

/// Whether a field is the number `text`, or has the word or the register `text` among its tokens.
fn has(dialect: &Dialect, field: &[Token], text: &str) -> bool {
    if super::describe::is_number(text) {
        let is_sigil = |token: &&Token| {
            token.punct().is_some_and(|sign| dialect.syntax.is(sign, byte::IMMEDIATE))
        };
        let spelled = field.iter().filter(|token| !is_sigil(token)).flat_map(|token| token.text);
        return spelled.eq(text.as_bytes());
    }
    field.iter().any(|token| match token.register() {
        Some(id) => dialect.registers[id].name == text,
        None => token.text.eq_ignore_ascii_case(text.as_bytes()),
    })
}
