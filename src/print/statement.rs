//! Writes one statement: its tokens under their new names, evenly spaced.

use super::spacing::Spacing;
use super::{EntityId, Mark, Mention, NamedValues, Printer, contract};
use crate::flow::{Value, ValueId};
use crate::ids::{Id, IdRange};
use crate::ir::{
    Function, LabelId, Operand, OperandId, Space, Span, Statement, StatementId, StatementKind,
    Token, TokenId, TokenKind,
};
use crate::naming::LabelName;
use crate::rules::directives::Optional;
use crate::rules::registers::RegisterId;
use crate::rules::schema::Trait;

/// Arguments start in this column after the mnemonic, if it is short enough.
const MNEMONIC_WIDTH: usize = 8;
/// Follows a label's name in a branch upwards, if the name may be used again.
const UPWARDS: &[u8] = b".up";
/// Follows the source of a copy whose result takes over its name.
const SUPERSEDED: &[u8] = b".old";
/// How many values are searched for the saved register that a frame directive names. Saves are in
/// the prologue, so their values come early.
const MAX_SAVED_VALUES: usize = 256;

/// What is carried from one token of a statement to the next.
struct Cursor {
    spacing: Spacing,
    /// The statement stands outside any function's braces, and is not indented.
    is_outer: bool,
    /// An offset on the line of the input that is being written.
    source_offset: usize,
}

impl<'a> Printer<'a> {
    #[inline(always)]
    pub(super) fn statement(&mut self, id: StatementId, statement: &Statement) {
        let (function, syntax) = (self.function, &self.function.dialect.syntax);
        let is_outer = syntax.blocks
            && statement.scope <= u32::from(function.source(statement) == b"{")
            || self.named.fragment.is_document;
        let is_trailing =
            statement.kind == StatementKind::Comment && self.source_line == statement.line;
        if is_trailing && self.out.lines.pop().is_some() {
            self.out.text.pop();
            self.push(b" ");
        } else if statement.kind != StatementKind::Label && !is_outer && !self.is_flush(statement) {
            self.push(b"\t");
        }
        self.source_line = statement.line;
        let mut cursor = Cursor {
            spacing: Spacing::new(syntax.memory_bracket == b'('),
            is_outer,
            source_offset: statement.source.start as usize,
        };
        let (start, arguments) = (self.out.text.len(), statement.arguments());
        if statement.head > statement.tokens.start {
            self.prefixes(id, statement, &mut cursor);
        }
        self.head(id, statement, &mut cursor);
        if statement.kind == StatementKind::Instruction
            && let Some(first) = arguments.of(&function.tokens).first()
            && first.space != Space::Newline
            && !first.is(b';')
        {
            let column = (start + MNEMONIC_WIDTH).max(self.out.text.len() + 1);
            self.push(&[b' '; MNEMONIC_WIDTH]);
            self.out.text.truncate(column);
            cursor.spacing.forbid_blank();
        }
        let rest = match self.named.marks.get(id) {
            Some(&Mark::Slot(slot, address)) => {
                self.through_slot(id, statement, (slot, address), &mut cursor)
            }
            _ if statement.inst.is_some_and(|inst| function.insts[inst].form.is(Trait::Copy)) => {
                self.through_source(id, statement, &mut cursor)
            }
            _ => arguments,
        };
        for (at, token) in rest.zip(&function.tokens) {
            self.token(id, statement, at, token, &mut cursor);
        }
        if statement.kind == StatementKind::Label {
            self.push(b":");
        }
        // A comparison changes the names first.
        if function.dialect.tuples.is_some() && statement.inst.is_some() && !self.with_mentions {
            contract(function.dialect, &mut self.out.text, start, |_, _| {});
        }
        let note = self.out.text.len();
        if let (Some(inst), Some(registers)) = (statement.inst, &self.named.registers) {
            self.note(inst, registers);
        }
        if let Some(Mark::Remark(remark)) = self.named.marks.get(id) {
            self.push(format!("  {} {remark}", syntax.comment_sign()).as_bytes());
        }
        self.end_line(statement.kind, note);
    }

    /// Whether source with macros has a comment, a macro or a line for the preprocessor at the
    /// left margin, where it then stays.
    #[inline(always)]
    fn is_flush(&self, statement: &Statement) -> bool {
        let function = self.function;
        function.hand_written.is_some()
            && function.tokens[statement.head].kind == TokenKind::Comment
            && matches!(function.text[..statement.source.start as usize], [] | [.., b'\n'])
    }

