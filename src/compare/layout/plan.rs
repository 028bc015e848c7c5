//! Matches the runs of two functions, and puts those of the right one in the order of the left.
//!
//! Runs whose content occurs once on each side match first. Each match then proposes its
//! successors and predecessors, and the proposal with the most alike content is taken next. A run
//! without a match stays behind the one that it followed.

use super::outline::{Node, Outline};
use super::schedule;
use crate::compare::align;
use crate::ids::{Id, filled};
use crate::lists::Lists;
use crate::reorder::{Placement, Plan, RunId};
use rustc_hash::FxHashMap;
use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use typed_index_collections::TiVec;

/// Neighbours match if this percentage of their content is alike, and other runs at the second.
const NEIGHBOURS: usize = 20;
const STRANGERS: usize = 55;
/// No step tries more pairs than this, which keeps the time linear.
const MAX_PREDECESSOR_PAIRS: usize = 64;
const MAX_STRANGER_PAIRS: usize = 10_000;
/// Content that occurs once is surest with at least so many features.
const TELLING: usize = 6;

type Nodes = TiVec<RunId, Node>;

/// How much a plan moves.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub struct Moved {
    pub blocks: usize,
    pub instructions: usize,
    /// How many hints differ, on the two sides together.
    pub hints: usize,
}

struct Matcher<'o> {
    outlines: [&'o Nodes; 2],
    predecessors: [Lists<RunId, RunId>; 2],
    /// For each side, the counterpart of each run.
    matches: [TiVec<RunId, Option<RunId>>; 2],
    /// The best first, and of equals the earliest.
    proposals: BinaryHeap<(usize, Reverse<[RunId; 2]>)>,
}

pub fn as_it_lies(outline: &Outline, moves_blocks: bool) -> Plan {
    let stay = |(run, node): (RunId, &Node)| Placement {
        run,
        is_inverted: false,
        mnemonic: None,
        has_jump: node.has_jump,
        schedule: Vec::new(),
    };
    Plan {
        placements: outline.nodes.iter_enumerated().map(stay).collect(),
        moves_blocks,
        slots: Vec::new(),
    }
}

/// The plan for `new`, and how much that moves.
pub fn toward(old: &Outline, new: &Outline) -> (Plan, Moved) {
    let counterparts = Matcher::counterparts([&old.nodes, &new.nodes]);
    let placements = place(&old.nodes, &new.nodes, &counterparts);
    let blocks = align::displaced(placements.iter().map(|placement| placement.run.index()));
    let mut moved = Moved {
        blocks: if old.can_move_runs && new.can_move_runs { blocks } else { 0 },
        instructions: 0,
        hints: align::changed_lines(&align::hunks(&old.hints, &new.hints)),
    };
    let mut plan = if moved.blocks > 0 {
        Plan { placements, moves_blocks: true, slots: Vec::new() }
    } else {
        as_it_lies(new, false)
    };
    for Placement { run, schedule, .. } in &mut plan.placements {
        if let Some(model) = counterparts[*run] {
            *schedule = schedule::toward(&old.nodes[model].items, &new.nodes[*run].items);
            moved.instructions += align::displaced(schedule.iter().copied());
        }
    }
    (plan, moved)
}

