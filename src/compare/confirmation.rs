//! Has the checker confirm each verdict of "the same" and "only reordered", and takes back the rest.

use super::layout::Folded;
use super::pairing::Pair;
use super::part::{Only, Part, Row, Verdict};
use super::side::Side;
use crate::pipeline::{Twins, confirm};
use crate::syntax::{FragmentId, FragmentKind};
use crate::{Abi, Result};
use rustc_hash::FxHashMap;

/// `parts` and the keys of `folded` go with `pairs`.
pub fn confirm_verdicts(
    sides: &[Side; 2],
    pairs: &[Pair],
    folded: &FxHashMap<usize, Folded>,
    parts: &mut [Part],
) -> Result<()> {
    let (Some(left), Some(right)) = (sides[0].module, sides[1].module) else { return Ok(()) };
    // A lossy option asks for pairs to be the same that no checker could confirm.
    let (options, lossy) = (left.options, left.options.lossy);
    if left.dialect.ssa.is_some()
        || options.abi != Abi::Careful
        || lossy.stack_slots
        || lossy.spills
    {
        return Ok(());
    }
    let (mut all, mut owners, mut refuted) = (Vec::new(), Vec::new(), Vec::new());
    for (at, (pair, part)) in pairs.iter().zip(&*parts).enumerate() {
        if part.lines() > 0 || part.verdict == Verdict::Identical || pair.is_lone() {
            continue;
        }
        let [old, new] = [0, 1].map(|side| {
            let is_code =
                |&id: &FragmentId| sides[side].fragment(id).kind == FragmentKind::Function;
            pair.fragments[side].iter().copied().filter(is_code).collect::<Vec<FragmentId>>()
        });
        refuted.extend((old.len() != new.len()).then_some(at));
        let plans =
            folded.get(&at).filter(|_| part.moves().is_some()).and_then(|one| one.plans.as_ref());
        let plans = [0, 1].map(|side| Some(&plans?[side]));
        for fragments in old.into_iter().zip(new) {
            let (is_respelled, is_forced) = (part.respelled > 0, pair.is_forced);
            all.push(Twins { fragments: fragments.into(), plans, is_respelled, is_forced });
            owners.push(at);
        }
    }
    let verdicts = owners.into_iter().zip(confirm([left, right], &all)?);
    refuted.extend(verdicts.filter(|&(_, is_confirmed)| !is_confirmed).map(|(at, _)| at));
    refuted.dedup();
    refuted.into_iter().try_for_each(|at| parts[at].show_as_written(sides, &pairs[at]))
}

impl Part {
    fn show_as_written(&mut self, sides: &[Side; 2], pair: &Pair) -> Result<()> {
        let mut texts = [Vec::new(), Vec::new()];
        for (side, text) in texts.iter_mut().enumerate() {
            sides[side].copy_original(&pair.fragments[side], text)?;
        }
        let Part { mut rows, removed, added, .. } = Part::of_plain_text(&texts[0], &texts[1]);
        for Row { lines, .. } in &mut rows {
            for (line, first) in lines.iter_mut().zip([self.old_line, self.new_line]) {
                *line = line.map(|line| line + first.unwrap_or(1) - 1);
            }
        }
        (self.rows, self.removed, self.added) = (rows, removed, added);
        (self.moved_blocks, self.moved_instructions, self.moved_slots) = (0, 0, 0);
        (self.moved_hints, self.respelled) = (0, 0);
        (self.verdict, self.only) = (Verdict::Changed, Some(Only::Unconfirmed));
        Ok(())
    }
}
