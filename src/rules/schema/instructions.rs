//! The `suffixes` and `instructions` sections of a rule file. docs/rules.md is the manual of these
//! keys.

use super::{Rewrite, Words};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Suffixes {
    pub words: Words,
    pub effect: Option<SuffixEffect>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SuffixEffect {
    /// The words come in opposite pairs.
    Conditional,
    SetsFlags,
}

/// One entry of the instruction table. It uses `Box<str>` where other sections use `Words`, which
/// is larger: start-up unpacks hundreds of entries.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Instruction {
    #[serde(default)]
    pub names: Box<str>,
    /// Whole mnemonics, with `*` and `#`. They are tried after all `names`.
    #[serde(default)]
    pub globs: Box<str>,
    #[serde(default)]
    pub suffixes: Box<str>,
    /// The entry applies only if the mnemonic has one of these dotted qualifiers.
    #[serde(default)]
    pub with: Box<str>,
    /// If given, the mnemonic has no qualifiers but these and that one.
    pub only: Option<Box<str>>,
    #[serde(default)]
    pub operands: Box<str>,
    /// The size of the groups with a role such as `wN`, from the mnemonic.
    pub count: Option<Box<Rewrite>>,
    #[serde(default)]
    pub reads: Box<str>,
    #[serde(default)]
    pub writes: Box<str>,
    /// Registers that whatever comes next may look at.
    #[serde(default)]
    pub passes: Box<str>,
    /// Registers that a value does not survive in.
    #[serde(default)]
    pub clobbers: Box<str>,
    #[serde(default)]
    pub flow: Flow,
    pub stem: Option<Box<str>>,
    #[serde(default)]
    pub traits: Vec<Trait>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Flow {
    #[default]
    Next,
    Jump,
    Branch,
    /// An indirect jump that stays in the function.
    Switch,
    Call,
    /// A call of code within the function, which follows no convention.
    Subroutine,
    Return,
    Stop,
    /// A handler may read any register, and then go on with the next instruction.
    Trap,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trait {
    /// The result takes the name of its source.
    Copy,
    /// With equal sources the result is a constant, and they are not read.
    Idiom,
    /// A write leaves the lanes outside its view alone.
    KeepsUpper,
    /// The mask is written too.
    ConsumesMask,
    /// A register list works in the order of the registers' numbers.
    Ordered,
    /// Constant operands do not go into the result's name.
    PlainName,
    /// Without a constant operand, one of its sources goes into the result's name.
    NamedBySource,
    /// The same, but only a source whose stem ends in a number.
    NamedByNumberedSource,
    /// Each register that it loads is named by its own offset, which the last number gives for the first.
    NamedByOffset,
    /// It names the value that it writes, even if an earlier instruction has started that one.
    Accumulates,
    /// It only adjusts its first source, whose name the result takes.
    NamedAsSource,
    /// It ends the meaning of the condition that it may have itself.
    SetsFlags,
    /// Two of these on one line run at once: both read before either writes.
    Paired,
    /// As the first instruction of a function, it shows that no register brings anything in.
    StartsKernel,
}
