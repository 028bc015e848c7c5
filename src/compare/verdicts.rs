//! Compares each pair of fragments, and gives its verdict.

use super::layout::{self, Moved};
use super::lines::Lines;
use super::pairing::Pair;
use super::part::{Only, Part, PartKind, Verdict};
use super::side::Side;
use super::{View, backstop, callers, confirmation, order, renames};
use crate::Result;
use crate::parallel::in_order;
use crate::pipeline::printable;
use crate::syntax::{FragmentId, FragmentKind};
use rustc_hash::FxHashSet;

/// Below this many lines to align, threads cost more than they save.
const PARALLEL_LINES: usize = 20_000;

/// `is_converted` says that equal text does not mean equal bytes: the inputs differ, and one of
/// them was decoded or disassembled.
pub fn compare(
    sides: &[Side; 2],
    mut pairs: Vec<Pair>,
    is_converted: bool,
    view: View,
) -> Result<Vec<Part>> {
    let compared = [0, 1].map(|side| {
        let all =
            pairs.iter().filter(|pair| !pair.is_forced).flat_map(|pair| &pair.fragments[side]);
        let mut all: Vec<FragmentId> = all.copied().collect();
        all.sort_unstable();
        all
    });
    // Nearly every edit of a binary file moves what follows it. That is worth a line only if
    // there is no edit to see.
    let is_layout = |pair: &Pair| {
        (0..2).any(|side| {
            let line = sides[side].module.and_then(|module| module.input.listed.layout);
            matches!(pair.fragments[side][..], [only] if line.is_some_and(|line| sides[side].fragment(only).line == line))
        })
    };
    let addresses: Vec<Pair> = pairs.extract_if(.., |pair| is_layout(pair)).collect();
    let mut parts = compare_pairs(sides, pairs, is_converted, view)?;
    let is_all_same = |parts: &[Part]| parts.iter().all(|part| part.verdict.is_same());
    if sides[0].whole != sides[1].whole {
        parts.extend(order::moved(sides, &compared, is_all_same(&parts), |module, index| {
            module.survey.is_ordered[index]
        }));
    }
    if sides[0].whole != sides[1].whole && is_all_same(&parts) {
        parts.extend(order::moved(sides, &compared, false, |module, index| {
            module.input.listed.is_ordered(module.layout.fragments[index].line)
        }));
    }
    if is_all_same(&parts) {
        let addresses = compare_pairs(sides, addresses, is_converted, view)?.into_iter();
        let changed = addresses.filter(|part| !part.verdict.is_same());
        parts.extend(changed.map(|part| Part {
            name: "(layout)".into(),
            kind: PartKind::Rest,
            ..part
        }));
    }
    Ok(parts)
}

