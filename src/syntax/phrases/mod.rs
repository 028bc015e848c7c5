//! Remembers how short lines parse.
//!
//! Machine code has few phrases: lines that differ only in their digits, and in which register of a
//! kind they name. `ld a4,16(s0)` and `ld a5,24(s1)` are one.

mod found;
mod line;
mod spellings;

use super::body::{Kind, NONE, Space, Span, Statement, Token, TokenKind};
use crate::bytes::{Window, prefetch};
use crate::rules::Dialect;
use crate::rules::dialect::byte;
use crate::rules::directives::Optional;
use crate::rules::registers::RegisterId;
use crate::scratch::Scratch;
use found::Found;
pub use line::{Line, LineText, Padded};
use spellings::{Spelled, Spellings};

const MAX_PHRASES: usize = 1 << 13;
const PLACES: usize = 2 * MAX_PHRASES;
const FREE: u16 = u16::MAX;
const MAX_PROBES: usize = 32;
const MAX_SLOTS: usize = 4;
/// Few phrases have more, and copying so many costs less than a loop whose end is mispredicted.
const USUAL_TOKENS: usize = 8;
/// So many lines go by before any is remembered, so that a small file pays for no table.
const PATIENCE: u32 = 256;

/// Holds for one dialect and one choice of what is kept.
#[derive(Default)]
pub struct Phrases {
    table: Option<Box<Table>>,
    /// How many lines came before the first in the table. No number is given twice.
    forgotten: u32,
}

pub struct Table {
    /// Open addressing, by the hash of the line: indices into `all`.
    places: [u16; PLACES],
    all: Vec<Phrase>,
    /// Indexed like `all`.
    templates: Vec<Template>,
    /// The tokens that their templates have no room for.
    more_tokens: Vec<Chunk>,
    spellings: Spellings,
}

/// A phrase's last one is filled up. Its places count from the start of the line.
type Chunk = [Token; USUAL_TOKENS];

/// What a phrase parses as.
#[repr(C, align(64))]
struct Template {
    tokens: Chunk,
    /// Its tokens are counted from its place in `Table::more_tokens`. `None` for a line that is
    /// left out.
    statement: Option<Statement>,
}

#[repr(C, align(64))]
struct Phrase {
    line: Window,
    /// The kin of what stands in each slot.
    kins: [RegisterId; MAX_SLOTS],
    slots: [Slot; MAX_SLOTS],
    /// How many lanes it reads and writes in each slot, if that is known to be all it does.
    uses: Option<[(u8, u8); MAX_SLOTS]>,
    /// As `Footprint::is_slot`.
    is_slot: bool,
}

/// A word that may be another register on each line. An unused one is empty.
#[derive(Clone, Copy, Default)]
struct Slot {
    token: u8,
    start: u8,
    length: u8,
}

impl Phrase {
    fn new(line: &Line) -> Self {
        let (kins, slots) = ([Spelled::NO_REGISTER.kin; MAX_SLOTS], Default::default());
        Phrase { line: line.key, kins, slots, uses: None, is_slot: false }
    }

    #[inline(always)]
    fn has_many_slots(&self) -> bool {
        self.slots[2].length > 0
    }
}

impl Phrases {
    /// Starts afresh if the table is full, since the text may have moved on to other phrases.
    pub(super) fn make_room(&mut self) {
        if let Some(table) = self.table.as_mut().filter(|table| table.all.len() == MAX_PHRASES) {
            self.forgotten = self.forgotten.saturating_add(MAX_PHRASES as u32);
            table.places.fill(FREE);
            table.all.clear();
            table.templates.clear();
            table.more_tokens.clear();
        }
    }

    pub(super) fn table(&mut self) -> Option<&mut Table> {
        if self.table.is_none() {
            self.forgotten += 1;
            self.table = (self.forgotten == PATIENCE).then(Table::new);
        }
        self.table.as_deref_mut()
    }

    /// Takes in all that a phrase does: each token that it uses, counted from its first, with how
    /// many lanes it reads and writes.
    pub fn note_uses(
        &mut self,
        number: u32,
        is_slot: bool,
        mut uses: impl Iterator<Item = (u32, u8, u8)>,
    ) {
        let index = number.wrapping_sub(self.forgotten) as usize;
        if let Some(phrase) = self.table.as_mut().and_then(|table| table.all.get_mut(index)) {
            phrase.is_slot = is_slot;
            phrase.uses = uses.try_fold([(0, 0); MAX_SLOTS], |mut all, (token, reads, writes)| {
                let is_it = |slot: &Slot| slot.length > 0 && u32::from(slot.token) == token;
                all[phrase.slots.iter().position(is_it)?] = (reads, writes);
                Some(all)
            });
        }
    }

    pub(super) fn learn_dropped(&mut self, line: &Line) {
        if let Some(table) = &mut self.table {
            let tokens = [Token::new(TokenKind::Word, Space::None, Span::default(), 0); _];
            table.add(line, Phrase::new(line), Template { tokens, statement: None });
        }
    }

    /// The number of the statement's new phrase; `NONE` if it gets none.
    pub(super) fn learn(
        &mut self,
        dialect: &Dialect,
        (line, text): (&Line, &LineText),
        statement: &Statement,
        tokens: &[Token],
    ) -> u32 {
        let Some(table) = &mut self.table else { return NONE };
        let number = self.forgotten.saturating_add(table.all.len() as u32);
        let (first, back) = (table.more_tokens.len(), line.start.wrapping_neg());
        let own = tokens[statement.tokens.range()].iter();
        let own: Scratch<Token> = own.map(|token| token.moved(back)).collect();
        let statement = Statement {
            source: statement.source.moved(back),
            tokens: Span::new(first, first + own.len()),
            head: statement.head - statement.tokens.start,
            phrase: number,
            ..*statement
        };
        let filled = |few: &[Token]| std::array::from_fn(|at| few[at.min(few.len() - 1)]);
        let mut chunks = own.chunks(USUAL_TOKENS).map(filled);
        let template = chunks.next().map(|tokens| Template { tokens, statement: Some(statement) });
        let both = table.phrase(dialect, (line, text), statement, &own).zip(template);
        if !both.is_some_and(|(phrase, template)| table.add(line, phrase, template)) {
            return NONE;
        }
        table.more_tokens.extend(chunks);
        number
    }
}

