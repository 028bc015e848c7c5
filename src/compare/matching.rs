//! Finds the one-to-one match of names that explains the most lines.
//!
//! Lines are aligned with their names blanked, and each aligned pair votes for matching the names
//! that stand in the same places. The lines are then aligned again under the winning matches,
//! which sharpens the next vote. The search is a heuristic; the verdict is not, since two lines
//! count as equal only if they are, under one match for the whole function.

use super::align::{self, Hunk};
use super::lines::{Lines, Shape};
use crate::ids::{Id, filled};
use crate::print::{EntityId, Mention};
use crate::rules::registers::Registers;
use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const MAX_ROUNDS: usize = 3;
/// Past this many lines, only one round from one start is made.
const THOROUGH_LINES: usize = 40_000;

/// For each entity on the right, the one on the left that it stands for.
pub type Counterparts = TiVec<EntityId, Option<EntityId>>;

pub struct Matching {
    pub counterpart: Counterparts,
    pub hunks: Vec<Hunk>,
    /// No diff can be shorter.
    is_least: bool,
}

/// The side and the entity under whose name something is shown.
pub type Identity = (usize, EntityId);

/// An entity on the right is shown as its counterpart, if it has one.
pub fn identity(counterpart: &Counterparts, side: usize, entity: EntityId) -> Identity {
    match (side, counterpart.get(entity)) {
        (1, Some(&Some(old))) => (0, old),
        _ => (side, entity),
    }
}

/// Equal just for counterparts.
fn number(counterpart: &Counterparts, side: usize, entity: EntityId) -> usize {
    let (home, entity) = identity(counterpart, side, entity);
    2 * entity.index() + home
}

pub struct Matcher<'a> {
    pub texts: [&'a Lines; 2],
    pub shapes: [Vec<Shape>; 2],
}

