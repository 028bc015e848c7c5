//! Finds the slots of a frame that only the function's own loads and stores can reach, and splits
//! them into values as registers are.
//!
//! The text gives an object's address and not its size. So all that lies above a taken address is
//! left alone, up to the next slot that is known to hold a saved register or a spill.

use super::frame::{Address, Frame, StackAccess};
use super::{Code, Shortfall};
use crate::flow::{WebId, Webs};
use crate::ids::{Id, IdRange, filled, ids};
use crate::ir::{Cfg, Inst, InstId, Operand, OperandId, Span};
use crate::lists::Lists;
use std::collections::BTreeSet;
use typed_index_collections::TiVec;

ids!(u32:
    /// One value in the frame. The same bytes may hold several, one after the other.
    SlotId,
);

/// What an address in the frame stands for.
#[derive(Clone, Copy, Debug)]
pub enum SlotRef {
    /// So many bytes into a slot.
    Slot(SlotId, i64),
    /// So many bytes into the arguments that the caller left on the stack.
    Arguments(i64),
}

pub struct StackSlots {
    /// In the order of the instructions.
    pub accesses: Vec<(StackAccess, SlotRef)>,
    pub count: usize,
    /// The program points at which each slot is live.
    pub segments: Lists<SlotId, Span>,
}

/// Bytes of the frame whose accesses overlap.
struct Cell {
    start: Address,
    end: Address,
    accesses: Vec<StackAccess>,
}

pub fn stack_slots(code: &Code, cfg: &Cfg, frame: &Frame) -> Result<StackSlots, Shortfall> {
    if frame.is_partial {
        return Err(Shortfall::StackDepth);
    }
    let pushed = i64::from(code.dialect.facts.written.stack.return_address.unwrap_or(0));
    let spelled = frame.accesses.iter().filter(|access| access.spelled.is_some());
    let (locals, arguments): (Vec<StackAccess>, Vec<StackAccess>) =
        spelled.partition(|access| access.address.offset < 0 || access.address.region != 0);
    let mut found = split_into_slots(code, cfg, &private_cells(code, frame, cells(locals)))
        .ok_or(Shortfall::Slots)?;
    let argument =
        |access: StackAccess| (access, SlotRef::Arguments(access.address.offset - pushed));
    found.accesses.extend(arguments.into_iter().map(argument));
    found.accesses.sort_by_key(|(access, _)| (access.inst, access.half));
    // The address of a pair is named for both of its registers or for neither.
    let by_inst = found.accesses.chunk_by(|a, b| a.0.inst == b.0.inst);
    found.accesses = by_inst
        .filter(|all| all.len() == 2 || all[0].0.half.is_none())
        .flatten()
        .copied()
        .collect();
    Ok(found)
}

fn cells(mut accesses: Vec<StackAccess>) -> Vec<Cell> {
    accesses.sort_by_key(|access| access.address);
    let mut cells: Vec<Cell> = Vec::new();
    for access in accesses {
        let end = access.address.plus(access.bytes.into());
        match cells.last_mut().filter(|cell| access.address < cell.end) {
            Some(cell) => {
                cell.end = cell.end.max(end);
                cell.accesses.push(access);
            }
            None => cells.push(Cell { start: access.address, end, accesses: vec![access] }),
        }
    }
    cells
}

/// The cells that neither a callee nor a pointer can reach.
fn private_cells(code: &Code, frame: &Frame, mut cells: Vec<Cell>) -> Vec<Cell> {
    let taken: BTreeSet<Address> = frame.taken.iter().copied().collect();
    // No object of the program spans a saved register or a spill, so those bound how far a pointer
    // can reach.
    let is_compilers = |access: &StackAccess| access.is_save || is_marked_as_spill(code, access);
    let bounds: BTreeSet<Address> =
        frame.accesses.iter().filter(|one| is_compilers(one)).map(|one| one.address).collect();
    let may_pass = code.dialect.convention.is_some()
        && code.function.insts.iter().any(|inst| inst.control.is_call());
    let mut last_region_loaded = None;
    cells.retain(|cell| {
        if cell.accesses.iter().any(|access| access.loads) {
            last_region_loaded = Some(cell.start.region);
        }
        // What is stored at the bottom of the frame and never loaded is for a callee.
        let is_passed = may_pass
            && last_region_loaded != Some(cell.start.region)
            && cell.accesses.iter().any(|access| access.is_from_stack_pointer);
        let below = taken.range(..cell.end).next_back().filter(|at| at.region == cell.start.region);
        let is_in_object = below
            .is_some_and(|&object| bounds.range(object.min(cell.start)..cell.end).next().is_none());
        cell.accesses.iter().any(is_compilers) || !is_passed && !is_in_object
    });
    cells
}

