//! Compares each pair of pieces, and gives its verdict.

use super::align::{self, Hunk};
use super::cost::CostChange;
use super::listing::Listing;
use super::matching::{Matcher, Matching};
use super::pairing::Pair;
use super::side::Side;
use super::spelling::Speller;
use super::{Names, View};
use crate::Result;
use crate::pipeline::{in_order, printable};
use crate::rules::Dialect;
use crate::syntax::{Kind, PieceKind};
use rustc_hash::FxHashMap;
use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Below this many lines to align, threads cost more than they save.
const PARALLEL_LINES: usize = 20_000;

/// A function, a data object or the rest of the file, on both sides.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Part {
    /// Its canonical name; in the second text, if it is there. Empty for the rest of the file.
    pub name: String,
    /// Its name in the first text, if that is another.
    pub old_name: Option<String>,
    /// What it is.
    pub kind: PartKind,
    /// How it differs.
    pub verdict: Verdict,
    /// Set if the change is of one mild sort. It is a change all the same.
    pub only: Option<Only>,
    /// The number of lines that the diff removes.
    pub removed: usize,
    /// The number of lines that the diff adds.
    pub added: usize,
    /// Where it starts in the first text.
    pub old_line: Option<u32>,
    /// Where it starts in the second text.
    pub new_line: Option<u32>,
    /// All its lines if it differs, and else only under `View::whole`.
    #[serde(skip)]
    pub(crate) rows: Vec<Row>,
    /// Only under `View::cost`.
    pub(crate) cost: Option<CostChange>,
    /// Lines of source, each with the row that it stands before. Only under `View::source`.
    #[serde(skip)]
    pub(crate) sources: Vec<(usize, String)>,
    #[serde(skip)]
    pub(crate) first_pieces: [Option<u32>; 2],
}

/// What a [`Part`] is.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PartKind {
    /// A function, with its cold part and its tables.
    Function,
    /// A constant, a variable or a declaration.
    Data,
    /// All else, in its order.
    #[default]
    Rest,
}

/// How a [`Part`] differs.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Byte for byte.
    #[default]
    Identical,
    /// The same up to names, and to the text that is dropped.
    Same,
    /// The same function under another symbol.
    Renamed,
    /// More than names differ.
    Changed,
    /// Only in the second text.
    Added,
    /// Only in the first text.
    Removed,
}

/// A sort of change that is often harmless.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Only {
    /// The same lines in another order.
    Reordered,
    /// Another value lies in a register that a call or a return might read.
    Scratch,
}

/// One line of a diff, with its number on each side that has it.
#[derive(Debug)]
pub(crate) struct Row {
    pub lines: [Option<u32>; 2],
    pub text: Box<[u8]>,
}

impl Verdict {
    /// Whether it is no difference.
    pub fn is_same(self) -> bool {
        matches!(self, Verdict::Identical | Verdict::Same)
    }
}

pub fn compare(sides: &[Side; 2], mut pairs: Vec<Pair>, view: View) -> Result<Vec<Part>> {
    let Some(dialect) = sides.iter().find_map(|side| Some(side.file?.dialect)) else {
        return Ok(Vec::new());
    };
    // Equal output of the filter settles it, however the two were cut into pieces.
    let is_all_same = sides[0].whole == sides[1].whole && pairs.iter().all(|pair| !pair.is_forced);
    let is_same = |pair: &Pair| {
        let digests = |side: usize| {
            pair.pieces[side]
                .iter()
                .map(move |&index| sides[side].digests[index as usize].canonical)
        };
        is_all_same || digests(0).eq(digests(1))
    };
    let listings_of = |side: usize| {
        let needed = |pair| if view.whole || !is_same(pair) { &pair.pieces[side][..] } else { &[] };
        sides[side].listings(&pairs.iter().map(needed).collect::<Vec<&[u32]>>())
    };
    let mut listings: Vec<[Listing; 2]> =
        listings_of(0)?.into_iter().zip(listings_of(1)?).map(Into::into).collect();
    let is_renamed = pair_renamed(dialect, sides, &mut pairs, &mut listings);
    for (pair, listings) in pairs.iter().zip(&mut listings) {
        show_context(sides, pair, listings);
    }

    let jobs: Vec<usize> = (0..pairs.len())
        .filter(|&at| pairs[at].pieces.iter().any(|pieces| !pieces.is_empty()))
        .collect();
    let lines: usize = listings.iter().flatten().map(|listing| listing.lines.len()).sum();
    let work = |_: &mut (), &at: &usize| -> Result<Part> {
        let (pair, [left, right]) = (&pairs[at], &listings[at]);
        let mut part = Part::outline(sides, pair);
        if view.whole || !is_same(pair) {
            let own_name = |side: usize| {
                if pair.is_forced { sides[side].name(pair.pieces[side][0]) } else { b"" }
            };
            part.fill(dialect, [left, right], [own_name(0), own_name(1)], view.names);
        }
        part.verdict = match pair.pieces.each_ref().map(Vec::is_empty) {
            _ if is_renamed[at] => Verdict::Renamed,
            [true, _] if !pair.is_rest && !is_all_same => Verdict::Added,
            [_, true] if !pair.is_rest && !is_all_same => Verdict::Removed,
            _ if part.removed + part.added > 0 && !is_all_same => Verdict::Changed,
            _ if sides[0].original(&pair.pieces[0])? == sides[1].original(&pair.pieces[1])? => {
                Verdict::Identical
            }
            _ => Verdict::Same,
        };
        Ok(part)
    };
    let mut parts = Vec::with_capacity(jobs.len());
    let batches: Vec<&[usize]> = jobs.chunks(16).collect();
    in_order(
        &batches,
        lines > PARALLEL_LINES,
        |state, batch| batch.iter().map(|at| work(state, at)).collect(),
        |_, done: Result<Vec<Part>>| {
            parts.extend(done?);
            Ok(())
        },
    )?;
    Ok(parts)
}

