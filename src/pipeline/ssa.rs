//! The passes of the filter, for a syntax in single-assignment form.

use super::report::Doubts;
use super::survey::Survey;
use super::{File, batches, piece};
use crate::naming::ssa::{Gatherer, Locals, Module, facts};
use crate::render::{Rendered, explain, render_ssa};
use crate::rules::Dialect;
use crate::rules::ssa::Ssa;
use crate::syntax::ssa::{Outline, Parser};
use crate::syntax::{Kind, Layout, Piece, PieceKind};
use crate::{Input, Options, Result};

/// The inner error is the reason why the text must stay as written.
pub fn survey(
    (dialect, ssa): (&Dialect, &Ssa),
    options: &Options,
    input: &Input,
    layout: &mut Layout,
) -> Result<std::result::Result<Survey, String>> {
    let outline: Outline = std::mem::take(&mut layout.outline);
    let parser = Parser { dialect, ssa, keep: options.keep, outline: &outline };
    let pieces = &layout.pieces;
    let mut gatherer = Gatherer::default();
    batches::each_piece(
        input,
        layout.some(&layout.kept()),
        &Default::default(),
        |_, piece, text| facts(parser, piece, &piece::rewritten(dialect, text)),
        |index, facts| {
            gatherer.add(parser, index, pieces[index as usize].kind, facts);
            Ok(())
        },
    )?;
    let finished = gatherer.finish(parser, options, &mut layout.pieces);
    layout.outline = outline;
    let is_ordered = |piece: &Piece| piece.kind == PieceKind::Data && !piece.closed;
    Ok(finished.map(|(module, symbols)| Survey {
        symbols,
        callees: Default::default(),
        is_ordered: layout.pieces.iter().map(is_ordered).collect(),
        runs_into: Default::default(),
        stands_alone: layout.pieces.iter().map(|piece| piece.kind != PieceKind::Other).collect(),
        module: Some(module),
    }))
}

pub fn canonical(
    file: &File,
    (ssa, module): (&Ssa, &Module),
    piece: &Piece,
    source: &[u8],
    with_mentions: bool,
) -> (Rendered, Doubts) {
    let File { dialect, options, .. } = *file;
    let parser = Parser { dialect, ssa, keep: options.keep, outline: &file.layout.outline };
    let text = piece::rewritten(dialect, source);
    let body = module.parse(parser, &text, piece.line);
    let function = (piece.kind == PieceKind::Function).then_some(&*piece.name);
    let locals = Locals::new(parser, module, &file.survey.symbols, &body, function);
    let mut rendered = render_ssa(parser, &body, &locals, function.is_some(), with_mentions);
    if options.explain {
        explain(&mut rendered, source, piece.line, dialect.syntax.comment_sign());
    }
    let instructions = rendered.lines.iter().filter(|line| line.kind == Kind::Instruction).count();
    (rendered, Doubts::all_known(instructions as u64, locals.scope.doubt))
}
