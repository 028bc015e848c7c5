//! Names each slot of a frame after what is first stored in it, for `--stack-slots`.
//!
//! ```text
//! subq  $64, %rsp              subq  $frame, %rsp
//! movl  %edi, -4(%rbp)         movl  %edi, (%slot_edi)
//! movl  $0, -28(%rbp)          movl  $0, (%slot_c0)
//! ```

use super::Words;
use super::slots::Slots;
use super::stem::{Name, finish, push_slot, push_word};
use crate::analysis::{Code, Frame, Instruction, SlotId, SlotRef, StackAccess, StackSlots};
use crate::flow::Values;
use crate::ids::{Id, IdRange, filled};
use crate::ir::{Edit, InstId, OperandId, Span, TokenId, TokenKind};
use crate::rules::facts::Operation;
use crate::rules::schema::Trait;
use std::cmp::Reverse;
use typed_index_collections::TiVec;

const FRAME_SIZE: &str = "frame";
/// The instruction that makes a stored value is looked for this far back.
const MAX_INSTS_BACK: usize = 32;

/// The edits that put names in place of the frame's size and of offsets into it.
pub fn frame_edits(
    words: Words,
    code: &Code,
    values: &Values,
    frame: &Frame,
    slots: &StackSlots,
) -> Vec<Edit> {
    let (function, names) = (code.function, slot_names(words, code, values, slots));
    let word = |text: &str| (TokenKind::Word, text.as_bytes().into());
    let sign = |sign: u8| (TokenKind::Punct(sign), [sign].into());
    let mut edits: Vec<Edit> =
        frame.sizes.iter().map(|&tokens| Edit { tokens, with: vec![word(FRAME_SIZE)] }).collect();
    let [open, close] =
        if function.dialect.syntax.memory_bracket == b'(' { *b"()" } else { *b"[]" };
    for accesses in slots.accesses.chunk_by(|a, b| a.0.inst == b.0.inst) {
        let access = &accesses[0].0;
        let (Some(tokens), Some(instruction)) = (access.spelled, &code.instructions[access.inst])
        else {
            continue;
        };
        let mut with = vec![sign(open)];
        for (position, &(_, slot)) in accesses.iter().enumerate() {
            let (name, offset) = match slot {
                SlotRef::Slot(id, offset) => {
                    (&format!("%slot_{}", names[id].escape_ascii())[..], offset)
                }
                SlotRef::Arguments(offset) => ("%arguments", offset),
            };
            with.extend((position > 0).then(|| sign(b',')));
            with.push(word(name));
            if offset != 0 {
                let digits = offset.unsigned_abs().to_string().into_bytes();
                with.push(sign(if offset < 0 { b'-' } else { b'+' }));
                with.push((TokenKind::Number, digits.into()));
            }
        }
        with.push(sign(close));
        edits.push(Edit { tokens, with });
        // Some mnemonics depend on the offset, as `stur` and `str` do. The offset is no longer
        // shown, so use the usual spelling.
        let mnemonic = String::from_utf8_lossy(function.head(instruction.statement));
        let mut spellings = function.dialect.facts.written.stack.spellings.iter();
        if let Some(usual) =
            spellings.find_map(|(odd, usual)| Some([usual, mnemonic.strip_prefix(odd)?].concat()))
        {
            edits.push(Edit {
                tokens: IdRange::single(instruction.statement.head),
                with: vec![word(&usual)],
            });
        }
    }
    edits
}

