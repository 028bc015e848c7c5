//! Joins the writes and reads of each lane that reach one another.
//!
//! The nodes are the accesses, followed by one node per lane for what it holds on entry. A step
//! reads at position `2 * step` and writes at `2 * step + 1`.

use super::Graph;
use crate::effects::{Access, AccessKind, Code};
use crate::rules::Dialect;
use crate::scratch::{self, Scratch};
use crate::syntax::{NONE, Span};
use std::hint::select_unpredictable;

scratch::items!(Arrival);

/// The most (lane, block) pairs that are visited beyond a linear share.
const MAX_EXTRA_WORK: usize = 20_000_000;

pub struct Webs {
    parents: Scratch<u32>,
    /// Where each node is live; the ends are exclusive. Each write starts one.
    pub segments: Scratch<(u32, Span)>,
    /// Nodes that are live where control arrives from an unknown place.
    pub exposed: Vec<u32>,
    pub first_entry: u32,
}

/// A write of a lane, or a read that is the first mention of the lane in its block.
#[derive(Clone, Copy, Default)]
struct Arrival {
    block: u32,
    /// Indexes `Webs::segments`: the one that starts here.
    segment: u32,
    /// The lane's arrival before this one.
    earlier: u32,
    is_input: bool,
}

/// The first of `all` is a blank, at which each lane's chain ends.
struct Arrivals {
    all: Scratch<Arrival>,
    latest: Scratch<u32>,
}

impl Arrivals {
    #[inline(always)]
    fn add(&mut self, lane: u32, block: u32, segment: u32, is_input: bool) {
        let earlier = std::mem::replace(&mut self.latest[lane as usize], self.all.len() as u32);
        self.all.push(Arrival { block, segment, earlier, is_input });
    }
}

impl Webs {
    /// `None` if the function is too large.
    pub fn new(dialect: &Dialect, code: &Code, graph: &Graph, lanes: usize) -> Option<Self> {
        let mut webs = Webs {
            parents: (0..(code.accesses.len() + lanes) as u32).collect(),
            segments: Scratch::with_capacity(code.accesses.len() * 2),
            exposed: Vec::new(),
            first_entry: code.accesses.len() as u32,
        };
        let arrivals = webs.within_blocks(dialect, code, graph, lanes);
        webs.across_blocks(graph, &arrivals, MAX_EXTRA_WORK + 20 * code.steps.len())?;
        Some(webs)
    }

    #[inline(always)]
    pub fn root(&mut self, mut node: u32) -> u32 {
        // Nearly all are within two steps of it, so the loop's end can be predicted.
        loop {
            let above = self.parents[self.parents[node as usize] as usize];
            self.parents[node as usize] = above;
            if self.parents[above as usize] == above {
                return above;
            }
            node = above;
        }
    }

