//! Writes lines in the names of the first text.
//!
//! A value that only the second text has keeps its own register, with a prime. Where a changed
//! line would read just like the one it replaces, the values that differ get the number of the
//! line that makes them, as in `%rax@12`.

use super::listing::Listing;
use crate::effects::VARIABLE;
use crate::render::Mention;
use crate::rules::Dialect;
use crate::syntax::NONE;
use rustc_hash::FxHashMap;

pub struct Speller<'a> {
    pub dialect: &'a Dialect,
    pub listings: [&'a Listing; 2],
    pub counterpart: &'a [u32],
    /// The first text has no such part, so nothing can be confused with it.
    pub is_alone: bool,
}

impl Speller<'_> {
    /// The side and the name under which a mention is shown.
    fn identity(&self, side: usize, mention: &Mention) -> (usize, u32) {
        match self.counterpart.get(mention.name as usize) {
            Some(&old) if side == 1 && old != NONE => (0, old),
            _ => (side, mention.name),
        }
    }

    /// Whether the line has another value that has its own register on the right, and this one's
    /// on the left.
    fn collides(&self, line: usize, mention: &Mention) -> bool {
        let lanes = |mention: &Mention| {
            let (home, name) = self.identity(1, mention);
            let shown = (home == 0 && mention.view != VARIABLE)
                .then(|| self.listings[0].origins[name as usize].lane);
            (shown, self.listings[1].origins[mention.name as usize].lane)
        };
        let (shown, own) = lanes(mention);
        let mut others = self.listings[1].mentions(line, false).iter().take(64).map(lanes);
        shown.is_some() && others.any(|other| other.0 == shown && other.1 != own)
    }

    /// `is_doubtful` picks the mentions, by position, that are to say which value they are.
    pub fn line(
        &self,
        side: usize,
        line: usize,
        with_note: bool,
        is_doubtful: impl Fn(usize) -> bool,
    ) -> Vec<u8> {
        let listing = self.listings[side];
        let std::ops::Range { start: mut done, end } = listing.extent(line, with_note);
        let mut text = Vec::with_capacity((end - done) as usize);
        for (position, mention) in listing.mentions(line, with_note).iter().enumerate() {
            text.extend_from_slice(listing.slice(done..mention.span.start));
            done = mention.span.end;
            let (home, name) = self.identity(side, mention);
            let origin = &self.listings[home].origins[name as usize];
            let registers = &self.dialect.registers;
            let lane =
                origin.lane + if mention.lane_offset == NONE { 0 } else { mention.lane_offset };
            if mention.view == VARIABLE {
                text.extend_from_slice(&origin.spelling);
            } else if let Some(register) = registers.same_view(mention.view, lane) {
                text.extend_from_slice(self.dialect.syntax.register_sigil.as_bytes());
                text.extend_from_slice(registers[register].name.as_bytes());
            } else {
                // The register on the left has no such part.
                text.extend_from_slice(listing.slice(mention.span.start..mention.span.end));
            }
            if home == 1 && !self.is_alone {
                text.push(b'\'');
            }
            if is_doubtful(position) || side == 1 && self.collides(line, mention) {
                text.extend_from_slice(format!("@{}", origin.source_line).as_bytes());
            }
        }
        text.extend_from_slice(listing.slice(done..end));
        text
    }

    /// The removed and the added lines of a hunk, none of them spelled like one of the other side
    /// unless it means the same.
    pub fn hunk(&self, lines: [std::ops::Range<usize>; 2]) -> [Vec<Vec<u8>>; 2] {
        let mut texts = [0, 1].map(|side| {
            lines[side]
                .clone()
                .map(|line| self.line(side, line, true, |_| false))
                .collect::<Vec<_>>()
        });
        let removed: FxHashMap<&[u8], usize> =
            texts[0].iter().enumerate().map(|(at, text)| (&text[..], at)).collect();
        let twins: Vec<[usize; 2]> = texts[1]
            .iter()
            .enumerate()
            .filter_map(|(at, text)| Some([*removed.get(&text[..])?, at]))
            .collect();
        for twin in twins {
            let identities = [0, 1].map(|side| {
                let mentions = self.listings[side].mentions(lines[side].start + twin[side], true);
                mentions.iter().map(|mention| self.identity(side, mention)).collect::<Vec<_>>()
            });
            for side in [0, 1] {
                let differs =
                    |position: usize| identities[0].get(position) != identities[1].get(position);
                texts[side][twin[side]] =
                    self.line(side, lines[side].start + twin[side], true, differs);
            }
        }
        texts
    }
}
