//! What a line means, once its phrase is found.

use super::spellings::Spelled;
use super::{Chunk, Line, MAX_SLOTS, Phrase, USUAL_TOKENS};
use crate::rules::lanes::Mask;
use crate::syntax::body::{Footprint, Span, Statement, Token};

pub struct Found<'t> {
    pub(super) phrase: &'t Phrase,
    pub(super) spelled: [Spelled; MAX_SLOTS],
    pub(super) chunks: &'t Vec<Chunk>,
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
        let (uses, mut footprint) = (self.phrase.uses.as_ref()?, Footprint::default());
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
        let Some(known) = &self.phrase.statement else { return };
        let start = tokens.len();
        let end = start + (known.tokens.end - known.tokens.start) as usize;
        for Chunk(chunk) in &self.chunks[known.tokens.start as usize / USUAL_TOKENS..] {
            tokens.extend(chunk.iter().map(|token| token.moved(line.start)));
            if tokens.len() >= end {
                break;
            }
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
            statement.line = like.line;
        }
    }
}