    #[inline(always)]
    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }

    #[inline(always)]
    fn live(&mut self, node: u32, start: u32, end: u32) -> u32 {
        self.segments.push((node, Span { start, end }));
        self.segments.len() as u32 - 1
    }

    /// Makes a segment reach to `end`, and gives its node.
    #[inline(always)]
    fn prolong(&mut self, segment: u32, end: u32) -> u32 {
        let (node, span) = &mut self.segments[segment as usize];
        span.end = span.end.max(end);
        *node
    }

    #[inline(never)]
    fn within_blocks(
        &mut self,
        dialect: &Dialect,
        code: &Code,
        graph: &Graph,
        lanes: usize,
    ) -> Arrivals {
        let leaders = Leaders::new(dialect, code);
        let all = Scratch::with_capacity(code.accesses.len() + 8);
        let mut arrivals = Arrivals { all, latest: Scratch::filled(0, lanes) };
        arrivals.all.push(Arrival::default());
        for (block, steps) in (0..).zip(&graph.blocks) {
            let first_of_block = arrivals.all.len() as u32;
            for (index, step) in (steps.start..).zip(&code.steps[steps.range()]) {
                // What the convention implies happens after the instruction's own work.
                let (mut group, mut next) = (step.accesses, step.bound);
                loop {
                    let accesses = (group.start..).zip(&code.accesses[group.range()]);
                    for (node, access) in accesses.clone() {
                        let mut is_alone = true;
                        leaders.each(access, access.reads, |lane| {
                            let latest = arrivals.latest[lane as usize];
                            if latest < first_of_block {
                                let segment = self.live(node, 2 * steps.start, 2 * index + 1);
                                arrivals.add(lane, block, segment, true);
                            } else {
                                let segment = arrivals.all[latest as usize].segment;
                                let before = self.prolong(segment, 2 * index + 1);
                                match is_alone {
                                    true => {
                                        self.parents[node as usize] = self.parents[before as usize]
                                    }
                                    false => self.join(before, node),
                                }
                            }
                            if access.kind == AccessKind::Restore {
                                self.join(self.first_entry + lane, node);
                            }
                            is_alone = false;
                        });
                    }
                    for (node, access) in accesses.filter(|(_, access)| access.writes > 0) {
                        let segment = self.live(node, 2 * index + 1, 2 * index + 2);
                        let add = |lane: u32| arrivals.add(lane, block, segment, false);
                        leaders.each(access, access.writes, add);
                    }
                    if next.start == next.end {
                        break;
                    }
                    group = std::mem::take(&mut next);
                }
                if step.is_idiom {
                    let own =
                        step.accesses.range().filter(|&node| code.accesses[node].token != NONE);
                    own.for_each(|node| self.join(step.accesses.start, node as u32));
                }
            }
        }
        arrivals
    }

    #[inline(never)]
    fn across_blocks(
        &mut self,
        graph: &Graph,
        arrivals: &Arrivals,
        mut budget: usize,
    ) -> Option<()> {
        // For each block, stamped with the lane: the segment that is live as it ends.
        let mut leaving: Scratch<(u32, u32)> = Scratch::filled((NONE, 0), graph.blocks.len());
        let mut entering: Scratch<(u32, u32)> = Scratch::with_capacity(graph.blocks.len() + 1);
        for (lane, &(mut at)) in (0..).zip(&arrivals.latest) {
            while at != 0 {
                let Arrival { block, segment, earlier, is_input } = arrivals.all[at as usize];
                let last = &mut leaving[block as usize];
                *last = select_unpredictable(last.0 == lane, *last, (lane, segment));
                entering.push_if(is_input, (block, self.segments[segment as usize].0));
                at = earlier;
            }
            while let Some((block, node)) = entering.pop() {
                if block == 0 {
                    self.join(self.first_entry + lane, node);
                }
                if graph.open[block as usize] {
                    self.exposed.push(node);
                }
                let predecessors = graph.predecessors.get(block as usize);
                budget = budget.checked_sub(predecessors.len())?;
                for &before in predecessors {
                    let (steps, last) =
                        (graph.blocks[before as usize], &mut leaving[before as usize]);
                    if last.0 == lane {
                        let other = self.prolong(last.1, 2 * steps.end);
                        self.join(other, node);
                    } else {
                        *last = (lane, self.live_through(node, steps));
                        entering.push((before, node));
                    }
                }
            }
        }
        Some(())
    }

    /// Most blocks are reached from the one after them, whose segment then grows.
    #[inline(always)]
    fn live_through(&mut self, node: u32, steps: Span) -> u32 {
        match self.segments.last_mut() {
            Some((last, span)) if (*last, span.start) == (node, 2 * steps.end) => {
                span.start = 2 * steps.start;
                self.segments.len() as u32 - 1
            }
            _ => self.live(node, 2 * steps.start, 2 * steps.end),
        }
    }
}

/// Lanes that are always written together need only one of them followed: their leader.
struct Leaders {
    /// Lanes past its end lead themselves.
    of_lane: Scratch<u32>,
}

impl Leaders {
    fn new(dialect: &Dialect, code: &Code) -> Self {
        if !dialect.registers.has_parts() {
            return Leaders { of_lane: Scratch::default() };
        }
        let mut of_lane: Scratch<u32> =
            dialect.registers.first_lanes().iter().map(|&is_first| is_first.into()).collect();
        for access in &code.accesses {
            for lane in [access.lane, access.lane + u32::from(access.writes)] {
                let is_leader = of_lane.get_mut(lane as usize);
                is_leader.into_iter().for_each(|is| *is |= u32::from(access.writes > 0));
            }
        }
        let mut leader = 0;
        for (lane, entry) in (0..).zip(&mut of_lane) {
            leader = leader.max(lane * *entry);
            *entry = leader;
        }
        Leaders { of_lane }
    }

    #[inline(always)]
    fn each(&self, access: &Access, count: u8, mut visit: impl FnMut(u32)) {
        let mut lane = access.lane + u32::from(count);
        while lane > access.lane {
            lane = self.of_lane.get(lane as usize - 1).copied().unwrap_or(lane - 1);
            visit(lane);
        }
    }
}
