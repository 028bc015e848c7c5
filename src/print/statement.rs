//! Writes one statement, by filling the gaps of its template with the new names.

use super::template::{Templates, pad_mnemonic, push_folded};
use super::{EntityId, Mark, Mention, NamedValues, Printer, contract};
use crate::bytes::{append_array, append_short, append_start};
use crate::flow::{Value, ValueId};
use crate::ids::{Id, IdRange};
use crate::ir::{
    Control, Element, Function, Gap, Inst, LabelId, Operand, OperandId, Span, Statement,
    StatementId, StatementKind, Token, TokenId, TokenKind,
};
use crate::naming::LabelName;
use crate::rules::directives::Optional;
use crate::rules::registers::RegisterId;

/// Follows a label's name in a branch upwards, if the name may be used again.
const UPWARDS: &[u8] = b".up";
/// Follows the source of a copy whose result takes over its name.
const SUPERSEDED: &[u8] = b".old";
/// How many values are searched for the saved register that a frame directive names. Saves are in
/// the prologue, so their values come early.
const MAX_SAVED_VALUES: usize = 256;

/// What is carried from one gap of a statement to the next.
struct Cursor {
    /// Where the statement starts in the output.
    start: usize,
    /// The statement stands outside any function's braces, and is not indented.
    is_outer: bool,
    /// An offset on the line of the input that is being written.
    source_offset: usize,
    /// The lengths of the text and of the mentions where the address of a stack slot starts.
    slot_start: (usize, usize),
}

impl<'a> Printer<'a> {
    #[inline(always)]
    pub(super) fn statement(
        &mut self,
        id: StatementId,
        statement: &Statement,
        templates: &mut Templates,
    ) {
        let (function, named) = (self.function, self.named);
        let is_outer = self.indent(statement);
        let (start, source_offset) = (self.out.text.len(), statement.source.start as usize);
        let mut cursor = Cursor { start, is_outer, source_offset, slot_start: (0, 0) };
        let mark = named.marks.get(id);
        let slot = if let Some(&Mark::Slot(_, address)) = mark { Some(address) } else { None };
        let inst = statement.inst.map(|id| &function.insts[id]);
        let code = inst.zip(named.registers.as_ref());
        let template = templates.of(statement, inst, slot);
        let superseded = code
            .filter(|_| template.is_copy)
            .and_then(|(inst, registers)| self.superseded(statement, inst, registers));

        let mut may_have_note = template.has_other_operands;
        for element in &template.elements {
            append_array(&mut self.out.text, &element.text);
            if let (Gap::Operand(index), Some((inst, registers))) = (element.gap, code) {
                let operand = inst.operands.start.plus(index as usize);
                may_have_note |= self.operand(registers, operand).is_exposed;
                if superseded == Some(operand) {
                    self.mark_superseded();
                }
            } else if element.gap == Gap::Number {
                let token = &function.tokens[statement.tokens.start.plus(element.token as usize)];
                append_start(&mut self.out.text, function.text_from(token), token.text.len());
            } else if element.gap != Gap::End {
                self.fill(id, statement, element, &mut cursor);
            }
        }
        // A comparison changes the names first.
        if function.dialect.tuples.is_some() && statement.inst.is_some() && !self.with_mentions {
            contract(function.dialect, &mut self.out.text, start, |_, _| {});
        }
        // Most instructions have no note, and this tells so quickly.
        let note = self.out.text.len();
        if let (Some(id), Some((inst, registers))) = (statement.inst, code)
            && (may_have_note
                || !inst.abi_operands.is_empty()
                || !registers.overwrites.is_empty() && inst.control != Control::Next)
        {
            self.note(id, registers);
        }
        if let Some(Mark::Remark(remark)) = mark {
            self.push(format!("  {} {remark}", function.dialect.syntax.comment_sign()).as_bytes());
        }
        self.end_line(statement.kind, note);
    }

