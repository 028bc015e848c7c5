//! Shows the blocks and instructions of a function on the right in the order of the left.
//!
//! `outline` reduces each side to its graph, and `plan` matches the two graphs and derives an order.
//! That is only a proposal: the pipeline moves the blocks and checks the result, the lines are then
//! compared as any others, and the shorter of the two diffs is kept.

mod outline;
mod plan;
mod schedule;
mod ssa;

use super::View;
use super::lines::Lines;
use super::pairing::Pair;
use super::side::Side;
use crate::Result;
use crate::pipeline::{Detail, Module};
use crate::reorder::Plan;
use crate::syntax::{FragmentId, FragmentKind};
use outline::Outline;
pub use plan::Moved;
use rustc_hash::FxHashMap;
pub use ssa::fold_lines;

/// Two functions in one order.
pub struct Folded {
    pub texts: [Lines; 2],
    pub moved: Moved,
    /// `None` in single-assignment form, where only lines move.
    pub plans: Option<[Plan; 2]>,
}

/// The two functions of `pair`, if they may be shown in another order.
pub fn movable(sides: &[Side; 2], pair: &Pair, view: View) -> Option<[FragmentId; 2]> {
    let (&[old], &[new]) = (&pair.fragments[0][..], &pair.fragments[1][..]) else { return None };
    // Line and frame descriptions hold for a place, and would mislead in another.
    let keep = sides[0].module?.options.keep;
    let is_wanted = !view.show_order && !keep.debug && !keep.frames;
    let is_code = sides[0].fragment(old).kind == FragmentKind::Function;
    (is_wanted && is_code && !pair.has_equal_text(sides)).then_some([old, new])
}

/// By the index of each pair in which something has moved.
pub fn fold(sides: &[Side; 2], pairs: &[Pair], view: View) -> Result<FxHashMap<usize, Folded>> {
    let (Some(left), Some(right)) = (sides[0].module, sides[1].module) else {
        return Ok(FxHashMap::default());
    };
    let changed =
        pairs.iter().enumerate().filter_map(|(at, pair)| Some((at, movable(sides, pair, view)?)));
    let changed: Vec<(usize, [FragmentId; 2])> = changed
        .filter(|(_, ids)| left.dialect.branches.jump.is_some() && has_known_effects(right, ids[1]))
        .collect();
    let old_outlines = outlines(left, changed.iter().map(|(_, ids)| ids[0]))?;
    let new_outlines = outlines(right, changed.iter().map(|(_, ids)| ids[1]))?;
    let mut found: Vec<(usize, [FragmentId; 2], [Plan; 2], Moved)> = Vec::new();
    for ((&(at, ids), old), new) in changed.iter().zip(old_outlines).zip(new_outlines) {
        let Some((old, new)) = old.zip(new) else { continue };
        let (mut plan, moved) = plan::toward(&old, &new);
        let mut unmoved = plan::as_it_lies(&old, plan.moves_blocks);
        if old.slot_uses != new.slot_uses {
            (unmoved.slots, plan.slots) = (old.slots_against(&new), new.slots_against(&old));
        }
        if moved != Moved::default() || !unmoved.slots.is_empty() && !plan.slots.is_empty() {
            found.push((at, ids, [unmoved, plan], moved));
        }
    }
    let of_side =
        |side: usize| found.iter().map(move |(_, ids, plans, _)| (ids[side], Some(&plans[side])));
    let texts = texts(left, of_side(0))?.into_iter().zip(texts(right, of_side(1))?);
    let folded = found.into_iter().zip(texts).filter_map(|((at, _, plans, moved), (old, new))| {
        Some((at, Folded { texts: [old?, new?], moved, plans: Some(plans) }))
    });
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
    module.each_movable(&chosen.collect::<Vec<_>>(), |function, cfg, runs, hints| {
        outline::outline(function, cfg, runs, hints, module)
    })
}

/// `None` for a function whose new order was not confirmed.
fn texts<'p>(
    module: &Module,
    plans: impl Iterator<Item = (FragmentId, Option<&'p Plan>)> + Send,
) -> Result<Vec<Option<Lines>>> {
    let mut texts = Vec::new();
    module.print_in_order(plans, Detail::Entities, |_, printed| {
        let mut text = Lines::default();
        text.append(&printed);
        texts.push(printed.is_reordered.then_some(text));
        Ok(())
    })?;
    Ok(texts)
}