    /// Writes the arguments up to the end of a stack slot's address, and gives the rest.
    #[cold]
    fn through_slot(
        &mut self,
        id: StatementId,
        statement: &Statement,
        (slot, address): (usize, IdRange<TokenId>),
        cursor: &mut Cursor,
    ) -> IdRange<TokenId> {
        let (function, arguments) = (self.function, statement.arguments());
        let (mut start, mut mentions) = (0, 0);
        for (at, token) in IdRange::new(arguments.start, address.end).zip(&function.tokens) {
            if at == address.start {
                (start, mentions) = (self.out.text.len(), self.out.mentions.len());
            }
            self.token(id, statement, at, token, cursor);
        }
        // An address with a name in it stays as it is.
        if self.out.mentions.len() == mentions {
            start += usize::from(self.out.text[start] == b' ');
            let values = self.named.registers.as_ref().map_or(0, |registers| registers.names.len());
            self.mention(start, EntityId::from(values + function.labels.len() + slot), None, None);
        }
        IdRange::new(address.end, arguments.end)
    }

    /// A copy whose source dies often has one name on both sides, and would seem to do nothing.
    /// Writes the arguments of such a one up to its source, marks that, and gives the rest.
    #[inline(never)]
    fn through_source(
        &mut self,
        id: StatementId,
        statement: &Statement,
        cursor: &mut Cursor,
    ) -> IdRange<TokenId> {
        let arguments = statement.arguments();
        let Some(source) = self.superseded(statement) else { return arguments };
        for (at, token) in IdRange::new(arguments.start, source.plus(1)).zip(&self.function.tokens)
        {
            self.token(id, statement, at, token, cursor);
        }
        self.push(SUPERSEDED);
        if let Some(mention) = self.out.mentions.last_mut() {
            mention.span.end = self.out.text.len() as u32;
        }
        IdRange::new(source.plus(1), arguments.end)
    }

    /// The source of a copy, if it is spelled as the result is.
    fn superseded(&self, copy: &Statement) -> Option<TokenId> {
        let (function, registers) = (self.function, self.named.registers.as_ref()?);
        let operands = function.insts[copy.inst?].operands.zip(&function.operands);
        let mut spelled = operands.filter(|(_, one)| one.token.is_some_and(|at| at > copy.head));
        let both @ [(_, first), (_, second)] = [spelled.next()?, spelled.next()?];
        let values = both.map(|(id, _)| registers.values.of_operand[id]);
        let [name, other] = values.map(|value| &registers.names[value]);
        if name.is_empty() || name != other || spelled.next().is_some() {
            return None;
        }
        let prefix = |operand: &Operand| match operand.register {
            Some(view) => &*function.dialect.registers[view].opening,
            None => &*function.classes[usize::from(function.class_of_lane(operand.lane))].opening,
        };
        let source = [first, second].into_iter().find(|operand| operand.writes == 0)?;
        source.token.filter(|_| prefix(first) == prefix(second))
    }

    /// The guard and the prefixes.
    #[inline(never)]
    fn prefixes(&mut self, id: StatementId, statement: &Statement, cursor: &mut Cursor) {
        for (at, token) in
            IdRange::new(statement.tokens.start, statement.head).zip(&self.function.tokens)
        {
            if token.is_word() {
                self.keyword(statement, token, cursor);
            } else {
                self.token(id, statement, at, token, cursor);
            }
        }
    }

    #[inline(always)]
    fn head(&mut self, id: StatementId, statement: &Statement, cursor: &mut Cursor) {
        let token = &self.function.tokens[statement.head];
        if token.is_word() && !statement.directive.define {
            self.keyword(statement, token, cursor);
        } else {
            self.space(statement, token, cursor);
            self.name(id, statement, statement.head, token);
        }
    }

    /// A mnemonic, a prefix or a directive. One of a known instruction is written in lower case.
    #[inline(always)]
    fn keyword(&mut self, statement: &Statement, token: &Token, cursor: &mut Cursor) {
        self.space(statement, token, cursor);
        let function = self.function;
        self.push_folded(token.text, || {
            statement.inst.is_some_and(|id| !function.insts[id].is_unknown())
        });
    }

    #[inline(always)]
    fn space(&mut self, statement: &Statement, token: &Token, cursor: &mut Cursor) {
        match cursor.spacing.before(token) {
            Space::None => {}
            Space::Blank => self.out.text.push(b' '),
            Space::Newline => {
                self.continue_line(statement, token, cursor.is_outer, &mut cursor.source_offset)
            }
        }
    }

