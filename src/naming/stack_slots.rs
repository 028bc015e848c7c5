//! Names each slot of a frame by what is first stored in it, and writes the names into the text.
//!
//! ```text
//! subq  $64, %rsp              subq  $frame, %rsp
//! movl  %edi, -4(%rbp)         movl  %edi, (%slot_edi)
//! movl  $0, -28(%rbp)          movl  $0, (%slot_c0)
//! ```

use super::slots::Slots;
use super::stem::{Stems, Words, push_word};
use crate::analysis::{Frame, Function, Instruction, Place, StackSlots, Touch};
use crate::effects::{Control, VARIABLE};
use crate::flow::Values;
use crate::rules::facts::Operation;
use crate::rules::schema::Trait;
use crate::syntax::{NONE, Span};
use std::cmp::Reverse;

const FRAME_SIZE: &str = "frame";
/// How far back the maker of a stored value is looked for.
const MAX_STEPS_BACK: usize = 32;

/// The function's text with names for its slots. Every statement keeps its line.
pub fn with_slot_names(
    words: Words,
    function: &Function,
    values: &Values,
    frame: &Frame,
    slots: &StackSlots,
) -> Vec<u8> {
    let (body, dialect) = (function.body, function.dialect);
    let names = names(words, function, values, slots);
    let bytes = |tokens: Span| {
        body.tokens[tokens.start as usize].span.start as usize
            ..body.tokens[tokens.end as usize - 1].span.end as usize
    };
    let mut edits: Vec<_> =
        frame.sizes.iter().map(|&tokens| (bytes(tokens), FRAME_SIZE.to_owned())).collect();
    let (open, close) = if dialect.syntax.memory_bracket == b'(' { ('(', ')') } else { ('[', ']') };
    let spell = |&(_, place): &(Touch, Place)| {
        let (name, offset) = match place {
            Place::Value(value, offset) => (names[value as usize].as_str(), offset),
            Place::Arguments(offset) => ("%arguments", offset),
        };
        if offset == 0 { name.to_owned() } else { format!("{name}{offset:+}") }
    };
    for places in slots.places.chunk_by(|a, b| a.0.step == b.0.step) {
        let touch = &places[0].0;
        let (Some(tokens), Some(instruction)) =
            (touch.spelled, &function.instructions[touch.step as usize])
        else {
            continue;
        };
        let inner: Vec<String> = places.iter().map(spell).collect();
        edits.push((bytes(tokens), format!("{open}{}{close}", inner.join(", "))));
        let start = body.tokens[instruction.statement.head as usize].span.start as usize;
        for (spelling, usual) in &dialect.facts.written.stack.spellings {
            if body.head(instruction.statement).starts_with(spelling.as_bytes()) {
                edits.push((start..start + spelling.len(), usual.clone()));
            }
        }
    }
    edits.sort_by_key(|(range, _)| range.start);
    let (mut text, mut done) = (Vec::with_capacity(body.text.len()), 0);
    for (range, replacement) in edits {
        if body.text.get(range.clone()).is_some_and(|old| !old.contains(&b'\n'))
            && range.start >= done
        {
            text.extend_from_slice(&body.text[done..range.start]);
            text.extend_from_slice(replacement.as_bytes());
            done = range.end;
        }
    }
    text.extend_from_slice(&body.text[done..]);
    text
}