/// For each run on the right, the run on the left at whose place it is shown.
fn anchors(new: &Nodes, counterparts: &TiVec<RunId, Option<RunId>>) -> TiVec<RunId, RunId> {
    // Of the runs that must keep their order, as many as can go by their counterparts.
    let ordered = new.iter_enumerated().filter(|(_, node)| node.is_ordered);
    let ordered: Vec<u64> =
        ordered.filter_map(|(run, _)| Some(counterparts[run]?.index() as u64)).collect();
    let mut sorted = ordered.clone();
    sorted.sort_unstable();
    let hunks = align::hunks(&ordered, &sorted);
    let kept =
        align::common(&hunks, ordered.len()).map(|(at, _)| RunId::from(ordered[at] as usize));
    let (mut kept, [mut anchor, mut last_ordered]) = (kept.peekable(), [RunId::from(0); 2]);
    let place = |(node, &own): (&Node, &Option<RunId>)| {
        anchor = own.unwrap_or(anchor);
        if node.is_ordered {
            if kept.next_if(|&next| Some(next) == own).is_none() {
                anchor = anchor.min(kept.peek().copied().unwrap_or(anchor)).max(last_ordered);
            }
            last_ordered = anchor;
        }
        anchor
    };
    let mut anchors: TiVec<RunId, RunId> = new.iter().zip(counterparts).map(place).collect();
    // Runs without a match that only a jump leads to stay before the run that they fall into.
    let falls = |run: RunId| !new[run].has_jump && new[run].next == Some(run.plus(1));
    let is_free = |&&run: &&RunId| counterparts[run].is_none() && !new[run].is_ordered;
    for chain in new.keys().collect::<Vec<_>>().chunk_by(|&run, _| falls(run)) {
        if let (free, &[first, ..]) = chain.split_at(chain.iter().take_while(is_free).count()) {
            free.iter().for_each(|&run| anchors[run] = anchors[first]);
        }
    }
    anchors
}

/// The runs of `new` in the order of their counterparts, each ending as its counterpart does.
fn place(old: &Nodes, new: &Nodes, counterparts: &TiVec<RunId, Option<RunId>>) -> Vec<Placement> {
    let mut order: Vec<(RunId, RunId)> =
        anchors(new, counterparts).into_iter().zip(new.keys()).collect();
    order.sort_unstable_by_key(|&(anchor, run)| (new[run].stays_last, anchor, run));
    let place = |(position, &(_, run)): (usize, &(RunId, RunId))| {
        let (node, model) = (&new[run], counterparts[run].map(|run| &old[run]));
        // How many of the two ways lead where the left one's do.
        let agreement = |ways: [Option<RunId>; 2]| {
            let wanted =
                model.filter(|model| model.branch.is_some()).map(|model| [model.taken, model.next]);
            let ways = ways.into_iter().zip(wanted.into_iter().flatten());
            ways.filter(|&(way, wanted)| {
                wanted.is_some() && way.and_then(|way| counterparts[way]) == wanted
            })
            .count()
        };
        let following = order.get(position + 1).map(|&(_, run)| run);
        let is_inverted =
            match agreement([node.next, node.taken]).cmp(&agreement([node.taken, node.next])) {
                Ordering::Equal => {
                    following.is_some() && node.taken == following && node.next != following
                }
                better => better == Ordering::Greater,
            };
        Placement {
            run,
            is_inverted,
            mnemonic: model.and_then(|model| model.branch.clone()),
            has_jump: model.is_some_and(|model| model.has_jump),
            schedule: Vec::new(),
        }
    };
    order.iter().enumerate().map(place).collect()
}

