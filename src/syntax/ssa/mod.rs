//! Statements in single-assignment form: `%result = mnemonic operands`, one to a line.
//!
//! A sigil marks every name, so nothing need be known of an instruction to find them all.

mod lines;
mod phis;
mod strings;

use crate::ids::{Id, IdRange};
use crate::ir::{StatementId, StatementKind, TokenId};
use crate::options::Keep;
use crate::rules::Dialect;
use crate::rules::glob::Globs;
use crate::rules::ssa::Ssa;
pub use lines::statement_end;
use rustc_hash::FxHashSet;
pub use strings::unescaped;
use strings::{QuotedWords, string_end};
use typed_index_collections::TiVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Stands for a name together with its sigil.
pub type Key = u64;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Class {
    Word,
    Number,
    String,
    Punct,
    Comment,
    /// A value or block of the function, or something that the file defines.
    Value,
    /// A block of the function whose name precedes it, as `%bb` in `blockaddress(@f, %bb)`.
    Block,
    /// A name that the linker may see.
    Symbol,
    /// Something that the file defines under a mere number.
    Numbered,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub class: Class,
    pub is_spaced: bool,
    /// Zero if there is none.
    pub sigil: u8,
    /// Without the sigil and needless quotes.
    pub text: &'t [u8],
    pub key: Key,
}

impl Token<'_> {
    pub fn is(&self, punct: u8) -> bool {
        self.class == Class::Punct && self.text == [punct]
    }

    /// Whether it is one of these keywords, and no name that is spelled like one.
    pub fn is_among(&self, words: &Globs) -> bool {
        self.class == Class::Word && words.matches(self.text)
    }

    /// Appends the token to `out`, with `text` in place of its own text.
    pub fn write(&self, text: &[u8], out: &mut Vec<u8>) {
        out.extend(self.is_spaced.then_some(b' '));
        out.extend((self.sigil != 0).then_some(self.sigil));
        out.extend_from_slice(text);
    }

    pub fn is_name(&self) -> bool {
        matches!(self.class, Class::Value | Class::Block | Class::Symbol | Class::Numbered)
    }
}

pub fn key(sigil: u8, name: &[u8]) -> Key {
    // With short names, seeds that lie close together would collide.
    xxh3_64_with_seed(name, u64::from(sigil).wrapping_mul(0x9E37_79B9_7F4A_7C15))
}

pub fn block_key(function: &[u8], block: Key) -> Key {
    xxh3_64_with_seed(function, block)
}

#[derive(Clone, Copy, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub line: u32,
    pub tokens: IdRange<TokenId>,
    /// The name that it defines.
    pub result: Option<TokenId>,
    /// The token of its mnemonic; past the end if it has none.
    pub head: TokenId,
    pub is_optional: bool,
    /// It annotates the result of the statement before, and was moved here from elsewhere in the
    /// file.
    pub is_annotation: bool,
}

#[derive(Default)]
pub struct Body<'t> {
    pub statements: TiVec<StatementId, Statement>,
    pub tokens: TiVec<TokenId, Token<'t>>,
}

impl<'t> Body<'t> {
    pub fn all(&self, statement: &Statement) -> &[Token<'t>] {
        statement.tokens.of(&self.tokens)
    }

    pub fn result(&self, statement: &Statement) -> Option<&Token<'t>> {
        Some(&self.tokens[statement.result?])
    }

    pub fn head(&self, statement: &Statement) -> &'t [u8] {
        let has_head = statement.head < statement.tokens.end;
        if has_head { self.tokens[statement.head].text } else { b"" }
    }

    pub fn operands(&self, statement: &Statement) -> &[Token<'t>] {
        let end = statement.tokens.end;
        IdRange::new(statement.head.plus(1).min(end), end).of(&self.tokens)
    }

    /// The names that `statement` uses, with their ids.
    pub fn uses(&self, statement: &Statement) -> impl Iterator<Item = (TokenId, &Token<'t>)> {
        let result = statement.result;
        statement
            .tokens
            .zip(&self.tokens)
            .filter(move |(at, token)| Some(*at) != result && token.is_name())
    }

    /// The first statement that is no comment.
    pub fn first(&self) -> Option<&Statement> {
        self.statements.iter().find(|statement| statement.kind != StatementKind::Comment)
    }

    /// The name that a function's header or a declaration introduces.
    pub fn subject(&self, statement: &Statement) -> Option<&Token<'t>> {
        let symbol = || self.operands(statement).iter().find(|t| t.class == Class::Symbol);
        self.result(statement).or_else(symbol)
    }
}

