//! Lexes tuples of registers, such as `v[2:5]`.
//!
//! A tuple is two tokens: its first register, which has all the text, and the number of its members.

use super::lex::Lexer;
use crate::ir::{Fallback, Space, TokenKind};
use crate::rules::kernels::{MAX_MEMBERS, Tuples};
use crate::rules::registers::RegisterId;
use std::ops::Range;

/// Enough for the brackets and what stands in them.
const MAX_RANGE_BYTES: usize = 16;

impl Lexer<'_> {
    /// Lexes the tuple that `word` starts, if it does, and gives its end. `text` ends with the
    /// statement.
    #[inline(never)]
    pub(super) fn tuple(
        &mut self,
        rules: &Tuples,
        space: Space,
        text: &[u8],
        word: Range<usize>,
    ) -> Option<usize> {
        let (name, rest) = (&text[word.clone()], &text[word.end..]);
        // A symbol may have any name.
        if rest.starts_with(b"@") {
            return None;
        }
        let named = rules.named.iter().find(|(own, _)| own.as_bytes() == name);
        let found = named.map(|(_, members)| (members[0], members.len(), 0));
        let Some((first, count, length)) = found.or_else(|| self.range(rules, name, rest)) else {
            // As in `v[base+1]` and `v01`, which an assembler takes for registers.
            let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
            if rules.is_prefix(&name[..name.len() - digits])
                && (digits > 0 || rest.trim_ascii_start().starts_with(b"["))
            {
                self.unread = Some(Fallback::UnreadTuple);
            }
            return None;
        };
        let end = word.end + length;
        self.push(TokenKind::Register(first), space, word.start, end);
        if count > 1 {
            self.push(TokenKind::Tuple(count as u8), Space::None, end, end);
        }
        Some(end)
    }

    /// The first register of the range that starts `rest`, how many it has, and its length in bytes.
    fn range(
        &self,
        rules: &Tuples,
        prefix: &[u8],
        rest: &[u8],
    ) -> Option<(RegisterId, usize, usize)> {
        let inner = rest.strip_prefix(b"[").filter(|_| rules.is_prefix(prefix))?;
        let length = inner.iter().take(MAX_RANGE_BYTES).position(|&byte| byte == b']')?;
        let registers = &self.dialect.registers;
        let mut bounds = inner[..length].splitn(2, |&byte| byte == b':');
        let register = |number: &[u8]| registers.find(&[prefix, number.trim_ascii()].concat());
        let first = register(bounds.next()?)?;
        let last = bounds.next().map_or(Some(first), register)?;
        let count = registers.from(first).take(MAX_MEMBERS).position(|id| id == last)? + 1;
        (first <= last && registers[first].lanes > 0).then_some((first, count, length + 2))
    }
}
