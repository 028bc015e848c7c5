//! Reads a function as if what it keeps in its frame had stayed in registers.
//!
//! A spill or a reload is a copy. Where neither end is written while the other is live, the two
//! become one value and the copy is left out. Any other copy does real work, and stays.

use super::{Code, Frame, Shortfall, SlotId, SlotRef, StackAccess, StackSlots};
use crate::flow::{ValueId, Values};
use crate::ids::{Id, filled, ids};
use crate::ir::{Control, Function, InstId, Span};
use crate::lists::Lists;
use crate::rules::facts::Operation;
use typed_index_collections::{TiSlice, TiVec};

ids!(u32:
    /// A value, or after all values, a slot. A group has the id of one of its members.
    NodeId,
);

/// Bounds the time, in segments and writes looked at.
const MAX_WORK: usize = 20_000_000;

pub struct Spills {
    slots: StackSlots,
    inst_count: usize,
    /// The accesses that only move all of a slot to or from a register.
    copies: Vec<(StackAccess, SlotId)>,
    /// Saves, restores, and changes of the frame's size.
    upkeep: Vec<InstId>,
    /// Pushes and pops, which may only keep the stack aligned.
    pushes: Vec<InstId>,
}

/// Values and slots that have been coalesced.
#[derive(Default)]
struct Group {
    members: Vec<NodeId>,
    live: Vec<Span>,
    writes: Vec<InstId>,
    /// `None` until it has a value that can be renamed.
    register: Option<RegisterShape>,
}

#[derive(Clone, Copy, PartialEq)]
struct RegisterShape {
    /// `None` for a virtual register.
    class: Option<u16>,
    /// Only where registers of several widths share lanes, as ARM's do.
    lanes: Option<usize>,
}

/// For each instruction, the value and the slot of each of its copies. A pair has two.
type Copies = TiVec<InstId, [Option<[NodeId; 2]>; 2]>;

impl Spills {
    pub fn new(code: &Code, frame: &Frame, slots: StackSlots) -> Self {
        // For each slot, the fewest and the most bytes that an access moves.
        let mut widths: TiVec<SlotId, (u32, u32)> = filled((u32::MAX, 0), slots.count);
        for (access, slot) in slots.of_slots() {
            widths[slot] = (widths[slot].0.min(access.bytes), widths[slot].1.max(access.bytes));
        }
        let facts =
            |access: &StackAccess| code.instructions[access.inst].as_ref().map(|found| found.facts);
        let copy = |&(access, reference): &(StackAccess, SlotRef)| {
            let SlotRef::Slot(slot, 0) = reference else { return None };
            (facts(&access)?.is_transfer && widths[slot].0 == widths[slot].1)
                .then_some((access, slot))
        };
        let is_push_or_pop = |access: &&StackAccess| {
            facts(access)
                .is_some_and(|facts| matches!(facts.operation, Operation::Push | Operation::Pop))
        };
        let saves = frame.accesses.iter().filter(|access| access.is_save).map(|access| access.inst);
        Spills {
            copies: slots.accesses.iter().filter_map(copy).collect(),
            upkeep: saves.chain(frame.adjustments.iter().copied()).collect(),
            pushes: frame
                .accesses
                .iter()
                .filter(is_push_or_pop)
                .map(|access| access.inst)
                .collect(),
            slots,
            inst_count: code.function.insts.len(),
        }
    }

