//! Puts namesakes in an order that does not depend on their hashes.
//!
//! The instances of a generic Rust function differ only in a hash, and the compiler sorts them by
//! it. So they are told apart by their own code, then by what they use and what uses them, and then
//! by what is further away, until no more can be told apart: colour refinement.
//!
//! Each figure that is compared is a sum. An edit to the generic adds the same to all its
//! instances, and so leaves their order alone.

use crate::ids::filled;
use crate::syntax::FragmentId;
use rustc_hash::FxHashSet;
use typed_index_collections::{TiSlice, TiVec};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Fragments that differ only further away than this are taken to be alike.
const MAX_ROUNDS: usize = 16;

/// What is known of a fragment by itself.
#[derive(Clone, Copy)]
pub struct Node {
    /// A hash of its name without the noise.
    pub name: u64,
    /// The sum over its statements, and over the names outside the file that it uses.
    pub weight: u64,
}

/// What one statement adds to a weight, given a hash of it. Size counts for most, since an edit is
/// least likely to change which of two functions is longer.
pub fn weight_of(hash: u64) -> u64 {
    1 << 32 | hash >> 44
}

/// A rank for each fragment. `uses` has each user with what it uses, in the order of the text.
pub fn ranks(
    nodes: &TiSlice<FragmentId, Node>,
    uses: &[(FragmentId, FragmentId)],
) -> TiVec<FragmentId, u32> {
    let mut colours: TiVec<FragmentId, u64> = nodes.iter().map(|node| node.name).collect();
    let mut ranks = dense(nodes.iter().map(|node| node.weight).collect());
    let mut distinct = 0;
    for _ in 0..MAX_ROUNDS {
        // For each fragment, the sums over what it uses and over its users.
        let mut sums: TiVec<FragmentId, [u64; 2]> = filled([0; 2], nodes.len());
        for of_one_user in uses.chunk_by(|a, b| a.0 == b.0) {
            for (position, &(user, used)) in (0..).zip(of_one_user) {
                sums[user][0] += colours[used] >> 32;
                sums[used][1] += (colours[user] >> 32) + position;
            }
        }
        ranks = dense(ranks.into_iter().zip(&sums).collect());
        for ((colour, node), [used, users]) in colours.iter_mut().zip(nodes).zip(sums) {
            let figures = [node.weight, used, users].map(u64::to_le_bytes);
            *colour = xxh3_64_with_seed(figures.as_flattened(), *colour);
        }
        let before =
            std::mem::replace(&mut distinct, colours.iter().collect::<FxHashSet<_>>().len());
        if distinct == before {
            break;
        }
    }
    ranks
}

/// For each key, how many different keys are smaller.
fn dense<K: Copy + Ord>(keys: Vec<K>) -> TiVec<FragmentId, u32> {
    let mut sorted = keys.clone();
    sorted.sort_unstable();
    sorted.dedup();
    keys.iter().map(|key| sorted.partition_point(|other| other < key) as u32).collect()
}
