//! Joins the writes and reads of each lane that reach one another.
//!
//! The nodes are the accesses, followed by one node per lane for what it holds on entry. A step
//! reads at position `2 * step` and writes at `2 * step + 1`.

use super::{Graph, Lists};
use crate::effects::{Access, AccessKind, Code};
use crate::rules::Dialect;
use crate::syntax::{NONE, Span};

/// The most (lane, block) pairs that are visited beyond a linear share.
const MAX_EXTRA_WORK: usize = 20_000_000;

pub struct Webs {
    parents: Vec<u32>,
    /// Where each node is live; the ends are exclusive.
    pub segments: Vec<(u32, Span)>,
    /// Nodes that are live where control arrives from an unknown place.
    pub exposed: Vec<u32>,
    pub first_entry: u32,
}

#[derive(Clone, Copy, Default)]
struct Mention {
    block: u32,
    node: u32,
    position: u32,
    /// Indexes `Webs::segments`: the one that ends here.
    segment: u32,
}

impl Webs {
    /// `None` if the function is too large.
    pub fn new(dialect: &Dialect, code: &Code, graph: &Graph, lanes: usize) -> Option<Self> {
        let mut webs = Webs {
            parents: (0..(code.accesses.len() + lanes) as u32).collect(),
            segments: Vec::with_capacity(code.accesses.len() * 2),
            exposed: Vec::new(),
            first_entry: code.accesses.len() as u32,
        };
        let (inputs, outputs) = webs.within_blocks(dialect, code, graph, lanes);
        webs.across_blocks(
            graph,
            lanes,
            &inputs,
            &outputs,
            MAX_EXTRA_WORK + 20 * code.steps.len(),
        )?;
        Some(webs)
    }

    #[inline(always)]
    pub fn root(&mut self, mut node: u32) -> u32 {
        while self.parents[node as usize] != node {
            let above = self.parents[self.parents[node as usize] as usize];
            self.parents[node as usize] = above;
            node = above;
        }
        node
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

    /// Gives, by lane, the reads that come first in their block and the mentions that come last.
    fn within_blocks(
        &mut self,
        dialect: &Dialect,
        code: &Code,
        graph: &Graph,
        lanes: usize,
    ) -> (Lists<Mention>, Lists<Mention>) {
        let leaders = Leaders::new(dialect, code);
        let mut latest = vec![Mention { block: NONE, ..Mention::default() }; lanes];
        let mut inputs: Vec<(u32, Mention)> = Vec::with_capacity(code.steps.len());
        let mut outputs: Vec<(u32, Mention)> = Vec::with_capacity(code.accesses.len() + lanes);
        for (block, steps) in (0..).zip(&graph.blocks) {
            for (index, step) in (steps.start..).zip(&code.steps[steps.range()]) {
                // What the convention implies happens after the instruction's own work.
                let bound = Some(step.bound).filter(|bound| bound.start < bound.end);
                for group in [step.accesses].into_iter().chain(bound) {
                    let accesses = (group.start..).zip(&code.accesses[group.range()]);
                    for (node, access) in accesses.clone().filter(|(_, access)| access.reads > 0) {
                        let position = 2 * index;
                        leaders.each(access, access.reads, |lane| {
                            let before = latest[lane as usize];
                            let mut now = Mention { block, node, position, ..before };
                            if before.block == block {
                                self.join(before.node, node);
                                let end = &mut self.segments[before.segment as usize].1.end;
                                *end = (*end).max(position + 1);
                            } else {
                                now.segment = self.live(node, 2 * steps.start, position + 1);
                                inputs.push((lane, now));
                                outputs.extend((before.block != NONE).then_some((lane, before)));
                            }
                            if access.kind == AccessKind::Restore {
                                self.join(self.first_entry + lane, node);
                            }
                            latest[lane as usize] = now;
                        });
                    }
                    for (node, access) in accesses.filter(|(_, access)| access.writes > 0) {
                        let position = 2 * index + 1;
                        let segment = self.live(node, position, position + 1);
                        leaders.each(access, access.writes, |lane| {
                            let now = Mention { block, node, position, segment };
                            let before = std::mem::replace(&mut latest[lane as usize], now);
                            if before.block != block && before.block != NONE {
                                outputs.push((lane, before));
                            }
                        });
                    }
                }
                if step.is_idiom {
                    let own =
                        step.accesses.range().filter(|&node| code.accesses[node].token != NONE);
                    own.for_each(|node| self.join(step.accesses.start, node as u32));
                }
            }
        }
        outputs.extend((0..).zip(latest).filter(|(_, mention)| mention.block != NONE));
        (Lists::new(lanes, inputs.iter().copied()), Lists::new(lanes, outputs.iter().copied()))
    }

    fn across_blocks(
        &mut self,
        graph: &Graph,
        lanes: usize,
        inputs: &Lists<Mention>,
        outputs: &Lists<Mention>,
        mut budget: usize,
    ) -> Option<()> {
        // For each block, stamped with the lane: the node that is live as it ends.
        let mut leaving: Vec<(u32, Mention, bool)> =
            vec![(NONE, Mention::default(), false); graph.blocks.len()];
        let mut entering: Vec<(u32, u32)> = Vec::new();
        for lane in (0..lanes as u32).filter(|&lane| !inputs.get(lane as usize).is_empty()) {
            for &mention in outputs.get(lane as usize) {
                leaving[mention.block as usize] = (lane, mention, false);
            }
            entering
                .extend(inputs.get(lane as usize).iter().map(|input| (input.block, input.node)));
            while let Some((block, node)) = entering.pop() {
                if block == 0 {
                    self.join(self.first_entry + lane, node);
                }
                if graph.open[block as usize] {
                    self.exposed.push(node);
                }
                for &before in graph.predecessors.get(block as usize) {
                    budget = budget.checked_sub(1)?;
                    let steps = graph.blocks[before as usize];
                    let (stamp, last, is_live_out) = &mut leaving[before as usize];
                    if *stamp == lane {
                        self.join(last.node, node);
                        if !std::mem::replace(is_live_out, true) {
                            self.live(node, last.position, 2 * steps.end);
                        }
                    } else {
                        (*stamp, *last, *is_live_out) = (lane, Mention { node, ..*last }, true);
                        self.live(node, 2 * steps.start, 2 * steps.end);
                        entering.push((before, node));
                    }
                }
            }
        }
        Some(())
    }
}

/// Lanes that are always written together need only one of them followed: their leader.
struct Leaders {
    is_leader: Vec<bool>,
}

impl Leaders {
    fn new(dialect: &Dialect, code: &Code) -> Self {
        let registers = &dialect.registers;
        let mut is_leader = registers.first_lanes().to_vec();
        let machine_lanes = registers.lane_count();
        for access in code.accesses.iter().filter(|a| a.writes > 0 && a.lane < machine_lanes) {
            is_leader[access.lane as usize] = true;
            if let Some(next) = is_leader.get_mut(access.lane as usize + usize::from(access.writes))
            {
                *next = true;
            }
        }
        Leaders { is_leader }
    }

    #[inline(always)]
    fn each(&self, access: &Access, count: u8, mut visit: impl FnMut(u32)) {
        let is_leader = |lane: u32| self.is_leader.get(lane as usize) != Some(&false);
        let mut lane = access.lane + u32::from(count);
        while lane > access.lane {
            lane -= 1;
            while !is_leader(lane) {
                lane -= 1;
            }
            visit(lane);
        }
    }
}
