//! From bytes to the statements of a [`Function`](crate::ir::Function).
//!
//! `scan` finds where statements start and end. `split` uses that to cut a file into fragments that
//! can be worked on alone, and `parse` to turn one fragment into statements and tokens.
//! `macros` tells both what they need to know of source with a preprocessor.

mod declared;
mod document;
pub(crate) mod lex;
mod literals;
pub mod macros;
mod parse;
mod registers;
mod resolve;
pub mod scan;
mod sections;
mod source;
mod split;
pub mod ssa;
mod tuples;

pub use literals::{integer_value, unescaped};
pub use parse::parse;
pub use sections::{name as section_name, optional as optional_section};
pub use source::Source;
pub use split::{Fragment, FragmentId, FragmentKind, Layout, Splitter};
