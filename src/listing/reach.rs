//! Which data an address may lead to, so that `--function` can take all of it in.
//!
//! A binary file seldom says which object an address belongs to. `a[i - 1]` has an address in the
//! object before `a`, a section anchor stands for all its neighbours, and a table without a symbol
//! may go on past the next address that something refers to. So each use is widened to all that it
//! could mean.

use super::places::Place;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Range;

/// What a function or an object has been found to use.
pub enum Use {
    /// The object that has this very symbol.
    Object(Place),
    /// So many bytes are read or written there.
    Bytes(Place, u64),
    /// All that has a part in so many bytes from there, even past a symbol.
    Span(Place, u64),
    /// Code may add any offset to it.
    Address(Place),
    Section(usize),
    /// The sections with these names, in a listing that holds its own data.
    Listed(String),
    Import(String),
    /// Code that is read as data, by its function.
    Code(usize),
    /// An address could not be worked out.
    Everything,
}

/// An object or a constant, as it is written.
pub struct Written {
    pub lines: Range<u32>,
    pub is_named: bool,
    /// The linker may move it, so no offset leads out of it.
    pub is_mergeable: bool,
    /// It looks like one string literal.
    pub is_string: bool,
    /// Code only loads it, and never takes its address.
    pub is_read_in_place: bool,
    pub is_zero: bool,
}

/// The lines on which the things of one unit are written.
#[derive(Default)]
pub struct Lines {
    pub data: BTreeMap<Place, Written>,
    pub sections: Vec<(String, Range<u32>)>,
    pub imports: FxHashMap<String, Range<u32>>,
    pub code: FxHashMap<usize, Range<u32>>,
    /// All that is not code.
    pub everything: Range<u32>,
}

impl Lines {
    /// Within `anchor_reach` bytes, one address may serve for several objects.
    pub fn of(&self, used: &Use, anchor_reach: u64) -> Vec<Range<u32>> {
        let whole = |section: usize| self.spanning(Place { section, address: 0 }, u64::MAX);
        match used {
            Use::Object(place) => Vec::from_iter(self.spanning(*place, 1)),
            Use::Bytes(place, bytes) => {
                let is_named = self.holder(*place).is_some_and(|(_, written)| written.is_named);
                Vec::from_iter(self.spanning(*place, if is_named { 1 } else { *bytes }))
            }
            Use::Span(place, bytes) => Vec::from_iter(self.spanning(*place, *bytes)),
            Use::Address(place) => Vec::from_iter(self.around(*place, anchor_reach)),
            Use::Section(section) => Vec::from_iter(whole(*section)),
            Use::Listed(names) => {
                let names = crate::rules::glob::Globs::new(names);
                let named = self.sections.iter().filter(|(name, _)| names.matches(name.as_bytes()));
                named.map(|(_, lines)| lines.clone()).collect()
            }
            Use::Import(name) => Vec::from_iter(self.imports.get(name).cloned()),
            Use::Code(function) => Vec::from_iter(self.code.get(function).cloned()),
            Use::Everything => vec![self.everything.clone()],
        }
    }

    fn holder(&self, place: Place) -> Option<(&Place, &Written)> {
        self.data.range(..=place).next_back().filter(|(start, _)| start.section == place.section)
    }

    /// The lines of all that has a part in so many bytes from `place`.
    fn spanning(&self, place: Place, bytes: u64) -> Option<Range<u32>> {
        let last = Place { address: place.address.saturating_add(bytes.max(1) - 1), ..place };
        let first = self.holder(place).or_else(|| self.data.range(place..=last).next())?;
        Some(first.1.lines.start..self.holder(last)?.1.lines.end)
    }

    fn around(&self, place: Place, anchor_reach: u64) -> Option<Range<u32>> {
        let (&start, own) = self.holder(place)?;
        let last = Place { address: u64::MAX, ..place };
        let mut later = self.data.range(start..=last).skip(1).map(|(_, written)| written);
        // A string may be the first field of a record that goes on in the next piece. A piece that
        // is read in place is no such field: the compiler would have used its known value instead.
        let is_other = |next: &Written| next.is_string || next.is_named || next.is_read_in_place;
        let stands_alone = || later.clone().next().is_none_or(is_other);
        if own.is_mergeable || own.is_string && stands_alone() {
            return Some(own.lines.clone());
        }
        let end = if own.is_named || own.is_zero {
            later.next().filter(|_| start != place || !own.is_named)
        } else {
            // An unnamed table ends at the next symbol, or with the next string. A long run of
            // constants is taken to go on to the end of the section, which keeps this quick.
            let mut run = later.take(MAX_RUN).take_while(|written| !written.is_named).enumerate();
            match run.clone().find(|(_, written)| written.is_string).or_else(|| run.by_ref().last())
            {
                Some((count, _)) if count + 1 == MAX_RUN => {
                    self.holder(last).map(|(_, written)| written)
                }
                found => found.map(|(_, written)| written),
            }
        };
        let lines = own.lines.start..end.unwrap_or(own).lines.end;
        let from = Place { address: place.address.saturating_sub(anchor_reach), ..place };
        let near = self.spanning(from, place.address - from.address + anchor_reach.max(1))?;
        Some(lines.start.min(near.start)..lines.end.max(near.end))
    }
}

const MAX_RUN: usize = 64;
