//! Follows the stack pointer through a function, to find its frame and what touches it.
//!
//! Addresses count from the stack pointer on entry, so locals have negative offsets. Each block
//! starts with the registers whose contents all the ways into it agree on.

mod operand;
mod state;
mod walk;

use super::Function;
use crate::effects::Control;
use crate::flow::Graph;
use crate::rules::registers::RegisterId;
use crate::syntax::{Kind, Span, TokenKind};
use state::{Known, State};
use std::collections::BTreeSet;
use walk::Walk;

#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct Address {
    /// Offsets compare only within a region. Moving the stack pointer by an unknown amount, or
    /// aligning it, starts a new one.
    pub region: u32,
    pub offset: i64,
}

impl Address {
    pub fn plus(self, bytes: i64) -> Self {
        Address { offset: self.offset.saturating_add(bytes), ..self }
    }
}

/// A load or a store through the stack pointer or the frame pointer.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub step: u32,
    pub address: Address,
    pub bytes: u32,
    pub loads: bool,
    pub stores: bool,
    /// The tokens of its address, if that is only a base and a constant.
    pub spelled: Option<Span>,
    /// Which register it moves, of an instruction that moves two.
    pub half: Option<usize>,
    pub is_from_stack_pointer: bool,
    /// It saves or restores a register for the caller.
    pub is_save: bool,
}

#[derive(Default)]
pub struct Frame {
    /// The farthest that the stack pointer moves, with the return address that a call pushes.
    pub bytes: u64,
    /// How far below the stack pointer the function reaches.
    pub red_zone_bytes: u64,
    /// The frame also grows by amounts that the text does not give.
    pub is_dynamic: bool,
    /// In some code that uses the stack, its depth is not known.
    pub is_partial: bool,
    pub touches: Vec<Touch>,
    /// Addresses that go where we cannot follow them.
    pub taken: Vec<Address>,
    pub saved: BTreeSet<RegisterId>,
    /// The constants that follow from the frame's size, by their tokens.
    pub sizes: Vec<Span>,
    /// The steps that only move the stack pointer or the frame pointer.
    pub adjustments: Vec<u32>,
}

impl Frame {
    pub fn new(function: &Function, graph: &Graph) -> Frame {
        let mut walk = Walk::new(function);
        let declared = declared_bytes(function, &mut walk.frame);
        let entry = State::on_entry(function, Address::default().plus(-declared));
        let (states, lost) = states_at_start(&mut Walk::new(function), graph, entry);

        // Only now are the states final, and what is found from them true.
        walk.frame.taken = lost;
        for (steps, state) in graph.blocks.iter().zip(states) {
            match state {
                Some(mut state) => walk.block(*steps, &mut state),
                None => walk.frame.is_partial |= steps.range().any(|step| walk.names_stack(step)),
            }
        }
        let return_address = function.dialect.facts.written.stack.return_address.unwrap_or(0);
        let mut frame = walk.finish();
        frame.bytes = frame.bytes.max(declared.unsigned_abs()) + u64::from(return_address);
        frame
    }
}

/// `None` for a block that is never reached. Also gives the addresses that were lost at joins.
fn states_at_start(
    walk: &mut Walk,
    graph: &Graph,
    entry: State,
) -> (Vec<Option<State>>, Vec<Address>) {
    let mut states: Vec<Option<State>> = vec![None; graph.blocks.len()];
    let mut lost = Vec::new();
    // A call may never return, and what follows it may expect another depth. So those edges wait
    // until no other is left, and the first depth to reach a block stands.
    let mut edges = std::collections::BTreeMap::from([((false, 0, 0), entry)]);
    while let Some(((_, block, _), arriving)) = edges.pop_first() {
        let mut state = match &mut states[block] {
            Some(known) if known.stack != arriving.stack => continue,
            Some(known) => {
                let count = known.registers.len();
                known.registers.retain(|held| {
                    let stays = arriving.registers.contains(held);
                    if let (false, Known::Address(address)) = (stays, held.1) {
                        lost.push(address);
                    }
                    stays
                });
                if known.registers.len() == count {
                    continue;
                }
                known.clone()
            }
            empty => empty.insert(arriving).clone(),
        };
        let steps = graph.blocks[block];
        walk.block(steps, &mut state);
        let last = walk.function.code.steps[steps.range()].last();
        let waits = last.is_some_and(|step| matches!(step.control, Control::Call(_)));
        for &next in graph.successors.get(block) {
            edges.insert((waits, next as usize, block), state.clone());
        }
    }
    (states, lost)
}

/// The size of the arrays that a function declares as its frame.
fn declared_bytes(function: &Function, frame: &mut Frame) -> i64 {
    let (body, tables) = (function.body, function.tables);
    let mut total: i64 = 0;
    for statement in &body.statements {
        if statement.kind != Kind::Directive || !tables.locals.matches(body.head(statement)) {
            continue;
        }
        let (mut bytes, mut alignment): (i64, i64) = (1, 1);
        for at in statement.operands() {
            let token = &body.tokens[at];
            match function.number(token) {
                Some(count) if body.tokens[at - 1].is(b'[') => {
                    bytes = bytes.saturating_mul(count.max(0));
                    frame.sizes.push(Span::new(at, at + 1));
                }
                Some(multiple) => alignment = multiple.max(1),
                None if token.kind == TokenKind::Word && body.spelling(token)[0] == b'.' => {
                    let width = tables.width(body.spelling(token)).unwrap_or(1);
                    bytes = bytes.saturating_mul(width.into());
                }
                None => {}
            }
        }
        total = total.saturating_add((-total).rem_euclid(alignment)).saturating_add(bytes);
    }
    total
}
