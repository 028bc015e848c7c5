//! Puts the instructions of a run in the order of its counterpart, as far as their dependences allow.
//!
//! Instructions match if they look alike and so do those that feed them and those that they feed,
//! and else if they only look alike. As many as the dependences allow are tied together in the order of
//! their matches, and a list scheduler puts the rest among them.

use super::outline::Item;
use crate::compare::align;
use crate::reorder::Resource;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// After more reads of the flags than this, even a dead write keeps its place, which bounds the edges.
const MAX_READERS: usize = 8;
/// A longer run is scheduled this many units at a time, which keeps the time linear.
const MAX_WINDOW: usize = 512;
/// How many ways there are for two instructions to match.
const KEYS: usize = 7;

/// The new order of `new`. Empty unless that is nearer to `old` than the order that it has.
pub fn toward(old: &[Item], new: &[Item]) -> Vec<usize> {
    if old.iter().map(|item| item.spelled).eq(new.iter().map(|item| item.spelled)) {
        return Vec::new();
    }
    let wanted = counterparts(old, new);
    // The distance counts the lines whose counterparts are out of order.
    let distance = |order: &[usize]| align::displaced(order.iter().filter_map(|&at| wanted[at]));
    let unmoved: Vec<usize> = (0..new.len()).collect();
    if distance(&unmoved) == 0 {
        return Vec::new();
    }
    let mut edges = dependences(new);
    let stretches = (0..new.len()).scan(0, |stretch, at| {
        *stretch += usize::from(starts_stretch(new, at) || at % MAX_WINDOW == 0);
        Some(*stretch)
    });
    let stretches: Vec<usize> = stretches.collect();
    edges.sort_unstable();
    let mut ties = Vec::new();
    for start in (0..new.len()).step_by(MAX_WINDOW) {
        let window = start..new.len().min(start + MAX_WINDOW);
        let kept = in_wanted_order(window, &wanted, &stretches, &edges);
        ties.extend(kept.windows(2).map(|two| (two[0], two[1])));
    }
    edges.append(&mut ties);
    // One without a counterpart goes by the one before it.
    let places = wanted.iter().scan(0, |last, wanted| {
        *last = wanted.map_or(*last, |place| place + 1);
        Some(*last)
    });
    let places: Vec<usize> = places.collect();
    // No edge leads back to an earlier stretch, so each is done before the next begins.
    let order = list_schedule(new.len(), &edges, |at| Reverse((stretches[at], places[at], at)));
    if distance(&order) < distance(&unmoved) { order } else { Vec::new() }
}

/// Many of the items in `window` that can all stand in the order `wanted`, in that order.
///
/// Two items conflict if one depends on the other, however indirectly, and is wanted before it. The
/// item with the most conflicts is left out, until none remain.
fn in_wanted_order(
    window: Range<usize>,
    wanted: &[Option<usize>],
    stretches: &[usize],
    edges: &[(usize, usize)],
) -> Vec<usize> {
    let Range { start, end } = window;
    let mut followers = vec![FixedBitSet::with_capacity(window.len()); window.len()];
    let [first, last] = [start, end].map(|at| edges.partition_point(|&(from, _)| from < at));
    for &(from, to) in edges[first..last].iter().rev().filter(|&&(_, to)| to < end) {
        let (earlier, later) = followers.split_at_mut(to - start);
        earlier[from - start].union_with(&later[0]);
        earlier[from - start].insert(to - start);
    }
    let mut kept: Vec<usize> = window.filter(|&at| wanted[at].is_some()).collect();
    let mut conflicts: Vec<Vec<usize>> = vec![Vec::new(); end - start];
    for (position, &a) in kept.iter().enumerate() {
        for &b in kept[position + 1..].iter().filter(|&&b| wanted[b] < wanted[a]) {
            if stretches[a] != stretches[b] || followers[a - start].contains(b - start) {
                conflicts[a - start].push(b);
                conflicts[b - start].push(a);
            }
        }
    }
    let mut counts: Vec<usize> = conflicts.iter().map(Vec::len).collect();
    while let Some(worst) = (0..kept.len()).max_by_key(|&place| counts[kept[place] - start])
        && counts[kept[worst] - start] > 0
    {
        conflicts[kept.remove(worst) - start].iter().for_each(|other| counts[other - start] -= 1);
    }
    kept.sort_unstable_by_key(|&at| wanted[at]);
    kept
}

