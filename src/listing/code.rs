//! One function of a listing, read into instructions with their relocations.

use super::addresses::Addresses;
use super::columns::{Columns, Target};
use super::line::{self, Line, hexadecimal};
use super::places::Place;
use crate::rules::listing::{Format, Rewrites};
use std::borrow::Cow;
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub struct Code<'t> {
    pub lines: Vec<(&'t str, Role)>,
    pub instructions: Vec<Instruction<'t>>,
}

/// What becomes of a line.
#[derive(Clone, Copy)]
pub enum Role {
    Instruction(usize),
    /// A run of this many zeros.
    Gap(u64),
    Other,
    Nothing,
}

pub struct Instruction<'t> {
    pub address: u64,
    /// Its address, if neither an encoding nor a next instruction tells.
    pub end: u64,
    /// Without its remark. Empty once it is dropped.
    pub text: Cow<'t, str>,
    pub target: Option<Target<'t>>,
    pub relocations: Vec<Relocation<'t>>,
    /// Its operands need nothing more.
    pub is_done: bool,
    /// A name has taken the place of a number in it.
    pub is_symbolic: bool,
    /// It sets a part of a number that is known, and is no address.
    pub is_constant: bool,
    pub is_padding: bool,
    /// As `Encoding::bits` and `Encoding::schedule`.
    pub bits: (u128, u8),
    pub schedule: u64,
    /// A hash of its text and its remark, with its address if those have another.
    pub printed: u64,
    pub printed_target: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Relocation<'t> {
    pub address: u64,
    pub kind: &'t str,
    pub symbol: &'t str,
    pub addend: i64,
    /// Where the image has its symbol, if that is local.
    pub home: Option<Place>,
    /// The rules would spell it wrongly.
    pub is_odd: bool,
}

pub fn read<'t>(
    format: &Format,
    lines: impl ExactSizeIterator<Item = (&'t str, Line<'t>)>,
) -> Code<'t> {
    let count = lines.len();
    let mut code =
        Code { lines: Vec::with_capacity(count), instructions: Vec::with_capacity(count) };
    let mut gap: Option<usize> = None;
    // The line above ends in a remark, which the next one may continue.
    let mut is_in_remark = false;
    for (whole, kind) in lines {
        is_in_remark = match &kind {
            Line::Instruction(columns) => !columns.remark(whole).is_empty(),
            Line::Other => is_in_remark && is_remark(format, whole),
            _ => false,
        };
        let role = match kind {
            Line::Instruction(columns)
                if columns.text(whole).is_empty() && !code.instructions.is_empty() =>
            {
                let encoding = columns.encoding(whole);
                code.instructions.last_mut().into_iter().for_each(|last| last.extend(encoding));
                Role::Nothing
            }
            Line::Instruction(columns) => {
                let address = columns.address;
                match (code.instructions.last_mut(), gap.take()) {
                    (Some(last), None) => last.end = address,
                    (last, Some(line)) => {
                        let start = last.map_or(address, |last| last.end);
                        code.lines[line].1 = Role::Gap(address.saturating_sub(start));
                    }
                    (None, None) => {}
                }
                code.instructions.push(Instruction::new(format, &columns, whole));
                Role::Instruction(code.instructions.len() - 1)
            }
            Line::Relocation => match code.instructions.last_mut() {
                Some(last) => {
                    last.relocations.extend(relocations(format, whole));
                    Role::Nothing
                }
                None => Role::Other,
            },
            Line::Encoding(rest) => {
                if let Some(last) = code.instructions.last_mut() {
                    last.add_bits(rest);
                    last.schedule = last.bits.0 as u64 & format.schedule;
                }
                Role::Nothing
            }
            Line::Gap => {
                gap = Some(code.lines.len());
                Role::Nothing
            }
            Line::Other => {
                let last = code.instructions.last_mut().filter(|_| is_in_remark);
                last.into_iter().for_each(|last| last.continue_remark(format, whole));
                Role::Other
            }
            _ => Role::Nothing,
        };
        code.lines.push((whole, role));
    }
    code.drop_padding(format);
    code.instructions.iter_mut().for_each(|instruction| instruction.add_unprinted(format));
    code
}

