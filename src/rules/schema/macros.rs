//! The `macros` section of a rule file: the words of a preprocessor and of an assembler's macro
//! language. docs/sources.md is its manual.

use super::{Merge, Words};
use serde::{Deserialize, Serialize};

section!(Macros {
    /// Every text in the dialect is source, whether or not it shows a macro.
    always: Option<bool>,
    r#if: Words,
    else_if: Words,
    r#else: Words,
    end_if: Words,
    /// Define a macro on one logical line.
    define: Words,
    /// Start and end the definition of an assembler's macro.
    r#macro: Words,
    end_macro: Words,
    repeat: Words,
    end_repeat: Words,
    /// Stand after a name, and make it a name for a register.
    alias: Words,
    include: Words,
    /// Further statements that belong to no function, and are never executed.
    declarations: Words,
    /// Macros that start the function which they name, and those that end one.
    function_start: Words,
    function_end: Words,
    /// Macros that make a local label of their argument.
    labels: Words,
    /// Macros that describe code or a symbol, and emit no instruction that uses a register.
    asides: Words,
    /// Macros that do what the table of instructions says of them.
    instructions: Words,
    /// Directives that no other key names. Any that is not among them may be a macro.
    directives: Words,
    /// Words among the operands that are part of the instruction set.
    operands: Words,
    /// Mnemonics whose last operand is a symbol, and words that make one of the word beside them.
    addresses: Words,
    /// A pattern for the names of functions that may return values in any register.
    private: Option<String>,
    /// Registers that must also be kept in a file with one of `other_platform`, and by a function
    /// whose start matches `frameless`.
    also_saved: Option<Words>,
    other_platform: Words,
    frameless: Option<String>,
    /// Words which show that a part of the file is for another machine. Nothing is renamed then.
    other_machine: Words,
    /// What starts a comment for the preprocessor.
    comments: Words,
});
