//! Finds the stack slots whose place in the frame has no bearing on what a function does.
//!
//! ```text
//! movq %rax, 8(%rsp)          movq %rax, 24(%rsp)
//! call g                      call g
//! movq 8(%rsp), %rax          movq 24(%rsp), %rax
//! ```
//!
//! Such a slot is a variable, as a register is: no pointer reaches it, each access to its bytes has
//! the same address, and no callee reads it. A callee owns its arguments, which lie from the stack
//! pointer up. So they end below the lowest slot that is loaded after a call.

use super::Effects;
use super::stack::KnownFrame;
use crate::analysis::{Code, StackAccess};
use crate::ids::{Id, IdRange};
use crate::ir::{Cfg, Function, InstId, StatementId, TokenId};
use crate::rules::facts::Operation;
use rustc_hash::FxHashMap;
use typed_index_collections::TiSlice;

/// Where an address escapes, the saves lie at the top of the frame, but for this much padding.
const MAX_PADDING: i64 = 16;

pub struct Slot {
    pub offset: i64,
    /// Only slots with the same size, and as far off their alignment, can stand for each other.
    pub shape: [i64; 2],
    /// The tokens of the address in each statement that accesses it.
    pub uses: Vec<(StatementId, IdRange<TokenId>)>,
}

/// Bytes of the frame whose accesses overlap.
struct Cell {
    start: i64,
    end: i64,
    accesses: Vec<StackAccess>,
}

/// In the order of their offsets.
pub fn slots(function: &Function, cfg: &Cfg, effects: &TiSlice<InstId, Effects>) -> Vec<Slot> {
    let code = Code::new(function);
    let Some(known @ KnownFrame { frame, .. }) = &KnownFrame::new(&code, cfg, effects) else {
        return Vec::new();
    };
    let has_known_width = |access: &StackAccess| {
        let operation = code.instructions[access.inst].as_ref().map(|one| one.facts.operation);
        effects[access.inst].is_sized
            || matches!(operation, Some(Operation::Push | Operation::Pop | Operation::Leave))
    };
    let is_private = |cell: &&Cell| cell.accesses.iter().all(|access| known.is_private(access));
    if !frame
        .accesses
        .iter()
        .filter(|access| !access.is_save && frame.taken.is_empty())
        .all(has_known_width)
        || frame.red_zone_bytes > function.dialect.effects.red_zone_bytes.into()
    {
        return Vec::new();
    }
    let cells = cells(&frame.accesses);
    let mut lowest = match frame.highest_at_call {
        Some(stack) if stack.region != 0 => 0,
        Some(stack) => (stack.offset + i64::from(function.dialect.effects.callee_bytes))
            .max(lowest_across_call(function, cfg, &frame.accesses)),
        None => i64::MIN,
    };
    if !frame.taken.is_empty() {
        let saved: i64 = cells.iter().filter(is_private).map(|cell| cell.end - cell.start).sum();
        lowest = lowest.max(-saved - MAX_PADDING);
    }
    let movable = cells.iter().filter(is_private).filter(|cell| cell.start >= lowest);
    let movable = movable.filter(|cell| cell.accesses.iter().all(has_known_width));
    movable.filter_map(|cell| slot(&code, cell)).collect()
}

fn cells(accesses: &[StackAccess]) -> Vec<Cell> {
    // The two halves of a pair have one address, and so are one cell.
    let extent = |own: &[StackAccess]| {
        let (first, last) = (own[0], own[own.len() - 1]);
        let end = last.address.offset + i64::from(last.bytes);
        Cell { start: first.address.offset, end, accesses: own.to_vec() }
    };
    let mut cells: Vec<Cell> = accesses.chunk_by(|a, b| a.inst == b.inst).map(extent).collect();
    cells.sort_by_key(|cell| cell.start);
    cells.dedup_by(|next, cell| {
        let overlaps = next.start < cell.end;
        if overlaps {
            cell.end = cell.end.max(next.end);
            cell.accesses.append(&mut next.accesses);
        }
        overlaps
    });
    cells
}

/// The lowest offset that is restored for the caller, or loaded behind a call in the same block.
fn lowest_across_call(function: &Function, cfg: &Cfg, accesses: &[StackAccess]) -> i64 {
    let mut accesses_of: FxHashMap<InstId, &StackAccess> = FxHashMap::default();
    accesses.iter().for_each(|access| _ = accesses_of.entry(access.inst).or_insert(access));
    let mut lowest = 0;
    for block in &cfg.blocks {
        // After a call, the end of the highest store since. Any store may be that of a pair.
        let mut stored: Option<i64> = None;
        for (id, inst) in block.insts.zip(&function.insts) {
            if let Some(access) = accesses_of.get(&id).filter(|access| access.spelled.is_some()) {
                let offset = access.address.offset;
                if access.stores {
                    stored = stored.map(|end| end.max(offset + 2 * i64::from(access.bytes)));
                } else if access.is_save || stored.is_some_and(|end| end <= offset) {
                    lowest = lowest.min(offset);
                }
            }
            if inst.control.is_call() {
                stored = Some(i64::MIN);
            }
        }
    }
    lowest
}

/// `None` unless all accesses spell one address.
fn slot(code: &Code, cell: &Cell) -> Option<Slot> {
    let function = code.function;
    let text = |tokens: IdRange<TokenId>| code.tokens(tokens).iter().map(|token| token.text);
    let (first, mut uses) = (cell.accesses[0].spelled?, Vec::new());
    for access in cell.accesses.iter().filter(|access| access.half != Some(1)) {
        let (address, id) = (access.spelled?, function.insts[access.inst].statement?);
        // Whoever walks the stack expects the saved frame pointer where the new one points.
        let mut data =
            IdRange::new(function.statements[id].head.plus(1), function.statements[id].tokens.end)
                .zip(&function.tokens)
                .filter(|&(at, _)| !address.contains(at));
        let is_frame_record = access.is_save && data.any(|(_, token)| code.is_base(token));
        if is_frame_record || access.address.offset != cell.start || !text(address).eq(text(first))
        {
            return None;
        }
        uses.push((id, address));
    }
    let alignment = cell.accesses.iter().map(|access| access.bytes).max()?;
    let shape = [cell.end - cell.start, cell.start.rem_euclid(alignment.into())];
    Some(Slot { offset: cell.start, shape, uses })
}