fn is_remark(format: &Format, line: &str) -> bool {
    format.remark.find(line).is_some_and(|found| found.before().is_empty())
}

fn relocations<'t>(format: &Format, text: &'t str) -> impl Iterator<Item = Relocation<'t>> {
    let all = format.relocation.all(text).map(|found| {
        let (symbol, addend) = line::symbol_and_addend(found.get(3).trim_end());
        let address = hexadecimal(found.get(1)).unwrap_or_default();
        Relocation { address, kind: found.get(2), symbol, addend, home: None, is_odd: false }
    });
    all.filter(|relocation| !format.hints.matches(relocation.kind.as_bytes()))
}

impl<'t> Instruction<'t> {
    fn new(format: &Format, columns: &Columns, line: &'t str) -> Self {
        let (address, encoding, target) =
            (columns.address, columns.encoding(line), columns.target(line));
        let (whole, text, remark) =
            (columns.text(line), columns.statement(line), columns.remark(line));
        let with_remark = columns.statement_with_remark(line);
        let printed_target = target.as_ref().map(|target| target.address);
        let printed = xxh3_64_with_seed(
            text.as_bytes(),
            printed_target.map_or(0, |target| target.rotate_left(32) ^ !address),
        );
        let mut instruction = Instruction {
            address,
            end: address,
            text: text.into(),
            target,
            relocations: relocations(format, columns.relocations(line)).collect(),
            is_done: false,
            is_symbolic: false,
            is_constant: false,
            is_padding: false,
            bits: (0, 0),
            schedule: 0,
            printed,
            printed_target,
        };
        instruction.extend(encoding);
        if let Some(found) = format.encoding.find(remark) {
            instruction.add_bits(found.get(1));
        }
        if text.is_empty() || format.undecoded.matches(with_remark) || is_dump(encoding, whole) {
            let digits: String = encoding.split_whitespace().collect();
            let shown = format!(
                "{digits} {}",
                with_remark.split_whitespace().collect::<Vec<&str>>().join(" ")
            );
            instruction.finish(format!("undecoded {}", line::quoted(shown.trim())));
        }
        instruction
    }

    /// llvm-objdump gives each of an instruction's remarks a line, and the address comes last.
    fn continue_remark(&mut self, format: &Format, line: &'t str) {
        if let Some(found) = format.address.find(line.trim_end()).filter(|_| self.target.is_none())
            && let Some(address) = hexadecimal(found.get(1))
        {
            self.target = Some(Target { address, symbol: found.get(2), operand: None });
            self.printed_target = Some(address);
        }
    }

    fn extend(&mut self, encoding: &str) {
        self.add_bits(encoding);
        self.end = self.address.saturating_add(self.bits.1.into());
    }

    fn add_bits(&mut self, encoding: &str) {
        let (mut bits, mut count) = (self.bits.0, 0usize);
        for digit in encoding.bytes().filter(|&byte| byte != b' ') {
            if let Some(digit) = char::from(digit).to_digit(16) {
                (bits, count) = (bits << 4 | u128::from(digit), count + 1);
            }
        }
        self.bits = (bits, self.bits.1.saturating_add(u8::try_from(count / 2).unwrap_or(u8::MAX)));
    }

    /// Spells the operands that the disassembler has left in the encoding.
    fn add_unprinted(&mut self, format: &Format) {
        for (pattern, rule) in &format.unprinted {
            let Some(found) = pattern.find(&self.text) else { continue };
            let ((bits, bytes), (lowest, width)) = (self.bits, rule.bits);
            let mask = 1u128.unbounded_shl(width.into()).wrapping_sub(1);
            let field = match bytes == rule.bytes {
                true => (bits.unbounded_shr(lowest.into()) & mask).to_string(),
                false => rule.otherwise.clone(),
            };
            self.text = found.replaced(&rule.with, &field).into();
            self.printed = xxh3_64_with_seed(field.as_bytes(), self.printed);
        }
    }

