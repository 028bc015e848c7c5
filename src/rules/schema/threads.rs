//! The `threads` section of a rule file: machines that run each instruction for many threads at
//! once, under a mask. docs/rules.md is the manual of these keys.

use super::{Merge, Words};
use serde::{Deserialize, Serialize};

section!(Threads {
    /// The classes of which each thread has its own registers.
    classes: Words,
    /// The mask of the threads that run, and then its parts.
    mask: Option<Words>,
    /// Pattern for instructions that also use the registers of threads that do not run.
    crossing: Option<String>,
    /// Pattern for those of them that write the register of a thread of their choice.
    choosing: Option<String>,
    /// Pattern for instructions that may keep a part of what their destination holds.
    partial: Option<String>,
    /// Pattern for instructions that may use either half of a register, whatever their roles say.
    selecting: Option<String>,
    /// Pattern for instructions that write their result before they have read all sources.
    overwriting: Option<String>,
    /// Pattern for instructions that use registers which they do not name.
    indexed: Option<String>,
    /// Pattern for instructions that have a mask only as wide as one part.
    narrow: Option<String>,
    logic: Vec<Logic>,
    loads: Vec<Loads>,
});

/// What instructions do to masks, bit by bit.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Logic {
    pub names: Words,
    /// Formulas for the first operand, and for the mask of the threads that run.
    pub result: Option<String>,
    pub mask: Option<String>,
    /// A branch goes this way only if no thread runs.
    pub idle: Option<Way>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    Taken,
    Next,
}

/// Instructions whose results arrive later.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Loads {
    pub names: Words,
    /// Pattern for instructions that wait for all of them.
    pub wait: String,
    /// The results arrive in the order of the instructions.
    #[serde(default)]
    pub in_order: bool,
}
