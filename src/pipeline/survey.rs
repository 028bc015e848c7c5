//! The first pass: what each piece must know of the others before it can be named.

use super::memory::{Memories, Memory};
use super::{batches, piece};
use crate::effects::{self, Mnemonics, Target};
use crate::flow::{Callees, Graph, Summary, summarize};
use crate::naming::ssa::Module;
use crate::naming::{Census, Symbols, mentions};
use crate::rules::Dialect;
use crate::rules::convention::{FunctionKey, function_key};
use crate::syntax::{Body, Depth, Layout, Piece, PieceKind, parse_with};
use crate::{Input, Options, Result};

pub struct Survey {
    pub symbols: Symbols,
    pub callees: Callees,
    /// For each piece, whether it means the same wherever it stands.
    pub is_movable: Vec<bool>,
    /// Only for a syntax in single-assignment form.
    pub module: Option<Module>,
}

pub fn survey<'r>(
    dialect: &'r Dialect,
    options: &Options,
    input: &Input,
    layout: &Layout,
    memories: &Memories<'r>,
) -> Result<Survey> {
    let pieces = &layout.pieces;
    let depth = if dialect.convention.is_some() { Depth::Whole } else { Depth::Names };
    let mut census = Census::default();
    let mut summaries: Vec<(u32, Summary)> = Vec::new();
    batches::each_piece(
        input,
        pieces,
        &layout.kept(),
        memories,
        |Memory { phrases, mnemonics }, piece, text| {
            let text = piece::rewritten(dialect, text);
            let body = parse_with(Some(phrases), depth, dialect, options.keep, piece, &text);
            (
                mentions(dialect, piece, &body, options.demangle),
                summary(dialect, mnemonics, piece, &body),
            )
        },
        |index, (mentions, summary)| {
            census.add(index, pieces[index as usize].kind, mentions);
            summaries.extend(summary.map(|summary| (index, summary)));
            Ok(())
        },
    )?;

    let stands_alone =
        |piece: &Piece| !piece.name.is_empty() && (piece.kind != PieceKind::Data || piece.closed);
    let mut is_movable: Vec<bool> = pieces.iter().map(stands_alone).collect();
    for (position, (index, summary)) in summaries.iter().enumerate() {
        if let Some((next, _)) = summaries.get(position + 1).filter(|_| summary.runs_on) {
            is_movable[*index as usize..=*next as usize].fill(false);
        }
    }
    let functions: Vec<(FunctionKey, bool, &Summary)> = summaries
        .iter()
        .map(|(index, summary)| (&pieces[*index as usize], summary))
        .map(|(piece, summary)| (function_key(&piece.name), piece.declared, summary))
        .collect();
    let solve = |convention| Callees::solve(convention, &functions, layout);
    let callees = dialect.convention.as_ref().map(solve).unwrap_or_default();
    drop(summaries);
    Ok(Survey {
        symbols: census.into_symbols(dialect, options, pieces),
        callees,
        is_movable,
        module: None,
    })
}

fn summary<'r>(
    dialect: &'r Dialect,
    mnemonics: &mut Mnemonics<'r>,
    piece: &Piece,
    body: &Body,
) -> Option<Summary> {
    let convention = dialect.convention.as_ref().filter(|_| piece.kind == PieceKind::Function)?;
    let mut code = effects::code(dialect, mnemonics, body, piece.closed);
    if body.doubt.or(code.doubt).is_some() {
        return Some(Summary::opaque());
    }
    let never_returns = |target: Target| Callees::default().get(convention, target).0.noreturn;
    let graph = Graph::new(dialect, body, &mut code, &[], never_returns);
    Some(summarize(dialect, &code, &graph))
}
