//! Control flow and dataflow within one function, and what its callers need to know of it.

mod graph;
mod indirect;
mod lists;
mod liveness;
mod saved;
mod summary;
mod values;
mod webs;

pub use graph::{Graph, Outside, fixpoint};
pub use indirect::targets_in;
pub use lists::Lists;
pub use liveness::{Overwrites, apply_convention};
pub use saved::misuse;
pub use summary::{Callees, Summary, summarize};
pub use values::{Value, Values, values};
pub use webs::Webs;
