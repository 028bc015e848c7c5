//! The name of each value, and the value that each token stands for.

use super::Named;
use crate::bytes::Short;
use crate::effects::VARIABLE;
use crate::naming::Name;
use crate::rules::registers::RegisterId;
use crate::scratch::{self, Scratch};
use crate::syntax::{NONE, VariableClass};

#[derive(Clone, Copy)]
pub struct Operand {
    /// Its first access; `NONE` if it stays as written.
    pub access: u32,
    pub value: u32,
    pub view: RegisterId,
    /// The register's opening and the value's name are all there is to write.
    pub is_usual: bool,
}

scratch::items!(Name, Operand);

pub struct Names {
    /// Empty for a value that is pinned.
    pub of_value: Scratch<Name>,
    pub of_token: Scratch<Operand>,
    /// What the names in each class of declared registers start with, unless one is too long.
    pub openings: Vec<Short<16>>,
}

impl Names {
    pub fn new(named: &Named, with_mentions: bool) -> Self {
        let Named { words, code, stems, .. } = named;
        let as_written = Operand { access: NONE, value: NONE, view: VARIABLE, is_usual: false };
        let mut of_token = Scratch::filled(as_written, words.body.tokens.len());
        let opening = |class: &VariableClass| Short::joined(&[b"%", class.prefix.as_bytes(), b"_"]);
        let openings: Option<Vec<_>> = words.body.classes.iter().map(opening).collect();
        let (has_openings, openings) = (openings.is_some(), openings.unwrap_or_default());
        let Some(registers) = &named.registers else {
            return Names { of_value: Scratch::default(), of_token, openings };
        };
        let (tokens, machine) = (&mut of_token[..], &words.dialect.registers);
        let accesses = (0..code.accesses.len() as u32).zip(&code.accesses);
        for ((index, access), &value) in accesses.zip(&registers.values.of_access).rev() {
            if let Some(operand) = tokens.get_mut(access.token as usize) {
                let view = access.register;
                let has_opening =
                    if view == VARIABLE { has_openings } else { machine.is_usual(view) };
                let is_usual = (operand.access == NONE) & !with_mentions & has_opening;
                *operand = Operand { access: index, value, view, is_usual };
            }
        }
        let of_value = registers.names.iter().map(|name| stems.name(name.stem, name.slot));
        Names { of_value: of_value.collect(), of_token, openings }
    }
}
