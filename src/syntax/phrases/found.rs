//! What a line means, once its phrase is found.

use super::spellings::Spelled;
use super::{Chunk, Line, MAX_SLOTS, Phrase, Table, USUAL_TOKENS};
use crate::rules::lanes::Mask;
use crate::syntax::body::{Footprint, Span, Statement, Token};

pub struct Found<'t> {
    pub(super) phrase: &'t Phrase,
    pub(super) spelled: [Spelled; MAX_SLOTS],
    pub(super) table: &'t Table,
    pub(super) index: usize,
}

impl Found<'_> {
    #[inline(always)]
    fn each_slot(&self, mut visit: impl FnMut(usize)) {
        visit(0);
        visit(1);
        if self.phrase.has_many_slots() {
            visit(2);
            visit(3);
        }
    }

    /// `None` unless it is known to do no more than read and write its registers.
    #[inline(always)]
    pub fn footprint(&self) -> Option<Footprint> {
        let uses = self.phrase.uses.as_ref()?;
        let mut footprint = Footprint { is_slot: self.phrase.is_slot, ..Footprint::default() };
        self.each_slot(|slot| {
            footprint.reads |= Mask::run(self.spelled[slot].lane, uses[slot].0);
            footprint.writes |= Mask::run(self.spelled[slot].lane, uses[slot].1);
        });
        Some(footprint)
    }

    /// Unless the line is left out, adds its tokens and its statement, in the place of `like`.
    #[inline(always)]
    pub fn add(
        &self,
        line: &Line,
        like: &Statement,
        tokens: &mut Vec<Token>,
        statements: &mut Vec<Statement>,
    ) {
        let template = &self.table.templates[self.index];
        let Some(known) = &template.statement else { return };
        let (start, count) = (tokens.len(), (known.tokens.end - known.tokens.start) as usize);
        let end = start + count;
        let mut add =
            |chunk: &Chunk| tokens.extend(chunk.iter().map(|token| token.moved(line.start)));
        add(&template.tokens);
        if count > USUAL_TOKENS {
            let more = &self.table.more_tokens[known.tokens.start as usize..];
            more[..(count - 1) / USUAL_TOKENS].iter().for_each(add);
        }
        tokens.truncate(end);
        let own = &mut tokens[start..];
        self.each_slot(|slot| {
            own[usize::from(self.phrase.slots[slot].token)].value = self.spelled[slot].id.into();
        });
        // Copied, then changed in place, which takes the fewest instructions.
        statements.extend_from_slice(std::slice::from_ref(known));
        if let [.., statement] = &mut statements[..] {
            statement.source = known.source.moved(line.start);
            statement.tokens = Span::new(start, end);
            statement.head = start as u32 + known.head;
            (statement.section, statement.exceptions) = (like.section, like.exceptions);
            (statement.section_kind, statement.line) = (like.section_kind, like.line);
        }
    }
}
