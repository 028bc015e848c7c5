//! Splits the shape of an instruction into fields, at the commas outside any brackets.

use super::describe::Shape;
use crate::ir::{Field, TokenKind};
use crate::rules::dialect::Syntax;
use crate::rules::instructions::Role;

/// Whether a token stands inside the brackets of an address, or the braces of a write mask.
#[derive(Clone, Copy, Default)]
pub struct Nesting {
    brackets: u32,
    pub is_in_mask: bool,
    /// Braces at the start of a field hold a list of registers, and later ones a mask.
    is_past_start: bool,
}

impl Nesting {
    /// Moves on to the next token of a field.
    pub fn advance(&mut self, kind: TokenKind, syntax: &Syntax) {
        let closing = if syntax.memory_bracket == b'(' { b')' } else { b']' };
        match kind {
            TokenKind::Punct(b'{') => self.is_in_mask = self.is_past_start && self.brackets == 0,
            TokenKind::Punct(b'}') => self.is_in_mask = false,
            TokenKind::Punct(sign) if sign == syntax.memory_bracket => self.brackets += 1,
            TokenKind::Punct(sign) if sign == closing => {
                self.brackets = self.brackets.saturating_sub(1)
            }
            _ => {}
        }
        self.is_past_start = true;
    }

    pub fn is_in_brackets(&self) -> bool {
        self.brackets > 0
    }
}

/// The fields of `shape`, destination first. Each starts with the safe role `ReadWrite`, which
/// `describe` replaces if the rules know the instruction.
pub fn split(syntax: &Syntax, shape: &Shape) -> Vec<Field> {
    let has_separator = syntax.blocks && shape.kinds.last() == Some(&TokenKind::Punct(b';'));
    let tokens = shape.head + 1..shape.kinds.len() - usize::from(has_separator);
    let starting_at = |offset: usize| Field {
        tokens: offset..offset,
        role: Role::ReadWrite,
        has_register: false,
        has_fixed: false,
        has_bracket: false,
        has_mask: false,
    };
    let (mut fields, mut field) = (Vec::new(), starting_at(tokens.start));
    let (mut nesting, mut depth) = (Nesting::default(), 0u32);
    for (offset, &kind) in tokens.clone().zip(&shape.kinds[tokens]) {
        match kind {
            TokenKind::Comment => continue,
            TokenKind::Punct(b',') if depth == 0 => {
                fields.push(std::mem::replace(&mut field, starting_at(offset + 1)));
                nesting = Nesting::default();
                continue;
            }
            TokenKind::Punct(b'(' | b'[' | b'{') => depth += 1,
            TokenKind::Punct(b')' | b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        nesting.advance(kind, syntax);
        field.tokens.end = offset + 1;
        field.has_bracket |= nesting.is_in_brackets();
        let is_outer = !nesting.is_in_brackets() && !nesting.is_in_mask;
        match kind {
            TokenKind::Register(_) | TokenKind::Virtual(_) => {
                field.has_register |= is_outer;
                field.has_mask |= nesting.is_in_mask;
            }
            TokenKind::Fixed(_) => field.has_fixed |= is_outer,
            _ => {}
        }
    }
    if !field.tokens.is_empty() || !fields.is_empty() {
        fields.push(field);
    }
    if syntax.destination_last {
        fields.reverse();
    }
    fields
}
