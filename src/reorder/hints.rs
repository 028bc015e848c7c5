//! Takes out the instructions that only tune how others are issued.
//!
//! Such a hint, as AMD's `s_delay_alu`, holds the distances between the instructions around it. So it
//! changes near any edit, and means nothing in another order. It counts as order does.

use super::effects::is_volatile;
use crate::ids::filled;
use crate::ir::{Function, Statement, StatementId, StatementKind};
use typed_index_collections::TiVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A copy of the program counter is used within this many instructions.
const MAX_DISTANCE: usize = 8;

/// Gives a hash of each hint that it takes out, with the mnemonic after it. `function` is parsed,
/// and not yet lowered.
pub fn remove_hints(function: &mut Function) -> Vec<u64> {
    let hints = &function.dialect.effects.tables().hints;
    if hints.is_empty() {
        return Vec::new();
    }
    let counted = counted_over(function);
    let mut is_kept: TiVec<StatementId, bool> = filled(true, function.statements.len());
    let (mut removed, mut next): (_, Option<&Statement>) = (Vec::new(), None);
    for (id, statement) in function.statements.iter_enumerated().rev() {
        if statement.kind != StatementKind::Instruction {
            continue;
        } else if !hints.matches(function.head(statement)) {
            next = Some(statement);
        } else if let Some(next) = next.filter(|next| !is_volatile(function, next, false))
            && !counted[id]
        {
            // Before an instruction that counts from its own address, the hint's size would matter.
            let text = function.spelling(statement.tokens);
            removed.push(xxh3_64_with_seed(text.as_bytes(), xxh3_64(function.head(next))));
            is_kept[id] = false;
        }
    }
    let old = std::mem::take(&mut function.statements);
    let mut new_ids: TiVec<StatementId, StatementId> = TiVec::with_capacity(old.len());
    for (statement, is_kept) in old.into_iter().zip(is_kept) {
        new_ids.push(function.statements.next_key());
        function.statements.extend(is_kept.then_some(statement));
    }
    function.labels.iter_mut().for_each(|label| label.statement = new_ids[label.statement]);
    removed
}

/// The statements between a copy of the program counter and an instruction that may count from it.
/// The size of each is part of the distance.
fn counted_over(function: &Function) -> TiVec<StatementId, bool> {
    let tables = function.dialect.effects.tables();
    let mut counted: TiVec<StatementId, bool> = filled(false, function.statements.len());
    let (mut passed, mut reach) = (Vec::new(), 0);
    let all = function.statements.iter_enumerated();
    for (id, statement) in all.filter(|(_, one)| one.kind == StatementKind::Instruction) {
        let mnemonic = function.head(statement);
        if tables.origins.matches(mnemonic) {
            passed.retain(|_| reach > 0);
            reach = MAX_DISTANCE;
        } else if reach > 0 && tables.hints.matches(mnemonic) {
            passed.push(id);
        } else if reach > 0 {
            reach -= 1;
            if is_volatile(function, statement, false) {
                passed.drain(..).for_each(|id| counted[id] = true);
            }
        }
    }
    counted
}
