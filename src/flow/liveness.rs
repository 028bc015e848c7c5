//! Spells out what calls and returns do to the registers.
//!
//! Two sets flow backwards. `live` holds the lanes that some instruction really reads. `seen`
//! holds those that a call or a return may read. Only the first joins writes into values; a write
//! into the second is marked, so that the doubt costs one line.

use super::graph::{Graph, fixpoint};
use super::summary::Callees;
use crate::effects::{Access, AccessKind, Code, Control, Step, Target};
use crate::rules::Dialect;
use crate::rules::convention::{Callee, Convention};
use crate::rules::lanes::Mask;
use crate::scratch::{self, Scratch};
use crate::syntax::{NONE, Span};
use std::ops::Range;

scratch::items!(Needs, Transfer);

/// Calls of functions in the file that overwrite a possible argument of a later call:
/// (step, lanes), in the order of the steps.
pub type Overwrites = Vec<(u32, Mask)>;

#[derive(Clone, Copy, Default, Eq, PartialEq)]
struct Needs {
    live: Mask,
    seen: Mask,
    /// Seen only if it holds a constant.
    counted: Mask,
    /// Nothing overwrites these on some path out of the function.
    lingering: Mask,
}

impl Needs {
    fn with(self, other: Needs) -> Needs {
        Needs {
            live: self.live | other.live,
            seen: self.seen | other.seen,
            counted: self.counted | other.counted,
            lingering: self.lingering | other.lingering,
        }
    }

    /// Given those after the step's own writes.
    #[inline(always)]
    fn before(self, step: &Step) -> Needs {
        Needs {
            live: self.live & !step.writes | step.reads,
            seen: self.seen & !step.writes | step.passes,
            counted: self.counted & !step.writes,
            lingering: self.lingering & !step.writes,
        }
    }
}

/// What a step does beyond its own accesses.
#[derive(Clone, Copy, Default)]
struct Transfer {
    step: u32,
    callee: Callee,
    leaves: bool,
    /// It writes only some of the caller-saved registers, as its own text shows.
    is_closed: bool,
}

struct Analysis<'a> {
    dialect: &'a Dialect,
    convention: &'a Convention,
    graph: &'a Graph,
    /// For each step, an index into `transfers`; 0 stands for nothing special.
    transfer_of: Scratch<u32>,
    transfers: Scratch<Transfer>,
    mentioned: Mask,
    restored: Mask,
    /// It matters only of these whether they are live. The others would take the most rounds.
    followed: Mask,
    /// What the caller may look at.
    results: Mask,
}

/// Adds the accesses that the convention implies, and marks the writes that may be seen.
#[inline(never)]
pub fn apply_convention(
    dialect: &Dialect,
    convention: &Convention,
    code: &mut Code,
    graph: &Graph,
    callees: &Callees,
    results: Mask,
) -> Overwrites {
    let analysis = Analysis::new(dialect, convention, code, graph, callees, results);
    let mut at_start = Scratch::filled(Needs::default(), graph.blocks.len());
    let mut after_transfer = Scratch::filled(Needs::default(), analysis.transfers.len());
    // Needs only grow, so the marks of a block's last visit stand.
    fixpoint((0..graph.blocks.len()).rev(), &graph.predecessors, |block| {
        let successors = graph.successors.get(block).iter();
        let at_end =
            successors.fold(Needs::default(), |needs, &next| needs.with(at_start[next as usize]));
        let steps = graph.blocks[block].range();
        let mut needs = analysis.walk(
            &code.steps,
            steps,
            at_end,
            #[inline(always)]
            |index, after, otherwise| {
                let (step, mut own) = (&code.steps[index], after);
                if let transfer @ 1.. = analysis.transfer_of[index] as usize {
                    after_transfer[transfer] = after;
                    own = analysis.before_transfer(&analysis.transfers[transfer], step, after);
                }
                analysis.mark_writes(step, &mut code.accesses, own, otherwise);
                own.before(step)
            },
        );
        needs.live &= analysis.followed;
        std::mem::replace(&mut at_start[block], needs) != needs
    });

    let mut overwrites = Overwrites::new();
    let kept = convention.linker | convention.link;
    for (transfer, after) in analysis.transfers.iter().zip(&after_transfer).skip(1).rev() {
        let Transfer { step, callee, is_closed, .. } = transfer;
        code.steps[*step as usize].bound = analysis.bind(transfer, after.live, &mut code.accesses);
        let lost = (after.seen & callee.clobbers & !(callee.results | kept)).when(*is_closed);
        overwrites.extend((!lost.is_empty()).then_some((*step, lost)));
    }
    overwrites.reverse();
    analysis.forget_garbage(code, &mut overwrites);
    overwrites
}