/// Joins each added function with a removed one that has the same body, and says which it joined.
fn pair_renamed(
    dialect: &Dialect,
    sides: &[Side; 2],
    pairs: &mut [Pair],
    listings: &mut [[Listing; 2]],
) -> Vec<bool> {
    let lone_body = |side: usize, at: usize| {
        let (&[index], []) = (&pairs[at].pieces[side][..], &pairs[at].pieces[1 - side][..]) else {
            return None;
        };
        let listing = &listings[at][side];
        let shapes = listing.shapes(&dialect.registers, sides[side].name(index));
        let hash_line = |hash: u64, line: usize| {
            let names = listing
                .mentions(line, true)
                .iter()
                .map(|mention| listing.slice(mention.span.start..mention.span.end));
            names.fold(
                xxh3_64_with_seed(&shapes[line].with_note.to_le_bytes(), hash),
                |hash, name| xxh3_64_with_seed(name, hash),
            )
        };
        (sides[side].piece(index).kind == PieceKind::Function && !pairs[at].is_rest)
            .then(|| (0..shapes.len()).fold(0, hash_line))
    };
    let mut removed: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for at in (0..pairs.len()).rev() {
        lone_body(0, at).into_iter().for_each(|body| removed.entry(body).or_default().push(at));
    }
    let joined: Vec<(usize, usize)> = (0..pairs.len())
        .filter_map(|at| Some((removed.get_mut(&lone_body(1, at)?)?.pop()?, at)))
        .collect();
    let mut is_renamed = vec![false; pairs.len()];
    for (old, new) in joined {
        pairs[new].pieces[0] = std::mem::take(&mut pairs[old].pieces[0]);
        listings[new][0] = std::mem::take(&mut listings[old][0]);
        is_renamed[new] = true;
    }
    is_renamed
}

/// What a piece inherits from the text above it is shown only where it differs.
fn show_context(sides: &[Side; 2], pair: &Pair, listings: &mut [Listing; 2]) {
    let modes = [0, 1].map(|side| sides[side].modes(&pair.pieces[side]));
    for (side, listing) in
        listings.iter_mut().enumerate().filter(|(_, listing)| !listing.lines.is_empty())
    {
        if pair.pieces[1 - side].is_empty() {
            if listing.starts_with_section
                && sides[side].digests[pair.pieces[side][0] as usize].repeats_section
            {
                listing.lines.remove(0);
            }
        } else {
            modes[side]
                .iter()
                .filter(|mode| !modes[1 - side].contains(mode))
                .for_each(|mode| listing.prepend(mode));
        }
    }
}

