//! Finds the counterpart of each function and data object, by name, wherever it stands.
//!
//! Whatever has no name, or no known end, makes up one more pair: the rest of the file.

use super::side::Side;
use crate::pipeline::{Selector, two_functions};
use crate::syntax::{FragmentId, FragmentKind};
use crate::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// The fragments on the left and on the right. One side is empty for what was added or removed.
#[derive(Default)]
pub struct Pair {
    pub fragments: [Vec<FragmentId>; 2],
    pub is_rest: bool,
    /// The user paired two functions, so their own names do not count.
    pub is_forced: bool,
}

impl Pair {
    /// Whether only one side has it.
    pub fn is_lone(&self) -> bool {
        self.fragments.iter().any(Vec::is_empty)
    }

    pub fn has_equal_text(&self, sides: &[Side; 2]) -> bool {
        let digests = |side: usize| {
            self.fragments[side].iter().map(move |&id| sides[side].digests[id].canonical)
        };
        digests(0).eq(digests(1))
    }
}

pub fn pairs(sides: &[Side; 2], patterns: &[String]) -> Result<Vec<Pair>> {
    if patterns.is_empty() {
        let [left, right] = [0, 1].map(|side| {
            let kept = sides[side].module.map_or(Vec::new(), |module| module.kept());
            let stands_alone = |&index: &FragmentId| {
                sides[side].module.is_some_and(|module| module.survey.stands_alone[index])
            };
            kept.into_iter()
                .filter(|&index| !sides[side].digests[index].is_empty)
                .partition::<Vec<FragmentId>, _>(stands_alone)
        });
        let rest = Pair { fragments: [left.1, right.1], is_rest: true, is_forced: false };
        let has_rest = rest.fragments.iter().any(|fragments| !fragments.is_empty());
        return Ok(has_rest
            .then_some(rest)
            .into_iter()
            .chain(by_name(sides, [left.0, right.0]))
            .collect());
    }
    let mut forced: Vec<Pair> = Vec::new();
    let mut functions: [Vec<FragmentId>; 2] = Default::default();
    for pattern in patterns {
        let two = two_functions(pattern);
        let found = [
            matching(&sides[0], two.map_or(pattern, |two| two[0]))?,
            matching(&sides[1], two.map_or(pattern, |two| two[1]))?,
        ];
        functions.iter_mut().zip(&found).for_each(|(all, found)| all.extend(found));
        match two {
            Some(two) => {
                let fragments =
                    [only(&sides[0], two[0], &found[0])?, only(&sides[1], two[1], &found[1])?];
                forced.push(Pair {
                    fragments: fragments.map(|fragment| vec![fragment]),
                    is_rest: false,
                    is_forced: true,
                });
            }
            None if found.iter().all(Vec::is_empty) => {
                return Err(Error::NoSuchFunction { name: None, pattern: pattern.clone() });
            }
            None => {}
        }
    }
    let with_data = |side: usize| {
        let mut all = sides[side]
            .module
            .map_or(Ok(Vec::new()), |module| module.with_data(functions[side].clone()))?;
        all.retain(|fragment| forced.iter().all(|pair| !pair.fragments[side].contains(fragment)));
        Ok::<_, Error>(all)
    };
    let others = by_name(sides, with_each_others_variables(sides, [with_data(0)?, with_data(1)?]));
    Ok(forced.into_iter().chain(others).collect())
}

/// Variables without symbols are named by their first values, so equal ones differ only in a number.
/// If each side had only the one that it uses, a store to another would pass for a renumbering.
fn with_each_others_variables(
    sides: &[Side; 2],
    chosen: [Vec<FragmentId>; 2],
) -> [Vec<FragmentId>; 2] {
    [0, 1].map(|side| {
        let (own, other) = (&sides[side], &sides[1 - side]);
        let variables = chosen[1 - side].iter().filter(|&&id| other.is_variable(id));
        let names: FxHashSet<&[u8]> = variables.map(|&id| other.name(id)).collect();
        let mut all = own.module.map_or(Vec::new(), |module| module.kept());
        all.retain(|&id| {
            chosen[side].binary_search(&id).is_ok()
                || own.is_variable(id) && names.contains(own.name(id))
        });
        all
    })
}

fn matching(side: &Side, pattern: &str) -> Result<Vec<FragmentId>> {
    let selector = Selector::new(pattern)?;
    Ok(side.module.map_or(Vec::new(), |module| selector.functions(module)))
}

/// The one function that is meant; an exact name goes before its clones.
fn only(side: &Side, pattern: &str, found: &[FragmentId]) -> Result<FragmentId> {
    let exact = found.iter().find(|&&index| *side.fragment(index).name == *pattern.as_bytes());
    let file = side.module.map_or("an empty input", |module| module.input.name());
    match (exact, found) {
        (Some(&index), _) | (_, &[index]) => Ok(index),
        (_, []) => Err(Error::NoSuchFunction { name: Some(file.into()), pattern: pattern.into() }),
        _ => Err(Error::Usage(format!(
            "{file}: {} functions match {pattern}; name one",
            found.len()
        ))),
    }
}

/// In the order of the right side, with what was removed near where it stood.
fn by_name(sides: &[Side; 2], [left, right]: [Vec<FragmentId>; 2]) -> Vec<Pair> {
    let key = |side: usize, index: FragmentId| {
        (sides[side].fragment(index).kind, sides[side].name(index))
    };
    let mut waiting: FxHashMap<(FragmentKind, &[u8]), VecDeque<usize>> = FxHashMap::default();
    for (position, &index) in left.iter().enumerate() {
        waiting.entry(key(0, index)).or_default().push_back(position);
    }
    let found: Vec<Option<usize>> =
        right.iter().map(|&index| waiting.get_mut(&key(1, index))?.pop_front()).collect();
    let mut is_done = vec![false; left.len()];
    found.iter().flatten().for_each(|&position| is_done[position] = true);

    let pair = |old: Option<FragmentId>, new: Option<FragmentId>| Pair {
        fragments: [old, new].map(Vec::from_iter),
        ..Pair::default()
    };
    let removed_from = |start: usize| {
        (start..left.len()).take_while(|&at| !is_done[at]).map(|at| pair(Some(left[at]), None))
    };
    let mut pairs: Vec<Pair> = removed_from(0).collect();
    for (&index, position) in right.iter().zip(found) {
        pairs.push(pair(position.map(|position| left[position]), Some(index)));
        pairs.extend(position.into_iter().flat_map(|position| removed_from(position + 1)));
    }
    pairs
}
