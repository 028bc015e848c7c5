//! Lays a statement out: its tokens evenly spaced, with gaps for the names.

use super::spacing::Spacing;
use crate::bytes::{CHUNK, append_short, array_of};
use crate::ids::{Id, IdRange};
use crate::ir::{
    Element, Function, Gap, Inst, Space, Statement, StatementKind, Template, Token, TokenId,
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
    operand_gaps: Vec<Option<Gap>>,
}

impl<'a> Templates<'a> {
    pub fn new(function: &'a Function<'a>) -> Self {
        Templates {
            function,
            template: Template { elements: Vec::with_capacity(16), ..Template::default() },
            text: Vec::with_capacity(64),
            operand_gaps: Vec::new(),
        }
    }

    /// The template of `statement`, which is lowered to `inst`. If some of its tokens are the `address` of
    /// a stack slot, their bounds get gaps too.
    #[inline(always)]
    pub fn of<'s>(
        &'s mut self,
        statement: &Statement,
        inst: Option<&'s Inst>,
        address: Option<IdRange<TokenId>>,
    ) -> &'s Template {
        match inst.filter(|_| address.is_none() && statement.kind == StatementKind::Instruction) {
            Some(Inst { form, .. }) => {
                let template = form.template.get_or_init(|| self.lay_out(statement, None).clone());
                debug_assert_eq!(template, self.lay_out(statement, None));
                template
            }
            None => self.lay_out(statement, address),
        }
    }

    /// For an instruction, the result may depend only on its shape and on what holds for its whole file,
    /// such as whether that has macros. Debug builds check this.
    #[inline(never)]
    fn lay_out(&mut self, statement: &Statement, address: Option<IdRange<TokenId>>) -> &Template {
        let (function, first) = (self.function, statement.tokens.start);
        self.template.elements.clear();
        self.find_operand_gaps(statement);
        let mut spacing = Spacing::new(function.dialect.syntax.memory_bracket == b'(');
        let (tokens, head) =
            (statement.tokens.of(&function.tokens), statement.head.index() - first.index());
        for (offset, token) in tokens.iter().enumerate() {
            match spacing.before(token) {
                Space::None => {}
                Space::Blank => self.text.push(b' '),
                Space::Newline => self.gap(offset, Gap::LineBreak),
            }
            if address.is_some_and(|address| address.start == first.plus(offset)) {
                self.gap(offset, Gap::SlotStart);
            }
            match token.kind {
                TokenKind::Punct(sign) => self.text.push(sign),
                TokenKind::Word if offset < head => self.gap(offset, Gap::Folded),
                TokenKind::Word if offset == head && !statement.directive.define => {
                    push_folded(&mut self.text, function, statement, token);
                }
                _ if statement.optional == Some(Optional::Frames) => self.gap(offset, Gap::Name),
                TokenKind::Fixed(id) => {
                    append_short(&mut self.text, &function.dialect.registers[id].spelling)
                }
                TokenKind::Register(_) | TokenKind::Virtual(_) => {
                    let gap = self.operand_gaps.get(offset).copied().flatten();
                    self.gap(offset, gap.unwrap_or(Gap::Name));
                }
                TokenKind::Number => self.gap(offset, Gap::Number),
                TokenKind::Suffix => self.gap(offset, Gap::Folded),
                _ => self.gap(offset, Gap::Name),
            }
            if address.is_some_and(|address| address.end == first.plus(offset + 1)) {
                self.gap(offset, Gap::SlotEnd);
            }
            if offset == head
                && statement.kind == StatementKind::Instruction
                && tokens
                    .get(head + 1)
                    .is_some_and(|next| next.space != Space::Newline && !next.is(b';'))
            {
                // After a gap, the column is known only once that is filled.
                match self.template.elements.is_empty() {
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
        let is_operand = |element: &&Element| matches!(element.gap, Gap::Operand(_));
        self.template.is_copy =
            inst.is_some_and(|inst| inst.form.is(Trait::Copy)) && address.is_none();
        self.template.has_other_operands = inst.is_some_and(|inst| {
            inst.operands.len() > self.template.elements.iter().filter(is_operand).count()
        });
        &self.template
    }

    /// Goes backwards, so that each token is left with the first of its operands.
    fn find_operand_gaps(&mut self, statement: &Statement) {
        self.operand_gaps.clear();
        let Some(inst) = statement.inst else { return };
        self.operand_gaps.resize(statement.tokens.len(), None);
        let operands = self.function.operands_of(&self.function.insts[inst]);
        for (index, operand) in operands.iter().enumerate().rev() {
            let Some(token) = operand.token else { continue };
            let is_group = operands.get(index + 1).is_some_and(|next| next.token == Some(token));
            let gap = if is_group { Gap::Group(index as u32) } else { Gap::Operand(index as u32) };
            self.operand_gaps[token.index() - statement.tokens.start.index()] = Some(gap);
        }
    }

    /// Ends an element, or several if its text is long.
    fn gap(&mut self, token: usize, gap: Gap) {
        let mut rest = &self.text[..];
        loop {
            let (own, later) = rest.split_at(rest.len().min(CHUNK));
            let gap = if later.is_empty() { gap } else { Gap::Continued };
            self.template.elements.push(Element { text: array_of(own), token: token as u32, gap });
            rest = later;
            if rest.is_empty() {
                return self.text.clear();
            }
        }
    }
}

/// Writes a mnemonic, a prefix or a suffix. Where the assembler ignores case, a suffix and the words of
/// a known instruction are written in lower case. Not so in source with macros, since a
/// preprocessor tells the cases apart.
pub fn push_folded(text: &mut Vec<u8>, function: &Function, statement: &Statement, token: &Token) {
    let may_fold = token.kind == TokenKind::Suffix
        || statement.inst.is_some_and(|id| !function.insts[id].is_unknown());
    let start = text.len();
    text.extend_from_slice(token.text);
    if may_fold && function.dialect.syntax.ignore_case && function.hand_written.is_none() {
        text[start..].make_ascii_lowercase();
    }
}

/// Adds blanks up to the column of the arguments, in a statement that begins at `start`.
pub fn pad_mnemonic(text: &mut Vec<u8>, start: usize) {
    let column = (start + MNEMONIC_WIDTH).max(text.len() + 1);
    text.extend_from_slice(&[b' '; MNEMONIC_WIDTH]);
    text.truncate(column);
}
