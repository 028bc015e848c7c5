//! Reads registers, constants and addresses out of operands.

use crate::analysis::function::{Function, Instruction};
use crate::rules::dialect::byte;
use crate::rules::registers::RegisterId;
use crate::syntax::{Span, Token, TokenKind};

/// Stands for the stack pointer under any of its names.
pub const STACK: RegisterId = RegisterId::MAX;

pub struct Memory {
    pub position: usize,
    /// Without keywords before it, or a sign of writeback after it.
    pub tokens: Span,
    pub registers: Vec<RegisterId>,
    pub displacement: i64,
    /// The tokens of the displacement, if it is one number.
    pub number: Option<Span>,
    /// It has nothing but one register and numbers.
    pub is_plain: bool,
    pub writes_back: bool,
    keyword_bytes: Option<u8>,
}

impl Function<'_> {
    /// One id for all the views of a register.
    pub(super) fn register(&self, token: &Token) -> Option<RegisterId> {
        let (registers, pointer) = (&self.dialect.registers, &self.tables.pointer);
        let id = token.value as RegisterId;
        match token.kind {
            TokenKind::Register => Some(registers.owner(registers[id].lane)),
            TokenKind::Fixed if pointer.matches(registers[id].name.as_bytes()) => Some(STACK),
            TokenKind::Fixed => Some(id),
            TokenKind::Variable if pointer.matches(self.body.spelling(token)) => Some(STACK),
            _ => None,
        }
    }

    pub(super) fn is_frame_pointer(&self, id: RegisterId) -> bool {
        id != STACK
            && self.tables.frame_pointers.matches(self.dialect.registers[id].name.as_bytes())
    }

    /// Whether the token is the stack pointer, or may be the frame pointer.
    pub fn is_base(&self, token: &Token) -> bool {
        self.register(token).is_some_and(|id| id == STACK || self.is_frame_pointer(id))
    }

    fn is_sigil(&self, token: &Token) -> bool {
        token.punct().is_some_and(|sign| self.dialect.syntax.is(sign, byte::IMMEDIATE))
    }

    /// The value of a constant operand, and its tokens after any sigil.
    pub(super) fn constant(&self, mut span: Span) -> Option<(i64, Span)> {
        span.start += u32::from(self.is_sigil(self.tokens(span).first()?));
        match self.tokens(span) {
            [digits] => Some((self.number(digits)?, span)),
            [minus, digits] if minus.is(b'-') => Some((self.number(digits)?.wrapping_neg(), span)),
            _ => None,
        }
    }

    /// The amount in an operand such as `lsl #12`.
    pub(super) fn shift(&self, span: Span) -> Option<u32> {
        let word = self.body.spelling(self.tokens(span).first()?);
        let (amount, _) = self.constant(Span { start: span.start + 1, ..span })?;
        u32::try_from(amount).ok().filter(|_| self.tables.shifts.matches(word))
    }

    pub(super) fn memory(&self, instruction: &Instruction) -> Option<Memory> {
        let position = instruction.operands.iter().position(|operand| operand.is_memory())?;
        let (span, syntax) = (instruction.operands[position].tokens, &self.dialect.syntax);
        let mut memory = Memory {
            position,
            tokens: Span { start: span.end, end: span.end },
            registers: Vec::new(),
            displacement: 0,
            number: None,
            is_plain: true,
            writes_back: false,
            keyword_bytes: None,
        };
        let (tokens, mut numbers, mut is_inside) = (self.tokens(span), 0, false);
        for (at, token) in tokens.iter().enumerate() {
            let (index, spelling) = (span.start + at as u32, self.body.spelling(token));
            let is_near = |offset: isize, sign: u8| {
                tokens.get(at.wrapping_add_signed(offset)).is_some_and(|t| t.is(sign))
            };
            let is_keyword = |word: &String| spelling.eq_ignore_ascii_case(word.as_bytes());
            let is_leading = index < memory.tokens.start;
            if is_leading && (token.is(b'*') || syntax.keywords.iter().any(is_keyword)) {
                let bytes = self.tables.width(&spelling.to_ascii_lowercase());
                memory.keyword_bytes = memory.keyword_bytes.or(bytes);
                continue;
            }
            memory.tokens.start = memory.tokens.start.min(index);
            match (token.punct(), self.number(token)) {
                (Some(b'!'), _) => memory.writes_back = true,
                (Some(b'(' | b'['), _) => is_inside = true,
                (Some(b')' | b']'), _) => {
                    memory.tokens.end = index + 1;
                    memory.writes_back = tokens.get(at + 1).is_some_and(|next| next.is(b'!'));
                    break;
                }
                (Some(_), _) => {}
                (_, Some(number)) => {
                    let is_scale = is_inside && syntax.memory_bracket == b'('
                        || is_near(-1, b'*')
                        || is_near(1, b'*')
                        || at > 0 && tokens[at - 1].kind == TokenKind::Word;
                    if !is_scale {
                        let is_negative = is_near(-1, b'-');
                        let signed = if is_negative { number.wrapping_neg() } else { number };
                        memory.displacement = memory.displacement.saturating_add(signed);
                        numbers += 1;
                        let start = index - u32::from(is_negative);
                        memory.number = (numbers == 1).then_some(Span { start, end: index + 1 });
                    }
                }
                _ => {
                    let register = self.register(token);
                    memory.is_plain &= register.is_some() && memory.registers.is_empty();
                    memory.registers.extend(register);
                }
            }
        }
        Some(memory)
    }

    /// How many bytes an instruction moves through `memory`. In doubt it errs on the wide side.
    pub(super) fn width(&self, instruction: &Instruction, memory: &Memory) -> u32 {
        let others =
            instruction.operands.iter().enumerate().filter(|(at, _)| *at != memory.position);
        let tokens = others.flat_map(|(_, operand)| self.tokens(operand.tokens));
        let sizes = tokens.filter_map(|token| self.register_bytes(token));
        // Where the address stands last, all the registers before it are moved.
        let registers =
            if self.dialect.syntax.writeback { sizes.sum() } else { sizes.max().unwrap_or(0) };
        match (memory.keyword_bytes, instruction.opcode.width) {
            (Some(bytes), _) | (_, Some((bytes, false))) => bytes.into(),
            (_, Some((bytes, true))) => registers.max(bytes.into()),
            _ if registers > 0 => registers,
            _ => self.word(),
        }
        .max(1)
    }

    pub(super) fn word(&self) -> u32 {
        self.dialect.facts.written.stack.word.unwrap_or(8).into()
    }
}
