//! Follows the stack pointer through a function, to find its frame and the accesses to it.
//!
//! Addresses count from the stack pointer on entry, so locals have negative offsets. Each block
//! starts with the registers whose contents all the ways into it agree on.

mod operand;
mod state;
mod walk;

use super::Code;
use super::code::number;
use crate::ids::{Id, IdRange, filled};
use crate::ir::{BlockId, Cfg, InstId, StatementKind, TokenId};
use crate::rules::registers::RegisterId;
use state::State;
use std::collections::BTreeSet;
use typed_index_collections::TiVec;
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
pub struct StackAccess {
    pub inst: InstId,
    pub address: Address,
    pub bytes: u32,
    pub loads: bool,
    pub stores: bool,
    /// The tokens of its address, if that is only a base and a constant.
    pub spelled: Option<IdRange<TokenId>>,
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
    /// Somewhere its depth is only what compilers' habits suggest. That serves for figures, but
    /// proves nothing.
    pub is_guessed: bool,
    /// The highest that the stack pointer stands at a call.
    pub highest_at_call: Option<Address>,
    pub accesses: Vec<StackAccess>,
    /// Addresses that escape: they go where the analysis cannot follow them.
    pub taken: Vec<Address>,
    pub saved: BTreeSet<RegisterId>,
    /// The constants that follow from the frame's size, by their tokens.
    pub sizes: Vec<IdRange<TokenId>>,
    /// The instructions that only move the stack pointer or the frame pointer.
    pub adjustments: Vec<InstId>,
}

impl Frame {
    pub fn new(code: &Code, cfg: &Cfg) -> Frame {
        let mut walk = Walk::new(code);
        let declared = declared_bytes(code, &mut walk.frame);
        let entry = State::on_entry(code, Address::default().plus(-declared));
        let states = states_at_start(&mut Walk::new(code), cfg, entry, &mut walk.frame);

        // The walk above ran on states that were not final, so its findings are discarded. Walk
        // each block once more, from its final state, to record the accesses.
        for (block, state) in cfg.blocks.iter().zip(states) {
            match state {
                Some(mut state) => walk.block(block.insts, &mut state),
                None => walk.frame.is_partial |= block.insts.iter().any(|id| walk.names_stack(id)),
            }
        }
        let return_address = code.dialect.facts.written.stack.return_address.unwrap_or(0);
        let mut frame = walk.finish();
        frame.bytes = frame.bytes.max(declared.unsigned_abs()) + u64::from(return_address);
        frame
    }
}

/// `None` for a block that is never reached. What is lost at joins is recorded in `frame`.
fn states_at_start(
    walk: &mut Walk,
    cfg: &Cfg,
    entry: State,
    frame: &mut Frame,
) -> TiVec<BlockId, Option<State>> {
    let mut states: TiVec<BlockId, Option<State>> = filled(None, cfg.blocks.len());
    // A call may never return, and what follows it may expect another depth. So those edges wait
    // until no other is left, and the first depth to reach a block stands. The keys are (waits, to,
    // from).
    let first = BlockId::from(0);
    let mut edges = std::collections::BTreeMap::from([((false, first, first), entry)]);
    while let Some(((has_waited, block, _), arriving)) = edges.pop_first() {
        let mut state = match &mut states[block] {
            Some(known) if known.stack != arriving.stack => {
                frame.is_guessed |= !has_waited;
                continue;
            }
            Some(known) => {
                if !known.meet(&arriving, &mut frame.taken) {
                    continue;
                }
                known.clone()
            }
            empty => empty.insert(arriving).clone(),
        };
        let insts = cfg.blocks[block].insts;
        walk.block(insts, &mut state);
        let waits =
            insts.of(&walk.code.function.insts).last().is_some_and(|last| last.control.is_call());
        for &next in &cfg.successors[block] {
            edges.insert((waits, next, block), state.clone());
        }
    }
    states
}

/// The size of the arrays that a function declares as its frame, as in
/// `.local .align 8 .b8 depot[64]`.
fn declared_bytes(code: &Code, frame: &mut Frame) -> i64 {
    let (function, tables) = (code.function, code.tables);
    let mut total: i64 = 0;
    for statement in &function.statements {
        if statement.kind != StatementKind::Directive
            || !tables.locals.matches(function.head(statement))
        {
            continue;
        }
        let (mut bytes, mut alignment): (i64, i64) = (1, 1);
        for (id, token) in statement.arguments().zip(&function.tokens) {
            match number(token) {
                Some(count)
                    if id.previous().is_some_and(|before| function.tokens[before].is(b'[')) =>
                {
                    bytes = bytes.saturating_mul(count.max(0));
                    frame.sizes.push(IdRange::single(id));
                }
                Some(multiple) => alignment = multiple.max(1),
                None if token.is_word() && token.text[0] == b'.' => {
                    bytes = bytes.saturating_mul(tables.width(token.text).unwrap_or(1).into());
                }
                None => {}
            }
        }
        total = total.saturating_add((-total).rem_euclid(alignment)).saturating_add(bytes);
    }
    total
}
