//! Reads a function as if what it keeps in its frame had stayed in registers.
//!
//! A spill or a reload is a copy. Where neither end is written while the other is live, the two
//! become one value and the copy is left out. Any other copy does real work, and stays.

use super::frame::{Frame, Touch};
use super::function::Function;
use super::slots::{Place, StackSlots};
use crate::effects::{Code, Control, VARIABLE};
use crate::flow::{Lists, Values};
use crate::rules::Dialect;
use crate::rules::facts::Operation;
use crate::syntax::{NONE, Span};

/// Bounds the time, in segments and writes looked at.
const MAX_WORK: usize = 20_000_000;

pub struct Spills {
    slots: StackSlots,
    steps: usize,
    /// The touches that only move all of a slot to or from a register, each with its slot.
    copies: Vec<(Touch, u32)>,
    /// Saves, restores, and changes of the frame's size.
    upkeep: Vec<u32>,
    /// Pushes and pops that may only keep the stack aligned.
    padding: Vec<u32>,
}

/// Values that have become one.
#[derive(Default)]
struct Group {
    members: Vec<u32>,
    live: Vec<Span>,
    writes: Vec<u32>,
    /// Its class and its number of lanes, once it has a register.
    shape: Option<(u32, usize)>,
}

impl Spills {
    pub fn new(function: &Function, frame: &Frame, slots: StackSlots) -> Self {
        let mut widths = vec![0; slots.count];
        for (touch, slot) in slots.values() {
            let width = &mut widths[slot as usize];
            *width = if [0, touch.bytes].contains(width) { touch.bytes } else { NONE };
        }
        let opcode =
            |touch: &Touch| function.instructions[touch.step as usize].as_ref().map(|i| i.opcode);
        let copy = |&(touch, place): &(Touch, Place)| {
            let Place::Value(slot, 0) = place else { return None };
            let is_copy = opcode(&touch)?.is_transfer && widths[slot as usize] != NONE;
            is_copy.then_some((touch, slot))
        };
        let is_push_or_pop = |touch: &&Touch| {
            opcode(touch)
                .is_some_and(|found| matches!(found.operation, Operation::Push | Operation::Pop))
        };
        let saves = frame.touches.iter().filter(|touch| touch.is_save).map(|touch| touch.step);
        Spills {
            copies: slots.places.iter().filter_map(copy).collect(),
            upkeep: saves.chain(frame.adjustments.iter().copied()).collect(),
            padding: frame.touches.iter().filter(is_push_or_pop).map(|touch| touch.step).collect(),
            slots,
            steps: function.code.steps.len(),
        }
    }

    /// Joins values across their slots, and gives the steps to leave out.
    pub fn fold(&self, dialect: &Dialect, code: &Code, values: &mut Values) -> Vec<u32> {
        // Under a rule file of a user's, the text may read otherwise once its slots are named.
        if code.steps.len() != self.steps {
            return Vec::new();
        }
        let first_slot = values.all.len() as u32;
        let mut groups = self.groups(dialect, code, values);
        let mut group_of: Vec<u32> = (0..groups.len() as u32).collect();
        let mut hidden = self.upkeep.clone();
        hidden.extend(self.padding.iter().filter(|&&step| is_padding(dialect, code, values, step)));
        hidden.retain(|&step| code.steps[step as usize].control == Control::Next);

        // For each step, the two ends of each of its copies, and how many of those are left.
        let mut ends = vec![[None; 2]; code.steps.len()];
        let mut left_over = vec![0; code.steps.len()];
        self.copies.iter().for_each(|(touch, _)| {
            left_over[touch.step as usize] = 1 + u8::from(touch.half.is_some())
        });
        let mut settle = |step: usize| {
            left_over[step] -= 1;
            hidden.extend((left_over[step] == 0).then_some(step as u32));
        };
        let mut sources = vec![NONE; groups.len()];
        for &(touch, slot) in &self.copies {
            let Some(value) = moved_value(code, values, touch.step, touch.half) else { continue };
            let slot = first_slot + slot;
            if groups[value as usize].shape.is_some() {
                ends[touch.step as usize][touch.half.unwrap_or(0)] = Some([value, slot]);
            } else if touch.stores && groups[slot as usize].writes.len() == 1 {
                // A value that keeps its register can only lend its name.
                sources[slot as usize] = value;
                settle(touch.step as usize);
            }
        }
        let mut work = 0;
        let mut is_folded = vec![false; code.steps.len()];
        for (step, pair) in ends
            .iter()
            .enumerate()
            .flat_map(|(step, pairs)| pairs.iter().flatten().map(move |pair| (step, pair)))
        {
            let [a, b] = pair.map(|end| group_of[end as usize] as usize);
            let is_between = |step: &u32| {
                ends[*step as usize].iter().flatten().any(|pair| {
                    pair.iter().all(|&end| [a, b].contains(&(group_of[end as usize] as usize)))
                })
            };
            let disturbs = |writer: &Group, other: &Group| {
                let mut writes = writer.writes.iter().filter(|step| !is_between(step));
                writes.any(|step| {
                    other.live.iter().any(|span| span.range().contains(&(2 * *step as usize + 1)))
                })
            };
            if a != b {
                let (left, right) = (&groups[a], &groups[b]);
                work += (left.writes.len() + 1) * right.live.len()
                    + (right.writes.len() + 1) * left.live.len();
                let is_alike =
                    left.shape.zip(right.shape).is_none_or(|(left, right)| left == right);
                if work > MAX_WORK || !is_alike || disturbs(left, right) || disturbs(right, left) {
                    continue;
                }
                let mut writes = [&left.writes[..], &right.writes].concat();
                writes.retain(|step| !is_between(step));
                let gone = std::mem::take(&mut groups[a]);
                gone.members.iter().for_each(|&member| group_of[member as usize] = b as u32);
                let kept = &mut groups[b];
                (kept.writes, kept.shape) = (writes, kept.shape.or(gone.shape));
                kept.members.extend(gone.members);
                kept.live.extend(gone.live);
            }
            is_folded[step] = true;
            settle(step);
        }
        join(values, &groups, &sources, &is_folded);
        hidden
    }

