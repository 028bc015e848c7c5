//! Tuples of registers, and the directives that count registers.

use super::Flaw;
use super::registers::{RegisterId, Registers};
use super::schema::kernels;

/// The most registers in a tuple.
pub const MAX_MEMBERS: usize = 32;

pub struct Tuples {
    pub prefixes: Vec<String>,
    pub bytes: u8,
    pub named: Vec<(String, Vec<RegisterId>)>,
}

impl Tuples {
    pub fn compile(written: &kernels::Tuples, registers: &Registers) -> Result<Self, Flaw> {
        let mut named = Vec::new();
        for (name, members) in &written.named {
            let members = registers.list(members)?;
            let is_run = members.windows(2).all(|two| registers[two[0]].next == two[1]);
            if !is_run || !(2..=MAX_MEMBERS).contains(&members.len()) {
                return Err(Flaw::new(
                    name,
                    format!("a tuple is a run of 2 to {MAX_MEMBERS} registers"),
                ));
            }
            named.push((name.clone(), members));
        }
        if written.bytes == 0 {
            return Err(Flaw::new("bytes", "a register has at least one"));
        }
        let prefixes = written.prefixes.split_whitespace().map(str::to_owned).collect();
        Ok(Tuples { prefixes, bytes: written.bytes, named })
    }

    pub fn is_prefix(&self, word: &[u8]) -> bool {
        self.prefixes.iter().any(|prefix| prefix.as_bytes() == word)
    }
}

pub struct Count {
    pub directive: String,
    pub registers: Vec<RegisterId>,
    pub from: Option<String>,
}

impl Count {
    pub fn compile(written: &kernels::Count, registers: &Registers) -> Result<Self, Flaw> {
        let kernels::Count { directive, from, .. } = written.clone();
        Ok(Count { directive, registers: registers.list(&written.registers)?, from })
    }
}
