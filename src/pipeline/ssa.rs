//! The passes of the filter, for a syntax in single-assignment form.

use super::report::Findings;
use super::rewrite::rewritten;
use super::survey::Survey;
use super::workers::Workers;
use super::{Detail, Module};
use crate::ir::{Refusal, StatementKind};
use crate::naming::ssa::{Globals, GlobalsBuilder, Locals, facts};
use crate::print::{Printed, explain, print_ssa};
use crate::rules::Dialect;
use crate::rules::ssa::Ssa;
use crate::syntax::ssa::{Outline, Parser};
use crate::syntax::{Fragment, FragmentKind, Layout};
use crate::{Options, Result};

/// The inner error is the reason why the text must stay as written.
pub fn survey(
    (dialect, ssa): (&Dialect, &Ssa),
    options: &Options,
    workers: &Workers,
    layout: &mut Layout,
) -> Result<std::result::Result<Survey, Refusal>> {
    let outline: Outline = std::mem::take(&mut layout.outline);
    let parser = Parser { dialect, ssa, keep: options.keep, outline: &outline };
    let fragments = &layout.fragments;
    let mut builder = GlobalsBuilder::default();
    workers.each(
        layout.some(&layout.kept()),
        |_, fragment, text| facts(parser, fragment, &rewritten(dialect, text)),
        |id, facts| {
            builder.add(parser, id, fragments[id].kind, facts);
            Ok(())
        },
    )?;
    let finished = builder.finish(parser, options, &mut layout.fragments);
    layout.outline = outline;
    let is_ordered = |fragment: &Fragment| fragment.kind == FragmentKind::Data && !fragment.closed;
    Ok(finished.map(|(globals, symbols)| Survey {
        symbols,
        callees: Default::default(),
        is_ordered: layout.fragments.iter().map(is_ordered).collect(),
        runs_into: Default::default(),
        stands_alone: layout
            .fragments
            .iter()
            .map(|fragment| fragment.kind != FragmentKind::Other)
            .collect(),
        globals: Some(globals),
    }))
}

pub fn canonical(
    module: &Module,
    (ssa, globals): (&Ssa, &Globals),
    fragment: &Fragment,
    source: &[u8],
    detail: Detail,
) -> (Printed, Findings) {
    let Module { dialect, options, .. } = *module;
    let parser = Parser { dialect, ssa, keep: options.keep, outline: &module.layout.outline };
    let text = rewritten(dialect, source);
    let mut body = globals.parse(parser, &text, fragment.line);
    body.sort_incoming(parser);
    let function = (fragment.kind == FragmentKind::Function).then_some(&*fragment.name);
    let locals = Locals::new(parser, globals, &module.survey.symbols, &body, function);
    let mut printed = print_ssa(parser, &body, &locals, fragment, detail == Detail::Entities);
    if options.explain {
        explain(&mut printed, source, fragment.line, dialect.syntax.comment_sign());
    }
    let instructions =
        printed.lines.iter().filter(|line| line.kind == StatementKind::Instruction).count();
    (
        printed,
        Findings {
            shortfalls: Vec::new(),
            instructions: instructions as u64,
            unknown: Vec::new(),
            fallback: locals.scope.fallback,
        },
    )
}
