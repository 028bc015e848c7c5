//! The parts of an instruction's line in a listing. They are found once, and kept as offsets.

use super::line::hexadecimal;
use crate::ir::Span;
use crate::rules::listing::{Format, Found};
use std::ops::Range;

/// Where each part lies in its line.
///
/// ```text
/// 4004:  48 8d 3d 10 00 00 00  lea 0x10(%rip),%rdi   # 401b <text+0x3>   4007: R_X86_64_PC32 text
///        encoding              statement             remark              relocations
/// ```
#[derive(Clone)]
pub struct Columns {
    pub address: u64,
    encoding: Span,
    /// All that follows the encoding.
    text: Span,
    statement_end: u32,
    remark_end: u32,
    target: Option<TargetColumns>,
}

/// The first address in the statement or else in the remark, with its symbol.
#[derive(Clone)]
struct TargetColumns {
    address: u64,
    /// From its digits to the end of its symbol's brackets.
    whole: Span,
    symbol: Span,
}

/// An address as the disassembler has worked it out.
#[derive(Clone)]
pub struct Target<'t> {
    pub address: u64,
    /// The nearest symbol, with the distance from it. It may be empty.
    pub symbol: &'t str,
    /// Its place in the statement; `None` if it stands in the remark.
    pub operand: Option<Range<usize>>,
}

fn part(line: &str, start: u32, end: u32) -> &str {
    line.get(start as usize..end as usize).unwrap_or_default()
}

impl Columns {
    /// `found` is the match of the rules' pattern for such a line.
    pub fn new(format: &Format, line: &str, address: u64, found: &Found) -> Self {
        let (encoding, after) = (found.range(2), found.range_or_rest(3));
        let untrimmed = line.get(after.clone()).unwrap_or_default();
        let unindented = untrimmed.trim_start();
        let (text, start) = (unindented.trim_end(), after.end.saturating_sub(unindented.len()));
        // In a wide listing the relocations follow on the same line.
        let with_remark = format.relocation.find(text).map_or(text, |found| found.before());
        let statement =
            format.remark.find(with_remark).map_or(with_remark, |it| it.before()).trim_end();
        let (statement_end, remark_end) = (start + statement.len(), start + with_remark.len());
        let target_in = |(start, text): (usize, &str)| {
            let found = format.address.find(text)?;
            let (digits, symbol) = (found.range(1), found.range(2));
            Some(TargetColumns {
                address: hexadecimal(found.get(1))?,
                whole: Span::new(start + digits.start, start + found.range(0).end),
                symbol: Span::new(start + symbol.start, start + symbol.end),
            })
        };
        let parts = [(start, statement), (statement_end, &with_remark[statement.len()..])];
        Columns {
            address,
            encoding: Span::new(encoding.start, encoding.end),
            text: Span::new(start, start + text.len()),
            statement_end: statement_end as u32,
            remark_end: remark_end as u32,
            target: parts.into_iter().find_map(target_in),
        }
    }

    pub fn encoding<'t>(&self, line: &'t str) -> &'t str {
        part(line, self.encoding.start, self.encoding.end).trim_ascii_end()
    }

    /// Empty if the line holds the rest of the encoding of the instruction before.
    pub fn text<'t>(&self, line: &'t str) -> &'t str {
        part(line, self.text.start, self.text.end)
    }

    pub fn statement<'t>(&self, line: &'t str) -> &'t str {
        part(line, self.text.start, self.statement_end)
    }

    pub fn remark<'t>(&self, line: &'t str) -> &'t str {
        part(line, self.statement_end, self.remark_end)
    }

    pub fn statement_with_remark<'t>(&self, line: &'t str) -> &'t str {
        part(line, self.text.start, self.remark_end)
    }

    pub fn relocations<'t>(&self, line: &'t str) -> &'t str {
        part(line, self.remark_end, self.text.end)
    }

    pub fn target_address(&self) -> Option<u64> {
        self.target.as_ref().map(|target| target.address)
    }

    pub fn target<'t>(&self, line: &'t str) -> Option<Target<'t>> {
        let TargetColumns { address, whole, symbol } = self.target.clone()?;
        let is_operand = whole.start < self.statement_end && line.get(whole.range()).is_some();
        let in_statement = |at: u32| (at - self.text.start) as usize;
        Some(Target {
            address,
            symbol: part(line, symbol.start, symbol.end),
            operand: is_operand.then(|| in_statement(whole.start)..in_statement(whole.end)),
        })
    }
}
