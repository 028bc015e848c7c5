//! Reads registers, constants and addresses out of the fields of an instruction.

use crate::analysis::code::{Code, Instruction, number};
use crate::ids::{Id, IdRange};
use crate::ir::{Token, TokenId, TokenKind};
use crate::rules::dialect::byte;
use crate::rules::registers::RegisterId;

/// Stands for the stack pointer under any of its names.
pub const STACK: RegisterId = RegisterId::UNUSED;

/// The field of an instruction that is an address.
pub struct Memory {
    pub position: usize,
    /// Without keywords before it, or a sign of writeback after it.
    pub tokens: IdRange<TokenId>,
    pub registers: Vec<RegisterId>,
    pub displacement: i64,
    /// The tokens of the displacement, if it is one number.
    pub number: Option<IdRange<TokenId>>,
    /// It has nothing but one register and numbers.
    pub is_plain: bool,
    pub writes_back: bool,
    keyword_bytes: Option<u8>,
}

impl Code<'_> {
    /// One id for all the views of a register.
    pub(super) fn register(&self, token: &Token) -> Option<RegisterId> {
        let (registers, pointer) = (&self.dialect.registers, &self.tables.pointer);
        match token.kind {
            TokenKind::Register(id) => Some(registers.owner(registers[id].lane)),
            TokenKind::Fixed(id) if pointer.matches(registers[id].name.as_bytes()) => Some(STACK),
            TokenKind::Fixed(id) => Some(id),
            TokenKind::Virtual(_) if pointer.matches(token.text) => Some(STACK),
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

    /// The value of a constant field, and its tokens after any sigil.
    pub(super) fn constant(&self, mut span: IdRange<TokenId>) -> Option<(i64, IdRange<TokenId>)> {
        span.start = span.start.plus(self.is_sigil(self.tokens(span).first()?).into());
        match self.tokens(span) {
            [digits] => Some((number(digits)?, span)),
            [minus, digits] if minus.is(b'-') => Some((number(digits)?.wrapping_neg(), span)),
            _ => None,
        }
    }

    /// The amount in a field such as `lsl #12`.
    pub(super) fn shift(&self, span: IdRange<TokenId>) -> Option<u32> {
        let word = self.tokens(span).first()?.text;
        let (amount, _) = self.constant(IdRange::new(span.start.plus(1), span.end))?;
        u32::try_from(amount).ok().filter(|_| self.tables.shifts.matches(word))
    }

    pub(super) fn memory(&self, instruction: &Instruction) -> Option<Memory> {
        let (position, (_, span)) =
            instruction.fields().enumerate().find(|(_, (field, _))| field.is_memory())?;
        let syntax = &self.dialect.syntax;
        let mut memory = Memory {
            position,
            tokens: IdRange::new(span.end, span.end),
            registers: Vec::new(),
            displacement: 0,
            number: None,
            is_plain: true,
            writes_back: false,
            keyword_bytes: None,
        };
        let (tokens, mut numbers, mut is_inside) = (self.tokens(span), 0, false);
        for (at, token) in tokens.iter().enumerate() {
            let (index, spelling) = (span.start.plus(at), token.text);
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
            match (token.punct(), number(token)) {
                (Some(b'!'), _) => memory.writes_back = true,
                (Some(b'(' | b'['), _) => is_inside = true,
                (Some(b')' | b']'), _) => {
                    memory.tokens.end = index.plus(1);
                    memory.writes_back = tokens.get(at + 1).is_some_and(|next| next.is(b'!'));
                    break;
                }
                (Some(b'-'), _) => memory.is_plain &= !is_near(-1, b'-'),
                (Some(sign), _) => {
                    memory.is_plain &= b"+,".contains(&sign) || self.is_sigil(token) || sign == b'#'
                }
                (_, Some(value)) => {
                    let is_scale = is_inside && syntax.memory_bracket == b'('
                        || is_near(-1, b'*')
                        || is_near(1, b'*')
                        || at > 0 && tokens[at - 1].is_word();
                    memory.is_plain &= !is_scale;
                    if !is_scale {
                        let is_negative = is_near(-1, b'-');
                        let signed = if is_negative { value.wrapping_neg() } else { value };
                        memory.displacement = memory.displacement.saturating_add(signed);
                        numbers += 1;
                        let start = span.start.plus(at - usize::from(is_negative));
                        memory.number =
                            (numbers == 1).then_some(IdRange::new(start, index.plus(1)));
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
        let others = instruction.fields().enumerate().filter(|(at, _)| *at != memory.position);
        let tokens = others.flat_map(|(_, (_, tokens))| self.tokens(tokens));
        let sizes = tokens.filter_map(|token| self.register_bytes(token));
        // Where the address stands last, all the registers before it are moved.
        let registers =
            if self.dialect.syntax.writeback { sizes.sum() } else { sizes.max().unwrap_or(0) };
        match (memory.keyword_bytes, instruction.facts.width) {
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
