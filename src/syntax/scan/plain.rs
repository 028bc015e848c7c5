//! Scans the lines that compilers write, which have no string, separator or other special sign.
//!
//! Any other line is left to the full scan. A test holds the two against each other on random text.

use super::{Raw, RawKind, Scanner};
use crate::bytes::{ascii_word_end, line_end, spaces_end};
use crate::rules::dialect::byte;

impl<'t> Scanner<'t> {
    /// The next statement, if it has one of these forms and no special sign:
    ///
    /// ```text
    /// <tab>add r0, r1      an instruction or a directive after one tab
    /// .L1:                 a label that starts its line with a dot
    /// .L1: add r0, r1      then, an instruction one blank after a label
    /// ```
    #[inline(always)]
    pub(super) fn plain_statement(&mut self) -> Option<Raw> {
        let (text, at, syntax) = (self.text, self.at, self.syntax);
        let (kind, cut, start) = match *text.get(at..)?.first_chunk()? {
            [b'\n', b'\t', b'a'..=b'z'] => (RawKind::Instruction, at + 1, at + 2),
            [b'\n', b'\t', b'.'] if !syntax.blocks => (RawKind::Directive, at + 1, at + 2),
            [b'\n', b'.', _] if !syntax.is(b':', byte::WORD) => (RawKind::Label, at + 1, at + 1),
            [b' ', b'a'..=b'z', _] if text[..at].ends_with(b":") => {
                (RawKind::Instruction, at + 1, at + 1)
            }
            _ => return None,
        };
        let word_end = ascii_word_end(text, start);
        let starts_operand = |next: u8| next.is_ascii_graphic() && next != b':' && next != b'=';
        let end = match *text.get(word_end..)?.first_chunk()? {
            [b':', b'\n' | b' ', _] if kind == RawKind::Label => word_end + 1,
            _ if kind == RawKind::Label => return None,
            [b'\n', ..] if !syntax.blocks => word_end,
            after => {
                let next = match after {
                    [b' ', b'\t', next] => next,
                    [b' ', b' ', _] => *text.get(spaces_end(text, word_end))?,
                    [b' ' | b'\t', next, _] => next,
                    _ => return None,
                };
                if !starts_operand(next) {
                    return None;
                }
                self.plain_statement_end(word_end)?
            }
        };
        (self.at, self.line, self.fresh_line) =
            (end, self.line + u32::from(text[at] == b'\n'), None);
        Some(Raw { kind, start, word_end, end, line: self.line, cut })
    }

    /// The end of a statement that has no special sign after its first word but the one that ends it.
    #[inline(always)]
    fn plain_statement_end(&self, word_end: usize) -> Option<usize> {
        let special = self.next_special(word_end)?;
        match (self.syntax.blocks, self.text[special - 1], self.text[special]) {
            (false, b'!'..=b'~', b'\n') => Some(special),
            (true, _, b';') if self.syntax.ends_at_semicolon => Some(special + 1),
            _ => None,
        }
    }

    /// Skips lines for the splitter while each is one plain instruction, or a label, directive or
    /// comment that `is_wanted` rejects. `is_wanted` gets the name of a label or a directive, and
    /// the text of a comment. It is asked about an instruction, without a text, only after a label.
    pub fn skip_code(&mut self, mut is_wanted: impl FnMut(RawKind, &'t [u8]) -> bool) {
        let text = self.text;
        while let Some(&[b'\n', first, second]) = text[self.at..].first_chunk() {
            let start = self.at + 1;
            let code_end = match [first, second] {
                [b'\t', b'a'..=b'z'] => self.plain_end(start + 1),
                [b'\t', b'.'] => {
                    let end = ascii_word_end(text, start + 1);
                    let is_whole = text.get(end).is_some_and(u8::is_ascii);
                    (is_whole && !is_wanted(RawKind::Directive, &text[start + 1..end]))
                        .then(|| self.plain_end(end))
                        .flatten()
                }
                [b'.', _] => {
                    let end = ascii_word_end(text, start);
                    let is_label = text.get(end) == Some(&b':');
                    if !is_label || is_wanted(RawKind::Label, &text[start..end]) {
                        return;
                    }
                    match text[end + 1..] {
                        [b' ', b'a'..=b'z', ..] if !is_wanted(RawKind::Instruction, b"") => {
                            self.plain_end(end + 2)
                        }
                        _ => Some(end + 1),
                    }
                }
                [b'\t', _] => Some(start + 1),
                _ => Some(start),
            };
            let Some(mut end) = code_end else { return };
            if text.get(end) != Some(&b'\n') {
                let comment = spaces_end(text, end);
                if !self.is_last_comment(comment) {
                    return;
                }
                end = line_end(text, comment);
                if end == text.len() || is_wanted(RawKind::Comment, &text[comment..end]) {
                    return;
                }
            }
            (self.at, self.line) = (end, self.line + 1);
        }
    }

    /// The first byte that may end the statement, if nothing before it is out of the ordinary.
    #[inline(always)]
    fn plain_end(&self, mut at: usize) -> Option<usize> {
        loop {
            let found = self.syntax.not_plain.find(self.text, at)?;
            match self.text[found - 1..] {
                // After a blank, it may be a keyword such as `.req`.
                [before, b'.', after, ..] if before > b' ' || !after.is_ascii_lowercase() => {
                    at = found + 1;
                }
                _ => return Some(found),
            }
        }
    }

    fn is_last_comment(&self, start: usize) -> bool {
        let (text, syntax) = (self.text, self.syntax);
        text[..start].last().is_none_or(|before| matches!(before, b' ' | b'\t' | b'\n'))
            && text.get(start).is_some_and(|&first| !syntax.is(first, byte::WORD))
            && !text[start..].starts_with(b"/*")
            && self.starts(start, &syntax.comments).is_some()
            && self.starts(start, &syntax.separators).is_none()
    }
}
