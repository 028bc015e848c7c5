//! Splitting source with macros.
//!
//! The comments above a function go with it. Definitions, conditionals and switches of sections
//! between two functions bear on more than the next one, and make a fragment of their own: an
//! *interlude*. Like a preamble, that stays a part of the function above if more code follows.

use super::State;
use crate::syntax::macros::{Macros, Role, function_name};
use crate::syntax::scan::{Raw, RawKind};
use crate::syntax::split::{Builder, FragmentKind};

impl State {
    pub fn take_with_role(
        &mut self,
        builder: &mut Builder,
        macros: &Macros,
        (raw, role): (&Raw, Role),
        text: &[u8],
    ) {
        let word = &text[raw.start..raw.word_end];
        let is_in_code = self.function.as_ref().is_some_and(|function| function.open)
            && builder.last().kind == FragmentKind::Function;
        let starts_line = raw.cut == 0 || text[raw.cut - 1] == b'\n';
        let is_inner_label = || builder.dialect.labels.scoped || macros.is_jump_target(word);
        match (role, raw.kind) {
            (Role::Plain, RawKind::Comment) if starts_line => {
                self.preamble.get_or_insert_with(|| builder.mark(raw));
                self.preamble_only_aligns = false;
            }
            (Role::Plain, RawKind::Label) if is_in_code && is_inner_label() => self.end_preamble(),
            (Role::Plain, _) => {
                self.take(builder, raw, text);
                if builder.dialect.directives.get(word).section.is_some() {
                    self.open_interlude(builder, raw);
                }
            }
            (Role::If, _) => {
                self.conditionals.push(raw.cut as u64);
                self.open_interlude(builder, raw);
            }
            (Role::ElseIf | Role::Else | Role::EndIf, _) => {
                // It goes with the start of its conditional, if the last fragment has taken that in.
                let pending = self.interlude.as_ref().or(self.preamble.as_ref());
                let taken = builder.last().range.start..pending.map_or(u64::MAX, |it| it.offset);
                match self.conditionals.last().is_some_and(|start| taken.contains(start)) {
                    true => self.end_preamble(),
                    false => self.open_interlude(builder, raw),
                }
                self.conditionals.pop_if(|_| role == Role::EndIf);
            }
            (Role::Definition | Role::Include, _) => self.open_interlude(builder, raw),
            (Role::Aside, _) => {}
            (Role::Start { .. }, _) => {
                let name = function_name(&text[raw.start..raw.end]);
                self.start_fragment(builder, raw, FragmentKind::Data, name);
                builder.last().declared = true;
                self.start_function(builder, true);
            }
            (Role::End { .. }, _) => self.end_function(builder, b""),
            (Role::Use, RawKind::Instruction) if self.undecided => self.instruction(builder),
            (Role::Use, _) if self.undecided || is_in_code && self.described.is_empty() => {
                self.undecided = false;
                self.end_preamble();
            }
            (Role::Use, _) => self.open_interlude(builder, raw),
        }
    }

    fn open_interlude(&mut self, builder: &Builder, raw: &Raw) {
        let mark = self.preamble.take().unwrap_or_else(|| builder.mark(raw));
        self.interlude.get_or_insert(mark);
        self.preamble_only_aligns = false;
    }
}
