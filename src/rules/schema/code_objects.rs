//! The keys of `listing` that AMD's code objects need, as written. docs/rules.md is their manual.

use super::Words;
use serde::{Deserialize, Serialize};

/// Lines of instructions that have their text first, and their address in a comment.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct TextFirst {
    /// Groups: the text, the address, the encoding, and any complaint of the disassembler.
    pub line: String,
    /// For the text of a branch. The match stays, and the target takes the place of the rest.
    pub branch: String,
    /// The last 16 bits of a branch count steps of this size from the next instruction.
    pub step_bytes: u8,
}

/// Addresses that are counted from a copy of the program counter.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Counter {
    /// Puts the address of the next instruction into the register in its group.
    pub copy: String,
    /// Adds a distance. Groups: the register, and the number.
    pub sum: String,
    /// How a name is spelled in place of that number.
    pub with: String,
    /// The relocations that give such a distance, or a part of it.
    pub relocations: Words,
}

/// Objects that hold the distance from their own start to a function.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Descriptors {
    pub symbols: Words,
    /// Where its 8 bytes lie in the object.
    pub offset: u32,
}

/// ELF notes in MessagePack, which assembler text has as a `document`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Notes {
    pub owner: String,
    #[serde(rename = "type")]
    pub kind: u32,
    /// The directives around the document.
    pub start: String,
    pub end: String,
    /// The key that is written first in each mapping.
    pub name: String,
}
