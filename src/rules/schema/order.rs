//! The `branches` and `effects` sections of a rule file, which say what may be reordered.
//! docs/rules.md is the manual of these keys.

use super::{Merge, Rewrite, Words};
use serde::{Deserialize, Serialize};

section!(Branches {
    /// The mnemonic of a plain jump to a label.
    jump: Option<String>,
    /// Each is `a b / c d`: the first branches are taken just when the others are not.
    opposites: Vec<Words>,
    /// The sign after a guard's that turns it into its opposite.
    negation: Option<char>,
});

section!(Effects {
    /// An instruction with such an operand stays in its place.
    volatile: Words,
    /// So does one with such a register, unless it also names a symbol.
    relative: Words,
    /// Fixed registers that hold no state, such as one that is always zero.
    constants: Words,
    /// Each turns an instruction into the one spelling of those that do just the same.
    spellings: Vec<Rewrite>,
    /// Each makes one more instruction conditional for each letter after its first.
    conditionals: Words,
    /// Instructions that only tune how others are issued.
    hints: Words,
    /// Instructions that copy the program counter, for later ones to count from.
    origins: Words,
    /// The instructions at the top of a block that all take effect at once.
    phis: Words,
    /// How many bytes above the stack pointer any callee may overwrite.
    callee_bytes: Option<u32>,
    /// How many bytes below the stack pointer no signal handler overwrites.
    red_zone_bytes: Option<u32>,
    /// A callee may take its arguments off the stack.
    callees_pop: Option<bool>,
    /// The byte with which alignment makes no-ops.
    no_op_byte: Option<u8>,
    /// The endings with which an instruction is conditional.
    conditions: Words,
    /// These facts do not hold for a function if this pattern matches the directives of its modes.
    unless: Option<String>,
    /// The first entry that matches counts. An instruction without one stays in its place.
    instructions: Vec<Effect>,
});

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Effect {
    pub names: Words,
    /// Each name also counts with each of these endings.
    pub endings: Words,
    pub flags: FlagUse,
    pub memory: MemoryUse,
    /// Accesses in different spaces never meet. One without a space may meet any.
    pub space: Option<String>,
    /// Its register or its mnemonic says how many bytes it accesses.
    pub sized: bool,
    /// With neither brackets nor a symbol, it counts from its own address.
    pub relative: bool,
    /// It moves the stack pointer without naming it.
    pub stack: bool,
    /// It may complete the loads that are in flight, and so writes their registers.
    pub waits: bool,
    /// Nothing passes it.
    pub barrier: bool,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FlagUse {
    #[default]
    None,
    Read,
    /// It sets them all, or leaves them undefined.
    Write,
    /// It sets some and may keep the others, and nothing else that it does depends on them.
    Partial,
    /// It reads them and sets them.
    Update,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MemoryUse {
    #[default]
    None,
    /// It keeps its order among all accesses.
    Ordered,
    /// The same, if it has an operand in memory.
    Operand,
    /// It may pass another load.
    Load,
    Store,
}