impl<'a> Analysis<'a> {
    fn new(
        dialect: &'a Dialect,
        convention: &'a Convention,
        code: &Code,
        graph: &'a Graph,
        callees: &Callees,
        results: Mask,
    ) -> Self {
        let mut transfers = Scratch::with_capacity(graph.blocks.len() + 4);
        transfers.push(Transfer::default());
        let (mut read, mut written, mut followed): (Mask, Mask, Mask) = Default::default();
        let mut recent = Mask::NONE;
        let index_of = |(at, step): (usize, &Step)| {
            let at = at as u32;
            let of = |target: Target, leaves: bool| {
                let (callee, is_closed) = callees.get(convention, target);
                let opaque = callee.opaque || leaves && !callees.is_trusted(target);
                Transfer { step: at, callee: Callee { opaque, ..callee }, leaves, is_closed }
            };
            let only = |callee: Callee, leaves: bool| Transfer {
                step: at,
                callee,
                leaves,
                is_closed: false,
            };
            (read, written) = (read | step.reads, written | step.writes);
            recent = (recent | step.writes).when(step.control == Control::Next);
            followed |= step.writes.when(step.condition.is_some());
            let transfer = match step.control {
                _ if step.is_unknown() => only(Callee { opaque: true, ..Callee::default() }, false),
                Control::Escape => only(Callee { opaque: true, ..Callee::default() }, false),
                Control::Call(target) => of(target, false),
                Control::TailCall(target) => of(target, true),
                // It may be a return, too.
                Control::Indirect => only(
                    Callee {
                        reads: convention.indirect.reads,
                        counts: convention.indirect.counts,
                        ..Callee::default()
                    },
                    true,
                ),
                Control::Return => only(Callee::default(), true),
                // What a callee-saved register has held since an earlier block is not meant for it.
                _ if step.is_trap => {
                    only(Callee { reads: !convention.saved | recent, ..Callee::default() }, false)
                }
                _ if !step.clobbers.is_empty() => {
                    only(Callee { clobbers: step.clobbers, ..Callee::default() }, false)
                }
                _ => return 0,
            };
            let Callee { results, clobbers, passes, borrows, .. } = transfer.callee;
            written |= results & convention.saved;
            followed |= results | clobbers | passes | borrows;
            transfers.push(transfer);
            transfers.len() as u32 - 1
        };
        let transfer_of: Scratch<u32> = code.steps.iter().enumerate().map(index_of).collect();
        let mentioned = dialect.registers.whole(read | written);
        let restored = dialect.registers.whole(written) & convention.saved;
        Analysis {
            dialect,
            convention,
            graph,
            transfer_of,
            transfers,
            mentioned,
            restored,
            followed,
            results,
        }
    }

    fn transfer(&self, index: usize) -> &Transfer {
        &self.transfers[self.transfer_of[index] as usize]
    }

    /// Goes backwards through a block, and gives the needs at its start. `before` gives those before
    /// a step, from the needs after it and the lanes that are live if it does not run.
    ///
    /// Within a run of conditional instructions it follows the condition and its opposite apart, so
    /// that two opposite writes count as a whole one.
    #[inline(always)]
    fn walk(
        &self,
        steps: &[Step],
        block: Range<usize>,
        mut needs: Needs,
        mut before: impl FnMut(usize, Needs, Mask) -> Needs,
    ) -> Needs {
        let (steps, mut end) = (&steps[..block.end], block.end);
        while end > block.start {
            end -= 1;
            let Some(condition) = steps[end].condition else {
                needs = before(end, needs, Mask::NONE);
                continue;
            };
            let is_in_run = |step: &&Step| {
                step.condition.is_some_and(|other| other >> 1 == condition >> 1) && !step.sets_flags
            };
            let run = steps[block.start..end].iter().rev().take_while(is_in_run).count();
            let mut by_truth = [needs; 2];
            for index in (end - run..end + 1).rev() {
                let truth = usize::from(steps[index].condition.unwrap_or(0) & 1);
                by_truth[truth] = before(index, by_truth[truth], by_truth[1 - truth].live);
            }
            (needs, end) = (by_truth[0].with(by_truth[1]), end - run);
        }
        needs
    }

