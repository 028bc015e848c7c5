//! Interns forms, so that the rules are consulted once for each shape of instruction.
//!
//! A statement's *shape* is its mnemonic and the kinds of its tokens, with each register reduced to
//! its width and each name or number to a blank. `describe` is given nothing but that shape, so what
//! it says cannot depend on the statement that happened to come first.
//!
//! Where the rules ask about more than the shape, as whether a destination is `pc`, the shape has
//! several forms, each under a `Predicate` that is tested on every instruction.

use super::describe::{Case, Predicate, Shape, describe};
use crate::ids::Id;
use crate::ir::{Form, Function, Statement, Token, TokenKind};
use crate::rules::Dialect;
use crate::rules::dialect::byte;
use crate::rules::instructions::Opcode;
use elsa::FrozenMap;
use rustc_hash::FxBuildHasher;
use std::cell::Cell;

/// The table starts afresh when its keys take more than this, which bounds its memory.
const MAX_KEY_BYTES: usize = 1 << 17;

/// Holds for one dialect. Each thread has its own.
pub struct Forms<'r> {
    dialect: &'r Dialect,
    cases: FrozenMap<Box<[u8]>, Vec<Case<'r>>, FxBuildHasher>,
    /// The ways to read each mnemonic, which many shapes share.
    opcodes: FrozenMap<Box<[u8]>, Vec<Opcode<'r>>, FxBuildHasher>,
    key_bytes: Cell<usize>,
}

impl<'r> Forms<'r> {
    pub fn new(dialect: &'r Dialect) -> Self {
        let (cases, opcodes, key_bytes) = Default::default();
        Forms { dialect, cases, opcodes, key_bytes }
    }

    /// Forgets all forms if there are many. No function that has one can be alive then.
    pub fn trim(&mut self) {
        if self.key_bytes.get() > MAX_KEY_BYTES {
            *self = Forms::new(self.dialect);
        }
    }

    /// The form of `statement`. `key` is room to work in.
    pub(super) fn find(
        &self,
        function: &Function,
        statement: &Statement,
        key: &mut Vec<u8>,
    ) -> &Form<'r> {
        let (dialect, mnemonic) = (self.dialect, function.head(statement));
        let tokens = statement.tokens.of(&function.tokens);
        let head = statement.head.index() - statement.tokens.start.index();
        let kinds = || tokens.iter().map(|token| generalise(dialect, token.kind));
        key.clear();
        key.extend([head, tokens.len()].map(|count| (count as u32).to_le_bytes()).as_flattened());
        kinds().for_each(|kind| key.extend(code(kind).to_le_bytes()));
        key.extend_from_slice(mnemonic);

        let cases = self.cases.get(&key[..]).unwrap_or_else(|| {
            self.key_bytes.set(self.key_bytes.get() + key.len());
            let shape = Shape { mnemonic, kinds: kinds().collect(), head };
            self.cases.insert(key[..].into(), describe(dialect, &shape, self.opcodes(mnemonic)))
        });
        let applies = |case: &&Case| {
            case.predicates.iter().all(|predicate| holds(function, statement, predicate))
        };
        &cases.iter().find(applies).expect("the last case has no predicate").form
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

/// A distinct number for each kind that `generalise` gives. A register's id takes 12 bits.
fn code(kind: TokenKind) -> u16 {
    let (tag, payload) = match kind {
        TokenKind::Register(id) => (0, id.index()),
        TokenKind::Fixed(id) => (1, id.index()),
        TokenKind::Ambiguous(id) => (2, id.index()),
        TokenKind::Punct(sign) => (3, sign.into()),
        TokenKind::Virtual(_) => (4, 0),
        TokenKind::Number => (5, 0),
        TokenKind::Suffix => (6, 0),
        TokenKind::Comment => (7, 0),
        TokenKind::Word | TokenKind::Label(_) | TokenKind::String => (8, 0),
    };
    tag << 12 | payload as u16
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
