//! Splitting a syntax in single-assignment form. Outside functions each statement is a piece, so
//! that definitions can be sorted and dropped one by one.

use super::{Cutter, MAX_STATEMENT_BYTES, Mark, PieceKind, Split, WINDOW_BYTES};
use crate::options::Keep;
use crate::rules::Dialect;
use crate::rules::ssa::Ssa;
use crate::syntax::ssa::{Body, Class, Outline, Parser, statement_end};
use crate::{Input, Result, damage};

struct State<'d> {
    cutter: Cutter<'d>,
    parser: Parser<'d>,
    is_in_function: bool,
    /// The last piece has only comments, which a function takes for its own.
    has_comments: bool,
}

pub fn split(dialect: &Dialect, ssa: &Ssa, keep: Keep, input: &Input) -> Result<Split> {
    let mut state = State {
        cutter: Cutter::new(dialect, keep, input),
        parser: Parser { dialect, ssa, keep, outline: &Outline::default() },
        is_in_function: false,
        has_comments: false,
    };
    let (mut base, mut line, mut window_bytes) = (0, 1, WINDOW_BYTES);
    while base < input.len() {
        let text = input.read(base..base + window_bytes)?;
        let is_last = base + text.len() as u64 == input.len();
        if let Some(reason) = damage::in_lines(&text, line) {
            return Ok(Split::Refused(reason));
        }
        let mut at = 0;
        while at < text.len() {
            let (end, lines) = match statement_end(ssa, &text, at) {
                Some((end, lines)) if end < text.len() || is_last => (end, lines),
                None if is_last => {
                    return Ok(Split::Refused(format!("a string on line {line} does not end")));
                }
                _ => break,
            };
            if let Some(fault) = state.step(text[at..end].trim_ascii(), base + at as u64, line) {
                return Ok(Split::Refused(format!("line {line} {fault}")));
            }
            (at, line) = (end, line + lines);
        }
        if at == 0 && window_bytes >= MAX_STATEMENT_BYTES {
            return Ok(Split::too_long(line));
        }
        window_bytes = if at == 0 { window_bytes * 4 } else { WINDOW_BYTES };
        base += at as u64;
        state.cutter.layout.lines = line - u32::from(text.ends_with(b"\n"));
    }
    state.cutter.last().range.end = input.len();
    Ok(Split::Pieces(state.cutter.layout.into()))
}

impl State<'_> {
    /// Gives what is wrong with the line, if the file cannot be read for it.
    fn step(&mut self, text: &[u8], offset: u64, line: u32) -> Option<&'static str> {
        let Parser { dialect, ssa, keep, .. } = self.parser;
        let first = *text.first()?;
        if self.is_in_function {
            let word = text.split(|&byte| byte.is_ascii_whitespace() || byte == ssa.comment).next();
            self.is_in_function = !dialect.directives.get(word.unwrap_or(text)).function_end;
            self.note_strings(text);
            return None;
        }
        let mark = Mark { offset, line, context: self.cutter.context.clone() };
        if first == ssa.comment {
            if self.parser.keeps_comment(text) && !std::mem::replace(&mut self.has_comments, true) {
                self.cutter.cut(mark, PieceKind::Other, b"");
            }
            return None;
        }
        let mut body = Body::default();
        let statement = self.parser.add(&mut body, text, line, false);
        let statement = statement.or(body.statements.first().copied())?;
        if let Some(fault) = body.fault_outside(ssa, &statement) {
            return Some(fault);
        }
        let (head, result) = (body.head(&statement), body.result(&statement));
        let optional = ssa.optional(text);
        // A string in a distinct node only describes it, as the name of an alias scope does.
        if optional.is_none() && !ssa.distinct.matches(head) {
            self.note_strings(text);
        }
        // An annotation may give a name, even if it is not kept.
        let is_dropped = optional.is_some_and(|kind| !keep.has(kind)) && !ssa.names.matches(head);
        let kind = match result {
            _ if is_dropped => PieceKind::Dropped,
            _ if dialect.directives.get(head).function_start => PieceKind::Function,
            Some(name) if ssa.symbol_sigils.first() == Some(&name.sigil) => PieceKind::Data,
            _ if ssa.declarations.matches(head) => PieceKind::Declaration,
            _ => PieceKind::Other,
        };
        let subject = body.subject(&statement);
        let name = subject.filter(|name| name.class == Class::Symbol && kind != PieceKind::Other);
        let name = name.filter(|_| !is_dropped).map_or(&b""[..], |name| name.text);
        let Outline { defined, dropped, .. } = &mut self.cutter.layout.outline;
        let names = if is_dropped { dropped } else { defined };
        names.extend(result.map(|name| name.key));
        let takes_comments =
            keep.comments && matches!(kind, PieceKind::Function | PieceKind::Declaration);
        if std::mem::take(&mut self.has_comments) && takes_comments {
            let last = self.cutter.last();
            (last.kind, last.name) = (kind, name.into());
        } else if !is_dropped || self.cutter.last().kind != PieceKind::Dropped {
            self.cutter.cut(mark, kind, name);
        }
        let is_placed =
            kind == PieceKind::Data && body.tokens.iter().any(|token| token.is_among(&ssa.placed));
        let last = self.cutter.last();
        (last.declared, last.closed) = (true, !is_placed);
        let ends_at_once =
            body.tokens.last().is_some_and(|last| dialect.directives.get(last.text).function_end);
        self.is_in_function = kind == PieceKind::Function && !ends_at_once;
        None
    }

    fn note_strings(&mut self, statement: &[u8]) {
        if !self.parser.ssa.symbol_sigils.is_empty() {
            self.cutter.layout.outline.quoted.add(self.parser.ssa, statement);
        }
    }
}
