//! Replaces tokens of a function.

use super::{Function, Space, Token, TokenId, TokenKind};
use crate::ids::{Id, IdRange};
use typed_index_collections::TiVec;

/// New tokens for some of one statement's. The first takes over the space before the old ones.
pub struct Edit {
    pub tokens: IdRange<TokenId>,
    pub with: Vec<(TokenKind, Box<[u8]>)>,
}

impl<'a> Function<'a> {
    /// Makes the edits, but for those that overlap an earlier one or take up several lines. The
    /// instructions are then out of date, so they are removed until the function is lowered again.
    pub fn apply(&mut self, edits: &'a [Edit]) {
        let mut edits: Vec<&Edit> = edits.iter().collect();
        edits.sort_by_key(|edit| edit.tokens.start);
        let mut edits = edits.into_iter().peekable();
        let old = std::mem::take(&mut self.tokens);
        let mut new: TiVec<TokenId, Token> = TiVec::with_capacity(old.len());
        for statement in &mut self.statements {
            let (first, mut done) = (new.next_key(), statement.tokens.start);
            while let Some(Edit { tokens, with }) =
                edits.next_if(|edit| edit.tokens.start < statement.tokens.end)
            {
                let is_on_one_line =
                    tokens.of(&old).iter().skip(1).all(|token| token.space != Space::Newline);
                if tokens.start >= done && is_on_one_line {
                    new.extend(IdRange::new(done, tokens.start).of(&old));
                    let start = new.next_key();
                    new.extend(with.iter().map(|&(kind, ref text)| Token {
                        text,
                        kind,
                        space: Space::None,
                    }));
                    (new[start].space, done) = (old[tokens.start].space, tokens.end);
                }
            }
            new.extend(IdRange::new(done, statement.tokens.end).of(&old));
            statement.head = first.plus(statement.head.index() - statement.tokens.start.index());
            (statement.tokens, statement.inst) = (IdRange::new(first, new.next_key()), None);
        }
        self.tokens = new;
        self.insts.clear();
        self.operands.clear();
    }
}
