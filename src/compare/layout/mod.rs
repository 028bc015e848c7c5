//! Shows the blocks and instructions of a function on the right in the order of the left.
//!
//! `outline` reduces each side to its graph, and `plan` matches the two graphs and derives an order.
//! That is only a proposal: the pipeline moves the blocks and checks the result, the lines are then
//! compared as any others, and the shorter of the two diffs is kept.

mod outline;
mod plan;
mod schedule;

use super::View;
use super::lines::Lines;
use super::pairing::Pair;
use super::side::Side;
use crate::Result;
use crate::pipeline::{Detail, Module};
use crate::reorder::Plan;
use crate::syntax::{Fragment, FragmentId, FragmentKind};
use outline::Outline;
use plan::Moved;
use rustc_hash::FxHashMap;

/// Two functions in one order.
pub struct Folded {
    pub texts: [Lines; 2],
    pub moved: Moved,
}

/// By the index of each pair in which something has moved.
pub fn fold(sides: &[Side; 2], pairs: &[Pair], view: View) -> Result<FxHashMap<usize, Folded>> {
    let (Some(left), Some(right)) = (sides[0].module, sides[1].module) else {
        return Ok(FxHashMap::default());
    };
    // Line and frame descriptions hold for a place, and would mislead in another.
    let is_wanted = !view.show_order && !left.options.keep.debug && !left.options.keep.frames;
    let changed = |(at, pair): (usize, &Pair)| {
        let (&[old], &[new]) = (&pair.fragments[0][..], &pair.fragments[1][..]) else {
            return None;
        };
        let is_code = sides[0].fragment(old).kind == FragmentKind::Function
            && left.dialect.branches.jump.is_some();
        (is_code && is_wanted && !pair.has_equal_text(sides) && has_known_effects(right, new))
            .then_some((at, [old, new]))
    };
    let changed: Vec<(usize, [FragmentId; 2])> =
        pairs.iter().enumerate().filter_map(changed).collect();
    let old_outlines = outlines(left, changed.iter().map(|(_, ids)| ids[0]))?;
    let new_outlines = outlines(right, changed.iter().map(|(_, ids)| ids[1]))?;
    let (mut found, mut old_plans, mut new_plans) = (Vec::new(), Vec::new(), Vec::new());
    for ((&(at, [old_id, new_id]), old), new) in changed.iter().zip(old_outlines).zip(new_outlines)
    {
        let Some((old, new)) = old.zip(new) else { continue };
        let (plan, moved) = plan::toward(&old, &new);
        if moved != Moved::default() {
            found.push((at, moved));
            old_plans.push((old_id, plan::as_it_lies(&old, plan.moves_blocks)));
            new_plans.push((new_id, plan));
        }
    }
    let texts = texts(left, &old_plans)?.into_iter().zip(texts(right, &new_plans)?);
    let folded = found
        .into_iter()
        .zip(texts)
        .filter_map(|((at, moved), (old, new))| Some((at, Folded { texts: [old?, new?], moved })));
    Ok(folded.collect())
}

/// In some modes the same mnemonics do more, as in Thumb's older syntax, where `add` sets the flags.
fn has_known_effects(module: &Module, id: FragmentId) -> bool {
    let modes = || module.layout.modes_after(id).join(&b" "[..]);
    module.dialect.effects.unless.as_ref().is_none_or(|pattern| pattern.find(&modes(), 0).is_none())
}

fn outlines(
    module: &Module,
    chosen: impl Iterator<Item = FragmentId>,
) -> Result<Vec<Option<Outline>>> {
    let mut outlines = Vec::new();
    module.each_function(
        &chosen.collect::<Vec<_>>(),
        |function, cfg| {
            Some(outline::outline(function, cfg?, &module.runs(function, cfg?)?, module))
        },
        |_, outline| outlines.push(outline),
    )?;
    Ok(outlines)
}

/// `None` for a function whose new order was not confirmed.
fn texts(module: &Module, plans: &[(FragmentId, Plan)]) -> Result<Vec<Option<Lines>>> {
    let start = |id: FragmentId| module.layout.fragments[id].range.start;
    let by_start: FxHashMap<u64, &Plan> =
        plans.iter().map(|(id, plan)| (start(*id), plan)).collect();
    // `--function f:g` can pair one function twice, and a fragment has only one plan.
    if by_start.len() < plans.len() {
        return Ok(plans.iter().map(|_| None).collect());
    }
    let (chosen, mut texts): (Vec<FragmentId>, _) =
        (plans.iter().map(|&(id, _)| id).collect(), Vec::new());
    let plan = |fragment: &Fragment| by_start.get(&fragment.range.start).copied();
    module.print_in_order(&chosen, Detail::Entities, plan, |_, printed| {
        let mut text = Lines::default();
        text.append(&printed);
        texts.push(printed.is_reordered.then_some(text));
        Ok(())
    })?;
    Ok(texts)
}
