//! Names the labels that only their own piece refers to.
//!
//! A branch target is named after the first branch to it. Its name is free again outside the span
//! from its first mention to its last, so a branch upwards says so. Any other label has its name
//! to itself in the whole piece.

use super::slots::Slots;
use super::stem::{Stems, Words, push_number, push_word};
use crate::bytes::mixed;
use crate::effects::{Code, Control, Step};
use crate::flow::targets_in;
use crate::scratch::{self, Scratch};
use crate::syntax::{Body, Kind, NONE, Span, Statement, Token, TokenKind};

scratch::items!(LabelName, Uses);

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum LabelName {
    AsWritten,
    /// Nothing that is kept refers to it.
    Unused,
    /// `stem` is `NONE` where the slot alone names it.
    Slot {
        stem: u32,
        slot: u32,
        is_reused: bool,
    },
}

pub type LabelNames = Scratch<LabelName>;

#[derive(Clone, Copy)]
struct Uses {
    span: Span,
    /// Statements: the first branch to it, and the first mention of another kind.
    branch: u32,
    other: u32,
    /// The first table entry that holds it.
    case: u32,
    /// Mentioned other than by a branch, perhaps only in optional text.
    is_held: bool,
}

/// With `unique`, no name is used twice.
pub fn label_names(words: Words, code: &Code, stems: &mut Stems, unique: bool) -> LabelNames {
    let body = words.body;
    let mut names = Scratch::filled(LabelName::AsWritten, body.labels.len());
    if body.doubt.is_some() || names.is_empty() {
        return names;
    }
    let mut uses = uses(body, code);
    let mut order: Scratch<(u32, u32, u32)> = Scratch::with_capacity(names.len());
    for ((index, label), used) in (0..).zip(&body.labels).zip(&mut uses) {
        if !label.local || words.symbols.by_key(body.key(label.name)).is_some() {
            continue;
        }
        if used.branch == NONE
            && !used.is_held
            && body.statements[label.statement as usize].kind == Kind::Label
        {
            names[index as usize] = LabelName::Unused;
            continue;
        }
        order.push((stem_of(words, code, index, used, stems), used.span.start, index));
        used.is_held |= unique || used.branch == NONE;
        if used.is_held {
            used.span = Span::new(0, body.statements.len());
        }
    }
    order.sort_unstable();
    let mut slots = Slots::new(body.statements.len());
    for group in order.chunk_by(|a, b| a.0 == b.0) {
        let span = |(.., index): (u32, u32, u32)| std::slice::from_ref(&uses[index as usize].span);
        slots.allot(group, span, |(stem, _, index), slot| {
            names[index as usize] =
                LabelName::Slot { stem, slot, is_reused: !uses[index as usize].is_held };
        });
    }
    names
}

fn uses(body: &Body, code: &Code) -> Scratch<Uses> {
    let unused = |at: u32| Uses {
        span: Span { start: at, end: at + 1 },
        branch: NONE,
        other: NONE,
        case: NONE,
        is_held: false,
    };
    let mut uses: Scratch<Uses> = body.labels.iter().map(|label| unused(label.statement)).collect();
    let mut is_branch = Scratch::filled(false, body.statements.len());
    for step in &code.steps {
        if let Some(is_branch) = is_branch.get_mut(step.statement as usize) {
            *is_branch = matches!(step.control, Control::Jump(_) | Control::Branch(_));
        }
    }
    let (mut entry, mut last_entry) = (0, 0);
    for &index in &body.labelled {
        let statement = &body.statements[index as usize];
        for token in body.operands(statement).iter().filter(|token| token.kind == TokenKind::Label)
        {
            let used = &mut uses[token.value as usize];
            used.span =
                Span { start: used.span.start.min(index), end: used.span.end.max(index + 1) };
            if is_branch[index as usize] {
                used.branch = used.branch.min(index);
            } else if index != body.labels[token.value as usize].statement {
                used.is_held = true;
                used.other =
                    used.other.min(if statement.optional.is_none() { index } else { NONE });
            }
        }
        if statement.is_data() && !statement.exceptions {
            let between = std::mem::replace(&mut last_entry, index as usize)..index as usize;
            if body.statements[between].iter().rev().any(|other| other.kind == Kind::Label) {
                entry = 0;
            }
            for label in targets_in(body, statement) {
                let used = &mut uses[label as usize];
                used.case = if used.case == NONE { entry } else { used.case };
                entry += 1;
            }
        }
    }
    uses
}

