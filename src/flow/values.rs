//! Makes a value of each web, and decides which values must keep their register.
//!
//! A value is *pinned*, and printed as its register, wherever code outside the function may rely on
//! that register: for an argument, for a result, and for a write with no purpose that is known
//! here.

use super::DeadLanes;
use super::opaque::pin_at_opaque;
use super::webs::{WebId, Webs};
use crate::Abi;
use crate::ids::{filled, ids};
use crate::ir::{
    Cfg, Fallback, Function, InstId, OperandId, OperandKind, Span, StackUse, Token, TokenKind,
};
use crate::lists::Lists;
use crate::rules::convention::Convention;
use crate::rules::lanes::{LaneSet, by_width};
use typed_index_collections::{TiSlice, TiVec};

ids!(u32: ValueId);

/// A frame pointer is set up within this many instructions of the entry.
const PROLOGUE_INSTS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Value {
    /// The value's first explicit operand, or its first implicit one if it has no other.
    pub operand: OperandId,
    /// The first instruction that writes it through an explicit operand. A read-modify-write counts
    /// only if the register is virtual or the instruction is conditional.
    pub defined_at: Option<InstId>,
    /// The first instruction that writes it without spelling it, as a call writes its result.
    pub implied_at: Option<InstId>,
    /// The value that it is named after. Set when spills are folded, for the reload of a pinned
    /// value.
    pub copy_of: Option<ValueId>,
    pub lanes: Span,
    /// How many of its operands are reads that the text spells.
    pub reads: u32,
    /// How often anything reads or writes it.
    pub accesses: u32,
    /// Something reads it or may read it, whether or not the text says so.
    pub is_used: bool,
    /// It may still be in its register when the function leaves.
    pub reaches_exit: bool,
    pub is_live_on_entry: bool,
    /// It is what a callee-saved register holds on entry and on return.
    pub is_saved: bool,
    pub is_pinned: bool,
}

pub struct Values {
    pub all: TiVec<ValueId, Value>,
    pub of_operand: TiVec<OperandId, ValueId>,
    /// The program points at which each value is live.
    pub segments: Lists<ValueId, Span>,
    /// In a function with subroutines: those points, and for a value that a subroutine writes, the
    /// calls of that. So it does not take the name of a value that lives across such a call.
    with_calls: Option<Lists<ValueId, Span>>,
}

impl Values {
    pub fn of(&self, operand: OperandId) -> &Value {
        &self.all[self.of_operand[operand]]
    }

    /// The program points at which no other value may have the name of this one.
    pub fn name_range(&self, value: ValueId) -> &[Span] {
        &self.with_calls.as_ref().unwrap_or(&self.segments)[value]
    }
}

impl Value {
    /// The earlier of `defined_at` and `implied_at`.
    pub fn first_written_at(&self) -> Option<InstId> {
        self.defined_at.into_iter().chain(self.implied_at).min()
    }

    fn lane_set<const N: usize>(&self) -> LaneSet<N> {
        LaneSet::run(self.lanes.start, (self.lanes.end - self.lanes.start) as u8)
    }
}