    /// One for each value, then one for each slot.
    fn groups(&self, dialect: &Dialect, code: &Code, values: &Values) -> Vec<Group> {
        let of_values = (0..values.all.len()).map(|id| values.segments.get(id));
        let of_slots = (0..self.slots.count).map(|id| self.slots.segments.get(id));
        let group = |(id, live): (u32, &[Span])| Group {
            members: vec![id],
            live: live.to_vec(),
            ..Group::default()
        };
        let mut groups: Vec<Group> = (0..).zip(of_values.chain(of_slots)).map(group).collect();
        for (value, group) in values.all.iter().zip(&mut groups) {
            let register = code.accesses[value.access as usize].register;
            let register = (register != VARIABLE).then(|| &dialect.registers[register]);
            let lanes =
                register.filter(|found| found.packed).map_or(0, |_| value.lanes.range().len());
            let class = register.map_or(NONE, |found| found.class.into());
            group.shape = (!value.is_pinned && !value.is_saved).then_some((class, lanes));
        }
        for (index, step) in (0..).zip(&code.steps) {
            for node in step.all_accesses() {
                let (access, group) =
                    (&code.accesses[node], &mut groups[values.of_access[node] as usize]);
                group.writes.extend((access.writes > 0).then_some(index));
                // The parts of a packed register are named by their place in it.
                let lanes = usize::from(access.reads.max(access.writes));
                group.shape = group.shape.filter(|&(_, whole)| whole == 0 || whole == lanes);
            }
        }
        for (touch, slot) in self.slots.values().filter(|(touch, _)| touch.stores) {
            groups[values.all.len() + slot as usize].writes.push(touch.step);
        }
        groups
    }
}

/// The value in the one register that a step moves, or in that half of its two.
fn moved_value(code: &Code, values: &Values, step: u32, half: Option<usize>) -> Option<u32> {
    let step = &code.steps[step as usize];
    let is_plain = step.condition.is_none() && step.control == Control::Next;
    (is_plain && step.accesses.range().len() == 1 + usize::from(half.is_some()))
        .then(|| values.of_access[step.accesses.start as usize + half.unwrap_or(0)])
}

/// A push of a register that holds nothing, or a pop into one that nothing reads.
fn is_padding(dialect: &Dialect, code: &Code, values: &Values, step: u32) -> bool {
    let (Some(value), Some(convention)) =
        (moved_value(code, values, step, None), &dialect.convention)
    else {
        return false;
    };
    let (value, step) = (&values.all[value as usize], &code.steps[step as usize]);
    match step.writes.is_empty() {
        true => {
            value.is_on_entry
                && value.defined_at == NONE
                && !step.reads.meets(convention.unknown.reads)
        }
        false => value.reads == 0 && !code.accesses[step.accesses.start as usize].is_seen,
    }
}

/// Each group goes by the member that is made first, by something other than a reload.
fn join(values: &mut Values, groups: &[Group], sources: &[u32], is_folded: &[bool]) {
    let count = values.all.len();
    let mut leader_of: Vec<u32> = (0..count as u32).collect();
    let mut segments: Vec<(u32, Span)> = Vec::new();
    for group in groups {
        let members = || group.members.iter().copied().filter(|&id| (id as usize) < count);
        let made_at = |id: &u32| {
            let step = values.all[*id as usize].defined_at;
            (is_folded.get(step as usize) != Some(&false), step)
        };
        let Some(leader) = members().min_by_key(made_at) else { continue };
        members().for_each(|id| leader_of[id as usize] = leader);
        let source = group.members.iter().map(|&id| sources[id as usize]).min();
        values.all[leader as usize].copy_of = source.unwrap_or(NONE);
        segments.extend(group.live.iter().map(|&span| (leader, span)));
    }
    values
        .of_access
        .iter_mut()
        .filter(|id| **id != NONE)
        .for_each(|id| *id = leader_of[*id as usize]);
    values.segments = Lists::new(count, segments.iter().copied());
}
