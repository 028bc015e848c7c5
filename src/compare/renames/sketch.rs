//! A part's text reduced to hashes, with the names of values, labels and candidates blanked.

use super::is_name_byte;
use crate::compare::lines::Lines;
use crate::ir::StatementKind;
use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use xxhash_rust::xxh3::xxh3_64;

/// Finds the candidates of one side in a line. Their names may have quotes and blanks.
pub struct Finder(Option<AhoCorasick>);

impl Finder {
    /// Finds nothing if the names are too many for an automaton, which only costs pairs.
    pub fn new<'n>(names: impl Iterator<Item = &'n [u8]>) -> Self {
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::ContiguousNFA));
        Finder(builder.build(names).ok())
    }

    /// Appends `text` without the candidates to `blanked`, and gives each one's index to `found`.
    fn blank(&self, text: &[u8], blanked: &mut Vec<u8>, mut found: impl FnMut(usize)) {
        let mut done = 0;
        for name in self.0.iter().flat_map(|names| names.find_iter(text)) {
            // A dot may join a name to a section's prefix or to a suffix, and `$` makes it an operand.
            let is_edge =
                |byte: Option<&u8>| byte.is_none_or(|&b| !is_name_byte(b) || b".$".contains(&b));
            if is_edge(text[..name.start()].last()) && is_edge(text.get(name.end())) {
                blanked.extend_from_slice(&text[done..name.start()]);
                done = name.end();
                found(name.pattern().as_usize());
            }
        }
        blanked.extend_from_slice(&text[done..]);
    }
}

pub struct Sketch {
    /// The instructions of a function, or the lines of an object.
    pub lines: Vec<u64>,
    /// The candidates that those mention, each after the index of its line.
    uses: Vec<(usize, usize)>,
}

impl Sketch {
    pub fn new(text: &Lines, finder: &Finder) -> Self {
        let is_instruction = |line: usize| text.lines[line].kind == StatementKind::Instruction;
        let all = usize::from(text.starts_with_section)..text.lines.len();
        let is_code = all.clone().any(is_instruction);
        let (mut sketch, mut blanked) =
            (Sketch { lines: Vec::new(), uses: Vec::new() }, Vec::new());
        for line in all.filter(|&line| !is_code || is_instruction(line)) {
            let (extent, mentions) = (text.extent(line, false), text.mentions(line, false));
            let starts = [extent.start].into_iter().chain(mentions.iter().map(|one| one.span.end));
            let ends = mentions.iter().map(|one| one.span.start).chain([extent.end]);
            blanked.clear();
            for (start, end) in starts.zip(ends) {
                let found = |candidate| sketch.uses.push((sketch.lines.len(), candidate));
                finder.blank(text.slice(start..end), &mut blanked, found);
            }
            sketch.lines.push(xxh3_64(&blanked));
        }
        sketch
    }

    pub fn has_uses(&self) -> bool {
        !self.uses.is_empty()
    }

    /// The candidates on a line, in order.
    pub fn uses_on(&self, line: usize) -> impl Iterator<Item = usize> {
        let first = self.uses.partition_point(|&(at, _)| at < line);
        self.uses[first..].iter().take_while(move |&&(at, _)| at == line).map(|&(_, used)| used)
    }

    pub fn digest(&self) -> u64 {
        xxh3_64(self.lines.iter().map(|line| line.to_le_bytes()).collect::<Vec<_>>().as_flattened())
    }
}
