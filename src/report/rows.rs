//! Which rows of a diff are shown, which face each other, and which of their words differ.

use crate::compare::{Occurrence, Part, Row, align};
use crate::pipeline::printable;
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64;

/// Longer lines are coloured as a whole.
const MAX_MARKED_BYTES: usize = 1000;

/// One line of a view with two columns.
#[derive(Clone, Copy)]
pub struct Facing {
    /// The index of the row in each column. A row that both sides have stands in both.
    pub rows: [Option<usize>; 2],
    /// One is an edit of the other, so that it is worth marking what differs.
    are_twins: bool,
}

/// A stretch of a row, safe to print.
pub struct Piece {
    pub text: String,
    pub is_changed: bool,
    pub name: Option<Occurrence>,
}

impl Part {
    /// The lines of source that stand before some of `rows`.
    pub(super) fn sources_in(&self, rows: &Range<usize>) -> &[(usize, String)] {
        let before = |end: usize| self.sources.partition_point(|&(row, _)| row < end);
        &self.sources[before(rows.start)..before(rows.end)]
    }
}

pub fn hunks(rows: &[Row], context: usize) -> Vec<Range<usize>> {
    let mut hunks: Vec<Range<usize>> = Vec::new();
    for at in (0..rows.len()).filter(|&at| rows[at].side().is_some()) {
        let around = at.saturating_sub(context)
            ..rows.len().min(at.saturating_add(context).saturating_add(1));
        match hunks.last_mut() {
            Some(last) if last.end >= around.start => last.end = around.end,
            _ => hunks.push(around),
        }
    }
    hunks
}

/// Sets the rows in `range` side by side. In a run of changes, rows that start with the same word
/// face each other, and the others fill the room between those.
pub fn facing(rows: &[Row], range: Range<usize>) -> Vec<Facing> {
    let all: Vec<usize> = range.collect();
    let mut lines = Vec::with_capacity(all.len());
    for run in all.chunk_by(|&a, &b| rows[a].side().is_some() && rows[b].side().is_some()) {
        if rows[run[0]].side().is_none() {
            lines.push(Facing { rows: [Some(run[0]); 2], are_twins: false });
            continue;
        }
        let (old, new): (Vec<usize>, Vec<usize>) =
            run.iter().partition(|&&at| rows[at].side() == Some(0));
        let first_words = |side: &[usize]| -> Vec<u64> {
            let words =
                side.iter().map(|&at| rows[at].text.trim_ascii().split(u8::is_ascii_whitespace));
            words.map(|mut words| xxh3_64(words.next().unwrap_or_default())).collect()
        };
        let unlike = match (old.len(), new.len()) {
            (1, 1) => Vec::new(),
            _ => align::hunks(&first_words(&old), &first_words(&new)),
        };
        let mut done = (0, 0);
        for (left, right) in unlike.into_iter().chain([(old.len()..old.len(), 0..0)]) {
            let twins = old[done.0..left.start].iter().zip(&new[done.1..]);
            lines
                .extend(twins.map(|(&l, &r)| Facing { rows: [Some(l), Some(r)], are_twins: true }));
            done = (left.end, right.end);
            let sides = [&old[left], &new[right]];
            lines.extend((0..sides[0].len().max(sides[1].len())).map(|at| Facing {
                rows: sides.map(|side| side.get(at).copied()),
                are_twins: false,
            }));
        }
    }
    lines
}

impl Facing {
    pub fn is_common(&self) -> bool {
        self.rows[0] == self.rows[1]
    }

    /// The stretches of the row on `side` that its twin does not have.
    pub fn changed_words(&self, rows: &[Row], side: usize) -> Vec<Range<usize>> {
        match (self.rows[side], self.rows[1 - side]) {
            (Some(own), Some(other)) if self.are_twins => {
                differing_words(&rows[own].text, &rows[other].text)
            }
            _ => Vec::new(),
        }
    }

    /// The row on `side`, cut wherever a name or a change starts or ends.
    pub fn pieces(&self, rows: &[Row], side: usize) -> Vec<Piece> {
        let Some(Row { text, names, .. }) = self.rows[side].map(|at| &rows[at]) else {
            return Vec::new();
        };
        let changes = self.changed_words(rows, side);
        let ranges = changes.iter().cloned().chain(names.iter().map(|name| name.span.range()));
        let mut cuts: Vec<usize> = ranges.flat_map(|it| [it.start, it.end]).collect();
        cuts.extend([0, text.len()]);
        cuts.sort_unstable();
        cuts.dedup();
        let piece = |cut: &[usize]| {
            let untabbed = text[cut[0]..cut[1]].split(|&byte| byte == b'\t').map(printable);
            let name = names.get(names.partition_point(|name| name.span.range().end <= cut[0]));
            Piece {
                text: untabbed.collect::<Vec<_>>().join("  "),
                is_changed: changes.iter().any(|change| change.contains(&cut[0])),
                name: name.filter(|name| name.span.range().contains(&cut[0])).copied(),
            }
        };
        cuts.windows(2).map(piece).collect()
    }
}

/// The stretches of `text` that `other` does not have.
fn differing_words(text: &[u8], other: &[u8]) -> Vec<Range<usize>> {
    if text.len().max(other.len()) > MAX_MARKED_BYTES {
        return Vec::new();
    }
    let is_word =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_%$.'@#".contains(byte) || !byte.is_ascii();
    let words =
        |text| <[u8]>::chunk_by(text, |a, b| is_word(a) && is_word(b) || *a == b' ' && *b == b' ');
    let hashes = |text| words(text).map(|word| xxh3_64(word.trim_ascii())).collect::<Vec<u64>>();
    let offset = |count: usize| words(text).take(count).map(<[u8]>::len).sum::<usize>();
    let hunks = align::hunks(&hashes(text), &hashes(other));
    hunks
        .into_iter()
        .filter(|(own, _)| !own.is_empty())
        .map(|(own, _)| offset(own.start)..offset(own.end))
        .collect()
}
