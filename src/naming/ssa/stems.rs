//! Stems for the values and blocks of a function, as the rules' `instructions` spell them.

use super::globals::Annotation;
use super::locals::{LocalId, LocalKind, Locals};
use crate::ids::{Id, IdRange, filled};
use crate::ir::{StatementKind, TokenId};
use crate::naming::stem::{MAX_STEM_BYTES, Name, finish, last_component, push_number, push_word};
use crate::rules::ssa::{Part, Ssa};
use crate::syntax::ssa::{Body, Class, Parser, Statement, Token};
use typed_index_collections::TiVec;

const MAX_CONSTANTS: usize = 3;
const MAX_DIGITS: usize = 10;
const ENTRY: &[u8] = b"entry";

pub struct Describer<'a> {
    parser: Parser<'a>,
    body: &'a Body<'a>,
    locals: &'a Locals<'a>,
    /// For each local, its stem so far.
    stems: TiVec<LocalId, Vec<u8>>,
    /// Whether each local is a variable, such as an `alloca`, whose first use is yet to come. If
    /// that is a store, the stored value goes into its stem.
    is_open: TiVec<LocalId, bool>,
}

impl<'a> Describer<'a> {
    pub fn new(parser: Parser<'a>, body: &'a Body<'a>, locals: &'a Locals<'a>) -> Self {
        let count = locals.scope.locals.len();
        Describer {
            parser,
            body,
            locals,
            stems: filled(Vec::new(), count),
            is_open: filled(false, count),
        }
    }

    /// The stem of each local, with its hash.
    pub fn stems(mut self) -> TiVec<LocalId, (Name, u64)> {
        let all = &self.locals.scope.locals;
        for (local, stem) in all.iter().zip(&mut self.stems) {
            match local.kind {
                LocalKind::Parameter(position) => *stem = format!("arg{position}").into(),
                LocalKind::Entry => *stem = ENTRY.into(),
                _ => {}
            }
        }
        let is_code = |s: &&Statement| {
            s.kind == StatementKind::Instruction && !s.is_optional && !s.is_annotation
        };
        self.body.statements.iter().filter(is_code).for_each(|statement| self.statement(statement));

        // A block that no branch has named goes by what it starts with.
        for (id, local) in all.iter_enumerated().filter(|(_, local)| local.kind == LocalKind::Block)
        {
            let later = &self.body.statements.raw[local.statement.index()..];
            if let Some(first) =
                later.iter().take(64).find(is_code).filter(|_| self.stems[id].is_empty())
            {
                let mut stem = first
                    .result
                    .and_then(|result| self.stem_of(result))
                    .unwrap_or_default()
                    .to_vec();
                if stem.is_empty() {
                    push_mnemonic(self.parser.ssa, self.body.head(first), &mut stem);
                }
                self.stems[id] = stem;
            }
        }
        let prefix = self.parser.dialect.labels.prefix.as_bytes();
        let complete = |(local, mut stem): (&super::locals::Local, Vec<u8>)| {
            if stem == ENTRY && local.kind == LocalKind::Block {
                stem.push(b'b');
            }
            if matches!(local.kind, LocalKind::Entry | LocalKind::Block) {
                stem.splice(0..0, prefix.iter().copied());
            } else if stem.starts_with(prefix) || prefix.starts_with(&stem) {
                stem.insert(0, b'v');
            }
            stem.truncate(MAX_STEM_BYTES);
            stem.truncate(stem.iter().rposition(|&byte| byte != b'_').map_or(0, |last| last + 1));
            finish(&mut stem)
        };
        all.iter().zip(self.stems).map(complete).collect()
    }

    fn local(&self, token: TokenId) -> Option<LocalId> {
        self.locals.of_token[token]
    }

    fn stem_of(&self, token: TokenId) -> Option<&[u8]> {
        let id = self.local(token)?;
        let is_value =
            matches!(self.locals.scope.locals[id].kind, LocalKind::Value | LocalKind::Parameter(_));
        is_value.then(|| &*self.stems[id])
    }

