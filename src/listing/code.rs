//! One function of a listing, read into instructions with their relocations.

use super::line::{self, Line, hexadecimal};
use crate::rules::listing::{Format, Rewrites};
use std::ops::Range;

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
    pub text: String,
    pub target: Option<Target<'t>>,
    pub relocations: Vec<Relocation<'t>>,
    /// Its operands need nothing more.
    pub is_done: bool,
    encoding: String,
}

/// An address as the disassembler has worked it out.
#[derive(Clone)]
pub struct Target<'t> {
    pub address: u64,
    /// The nearest symbol, with the distance from it. It may be empty.
    pub symbol: &'t str,
    /// Its place in the instruction's text; `None` if it stands in the remark.
    pub operand: Option<Range<usize>>,
}

#[derive(Clone, Copy)]
pub struct Relocation<'t> {
    pub address: u64,
    pub kind: &'t str,
    pub symbol: &'t str,
    pub addend: i64,
}

pub fn read<'t>(format: &Format, text: &'t str) -> Code<'t> {
    let mut code = Code { lines: Vec::new(), instructions: Vec::new() };
    let mut gap: Option<usize> = None;
    for whole in text.lines() {
        let role = match line::classify(format, whole) {
            Line::Instruction { encoding, text: "", .. } if !code.instructions.is_empty() => {
                code.instructions.last_mut().into_iter().for_each(|last| last.extend(encoding));
                Role::Nothing
            }
            Line::Instruction { address, encoding, text } => {
                match (code.instructions.last_mut(), gap.take()) {
                    (Some(last), None) => last.end = address,
                    (last, Some(line)) => {
                        let start = last.map_or(address, |last| last.end);
                        code.lines[line].1 = Role::Gap(address.saturating_sub(start));
                    }
                    (None, None) => {}
                }
                code.instructions.push(Instruction::new(format, address, encoding, text));
                Role::Instruction(code.instructions.len() - 1)
            }
            Line::Relocation => match code.instructions.last_mut() {
                Some(last) => {
                    last.relocations.extend(relocations(format, whole));
                    Role::Nothing
                }
                None => Role::Other,
            },
            Line::Gap => {
                gap = Some(code.lines.len());
                Role::Nothing
            }
            Line::Other => Role::Other,
            _ => Role::Nothing,
        };
        code.lines.push((whole, role));
    }
    code.drop_padding(format);
    code
}

fn relocations<'t>(format: &Format, text: &'t str) -> impl Iterator<Item = Relocation<'t>> {
    let all = format.relocation.all(text).map(|found| {
        let (symbol, addend) = line::symbol_and_addend(found.get(3));
        let address = hexadecimal(found.get(1)).unwrap_or_default();
        Relocation { address, kind: found.get(2), symbol, addend }
    });
    all.filter(|relocation| !format.hints.matches(relocation.kind.as_bytes()))
}

impl<'t> Instruction<'t> {
    fn new(format: &Format, address: u64, encoding: &str, whole: &'t str) -> Self {
        // In a wide listing the relocations follow on the same line.
        let line = format.relocation.find(whole).map_or(whole, |found| found.before());
        let text = format.remark.find(line).map_or(line, |found| found.before()).trim_end();
        let target =
            [text, &line[text.len()..]].into_iter().enumerate().find_map(|(part, text)| {
                let found = format.address.find(text)?;
                let range = found.range(1).start..found.range(0).end;
                Some(Target {
                    address: hexadecimal(found.get(1))?,
                    symbol: found.get(2),
                    operand: (part == 0 && text.get(range.clone()).is_some()).then_some(range),
                })
            });
        let mut instruction = Instruction {
            address,
            end: address,
            text: text.to_owned(),
            target,
            relocations: relocations(format, &whole[line.len()..]).collect(),
            is_done: false,
            encoding: String::new(),
        };
        instruction.extend(encoding);
        if text.is_empty() || format.undecoded.matches(text) {
            let shown = format!("{} {line}", instruction.encoding);
            instruction.finish(format!("undecoded {}", line::quoted(shown.trim())));
        }
        instruction
    }

    fn extend(&mut self, encoding: &str) {
        self.encoding.extend(encoding.chars().filter(char::is_ascii_hexdigit));
        self.end = self.address.saturating_add(self.encoding.len() as u64 / 2);
    }

    /// Its target keeps its distance from the end of the text.
    pub fn rewrite(&mut self, rewrites: &Rewrites) {
        let text = rewrites.apply(&self.text);
        if let Some(target) = &mut self.target
            && let Some(operand) = target.operand.take()
        {
            let tail = &self.text[operand.start..];
            let start = text.strip_suffix(tail).map(str::len);
            target.operand = start.map(|start| start..start + operand.len());
        }
        self.text = text;
    }

    pub fn finish(&mut self, text: String) {
        (self.text, self.target, self.is_done) = (text, None, true);
    }

    /// Its text with `name` for the address among its operands, if it has one.
    pub fn with_target(&self, name: &str) -> Option<String> {
        let operand = self.target.as_ref()?.operand.as_ref()?;
        Some([&self.text[..operand.start], name, &self.text[operand.end..]].concat())
    }
}

impl Code<'_> {
    fn drop_padding(&mut self, format: &Format) {
        let mut is_at_end = true;
        for instruction in self.instructions.iter_mut().rev() {
            let text = &instruction.text;
            if instruction.relocations.is_empty()
                && (format.padding.matches(text) || is_at_end && format.filler.matches(text))
            {
                instruction.finish(String::new());
            } else {
                is_at_end = false;
            }
        }
    }
}
