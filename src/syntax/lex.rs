//! Cuts one statement into tokens, and recognises the registers among them.

use super::body::{Space, Span, Token, TokenKind};
use super::declared::Declarations;
use super::scan::{blank_length, character_end, comment_starts, string_end, word_end};
use crate::rules::Dialect;
use crate::rules::dialect::byte;
use crate::rules::registers::RegisterId;
use crate::scratch::Scratch;

/// No register file has a longer range.
const MAX_RANGE: usize = 32;
/// Ranges are spelled out until there are this many more tokens than bytes.
const SPARE_TOKENS: usize = 1 << 16;

pub struct Lexer<'t> {
    pub dialect: &'t Dialect,
    pub text: &'t [u8],
    pub tokens: Scratch<Token>,
    pub declarations: Declarations<'t>,
    pub keep_comments: bool,
    pub has_unread_ranges: bool,
}

/// What the words of a statement can be.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Words {
    Registers,
    Symbols,
    /// As `Symbols`, but quoted text is no symbol.
    Strings,
}

impl<'t> Lexer<'t> {
    #[inline(always)]
    pub fn push(&mut self, kind: TokenKind, space: Space, start: usize, end: usize, value: u32) {
        self.tokens.push(Token::new(kind, space, Span::new(start, end), value));
    }

    /// Lexes an instruction, and gives the index of its mnemonic.
    pub fn instruction(&mut self, start: usize, end: usize) -> u32 {
        let (syntax, text) = (&self.dialect.syntax, &self.text[..end]);
        let (mut at, mut space) = (start, Space::None);
        while syntax.may_start_prefix(text[at]) {
            let field = self.field_end(at, end);
            let mut next = field;
            while let length @ 1.. = blank_length(syntax, text, next) {
                next += length;
            }
            if next < end && Some(text[at]) == syntax.guard {
                self.operands(at, field, Words::Registers);
            } else if next < end && syntax.is_prefix(&text[at..field]) {
                self.push(TokenKind::Word, space, at, field, 0);
            } else {
                break;
            }
            (at, space) = (next, Space::Blank);
        }
        // A mnemonic's qualifiers may hold a double colon.
        let mut head_end = self.word_end(at + 1, end);
        while text[head_end..].starts_with(b"::") {
            head_end = self.word_end(head_end + 2, end);
        }
        self.push(TokenKind::Word, space, at, head_end, 0);
        let head = self.tokens.len() as u32 - 1;
        self.operands(head_end, end, Words::Registers);
        head
    }

    /// Looks at the whole text, which is faster than at one that ends soon.
    #[inline(always)]
    fn word_end(&self, at: usize, end: usize) -> usize {
        word_end(&self.dialect.syntax, self.text, at).min(end)
    }

    fn field_end(&self, mut at: usize, end: usize) -> usize {
        while at < end && blank_length(&self.dialect.syntax, self.text, at) == 0 {
            at += 1;
        }
        at
    }

    pub fn operands(&mut self, mut at: usize, end: usize, words: Words) {
        let (syntax, text) = (&self.dialect.syntax, &self.text[..end]);
        let (mut space, mut none_closes) = (Space::None, false);
        while let Some(&first) = text.get(at) {
            let start = at;
            if !syntax.is(first, !byte::IMMEDIATE) {
                at += 1;
                self.push(TokenKind::Punct, space, start, at, first.into());
            } else if let length @ 1.. = blank_length(syntax, text, at) {
                at += length;
                space = if space == Space::None { Space::Blank } else { space };
                continue;
            } else if syntax.is(first, byte::WORD_START) {
                at = self.word_end(at + 1, end);
                if words != Words::Registers || !self.register(space, start, at) {
                    self.push(TokenKind::Word, space, start, at, 0);
                }
            } else if first.is_ascii_digit() {
                at = self.word_end(at, end);
                self.push(TokenKind::Number, space, start, at, 0);
            } else if first == b'\n' {
                (at, space) = (at + 1, Space::Newline);
                continue;
            } else if !syntax.is(first, byte::SPECIAL) {
                at += 1;
                self.push(TokenKind::Punct, space, start, at, first.into());
            } else if let Some(comment_end) = self.comment_end(text, at, &mut none_closes) {
                at = comment_end;
                if !self.keep_comments {
                    let has_newline = space == Space::Newline || text[start..at].contains(&b'\n');
                    space = if has_newline { Space::Newline } else { Space::Blank };
                    continue;
                }
                self.push(TokenKind::Comment, space, start, at, 0);
            } else {
                let kind;
                (kind, at) = match first {
                    b'"' if words == Words::Strings => {
                        (TokenKind::String, string_end(syntax, text, at))
                    }
                    b'"' => (TokenKind::Word, string_end(syntax, text, at)),
                    b'\'' => (TokenKind::String, character_end(text, at)),
                    _ => (TokenKind::Punct, at + 1),
                };
                self.push(kind, space, start, at, first.into());
            }
            space = Space::None;
        }
    }

