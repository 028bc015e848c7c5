//! The `ssa` section of a rule file: dialects in single-assignment form. docs/rules.md is the manual
//! of these keys.

use super::{Merge, Rewrite, Words};
use serde::{Deserialize, Serialize};

section!(Ssa {
    /// The sigil of values and blocks. With it, the dialect is in single-assignment form.
    values: Option<String>,
    /// Sigils of names that the linker may see; the first is that of functions and data.
    symbols: Option<String>,
    /// Sigils of definitions that have a mere number.
    numbered: Option<String>,
    mnemonic_prefix: Option<String>,
    /// Start a statement that defines nothing.
    statements: Words,
    /// Instructions whose result may be defined outside functions.
    outer_results: Words,
    /// What assembly may put before the name of a symbol.
    symbol_prefixes: Words,
    /// Make the place of data among the others matter.
    placed: Words,
    declarations: Words,
    /// Instructions whose result is a block.
    blocks: Words,
    /// `word(function, block)` mentions a block from anywhere.
    block_addresses: Words,
    /// Start a line that goes on with the instruction above.
    continuations: Words,
    private: Words,
    /// Keep a symbol from other files, as the words of `private` do.
    internal: Words,
    /// Marks a definition that is not the same as another with equal content.
    distinct: Words,
    types: Words,
    /// Definitions that mean nothing unless something mentions them.
    removable: Words,
    /// Statements about their first operand.
    annotations: Words,
    /// Statements whose string is a name for the first value that they mention.
    names: Words,
    debug: Vec<Rewrite>,
    banners: Vec<Rewrite>,
    /// Words that attach debug information to a statement.
    debug_operands: Words,
    /// `word: value` says where in the source something is.
    debug_fields: Words,
    /// Statements whose debug information means something.
    keep: Vec<Rewrite>,
    kept_comments: Vec<String>,
    definitions: Vec<Rewrite>,
    instructions: Vec<SsaInstruction>,
});

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct SsaInstruction {
    pub names: Words,
    pub stem: Option<String>,
    #[serde(default)]
    pub targets: Words,
    #[serde(default)]
    pub stores: bool,
}