/// Finds the values of `function` and their live ranges, and decides which are pinned. Where the
/// calling convention is applied, that includes every value in the lanes `fixed`.
pub fn find_values(
    function: &mut Function,
    cfg: &Cfg,
    fixed: LaneSet,
    dead: &DeadLanes,
    abi: Abi,
) -> Result<Values, Fallback> {
    pin_at_opaque(function)?;
    let function = &*function;
    let (dialect, lanes) = (function.dialect, function.lane_count());
    let mut webs =
        Webs::new(&dialect.registers, &function.insts, &function.operands, cfg, lanes, dead)?;
    let (mut all, of_operand) = gather(function, &mut webs);
    note_first_writes(function, &webs, &of_operand, &mut all);
    for &read in &webs.from_entry {
        all[of_operand[read]].is_live_on_entry = true;
    }
    // A virtual register has no life outside its function, so unknown code cannot have set it.
    for &read in &webs.from_unknown {
        all[of_operand[read]].is_pinned |= function.operands[read].register.is_some();
    }
    match &dialect.convention {
        Some(_) if abi == Abi::None => {}
        Some(convention) => {
            let registers = &dialect.registers;
            by_width!(registers, pin_frame_pointer(function, convention, &of_operand, &mut all));
            by_width!(registers, pin_by_convention(function, convention, &mut all.raw, fixed));
        }
        None if function.is_kernel() => {}
        None => {
            for value in all.iter_mut().filter(|value| value.is_live_on_entry) {
                value.is_pinned |= value.lanes.start < dialect.registers.lane_count();
            }
        }
    }
    let segments = webs.segments.iter().map(|&(operand, span)| (of_operand[operand], span));
    let with_calls = (!cfg.subroutines.is_empty()).then(|| {
        let calls = calls_of_writers(function, cfg, &of_operand);
        Lists::new(all.len(), segments.clone().chain(calls.iter().copied()))
    });
    Ok(Values { segments: Lists::new(all.len(), segments), with_calls, all, of_operand })
}

/// Each value that a subroutine writes, with each call of that subroutine.
fn calls_of_writers(
    function: &Function,
    cfg: &Cfg,
    of_operand: &TiSlice<OperandId, ValueId>,
) -> Vec<(ValueId, Span)> {
    let mut found = Vec::new();
    for subroutine in &cfg.subroutines {
        let code = subroutine.code.iter().flat_map(|code| code.of(&function.insts));
        let operands = code.flat_map(|inst| inst.operands.zip(&function.operands));
        let written = operands.filter(|(_, operand)| operand.writes > 0);
        let mut written: Vec<ValueId> = written.map(|(id, _)| of_operand[id]).collect();
        written.sort_unstable();
        written.dedup();
        for call in subroutine.callers.iter().filter_map(|&block| cfg.blocks[block].insts.last()) {
            let span = Span { start: call.read_point(), end: call.write_point() };
            found.extend(written.iter().map(|&value| (value, span)));
        }
    }
    found
}

/// Numbers the webs in the order of their first operands, and sums up the operands of each.
fn gather(
    function: &Function,
    webs: &mut Webs,
) -> (TiVec<ValueId, Value>, TiVec<OperandId, ValueId>) {
    let mut of_web: TiVec<WebId, Option<ValueId>> = filled(None, webs.bound());
    let mut all: TiVec<ValueId, Value> = TiVec::with_capacity(function.operands.len() / 2);
    let mut of_operand = TiVec::with_capacity(function.operands.len());
    for (id, operand) in function.operands.iter_enumerated() {
        let value_id = *of_web[webs.of_operand(id)].get_or_insert_with(|| {
            all.push_and_get_key(Value {
                operand: id,
                defined_at: None,
                implied_at: None,
                copy_of: None,
                lanes: Span { start: operand.lane, end: operand.lane },
                reads: 0,
                accesses: 0,
                is_used: false,
                reaches_exit: false,
                is_live_on_entry: false,
                is_saved: false,
                is_pinned: false,
            })
        });
        of_operand.push(value_id);
        let (value, is_read, is_spelled) =
            (&mut all[value_id], operand.reads > 0, operand.token.is_some());
        if is_spelled && function.operands[value.operand].token.is_none() {
            value.operand = id;
        }
        let end = operand.lane + u32::from(operand.reads.max(operand.writes).max(1));
        value.lanes =
            Span { start: value.lanes.start.min(operand.lane), end: value.lanes.end.max(end) };
        value.is_pinned |= operand.kind == OperandKind::Pinned;
        value.reads += u32::from(is_read && is_spelled);
        value.accesses += u32::from(is_read) + u32::from(operand.writes > 0);
        value.is_used |= is_read || operand.is_exposed;
        value.reaches_exit |= operand.reaches_exit;
    }
    (all, of_operand)
}

