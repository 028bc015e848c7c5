//! Names for a syntax in single-assignment form.
//!
//! Every name there has one definition, so any renaming that keeps them apart is safe, whatever
//! the instructions do. The rules only choose names that read well and survive an edit.

mod definitions;
mod facts;
mod locals;
mod module;
mod stems;

pub use facts::facts;
pub use locals::{Local, Locals, Sort};
pub use module::{Gatherer, Module};
