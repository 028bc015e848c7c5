//! Names each value after the instruction that makes it.
//!
//! A name that counts values, as `%r17` does, changes whenever a value is added above it. A name
//! that describes its value changes only if that value does. So a name is a *stem*, made of the
//! opcode and the constants of the defining instruction, and a *slot* that tells it from the other
//! values of that stem that are live at the same time:
//!
//! ```text
//! movl 8(%rdi), %e_ld8
//! movl 8(%rsi), %e_ld8_2      the first is still live
//! addl %e_ld8_2, %e_ld8
//! movl 8(%rdx), %e_ld8_2      the second is dead, so its slot is free again
//! ```
//!
//! Two values that are live together never share a name, so the text still reads as one program.

use super::Words;
use super::slots::Slots;
use super::stem::{Name, finish, push_number, push_slot, push_word};
use super::tuples::{Members, Place};
use crate::flow::{Value, ValueId, Values};
use crate::ids::{Id, filled};
use crate::ir::{Function, Inst, InstId, OperandId, Token, TokenKind};
use crate::rules::lanes::NARROW;
use crate::rules::registers::RegisterId;
use crate::rules::schema::Trait;
use rustc_hash::FxHashMap;
use typed_index_collections::{TiSlice, TiVec};

/// Only what a callee-saved register holds on entry has this stem.
const SAVED: &[u8] = b"saved";
/// A chain of copies is followed back this far.
const MAX_COPIES: usize = 16;
/// Set in the class of a virtual register, to tell it from those of the machine.
const VIRTUAL_CLASS: u16 = 0x8000;

/// A value's place in the order of choosing slots. It is one number, since those sort quickly.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
struct Turn(u128);

impl Turn {
    /// `group` is a hash of all that values must share to compete for slots. Short-lived values choose
    /// first, and so take the low ones. Most edits add such a value, and it then tends to reuse a low
    /// slot without renumbering a long-lived one.
    fn new(group: u64, is_long_lived: bool, first: OperandId, value: ValueId) -> Self {
        let order =
            u64::from(is_long_lived) << 63 | (first.index() as u64) << 32 | value.index() as u64;
        Turn(u128::from(group) << 64 | u128::from(order))
    }

    fn group(self) -> u64 {
        (self.0 >> 64) as u64
    }

    fn value(self) -> ValueId {
        ValueId::from(self.0 as u32 as usize)
    }
}

struct Namer<'a> {
    words: Words<'a>,
    function: &'a Function<'a>,
    values: &'a Values,
    members: Option<&'a Members>,
    accumulators: FxHashMap<ValueId, InstId>,
}

/// The name of each value, which is empty for one that is pinned. With `unique`, no two values
/// share a name: ptxas schedules and allocates differently when they do.
pub fn value_names(words: Words, values: &Values, unique: bool) -> TiVec<ValueId, Name> {
    let (function, dialect) = (words.function, words.function.dialect);
    let members = dialect.tuples.as_ref().map(|rules| Members::new(function, values, rules));
    let accumulators = accumulators(function, values);
    let namer = Namer { words, function, values, members: members.as_ref(), accumulators };
    let mut names: TiVec<ValueId, Name> = filled(Name::new(), values.all.len());
    let (mut turns, mut spelled) = (Vec::with_capacity(names.len()), Vec::with_capacity(64));
    for (id, value) in values.all.iter_enumerated().filter(|(_, value)| !value.is_pinned) {
        let Some(group) = members.as_ref().map_or(Some(0), |members| members.group(id)) else {
            continue;
        };
        spelled.clear();
        namer.spell_stem(value, &mut spelled);
        spelled.extend((spelled == SAVED && !value.is_saved).then_some(b'v'));
        let stem;
        (names[id], stem) = finish(&mut spelled);
        let is_brief = value.reads <= 1 && value.accesses as usize + values.segments[id].len() <= 3;
        let is_long_lived = !is_brief && !value.is_saved;
        let group = stem ^ group ^ u64::from(namer.class(value)) << 48;
        turns.push(Turn::new(group, is_long_lived, value.operand, id));
    }
    turns.sort_unstable();

    let mut slots = Slots::new(2 * words.function.insts.len());
    for group in turns.chunk_by(|a, b| a.group() == b.group()) {
        let mut assign = |turn: Turn, slot: u32| push_slot(&mut names[turn.value()], slot);
        if unique || values.all[group[0].value()].is_saved {
            group.iter().zip(0..).for_each(|(&turn, slot)| assign(turn, slot));
        } else {
            let live = |turn: Turn| match &members {
                Some(members) => &members.segments[turn.value()],
                None => values.name_range(turn.value()),
            };
            slots.allot(group, live, assign);
        }
    }
    if let Some(members) = &members {
        members.complete(&mut names);
    }
    if cfg!(debug_assertions) {
        namer.verify(&names);
    }
    names
}

