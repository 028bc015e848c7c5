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
    /// What the names in each class of declared registers start with; empty if it is too long.
    pub openings: Vec<Short<16>>,
}

impl Names {
    pub fn new(named: &Named) -> Self {
        let Named { words, code, stems, .. } = named;
        let mut access_of_token = Scratch::filled(NONE, words.body.tokens.len());
        let opening = |class: &VariableClass| Short::joined(&[b"%", class.prefix.as_bytes(), b"_"]);
        let openings = words.body.classes.iter().map(|class| opening(class).unwrap_or_default());
        let mut of_value = Scratch::default();
        if let Some(registers) = &named.registers {
            let tokens = &mut access_of_token[..];
            for (index, access) in code.accesses.iter().enumerate().rev() {
                tokens
                    .get_mut(access.token as usize)
                    .into_iter()
                    .for_each(|own| *own = index as u32);
            }
            of_value.extend(registers.names.iter().map(|name| stems.name(name.stem, name.slot)));
        }
        Names { of_value, access_of_token, openings: openings.collect() }
    }
}
