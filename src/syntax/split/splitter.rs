//! Reads a file window by window, and gives out its pieces as they are settled.

use super::{Cutter, MAX_STATEMENT_BYTES, Piece, Split, WINDOW_BYTES, blocks, lines, ssa};
use crate::options::Keep;
use crate::rules::Dialect;
use crate::syntax::scan::Scanner;
use crate::{Input, Result, damage};

/// As an iterator, it gives each piece with its index as soon as no later text can change it.
pub struct Splitter<'a> {
    input: &'a Input,
    cutter: Cutter<'a>,
    in_lines: lines::State,
    in_blocks: blocks::State,
    line: u32,
    window_bytes: u64,
    given: usize,
    outcome: Option<Result<Split>>,
}

impl<'a> Splitter<'a> {
    pub fn new(dialect: &'a Dialect, keep: Keep, input: &'a Input) -> Self {
        Splitter {
            input,
            cutter: Cutter::new(dialect, keep, input),
            in_lines: lines::State::default(),
            in_blocks: blocks::State::default(),
            line: 1,
            window_bytes: WINDOW_BYTES,
            given: 0,
            outcome: dialect.ssa.as_ref().map(|ssa| ssa::split(dialect, ssa, keep, input)),
        }
    }

    pub fn finish(mut self) -> Result<Split> {
        loop {
            match self.outcome {
                Some(outcome) => return outcome,
                None => self.outcome = self.advance().transpose(),
            }
        }
    }

    /// Takes in a window of the text, and gives the outcome if that settles it.
    fn advance(&mut self) -> Result<Option<Split>> {
        let Splitter { input, cutter, in_lines, in_blocks, .. } = self;
        let dialect = cutter.dialect;
        if cutter.base >= input.len() {
            in_lines.end_of_file(cutter);
            in_blocks.end_of_file(cutter);
            cutter.last().range.end = input.len();
            cutter.layout.last_context = cutter.context.clone();
            return Ok(Some(Split::Pieces(std::mem::take(&mut cutter.layout).into())));
        }
        let window = input.read(cutter.base..cutter.base + self.window_bytes)?;
        let is_last = cutter.base + window.len() as u64 == input.len();
        let whole_lines = memchr::memrchr(b'\n', &window).map_or(0, |newline| newline + 1);
        let text = if is_last { &window } else { &window[..whole_lines] };
        if let Some(reason) = damage::in_lines(text, self.line) {
            return Ok(Some(Split::Refused(reason)));
        }
        let mut scanner = Scanner::new(dialect, text, self.line);
        let (mut done, mut open_string) = (text.len(), None);
        while let Some(raw) = scanner.next() {
            if scanner.ran_out && !is_last {
                (done, scanner.line) = (raw.cut, raw.line);
                break;
            }
            open_string = scanner.open_string;
            cutter.note_source(&raw, text);
            if dialect.syntax.blocks {
                in_blocks.step(cutter, &raw, text);
            } else {
                in_lines.step(cutter, &raw, text);
                if in_lines.is_in_code() {
                    scanner.skip_code(|kind, text| lines::matters_in_code(dialect, kind, text));
                }
            }
        }
        if let Some(sign) = cutter.source_sign.take() {
            return Ok(Some(Split::Refused(sign)));
        }
        if let Some(line) = open_string {
            return Ok(Some(Split::Refused(format!("a string on line {line} does not end there"))));
        }
        if done == 0 && self.window_bytes >= MAX_STATEMENT_BYTES {
            return Ok(Some(Split::too_long(self.line)));
        }
        self.window_bytes = if done == 0 { self.window_bytes * 4 } else { WINDOW_BYTES };
        cutter.base += done as u64;
        self.line = scanner.line;
        cutter.layout.lines = self.line - u32::from(text.ends_with(b"\n"));
        Ok(None)
    }
}

impl Iterator for Splitter<'_> {
    type Item = (u32, Piece);

    fn next(&mut self) -> Option<Self::Item> {
        let piece = loop {
            let pieces = &self.cutter.layout.pieces;
            match &self.outcome {
                Some(Ok(Split::Pieces(layout))) => break layout.pieces.get(self.given)?,
                Some(_) => return None,
                None if self.given < self.in_lines.unsettled().unwrap_or(pieces.len() - 1) => {
                    break &pieces[self.given];
                }
                None => self.outcome = self.advance().transpose(),
            }
        };
        self.given += 1;
        Some((self.given as u32 - 1, piece.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Rules;

    /// Statements that start a piece, end one, or take back a cut.
    const LINES: &str = "f:|g:|f.cold:|g.cold:|.L1:|.LC0:|.type f, @function|.type g, @function|\
        .type d, @object|d:|.size f, .-f|.size g, .-g|.size d, 4|.globl g|.text|.data|.previous|\
        .section .debug_info|.long 1|.set a, f|.comm c, 4|.intel_syntax|.att_syntax|nop|nop|ret";
    const BLOCKS: &str = ".entry f()|.func g();|.func g()|.maxntid 1|{|}|}|}|ret;|L:|\
        .global .u32 d;|.section .debug_info|.b8 1|.target sm_90";

    #[test]
    fn a_piece_does_not_change_once_it_is_given() {
        let (rules, mut rng) = (Rules::builtin(), fastrand::Rng::with_seed(1));
        for (name, lines) in [("x86", LINES), ("ptx", BLOCKS)] {
            let dialect = rules.dialect(name, rules.merged(name), &[]).unwrap();
            // Long lines, so that windows end often.
            let lines: Vec<String> = lines.split('|').map(|l| format!("{l:9000}\n")).collect();
            let text: String = (0..3000).map(|_| rng.choice(&lines).unwrap().as_str()).collect();
            let input = Input::from_bytes("", text);
            let mut splitter = Splitter::new(&dialect, Keep::default(), &input);
            let given: Vec<(u32, Piece)> = splitter.by_ref().collect();
            let Ok(Split::Pieces(layout)) = splitter.finish() else { panic!("{name} is refused") };
            assert!(given.len() > 20 && given.len() == layout.pieces.len(), "{}", given.len());
            for (early, last) in given.iter().zip((0u32..).zip(&layout.pieces)) {
                assert_eq!(format!("{early:?}"), format!("{last:?}"));
            }
        }
    }
}
