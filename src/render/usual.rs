//! A short cut for the tokens that most of a text consists of. It writes what the long way would.

use super::Renderer;
use super::statement::MNEMONIC_WIDTH;
use crate::effects::VARIABLE;
use crate::syntax::{Space, TokenKind};

/// So many bytes are added to the text at once, which spares each token the check for room.
const ROOM: usize = 128;
/// No token takes more, with the blanks before it.
const TOKEN_BYTES: usize = MNEMONIC_WIDTH + 16 + 40;

impl Renderer<'_> {
    /// Writes tokens from `from` on while they are usual, and gives the first that it left.
    /// At least `padding` blanks go before them.
    #[inline(never)]
    pub(super) fn usual_tokens(&mut self, from: usize, end: usize, mut padding: usize) -> usize {
        let (text, names, body) = (&mut self.out.text, &self.names, self.named.words.body);
        let (start, registers) = (text.len(), &self.named.words.dialect.registers);
        text.extend_from_slice(&[0; ROOM]);
        let Some(room) = text.last_chunk_mut::<ROOM>() else { return from };
        let (mut at, mut length) = (from, 0);
        for (token, operand) in self.tokens[from..end].iter().zip(&names.of_token[from..end]) {
            if length > ROOM - TOKEN_BYTES || token.space == Space::Newline {
                break;
            }
            let blanks = padding.max(usize::from(token.space == Space::Blank)).min(MNEMONIC_WIDTH);
            room[length..][..MNEMONIC_WIDTH].fill(b' ');
            let rest = &mut room[length + blanks..];
            let written = if token.kind == TokenKind::Punct {
                rest[0] = token.sign;
                1
            } else if operand.is_usual {
                let (name, view) = (&names.of_value[operand.value as usize], operand.view);
                let opening = match view {
                    VARIABLE => &names.openings[usize::from(body.variables[token.value as usize])],
                    _ => registers.opening(view, name.is_empty()),
                };
                let opening = opening.write(rest);
                opening + name.write(&mut rest[opening..])
            } else {
                let spelled = self.source[token.span.start as usize..].first_chunk::<16>();
                match (token.kind, spelled, token.span.range().len()) {
                    (TokenKind::Number, Some(spelled), count @ ..=16) => {
                        rest[..16].copy_from_slice(spelled);
                        count
                    }
                    (TokenKind::Fixed, ..) if registers.is_usual(token.value as u16) => {
                        registers.opening(token.value as u16, true).write(rest)
                    }
                    _ => break,
                }
            };
            (at, length, padding) = (at + 1, length + blanks + written, 0);
        }
        text.truncate(start + length);
        at
    }
}