    #[inline(always)]
    fn token(
        &mut self,
        id: StatementId,
        statement: &Statement,
        at: TokenId,
        token: &Token<'a>,
        cursor: &mut Cursor,
    ) {
        match token.kind {
            TokenKind::Punct(sign) => {
                self.space(statement, token, cursor);
                self.out.text.push(sign);
            }
            TokenKind::Register(_) | TokenKind::Virtual(_)
                if statement.optional != Some(Optional::Frames) =>
            {
                self.space(statement, token, cursor);
                self.register_token(at, token);
            }
            _ => {
                self.space(statement, token, cursor);
                self.name(id, statement, at, token);
            }
        }
    }

    /// Any token but a sign, a keyword and the operand of an instruction.
    #[inline(never)]
    fn name(&mut self, id: StatementId, statement: &Statement, at: TokenId, token: &Token<'a>) {
        match token.kind {
            TokenKind::Word => self.push(self.named.words.canonical(token.text)),
            TokenKind::Label(label) => self.label(label, token, id),
            TokenKind::Comment => self.comment(token),
            _ if statement.optional == Some(Optional::Frames) => self.frame_argument(statement, at),
            TokenKind::Fixed(register) => self.register(register),
            TokenKind::Suffix => self.push_folded(token.text, || true),
            TokenKind::String if statement.is_data() => {
                let location = self.named.words.symbols.location(self.named.fragment);
                self.push(location.unwrap_or(token.text));
            }
            _ => self.push(token.text),
        }
    }

    /// Writes a word, in lower case if it `is_known` and the assembler ignores case. A preprocessor
    /// does not.
    #[inline(always)]
    fn push_folded(&mut self, word: &[u8], is_known: impl Fn() -> bool) {
        let start = self.out.text.len();
        self.push(word);
        if word.iter().any(u8::is_ascii_uppercase)
            && is_known()
            && self.function.dialect.syntax.ignore_case
            && self.function.hand_written.is_none()
        {
            self.out.text[start..].make_ascii_lowercase();
        }
    }

    /// Starts the line on which `token` stands. `line_start` is an offset on the line before.
    #[cold]
    fn continue_line(
        &mut self,
        statement: &Statement,
        token: &Token,
        is_outer: bool,
        line_start: &mut usize,
    ) {
        self.end_line(statement.kind, self.out.text.len());
        let offset = self.function.offset(token).unwrap_or(*line_start);
        let between = self.function.text.get(std::mem::replace(line_start, offset)..offset);
        self.source_line += memchr::memchr_iter(b'\n', between.unwrap_or_default()).count() as u32;
        let is_closing = token.is(b')') || token.is(b';') || token.is(b'(');
        self.push(&b"\t\t"[..usize::from(!is_outer) + usize::from(!(is_outer && is_closing))]);
    }

    #[cold]
    fn comment(&mut self, token: &Token) {
        for (position, line) in token.text.split(|&byte| byte == b'\n').enumerate() {
            if position > 0 {
                self.end_line(StatementKind::Comment, self.out.text.len());
                self.source_line += 1;
            }
            self.push(line.trim_ascii_end());
        }
    }

    fn label(&mut self, label: LabelId, token: &Token<'a>, user: StatementId) {
        let LabelName::Canonical { name, is_reused } = &self.named.labels[label] else {
            return self.push(self.named.words.canonical(token.text));
        };
        let start = self.out.text.len();
        self.push(self.function.dialect.labels.prefix.as_bytes());
        self.push(name);
        if *is_reused && user > self.function.labels[label].statement {
            self.push(UPWARDS);
        }
        // Among the entities, the labels follow the values.
        let values = self.named.registers.as_ref().map_or(0, |registers| registers.names.len());
        self.mention(start, EntityId::from(values + label.index()), None, None);
    }

    fn mention(
        &mut self,
        start: usize,
        entity: EntityId,
        view: Option<RegisterId>,
        lane_offset: Option<u32>,
    ) {
        if self.with_mentions {
            let span = Span::new(start, self.out.text.len());
            self.out.mentions.push(Mention { span, entity, view, lane_offset, is_written: false });
        }
    }

