//! Names each value by the instruction that makes it, and a slot.

use super::slots::Slots;
use super::stem::{Stems, Words, push_number, push_word};
use crate::bytes::folded;
use crate::effects::{Code, Control, Mnemonics, Step, VARIABLE};
use crate::flow::{Value, Values};
use crate::rules::lanes::Mask;
use crate::rules::registers::RegisterId;
use crate::rules::schema::Trait;
use crate::scratch::{self, Scratch};
use crate::syntax::{NONE, Token, TokenKind};

scratch::items!(ValueName);

/// Only what a callee-saved register holds on entry has this stem.
const SAVED: &[u8] = b"saved";
const MAX_COPIES: usize = 16;

#[derive(Clone, Copy)]
pub struct ValueName {
    /// `NONE` for a value that is pinned.
    pub stem: u32,
    pub slot: u32,
}

/// What a value is named after.
#[derive(Clone, Copy)]
enum Source<'a> {
    Word(&'static [u8]),
    /// The lane that holds it on entry.
    Argument(u32),
    /// The step that makes it, and perhaps the one that makes its last operand.
    Result(&'a Step, Option<&'a Step>),
}

struct Namer<'a> {
    words: Words<'a>,
    code: &'a Code,
    values: &'a Values,
    mnemonics: &'a Mnemonics<'a>,
}

/// Indexed like the values. With `unique`, no two values share a name: ptxas schedules and
/// allocates differently when they do.
pub fn value_names(
    words: Words,
    mnemonics: &Mnemonics,
    code: &Code,
    values: &Values,
    stems: &mut Stems,
    unique: bool,
) -> Scratch<ValueName> {
    let namer = Namer { words, code, values, mnemonics };
    let mut names = Scratch::filled(ValueName { stem: NONE, slot: 0 }, values.all.len());
    let mut order: Scratch<(u64, u32, u32)> = Scratch::with_capacity(names.len());
    for &id in &Scratch::indices(values.all.iter().map(|value| !value.is_pinned)) {
        let value = &values.all[id as usize];
        let source = namer.source_of(value);
        let interned = stems.spelled(namer.key(source, value), |stem| {
            namer.stem(source, stem);
            stem.extend((*stem == SAVED && !value.is_saved).then_some(b'v'));
        });
        names[id as usize].stem = interned;
        // The short-lived choose first: most edits add such values, and they then disturb no other.
        let is_brief = (value.reads <= 1)
            & (value.touches as usize + values.segments.get(id as usize).len() <= 3);
        let group = u64::from(interned) << 17 | u64::from(namer.class(value)) << 1;
        order.push((group | u64::from(!is_brief & !value.is_saved), value.access, id));
    }
    order.sort_unstable_by_key(|&(group, access, _)| u128::from(group) << 32 | u128::from(access));

    let mut slots = Slots::new(2 * code.steps.len());
    for group in order.chunk_by(|a, b| a.0 >> 1 == b.0 >> 1) {
        if unique || values.all[group[0].2 as usize].is_saved {
            (0..).zip(group).for_each(|(slot, &(.., id))| names[id as usize].slot = slot);
        } else {
            let live = |(.., id): (u64, u32, u32)| values.segments.get(id as usize);
            slots.allot(group, live, |(.., id), slot| names[id as usize].slot = slot);
        }
    }
    names
}

