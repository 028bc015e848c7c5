//! Builds the forms of one shape from the rules' table of instructions.
//!
//! Treating a plain write as a read-modify-write is safe: it joins two values into one, which only
//! adds noise to a diff. The opposite mistake hides changes. So a destination counts as read
//! whenever any of its old value may survive: under a guard, under a mask, or in the other elements
//! of a vector.
//!
//! ```text
//! vaddps %zmm1, %zmm2, %zmm0            writes zmm0
//! vaddps %zmm1, %zmm2, %zmm0{%k1}       reads it too: the masked elements survive
//! vaddps %zmm1, %zmm2, %zmm0{%k1}{z}    only writes it: they are zeroed
//! ```

use super::fields::{self, Nesting};
use super::stack::stack_use;
use crate::ir::{Field, Form, OperandKind, OperandSource, OperandTemplate, TokenKind};
use crate::rules::Dialect;
use crate::rules::instructions::{FieldKind, FieldRule, Opcode, Role, Signature};
use crate::rules::registers::RegisterId;
use crate::rules::schema::Trait;
use std::ops::Range;

/// All that a form may depend on. `forms` explains it.
pub struct Shape<'t> {
    pub mnemonic: &'t [u8],
    pub kinds: Vec<TokenKind>,
    /// The index of the mnemonic among `kinds`.
    pub head: usize,
}

impl Shape<'_> {
    /// How many registers the token at `offset` stands for: those of its tuple, or else `group`.
    fn members(&self, offset: usize, group: u8) -> u8 {
        if let Some(&TokenKind::Tuple(members)) = self.kinds.get(offset + 1) {
            members
        } else {
            group
        }
    }
}

/// A question about an instruction that its shape cannot answer. A range stands for a field.
#[derive(Clone)]
pub enum Predicate<'r> {
    /// The field is this number, or has this word or register.
    Has(Range<usize>, &'r str),
    Lacks(Range<usize>, &'r str),
    /// The instruction has this text, as SVE's `/m`.
    Marked(&'r str),
}

/// One form of a shape. It applies to an instruction if all of `predicates` hold.
pub struct Case<'r> {
    pub predicates: Vec<Predicate<'r>>,
    pub form: Form<'r>,
}

/// The cases of `shape`, of which the first that applies counts. The last has no predicates.
pub fn describe<'r>(dialect: &'r Dialect, shape: &Shape, opcodes: &[Opcode<'r>]) -> Vec<Case<'r>> {
    let (fields, mut cases) = (fields::split(&dialect.syntax, shape), Vec::with_capacity(1));
    for opcode in opcodes {
        for signature in &opcode.entry.signatures {
            let Some(predicates) = fit(dialect, shape, signature, &fields) else { continue };
            for (merges_from, merging) in merges(dialect, shape, signature, &fields) {
                let form =
                    Builder::new(dialect, shape, &fields).known(opcode, signature, merges_from);
                let predicates: Vec<Predicate> =
                    predicates.iter().cloned().chain(merging).collect();
                let is_last = predicates.is_empty();
                cases.push(Case { predicates, form });
                if is_last {
                    return cases;
                }
            }
        }
    }
    cases.push(Case {
        predicates: Vec::new(),
        form: Builder::new(dialect, shape, &fields).unknown(),
    });
    cases
}

pub fn is_number(text: &str) -> bool {
    text.starts_with(|first: char| first == '-' || first.is_ascii_digit())
}

/// What must hold for `signature` to describe an instruction of this shape. `None` if it never
/// does.
fn fit<'r>(
    dialect: &Dialect,
    shape: &Shape,
    signature: &'r Signature,
    fields: &[Field],
) -> Option<Vec<Predicate<'r>>> {
    let (registers, wanted) = (&dialect.registers, signature.fields.len());
    if fields.len() < wanted || fields.len() > wanted && signature.rest.is_none() {
        return None;
    }
    let mut predicates = Vec::new();
    for (rule, field) in signature.fields.iter().zip(fields) {
        let kinds = &shape.kinds[field.tokens.clone()];
        let fits = match &rule.kind {
            FieldKind::Any => true,
            FieldKind::Register => field.is_register(),
            FieldKind::Memory => field.is_memory(),
            FieldKind::Constant => !field.is_register() && !field.has_bracket,
            FieldKind::Class(class) => {
                matches!(kinds, [TokenKind::Register(id), ..] if registers[*id].class == *class)
            }
            FieldKind::Has(text) => {
                predicates.push(Predicate::Has(field.tokens.clone(), text));
                is_number(text) || kinds.iter().any(|&kind| may_spell(dialect, kind, text))
            }
        };
        fits.then_some(())?;
    }
    Some(predicates)
}