fn compare_pairs(
    sides: &[Side; 2],
    pairs: Vec<Pair>,
    is_converted: bool,
    view: View,
) -> Result<Vec<Part>> {
    let Some(dialect) = sides.iter().find_map(|side| Some(side.module?.dialect)) else {
        return Ok(Vec::new());
    };
    // Equal output of the filter settles it, however the two were cut into fragments.
    let is_all_same = sides[0].whole == sides[1].whole && pairs.iter().all(|pair| !pair.is_forced);
    let new_name =
        |pair: &Pair| pair.fragments[1].first().and_then(|id| sides[1].new_names.get(id));
    let is_same =
        |pair: &Pair| (is_all_same || pair.has_equal_text(sides)) && new_name(pair).is_none();
    let texts_of = |side: usize| {
        let needed =
            |pair| if view.whole || !is_same(pair) { &pair.fragments[side][..] } else { &[] };
        sides[side].texts(&pairs.iter().map(needed).collect::<Vec<&[FragmentId]>>())
    };
    let mut texts: Vec<[Lines; 2]> =
        texts_of(0)?.into_iter().zip(texts_of(1)?).map(Into::into).collect();
    for (pair, texts) in pairs.iter().zip(&mut texts) {
        show_context(sides, pair, texts);
    }
    let mut folded = layout::fold(sides, if is_all_same { &[] } else { &pairs }, view)?;
    for (&at, folded) in &mut folded {
        show_context(sides, &pairs[at], &mut folded.texts);
    }

    let jobs: Vec<usize> = (0..pairs.len()).collect();
    let lines: usize = texts.iter().flatten().map(|text| text.lines.len()).sum();
    let work = |&at: &usize| -> Result<Part> {
        let pair = &pairs[at];
        let mut part = Part::outline(sides, pair);
        if view.whole || !is_same(pair) {
            let own_name = |side: usize| {
                if pair.is_forced { sides[side].name(pair.fragments[side][0]) } else { b"" }
            };
            let own_names = [own_name(0), own_name(1)];
            part.fill(dialect, texts[at].each_ref(), own_names, view.names, false);
            let of_lines = layout::movable(sides, pair, view)
                .and_then(|_| layout::fold_lines(dialect, texts[at].each_ref()));
            let may_respell = !dialect.effects.spellings.is_empty()
                && layout::movable(sides, pair, view).is_some();
            let unmoved = may_respell.then(|| (&texts[at], Moved::default()));
            let moved = folded.get(&at).or(of_lines.as_ref()).map(|one| (&one.texts, one.moved));
            for (texts, moved) in unmoved.into_iter().chain(moved) {
                if part.lines() == 0 {
                    break;
                }
                let mut other = Part {
                    moved_blocks: moved.blocks,
                    moved_instructions: moved.instructions,
                    moved_hints: moved.hints,
                    ..Part::outline(sides, pair)
                };
                other.fill(dialect, texts.each_ref(), own_names, view.names, may_respell);
                if other.lines() < part.lines() && other.folded().is_some() {
                    part = other;
                }
            }
        }
        let is_reordered = part.folded().is_some() && part.lines() == 0;
        if is_reordered {
            part.only = Some(Only::Reordered);
        }
        part.verdict = match pair.fragments.each_ref().map(Vec::is_empty) {
            [true, _] if !pair.is_rest && !is_all_same => Verdict::Added,
            [_, true] if !pair.is_rest && !is_all_same => Verdict::Removed,
            _ if part.lines() > 0 && !is_all_same => Verdict::Changed,
            _ if is_reordered && !view.ignore_order => Verdict::Changed,
            _ if is_identical(sides, pair, is_converted)? => Verdict::Identical,
            _ => Verdict::Same,
        };
        // Instructions in another order have other bits: those that say how long each waits.
        if part.verdict == Verdict::Same
            && part.respelled + part.moved_instructions + part.moved_blocks == 0
        {
            let rows = backstop::encodings(sides, &pair.fragments)?;
            part.rows.retain(|_| view.whole || rows.is_empty());
            part.change_to(rows);
        }
        Ok(part)
    };
    let mut parts = Vec::with_capacity(jobs.len());
    let batches = jobs.chunks(16);
    let most_threads = if lines > PARALLEL_LINES { batches.len() } else { 1 };
    in_order(
        batches,
        most_threads,
        |batch| batch.iter().map(work).collect(),
        |done: Result<Vec<Part>>| {
            parts.extend(done?);
            Ok(())
        },
    )?;
    confirmation::confirm_verdicts(sides, &pairs, &folded, &mut parts)?;
    for at in callers::untouched(dialect, sides, (&pairs, &texts, &parts), is_converted)? {
        parts[at] = Part { verdict: Verdict::Identical, ..Part::outline(sides, &pairs[at]) };
        if view.whole {
            parts[at].fill(dialect, [&texts[at][1]; 2], [b""; 2], view.names, false);
        }
    }
    // A rename that changes the same letters as an earlier one, as that of a namespace does, gets no lines.
    let mut shown: FxHashSet<[&[u8]; 2]> = FxHashSet::default();
    for (pair, part) in pairs.iter().zip(&mut parts).filter(|_| !view.ignore_renames) {
        if let Some(new) = new_name(pair) {
            let old = sides[1].name(pair.fragments[1][0]);
            if shown.insert(renames::difference(old, new)) || view.whole {
                part.show_rename(old, new);
            } else {
                part.is_renamed_alike = true;
            }
            part.verdict = if part.verdict.is_same() { Verdict::Renamed } else { part.verdict };
        }
    }
    Ok(parts)
}

pub fn is_identical(sides: &[Side; 2], pair: &Pair, is_converted: bool) -> Result<bool> {
    let has_equal_bytes = !is_converted || backstop::is_same_code(sides, &pair.fragments);
    Ok(has_equal_bytes
        && sides[0].original(&pair.fragments[0])? == sides[1].original(&pair.fragments[1])?)
}

/// What a fragment inherits from the text above it is shown only where it differs.
fn show_context(sides: &[Side; 2], pair: &Pair, texts: &mut [Lines; 2]) {
    let modes = [0, 1].map(|side| sides[side].modes(&pair.fragments[side]));
    for (side, text) in texts.iter_mut().enumerate().filter(|(_, text)| !text.lines.is_empty()) {
        if pair.fragments[1 - side].is_empty() {
            if text.starts_with_section
                && sides[side].digests[pair.fragments[side][0]].repeats_section
            {
                text.lines.remove(0);
            }
        } else {
            modes[side]
                .iter()
                .filter(|mode| !modes[1 - side].contains(mode))
                .for_each(|mode| text.prepend(mode));
        }
    }
}

impl Part {
    pub(super) fn lines(&self) -> usize {
        self.removed + self.added
    }

    pub(super) fn without_lines(verdict: Verdict) -> Self {
        Part { verdict, ..Part::default() }
    }

    fn outline(sides: &[Side; 2], pair: &Pair) -> Self {
        let first = [0, 1].map(|side| pair.fragments[side].first().map(|&index| (side, index)));
        let [old_name, name] = first.map(|first| {
            first
                .filter(|_| !pair.is_rest)
                .map(|(side, index)| printable(sides[side].shown_name(index)))
        });
        let [old_line, new_line] =
            first.map(|first| first.map(|(side, index)| sides[side].fragment(index).line));
        let kind = match first[1].or(first[0]).map(|(side, index)| sides[side].fragment(index).kind)
        {
            _ if pair.is_rest => PartKind::Rest,
            Some(FragmentKind::Function) => PartKind::Function,
            _ => PartKind::Data,
        };
        let name = name.or(old_name.clone()).unwrap_or_default();
        Part {
            old_name: old_name.filter(|old| *old != name),
            name,
            kind,
            old_line,
            new_line,
            first_fragments: first.map(|first| first.map(|(_, index)| index)),
            ..Part::default()
        }
    }
}
