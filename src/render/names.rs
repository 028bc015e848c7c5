//! The name of each value, and the value that each token stands for.

use super::Named;
use crate::bytes::Short;
use crate::naming::Name;
use crate::scratch::{self, Scratch};
use crate::syntax::{NONE, VariableClass};

scratch::items!(Name);

pub struct Names {
    /// Empty for a value that is pinned.
    pub of_value: Scratch<Name>,
    /// Its first access; `NONE` if it stays as written.
    pub access_of_token: Scratch<u32>,
    /// What the names in each class of declared registers start with, unless one is too long.
    pub openings: Vec<Short<16>>,
    /// Some token stands for several registers.
    pub has_groups: bool,
}

impl Names {
    pub fn new(named: &Named) -> Self {
        let Named { words, code, stems, .. } = named;
        let mut access_of_token = Scratch::filled(NONE, words.body.tokens.len());
        let opening = |class: &VariableClass| Short::joined(&[b"%", class.prefix.as_bytes(), b"_"]);
        let openings: Option<Vec<Short<16>>> = words.body.classes.iter().map(opening).collect();
        let (mut of_value, mut has_groups) = (Scratch::default(), false);
        if let Some(registers) = &named.registers {
            let tokens = &mut access_of_token[..];
            for (index, access) in code.accesses.iter().enumerate().rev() {
                if let Some(own) = tokens.get_mut(access.token as usize) {
                    has_groups |= std::mem::replace(own, index as u32) != NONE;
                }
            }
            of_value.extend(registers.names.iter().map(|name| stems.name(name.stem, name.slot)));
        }
        Names { of_value, access_of_token, openings: openings.unwrap_or_default(), has_groups }
    }
}