    /// Starts the statement's line, or joins a comment to the last. Says whether the statement stands
    /// outside any function's braces.
    #[inline(always)]
    fn indent(&mut self, statement: &Statement) -> bool {
        let function = self.function;
        let is_outer = function.dialect.syntax.blocks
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
        is_outer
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

    /// Fills any gap but that of one value or a number.
    #[inline(never)]
    fn fill(
        &mut self,
        id: StatementId,
        statement: &Statement,
        element: &Element,
        cursor: &mut Cursor,
    ) {
        let (function, named) = (self.function, self.named);
        let at = statement.tokens.start.plus(element.token as usize);
        let token = &function.tokens[at];
        match (element.gap, statement.inst.zip(named.registers.as_ref())) {
            (Gap::Group(index), Some((inst, registers))) => {
                self.group(registers, function.insts[inst].operands.start.plus(index as usize), at)
            }
            (Gap::LineBreak, _) => {
                self.continue_line(statement, token, cursor.is_outer, &mut cursor.source_offset)
            }
            (Gap::Folded, _) => push_folded(&mut self.out.text, function, statement, token),
            (Gap::Continued, _) => {}
            (Gap::Column, _) => pad_mnemonic(&mut self.out.text, cursor.start),
            (Gap::SlotStart, _) => {
                cursor.slot_start = (self.out.text.len(), self.out.mentions.len())
            }
            (Gap::SlotEnd, _) => self.mention_slot(id, cursor.slot_start),
            _ => self.name(id, statement, at, token),
        }
    }

    /// Notes that the address which has just been written is a stack slot's. One with a name in it
    /// stays as it is.
    #[cold]
    fn mention_slot(&mut self, id: StatementId, (start, mentions): (usize, usize)) {
        if let Mark::Slot(slot, _) = self.named.marks[id]
            && self.out.mentions.len() == mentions
        {
            let values = self.named.registers.as_ref().map_or(0, |registers| registers.names.len());
            self.mention(
                start,
                EntityId::from(values + self.function.labels.len() + slot),
                None,
                None,
            );
        }
    }

    /// A copy whose source dies often has one name on both sides, and would seem to do nothing.
    /// Gives the source of such a one.
    #[inline(never)]
    fn superseded(
        &self,
        copy: &Statement,
        inst: &Inst,
        registers: &NamedValues,
    ) -> Option<OperandId> {
        let function = self.function;
        let operands = inst.operands.zip(&function.operands);
        let mut spelled = operands.filter(|(_, one)| one.token.is_some_and(|at| at > copy.head));
        let both @ [(_, first), (_, second)] = [spelled.next()?, spelled.next()?];
        let values = both.map(|(id, _)| registers.values.of_operand[id]);
        let [name, other] = values.map(|value| &registers.names[value]);
        if name.is_empty() || name != other || spelled.next().is_some() {
            return None;
        }
        let prefix = |operand: &Operand| match operand.register {
            Some(view) => &function.dialect.registers[view].opening,
            None => &function.classes[usize::from(function.class_of_lane(operand.lane))].opening,
        };
        let (source, _) = both.into_iter().find(|(_, operand)| operand.writes == 0)?;
        (prefix(first) == prefix(second)).then_some(source)
    }

    fn mark_superseded(&mut self) {
        self.push(SUPERSEDED);
        if let Some(mention) = self.out.mentions.last_mut() {
            mention.span.end = self.out.text.len() as u32;
        }
    }

    /// A token that stands for no value.
    fn name(&mut self, id: StatementId, statement: &Statement, at: TokenId, token: &Token<'a>) {
        match token.kind {
            TokenKind::Word => self.push(self.named.words.canonical(token.text)),
            TokenKind::Label(label) => self.label(label, token, id),
            TokenKind::Comment => self.comment(token),
            _ if statement.optional == Some(Optional::Frames) => self.frame_argument(statement, at),
            TokenKind::Register(register) if token.text.is_empty() => self.register(register),
            TokenKind::String if statement.is_data() => {
                let location = self.named.words.symbols.location(self.named.fragment);
                self.push(location.unwrap_or(token.text));
            }
            _ => self.push(token.text),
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
        append_array(&mut self.out.text, name);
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

    #[inline(always)]
    fn register(&mut self, id: RegisterId) {
        append_short(&mut self.out.text, &self.function.dialect.registers[id].spelling);
    }

    /// Writes the value of an operand, in that operand's width, and gives the operand.
    #[inline(always)]
    pub(super) fn operand(&mut self, registers: &NamedValues, id: OperandId) -> &'a Operand {
        let (function, value) = (self.function, registers.values.of_operand[id]);
        let (operand, first) = (&function.operands[id], self.out.text.len());
        match operand.register {
            Some(view) => self.value_in(registers, value, view, operand.lane),
            None if registers.names[value].is_empty() => {
                self.push(function.register_name(operand).as_bytes())
            }
            None => {
                let (start, class) = (self.out.text.len(), function.class_of_lane(operand.lane));
                append_short(&mut self.out.text, &function.classes[usize::from(class)].opening);
                append_array(&mut self.out.text, &registers.names[value]);
                self.mention(start, EntityId::from(value.index()), None, None);
            }
        }
        if let Some(last) =
            self.out.mentions.last_mut().filter(|last| last.span.range().end > first)
        {
            last.is_written = operand.writes > 0;
        }
        operand
    }

    /// The part of a value that starts at `lane` and is as wide as `view`.
    #[inline(always)]
    fn value_in(&mut self, registers: &NamedValues, value: ValueId, view: RegisterId, lane: u32) {
        let (name, register) = (&registers.names[value], &self.function.dialect.registers[view]);
        if name.is_empty() {
            return self.register(view);
        }
        let start = self.out.text.len();
        append_short(&mut self.out.text, &register.opening);
        append_array(&mut self.out.text, name);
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