impl Namer<'_> {
    fn class(&self, value: &Value) -> u16 {
        let (access, registers) =
            (&self.code.accesses[value.access as usize], &self.words.dialect.registers);
        match access.register {
            VARIABLE => {
                0x8000 | self.words.body.variables[(access.lane - registers.lane_count()) as usize]
            }
            id => registers[id].class,
        }
    }

    fn operands(&self, step: &Step) -> &[Token] {
        let body = self.words.body;
        body.statements
            .get(step.statement as usize)
            .map_or(&[], |statement| body.operands(statement))
    }

    /// The value that `value` is a copy of.
    fn copied(&self, value: &Value) -> Option<&Value> {
        if value.copy_of != NONE {
            return self.values.all.get(value.copy_of as usize);
        }
        let step =
            self.code.steps.get(value.defined_at as usize).filter(|step| step.reading != NONE)?;
        if value.is_on_entry && self.code.accesses[value.access as usize].register != VARIABLE
            || !self.mnemonics.reading(step.reading).entry.is(Trait::Copy)
        {
            return None;
        }
        let is_source = |&node: &usize| self.code.accesses[node].writes == 0;
        let node = step.accesses.range().rfind(is_source)?;
        Some(&self.values.all[self.values.of_access[node] as usize])
    }

    fn original<'v>(&'v self, value: &'v Value) -> &'v Value {
        let copies = std::iter::successors(Some(value), |value| self.copied(value));
        copies.take(MAX_COPIES).last().unwrap_or(value)
    }

    /// Tells apart the many values of code that is dense in one opcode.
    fn last_source(&self, step: &Step) -> Option<&Step> {
        if !self.mnemonics.reading(step.reading).entry.is(Trait::NamedBySource) {
            return None;
        }
        let node = step.accesses.range().rfind(|&node| self.code.accesses[node].writes == 0)?;
        let source = self.original(&self.values.all[self.values.of_access[node] as usize]);
        self.code.steps.get(source.defined_at as usize).filter(|maker| maker.reading != NONE)
    }

    #[inline(always)]
    fn source_of(&self, named: &Value) -> Source<'_> {
        let value = self.original(named);
        let access = &self.code.accesses[value.access as usize];
        let made_at = if value.defined_at == NONE { value.bound_at } else { value.defined_at };
        match self.code.steps.get(made_at as usize) {
            _ if value.is_saved => Source::Word(SAVED),
            _ if value.is_on_entry && value.is_pinned && access.register != VARIABLE => {
                Source::Argument(access.lane)
            }
            Some(step) if step.reading != NONE => Source::Result(step, self.last_source(step)),
            _ if made_at == NONE => Source::Word(b"in"),
            _ => Source::Word(b"unknown"),
        }
    }

    /// Stands for all that the stem of `named` depends on.
    #[inline(always)]
    fn key(&self, source: Source, named: &Value) -> Option<u64> {
        let with = |key: u64, step: &Step| {
            let manner = u64::from(step.is_idiom) << 1 | u64::from(self.addresses_frame(step));
            // Its first byte is zero, so it spells no token.
            let key = folded([key, (u64::from(step.reading) + 1) << 16 | manner << 8]);
            self.words.with_operands(key, self.words.body.statements.get(step.statement as usize)?)
        };
        let start = u64::from(named.is_saved);
        match source {
            Source::Word(word) => Some(start | u64::from(word[0]) << 1),
            Source::Argument(lane) => Some(start | (u64::from(lane) + 1) << 9),
            Source::Result(step, None) => with(start, step),
            Source::Result(step, Some(maker)) => with(with(start, step)?, maker),
        }
    }

    #[inline(never)]
    fn stem(&self, source: Source, stem: &mut Vec<u8>) {
        match source {
            Source::Word(word) => stem.extend_from_slice(word),
            Source::Argument(lane) => self.argument(lane, stem),
            Source::Result(step, maker) => {
                self.result_of(step, stem);
                if let Some(maker) = maker.filter(|_| !stem.last().is_some_and(u8::is_ascii_digit))
                {
                    self.result_of(maker, stem);
                }
            }
        }
    }

    /// `arg1` is the first integer argument, and `farg1` the first in a floating-point register.
    fn argument(&self, lane: u32, stem: &mut Vec<u8>) {
        let registers = &self.words.dialect.registers;
        let lists =
            self.words.dialect.convention.iter().flat_map(|convention| &convention.arguments);
        let holds = |&id: &RegisterId| registers[id].mask().meets(Mask::run(lane, 1));
        match lists
            .zip([&b"arg"[..], b"farg"])
            .find_map(|(list, word)| Some((word, list.iter().position(holds)?)))
        {
            Some((word, position)) => {
                push_word(stem, word);
                push_number(stem, itoa::Buffer::new().format(position + 1).as_bytes(), false);
            }
            None => push_word(stem, registers[registers.owner(lane)].name.as_bytes()),
        }
    }

    fn result_of(&self, step: &Step, stem: &mut Vec<u8>) {
        let (reading, operands) = (self.mnemonics.reading(step.reading), self.operands(step));
        if step.is_idiom {
            return push_word(stem, reading.stem(true));
        }
        if matches!(step.control, Control::Call(_))
            && let Some(callee) = operands.iter().find(|token| self.words.is_telling(token))
        {
            return self.words.push_symbol(stem, callee);
        }
        push_word(stem, reading.stem(false));
        if self.addresses_stack(step, operands) {
            // Offsets into the frame shift with every edit.
            push_word(stem, b"stack");
        } else if !reading.entry.is(Trait::PlainName) {
            self.words.push_constants(stem, operands);
        }
    }

    fn addresses_stack(&self, step: &Step, operands: &[Token]) -> bool {
        let Some(convention) = &self.words.dialect.convention else { return false };
        let is_stack = |token: &Token| {
            token.kind == TokenKind::Fixed && convention.stack.contains(&(token.value as u16))
        };
        operands.iter().any(is_stack) || self.addresses_frame(step)
    }

    #[inline(always)]
    fn addresses_frame(&self, step: &Step) -> bool {
        let Some(convention) = &self.words.dialect.convention else { return false };
        let is_frame = |node: usize| {
            self.code.accesses[node].read_mask().meets(convention.frame)
                && self.values.all[self.values.of_access[node] as usize].is_pinned
        };
        step.reads.meets(convention.frame) && step.accesses.range().any(is_frame)
    }
}
