//! A rule file as written. docs/rules.md is the manual of these keys.
//!
//! The build script includes this file too, so it imports nothing from the crate.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Names parted by white space.
pub type Words = String;

/// A mapping whose keys are all optional and merge one by one.
macro_rules! section {
    ($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* }) => {
        #[derive(Clone, Debug, Default, Deserialize, Serialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$meta])* pub $field: $type,)*
        }

        impl Merge for $name {
            fn merge(&mut self, later: Self) {
                $(Merge::merge(&mut self.$field, later.$field);)*
            }
        }
    };
}

// The path holds for the build script too.
#[path = "schema/analysis.rs"]
pub mod analysis;
#[path = "schema/code_objects.rs"]
pub mod code_objects;
#[path = "schema/instructions.rs"]
mod instructions;
#[path = "schema/kernels.rs"]
pub mod kernels;
#[path = "schema/listing.rs"]
pub mod listing;
#[path = "schema/macros.rs"]
pub mod macros;
#[path = "schema/merge.rs"]
mod merge;
#[path = "schema/order.rs"]
mod order;
#[path = "schema/records.rs"]
pub mod records;
#[path = "schema/resources.rs"]
pub mod resources;
#[path = "schema/ssa.rs"]
mod ssa;
#[path = "schema/threads.rs"]
pub mod threads;

pub use instructions::{Flow, Instruction, SuffixEffect, Suffixes, Trait};
pub use merge::Merge;
pub use order::{Branches, Effect, Effects, FlagUse, MemoryUse};
pub use ssa::Ssa;

// The large sections are boxed, so that a `RuleFile` is cheap to move during start-up.
section!(RuleFile {
    version: Option<u32>,
    name: Option<String>,
    description: Option<String>,
    extends: Option<String>,
    detect: Detect,
    syntax: Syntax,
    registers: BTreeMap<String, RegisterClass>,
    fixed: Words,
    /// Fixed names that each stand for some of a list of registers, and do not say for which.
    stand_ins: BTreeMap<String, Words>,
    tuples: Option<kernels::Tuples>,
    threads: Box<threads::Threads>,
    counts: Vec<kernels::Count>,
    document: Option<kernels::Document>,
    branches: Branches,
    effects: Effects,
    declared: Option<Declared>,
    convention: Convention,
    functions: Vec<Signature>,
    suffixes: BTreeMap<String, Suffixes>,
    instructions: Vec<Instruction>,
    directives: Box<Directives>,
    sections: Sections,
    labels: Labels,
    macros: macros::Macros,
    translate: Translate,
    ssa: Box<Ssa>,
    listing: Box<listing::Listing>,
    symbols: Vec<SymbolFamily>,
    drop: Vec<Rewrite>,
    rewrite: Vec<Rewrite>,
    analysis: Box<analysis::Analysis>,
    variants: Vec<RuleFile>,
    examples: Vec<Example>,
});

/// The part of a variant that detection needs, so that the rest can stay packed.
#[derive(Deserialize, Serialize)]
pub struct VariantHeading {
    pub name: String,
    pub detect: Detect,
    pub has_convention: bool,
}

impl VariantHeading {
    pub fn of(variant: &RuleFile) -> Self {
        VariantHeading {
            name: variant.name.clone().unwrap_or_default(),
            detect: variant.detect.clone(),
            has_convention: variant.convention.results.is_some(),
        }
    }
}

section!(Detect {
    /// Beginnings of lines that settle the matter.
    lines: Vec<String>,
    /// Words that each count as a vote.
    words: Words,
    /// Words of which one must be there for `lines` to settle it.
    needs: Words,
    /// Words that settle it for a variant, although they stand far beyond the sample.
    late_words: Words,
    /// Words that rule it out.
    unless: Words,
    extensions: Words,
    /// Texts that settle it for a file without instructions.
    data: Vec<String>,
    /// As `data`, but only if no dialect's `data` is found.
    data_fallback: Vec<String>,
    /// Text near the start that may mark a disassembler's listing.
    listing: Vec<String>,
    /// The same for a text that `translate` may apply to.
    translate: Vec<String>,
    /// Among several that match by `lines`, the highest wins.
    priority: Option<i32>,
    /// A variant that is left out of the dialect's name.
    unlisted: Option<bool>,
});

