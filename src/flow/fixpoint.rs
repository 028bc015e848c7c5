//! The worklist that every dataflow analysis here runs on.

use crate::ids::{Id, IdRange, filled};
use crate::ir::{BlockId, Cfg};
use crate::lists::Lists;
use std::collections::VecDeque;
use typed_index_collections::TiVec;

/// Few nodes wait for a second visit at one time.
const USUAL_QUEUE: usize = 64;

/// Visits each node in `order`. Whenever `visit` reports a change to a node, its `dependents` are
/// visited again, until nothing changes.
pub fn fixpoint<I: Id>(
    mut order: impl ExactSizeIterator<Item = I>,
    dependents: &Lists<I, I>,
    mut visit: impl FnMut(I) -> bool,
) where
    usize: From<I>,
{
    let mut queue: VecDeque<I> = VecDeque::with_capacity(order.len().min(USUAL_QUEUE));
    let mut is_queued: TiVec<I, bool> = filled(true, order.len());
    while let Some(node) = order.next().or_else(|| queue.pop_front()) {
        is_queued[node] = false;
        if visit(node) {
            for &next in &dependents[node] {
                if !std::mem::replace(&mut is_queued[next], true) {
                    queue.push_back(next);
                }
            }
        }
    }
}

/// For facts that flow from a block to its successors.
pub fn forwards(cfg: &Cfg, visit: impl FnMut(BlockId) -> bool) {
    fixpoint(IdRange::all(&cfg.blocks).iter(), &cfg.successors, visit);
}

/// For facts that flow from a block to its predecessors, as liveness does.
pub fn backwards(cfg: &Cfg, visit: impl FnMut(BlockId) -> bool) {
    fixpoint(IdRange::all(&cfg.blocks).iter().rev(), &cfg.predecessors, visit);
}

/// Stores a node's new fact, and says whether that is a change.
pub fn update<T: PartialEq + Copy>(fact: &mut T, new: T) -> bool {
    std::mem::replace(fact, new) != new
}