    /// `none_closes` spares a search to the end for each comment that is opened in vain.
    fn comment_end(&self, text: &[u8], at: usize, none_closes: &mut bool) -> Option<usize> {
        if text[at..].starts_with(b"/*") && !*none_closes {
            let length = memchr::memmem::find(&text[at + 2..], b"*/");
            *none_closes = length.is_none();
            return length.map(|length| at + length + 4);
        }
        // Where statements are lines, the scanner has cut off any other comment.
        let syntax = &self.dialect.syntax;
        let line = || text[at..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        (syntax.blocks && comment_starts(syntax, self.text, at))
            .then(|| at + line().trim_ascii_end().len())
    }

    /// Pushes the word as a register, if it is one.
    fn register(&mut self, space: Space, start: usize, end: usize) -> bool {
        let (syntax, registers) = (&self.dialect.syntax, &self.dialect.registers);
        let word = &self.text[start..end];
        let name = &word[..syntax.suffix_start(word)];
        let name_end = start + name.len();
        if let Some(variable) = self.declarations.find(name) {
            self.push(TokenKind::Variable, space, start, name_end, variable);
        } else {
            let Some(id) = self.dialect.register(name) else { return false };
            // A numbered static or a clone, as in `s1.0` or `s1.part.0`, is no arrangement.
            if name_end < end
                && !syntax.any_suffix
                && (word.len() > name.len() + 4 || word.last().is_some_and(u8::is_ascii_digit))
            {
                return false;
            }
            if registers[id].lanes == 0 {
                self.push(TokenKind::Fixed, space, start, name_end, id.into());
            } else if syntax.register_sigil.is_empty() && self.looks_like_symbol(end) {
                self.push(TokenKind::Doubtful, space, start, end, id.into());
                return true;
            } else {
                let space = if self.spell_out_range(id) { Space::Blank } else { space };
                self.push(TokenKind::Register, space, start, name_end, id.into());
            }
        }
        if name_end < end {
            self.push(TokenKind::Suffix, Space::None, name_end, end, 0);
        }
        true
    }

    fn looks_like_symbol(&self, end: usize) -> bool {
        let syntax = &self.dialect.syntax;
        let mut before = self.tokens.iter().rev().take(3);
        let after_operator = before
            .find(|token| !matches!(token.punct(), Some(b'(' | b'+')))
            .filter(|token| token.kind != TokenKind::Register && !token.is(b','))
            .is_some_and(|token| syntax.symbol_after.matches(&self.text[token.span.range()]));
        after_operator
            || match self.text.get(end) {
                Some(b'@' | b'(') => true,
                Some(b'[') => !syntax.register_suffixes,
                _ => false,
            }
    }

    /// Turns the `{a -` just lexed into `{a, b, c,`, so that each member can have its own name.
    fn spell_out_range(&mut self, last: RegisterId) -> bool {
        let (first, suffix) = match self.tokens[..] {
            [.., before, first, dash] | [.., before, first, _, dash]
                if dash.is(b'-')
                    && first.kind == TokenKind::Register
                    && (before.is(b'{') || before.is(b',')) =>
            {
                let suffix = self.tokens[self.tokens.len() - 2];
                (first.value as RegisterId, Some(suffix).filter(|s| s.span != first.span))
            }
            _ => return false,
        };
        let registers = &self.dialect.registers;
        let members = std::iter::successors(Some(first), |&id| Some(registers[id].next));
        let Some(count) = members.clone().take(MAX_RANGE).position(|id| id == last) else {
            return false;
        };
        if count == 0 || suffix.is_some_and(|suffix| suffix.kind != TokenKind::Suffix) {
            return false;
        }
        if self.tokens.len() > self.text.len() + SPARE_TOKENS {
            self.has_unread_ranges = true;
            return false;
        }
        self.tokens.pop();
        for id in members.take(count).skip(1) {
            self.push(TokenKind::Punct, Space::None, 0, 0, b','.into());
            self.push(TokenKind::Register, Space::Blank, 0, 0, id.into());
            self.tokens.extend(suffix);
        }
        self.push(TokenKind::Punct, Space::None, 0, 0, b','.into());
        true
    }
}
