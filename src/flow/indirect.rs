//! The edges that no branch spells: through jump tables, and to landing pads.

use crate::ids::{Id, IdRange};
use crate::ir::{Control, Function, InstId, LabelId, Statement, StatementId, StatementKind, Token};
use crate::rules::lanes::{LaneSet, NARROW};
use typed_index_collections::TiSlice;

/// The address of a table is looked for in this many instructions before its jump.
const MAX_SLICE: usize = 64;
/// Data that has no case among this many entries is not taken for a table.
const MAX_LEADING_ENTRIES: usize = 16;

/// What can be said of an indirect jump.
pub enum Jump {
    /// It goes through the table after this statement.
    Table(StatementId),
    /// It stays in the function.
    Inside,
    Anywhere,
}

/// The targets in the table that follows statement `id`.
pub fn table_entries<'f>(
    function: &'f Function,
    id: StatementId,
) -> impl Iterator<Item = InstId> + 'f {
    let entries = function.data_after(id).flat_map(|data| function.addresses_in(data));
    entries.filter_map(|label| case(function, label))
}

fn case(function: &Function, label: LabelId) -> Option<InstId> {
    let label = &function.labels[label];
    label.inst.filter(|_| label.is_local)
}

/// Slices backwards from an indirect jump, within its block, to find the table that its address was
/// loaded from. `in_use` has the callee-saved lanes that the function writes. The slice follows
/// only the first 128 lanes: a jump whose table is not found gets more edges, not fewer.
pub fn classify(
    function: &Function,
    in_use: LaneSet<NARROW>,
    is_join: &TiSlice<InstId, bool>,
    jump: InstId,
) -> Jump {
    let is_table = |&statement: &StatementId| {
        let start = function.data_after(statement).take(MAX_LEADING_ENTRIES);
        start
            .flat_map(|data| function.addresses_in(data))
            .any(|label| case(function, label).is_some())
    };
    // The lanes that the address depends on, and those that are written on the way to the jump.
    let (mut wanted, mut written) = (LaneSet::NONE, LaneSet::NONE);
    let mut stays_inside = function.insts[jump].control == Control::Switch;
    let slice = IdRange::new(InstId::from(jump.index().saturating_sub(MAX_SLICE)), jump.plus(1));
    for (id, inst) in slice.zip(&function.insts).rev() {
        written |= inst.narrow.writes;
        if let Some(statement) = function.statement_of(inst)
            && (id == jump || inst.narrow.writes.meets(wanted))
        {
            let labels = function.addresses_in(statement);
            if let Some(table) = labels.map(|label| function.labels[label].statement).find(is_table)
            {
                return Jump::Table(table);
            }
            wanted = wanted & !inst.narrow.writes | inst.narrow.reads;
            // A tail call would first restore the callee-saved registers. If the address comes from
            // one that is not written again before the jump, the jump stays inside.
            stays_inside |= inst.narrow.reads.meets(in_use & !written);
        }
        if is_join[id] || inst.control.is_call() {
            break;
        }
    }
    let in_place = function.insts[jump].statement.and_then(|jump| table_in_place(function, jump));
    match in_place.filter(is_table) {
        Some(table) => Jump::Table(table),
        None if stays_inside => Jump::Inside,
        None => Jump::Anywhere,
    }
}

/// The label of data that follows the jump directly, with more code after it.
fn table_in_place(function: &Function, jump: StatementId) -> Option<StatementId> {
    let mut later = function.statements_after(jump).filter(|(_, statement)| statement.has_effect());
    let mut label = None;
    loop {
        match later.next()? {
            (id, statement) if statement.kind == StatementKind::Label => label = Some(id),
            (_, statement) if statement.is_data() => break,
            (_, statement) if statement.kind == StatementKind::Instruction => return None,
            _ => {}
        }
    }
    label.filter(|_| later.any(|(_, statement)| statement.kind == StatementKind::Instruction))
}

/// Reads the call-site records of exception tables, and gives for each the instructions that it
/// covers and their landing pad. A record is three lines: `start - base`, `end - start`,
/// `pad - base`.
pub fn landing_pads(function: &Function) -> Vec<(IdRange<InstId>, InstId)> {
    let difference = |statement: &Statement| {
        let mut labels = function.arguments(statement).iter().filter_map(Token::label);
        Some((labels.next()?, labels.next()?))
    };
    let entries = function.statements.iter().filter(|s| s.is_in_exception_table && s.is_data());
    let entries: Vec<Option<(LabelId, LabelId)>> = entries.map(difference).collect();
    let inst = |label: LabelId| function.labels[label].inst;
    let record = |lines: &[Option<(LabelId, LabelId)>]| match *lines {
        [Some((start, _)), Some((end, from)), Some((pad, _))] if from == start => {
            Some((IdRange::new(inst(start)?, inst(end)?), inst(pad)?))
        }
        _ => None,
    };
    entries.windows(3).filter_map(record).collect()
}
