//! Runs the analyses that are asked for, on a piece or on a file.

use super::memory::Memory;
use super::piece::{apply_rewrites, dataflow, graph, rewritten};
use super::{File, Report, batches, report::Doubts};
use crate::analysis::{self, Constant, Cost, Frame, Function, Spills, stack_slots};
use crate::effects::{self, Code, Mnemonics};
use crate::flow::Values;
use crate::naming::{OwnSymbols, Words, with_slot_names};
use crate::render::Mark;
use crate::rules::Dialect;
use crate::syntax::{Body, Layout, Piece, PieceKind, parse};
use crate::{Input, Keep, Options, Result};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// A panic location is a few lines, so longer data need not be read.
const MAX_CONSTANT_BYTES: u64 = 1 << 13;

impl File<'_> {
    /// The cost of each function in `chosen`, as the input has it.
    pub fn costs(&self, chosen: &[u32]) -> Result<(Vec<Cost>, Report)> {
        let (dialect, pieces) = (self.dialect, &self.layout.pieces);
        let mut report = Report { dialect: Some(dialect.name.clone()), ..Report::default() };
        let mut costs = Vec::with_capacity(chosen.len());
        batches::each_piece(
            self.input,
            self.layout.some(chosen),
            &self.memories,
            |Memory { mnemonics, .. }, piece, text| {
                let text = rewritten(dialect, text);
                let body = parse(dialect, Keep::default(), piece, &text);
                let mut code = effects::code(dialect, mnemonics, &body, piece.closed);
                let graph = graph(self, &body, &mut code);
                let function = Function::new(dialect, mnemonics, &body, &code, graph.as_ref());
                (analysis::cost(&function), Doubts::new(&body, &code))
            },
            |index, (cost, doubts)| {
                costs.push(cost);
                report.add(&pieces[index as usize], doubts);
                Ok(())
            },
        )?;
        Ok((costs, report))
    }
}

/// The text after the lossy switches, and what is needed to fold its spills.
pub fn lossy<'r, 't>(
    file: &File<'r>,
    mnemonics: &mut Mnemonics<'r>,
    piece: &Piece,
    mut text: Cow<'t, [u8]>,
) -> (Cow<'t, [u8]>, Option<Spills>) {
    let (lossy, facts) = (file.options.lossy, &file.dialect.facts);
    let mut spills = None;
    if (lossy.stack_slots || lossy.spills)
        && piece.kind == PieceKind::Function
        && facts.has_stack()
        && let Some((named, found)) = name_slots(file, mnemonics, piece, &text)
    {
        (text, spills) = (Cow::Owned(named), found);
    }
    if lossy.alignment {
        text = apply_rewrites(&facts.alignment, text);
    }
    (text, spills)
}

fn name_slots<'r>(
    file: &File<'r>,
    mnemonics: &mut Mnemonics<'r>,
    piece: &Piece,
    text: &[u8],
) -> Option<(Vec<u8>, Option<Spills>)> {
    let dialect = file.dialect;
    let body = parse(dialect, Keep::default(), piece, text);
    let mut code = effects::code(dialect, mnemonics, &body, piece.closed);
    let graph = graph(file, &body, &mut code)?;
    let (values, _) = dataflow(file, piece, &body, &mut code, &graph)?;
    let function = Function::new(dialect, mnemonics, &body, &code, Some(&graph));
    let frame = Frame::new(&function, &graph);
    let slots = stack_slots(&function, &graph, &frame)?;
    let own = OwnSymbols::new(dialect, piece, &body);
    let words = Words { dialect, body: &body, symbols: &file.survey.symbols, own: &own };
    let named = with_slot_names(words, &function, &values, &frame, &slots);
    Some((named, file.options.lossy.spills.then(|| Spills::new(&function, &frame, slots))))
}

/// Folds the spills, and says what becomes of each statement. Empty if nothing was asked for.
pub fn marks(
    file: &File,
    mnemonics: &Mnemonics,
    (body, code): (&Body, &Code),
    graph: Option<&crate::flow::Graph>,
    spills: Option<(&Spills, &mut Values)>,
) -> Vec<Mark> {
    if spills.is_none() && !file.options.annotate_divergence {
        return Vec::new();
    }
    let mut marks = vec![Mark::Plain; body.statements.len()];
    for step in
        spills.map_or(Vec::new(), |(spills, values)| spills.fold(file.dialect, code, values))
    {
        marks[code.steps[step as usize].statement as usize] = Mark::Hidden;
    }
    if file.options.annotate_divergence {
        for branch in analysis::branches(&Function::new(file.dialect, mnemonics, body, code, graph))
        {
            marks[branch.statement as usize] =
                Mark::Remark(if branch.divergent { "divergent" } else { "uniform" });
        }
    }
    marks
}

/// Drops the pieces that are panic locations, and gives each one's label with its file's name.
pub fn drop_panic_locations(
    dialect: &Dialect,
    options: &Options,
    input: &Input,
    layout: &mut Layout,
) -> Result<Vec<[Box<[u8]>; 2]>> {
    if !options.lossy.panic_locations {
        return Ok(Vec::new());
    }
    let is_small = |piece: &Piece| {
        piece.kind == PieceKind::Data && piece.range.end - piece.range.start <= MAX_CONSTANT_BYTES
    };
    let small: Vec<u32> = (0..)
        .zip(&layout.pieces)
        .filter(|(_, piece)| is_small(piece))
        .map(|(index, _)| index)
        .collect();
    let (mut files, mut records) = (FxHashMap::default(), Vec::new());
    batches::each_piece(
        input,
        layout.some(&small),
        &Default::default(),
        |_, piece, text| analysis::constant(dialect, &parse(dialect, Keep::default(), piece, text)),
        |index, constant| {
            match constant {
                Some(Constant::File(name, length)) => {
                    files.insert(layout.pieces[index as usize].name.clone(), (name, length));
                }
                Some(Constant::Location { file, length }) => records.push((index, file, length)),
                None => {}
            }
            Ok(())
        },
    )?;
    let drop = |(index, file, length): (u32, Box<[u8]>, u64)| {
        let (name, _) = files.get(&file).filter(|found| found.1 == length)?;
        let piece = &mut layout.pieces[index as usize];
        piece.kind = PieceKind::Dropped;
        Some([piece.name.clone(), name.clone()])
    };
    Ok(records.into_iter().filter_map(drop).collect())
}