    /// Joins values across their slots, and gives the instructions to leave out.
    pub fn fold(
        &self,
        function: &Function,
        values: &mut Values,
        shortfalls: &mut Vec<Shortfall>,
    ) -> Vec<InstId> {
        // The instruction ids come from the lowering before the slots were named. With a user's
        // rules the second lowering may differ, and the ids would then be wrong.
        if function.insts.len() != self.inst_count {
            return Vec::new();
        }
        let mut hidden = self.upkeep.clone();
        hidden.extend(self.pushes.iter().filter(|&&inst| is_padding(function, values, inst)));
        hidden.retain(|&inst| function.insts[inst].control == Control::Next);

        let mut groups = self.groups(function, values);
        let mut copies: Copies = filled([None; 2], function.insts.len());
        // For each slot whose only store is of a pinned value, that value. It cannot be coalesced,
        // so the reloads are only named after it.
        let mut sources: TiVec<NodeId, Option<ValueId>> = filled(None, groups.len());
        // An instruction is left out once all of its copies are settled.
        let mut settled: TiVec<InstId, usize> = filled(0, function.insts.len());
        for &(access, slot) in &self.copies {
            let Some(value) = moved_value(function, values, access.inst, access.half) else {
                continue;
            };
            let ends = [value.index(), values.all.len() + slot.index()].map(NodeId::from);
            if groups[ends[0]].register.is_some() {
                copies[access.inst][access.half.unwrap_or(0)] = Some(ends);
            } else if access.stores && groups[ends[1]].writes.len() == 1 {
                sources[ends[1]] = Some(value);
                settled[access.inst] += 1;
            }
        }
        let mut is_coalesced: TiVec<InstId, bool> = filled(false, function.insts.len());
        for inst in coalesce(&mut groups, &copies, shortfalls) {
            (is_coalesced[inst], settled[inst]) = (true, settled[inst] + 1);
        }
        let is_settled =
            |access: &&StackAccess| settled[access.inst] == 1 + usize::from(access.half.is_some());
        hidden.extend(
            self.copies
                .iter()
                .map(|(access, _)| access)
                .filter(is_settled)
                .map(|access| access.inst),
        );
        rename(values, &groups.raw, &sources, &is_coalesced);
        hidden
    }

    /// A group for each value and each slot.
    fn groups(&self, function: &Function, values: &Values) -> TiVec<NodeId, Group> {
        let of_values = values.all.keys().map(|id| &values.segments[id]);
        let of_slots = (0..self.slots.count).map(|id| &self.slots.segments[SlotId::from(id)]);
        let group = |(id, live): (usize, &[Span])| Group {
            members: vec![id.into()],
            live: live.to_vec(),
            ..Group::default()
        };
        let mut groups: TiVec<NodeId, Group> =
            of_values.chain(of_slots).enumerate().map(group).collect();
        for (value, group) in values.all.iter().zip(&mut groups) {
            let register =
                function.operands[value.operand].register.map(|id| &function.dialect.registers[id]);
            let lanes = register.filter(|found| found.packed).map(|_| value.lanes.range().len());
            let shape = RegisterShape { class: register.map(|found| found.class), lanes };
            group.register = (!value.is_pinned && !value.is_saved).then_some(shape);
        }
        for (inst_id, inst) in function.insts.iter_enumerated() {
            for id in inst.all_operands() {
                let (operand, group) =
                    (&function.operands[id], &mut groups.raw[values.of_operand[id].index()]);
                group.writes.extend((operand.writes > 0).then_some(inst_id));
                // The parts of a packed register are named by their place in it, so it must stay
                // whole.
                let lanes = usize::from(operand.reads.max(operand.writes));
                group.register =
                    group.register.filter(|shape| shape.lanes.is_none_or(|whole| whole == lanes));
            }
        }
        for (access, slot) in self.slots.of_slots().filter(|(access, _)| access.stores) {
            groups.raw[values.all.len() + slot.index()].writes.push(access.inst);
        }
        groups
    }
}

