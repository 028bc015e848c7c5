//! Finds the functions and data that have moved, where their place is part of what they mean.
//!
//! Parts pair by name wherever they stand. So the entries of `.init_array`, or a string and the
//! one that it runs on into, could trade places and still each equal their counterpart.

use super::align;
use super::part::{Only, Part, Verdict};
use super::side::Side;
use crate::pipeline::Module;
use crate::syntax::FragmentId;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

/// Of the fragments `compared`, those that `is_ordered` on either side must keep their order.
/// `is_all_same` says that no part shows a difference so far.
pub fn moved(
    sides: &[Side; 2],
    compared: &[Vec<FragmentId>; 2],
    is_all_same: bool,
    is_ordered: impl Fn(&Module, FragmentId) -> bool,
) -> Option<Part> {
    let key = |side: usize, index: FragmentId| match sides[side].name(index) {
        [] => sides[side].digests[index].canonical as u64,
        name => xxh3_64(name),
    };
    let modules = [sides[0].module?, sides[1].module?];
    let ordered: FxHashSet<u64> = (0..2)
        .flat_map(|side| compared[side].iter().map(move |&index| (side, index)))
        .filter(|&(side, index)| is_ordered(modules[side], index))
        .map(|(side, index)| key(side, index))
        .collect();
    let present = [0, 1].map(|side| {
        compared[side]
            .iter()
            .map(|&index| key(side, index))
            .filter(|key| ordered.contains(key))
            .collect::<FxHashSet<u64>>()
    });
    // What only one side has is a difference already. If none shows, lines such as an `#endif` have
    // moved from one fragment without a name to another, past a function.
    let counts_lone = is_all_same && modules.iter().any(|module| module.layout.macros.is_some());
    let fragments = [0, 1].map(|side| {
        let is_on_both =
            |index: &FragmentId| counts_lone || present[1 - side].contains(&key(side, *index));
        compared[side].iter().copied().filter(is_on_both).collect::<Vec<FragmentId>>()
    });
    let [old, new] = [0, 1]
        .map(|side| fragments[side].iter().map(|&index| key(side, index)).collect::<Vec<u64>>());
    let hunks = align::hunks(&old, &new);
    if hunks.is_empty() {
        return None;
    }
    let line = |side: usize, at: usize| sides[side].fragment(fragments[side][at]).line;
    let text = |side: usize, at: usize| match sides[side].name(fragments[side][at]) {
        [] => b"(without a name)".to_vec(),
        name => [name, b":"].concat(),
    };
    let mut part =
        Part { only: Some(Only::Reordered), ..Part::of_whole_file("(order)", Vec::new()) };
    part.verdict = Verdict::Changed;
    part.add_rows(&hunks, old.len(), line, |at| text(0, at), text);
    Some(part)
}
