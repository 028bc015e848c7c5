//! Where the threads that a branch has sent different ways meet again, on any shape of graph.
//!
//! All have met by the branch's immediate post-dominator, but some meet earlier: at every block
//! that two disjoint paths from the branch lead to. And where the branch lies in a cycle that
//! they can leave before they have met, they leave it after different numbers of rounds.

use super::cycles::{CycleInfo, reach, reverse_postorder};
use crate::ir::{BlockId, Cfg};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a visit of one block takes from the budget. It costs several look-ups in hash tables.
pub const WORK_PER_BLOCK: usize = 8;

/// Places where threads reconverge. Those that arrive at one of `blocks` may have run different
/// blocks of `past`, so a register that is written in `past` may differ between them.
pub struct Join {
    pub blocks: Vec<BlockId>,
    pub past: Vec<BlockId>,
}

/// What follows from one divergent branch.
pub struct Reconvergence<'a> {
    cfg: &'a Cfg,
    branch: BlockId,
    budget: &'a mut usize,
    pub joins: Vec<Join>,
    /// Blocks of cycles with several entries, where nothing says when the threads are together.
    pub irreducible: Vec<BlockId>,
}

impl<'a> Reconvergence<'a> {
    /// `None` once `budget` is spent.
    pub fn new(
        cfg: &'a Cfg,
        cycles: &CycleInfo,
        branch: BlockId,
        budget: &'a mut usize,
    ) -> Option<Self> {
        let mut found =
            Reconvergence { cfg, branch, budget, joins: Vec::new(), irreducible: Vec::new() };
        let end = cycles.post_dominator[branch];
        let region = found.find_joins(end, |_| true)?;
        if region.contains(&branch) {
            let behind = reach(&cfg.predecessors, branch, |block| {
                Some(block) != end && region.contains(&block)
            });
            found.exits(&behind)?;
        }
        for cycle in cycles.cycles_around(branch) {
            if end.is_none_or(|end| !cycle.blocks.contains(&end)) {
                found.exits(&cycle.blocks)?;
            } else if Some(cycle.header) != end && region.contains(&cycle.header) {
                // Those that get to the header first may as well wait there for the others.
                found.find_joins(Some(cycle.header), |block| cycle.blocks.contains(&block))?;
            }
        }
        let mut headers = FxHashSet::default();
        for &block in found.joins.iter().flat_map(|join| &join.blocks) {
            let outermost = cycles.cycles_around(block).filter(|cycle| cycle.is_irreducible).last();
            let new = outermost.filter(|cycle| headers.insert(cycle.header));
            found.irreducible.extend(new.into_iter().flat_map(|cycle| &cycle.blocks));
        }
        found.spend(found.irreducible.len())?;
        Some(found)
    }

    /// Finds the joins on the way to `end`, and gives all the blocks on that way.
    fn find_joins(
        &mut self,
        end: Option<BlockId>,
        is_inside: impl Fn(BlockId) -> bool,
    ) -> Option<FxHashSet<BlockId>> {
        let (cfg, branch) = (self.cfg, self.branch);
        let onward =
            |block: BlockId| match Some(block) == end || block == branch || !is_inside(block) {
                true => &[][..],
                false => &cfg.successors[block],
            };
        let mut region = reverse_postorder(&cfg.successors[branch], onward);
        region.retain(|&block| is_inside(block));
        // For each block, the last join or successor of the branch that all paths to it pass.
        let mut origin: FxHashMap<BlockId, BlockId> = FxHashMap::default();
        let mut joined: FxHashSet<BlockId> = FxHashSet::default();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            self.spend(region.len())?;
            for &block in &region {
                let before = cfg.predecessors[block].iter();
                let mut origins = before.filter_map(|&from| match from {
                    _ if from == branch => Some(block),
                    _ if Some(from) == end => None,
                    // A way back from a block that this one dominates is no second path.
                    _ => origin.get(&from).copied().filter(|&found| found != block),
                });
                let first = origins.next().unwrap_or(block);
                if origins.any(|other| other != first) {
                    joined.insert(block);
                }
                let own = if joined.contains(&block) { block } else { first };
                has_changed |= origin.insert(block, own) != Some(own);
            }
        }
        for join in joined {
            let is_on_the_way = |block: BlockId| {
                block != branch
                    && Some(block) != end
                    && origin.get(&block).is_some_and(|&found| found != join)
            };
            let past = reach(&cfg.predecessors, join, is_on_the_way);
            self.spend(past.len())?;
            self.joins.push(Join { blocks: vec![join], past: past.into_iter().collect() });
        }
        Some(region.into_iter().collect())
    }

    fn exits(&mut self, cycle: &FxHashSet<BlockId>) -> Option<()> {
        let onward = cycle.iter().flat_map(|&block| &self.cfg.successors[block]);
        let blocks = onward.copied().filter(|block| !cycle.contains(block)).collect();
        self.joins.push(Join { blocks, past: cycle.iter().copied().collect() });
        self.spend(cycle.len())
    }

    fn spend(&mut self, blocks: usize) -> Option<()> {
        *self.budget = self.budget.checked_sub(WORK_PER_BLOCK * blocks)?;
        Some(())
    }
}
