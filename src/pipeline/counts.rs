//! Marks the directives that only say how many registers a function needs.
//!
//! Such a count follows from the allocation, and so is noise. But one that is too low is a fault
//! that shows only in the numbers of the registers, so the function then keeps those.

use crate::ir::{Control, Fallback, Function, Inst, Statement, TokenKind};
use crate::rules::directives::Optional;
use crate::rules::kernels::Count;
use crate::rules::lanes::LaneSet;
use crate::syntax::integer_value;

pub fn mark_counts(function: &mut Function, own_name: &[u8]) {
    let (counts, registers) = (&function.dialect.counts, &function.dialect.registers);
    if counts.is_empty() {
        return;
    }
    let used = function.insts.iter().map(|inst| function.access(inst).mentioned());
    let used = used.fold(LaneSet::NONE, |all, lanes| all | lanes);
    let value = |statement: &Statement| {
        let skipped = if statement.directive.define { 2 } else { 0 };
        function.arguments(statement).get(skipped..).unwrap_or_default()
    };
    let number = |statement: &Statement| match value(statement) {
        [only] if only.kind == TokenKind::Number => integer_value(only.text),
        _ => None,
    };
    let directives: Vec<_> =
        function.statements.iter_enumerated().filter(|(_, one)| one.inst.is_none()).collect();
    let named = |name: &str| {
        let is_named = |one: &Statement| match function.arguments(one).first() {
            Some(symbol) if one.directive.define => symbol.text.ends_with(name.as_bytes()),
            _ => function.head(one) == name.as_bytes(),
        };
        directives.iter().copied().filter(|(_, one)| is_named(one)).collect::<Vec<_>>()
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
    let (mut covering, mut is_too_low) = (Vec::new(), false);
    for Count { directive, .. } in counts {
        let own = counts.iter().filter(|count| count.directive == *directive);
        let least = own.map(needed).try_fold(0, |most, needed| Some(needed?.max(most)));
        for (id, statement) in named(directive) {
            let Some((given, least)) = number(statement).zip(least) else { continue };
            is_too_low |= given < least;
            covering.push(id);
        }
    }
    // Counts that are about another function say nothing of these registers.
    let subject = |one: &Statement| function.arguments(one).first().map_or(&[][..], |it| it.text);
    let appendices = || directives.iter().filter(|(_, one)| one.directive.is_appendix);
    let is_foreign = appendices().any(|(_, one)| subject(one) != own_name)
        || covering.iter().map(|&id| &function.statements[id]).any(|one| {
            let stem = subject(one).rsplitn(2, |&byte| byte == b'.').nth(1).unwrap_or_default();
            one.directive.define && stem != own_name && stem.strip_prefix(b".L") != Some(own_name)
        });
    // A count must also cover any code that this calls, jumps to or runs on into. A kernel does not
    // return, so its indirect jumps may lead to such code.
    let is_kernel = appendices().next().is_some();
    let last = function.insts.iter().rfind(|inst| inst.statement.is_some());
    let runs_on = last.is_none_or(|inst| inst.control.falls_through());
    let runs_other_code = |inst: &Inst| {
        let escapes = inst.control == Control::Escape && !inst.is_end_mark();
        let jumps =
            matches!(inst.control, Control::TailCall(_)) || is_kernel && inst.control.leaves();
        escapes || jumps || inst.is_unknown() || inst.control.is_call()
    };
    if is_too_low {
        function.fallback.get_or_insert(Fallback::UndeclaredRegisters);
    } else if !(is_foreign || runs_on || function.insts.iter().any(runs_other_code)) {
        covering
            .into_iter()
            .for_each(|id| function.statements[id].optional = Some(Optional::Counts));
    }
}
