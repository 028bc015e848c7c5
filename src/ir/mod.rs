//! The intermediate representation, on which every pass works.
//!
//! A [`Function`] has two layers, in flat vectors that refer to one another by typed ids. Its
//! *statements* and *tokens* are the text, and are what is printed. Its *instructions* and
//! *operands* say what that text does, and are what is analysed. Each instruction points to its
//! statement, and each operand to its token, so a name that is chosen for an operand finds its way
//! back into the text. A [`Cfg`] groups the instructions into blocks.
//!
//! ```text
//! block0:
//!     2  movl 8(%rdi), %ecx                def %ecx  use %rdi
//!     3  testl %ecx, %ecx                  use %ecx %ecx
//!     4  je .L2
//!        -> branch block2 block1
//! ```
//!
//! `asmcanon stat --dump-ir FILE` prints such a dump.

mod cfg;
mod dump;
mod edit;
mod fallback;
mod form;
mod hand_written;
mod inst;
mod template;
mod text;
mod verify;

use crate::bytes::ShortText;
use crate::ids::{Id, IdRange, ids};
use crate::rules::Dialect;
use crate::rules::schema::Trait;
pub use cfg::{Block, Cfg, Subroutine, Terminator};
pub use dump::dump;
pub use edit::Edit;
pub use fallback::{Fallback, Refusal};
use fixedbitset::FixedBitSet;
pub use form::{Field, Form, OperandSource, OperandTemplate, StackUse};
pub use hand_written::{Fork, HandWritten};
pub use inst::{Access, Control, Inst, Operand, OperandKind, Target};
pub use template::{Element, Gap, Template};
pub use text::{Label, Space, Span, Statement, StatementKind, Token, TokenKind};
use typed_index_collections::TiVec;
pub use verify::{verify_cfg, verify_function};

ids!(u32: StatementId, TokenId, LabelId, VirtualId, InstId, OperandId, BlockId);

/// The most labels in a row that `data_after` skips on its way to the data.
const MAX_LABELS_BEFORE_DATA: usize = 8;

/// One lowered fragment of a file. That of a data object has statements and no instructions.
pub struct Function<'a> {
    pub dialect: &'a Dialect,
    pub text: &'a [u8],
    pub statements: TiVec<StatementId, Statement<'a>>,
    pub tokens: TiVec<TokenId, Token<'a>>,
    pub labels: TiVec<LabelId, Label<'a>>,
    /// The labels that instructions may pass, by their indices. Empty unless code is to move.
    pub idle_labels: FixedBitSet,
    /// The registers that the text declares and uses, as in PTX. Each has an index into `classes`.
    pub virtuals: TiVec<VirtualId, u16>,
    pub classes: Vec<VirtualClass>,
    /// Grouped by section, so that fall-through always leads to the next id. The code of each
    /// section ends in an instruction that does not fall through.
    pub insts: TiVec<InstId, Inst<'a>>,
    pub operands: TiVec<OperandId, Operand>,
    /// Why lowering could not vouch for the result. It can still be printed.
    pub fallback: Option<Fallback>,
    /// Only in source with macros or a preprocessor.
    pub hand_written: Option<Box<HandWritten>>,
}

/// The type of some virtual registers.
pub struct VirtualClass {
    /// As it is declared.
    pub type_name: String,
    /// What stands for the type in canonical names, as `r` does in `%r_add`.
    pub prefix: String,
    /// What those names start with: `%r_`.
    pub opening: ShortText,
}

impl<'a> Function<'a> {
    pub fn new(dialect: &'a Dialect, text: &'a [u8]) -> Self {
        Function {
            dialect,
            text,
            statements: TiVec::new(),
            tokens: TiVec::new(),
            labels: TiVec::new(),
            idle_labels: FixedBitSet::new(),
            virtuals: TiVec::new(),
            classes: Vec::new(),
            insts: TiVec::new(),
            operands: TiVec::new(),
            fallback: None,
            hand_written: None,
        }
    }

