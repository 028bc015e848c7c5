//! Cuts one statement into tokens, and recognises the registers among them.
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
use crate::rules::registers::RegisterId;
use std::ops::Range;
use typed_index_collections::TiVec;

/// No register file has a longer range than this.
const MAX_RANGE: usize = 32;
/// A bound on memory: register ranges such as `{r4-r6}` are expanded only until the fragment has
/// this many more tokens than bytes.
const SPARE_TOKENS: usize = 1 << 16;

pub struct Lexer<'a> {
    pub dialect: &'a Dialect,
    pub text: &'a [u8],
    pub tokens: TiVec<TokenId, Token<'a>>,
    pub declarations: Declarations<'a>,
    pub keep_comments: bool,
    /// Why some registers were not recognised.
    pub unread: Option<Fallback>,
    /// `arguments` has met a token that may be a symbol or a label.
    pub has_names: bool,
    /// `arguments` has met a number that may need another spelling.
    pub has_long_numbers: bool,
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
        if self.dialect.syntax.may_start_prefix(first) || first == b'"' {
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

    /// Lexes any guards and prefixes. Gives the start of the mnemonic, and the space before it.
    #[inline(never)]
    fn prefixes(&mut self, mut at: usize, end: usize) -> (usize, Space) {
        let (syntax, text, mut space) = (&self.dialect.syntax, &self.text[..end], Space::None);
        while syntax.may_start_prefix(text[at]) {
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
    fn word_end(&self, at: usize, end: usize) -> usize {
        word_end(&self.dialect.syntax, self.text, at).min(end)
    }

    pub fn arguments(&mut self, mut at: usize, end: usize, words: WordMeaning) {
        let (syntax, text) = (&self.dialect.syntax, &self.text[..end]);
        let (mut space, mut no_comment_closes) = (Space::None, false);
        while let Some(&first) = text.get(at) {
            let start = at;
            if syntax.is(first, byte::WORD_START) && first != NO_BREAK_SPACE[0] {
                at = self.word(words, space, text, at);
            } else if !syntax.is(first, !byte::IMMEDIATE) {
                at += 1;
                self.tokens.push(Token {
                    text: &text[start..at],
                    kind: TokenKind::Punct(first),
                    space,
                });
            } else if syntax.is(first, byte::SPACE) {
                (at, space) = (at + 1, space.max(Space::Blank));
                continue;
            } else if first.is_ascii_digit() {
                at = self.word_end(at, end);
                if first == b'0'
                    && let Some(next) = self.skip_zero_offset(words, space, text, start..at)
                {
                    (at, space) = next;
                    continue;
                }
                self.has_names |= matches!(text[at - 1], b'f' | b'b');
                self.has_long_numbers |= !is_plain_number(&text[start..at]);
                self.push(TokenKind::Number, space, start, at);
            } else {
                (at, space) = self.other(words, space, start..end, &mut no_comment_closes);
                continue;
            }
            space = Space::None;
        }
    }

    /// Leaves out `number` if it is an offset of zero, with its sign. Gives the start of the next
    /// token and the space before it. x86 needs such an offset only with some base registers, so it
    /// would give the register away.
    #[inline(never)]
    fn skip_zero_offset(
        &mut self,
        words: WordMeaning,
        space: Space,
        text: &[u8],
        number: Range<usize>,
    ) -> Option<(usize, Space)> {
        let syntax = &self.dialect.syntax;
        let is_zero = matches!(&text[number.clone()], b"0" | b"0x0");
        if !is_zero || !syntax.optional_zero || words != WordMeaning::Registers {
            return None;
        }
        let rest = &text[number.end..];
        let blanks = rest.iter().take_while(|&&next| syntax.is(next, byte::SPACE)).count();
        match (&self.tokens.raw[..], *rest.get(blanks)?) {
            // `0(%rbp)` and `0[rbp]`
            ([.., last], next) if next == syntax.memory_bracket && blanks == 0 => {
                let starts_operand =
                    last.is_word() || matches!(last.punct(), Some(b',' | b'*' | b':'));
                starts_operand.then_some((number.end, space))
            }
            // `[rbp+0]` and `[rbp+0+rax]`
            ([.., term, plus], b']' | b'+') if plus.is(b'+') && term.punct().is_none() => {
                self.tokens.pop().map(|plus| (number.end + blanks, plus.space))
            }
            _ => None,
        }
    }

    /// Lexes the string, comment or rare sign that starts `rest`. Gives its end and the space after
    /// it.
    #[inline(never)]
    fn other(
        &mut self,
        words: WordMeaning,
        space: Space,
        rest: Range<usize>,
        no_comment_closes: &mut bool,
    ) -> (usize, Space) {
        let (syntax, text, at) = (&self.dialect.syntax, &self.text[..rest.end], rest.start);
        let first = text[at];
        let (kind, end) = if let length @ 1.. = blank_length(syntax, text, at) {
            return (at + length, space.max(Space::Blank));
        } else if syntax.is(first, byte::WORD_START) {
            return (self.word(words, space, text, at), Space::None);
        } else if first == b'\n' {
            return (at + 1, Space::Newline);
        } else if syntax.is(first, byte::SPECIAL)
            && let Some(end) = self.comment_end(text, at, no_comment_closes)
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

    /// The end of the comment at `at`, if one starts there. Once a `/*` is found not to close,
    /// `none_closes` spares the later ones the search, which would be quadratic.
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

    /// Lexes the word at `start`, which may be a register with a suffix, and gives its end.
    /// `text` ends with the statement.
    #[inline(always)]
    fn word(&mut self, words: WordMeaning, space: Space, text: &[u8], start: usize) -> usize {
        if words == WordMeaning::Registers {
            if !self.declarations.is_empty()
                && let Some(end) = self.virtual_register(space, start, text.len())
            {
                return end;
            }
            if let Some((id, end)) = self.dialect.registers.trie.at(text, start) {
                if text.get(end).is_none_or(|&next| !self.dialect.syntax.is(next, byte::WORD)) {
                    self.register(id, space, start..end, end);
                    return end;
                }
                if let Some(end) = self.suffixed_register(id, space, start..end, text.len()) {
                    return end;
                }
            }
        }
        let end = self.word_end(start + 1, text.len());
        if let (Some(rules), WordMeaning::Registers) = (&self.dialect.tuples, words)
            && let Some(end) = self.tuple(rules, space, text, start..end)
        {
            return end;
        }
        self.push(TokenKind::Word, space, start, end);
        self.has_names = true;
        end
    }

    /// Lexes the word at `start` if it is a declared register, and gives its end.
    #[inline(never)]
    fn virtual_register(&mut self, space: Space, start: usize, limit: usize) -> Option<usize> {
        let end = self.word_end(start + 1, limit);
        let name_end = start + self.dialect.syntax.suffix_start(&self.text[start..end]);
        let id = self.declarations.find(&self.text[start..name_end])?;
        self.push(TokenKind::Virtual(id), space, start, name_end);
        if name_end < end {
            self.push(TokenKind::Suffix, Space::None, name_end, end);
        }
        Some(end)
    }

    /// Lexes a word that starts with a register's `name` if the rest is a suffix, and gives its end.
    #[inline(never)]
    fn suffixed_register(
        &mut self,
        id: RegisterId,
        space: Space,
        name: Range<usize>,
        limit: usize,
    ) -> Option<usize> {
        let (syntax, end) = (&self.dialect.syntax, self.word_end(name.end, limit));
        let is_suffix = match &self.text[name.end..end] {
            [] => true,
            // `s1.0` is a numbered static and `s1.part.0` a clone, not register `s1` with a suffix.
            suffix @ [b'.', ..] if syntax.register_suffixes => {
                syntax.any_suffix || suffix.len() <= 4 && !suffix[suffix.len() - 1].is_ascii_digit()
            }
            _ => false,
        };
        is_suffix.then(|| self.register(id, space, name, end)).map(|()| end)
    }

    /// Pushes a machine register. What lies between its name and `end` is its suffix.
    #[inline(always)]
    fn register(&mut self, id: RegisterId, mut space: Space, name: Range<usize>, end: usize) {
        let kind = if self.dialect.registers[id].lanes == 0 {
            TokenKind::Fixed(id)
        } else {
            let previous = self.tokens.last().and_then(Token::punct);
            if self.dialect.syntax.register_sigil.is_empty()
                && self.looks_like_symbol(previous, end)
            {
                return self.push(TokenKind::Ambiguous(id), space, name.start, end);
            }
            if previous == Some(b'-') && self.spell_out_range(id) {
                space = Space::Blank;
            }
            TokenKind::Register(id)
        };
        self.push(kind, space, name.start, name.end);
        if name.end < end {
            self.push(TokenKind::Suffix, Space::None, name.end, end);
        }
    }

    /// Whether the word that ends at `end` stands where a symbol would, as in `:lo12:x1` or
    /// `x1@PLT`.
    #[inline(always)]
    fn looks_like_symbol(&self, previous: Option<u8>, end: usize) -> bool {
        let syntax = &self.dialect.syntax;
        let after_operator = || {
            let mut before = self.tokens.iter().rev().take(3);
            before
                .find(|token| !matches!(token.punct(), Some(b'(' | b'+')))
                .filter(|token| {
                    !matches!(token.kind, TokenKind::Register(_) | TokenKind::Punct(b','))
                })
                .is_some_and(|token| syntax.symbol_after.matches(token.text))
        };
        previous != Some(b',') && after_operator()
            || match self.text.get(end) {
                Some(b'@' | b'(') => true,
                Some(b'[') => !syntax.register_suffixes,
                _ => false,
            }
    }

    /// Turns the `{a -` just lexed into `{a, b, c,`, so that each member can have its own name.
    /// `last` is the register that ends the range. Says whether there was one.
    #[cold]
    fn spell_out_range(&mut self, last: RegisterId) -> bool {
        let [earlier @ .., Token { kind: TokenKind::Punct(b'-'), .. }] = &self.tokens.raw[..]
        else {
            return false;
        };
        let (earlier, suffix) = match earlier {
            [earlier @ .., suffix] if suffix.kind == TokenKind::Suffix => (earlier, Some(*suffix)),
            _ => (earlier, None),
        };
        let [.., before, Token { kind: TokenKind::Register(first), .. }] = earlier else {
            return false;
        };
        let members = self.dialect.registers.from(*first);
        let count = members.clone().take(MAX_RANGE).position(|id| id == last);
        let Some(count @ 1..) = count.filter(|_| before.is(b'{') || before.is(b',')) else {
            return false;
        };
        if self.tokens.len() > self.text.len() + SPARE_TOKENS {
            self.unread = Some(Fallback::TooManyRanges);
            return false;
        }
        self.tokens.pop();
        for id in members.take(count).skip(1) {
            self.push(TokenKind::Punct(b','), Space::None, 0, 0);
            self.push(TokenKind::Register(id), Space::Blank, 0, 0);
            self.tokens.extend(suffix);
        }
        self.push(TokenKind::Punct(b','), Space::None, 0, 0);
        true
    }
}