/// The names that a file defines outside its functions, and the words in its strings.
#[derive(Default)]
pub struct Outline {
    pub defined: FxHashSet<Key>,
    /// The names whose definitions are dropped. They are also removed from the lists that mention
    /// them.
    pub dropped: FxHashSet<Key>,
    pub quoted: QuotedWords,
}

#[derive(Clone, Copy)]
pub struct Parser<'a> {
    pub dialect: &'a Dialect,
    pub ssa: &'a Ssa,
    pub keep: Keep,
    pub outline: &'a Outline,
}

impl Parser<'_> {
    /// The kept statements of `text`. `after` may add others behind each one.
    pub fn parse<'t>(
        &self,
        text: &'t [u8],
        mut line: u32,
        mut after: impl FnMut(&mut Body<'t>, Statement),
    ) -> Body<'t> {
        let (mut body, mut at) = (Body::default(), 0);
        while at < text.len() {
            let (end, lines) = statement_end(self.ssa, text, at).unwrap_or((text.len(), 0));
            let written = text[at..end].trim_ascii();
            let optional = self.ssa.optional(written);
            let before = (body.statements.len(), body.tokens.len());
            let is_kept = optional.is_none_or(|kind| self.keep.has(kind));
            if (is_kept || !lines::is_one_record(self.ssa, written))
                && let Some(statement) = self.add(&mut body, written, line, optional.is_some())
            {
                if is_kept || body.runs_on(self.ssa, &statement) {
                    after(&mut body, statement);
                } else {
                    body.statements.truncate(before.0);
                    body.tokens.truncate(before.1);
                }
            }
            (at, line) = (end, line + lines);
        }
        body
    }

    /// Adds one statement, unless nothing is left of it.
    pub fn add<'t>(
        &self,
        body: &mut Body<'t>,
        text: &'t [u8],
        line: u32,
        is_optional: bool,
    ) -> Option<Statement> {
        let mut start = body.tokens.len();
        self.lex(text, body.tokens.as_mut());
        let statement =
            |kind, tokens: std::ops::Range<usize>, result: Option<usize>, head: usize| Statement {
                kind,
                line,
                tokens: IdRange::new(tokens.start.into(), tokens.end.into()),
                result: result.map(TokenId::from),
                head: head.into(),
                is_optional,
                is_annotation: false,
            };
        if let [name, colon, rest @ ..] = &mut body.tokens.raw[start..]
            && matches!(name.class, Class::Word | Class::Number | Class::String)
            && colon.is(b':')
        {
            name.text = unquoted(name.text);
            (name.class, name.key) = (Class::Value, key(self.ssa.value_sigil, name.text));
            let end = start + 2 + usize::from(matches!(rest, [t] if t.class == Class::Comment));
            body.statements.push(statement(StatementKind::Label, start..end, Some(start), end));
            start = end;
        }
        let tokens = &body.tokens.raw[start..];
        // A keyword may stand before the result.
        let equals = tokens.iter().take(3).position(|token| token.is(b'='));
        let equals = equals.filter(|&at| at > 0 && tokens[at - 1].is_name());
        let mut head = equals.map_or(0, |at| at + 1);
        while tokens.get(head).is_some_and(|token| token.is_among(&self.dialect.syntax.prefixes)) {
            head += 1;
        }
        let kind = match tokens.get(head) {
            _ if tokens.first()?.class == Class::Comment => StatementKind::Comment,
            Some(head) if self.ssa.blocks.matches(head.text) && equals.is_some() => {
                StatementKind::Label
            }
            _ => StatementKind::Instruction,
        };
        let result = equals.map(|at| start + at - 1);
        let added = statement(kind, start..body.tokens.len(), result, start + head);
        body.statements.push(added);
        Some(added)
    }

    fn lex<'t>(&self, text: &'t [u8], tokens: &mut Vec<Token<'t>>) {
        let (start, mut at, mut is_spaced) = (tokens.len(), 0, false);
        while let Some(&first) = text.get(at) {
            if first.is_ascii_whitespace() {
                (at, is_spaced) = (at + 1, true);
                continue;
            }
            let (class, end) = self.token_at(text, at);
            let mut token = Token { class, is_spaced, sigil: 0, text: &text[at..end], key: 0 };
            if token.is_name() {
                (token.sigil, token.text) = (first, unquoted(&text[at + 1..end]));
                token.key = key(first, token.text);
            }
            (at, is_spaced) = (end, false);
            match (class, &tokens[start..]) {
                (Class::Comment, _) if !self.keeps_comment(token.text) => {}
                (Class::Value, [.., word, open, function, comma])
                    if comma.is(b',')
                        && open.is(b'(')
                        && word.is_among(&self.ssa.block_addresses) =>
                {
                    let key = block_key(function.text, token.key);
                    tokens.push(Token { class: Class::Block, key, ..token });
                }
                (Class::Numbered, [before @ .., word])
                    if !self.keep.debug
                        && word.is_among(&self.ssa.debug_operands)
                        && !self.ssa.is_kept(text) =>
                {
                    let has_comma = before.last().is_some_and(|token| token.is(b','));
                    tokens.truncate(tokens.len() - 1 - usize::from(has_comma));
                }
                (Class::Numbered, [.., before])
                    if (before.is(b',') || before.is(b'{'))
                        && self.outline.dropped.contains(&token.key) =>
                {
                    at += close_gap(tokens, &text[at..]);
                }
                (Class::Number | Class::Numbered, [.., _, field, colon])
                    if colon.is(b':')
                        && !self.keep.debug
                        && field.is_among(&self.ssa.debug_fields) =>
                {
                    tokens.truncate(tokens.len() - 2);
                    at += close_gap(tokens, &text[at..]);
                }
                _ => tokens.push(token),
            }
        }
    }

    pub fn keeps_comment(&self, comment: &[u8]) -> bool {
        self.keep.comments
            || self.ssa.kept_comments.iter().any(|s| comment.starts_with(s.as_bytes()))
    }

    fn token_at(&self, text: &[u8], at: usize) -> (Class, usize) {
        let (ssa, first, next) = (self.ssa, text[at], text.get(at + 1).copied().unwrap_or(0));
        let name_end = || match next {
            b'"' => string_end(ssa, text, at + 1).unwrap_or(text.len()),
            _ => word_end(text, at + 1),
        };
        let has_name = next == b'"' || is_name_byte(next);
        match first {
            b'"' => (Class::String, string_end(ssa, text, at).unwrap_or(text.len())),
            _ if first == ssa.comment => (Class::Comment, text.len()),
            _ if first == ssa.value_sigil && has_name => (Class::Value, name_end()),
            _ if ssa.symbol_sigils.contains(&first) && has_name => (Class::Symbol, name_end()),
            _ if ssa.numbered_sigils.contains(&first) && is_name_byte(next) => {
                let is_number = text[at + 1..name_end()].iter().all(u8::is_ascii_digit);
                (if is_number { Class::Numbered } else { Class::Word }, name_end())
            }
            _ if first.is_ascii_digit() || first == b'-' && next.is_ascii_digit() => {
                let end = word_end(text, at);
                let has_exponent = text.get(end) == Some(&b'+');
                (Class::Number, if has_exponent { word_end(text, end + 1) } else { end })
            }
            _ if is_name_byte(first) => (Class::Word, word_end(text, at)),
            _ => (Class::Punct, at + 1),
        }
    }
}

/// Removes the comma of an item that was dropped from a list: the last of `tokens`, or else the one
/// that starts `rest`. Gives the number of bytes of `rest` to skip.
fn close_gap(tokens: &mut Vec<Token>, rest: &[u8]) -> usize {
    let has_own = tokens.pop_if(|last| last.is(b',')).is_some();
    if !has_own && rest.starts_with(b", ") { 2 } else { 0 }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-' | 0x80..)
}

fn word_end(text: &[u8], at: usize) -> usize {
    at + text[at..].iter().take_while(|&&byte| is_name_byte(byte)).count()
}

/// Some producers quote a name in one place and not in another.
fn unquoted(name: &[u8]) -> &[u8] {
    match name {
        [b'"', inner @ .., b'"']
            if inner.first().is_some_and(|first| !first.is_ascii_digit())
                && inner.iter().all(|&byte| is_name_byte(byte)) =>
        {
            inner
        }
        _ => name,
    }
}
