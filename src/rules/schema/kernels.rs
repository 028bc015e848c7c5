//! The keys of a rule file for the assembly of GPU kernels: tuples of registers, and the records
//! that describe a kernel to its driver. docs/rules.md is their manual.

use super::Words;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Tuples {
    /// What stands before the bracket of `v[2:3]`, and before the number of `v2`.
    pub prefixes: Words,
    /// The size of one member.
    pub bytes: u8,
    /// Tuples that have a name, each with its members.
    #[serde(default)]
    pub named: BTreeMap<String, Words>,
}

/// A directive that says how many registers a function needs.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Count {
    pub directive: String,
    /// The registers that it counts, in order.
    pub registers: Words,
    /// Another directive, whose number says where they start.
    pub from: Option<String>,
}

/// A block of indented text, such as YAML, among the directives.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Document {
    /// The directives around it.
    pub start: String,
    pub end: String,
    /// A line that starts so opens an entry, and one that is not indented ends it.
    pub entry: String,
    /// The key whose value names an entry.
    pub name: String,
    /// Keys that only report a number of registers or spills.
    #[serde(default)]
    pub counts: Words,
}
