//! Where the threads that a branch has parted meet again, on any shape of graph.
//!
//! All have met by the branch's immediate post-dominator, but some meet earlier: at every block
//! that two disjoint paths from the branch lead to. And where the branch lies in a cycle that
//! they can leave before they have met, they leave it after different numbers of rounds.

use super::shape::{Shape, reach, reverse_postorder};
use crate::flow::Graph;
use rustc_hash::{FxHashMap, FxHashSet};

/// A block costs several look-ups in hash tables.
pub const WORK_PER_BLOCK: usize = 8;

/// Threads that arrive at one of `places` may have run different parts of `past`.
pub struct Meeting {
    pub places: Vec<u32>,
    pub past: Vec<u32>,
}

/// What follows from one divergent branch.
pub struct Parting<'a> {
    graph: &'a Graph,
    branch: u32,
    budget: &'a mut usize,
    pub meetings: Vec<Meeting>,
    /// Blocks of cycles with several entries, where nothing says when the threads are together.
    pub unruly: Vec<u32>,
}

impl<'a> Parting<'a> {
    /// `None` once `budget` is spent.
    pub fn new(
        graph: &'a Graph,
        shape: &Shape,
        branch: u32,
        budget: &'a mut usize,
    ) -> Option<Self> {
        let mut parting =
            Parting { graph, branch, budget, meetings: Vec::new(), unruly: Vec::new() };
        let end = shape.post_dominator[branch as usize];
        let region = parting.joins(end, |_| true)?;
        if region.contains(&branch) {
            let behind =
                reach(&graph.predecessors, branch, |block| block != end && region.contains(&block));
            parting.exits(&behind)?;
        }
        for cycle in shape.cycles_around(branch) {
            if !cycle.blocks.contains(&end) {
                parting.exits(&cycle.blocks)?;
            } else if cycle.header != end && region.contains(&cycle.header) {
                // Those that get to the header first may as well wait there for the others.
                parting.joins(cycle.header, |block| cycle.blocks.contains(&block))?;
            }
        }
        let mut headers = FxHashSet::default();
        for &place in parting.meetings.iter().flat_map(|meeting| &meeting.places) {
            let outermost = shape.cycles_around(place).filter(|cycle| cycle.is_irreducible).last();
            let new = outermost.filter(|cycle| headers.insert(cycle.header));
            parting.unruly.extend(new.into_iter().flat_map(|cycle| &cycle.blocks));
        }
        parting.spend(parting.unruly.len())?;
        Some(parting)
    }

    /// Finds the joins on the way to `end`, and gives all the blocks on that way.
    fn joins(&mut self, end: u32, is_inside: impl Fn(u32) -> bool) -> Option<FxHashSet<u32>> {
        let (graph, branch) = (self.graph, self.branch);
        let onward = |block: u32| match block == end || block == branch || !is_inside(block) {
            true => &[][..],
            false => graph.successors.get(block as usize),
        };
        let mut region = reverse_postorder(graph.successors.get(branch as usize), onward);
        region.retain(|&block| is_inside(block));
        // For each block, the last join or successor of the branch that all paths to it pass.
        let mut origin: FxHashMap<u32, u32> = FxHashMap::default();
        let mut joins: FxHashSet<u32> = FxHashSet::default();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            self.spend(region.len())?;
            for &block in &region {
                let before = graph.predecessors.get(block as usize).iter();
                let mut origins = before.filter_map(|&from| match from {
                    _ if from == branch => Some(block),
                    _ if from == end => None,
                    // A way back from a block that this one dominates is no second path.
                    _ => origin.get(&from).copied().filter(|&found| found != block),
                });
                let first = origins.next().unwrap_or(block);
                if origins.any(|other| other != first) {
                    joins.insert(block);
                }
                let own = if joins.contains(&block) { block } else { first };
                has_changed |= origin.insert(block, own) != Some(own);
            }
        }
        for join in joins {
            let is_on_the_way = |block: u32| {
                block != branch
                    && block != end
                    && origin.get(&block).is_some_and(|&found| found != join)
            };
            let past = reach(&graph.predecessors, join, is_on_the_way);
            self.spend(past.len())?;
            self.meetings.push(Meeting { places: vec![join], past: past.into_iter().collect() });
        }
        Some(region.into_iter().collect())
    }

    fn exits(&mut self, cycle: &FxHashSet<u32>) -> Option<()> {
        let onward = cycle.iter().flat_map(|&block| self.graph.successors.get(block as usize));
        let places = onward.copied().filter(|block| !cycle.contains(block)).collect();
        self.meetings.push(Meeting { places, past: cycle.iter().copied().collect() });
        self.spend(cycle.len())
    }

    fn spend(&mut self, blocks: usize) -> Option<()> {
        *self.budget = self.budget.checked_sub(WORK_PER_BLOCK * blocks)?;
        Some(())
    }
}
