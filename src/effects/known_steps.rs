//! Remembers the step that each phrase stands for, so that a line is decoded once.

use super::{Access, Code, Control, Step};
use crate::recent::Recent;
use crate::rules::instructions::Condition;
use crate::rules::registers::Mask;
use crate::syntax::{Body, NONE, Span, Statement, TokenKind, may_vary};

const MAX_ACCESSES: usize = 4;

#[derive(Default)]
pub struct KnownSteps(Recent<Known>);

#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
struct Known {
    reads: Mask,
    writes: Mask,
    control: Control,
    reading: u32,
    condition: Option<Condition>,
    sets_flags: bool,
    is_idiom: bool,
    length: u8,
    /// Their tokens count from the first of the statement.
    accesses: [Access; MAX_ACCESSES],
}

impl KnownSteps {
    /// Adds the step of statement `index` to `code`, and says whether it is known.
    #[inline(always)]
    pub fn recall(&self, body: &Body, index: u32, statement: &Statement, code: &mut Code) -> bool {
        let Some(known) = self.0.get(statement.phrase) else { return false };
        let control = match known.control {
            Control::Next => Control::Next,
            control @ (Control::Jump(_) | Control::Branch(_)) => {
                let Some(label) = last_label(body, statement) else { return false };
                if control.falls_through() { Control::Branch(label) } else { Control::Jump(label) }
            }
            _ if statement.has_labels => return false,
            control => control,
        };
        let first = code.accesses.len();
        let accesses = known.accesses[..usize::from(known.length)].iter();
        code.accesses.extend(accesses.map(|&access| moved(access, statement.tokens.start)));
        let Known { reads, writes, reading, condition, sets_flags, is_idiom, .. } = *known;
        code.steps.push(Step {
            reading,
            accesses: Span::new(first, code.accesses.len()),
            condition,
            sets_flags,
            is_idiom,
            reads,
            writes,
            ..Step::new(index, control)
        });
        true
    }

    /// Takes in a step, unless it depends on more of the function than `recall` looks at.
    pub fn learn(&mut self, body: &Body, step: &Step, accesses: &[Access]) {
        let (statement, own) =
            (&body.statements[step.statement as usize], &accesses[step.accesses.range()]);
        let fits = own.len() <= MAX_ACCESSES && step.passes | step.clobbers == 0;
        if statement.phrase == NONE || step.is_unknown() || !fits {
            return;
        }
        let is_general = match (step.control, body.operands(statement)) {
            (Control::Next, _) => true,
            (Control::Jump(label) | Control::Branch(label), [others @ .., _]) => {
                last_label(body, statement) == Some(label)
                    && others.last().is_none_or(|token| token.is(b','))
                    && others.iter().all(|t| !matches!(t.kind, TokenKind::Word | TokenKind::Label))
            }
            (_, [.., last]) if may_vary(body.spelling(last)) => false,
            _ => !statement.has_labels,
        };
        if is_general {
            let Step { reads, writes, control, reading, condition, sets_flags, is_idiom, .. } =
                *step;
            let back = statement.tokens.start.wrapping_neg();
            let accesses = std::array::from_fn(|at| {
                own.get(at).map_or(Access::default(), |&access| moved(access, back))
            });
            let length = own.len() as u8;
            self.0.set(
                statement.phrase,
                Known {
                    reads,
                    writes,
                    control,
                    reading,
                    condition,
                    sets_flags,
                    is_idiom,
                    length,
                    accesses,
                },
            );
        }
    }
}

#[inline(always)]
fn last_label(body: &Body, statement: &Statement) -> Option<u32> {
    let last = &body.tokens[statement.tokens.end as usize - 1];
    (last.kind == TokenKind::Label).then_some(last.value)
}

#[inline(always)]
fn moved(access: Access, by: u32) -> Access {
    let token = if access.token == NONE { NONE } else { access.token.wrapping_add(by) };
    Access { token, ..access }
}
