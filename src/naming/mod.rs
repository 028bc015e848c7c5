//! Chooses the canonical names. docs/names.md explains the method.
//!
//! Symbols and constants are named once for the whole file; values, labels and a function's own
//! symbols are named within their fragment.

mod builder;
mod content;
mod demangle;
mod families;
mod frame;
mod labels;
mod locations;
mod mentions;
mod own_symbols;
mod proposal;
mod ranks;
mod rust;
mod slots;
pub mod ssa;
mod stem;
mod symbols;
mod tuples;
mod values;
mod words;

pub use builder::SymbolsBuilder;
pub use demangle::{demangle, is_mangled};
pub use frame::frame_edits;
pub use labels::{LabelName, label_names};
pub use locations::LOCATION_MARK;
pub use mentions::mentions;
pub use own_symbols::OwnSymbols;
pub use stem::Name;
pub use symbols::{NamedFor, Renamed, Symbols, without_number};
pub use values::value_names;
pub use words::Words;
