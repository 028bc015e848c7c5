//! An order of blocks that follows from the graph alone, for `--sort-blocks`.
//!
//! The blocks stand in reverse postorder, so each follows all that lead to it, but for the back edges
//! of loops. Of a branch's two ways, the one that stays in a loop comes first, and else the one on
//! which the first of its two opposite forms falls through.
//!
//! A call that never returns seems to fall into whichever block the compiler put behind it. So an
//! edge from a call has no say in the order, if its block can be reached in another way.

use super::{Placement, Plan, Run, RunId};
use crate::ids::filled;
use crate::ir::Function;
use std::cmp::Reverse;
use std::collections::VecDeque;
use typed_index_collections::{TiSlice, TiVec};

/// For each run, those that it leads to. The first is to stand nearest.
type Ways = TiVec<RunId, Vec<RunId>>;

/// `None` if some blocks must keep their order.
pub fn canonical_order(function: &Function, runs: &TiSlice<RunId, Run>) -> Option<Plan> {
    if runs.iter().any(|run| run.is_ordered) {
        return None;
    }
    let mut ways = ways(function, runs);
    let (loops, is_leaf): (_, TiVec<RunId, bool>) =
        (innermost_loops(&ways), ways.iter().map(Vec::is_empty).collect());
    for (own, _) in ways.iter_mut().zip(runs).filter(|(_, run)| run.cases.is_empty()) {
        // A call on one way, as in `if (c) f();`, stands before the place where the two meet.
        let is_aside = |way: RunId| is_leaf[way] && ends_in_call(function, &runs[way]);
        own.sort_by_key(|&way| Reverse((is_aside(way), loops[way])));
    }
    let mut order = reverse_postorder(&ways);
    order.sort_by_key(|&run| runs[run].stays_last);
    let place = |(position, &id): (usize, &RunId)| {
        let (run, following) = (&runs[id], order.get(position + 1).copied());
        let is_inverted = match [run.taken, run.next].map(|way| way.is_some() && way == following) {
            [true, false] => true,
            [false, true] => false,
            _ => has_second_form(function, run),
        };
        let rules = &function.dialect.branches;
        let head = run.branch.map(|(branch, _)| function.head(&function.statements[branch]));
        let mnemonic = head.and_then(|head| rules.spellings(head, is_inverted).next());
        Placement {
            run: id,
            is_inverted,
            mnemonic: mnemonic.map(Box::from),
            has_jump: false,
            schedule: Vec::new(),
        }
    };
    let placements = order.iter().enumerate().map(place).collect();
    Some(Plan { placements, moves_blocks: true, slots: Vec::new() })
}

fn has_second_form(function: &Function, run: &Run) -> bool {
    let Some(branch) = run.branch.map(|(id, _)| &function.statements[id]) else { return false };
    let rules = &function.dialect.branches;
    let guard =
        &branch.tokens.of(&function.tokens)[..branch.tokens.len() - branch.arguments().len()];
    rules.negation.is_some_and(|sign| guard.iter().any(|token| token.is(sign)))
        || rules.is_second_form(function.head(branch))
}

/// Or in a trap, which may not return either.
fn ends_in_call(function: &Function, run: &Run) -> bool {
    let mut insts = run.insts.of(&function.insts).iter().rev();
    let last = insts.find(|inst| inst.statement != run.jump.map(|(jump, _)| jump));
    last.is_some_and(|inst| inst.may_not_return())
}

fn ways(function: &Function, runs: &TiSlice<RunId, Run>) -> Ways {
    let of_run = |run: &Run| -> Vec<RunId> {
        let mut ways = [run.next, run.taken];
        ways.rotate_left(has_second_form(function, run).into());
        ways.into_iter().flatten().chain(run.cases.iter().copied()).collect()
    };
    let all: Ways = runs.iter().map(of_run).collect();
    let is_sure = |id: RunId| !ends_in_call(function, &runs[id]);
    let mut ways: Ways =
        all.keys().map(|id| if is_sure(id) { all[id].clone() } else { Vec::new() }).collect();
    // The edge from a call is followed only once all sure edges have been, and only to a new run.
    let mut is_seen: TiVec<RunId, bool> = filled(false, runs.len());
    let mut pending = VecDeque::from(postorder(&ways, RunId::from(0), &mut is_seen));
    while let Some(id) = pending.pop_back() {
        for &way in all[id].iter().filter(|_| !is_sure(id)) {
            let found = postorder(&ways, way, &mut is_seen);
            ways[id].extend((!found.is_empty()).then_some(way));
            found.into_iter().rev().for_each(|run| pending.push_front(run));
        }
    }
    ways
}

/// The runs that `root` leads to and that are not yet seen.
fn postorder(ways: &Ways, root: RunId, is_seen: &mut TiSlice<RunId, bool>) -> Vec<RunId> {
    let (mut path, mut order) = (vec![(None, std::slice::from_ref(&root).iter())], Vec::new());
    while let Some((run, left)) = path.last_mut() {
        // The way that is visited last comes first in the reverse order.
        match left.next_back() {
            Some(&next) if std::mem::replace(&mut is_seen[next], true) => {}
            Some(&next) => path.push((Some(next), ways[next].iter())),
            None => {
                order.extend(*run);
                path.pop();
            }
        }
    }
    order
}

/// What the entry does not lead to comes after it, in the order of the input.
fn reverse_postorder(ways: &Ways) -> Vec<RunId> {
    let mut is_seen: TiVec<RunId, bool> = filled(false, ways.len());
    ways.keys().flat_map(|root| postorder(ways, root, &mut is_seen).into_iter().rev()).collect()
}

/// For each run, the place in reverse postorder of the head of a loop around it. It is the innermost
/// one unless the loops are nested three deep, which only bears on how well the order reads.
fn innermost_loops(ways: &Ways) -> TiVec<RunId, Option<usize>> {
    let order = reverse_postorder(ways);
    let mut places: TiVec<RunId, usize> = filled(0, ways.len());
    order.iter().enumerate().for_each(|(place, &run)| places[run] = place);
    // The outermost and the innermost head that each run can go back to.
    let mut heads: TiVec<RunId, Option<[usize; 2]>> = filled(None, ways.len());
    for &run in order.iter().rev() {
        let of_way = |&way: &RunId| match places[way] <= places[run] {
            true => Some([places[way]; 2]),
            false => heads[way]
                .filter(|&[outer, _]| outer <= places[run])
                .map(|[outer, inner]| [outer, if inner <= places[run] { inner } else { outer }]),
        };
        let all = ways[run].iter().filter_map(of_way);
        heads[run] = all.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    }
    heads.iter().map(|heads| heads.map(|[_, inner]| inner)).collect()
}
