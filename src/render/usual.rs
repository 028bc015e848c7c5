//! A short cut for the tokens that most of a text consists of. It writes what the long way would.

use super::statement::MNEMONIC_WIDTH;
use super::{Named, Renderer};
use crate::effects::VARIABLE;
use crate::naming::Name;
use crate::syntax::{Space, Token, TokenKind};

/// So many bytes are added to the text at once, which spares each token the check for room.
const ROOM: usize = 128;
const WORD_BYTES: usize = 16;
/// No token takes more.
const TOKEN_BYTES: usize = WORD_BYTES + size_of::<Name>();

impl Renderer<'_> {
    /// Writes tokens from `from` on while they are usual, and gives the first that it left.
    /// At least `padding` blanks go before them.
    #[inline(never)]
    pub(super) fn usual_tokens(&mut self, from: usize, end: usize, mut padding: usize) -> usize {
        let mut text = std::mem::take(&mut self.out.text);
        let start = text.len();
        text.extend_from_slice(&[0; ROOM]);
        let (mut at, mut length) = (from, 0);
        if let Some(room) = text.last_chunk_mut::<ROOM>() {
            for token in &self.tokens[from..end] {
                let begin = length + padding.max(usize::from(token.space == Space::Blank));
                if begin.max(length) > ROOM - TOKEN_BYTES || token.space == Space::Newline {
                    break;
                }
                room[length..][..MNEMONIC_WIDTH].fill(b' ');
                let Some(written) = self.usual_token(at, token, &mut room[begin..]) else { break };
                (at, length, padding) = (at + 1, begin + written, 0);
            }
        }
        text.truncate(start + length);
        self.out.text = text;
        at
    }

    /// Gives how many bytes of `room` it has taken.
    #[inline(always)]
    fn usual_token(&self, at: usize, token: &Token, room: &mut [u8]) -> Option<usize> {
        let Named { words, code, registers, .. } = self.named;
        let machine = &words.dialect.registers;
        if token.kind == TokenKind::Punct {
            room[0] = token.sign;
            return Some(1);
        }
        if token.kind == TokenKind::Number {
            let spelled =
                self.source.get(token.span.start as usize..)?.first_chunk::<WORD_BYTES>()?;
            room[..WORD_BYTES].copy_from_slice(spelled);
            return Some(token.span.range().len()).filter(|&length| length <= WORD_BYTES);
        }
        if token.kind == TokenKind::Fixed {
            return Some(machine.opening(token.value as u16, true).write(room))
                .filter(|&length| length > 0);
        }
        let node = *self.names.access_of_token.get(at)? as usize;
        let value =
            *registers.as_ref().filter(|_| !self.with_mentions)?.values.of_access.get(node)?;
        let (access, name) = (code.accesses.get(node)?, self.names.of_value.get(value as usize)?);
        let opening = match access.register {
            VARIABLE => {
                &self.names.openings[usize::from(words.body.variables[token.value as usize])]
            }
            view => machine.opening(view, name.is_empty()),
        };
        let is_group = code.accesses.get(node + 1).is_some_and(|next| next.token == access.token);
        if is_group || opening.is_empty() || token.kind == TokenKind::Doubtful {
            return None;
        }
        let length = opening.write(room);
        Some(length + name.write(&mut room[length..]))
    }
}
