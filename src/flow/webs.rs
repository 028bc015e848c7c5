//! Finds webs: the sets of writes and reads of a register that reach one another.
//!
//! A web can move to another register as a whole, and no part of it can move alone. So each web
//! gets one name, whatever else its register holds before and after:
//!
//! ```text
//!     mov  $1, %eax        web 1
//!     jz   1f
//!     mov  $2, %eax        web 1, since the read below sees both writes
//! 1:  mov  %eax, (%rdi)    web 1
//!     mov  (%rsi), %eax    web 2
//! ```
//!
//! A union-find joins each read with the last write before it in its block. A read that has none is
//! then followed backwards through the graph, one lane at a time, to the writes that reach it. The
//! same walks give the segments in which each web is live. They step over the call of a subroutine
//! that leaves the lane alone, or what is live across its different calls would all be one web.

use super::DeadLanes;
use crate::ids::{Id, IdRange, filled, ids};
use crate::ir::Subroutine;
use crate::ir::{BlockId, Cfg, Fallback, Inst, InstId, Operand, OperandId, OperandKind, Span};
use crate::rules::registers::Registers;
use fixedbitset::FixedBitSet;
use typed_index_collections::{TiSlice, TiVec};

ids!(u32:
    /// A node of the union-find: an operand, or after those, what a lane holds on entry.
    WebId,
    SegmentId,
    OccurrenceId,
);

/// A bound on the time: how many CFG edges the backward walks may follow, on top of an allowance
/// for each instruction. Beyond it, the function falls back as `TooLarge`.
const MAX_EXTRA_WORK: usize = 20_000_000;

pub struct Webs {
    parents: TiVec<WebId, WebId>,
    /// The program points at which an operand's value is live. Each write starts a segment.
    pub segments: TiVec<SegmentId, (OperandId, Span)>,
    /// Reads whose value is live where control arrives from an unknown place.
    pub from_unknown: Vec<OperandId>,
    operand_count: usize,
}

/// A write of a lane, or a read that is the first mention of the lane in its block.
#[derive(Clone, Copy)]
struct Occurrence {
    block: BlockId,
    /// The segment that starts here.
    segment: SegmentId,
    /// The lane's occurrence before this one.
    earlier: Option<OccurrenceId>,
    is_read: bool,
}

/// The occurrences of each lane, as chains from the last to the first.
struct Occurrences {
    all: TiVec<OccurrenceId, Occurrence>,
    latest: Vec<Option<OccurrenceId>>,
}

impl Occurrences {
    fn add(&mut self, lane: u32, block: BlockId, segment: SegmentId, is_read: bool) {
        let earlier = self.latest[lane as usize].replace(self.all.next_key());
        self.all.push(Occurrence { block, segment, earlier, is_read });
    }
}

impl Webs {
    /// No web leads on from the end of a block in one of its `dead` lanes.
    pub fn new(
        registers: &Registers,
        insts: &TiSlice<InstId, Inst>,
        operands: &TiSlice<OperandId, Operand>,
        cfg: &Cfg,
        lanes: usize,
        dead: &DeadLanes,
    ) -> Result<Self, Fallback> {
        let mut webs = Webs {
            parents: (0..operands.len() + lanes).map(WebId::from).collect(),
            segments: TiVec::with_capacity(2 * operands.len()),
            from_unknown: Vec::new(),
            operand_count: operands.len(),
        };
        let leaders = Leaders::new(registers, &operands.raw, lanes);
        let occurrences = webs.join_within_blocks(insts, operands, cfg, &leaders);
        let written_by = |subroutine: &Subroutine| {
            let mut written = FixedBitSet::with_capacity(lanes);
            let code = subroutine.code.iter().flat_map(|code| code.of(insts));
            for operand in code.flat_map(Inst::all_operands).map(|id| &operands[id]) {
                let first = operand.lane as usize;
                written.insert_range(first..first + usize::from(operand.writes));
            }
            written
        };
        let written: Vec<FixedBitSet> = cfg.subroutines.iter().map(written_by).collect();
        webs.join_across_blocks(
            cfg,
            &occurrences,
            dead,
            &written,
            MAX_EXTRA_WORK + 20 * insts.len(),
        )?;
        Ok(webs)
    }

