//! Names the labels that only their own fragment refers to.
//!
//! A branch target is named after the first branch to it. Its name is free again outside the span
//! from its first mention to its last, so a branch upwards says so. Any other label has its name
//! to itself in the whole fragment.

use super::Words;
use super::slots::Slots;
use super::stem::{Name, finish, last_component, push_number, push_slot, push_word};
use crate::ids::{Id, IdRange, filled};
use crate::ir::{Control, InstId};
use crate::ir::{
    Fallback, Function, Inst, Label, LabelId, Span, Statement, StatementId, StatementKind, Token,
    TokenKind,
};
use crate::rules::instructions::Role;
use typed_index_collections::TiVec;

/// The instruction before a branch is looked for among this many statements.
const MAX_STATEMENTS_BACK: usize = 64;
/// That instruction takes this much of a stem, which leaves room for the branch's mnemonic.
const MAX_LEAD_BYTES: usize = 14;
/// A label of an exception table is named after a call within this many instructions.
const MAX_INSTS_TO_CALL: usize = 32;

#[derive(Clone, Debug, Eq, PartialEq)]
pub enum LabelName {
    /// It is a symbol, or other fragments refer to it.
    AsWritten,
    /// Nothing that is kept refers to it.
    Unused,
    Canonical {
        name: Name,
        /// Other labels of the function may have the same name.
        is_reused: bool,
    },
}

/// Where a label is mentioned.
#[derive(Clone, Copy)]
struct Uses {
    /// The statements from its first mention to its last.
    span: Span,
    first_branch: Option<StatementId>,
    /// The first mention of another kind, outside optional text.
    first_other: Option<StatementId>,
    /// Its first position in a jump table.
    case: Option<u32>,
    /// It is mentioned other than by a branch, if only in optional text.
    is_address_taken: bool,
}

/// With `unique`, no name is used twice.
pub fn label_names(words: Words, unique: bool) -> TiVec<LabelId, LabelName> {
    let function = words.function;
    let mut names = filled(LabelName::AsWritten, function.labels.len());
    let macros_name_labels = function.hand_written.as_ref().is_some_and(|it| it.keeps_labels);
    if function.fallback.is_some_and(Fallback::keeps_labels)
        || macros_name_labels
        || names.is_empty()
    {
        return names;
    }
    let mut uses = uses(function);
    // (the hash of the stem, the first mention, the label)
    let mut turns: Vec<(u64, u32, LabelId)> = Vec::with_capacity(names.len());
    let mut spelled = Vec::with_capacity(64);
    for ((id, label), used) in function.labels.iter_enumerated().zip(&mut uses) {
        if !label.is_local || words.symbols.get(label.name).is_some() {
            continue;
        }
        let has_colon = function.statements[label.statement].kind == StatementKind::Label;
        if used.first_branch.is_none() && !used.is_address_taken && has_colon {
            names[id] = LabelName::Unused;
            continue;
        }
        spelled.clear();
        let has_stem = spell_stem(words, label, used, &mut spelled);
        let (name, stem) = if has_stem { finish(&mut spelled) } else { Default::default() };
        turns.push((stem, used.span.start, id));
        let is_reused = !used.is_address_taken && !unique && used.first_branch.is_some();
        if !is_reused {
            used.span = Span::new(0, function.statements.len());
        }
        names[id] = LabelName::Canonical { name, is_reused };
    }
    turns.sort_unstable();
    let mut slots = Slots::new(function.statements.len());
    for group in turns.chunk_by(|a, b| a.0 == b.0) {
        let span = |(.., id): (u64, u32, LabelId)| std::slice::from_ref(&uses[id].span);
        slots.allot(group, span, |(.., id), slot| {
            if let LabelName::Canonical { name, .. } = &mut names[id] {
                push_slot(name, slot);
            }
        });
    }
    names
}

fn uses(function: &Function) -> TiVec<LabelId, Uses> {
    let unused = |label: &Label| Uses {
        span: Span::new(label.statement.index(), label.statement.index() + 1),
        first_branch: None,
        first_other: None,
        case: None,
        is_address_taken: false,
    };
    let mut uses: TiVec<LabelId, Uses> = function.labels.iter().map(unused).collect();
    let mut position_in_table = 0;
    for (id, statement) in function.statements.iter_enumerated() {
        if statement.kind == StatementKind::Label {
            position_in_table = 0;
        }
        if !statement.has_labels {
            continue;
        }
        for label in function.arguments(statement).iter().filter_map(Token::label) {
            let (used, at) = (&mut uses[label], id.index() as u32);
            used.span = Span { start: used.span.start.min(at), end: used.span.end.max(at + 1) };
            if statement.inst.is_some_and(|inst| sends_control(function, inst, label)) {
                used.first_branch.get_or_insert(id);
            } else if id != function.labels[label].statement {
                used.is_address_taken = true;
                used.first_other = used.first_other.or(statement.optional.is_none().then_some(id));
            }
        }
        if statement.is_data() && !statement.is_in_exception_table {
            for label in function.addresses_in(statement) {
                uses[label].case.get_or_insert(position_in_table);
                position_in_table += 1;
            }
        }
    }
    uses
}

/// Whether an instruction that mentions `label` sends control there, at once or later: as a branch,
/// as one that announces where threads meet, or as one that sets up a subroutine's return.
fn sends_control(function: &Function, id: InstId, label: LabelId) -> bool {
    let inst @ Inst { control, form, .. } = &function.insts[id];
    let has_target = || {
        function.labels[label].inst.is_some()
            && form.fields.iter().any(|field| field.role == Role::Target)
            && function.operands_of(inst).iter().all(|operand| operand.writes == 0)
            && form.fixed.iter().all(|&(_, role)| role == Role::Read)
    };
    control.label().is_some()
        || *control == Control::Next && has_target()
        || is_return_address(function, &function.labels[label])
}

