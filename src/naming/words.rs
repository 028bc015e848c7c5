//! What the symbols among a function's tokens are called, in the output and within stems.

use super::stem::{last_component, push_number, push_word};
use super::{OwnSymbols, Symbols};
use crate::ir::{Function, Token, TokenKind};

/// A function, with the new names of its symbols.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub function: &'a Function<'a>,
    pub symbols: &'a Symbols,
    pub own: &'a OwnSymbols<'a>,
}

impl<'a> Words<'a> {
    pub fn canonical(&self, name: &'a [u8]) -> &'a [u8] {
        self.own.get(name).unwrap_or_else(|| self.symbols.canonical(name))
    }

    /// Whether the token is a symbol or a constant. Unlike a label's, its name is worth repeating.
    pub fn is_symbol(&self, token: &Token) -> bool {
        match token.kind {
            TokenKind::Word | TokenKind::Label(_) => match self.symbols.get(token.text) {
                Some(renamed) => !renamed.word.is_empty(),
                None => token.is_word() && !self.function.dialect.labels.local.matches(token.text),
            },
            _ => false,
        }
    }

    pub fn first_symbol<'t>(&self, tokens: &'t [Token<'t>]) -> Option<&'t Token<'t>> {
        tokens.iter().find(|token| self.is_symbol(token))
    }

    pub fn push_symbol(&self, stem: &mut Vec<u8>, token: &Token) {
        match (self.own.get(token.text), self.symbols.get(token.text)) {
            (Some(own), _) => push_word(stem, own),
            (_, Some(renamed)) => push_word(stem, &renamed.word),
            _ => push_word(stem, last_component(token.text)),
        }
    }

    /// Appends the numbers and symbols among `tokens`.
    pub fn push_constants(&self, stem: &mut Vec<u8>, tokens: &[Token]) {
        let syntax = &self.function.dialect.syntax;
        let mut is_after_label = false;
        for (index, token) in tokens.iter().enumerate() {
            let follows = |sign: u8| index > 0 && tokens[index - 1].is(sign);
            match token.kind {
                // The bank in `c[0][8]` is the same for most.
                TokenKind::Number if matches!(tokens[index + 1..], [a, b, ..] if a.is(b']') && b.is(b'[')) =>
                    {}
                // An offset from a label is a place in a pool, which shifts.
                TokenKind::Number if !is_after_label => {
                    push_number(stem, token.text, follows(b'-'))
                }
                TokenKind::Word | TokenKind::Label(_) if !follows(b'@') => {
                    // As `lo12` in `:lo12:x`, or `%lo` in `%lo(x)`.
                    let is_operator = tokens.get(index + 1).is_some_and(|next| {
                        next.is(b':') || next.is(b'(') && token.text[0] == b'%'
                    });
                    let is_keyword =
                        |word: &String| token.text.eq_ignore_ascii_case(word.as_bytes());
                    if is_operator || syntax.keywords.iter().any(is_keyword) {
                        continue;
                    }
                    is_after_label = !self.is_symbol(token);
                    if !is_after_label {
                        self.push_symbol(stem, token);
                    }
                }
                _ => {}
            }
        }
    }
}