/// Whether a token of this kind can be the word or the register `text`.
fn may_spell(dialect: &Dialect, kind: TokenKind, text: &str) -> bool {
    let registers = &dialect.registers;
    match kind {
        TokenKind::Register(view) => registers.from(view).any(|id| registers[id].name == text),
        TokenKind::Fixed(id) => registers[id].name == text,
        TokenKind::Punct(sign) => text.as_bytes() == [sign],
        TokenKind::Number => false,
        _ => true,
    }
}

/// The cases in which destinations merge into their old value, as under a write mask. Each case is
/// the position from which on the written fields merge (`fields.len()` if none does), with the
/// predicate that selects it. The last case has no predicate.
fn merges<'r>(
    dialect: &'r Dialect,
    shape: &Shape,
    signature: &Signature,
    fields: &[Field],
) -> Vec<(usize, Option<Predicate<'r>>)> {
    let syntax = &dialect.syntax;
    let may_have = |mark: &&String| {
        let sign = mark.as_bytes()[0];
        !matches!(sign, b'/' | b'!' | b'|' | b'^' | b'~')
            || shape.kinds.contains(&TokenKind::Punct(sign))
    };
    let marks = syntax.merging.iter().filter(may_have);
    let mut ways: Vec<_> = marks.map(|mark| (0, Some(Predicate::Marked(mark)))).collect();
    for (position, field) in fields.iter().enumerate() {
        match &syntax.zeroing {
            _ if signature.role(position).0 != Role::Write => {}
            _ if signature.fields.get(position).is_some_and(|rule| rule.is_in_brackets) => {}
            _ if position == 0 && has_mask_operand(dialect, shape, fields) => {
                ways.push((position, None));
                return ways;
            }
            Some(word) if field.has_mask && !field.has_bracket => {
                ways.push((position, Some(Predicate::Lacks(field.tokens.clone(), word))));
            }
            _ if field.has_mask || field.has_bracket => {
                ways.push((position, None));
                return ways;
            }
            _ => {}
        }
    }
    ways.push((fields.len(), None));
    ways
}

/// Whether a mask that merges stands as an operand of its own, as in `VADDPS Z1, Z2, K1, Z0`. One
/// whose destination is a mask zeroes, and so does one with the qualifier that says so.
fn has_mask_operand(dialect: &Dialect, shape: &Shape, fields: &[Field]) -> bool {
    let (syntax, registers) = (&dialect.syntax, &dialect.registers);
    let is_mask = |field: &Field| match shape.kinds[field.tokens.clone()] {
        [TokenKind::Register(id), ..] => {
            syntax.mask_class.as_ref() == Some(&registers.classes[usize::from(registers[id].class)])
        }
        _ => false,
    };
    let mut qualifiers = shape.mnemonic.split(|&byte| byte == b'.').skip(1);
    matches!(fields, [result, mask, _, ..] if is_mask(mask) && !is_mask(result))
        && !qualifiers.any(|one| syntax.zeroing.as_ref().is_some_and(|it| it.as_bytes() == one))
}

struct Builder<'s, 'r> {
    dialect: &'r Dialect,
    shape: &'s Shape<'s>,
    form: Form<'r>,
}

impl<'s, 'r> Builder<'s, 'r> {
    /// Starts with the reads of the guard.
    fn new(dialect: &'r Dialect, shape: &'s Shape, fields: &[Field]) -> Self {
        let is_guarded =
            dialect.syntax.guard.is_some_and(|sign| shape.kinds[0] == TokenKind::Punct(sign));
        let form = Form { fields: fields.to_vec(), is_guarded, ..Form::empty() };
        let mut builder = Builder { dialect, shape, form };
        (0..shape.head).for_each(|offset| builder.add_token(offset, 0, Role::Read));
        builder
    }

