//! Reads a file window by window, and gives out its fragments as they are settled.

use super::{
    Builder, Fragment, FragmentId, MAX_STATEMENT_BYTES, Split, WINDOW_BYTES, blocks, lines, source,
    ssa,
};
use crate::ids::Id;
use crate::input::damage;
use crate::ir::Refusal;
use crate::options::Keep;
use crate::rules::Dialect;
use crate::syntax::scan::Scanner;
use crate::{Input, Result};

/// As an iterator, it gives each fragment with its id as soon as no later text can change it.
pub struct Splitter<'a> {
    input: &'a Input,
    builder: Builder<'a>,
    in_lines: lines::State,
    in_blocks: blocks::State,
    line: u32,
    window_bytes: u64,
    given: FragmentId,
    outcome: Option<Result<Split>>,
}

impl<'a> Splitter<'a> {
    pub fn new(dialect: &'a Dialect, keep: Keep, input: &'a Input) -> Self {
        Splitter {
            input,
            builder: Builder::new(dialect, keep, input, None),
            in_lines: lines::State::default(),
            in_blocks: blocks::State::default(),
            line: 1,
            window_bytes: WINDOW_BYTES,
            given: 0.into(),
            outcome: dialect.ssa.as_ref().map(|ssa| ssa::split(dialect, ssa, keep, input)),
        }
    }

    /// For source with macros or a preprocessor, which `new` refuses.
    pub fn with_macros(dialect: &'a Dialect, input: &'a Input) -> Self {
        let outcome = Some(source::split(dialect, input));
        Splitter { outcome, ..Splitter::new(dialect, Keep::ALL, input) }
    }

    pub fn finish(mut self) -> Result<Split> {
        loop {
            match self.outcome {
                Some(outcome) => return outcome,
                None => self.outcome = self.advance().transpose(),
            }
        }
    }

    /// Scans the next window of the text. Gives the outcome at the end of the file or on a refusal,
    /// and `None` while there is more to read.
    fn advance(&mut self) -> Result<Option<Split>> {
        let Splitter { input, builder, in_lines, in_blocks, .. } = self;
        let dialect = builder.dialect;
        if builder.base >= input.len() {
            in_lines.end_of_file(builder);
            in_blocks.end_of_file(builder);
            return Ok(Some(Ok(builder.finish(input.len()))));
        }
        let window = input.read(builder.base..builder.base + self.window_bytes)?;
        let is_last = builder.base + window.len() as u64 == input.len();
        let whole_lines = memchr::memrchr(b'\n', &window).map_or(0, |newline| newline + 1);
        let text = if is_last { &window } else { &window[..whole_lines] };
        if let Some(reason) = damage::in_lines(text, self.line) {
            return Ok(Some(Err(reason.into())));
        }
        let mut scanner = Scanner::new(dialect, text, self.line);
        let (mut done, mut open_string) = (text.len(), None);
        loop {
            if let Some(rules) = dialect.document.as_ref().filter(|_| builder.is_in_document) {
                builder.read_document(rules, &mut scanner, text);
            }
            let Some(raw) = scanner.next() else { break };
            if scanner.ran_out && !is_last {
                (done, scanner.line) = (raw.cut, raw.line);
                break;
            }
            open_string = scanner.open_string;
            builder.note_source(&raw, text);
            if dialect.syntax.blocks {
                in_blocks.take(builder, &raw, text);
            } else {
                in_lines.take(builder, &raw, text);
                if in_lines.is_in_code() {
                    scanner.skip_code(|kind, text| lines::matters_in_code(builder, kind, text));
                }
            }
        }
        if let Some(sign) = builder.source_sign.take() {
            return Ok(Some(Err(sign)));
        }
        if let Some(line) = open_string {
            return Ok(Some(Err(Refusal::StringRunsOn(line))));
        }
        if done == 0 && self.window_bytes >= MAX_STATEMENT_BYTES {
            return Ok(Some(Err(Refusal::LineTooLong {
                line: self.line,
                limit: MAX_STATEMENT_BYTES,
            })));
        }
        self.window_bytes = if done == 0 { self.window_bytes * 4 } else { WINDOW_BYTES };
        builder.base += done as u64;
        self.line = scanner.line;
        builder.layout.lines = self.line - u32::from(text.ends_with(b"\n"));
        Ok(None)
    }
}

impl Iterator for Splitter<'_> {
    type Item = (FragmentId, Fragment);

    fn next(&mut self) -> Option<Self::Item> {
        let fragment = loop {
            let fragments = &self.builder.layout.fragments;
            match &self.outcome {
                Some(Ok(Ok(layout))) => break layout.fragments.get(self.given)?,
                Some(_) => return None,
                None if self.given
                    < self.in_lines.unsettled().unwrap_or(self.builder.last_id()) =>
                {
                    break &fragments[self.given];
                }
                None => self.outcome = self.advance().transpose(),
            }
        };
        let next = (self.given, fragment.clone());
        self.given = self.given.plus(1);
        Some(next)
    }
}
