//! What a function costs and how it behaves, beyond what naming needs: its frame, its registers,
//! its divergence. None of it runs unless it is asked for.

mod cost;
mod divergence;
mod frame;
mod function;
mod panics;
mod pressure;
mod slots;
mod source;
mod spills;

pub use cost::{Cost, cost};
pub use divergence::{Branch, branches};
pub use frame::{Frame, Touch};
pub use function::{Function, Instruction};
pub use panics::{Constant, constant};
pub use slots::{Place, StackSlots, stack_slots};
pub use source::{LineTable, Location};
pub use spills::Spills;