/// Merges the two ends of each copy unless they interfere. Gives the instruction of each copy whose
/// ends are now one group.
fn coalesce(
    groups: &mut TiSlice<NodeId, Group>,
    copies: &Copies,
    shortfalls: &mut Vec<Shortfall>,
) -> Vec<InstId> {
    let mut group_of: TiVec<NodeId, NodeId> = groups.keys().collect();
    let (mut coalesced, mut work) = (Vec::new(), 0);
    for (inst, ends) in copies
        .iter_enumerated()
        .flat_map(|(id, all)| all.iter().flatten().map(move |ends| (id, ends)))
    {
        let [a, b] = ends.map(|end| group_of[end]);
        if a != b {
            let is_copy_between = |&inst: &InstId| {
                copies[inst]
                    .iter()
                    .flatten()
                    .any(|ends| ends.iter().all(|&end| [a, b].contains(&group_of[end])))
            };
            let interferes = |writer: &Group, other: &Group| {
                let mut points = writer
                    .writes
                    .iter()
                    .filter(|inst| !is_copy_between(inst))
                    .map(|inst| inst.write_point());
                points.any(|point| {
                    other.live.iter().any(|span| (span.start..span.end).contains(&point))
                })
            };
            let (left, right) = (&groups[a], &groups[b]);
            work += (left.writes.len() + 1) * right.live.len()
                + (right.writes.len() + 1) * left.live.len();
            let is_alike =
                left.register.zip(right.register).is_none_or(|(left, right)| left == right);
            if work > MAX_WORK || !is_alike || interferes(left, right) || interferes(right, left) {
                continue;
            }
            let mut writes = [&left.writes[..], &right.writes].concat();
            writes.retain(|inst| !is_copy_between(inst));
            let gone = std::mem::take(&mut groups[a]);
            gone.members.iter().for_each(|&member| group_of[member] = b);
            let kept = &mut groups[b];
            (kept.writes, kept.register) = (writes, kept.register.or(gone.register));
            kept.members.extend(gone.members);
            kept.live.extend(gone.live);
        }
        coalesced.push(inst);
    }
    shortfalls.extend((work > MAX_WORK).then_some(Shortfall::Spills));
    coalesced
}

/// The value in the one register that an instruction moves, or in that half of its two.
fn moved_value(
    function: &Function,
    values: &Values,
    id: InstId,
    half: Option<usize>,
) -> Option<ValueId> {
    let inst = &function.insts[id];
    let is_plain = inst.condition.is_none() && inst.control == Control::Next;
    (is_plain && inst.operands.len() == 1 + usize::from(half.is_some()))
        .then(|| values.of_operand[inst.operands.start.plus(half.unwrap_or(0))])
}

/// A push of a register that holds nothing, or a pop into one that nothing reads.
fn is_padding(function: &Function, values: &Values, id: InstId) -> bool {
    let (Some(value), Some(convention)) =
        (moved_value(function, values, id, None), &function.dialect.convention)
    else {
        return false;
    };
    let (value, inst) = (&values.all[value], &function.insts[id]);
    match function.access(inst).writes.is_empty() {
        true => {
            value.is_live_on_entry
                && value.defined_at.is_none()
                && !function.access(inst).reads.meets(convention.unknown.reads)
        }
        false => value.reads == 0 && !function.operands[inst.operands.start].is_exposed,
    }
}

/// Merges the values of each group into one leader: the earliest that is not defined by a coalesced
/// reload, if there is such a one.
fn rename(
    values: &mut Values,
    groups: &[Group],
    sources: &TiSlice<NodeId, Option<ValueId>>,
    is_coalesced: &TiSlice<InstId, bool>,
) {
    let count = values.all.len();
    let mut leader_of: TiVec<ValueId, ValueId> = values.all.keys().collect();
    let mut segments: Vec<(ValueId, Span)> = Vec::new();
    for group in groups {
        let members = || {
            group.members.iter().map(|id| id.index()).filter(|&id| id < count).map(ValueId::from)
        };
        let rank = |&id: &ValueId| {
            let inst = values.all[id].defined_at;
            (inst.is_none_or(|inst| is_coalesced[inst]), inst.is_none(), inst)
        };
        let Some(leader) = members().min_by_key(rank) else { continue };
        members().for_each(|id| leader_of[id] = leader);
        values.all[leader].copy_of = group.members.iter().filter_map(|&id| sources[id]).min();
        segments.extend(group.live.iter().map(|&span| (leader, span)));
    }
    values.of_operand.iter_mut().for_each(|id| *id = leader_of[*id]);
    values.segments = Lists::new(count, segments.iter().copied());
}
