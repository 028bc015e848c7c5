//! The worklist that every dataflow analysis here runs on.

use crate::ids::{Id, filled};
use crate::ir::{BlockId, Cfg};
use crate::lists::Lists;
use typed_index_collections::TiVec;

/// Visits each node in `order`. Whenever `visit` reports a change to a node, its `dependents` are
/// visited again, until nothing changes.
pub fn fixpoint<I: Id>(
    order: impl Iterator<Item = I>,
    dependents: &Lists<I, I>,
    mut visit: impl FnMut(I) -> bool,
) where
    usize: From<I>,
{
    let mut queue: std::collections::VecDeque<I> = order.collect();
    let mut is_queued: TiVec<I, bool> = filled(true, queue.len());
    while let Some(node) = queue.pop_front() {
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
    fixpoint(cfg.blocks.keys(), &cfg.successors, visit);
}

/// For facts that flow from a block to its predecessors, as liveness does.
pub fn backwards(cfg: &Cfg, visit: impl FnMut(BlockId) -> bool) {
    fixpoint(cfg.blocks.keys().rev(), &cfg.predecessors, visit);
}

/// Stores a node's new fact, and says whether that is a change.
pub fn update<T: PartialEq + Copy>(fact: &mut T, new: T) -> bool {
    std::mem::replace(fact, new) != new
}
