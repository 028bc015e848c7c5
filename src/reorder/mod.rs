//! Puts the blocks of a function, and the instructions in each, in another order, without changing what it does.
//!
//! A block that fell through to one that has moved needs a jump, a jump to the block that now
//! follows is needless, and a branch may be inverted:
//!
//! ```text
//!     jne  .L2              je   .L1
//! .L1: A                .L2: B
//!     jmp  .L3              jmp  .L3
//! .L2: B                .L1: A
//! .L3: ret              .L3: ret
//! ```
//!
//! `runs` cuts a function into what can be moved, and refuses one in which a place means more than
//! its label says. `arrange` follows a [`Plan`], whatever that is. `check` then walks the function
//! as it was and as it is, side by side. It knows nothing of runs or plans, so a fault in those
//! costs the new order, and cannot make two functions seem alike.

mod arrange;
mod check;
mod effects;
mod hints;
mod idle;
mod runs;
mod slots;
mod sort;
mod stack;
mod units;

use crate::ids::ids;
pub use arrange::arrange;
pub use check::Behaviour;
pub use effects::{Effects, Resource, effects};
pub use hints::remove_hints;
pub use idle::mark_idle_labels;
pub use runs::{Run, Runs, runs};
pub use slots::{Slot, slots};
pub use sort::canonical_order;

ids!(u32: RunId);

pub struct Plan {
    /// Each run of the function once, in their new order. The entry stays first.
    pub placements: Vec<Placement>,
    /// Blocks move, on this side or the other. Their alignment follows from their order, and is left out.
    pub moves_blocks: bool,
    /// The offsets of the stack slots that count as values, wherever they lie. Sorted.
    pub slots: Vec<i64>,
}

pub struct Placement {
    pub run: RunId,
    pub is_inverted: bool,
    /// What to call its branch, if that is one of the spellings that it may have.
    pub mnemonic: Option<Box<[u8]>>,
    /// It ends in a jump even if it could fall through.
    pub has_jump: bool,
    /// The new order of its units, by their old places. Empty if they stay.
    pub schedule: Vec<usize>,
}
