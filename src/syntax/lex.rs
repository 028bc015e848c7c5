//! Cuts one statement into tokens.
//!
//! This is the filter's hottest loop. The `inline` and `cold` hints here, and in what this module
//! calls, keep rare cases and calls out of it.

use super::declared::Declarations;
use super::literals::is_plain_number;
use super::scan::{
    NO_BREAK_SPACE, Raw, blank_length, character_end, comment_starts, string_end, word_end,
};
use crate::ir::{Fallback, Space, Token, TokenId, TokenKind};
use crate::rules::Dialect;
use crate::rules::dialect::byte;
use std::ops::Range;
use typed_index_collections::TiVec;

pub struct Lexer<'a> {
    pub dialect: &'a Dialect,
    pub text: &'a [u8],
    pub tokens: TiVec<TokenId, Token<'a>>,
    pub declarations: Declarations,
    pub keep_comments: bool,
    /// Why some registers were not recognised.
    pub unread: Option<Fallback>,
    /// `arguments` has met a token that may be a symbol or a label.
    pub has_names: bool,
    /// `arguments` has met a number that may need another spelling.
    pub has_long_numbers: bool,
    /// `arguments` has met a `/*` that does not close. That spares the later ones the search, which
    /// would be quadratic.
    no_comment_closes: bool,
}

/// What the words of a statement can be.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum WordMeaning {
    Registers,
    Symbols,
    /// As `Symbols`, but quoted text is no symbol.
    Strings,
}

