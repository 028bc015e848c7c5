//! What a listing or a binary file tells beyond the assembler text that is made from it.
//!
//! Places in that text are given by their line numbers.

use std::ops::Range;

#[derive(Clone, Default)]
pub(crate) struct Listed {
    /// The text is made from a listing.
    pub is_translated: bool,
    /// From which line on the code is for which architecture, as far as the listing says.
    pub architectures: Vec<(u32, String)>,
    /// By the line of an instruction, a hash of the offsets in it that names have replaced.
    pub named_offsets: rustc_hash::FxHashMap<u32, u64>,
    /// `None` for a text that is not made from a listing.
    pub dialect: Option<String>,
    /// What was not compared.
    pub warnings: Vec<String>,
    /// Functions and data that may be addressed from their neighbours, so that their order counts.
    pub ordered: Vec<Range<u32>>,
    /// The data that code can write.
    pub variables: Vec<Range<u32>>,
    /// A line, and lines of data that it may use without naming them. Sorted.
    pub reaches: Vec<(u32, Range<u32>)>,
    /// The line that sums up the addresses of all functions and data.
    pub layout: Option<u32>,
    /// In the order of their functions.
    pub encodings: Vec<Encoding>,
    /// One for each object file.
    pub bytes: Vec<Bytes>,
    /// The names that were made up for functions without a symbol.
    pub nameless: rustc_hash::FxHashSet<String>,
    /// From which line on the code comes from which file and line of source, if that is known.
    pub locations: Vec<(u32, Option<(String, u32)>)>,
}

/// The bits of one instruction, of which a disassembler does not print all.
#[derive(Clone)]
pub(crate) struct Encoding {
    /// The line on which its function starts.
    pub function: u32,
    pub line: u32,
    pub address: u64,
    /// A hash of all that the disassembler says of it.
    pub text: u64,
    /// The last 16 bytes, in the order in which they are printed, and how many there are.
    pub bits: (u128, u8),
    /// The bits that say how long it waits, and for what. They count under any names.
    pub schedule: u64,
}

/// Digests of a file's bytes as they are, whether or not the text shows them.
#[derive(Clone)]
pub(crate) struct Bytes {
    /// Of the sections' places, the symbols' names and the code. Where these are equal, nothing
    /// explains a difference in the other bytes.
    pub shape: u64,
    /// By the name of the section.
    pub digests: Vec<(String, u64)>,
}

fn is_among(sorted: &[Range<u32>], line: u32) -> bool {
    let after = sorted.partition_point(|lines| lines.end <= line);
    sorted.get(after).is_some_and(|lines| lines.contains(&line))
}

impl Listed {
    pub fn has_several_architectures(&self) -> bool {
        self.architectures.windows(2).any(|two| two[0].1 != two[1].1)
    }

    pub fn is_ordered(&self, line: u32) -> bool {
        is_among(&self.ordered, line)
    }

    pub fn is_variable(&self, line: u32) -> bool {
        is_among(&self.variables, line)
    }

    pub fn reached_from(&self, lines: Range<u32>) -> impl Iterator<Item = &Range<u32>> {
        let before = |end: u32| self.reaches.partition_point(|&(line, _)| line < end);
        self.reaches[before(lines.start)..before(lines.end)].iter().map(|(_, reached)| reached)
    }

    /// The bytes that the functions that start in `lines` take, without the padding behind them.
    pub fn size_of(&self, lines: &Range<u32>) -> Option<u64> {
        // A cold part lies elsewhere. Its instructions all have the line of their function, so each
        // counts by itself.
        let runs =
            self.encodings_in(lines).chunk_by(|a, b| a.function == b.function && a.line < b.line);
        let size = |all: &[Encoding]| {
            let (first, last) = (&all[0], &all[all.len() - 1]);
            last.address.saturating_sub(first.address).saturating_add(last.bits.1.into())
        };
        runs.map(size).reduce(u64::saturating_add)
    }

    /// Of the functions that start in `lines`.
    pub fn encodings_in(&self, lines: &Range<u32>) -> &[Encoding] {
        let before = |end: u32| self.encodings.partition_point(|one| one.function < end);
        &self.encodings[before(lines.start)..before(lines.end)]
    }
}
