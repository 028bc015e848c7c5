//! Splitting a syntax in single-assignment form. Outside functions, each statement is a fragment,
//! so that definitions can be sorted and dropped one by one.

use super::{Builder, FragmentKind, MAX_STATEMENT_BYTES, Mark, Split, WINDOW_BYTES};
use crate::input::damage;
use crate::ir::Refusal;
use crate::options::Keep;
use crate::rules::Dialect;
use crate::rules::ssa::Ssa;
use crate::syntax::ssa::{Body, Class, Outline, Parser, statement_end};
use crate::{Input, Result};

struct State<'d> {
    builder: Builder<'d>,
    parser: Parser<'d>,
    is_in_function: bool,
    /// The last fragment has only comments, which a function takes for its own.
    has_comments: bool,
}

pub fn split(dialect: &Dialect, ssa: &Ssa, keep: Keep, input: &Input) -> Result<Split> {
    let mut state = State {
        builder: Builder::new(dialect, keep, input, None),
        parser: Parser { dialect, ssa, keep, outline: &Outline::default() },
        is_in_function: false,
        has_comments: false,
    };
    let (mut base, mut line, mut window_bytes) = (0, 1, WINDOW_BYTES);
    while base < input.len() {
        let text = input.read(base..base + window_bytes)?;
        let is_last = base + text.len() as u64 == input.len();
        if let Some(reason) = damage::in_lines(&text, line) {
            return Ok(Err(reason.into()));
        }
        let mut at = 0;
        while at < text.len() {
            let (end, lines) = match statement_end(ssa, &text, at) {
                Some((end, lines)) if end < text.len() || is_last => (end, lines),
                None if is_last => {
                    return Ok(Err(Refusal::StringNeverEnds(line)));
                }
                _ => break,
            };
            if let Some(fault) = state.take(text[at..end].trim_ascii(), base + at as u64, line) {
                return Ok(Err(fault));
            }
            (at, line) = (end, line + lines);
        }
        if at == 0 && window_bytes >= MAX_STATEMENT_BYTES {
            return Ok(Err(Refusal::LineTooLong { line, limit: MAX_STATEMENT_BYTES }));
        }
        window_bytes = if at == 0 { window_bytes * 4 } else { WINDOW_BYTES };
        base += at as u64;
        state.builder.layout.lines = line - u32::from(text.ends_with(b"\n"));
    }
    state.builder.last().range.end = input.len();
    Ok(Ok(state.builder.layout))
}

impl State<'_> {
    /// Adds one statement to the layout. Gives a refusal if it shows that the file cannot be split.
    fn take(&mut self, text: &[u8], offset: u64, line: u32) -> Option<Refusal> {
        let Parser { dialect, ssa, keep, .. } = self.parser;
        let first = *text.first()?;
        if self.is_in_function {
            let word = text.split(|&byte| byte.is_ascii_whitespace() || byte == ssa.comment).next();
            self.is_in_function = !dialect.directives.get(word.unwrap_or(text)).function_end;
            self.note_strings(text);
            return None;
        }
        let mark = Mark { offset, line, context: self.builder.context.clone() };
        if first == ssa.comment {
            if self.parser.keeps_comment(text) && !std::mem::replace(&mut self.has_comments, true) {
                self.builder.cut(mark, FragmentKind::Other, b"");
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
            _ if is_dropped => FragmentKind::Dropped,
            _ if dialect.directives.get(head).function_start => FragmentKind::Function,
            Some(name) if ssa.symbol_sigils.first() == Some(&name.sigil) => FragmentKind::Data,
            _ if ssa.declarations.matches(head) => FragmentKind::Declaration,
            _ => FragmentKind::Other,
        };
        let subject = body.subject(&statement);
        let name =
            subject.filter(|name| name.class == Class::Symbol && kind != FragmentKind::Other);
        let name = name.filter(|_| !is_dropped).map_or(&b""[..], |name| name.text);
        let Outline { defined, dropped, .. } = &mut self.builder.layout.outline;
        let names = if is_dropped { dropped } else { defined };
        names.extend(result.map(|name| name.key));
        let takes_comments =
            keep.comments && matches!(kind, FragmentKind::Function | FragmentKind::Declaration);
        if std::mem::take(&mut self.has_comments) && takes_comments {
            let last = self.builder.last();
            (last.kind, last.name) = (kind, name.into());
        } else if !is_dropped || self.builder.last().kind != FragmentKind::Dropped {
            self.builder.cut(mark, kind, name);
        }
        let is_placed = kind == FragmentKind::Data
            && body.tokens.iter().any(|token| token.is_among(&ssa.placed));
        let last = self.builder.last();
        (last.declared, last.closed) = (true, !is_placed);
        let ends_at_once =
            body.tokens.last().is_some_and(|last| dialect.directives.get(last.text).function_end);
        self.is_in_function = kind == FragmentKind::Function && !ends_at_once;
        None
    }

    fn note_strings(&mut self, statement: &[u8]) {
        if !self.parser.ssa.symbol_sigils.is_empty() {
            self.builder.layout.outline.quoted.add(self.parser.ssa, statement);
        }
    }
}
