//! Adds to a parsed function what follows from its macros and from the rest of its file.

use super::statements::first_word;
use super::{Macros, Name, Role, conditionals};
use crate::ids::{Id, IdRange, filled};
use crate::ir::{
    Fallback, Function, HandWritten, Label, LabelId, Statement, StatementId, StatementKind,
    TokenKind,
};
use crate::rules::lanes::LaneSet;
use crate::rules::macros::Keywords;
use crate::syntax::{Fragment, FragmentKind};
use typed_index_collections::TiVec;

/// `roles` has the statements that are not plain, in order. The labels are resolved already.
pub fn settle(
    function: &mut Function,
    fragment: &Fragment,
    macros: &Macros,
    roles: &[(StatementId, Role)],
) {
    if function.dialect.labels.scoped {
        unresolve_symbols(function);
    }
    let code = code(function);
    let start =
        roles.iter().find(|(_, role)| matches!(role, Role::Start { .. })).map(|&(id, _)| id);
    let symbols = function.labels.iter().filter(|label| !label.is_local);
    let first_symbol = symbols.map(|label| label.statement).find(|&id| id < code.start);
    let entry = start.or(first_symbol);

    let is_reached = reached_from_outside(function, macros);
    let own_name = macros.name(first_word(&fragment.name).0).filter(|_| start.is_some());
    let mut labels = function.labels.iter().zip(&is_reached);
    let Keywords { private, frameless, also_saved, .. } = &macros.keywords;
    let follows_macro = |label: &Label| {
        label.statement < code.start && macros.name(label.name).is_some_and(|it| it.follows_macro)
    };
    let is_private =
        private.as_ref().is_some_and(|private| private.find(&fragment.name, 0).is_some())
            || own_name.is_some_and(|name| name.uses > 0 || name.is_in_macro || name.follows_macro)
            || function.labels.iter().any(follows_macro)
            || start.is_some() && macros.pasted.matches(&fragment.name)
            || labels.any(|(label, &is_reached)| is_reached && label.statement < code.start);
    let is_frameless = frameless.as_ref().zip(start).is_some_and(|(frameless, start)| {
        frameless.find(function.source(&function.statements[start]), 0).is_some()
    });
    let extra_results = LaneSet::below(function.dialect.registers.lane_count()).when(is_private)
        | also_saved.when(is_frameless || macros.has_other_platform);

    // What makes a label local is that nothing else names it: people write `loop:` for `.Lloop:`.
    for id in function.labels.keys() {
        let label = function.labels[id];
        let is_branch_target = code.contains(label.statement)
            && macros.name(label.name).is_some_and(|name| !name.is_declared)
            && function.data_after(label.statement).next().is_none();
        function.labels[id].is_local = function.dialect.labels.scoped
            || (label.is_local || is_branch_target) && !is_reached[id];
    }

    let may_be_code = |&&(id, role): &&(StatementId, Role)| match role {
        Role::Use => entry.is_none_or(|entry| id > entry),
        Role::Include => id > entry.unwrap_or(code.start),
        Role::Start { has_code } | Role::End { has_code } => has_code,
        _ => false,
    };
    // `.set name, .` is a label in all but its spelling.
    let names_place = |one: &&Statement| {
        one.directive.define && function.arguments(one).iter().any(|token| token.text == b".")
    };
    let first_use = roles.iter().find(may_be_code).map(|&(id, _)| &function.statements[id]);
    let forks = match first_use.or_else(|| code.of(&function.statements).iter().find(names_place)) {
        Some(statement) => Err(Fallback::Macro(statement.line)),
        None => conditionals::forks(function, roles, entry, code),
    };
    if let (Err(why), FragmentKind::Function) = (&forks, fragment.kind) {
        function.fallback = Some(*why);
    }
    function.hand_written = Some(Box::new(HandWritten {
        start,
        forks: forks.unwrap_or_default(),
        extra_results,
        keeps_labels: macros.are_used && !function.dialect.labels.scoped,
    }));
}

/// The statements from the first instruction to the last. Empty, and at the end, if there is none.
fn code(function: &Function) -> IdRange<StatementId> {
    let statements = &function.statements;
    let is_code = |one: &Statement| one.kind == StatementKind::Instruction;
    match statements.position(is_code).zip(statements.rposition(is_code)) {
        Some((first, last)) => IdRange::new(first, last.plus(1)),
        None => IdRange::new(statements.next_key(), statements.next_key()),
    }
}

/// Where labels are local to their function, a symbol or an argument may be spelled as one is, as
/// in `done+8(FP)`. Only a word that makes up a whole operand is the label.
fn unresolve_symbols(function: &mut Function) {
    for statement in function.statements.iter().filter(|statement| statement.has_labels) {
        let operands = statement.arguments().of_mut(&mut function.tokens);
        for operand in operands.split_mut(|token| token.is(b',')) {
            if operand.iter().filter(|token| token.kind != TokenKind::Comment).count() > 1 {
                let labels = operand.iter_mut().filter(|token| token.label().is_some());
                labels.for_each(|token| token.kind = TokenKind::Word);
            }
        }
    }
}

/// For each label, whether a macro or another part of the file may name it.
fn reached_from_outside(function: &Function, macros: &Macros) -> TiVec<LabelId, bool> {
    let mut own: TiVec<LabelId, u32> = filled(0, function.labels.len());
    for statement in &function.statements {
        if !statement.directive.preamble && !statement.directive.function_end {
            let labels = function.arguments(statement).iter().filter_map(|token| token.label());
            labels.for_each(|label| own[label] += 1);
        }
    }
    let is_reached = |(label, &own): (&Label, &u32)| {
        // Of two definitions, each build has one, and this function's jumps may go to the other.
        let is_shared = |name: &Name| {
            name.uses > own || name.definitions.len() > 1 && own > 0 && !label.is_numeric()
        };
        macros.may_name(label.name) || macros.name(label.name).is_some_and(is_shared)
    };
    let is_scoped = function.dialect.labels.scoped;
    function.labels.iter().zip(&own).map(|pair| !is_scoped && is_reached(pair)).collect()
}