/// Sets `defined_at` and `implied_at`. Each write starts a segment, and those segments are in the
/// order of their instructions, so the first one found for a value is the earliest.
fn note_first_writes(
    function: &Function,
    webs: &Webs,
    of_operand: &TiSlice<OperandId, ValueId>,
    all: &mut TiSlice<ValueId, Value>,
) {
    for &(id, span) in &webs.segments {
        let (inst, true) = InstId::at_point(span.start) else { continue };
        let (operand, value) = (&function.operands[id], &mut all[of_operand[id]]);
        if operand.token.is_none() {
            value.implied_at.get_or_insert(inst);
        } else if operand.reads == 0
            || operand.kind == OperandKind::Masked
            || operand.register.is_none()
            || function.insts[inst].condition.is_some()
            || function.insts[inst].form.is_guarded
        {
            value.defined_at.get_or_insert(inst);
        }
    }
}

/// Debuggers and unwinders expect the frame pointer in its register, and so do readers.
fn pin_frame_pointer<const N: usize>(
    function: &Function,
    convention: &Convention,
    of_operand: &TiSlice<OperandId, ValueId>,
    all: &mut TiSlice<ValueId, Value>,
) {
    let is_stack = |token: &Token| matches!(token.kind, TokenKind::Fixed(id) if convention.stack.contains(&id));
    for inst in function.insts.iter().take(PROLOGUE_INSTS) {
        let tokens = function.arguments_of(inst);
        let is_load = || tokens.iter().any(|token| token.is(b'(') || token.is(b'['));
        let access = inst.access::<N>(&function.operands);
        if access.writes.meets(convention.frame.resize())
            && access.reads.is_empty()
            && !is_load()
            && tokens.iter().any(is_stack)
        {
            inst.operands.iter().for_each(|id| all[of_operand[id]].is_pinned = true);
        }
    }
}

fn pin_by_convention<const N: usize>(
    function: &Function,
    convention: &Convention,
    all: &mut [Value],
    fixed: LaneSet,
) {
    let (mut fixed, saved) = (fixed.resize::<N>(), convention.saved.resize::<N>());
    // A constant that nothing reads and that survives to an exit is there to clear its register.
    // Which values were in that register then matters, so all of them are pinned.
    for value in all.iter().filter(|value| !value.is_used && value.reaches_exit) {
        let definition = value.defined_at.map(|id| &function.insts[id]);
        let is_constant = definition.is_some_and(|inst| {
            inst.access::<N>(&function.operands).reads.is_empty()
                && inst.form.stack == StackUse::None
        });
        fixed |= value.lane_set().when(is_constant);
    }
    // A GPU's code is full of results that nothing reads: carries, saved masks, the rest of a load.
    let names_unused = function.dialect.threads.is_some();
    let mut pinned = LaneSet::<N>::NONE;
    for value in all.iter_mut() {
        let is_in_saved_register = value.lane_set().meets(saved);
        value.is_saved = value.is_live_on_entry && is_in_saved_register;
        value.is_pinned |= value.lane_set().meets(fixed)
            || match value.is_live_on_entry {
                true => !value.is_saved,
                // Nothing is gained by naming a result, or a value that exists only to be passed. A
                // value with no known purpose may have one that the rules do not know.
                false => {
                    value.defined_at.is_none() && value.implied_at.is_some()
                        || !value.is_used && !names_unused
                        || value.is_used && value.reads == 0 && !is_in_saved_register
                }
            };
        pinned |= value.lane_set().when(value.is_pinned);
    }
    // If any value in a callee-saved register is pinned, its save and restore must show the
    // register too, or a diff would miss that a different one is saved.
    for value in all.iter_mut().filter(|value| value.is_saved) {
        value.is_pinned |= value.lane_set().meets(pinned);
    }
}
