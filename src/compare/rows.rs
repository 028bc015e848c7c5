//! The lines of a part's diff.

use super::Names;
use super::align::{self, Hunk};
use super::lines::Lines;
use super::matching::{Matcher, Matching};
use super::part::{Only, Part, Row, Spelled, Verdict};
use super::spelling::Speller;
use crate::ir::StatementKind;
use crate::print::EntityKind;
use crate::rules::Dialect;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

impl Part {
    pub(super) fn of_plain_text(left: &[u8], right: &[u8]) -> Self {
        let lines = [left, right]
            .map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<&[u8]>>());
        let [old, new] = lines
            .each_ref()
            .map(|lines| lines.iter().map(|line| xxh3_64(line)).collect::<Vec<u64>>());
        let text = |side: usize, line: usize| match lines[side][line].strip_suffix(b"\n") {
            Some(text) => text.to_vec(),
            None => [lines[side][line], b"\n\\ No newline at end of file"].concat(),
        };
        let mut part =
            Part::without_lines(if left == right { Verdict::Identical } else { Verdict::Changed });
        part.add_rows(
            &align::hunks(&old, &new),
            old.len(),
            |_, line| line as u32 + 1,
            |line| text(0, line),
            text,
        );
        part
    }

    /// Lines that `may_respell` lets be equal are shown in the first text's spelling.
    pub(super) fn fill(
        &mut self,
        dialect: &Dialect,
        texts: [&Lines; 2],
        own_names: [&[u8]; 2],
        names: Names,
        may_respell: bool,
    ) {
        let matcher_of = |texts| Matcher::new(texts, &dialect.registers, own_names);
        let respelled = may_respell.then(|| texts.map(|text| text.respelled(dialect)));
        let matcher = matcher_of(respelled.as_ref().map_or(texts, |both| both.each_ref()));
        let mut matching = matcher.best(&dialect.registers);
        if may_respell {
            let [old, new] = matcher_of(texts).keys(&matching.counterpart, true);
            let common = align::common(&matching.hunks, old.len());
            self.respelled = common.filter(|&(l, r)| old[l] != new[r]).count();
        }
        let keys = matcher.keys(&matching.counterpart, false);
        self.only = sort_of_change(texts, &matching, keys.clone());
        self.moved_slots = moved_slots(texts, &matching);
        let number = |side: usize, line: usize| texts[side].lines[line].source_line;
        let length = texts[0].lines.len();
        if names == Names::Canonical {
            let hunks =
                if matching.hunks.is_empty() { Vec::new() } else { matcher.canonical_hunks() };
            let text = |side: usize, line: usize| {
                Spelled::from(texts[side].text(line).to_vec()).with_tuples(dialect)
            };
            self.add_rows(&hunks, length, number, |line| text(0, line), text);
        } else {
            let allocated = if may_respell { None } else { matcher.as_allocated(&matching) };
            let is_allocated = allocated.is_some();
            let keys = allocated.map_or(keys, |(keys, hunks)| {
                matching.hunks = hunks;
                keys
            });
            let speller = Speller::new(dialect, texts, &matching, is_allocated);
            let moves = moves(texts, &matching.hunks, &keys);
            let changed = |side: usize, line: usize| {
                let mut spelled = speller.changed(side, line);
                spelled.text.extend(moves.get(&(side, line)).map_or("", |mark| mark).bytes());
                spelled
            };
            self.add_rows(&matching.hunks, length, number, |line| speller.common(line), changed);
        }
    }

    /// Says once that the symbol `old` is now `new`, on the row that defines it.
    pub(super) fn show_rename(&mut self, old: &[u8], new: &[u8]) {
        let place = |row: &Row| row.lines[1].and(memchr::memmem::find(&row.text, old));
        let is_label =
            |row: &Row| row.lines[1].is_some() && row.text.strip_suffix(b":") == Some(old);
        let label = self.rows.iter().position(is_label);
        let at = label
            .or_else(|| self.rows.iter().position(|row| place(row).is_some()))
            .unwrap_or_else(|| {
                self.rows.insert(0, Row::new([self.old_line, self.new_line], old.to_vec()));
                0
            });
        let (row, start) = (&self.rows[at], place(&self.rows[at]).unwrap_or(0));
        let text = [&row.text[..start], new, &row.text[start + old.len()..]].concat();
        let renamed = Row::new([None, row.lines[1]], text);
        if row.lines[0].is_some() {
            self.rows[at].lines[1] = None;
            self.rows.insert(at + 1, renamed);
            (self.removed, self.added) = (self.removed + 1, self.added + 1);
        } else {
            self.rows[at] = renamed;
        }
    }

    pub(super) fn add_rows<T: Into<Spelled>>(
        &mut self,
        hunks: &[Hunk],
        left_length: usize,
        number: impl Fn(usize, usize) -> u32,
        unchanged: impl Fn(usize) -> T,
        changed: impl Fn(usize, usize) -> T,
    ) {
        let mut common = align::common(hunks, left_length).peekable();
        let context = |(l, r): (usize, usize)| {
            Row::new([Some(number(0, l)), Some(number(1, r))], unchanged(l))
        };
        for hunk in hunks {
            self.rows.extend(
                std::iter::from_fn(|| common.next_if(|&(l, _)| l < hunk.0.start)).map(context),
            );
            (self.removed, self.added) = (self.removed + hunk.0.len(), self.added + hunk.1.len());
            let removed = |l| Row::new([Some(number(0, l)), None], changed(0, l));
            let added = |r| Row::new([None, Some(number(1, r))], changed(1, r));
            self.rows.extend(hunk.0.clone().map(removed).chain(hunk.1.clone().map(added)));
        }
        self.rows.extend(common.map(context));
    }
}