fn names(words: Words, function: &Function, values: &Values, slots: &StackSlots) -> Vec<String> {
    let mut stems = Stems::default();
    // (stem, stores, value). A new local takes nothing from the stores of the others, and
    // usually has fewer, so those with the most choose first.
    let mut order: Vec<(u32, Reverse<u32>, u32)> =
        (0..slots.count as u32).map(|id| (NONE, Reverse(0), id)).collect();
    for (touch, value) in slots.values().filter(|(touch, _)| touch.stores) {
        let (stem, stores, _) = &mut order[value as usize];
        if *stem == NONE {
            *stem = stems.intern(&mut stored(words, function, values, touch));
        }
        stores.0 += 1;
    }
    order.sort_unstable();
    let mut names = vec![String::new(); slots.count];
    let mut taken = Slots::new(2 * function.code.steps.len());
    for group in order.chunk_by(|a, b| a.0 == b.0) {
        taken.allot(
            group,
            |(.., id)| slots.segments.get(id as usize),
            |(stem, _, id), slot| {
                let number = if slot == 0 { String::new() } else { format!("_{}", slot + 1) };
                names[id as usize] = format!("%slot_{}{number}", stems.get(stem).escape_ascii());
            },
        );
    }
    names
}

/// The stem of what a store stores.
fn stored(words: Words, function: &Function, values: &Values, touch: &Touch) -> Vec<u8> {
    let (code, mut stem) = (function.code, Vec::new());
    if touch.is_save {
        return b"saved".to_vec();
    }
    let mut at = touch.step as usize;
    for _ in 0..MAX_STEPS_BACK {
        let Some(instruction) = &function.instructions[at] else { break };
        let is_copy = instruction.reading.is_some_and(|reading| reading.entry.is(Trait::Copy));
        let is_outer = |node: &usize| {
            let (access, operands) = (&code.accesses[*node], instruction.operands.iter());
            let skipped = touch.half.filter(|_| at == touch.step as usize).unwrap_or(0);
            let mut registers = operands.skip(skipped).filter(|operand| !operand.is_memory());
            access.writes == 0
                && registers
                    .any(|operand| operand.tokens.range().contains(&(access.token as usize)))
        };
        let source = instruction
            .step
            .accesses
            .range()
            .find(is_outer)
            .filter(|_| is_copy || at == touch.step as usize);
        let Some(node) = source else {
            made_by(words, function, instruction, &mut stem);
            break;
        };
        let (id, register) = (values.of_access[node], code.accesses[node].register);
        let writes = |step: &usize| {
            code.steps[*step]
                .all_accesses()
                .any(|node| code.accesses[node].writes > 0 && values.of_access[node] == id)
        };
        let value = &values.all[id as usize];
        match (at.saturating_sub(MAX_STEPS_BACK)..at).rfind(writes) {
            Some(step) => at = step,
            None if value.is_on_entry && register != VARIABLE => {
                push_word(&mut stem, function.dialect.registers[register].name.as_bytes());
                break;
            }
            None if value.defined_at.min(value.bound_at) == NONE => break,
            None => at = value.defined_at.min(value.bound_at) as usize,
        }
    }
    stem
}

fn made_by(words: Words, function: &Function, instruction: &Instruction, stem: &mut Vec<u8>) {
    let (body, step) = (function.body, instruction.step);
    let tokens = body.operands(instruction.statement);
    if let (Control::Call(_), Some(callee)) =
        (step.control, tokens.iter().find(|token| words.is_telling(token)))
    {
        return words.push_symbol(stem, callee);
    }
    // An offset into the frame is just what must not show.
    let is_in_frame =
        |span: Span| function.tokens(span).iter().any(|token| function.is_base(token));
    let is_address = instruction
        .operands
        .iter()
        .any(|operand| !operand.is_memory() && is_in_frame(operand.tokens));
    if is_address
        || instruction.opcode.operation == Operation::Address
            && instruction.operands.iter().any(|o| is_in_frame(o.tokens))
    {
        return push_word(stem, b"address");
    }
    if let Some(reading) = instruction.reading.filter(|_| !instruction.opcode.is_store) {
        push_word(stem, reading.stem(step.is_idiom));
    }
    for operand in instruction.operands.iter().filter(|operand| !is_in_frame(operand.tokens)) {
        words.push_constants(stem, function.tokens(operand.tokens));
    }
    if stem.is_empty() {
        push_word(stem, b"zero");
    }
}
