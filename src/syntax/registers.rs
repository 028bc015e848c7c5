//! Tells the registers from the symbols among the words of a statement.
//!
//! A word that is spelled as a register mostly is one. What stands around it can say otherwise, the
//! first two only in a dialect whose registers have no sigil:
//!
//! ```text
//! add  x0, x1, :lo12:x2      `x2` follows a colon, and is more likely a symbol
//! bl   x3@PLT                so is `x3`, by what follows it
//! push {r4-r6}               `r6` ends a range
//! ```

use super::lex::{Lexer, WordMeaning};
use crate::ir::{Fallback, Space, Token, TokenKind};
use crate::rules::dialect::byte;
use crate::rules::registers::{RegisterId, RegisterMatch};
use std::ops::Range;

/// No register file has a longer range than this.
const MAX_RANGE: usize = 32;
/// A bound on memory: register ranges such as `{r4-r6}` are expanded only until the fragment has
/// this many more tokens than bytes.
const SPARE_TOKENS: usize = 1 << 16;

impl Lexer<'_> {
    /// Whether the arguments that follow must all go through `word`: they are no registers, or may be
    /// declared ones, or the token before them may make a symbol of one.
    #[inline(always)]
    pub(super) fn needs_context(&self, words: WordMeaning) -> bool {
        words != WordMeaning::Registers
            || !self.declarations.is_empty()
            || self
                .tokens
                .last()
                .is_some_and(|last| self.dialect.syntax.symbol_after.matches(last.text))
    }

    /// The kind and the length of the register that starts `text`, if what follows it leaves no doubt.
    /// `text` runs to the `end` of the statement. The byte after that counts too, as it does in
    /// `looks_like_symbol`.
    #[inline(always)]
    pub(super) fn plain_register(&self, text: &[u8], end: usize) -> Option<(TokenKind, usize)> {
        let (&RegisterMatch { id, is_fixed }, length) =
            self.dialect.registers.trie.at_start(text)?;
        let next = text.get(length).or_else(|| self.text.get(end));
        if next.is_some_and(|&next| self.dialect.syntax.is(next, byte::WORD | byte::AFTER_SYMBOL)) {
            return None;
        }
        Some((if is_fixed { TokenKind::Fixed(id) } else { TokenKind::Register(id) }, length))
    }

    /// Lexes the word that starts `rest`, which may be a register with a suffix, and gives its end.
    #[inline(never)]
    pub(super) fn word(&mut self, words: WordMeaning, space: Space, rest: Range<usize>) -> usize {
        let (text, start) = (&self.text[..rest.end], rest.start);
        if words == WordMeaning::Registers {
            if !self.declarations.is_empty()
                && let Some(end) = self.virtual_register(space, start, text.len())
            {
                return end;
            }
            if let Some((&RegisterMatch { id, .. }, length)) =
                self.dialect.registers.trie.at_start(&text[start..])
            {
                let end = start + length;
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
    #[inline(always)]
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
            // Only a no-break space follows.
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
