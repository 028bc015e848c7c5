//! Turns one instruction into steps and accesses.

use super::operands::{self, Operand, Place};
use super::{Access, AccessKind, Code, Control, Mnemonics, Step, VARIABLE};
use crate::rules::Dialect;
use crate::rules::instructions::{Entry, Form, Role};
use crate::rules::registers::RegisterId;
use crate::rules::schema::{Flow, Trait};
use crate::scratch::{self, Scratch};
use crate::syntax::{Body, NONE, Span, Statement, TokenKind};

scratch::items!(Operand);

/// So many statements ahead, a known step is fetched into the cache.
const LOOKAHEAD: usize = 4;

pub struct Decoder<'a, 'r> {
    pub dialect: &'r Dialect,
    pub body: &'a Body<'a>,
    pub code: Code,
    /// Calls of the function's own labels: (step, label).
    pub local_calls: Vec<(u32, u32)>,
    mnemonics: &'a mut Mnemonics<'r>,
    pub operands: Scratch<Operand>,
    /// A run of footprints makes one step.
    joins_runs: bool,
    /// Other digits, or other registers of their kin, might change how this instruction reads.
    is_particular: bool,
}

impl<'a, 'r> Decoder<'a, 'r> {
    pub fn new(
        dialect: &'r Dialect,
        mnemonics: &'a mut Mnemonics<'r>,
        body: &'a Body<'a>,
        joins_runs: bool,
    ) -> Self {
        let code = Code {
            steps: Scratch::with_capacity(body.statements.len() + 1),
            accesses: Scratch::with_capacity(body.statements.len() * 3 + 4),
            label_steps: Scratch::filled(NONE, body.labels.len()),
            doubt: None,
        };
        let (local_calls, operands) = Default::default();
        Decoder {
            dialect,
            body,
            code,
            local_calls,
            mnemonics,
            operands,
            joins_runs,
            is_particular: false,
        }
    }

    #[inline(always)]
    pub fn place_labels(&mut self, pending: &mut Vec<u32>) {
        while let Some(label) = pending.pop() {
            self.code.label_steps[label as usize] = self.code.steps.len() as u32;
        }
    }

    #[inline(always)]
    pub fn instruction(&mut self, index: u32, statement: &Statement) {
        if let Some(soon) = self.body.statements.get(index as usize + LOOKAHEAD) {
            self.mnemonics.steps.prepare(soon.phrase);
        }
        if statement.is_run()
            && let Some(convention) = &self.dialect.convention
        {
            let run = &self.body.footprints[statement.source.range()];
            return self.code.add_run(convention, index, run, self.joins_runs);
        }
        let (registers, tokens) = (&self.dialect.registers, &self.body.tokens);
        match self.mnemonics.steps.recall(registers, (index, statement), tokens, &mut self.code) {
            Some(&Some(exit)) => self.control(statement.tokens.start, exit),
            Some(None) => {}
            None => self.decode(index, statement),
        }
    }

    #[inline(never)]
    fn decode(&mut self, index: u32, statement: &Statement) {
        let (dialect, body) = (self.dialect, self.body);
        operands::split(dialect, body, statement, &mut self.operands);
        let readings = self.mnemonics.find(dialect, body.head(statement));
        self.is_particular = false;
        let found = (readings.start..readings.end).find_map(|reading| {
            let entry = self.mnemonics.reading(reading).entry;
            let fits = |form: &&Form| {
                operands::fits(dialect, body, form, &self.operands, &mut self.is_particular)
            };
            Some((reading, entry, entry.forms.iter().find(fits)?))
        });

        let first = self.code.accesses.len();
        let mut step = Step { has_labels: statement.has_labels, ..Step::new(index, Control::Next) };
        for guard in statement.tokens.start..statement.head {
            self.access(guard, Role::Read, None);
        }
        let is_guarded = body.tokens[statement.tokens.start as usize].punct().is_some()
            && body.tokens[statement.tokens.start as usize].punct() == dialect.syntax.guard;
        let mut exit = None;
        match found {
            Some((reading, entry, form)) => {
                let read = self.mnemonics.reading(reading);
                (step.reading, step.condition, step.sets_flags) =
                    (reading, read.condition, read.sets_flags);
                (step.passes, step.clobbers) = (entry.passes, entry.clobbers);
                self.known(&mut step, statement, entry, form, is_guarded);
                step.stack =
                    self.stack_use(body.head(statement), entry, form, &self.code.accesses[first..]);
                exit = (entry.flow != Flow::Next)
                    .then(|| self.exit(statement.tokens.start, entry.flow, form, is_guarded));
            }
            None => self.unknown(&mut step, statement),
        }
        step.accesses = Span::new(first, self.code.accesses.len());
        if dialect.convention.is_some() {
            for access in &self.code.accesses[first..] {
                step.reads |= access.read_mask();
                step.writes |= access.write_mask();
            }
        }
        if found.is_some() && !self.is_particular && dialect.convention.is_some() {
            self.mnemonics.steps.learn(statement, &step, exit, &self.code.accesses[first..]);
        }
        self.code.steps.push(step);
        if let Some(exit) = exit {
            self.control(statement.tokens.start, exit);
        }
    }