impl Matcher<'_> {
    /// For each run on the right, the one on the left that it stands for.
    fn counterparts(outlines: [&Nodes; 2]) -> TiVec<RunId, Option<RunId>> {
        let predecessors = outlines.map(|outline| {
            let edges = outline.iter_enumerated().flat_map(|(id, node)| {
                [node.taken, node.next].into_iter().flatten().map(move |to| (to, id))
            });
            Lists::new(outline.len(), edges)
        });
        let matches = outlines.map(|outline| filled(None, outline.len()));
        let mut matcher = Matcher { outlines, predecessors, matches, proposals: BinaryHeap::new() };
        matcher.proposals.push((usize::MAX, Reverse([RunId::from(0); 2])));
        for [left, right] in matcher.equals() {
            if let (&[l], &[r]) = (&left[..], &right[..]) {
                let is_telling = outlines[0][l].features.len() >= TELLING;
                matcher.proposals.push((if is_telling { 200 } else { 90 }, Reverse([l, r])));
            }
        }
        matcher.spread();
        for couple in
            matcher.equals().into_iter().flat_map(|[left, right]| left.into_iter().zip(right))
        {
            matcher.proposals.push((0, Reverse(couple.into())));
        }
        matcher.spread();
        let [left, right] = [0, 1].map(|side| matcher.open(side).collect::<Vec<RunId>>());
        if left.len() * right.len() <= MAX_STRANGER_PAIRS {
            for couple in left.iter().flat_map(|&l| right.iter().map(move |&r| [l, r])) {
                matcher.propose(couple, STRANGERS, 0);
            }
            matcher.spread();
        }
        let [_, counterparts] = matcher.matches;
        counterparts
    }

    fn open(&self, side: usize) -> impl Iterator<Item = RunId> {
        self.matches[side].iter_enumerated().filter(|(_, other)| other.is_none()).map(|(id, _)| id)
    }

    /// The open runs of both sides, in groups of equal content.
    fn equals(&self) -> Vec<[Vec<RunId>; 2]> {
        let mut groups: FxHashMap<&[u64], [Vec<RunId>; 2]> = FxHashMap::default();
        for side in 0..2 {
            self.open(side).for_each(|id| {
                groups.entry(&self.outlines[side][id].features).or_default()[side].push(id)
            });
        }
        groups.into_values().collect()
    }

    fn is_open(&self, [l, r]: [RunId; 2]) -> bool {
        self.matches[0][l].is_none() && self.matches[1][r].is_none()
    }

    fn propose(&mut self, couple @ [l, r]: [RunId; 2], least: usize, bonus: usize) {
        if !self.is_open(couple) {
            return;
        }
        let (old, new) = (&self.outlines[0][l], &self.outlines[1][r]);
        // Of runs with equal content, that one is likelier whose successors look the same too.
        let ways = |side: usize, node: &Node| {
            [node.taken, node.next].map(|way| way.map(|id| &self.outlines[side][id].features))
        };
        let (old_ways, new_ways) = (ways(0, old), ways(1, new));
        let alike = old_ways.iter().filter(|way| way.is_some() && new_ways.contains(way)).count();
        let score = likeness(&old.features, &new.features);
        if score >= least {
            self.proposals.push((score + bonus + 4 * alike, Reverse(couple)));
        }
    }

    fn spread(&mut self) {
        while let Some((_, Reverse(couple @ [l, r]))) = self.proposals.pop() {
            if !self.is_open(couple) {
                continue;
            }
            (self.matches[0][l], self.matches[1][r]) = (Some(r), Some(l));
            let (old, new) = (&self.outlines[0][l], &self.outlines[1][r]);
            // With one mnemonic, the taken ways likely belong together, and else they are crossed.
            let is_straight = old.branch == new.branch;
            for (old_way, l) in [old.taken, old.next].into_iter().enumerate() {
                for (new_way, r) in [new.taken, new.next].into_iter().enumerate() {
                    let bonus = if (old_way == new_way) == is_straight { 14 } else { 12 };
                    l.zip(r)
                        .into_iter()
                        .for_each(|couple| self.propose(couple.into(), NEIGHBOURS, bonus));
                }
            }
            for (&l, &r) in old.cases.iter().zip(&new.cases) {
                self.propose([l, r], NEIGHBOURS, 14);
            }
            let (left, right) = (&self.predecessors[0][l], &self.predecessors[1][r]);
            if left.len() * right.len() <= MAX_PREDECESSOR_PAIRS {
                let couples: Vec<[RunId; 2]> =
                    left.iter().flat_map(|&l| right.iter().map(move |&r| [l, r])).collect();
                couples.into_iter().for_each(|couple| self.propose(couple, STRANGERS, 0));
            }
        }
    }
}

/// The percentage of two sorted lists that they share.
fn likeness(mut old: &[u64], mut new: &[u64]) -> usize {
    let (all, mut shared) = (old.len() + new.len(), 0);
    // Runs of very different sizes are not read, so that a large one is not read often.
    if 10 * old.len().min(new.len()) < all {
        return 0;
    }
    while let ([a, old_rest @ ..], [b, new_rest @ ..]) = (old, new) {
        shared += usize::from(a == b);
        (old, new) = (if a <= b { old_rest } else { old }, if b <= a { new_rest } else { new });
    }
    (200 * shared).checked_div(all).unwrap_or(100)
}
