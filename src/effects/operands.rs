//! Parts an instruction into operands, and matches them against the forms in the rules.

use crate::rules::Dialect;
use crate::rules::dialect::byte;
use crate::rules::instructions::{Form, Role, Shape};
use crate::syntax::{Body, Span, Statement, Token, TokenKind};

#[derive(Clone, Copy, Default)]
pub struct Operand {
    pub tokens: Span,
    /// Outside of brackets and masks: a register that can be renamed, and one that cannot.
    renamable: bool,
    fixed: bool,
    pub has_bracket: bool,
    pub has_mask: bool,
}

impl Operand {
    pub fn is_memory(&self) -> bool {
        self.has_bracket && !self.renamable
    }

    fn is_register(&self) -> bool {
        self.renamable || self.fixed && !self.has_bracket
    }
}

/// Where a token stands within its operand.
#[derive(Clone, Copy, Default)]
pub struct Place {
    brackets: u32,
    pub in_mask: bool,
    past_start: bool,
}

impl Place {
    #[inline(always)]
    pub fn advance(&mut self, token: &Token, memory_bracket: u8) {
        let closing = if memory_bracket == b'(' { b')' } else { b']' };
        match token.sign {
            0 => {}
            b'{' => self.in_mask = self.past_start && self.brackets == 0,
            b'}' => self.in_mask = false,
            sign if sign == memory_bracket => self.brackets += 1,
            sign if sign == closing => self.brackets = self.brackets.saturating_sub(1),
            _ => {}
        }
        self.past_start = true;
    }

    pub fn in_brackets(&self) -> bool {
        self.brackets > 0
    }
}

/// Fills `operands`, destination first.
pub fn split(dialect: &Dialect, body: &Body, statement: &Statement, operands: &mut Vec<Operand>) {
    operands.clear();
    let mut range = statement.operands();
    if dialect.syntax.blocks && body.tokens[range.clone()].last().is_some_and(|last| last.is(b';'))
    {
        range.end -= 1;
    }
    let starting_at =
        |index: usize| Operand { tokens: Span::new(index, index), ..Operand::default() };
    let (mut operand, mut place, mut depth) = (starting_at(range.start), Place::default(), 0u32);
    for (index, token) in range.clone().zip(&body.tokens[range]) {
        match token.sign {
            0 if token.kind == TokenKind::Comment => continue,
            0 => {}
            b',' if depth == 0 => {
                operands.push(operand);
                (operand, place) = (starting_at(index + 1), Place::default());
                continue;
            }
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        place.advance(token, dialect.syntax.memory_bracket);
        operand.tokens.end = index as u32 + 1;
        operand.has_bracket |= place.in_brackets();
        let is_outer = !place.in_brackets() && !place.in_mask;
        match token.kind {
            TokenKind::Register | TokenKind::Variable => {
                operand.renamable |= is_outer;
                operand.has_mask |= place.in_mask;
            }
            TokenKind::Fixed => operand.fixed |= is_outer,
            _ => {}
        }
    }
    if operand.tokens.start < operand.tokens.end || !operands.is_empty() {
        operands.push(operand);
    }
    if dialect.syntax.destination_last {
        operands.reverse();
    }
}

/// Sets `is_particular` if other digits, or other registers of their kin, might change the answer.
pub fn fits(
    dialect: &Dialect,
    body: &Body,
    form: &Form,
    operands: &[Operand],
    is_particular: &mut bool,
) -> bool {
    let count_fits = match form.rest {
        Some(_) => operands.len() >= form.operands.len(),
        None => operands.len() == form.operands.len(),
    };
    count_fits
        && form.operands.iter().zip(operands).all(|(wanted, operand)| match &wanted.shape {
            Shape::Any => true,
            Shape::Register => operand.is_register(),
            Shape::Memory => operand.is_memory(),
            Shape::Constant => !operand.is_register() && !operand.has_bracket,
            Shape::Class(class) => {
                body.tokens[operand.tokens.range()].first().is_some_and(|first| {
                    first.kind == TokenKind::Register
                        && dialect.registers[first.value as u16].class == *class
                })
            }
            Shape::Has(text) => {
                *is_particular |= may_differ(dialect, body, operand, text);
                has(dialect, body, operand, text)
            }
        })
}

pub fn role(form: &Form, position: usize) -> (Role, u8) {
    let listed = form.operands.get(position).map(|operand| (operand.role, operand.group));
    listed.unwrap_or((form.rest.unwrap_or(Role::Read), 1))
}

fn has(dialect: &Dialect, body: &Body, operand: &Operand, text: &str) -> bool {
    let tokens = &body.tokens[operand.tokens.range()];
    let is_sigil =
        |token: &Token| token.punct().is_some_and(|p| dialect.syntax.is(p, byte::IMMEDIATE));
    if text.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
        let spelled = tokens.iter().filter(|token| !is_sigil(token)).flat_map(|t| body.spelling(t));
        return spelled.eq(text.as_bytes());
    }
    tokens.iter().any(|token| match token.kind {
        TokenKind::Register | TokenKind::Fixed => {
            dialect.registers[token.value as u16].name == text
        }
        _ => body.spelling(token).eq_ignore_ascii_case(text.as_bytes()),
    })
}

fn may_differ(dialect: &Dialect, body: &Body, operand: &Operand, text: &str) -> bool {
    let named = dialect.registers.find(text.as_bytes()).map(|id| &dialect.registers[id]);
    let has_digits = text.contains(|c: char| c.is_ascii_digit());
    body.tokens[operand.tokens.range()].iter().any(|token| match token.kind {
        TokenKind::Fixed | TokenKind::Punct => false,
        TokenKind::Register | TokenKind::Doubtful => {
            named.is_some_and(|named| named.kin == dialect.registers[token.value as u16].kin)
        }
        _ => has_digits,
    })
}

/// Whether the destination keeps some of its old value because of how the operands are written.
pub fn merges(
    dialect: &Dialect,
    body: &Body,
    statement: &Statement,
    destination: &Operand,
) -> bool {
    let syntax = &dialect.syntax;
    let source = body.slice(statement.source);
    let has_mark = |mark: &String| {
        let is_mark = |window: &[u8]| window.eq_ignore_ascii_case(mark.as_bytes());
        memchr::memchr_iter(mark.as_bytes()[0], source)
            .any(|at| source.get(at..at + mark.len()).is_some_and(is_mark))
    };
    let is_zeroed =
        || syntax.zeroing.as_ref().is_some_and(|word| has(dialect, body, destination, word));
    destination.has_bracket
        || destination.has_mask && !is_zeroed()
        || syntax.merging.iter().any(has_mark)
}
