//! Remembers how short lines parse.
//!
//! Machine code has few phrases: lines that differ only in their digits, and in which register of a
//! kind they name. `ld a4,16(s0)` and `ld a5,24(s1)` are one.

mod line;
mod spellings;

use super::body::{Kind, NONE, Span, Statement, Token, TokenKind};
use crate::bytes::ShortLine;
use crate::rules::Dialect;
use crate::rules::dialect::byte;
use crate::rules::directives::Optional;
use crate::rules::registers::RegisterId;
pub use line::{Line, Spare};
use spellings::{Spelled, Spellings};

const MAX_PHRASES: usize = 1 << 12;
const PLACES: usize = 4 * MAX_PHRASES;
const MAX_PROBES: usize = 32;
const MAX_SLOTS: usize = 4;
/// Few phrases have more, and copying so many costs less than a loop whose end is mispredicted.
const USUAL_TOKENS: usize = 8;
/// So many lines go by before any is remembered, so that a small file pays for no table.
const PATIENCE: u32 = 256;

/// Holds for one dialect and one choice of what is kept.
#[derive(Default)]
pub struct Phrases {
    /// Open addressing, by the hash of the line: one more than an index into `all`.
    places: Vec<u16>,
    all: Vec<Phrase>,
    /// Those of all phrases. Their places count from the start of the line.
    tokens: Vec<Token>,
    spellings: Spellings,
    /// How many lines came before the first of `all`. No number is given twice.
    forgotten: u32,
}

#[repr(C, align(64))]
struct Phrase {
    line: ShortLine,
    /// The kin of what stands in each slot.
    kins: [RegisterId; MAX_SLOTS],
    slots: [Slot; MAX_SLOTS],
    /// `None` for a line that is left out. Its tokens index `Phrases::tokens`.
    statement: Option<Statement>,
}

/// A word that may be another register on each line. An unused one is empty.
#[derive(Clone, Copy, Default)]
struct Slot {
    token: u8,
    start: u8,
    length: u8,
}

impl Phrases {
    /// Starts afresh if the table is full, since the text may have moved on to other phrases.
    pub(super) fn make_room(&mut self) {
        if self.all.len() == MAX_PHRASES {
            self.forgotten = self.forgotten.saturating_add(MAX_PHRASES as u32);
            self.places.fill(0);
            self.all.clear();
            self.tokens.clear();
        }
    }

    /// If the line is known, adds its tokens, and gives `take` its statement unless it is left out.
    #[inline(always)]
    pub(super) fn recall(
        &mut self,
        dialect: &Dialect,
        line: &Line,
        tokens: &mut Vec<Token>,
        take: impl FnOnce(&mut Statement),
        statements: &mut Vec<Statement>,
    ) -> bool {
        let Phrases { places, all, spellings, .. } = self;
        let mut same_line = probes(line)
            .map_while(|place| all.get(usize::from(*places.get(place)?).wrapping_sub(1)))
            .filter(|phrase| phrase.line == line.key);
        let Some(first) = same_line.next() else { return false };
        let Some(mut known) = first.statement.as_ref() else { return true };
        let mut spelled = [Spelled::NO_REGISTER; MAX_SLOTS];
        for (at, slot) in first.slots.iter().enumerate() {
            if at < MAX_SLOTS - 1 || slot.length > 0 {
                spelled[at] = spellings.get(dialect, line, slot.start, slot.length);
            }
        }
        let (kins, mut slots) = (spelled.map(|spelled| spelled.kin), &first.slots);
        if kins != first.kins {
            let other = same_line.find(|phrase| phrase.kins == kins);
            let Some(Phrase { statement: Some(statement), slots: own, .. }) = other else {
                return false;
            };
            (known, slots) = (statement, own);
        }

        let (start, count) = (tokens.len(), known.tokens.range().len());
        let placed = |token: &Token| Token { span: token.span.moved(line.start), ..*token };
        match self.tokens[known.tokens.start as usize..].first_chunk::<USUAL_TOKENS>() {
            Some(usual) if count <= USUAL_TOKENS => tokens.extend(usual.iter().map(placed)),
            _ => tokens.extend(self.tokens[known.tokens.range()].iter().map(placed)),
        }
        tokens.truncate(start + count);
        let own = &mut tokens[start..];
        for (slot, spelled) in slots.iter().zip(spelled) {
            own[usize::from(slot.token)].value = spelled.id.into();
        }
        statements.push(*known);
        if let Some(statement) = statements.last_mut() {
            statement.source = known.source.moved(line.start);
            statement.tokens = Span::new(start, start + count);
            statement.head = start as u32 + known.head;
            take(statement);
        }
        true
    }