    /// The needs between a step's own writes and the transfer of control that follows them.
    #[inline(always)]
    fn before_transfer(&self, transfer: &Transfer, step: &Step, mut after: Needs) -> Needs {
        let callee = &transfer.callee;
        // An indirect jump may also stay in the function, so its needs remain.
        if transfer.leaves {
            after.seen |= self.results;
            after.lingering = Mask::ALL;
        }
        let mut needs = Needs {
            // A value that is read after all must have survived.
            live: after.live & !callee.results | callee.borrows & self.mentioned,
            seen: after.seen & !callee.clobbers
                | callee.reads
                | callee.passes & (after.live | after.seen),
            counted: after.counted & !callee.clobbers | callee.counts,
            lingering: after.lingering & !callee.clobbers,
        };
        if transfer.leaves || matches!(step.control, Control::Call(_)) {
            needs.seen |= self.convention.reserved;
        }
        if transfer.leaves {
            needs.live |= self.restored;
            needs.seen |= self.convention.link.when(step.control != Control::Return);
        }
        if callee.opaque {
            needs.live = self.mentioned;
        }
        needs
    }

    /// `otherwise` has the lanes that are live if the step does not run.
    #[inline(always)]
    fn mark_writes(&self, step: &Step, accesses: &mut [Access], own: Needs, otherwise: Mask) {
        if !step.writes.meets(own.seen | own.counted | own.lingering | otherwise) {
            return;
        }
        let counts = self.convention.unknown.counts.when(step.reads.is_empty());
        let seen = own.seen | own.counted & counts;
        for access in accesses[step.accesses.range()].iter_mut().filter(|access| access.writes > 0)
        {
            let written = access.write_mask();
            access.is_seen = written.meets(seen);
            access.lingers = written.meets(own.lingering);
            if written.meets(otherwise) {
                access.reads = access.reads.max(access.writes);
            }
        }
    }

    /// Adds the accesses that a transfer implies, where `live` holds after it.
    fn bind(&self, transfer: &Transfer, live: Mask, accesses: &mut Vec<Access>) -> Span {
        let first = accesses.len();
        let mut bind = |lanes: Mask, reads: bool, writes: bool, kind: AccessKind| {
            accesses.extend(self.dialect.registers.runs(lanes).map(|(register, lane, count)| {
                Access {
                    lane,
                    reads: if reads { count } else { 0 },
                    writes: if writes { count } else { 0 },
                    register,
                    token: NONE,
                    kind,
                    is_seen: false,
                    lingers: false,
                }
            }));
        };
        let callee = &transfer.callee;
        if callee.opaque {
            bind(self.mentioned, true, true, AccessKind::Pinned);
            return Span::new(first, accesses.len());
        }
        bind(callee.borrows & self.mentioned, true, true, AccessKind::Pinned);
        if transfer.leaves {
            bind(self.restored, true, false, AccessKind::Restore);
        } else {
            bind(live & callee.results, false, true, AccessKind::Plain);
            bind(live & callee.clobbers & !callee.results, true, true, AccessKind::Plain);
        }
        Span::new(first, accesses.len())
    }

    /// A register that holds nothing on any path cannot be an argument.
    fn forget_garbage(&self, code: &Code, overwrites: &mut Overwrites) {
        if overwrites.is_empty() {
            return;
        }
        let graph = self.graph;
        let mut at_end: Scratch<Mask> = Scratch::filled(Mask::NONE, graph.blocks.len());
        let mut before: Scratch<Mask> = Scratch::filled(Mask::NONE, code.steps.len());
        fixpoint(0..graph.blocks.len(), &graph.successors, |block| {
            let start = Mask::ALL.when(block == 0 || graph.open[block]);
            let mut set = graph
                .predecessors
                .get(block)
                .iter()
                .fold(start, |set, &p| set | at_end[p as usize]);
            for index in graph.blocks[block].range() {
                let callee = &self.transfer(index).callee;
                before[index] = set;
                set = set & !callee.clobbers | callee.results | code.steps[index].writes;
                set |= Mask::ALL.when(callee.opaque);
            }
            std::mem::replace(&mut at_end[block], set) != set
        });
        overwrites.retain_mut(|(step, lanes)| {
            *lanes &= before[*step as usize];
            !lanes.is_empty()
        });
    }
}
