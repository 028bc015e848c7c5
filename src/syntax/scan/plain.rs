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
        let (line, text, blocks) = (self.fresh_line(), self.text, self.syntax.blocks);
        let start = self.at + 1;
        let kind = match (line, text[self.at..].first_chunk()?) {
            (Some(_), [b'\t', b'a'..=b'z']) => RawKind::Instruction,
            (Some(_), [b'\t', b'.']) if !blocks => RawKind::Directive,
            (Some(_), [b'.', _]) if !self.syntax.is(b':', byte::WORD) => return self.plain_label(),
            (None, [b' ', b'a'..=b'z']) if text[..self.at].ends_with(b":") => RawKind::Instruction,
            _ => return None,
        };
        let word_end = ascii_word_end(text, start);
        let starts_operand = |next: u8| next.is_ascii_graphic() && next != b':' && next != b'=';
        match text[word_end..] {
            [b'\n', ..] => {}
            [b' ', b'\t', next, ..] | [b' ' | b'\t', next, ..] if starts_operand(next) => {}
            [b' ', b' ', ..] if starts_operand(*text.get(spaces_end(text, word_end))?) => {}
            _ => return None,
        }
        let special = self.next_special(word_end)?;
        let end = match (self.syntax.blocks, text[special - 1], text[special]) {
            (false, b'!'..=b'~', b'\n') => special,
            (true, _, b';') if self.syntax.ends_at_semicolon => special + 1,
            _ => return None,
        };
        (self.at, self.fresh_line) = (end, None);
        Some(Raw { kind, start, word_end, end, line: self.line, cut: line.unwrap_or(start) })
    }

    #[inline(always)]
    fn plain_label(&mut self) -> Option<Raw> {
        let (start, word_end) = (self.at, ascii_word_end(self.text, self.at));
        let [b':', b'\n' | b' ', ..] = self.text[word_end..] else { return None };
        (self.at, self.fresh_line) = (word_end + 1, None);
        Some(Raw {
            kind: RawKind::Label,
            start,
            word_end,
            end: self.at,
            line: self.line,
            cut: start,
        })
    }

    /// Skips lines for the splitter while each is one plain instruction, or a label, directive or
    /// comment that `is_wanted` rejects. `is_wanted` gets the name of a label or a directive, and
    /// the text of a comment.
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
                    (is_label && !is_wanted(RawKind::Label, &text[start..end])).then_some(end + 1)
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