/// Of the nodes whose predecessors are done, takes the one with the highest priority.
fn list_schedule<P: Ord>(
    count: usize,
    edges: &[(usize, usize)],
    priority: impl Fn(usize) -> P,
) -> Vec<usize> {
    let (mut waiting, mut successors) = (vec![0usize; count], vec![Vec::new(); count]);
    for &(from, to) in edges {
        waiting[to] += 1;
        successors[from].push(to);
    }
    let mut ready: BinaryHeap<(P, usize)> =
        (0..count).filter(|&at| waiting[at] == 0).map(|at| (priority(at), at)).collect();
    let mut order = Vec::with_capacity(count);
    while let Some((_, at)) = ready.pop() {
        order.push(at);
        for &next in &successors[at] {
            waiting[next] -= 1;
            ready.extend((waiting[next] == 0).then(|| (priority(next), next)));
        }
    }
    order
}

fn starts_stretch(items: &[Item], at: usize) -> bool {
    let effects = &items[at].effects;
    at == 0 || effects.is_barrier || effects.starts_stretch || items[at - 1].effects.is_barrier
}

/// The pairs within each stretch that must keep their order.
fn dependences(items: &[Item]) -> Vec<(usize, usize)> {
    let mut edges: Vec<(usize, usize)> = Vec::new();
    let mut users: FxHashMap<Resource, (Option<usize>, Vec<usize>)> = FxHashMap::default();
    let mut flag_readers: Vec<usize> = Vec::new();
    for (at, Item { effects, .. }) in items.iter().enumerate() {
        if starts_stretch(items, at) {
            users.clear();
            flag_readers.clear();
        }
        // Writes of the flags that nothing reads may pass each other. They stay between the last real
        // read and the next write that matters.
        let is_dead = !effects.are_flags_live && !effects.reads.contains(&Resource::Flags);
        for read in &effects.reads {
            let (writer, readers) = users.entry(*read).or_default();
            edges.extend(writer.map(|writer| (writer, at)));
            readers.push(at);
            flag_readers.extend((*read == Resource::Flags).then_some(at));
        }
        for written in &effects.writes {
            let (writer, readers) = users.entry(*written).or_default();
            edges.extend(writer.map(|writer| (writer, at)));
            if *written == Resource::Flags && is_dead && flag_readers.len() <= MAX_READERS {
                edges.extend(flag_readers.iter().map(|&reader| (reader, at)));
                readers.push(at);
            } else {
                edges.extend(readers.drain(..).map(|reader| (reader, at)));
                *writer = Some(at);
                flag_readers.retain(|_| *written != Resource::Flags);
            }
        }
    }
    edges.retain(|(from, to)| from != to);
    edges
}

/// For each of `new`, the place of its counterpart in `old`.
fn counterparts(old: &[Item], new: &[Item]) -> Vec<Option<usize>> {
    let keys = [old, new].map(keys);
    let (mut found, mut is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    for key in 0..KEYS {
        let mut open: FxHashMap<u64, VecDeque<usize>> = FxHashMap::default();
        for at in (0..old.len()).filter(|&at| !is_taken[at]) {
            open.entry(keys[0][at][key]).or_default().push_back(at);
        }
        for (found, keys) in found.iter_mut().zip(&keys[1]).filter(|(found, _)| found.is_none()) {
            *found = open.get_mut(&keys[key]).and_then(VecDeque::pop_front);
            found.iter().for_each(|&at| is_taken[at] = true);
        }
    }
    found
}

/// Hashes of each instruction, from the one that tells the most.
fn keys(items: &[Item]) -> Vec<[u64; KEYS]> {
    let mix = |hash: u64, other: u64| xxh3_64_with_seed(&other.to_le_bytes(), hash);
    let mut writers: FxHashMap<Resource, usize> = FxHashMap::default();
    let (mut sources, mut from_above): (Vec<Vec<usize>>, Vec<u64>) = Default::default();
    for (at, item) in items.iter().enumerate() {
        let lanes = item.effects.reads.iter().filter(|read| matches!(read, Resource::Lane(_)));
        let mut own: Vec<usize> = lanes.filter_map(|lane| writers.get(lane).copied()).collect();
        own.dedup();
        from_above
            .push(own.iter().fold(item.blanked, |hash, &source| mix(hash, from_above[source])));
        writers.extend(item.effects.writes.iter().map(|&written| (written, at)));
        sources.push(own);
    }
    let mut from_below: Vec<u64> = items.iter().map(|item| item.blanked).collect();
    for (at, sources) in sources.iter().enumerate().rev() {
        for (position, &source) in sources.iter().enumerate() {
            from_below[source] =
                from_below[source].wrapping_add(mix(from_below[at], position as u64));
        }
    }
    let of = |((item, above), below): ((&Item, u64), u64)| {
        [
            mix(mix(above, below), item.spelled),
            mix(above, item.spelled),
            item.spelled,
            mix(above, below),
            above,
            below,
            item.blanked,
        ]
    };
    items.iter().zip(from_above).zip(from_below).map(of).collect()
}
