//! The `listing` section of a rule file: how a disassembler prints. docs/rules.md is its manual.
//!
//! In a `with`, `$1` to `$9` stand for the groups of the pattern and `{}` for the symbol.

use super::code_objects::{Counter, Descriptors, Notes, TextFirst};
use super::records::Records;
use super::{Merge, Rewrite, Words};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

section!(Listing {
    /// The dialect of its code, with any variants.
    dialect: Option<String>,
    lines: Lines,
    /// Lines of no known kind are assembler text, not source code and headings.
    assembly: Option<bool>,
    separator: Option<String>,
    /// What follows an instruction and is no part of it.
    remark: Option<String>,
    /// An address among the operands or in a remark. Groups: the address, its symbol.
    address: Option<String>,
    /// The same without a symbol, as in a file that has none. Group: the address.
    bare_addresses: Vec<String>,
    /// Instructions that do nothing.
    padding: Vec<String>,
    /// Instructions that are padding at the end of a function.
    filler: Vec<String>,
    /// Instructions of which only the encoding tells.
    undecoded: Option<String>,
    calls: Option<String>,
    /// Jumps and branches.
    jumps: Option<String>,
    /// Instructions after which control does not go on.
    ends: Option<String>,
    /// Padding aligns what follows to at least this many bytes.
    alignment: Option<u64>,
    /// Tried in order: what an instruction does with an address, unless it jumps there.
    accesses: Vec<Access>,
    /// Within so many bytes, code may address several objects from one address.
    anchor_reach: Option<u64>,
    /// Instructions that, in a linked file, work with an address that has no name.
    unresolved: Vec<Field>,
    /// The same in a file with fixed addresses: they may set a part of one.
    halves: Option<String>,
    /// In a file with fixed addresses: the operands whose `number` may be a whole address.
    absolute: Vec<Field>,
    /// The same for an address that is built in two steps.
    absolute_pairs: Option<Pairs>,
    /// Instructions whose numbers never lead control into the middle of a function.
    masks: Option<String>,
    got: Option<Got>,
    /// In a listing with data: the sections that an instruction uses without a symbol.
    reaches: Vec<Field>,
    /// The bits of an encoding's last word that schedule the instruction.
    schedule: Option<u64>,
    /// Sections of a linked file that follow from its symbols and relocations.
    generated: Words,
    /// Sections of a linked file that hold nothing but addresses.
    address_tables: Words,
    /// Sections of a linked file whose entries lead to data in a way that only the loader knows.
    indirect_sections: Words,
    /// Sections that have no effect on what runs.
    ignored_sections: Words,
    /// Sections that are not compared, with a warning.
    unread: Words,
    /// By the names of their sections, the kinds of unwinding table.
    unwinding: BTreeMap<Words, Unwinding>,
    /// Symbols that tell the disassembler code from data, and one instruction set from another.
    mapping: Words,
    /// Those of them that start data.
    data_mapping: Words,
    /// The number of the relocation that adds the address at which the file is loaded.
    relative_pointer: Option<u32>,
    /// Symbols of the code that the compiler links into every file.
    startup: Words,
    /// Symbols that are mere labels.
    local: Words,
    /// Endings that make a symbol a part of another function.
    parts: Words,
    symbols: Vec<Rewrite>,
    rewrite: Vec<Rewrite>,
    /// Operands whose address the remark gives.
    relative: Vec<Field>,
    relocations: Vec<Relocations>,
    /// Relocations that change no operand.
    hints: Words,
    /// Two relocations in data, by number, that add one symbol and take away another: their bytes.
    differences: BTreeMap<Words, u8>,
    pairs: Option<Pairs>,
    /// Constants that are the address of an instruction after a call.
    returns: Vec<Field>,
    records: Option<Records>,
    text_first: Option<TextFirst>,
    counter: Option<Counter>,
    descriptors: Option<Descriptors>,
    notes: Option<Notes>,
    /// Operands that only the encoding has.
    unprinted: Vec<Unprinted>,
    /// The first instruction of a function that nothing calls.
    entry: Option<String>,
    /// Applied in such a function, if each of its calls has its constant in `returns`.
    in_entry: Vec<Rewrite>,
});

