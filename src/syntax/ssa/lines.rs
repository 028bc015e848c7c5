//! Lines and statements. The assemblers do not care where a line ends, but compilers write one
//! statement to a line, and only such a line can be dropped or moved as a whole.

use super::strings::string_end;
use super::{Body, Class, Statement, Token};
use crate::ids::Id;
use crate::ir::{Refusal, StatementKind};
use crate::rules::ssa::Ssa;

/// Where the statement at `start` ends, past its newline, and how many newlines it has. A string
/// may run over several lines; `None` if one does not end.
pub fn statement_end(ssa: &Ssa, text: &[u8], start: usize) -> Option<(usize, u32)> {
    let (mut at, mut lines) = (start, 0);
    while let Some(found) = memchr::memchr3(b'\n', b'"', ssa.comment, &text[at..]) {
        at += found;
        if text[at] != b'"' {
            let Some(length) = memchr::memchr(b'\n', &text[at..]) else { break };
            return Some((at + length + 1, lines + 1));
        }
        let end = string_end(ssa, text, at)?;
        lines += memchr::memchr_iter(b'\n', &text[at..end]).count() as u32;
        at = end;
    }
    Some((text.len(), lines))
}

/// Whether the line is `word(operands)` and no more, as most lines of debug information are. That
/// spares lexing it only to see that it does not run on.
pub fn is_one_record(ssa: &Ssa, line: &[u8]) -> bool {
    let mut depth: usize = 0;
    let mut is_last = |at: usize| {
        depth = if line[at] == b'(' { depth + 1 } else { depth.saturating_sub(1) };
        depth == 0
    };
    let Some(open) = memchr::memchr(b'(', line) else { return false };
    !line[..open].iter().any(u8::is_ascii_whitespace)
        && memchr::memchr2(b'"', ssa.comment, line).is_none()
        && memchr::memchr2_iter(b'(', b')', line).find(|&at| is_last(at)) == Some(line.len() - 1)
}

impl Body<'_> {
    /// Why the line of `statement`, which stands outside functions, cannot be taken by itself.
    pub fn fault_outside(&self, ssa: &Ssa, statement: &Statement) -> Option<Refusal> {
        if ssa.statements.is_empty() {
            return None;
        }
        let tokens = self.all(statement);
        let is_value = self.result(statement).is_some_and(|name| name.class == Class::Value);
        if self.statements.raw[0].kind == StatementKind::Label
            || is_value && !ssa.outer_results.matches(self.head(statement))
        {
            Some(Refusal::CodeOutsideFunction(statement.line))
        } else if own_equals(tokens).is_none() && !starts_statement(ssa, &tokens[0]) {
            Some(Refusal::NoStatement(statement.line))
        } else {
            self.runs_on(ssa, statement).then_some(Refusal::SeveralStatements(statement.line))
        }
    }

    /// Whether another statement follows on the line of `statement`.
    pub fn runs_on(&self, ssa: &Ssa, statement: &Statement) -> bool {
        let tokens = self.all(statement);
        let head = statement.head.index() - statement.tokens.start.index();
        let head = own_equals(tokens).map_or(head, |at| head.max(at + 1));
        let mut depth: u32 = 0;
        let starts_another = |pair: &[Token]| {
            match (pair[0].class, pair[0].text) {
                (Class::Punct, b"(" | b"[" | b"{") => depth += 1,
                (Class::Punct, b")" | b"]" | b"}") => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0 && (is_definition(pair) || starts_statement(ssa, &pair[1]))
        };
        !ssa.statements.is_empty()
            && tokens.get(head..).unwrap_or_default().windows(2).any(starts_another)
    }
}

/// Where the `=` stands, in a statement that defines something.
fn own_equals(tokens: &[Token]) -> Option<usize> {
    tokens.windows(2).take(2).position(is_definition).map(|before| before + 1)
}

/// Whether the two tokens are a name and its `=`. The attribute `"key"="value"` defines nothing.
fn is_definition(pair: &[Token]) -> bool {
    pair[1].is(b'=') && pair[0].class != Class::String
}

fn starts_statement(ssa: &Ssa, token: &Token) -> bool {
    token.is_among(&ssa.statements) && !token.is_among(&ssa.keywords)
}
