//! The longest common subsequence of two lists of hashes.
//!
//! An exact answer takes quadratic time on unrelated inputs. Past `EXACT_LINES`, imara-diff's
//! bounded search is used instead: its diff may be longer than need be, but it is still a diff.

use gix_imara_diff::{Algorithm, Diff, InternedInput};
use std::ops::Range;

const EXACT_LINES: usize = 8000;

/// Lines of the first list that give way to lines of the second.
pub type Hunk = (Range<usize>, Range<usize>);

pub fn hunks(before: &[u64], after: &[u64]) -> Vec<Hunk> {
    let mut input: InternedInput<u64> = InternedInput::default();
    input.reserve(before.len() as u32, after.len() as u32);
    input.update_before(before.iter().copied());
    input.update_after(after.iter().copied());
    let is_small = before.len() + after.len() <= EXACT_LINES;
    let mut diff =
        Diff::compute(if is_small { Algorithm::MyersMinimal } else { Algorithm::Myers }, &input);
    diff.postprocess_no_heuristic(&input);
    let wide = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|hunk| (wide(hunk.before), wide(hunk.after))).collect()
}

pub fn changed_lines(hunks: &[Hunk]) -> usize {
    hunks.iter().map(|(before, after)| before.len() + after.len()).sum()
}

/// The lines outside of `hunks`, in pairs. The first list has `length` lines.
pub fn common(hunks: &[Hunk], length: usize) -> impl Iterator<Item = (usize, usize)> + '_ {
    let starts =
        [(0, 0)].into_iter().chain(hunks.iter().map(|(before, after)| (before.end, after.end)));
    let ends = hunks.iter().map(|(before, _)| before.start).chain([length]);
    starts.zip(ends).flat_map(|((left, right), end)| (left..end).zip(right..))
}

/// How few of the numbers from zero on must move for them to stand in the order `order`.
pub fn displaced(order: impl Iterator<Item = usize>) -> usize {
    // The others are a longest increasing subsequence. `ends` has the least end for each length.
    let (mut ends, mut count): (Vec<usize>, usize) = (Vec::new(), 0);
    for number in order {
        let length = ends.partition_point(|&end| end < number);
        ends.splice(length..ends.len().min(length + 1), [number]);
        count += 1;
    }
    count - ends.len()
}