    /// All ids of webs are below this.
    pub fn bound(&self) -> usize {
        self.parents.len()
    }

    pub fn of_operand(&mut self, operand: OperandId) -> WebId {
        self.root(node(operand))
    }

    /// The web of what `lane` holds as the function is entered.
    pub fn on_entry(&mut self, lane: u32) -> WebId {
        self.root(self.entry_node(lane))
    }

    fn entry_node(&self, lane: u32) -> WebId {
        WebId::from(self.operand_count + lane as usize)
    }

    fn root(&mut self, mut node: WebId) -> WebId {
        let parents = self.parents.as_mut_slice();
        while parents[node] != node {
            parents[node] = parents[parents[node]];
            node = parents[node];
        }
        node
    }

    fn join(&mut self, a: WebId, b: WebId) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b)] = a.min(b);
    }

    fn start_segment(&mut self, operand: OperandId, start: u32, end: u32) -> SegmentId {
        self.segments.push_and_get_key((operand, Span { start, end }))
    }

    /// Makes a segment reach to `end`, and gives its node.
    fn extend_segment(&mut self, segment: SegmentId, end: u32) -> WebId {
        let (operand, span) = &mut self.segments[segment];
        span.end = span.end.max(end);
        node(*operand)
    }

    fn join_within_blocks(
        &mut self,
        insts: &TiSlice<InstId, Inst>,
        operands: &TiSlice<OperandId, Operand>,
        cfg: &Cfg,
        leaders: &Leaders,
    ) -> Occurrences {
        let all = TiVec::with_capacity(operands.len() + 8);
        let mut occurrences = Occurrences { all, latest: vec![None; leaders.of_lane.len()] };
        for (block_id, block) in cfg.blocks.iter_enumerated() {
            let (block_start, first_of_block) =
                (block.insts.start.read_point(), occurrences.all.next_key());
            for (inst_id, inst) in block.insts.zip(insts) {
                let mut visit = |group: IdRange<OperandId>| {
                    for (id, operand) in group.zip(operands) {
                        for lane in leaders.among(operand.lane, operand.reads) {
                            let latest = occurrences.latest[lane as usize];
                            if let Some(latest) = latest.filter(|&latest| latest >= first_of_block)
                            {
                                let before = self.extend_segment(
                                    occurrences.all[latest].segment,
                                    inst_id.write_point(),
                                );
                                self.join(before, node(id));
                            } else {
                                let segment =
                                    self.start_segment(id, block_start, inst_id.write_point());
                                occurrences.add(lane, block_id, segment, true);
                            }
                            if operand.kind == OperandKind::Restore {
                                self.join(self.entry_node(lane), node(id));
                            }
                        }
                    }
                    for (id, operand) in group.zip(operands) {
                        if operand.writes > 0 {
                            let segment = self.start_segment(
                                id,
                                inst_id.write_point(),
                                inst_id.write_point() + 1,
                            );
                            for lane in leaders.among(operand.lane, operand.writes) {
                                occurrences.add(lane, block_id, segment, false);
                            }
                        }
                    }
                };
                // What the convention implies happens after the instruction's own work.
                for group in [inst.operands, inst.abi_operands] {
                    if !group.is_empty() {
                        visit(group);
                    }
                }
                if inst.is_idiom {
                    let spelled =
                        inst.operands.zip(operands).filter(|(_, operand)| operand.token.is_some());
                    spelled.for_each(|(id, _)| self.join(node(inst.operands.start), node(id)));
                }
            }
        }
        occurrences
    }

    /// `written` has the lanes that each subroutine writes.
    fn join_across_blocks(
        &mut self,
        cfg: &Cfg,
        occurrences: &Occurrences,
        dead: &DeadLanes,
        written: &[FixedBitSet],
        mut budget: usize,
    ) -> Result<(), Fallback> {
        // For each block, the segment that is live at its end. An entry is tagged with its lane, so
        // the table need not be cleared between lanes.
        let mut live_out: TiVec<BlockId, Option<(u32, SegmentId)>> = filled(None, cfg.blocks.len());
        // Blocks into which the lane is live, each with a read that makes it so.
        let mut live_in: Vec<(BlockId, OperandId)> = Vec::with_capacity(cfg.blocks.len());
        for (lane, &latest) in (0..).zip(&occurrences.latest) {
            for id in std::iter::successors(latest, |&id| occurrences.all[id].earlier) {
                let Occurrence { block, segment, is_read, .. } = occurrences.all[id];
                if live_out[block].is_none_or(|(other, _)| other != lane) {
                    live_out[block] = Some((lane, segment));
                }
                if is_read {
                    live_in.push((block, self.segments[segment].0));
                }
            }
            while let Some((block, read)) = live_in.pop() {
                if block.is_first() {
                    self.join(self.entry_node(lane), node(read));
                }
                if cfg.blocks[block].has_unknown_predecessor {
                    self.from_unknown.push(read);
                }
                let predecessors = &cfg.predecessors[block];
                budget = budget.checked_sub(predecessors.len()).ok_or(Fallback::TooLarge)?;
                for &before in predecessors {
                    let before = match cfg.subroutine_left_by(before) {
                        Some(at) if !written[at][lane as usize] => BlockId::from(block.index() - 1),
                        _ => before,
                    };
                    if dead.get(before).is_some_and(|dead| dead.has(lane)) {
                        continue;
                    }
                    let insts = cfg.blocks[before].insts;
                    match live_out[before] {
                        Some((other, segment)) if other == lane => {
                            let reaching = self.extend_segment(segment, insts.end.read_point());
                            self.join(reaching, node(read));
                        }
                        _ => {
                            live_out[before] = Some((lane, self.live_through(read, insts)));
                            live_in.push((before, read));
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// The segment for a block that the value of `read` is live through. The backward walk mostly
    /// comes from the next block in the text, and then extends that block's segment instead.
    fn live_through(&mut self, read: OperandId, block: IdRange<InstId>) -> SegmentId {
        let (start, end) = (block.start.read_point(), block.end.read_point());
        match self.segments.last_key_value_mut() {
            Some((segment, (last, span))) if (*last, span.start) == (read, end) => {
                span.start = start;
                segment
            }
            _ => self.start_segment(read, start, end),
        }
    }
}

fn node(operand: OperandId) -> WebId {
    WebId::from(operand.index())
}

/// Lanes that the function always writes together have the same webs, so only the first of them is
/// followed: their leader. Code that never writes `al` alone then treats `rax` as one lane.
struct Leaders {
    of_lane: Vec<u32>,
}

impl Leaders {
    fn new(registers: &Registers, operands: &[Operand], lanes: usize) -> Self {
        let mut is_leader = registers.first_lanes().to_vec();
        is_leader.resize(lanes + 1, true);
        for operand in operands.iter().filter(|operand| operand.writes > 0) {
            is_leader[operand.lane as usize] = true;
            is_leader[operand.lane as usize + usize::from(operand.writes)] = true;
        }
        let mut leader = 0;
        let of_lane = (0..lanes as u32).zip(is_leader).map(|(lane, is_leader)| {
            leader = if is_leader { lane } else { leader };
            leader
        });
        Leaders { of_lane: of_lane.collect() }
    }

    /// The leaders of `count` lanes from `first` on, from the last to the first.
    fn among(&self, first: u32, count: u8) -> impl Iterator<Item = u32> {
        let mut end = first + u32::from(count);
        std::iter::from_fn(move || {
            end = (end > first).then(|| self.of_lane[end as usize - 1])?;
            Some(end)
        })
    }
}