fn push_head(body: &Body, statement: &Statement, stem: &mut Vec<u8>) {
    let from = stem.len();
    push_word(stem, body.head(statement));
    stem[from..].make_ascii_lowercase();
}

/// `NONE` if it has none.
fn stem_of(words: Words, code: &Code, index: u32, used: &Uses, stems: &mut Stems) -> u32 {
    let body = words.body;
    let defined_at = body.labels[index as usize].statement;
    let at = |index: u32| body.statements.get(index as usize);
    let is_code = code.label_steps[index as usize] != NONE;
    let may_be_data = !is_code || words.dialect.syntax.blocks;
    if body.statements[defined_at as usize].exceptions {
        stems.spelled(None, |stem| push_word(stem, b"except"))
    } else if may_be_data && let Some(data) = body.data_after(defined_at).next() {
        let is_table = targets_in(body, data).any(|label| code.label_steps[label as usize] != NONE);
        stems.spelled(None, |stem| {
            push_word(stem, if is_table { b"table" } else { b"pool" });
            // A pool of several entries is not named after the one that happens to come first.
            if !is_table && body.data_after(defined_at).nth(1).is_none() {
                words.push_constants(stem, body.operands(data));
            }
        })
    } else if used.case != NONE && is_code {
        stems.spelled(None, |stem| {
            push_word(stem, b"case");
            push_number(stem, itoa::Buffer::new().format(used.case).as_bytes(), false);
        })
    } else if used.branch != NONE {
        if words.dialect.labels.stems {
            by_branch(words, used.branch as usize, stems)
        } else {
            NONE
        }
    } else {
        stems.spelled(None, |stem| match at(used.other) {
            Some(mention) if mention.exceptions => by_nearest_call(words, code, index, stem),
            Some(mention) if mention.directive.function_end => push_word(stem, b"end"),
            Some(mention) => {
                push_word(stem, b"at");
                let symbol = body.operands(mention).iter().find(|token| words.is_telling(token));
                symbol.into_iter().for_each(|symbol| words.push_symbol(stem, symbol));
            }
            None => push_word(stem, b"mark"),
        })
    }
}

/// After statement `branch`, and the instruction before it.
fn by_branch(words: Words, branch: usize, stems: &mut Stems) -> u32 {
    let body = words.body;
    let mut earlier = body.statements[..branch].iter().rev().take(64);
    let (before, branch) =
        (earlier.find(|s| s.kind == Kind::Instruction), &body.statements[branch]);
    let with_head = |key: u64, statement: &Statement| {
        mixed(key, body.text, body.tokens[statement.head as usize].span.range())
    };
    let key = before.and_then(|before| {
        words.with_operands(with_head(with_head(u64::MAX, branch), before), before)
    });
    stems.spelled(key, |stem| {
        if let Some(before) = before {
            push_head(body, before, stem);
            words.push_constants(stem, constants_of(body, before));
        }
        stem.truncate(14);
        push_head(body, branch, stem);
    })
}

/// The labels of an exception table lie around calls, or lead to one.
fn by_nearest_call(words: Words, code: &Code, label: u32, stem: &mut Vec<u8>) {
    let (before, after) =
        code.steps.split_at_checked(code.label_steps[label as usize] as usize).unwrap_or_default();
    let is_call = |step: &&Step| matches!(step.control, Control::Call(_));
    let just_before = before.last().filter(is_call);
    push_word(stem, if just_before.is_some() { b"after" } else { b"before" });
    if let Some(call) = just_before.or_else(|| after.iter().take(32).find(is_call)) {
        let operands = words.body.operands(&words.body.statements[call.statement as usize]);
        operands
            .iter()
            .filter(|token| words.is_telling(token))
            .take(1)
            .for_each(|callee| words.push_symbol(stem, callee));
    }
}

/// Its operands, unless they may hold an offset into the frame, which shifts more than it tells.
fn constants_of<'b>(body: &'b Body, statement: &Statement) -> &'b [Token] {
    let operands = body.operands(statement);
    let has_stack = operands.iter().any(|token| token.kind == TokenKind::Fixed);
    if has_stack { &[] } else { operands }
}