fn slot_names(
    words: Words,
    code: &Code,
    values: &Values,
    slots: &StackSlots,
) -> TiVec<SlotId, Name> {
    let mut names: TiVec<SlotId, Name> = filled(Name::new(), slots.count);
    // The order in which stack slots choose their numbers: (hash of the stem, stores, stack slot).
    // Those with the most stores choose first. A new local usually has fewer and leaves the others'
    // counts alone, so it renumbers none of them.
    let mut turns: TiVec<SlotId, (u64, Reverse<u32>, SlotId)> =
        names.keys().map(|id| (0, Reverse(0), id)).collect();
    for (access, id) in slots.of_slots().filter(|(access, _)| access.stores) {
        let (stem, Reverse(stores), _) = &mut turns[id];
        if *stores == 0 {
            (names[id], *stem) = finish(&mut stored(words, code, values, access));
        }
        *stores += 1;
    }
    turns.sort_unstable();
    let mut taken = Slots::new(2 * code.function.insts.len());
    for group in turns.raw.chunk_by(|a, b| a.0 == b.0) {
        let live = |(.., id): (u64, Reverse<u32>, SlotId)| -> &[Span] { &slots.segments[id] };
        taken.allot(group, live, |(.., id), slot| push_slot(&mut names[id], slot));
    }
    names
}

/// The stem of what a store stores: that of the instruction that makes it, past any copies.
fn stored(words: Words, code: &Code, values: &Values, store: &StackAccess) -> Vec<u8> {
    let (function, mut stem) = (code.function, Vec::new());
    if store.is_save {
        return b"saved".to_vec();
    }
    let mut at = store.inst;
    for _ in 0..MAX_INSTS_BACK {
        let Some(instruction) = &code.instructions[at] else { break };
        let is_store = at == store.inst;
        let is_source = |&id: &OperandId| {
            let skipped = store.half.filter(|_| is_store).unwrap_or(0);
            let mut fields =
                instruction.fields().skip(skipped).filter(|(field, _)| !field.is_memory());
            let operand = &function.operands[id];
            operand.writes == 0
                && operand
                    .token
                    .is_some_and(|token| fields.any(|(_, tokens)| tokens.contains(token)))
        };
        let source = instruction.inst.operands.iter().find(is_source);
        let Some(source) = source.filter(|_| is_store || instruction.inst.form.is(Trait::Copy))
        else {
            push_result_of(words, code, instruction, &mut stem);
            break;
        };
        let writes_it = |&inst: &InstId| {
            let mut operands = function.insts[inst].all_operands();
            operands.any(|id| {
                function.operands[id].writes > 0
                    && values.of_operand[id] == values.of_operand[source]
            })
        };
        let (value, register) = (values.of(source), function.operands[source].register);
        let near = IdRange::new(InstId::from(at.index().saturating_sub(MAX_INSTS_BACK)), at);
        at = match (near.iter().rfind(writes_it), register, value.first_written_at()) {
            (Some(inst), ..) => inst,
            (None, Some(register), _) if value.is_live_on_entry => {
                push_word(&mut stem, function.dialect.registers[register].name.as_bytes());
                break;
            }
            (None, _, Some(inst)) => inst,
            (None, _, None) => break,
        };
    }
    stem
}

fn push_result_of(words: Words, code: &Code, instruction: &Instruction, stem: &mut Vec<u8>) {
    let (function, inst) = (code.function, instruction.inst);
    if let (true, Some(callee)) =
        (inst.control.is_call(), words.first_symbol(function.arguments_of(inst)))
    {
        return words.push_symbol(stem, callee);
    }
    // Offsets into the frame shift with every edit, so they must not get into the stem.
    let is_in_frame =
        |tokens: IdRange<TokenId>| code.tokens(tokens).iter().any(|token| code.is_base(token));
    let computes_address = instruction.facts.operation == Operation::Address;
    if instruction
        .fields()
        .any(|(field, tokens)| (computes_address || !field.is_memory()) && is_in_frame(tokens))
    {
        return push_word(stem, b"address");
    }
    if let Some(opcode) = inst.form.opcode.as_ref().filter(|_| !instruction.facts.is_store) {
        push_word(stem, opcode.stem(inst.is_idiom));
    }
    for (_, tokens) in instruction.fields().filter(|&(_, tokens)| !is_in_frame(tokens)) {
        words.push_constants(stem, code.tokens(tokens));
    }
    if stem.is_empty() {
        push_word(stem, b"zero");
    }
}
