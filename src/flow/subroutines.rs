//! Adds the edges by which the subroutines within a function return to their callers.
//!
//! Such a subroutine follows no convention: the compiler has allocated its registers together with
//! those of the code around it. So it is part of the graph, and its returns lead through one
//! dispatch block to the instruction after each of its calls.
//!
//! ```text
//!       MOV  R20, .L1
//!       CALL divide         to divide
//! .L1:  ...
//!       EXIT
//! divide:
//!       RET  R20            to .L1, and to the like places after other calls
//! ```
//!
//! A call whose return address is not seen may be a mere jump. It counts as both.

use crate::ids::{Id, IdRange, filled};
use crate::ir::Terminator;
use crate::ir::{Block, BlockId, Control, Fallback, Function, InstId, Subroutine, Target};
use crate::lists::Lists;
use std::collections::BTreeMap;
use typed_index_collections::TiVec;

/// A bound on time and memory: how many blocks the walks may visit, and how large the sum of each
/// subroutine's length times the number of its calls may be.
const MAX_WORK: usize = 8_000_000;

/// A block that ends in a call of a subroutine.
#[derive(Clone, Copy)]
struct Call {
    entry: BlockId,
    may_be_jump: bool,
}

struct Walker {
    successors: Lists<BlockId, BlockId>,
    calls: TiVec<BlockId, Option<Call>>,
    is_seen: TiVec<BlockId, bool>,
    budget: usize,
}

/// Appends a dispatch block for each subroutine that can return, and its edges. `is_taken` says
/// whether the address of an instruction is.
pub fn link(
    function: &mut Function,
    blocks: &mut TiVec<BlockId, Block>,
    edges: &mut Vec<(BlockId, BlockId)>,
    is_taken: impl Fn(InstId) -> bool,
) -> Result<Vec<Subroutine>, Fallback> {
    if !function.insts.iter().any(|inst| matches!(inst.control, Control::Subroutine(_))) {
        return Ok(Vec::new());
    }
    let call = |block: &Block| {
        let (last, Terminator::Jump(entry)) = (block.insts.last()?, block.terminator) else {
            return None;
        };
        // Where blocks have moved, a jump stands between a call and its return address.
        let further = match function.insts.get(block.insts.end)?.control {
            Control::Jump(label) => function.labels[label].inst,
            _ => None,
        };
        let may_be_jump = !is_taken(block.insts.end) && !further.is_some_and(&is_taken);
        matches!(function.insts[last].control, Control::Subroutine(_))
            .then_some(Call { entry, may_be_jump })
    };
    let mut walker = Walker {
        successors: Lists::new(blocks.len(), edges.iter().copied()),
        calls: blocks.iter().map(call).collect(),
        is_seen: filled(false, blocks.len()),
        budget: MAX_WORK,
    };
    let mut callers: BTreeMap<BlockId, Vec<BlockId>> = BTreeMap::new();
    for (id, call) in walker.calls.iter_enumerated() {
        call.iter().for_each(|call| callers.entry(call.entry).or_default().push(id));
    }
    // A call through a register may enter any of them, from a place that the graph does not have.
    let is_open = function.insts.iter().any(|inst| inst.control == Control::Call(Target::Inside));
    let outermost = walker.reach(BlockId::from(0), false)?;
    let (mut subroutines, mut inner_returns) = (Vec::new(), Vec::new());
    for (entry, callers) in callers {
        let is_called = callers.iter().any(|&id| walker.calls[id].is_some_and(|c| !c.may_be_jump));
        blocks[entry].has_unknown_predecessor |= is_open && is_called;
        let mut returns = walker.reach(entry, false)?;
        returns.retain(|&id| blocks[id].terminator == Terminator::Return);
        if returns.is_empty() {
            continue;
        }
        let code: Vec<IdRange<InstId>> =
            walker.reach(entry, true)?.into_iter().map(|id| blocks[id].insts).collect();
        walker.spend(code.iter().map(|insts| insts.len()).sum::<usize>() * callers.len())?;
        let end = function.insts.next_key();
        let exit = blocks.push_and_get_key(Block {
            insts: IdRange::new(end, end),
            terminator: Terminator::Switch,
            has_unknown_predecessor: false,
        });
        edges.extend(returns.iter().map(|&id| (id, exit)));
        edges.extend(callers.iter().map(|id| (exit, id.plus(1))));
        inner_returns.extend(returns);
        subroutines.push(Subroutine { callers, code });
    }
    // The others may also return to a caller of the function.
    for id in inner_returns.into_iter().filter(|id| outermost.binary_search(id).is_err()) {
        if let Some(last) = blocks[id].insts.last().filter(|_| !is_open) {
            function.insts[last].control = Control::Resume;
        }
        blocks[id].terminator = if is_open { Terminator::Return } else { Terminator::Switch };
    }
    Ok(subroutines)
}

impl Walker {
    fn spend(&mut self, work: usize) -> Result<(), Fallback> {
        self.budget = self.budget.checked_sub(work).ok_or(Fallback::TooLarge)?;
        Ok(())
    }

    /// The blocks that control can reach from `entry` before it returns, in order. Those of the
    /// subroutines that it calls count only `with_callees`.
    fn reach(&mut self, entry: BlockId, with_callees: bool) -> Result<Vec<BlockId>, Fallback> {
        let (mut reached, mut pending, mut work) = (Vec::new(), vec![entry], 0);
        while let Some(block) = pending.pop() {
            work += 1;
            if std::mem::replace(&mut self.is_seen[block], true) {
                continue;
            }
            reached.push(block);
            if self.calls[block].is_none_or(|call| with_callees || call.may_be_jump) {
                pending.extend(&self.successors[block]);
            }
            pending.extend(self.calls[block].map(|_| block.plus(1)));
        }
        reached.iter().for_each(|&block| self.is_seen[block] = false);
        self.spend(work)?;
        reached.sort_unstable();
        Ok(reached)
    }
}