/// Whether the line's comment marks the access as a spill or a reload, as clang's comments do.
fn is_marked_as_spill(code: &Code, access: &StackAccess) -> bool {
    let Some(instruction) = &code.instructions[access.inst] else { return false };
    let rest = &code.function.text[instruction.statement.source.end as usize..];
    let comment = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
    let mut marks = code.dialect.facts.written.stack.spill_comments.split_whitespace();
    marks.any(|mark| comment.trim_ascii_end().ends_with(mark.as_bytes()))
}

/// Finds the webs of a copy of the function in which each cell is a virtual register, and its
/// accesses are the only operands.
fn split_into_slots(code: &Code, cfg: &Cfg, cells: &[Cell]) -> Option<StackSlots> {
    let (function, registers) = (code.function, &code.dialect.registers);
    let of_cells = cells
        .iter()
        .enumerate()
        .flat_map(|(at, cell)| cell.accesses.iter().map(move |&one| (one, at)));
    let mut accesses: TiVec<OperandId, (StackAccess, usize)> = of_cells.collect();
    accesses.sort_by_key(|(access, _)| (access.inst, access.half));
    let mut insts: TiVec<InstId, Inst> =
        function.insts.iter().map(|inst| Inst::synthetic(inst.control)).collect();
    let mut operands: TiVec<OperandId, Operand> = TiVec::new();
    for (id, &(access, at)) in accesses.iter_enumerated() {
        let (cell, real) = (&cells[at], &function.insts[access.inst]);
        let is_whole =
            access.address == cell.start && access.address.plus(access.bytes.into()) == cell.end;
        let has_prefix =
            function.statement_of(real).is_some_and(|own| own.head != own.tokens.start);
        let reads = access.loads || !is_whole || real.condition.is_some() || has_prefix;
        operands.push(Operand::new(
            None,
            registers.lane_count() + at as u32,
            reads.into(),
            access.stores.into(),
        ));
        let own = &mut insts[access.inst].operands;
        *own = IdRange::new(if own.is_empty() { id } else { own.start }, id.plus(1));
    }
    let lanes = registers.lane_count() as usize + cells.len();
    let mut webs = Webs::new(registers, &insts, &operands, cfg, lanes, &TiVec::new()).ok()?;
    let web_of: TiVec<OperandId, WebId> = operands.keys().map(|id| webs.of_operand(id)).collect();
    // A web without a store is no slot: its value came from a push, or from somewhere unseen.
    let (mut slot_of, mut count): (TiVec<WebId, Option<SlotId>>, usize) =
        (filled(None, webs.bound()), 0);
    for (_, &web) in accesses.iter().zip(&web_of).filter(|((access, _), _)| access.stores) {
        if slot_of[web].is_none() {
            (slot_of[web], count) = (Some(SlotId::from(count)), count + 1);
        }
    }
    let reference = |(id, &(access, at)): (OperandId, &(StackAccess, usize))| {
        let within = access.address.offset.saturating_sub(cells[at].start.offset);
        Some((access, SlotRef::Slot(slot_of[web_of[id]]?, within)))
    };
    let segments =
        webs.segments.iter().filter_map(|&(id, span)| Some((slot_of[web_of[id]]?, span)));
    let accesses = accesses.iter_enumerated().filter_map(reference).collect();
    Some(StackSlots { accesses, count, segments: Lists::new(count, segments) })
}

impl StackSlots {
    /// The accesses to slots, each with its slot.
    pub fn of_slots(&self) -> impl Iterator<Item = (&StackAccess, SlotId)> {
        self.accesses.iter().filter_map(|(access, reference)| match reference {
            SlotRef::Slot(id, _) => Some((access, *id)),
            SlotRef::Arguments(_) => None,
        })
    }
}
