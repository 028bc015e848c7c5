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
    /// Reads whose value is what its register holds as the function is entered.
    pub from_entry: Vec<OperandId>,
    operand_count: usize,
}

/// What one block does with one lane.
#[derive(Clone, Copy)]
struct Occurrence {
    block: BlockId,
    /// The read that is its first mention of the lane, if that is no write.
    first_read: Option<OperandId>,
    /// The segment that starts at its last write, or else at the start of the block.
    segment: SegmentId,
    /// The lane's occurrence before this one.
    earlier: Option<OccurrenceId>,
}

/// The occurrences of each lane, as chains from the last to the first.
struct Occurrences {
    all: TiVec<OccurrenceId, Occurrence>,
    latest: Vec<Option<OccurrenceId>>,
    /// The block that is being read, and its first occurrence.
    current: (BlockId, OccurrenceId),
}

impl Occurrences {
    fn in_block(&mut self, lane: u32) -> Option<&mut Occurrence> {
        let latest = self.latest[lane as usize].filter(|&latest| latest >= self.current.1)?;
        Some(&mut self.all[latest])
    }

    fn add(&mut self, lane: u32, segment: SegmentId, first_read: Option<OperandId>) {
        let earlier = self.latest[lane as usize].replace(self.all.next_key());
        self.all.push(Occurrence { block: self.current.0, first_read, segment, earlier });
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
            from_entry: Vec::with_capacity(32),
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

    /// Joins `read` with what `lane` holds as the function is entered.
    fn join_entry(&mut self, lane: u32, read: OperandId) {
        self.join(self.entry_node(lane), node(read));
        self.from_entry.push(read);
    }

    fn root(&mut self, mut node: WebId) -> WebId {
        let parents = self.parents.as_mut_slice();
        while parents[node] != node {
            parents[node] = parents[parents[node]];
            node = parents[node];
        }
        node
    }

    #[inline(always)]
    fn join(&mut self, a: WebId, b: WebId) {
        if a == b {
            return;
        }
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
        let mut occurrences = Occurrences {
            all: TiVec::with_capacity(operands.len() + 8),
            latest: vec![None; leaders.of_lane.len()],
            current: (0.into(), 0.into()),
        };
        for (block_id, block) in cfg.blocks.iter_enumerated() {
            occurrences.current = (block_id, occurrences.all.next_key());
            for (inst_id, inst) in block.insts.zip(insts) {
                let points = (block.insts.start.read_point(), inst_id.write_point());
                self.join_group(inst.operands, operands, points, leaders, &mut occurrences);
                // What the convention implies happens after the instruction's own work.
                if !inst.abi_operands.is_empty() {
                    self.join_group(inst.abi_operands, operands, points, leaders, &mut occurrences);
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

    /// Follows the reads of `group`, and then its writes. Their instruction writes at `point`.
    #[inline(always)]
    fn join_group(
        &mut self,
        group: IdRange<OperandId>,
        operands: &TiSlice<OperandId, Operand>,
        (block_start, point): (u32, u32),
        leaders: &Leaders,
        occurrences: &mut Occurrences,
    ) {
        for (id, operand) in group.zip(operands) {
            for (count, lane) in leaders.among(operand.lane, operand.reads).enumerate() {
                match occurrences.in_block(lane).map(|it| self.extend_segment(it.segment, point)) {
                    // Nothing has been joined with this read yet, so no root need be found.
                    Some(before) if count == 0 => self.parents[node(id)] = before,
                    Some(before) => self.join(before, node(id)),
                    None => {
                        occurrences.add(lane, self.start_segment(id, block_start, point), Some(id))
                    }
                }
                if operand.kind == OperandKind::Restore {
                    self.join_entry(lane, id);
                }
            }
        }
        for (id, operand) in group.zip(operands).filter(|(_, operand)| operand.writes > 0) {
            let segment = self.start_segment(id, point, point + 1);
            for lane in leaders.among(operand.lane, operand.writes) {
                match occurrences.in_block(lane) {
                    Some(occurrence) => occurrence.segment = segment,
                    None => occurrences.add(lane, segment, None),
                }
            }
        }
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
                let Occurrence { block, first_read, segment, .. } = occurrences.all[id];
                live_out[block] = Some((lane, segment));
                if let Some(read) = first_read {
                    live_in.push((block, read));
                }
            }
            while let Some((block, read)) = live_in.pop() {
                if block.is_first() {
                    self.join_entry(lane, read);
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
