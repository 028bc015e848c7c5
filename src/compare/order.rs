//! Finds the functions and data that have moved, where their place is part of what they mean.
//!
//! Parts pair by name wherever they stand. So the entries of `.init_array`, or a string and the
//! one that it runs on into, could trade places and still each equal their counterpart.

use super::align;
use super::part::{Only, Part, Verdict};
use super::side::Side;
use crate::pipeline::File;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

/// Of the pieces `compared`, those that `is_ordered` on either side must keep their order.
pub fn moved(
    sides: &[Side; 2],
    compared: &[Vec<u32>; 2],
    is_ordered: impl Fn(&File, u32) -> bool,
) -> Option<Part> {
    let key = |side: usize, index: u32| match sides[side].name(index) {
        [] => sides[side].digests[index as usize].canonical as u64,
        name => xxh3_64(name),
    };
    let files = [sides[0].file?, sides[1].file?];
    let ordered: FxHashSet<u64> = (0..2)
        .flat_map(|side| compared[side].iter().map(move |&index| (side, index)))
        .filter(|&(side, index)| is_ordered(files[side], index))
        .map(|(side, index)| key(side, index))
        .collect();
    let present = [0, 1].map(|side| {
        compared[side]
            .iter()
            .map(|&index| key(side, index))
            .filter(|key| ordered.contains(key))
            .collect::<FxHashSet<u64>>()
    });
    // What only one side has is a difference already.
    let pieces = [0, 1].map(|side| {
        let is_on_both = |index: &u32| present[1 - side].contains(&key(side, *index));
        compared[side].iter().copied().filter(is_on_both).collect::<Vec<u32>>()
    });
    let [old, new] =
        [0, 1].map(|side| pieces[side].iter().map(|&index| key(side, index)).collect::<Vec<u64>>());
    let hunks = align::hunks(&old, &new);
    if hunks.is_empty() {
        return None;
    }
    let line = |side: usize, at: usize| sides[side].piece(pieces[side][at]).line;
    let text = |side: usize, at: usize| match sides[side].name(pieces[side][at]) {
        [] => b"(without a name)".to_vec(),
        name => [name, b":"].concat(),
    };
    let mut part =
        Part { only: Some(Only::Reordered), ..Part::of_whole_file("(order)", Vec::new()) };
    part.verdict = Verdict::Changed;
    part.add_rows(&hunks, old.len(), line, |at| text(0, at), text);
    Some(part)
}
