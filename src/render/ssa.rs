//! Writes a piece in single-assignment form under its canonical names.

use super::{Line, Mention, Origin, Rendered};
use crate::effects::VARIABLE;
use crate::naming::ssa::{Local, Locals, Sort};
use crate::syntax::ssa::{Body, Parser, Statement};
use crate::syntax::{Kind, NONE, Span};
use xxhash_rust::xxh3::xxh3_64;

pub fn render_ssa(
    parser: Parser,
    body: &Body,
    locals: &Locals,
    is_function: bool,
    with_mentions: bool,
) -> Rendered {
    let mut out = Rendered::default();
    let mut is_inside = false;
    for (index, statement) in (0..).zip(&body.statements) {
        let head = body.head(statement);
        let directive = parser.dialect.directives.get(head);
        is_inside &= !directive.function_end;
        let kind = match statement.kind {
            Kind::Instruction if !is_inside || statement.is_annotation || statement.is_optional => {
                Kind::Directive
            }
            kind => kind,
        };
        let is_deeper =
            statement.is_annotation || is_inside && parser.ssa.continuations.matches(head);
        let depth = usize::from(is_inside && kind != Kind::Label) + usize::from(is_deeper);
        is_inside |= is_function && directive.function_start;
        if !is_needless_label(statement, locals) {
            out.text.resize(out.text.len() + depth, b'\t');
            out.statement(body, locals, (index, statement), kind, with_mentions);
        }
    }
    if with_mentions && locals.scope.doubt.is_none() {
        let origin = |local| origin(parser, body, locals, local);
        out.origins.extend(locals.scope.locals.iter().map(origin));
    }
    out
}

/// A name that the module gives to a value counts in the filter's text, so only values with the
/// same one can stand for each other. A mere number is spelled with it, to show why.
fn origin(parser: Parser, body: &Body, locals: &Locals, local: &Local) -> Origin {
    let statement = &body.statements[local.statement as usize];
    let (mut spelling, source_line) = (local.spelling.to_vec(), statement.line);
    let kind = match local.sort {
        Sort::Parameter(_) | Sort::Value => {
            let given = locals.module.given_word(parser, body, statement);
            if !given.is_empty() && spelling.iter().all(u8::is_ascii_digit) {
                spelling = [&given, &b"_"[..], &spelling].concat();
            }
            xxh3_64(&given) << 2
        }
        Sort::Block => 1,
        Sort::Entry => 2,
    };
    Origin { spelling: spelling.into(), kind, source_line, ..Origin::default() }
}

/// The first block need not have a label, so it never has one.
fn is_needless_label(statement: &Statement, locals: &Locals) -> bool {
    let local = locals.of_token.get(statement.result as usize);
    let local = local.and_then(|&local| locals.scope.locals.get(local as usize));
    statement.tokens.range().len() == 2 && local.is_some_and(|local| local.sort == Sort::Entry)
}

impl Rendered {
    fn statement(
        &mut self,
        body: &Body,
        locals: &Locals,
        (index, statement): (u32, &Statement),
        kind: Kind,
        with_mentions: bool,
    ) {
        let mut source_line = statement.line;
        for (at, token) in (statement.tokens.start..).zip(body.all(statement)) {
            let mut token = *token;
            token.is_spaced &= at > statement.tokens.start;
            let local = locals.of_token[at as usize];
            if local != NONE {
                let (name, mark) = locals.name(local, index);
                token.write(name, &mut self.text);
                let start = self.text.len() - name.len();
                self.text.extend_from_slice(if at == statement.result { b"" } else { mark });
                if with_mentions {
                    let span = Span::new(start, self.text.len());
                    self.mentions.push(Mention {
                        span,
                        name: local,
                        view: VARIABLE,
                        lane_offset: 0,
                    });
                }
            } else if token.text.contains(&b'\n') {
                let mut lines = token.text.split(|&byte| byte == b'\n');
                token.write(lines.next().unwrap_or_default(), &mut self.text);
                for line in lines {
                    self.close_line(kind, source_line);
                    self.text.extend_from_slice(line);
                    source_line += 1;
                }
            } else {
                token.write(locals.outer_name(&token).unwrap_or(token.text), &mut self.text);
            }
        }
        self.close_line(kind, source_line);
    }

    fn close_line(&mut self, kind: Kind, source_line: u32) {
        let note = self.text.len() as u32;
        self.text.push(b'\n');
        self.lines.push(Line { end: note + 1, note, source_line, kind });
    }
}
