//! One of the two texts, reduced to digests, so that only what differs need be held in memory.

use super::listing::Listing;
use crate::pipeline::{File, write_observed};
use crate::syntax::{Piece, PieceKind};
use crate::{Report, Result};
use std::io::{self, Write};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

#[derive(Clone, Copy, Default)]
pub struct Digest {
    /// Of its canonical text and the modes it is read in.
    pub canonical: u128,
    /// Its first line only repeats the section that is in effect.
    pub repeats_section: bool,
    pub is_empty: bool,
}

#[derive(Default)]
pub struct Side<'a> {
    /// `None` for an empty text.
    pub file: Option<&'a File<'a>>,
    /// Indexed like the pieces.
    pub digests: Vec<Digest>,
    /// Of the filter's whole output.
    pub whole: u128,
    pub report: Report,
}

struct Hasher(Xxh3Default);

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<'a> Side<'a> {
    pub fn new(file: Option<&'a File<'a>>) -> Result<Self> {
        let Some(file) = file else { return Ok(Side::default()) };
        let mut digests = vec![Digest::default(); file.layout.pieces.len()];
        let mut hasher = Hasher(Xxh3Default::new());
        let report = write_observed(file, &mut hasher, |index, rendered, repeats_section| {
            let modes = modes_of(file, index)
                .fold(0, |all: u128, mode| all.rotate_left(1) ^ xxh3_128(mode));
            let canonical = xxh3_128(&rendered.text) ^ modes;
            digests[index as usize] =
                Digest { canonical, repeats_section, is_empty: rendered.lines.is_empty() };
        })?;
        Ok(Side { file: Some(file), digests, whole: hasher.0.digest128(), report })
    }

    pub fn pieces(&self) -> &'a [Piece] {
        self.file.map_or(&[], |file| &file.layout.pieces)
    }

    pub fn piece(&self, index: u32) -> &'a Piece {
        &self.pieces()[index as usize]
    }

    pub fn name(&self, index: u32) -> &'a [u8] {
        self.file.map_or(b"", |file| file.canonical_name(index))
    }

    /// The directives that say how its code is read, a line each.
    pub fn modes(&self, pieces: &[u32]) -> Vec<&'a [u8]> {
        self.file
            .zip(pieces.last())
            .map_or(Vec::new(), |(file, &last)| modes_of(file, last).collect())
    }

    /// A digest of the input's own text.
    pub fn original(&self, pieces: &[u32]) -> Result<u128> {
        let mut hasher = Hasher(Xxh3Default::new());
        for (file, &index) in self.file.into_iter().cycle().zip(pieces) {
            file.input.copy_to(self.piece(index).range.clone(), &mut hasher)?;
        }
        Ok(hasher.0.digest128())
    }

    /// The instruction on a line of one of the pieces, without its label.
    pub fn instruction(&self, pieces: &[u32], line: u32) -> Result<Vec<u8>> {
        let holder =
            pieces.iter().map(|&index| self.piece(index)).rfind(|piece| piece.line <= line);
        let Some((file, piece)) = self.file.zip(holder) else { return Ok(Vec::new()) };
        let text = file.input.read(piece.range.clone())?;
        let own = text.split(|&byte| byte == b'\n').nth((line - piece.line) as usize);
        let unlabelled = own.and_then(|own| own.splitn(2, |&byte| byte == b':').last());
        Ok(unlabelled.unwrap_or_default().trim_ascii().to_vec())
    }

    /// The canonical text of each group of pieces, with the places of its names.
    pub fn listings(&self, groups: &[&[u32]]) -> Result<Vec<Listing>> {
        let mut listings: Vec<Listing> = groups.iter().map(|_| Listing::default()).collect();
        let Some(file) = self.file else { return Ok(listings) };
        let mut wanted: Vec<(u32, usize)> = (0..)
            .zip(groups)
            .flat_map(|(group, pieces)| pieces.iter().map(move |&piece| (piece, group)))
            .collect();
        wanted.sort_unstable();
        let chosen: Vec<u32> = wanted.iter().map(|&(piece, _)| piece).collect();
        let mut groups = wanted.iter().map(|&(_, group)| group);
        file.render(&chosen, true, |_, rendered| {
            groups.next().into_iter().for_each(|group| listings[group].append(&rendered));
            Ok(())
        })?;
        Ok(listings)
    }
}

fn modes_of<'a>(file: &'a File, index: u32) -> impl Iterator<Item = &'a [u8]> {
    let is_code = file.layout.pieces[index as usize].kind == PieceKind::Function;
    let modes = file.layout.modes_after(index as usize).iter().map(|mode| &**mode);
    modes.filter(move |mode| is_code && !mode.is_empty())
}
