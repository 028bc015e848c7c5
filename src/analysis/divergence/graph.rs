//! Searches in a graph: depth first, and for post-dominators.

use crate::ids::filled;
use crate::ir::{BlockId, Cfg};
use rustc_hash::FxHashSet;
use typed_index_collections::TiVec;

/// A block as a depth-first search met it.
#[derive(Clone, Copy)]
pub struct Visit {
    pub block: BlockId,
    /// The visit that led to this one. The root is its own parent.
    pub parent: usize,
    /// The visits from this one up to `end` are those of its subtree.
    pub end: usize,
}

/// The blocks that one root leads to.
pub struct DepthFirst {
    pub preorder: Vec<Visit>,
    pub reverse_postorder: Vec<BlockId>,
}

impl DepthFirst {
    /// Takes time for the blocks that it meets alone, however large the graph is.
    pub fn new<'e>(root: BlockId, next: impl Fn(BlockId) -> &'e [BlockId]) -> Self {
        let mut seen = FxHashSet::from_iter([root]);
        let (mut preorder, mut order) =
            (vec![Visit { block: root, parent: 0, end: 0 }], Vec::new());
        let mut path = vec![(0, next(root).iter())];
        while let Some((at, edges)) = path.last_mut() {
            let at = *at;
            if let Some(&block) = edges.find(|&&to| seen.insert(to)) {
                path.push((preorder.len(), next(block).iter()));
                preorder.push(Visit { block, parent: at, end: 0 });
            } else {
                preorder[at].end = preorder.len();
                order.push(preorder[at].block);
                path.pop();
            }
        }
        order.reverse();
        DepthFirst { preorder, reverse_postorder: order }
    }

    /// The place of each of `count` blocks in the preorder.
    pub fn numbers(&self, count: usize) -> TiVec<BlockId, Option<usize>> {
        let mut numbers = filled(None, count);
        self.preorder.iter().enumerate().for_each(|(at, visit)| numbers[visit.block] = Some(at));
        numbers
    }
}

/// The immediate post-dominator of each block, or `None` if it never reaches an exit. The id after
/// the last block stands for the end of the function.
///
/// This is Lengauer and Tarjan's algorithm on the reversed graph. The simpler, iterative one is
/// quadratic on nested loops.
pub fn post_dominators(cfg: &Cfg) -> TiVec<BlockId, Option<BlockId>> {
    let end = cfg.blocks.next_key();
    let exits: Vec<BlockId> =
        cfg.blocks.keys().filter(|&block| cfg.successors[block].is_empty()).collect();
    let search =
        DepthFirst::new(end, |block| if block == end { &exits } else { &cfg.predecessors[block] });
    let (visits, numbers) = (&search.preorder, search.numbers(cfg.blocks.len() + 1));

    // From here on, a block goes by its place in the preorder.
    let count = visits.len();
    let mut forest = Forest {
        semi: (0..count).collect(),
        least: (0..count).collect(),
        above: vec![None; count],
    };
    let (mut dominator, mut waiting) = (vec![0; count], vec![Vec::new(); count]);
    for (node, &Visit { block, parent, .. }) in visits.iter().enumerate().skip(1).rev() {
        forest.semi[node] = parent;
        for next in cfg.successors[block].iter().filter_map(|&next| numbers[next]) {
            let least = forest.least_on_path(next);
            forest.semi[node] = forest.semi[node].min(forest.semi[least]);
        }
        waiting[forest.semi[node]].push(node);
        forest.above[node] = Some(parent);
        for below in std::mem::take(&mut waiting[parent]) {
            let least = forest.least_on_path(below);
            dominator[below] = if forest.semi[least] < forest.semi[below] { least } else { parent };
        }
    }
    let mut found = filled(None, cfg.blocks.len());
    for node in 1..count {
        if dominator[node] != forest.semi[node] {
            dominator[node] = dominator[dominator[node]];
        }
        found[visits[node].block] = Some(visits[dominator[node]].block);
    }
    found
}

/// The part of the search tree whose semidominators are known.
struct Forest {
    semi: Vec<usize>,
    /// For each node, the one with the least semidominator on the way to `above`.
    least: Vec<usize>,
    above: Vec<Option<usize>>,
}

impl Forest {
    /// The node with the least semidominator on the way to the root. Shortens that way.
    fn least_on_path(&mut self, node: usize) -> usize {
        let path: Vec<usize> = std::iter::successors(Some(node), |&at| self.above[at]).collect();
        for pair in path[..path.len() - 1].windows(2).rev() {
            let (lower, upper) = (pair[0], pair[1]);
            if self.semi[self.least[upper]] < self.semi[self.least[lower]] {
                self.least[lower] = self.least[upper];
            }
            self.above[lower] = self.above[upper];
        }
        self.least[node]
    }
}
