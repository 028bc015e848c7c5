//! The name of each value and label, and the value that each token stands for.

use super::Named;
use crate::bytes::Short;
use crate::naming::{LabelName, Name};
use crate::scratch::{self, Scratch};
use crate::syntax::{NONE, VariableClass};

/// Follows a label's name in a branch upwards, if the name is used again.
pub const UPWARDS: &[u8; 3] = b".up";

#[derive(Clone, Copy)]
pub struct LabelText {
    /// After the prefix. Empty for a label that is not named by its piece.
    pub name: Name,
    /// A statement after this one goes `UPWARDS`.
    pub last_above: u32,
    pub is_unused: bool,
}

scratch::items!(Name, LabelText);

pub struct Names {
    /// Empty for a value that is pinned.
    pub of_value: Scratch<Name>,
    pub of_label: Scratch<LabelText>,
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
        let blank = LabelText { name: Name::default(), last_above: NONE, is_unused: false };
        let mut of_label = Scratch::filled(blank, named.labels.len());
        for ((text, name), label) in of_label.iter_mut().zip(&named.labels).zip(&words.body.labels)
        {
            let &LabelName::Slot { stem, slot, is_reused } = name else {
                text.is_unused = *name == LabelName::Unused;
                continue;
            };
            match stem {
                NONE => _ = text.name.push(itoa::Buffer::new().format(slot + 1).as_bytes()),
                _ => stems.write_name(stem, slot, &mut text.name),
            }
            text.last_above = if is_reused { label.statement } else { NONE };
        }
        let (mut of_value, mut has_groups) = (Scratch::default(), false);
        if let Some(registers) = &named.registers {
            let tokens = &mut access_of_token[..];
            for (index, access) in code.accesses.iter().enumerate().rev() {
                if let Some(own) = tokens.get_mut(access.token as usize) {
                    has_groups |= std::mem::replace(own, index as u32) != NONE;
                }
            }
            of_value.resize(registers.names.len(), Name::default());
            for (text, name) in of_value.iter_mut().zip(&registers.names) {
                stems.write_name(name.stem, name.slot, text);
            }
        }
        Names {
            of_value,
            of_label,
            access_of_token,
            openings: openings.unwrap_or_default(),
            has_groups,
        }
    }
}