    fn statement(&mut self, statement: &Statement) {
        let instruction = self.parser.ssa.instruction(self.body.head(statement));
        if let Some(id) = statement.result.and_then(|result| self.local(result)) {
            let mut stem = self.locals.globals.given_word(self.parser, self.body, statement);
            if stem.is_empty() {
                instruction.stem.iter().for_each(|part| self.push_part(part, statement, &mut stem));
                self.is_open[id] = instruction.stem.contains(&Part::Stored);
            }
            if stem.is_empty() {
                self.push_part(&Part::Mnemonic, statement, &mut stem);
            }
            stem.truncate(MAX_STEM_BYTES);
            self.stems[id] = stem;
        }
        self.settle_places(statement, instruction.stores);
        if !instruction.targets.is_empty() {
            self.branch(statement, &instruction.targets);
        }
    }

    /// Extends the stem of a variable with that of the value stored in it, if `statement` is its
    /// first use and a store.
    fn settle_places(&mut self, statement: &Statement, stores: bool) {
        let used = || self.body.uses(statement).filter_map(|(at, _)| self.local(at));
        if let Some(place) = used().find(|&id| self.is_open[id]) {
            if let Some(value) = used().find(|&id| stores && id != place) {
                let stored = self.stems[value].clone();
                push_word(&mut self.stems[place], &stored);
            }
            self.is_open[place] = false;
        }
    }

    fn branch(&mut self, statement: &Statement, roles: &[String]) {
        let is_block =
            |&(_, id): &(TokenId, LocalId)| self.locals.scope.locals[id].kind == LocalKind::Block;
        let used = self.body.uses(statement).filter_map(|(at, _)| Some((at, self.local(at)?)));
        let targets: Vec<(TokenId, LocalId)> = used.filter(is_block).collect();
        if targets.len() < roles.len() {
            return;
        }
        let mut from = statement.head;
        for (position, &(at, id)) in targets.iter().enumerate() {
            let before = IdRange::new(from, at).of(&self.body.tokens);
            from = at;
            if self.stems[id].is_empty() {
                let mut stem = Vec::new();
                push_word(&mut stem, roles[position.min(roles.len() - 1)].as_bytes());
                match before.iter().rfind(|token| token.class == Class::Number) {
                    Some(case) => push_constant(&mut stem, case.text),
                    None => self.push_part(&Part::Source, statement, &mut stem),
                }
                self.stems[id] = stem;
            }
        }
    }

    fn push_part(&self, part: &Part, statement: &Statement, stem: &mut Vec<u8>) {
        let (ssa, operands) = (self.parser.ssa, self.body.operands(statement));
        let mut indexed = (statement.head.index() + 1..).map(TokenId::from).zip(operands);
        let is_word =
            |token: &Token| token.class == Class::Word && !ssa.keywords.matches(token.text);
        let source = |(at, token): (TokenId, &'a Token)| {
            self.stem_of(at).or_else(|| self.word(token, false))
        };
        let word = match part {
            Part::Text(text) => Some(text.as_bytes()),
            Part::Mnemonic => return push_mnemonic(ssa, self.body.head(statement), stem),
            Part::Word => {
                let found = operands.iter().find(|token| is_word(token));
                return found.into_iter().for_each(|word| push_mnemonic(ssa, word.text, stem));
            }
            Part::Type => operands.iter().find_map(|token| {
                if is_word(token) { Some(token.text) } else { self.word(token, true) }
            }),
            Part::Source => indexed.find_map(source),
            Part::Callee => {
                let called = operands.windows(2).position(|t| t[0].is_name() && t[1].is(b'('));
                indexed.skip(called.unwrap_or(0)).find_map(source)
            }
            Part::Constants => return self.push_constants(operands, true, stem),
            Part::Numbers => return self.push_constants(operands, false, stem),
            Part::Stored => None,
        };
        push_stem(stem, word.unwrap_or_default());
    }

