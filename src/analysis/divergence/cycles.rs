//! The order, the post-dominators and the nested cycles of a graph.

use crate::ids::filled;
use crate::ir::{BlockId, Cfg};
use crate::lists::Lists;
use rustc_hash::FxHashSet;
use typed_index_collections::TiVec;

pub struct CycleInfo {
    /// The blocks that the entry leads to, in reverse postorder.
    pub order: Vec<BlockId>,
    /// The position of each block in that order.
    pub rank: TiVec<BlockId, Option<u32>>,
    /// `None` for a block that never reaches an exit. The id after the last block stands for the
    /// end of the function.
    pub post_dominator: TiVec<BlockId, Option<BlockId>>,
    cycles: Vec<Cycle>,
    /// For each block, an index into `cycles`.
    innermost: TiVec<BlockId, Option<usize>>,
}

/// A strongly connected set of blocks. The cycles nested in it do not contain its header.
pub struct Cycle {
    pub header: BlockId,
    pub blocks: FxHashSet<BlockId>,
    /// It can be entered elsewhere than at its header.
    pub is_irreducible: bool,
    parent: Option<usize>,
}

impl CycleInfo {
    /// `None` if finding the cycles takes more than `limit` steps.
    pub fn new(cfg: &Cfg, mut limit: usize) -> Option<Self> {
        let order = reverse_postorder(&[BlockId::from(0)], |block| &cfg.successors[block]);
        let rank = ranks(&order, cfg.blocks.len());
        let mut cycles = Vec::new();
        let mut innermost: TiVec<BlockId, Option<usize>> = filled(None, cfg.blocks.len());
        for &header in &order {
            let parent = innermost[header];
            let may_belong =
                |block: BlockId| rank[block] >= rank[header] && innermost[block] == parent;
            let behind = reach(&cfg.predecessors, header, may_belong);
            limit = limit.checked_sub(behind.len())?;
            let blocks = reach(&cfg.successors, header, |block| behind.contains(&block));
            if blocks.contains(&header) {
                let is_outside = |from: &BlockId| rank[*from].is_some() && !blocks.contains(from);
                let is_entered = |&block: &BlockId| {
                    block != header && cfg.predecessors[block].iter().any(is_outside)
                };
                let is_irreducible = blocks.iter().any(is_entered);
                blocks.iter().for_each(|&block| innermost[block] = Some(cycles.len()));
                cycles.push(Cycle { header, blocks, is_irreducible, parent });
            }
        }
        Some(CycleInfo { order, rank, post_dominator: post_dominators(cfg), cycles, innermost })
    }

    /// From the innermost out.
    pub fn cycles_around(&self, block: BlockId) -> impl Iterator<Item = &Cycle> {
        let indices =
            std::iter::successors(self.innermost[block], |&index| self.cycles[index].parent);
        indices.map(|index| &self.cycles[index])
    }
}

/// The allowed blocks that one or more edges lead to from `start`, through allowed blocks.
pub fn reach(
    edges: &Lists<BlockId, BlockId>,
    start: BlockId,
    is_allowed: impl Fn(BlockId) -> bool,
) -> FxHashSet<BlockId> {
    let (mut found, mut pending) = (FxHashSet::default(), vec![start]);
    while let Some(block) = pending.pop() {
        pending.extend(edges[block].iter().filter(|&&next| is_allowed(next) && found.insert(next)));
    }
    found
}

pub fn reverse_postorder<'e>(
    roots: &'e [BlockId],
    next: impl Fn(BlockId) -> &'e [BlockId],
) -> Vec<BlockId> {
    let (mut seen, mut order) = (FxHashSet::default(), Vec::new());
    let mut path = vec![(None, roots.iter())];
    while let Some((block, edges)) = path.last_mut() {
        match edges.find(|&&to| seen.insert(to)) {
            Some(&to) => path.push((Some(to), next(to).iter())),
            None => {
                order.extend(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

fn ranks(order: &[BlockId], count: usize) -> TiVec<BlockId, Option<u32>> {
    let mut rank = filled(None, count);
    order.iter().zip(0..).for_each(|(&block, position)| rank[block] = Some(position));
    rank
}

/// The iterative algorithm for dominators, on the reversed graph.
fn post_dominators(cfg: &Cfg) -> TiVec<BlockId, Option<BlockId>> {
    let end = cfg.blocks.next_key();
    let exits: Vec<BlockId> =
        cfg.blocks.keys().filter(|&block| cfg.successors[block].is_empty()).collect();
    let root = [end];
    let order =
        reverse_postorder(
            &root,
            |block| if block == end { &exits } else { &cfg.predecessors[block] },
        );
    let rank = ranks(&order, cfg.blocks.len() + 1);
    let mut parent: TiVec<BlockId, Option<BlockId>> = filled(None, cfg.blocks.len() + 1);
    exits.iter().chain(&root).for_each(|&block| parent[block] = Some(end));
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in &order[1..] {
            let common = |mut a: BlockId, mut b: BlockId| {
                while a != b {
                    let deeper = if rank[a] > rank[b] { &mut a } else { &mut b };
                    *deeper = parent[*deeper].unwrap_or(end);
                }
                a
            };
            let next = cfg.successors[block].iter().copied();
            if let Some(found) = next.filter(|&next| parent[next].is_some()).reduce(common) {
                has_changed |= parent[block].replace(found) != Some(found);
            }
        }
    }
    parent
}
