//! The steps of a function, laid out so that they can be followed backwards.

use crate::ids::{IdRange, filled, ids};
use crate::ir::{BlockId, Cfg, Function, Inst, InstId};
use crate::lists::Lists;
use typed_index_collections::TiVec;

ids!(u32: StepId, StretchId);

#[derive(Clone, Copy)]
pub struct Step {
    pub inst: InstId,
    /// It is what other code does once the instruction has handed it the registers. If not, it is
    /// the instruction's own work.
    pub is_transfer: bool,
    pub stretch: StretchId,
}

/// Steps that always run one after the other.
pub struct Stretch {
    pub steps: IdRange<StepId>,
    pub is_entry: bool,
    pub has_unknown_predecessor: bool,
    /// It starts this block.
    pub starts: Option<BlockId>,
    /// It is the exit of the subroutine with this index.
    pub leaves: Option<usize>,
}

pub struct Trail {
    pub steps: TiVec<StepId, Step>,
    pub stretches: TiVec<StretchId, Stretch>,
    pub predecessors: Lists<StretchId, StretchId>,
    /// The first and the last stretch of each block.
    pub ends: TiVec<BlockId, [StretchId; 2]>,
}

impl Trail {
    /// Instructions under one condition and its opposite become the two ways of a branch, so that no
    /// step is conditional.
    pub fn new(function: &Function, cfg: &Cfg, transfers: impl Fn(InstId) -> bool) -> Self {
        let (mut steps, mut stretches) = (TiVec::new(), TiVec::new());
        let mut add = |insts: &mut dyn Iterator<Item = InstId>| -> StretchId {
            let (start, stretch) = (steps.next_key(), stretches.next_key());
            for inst in insts {
                steps.push(Step { inst, is_transfer: false, stretch });
                steps.extend(transfers(inst).then_some(Step { inst, is_transfer: true, stretch }));
            }
            let steps = IdRange::new(start, steps.next_key());
            stretches.push_and_get_key(Stretch {
                steps,
                is_entry: false,
                has_unknown_predecessor: false,
                starts: None,
                leaves: None,
            })
        };
        let mut edges: Vec<(StretchId, StretchId)> = Vec::new();
        let mut ends: TiVec<BlockId, [StretchId; 2]> =
            filled([StretchId::from(0); 2], cfg.blocks.len());
        for (block, ends) in cfg.blocks.iter().zip(&mut ends) {
            let insts: Vec<(InstId, &Inst)> = block.insts.zip(&function.insts).collect();
            *ends = [add(&mut std::iter::empty()); 2];
            for group in insts.chunk_by(|earlier, later| is_under_one_test(earlier.1, later.1)) {
                let mut way = |truth: Option<u8>| {
                    let taken =
                        group.iter().filter(|(_, inst)| inst.condition.map(|own| own & 1) == truth);
                    let way = add(&mut taken.map(|&(id, _)| id));
                    edges.push((way, ends[1]));
                    way
                };
                ends[1] = if group[0].1.condition.is_none() {
                    way(None)
                } else {
                    let ways = [way(Some(0)), way(Some(1))];
                    let join = add(&mut std::iter::empty());
                    edges.extend(ways.map(|way| (join, way)));
                    join
                };
            }
        }
        for ((id, block), &[first, _]) in cfg.blocks.iter_enumerated().zip(&ends) {
            edges.extend(cfg.predecessors[id].iter().map(|&from| (first, ends[from][1])));
            stretches[first].is_entry = id == BlockId::from(0);
            stretches[first].has_unknown_predecessor = block.has_unknown_predecessor;
            stretches[first].starts = Some(id);
            stretches[first].leaves = cfg.subroutine_left_by(id);
        }
        let predecessors = Lists::new(stretches.len(), edges.into_iter());
        Trail { predecessors, steps, stretches, ends }
    }
}

/// Whether neither is conditional, or the outcome of one test decides which of them run.
fn is_under_one_test(earlier: &Inst, later: &Inst) -> bool {
    let [before, after] =
        [earlier, later].map(|inst| inst.condition.map(|condition| condition >> 1));
    let sets_flags = earlier.form.opcode.as_ref().is_some_and(|opcode| opcode.sets_flags);
    before == after && (before.is_none() || !sets_flags)
}
