//! Interns forms, so that the rules are consulted once for each shape of instruction.
//!
//! A statement's *shape* is its mnemonic and the kinds of its tokens, with each register reduced to
//! its width and each name or number to a blank. `describe` is given nothing but that shape, so
//! what it says cannot depend on the statement that happened to come first.
//!
//! Where the rules ask about more than the shape, as whether a destination is `pc`, the shape has
//! several forms, each under a `Predicate` that is tested on every instruction.

use super::describe::{Case, Predicate, Shape, describe};
use crate::bytes::{NameKey, name_key};
use crate::ids::Id;
use crate::ir::{Form, Function, Statement, Token, TokenKind};
use crate::rules::Dialect;
use crate::rules::dialect::byte;
use crate::rules::instructions::Opcode;
use elsa::FrozenMap;
use rustc_hash::FxBuildHasher;
use std::cell::Cell;

/// The table starts afresh when its shapes have more tokens than this, which bounds its memory.
const MAX_TOKENS: usize = 1 << 15;

/// The table of interned forms for one dialect. Only one thread uses a table at a time.
pub struct Forms<'r> {
    dialect: &'r Dialect,
    cases: FrozenMap<Key, Vec<Case<'r>>, FxBuildHasher>,
    /// The ways to read each mnemonic, which many shapes share.
    opcodes: FrozenMap<Box<[u8]>, Vec<Opcode<'r>>, FxBuildHasher>,
    token_count: Cell<usize>,
}

impl<'r> Forms<'r> {
    pub fn new(dialect: &'r Dialect) -> Self {
        let (cases, opcodes, token_count) = Default::default();
        Forms { dialect, cases, opcodes, token_count }
    }

    /// Empties the table if it has grown too large. Lowered functions borrow their forms from it,
    /// so `&mut self` ensures that none is left.
    pub fn trim(&mut self) {
        if self.token_count.get() > MAX_TOKENS {
            *self = Forms::new(self.dialect);
        }
    }

    /// The form of `statement`. `buffer` is a scratch buffer, used if its key must be hashed.
    #[inline(always)]
    pub(super) fn find(
        &self,
        function: &Function,
        statement: &Statement,
        buffer: &mut Vec<u8>,
    ) -> &Form<'r> {
        let (dialect, tokens) = (self.dialect, statement.tokens.of(&function.tokens));
        let head = statement.head.index() - statement.tokens.start.index();
        let key = Key::new(dialect, tokens, head, buffer);
        let cases = self.cases.get(&key).unwrap_or_else(|| self.add(key, tokens, head));
        let applies = |case: &&Case| {
            case.predicates.iter().all(|predicate| holds(function, statement, predicate))
        };
        match cases {
            [only] => &only.form,
            _ => &cases.iter().find(applies).expect("the last case has no predicate").form,
        }
    }

    #[cold]
    fn add(&self, key: Key, tokens: &[Token], head: usize) -> &[Case<'r>] {
        let (dialect, mnemonic) = (self.dialect, tokens[head].text);
        self.token_count.set(self.token_count.get() + tokens.len());
        let kinds = tokens.iter().map(|token| generalise(dialect, token.kind)).collect();
        self.cases.insert(
            key,
            describe(dialect, &Shape { mnemonic, kinds, head }, self.opcodes(mnemonic)),
        )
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

/// The hash-map key of a shape. Each part is exact if it is short, and else a hash of 128 bits.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
struct Key {
    mnemonic: NameKey,
    kinds: NameKey,
}

impl Key {
    #[inline(always)]
    fn new(dialect: &Dialect, tokens: &[Token], head: usize, buffer: &mut Vec<u8>) -> Self {
        let code = |token: &Token| code(dialect, token.kind);
        let arguments = &tokens[head + 1..];
        let kinds = if head == 0 && arguments.len() <= 8 {
            NameKey::from(
                arguments.iter().fold(0, |key: u128, token| key << 16 | u128::from(code(token))),
            )
        } else {
            buffer.clear();
            buffer.extend(head.to_le_bytes());
            buffer.extend(tokens.iter().flat_map(|token| code(token).to_le_bytes()));
            NameKey::from(xxhash_rust::xxh3::xxh3_128(buffer))
        };
        Key { mnemonic: name_key(tokens[head].text), kinds }
    }
}

/// A distinct number above zero for each kind that `generalise` gives. A register's id takes 12
/// bits.
#[inline(always)]
fn code(dialect: &Dialect, kind: TokenKind) -> u16 {
    match kind {
        TokenKind::Register(id) => 9 << 12 | dialect.registers[id].view.index() as u16,
        TokenKind::Punct(sign) => 3 << 12 | u16::from(sign),
        TokenKind::Number => 5 << 12,
        _ => rare_code(dialect, kind),
    }
}

#[inline(never)]
fn rare_code(dialect: &Dialect, kind: TokenKind) -> u16 {
    let (tag, payload) = match kind {
        TokenKind::Fixed(id) => (1, id.index()),
        TokenKind::Ambiguous(id) => (2, dialect.registers[id].view.index()),
        TokenKind::Virtual(_) => (4, 0),
        TokenKind::Suffix => (6, 0),
        TokenKind::Comment => (7, 0),
        TokenKind::Tuple(members) => (10, members.into()),
        _ => (8, 0),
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