section!(Translate {
    /// A pattern that some line near the start must have, and one that no line may have.
    r#if: Option<String>,
    unless: Option<String>,
    /// Applied to each line, in order.
    lines: Vec<Rewrite>,
});

section!(Syntax {
    comments: Option<Words>,
    line_comments: Option<Words>,
    separator: Option<Words>,
    /// Statements end at the separator, not at the line's end, and braces make scopes.
    blocks: Option<bool>,
    /// A backslash escapes no quote.
    raw_strings: Option<bool>,
    /// Single quotes enclose a string without escapes, and not one character.
    single_quotes: Option<bool>,
    /// Further characters that a name can have.
    name_signs: Option<String>,
    ignore_case: Option<bool>,
    destination_last: Option<bool>,
    register_sigil: Option<String>,
    register_suffixes: Option<bool>,
    /// Even a long suffix, or one that ends in a digit, makes no symbol of a register.
    any_suffix: Option<bool>,
    /// Written between the registers of a group that the input spells by its first.
    group_sign: Option<String>,
    immediate_sigils: Option<String>,
    memory_bracket: Option<char>,
    guard: Option<char>,
    prefixes: Words,
    /// After one of these in an operand, a word is a symbol even if spelled like a register.
    symbol_after: Words,
    symbol_prefix: Option<String>,
    /// Words among the operands that say nothing about a result, and so stay out of its name.
    keywords: Words,
    writeback: Option<bool>,
    /// Operand text that makes the destination keep some of its old value.
    merging: Words,
    /// A mask in braces merges into the destination unless this word stands beside it.
    zeroing: Option<String>,
    /// A register of this class, as the operand next to the destination, is such a mask.
    mask_class: Option<String>,
    /// Integers are spelled as in C, and mean the same in any base.
    integers: Option<bool>,
    /// Mnemonics and directives whose numbers stay as written all the same.
    verbatim: Words,
    /// An address means the same without an offset of zero, which is dropped.
    optional_zero: Option<bool>,
});

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct RegisterClass {
    /// Parts of one register that can be written separately.
    #[serde(default = "one")]
    pub lanes: u8,
    /// Narrow registers lie side by side in the wide ones.
    #[serde(default)]
    pub packed: bool,
    /// Numbers in frame descriptions, in the order of the first view.
    #[serde(default)]
    pub dwarf: Words,
    pub views: Vec<View>,
}

fn one() -> u8 {
    1
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct View {
    pub prefix: String,
    pub names: Words,
    #[serde(default)]
    pub first: u8,
    pub lanes: Option<u8>,
    /// A write clears the other lanes.
    #[serde(default)]
    pub clears: bool,
}

/// Registers that the text declares for itself.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Declared {
    pub directive: String,
    /// From a type to another that holds the same, and stands for it.
    #[serde(default)]
    pub aliases: BTreeMap<String, String>,
    #[serde(default)]
    pub prefixes: BTreeMap<String, String>,
}

section!(Convention {
    integers: Option<Words>,
    floats: Option<Words>,
    /// Integer registers that one floating-point argument may take up.
    float_slots: Option<u8>,
    /// Further arguments of a callee whose signature is not known.
    hidden: Option<Words>,
    /// Further arguments of an indirect call.
    chain: Option<Words>,
    always: Option<Words>,
    /// An argument only when it holds a constant.
    count: Option<Words>,
    results: Option<Words>,
    /// Accepted, and not needed: any value that nothing reads keeps its register.
    rare_results: Option<Words>,
    saved: Option<Words>,
    /// Also kept by a function that a `variant` directive names.
    variant_saved: Option<Words>,
    /// The platform may read these at any call or return.
    reserved: Option<Words>,
    /// Their values always keep them.
    pinned: Option<Words>,
    /// Overwritten on the way to any callee.
    linker: Option<Words>,
    link: Option<Words>,
    stack: Option<Words>,
    frame: Option<Words>,
});

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Signature {
    pub names: Words,
    pub integers: Option<u8>,
    pub floats: Option<u8>,
    pub reads: Option<Words>,
    pub writes: Option<Words>,
    #[serde(default)]
    pub noreturn: bool,
    /// Follows no convention: as an unknown instruction.
    #[serde(default)]
    pub opaque: bool,
}

