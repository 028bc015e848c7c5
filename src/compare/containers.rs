//! Compares files that hold code for several machines, machine by machine.

use super::part::{Part, Row, Verdict};
use super::{Comparison, View, compare_texts};
use crate::listing::{Container, DeviceImage, Piece};
use crate::pipeline::Search;
use crate::{Input, Options, Result, Rules};
use rustc_hash::FxHashMap;

/// The pieces for one machine, and what the rows call that.
type Couple<'p> = ([Option<&'p Piece>; 2], Option<String>);

/// A side that is no container is read from its entry of `texts`. With `may_skip`, images that both
/// sides have are not disassembled.
pub fn compare(
    rules: &Rules,
    options: &Options,
    view: View,
    mut containers: [Option<Container>; 2],
    texts: [Input; 2],
    may_skip: bool,
) -> Result<Comparison> {
    let names = texts.each_ref().map(|text| text.name().to_owned());
    let mut all = Comparison::of_equal_bytes(names);
    let mut unexplained = None;
    if let [Some(old), Some(new)] = &mut containers {
        let shared = shared_images([&old.images, &new.images]);
        if old.digest != new.digest && shared.iter().flatten().all(|&is_shared| is_shared) {
            unexplained = Some([old.digest, new.digest]);
        }
        for (container, shared) in [old, new].into_iter().zip(shared).filter(|_| may_skip) {
            all.equal_images = shared.iter().filter(|&&is_shared| is_shared).count();
            let mut shared = shared.into_iter();
            container.images.retain(|_| shared.next() == Some(false));
        }
    }
    let pieces_of = |container: &Option<Container>, text: Input| match container {
        Some(container) => container.pieces(rules, options),
        None if text.len() == 0 => Ok(Vec::new()),
        None => Piece::all_of(text),
    };
    let [old, new] = texts;
    let pieces = [pieces_of(&containers[0], old)?, pieces_of(&containers[1], new)?];
    let absent = all.names.each_ref().map(|name| Input::from_bytes(name, ""));
    let (search, mut has_lines) = (Search::new(options.clone(), true), false);
    for (couple, architecture) in couples(&pieces, all.equal_images == 0) {
        let Some(any) = couple[1].or(couple[0]) else { continue };
        let texts = [0, 1].map(|side| couple[side].map_or(&absent[side], |piece| &piece.text));
        let is_converted = texts.iter().any(|text| text.listed.is_translated);
        let attempt = |options: &Options| {
            compare_texts(rules, &any.options(options), view, texts, texts, is_converted)
        };
        let Some(own) = search.run(attempt, Comparison::has_code)? else { continue };
        has_lines |= !own.lacks_line_information;
        all.lacks_line_information = view.source && !has_lines;
        all.is_binary |= own.is_binary;
        all.is_plain_text |= own.is_plain_text && !own.is_same();
        all.reports.iter_mut().zip(own.reports).for_each(|(all, own)| all.append(own));
        let named = |part| Part { architecture: architecture.clone(), ..part };
        all.parts.extend(own.parts.into_iter().map(named));
    }
    search.finish()?;
    let [old, new] = containers.map(|container| {
        let lines = container.into_iter().flat_map(|container| container.unread);
        lines.map(|line| line + "\n").collect::<String>()
    });
    let unread = Part::of_plain_text(old.as_bytes(), new.as_bytes());
    if unread.verdict != Verdict::Identical {
        all.parts.push(Part { name: "(embedded)".into(), ..unread });
    }
    if let Some(digests) = unexplained.filter(|_| options.functions.is_empty() && all.is_same()) {
        let row = |side: usize| {
            Row::of_side(side, 1, format!("\t.bytes container, {:#018x}", digests[side]).into())
        };
        all.parts.push(Part::of_whole_file("(bytes)", vec![row(0), row(1)]));
    }
    Ok(all)
}

/// For each image, whether it has an equal one on the other side. None serves for two.
fn shared_images(images: [&[DeviceImage]; 2]) -> [Vec<bool>; 2] {
    [0, 1].map(|side| {
        let mut others: FxHashMap<&DeviceImage, usize> = FxHashMap::default();
        images[1 - side].iter().for_each(|image| *others.entry(image).or_default() += 1);
        let mut take =
            |image| others.get_mut(image).filter(|left| **left > 0).map(|left| *left -= 1);
        images[side].iter().map(|image| take(image).is_some()).collect()
    })
}

/// Pieces pair by their architecture. If each side `is_whole` and has just one of machine code, or
/// one of text, those pair whatever they are for.
fn couples(pieces: &[Vec<Piece>; 2], is_whole: bool) -> Vec<Couple<'_>> {
    let only = |side: usize, like: &Piece| {
        let mut alike = pieces[side].iter().filter(|piece| {
            piece.architecture.is_some()
                && piece.text.listed.is_translated == like.text.listed.is_translated
        });
        alike.next().filter(|_| is_whole && like.architecture.is_some() && alike.next().is_none())
    };
    let counterpart = |side: usize, own: &Piece| {
        let namesake = pieces[1 - side].iter().find(|other| other.architecture == own.architecture);
        namesake.or_else(|| only(side, own).and(only(1 - side, own)))
    };
    let kept = pieces[1].iter().map(|new| [counterpart(1, new), Some(new)]);
    let removed = pieces[0].iter().filter(|old| counterpart(0, old).is_none());
    let named = |couple: [Option<_>; 2]| {
        let names = couple.map(|piece: Option<&Piece>| piece?.architecture.clone());
        match names {
            [Some(old), Some(new)] if old != new => (couple, Some(format!("{old} -> {new}"))),
            [old, new] => (couple, new.or(old)),
        }
    };
    kept.chain(removed.map(|old| [Some(old), None])).map(named).collect()
}
