//! The edges that no branch spells: through jump tables, and to landing pads.

use crate::effects::{Code, Control};
use crate::rules::lanes::Mask;
use crate::syntax::{Body, Kind, NONE, Statement, TokenKind};
use std::ops::Range;

/// How far back the address of a table is looked for.
const MAX_SLICE: usize = 64;
/// Data that has no case among this many entries is not taken for a table.
const MAX_LEADING_ENTRIES: usize = 16;

/// The labels that `statement` names as addresses, not as the base of a difference.
pub fn targets_in<'b>(
    body: &'b Body,
    statement: &Statement,
) -> impl Iterator<Item = u32> + use<'b> {
    let operands = if statement.has_labels { body.operands(statement) } else { &[] };
    let added = operands.split(|token| token.is(b',')).flat_map(|operand| {
        operand.iter().take_while(|token| !token.is(b'-') || token.span == operand[0].span)
    });
    added.filter(|token| token.kind == TokenKind::Label).map(|token| token.value)
}

/// The code labels in the table that follows statement `index`.
pub fn table_entries<'b>(
    body: &'b Body,
    code: &'b Code,
    index: u32,
) -> impl Iterator<Item = u32> + 'b {
    let entries = body.data_after(index).flat_map(|data| targets_in(body, data));
    entries.filter(|&label| is_case(body, code, label))
}

fn is_case(body: &Body, code: &Code, label: u32) -> bool {
    code.label_steps[label as usize] != NONE && body.labels[label as usize].local
}

/// What can be said of an indirect jump.
pub enum Jump {
    /// It goes through the table after this statement.
    Table(u32),
    /// It stays in the function.
    Inside,
    Anywhere,
}

/// Follows the jump's address back through its block. `in_use` has the callee-saved lanes that the
/// function has taken for its own values, and `starts_block` is indexed by step.
pub fn classify(
    body: &Body,
    code: &Code,
    in_use: Mask,
    starts_block: &[bool],
    jump: usize,
) -> Jump {
    let is_table = |statement: &u32| {
        let start = body.data_after(*statement).take(MAX_LEADING_ENTRIES);
        start.flat_map(|data| targets_in(body, data)).any(|label| is_case(body, code, label))
    };
    let (mut wanted, mut written): (Mask, Mask) = Default::default();
    let mut inside = code.steps[jump].control == Control::Switch;
    for index in (jump.saturating_sub(MAX_SLICE)..=jump).rev() {
        let step = &code.steps[index];
        written |= step.writes;
        if step.statement != NONE && (index == jump || step.writes.meets(wanted)) {
            let mentioned = targets_in(body, &body.statements[step.statement as usize]);
            if let Some(table) =
                mentioned.map(|label| body.labels[label as usize].statement).find(is_table)
            {
                return Jump::Table(table);
            }
            wanted = wanted & !step.writes | step.reads;
            // Before a tail call, a callee-saved register that had a use would have been restored.
            inside |= step.reads.meets(in_use & !written);
        }
        if starts_block[index] || matches!(step.control, Control::Call(_)) {
            break;
        }
    }
    match table_in_place(body, code.steps[jump].statement).filter(is_table) {
        Some(table) => Jump::Table(table),
        None if inside => Jump::Inside,
        None => Jump::Anywhere,
    }
}

/// The label of data that follows the jump directly, with more code after it.
fn table_in_place(body: &Body, jump: u32) -> Option<u32> {
    let later = (jump + 1..).zip(&body.statements[jump as usize + 1..]);
    let mut telling = later.filter(|(_, s)| s.optional.is_none() && s.kind != Kind::Comment);
    let mut label = None;
    loop {
        match telling.next()? {
            (index, statement) if statement.kind == Kind::Label => label = Some(index),
            (_, statement) if statement.is_data() => break,
            (_, statement) if statement.kind == Kind::Instruction => return None,
            _ => {}
        }
    }
    label.filter(|_| telling.any(|(_, statement)| statement.kind == Kind::Instruction))
}

/// Reads the call-site records of exception tables: (the steps covered, the step of their pad).
/// A record is `start - base`, `end - start`, `pad - base`, each on its own line.
pub fn landing_pads(body: &Body, code: &Code) -> Vec<(Range<usize>, u32)> {
    let difference = |statement: &Statement| {
        let mut labels =
            body.operands(statement).iter().filter(|token| token.kind == TokenKind::Label);
        Some((labels.next()?.value, labels.next()?.value))
    };
    let is_entry = |statement: &&Statement| statement.exceptions && statement.is_data();
    let mut labelled = body.labelled_directives.iter().map(|&at| &body.statements[at as usize]);
    if !labelled.any(|statement| is_entry(&statement)) {
        return Vec::new();
    }
    let entries = body.statements.iter().filter(is_entry);
    let entries: Vec<Option<(u32, u32)>> = entries.map(difference).collect();
    let step = |label: u32| Some(code.label_steps[label as usize]).filter(|&step| step != NONE);
    let record = |lines: &[Option<(u32, u32)>]| match *lines {
        [Some((start, _)), Some((end, from)), Some((pad, _))] if from == start => {
            Some((step(start)? as usize..step(end)? as usize, step(pad)?))
        }
        _ => None,
    };
    entries.windows(3).filter_map(record).collect()
}
