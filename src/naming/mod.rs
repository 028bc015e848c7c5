//! Chooses the canonical names. docs/names.md explains the method.
//!
//! Symbols and constants are named once for the whole file; values, labels and a function's own
//! symbols are named within their piece.

mod content;
mod demangle;
mod families;
mod labels;
mod mentions;
mod own_symbols;
mod slots;
pub mod ssa;
mod stack_slots;
mod stem;
mod symbols;
mod values;

pub use demangle::demangle;
pub use labels::{LabelName, LabelNames, label_names};
pub use mentions::mentions;
pub use own_symbols::OwnSymbols;
pub use stack_slots::with_slot_names;
pub use stem::{Name, Stems, Words};
pub use symbols::{Census, Symbols};
pub use values::{ValueName, value_names};
