//! Finds where statements, labels and comments start and end, without looking inside them.

mod operands;
mod plain;
mod words;

use crate::bytes::{line_end, spaces_end};
use crate::rules::Dialect;
use crate::rules::dialect::{Syntax, byte};
use memchr::{memchr_iter, memmem};
pub use words::{
    NO_BREAK_SPACE, blank_length, character_end, comment_starts, string_end, word_end,
};
use words::{closed_string_end, has_prefix};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum RawKind {
    Label,
    Instruction,
    Directive,
    /// `name = value`.
    Assignment,
    Comment,
    Open,
    Close,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Raw {
    pub kind: RawKind,
    pub start: usize,
    /// The end of the first word; for a label, of its name.
    pub word_end: usize,
    pub end: usize,
    pub line: u32,
    /// Where to cut so that this statement comes first, with its indentation.
    pub cut: usize,
}

pub struct Scanner<'t> {
    text: &'t [u8],
    dialect: &'t Dialect,
    pub syntax: &'t Syntax,
    pub at: usize,
    pub line: u32,
    /// Where the current line starts, if nothing has been found on it yet.
    fresh_line: Option<usize>,
    /// The scan hit the end of the text inside a statement or a comment, so the last result may be
    /// incomplete.
    pub ran_out: bool,
    /// The first line on which a directive's string is not closed. Assemblers read on, and take
    /// what looks like comments and indentation for its content.
    pub open_string: Option<u32>,
}

impl<'t> Scanner<'t> {
    pub fn new(dialect: &'t Dialect, text: &'t [u8], line: u32) -> Self {
        let syntax = &dialect.syntax;
        Scanner {
            text,
            dialect,
            syntax,
            at: 0,
            line,
            fresh_line: Some(0),
            ran_out: false,
            open_string: None,
        }
    }

    /// Moves to the next line, and gives its start, if nothing more is on this one.
    fn fresh_line(&mut self) -> Option<usize> {
        if self.text.get(self.at) == Some(&b'\n') {
            (self.at, self.line) = (self.at + 1, self.line + 1);
            self.fresh_line = Some(self.at);
        }
        self.fresh_line.filter(|&start| start == self.at)
    }

    /// Goes on after the line that ends at `end`, whatever is left of it.
    pub fn skip_line(&mut self, end: usize) {
        self.at = end;
        self.fresh_line();
    }

    fn skip_blanks(&self, mut at: usize) -> usize {
        while let length @ 1.. = blank_length(self.syntax, self.text, at) {
            // Compilers align their comments with long runs of blanks.
            at = spaces_end(self.text, at + length);
        }
        at
    }

    fn trim_end(&self, start: usize, mut end: usize) -> usize {
        loop {
            match &self.text[start..end] {
                [.., last] if *last == b'\n' || self.syntax.is(*last, byte::SPACE) => end -= 1,
                [.., 0xC2, 0xA0] => end -= 2,
                _ => return end,
            }
        }
    }

    fn starts(&self, at: usize, signs: &[String]) -> Option<usize> {
        let rest = &self.text[at..];
        signs.iter().map(String::as_bytes).find(|sign| has_prefix(rest, sign)).map(<[u8]>::len)
    }

    /// The end of a block comment that starts at `at`. One that never ends is no comment.
    fn block_comment(&mut self, at: usize) -> Option<usize> {
        if !self.text[at..].starts_with(b"/*") || self.ran_out {
            return None;
        }
        let Some(length) = memmem::find(&self.text[at + 2..], b"*/") else {
            self.ran_out = true;
            return None;
        };
        let end = at + length + 4;
        self.line += memchr_iter(b'\n', &self.text[at..end]).count() as u32;
        Some(end)
    }

    /// The colon of a label that takes up its whole line. A demangled name can hold any character,
    /// so it is recognised only by that final colon.
    fn whole_line_label(&self, start: usize) -> Option<usize> {
        let line = &self.text[start..line_end(self.text, start)];
        let is_comment = |at: usize| {
            self.syntax.is(line[at - 1], byte::SPACE)
                && self.starts(start + at, &self.syntax.comments).is_some()
        };
        let code_end = (1..line.len()).find(|&at| is_comment(at)).unwrap_or(line.len());
        let colon = self.trim_end(start, start + code_end).checked_sub(1)?;
        let name = self.text.get(start..colon)?;
        let is_several = name.contains(&b';') && !name.contains(&b'<');
        (self.text[colon] == b':' && !name.is_empty() && !is_several).then_some(colon)
    }

    /// The end of a statement that stops at the end of its line.
    fn end_of_line_statement(&mut self, start: usize, word_end: usize) -> usize {
        let (word, mut at) = (&self.text[start..word_end], word_end);
        let is_directive = word[0] == b'.';
        // A comment sign glued into a name, as in `{lambda()#1}`, is kept, but the assembler may
        // take it for a comment. So no separator or block comment is recognised after it.
        let mut may_be_comment = false;
        while let Some(found) = self.next_special(at) {
            at = match self.text[found] {
                b'\n' => return found,
                b'"' => closed_string_end(self.syntax, self.text, found).unwrap_or_else(|end| {
                    if is_directive && end < self.text.len() {
                        self.open_string.get_or_insert(self.line);
                    }
                    end
                }),
                b'\'' => character_end(self.syntax, self.text, found),
                _ if self.starts(found, &self.syntax.comments).is_some()
                    && !(is_directive && self.dialect.directives.get(word).is_uncommented) =>
                {
                    if comment_starts(self.syntax, self.text, found) {
                        return found;
                    }
                    may_be_comment = true;
                    found + 1
                }
                _ if may_be_comment => found + 1,
                _ if self.starts(found, &self.syntax.separators).is_some() => return found,
                _ => {
                    let line = self.line;
                    let end = self.block_comment(found);
                    // A block comment that ends the line is no part of the statement.
                    let next = end.map(|end| self.text.get(self.skip_blanks(end)));
                    if matches!(next, Some(None | Some(b'\n'))) {
                        self.line = line;
                        return found;
                    }
                    end.unwrap_or(found + 1)
                }
            };
        }
        self.text.len()
    }

