//! Where control goes after a jump, a call or a return.

use super::Lowering;
use crate::ids::IdRange;
use crate::ir::{Control, Fallback, Form, Inst, LabelId, Statement, Target, Token, TokenKind};
use crate::rules::convention::function_key;
use crate::rules::instructions::{Opcode, Role};
use crate::rules::schema::Flow;

/// Where a jump or a call goes, as far as its text says.
enum Destination {
    Label(LabelId),
    Function(Target),
    /// A local label of some other fragment.
    Elsewhere,
    /// An address, or a label with an offset.
    Computed,
}

impl Lowering<'_, '_, '_> {
    /// Where control goes after a jump, call, return or trap. Only `Control::Branch` can express a
    /// condition, so for any other conditional transfer this first pushes a `Skip` over it.
    #[inline(never)]
    pub(super) fn transfer(
        &mut self,
        form: &Form,
        statement: &Statement,
        opcode: &Opcode,
    ) -> Control {
        let flow = opcode.entry.flow;
        let is_conditional = flow == Flow::Branch || form.is_guarded || opcode.condition.is_some();
        let mut own_callee = None;
        let control = match flow {
            Flow::Next | Flow::Trap => Control::Next,
            Flow::Return => Control::Return,
            Flow::Stop => Control::Stop,
            Flow::Switch => Control::Switch,
            Flow::Call => Control::Call(match self.destination(form, statement) {
                Destination::Label(label) => {
                    own_callee = Some(label);
                    Target::Symbol(function_key(self.function.labels[label].name))
                }
                Destination::Function(target) => target,
                Destination::Elsewhere | Destination::Computed => Target::Inside,
            }),
            Flow::Subroutine => match self.destination(form, statement) {
                Destination::Label(label) => Control::Subroutine(label),
                Destination::Function(symbol @ Target::Symbol(_)) => Control::Call(symbol),
                _ => Control::Call(Target::Inside),
            },
            Flow::Jump | Flow::Branch => match self.destination(form, statement) {
                Destination::Label(label) if is_conditional => Control::Branch(label),
                Destination::Label(label) => Control::Jump(label),
                Destination::Function(Target::Indirect) => Control::Indirect,
                Destination::Function(symbol) => Control::TailCall(symbol),
                Destination::Elsewhere => Control::Escape,
                Destination::Computed => {
                    self.fallback = Some(Fallback::JumpsToAddress);
                    Control::Escape
                }
            },
        };
        if is_conditional && !matches!(control, Control::Branch(_)) {
            self.insts.push(Inst::synthetic(Control::Skip));
        }
        self.local_calls.extend(own_callee.map(|label| (self.insts.next_key(), label)));
        control
    }

    /// An unknown instruction may go to any code label that it names.
    #[cold]
    pub(super) fn unknown_control(&mut self, statement: &Statement) -> Control {
        let (function, mut control) = (self.function, Control::Next);
        for label in function.arguments(statement).iter().filter_map(Token::label) {
            if function.data_after(function.labels[label].statement).next().is_none() {
                if control != Control::Next {
                    self.fallback = Some(Fallback::UnknownBranch);
                }
                control = Control::Branch(label);
            }
        }
        control
    }

    fn destination(&self, form: &Form, statement: &Statement) -> Destination {
        let fields = form.fields.iter().filter(|field| field.role == Role::Target);
        // A demangled name can have commas, and then takes several fields.
        let tokens = fields.map(|field| field.tokens_in(statement));
        match tokens.reduce(|a, b| IdRange::new(a.start.min(b.start), a.end.max(b.end))) {
            Some(tokens) => self.spelled_destination(tokens.of(&self.function.tokens)),
            None => Destination::Function(Target::Indirect),
        }
    }

    fn spelled_destination(&self, tokens: &[Token]) -> Destination {
        let function = self.function;
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
            return Destination::Computed;
        };
        let extent = function.offset(first).zip(function.offset(last));
        let whole = extent.and_then(|(start, end)| function.text.get(start..end + last.text.len()));
        let whole = whole.unwrap_or_default();
        let has_offset = last.kind == TokenKind::Number || whole == b"." || whole == b"$";
        let is_named =
            !matches!(first.kind, TokenKind::Number | TokenKind::Punct(_)) || first.is(b'<');
        if has_offset || !is_named {
            return Destination::Computed;
        }
        let is_relocation = |word: &[u8]| word.len() > 2 && word.iter().all(u8::is_ascii_uppercase);
        let is_local = |label: LabelId| function.labels[label].is_local;
        // Leave out a relocation, as in `f@PLT` or `f(PLT)`.
        let name = match tokens {
            [_] => first.text,
            [_, at, _] if at.is(b'@') => first.text,
            [_, open, word, _] if open.is(b'(') && is_relocation(word.text) => first.text,
            _ if tokens.iter().filter_map(Token::label).any(is_local) => {
                return Destination::Computed;
            }
            _ => whole,
        };
        let (labels, syntax) = (&function.dialect.labels, &function.dialect.syntax);
        match first.label() {
            Some(label) if name.len() == first.text.len() => Destination::Label(label),
            _ if labels.local.matches(name) && !labels.functions.matches(name) || syntax.blocks => {
                Destination::Elsewhere
            }
            _ => Destination::Function(Target::Symbol(function_key(name))),
        }
    }
}