fn is_return_address(function: &Function, label: &Label) -> bool {
    let call = label.inst.and_then(Id::previous);
    call.is_some_and(|id| matches!(function.insts[id].control, Control::Subroutine(_)))
}

/// Says whether the label has a stem. Where the rules want none, its slot alone names it.
fn spell_stem(words: Words, label: &Label, used: &Uses, stem: &mut Vec<u8>) -> bool {
    let function = words.function;
    let may_be_data = label.inst.is_none() || function.dialect.syntax.blocks;
    if function.statements[label.statement].is_in_exception_table {
        push_word(stem, b"except");
    } else if function.dialect.labels.equates.matches(label.name) {
        push_word(stem, b"tmp");
    } else if may_be_data && let Some(data) = function.data_after(label.statement).next() {
        let is_table =
            function.addresses_in(data).any(|entry| function.labels[entry].inst.is_some());
        push_word(stem, if is_table { b"table" } else { b"pool" });
        // A pool of several entries is not named after the one that happens to come first.
        if !is_table && function.data_after(label.statement).nth(1).is_none() {
            words.push_constants(stem, function.arguments(data));
        }
    } else if let (Some(case), Some(_)) = (used.case, label.inst) {
        push_word(stem, b"case");
        push_number(stem, itoa::Buffer::new().format(case).as_bytes(), false);
    } else if let Some(branch) = used.first_branch {
        if !function.dialect.labels.stems {
            return false;
        }
        let control = function.statements[branch].inst.map(|id| function.insts[id].control);
        // A subroutine's label may end in its name, as in `$kernel$divide`.
        match (control, memchr::memrchr(b'$', label.name)) {
            (Some(Control::Subroutine(_)), Some(at)) => {
                push_word(stem, last_component(&label.name[at + 1..]))
            }
            _ if is_return_address(function, label) => push_word(stem, b"return"),
            _ => push_branch(words, branch, stem),
        }
    } else {
        match used.first_other.map(|id| &function.statements[id]) {
            Some(mention) if mention.is_in_exception_table => push_nearest_call(words, label, stem),
            Some(mention) if mention.directive.function_end => push_word(stem, b"end"),
            Some(mention) => {
                push_word(stem, b"at");
                let symbol = words.first_symbol(function.arguments(mention));
                symbol.into_iter().for_each(|symbol| words.push_symbol(stem, symbol));
            }
            // As `.set .Lf.uses_vcc, 1`, which says nothing without its ending.
            None if function.statements[label.statement].directive.define
                && let Some(dot @ 1..) = memchr::memrchr(b'.', label.name)
                && label.name.get(dot + 1).is_some_and(u8::is_ascii_alphabetic) =>
            {
                push_word(stem, &label.name[dot..])
            }
            None => push_word(stem, b"mark"),
        }
    }
    true
}

/// The instruction before the branch and the branch itself, as in `cmpl3_jne`.
fn push_branch(words: Words, branch: StatementId, stem: &mut Vec<u8>) {
    let function = words.function;
    let push_head = |statement: &Statement, stem: &mut Vec<u8>| {
        let (from, head) = (stem.len(), function.head(statement));
        push_word(stem, function.dialect.instructions.operation(head).as_deref().unwrap_or(head));
        stem[from..].make_ascii_lowercase();
    };
    let earlier = IdRange::new(StatementId::from(0), branch).of(&function.statements);
    let mut earlier = earlier.iter().rev().take(MAX_STATEMENTS_BACK);
    // Where predicates decide, only the instruction that sets the branch's own has to do with it.
    let own = function.statements[branch].inst.map(|id| &function.insts[id]);
    let predicate = own.and_then(|inst| function.operands_of(inst).first()).map(|it| it.lane);
    let leads_to_it = |statement: &&Statement| {
        let operands =
            statement.inst.map_or(&[][..], |id| function.operands_of(&function.insts[id]));
        statement.kind == StatementKind::Instruction
            && (function.dialect.syntax.guard.is_none()
                || own.is_some_and(|inst| inst.form.is_guarded)
                    && operands.iter().any(|it| it.writes > 0 && Some(it.lane) == predicate))
    };
    if let Some(before) = earlier.find(leads_to_it) {
        push_head(before, stem);
        // Leave out the constants beside a fixed register: they are mostly offsets into the frame,
        // which shift with every edit.
        let tokens = function.arguments(before);
        if !tokens.iter().any(|token| matches!(token.kind, TokenKind::Fixed(_))) {
            words.push_constants(stem, tokens);
        }
    }
    stem.truncate(MAX_LEAD_BYTES);
    push_head(&function.statements[branch], stem);
}

/// Names a label that an exception table refers to after the call just before it, or else the next
/// call. Such labels bracket calls, or start a landing pad that soon makes one.
fn push_nearest_call(words: Words, label: &Label, stem: &mut Vec<u8>) {
    let insts = &words.function.insts.raw;
    let (before, after) = label.inst.map(|id| insts.split_at(id.index())).unwrap_or_default();
    let is_call = |inst: &&Inst| inst.control.is_call();
    let just_before = before.last().filter(is_call);
    push_word(stem, if just_before.is_some() { b"after" } else { b"before" });
    let call = just_before.or_else(|| after.iter().take(MAX_INSTS_TO_CALL).find(is_call));
    if let Some(callee) =
        call.and_then(|call| words.first_symbol(words.function.arguments_of(call)))
    {
        words.push_symbol(stem, callee);
    }
}
