//! An order of blocks that follows from the graph alone, for `--sort-blocks`.
//!
//! Each branch takes the first of its two opposite forms, which settles the way that falls through.
//! The blocks then stand in reverse postorder, with that way first. So a block follows all that lead
//! to it, but for the back edges of loops.

use super::{Placement, Plan, Run, RunId};
use crate::ids::filled;
use crate::ir::Function;
use typed_index_collections::{TiSlice, TiVec};

/// `None` if some blocks must keep their order.
pub fn canonical_order(function: &Function, runs: &TiSlice<RunId, Run>) -> Option<Plan> {
    if runs.iter().any(|run| run.is_ordered) {
        return None;
    }
    let rules = &function.dialect.branches;
    let inverted = |run: &Run| -> Option<Box<[u8]>> {
        let branch = &function.statements[run.branch?.0];
        let guard =
            &branch.tokens.of(&function.tokens)[..branch.tokens.len() - branch.arguments().len()];
        let is_negated =
            rules.negation.is_some_and(|sign| guard.iter().any(|token| token.is(sign)));
        (is_negated || rules.is_second_form(function.head(branch))).then(Box::default)
    };
    // The way that is visited last comes first in the order.
    let ways = |run: &Run| -> Vec<RunId> {
        let ways =
            if inverted(run).is_some() { [run.taken, run.next] } else { [run.next, run.taken] };
        ways.into_iter().flatten().chain(run.cases.iter().copied()).collect()
    };
    let (mut is_seen, mut order): (TiVec<RunId, bool>, _) = (filled(false, runs.len()), Vec::new());
    // What the entry does not lead to comes after it, in the order of the input.
    for root in runs.keys() {
        let (mut path, start) = (vec![(None, vec![root])], order.len());
        while let Some((run, left)) = path.last_mut() {
            match left.pop() {
                Some(next) if std::mem::replace(&mut is_seen[next], true) => {}
                Some(next) => path.push((Some(next), ways(&runs[next]))),
                None => {
                    order.extend(*run);
                    path.pop();
                }
            }
        }
        order[start..].reverse();
    }
    let place = |run: RunId| Placement {
        run,
        inverted: inverted(&runs[run]),
        has_jump: false,
        schedule: Vec::new(),
    };
    Some(Plan {
        placements: order.into_iter().map(place).collect(),
        moves_blocks: true,
        slots: Vec::new(),
    })
}