    #[inline(always)]
    fn register_token(&mut self, at: TokenId, token: &Token) {
        let (function, first) = (self.function, self.operand_of.get(at).copied().flatten());
        match (first, &self.named.registers, token.register()) {
            (Some(id), Some(registers), _) => {
                match function.operands.get(id.plus(1)).is_some_and(|next| next.token == Some(at)) {
                    true => self.group(registers, id, at),
                    false => self.operand(registers, id),
                }
            }
            (_, _, Some(register)) if token.text.is_empty() => self.register(register),
            _ => self.push(token.text),
        }
    }

    /// All the registers that the token `at` stands for. Those of a tuple stand in brackets.
    #[inline(never)]
    fn group(&mut self, registers: &NamedValues, first: OperandId, at: TokenId) {
        let Function { dialect, operands, .. } = self.function;
        self.out.text.extend(dialect.tuples.as_ref().map(|_| b'['));
        self.operand(registers, first);
        let later = IdRange::new(first.plus(1), operands.next_key()).zip(operands);
        for (id, _) in later.take_while(|(_, operand)| operand.token == Some(at)) {
            self.push(dialect.syntax.group_sign.as_bytes());
            self.operand(registers, id);
        }
        self.out.text.extend(dialect.tuples.as_ref().map(|_| b']'));
    }

    fn register(&mut self, id: RegisterId) {
        self.push(self.function.dialect.registers[id].spelling.as_bytes());
    }

    /// The value of an operand, in that operand's width.
    #[inline(always)]
    pub(super) fn operand(&mut self, registers: &NamedValues, id: OperandId) {
        let (function, value) = (self.function, registers.values.of_operand[id]);
        let (operand, first) = (&function.operands[id], self.out.text.len());
        match operand.register {
            Some(view) => self.value_in(registers, value, view, operand.lane),
            None if registers.names[value].is_empty() => {
                self.push(function.register_name(operand).as_bytes())
            }
            None => {
                let (start, class) = (self.out.text.len(), function.class_of_lane(operand.lane));
                self.push(function.classes[usize::from(class)].opening.as_bytes());
                self.push(&registers.names[value]);
                self.mention(start, EntityId::from(value.index()), None, None);
            }
        }
        if let Some(last) =
            self.out.mentions.last_mut().filter(|last| last.span.range().end > first)
        {
            last.is_written = operand.writes > 0;
        }
    }

    /// The part of a value that starts at `lane` and is as wide as `view`.
    #[inline(always)]
    fn value_in(&mut self, registers: &NamedValues, value: ValueId, view: RegisterId, lane: u32) {
        let (name, register) = (&registers.names[value], &self.function.dialect.registers[view]);
        if name.is_empty() {
            return self.register(view);
        }
        let start = self.out.text.len();
        self.push(register.opening.as_bytes());
        self.push(name);
        // ARM's `s2` and `s3` are the halves of `d1`, and become `%s_name.0` and `%s_name.1`.
        let lanes = || registers.values.all[value].lanes;
        let is_part = register.packed && lanes().range().len() > register.lanes.into();
        let lane_offset = is_part.then(|| lane - lanes().start);
        if let Some(offset) = lane_offset {
            self.push(b".");
            self.push(itoa::Buffer::new().format(offset / u32::from(register.lanes)).as_bytes());
        }
        self.mention(start, EntityId::from(value.index()), Some(view), lane_offset);
    }

    /// Writes an argument of a frame directive such as `.cfi_offset`. A register there, by name or
    /// by DWARF number, means the caller's value in it, and so is printed under that value's name.
    #[cold]
    fn frame_argument(&mut self, statement: &Statement, at: TokenId) {
        let (token, machine) = (&self.function.tokens[at], &self.function.dialect.registers);
        let register = match token.kind {
            TokenKind::Register(id) => Some(id),
            TokenKind::Number
                if statement.directive.frame_register && at == statement.head.plus(1) =>
            {
                str::from_utf8(token.text)
                    .ok()
                    .and_then(|number| machine.by_dwarf(number.parse().ok()?))
            }
            _ => None,
        };
        let Some(register) = register else { return self.push(token.text) };
        let lane = machine[register].lane;
        let holds_it = |(_, value): &(ValueId, &Value)| {
            value.is_saved && value.lanes.range().contains(&(lane as usize))
        };
        if let Some(registers) = &self.named.registers
            && let Some((value, _)) =
                registers.values.all.iter_enumerated().take(MAX_SAVED_VALUES).find(holds_it)
        {
            self.value_in(registers, value, register, lane);
        } else {
            self.register(register);
        }
    }
}
