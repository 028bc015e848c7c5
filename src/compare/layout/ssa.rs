//! Puts the blocks and phis of a function in single-assignment form in the order of the left side.
//!
//! There every block ends in a branch that names its targets, so the order of all but the first
//! means nothing. The phis at the top of a block take effect at once, so neither does theirs. Whole
//! lines move, and nothing in them changes.

use super::Folded;
use super::plan::Moved;
use crate::compare::align;
use crate::compare::lines::Lines;
use crate::compare::matching::{Counterparts, Matcher};
use crate::ir::StatementKind;
use crate::print::{EntityId, EntityKind};
use crate::rules::Dialect;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// `None` if nothing moves.
pub fn fold_lines(dialect: &Dialect, texts: [&Lines; 2]) -> Option<Folded> {
    dialect.ssa.as_ref()?;
    // A phi in another place would vote for the one that it has displaced.
    let voters = texts
        .map(|text| text.in_order((0..text.lines.len()).filter(|&at| !is_phi(dialect, text, at))));
    let shapes = voters.each_ref().map(|text| text.shapes(&dialect.registers, b""));
    let counterparts =
        Matcher { texts: voters.each_ref(), shapes }.best(&dialect.registers).counterpart;
    let [old, new] = texts;
    let defining =
        (0..old.lines.len()).filter(|&at| starts_block(old, at) || is_phi(dialect, old, at));
    let places: FxHashMap<EntityId, usize> =
        defining.filter_map(|at| Some((defined(old, at)?, at))).collect();
    let sorted = |pieces: Vec<Range<usize>>, moved: &mut usize| {
        sorted(new, &counterparts, &places, pieces, moved)
    };

    let is_end = |&at: &usize| {
        dialect.directives.get(words(new, at).next().unwrap_or_default()).function_end
    };
    let end = (0..new.lines.len()).rfind(is_end)?;
    let starts: Vec<usize> = (0..end).filter(|&at| starts_block(new, at)).chain([end]).collect();
    let (mut moved, mut order) = (Moved::default(), Vec::from_iter(0..starts[0]));
    for block in sorted(starts.windows(2).map(|two| two[0]..two[1]).collect(), &mut moved.blocks) {
        let (mut phis, mut done) = (Vec::new(), block.start + 1);
        while done < block.end && is_phi(dialect, new, done) {
            let next =
                (done + 1..block.end).find(|&at| starts_instruction(new, at)).unwrap_or(block.end);
            phis.push(std::mem::replace(&mut done, next)..next);
        }
        order.push(block.start);
        order.extend(
            sorted(phis, &mut moved.instructions).into_iter().flatten().chain(done..block.end),
        );
    }
    order.extend(end..new.lines.len());
    let texts = || [old.in_order(0..old.lines.len()), new.in_order(order.into_iter())];
    (moved != Moved::default()).then(|| Folded { texts: texts(), moved, plans: None })
}

/// Sorts pieces of `text` by the places of their counterparts. One without stays behind the one before it.
fn sorted(
    text: &Lines,
    counterparts: &Counterparts,
    places: &FxHashMap<EntityId, usize>,
    pieces: Vec<Range<usize>>,
    moved: &mut usize,
) -> Vec<Range<usize>> {
    let mut anchor = 0;
    let place = |(index, piece): (usize, &Range<usize>)| {
        let own = defined(text, piece.start).and_then(|entity| places.get(&counterparts[entity]?));
        anchor = own.copied().unwrap_or(anchor);
        (anchor, index)
    };
    let mut order: Vec<(usize, usize)> = pieces.iter().enumerate().map(place).collect();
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
