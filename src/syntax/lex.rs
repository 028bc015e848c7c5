//! Cuts one statement into tokens, and recognises the registers among them.

use super::declared::Declarations;
use super::scan::{blank_length, character_end, comment_starts, string_end, word_end};
use crate::ir::{Space, Token, TokenId, TokenKind};
use crate::rules::Dialect;
use crate::rules::dialect::byte;
use crate::rules::registers::RegisterId;
use typed_index_collections::TiVec;

/// No register file has a longer range than this.
const MAX_RANGE: usize = 32;
/// Ranges are spelled out until there are this many more tokens than bytes.
const SPARE_TOKENS: usize = 1 << 16;

pub struct Lexer<'a> {
    pub dialect: &'a Dialect,
    pub text: &'a [u8],
    pub tokens: TiVec<TokenId, Token<'a>>,
    pub declarations: Declarations<'a>,
    pub keep_comments: bool,
    /// Some range of registers was not spelled out, for lack of room.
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

impl Lexer<'_> {
    pub fn push(&mut self, kind: TokenKind, space: Space, start: usize, end: usize) {
        self.tokens.push(Token { text: &self.text[start..end], kind, space });
    }

    /// Lexes an instruction with its guards and prefixes, and gives its mnemonic.
    pub fn instruction(&mut self, start: usize, end: usize) -> TokenId {
        let (syntax, text) = (&self.dialect.syntax, &self.text[..end]);
        let (mut at, mut space) = (start, Space::None);
        while syntax.may_start_prefix(text[at]) {
            let blank =
                (at..end).find(|&at| blank_length(syntax, self.text, at) > 0).unwrap_or(end);
            let mut next = blank;
            while let length @ 1.. = blank_length(syntax, text, next) {
                next += length;
            }
            if next < end && Some(text[at]) == syntax.guard {
                self.arguments(at, blank, Words::Registers);
            } else if next < end && syntax.is_prefix(&text[at..blank]) {
                self.push(TokenKind::Word, space, at, blank);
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
        let head = self.tokens.next_key();
        self.push(TokenKind::Word, space, at, head_end);
        self.arguments(head_end, end, Words::Registers);
        head
    }

    /// The search runs on the whole text, since it is faster where 16 more bytes follow.
    fn word_end(&self, at: usize, end: usize) -> usize {
        word_end(&self.dialect.syntax, self.text, at).min(end)
    }

    pub fn arguments(&mut self, mut at: usize, end: usize, words: Words) {
        let (syntax, text) = (&self.dialect.syntax, &self.text[..end]);
        let (mut space, mut no_comment_closes) = (Space::None, false);
        while let Some(&first) = text.get(at) {
            let start = at;
            let kind = if !syntax.is(first, !byte::IMMEDIATE) {
                at += 1;
                TokenKind::Punct(first)
            } else if let length @ 1.. = blank_length(syntax, text, at) {
                at += length;
                space = if space == Space::None { Space::Blank } else { space };
                continue;
            } else if syntax.is(first, byte::WORD_START) {
                at = self.word_end(at + 1, end);
                if words == Words::Registers && self.register(space, start, at) {
                    space = Space::None;
                    continue;
                }
                TokenKind::Word
            } else if first.is_ascii_digit() {
                at = self.word_end(at, end);
                TokenKind::Number
            } else if first == b'\n' {
                (at, space) = (at + 1, Space::Newline);
                continue;
            } else if syntax.is(first, byte::SPECIAL)
                && let Some(comment_end) = self.comment_end(text, at, &mut no_comment_closes)
            {
                at = comment_end;
                if !self.keep_comments {
                    let has_newline = space == Space::Newline || text[start..at].contains(&b'\n');
                    space = if has_newline { Space::Newline } else { Space::Blank };
                    continue;
                }
                TokenKind::Comment
            } else {
                let kind;
                (kind, at) = match first {
                    b'"' if words == Words::Strings => {
                        (TokenKind::String, string_end(syntax, text, at))
                    }
                    b'"' => (TokenKind::Word, string_end(syntax, text, at)),
                    b'\'' => (TokenKind::String, character_end(text, at)),
                    _ => (TokenKind::Punct(first), at + 1),
                };
                kind
            };
            self.push(kind, space, start, at);
            space = Space::None;
        }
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

    /// Pushes the word as a register with its suffix, and says whether it is one.
    fn register(&mut self, space: Space, start: usize, end: usize) -> bool {
        let (syntax, registers) = (&self.dialect.syntax, &self.dialect.registers);
        let word = &self.text[start..end];
        let name = &word[..syntax.suffix_start(word)];
        let name_end = start + name.len();
        if let Some(id) = self.declarations.find(name) {
            self.push(TokenKind::Virtual(id), space, start, name_end);
        } else {
            let Some(id) = self.dialect.register(name) else { return false };
            // `s1.0` is a numbered static and `s1.part.0` a clone, not register `s1` with a suffix.
            if name_end < end
                && !syntax.any_suffix
                && (word.len() > name.len() + 4 || word.last().is_some_and(u8::is_ascii_digit))
            {
                return false;
            }
            if registers[id].lanes == 0 {
                self.push(TokenKind::Fixed(id), space, start, name_end);
            } else if syntax.register_sigil.is_empty() && self.looks_like_symbol(end) {
                self.push(TokenKind::Ambiguous(id), space, start, end);
                return true;
            } else {
                let space = if self.spell_out_range(id) { Space::Blank } else { space };
                self.push(TokenKind::Register(id), space, start, name_end);
            }
        }
        if name_end < end {
            self.push(TokenKind::Suffix, Space::None, name_end, end);
        }
        true
    }

    /// Whether the word that ends at `end` stands where a symbol would, as in `:lo12:x1` or `x1@PLT`.
    fn looks_like_symbol(&self, end: usize) -> bool {
        let syntax = &self.dialect.syntax;
        let mut before = self.tokens.iter().rev().take(3);
        let after_operator = before
            .find(|token| !matches!(token.punct(), Some(b'(' | b'+')))
            .filter(|token| !matches!(token.kind, TokenKind::Register(_) | TokenKind::Punct(b',')))
            .is_some_and(|token| syntax.symbol_after.matches(token.text));
        after_operator
            || match self.text.get(end) {
                Some(b'@' | b'(') => true,
                Some(b'[') => !syntax.register_suffixes,
                _ => false,
            }
    }

    /// Turns the `{a -` just lexed into `{a, b, c,`, so that each member can have its own name.
    /// `last` is the register that ends the range. Says whether there was one.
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
            self.has_unread_ranges = true;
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