    /// Its target keeps its distance from the end of the text.
    pub fn rewrite(&mut self, rewrites: &Rewrites) {
        let text = rewrites.apply(&self.text).into_owned();
        if let Some(target) = &mut self.target
            && let Some(operand) = target.operand.take()
        {
            let tail = &self.text[operand.start..];
            let start = text.strip_suffix(tail).map(str::len);
            target.operand = start.map(|start| start..start + operand.len());
        }
        self.text = text.into();
    }

    pub fn finish(&mut self, text: String) {
        (self.text, self.target, self.is_done) = (text.into(), None, true);
    }

    /// As `finish`, for a text that has a name in place of a number.
    pub fn resolve(&mut self, text: String) {
        self.finish(text);
        self.is_symbolic = true;
    }

    /// Its text with `name` for the address among its operands, if it has one.
    pub fn with_target(&self, name: &str) -> Option<String> {
        let operand = self.target.as_ref()?.operand.as_ref()?;
        Some([&self.text[..operand.start], name, &self.text[operand.end..]].concat())
    }
}

/// Whether `text` only repeats the bytes as characters, as a disassembler does for data.
fn is_dump(encoding: &str, text: &str) -> bool {
    let digits = || encoding.bytes().filter(u8::is_ascii_hexdigit);
    if text.len() * 2 > encoding.len() || text.len() * 2 > digits().count() {
        return false;
    }
    let digits: Vec<u8> = digits().collect();
    let bytes =
        digits.chunks(2).filter_map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
    let shown = bytes
        .filter(|&byte| byte != b' ')
        .map(|byte| if byte.is_ascii_graphic() { byte } else { b'.' });
    let sorted = |mut bytes: Vec<u8>| {
        bytes.sort_unstable();
        bytes
    };
    sorted(shown.collect()) == sorted(text.bytes().filter(|&byte| byte != b' ').collect())
}

impl Code<'_> {
    /// An instruction that does nothing is padding only if it aligns what follows, and that is a
    /// place that control goes to or data. Any other may be there to be patched, or to be counted.
    fn drop_padding(&mut self, format: &Format) {
        let code = &mut self.instructions;
        let targets: Addresses = code.iter().filter_map(|one| one.printed_target).collect();
        let does_nothing =
            |one: &Instruction| one.relocations.is_empty() && format.padding.matches(&one.text);
        let is_filler =
            |one: &Instruction| one.relocations.is_empty() && format.filler.matches(&one.text);
        let ends_control =
            |one: &Instruction| format.ends.is_empty() || format.ends.matches(&one.text);

        let mut end = code
            .iter()
            .rposition(|one| !does_nothing(one) && !is_filler(one))
            .map_or(0, |last| last + 1);
        // Control that runs into a filler traps there.
        if !code[..end]
            .last()
            .is_some_and(|last| ends_control(last) || format.calls.matches(&last.text))
        {
            end += code[end..]
                .iter()
                .position(|one| !does_nothing(one))
                .map_or(0, |filler| filler + 1);
        }
        let mut runs: Vec<Range<usize>> = Vec::from_iter(std::iter::once(end..code.len()));
        let mut start = 0;
        while let Some(first) = code[start..end].iter().position(does_nothing).map(|at| start + at)
        {
            start = first + code[first..end].iter().take_while(|one| does_nothing(one)).count();
            let Some(next) = code.get(start) else { break };
            let alignment = 1u64 << next.address.trailing_zeros().min(12);
            let aligns = alignment >= format.alignment
                && next.address.wrapping_sub(code[first].address) < alignment;
            let is_entered = targets.contains(next.address)
                || next.text.starts_with('.')
                || code[..first].last().is_some_and(ends_control);
            runs.extend((aligns && is_entered).then_some(first..start));
        }
        for at in runs.into_iter().flatten() {
            code[at].finish(String::new());
            code[at].is_padding = true;
        }
    }
}