    /// The end of a statement in a syntax of blocks, separator included.
    fn end_of_block_statement(&mut self, start: usize, mut at: usize) -> usize {
        let is_directive = self.text[start] == b'.';
        if is_directive && self.dialect.directives.get(&self.text[start..at]).one_line {
            return self.end_of_operands(at);
        }
        let (mut depth, mut has_initializer): (u32, bool) = (0, false);
        while let Some(found) = self.next_special(at) {
            at = found + 1;
            let special = self.text[found];
            match special {
                b'"' => at = string_end(self.syntax, self.text, found),
                b'=' => has_initializer = true,
                b'{' if is_directive && depth == 0 && !has_initializer => return found,
                b'}' if depth == 0 => return found,
                b'{' | b'(' => depth += 1,
                b'}' | b')' => depth = depth.saturating_sub(1),
                b'\n' if is_directive && depth == 0 && self.directive_ends(found) => return found,
                b'\n' => self.line += 1,
                _ if comment_starts(self.syntax, self.text, found) => {
                    at = line_end(self.text, found)
                }
                _ => match self.starts(found, &self.syntax.separators) {
                    Some(length) => return found + length,
                    None => at = self.block_comment(found).unwrap_or(at),
                },
            }
        }
        self.ran_out = true;
        self.text.len()
    }

    /// Old compilers leave the separator out, so a directive on the next line ends one too.
    fn directive_ends(&mut self, newline: usize) -> bool {
        let next = self.skip_blanks(newline + 1);
        self.ran_out |= next == self.text.len();
        self.text.get(next) == Some(&b'.')
            && !matches!(self.text[..newline].trim_ascii_end(), [.., b',' | b'='])
    }

    #[inline(always)]
    fn next_special(&self, from: usize) -> Option<usize> {
        self.syntax.specials.find(self.text, from)
    }

    /// The kind, the end of the first word, and where scanning goes on.
    fn classify(&mut self, start: usize, fresh_line: Option<usize>) -> (RawKind, usize, usize) {
        let (text, syntax) = (self.text, self.syntax);
        let first = text[start];
        if !syntax.is(first, byte::WORD) {
            if let Some(end) = self.block_comment(start) {
                return (RawKind::Comment, start, end);
            }
            if self.starts(start, &syntax.comments).is_some()
                || fresh_line.is_some() && self.starts(start, &syntax.line_comments).is_some()
            {
                return (RawKind::Comment, start, line_end(self.text, start));
            }
            match first {
                b'{' if syntax.blocks => return (RawKind::Open, start + 1, start + 1),
                b'}' if syntax.blocks => return (RawKind::Close, start + 1, start + 1),
                _ => {}
            }
        }
        let word_end = match first {
            b'"' => string_end(syntax, text, start),
            _ => word_end(syntax, text, start + 1),
        };
        let next = self.skip_blanks(word_end);
        if text.get(next) == Some(&b':') && text.get(next + 1) != Some(&b':') {
            return (RawKind::Label, word_end, next + 1);
        }
        let kind = if first == b'.' { RawKind::Directive } else { RawKind::Instruction };
        if syntax.blocks {
            return (kind, word_end, self.end_of_block_statement(start, word_end));
        }
        let may_be_demangled = || matches!(text.get(word_end), Some(b'(' | b'<' | b':'));
        if fresh_line.is_some_and(|line| line == start || may_be_demangled())
            && let Some(colon) = self.whole_line_label(start)
        {
            return (RawKind::Label, colon, colon + 1);
        }
        let is_assignment = text.get(next) == Some(&b'=');
        let kind = if is_assignment { RawKind::Assignment } else { kind };
        (kind, word_end, self.end_of_line_statement(start, word_end))
    }

    /// The next statement, whatever it looks like.
    #[inline(never)]
    pub(crate) fn any_statement(&mut self) -> Option<Raw> {
        loop {
            self.at = self.skip_blanks(self.at);
            let first = *self.text.get(self.at)?;
            if first == b'\n' {
                self.fresh_line();
            } else if self.syntax.is(first, byte::SPECIAL)
                && let Some(length) = self.starts(self.at, &self.syntax.separators)
            {
                self.at += length;
            } else {
                break;
            }
        }
        let (start, line, fresh_line) = (self.at, self.line, self.fresh_line.take());
        let (kind, word_end, resume) = self.classify(start, fresh_line);
        self.at = resume;
        let mut end = self.trim_end(word_end, resume);
        // A trailing blank after `'` is a character constant, and must not be trimmed.
        end += usize::from(
            end < resume
                && matches!(self.text[end - 1..], [b'\'', b' ' | b'\t', ..])
                && kind != RawKind::Comment,
        );
        Some(Raw { kind, start, word_end, end, line, cut: fresh_line.unwrap_or(start) })
    }
}

impl Iterator for Scanner<'_> {
    type Item = Raw;

    #[inline(always)]
    fn next(&mut self) -> Option<Raw> {
        if let Some(raw) = self.plain_statement() {
            return Some(raw);
        }
        // Field by field, so that the compiler keeps a plain statement in registers.
        let Raw { kind, start, word_end, end, line, cut } = self.any_statement()?;
        Some(Raw { kind, start, word_end, end, line, cut })
    }
}
