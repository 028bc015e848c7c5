//! Source with a preprocessor or macros, read without expanding them.
//!
//! The headers are not at hand, and neither are the flags of the build. So a function is renamed
//! only if every word in it has a meaning that no macro is likely to have given it:
//!
//! ```text
//! #include "asm.h"
//! ENTRY(f)                    a wrapper that the rules know
//! #ifdef FAST                 a branch that may go either way
//!     movq  OFF(%rdi), %r8    only a number can stand before the parenthesis
//! #endif
//!     addq  TMP, %r8          this may be a register, so `f` stays as written
//! ```
//!
//! `statements` reads the text, and `uses` finds the statements in which a macro may stand.
//! `survey` learns first what the whole file defines and mentions, and `function` adds to a parsed
//! function what follows from that, with the edges that `conditionals` finds.

mod conditionals;
mod definitions;
mod function;
mod statements;
mod survey;
mod uses;

use crate::rules::convention::FunctionKey;
use crate::rules::glob::Globs;
use crate::rules::macros::Keywords;
use definitions::Definitions;
pub use function::settle;
use rustc_hash::{FxHashMap, FxHashSet};
pub use statements::{Role, function_name, is_marker_with_statement, is_preprocessor_line};
use std::ops::Range;
pub use uses::join_labels;

/// What holds for the whole of a source file.
pub struct Macros {
    keywords: Keywords,
    /// Lines that start with `#` may be directives, and are no mere comments.
    is_preprocessed: bool,
    /// Most mnemonics are in lower case, so that one in upper case is likely a macro.
    is_lower_case: bool,
    definitions: Definitions,
    names: FxHashMap<Box<[u8]>, Name>,
    /// The names that macros may paste together.
    pasted: Globs,
    /// The numeric labels that a jump from any function may mean.
    shared_numbers: FxHashSet<Box<[u8]>>,
    /// Some macro is used. It may name any label, so none is renamed.
    pub are_used: bool,
    /// The file is also built for a platform whose functions keep more registers.
    pub has_other_platform: bool,
    /// Some of its code is for another machine, whose convention is not the dialect's.
    has_other_machine: bool,
    /// The lines that may bear on any function: definitions, and the labels that macros name.
    pub defining_lines: Vec<u32>,
    /// From the first line of each conditional to its last.
    pub conditionals: Vec<Range<u32>>,
    /// Callees that a macro may define, or that a conditional may leave out.
    pub doubtful_callees: Vec<FunctionKey>,
    /// Every symbol that the file defines, as a function or not.
    pub symbols: Vec<FunctionKey>,
}

/// What the file says of a label or a symbol.
#[derive(Default)]
struct Name {
    /// The lines of its definitions, each with the arm of the conditional that it stands in.
    definitions: Vec<(u32, Option<usize>)>,
    /// A directive describes it, as `.globl` does.
    is_declared: bool,
    /// It stands in a macro, or among the arguments of one.
    is_in_macro: bool,
    /// No instruction stands between it and a macro above, which may start a function of its own.
    follows_macro: bool,
    /// How many other statements mention it, how many of those are jumps, and on which lines.
    uses: u32,
    jumps: u32,
    lines: Range<u32>,
}

impl Macros {
    fn name(&self, name: &[u8]) -> Option<&Name> {
        self.names.get(unqualified(name))
    }

    /// Whether a macro may name the label, from any function.
    pub fn may_name(&self, label: &[u8]) -> bool {
        if label.first().is_some_and(u8::is_ascii_digit) {
            return self.shared_numbers.contains(label);
        }
        self.name(label).is_some_and(|name| name.is_in_macro) || self.pasted.matches(label)
    }

    /// Whether the label, although it is not spelled as a local one, is only jumped to.
    pub fn is_jump_target(&self, label: &[u8]) -> bool {
        let is_it = |name: &Name| name.uses > 0 && name.uses == name.jumps && !name.is_declared;
        self.name(label).is_some_and(is_it) && !self.may_name(label)
    }
}

/// Go spells a function with or without its package, which a sign outside ASCII sets off.
fn unqualified(name: &[u8]) -> &[u8] {
    name.rsplit(|byte| !byte.is_ascii()).next().unwrap_or(name)
}

impl std::fmt::Debug for Macros {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Macros").finish_non_exhaustive()
    }
}
