//! Confirms that two functions do the same, whatever their registers, labels and stack slots.
//!
//! Names and matches only suggest that two functions are the same. This module knows nothing of
//! either: it has the two functions as they were lowered, in their real registers. `text` lays their
//! statements side by side, and `values` shows that each two instructions find equal values. So a
//! fault in naming or in matching can cost a verdict of "the same", but cannot give one.
//!
//! Taken on trust are the rules' operand roles, the graph, the summaries of callees, the names of
//! symbols, and which stack slots are private.

mod text;
mod threads;
mod trail;
mod values;

use crate::flow::Callees;
use crate::ir::{Cfg, Function, Token, TokenKind};
use crate::reorder::Slot;
use crate::rules::convention::FunctionKey;

/// One of the two functions, with what its file knows of it.
pub struct Subject<'a> {
    pub function: &'a Function<'a>,
    pub cfg: Option<&'a Cfg>,
    pub callees: &'a Callees,
    pub key: FunctionKey,
    pub slots: &'a [Slot],
    /// What a symbol is called on both sides.
    pub symbol: &'a dyn Fn(&'a [u8]) -> &'a [u8],
    /// Its own name, if that does not count. Else empty.
    pub own_name: &'a [u8],
}

pub fn is_equivalent(both: [&Subject; 2]) -> bool {
    let has_equal_values = || match &both[0].function.dialect.threads {
        Some(rules) => threads::are_equal(both, rules),
        None => values::are_equal(both),
    };
    text::is_parallel(both)
        && (has_equal_registers(both) || values::are_parallel(both) && has_equal_values())
}

fn has_equal_registers(both: [&Subject; 2]) -> bool {
    let [old, new] = both.map(|Subject { function, .. }| {
        let tokens = function.insts.iter().filter_map(|inst| function.statement_of(inst));
        let tokens = tokens.flat_map(|statement| statement.tokens.of(&function.tokens));
        tokens.filter_map(|token: &Token| match token.kind {
            TokenKind::Register(id) | TokenKind::Ambiguous(id) => Some((Some(id), &b""[..])),
            TokenKind::Virtual(_) => Some((None, token.text)),
            _ => None,
        })
    });
    old.eq(new)
}