    fn push_constants(&self, operands: &'a [Token], with_names: bool, stem: &mut Vec<u8>) {
        let is_keyword = |at: usize| {
            operands.get(at).is_some_and(|token| self.parser.ssa.keywords.matches(token.text))
        };
        let mut count = 0;
        for (at, token) in operands.iter().enumerate() {
            // A number beside a keyword is an alignment or part of a type, and is left out.
            if token.class == Class::Number
                && !is_keyword(at.wrapping_sub(1))
                && !is_keyword(at + 1)
            {
                push_constant(stem, token.text);
            } else if let Some(word) =
                self.word(token, false).filter(|w| with_names || is_numeric(w))
            {
                push_stem(stem, word);
            } else {
                continue;
            }
            count += 1;
            if count == MAX_CONSTANTS {
                break;
            }
        }
    }

    /// The word that stands for a symbol or a definition in a stem. With `is_type` only a type has
    /// one, and without it only anything else.
    fn word(&self, token: &'a Token, is_type: bool) -> Option<&'a [u8]> {
        match token.class {
            Class::Symbol if !is_type => match self.locals.symbols.get(token.text) {
                Some(renamed) => Some(&renamed.word[..]),
                None => {
                    let name = token.text.strip_prefix(b"\"").unwrap_or(token.text);
                    Some(last_component(without_prefix(self.parser.ssa, name)))
                }
            },
            Class::Value => {
                let defined = self.locals.globals.names.get(&token.key)?;
                (defined.is_type == is_type).then_some(&*defined.word)
            }
            _ => None,
        }
    }
}

fn is_numeric(word: &[u8]) -> bool {
    word.first().is_some_and(u8::is_ascii_digit)
}

fn push_stem(stem: &mut Vec<u8>, word: &[u8]) {
    if is_numeric(word) { push_number(stem, word, false) } else { push_word(stem, word) }
}

fn without_prefix<'t>(ssa: &Ssa, name: &'t [u8]) -> &'t [u8] {
    name.strip_prefix(ssa.mnemonic_prefix.as_bytes()).unwrap_or(name)
}

pub fn push_mnemonic(ssa: &Ssa, mnemonic: &[u8], stem: &mut Vec<u8>) {
    let from = stem.len();
    push_word(stem, without_prefix(ssa, mnemonic));
    stem[from..].make_ascii_lowercase();
}

/// A number in its shortest spelling: `0p5` for `5.000000e-01`.
pub fn push_constant(stem: &mut Vec<u8>, number: &[u8]) {
    let digits = number.strip_prefix(b"-").unwrap_or(number);
    let text = str::from_utf8(digits).unwrap_or_default();
    let float = match text.strip_prefix("0x").filter(|bits| bits.len() == 16) {
        Some(bits) => u64::from_str_radix(bits, 16).ok().map(f64::from_bits),
        None => text.parse().ok().filter(|_| text.contains('.')),
    };
    let short = float.map(|value| format!("{:?}", value as f32));
    let spelled = short.as_ref().map_or(digits, String::as_bytes);
    push_number(stem, &spelled[..spelled.len().min(MAX_DIGITS)], digits.len() < number.len());
}

/// The identifier that an annotation's string starts with.
pub fn given_name<'t>(parser: Parser, annotations: &'t [Annotation]) -> Option<&'t [u8]> {
    let names = |annotation: &&Annotation| {
        let mnemonic = annotation.text.split(|&byte| byte == b' ').next();
        mnemonic.is_some_and(|mnemonic| parser.ssa.names.matches(mnemonic))
    };
    let string = annotations.iter().find(names)?.text.split(|&byte| byte == b'"').nth(1)?;
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
    string.split(|byte| !is_part(byte)).find(|word| word.iter().any(u8::is_ascii_alphabetic))
}
