//! The `analysis` section of a rule file as written. docs/rules.md is the manual of these keys.

use super::resources::{Occupancy, Resources};
use super::{Merge, Rewrite, Words};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

section!(Analysis {
    stack: Stack,
    /// By the prefix of a view, or the name of a fixed register.
    register_bytes: BTreeMap<String, u8>,
    widths: Vec<Width>,
    vectors: Vec<Vector>,
    /// Instructions that use vector registers for one element.
    scalar: Words,
    /// Exceptions to `scalar`.
    packed: Words,
    divergence: Divergence,
    alignment: Vec<Rewrite>,
    /// The files that a panic location can name.
    panic_files: Words,
    source: Source,
    resources: Resources,
    occupancy: Occupancy,
});

section!(Source {
    /// Directives that number a file, each with how many strings make up its path at most.
    files: BTreeMap<String, u8>,
    /// Directives that give a file's number and a line, each with how many operands come first.
    lines: BTreeMap<String, u8>,
    /// Stands before the place that inlined code was called from.
    inlined: Option<String>,
});

section!(Stack {
    pointer: Words,
    frame_pointers: Words,
    word: Option<u8>,
    /// Bytes that a call pushes.
    return_address: Option<u8>,
    /// Directives that declare the frame.
    locals: Words,
    moves: Words,
    /// Load a constant into bits 12 to 31.
    uppers: Words,
    adds: Words,
    subtracts: Words,
    aligns: Words,
    /// Operands that shift the constant before them to the left.
    shifts: Words,
    /// Work out the address of a memory operand, and do not touch it.
    addresses: Words,
    compares: Words,
    pushes: Words,
    pops: Words,
    /// Set the stack pointer from the frame pointer, and pop that.
    leaves: Words,
    /// Write their memory operand, whatever its role.
    stores: Words,
    /// Loads and stores that do nothing else.
    transfers: Words,
    /// Touch the frame whatever their address.
    always: Words,
    /// Beginnings of mnemonics that differ only in how an offset is encoded.
    spellings: BTreeMap<String, String>,
    /// Words by which a compiler's comment marks a spill slot.
    spill_comments: Words,
});

/// How many bytes a memory operand has, by a mnemonic or by a keyword in the operand.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Width {
    pub names: Words,
    pub bytes: u8,
    /// A wider register operand counts instead.
    #[serde(default)]
    pub at_least: bool,
}

/// Registers, their suffixes, or mnemonics that show a vector's width.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Vector {
    pub names: Words,
    pub bits: u16,
    /// The machine chooses the width, and `bits` is the least.
    #[serde(default)]
    pub scalable: bool,
}

section!(Divergence {
    /// Starts a function whose parameters are the same for all threads.
    kernel: Words,
    /// Directives that declare what each thread has for itself.
    private: Words,
    /// Operands that differ between threads, unless they are `uniform`.
    special: Words,
    uniform: Words,
    instructions: Vec<Spread>,
});

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Spread {
    pub names: Words,
    pub result: Dependence,
}

/// When the result of an instruction differs between threads.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Dependence {
    /// If any operand does.
    #[default]
    Operands,
    LastOperand,
    /// Always.
    Divergent,
}
