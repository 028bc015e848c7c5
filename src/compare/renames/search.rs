//! Finds the counterpart of each candidate, in stages that each work on what is left.
//!
//! The surest evidence comes first: an equal body, a like name, the same place in a paired user,
//! and last a similar body. Each stage goes through a table, so none tries all pairs.

use super::sketch::Sketch;
use super::{Candidate, keys};
use crate::compare::align;
use crate::syntax::FragmentKind;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::hash::Hash;

/// A line that more bodies than this have says nothing of which belong together.
const MAX_BODIES_PER_LINE: usize = 16;
/// Each body is measured against this many others at most.
const MAX_RIVALS: usize = 4;
/// Two bodies are similar if they share this many lines, and this percentage of all their lines.
const SIMILAR: (usize, usize) = (5, 50);
/// The same for two functions that are called in one place.
const RELATED: (usize, usize) = (2, 30);

/// So much noise in a name is a hash, and no counter.
const HASH_BYTES: usize = 8;

/// Indices of two candidates, left and right.
type Couple = [usize; 2];

struct Search<'s> {
    candidates: &'s [Vec<Candidate<'s>>; 2],
    /// Those of the candidates, and after them those of the changed parts that pair by name.
    sketches: [&'s [Sketch]; 2],
    is_paired: [Vec<bool>; 2],
    found: Vec<Couple>,
    /// The pairs of sketches that belong together: changed parts of one name, and those found.
    users: Vec<Couple>,
}

pub fn counterparts(candidates: &[Vec<Candidate>; 2], sketches: [&[Sketch]; 2]) -> Vec<Couple> {
    let [left, right] = [0, 1].map(|side| candidates[side].len()..sketches[side].len());
    let mut search = Search {
        candidates,
        sketches,
        is_paired: candidates.each_ref().map(|all| vec![false; all.len()]),
        found: Vec::new(),
        users: left.zip(right).map(Into::into).collect(),
    };
    let one = |side: usize, at: usize| &candidates[side][at];
    let bodies = sketches.map(|all| all.iter().map(Sketch::digest).collect::<Vec<u64>>());
    let body = |side: usize, at: usize| Some(bodies[side][at]);
    let family = |side: usize, at: usize| one(side, at).family;

    // Namesakes first, since a pair of those is no difference.
    let is_namesake = |[l, r]: Couple| family(0, l).is_some() && family(0, l) == family(1, r);
    // A symbol with a hash in it stays with what it names, and other files may know it.
    let has_hash = |one: &Candidate| one.symbol.len() >= one.stem.len() + HASH_BYTES;
    search.by_sole_key(|side, at| {
        family(side, at).and(Some(one(side, at)).filter(|one| has_hash(one))).map(|one| one.symbol)
    });
    search.by_sole_key(|side, at| family(side, at).zip(body(side, at)));
    search.by_uses(is_namesake);
    search.in_order(|side, at| Some((family(side, at)?, one(side, at).name, body(side, at))));
    search.in_order(|side, at| family(side, at).zip(body(side, at)));
    search.by_similarity(is_namesake);
    search.in_order(|side, at| family(side, at).map(|_| one(side, at).name));
    search.in_order(family);

    let names = candidates
        .each_ref()
        .map(|all| all.iter().map(|one| keys::reduced(one.symbol)).collect::<Vec<_>>());
    let name = |side: usize, at: usize, key: usize| Some(&names[side][at].as_ref()?[key]);
    search.by_sole_key(|side, at| name(side, at, 2).zip(body(side, at)));
    for key in 0..3 {
        search.by_sole_key(|side, at| name(side, at, key));
    }
    search.by_sole_key(body);
    search.by_uses(|_| true);
    search.in_order(body);
    search.by_similarity(|_| true);
    search.by_uses(|_| true);
    search.found
}

