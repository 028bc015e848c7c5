//! Chooses the canonical names. docs/names.md explains the method.
//!
//! Symbols and constants are named once for the whole file; values, labels and a function's own
//! symbols are named within their fragment.

mod content;
mod demangle;
mod families;
mod frame;
mod labels;
mod mentions;
mod own_symbols;
mod slots;
pub mod ssa;
mod stem;
mod symbols;
mod values;
mod words;

pub use demangle::{demangle, is_mangled};
pub use frame::frame_edits;
pub use labels::{LabelName, label_names};
pub use mentions::mentions;
pub use own_symbols::OwnSymbols;
pub use stem::Name;
pub use symbols::{NamedFor, Symbols, SymbolsBuilder, without_number};
pub use values::value_names;
pub use words::Words;