impl Part {
    pub(super) fn without_lines(verdict: Verdict) -> Self {
        Part { verdict, ..Part::default() }
    }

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
        let changed = |hunk: &Hunk| {
            [(0, hunk.0.clone()), (1, hunk.1.clone())]
                .map(|(side, lines)| lines.map(|line| text(side, line)).collect())
        };
        part.add_rows(
            &align::hunks(&old, &new),
            old.len(),
            |_, line| line as u32 + 1,
            |line| text(0, line),
            changed,
        );
        part
    }

    fn outline(sides: &[Side; 2], pair: &Pair) -> Self {
        let first = [0, 1].map(|side| pair.pieces[side].first().map(|&index| (side, index)));
        let [old_name, name] = first.map(|first| {
            first.filter(|_| !pair.is_rest).map(|(side, index)| printable(sides[side].name(index)))
        });
        let [old_line, new_line] =
            first.map(|first| first.map(|(side, index)| sides[side].piece(index).line));
        let kind = match first[1].or(first[0]).map(|(side, index)| sides[side].piece(index).kind) {
            _ if pair.is_rest => PartKind::Rest,
            Some(PieceKind::Function) => PartKind::Function,
            _ => PartKind::Data,
        };
        let name = name.or(old_name.clone()).unwrap_or_default();
        Part {
            old_name: old_name.filter(|old| *old != name),
            name,
            kind,
            old_line,
            new_line,
            first_pieces: first.map(|first| first.map(|(_, index)| index)),
            ..Part::default()
        }
    }

    fn fill(
        &mut self,
        dialect: &Dialect,
        listings: [&Listing; 2],
        own_names: [&[u8]; 2],
        names: Names,
    ) {
        let shapes = [0, 1].map(|side| listings[side].shapes(&dialect.registers, own_names[side]));
        let matcher = Matcher { listings, shapes };
        let matching = matcher.best();
        self.only = sort_of_change(&matcher, &matching);
        let number = |side: usize, line: usize| listings[side].lines[line].source_line;
        if names == Names::Canonical && !matching.hunks.is_empty() {
            let changed = |hunk: &Hunk| {
                [(0, hunk.0.clone()), (1, hunk.1.clone())].map(|(side, lines)| {
                    lines.map(|line| listings[side].text(line).to_vec()).collect()
                })
            };
            self.add_rows(
                &matcher.canonical_hunks(),
                listings[0].lines.len(),
                number,
                |line| listings[0].text(line).to_vec(),
                changed,
            );
        } else {
            let speller = Speller {
                dialect,
                listings,
                counterpart: &matching.counterpart,
                is_alone: listings[0].lines.is_empty(),
            };
            let unchanged = |line: usize| match names {
                Names::Original => speller.line(0, line, false, |_| false),
                Names::Canonical => listings[0].text(line).to_vec(),
            };
            self.add_rows(&matching.hunks, listings[0].lines.len(), number, unchanged, |hunk| {
                speller.hunk(hunk.clone().into())
            });
        }
    }

    fn add_rows(
        &mut self,
        hunks: &[Hunk],
        left_length: usize,
        number: impl Fn(usize, usize) -> u32,
        unchanged: impl Fn(usize) -> Vec<u8>,
        changed: impl Fn(&Hunk) -> [Vec<Vec<u8>>; 2],
    ) {
        let mut common = align::common(hunks, left_length).peekable();
        let context = |(l, r): (usize, usize)| Row {
            lines: [Some(number(0, l)), Some(number(1, r))],
            text: unchanged(l).into(),
        };
        for hunk in hunks {
            self.rows.extend(
                std::iter::from_fn(|| common.next_if(|&(l, _)| l < hunk.0.start)).map(context),
            );
            let [removed, added] = changed(hunk);
            (self.removed, self.added) = (self.removed + removed.len(), self.added + added.len());
            self.rows.extend(
                hunk.0
                    .clone()
                    .zip(removed)
                    .map(|(l, text)| Row { lines: [Some(number(0, l)), None], text: text.into() }),
            );
            self.rows.extend(
                hunk.1
                    .clone()
                    .zip(added)
                    .map(|(r, text)| Row { lines: [None, Some(number(1, r))], text: text.into() }),
            );
        }
        self.rows.extend(common.map(context));
    }
}

fn sort_of_change(matcher: &Matcher, matching: &Matching) -> Option<Only> {
    let is_code =
        |listing: &&Listing| listing.lines.iter().any(|line| line.kind == Kind::Instruction);
    if matching.hunks.is_empty() || !matcher.listings.iter().all(is_code) {
        return None;
    }
    let [mut left, mut right] = matcher.keys(&matching.counterpart, false);
    if left == right {
        return Some(Only::Scratch);
    }
    left.sort_unstable();
    right.sort_unstable();
    (left == right).then_some(Only::Reordered)
}