impl Search<'_> {
    fn open(&self, side: usize) -> Vec<usize> {
        (0..self.is_paired[side].len()).filter(|&at| !self.is_paired[side][at]).collect()
    }

    /// Pairs two candidates, if both are still free and of one kind.
    fn join(&mut self, couple @ [l, r]: Couple) {
        let is_free = !self.is_paired[0][l] && !self.is_paired[1][r];
        if is_free && self.candidates[0][l].kind == self.candidates[1][r].kind {
            (self.is_paired[0][l], self.is_paired[1][r]) = (true, true);
            self.found.push(couple);
            self.users.push(couple);
        }
    }

    /// The open candidates that have a key, in groups of one key, in the order of their first.
    fn groups<K: Eq + Hash>(
        &self,
        key: impl Fn(usize, usize) -> Option<K>,
    ) -> Vec<[Vec<usize>; 2]> {
        let (mut index, mut groups) = (FxHashMap::default(), Vec::<[Vec<usize>; 2]>::new());
        for (side, at) in
            (0..2).flat_map(|side| self.open(side).into_iter().map(move |at| (side, at)))
        {
            let Some(key) = key(side, at) else { continue };
            let group = *index.entry((self.candidates[side][at].kind, key)).or_insert(groups.len());
            groups.resize_with(groups.len().max(group + 1), Default::default);
            groups[group][side].push(at);
        }
        groups
    }

    fn by_sole_key<K: Eq + Hash>(&mut self, key: impl Fn(usize, usize) -> Option<K>) {
        for [left, right] in self.groups(key) {
            if let (&[l], &[r]) = (&left[..], &right[..]) {
                self.join([l, r]);
            }
        }
    }

    fn in_order<K: Eq + Hash>(&mut self, key: impl Fn(usize, usize) -> Option<K>) {
        for [left, right] in self.groups(key) {
            left.into_iter().zip(right).for_each(|couple| self.join(couple.into()));
        }
    }

    /// Pairs what two paired parts mention in the same place, and then what those mention.
    fn by_uses(&mut self, is_allowed: impl Fn(Couple) -> bool) {
        let (mut followed, mut measured) = (0, FxHashSet::default());
        while followed < self.users.len() {
            let mut votes: FxHashMap<Couple, u32> = FxHashMap::default();
            for &[l, r] in &self.users[followed..] {
                let (old, new) = (&self.sketches[0][l], &self.sketches[1][r]);
                if old.has_uses() && new.has_uses() {
                    for (l, r) in
                        align::common(&align::hunks(&old.lines, &new.lines), old.lines.len())
                    {
                        old.uses_on(l)
                            .zip(new.uses_on(r))
                            .for_each(|used| *votes.entry(used.into()).or_default() += 1);
                    }
                }
            }
            followed = self.users.len();
            let mut ranked: Vec<(Couple, u32)> = votes.into_iter().collect();
            ranked.sort_unstable_by_key(|&(couple, votes)| (Reverse(votes), couple));
            for (couple @ [l, r], _) in ranked {
                let is_free = !self.is_paired[0][l] && !self.is_paired[1][r];
                if is_free && is_allowed(couple) && measured.insert(couple) {
                    // A call of one function in place of another is no rename.
                    let is_data = self.candidates[0][l].kind != FragmentKind::Function;
                    if is_data || self.likeness(couple, RELATED).is_some() {
                        self.join(couple);
                    }
                }
            }
        }
    }

    /// Pairs the most similar bodies first. An index of their rarer lines gives each its rivals.
    fn by_similarity(&mut self, is_allowed: impl Fn(Couple) -> bool) {
        let distinct = |sketch: &Sketch| sketch.lines.iter().copied().collect::<FxHashSet<u64>>();
        let mut holders: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for l in self.open(0) {
            distinct(&self.sketches[0][l])
                .into_iter()
                .for_each(|line| holders.entry(line).or_default().push(l));
        }
        holders.retain(|_, bodies| bodies.len() <= MAX_BODIES_PER_LINE);
        let mut ranked: Vec<(Reverse<usize>, Couple)> = Vec::new();
        for r in self.open(1) {
            let mut shared: FxHashMap<usize, usize> = FxHashMap::default();
            for bodies in distinct(&self.sketches[1][r]).iter().filter_map(|line| holders.get(line))
            {
                bodies
                    .iter()
                    .filter(|&&l| is_allowed([l, r]))
                    .for_each(|&l| *shared.entry(l).or_default() += 1);
            }
            let mut rivals: Vec<(usize, usize)> = shared.into_iter().collect();
            rivals.sort_unstable_by_key(|&(l, lines)| (Reverse(lines), l));
            let rivals = rivals.into_iter().take(MAX_RIVALS).map(|(l, _)| [l, r]);
            ranked.extend(
                rivals
                    .filter_map(|couple| Some((Reverse(self.likeness(couple, SIMILAR)?), couple))),
            );
        }
        ranked.sort_unstable();
        ranked.into_iter().for_each(|(_, couple)| self.join(couple));
    }

    /// The percentage of their lines that two bodies share, in any order. `None` below the limits.
    fn likeness(
        &self,
        [l, r]: Couple,
        (least_lines, least_share): (usize, usize),
    ) -> Option<usize> {
        let (old, new) = (&self.sketches[0][l].lines, &self.sketches[1][r].lines);
        // Bodies of very different sizes are not counted, so that a large one is not read often.
        let share = |shared: usize| 200 * shared / (old.len() + new.len()).max(1);
        if share(old.len().min(new.len())) < least_share {
            return None;
        }
        let mut left: FxHashMap<u64, usize> = FxHashMap::default();
        old.iter().for_each(|&line| *left.entry(line).or_default() += 1);
        let mut take = |line: &&u64| {
            left.get_mut(line).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
        };
        let shared = new.iter().filter(&mut take).count();
        Some(share(shared)).filter(|&share| shared >= least_lines && share >= least_share)
    }
}