fn moved_slots(texts: [&Lines; 2], matching: &Matching) -> usize {
    let pairs = texts[1].entities.iter().zip(&matching.counterpart);
    let slots = pairs.filter(|(entity, _)| matches!(entity.kind, EntityKind::Slot(_)));
    slots
        .filter(|(new, old)| old.is_some_and(|old| texts[0].entities[old].spelling != new.spelling))
        .count()
}

/// The mark of each instruction, by its side and its line, that is removed in one place and added in
/// just one other.
fn moves(
    texts: [&Lines; 2],
    hunks: &[Hunk],
    keys: &[Vec<u64>; 2],
) -> FxHashMap<(usize, usize), &'static str> {
    let mut changed: FxHashMap<u64, [Vec<(usize, usize)>; 2]> = FxHashMap::default();
    for (hunk, (removed, added)) in hunks.iter().enumerate() {
        for (side, lines) in [removed, added].into_iter().enumerate() {
            for line in
                lines.clone().filter(|&at| texts[side].lines[at].kind == StatementKind::Instruction)
            {
                changed.entry(keys[side][line]).or_default()[side].push((hunk, line));
            }
        }
    }
    let mut marks = FxHashMap::default();
    for [removed, added] in changed.values() {
        // Within one hunk, only a note differs.
        if let (&[(from, old)], &[(to, new)]) = (&removed[..], &added[..])
            && from != to
        {
            let mark = if from < to { "  {moved down}" } else { "  {moved up}" };
            marks.extend([((0, old), mark), ((1, new), mark)]);
        }
    }
    marks
}

/// `keys` are those of the lines without their notes.
fn sort_of_change(texts: [&Lines; 2], matching: &Matching, keys: [Vec<u64>; 2]) -> Option<Only> {
    let is_code =
        |text: &&Lines| text.lines.iter().any(|line| line.kind == StatementKind::Instruction);
    if matching.hunks.is_empty() || !texts.iter().all(is_code) {
        return None;
    }
    let [mut left, mut right] = keys;
    if left == right {
        return Some(Only::Scratch);
    }
    left.sort_unstable();
    right.sort_unstable();
    (left == right).then_some(Only::Reordered)
}
