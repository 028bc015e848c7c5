//! Puts the blocks and phis of a function in single-assignment form in the order of the left side.
//!
//! There every block ends in a branch that names its targets, so the order of all but the first
//! means nothing. The phis at the top of a block take effect at once, so neither does theirs. Whole
//! lines move, and nothing in them changes.

use super::Folded;
use super::plan::Moved;
use crate::compare::align;
use crate::compare::lines::Lines;
use crate::compare::matching::Matcher;
use crate::ir::StatementKind;
use crate::print::{EntityId, EntityKind};
use crate::rules::Dialect;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::ops::Range;

/// `None` if nothing moves.
pub fn fold_lines(dialect: &Dialect, texts: [&Lines; 2]) -> Option<Folded> {
    dialect.ssa.as_ref()?;
    let [old, new] = texts;
    let blocks = [blocks(dialect, old)?, blocks(dialect, new)?];
    let mut moved = Moved::default();
    let places = match_blocks(dialect, texts, &blocks);
    let in_order = sorted(&blocks[1], |at| places[at], &mut moved.blocks);

    // A phi in another place would vote for the one that it has displaced.
    let voters = [(old, &blocks[0]), (new, &in_order)].map(|(text, blocks)| {
        text.in_order(blocks.iter().cloned().flatten().filter(|&at| !is_phi(dialect, text, at)))
    });
    let shapes = voters.each_ref().map(|text| text.shapes(&dialect.registers, b""));
    let counterparts =
        Matcher { texts: voters.each_ref(), shapes }.best(&dialect.registers).counterpart;
    let phis = (0..old.lines.len()).filter(|&at| is_phi(dialect, old, at));
    let places: FxHashMap<EntityId, usize> =
        phis.filter_map(|at| Some((defined(old, at)?, at))).collect();

    let mut order = Vec::with_capacity(new.lines.len());
    for block in in_order {
        let (mut phis, mut done) = (Vec::new(), block.start + 1);
        while done < block.end && is_phi(dialect, new, done) {
            let next =
                (done + 1..block.end).find(|&at| starts_instruction(new, at)).unwrap_or(block.end);
            phis.push(std::mem::replace(&mut done, next)..next);
        }
        let place = |at: usize| places.get(&counterparts[defined(new, phis[at].start)?]?).copied();
        let phis = sorted(&phis, place, &mut moved.instructions).into_iter().flatten();
        order.extend([block.start].into_iter().chain(phis).chain(done..block.end));
    }
    order.extend(order.len()..new.lines.len());
    let texts = || [old.in_order(0..old.lines.len()), new.in_order(order.into_iter())];
    (moved != Moved::default()).then(|| Folded { texts: texts(), moved, plans: None })
}

/// The lines of each block. The entry has all that stands above it too.
fn blocks(dialect: &Dialect, text: &Lines) -> Option<Vec<Range<usize>>> {
    let is_end = |&at: &usize| {
        dialect.directives.get(words(text, at).next().unwrap_or_default()).function_end
    };
    let end = (1..text.lines.len()).rfind(is_end)?;
    let starts = (0..end).filter(|&at| at == 0 || starts_block(text, at));
    let starts: Vec<usize> = starts.chain([end]).collect();
    Some(starts.windows(2).map(|two| two[0]..two[1]).collect())
}

/// For each block on the right, the index of its counterpart. The entries match, and blocks whose
/// content occurs once on each side. Each match then spreads to the targets of its branches.
fn match_blocks(
    dialect: &Dialect,
    texts: [&Lines; 2],
    blocks: &[Vec<Range<usize>>; 2],
) -> Vec<Option<usize>> {
    let mut equals: FxHashMap<Vec<u64>, [Vec<usize>; 2]> = FxHashMap::default();
    let [old_targets, new_targets] = [0, 1].map(|side| {
        let (text, blocks) = (texts[side], blocks[side].iter().enumerate());
        let labels = blocks.clone().skip(1).map(|(at, lines)| (defined(text, lines.start), at));
        let labels: FxHashMap<Option<EntityId>, usize> = labels.collect();
        let shapes = text.shapes(&dialect.registers, b"");
        let targets = |(at, lines): (usize, &Range<usize>)| {
            let body = lines.clone().skip(1).filter(|&line| !is_phi(dialect, text, line));
            let content = body.clone().map(|line| shapes[line].code).collect();
            equals.entry(content).or_default()[side].push(at);
            let names = body.flat_map(|line| text.mentions(line, false));
            names.filter_map(|name| labels.get(&Some(name.entity)).copied()).collect()
        };
        blocks.map(targets).collect::<Vec<Vec<usize>>>()
    });
    let unique = equals.values().filter_map(|[left, right]| match (&left[..], &right[..]) {
        (&[l], &[r]) => Some((l, r)),
        _ => None,
    });
    let mut pending: VecDeque<(usize, usize)> = unique.chain([(0, 0)]).collect();
    pending.make_contiguous().sort_unstable();
    let (mut places, mut is_taken) = (vec![None; blocks[1].len()], vec![false; blocks[0].len()]);
    while let Some((l, r)) = pending.pop_front() {
        if places[r].is_none() && !std::mem::replace(&mut is_taken[l], true) {
            places[r] = Some(l);
            pending.extend(old_targets[l].iter().copied().zip(new_targets[r].iter().copied()));
        }
    }
    places
}

/// Sorts `pieces` by the place that each should have. One without stays behind the one before it.
fn sorted(
    pieces: &[Range<usize>],
    place: impl Fn(usize) -> Option<usize>,
    moved: &mut usize,
) -> Vec<Range<usize>> {
    let anchors = (0..pieces.len()).scan(0, |anchor, index| {
        *anchor = place(index).unwrap_or(*anchor);
        Some((*anchor, index))
    });
    let mut order: Vec<(usize, usize)> = anchors.collect();
    order.sort_unstable();
    *moved += align::displaced(order.iter().map(|&(_, index)| index));
    order.iter().map(|&(_, index)| pieces[index].clone()).collect()
}

fn words(text: &Lines, line: usize) -> impl Iterator<Item = &[u8]> {
    text.text(line).trim_ascii().split(|&byte| byte == b' ')
}

/// The first name on a line.
fn defined(text: &Lines, line: usize) -> Option<EntityId> {
    Some(text.mentions(line, false).first()?.entity)
}

/// Whether the line is the label of any block but the entry.
fn starts_block(text: &Lines, line: usize) -> bool {
    text.lines[line].kind == StatementKind::Label
        && defined(text, line)
            .is_some_and(|entity| matches!(text.entities[entity].kind, EntityKind::Label))
}

/// Not so an annotation, or a further line of the instruction above.
fn starts_instruction(text: &Lines, line: usize) -> bool {
    text.lines[line].kind == StatementKind::Instruction
        && !text.text(line - 1).ends_with(b",")
        && words(text, line)
            .next()
            .is_some_and(|word| !word.starts_with(b"[") && !word.starts_with(b","))
}

fn is_phi(dialect: &Dialect, text: &Lines, line: usize) -> bool {
    let mut words = words(text, line).skip(1);
    words.next() == Some(b"=")
        && words.next().is_some_and(|word| dialect.effects.tables().phis.matches(word))
}
