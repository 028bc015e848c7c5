//! Takes the assembler text line by line, and gathers what else is known of those lines.

use crate::input::listed::Listed;
use std::io::{self, Write};

pub struct Output<'o> {
    out: &'o mut dyn Write,
    /// The number that the next line gets.
    pub next: u32,
    pub listed: Listed,
    failure: Option<io::Error>,
}

impl<'o> Output<'o> {
    pub fn new(out: &'o mut dyn Write) -> Self {
        Output { out, next: 1, listed: Listed::default(), failure: None }
    }

    pub fn line(&mut self, text: &str) {
        self.write(text);
        self.write("\n");
        self.next = self.next.saturating_add(1);
    }

    /// `text` is whole lines.
    pub fn lines(&mut self, text: &str) {
        self.write(text);
        let count = memchr::memchr_iter(b'\n', text.as_bytes()).count();
        self.next = self.next.saturating_add(count as u32);
    }

    fn write(&mut self, text: &str) {
        if self.failure.is_none() {
            self.failure = self.out.write_all(text.as_bytes()).err();
        }
    }

    /// On a line of its own.
    pub fn statement(&mut self, text: &str) {
        self.line(&format!("\t{text}"));
    }

    /// Writes statements that belong to no symbol, and gives their lines. The directive before them
    /// makes them a fragment of their own.
    pub fn group(
        &mut self,
        section: &str,
        statements: impl IntoIterator<Item = String>,
    ) -> std::ops::Range<u32> {
        let first = self.next;
        self.statement(&format!(".section {section}"));
        statements.into_iter().for_each(|text| self.statement(&text));
        first..self.next
    }

    pub fn finish(mut self) -> io::Result<Listed> {
        self.listed.reaches.sort_unstable_by_key(|(line, lines)| (*line, lines.start, lines.end));
        self.listed.reaches.dedup();
        // Locations on successive lines lead from inlined code out to its function. Code from
        // another file goes by the line that called it.
        let chains = self.listed.locations.chunk_by(|inner, outer| inner.0 + 1 == outer.0);
        let shown = chains.filter_map(|chain| {
            let file = |at: usize| chain[at].1.as_ref().map(|(file, _)| file);
            let own = (0..chain.len()).find(|&at| file(at) == file(chain.len() - 1))?;
            Some(chain[own].clone())
        });
        self.listed.locations = shown.collect();
        self.failure.map_or(Ok(self.listed), Err)
    }
}
