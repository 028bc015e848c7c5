//! What a function costs and how it behaves, beyond what naming needs: its frame, its registers,
//! its divergence. None of it runs unless it is asked for.

mod code;
mod cost;
mod divergence;
mod figures;
mod frame;
mod occupancy;
mod pressure;
mod resources;
mod shortfall;
mod slots;
mod source;
mod spills;

pub use crate::rules::schema::resources::Resource;
pub use code::{Code, Instruction, number};
pub use cost::{Cost, cost};
pub use divergence::{Branch, branches};
pub use figures::Figure;
pub use frame::{Frame, StackAccess};
pub use resources::read_records;
pub use shortfall::Shortfall;
pub use slots::{SlotId, SlotRef, StackSlots, stack_slots};
pub use source::{LineTable, Location};
pub use spills::Spills;