impl<'a> Matcher<'a> {
    /// A side's own name does not count, unless it is empty.
    pub fn new(texts: [&'a Lines; 2], registers: &Registers, own_names: [&[u8]; 2]) -> Self {
        Matcher { texts, shapes: [0, 1].map(|side| texts[side].shapes(registers, own_names[side])) }
    }

    pub fn best(&self, registers: &Registers) -> Matching {
        let is_thorough =
            self.texts.iter().map(|text| text.lines.len()).sum::<usize>() <= THOROUGH_LINES;
        let [left, right] = [0, 1].map(|side| self.blanked(side, 0..self.shapes[side].len()));
        let blanked = align::hunks(&left, &right);
        let has_notes = self.shapes.iter().flatten().any(|shape| shape.code != shape.with_note);
        if !has_notes && self.texts.iter().all(|text| text.all_mentions().is_empty()) {
            // Nothing was blanked, as in a table of numbers, so there is nothing to match.
            let counterpart = filled(None, self.texts[1].entities.len());
            return Matching { counterpart, hunks: blanked, is_least: true };
        }
        let floor = align::changed_lines(&blanked);
        let mut best = self.improve(&blanked, if is_thorough { MAX_ROUNDS } else { 1 }, floor);
        if is_thorough && align::changed_lines(&best.hunks) > floor {
            // Canonical names tell apart the lines of repetitive code, which blanked lines do not.
            let other = self.improve(&self.canonical_hunks(), MAX_ROUNDS, floor);
            if align::changed_lines(&other.hunks) < align::changed_lines(&best.hunks) {
                best = other;
            }
        }
        best = self.without_misfits(best, registers);
        Matching { is_least: align::changed_lines(&best.hunks) <= floor, ..best }
    }

    /// The keys and the diff of the lines in their real registers, if that is shorter than that of
    /// `matching`. It can be where an added instruction updates a value in place, and so makes two
    /// of it.
    pub fn as_allocated(&self, matching: &Matching) -> Option<([Vec<u64>; 2], Vec<Hunk>)> {
        let has_registers = || self.texts[0].all_mentions().iter().any(|it| it.view.is_some());
        if matching.is_least || !has_registers() {
            return None;
        }
        let keys = self.keys_by(false, |side, mention| match mention.view {
            Some(register) => !register.index(),
            None => number(&matching.counterpart, side, mention.entity),
        });
        let hunks = align::hunks(&keys[0], &keys[1]);
        let shorter = 1..align::changed_lines(&matching.hunks);
        shorter.contains(&align::changed_lines(&hunks)).then_some((keys, hunks))
    }

    /// A value cannot be shown in a register that lacks one of its parts, as `rsi` lacks an `ah`.
    fn without_misfits(&self, mut matching: Matching, registers: &Registers) -> Matching {
        let ([left, right], mut is_changed) = (self.texts, false);
        for mention in right.all_mentions().iter().filter(|mention| mention.view.is_some()) {
            let old = &mut matching.counterpart[mention.entity];
            let entity = old.map(|old| &left.entities[old]);
            if entity.is_some_and(|entity| mention.register_in(registers, entity).is_none()) {
                (*old, is_changed) = (None, true);
            }
        }
        if is_changed { self.under(matching.counterpart) } else { matching }
    }

    /// The diff of the filter's own text.
    pub fn canonical_hunks(&self) -> Vec<Hunk> {
        let [left, right] = self.texts.map(|text| {
            (0..text.lines.len()).map(|line| xxh3_64(text.text(line))).collect::<Vec<u64>>()
        });
        align::hunks(&left, &right)
    }

    fn blanked(&self, side: usize, lines: std::ops::Range<usize>) -> Vec<u64> {
        self.shapes[side][lines].iter().map(|shape| shape.code).collect()
    }

    fn improve(&self, start: &[Hunk], rounds: usize, floor: usize) -> Matching {
        let mut best = self.round(start);
        for _ in 1..rounds {
            if align::changed_lines(&best.hunks) <= floor {
                break;
            }
            let next = self.round(&best.hunks);
            if align::changed_lines(&next.hunks) >= align::changed_lines(&best.hunks) {
                break;
            }
            best = next;
        }
        best
    }

    fn round(&self, hunks: &[Hunk]) -> Matching {
        self.under(self.elect(&self.likely_pairs(hunks)))
    }

    fn under(&self, counterpart: Counterparts) -> Matching {
        let [left, right] = self.keys(&counterpart, true);
        Matching { hunks: align::hunks(&left, &right), counterpart, is_least: false }
    }

    /// Pairs of lines with the same shape, and the weight of their vote.
    fn likely_pairs(&self, hunks: &[Hunk]) -> Vec<(usize, usize, u32)> {
        let mut pairs: Vec<(usize, usize, u32)> =
            align::common(hunks, self.shapes[0].len()).map(|(l, r)| (l, r, 16)).collect();
        let mut unpaired: FxHashMap<u64, [Vec<usize>; 2]> = FxHashMap::default();
        for (before, after) in hunks {
            let (left, right) = (self.blanked(0, before.clone()), self.blanked(1, after.clone()));
            let inner = if left.is_empty() || right.is_empty() {
                vec![(0..left.len(), 0..right.len())]
            } else {
                align::hunks(&left, &right)
            };
            pairs.extend(
                align::common(&inner, left.len())
                    .map(|(l, r)| (before.start + l, after.start + r, 15)),
            );
            for (removed, added) in inner {
                removed.for_each(|line| {
                    unpaired.entry(left[line]).or_default()[0].push(before.start + line)
                });
                added.for_each(|line| {
                    unpaired.entry(right[line]).or_default()[1].push(after.start + line)
                });
            }
        }
        // A line that has moved stays a change, but reads better under its old names.
        for [removed, added] in
            unpaired.into_values().filter(|[removed, added]| removed.len() == added.len())
        {
            pairs.extend(removed.into_iter().zip(added).map(|(l, r)| (l, r, 1)));
        }
        pairs
    }

    fn elect(&self, pairs: &[(usize, usize, u32)]) -> Counterparts {
        let [left, right] = self.texts;
        let mut votes: FxHashMap<(EntityId, EntityId), u32> = FxHashMap::default();
        for &(l, r, weight) in
            pairs.iter().filter(|&&(l, r, _)| self.shapes[0][l].code == self.shapes[1][r].code)
        {
            let with_note = self.shapes[0][l].with_note == self.shapes[1][r].with_note;
            for (old, new) in left.mentions(l, with_note).iter().zip(right.mentions(r, with_note)) {
                *votes.entry((old.entity, new.entity)).or_default() += weight;
            }
        }
        let mut ranked: Vec<((EntityId, EntityId), u32)> = votes.into_iter().collect();
        ranked.sort_unstable_by_key(|&(names, votes)| (std::cmp::Reverse(votes), names));
        let mut counterpart: Counterparts = filled(None, right.entities.len());
        let mut is_taken: TiVec<EntityId, bool> = filled(false, left.entities.len());
        for ((old, new), _) in ranked {
            if counterpart[new].is_none() && !is_taken[old] {
                (counterpart[new], is_taken[old]) = (Some(old), true);
            }
        }
        counterpart
    }

    /// A hash of each line that is the same on both sides just if the line is, under the match.
    pub fn keys(&self, counterpart: &Counterparts, with_note: bool) -> [Vec<u64>; 2] {
        self.keys_by(with_note, |side, mention| number(counterpart, side, mention.entity))
    }

    fn keys_by(&self, with_note: bool, number: impl Fn(usize, &Mention) -> usize) -> [Vec<u64>; 2] {
        [0, 1].map(|side| {
            let key = |(line, shape): (usize, &Shape)| {
                let names = self.texts[side]
                    .mentions(line, with_note)
                    .iter()
                    .map(|mention| number(side, mention));
                names.fold(if with_note { shape.with_note } else { shape.code }, |key, name| {
                    xxh3_64_with_seed(&name.to_le_bytes(), key)
                })
            };
            self.shapes[side].iter().enumerate().map(key).collect()
        })
    }
}
