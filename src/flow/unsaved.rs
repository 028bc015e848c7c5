//! Finds writes to a callee-saved register that has not been saved.
//!
//! A return shows such a write, as a missing restore. A path that ends in a throw does not, although
//! the handler further up expects the register as it was.

use super::graph::{Graph, fixpoint};
use crate::effects::{AccessKind, Code};
use crate::rules::convention::Convention;
use crate::rules::lanes::Mask;
use crate::scratch::Scratch;

pub fn mark_unsaved_writes(convention: &Convention, code: &mut Code, graph: &Graph) {
    let on_entry =
        code.steps.iter().fold(Mask::NONE, |all, step| all | step.writes) & convention.saved;
    if on_entry.is_empty() {
        return;
    }
    // The lanes that no step has touched on some path to the end of each block.
    let mut at_end: Scratch<Mask> = Scratch::filled(Mask::NONE, graph.blocks.len());
    fixpoint(0..graph.blocks.len(), &graph.successors, |block| {
        let start = on_entry.when(block == 0);
        let before = graph.predecessors.get(block).iter();
        let mut untouched = before.fold(start, |all, &p| all | at_end[p as usize]);
        for step in &code.steps[graph.blocks[block].range()] {
            if untouched.is_empty() {
                break;
            }
            if step.writes.meets(untouched) {
                for access in &mut code.accesses[step.accesses.range()] {
                    if access.write_mask().meets(untouched) && access.kind == AccessKind::Plain {
                        access.kind = AccessKind::Unsaved;
                    }
                }
            }
            untouched &= !(step.reads | step.writes);
        }
        std::mem::replace(&mut at_end[block], untouched) != untouched
    });
}