    /// Records the use of token `index`, if it is a register.
    fn access(&mut self, index: u32, role: Role, entry: Option<&Entry>) {
        let token = &self.body.tokens[index as usize];
        let id = token.value as RegisterId;
        match token.kind {
            TokenKind::Register => self.register_access(id, index, role, entry),
            TokenKind::Doubtful => {
                self.register_access(id, index, Role::Read, entry);
                self.pin_from(self.code.accesses.len() - 1);
            }
            TokenKind::Variable => self.code.accesses.push(Access {
                lane: self.dialect.registers.lane_count() + token.value,
                reads: (role != Role::Write).into(),
                writes: matches!(role, Role::Write | Role::ReadWrite).into(),
                register: VARIABLE,
                token: index,
                kind: AccessKind::Plain,
                is_seen: false,
                lingers: false,
            }),
            _ => {}
        }
    }

    fn register_access(&mut self, id: RegisterId, token: u32, role: Role, entry: Option<&Entry>) {
        let register = &self.dialect.registers[id];
        let keeps_upper = entry.is_none_or(|entry| entry.is(Trait::KeepsUpper));
        let written = if keeps_upper { register.lanes } else { register.written };
        self.code.accesses.push(Access {
            lane: register.lane,
            reads: if role == Role::Write { 0 } else { register.lanes },
            writes: if matches!(role, Role::Write | Role::ReadWrite) { written } else { 0 },
            register: id,
            token,
            kind: AccessKind::Plain,
            is_seen: false,
            lingers: false,
        });
    }

    fn pin_from(&mut self, first: usize) {
        self.code.accesses[first..].iter_mut().for_each(|access| access.kind = AccessKind::Pinned);
    }

    fn known(
        &mut self,
        step: &mut Step,
        statement: &Statement,
        entry: &Entry,
        form: &Form,
        guarded: bool,
    ) {
        let first = self.code.accesses.len();
        let mut merges = guarded;
        for position in 0..self.operands.len() {
            let (mut role, group) = operands::role(form, position);
            if role == Role::Write {
                merges |=
                    operands::merges(self.dialect, self.body, statement, &self.operands[position]);
                role = if merges { Role::ReadWrite } else { role };
            }
            let from = self.code.accesses.len();
            match role {
                Role::Target => {}
                Role::Keep => self.hand_on(step, position),
                _ => self.operand(position, role, group, entry),
            }
            let lanes = self.code.accesses[from..].iter().map(|access| access.lane);
            self.is_particular |= group > 1 || entry.is(Trait::Ordered) && lanes.len() > 1;
            if entry.is(Trait::Ordered) && !lanes.is_sorted_by(|a, b| a < b) {
                self.pin_from(from);
            }
        }
        if entry.is(Trait::Idiom) && !merges {
            step.is_idiom = self.drop_equal_sources(first);
        }
        for &(id, reads, writes) in &entry.implicit {
            let role = match (reads || guarded, writes) {
                (true, true) => Role::ReadWrite,
                (true, false) => Role::Read,
                (false, _) => Role::Write,
            };
            self.register_access(id, NONE, role, Some(entry));
        }
    }

