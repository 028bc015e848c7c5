//! Gives each instruction of a function the one spelling of all those that do just the same.

use crate::Keep;
use crate::ir::StatementKind;
use crate::rules::Dialect;
use crate::syntax::{Fragment, Source, parse};

/// The result has the same statements on the same lines, so a plan for one holds for the other.
pub fn respelled<'t>(dialect: &Dialect, fragment: &Fragment, text: Source<'t>) -> Source<'t> {
    if dialect.effects.spellings.is_empty() {
        return text;
    }
    let (mut new, mut done) = (Vec::with_capacity(text.len()), 0);
    for statement in &parse(dialect, Keep::default(), fragment, &text).statements {
        let range = statement.source.range();
        let own = str::from_utf8(&text[range.clone()]).ok().filter(|own| !own.contains('\n'));
        if let Some(own) = own.filter(|_| statement.kind == StatementKind::Instruction) {
            new.extend_from_slice(&text[done..range.start]);
            new.extend(dialect.effects.respelled(own, dialect.syntax.guard).bytes());
            done = range.end;
        }
    }
    new.extend_from_slice(&text[done..]);
    Source::new(new)
}