/// The last instruction that accumulates into each value. How a sum starts is often edited, and
/// says little about it.
fn accumulators(function: &Function, values: &Values) -> FxHashMap<ValueId, InstId> {
    let insts =
        if function.dialect.instructions.has_accumulators { &function.insts.raw[..] } else { &[] };
    let insts = insts.iter().zip(0..).filter(|(inst, _)| inst.form.is(Trait::Accumulates));
    let written = insts.flat_map(|(inst, index): (&Inst, usize)| {
        let operands = inst.operands.zip(&function.operands).filter(|(_, one)| one.writes > 0);
        operands.map(move |(id, _)| (values.of_operand[id], InstId::from(index)))
    });
    written.collect()
}

impl<'a> Namer<'a> {
    fn id(&self, value: &Value) -> ValueId {
        self.values.of_operand[value.operand]
    }

    /// The instruction that `value` is named after.
    fn definition(&self, value: &Value) -> Option<InstId> {
        let last = (!self.accumulators.is_empty()).then(|| self.accumulators.get(&self.id(value)));
        last.flatten().copied().or(value.defined_at)
    }

    fn class(&self, value: &Value) -> u16 {
        let operand = &self.function.operands[value.operand];
        match operand.register {
            Some(id) => self.function.dialect.registers[id].class,
            None => VIRTUAL_CLASS | self.function.class_of_lane(operand.lane),
        }
    }