    fn hand_on(&mut self, step: &mut Step, position: usize) {
        let (first, tokens) = (self.code.accesses.len(), self.operands[position].tokens);
        (tokens.start..tokens.end).for_each(|index| self.access(index, Role::Read, None));
        for access in
            self.code.accesses[first..].iter_mut().filter(|access| access.register != VARIABLE)
        {
            step.passes |= access.read_mask();
            (access.reads, access.kind) = (0, AccessKind::Pinned);
        }
    }

    fn operand(&mut self, position: usize, role: Role, group: u8, entry: &Entry) {
        let (syntax, tokens) = (&self.dialect.syntax, &self.body.tokens);
        let operand = self.operands[position];
        let mut writes_back = syntax.writeback
            && (tokens[operand.tokens.range()].last().is_some_and(|last| last.is(b'!'))
                || operand.is_memory() && position + 1 < self.operands.len());
        let mut place = Place::default();
        for index in operand.tokens.start..operand.tokens.end {
            let token = &tokens[index as usize];
            place.advance(token, syntax.memory_bracket);
            if !token.kind.is_register() {
                continue;
            }
            let is_member = token.kind == TokenKind::Variable
                && tokens
                    .get(index as usize + 1)
                    .is_some_and(|next| next.kind == TokenKind::Suffix);
            let own_role = match role {
                _ if std::mem::take(&mut writes_back) => Role::ReadWrite,
                _ if place.in_mask && entry.is(Trait::ConsumesMask) => Role::ReadWrite,
                _ if place.in_mask || place.in_brackets() => Role::Read,
                Role::Write if is_member => Role::ReadWrite,
                role => role,
            };
            self.access(index, own_role, Some(entry));
            let mut member = token.value as RegisterId;
            for _ in (1..group).filter(|_| token.kind == TokenKind::Register) {
                member = self.dialect.registers[member].next;
                self.register_access(member, index, own_role, Some(entry));
            }
        }
    }

    /// If all the sources from access `first` on are one register, none of them is read.
    fn drop_equal_sources(&mut self, first: usize) -> bool {
        let accesses = &mut self.code.accesses[first..];
        let Some(&result) = accesses.iter().find(|access| access.writes > 0) else { return false };
        let sources = || accesses.iter().filter(|access| access.reads > 0);
        // An echo goes by the result's name, which must then say how wide the sources are.
        let view = |access: &Access| {
            (access.register != VARIABLE).then(|| &self.dialect.registers[access.register].prefix)
        };
        let may_be_idiom = sources().count() >= 2
            && sources().all(|source| view(source) == view(&result))
            && self.operands.iter().all(|operand| !operand.has_bracket && !operand.has_mask);
        self.is_particular |= may_be_idiom;
        let is_idiom = may_be_idiom
            && sources()
                .all(|source| Some(source.register) == sources().next().map(|s| s.register));
        if is_idiom {
            for access in accesses {
                if access.writes == 0 {
                    *access =
                        Access { token: access.token, writes: 0, kind: AccessKind::Echo, ..result };
                }
                access.reads = 0;
            }
        }
        is_idiom
    }

    /// It may read and write all that it names, and go to any label it names.
    fn unknown(&mut self, step: &mut Step, statement: &Statement) {
        let first = self.code.accesses.len();
        for index in statement.operands() {
            self.access(index as u32, Role::ReadWrite, None);
            let token = &self.body.tokens[index];
            if token.kind == TokenKind::Label
                && self
                    .body
                    .data_after(self.body.labels[token.value as usize].statement)
                    .next()
                    .is_none()
            {
                if step.control != Control::Next {
                    self.code.doubt = Some("an unknown instruction names several labels");
                }
                step.control = Control::Branch(token.value);
            }
        }
        if self.dialect.registers.lane_count() > 0 {
            self.pin_from(first);
            if self.dialect.convention.is_none() {
                self.code.doubt = Some("it has an unknown instruction");
            }
        }
    }
}
