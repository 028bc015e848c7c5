//! Parses a fragment of an embedded document, such as the YAML that describes AMD's kernels.
//!
//! Each line is a statement that keeps its indentation and its text. Only a value that is one word
//! is a token of its own, so that a symbol there gets its canonical name.

use super::Fragment;
use crate::ids::{Id, IdRange};
use crate::ir::{Function, Space, Span, Statement, StatementKind, Token, TokenKind};
use crate::options::Keep;
use crate::rules::Dialect;
use crate::rules::dialect::is_word_byte;
use crate::rules::directives::SectionKind;
use crate::rules::schema::kernels::Document;

pub(super) fn parse<'a>(
    (dialect, rules): (&'a Dialect, &Document),
    keep: Keep,
    fragment: &Fragment,
    text: &'a [u8],
) -> Function<'a> {
    let (mut function, mut start) = (Function::new(dialect, text), 0);
    for (number, whole) in (fragment.line..).zip(text.split_inclusive(|&byte| byte == b'\n')) {
        let (mut line, offset) = (whole.trim_ascii_end(), start);
        start += whole.len();
        let (key, value) = key_and_value(rules, line);
        let is_count = rules.counts.split_whitespace().any(|count| count.as_bytes() == key)
            && value.iter().all(u8::is_ascii_digit);
        if is_count && !keep.counts {
            // The sign that opens an entry stays.
            let opens = line.starts_with(rules.entry.as_bytes());
            line = if opens { &line[..rules.entry.len()] } else { b"" };
        }
        if line.is_empty() {
            continue;
        }
        let has_names = !is_count
            && value.first().is_some_and(|first| !first.is_ascii_digit())
            && value.iter().all(|&byte| is_word_byte(byte));
        let head = if has_names { line[..line.len() - value.len()].trim_ascii_end() } else { line };
        let first = function.tokens.next_key();
        function.tokens.push(Token { text: head, kind: TokenKind::String, space: Space::None });
        let name = Token { text: value, kind: TokenKind::Word, space: Space::Blank };
        function.tokens.extend(has_names.then_some(name));
        function.statements.push(Statement {
            kind: StatementKind::Directive,
            directive: &dialect.directives.none,
            optional: None,
            is_in_exception_table: false,
            section_kind: SectionKind::Records,
            section: 0,
            scope: 0,
            line: number,
            source: Span::new(offset, offset + line.len()),
            tokens: IdRange::new(first, first.plus(1 + usize::from(has_names))),
            head: first,
            inst: None,
            has_names,
            has_labels: false,
        });
    }
    function
}

/// The first word of a line, past the sign that opens an entry, and the rest.
pub(super) fn key_and_value<'t>(rules: &Document, line: &'t [u8]) -> (&'t [u8], &'t [u8]) {
    let line = line.strip_prefix(rules.entry.as_bytes()).unwrap_or(line).trim_ascii();
    let (key, rest) =
        line.split_at(line.iter().take_while(|byte| !byte.is_ascii_whitespace()).count());
    (key, rest.trim_ascii_start())
}
