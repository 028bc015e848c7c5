//! Finds the slots of a frame that only the function's own loads and stores can reach, and splits
//! them into values as registers are.
//!
//! The text gives an object's address and not its size. So all that lies above a taken address is
//! left alone, up to the next slot that is known to hold a saved register or a spill.

use super::frame::{Address, Frame, Touch};
use super::function::Function;
use crate::effects::{Access, AccessKind, Code, Control, VARIABLE};
use crate::flow::{Graph, Lists, Webs};
use crate::syntax::{NONE, Span};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// So many bytes into a value of `StackSlots`.
    Value(u32, i64),
    /// So many bytes into the arguments that the caller left on the stack.
    Arguments(i64),
}

pub struct StackSlots {
    /// In the order of the steps.
    pub places: Vec<(Touch, Place)>,
    pub count: usize,
    /// The positions at which each value is live.
    pub segments: Lists<Span>,
}

/// Touches that overlap.
struct Slot {
    start: Address,
    end: Address,
    touches: Vec<Touch>,
}

/// `None` if the function is too large, or its frame is not understood.
pub fn stack_slots(function: &Function, graph: &Graph, frame: &Frame) -> Option<StackSlots> {
    if frame.is_partial {
        return None;
    }
    let pushed = function.dialect.facts.written.stack.return_address.unwrap_or(0);
    let is_local = |touch: &Touch| touch.address.offset < 0 || touch.address.region != 0;
    let (locals, arguments): (Vec<Touch>, Vec<Touch>) = frame
        .touches
        .iter()
        .filter(|touch| touch.spelled.is_some())
        .partition(|touch| is_local(touch));
    let slots = private_slots(function, frame, overlapping(locals));
    let mut found = split_into_values(function, graph, &slots)?;
    let argument =
        |touch: Touch| (touch, Place::Arguments(touch.address.offset - i64::from(pushed)));
    found.places.extend(arguments.into_iter().map(argument));
    found.places.sort_by_key(|(touch, _)| (touch.step, touch.half));
    // An address is named for both of its registers or for neither.
    let steps = found.places.chunk_by(|a, b| a.0.step == b.0.step);
    let is_whole = |step: &&[(Touch, Place)]| step.len() == 2 || step[0].0.half.is_none();
    found.places = steps.filter(is_whole).flatten().copied().collect();
    Some(found)
}

fn overlapping(mut touches: Vec<Touch>) -> Vec<Slot> {
    touches.sort_by_key(|touch| touch.address);
    let mut slots: Vec<Slot> = Vec::new();
    for touch in touches {
        let end = touch.address.plus(touch.bytes.into());
        match slots.last_mut().filter(|slot| touch.address < slot.end) {
            Some(slot) => {
                slot.end = slot.end.max(end);
                slot.touches.push(touch);
            }
            None => slots.push(Slot { start: touch.address, end, touches: vec![touch] }),
        }
    }
    slots
}

fn private_slots(function: &Function, frame: &Frame, mut slots: Vec<Slot>) -> Vec<Slot> {
    let taken: BTreeSet<Address> = frame.taken.iter().copied().collect();
    let is_compilers = |touch: &Touch| touch.is_save || is_marked_as_spill(function, touch);
    let walls: BTreeSet<Address> =
        frame.touches.iter().filter(|t| is_compilers(t)).map(|t| t.address).collect();
    let is_call = |step: &crate::effects::Step| matches!(step.control, Control::Call(_));
    let may_pass = function.dialect.convention.is_some() && function.code.steps.iter().any(is_call);
    let mut lowest_read_region = None;
    slots.retain(|slot| {
        if slot.touches.iter().any(|touch| touch.loads) {
            lowest_read_region = Some(slot.start.region);
        }
        // What is stored at the bottom of the frame and never loaded is for a callee.
        let is_passed = may_pass
            && lowest_read_region != Some(slot.start.region)
            && slot.touches.iter().any(|touch| touch.is_from_stack_pointer);
        let below = taken.range(..slot.end).next_back().filter(|at| at.region == slot.start.region);
        let is_in_object = below
            .is_some_and(|&object| walls.range(object.min(slot.start)..slot.end).next().is_none());
        slot.touches.iter().any(is_compilers) || !is_passed && !is_in_object
    });
    slots
}

