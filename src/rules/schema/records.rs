//! The key `listing.records` as written. docs/rules.md is its manual.

use super::{Rewrite, Words};
use serde::{Deserialize, Serialize};

/// Data that describes one function, and that a disassembler prints far from it.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Records {
    /// The sections that hold records. The heading of one is a record too.
    pub sections: Words,
    /// A line that starts a further record, and one that ends a section.
    pub start: String,
    pub end: String,
    /// Applied to each line of a record, before they are joined by spaces.
    #[serde(default)]
    pub tidy: Vec<Rewrite>,
    /// The line to which a function's records are added. Its group is the function.
    pub home: String,
    /// Lines elsewhere that only repeat a record.
    pub repeats: Option<String>,
    /// The first that matches a record counts. Without one, the record stays where it is.
    pub forms: Vec<RecordForm>,
    pub parameters: Option<Parameters>,
    pub addresses: Option<Addresses>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct RecordForm {
    /// For the name of the section, a space, and the record. The first group is the function.
    #[serde(rename = "match")]
    pub pattern: String,
    /// The statement for the function. If empty, the record is left out.
    #[serde(default)]
    pub with: String,
    /// For the `file` line, with the last text above it.
    pub heading: Option<String>,
}

/// Names the parameters that instructions read by offset.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// For a function's statements. Its group is the offset of the first parameter.
    pub base: String,
    /// The same. Groups: a parameter's number, its offset from the first, and its size.
    pub each: String,
    /// For an instruction. Its group is the offset, which the name replaces.
    pub operand: String,
    pub prefix: String,
}

/// Names the entries of a table of addresses that instructions read by offset.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Addresses {
    pub section: String,
    /// Groups: the offset in hexadecimal, and the symbol.
    pub entry: String,
    pub bytes: u64,
    /// As for the parameters. A group that is no number stands for zero.
    pub operand: String,
    /// Instructions that may read more than one entry, and so keep their offsets.
    pub unless: Option<String>,
    pub prefix: String,
}
