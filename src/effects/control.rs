//! Where control goes after a jump, a call or a return.

use super::decode::Decoder;
use super::{Control, Step, Target, operands};
use crate::rules::convention::function_key;
use crate::rules::instructions::{Form, Role};
use crate::rules::schema::Flow;
use crate::syntax::{NONE, Span, Token, TokenKind};

/// Where a jump or a call goes, as far as its text says.
enum Destination {
    Label(u32),
    Function(Target),
    /// A local label of some other piece.
    Elsewhere,
    /// An address, or a label with an offset.
    Computed,
}

/// What an instruction that may not go on to the next one says about that, whatever it names.
#[derive(Clone, Copy)]
pub struct Exit {
    flow: Flow,
    is_guarded: bool,
    /// The tokens that say where it goes, counted from the first of the statement.
    target: Option<Span>,
}

impl Decoder<'_, '_> {
    pub(super) fn exit(&self, first: u32, flow: Flow, form: &Form, is_guarded: bool) -> Exit {
        let is_target = |position: &usize| operands::role(form, *position).0 == Role::Target;
        let spans = (0..self.operands.len()).filter(is_target).map(|at| self.operands[at].tokens);
        // A demangled name can have commas.
        let span = spans.reduce(|a, b| Span { start: a.start.min(b.start), end: a.end.max(b.end) });
        Exit { flow, is_guarded, target: span.map(|span| span.moved(first.wrapping_neg())) }
    }

    /// Completes the latest step, whose statement starts with token `first`.
    #[inline(never)]
    pub(super) fn control(&mut self, first: u32, Exit { flow, is_guarded, target }: Exit) {
        let Some(last) = self.code.steps.len().checked_sub(1) else { return };
        let has_condition = self.code.steps[last].condition.take().is_some();
        let is_conditional = flow == Flow::Branch || is_guarded || has_condition;
        let target = target.map(|span| span.moved(first));
        let control = match flow {
            Flow::Next => Control::Next,
            Flow::Return => Control::Return,
            Flow::Stop => Control::Stop,
            Flow::Trap => {
                self.code.steps[last].is_trap = true;
                Control::Next
            }
            Flow::Switch => Control::Switch,
            Flow::Call => Control::Call(match self.destination(target) {
                Destination::Label(label) => self.own_callee(label, is_conditional),
                Destination::Function(target) => target,
                Destination::Elsewhere | Destination::Computed => Target::Inside,
            }),
            Flow::Jump | Flow::Branch => match self.destination(target) {
                Destination::Label(label) if is_conditional => Control::Branch(label),
                Destination::Label(label) => Control::Jump(label),
                Destination::Function(Target::Indirect) => Control::Indirect,
                Destination::Function(symbol) => Control::TailCall(symbol),
                Destination::Elsewhere => Control::Escape,
                Destination::Computed => {
                    self.code.doubt = Some("it jumps to an address, not to a label");
                    Control::Escape
                }
            },
        };
        if self.dialect.convention.is_none()
            && self.dialect.registers.lane_count() > 0
            && matches!(
                control,
                Control::Call(_)
                    | Control::TailCall(_)
                    | Control::Indirect
                    | Control::Return
                    | Control::Escape
            )
        {
            self.code.doubt = Some("the dialect has no calling convention");
        }
        self.code.steps[last].control = control;
        if is_conditional && !matches!(control, Control::Branch(_)) {
            self.code.steps.insert(last, Step::new(NONE, Control::Skip));
        }
    }

    fn own_callee(&mut self, label: u32, is_conditional: bool) -> Target {
        let defined = &self.body.labels[label as usize];
        self.local_calls.push((self.code.steps.len() as u32 - u32::from(!is_conditional), label));
        Target::Symbol(function_key(self.body.slice(defined.name)))
    }

    #[inline(always)]
    fn destination(&self, target: Option<Span>) -> Destination {
        match target.map(|span| &self.body.tokens[span.range()]) {
            Some([only]) if only.kind == TokenKind::Label && only.span.range().len() > 1 => {
                Destination::Label(only.value)
            }
            Some(tokens) => self.spelled_destination(tokens),
            None => Destination::Function(Target::Indirect),
        }
    }

    fn spelled_destination(&self, tokens: &[Token]) -> Destination {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
            return Destination::Computed;
        };
        let whole = self
            .body
            .text
            .get(first.span.start as usize..last.span.end as usize)
            .unwrap_or_default();
        let has_offset = last.kind == TokenKind::Number || whole == b"." || whole == b"$";
        let is_named =
            !matches!(first.kind, TokenKind::Number | TokenKind::Punct) || first.is(b'<');
        if has_offset || !is_named {
            return Destination::Computed;
        }
        // Leave out a relocation, as in `f@PLT` or `f(PLT)`.
        let name = match tokens {
            [_] => whole,
            [_, at, _] if at.is(b'@') => self.body.spelling(first),
            [_, open, word, _]
                if open.is(b'(')
                    && self.body.spelling(word).iter().all(u8::is_ascii_uppercase)
                    && word.span.range().len() > 2 =>
            {
                self.body.spelling(first)
            }
            _ if tokens.iter().any(|token| {
                token.kind == TokenKind::Label && self.body.labels[token.value as usize].local
            }) =>
            {
                return Destination::Computed;
            }
            _ => whole,
        };
        let (labels, symbol) = (&self.dialect.labels, Target::Symbol(function_key(name)));
        if first.kind == TokenKind::Label && name == self.body.spelling(first) {
            Destination::Label(first.value)
        } else if labels.local.matches(name) && !labels.functions.matches(name)
            || self.dialect.syntax.blocks
        {
            Destination::Elsewhere
        } else {
            Destination::Function(symbol)
        }
    }
}