section!(Lines {
    /// Groups: the file's name, its format.
    file: Option<String>,
    /// Group: the machine that the lines from here on are for, in a listing that may have several.
    architecture: Option<String>,
    /// Group: the name.
    section: Option<String>,
    /// Groups: the address, the name. Without an address, it starts a section of its own.
    function: Option<String>,
    /// Groups: the address, the encoding, the text.
    instruction: Vec<String>,
    /// Groups: the address, the kind, the symbol with its addend.
    relocation: Option<String>,
    /// Group: a word of an encoding, in a remark or on a line of its own.
    encoding: Option<String>,
    /// Groups: a file of source, and the line in it that the next instructions come from.
    location: Option<String>,
    /// Stands for a run of zeros.
    gap: Option<String>,
    ignored: Option<String>,
});

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Access {
    #[serde(rename = "match")]
    pub pattern: String,
    /// The most that it reads or writes there. Without it, the instruction takes the address.
    pub bytes: Option<u64>,
}

/// In `with`, `{}` is a field of the encoding in decimal, or `otherwise` if the listing has none.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Unprinted {
    #[serde(rename = "match")]
    pub pattern: String,
    pub with: String,
    /// The field's lowest bit, counted from the end of the encoding as it is printed, and its width.
    pub bits: (u8, u8),
    /// The length of a whole encoding.
    pub bytes: u8,
    pub otherwise: String,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unwinding {
    Dwarf,
    Arm,
    /// Windows' entries of 12 bytes.
    Functions,
    /// Windows' entries of 8 bytes, on ARM.
    ShortFunctions,
    /// Mach-O's entries of 32 bytes.
    Compact,
}

/// The part of an instruction that a symbol takes the place of.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    #[serde(rename = "match")]
    pub pattern: String,
    #[serde(default)]
    pub with: String,
    /// The group that holds a number to be added to the symbol.
    pub number: Option<usize>,
    /// Only for a relocation that starts this many bytes before the instruction's end.
    pub last: Option<u8>,
    /// The next instruction must match this, and is folded in.
    pub then: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Relocations {
    /// How the assembler spells each kind.
    pub kinds: BTreeMap<Words, String>,
    #[serde(default)]
    pub base: Base,
    /// Tried in order, for an instruction without an address among its operands.
    #[serde(default)]
    pub fields: Vec<Field>,
}

/// What the address that a disassembler prints for a relocated operand is counted from.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Base {
    /// It says nothing.
    #[default]
    None,
    /// The relocation's own address.
    Field,
    /// The end of its four bytes.
    FieldEnd,
    /// Zero, unless it is the symbol itself or the instruction.
    Zero,
}

/// Linked code that keeps the address of the GOT in a register, and counts from there.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Got {
    /// Any register; its group is its name.
    pub register: String,
    /// Instructions that write the register in their group.
    pub writes: Vec<String>,
    /// Instructions that add their `number` to a return address.
    pub setup: Vec<Field>,
    /// Memory operands, with the `number` that is added to their registers.
    pub offsets: Vec<Field>,
}

/// Addresses that one instruction starts in a register and another completes.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Pairs {
    /// Any register; its group is what all its widths share.
    pub register: String,
    /// Those of these groups that outlive a call.
    pub saved: Words,
    /// Its first group is the register. For a literal, `then` matches the word and `with` is for that.
    pub first: Field,
    /// Another group of `first` that holds the register.
    pub first_register: Option<usize>,
    /// The relocations that make a literal a distance from itself.
    #[serde(default)]
    pub relative: Words,
    /// The relocations of a second step that name the first.
    #[serde(default)]
    pub completions: Words,
    pub start: Start,
    pub second: Vec<Completion>,
}

/// What the first instruction of a pair puts into its register.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Start {
    /// The address among its operands.
    Page,
    /// Its own address, plus its number as the upper 20 bits of 32.
    Upper,
    /// The word at the address in its remark, which the symbol then takes the place of.
    Literal,
    /// Its number, as the upper 20 bits of 32.
    High,
    /// Its number, as the lower 16 bits. The second step sets the upper ones.
    Low,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Completion {
    #[serde(rename = "match")]
    pub pattern: String,
    /// The group that holds the register.
    pub register: usize,
    pub number: Option<usize>,
    pub with: Option<String>,
    /// It adds its own address and this many bytes.
    pub ahead: Option<u8>,
    /// It adds the address of the GOT.
    #[serde(default)]
    pub in_got: bool,
}
