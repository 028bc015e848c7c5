//! Where a directive ends that needs no separator, in a syntax of blocks.
//!
//! Compilers give such a directive a line of its own, but the assembler ends it after its last
//! operand. What follows on the line is code, and must not be dropped with a `.loc` or a `.file`.

use super::{Scanner, blank_length, comment_starts, string_end, word_end};
use crate::rules::dialect::byte;

impl Scanner<'_> {
    /// The line's end, or the start of a word that no comma, operator or keyword leads up to.
    pub(super) fn end_of_operands(&mut self, mut at: usize) -> usize {
        let (text, syntax) = (self.text, self.syntax);
        let mut is_complete = false;
        while let Some(&first) = text.get(at) {
            let starts_word = syntax.is(first, byte::WORD_START) || Some(first) == syntax.guard;
            (at, is_complete) = match first {
                b'0'..=b'9' => (number_end(text, at), true),
                b'\n' | b'{' | b'}' => return at,
                b'"' => (string_end(syntax, text, at), true),
                _ if blank_length(syntax, text, at) > 0 => (self.skip_blanks(at), is_complete),
                _ if starts_word && is_complete => return at,
                _ if starts_word => {
                    let end = word_end(syntax, text, at + 1);
                    (end, !syntax.keywords.iter().any(|word| *word.as_bytes() == text[at..end]))
                }
                _ if !syntax.is(first, byte::SPECIAL) => (at + 1, false),
                _ if comment_starts(syntax, text, at) => return at,
                _ => match (self.starts(at, &syntax.separators), self.block_comment(at)) {
                    (Some(length), _) => return at + length,
                    (None, Some(end)) => (end, is_complete),
                    (None, None) => (at + 1, first == b')'),
                },
            };
        }
        self.ran_out = true;
        text.len()
    }
}

/// A word may follow a number without a blank. After a zero, a letter gives the base.
fn number_end(text: &[u8], start: usize) -> usize {
    let has_base = matches!(text[start..], [b'0', b'x' | b'X' | b'f' | b'F' | b'd' | b'D', ..]);
    let mut at = start + 1 + usize::from(has_base);
    loop {
        match text[at..] {
            [b'0'..=b'9' | b'U', ..] | [b'.', b'0'..=b'9', ..] => at += 1,
            [digit, ..] if has_base && digit.is_ascii_hexdigit() => at += 1,
            _ => return at,
        }
    }
}
