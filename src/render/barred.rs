//! The registers that a value could not be moved to, although no other value is live in them.
//!
//! A diff shows a value in the register of its counterpart. That misleads if a call on the way
//! would overwrite it there, or if a call or a return would take it for an argument or a result.

use super::Origin;
use crate::effects::{Code, Control, Step};
use crate::flow::{Callees, Graph, fixpoint};
use crate::rules::convention::{Callee, Convention};
use crate::rules::lanes::Mask;
use crate::syntax::NONE;

pub fn bar_registers(
    origins: &mut [Origin],
    convention: &Convention,
    callees: &Callees,
    code: &Code,
    graph: &Graph,
) {
    let mut at_start = vec![Mask::NONE; graph.blocks.len()];
    let mut seen_after = vec![Mask::NONE; code.steps.len()];
    fixpoint((0..graph.blocks.len()).rev(), &graph.predecessors, |block| {
        let successors = graph.successors.get(block).iter();
        let mut seen = successors.fold(Mask::NONE, |seen, &next| seen | at_start[next as usize]);
        for index in graph.blocks[block].range().rev() {
            let step = &code.steps[index];
            let Callee { reads, clobbers, .. } = transfer(convention, callees, step);
            seen_after[index] = seen;
            seen = (seen & !clobbers | reads) & !step.writes | step.passes;
        }
        std::mem::replace(&mut at_start[block], seen) != seen
    });

    // What a note shows in a register takes that register, whatever it is called.
    let overwritten = |step: &Step| {
        let accesses = step.all_accesses().map(|node| &code.accesses[node]);
        let noted = accesses.filter(|access| access.is_seen || access.token == NONE);
        let clobbers = transfer(convention, callees, step).clobbers;
        noted.fold(clobbers, |all, access| all | access.write_mask())
    };
    let overwritten: Vec<Mask> = code.steps.iter().map(overwritten).collect();
    for origin in origins {
        for span in &origin.live {
            let (first, is_written) = (span.start as usize / 2, span.start % 2 == 1);
            let crossed = &overwritten[first + usize::from(is_written)..span.end as usize / 2];
            let taken = if is_written { seen_after[first] } else { Mask::NONE };
            origin.barred |= crossed.iter().fold(taken, |all, &lanes| all | lanes);
        }
    }
}

/// What `step` may read and overwrite beyond its operands.
fn transfer(convention: &Convention, callees: &Callees, step: &Step) -> Callee {
    match step.control {
        Control::Call(target) | Control::TailCall(target) => callees.get(convention, target).0,
        Control::Return => Callee { reads: convention.unknown.results, ..Callee::default() },
        Control::Indirect => Callee { reads: convention.indirect.reads, ..Callee::default() },
        _ => Callee { clobbers: step.clobbers, ..Callee::default() },
    }
}