fn is_marked_as_spill(function: &Function, touch: &Touch) -> bool {
    let Some(instruction) = &function.instructions[touch.step as usize] else { return false };
    let rest = &function.body.text[instruction.statement.source.end as usize..];
    let comment = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
    let mut marks = function.dialect.facts.written.stack.spill_comments.split_whitespace();
    marks.any(|mark| comment.trim_ascii_end().ends_with(mark.as_bytes()))
}

/// Each slot is given a lane, as if it were a declared register.
fn split_into_values(function: &Function, graph: &Graph, slots: &[Slot]) -> Option<StackSlots> {
    let first_lane = function.dialect.registers.lane_count();
    let mut touches: Vec<(Touch, u32)> = (0..)
        .zip(slots)
        .flat_map(|(index, slot)| slot.touches.iter().map(move |&touch| (touch, index)))
        .collect();
    touches.sort_by_key(|(touch, _)| (touch.step, touch.half));
    let mut code = Code { steps: function.code.steps.iter().copied().collect(), ..Code::default() };
    for step in &mut code.steps {
        (step.accesses, step.bound, step.is_idiom) = (Span::default(), Span::default(), false);
    }
    for (node, &(touch, index)) in touches.iter().enumerate() {
        let (slot, step) = (&slots[index as usize], &mut code.steps[touch.step as usize]);
        let is_whole =
            touch.address == slot.start && touch.address.plus(touch.bytes.into()) == slot.end;
        let statement = &function.body.statements[step.statement as usize];
        let is_certain = step.condition.is_none() && statement.head == statement.tokens.start;
        step.accesses = Span::new(node - step.accesses.range().len(), node + 1);
        code.accesses.push(Access {
            lane: first_lane + index,
            reads: (touch.loads || !is_whole || !is_certain).into(),
            writes: touch.stores.into(),
            register: VARIABLE,
            token: NONE,
            kind: AccessKind::Plain,
            is_seen: false,
            lingers: false,
        });
    }
    let mut webs = Webs::new(function.dialect, &code, graph, first_lane as usize + slots.len())?;
    let roots: Vec<u32> = (0..touches.len() as u32).map(|node| webs.root(node)).collect();
    // A value that is never stored came from a push, or from somewhere we did not see.
    let mut value_of = vec![NONE; touches.len()];
    let mut count = 0;
    for (_, &root) in touches.iter().zip(&roots).filter(|((touch, _), _)| touch.stores) {
        if value_of[root as usize] == NONE {
            (value_of[root as usize], count) = (count, count + 1);
        }
    }
    let value = |node: usize| Some(value_of[roots[node] as usize]).filter(|&value| value != NONE);
    let place = |(node, &(touch, index)): (usize, &(Touch, u32))| {
        let within = touch.address.offset.saturating_sub(slots[index as usize].start.offset);
        Some((touch, Place::Value(value(node)?, within)))
    };
    let segments =
        webs.segments.iter().filter_map(|&(node, span)| Some((value(node as usize)?, span)));
    Some(StackSlots {
        places: touches.iter().enumerate().filter_map(place).collect(),
        count: count as usize,
        segments: Lists::new(count as usize, segments),
    })
}

impl StackSlots {
    /// The touches of values, each with its value.
    pub fn values(&self) -> impl Iterator<Item = (&Touch, u32)> {
        self.places.iter().filter_map(|(touch, place)| match place {
            Place::Value(value, _) => Some((touch, *value)),
            Place::Arguments(_) => None,
        })
    }
}