    /// Panics if two values of one class have one name while both are live.
    fn verify(&self, names: &TiSlice<ValueId, Name>) {
        let named = self.values.all.iter_enumerated().filter(|(_, value)| !value.is_pinned);
        let mut spans: Vec<(u16, &[u8], u32, u32, ValueId)> = Vec::new();
        for (id, value) in named {
            let live = self.values.name_range(id).iter().filter(|span| span.start < span.end);
            spans.extend(
                live.map(|span| (self.class(value), &*names[id], span.start, span.end, id)),
            );
        }
        spans.sort_unstable();
        for namesakes in spans.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (mut holder, mut until) = (None, 0);
            for &(_, name, start, end, id) in namesakes {
                assert!(start >= until || holder == Some(id), "two hold {}", name.escape_ascii());
                (holder, until) = (Some(id), until.max(end));
            }
        }
    }

    fn is_in_machine_register(&self, value: &Value) -> bool {
        self.function.operands[value.operand].register.is_some()
    }

    /// The values of the operands that `inst` only reads.
    fn sources(&self, inst: &Inst) -> impl DoubleEndedIterator<Item = &'a Value> {
        let (values, operands) = (self.values, inst.operands.zip(&self.function.operands));
        operands.filter(|(_, operand)| operand.writes == 0).map(move |(id, _)| values.of(id))
    }

    /// The value that `value` is a copy of, or an adjustment of.
    fn copied(&self, value: &Value) -> Option<&'a Value> {
        if let Some(source) = value.copy_of {
            return Some(&self.values.all[source]);
        }
        let inst = &self.function.insts[self.definition(value)?];
        let is_argument = || value.is_live_on_entry && self.is_in_machine_register(value);
        if inst.form.is(Trait::Copy) && !is_argument() {
            self.sources(inst).next_back()
        } else if inst.form.is(Trait::NamedAsSource) {
            self.sources(inst).next()
        } else {
            None
        }
    }

    /// The value at the start of a chain of copies. A copy takes its stem from that value, so that
    /// adding or removing a copy changes no stem.
    fn original(&self, value: &'a Value) -> &'a Value {
        let copies = std::iter::successors(Some(value), |value| self.copied(value));
        copies.take(MAX_COPIES).last().unwrap_or(value)
    }

    fn spell_stem(&self, named: &'a Value, stem: &mut Vec<u8>) {
        let (value, insts) = (self.original(named), &self.function.insts);
        match self.definition(value).or(value.implied_at).map(|id| &insts[id]) {
            _ if value.is_saved => stem.extend_from_slice(SAVED),
            _ if value.is_live_on_entry
                && value.is_pinned
                && self.is_in_machine_register(value) =>
            {
                self.push_argument(self.function.operands[value.operand].lane, stem);
            }
            Some(inst) if inst.form.opcode.is_some() => {
                self.push_result_of(inst, stem);
                if inst.form.is(Trait::NamedBySource) && !ends_in_number(stem) {
                    self.push_source_of(inst, stem);
                } else if inst.form.is(Trait::NamedByNumberedSource) && !ends_in_number(stem) {
                    self.push_numbered_source_of(inst, stem);
                }
                // A copy has the offset of its original in its stem.
                if let Some(members) = self.members.filter(|_| !std::ptr::eq(named, value))
                    && let Some(Place::Offset(offset)) = members.places[self.id(value)]
                {
                    push_number(stem, itoa::Buffer::new().format(offset).as_bytes(), false);
                }
            }
            Some(_) => stem.extend_from_slice(b"unknown"),
            None => stem.extend_from_slice(b"in"),
        }
    }

    /// In code that is dense in one opcode, a source tells the many results apart. The best is an
    /// input with a number, such as `param3` or `ld16`: edits to the arithmetic do not rename it,
    /// and it is found on either side of a product. Failing that, the last source is taken.
    fn push_source_of(&self, inst: &Inst, stem: &mut Vec<u8>) {
        let (start, mut last) = (stem.len(), None);
        for source in self.sources(inst).rev().map(|source| self.original(source)) {
            let Some(definition) = source.defined_at.map(|id| &self.function.insts[id]) else {
                continue;
            };
            last.get_or_insert(definition);
            let is_written_once = source.accesses == source.reads + 1;
            if is_written_once && self.is_input(definition) {
                self.push_result_of(definition, stem);
                if ends_in_number(stem) {
                    return;
                }
                stem.truncate(start);
            }
        }
        last.into_iter().for_each(|definition| self.push_result_of(definition, stem));
    }

    /// Of several sources the least is taken, since a compiler may put them in any order.
    fn push_numbered_source_of(&self, inst: &Inst, stem: &mut Vec<u8>) {
        let stems = self.sources(inst).filter_map(|source| {
            let mut own = Vec::new();
            self.push_result_of(
                &self.function.insts[self.definition(self.original(source))?],
                &mut own,
            );
            Some(own).filter(|own| ends_in_number(own))
        });
        push_word(stem, &stems.min().unwrap_or_default());
    }

    /// Whether `inst` loads its result, or makes it from no other value.
    fn is_input(&self, inst: &Inst) -> bool {
        inst.form.fields.iter().any(|field| field.is_memory())
            || self.sources(inst).next().is_none()
    }

    /// `arg1` is the first integer argument, and `farg1` the first in a floating-point register.
    fn push_argument(&self, lane: u32, stem: &mut Vec<u8>) {
        let (registers, convention) =
            (&self.function.dialect.registers, &self.function.dialect.convention);
        let holds = |&id: &RegisterId| registers[id].has_lane(lane);
        let mut lists =
            convention.iter().flat_map(|known| &known.arguments).zip([&b"arg"[..], b"farg"]);
        match lists.find_map(|(list, word)| Some((word, list.iter().position(holds)?))) {
            Some((word, position)) => {
                push_word(stem, word);
                push_number(stem, itoa::Buffer::new().format(position + 1).as_bytes(), false);
            }
            None => push_word(stem, registers[registers.owner(lane)].name.as_bytes()),
        }
    }

    fn push_result_of(&self, inst: &Inst, stem: &mut Vec<u8>) {
        let (Some(opcode), tokens) = (&inst.form.opcode, self.function.arguments_of(inst)) else {
            return;
        };
        if inst.is_idiom {
            return push_word(stem, opcode.stem(true));
        }
        if inst.control.is_call()
            && let Some(callee) = self.words.first_symbol(tokens)
        {
            return self.words.push_symbol(stem, callee);
        }
        push_word(stem, opcode.stem(false));
        if self.addresses_stack(inst, tokens) {
            // Offsets into the frame shift with every edit.
            push_word(stem, b"stack");
        } else if !opcode.entry.is(Trait::PlainName) {
            self.words.push_constants(stem, tokens);
        }
    }

    fn addresses_stack(&self, inst: &Inst, tokens: &[Token]) -> bool {
        let Some(convention) = &self.function.dialect.convention else { return false };
        let is_stack = |token: &Token| matches!(token.kind, TokenKind::Fixed(id) if convention.stack.contains(&id));
        // A frame pointer in a later lane would only leave its offsets in the names.
        let frame = convention.frame.resize::<NARROW>();
        let is_frame_pointer = |id: OperandId| {
            self.function.operands[id].lanes_read().meets(frame) && self.values.of(id).is_pinned
        };
        tokens.iter().any(is_stack)
            || inst.narrow.reads.meets(frame) && inst.operands.iter().any(is_frame_pointer)
    }
}

fn ends_in_number(stem: &[u8]) -> bool {
    stem.last().is_some_and(u8::is_ascii_digit)
}