impl Table {
    /// It is built on the stack. Inlined, it would make its caller touch that much for every piece.
    #[inline(never)]
    fn new() -> Box<Self> {
        Box::new(Table {
            places: [FREE; PLACES],
            all: Vec::with_capacity(MAX_PHRASES),
            templates: Vec::with_capacity(MAX_PHRASES),
            more_tokens: Vec::new(),
            spellings: Spellings::default(),
        })
    }

    /// The table is larger than the fastest caches, so it pays to fetch several lines' phrases at once.
    #[inline(always)]
    pub fn prepare(&self, line: &Line, with_template: bool) {
        let index = usize::from(self.places[line.hash as usize % PLACES]);
        let index = index.min(self.all.len().wrapping_sub(1));
        self.all.get(index).into_iter().for_each(prefetch);
        if with_template && let Some(template) = self.templates.get(index) {
            template.tokens.iter().step_by(USUAL_TOKENS / 2).for_each(prefetch);
            prefetch(&template.statement);
        }
    }

    #[inline(always)]
    pub fn find(&mut self, dialect: &Dialect, line: &Line, text: &LineText) -> Option<Found<'_>> {
        let Table { places, all, spellings, .. } = self;
        let mut same_line = probes(line)
            .map(|place| usize::from(places[place]))
            .map_while(|index| Some((index, all.get(index)?)))
            .filter(|(_, phrase)| phrase.line == line.key);
        let (mut index, mut phrase) = same_line.next()?;
        let mut get = |at: usize| {
            spellings.get(dialect, text, phrase.slots[at].start, phrase.slots[at].length)
        };
        let mut spelled = [get(0), get(1), Spelled::NO_REGISTER, Spelled::NO_REGISTER];
        if phrase.has_many_slots() {
            (spelled[2], spelled[3]) = (get(2), get(3));
        }
        while phrase.kins != [spelled[0].kin, spelled[1].kin, spelled[2].kin, spelled[3].kin] {
            (index, phrase) = same_line.next()?;
        }
        Some(Found { table: self, phrase: &self.all[index], index, spelled })
    }

    /// `None` if a line with the same key might be lexed in another way.
    fn phrase(
        &mut self,
        dialect: &Dialect,
        (line, line_text): (&Line, &LineText),
        statement: Statement,
        tokens: &[Token],
    ) -> Option<Phrase> {
        let syntax = &dialect.syntax;
        let is_instruction = statement.kind == Kind::Instruction;
        let mut phrase = Phrase::new(line);
        // An unused slot clears the value of the first token.
        if tokens.first()?.value != 0
            || statement.source.end != tokens.last()?.span.end
            || statement.optional == Some(Optional::Frames)
        {
            return None;
        }
        let mut free = phrase.slots.iter_mut().zip(&mut phrase.kins);
        for (index, token) in tokens.iter().enumerate() {
            // The members of a range of registers are not in the text, and depend on its digits.
            let text = line_text.get(token.span.range()).filter(|text| !text.is_empty())?;
            let is_register = token.kind.is_register();
            let has_sigil = syntax.short_sigil.is_some_and(|sigil| text.contains(&sigil));
            let varies = has_sigil || text.iter().any(u8::is_ascii_digit);
            let name = if is_register || token.kind == TokenKind::Word { text } else { &[] };
            let name = &name[..syntax.suffix_start(name)];
            match index as u32 {
                0 if !has_sigil => continue,
                _ if is_register && index > 0 && tokens[index - 1].is(b'-') => return None,
                _ if has_sigil && !(is_register && name.len() >= Line::SIGIL_REACH) => return None,
                _ if !varies => continue,
                index if index <= statement.head => return None,
                // Such a directive describes one symbol.
                _ if !is_instruction && !name.is_empty() && name[0] != b'.' => return None,
                _ if !is_instruction || name.is_empty() => continue,
                _ if !syntax.is(name[0], byte::WORD_START) => continue,
                _ if !dialect.may_be_register(name) => continue,
                _ if name.len() > Spellings::MAX_BYTES => return None,
                _ => {}
            }
            let (slot, kin) = free.next()?;
            let (start, length) = (token.span.start as u8, name.len() as u8);
            *slot = Slot { token: index as u8, start, length };
            *kin = self.spellings.get(dialect, line_text, start, length).kin;
            if is_register == (*kin == Spelled::NO_REGISTER.kin) {
                return None;
            }
        }
        Some(phrase)
    }

    fn add(&mut self, line: &Line, phrase: Phrase, template: Template) -> bool {
        let free = probes(line).find(|&place| self.places[place] == FREE);
        let Some(place) = free.filter(|_| self.all.len() < MAX_PHRASES) else { return false };
        self.places[place] = self.all.len() as u16;
        self.all.push(phrase);
        self.templates.push(template);
        true
    }
}

#[inline(always)]
fn probes(line: &Line) -> impl Iterator<Item = usize> + use<> {
    let hash = line.hash as usize;
    (0..MAX_PROBES).map(move |probe| hash.wrapping_add(probe) % PLACES)
}
