//! The control-flow graph. It may have edges that no run takes, but must lack none.

use super::{BlockId, InstId};
use crate::ids::IdRange;
use crate::lists::Lists;
use typed_index_collections::TiVec;

pub struct Cfg {
    /// The entry comes first. Empty *dispatch blocks* come last: each leads from many jumps to the
    /// same many targets, which keeps the number of edges linear.
    pub blocks: TiVec<BlockId, Block>,
    /// The blocks that each terminator leads to, and the landing pads of a block that ends in a
    /// call.
    pub successors: Lists<BlockId, BlockId>,
    pub predecessors: Lists<BlockId, BlockId>,
    /// Each has an *exit*: a dispatch block between its returns and the blocks after its callers.
    /// These are the last blocks, in the same order.
    pub subroutines: Vec<Subroutine>,
}

/// Code within the function that is called, and can return.
///
/// Its edges lead from every call to every return address. What it does not write can be followed
/// more closely: from a return address straight to the call above that.
pub struct Subroutine {
    /// The blocks that end in a call of it.
    pub callers: Vec<BlockId>,
    /// All that may run between a call and its return, in order.
    pub code: Vec<IdRange<InstId>>,
}

impl Cfg {
    /// The index of the subroutine whose exit is `block`.
    pub fn subroutine_left_by(&self, block: BlockId) -> Option<usize> {
        usize::from(block).checked_sub(self.blocks.len() - self.subroutines.len())
    }
}

#[derive(Clone, Copy)]
pub struct Block {
    pub insts: IdRange<InstId>,
    pub terminator: Terminator,
    /// Nothing known leads here, so control may arrive from anywhere.
    pub has_unknown_predecessor: bool,
}

/// How a block ends.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Terminator {
    FallThrough(BlockId),
    Jump(BlockId),
    Branch {
        taken: BlockId,
        next: BlockId,
    },
    /// To any of the block's successors.
    Switch,
    /// To any of the block's successors, or else out of the function as a tail call.
    Indirect,
    TailCall,
    Return,
    /// Control does not go on, as after a call of `abort`.
    Stop,
    /// To code that follows no convention.
    Escape,
}

impl Terminator {
    /// The successors that it names.
    pub fn targets(self) -> impl Iterator<Item = BlockId> {
        let targets = match self {
            Terminator::FallThrough(only) | Terminator::Jump(only) => [Some(only), None],
            Terminator::Branch { taken, next } => [Some(taken), Some(next)],
            _ => [None; 2],
        };
        targets.into_iter().flatten()
    }
}
