//! The order, the post-dominators and the nested cycles of a graph.

use crate::flow::{Graph, Lists};
use crate::syntax::NONE;
use rustc_hash::FxHashSet;

pub struct Shape {
    /// The blocks that the entry leads to, in reverse postorder, and the place of each in it.
    pub order: Vec<u32>,
    pub rank: Vec<u32>,
    /// The number of blocks stands for the end of the function.
    pub post_dominator: Vec<u32>,
    cycles: Vec<Cycle>,
    /// For each block, an index into `cycles`.
    innermost: Vec<u32>,
}

/// Blocks that all lead to one another. The cycles within it do not have its header.
pub struct Cycle {
    pub header: u32,
    pub blocks: FxHashSet<u32>,
    /// It can be entered elsewhere than at its header.
    pub is_irreducible: bool,
    parent: u32,
}

impl Shape {
    /// `None` if finding the cycles takes more than `limit` steps.
    pub fn new(graph: &Graph, mut limit: usize) -> Option<Self> {
        let order = reverse_postorder(&[0], |block| graph.successors.get(block as usize));
        let rank = ranks(&order, graph.blocks.len());
        let (mut cycles, mut innermost) = (Vec::new(), vec![NONE; graph.blocks.len()]);
        for &header in &order {
            let parent = innermost[header as usize];
            let may_belong = |block: u32| {
                (rank[header as usize]..NONE).contains(&rank[block as usize])
                    && innermost[block as usize] == parent
            };
            let behind = reach(&graph.predecessors, header, may_belong);
            limit = limit.checked_sub(behind.len())?;
            let blocks = reach(&graph.successors, header, |block| behind.contains(&block));
            if blocks.contains(&header) {
                let is_outside =
                    |from: &u32| rank[*from as usize] != NONE && !blocks.contains(from);
                let is_entered = |&block: &u32| {
                    block != header && graph.predecessors.get(block as usize).iter().any(is_outside)
                };
                let is_irreducible = blocks.iter().any(is_entered);
                blocks.iter().for_each(|&block| innermost[block as usize] = cycles.len() as u32);
                cycles.push(Cycle { header, blocks, is_irreducible, parent });
            }
        }
        Some(Shape { order, rank, post_dominator: post_dominators(graph), cycles, innermost })
    }

    /// From the innermost out.
    pub fn cycles_around(&self, block: u32) -> impl Iterator<Item = &Cycle> {
        let first = self.cycles.get(self.innermost[block as usize] as usize);
        std::iter::successors(first, |cycle| self.cycles.get(cycle.parent as usize))
    }
}

/// The allowed blocks that one or more edges lead to from `start`, through allowed blocks.
pub fn reach(edges: &Lists<u32>, start: u32, is_allowed: impl Fn(u32) -> bool) -> FxHashSet<u32> {
    let (mut found, mut pending) = (FxHashSet::default(), vec![start]);
    while let Some(block) = pending.pop() {
        let next = edges.get(block as usize).iter().copied();
        pending.extend(next.filter(|&next| is_allowed(next) && found.insert(next)));
    }
    found
}

pub fn reverse_postorder<'e>(roots: &'e [u32], next: impl Fn(u32) -> &'e [u32]) -> Vec<u32> {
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

fn ranks(order: &[u32], count: usize) -> Vec<u32> {
    let mut rank = vec![NONE; count];
    (0..).zip(order).for_each(|(place, &block)| rank[block as usize] = place);
    rank
}

/// Iterates over the reversed graph. A block that never reaches the end has `NONE`.
fn post_dominators(graph: &Graph) -> Vec<u32> {
    let end = graph.blocks.len() as u32;
    let exits: Vec<u32> =
        (0..end).filter(|&block| graph.successors.get(block as usize).is_empty()).collect();
    let root = [end];
    let order = reverse_postorder(&root, |block| {
        if block == end { &exits } else { graph.predecessors.get(block as usize) }
    });
    let rank = ranks(&order, end as usize + 1);
    let mut parent = vec![NONE; end as usize + 1];
    exits.iter().chain(&root).for_each(|&block| parent[block as usize] = end);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in &order[1..] {
            let common = |mut a: u32, mut b: u32| {
                while a != b {
                    let deeper = if rank[a as usize] > rank[b as usize] { &mut a } else { &mut b };
                    *deeper = parent[*deeper as usize];
                }
                a
            };
            let next = graph.successors.get(block as usize).iter().copied();
            if let Some(found) = next.filter(|&next| parent[next as usize] != NONE).reduce(common) {
                has_changed |= std::mem::replace(&mut parent[block as usize], found) != found;
            }
        }
    }
    parent
}
