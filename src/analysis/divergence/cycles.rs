//! The nested cycles of a graph, found as Havlak does: from the innermost out, each shrunk to its
//! header once it is known.

use super::Budget;
use super::graph::DepthFirst;
use crate::ids::{filled, ids};
use crate::ir::{BlockId, Cfg};
use std::ops::Range;
use typed_index_collections::TiVec;

ids!(u32:
    /// A cycle comes after those nested in it.
    CycleId,
);

pub struct CycleInfo {
    /// The blocks that the entry leads to: in reverse postorder, but with those of a cycle together.
    pub order: Vec<BlockId>,
    /// The position of each block in that order.
    pub rank: TiVec<BlockId, Option<u32>>,
    pub cycles: TiVec<CycleId, Cycle>,
    pub innermost: TiVec<BlockId, Option<CycleId>>,
}

/// A strongly connected set of blocks. The cycles nested in it do not contain its header.
pub struct Cycle {
    pub header: BlockId,
    pub parent: Option<CycleId>,
    /// Of its blocks.
    pub ranks: Range<u32>,
    /// Those of the outermost cycle around it, or else its own.
    pub outermost_ranks: Range<u32>,
    /// The blocks outside that it leads to.
    pub exits: Vec<BlockId>,
    /// It can be entered elsewhere than at its header.
    pub is_irreducible: bool,
    /// The outermost irreducible cycle among itself and those around it.
    pub irreducible_around: Option<CycleId>,
}

impl CycleInfo {
    /// `None` once `budget` is spent.
    pub fn new(cfg: &Cfg, budget: &mut Budget) -> Option<Self> {
        let search = DepthFirst::new(BlockId::from(0), |block| &cfg.successors[block]);
        let mut info = CycleInfo {
            order: search.reverse_postorder.clone(),
            rank: filled(None, cfg.blocks.len()),
            cycles: TiVec::new(),
            innermost: filled(None, cfg.blocks.len()),
        };
        let sizes = info.find_cycles(cfg, &search, budget)?;
        info.lay_out(&search.reverse_postorder, &sizes);
        info.find_exits(cfg, budget)?;
        Some(info)
    }

    /// `block` may be the id that stands for the end of the function.
    pub fn contains(&self, cycle: CycleId, block: BlockId) -> bool {
        self.rank
            .get(block)
            .is_some_and(|rank| rank.is_some_and(|rank| self.cycles[cycle].ranks.contains(&rank)))
    }

    pub fn blocks(&self, cycle: CycleId) -> &[BlockId] {
        let Range { start, end } = self.cycles[cycle].ranks;
        &self.order[start as usize..end as usize]
    }

    pub fn headed_by(&self, block: BlockId) -> Option<CycleId> {
        self.innermost[block].filter(|&cycle| self.cycles[cycle].header == block)
    }

    /// From the innermost out.
    pub fn cycles_around(&self, block: BlockId) -> impl Iterator<Item = CycleId> {
        std::iter::successors(self.innermost[block], |&cycle| self.cycles[cycle].parent)
    }

    /// Gives the number of blocks in each.
    fn find_cycles(
        &mut self,
        cfg: &Cfg,
        search: &DepthFirst,
        budget: &mut Budget,
    ) -> Option<TiVec<CycleId, u32>> {
        // Blocks go by their places in the preorder here.
        let (visits, numbers) = (&search.preorder, search.numbers(cfg.blocks.len()));
        // For each block, or the cycle that it heads, the blocks outside that lead into it.
        let mut entries: Vec<Vec<usize>> = vec![Vec::new(); visits.len()];
        // A union-find, from each block to the header of the outermost cycle found around it.
        let mut shrunk_to: Vec<usize> = (0..visits.len()).collect();
        let mut sizes: TiVec<CycleId, u32> = TiVec::new();
        for (header, visit) in visits.iter().enumerate().rev() {
            let is_below = |block: &usize| (header..visit.end).contains(block);
            let before = cfg.predecessors[visit.block].iter().filter_map(|&from| numbers[from]);
            let (mut pending, mut outside): (Vec<usize>, Vec<usize>) = before.partition(is_below);
            if !pending.is_empty() {
                let (id, mut size, at_header) = (self.cycles.next_key(), 1, outside.len());
                self.innermost[visit.block] = Some(id);
                while let Some(block) = pending.pop() {
                    let member = root(&mut shrunk_to, block);
                    if member == header {
                        continue;
                    }
                    shrunk_to[member] = header;
                    let inner = self.innermost[visits[member].block];
                    match inner {
                        Some(inner) => self.cycles[inner].parent = Some(id),
                        None => self.innermost[visits[member].block] = Some(id),
                    }
                    size += inner.map_or(1, |inner| sizes[inner]);
                    budget.spend(entries[member].len())?;
                    for from in std::mem::take(&mut entries[member]) {
                        if is_below(&from) { &mut pending } else { &mut outside }.push(from);
                    }
                }
                sizes.push(size);
                self.cycles.push(Cycle {
                    header: visit.block,
                    parent: None,
                    ranks: 0..0,
                    outermost_ranks: 0..0,
                    exits: Vec::new(),
                    is_irreducible: outside.len() > at_header,
                    irreducible_around: None,
                });
            }
            entries[header] = outside;
        }
        Some(sizes)
    }

    /// Ranks the blocks, and hands down to each cycle what it inherits. A header comes before the
    /// rest of its cycle, and makes room for it.
    fn lay_out(&mut self, reverse_postorder: &[BlockId], sizes: &TiVec<CycleId, u32>) {
        let mut next_outside = 0;
        for &block in reverse_postorder {
            let own = self.headed_by(block);
            let around = own.map_or(self.innermost[block], |own| self.cycles[own].parent);
            // The range of a cycle grows as its blocks are placed.
            let next = around.map_or(&mut next_outside, |it| &mut self.cycles[it].ranks.end);
            let ranks = *next..*next + own.map_or(1, |own| sizes[own]);
            *next = ranks.end;
            (self.rank[block], self.order[ranks.start as usize]) = (Some(ranks.start), block);
            if let Some(own) = own {
                let parent = around.map(|it| &self.cycles[it]);
                let irreducible = parent.and_then(|parent| parent.irreducible_around);
                let outermost = parent.map_or(&ranks, |parent| &parent.outermost_ranks).clone();
                let cycle = &mut self.cycles[own];
                (cycle.ranks, cycle.outermost_ranks) = (ranks.start..ranks.start + 1, outermost);
                cycle.irreducible_around = irreducible.or(cycle.is_irreducible.then_some(own));
            }
        }
    }

    fn find_exits(&mut self, cfg: &Cfg, budget: &mut Budget) -> Option<()> {
        for &block in &self.order {
            if let Some(cycle) = self.innermost[block] {
                self.cycles[cycle].exits.extend(&cfg.successors[block]);
            }
        }
        for cycle in self.cycles.keys() {
            let mut exits = std::mem::take(&mut self.cycles[cycle].exits);
            budget.spend(exits.len())?;
            exits.retain(|&block| !self.contains(cycle, block));
            exits.sort_unstable();
            exits.dedup();
            if let Some(parent) = self.cycles[cycle].parent {
                self.cycles[parent].exits.extend(&exits);
            }
            self.cycles[cycle].exits = exits;
        }
        Some(())
    }
}

fn root(parents: &mut [usize], mut node: usize) -> usize {
    while parents[node] != node {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    node
}