    /// The statement as the input has it.
    pub fn source(&self, statement: &Statement) -> &'a [u8] {
        &self.text[statement.source.range()]
    }

    /// The mnemonic, directive or label.
    pub fn head(&self, statement: &Statement) -> &'a [u8] {
        self.tokens[statement.head].text
    }

    /// The tokens after the head.
    pub fn arguments(&self, statement: &Statement) -> &[Token<'a>] {
        statement.arguments().of(&self.tokens)
    }

    /// Where a token starts in the text. `None` for one that the text does not spell.
    pub fn offset(&self, token: &Token) -> Option<usize> {
        let offset = token.text.as_ptr().addr().checked_sub(self.text.as_ptr().addr())?;
        (offset < self.text.len()).then_some(offset)
    }

    /// The text of a token with whatever follows it, for code that reads whole chunks.
    #[inline(always)]
    pub fn text_from(&self, token: &Token<'a>) -> &'a [u8] {
        let offset = token.text.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        self.text.get(offset..).filter(|rest| rest.len() >= token.text.len()).unwrap_or(token.text)
    }

    /// `None` for an instruction that stands for no text.
    pub fn statement_of(&self, inst: &Inst) -> Option<&Statement<'a>> {
        Some(&self.statements[inst.statement?])
    }

    /// The tokens after the instruction's mnemonic.
    pub fn arguments_of(&self, inst: &Inst) -> &[Token<'a>] {
        self.statement_of(inst).map_or(&[], |statement| self.arguments(statement))
    }

    /// The operands of the instruction itself, without those that a calling convention adds.
    pub fn operands_of(&self, inst: &Inst) -> &[Operand] {
        inst.operands.of(&self.operands)
    }

    /// The lanes of those operands.
    pub fn access(&self, inst: &Inst) -> Access {
        inst.access(&self.operands)
    }

    /// Whether its registers hold nothing on entry, so that it does not matter which is read unset.
    pub fn is_kernel(&self) -> bool {
        self.insts.first().is_some_and(|first| first.form.is(Trait::StartsKernel))
    }

    /// Whether other code may read and write every register here, for want of a calling convention.
    pub fn is_opaque(&self, inst: &Inst) -> bool {
        use Control::*;
        let leaves = matches!(inst.control, Call(_) | TailCall(_) | Indirect | Return | Escape);
        (leaves || inst.is_unknown()) && self.dialect.lacks_convention()
    }

    /// Each virtual register has one lane, after those of the machine's registers.
    pub fn lane_count(&self) -> usize {
        self.dialect.registers.lane_count() as usize + self.virtuals.len()
    }

    /// The index into `classes` of the virtual register in `lane`.
    pub fn class_of_lane(&self, lane: u32) -> u16 {
        self.virtuals.raw[(lane - self.dialect.registers.lane_count()) as usize]
    }

    /// The statements that follow `id`, with their ids.
    pub fn statements_after(
        &self,
        id: StatementId,
    ) -> impl Iterator<Item = (StatementId, &Statement<'a>)> + Clone {
        IdRange::new(id.plus(1), self.statements.next_key()).zip(&self.statements)
    }

    /// The data directives that directly follow statement `id`, past any further labels.
    pub fn data_after(&self, id: StatementId) -> impl Iterator<Item = &Statement<'a>> {
        let later = self.statements_after(id).map(|(_, statement)| statement);
        let mut skipped = 0;
        let past_labels =
            later.filter(|statement| statement.has_effect()).skip_while(move |statement| {
                skipped += 1;
                statement.kind == StatementKind::Label && skipped <= MAX_LABELS_BEFORE_DATA
            });
        past_labels.take_while(|statement| statement.is_data())
    }

    /// The labels whose address `statement` takes. In `a - b`, that is only `a`.
    pub fn addresses_in(
        &self,
        statement: &Statement,
    ) -> impl Iterator<Item = LabelId> + use<'_, 'a> {
        let tokens = if statement.has_labels { self.arguments(statement) } else { &[] };
        let added = tokens.split(|token| token.is(b',')).flat_map(|item| {
            item.iter().take(1).chain(item.iter().skip(1).take_while(|token| !token.is(b'-')))
        });
        added.filter_map(Token::label)
    }
}
