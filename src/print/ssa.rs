//! Writes a fragment in single-assignment form under its canonical names.

use super::{Entity, EntityId, EntityKind, Mention, Printed};
use crate::ids::Id;
use crate::ir::{Span, StatementId, StatementKind};
use crate::naming::ssa::{Local, LocalKind, Locals};
use crate::syntax::ssa::{Body, Class, Parser, Statement};
use crate::syntax::{Fragment, FragmentKind};
use xxhash_rust::xxh3::xxh3_64;

pub fn print_ssa(
    parser: Parser,
    body: &Body,
    locals: &Locals,
    fragment: &Fragment,
    with_mentions: bool,
) -> Printed {
    let is_function = fragment.kind == FragmentKind::Function;
    let location = locals.symbols.location(fragment);
    let mut out = Printed::default();
    let mut is_inside = false;
    for (index, statement) in body.statements.iter_enumerated() {
        let head = body.head(statement);
        let directive = parser.dialect.directives.get(head);
        is_inside &= !directive.function_end;
        let kind = match statement.kind {
            StatementKind::Instruction
                if !is_inside || statement.is_annotation || statement.is_optional =>
            {
                StatementKind::Directive
            }
            kind => kind,
        };
        let is_deeper =
            statement.is_annotation || is_inside && parser.ssa.continuations.matches(head);
        let depth = usize::from(is_inside && kind != StatementKind::Label) + usize::from(is_deeper);
        is_inside |= is_function && directive.function_start;
        if !is_needless_label(statement, locals) {
            out.text.resize(out.text.len() + depth, b'\t');
            out.statement(body, locals, (index, statement), kind, location, with_mentions);
        }
    }
    if with_mentions && locals.scope.fallback.is_none() {
        let entity = |local| entity(parser, body, locals, local);
        out.entities.extend(locals.scope.locals.iter().map(entity));
    }
    out
}

/// The entity of a local. A name given by an annotation, such as `OpName`, shows in the canonical
/// text, so it is part of the kind: only values with the same given name can be matched. A value
/// that is a mere number is spelled with that name too, so that the diff shows the difference.
fn entity(parser: Parser, body: &Body, locals: &Locals, local: &Local) -> Entity {
    let statement = &body.statements[local.statement];
    let (mut spelling, source_line) = (local.spelling.to_vec(), statement.line);
    let kind = match local.kind {
        LocalKind::Parameter(_) | LocalKind::Value => {
            let given = locals.globals.given_word(parser, body, statement);
            if !given.is_empty() && spelling.iter().all(u8::is_ascii_digit) {
                spelling = [&given, &b"_"[..], &spelling].concat();
            }
            EntityKind::Value(xxh3_64(&given))
        }
        LocalKind::Block => EntityKind::Label,
        LocalKind::Entry => EntityKind::Entry,
    };
    Entity { spelling: spelling.into(), kind, source_line, ..Entity::default() }
}

/// Whether `statement` is the label line of the entry block. That line is optional in the input, so
/// it is always left out.
fn is_needless_label(statement: &Statement, locals: &Locals) -> bool {
    let local =
        statement.result.and_then(|result| Some(&locals.scope.locals[locals.of_token[result]?]));
    statement.tokens.len() == 2 && local.is_some_and(|local| local.kind == LocalKind::Entry)
}

impl Printed {
    fn statement(
        &mut self,
        body: &Body,
        locals: &Locals,
        (index, statement): (StatementId, &Statement),
        kind: StatementKind,
        location: Option<&[u8]>,
        with_mentions: bool,
    ) {
        let mut source_line = statement.line;
        for (at, token) in statement.tokens.zip(&body.tokens) {
            let mut token = *token;
            token.is_spaced &= at > statement.tokens.start;
            if let Some(local) = locals.of_token[at] {
                let (name, mark) = locals.name(local, index);
                token.write(name, &mut self.text);
                let start = self.text.len() - name.len();
                self.text.extend_from_slice(if Some(at) == statement.result { b"" } else { mark });
                if with_mentions {
                    let span = Span::new(start, self.text.len());
                    self.mentions.push(Mention {
                        span,
                        entity: EntityId::from(local.index()),
                        view: None,
                        lane_offset: None,
                        is_written: Some(at) == statement.result,
                    });
                }
            } else if let Some(location) = location.filter(|_| token.class == Class::String) {
                token.write(location, &mut self.text);
            } else if token.text.contains(&b'\n') {
                let mut lines = token.text.split(|&byte| byte == b'\n');
                token.write(lines.next().unwrap_or_default(), &mut self.text);
                for line in lines {
                    self.end_line(kind, self.text.len(), source_line);
                    self.text.extend_from_slice(line);
                    source_line += 1;
                }
            } else {
                token.write(locals.outer_name(&token).unwrap_or(token.text), &mut self.text);
            }
        }
        self.end_line(kind, self.text.len(), source_line);
    }
}