section!(Directives {
    debug: Words,
    frames: Words,
    /// Frame descriptions whose first operand is a register's number.
    frame_registers: Words,
    banners: Words,
    /// Kept although a pattern above matches.
    keep: Words,
    /// Signs of hand-written source.
    source: Words,
    inline_start: Words,
    inline_end: Words,
    /// Data directives, by the bytes of one item.
    data: BTreeMap<String, u8>,
    strings: Words,
    /// Those of `strings` that add no zero at the end.
    unterminated: Words,
    /// Stand before the symbol they describe.
    preamble: Words,
    /// Name the function before them, and belong to it although it has ended.
    appendix: Words,
    function_start: Words,
    function_end: Words,
    /// Make a symbol known outside the file.
    export: Words,
    weak: Words,
    /// Make a name stand for another symbol, or for one of its versions.
    rebind: Words,
    /// Name a function that keeps more registers than usual.
    variant: Words,
    define: Words,
    /// End after their operands, or at the line's end, in a syntax of blocks.
    one_line: Words,
    /// A comment sign among their operands starts no comment.
    uncommented: Words,
    /// Groups in which the last one seen decides how later code is read.
    modes: Vec<Words>,
    /// Modes that these rules do not describe.
    other_modes: Option<Words>,
});

section!(Sections {
    switch: Words,
    /// Directives that are a section's name.
    named: Words,
    push: Words,
    pop: Words,
    previous: Words,
    debug: Words,
    frames: Words,
    banners: Words,
    exceptions: Words,
    /// Their mere existence means nothing, so a switch to one that stays empty is dropped.
    plain: Words,
    /// Their functions and objects mean the same in any order.
    unordered: Words,
    /// They describe code, and control never goes to the labels in them.
    records: Words,
    /// A directive after which a function's exception table follows in place.
    handler_data: Words,
});

section!(Labels {
    local: Words,
    /// Named from their content.
    constants: Words,
    /// Constants that are never written and whose address does not matter.
    pools: Words,
    /// Stand for a block of objects that are addressed by offset.
    anchors: Words,
    /// Mark a place for address arithmetic, and are never jumped to.
    positions: Words,
    /// Endings that make a symbol a part of the function before it.
    parts: Words,
    /// Always functions, even without a declaration.
    functions: Words,
    /// Code that the compiler has cut out of functions. It works in its caller's frame.
    outlined: Words,
    /// Endings that make a symbol the description of a function.
    descriptors: Words,
    /// Symbols that the linker sets to the start or the end of a section.
    bounds: Words,
    /// Constants that a function defines for itself, above its start.
    equates: Words,
    numeric: Option<bool>,
    /// Every label belongs to its function, and is unknown to all others.
    scoped: Option<bool>,
    /// Jump tables and exception tables may be missing from the text.
    incomplete: Option<bool>,
    stems: Option<bool>,
    prefix: Option<String>,
    constant_prefix: Option<String>,
});

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct SymbolFamily {
    /// Matches the whole name; what its groups capture is noise.
    #[serde(rename = "match")]
    pub pattern: String,
    /// Searched for within such a name; what its groups capture at each match is noise too.
    pub each: Option<String>,
    /// Text that every match contains. Spares compiling the pattern.
    #[serde(default)]
    pub hint: String,
    /// Match one length-prefixed component of a mangled name.
    #[serde(default)]
    pub component: bool,
    /// Only symbols that the file defines.
    #[serde(default)]
    pub defined: bool,
    /// Only symbols that the file defines and does not export.
    #[serde(default)]
    pub internal: bool,
    #[serde(default)]
    pub by: NamedBy,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NamedBy {
    #[default]
    Text,
    Content,
    /// The first function that refers to it.
    User,
    /// Declared by one function for itself; the noise is cut out.
    Function,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Rewrite {
    #[serde(rename = "match")]
    pub pattern: String,
    #[serde(default)]
    pub hint: String,
    #[serde(default)]
    pub with: String,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Example {
    pub same: Option<String>,
    pub differ: Option<String>,
    pub a: String,
    pub b: String,
}
