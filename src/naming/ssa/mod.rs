//! Names for a syntax in single-assignment form.
//!
//! Every name there has one definition, so any renaming that keeps them apart is safe, whatever
//! the instructions do. The rules only choose names that read well and survive an edit.

mod definitions;
mod facts;
mod globals;
mod locals;
mod stems;

pub use facts::facts;
pub use globals::{Globals, GlobalsBuilder};
pub use locals::{Local, LocalKind, Locals, Scope};

type Fragments =
    typed_index_collections::TiSlice<crate::syntax::FragmentId, crate::syntax::Fragment>;
