//! Writes one statement: its tokens under their new names, evenly spaced.

use super::names::UPWARDS;
use super::{Mark, Mention, Named, Registers, Renderer};
use crate::bytes::{append, append_mapped, append_start};
use crate::effects::VARIABLE;
use crate::rules::directives::Optional;
use crate::rules::registers::RegisterId;
use crate::syntax::{Kind, NONE, Space, Span, Statement, Token, TokenKind};

/// Operands start in this column after the mnemonic, if it is short enough.
pub(super) const MNEMONIC_WIDTH: usize = 8;

/// Where the writing of a statement has got to.
struct Place<'s> {
    statement: &'s Statement,
    index: u32,
    /// It is not indented.
    is_outer: bool,
    /// Where its latest line starts in the source.
    line_from: u32,
}

impl Renderer<'_> {
    #[inline(always)]
    fn push(&mut self, text: &[u8]) {
        self.out.text.extend_from_slice(text);
    }

    #[inline(always)]
    fn push_source(&mut self, span: Span) {
        append(&mut self.out.text, self.source, span.range());
    }

    #[inline(always)]
    fn push_lowercase(&mut self, span: Span) {
        append_mapped(&mut self.out.text, self.source, span.range(), |byte| {
            byte.to_ascii_lowercase()
        });
    }

    #[inline(always)]
    fn push_number(&mut self, number: u32) {
        match number {
            0..=9 => self.out.text.push(b'0' + number as u8),
            _ => self.push(itoa::Buffer::new().format(number).as_bytes()),
        }
    }

    pub(super) fn statement(&mut self, index: u32, statement: &Statement) {
        let words = self.named.words;
        let (body, syntax) = (words.body, &words.dialect.syntax);
        let is_outer =
            syntax.blocks && statement.scope <= u32::from(body.slice(statement.source) == b"{");
        if statement.kind == Kind::Comment
            && !self.out.lines.is_empty()
            && self.source_line == statement.line
        {
            // It stays on the line that it trails.
            self.out.text.pop();
            self.out.lines.pop();
            self.push(b" ");
        } else if statement.kind != Kind::Label && !is_outer {
            self.push(b"\t");
        }
        self.source_line = statement.line;
        let step = self.named.code.steps.get(self.step_of[index as usize] as usize);
        let is_known = step.is_some_and(|step| step.reading != NONE);
        let (start, head) = (self.out.text.len(), statement.head as usize);
        let mut place = Place { statement, index, is_outer, line_from: statement.source.start };
        for at in statement.tokens.start as usize..head + 1 {
            let token = &self.tokens[at];
            if token.space != Space::None {
                self.gap(&mut place, token, 0);
            }
            match token.kind {
                TokenKind::Word if statement.directive.define => self.token(&place, at),
                TokenKind::Word if syntax.ignore_case && is_known => {
                    self.push_lowercase(token.span)
                }
                TokenKind::Word => self.push_source(token.span),
                _ => self.token(&place, at),
            }
        }
        self.operands(place, self.out.text.len() - start, head + 1);
    }

    /// Goes on at token `from` with a statement whose start is written.
    pub(super) fn resume(&mut self, index: u32, statement: &Statement, from: usize) {
        self.source_line = statement.line;
        let place = Place { statement, index, is_outer: false, line_from: statement.source.start };
        self.operands(place, self.tokens[statement.head as usize].span.range().len(), from);
    }

    /// Writes the rest from token `from` on. The mnemonic and what is before it took `width` bytes.
    fn operands(&mut self, mut place: Place, width: usize, from: usize) {
        let Place { statement, index, .. } = place;
        for at in from..statement.tokens.end as usize {
            let token = &self.tokens[at];
            let is_padded = at == statement.head as usize + 1
                && statement.kind == Kind::Instruction
                && !token.is(b';');
            self.gap(
                &mut place,
                token,
                usize::from(is_padded) * (MNEMONIC_WIDTH - width.min(MNEMONIC_WIDTH - 1)),
            );
            self.token(&place, at);
        }
        if statement.kind == Kind::Label {
            self.push(b":");
        }
        let note = self.out.text.len();
        if self.is_noted[index as usize] {
            self.note(self.step_of[index as usize]);
        }
        if let Some(Mark::Remark(remark)) = self.named.marks.get(index as usize) {
            self.push(
                format!("  {} {remark}", self.named.words.dialect.syntax.comment_sign()).as_bytes(),
            );
        }
        self.end_line(statement.kind, note);
    }

    /// What stands before a token: a newline, or at least `padding` blanks.
    #[inline(always)]
    fn gap(&mut self, place: &mut Place, token: &Token, padding: usize) {
        if token.space == Space::Newline {
            self.continue_line(place, token);
        } else {
            let blanks = padding.max(usize::from(token.space == Space::Blank));
            append_start(&mut self.out.text, [b' '; MNEMONIC_WIDTH], blanks);
        }
    }

    #[inline(never)]
    fn token(&mut self, &Place { statement, index, .. }: &Place, at: usize) {
        let (words, token) = (&self.named.words, &self.tokens[at]);
        match token.kind {
            TokenKind::Punct => self.out.text.push(token.sign),
            TokenKind::Word => self.push(words.canonical(token)),
            TokenKind::Label => self.label(token, index),
            TokenKind::Comment => self.comment(token),
            _ if statement.optional == Some(Optional::Frames) => self.frame_operand(statement, at),
            TokenKind::Register | TokenKind::Variable => self.register_operand(at, token),
            TokenKind::Fixed => self.register(token.value as RegisterId),
            TokenKind::Suffix if words.dialect.syntax.ignore_case => {
                self.push_lowercase(token.span)
            }
            _ => self.push_source(token.span),
        }
    }

    /// Starts the line on which `token` stands.
    #[cold]
    fn continue_line(&mut self, place: &mut Place, token: &Token) {
        let (is_outer, from) =
            (place.is_outer, std::mem::replace(&mut place.line_from, token.span.start));
        self.end_line(place.statement.kind, self.out.text.len());
        let between = self.named.words.body.slice(Span { start: from, end: token.span.start });
        self.source_line += memchr::memchr_iter(b'\n', between).count() as u32;
        let is_closing = token.is(b')') || token.is(b';') || token.is(b'(');
        self.push(&b"\t\t"[..usize::from(!is_outer) + usize::from(!(is_outer && is_closing))]);
    }

    #[cold]
    fn comment(&mut self, token: &Token) {
        for (position, line) in
            self.named.words.body.spelling(token).split(|&byte| byte == b'\n').enumerate()
        {
            if position > 0 {
                self.end_line(Kind::Comment, self.out.text.len());
                self.source_line += 1;
            }
            self.push(line.trim_ascii_end());
        }
    }

    fn label(&mut self, token: &Token, statement: u32) {
        let (words, label) = (&self.named.words, &self.names.of_label[token.value as usize]);
        if label.name.is_empty() {
            return self.push(words.canonical(token));
        }
        let start = self.out.text.len();
        self.push(words.dialect.labels.prefix.as_bytes());
        label.name.append_to(&mut self.out.text);
        if statement > label.last_above {
            self.push(UPWARDS);
        }
        self.mention(start, self.value_count() + token.value, VARIABLE, 0);
    }

    #[inline(always)]
    fn mention(&mut self, start: usize, name: u32, view: RegisterId, lane_offset: u32) {
        if self.with_mentions {
            self.out.mentions.push(Mention {
                span: Span::new(start, self.out.text.len()),
                name,
                view,
                lane_offset,
            });
        }
    }

    #[inline(always)]
    fn register_operand(&mut self, at: usize, token: &Token) {
        match self.names.access_of_token[at] {
            mut node if node != NONE => {
                let Named { words, code, .. } = self.named;
                self.value(node);
                while code.accesses.get(node as usize + 1).is_some_and(|a| a.token == at as u32) {
                    node += 1;
                    self.push(words.dialect.syntax.group_sign.as_bytes());
                    self.value(node);
                }
            }
            _ if token.span.range().is_empty() => self.register(token.value as RegisterId),
            _ => self.push(self.named.words.body.spelling(token)),
        }
    }

    #[inline(always)]
    fn register(&mut self, id: RegisterId) {
        let dialect = self.named.words.dialect;
        dialect.syntax.register_sigil.bytes().for_each(|byte| self.out.text.push(byte));
        self.push(dialect.registers[id].name.as_bytes());
    }

    /// The value of access `node`, in that access's width.
    #[inline(always)]
    pub(super) fn value(&mut self, node: u32) {
        let access = &self.named.code.accesses[node as usize];
        if let Some(registers) = &self.named.registers {
            self.value_as(
                registers,
                registers.values.of_access[node as usize],
                access.register,
                access.lane,
            );
        }
    }

    #[inline(always)]
    fn value_as(&mut self, registers: &Registers, id: u32, view: RegisterId, lane: u32) {
        let (words, name) = (&self.named.words, self.names.of_value[id as usize]);
        let machine = &words.dialect.registers;
        if name.is_empty() {
            return self.register(view);
        }
        let start = self.out.text.len();
        let prefix = match view {
            VARIABLE => {
                let class = words.body.variables[(lane - machine.lane_count()) as usize];
                words.body.classes[usize::from(class)].prefix.as_bytes()
            }
            _ => machine[view].prefix.as_bytes(),
        };
        match *prefix {
            [only] => self.push(&[b'%', only, b'_']),
            [first, second] => self.push(&[b'%', first, second, b'_']),
            _ => [b"%", prefix, b"_"].into_iter().for_each(|part| self.push(part)),
        }
        name.append_to(&mut self.out.text);
        let mut lane_offset = NONE;
        if view != VARIABLE && machine[view].packed {
            let (lanes, width) = (registers.values.all[id as usize].lanes, machine[view].lanes);
            if lanes.range().len() > width.into() {
                lane_offset = lane - lanes.start;
                self.push(b".");
                self.push_number(lane_offset / u32::from(width));
            }
        }
        self.mention(start, id, view, lane_offset);
    }

    /// A frame description speaks of what a register held on entry.
    #[cold]
    fn frame_operand(&mut self, statement: &Statement, at: usize) {
        let Named { words, registers, .. } = self.named;
        let (token, machine) = (&words.body.tokens[at], &words.dialect.registers);
        let spelling = words.body.spelling(token);
        let register = match token.kind {
            TokenKind::Register => Some(token.value as RegisterId),
            TokenKind::Number
                if statement.directive.frame_register && at == statement.head as usize + 1 =>
            {
                str::from_utf8(spelling)
                    .ok()
                    .and_then(|number| machine.by_dwarf(number.parse().ok()?))
            }
            _ => None,
        };
        let saved = register.zip(registers.as_ref()).and_then(|(id, registers)| {
            let holds = |value: &crate::flow::Value| {
                value.is_saved && value.lanes.range().contains(&(machine[id].lane as usize))
            };
            Some((registers, registers.values.all.iter().take(256).position(holds)? as u32))
        });
        match (register, saved) {
            (Some(id), Some((registers, value))) => {
                self.value_as(registers, value, id, machine[id].lane)
            }
            (Some(id), None) => self.register(id),
            _ => self.push(spelling),
        }
    }
}
