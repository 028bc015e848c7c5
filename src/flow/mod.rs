//! Control flow and dataflow within one function, and what its callers need to know of it.

mod abi;
mod barred;
mod callees;
mod cfg;
mod fixpoint;
mod guards;
mod indirect;
mod opaque;
mod saved;
mod subroutines;
mod summary;
mod threads;
mod values;
mod webs;

pub use abi::{Overwrites, apply_convention};
pub use barred::barred_lanes;
pub use callees::{Callees, Definition};
pub use cfg::{Reference, build_cfg};
pub use fixpoint::{backwards, update};
pub use indirect::landing_pads;
pub use saved::borrowed_lanes;
pub use summary::{Summary, summarize};
pub use threads::{
    DeadLanes, Demands, Masks, apply_masks, early_writes, halved_lanes, in_flight, used_lanes,
};
pub use values::{Value, ValueId, Values, find_values};
pub use webs::{WebId, Webs};
