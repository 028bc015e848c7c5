//! Lays a statement out: its tokens evenly spaced, with gaps for the names.

use super::spacing::Spacing;
use crate::bytes::{CHUNK, append_short, array_of};
use crate::ids::{Id, IdRange};
use crate::ir::{
    Function, Gap, Inst, Piece, Space, Statement, StatementKind, Template, Token, TokenId,
    TokenKind,
};
use crate::rules::directives::Optional;
use crate::rules::schema::Trait;

/// Arguments start in this column after the mnemonic, if it is short enough.
const MNEMONIC_WIDTH: usize = 8;

/// The templates of one function's statements. That of an instruction is kept with its form, and any
/// other is made anew in the buffers here.
pub struct Templates<'a> {
    function: &'a Function<'a>,
    template: Template,
    /// The text since the last gap.
    text: Vec<u8>,
    /// For each token of the statement, the gap of its operands.
    operands: Vec<Option<Gap>>,
}

impl<'a> Templates<'a> {
    pub fn new(function: &'a Function<'a>) -> Self {
        Templates {
            function,
            template: Template { pieces: Vec::with_capacity(16), ..Template::default() },
            text: Vec::with_capacity(64),
            operands: Vec::new(),
        }
    }

    /// The template of `statement`, which is lowered to `inst`. The tokens `slot` are
    /// the address of a stack slot.
    #[inline(always)]
    pub fn of<'s>(
        &'s mut self,
        statement: &Statement,
        inst: Option<&'s Inst>,
        slot: Option<IdRange<TokenId>>,
    ) -> &'s Template {
        match inst.filter(|_| slot.is_none() && statement.kind == StatementKind::Instruction) {
            Some(Inst { form, .. }) => {
                let template = form.template.get_or_init(|| self.lay_out(statement, None).clone());
                debug_assert_eq!(template, self.lay_out(statement, None));
                template
            }
            None => self.lay_out(statement, slot),
        }
    }

    /// For an instruction, the result must depend on nothing but its shape. Debug builds check that.
    #[inline(never)]
    fn lay_out(&mut self, statement: &Statement, slot: Option<IdRange<TokenId>>) -> &Template {
        let (function, first) = (self.function, statement.tokens.start);
        self.template.pieces.clear();
        self.find_operands(statement);
        let mut spacing = Spacing::new(function.dialect.syntax.memory_bracket == b'(');
        let (tokens, head) =
            (statement.tokens.of(&function.tokens), statement.head.index() - first.index());
        for (offset, token) in tokens.iter().enumerate() {
            match spacing.before(token) {
                Space::None => {}
                Space::Blank => self.text.push(b' '),
                Space::Newline => self.gap(offset, Gap::LineBreak),
            }
            if slot.is_some_and(|slot| slot.start == first.plus(offset)) {
                self.gap(offset, Gap::SlotStart);
            }
            match token.kind {
                TokenKind::Punct(sign) => self.text.push(sign),
                TokenKind::Word if offset < head => self.gap(offset, Gap::Keyword),
                TokenKind::Word if offset == head && !statement.directive.define => {
                    push_keyword(&mut self.text, function, statement, token);
                }
                _ => self.argument(statement, offset, token),
            }
            if slot.is_some_and(|slot| slot.end == first.plus(offset + 1)) {
                self.gap(offset, Gap::SlotEnd);
            }
            if offset == head
                && statement.kind == StatementKind::Instruction
                && tokens
                    .get(head + 1)
                    .is_some_and(|next| next.space != Space::Newline && !next.is(b';'))
            {
                match self.template.pieces.is_empty() {
                    true => pad_mnemonic(&mut self.text, 0),
                    false => self.gap(offset, Gap::Column),
                }
                spacing.forbid_blank();
            }
        }
        if statement.kind == StatementKind::Label {
            self.text.push(b':');
        }
        self.gap(0, Gap::End);
        let inst = statement.inst.map(|id| &function.insts[id]);
        let is_operand = |piece: &&Piece| matches!(piece.gap, Gap::Operand(_));
        self.template.is_copy =
            inst.is_some_and(|inst| inst.form.is(Trait::Copy)) && slot.is_none();
        self.template.has_other_operands = inst.is_some_and(|inst| {
            inst.operands.len() > self.template.pieces.iter().filter(is_operand).count()
        });
        &self.template
    }

    fn find_operands(&mut self, statement: &Statement) {
        self.operands.clear();
        let Some(inst) = statement.inst else { return };
        self.operands.resize(statement.tokens.len(), None);
        let (operands, mut next) = (self.function.operands_of(&self.function.insts[inst]), None);
        for (index, operand) in operands.iter().enumerate().rev() {
            if let Some(token) = operand.token {
                let kind = if next == operand.token { Gap::Group } else { Gap::Operand };
                self.operands[token.index() - statement.tokens.start.index()] =
                    Some(kind(index as u32));
            }
            next = operand.token;
        }
    }

    /// Any token but a sign and a keyword.
    #[inline(always)]
    fn argument(&mut self, statement: &Statement, offset: usize, token: &Token) {
        let kind = match token.kind {
            _ if statement.optional == Some(Optional::Frames) => Gap::Name,
            TokenKind::Register(_) | TokenKind::Virtual(_) => {
                self.operands.get(offset).copied().flatten().unwrap_or(Gap::Name)
            }
            TokenKind::Fixed(id) => {
                return append_short(&mut self.text, &self.function.dialect.registers[id].spelling);
            }
            TokenKind::Number => Gap::Number,
            TokenKind::Suffix => Gap::Keyword,
            _ => Gap::Name,
        };
        self.gap(offset, kind);
    }

    /// Ends a piece, or several if its text is long.
    fn gap(&mut self, token: usize, gap: Gap) {
        let mut rest = &self.text[..];
        loop {
            let (own, later) = rest.split_at(rest.len().min(CHUNK));
            let gap = if later.is_empty() { gap } else { Gap::Empty };
            self.template.pieces.push(Piece { text: array_of(own), token: token as u32, gap });
            rest = later;
            if rest.is_empty() {
                return self.text.clear();
            }
        }
    }
}

/// Writes a mnemonic, a prefix or a suffix. Where the assembler ignores case, a suffix and the words of
/// a known instruction are written in lower case. A preprocessor does not ignore it.
pub fn push_keyword(text: &mut Vec<u8>, function: &Function, statement: &Statement, token: &Token) {
    let is_known = token.kind == TokenKind::Suffix
        || statement.inst.is_some_and(|id| !function.insts[id].is_unknown());
    let start = text.len();
    text.extend_from_slice(token.text);
    if is_known && function.dialect.syntax.ignore_case && function.hand_written.is_none() {
        text[start..].make_ascii_lowercase();
    }
}

/// Adds blanks up to the column of the arguments, in a statement that begins at `start`.
pub fn pad_mnemonic(text: &mut Vec<u8>, start: usize) {
    let column = (start + MNEMONIC_WIDTH).max(text.len() + 1);
    text.extend_from_slice(&[b' '; MNEMONIC_WIDTH]);
    text.truncate(column);
}
