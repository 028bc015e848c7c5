//! A function, with what the `analysis` section of the rules says of each instruction.

use crate::ids::IdRange;
use crate::ir::{Field, Function, Inst, InstId, Statement, Token, TokenId, TokenKind};
use crate::rules::Dialect;
use crate::rules::facts::{OpcodeFacts, Tables};
use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

pub struct Code<'a> {
    pub dialect: &'a Dialect,
    pub function: &'a Function<'a>,
    pub tables: &'a Tables,
    /// `None` for an instruction that stands for no text.
    pub instructions: TiVec<InstId, Option<Instruction<'a>>>,
}

pub struct Instruction<'a> {
    pub inst: &'a Inst<'a>,
    pub statement: &'a Statement<'a>,
    pub facts: OpcodeFacts,
}

impl<'a> Code<'a> {
    pub fn new(function: &'a Function<'a>) -> Self {
        let (dialect, tables) = (function.dialect, function.dialect.facts.tables());
        let mut known: FxHashMap<&[u8], OpcodeFacts> = FxHashMap::default();
        let instruction = |inst: &'a Inst| {
            let statement = function.statement_of(inst)?;
            let mnemonic = function.head(statement);
            let facts = *known
                .entry(mnemonic)
                .or_insert_with(|| tables.opcode(&mnemonic.to_ascii_lowercase()));
            Some(Instruction { inst, statement, facts })
        };
        Code {
            dialect,
            function,
            tables,
            instructions: function.insts.iter().map(instruction).collect(),
        }
    }

    pub fn tokens(&self, range: IdRange<TokenId>) -> &'a [Token<'a>] {
        range.of(&self.function.tokens)
    }

    /// The size of a register, as far as the rules give it.
    pub fn register_bytes(&self, token: &Token) -> Option<u32> {
        let name = match token.kind {
            TokenKind::Register(id) => &self.dialect.registers[id].prefix,
            TokenKind::Fixed(id) => &self.dialect.registers[id].name,
            _ => return None,
        };
        self.tables.register_bytes(name).map(u32::from)
    }
}

/// The value of a number token. Those beyond 63 bits wrap around, as in an assembler.
pub fn number(token: &Token) -> Option<i64> {
    let digits = str::from_utf8(token.text).ok().filter(|_| token.kind == TokenKind::Number)?;
    let value = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16),
        None => digits.parse(),
    };
    Some(value.ok()? as i64)
}

impl<'a> Instruction<'a> {
    /// Each field with its tokens, destination first.
    pub fn fields(
        &self,
    ) -> impl DoubleEndedIterator<Item = (&'a Field, IdRange<TokenId>)>
    + ExactSizeIterator
    + Clone
    + use<'a> {
        let statement = self.statement;
        self.inst.form.fields.iter().map(move |field| (field, field.tokens_in(statement)))
    }

    /// The tokens of each field.
    pub fn field_tokens(&self) -> Vec<IdRange<TokenId>> {
        self.fields().map(|(_, tokens)| tokens).collect()
    }
}