    pub(super) fn learn_dropped(&mut self, line: &Line) {
        if self.next_number().is_some() {
            let (kins, slots) = Default::default();
            self.add(line, Phrase { line: line.key, kins, slots, statement: None });
        }
    }

    /// The number of the statement's new phrase; `NONE` if it gets none.
    pub(super) fn learn(
        &mut self,
        dialect: &Dialect,
        line: &Line,
        statement: &Statement,
        tokens: &[Token],
    ) -> u32 {
        let Some(number) = self.next_number() else { return NONE };
        let (first, back) = (self.tokens.len(), line.start.wrapping_neg());
        let own = tokens[statement.tokens.range()].iter();
        self.tokens.extend(own.map(|token| Token { span: token.span.moved(back), ..*token }));
        let statement = Statement {
            source: statement.source.moved(back),
            tokens: Span::new(first, self.tokens.len()),
            head: statement.head - statement.tokens.start,
            phrase: number,
            ..*statement
        };
        let phrase = self.phrase(dialect, line, statement);
        if phrase.is_some_and(|phrase| self.add(line, phrase)) {
            return number;
        }
        self.tokens.truncate(first);
        NONE
    }

    /// `None` if a line with the same key might be lexed in another way.
    fn phrase(&mut self, dialect: &Dialect, line: &Line, statement: Statement) -> Option<Phrase> {
        let (syntax, tokens) = (&dialect.syntax, &self.tokens[statement.tokens.range()]);
        let is_instruction = statement.kind == Kind::Instruction;
        let mut phrase = Phrase {
            line: line.key,
            kins: [Spelled::NO_REGISTER.kin; MAX_SLOTS],
            slots: [Slot::default(); MAX_SLOTS],
            statement: Some(statement),
        };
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
            let text = line.text.get(token.span.range()).filter(|text| !text.is_empty())?;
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
                _ => {}
            }
            let (slot, kin) = free.next()?;
            let (start, length) = (token.span.start as u8, name.len() as u8);
            *slot = Slot { token: index as u8, start, length };
            *kin = self.spellings.get(dialect, line, start, length).kin;
            if is_register == (*kin == Spelled::NO_REGISTER.kin) {
                return None;
            }
        }
        Some(phrase)
    }

    fn next_number(&mut self) -> Option<u32> {
        if self.forgotten < PATIENCE {
            self.forgotten += 1;
            return None;
        }
        let number = self.forgotten.saturating_add(self.all.len() as u32);
        (self.all.len() < MAX_PHRASES && number != NONE).then_some(number)
    }

    fn add(&mut self, line: &Line, phrase: Phrase) -> bool {
        self.places.resize(PLACES, 0);
        let Some(place) = probes(line).find(|&place| self.places[place] == 0) else { return false };
        self.all.reserve_exact(MAX_PHRASES - self.all.len());
        self.all.push(phrase);
        self.places[place] = self.all.len() as u16;
        true
    }
}

#[inline(always)]
fn probes(line: &Line) -> impl Iterator<Item = usize> + use<> {
    let hash = line.key.hash();
    (0..MAX_PROBES).map(move |probe| hash.wrapping_add(probe) % PLACES)
}
