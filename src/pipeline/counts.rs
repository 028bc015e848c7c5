//! Marks the directives that only say how many registers a function needs.
//!
//! Such a count follows from the allocation, and so is noise. But one that is too low is a fault
//! that nothing else shows, so a count is given up only if it covers all registers in the code.

use crate::ir::{Control, Function, Statement, TokenKind};
use crate::rules::directives::Optional;
use crate::rules::kernels::Count;
use crate::rules::lanes::LaneSet;
use crate::syntax::integer_value;

pub fn mark_counts(function: &mut Function) {
    let (counts, registers) = (&function.dialect.counts, &function.dialect.registers);
    // The count must also cover what any other code uses.
    if counts.is_empty()
        || function.insts.iter().any(|inst| {
            inst.is_unknown()
                || inst.control.is_call()
                || inst.control.leaves()
                || inst.control == Control::Escape
        })
    {
        return;
    }
    let used = function.insts.iter().map(|inst| function.access(inst).mentioned());
    let used = used.fold(LaneSet::NONE, |all, lanes| all | lanes);
    let number = |statement: &Statement| match function.arguments(statement) {
        [only] if only.kind == TokenKind::Number => integer_value(only.text),
        _ => None,
    };
    let named = |name: &str| {
        let all = function.statements.iter_enumerated();
        all.filter(|(_, one)| function.head(one) == name.as_bytes()).collect::<Vec<_>>()
    };
    let needed = |count: &Count| {
        let Some(last) = count.registers.iter().rposition(|&id| used.has(registers[id].lane))
        else {
            return Some(0);
        };
        let start = match count.from.as_deref().map(named).as_deref() {
            None | Some([]) => 0,
            Some([(_, from)]) => number(from)?,
            Some(_) => return None,
        };
        start.checked_add(last as u64 + 1)
    };
    let mut covering = Vec::new();
    for Count { directive, .. } in counts {
        let own = counts.iter().filter(|count| count.directive == *directive);
        let least = own.map(needed).try_fold(0, |most, needed| Some(needed?.max(most)));
        if let (Some(least), [(id, statement)]) = (least, &named(directive)[..]) {
            covering.extend(number(statement).filter(|&given| given >= least).map(|_| *id));
        }
    }
    for id in covering {
        function.statements[id].optional = Some(Optional::Counts);
    }
}
