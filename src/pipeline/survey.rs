//! The first pass: what each piece must know of the others before it can be named.

use super::memory::{Memories, Memory};
use super::parallel::both;
use super::{batches, piece};
use crate::effects::{self, Target};
use crate::flow::{Callees, Graph, Summary, summarize};
use crate::naming::ssa::Module;
use crate::naming::{Census, Symbols, mentions};
use crate::rules::Dialect;
use crate::rules::convention::{FunctionKey, function_key};
use crate::rules::directives::SectionKind;
use crate::syntax::{Body, Depth, Layout, NONE, Piece, PieceKind, parse_with};
use crate::{Input, Options, Result};
use rustc_hash::FxHashMap;
use std::borrow::Borrow;

/// From here on, what is done once for all pieces is worth a thread.
const MANY_PIECES: usize = 1 << 9;

pub struct Survey {
    pub symbols: Symbols,
    pub callees: Callees,
    /// For each piece, whether it has a name and an end, and so can be compared by itself.
    pub stands_alone: Vec<bool>,
    /// For each piece, whether its place among the others may be behaviour.
    pub is_ordered: Vec<bool>,
    /// The pieces that control or data runs on from, each with the piece that follows.
    pub runs_into: FxHashMap<u32, u32>,
    /// Only for a syntax in single-assignment form.
    pub module: Option<Module>,
}

/// What each piece has told of itself.
#[derive(Default)]
pub struct Findings {
    census: Census,
    summaries: Vec<(u32, Summary)>,
}

impl Findings {
    pub fn gather<'r>(
        dialect: &'r Dialect,
        options: &Options,
        input: &Input,
        pieces: impl Iterator<Item = (u32, impl Borrow<Piece> + Send)> + Send,
        memories: &Memories<'r>,
    ) -> Result<Self> {
        let depth = if dialect.convention.is_some() { Depth::Footprints } else { Depth::Names };
        let mut findings = Findings::default();
        batches::each_piece(
            input,
            pieces,
            memories,
            |memory, piece, text| {
                let text = piece::rewritten(dialect, text);
                let body = parse_with(
                    Some(&mut memory.phrases),
                    depth,
                    dialect,
                    options.keep,
                    piece,
                    &text,
                );
                (
                    piece.kind,
                    mentions(dialect, piece, &body, options.demangle),
                    summary(dialect, memory, piece, &body),
                )
            },
            |index, (kind, mentions, summary)| {
                findings.census.add(index, kind, mentions);
                findings.summaries.extend(summary.map(|summary| (index, summary)));
                Ok(())
            },
        )?;
        Ok(findings)
    }

    pub fn conclude(self, dialect: &Dialect, options: &Options, layout: &Layout) -> Survey {
        let (Findings { census, summaries }, pieces) = (self, &layout.pieces);
        let stands_alone = |piece: &Piece| {
            !piece.name.is_empty() && (piece.kind != PieceKind::Data || piece.closed)
        };
        let stands_alone: Vec<bool> = pieces.iter().map(stands_alone).collect();
        let falling =
            summaries.windows(2).filter(|two| two[0].1.runs_on).map(|two| (two[0].0, two[1].0));
        let unbounded =
            (0..).zip(pieces).filter(|(_, piece)| piece.runs_on).map(|(at, _)| (at, at + 1));
        let runs_into: FxHashMap<u32, u32> = falling.chain(unbounded).collect();
        let is_sequence = layout.has_reassigned_symbol();
        let mut is_ordered: Vec<bool> = (0..pieces.len())
            .map(|index| {
                is_sequence
                    || dialect.section_kind(layout.section_after(index)) == SectionKind::Table
            })
            .collect();
        for (&from, &to) in &runs_into {
            is_ordered[from as usize..=to as usize].fill(true);
        }
        let callees = move || {
            let functions: Vec<(FunctionKey, bool, &Summary)> = summaries
                .iter()
                .map(|(index, summary)| (&pieces[*index as usize], summary))
                .map(|(piece, summary)| (function_key(&piece.name), piece.declared, summary))
                .collect();
            let solve = |convention| Callees::solve(convention, &functions, layout);
            dialect.convention.as_ref().map(solve).unwrap_or_default()
        };
        let symbols = || census.into_symbols(dialect, options, pieces);
        let (callees, symbols) = both(pieces.len() > MANY_PIECES, callees, symbols);
        Survey { symbols, callees, stands_alone, is_ordered, runs_into, module: None }
    }
}

fn summary<'r>(
    dialect: &'r Dialect,
    Memory { phrases, mnemonics, .. }: &mut Memory<'r>,
    piece: &Piece,
    body: &Body,
) -> Option<Summary> {
    let convention = dialect.convention.as_ref().filter(|_| piece.kind == PieceKind::Function)?;
    let mut code = effects::code(dialect, mnemonics, body, piece.closed);
    code.teach(body, mnemonics, phrases);
    let mut summary = if body.doubt.or(code.doubt).is_some() {
        Summary::opaque(&code)
    } else {
        let never_returns = |target: Target| Callees::default().get(convention, target).0.noreturn;
        let graph = Graph::new(dialect, body, &mut code, &[], never_returns);
        summarize(dialect, convention, &mut code, &graph, &piece.name)
    };
    let labels = body.labels.iter().zip(&code.label_steps);
    summary.entries = labels
        .filter(|&(label, &step)| {
            !label.local && step != NONE && body.slice(label.name) != &*piece.name
        })
        .map(|(label, &step)| (function_key(body.slice(label.name)), step == 0))
        .collect();
    Some(summary)
}