impl<'a> Lexer<'a> {
    /// With room for so many `tokens`.
    pub fn new(dialect: &'a Dialect, text: &'a [u8], keep_comments: bool, tokens: usize) -> Self {
        Lexer {
            dialect,
            text,
            tokens: TiVec::with_capacity(tokens),
            declarations: Declarations::default(),
            keep_comments,
            unread: None,
            has_names: false,
            has_long_numbers: false,
            no_comment_closes: false,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, kind: TokenKind, space: Space, start: usize, end: usize) {
        self.tokens.push(Token { text: &self.text[start..end], kind, space });
    }

    /// Lexes an instruction with its guards and prefixes, and gives its mnemonic.
    #[inline(always)]
    pub fn instruction(&mut self, raw: &Raw) -> TokenId {
        let (mut start, mut head_end, mut space) =
            (raw.start, raw.word_end.min(raw.end), Space::None);
        let first = self.text[start];
        if self.dialect.syntax.is(first, byte::PREFIX) && !self.is_mnemonic(start..head_end)
            || first == b'"'
        {
            (start, space) = self.prefixes(start, raw.end);
            head_end = self.word_end(start + 1, raw.end);
        }
        // A mnemonic's qualifiers may hold a double colon.
        while self.text[head_end..raw.end].starts_with(b"::") {
            head_end = self.word_end(head_end + 2, raw.end);
        }
        let head = self.tokens.next_key();
        self.push(TokenKind::Word, space, start, head_end);
        self.arguments(head_end, raw.end, WordMeaning::Registers);
        head
    }

    /// Whether the first `word` of a statement stands by itself, and is neither a guard nor a prefix.
    #[inline(always)]
    fn is_mnemonic(&self, word: Range<usize>) -> bool {
        let syntax = &self.dialect.syntax;
        matches!(self.text.get(word.end), Some(b' ' | b'\t' | b'\n'))
            && Some(self.text[word.start]) != syntax.guard
            && !syntax.is_prefix(&self.text[word])
    }

    /// Lexes any guards and prefixes. Gives the start of the mnemonic, and the space before it.
    #[inline(never)]
    fn prefixes(&mut self, mut at: usize, end: usize) -> (usize, Space) {
        let (syntax, text, mut space) = (&self.dialect.syntax, &self.text[..end], Space::None);
        while syntax.is(text[at], byte::PREFIX) {
            let blank =
                (at..end).find(|&at| blank_length(syntax, self.text, at) > 0).unwrap_or(end);
            let mut next = blank;
            while let length @ 1.. = blank_length(syntax, text, next) {
                next += length;
            }
            if next < end && Some(text[at]) == syntax.guard {
                self.arguments(at, blank, WordMeaning::Registers);
            } else if next < end && syntax.is_prefix(&text[at..blank]) {
                self.push(TokenKind::Word, space, at, blank);
            } else {
                break;
            }
            (at, space) = (next, Space::Blank);
        }
        (at, space)
    }

    /// The end of the word at `at`, at most `end`. The search runs on the whole text and is clamped
    /// afterwards, since it is faster where 16 more bytes follow.
    #[inline(always)]
    pub(super) fn word_end(&self, at: usize, end: usize) -> usize {
        word_end(&self.dialect.syntax, self.text, at).min(end)
    }

    /// Lexes the text from `at` to `end`. Signs, numbers and plain registers make up most of it, and
    /// all else is left to `word` and `other`. A test checks that those two would lex the plain
    /// signs and registers alike.
    pub fn arguments(&mut self, mut at: usize, end: usize, words: WordMeaning) {
        let (syntax, text) = (&self.dialect.syntax, &self.text[..end]);
        let (mut space, mut needs_context) = (Space::None, self.needs_context(words));
        self.no_comment_closes = false;
        while at < text.len() {
            let (rest, class) = (&text[at..], syntax.classes[usize::from(text[at])]);
            if class & byte::SIGN != 0 {
                self.tokens.push(Token {
                    text: &rest[..1],
                    kind: TokenKind::Punct(rest[0]),
                    space,
                });
                (at, space) = (at + 1, Space::None);
            } else if class & byte::SPACE != 0 {
                (at, space) = (at + 1, space.max(Space::Blank));
            } else if class & byte::WORD_START != 0 && rest[0] != NO_BREAK_SPACE[0] {
                if !needs_context && let Some((kind, length)) = self.plain_register(rest, end) {
                    self.tokens.push(Token { text: &rest[..length], kind, space });
                    (at, space) = (at + length, Space::None);
                    if matches!(kind, TokenKind::Register(_)) {
                        continue;
                    }
                } else {
                    (at, space) = (self.word(words, space, at..end), Space::None);
                }
            } else if rest[0].is_ascii_digit() {
                (at, space) = self.number(words, space, at..end);
            } else {
                (at, space) = self.other(words, space, at..end);
            }
            // Any token but a register may be what changes the meaning of a later one.
            needs_context |= class & byte::CONTEXT != 0;
        }
    }

    /// Lexes the number that starts `rest`. Gives the start of the next token and the space before it.
    #[inline(always)]
    fn number(&mut self, words: WordMeaning, space: Space, rest: Range<usize>) -> (usize, Space) {
        let (text, start, end) =
            (&self.text[..rest.end], rest.start, self.word_end(rest.start, rest.end));
        if self.dialect.syntax.optional_zero
            && words == WordMeaning::Registers
            && matches!(&text[start..end], b"0" | b"0x0")
            && let Some(next) = self.skip_zero_offset(space, text, end)
        {
            return next;
        }
        self.has_names |= matches!(text[end - 1], b'f' | b'b');
        self.has_long_numbers |= !is_plain_number(&text[start..end]);
        self.push(TokenKind::Number, space, start, end);
        (end, Space::None)
    }

    /// Leaves out the zero that ends at `end` if it is an offset, with its sign. Gives the start of
    /// the next token and the space before it. x86 needs such an offset only with some base
    /// registers, so it would give the register away.
    #[inline(never)]
    fn skip_zero_offset(
        &mut self,
        space: Space,
        text: &[u8],
        end: usize,
    ) -> Option<(usize, Space)> {
        let (syntax, rest) = (&self.dialect.syntax, &text[end..]);
        let blanks = rest.iter().take_while(|&&next| syntax.is(next, byte::SPACE)).count();
        match (&self.tokens.raw[..], *rest.get(blanks)?) {
            // `0(%rbp)` and `0[rbp]`
            ([.., last], next) if next == syntax.memory_bracket && blanks == 0 => {
                let starts_operand =
                    last.is_word() || matches!(last.punct(), Some(b',' | b'*' | b':'));
                starts_operand.then_some((end, space))
            }
            // `[rbp+0]` and `[rbp+0+rax]`
            ([.., term, plus], b']' | b'+') if plus.is(b'+') && term.punct().is_none() => {
                self.tokens.pop().map(|plus| (end + blanks, plus.space))
            }
            _ => None,
        }
    }

    /// Lexes the string, comment or rare sign that starts `rest`. Gives the start of
    /// the next token and the space before it.
    #[inline(never)]
    fn other(&mut self, words: WordMeaning, space: Space, rest: Range<usize>) -> (usize, Space) {
        let (syntax, text, at) = (&self.dialect.syntax, &self.text[..rest.end], rest.start);
        let first = text[at];
        let (kind, end) = if let length @ 1.. = blank_length(syntax, text, at) {
            return (at + length, space.max(Space::Blank));
        } else if syntax.is(first, byte::WORD_START) {
            return (self.word(words, space, rest), Space::None);
        } else if first == b'\n' {
            return (at + 1, Space::Newline);
        } else if syntax.is(first, byte::SPECIAL)
            && let Some(end) = self.comment_end(text, at)
        {
            if !self.keep_comments {
                let own =
                    if text[at..end].contains(&b'\n') { Space::Newline } else { Space::Blank };
                return (end, space.max(own));
            }
            (TokenKind::Comment, end)
        } else {
            match first {
                b'"' if words == WordMeaning::Strings => {
                    (TokenKind::String, string_end(syntax, text, at))
                }
                b'"' => (TokenKind::Word, string_end(syntax, text, at)),
                b'\'' => (TokenKind::String, character_end(syntax, text, at)),
                _ => (TokenKind::Punct(first), at + 1),
            }
        };
        self.has_names |= kind == TokenKind::Word;
        self.push(kind, space, at, end);
        (end, Space::None)
    }

    /// The end of the comment at `at`, if one starts there.
    fn comment_end(&mut self, text: &[u8], at: usize) -> Option<usize> {
        if text[at..].starts_with(b"/*") && !self.no_comment_closes {
            let length = memchr::memmem::find(&text[at + 2..], b"*/");
            self.no_comment_closes = length.is_none();
            return length.map(|length| at + length + 4);
        }
        // Where statements are lines, the scanner has cut off any other comment.
        let syntax = &self.dialect.syntax;
        let line = || text[at..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        (syntax.blocks && comment_starts(syntax, self.text, at))
            .then(|| at + line().trim_ascii_end().len())
    }
}
