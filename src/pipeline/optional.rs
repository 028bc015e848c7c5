//! The passes that run only if an option asks for them.

use super::Module;
use crate::Options;
use crate::analysis::{self, Code, Frame, Shortfall, Spills, stack_slots};
use crate::flow::Values;
use crate::ids::filled;
use crate::ir::{Cfg, Edit, Function, StatementId};
use crate::naming::{OwnSymbols, Words, frame_edits};
use crate::print::Mark;
use crate::reorder::Slot;
use crate::syntax::{Fragment, FragmentKind};
use typed_index_collections::TiVec;

/// For `--stack-slots`: the edits that name the slots of the frame, and what is needed to fold its
/// spills. The analyses leave their marks on `function`, so it must be lowered again afterwards.
pub fn name_stack_slots(
    module: &Module,
    fragment: &Fragment,
    function: &mut Function,
    shortfalls: &mut Vec<Shortfall>,
) -> Option<(Vec<Edit>, Option<Spills>)> {
    let lossy = module.options.lossy;
    if !(lossy.stack_slots || lossy.spills) || fragment.kind != FragmentKind::Function {
        return None;
    }
    if !module.dialect.facts.has_stack() {
        shortfalls.push(Shortfall::NoFrames);
        return None;
    }
    Some(slot_edits(module, fragment, function, shortfalls).unwrap_or_default())
}

/// `None` if the function or its frame is not understood.
fn slot_edits(
    module: &Module,
    fragment: &Fragment,
    function: &mut Function,
    shortfalls: &mut Vec<Shortfall>,
) -> Option<(Vec<Edit>, Option<Spills>)> {
    let cfg = module.cfg(function).ok()?;
    let (values, _) = module.values(fragment, function, &cfg).ok()?;
    let (code, own) = (Code::new(function), OwnSymbols::new(function, fragment));
    let frame = Frame::new(&code, &cfg);
    let slots = stack_slots(&code, &cfg, &frame).map_err(|why| shortfalls.push(why)).ok()?;
    let words = Words { function, symbols: &module.survey.symbols, own: &own };
    let edits = frame_edits(words, &code, &values, &frame, &slots);
    Some((edits, module.options.lossy.spills.then(|| Spills::new(&code, &frame, slots))))
}

/// Folds the spills, and says what becomes of each statement. Empty if nothing was asked for.
pub fn marks(
    options: &Options,
    function: &Function,
    cfg: Option<&Cfg>,
    spills: Option<(Spills, &mut Values)>,
    slots: &[Slot],
    shortfalls: &mut Vec<Shortfall>,
) -> TiVec<StatementId, Mark> {
    if spills.is_none() && slots.is_empty() && !options.annotate_divergence {
        return TiVec::new();
    }
    let mut marks: TiVec<StatementId, Mark> = filled(Mark::Plain, function.statements.len());
    let hidden = spills.map(|(spills, values)| spills.fold(function, values, shortfalls));
    for statement in hidden.into_iter().flatten().filter_map(|inst| function.insts[inst].statement)
    {
        marks[statement] = Mark::Hidden;
    }
    for (index, slot) in slots.iter().enumerate() {
        slot.uses.iter().for_each(|&(id, address)| marks[id] = Mark::Slot(index, address));
    }
    if options.annotate_divergence {
        for branch in analysis::branches(&Code::new(function), cfg, shortfalls) {
            marks[branch.statement] =
                Mark::Remark(if branch.divergent { "divergent" } else { "uniform" });
        }
    }
    marks
}
