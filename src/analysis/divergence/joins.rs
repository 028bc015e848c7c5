//! Where the threads that a branch has sent different ways meet again, on any shape of graph.
//!
//! All have met by the branch's immediate post-dominator, but some meet earlier: at every block
//! that two disjoint paths from the branch lead to. And where the branch lies in a cycle that
//! they can leave before they have met, they leave it after different numbers of rounds.

use super::Budget;
use super::cycles::{CycleId, CycleInfo};
use super::graph::DepthFirst;
use crate::ids::{filled, ids};
use crate::ir::{BlockId, Cfg};
use crate::lists::Lists;
use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiVec;

ids!(u32:
    /// Within a `Region`. The branch is the first.
    NodeId,
);

/// A block, or all the blocks of a cycle.
#[derive(Clone, Copy)]
pub enum Node {
    Block(BlockId),
    Cycle(CycleId),
}

/// Places where threads reconverge. Those that arrive at one of `blocks` may have run different
/// blocks of `past`, so a register that is written in `past` may differ between them.
pub struct Join {
    pub blocks: Vec<BlockId>,
    pub past: Vec<Node>,
}

/// The joins that follow from one divergent branch, whose immediate post-dominator is `end`. `None`
/// once `budget` is spent.
pub fn joins(
    cfg: &Cfg,
    cycles: &CycleInfo,
    (branch, end): (BlockId, Option<BlockId>),
    budget: &mut Budget,
) -> Option<Vec<Join>> {
    let region = Region::new(cfg, cycles, (branch, end), None);
    let mut joins = region.joins(budget)?;
    joins.extend(region.way_out());
    let is_left = |&cycle: &CycleId| end.is_none_or(|end| !cycles.contains(cycle, end));
    for cycle in cycles.cycles_around(branch).take_while(is_left) {
        budget.spend(cycles.cycles[cycle].exits.len() + 1)?;
        joins.push(Join {
            blocks: cycles.cycles[cycle].exits.clone(),
            past: vec![Node::Cycle(cycle)],
        });
    }
    // In a cycle that they cannot leave first, those that get to the header may as well wait there
    // for the others.
    for &header in region.blocks.iter().filter(|&&block| Some(block) != end) {
        let is_kept = |cycle: &CycleId| cycles.contains(*cycle, branch) && !is_left(cycle);
        if let Some(cycle) = cycles.headed_by(header).filter(is_kept)
            && (header != branch || region.is_cycle())
        {
            let within = Region::new(cfg, cycles, (branch, Some(header)), Some(cycle));
            joins.extend(within.joins(budget)?);
        }
    }
    Some(joins)
}

/// What lies between a branch and an end, in reverse postorder.
///
/// A cycle that has one entry, and holds neither of the two, is a single node: disjoint paths
/// cannot meet beyond its header. So the size of a region does not grow with the loops nested in it.
struct Region<'a> {
    /// For each node, its block or its header.
    blocks: TiVec<NodeId, BlockId>,
    nodes: TiVec<NodeId, Node>,
    successors: TiVec<NodeId, &'a [BlockId]>,
    predecessors: Lists<NodeId, NodeId>,
}

impl<'a> Region<'a> {
    fn new(
        cfg: &'a Cfg,
        cycles: &'a CycleInfo,
        (branch, end): (BlockId, Option<BlockId>),
        within: Option<CycleId>,
    ) -> Self {
        let is_inside = |block: BlockId| within.is_none_or(|cycle| cycles.contains(cycle, block));
        let is_single = |&cycle: &CycleId| {
            let holds = |block: BlockId| cycles.contains(cycle, block);
            !cycles.cycles[cycle].is_irreducible && !holds(branch) && !end.is_some_and(holds)
        };
        let node = |block: BlockId| {
            cycles.headed_by(block).filter(is_single).map_or(Node::Block(block), Node::Cycle)
        };
        let onward = |block: BlockId| match block {
            _ if block != branch && (Some(block) == end || !is_inside(block)) => &[][..],
            _ => match node(block) {
                Node::Block(block) => &cfg.successors[block],
                Node::Cycle(cycle) => &cycles.cycles[cycle].exits,
            },
        };
        let order = DepthFirst::new(branch, onward).reverse_postorder;
        let blocks: TiVec<NodeId, BlockId> =
            order.into_iter().filter(|&it| is_inside(it)).collect();
        let ids: FxHashMap<BlockId, NodeId> = blocks.iter().copied().zip(blocks.keys()).collect();
        let successors: TiVec<NodeId, &[BlockId]> = blocks.iter().map(|&it| onward(it)).collect();
        let edges: Vec<(NodeId, NodeId)> = successors
            .iter_enumerated()
            .flat_map(|(from, all)| all.iter().map(move |to| (to, from)))
            .filter_map(|(to, from)| Some((*ids.get(to)?, from)))
            .collect();
        Region {
            nodes: blocks.iter().map(|&block| node(block)).collect(),
            predecessors: Lists::new(blocks.len(), edges.into_iter()),
            successors,
            blocks,
        }
    }

    /// Whether the branch can come round again.
    fn is_cycle(&self) -> bool {
        !self.predecessors[NodeId::from(0)].is_empty()
    }

    fn joins(&self, budget: &mut Budget) -> Option<Vec<Join>> {
        let branch = NodeId::from(0);
        // For each node, the last join or successor of the branch that all paths to it pass.
        let mut origin: TiVec<NodeId, Option<NodeId>> = filled(None, self.nodes.len());
        let mut is_join: TiVec<NodeId, bool> = filled(false, self.nodes.len());
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for node in self.nodes.keys().skip(1).chain([branch]) {
                budget.spend(self.predecessors[node].len())?;
                let mut origins = self.predecessors[node].iter().filter_map(|&from| match from {
                    _ if from == branch => Some(node),
                    // A way back from a node that this one dominates is no second path.
                    _ => origin[from].filter(|&found| found != node),
                });
                let first = origins.next().unwrap_or(node);
                is_join[node] |= origins.any(|other| other != first);
                let own = Some(if is_join[node] { node } else { first });
                has_changed |= std::mem::replace(&mut origin[node], own) != own;
            }
        }
        let join = |node: NodeId| {
            let past = self.behind(node, |other| other != branch && origin[other] != Some(node));
            budget.spend(past.len())?;
            let past = past.into_iter().map(|node| self.nodes[node]).collect();
            Some(Join { blocks: vec![self.blocks[node]], past })
        };
        self.nodes.keys().filter(|&node| is_join[node]).map(join).collect()
    }

    /// Where threads leave the paths on which the branch comes round again, if there are any.
    fn way_out(&self) -> Option<Join> {
        let round = self.behind(NodeId::from(0), |_| true);
        let inside: FxHashSet<BlockId> = round.iter().map(|&node| self.blocks[node]).collect();
        let onward = round.iter().flat_map(|&node| self.successors[node]).copied();
        self.is_cycle().then(|| Join {
            blocks: onward.filter(|block| !inside.contains(block)).collect(),
            past: round.iter().map(|&node| self.nodes[node]).collect(),
        })
    }

    /// The allowed nodes from which one or more edges lead to `node`, through allowed nodes.
    fn behind(&self, node: NodeId, is_allowed: impl Fn(NodeId) -> bool) -> FxHashSet<NodeId> {
        let (mut found, mut pending) = (FxHashSet::default(), vec![node]);
        while let Some(node) = pending.pop() {
            let before = self.predecessors[node].iter();
            pending.extend(before.filter(|&&from| is_allowed(from) && found.insert(from)));
        }
        found
    }
}