    /// The form of an instruction that the rules do not know. It may read and write every register
    /// that it names, and in a dialect with machine registers these are pinned.
    fn unknown(mut self) -> Form<'r> {
        let guards = self.form.operands.len();
        for offset in self.shape.head + 1..self.shape.kinds.len() {
            let members = 0..self.shape.members(offset, 1);
            members.for_each(|member| self.add_token(offset, member, Role::ReadWrite));
        }
        if self.dialect.registers.lane_count() > 0 {
            self.form.operands[guards..]
                .iter_mut()
                .for_each(|operand| operand.kind = OperandKind::Pinned);
        }
        self.form
    }

    fn known(mut self, opcode: &Opcode<'r>, signature: &Signature, merges_from: usize) -> Form<'r> {
        let (entry, guards) = (opcode.entry, self.form.operands.len());
        (self.form.opcode, self.form.clobbers) = (Some(opcode.clone()), entry.clobbers);
        let mut merges = self.form.is_guarded;
        for position in 0..self.form.fields.len() {
            let (role, group) = signature.role(position);
            let group = group.unwrap_or(opcode.group);
            self.form.fields[position].role = role;
            merges |= role == Role::Write && position >= merges_from;
            let (first, rule) = (self.form.operands.len(), signature.fields.get(position));
            match role {
                Role::Target => {}
                Role::Keep => self.add_passed(position),
                Role::Write if merges => self.add_field(position, Role::ReadWrite, group, rule),
                role => self.add_field(position, role, group, rule),
            }
            if rule.is_some_and(|rule| rule.is_half) && !merges {
                let operands = self.form.operands[first..].iter_mut();
                for operand in operands.filter(|one| one.kind == OperandKind::Plain) {
                    (operand.kind, operand.reads) =
                        (OperandKind::Half, operand.reads.max(operand.writes));
                }
            }
            if entry.is(Trait::Ordered) && self.form.operands.len() > first + 1 {
                self.form.ordered.push(first..self.form.operands.len());
            }
        }
        self.form.may_be_idiom = entry.is(Trait::Idiom) && !merges && self.has_equal_views(guards);
        for &(id, reads, writes) in &entry.implicit {
            let role = match (reads || self.form.is_guarded, writes) {
                (true, true) => Role::ReadWrite,
                (true, false) => Role::Read,
                (false, _) => Role::Write,
            };
            self.add(OperandSource::Implicit(id), Some(id), role);
        }
        self.form.stack = stack_use(self.dialect, self.shape, &self.form);
        self.form
    }

    /// Adds the operands of the field at `position`. Each machine register in it stands for `group`
    /// consecutive registers.
    fn add_field(&mut self, position: usize, role: Role, group: u8, rule: Option<&FieldRule>) {
        let (syntax, kinds) = (&self.dialect.syntax, &self.shape.kinds);
        let field = self.form.fields[position].clone();
        // `[x0, 8]!` and `[x0], 8` move their base.
        let mut writes_back = syntax.writeback
            && (kinds[field.tokens.clone()].last() == Some(&TokenKind::Punct(b'!'))
                || field.is_memory() && position + 1 < self.form.fields.len());
        let mut nesting = Nesting::default();
        for offset in field.tokens {
            nesting.advance(kinds[offset], syntax);
            let (members, is_element) = match kinds[offset] {
                TokenKind::Register(_) => (self.shape.members(offset, group), false),
                TokenKind::Virtual(_) => (1, kinds.get(offset + 1) == Some(&TokenKind::Suffix)),
                TokenKind::Fixed(_) | TokenKind::Ambiguous(_) => (1, false),
                _ => continue,
            };
            let is_address = nesting.is_in_brackets() && !rule.is_some_and(|it| it.is_in_brackets);
            let role = match role {
                _ if std::mem::take(&mut writes_back) => Role::ReadWrite,
                _ if nesting.is_in_mask && self.form.is(Trait::ConsumesMask) => Role::ReadWrite,
                _ if nesting.is_in_mask || is_address => Role::Read,
                Role::Write if is_element => Role::ReadWrite,
                role => role,
            };
            let first = self.form.operands.len();
            (0..members).for_each(|member| self.add_token(offset, member, role));
            if let Some(&FieldRule { lanes, .. }) = rule.filter(|_| !is_address) {
                for OperandTemplate { reads, writes, .. } in &mut self.form.operands[first..] {
                    (*reads, *writes) = (lanes.min(*reads), lanes.min(*writes));
                }
            }
        }
    }

    /// Adds a field of role `Keep`. Its machine registers are printed as written and count as
    /// passed to other code, not as read, so the writes that reach them are only exposed.
    fn add_passed(&mut self, position: usize) {
        for offset in self.form.fields[position].tokens.clone() {
            let (first, members) = (self.form.operands.len(), 0..self.shape.members(offset, 1));
            members.for_each(|member| self.add_token(offset, member, Role::Read));
            if let TokenKind::Register(_) | TokenKind::Ambiguous(_) = self.shape.kinds[offset] {
                for operand in &mut self.form.operands[first..] {
                    (operand.passes, operand.reads, operand.kind) =
                        (operand.reads, 0, OperandKind::Pinned);
                }
            }
        }
    }

    /// Adds the token at `offset`, if it is a register.
    fn add_token(&mut self, offset: usize, member: u8, role: Role) {
        let source = OperandSource::Token { offset: offset as u32, member };
        match self.shape.kinds[offset] {
            TokenKind::Register(view) => _ = self.add(source, Some(view), role),
            TokenKind::Ambiguous(view) => {
                self.add(source, Some(view), Role::Read).kind = OperandKind::Pinned
            }
            TokenKind::Virtual(_) => _ = self.add(source, None, role),
            TokenKind::Fixed(name) => {
                self.form.fixed.push((offset, role));
                // Any one of these registers may be meant, so none is surely overwritten.
                let role = if role == Role::Write { Role::ReadWrite } else { role };
                let meant = self.dialect.stand_ins.iter().filter(|(own, _)| *own == name);
                for &id in meant.flat_map(|(_, registers)| registers) {
                    self.add(OperandSource::Implicit(id), Some(id), role).kind =
                        OperandKind::Pinned;
                }
            }
            _ => {}
        }
    }

    /// `view` is a register of the right width, or `None` for a virtual one.
    fn add(
        &mut self,
        source: OperandSource,
        view: Option<RegisterId>,
        role: Role,
    ) -> &mut OperandTemplate {
        let keeps_upper = self.form.opcode.is_none() || self.form.is(Trait::KeepsUpper);
        let (read, written) = view.map_or((1, 1), |view| {
            let register = &self.dialect.registers[view];
            (register.lanes, if keeps_upper { register.lanes } else { register.written })
        });
        let reads = if role == Role::Write { 0 } else { read };
        let writes = if matches!(role, Role::Write | Role::ReadWrite) { written } else { 0 };
        let index = self.form.operands.len();
        self.form.operands.push(OperandTemplate {
            source,
            reads,
            writes,
            passes: 0,
            kind: OperandKind::Plain,
        });
        &mut self.form.operands[index]
    }

    /// Whether the operands from `first` on could make an idiom such as `xor %eax, %eax`: a result
    /// and several sources, all of one width. The sources of an idiom are printed under the
    /// result's name, so a different width would be lost.
    fn has_equal_views(&self, first: usize) -> bool {
        let operands = &self.form.operands[first..];
        let view = |operand: &OperandTemplate| match operand.source {
            OperandSource::Token { offset, .. } => match self.shape.kinds[offset as usize] {
                TokenKind::Register(id) | TokenKind::Ambiguous(id) => {
                    Some(&self.dialect.registers[id].prefix)
                }
                _ => None,
            },
            OperandSource::Implicit(_) => None,
        };
        let sources = || operands.iter().filter(|operand| operand.reads > 0);
        let result = operands.iter().find(|operand| operand.writes > 0);
        result.is_some_and(|result| sources().all(|source| view(source) == view(result)))
            && sources().count() >= 2
            && self.form.fields.iter().all(|field| !field.has_bracket && !field.has_mask)
    }
}
