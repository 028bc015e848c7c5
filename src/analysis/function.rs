//! One function as the analyses see it.

use crate::effects::operands::{self, Operand};
use crate::effects::{Code, Mnemonics, Step};
use crate::flow::Graph;
use crate::rules::Dialect;
use crate::rules::facts::{Opcode, Tables};
use crate::rules::instructions::{Form, Reading, Role};
use crate::syntax::{Body, NONE, Span, Statement, Token, TokenKind};
use rustc_hash::FxHashMap;

pub struct Function<'a> {
    pub dialect: &'a Dialect,
    pub body: &'a Body<'a>,
    pub code: &'a Code,
    /// `None` if its control flow is not understood.
    pub graph: Option<&'a Graph>,
    pub tables: &'a Tables,
    /// Indexed like the steps; `None` for one that stands for no text.
    pub instructions: Vec<Option<Instruction<'a>>>,
}

pub struct Instruction<'a> {
    pub step: &'a Step,
    pub statement: &'a Statement,
    pub opcode: Opcode,
    pub reading: Option<&'a Reading<'a>>,
    /// Destination first.
    pub operands: Vec<Operand>,
    form: Option<&'a Form>,
}

impl<'a> Function<'a> {
    pub fn new(
        dialect: &'a Dialect,
        mnemonics: &'a Mnemonics<'a>,
        body: &'a Body<'a>,
        code: &'a Code,
        graph: Option<&'a Graph>,
    ) -> Self {
        let tables = dialect.facts.tables();
        let mut opcodes: FxHashMap<&[u8], Opcode> = FxHashMap::default();
        let instruction = |step: &'a Step| {
            let statement = body.statements.get(step.statement as usize)?;
            let mnemonic = body.head(statement);
            let opcode = *opcodes
                .entry(mnemonic)
                .or_insert_with(|| tables.opcode(&mnemonic.to_ascii_lowercase()));
            let mut found = Vec::new();
            operands::split(dialect, body, statement, &mut found);
            let reading = (step.reading != NONE).then(|| mnemonics.reading(step.reading));
            let fits = |form: &&Form| operands::fits(dialect, body, form, &found, &mut false);
            let form = reading.and_then(|reading| reading.entry.forms.iter().find(fits));
            Some(Instruction { step, statement, opcode, reading, operands: found, form })
        };
        let instructions = code.steps.iter().map(instruction).collect();
        Function { dialect, body, code, graph, tables, instructions }
    }

    pub fn tokens(&self, span: Span) -> &'a [Token] {
        &self.body.tokens[span.range()]
    }

    /// The value of a number token. Those beyond 63 bits wrap around, as in an assembler.
    pub fn number(&self, token: &Token) -> Option<i64> {
        let digits = str::from_utf8(self.body.spelling(token)).ok();
        let digits = digits.filter(|_| token.kind == TokenKind::Number)?;
        let value = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
            Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16),
            None => digits.parse(),
        };
        Some(value.ok()? as i64)
    }

    /// The size of a register, as far as the rules give it.
    pub fn register_bytes(&self, token: &Token) -> Option<u32> {
        let register = || &self.dialect.registers[token.value as u16];
        let name = match token.kind {
            TokenKind::Register => &register().prefix,
            TokenKind::Fixed => &register().name,
            _ => return None,
        };
        self.tables.register_bytes(name).map(u32::from)
    }
}

impl Instruction<'_> {
    /// An unknown instruction may read and write all that it names.
    pub fn role(&self, position: usize) -> Role {
        self.form.map_or(Role::ReadWrite, |form| operands::role(form, position).0)
    }
}
