//! Writes a piece out under its canonical names.

mod barred;
mod layout;
mod names;
mod notes;
mod ssa;
mod statement;
mod usual;

use crate::effects::Code;
use crate::flow::{Overwrites, Values};
use crate::naming::{LabelName, LabelNames, Stems, ValueName, Words};
use crate::rules::directives::{Optional, SectionChange};
use crate::rules::lanes::Mask;
use crate::rules::registers::{self, RegisterId};
use crate::scratch::Scratch;
use crate::syntax::{
    Kind, Layout, NONE, Piece, Span, Statement, Token, TokenKind, optional_section, section_name,
};
use crate::{Abi, Options};
pub use barred::bar_registers;
pub use layout::{explain, keep_lines};
use names::Names;
pub use ssa::render_ssa;
use usual::{Stop, Usual};

/// The canonical text of a piece, and where it came from.
#[derive(Default)]
pub struct Rendered {
    pub text: Vec<u8>,
    pub lines: Vec<Line>,
    /// The first line only says which section the piece starts in.
    pub starts_with_section: bool,
    /// The last line that chose a section; empty after a return to an earlier one.
    pub last_section: Option<Span>,
    /// Only if asked for.
    pub mentions: Vec<Mention>,
    /// Indexed by `Mention::name`.
    pub origins: Vec<Origin>,
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    /// Past its newline.
    pub end: u32,
    /// Where its note in braces starts, or else its newline.
    pub note: u32,
    pub source_line: u32,
    pub kind: Kind,
}

/// A place where the text has a name of our choosing.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub span: Span,
    /// A value or a label.
    pub name: u32,
    /// Which part of a value is meant: a register of the right width, or `VARIABLE`.
    pub view: RegisterId,
    pub lane_offset: u32,
}

impl Mention {
    /// The same part of the register that `origin` is in, if that has such a part.
    pub fn register_in(
        &self,
        machine: &registers::Registers,
        origin: &Origin,
    ) -> Option<RegisterId> {
        let offset = if self.lane_offset == NONE { 0 } else { self.lane_offset };
        let lane = Some(origin.lanes.start + offset).filter(|&lane| lane < machine.lane_count())?;
        machine.same_view(self.view, lane)
    }
}

/// What a name stands for in the input.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// Empty for a machine register, whose spelling depends on the view.
    pub spelling: Box<[u8]>,
    pub lanes: Span,
    /// Where a value is live, in the positions of `Webs`. Empty for any other name.
    pub live: Box<[Span]>,
    /// The lanes that calls and returns keep it out of.
    pub barred: Mask,
    /// It is what a callee-saved register holds on entry.
    pub is_saved: bool,
    /// Names that can stand for one another have the same kind.
    pub kind: u64,
    pub source_line: u32,
}

/// The values of a function, with their names.
pub struct Registers {
    pub values: Values,
    pub names: Scratch<ValueName>,
    pub overwrites: Overwrites,
}

/// All that is known of a piece.
pub struct Named<'a> {
    pub options: &'a Options,
    pub layout: &'a Layout,
    pub piece: &'a Piece,
    pub words: Words<'a>,
    pub code: &'a Code,
    /// `None` if they stay as written.
    pub registers: Option<Registers>,
    pub labels: LabelNames,
    pub stems: &'a Stems,
    /// Indexed like the statements, or empty.
    pub marks: Vec<Mark>,
}

/// What an analysis has to say of a statement.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Mark {
    Plain,
    Hidden,
    /// Follows it as a comment.
    Remark(&'static str),
}

struct Renderer<'a> {
    named: &'a Named<'a>,
    out: Rendered,
    with_mentions: bool,
    /// Those of the body.
    source: &'a [u8],
    tokens: &'a [Token],
    names: &'a Names,
    /// For each statement.
    step_of: Scratch<u32>,
    is_noted: &'a [bool],
    /// A switch of section that is written only once something follows it.
    pending_section: Option<(&'a [u8], u32)>,
    source_line: u32,
}

#[inline(never)]
pub fn render(named: &Named, with_mentions: bool) -> Rendered {
    let (body, dialect) = (named.words.body, named.words.dialect);
    let (names, is_noted) = (Names::new(named), notes::may_be_noted(named));
    let mut renderer = Renderer {
        named,
        out: Rendered {
            text: Vec::with_capacity(body.text.len() * 2 + 192),
            lines: Vec::with_capacity(body.statements.len()),
            ..Rendered::default()
        },
        with_mentions,
        source: body.text,
        tokens: &body.tokens,
        is_noted: &is_noted,
        names: &names,
        step_of: Scratch::filled(NONE, body.statements.len()),
        pending_section: None,
        source_line: named.piece.line,
    };
    for (index, step) in (0..).zip(&named.code.steps) {
        renderer
            .step_of
            .get_mut(step.statement as usize)
            .into_iter()
            .for_each(|slot| *slot = index);
    }
    let opening = opening_section(named);
    let is_dropped = optional_section(dialect, section_name(opening))
        .is_some_and(|kind| !named.options.keep.has(kind));
    if !opening.is_empty() && !is_dropped && !named.options.keep_lines {
        renderer.pending_section = Some((opening, named.piece.line));
    }
    renderer.statements(&Usual::new(named, &names, &is_noted));
    if with_mentions {
        renderer.record_origins();
    }
    renderer.out
}

/// The directive of the section that the piece's content starts in. clang describes a symbol before
/// it switches sections, and the section that it leaves is no part of this piece.
fn opening_section<'a>(named: &Named<'a>) -> &'a [u8] {
    let body = named.words.body;
    let describes_symbol = |statement: &&Statement| {
        let subject = body.operands(statement).first().map(|token| body.spelling(token));
        statement.directive.preamble && subject == Some(&named.piece.name)
    };
    let mut statements = body.statements.iter().filter(|s| s.kind != Kind::Comment);
    match statements.find(|statement| !describes_symbol(statement)) {
        Some(statement) if is_plain_switch(named, statement) => body.slice(statement.source),
        _ => &named.piece.context.section,
    }
}

fn is_plain_switch(named: &Named, statement: &Statement) -> bool {
    matches!(statement.directive.section, Some(SectionChange::Switch | SectionChange::Named))
        && !named.words.dialect.syntax.blocks
}

impl<'a> Renderer<'a> {
    fn statements(&mut self, usual: &Usual) {
        let (statements, mut index) = (&self.named.words.body.statements, 0);
        let is_plain = !self.with_mentions && self.named.marks.is_empty();
        while index < statements.len() {
            let mut stop = Stop::Before;
            if is_plain && self.pending_section.is_none() {
                (index, stop) = usual.write(index, &mut self.out);
                self.source_line =
                    self.out.lines.last().map_or(self.source_line, |line| line.source_line);
            }
            match (statements.get(index), stop) {
                (Some(statement), Stop::Before) => self.statement_if_kept(index as u32, statement),
                (Some(statement), Stop::Within(token)) => {
                    self.resume(index as u32, statement, token)
                }
                (None, _) => {}
            }
            index += 1;
        }
    }

    fn statement_if_kept(&mut self, index: u32, statement: &'a Statement) {
        let Named { words, options, .. } = self.named;
        let source = || words.body.slice(statement.source);
        match statement.kind {
            _ if self.named.marks.get(index as usize) == Some(&Mark::Hidden) => return,
            Kind::Instruction => {}
            Kind::Label => {
                let label = words.body.tokens[statement.head as usize].value;
                if self.named.labels[label as usize] == LabelName::Unused {
                    return;
                }
            }
            _ if is_plain_switch(self.named, statement) => {
                let source = source();
                self.pending_section = Some((source, statement.line));
                if options.keep_lines || !words.dialect.plain_sections.matches(section_name(source))
                {
                    self.flush_section();
                }
                return;
            }
            _ if statement.optional == Some(Optional::Counts)
                && self.named.registers.is_some()
                && (options.assemblable || !options.keep.counts) =>
            {
                return;
            }
            _ => {}
        }
        self.flush_section();
        self.statement(index, statement);
        if statement.directive.section.is_some() {
            self.out.last_section = Some(Span::default());
        }
        if options.assemblable
            && statement.kind == Kind::Brace
            && statement.scope == 1
            && source() == b"{"
        {
            self.declare_registers();
        }
    }

    #[inline(always)]
    fn flush_section(&mut self) {
        if let Some((source, line)) = self.pending_section {
            self.pending_section = None;
            self.section_line(source, line);
        }
    }

    fn section_line(&mut self, source: &[u8], line: u32) {
        let start = self.out.text.len();
        self.out.text.push(b'\t');
        self.section_directive(self.named.layout.with_flags(source));
        let is_repeated = self
            .out
            .last_section
            .is_some_and(|last| self.out.text[last.range()] == self.out.text[start..]);
        if is_repeated && !self.named.options.keep_lines {
            return self.out.text.truncate(start);
        }
        self.out.starts_with_section |= start == 0;
        self.out.last_section = Some(Span::new(start, self.out.text.len()));
        self.source_line = line;
        self.end_line(Kind::Directive, self.out.text.len());
    }

    /// A section's name may end in a symbol, and its group is one.
    fn section_directive(&mut self, source: &[u8]) {
        let symbols = self.named.words.symbols;
        let is_blank = |byte: &u8| byte.is_ascii_whitespace();
        let (directive, operands) =
            source.split_at(source.iter().position(is_blank).unwrap_or(source.len()));
        self.out.text.extend_from_slice(directive);
        let mut in_quotes = false;
        let operands = operands
            .split(|&byte| {
                in_quotes ^= byte == b'"';
                byte == b',' && !in_quotes
            })
            .map(<[u8]>::trim_ascii)
            .filter(|_| !operands.is_empty());
        for (position, operand) in operands.enumerate() {
            self.out.text.extend_from_slice(if position == 0 { b" " } else { b", " });
            let after_dots = memchr::memchr_iter(b'.', operand).take(8).map(|dot| dot + 1);
            let renamed = [0].into_iter().chain(after_dots).find_map(|at| {
                Some((at, symbols.get(&operand[at..]).filter(|r| !r.word.is_empty())?))
            });
            let (kept, name) =
                renamed.map_or((operand.len(), &b""[..]), |(at, renamed)| (at, &renamed.name));
            self.out.text.extend_from_slice(&operand[..kept]);
            self.out.text.extend_from_slice(name);
        }
    }

    #[inline(always)]
    fn end_line(&mut self, kind: Kind, note: usize) {
        self.out.text.push(b'\n');
        self.out.lines.push(Line {
            end: self.out.text.len() as u32,
            note: note as u32,
            source_line: self.source_line,
            kind,
        });
    }

    fn declare_registers(&mut self) {
        let Named { words, code, registers: Some(registers), .. } = self.named else { return };
        let Some(declared) = &words.dialect.declared else { return };
        let mut done = rustc_hash::FxHashSet::default();
        for (value, name) in registers.values.all.iter().zip(&registers.names) {
            let token = &words.body.tokens[code.accesses[value.access as usize].token as usize];
            let class = words.body.variables[token.value as usize];
            if done.insert((class, name.stem, name.slot)) {
                let type_name = words.body.classes[usize::from(class)].type_name.replace('.', " .");
                self.out
                    .text
                    .extend_from_slice(format!("\t{}{type_name} ", declared.directive).as_bytes());
                self.value(value.access);
                self.out.text.push(b';');
                self.end_line(Kind::Directive, self.out.text.len());
            }
        }
    }

    fn value_count(&self) -> u32 {
        self.named.registers.as_ref().map_or(0, |registers| registers.values.all.len() as u32)
    }

    /// Values come first, then labels.
    fn record_origins(&mut self) {
        let Named { words: Words { body, dialect, .. }, code, registers, options, .. } = self.named;
        let line_of = |step: u32| {
            let statement = code
                .steps
                .get(step as usize)
                .and_then(|step| body.statements.get(step.statement as usize));
            statement.map_or(self.named.piece.line, |statement| statement.line)
        };
        let values = registers.iter().flat_map(|Registers { values, .. }| {
            values.all.iter().enumerate().map(|(id, value)| (value, values.segments.get(id)))
        });
        for (value, live) in values {
            let access = &code.accesses[value.access as usize];
            let variable = body
                .tokens
                .get(access.token as usize)
                .filter(|token| token.kind == TokenKind::Variable);
            let class = match variable {
                Some(token) => xxhash_rust::xxh3::xxh3_64(
                    body.classes[usize::from(body.variables[token.value as usize])]
                        .prefix
                        .as_bytes(),
                ),
                None => u64::from(dialect.registers[access.register].class),
            };
            self.out.origins.push(Origin {
                spelling: variable.map_or(Box::default(), |token| body.spelling(token).into()),
                lanes: value.lanes,
                live: live.into(),
                barred: Mask::NONE,
                is_saved: value.is_saved,
                kind: class << 2 | u64::from(value.is_saved && options.abi != Abi::None) << 1,
                source_line: line_of(value.defined_at.min(value.bound_at)),
            });
        }
        self.out.origins.extend(body.labels.iter().map(|label| Origin {
            spelling: body.slice(label.name).into(),
            kind: 1,
            source_line: body.statements[label.statement as usize].line,
            ..Origin::default()
        }));
    }
}

impl Rendered {
    pub fn line_start(&self, line: usize) -> usize {
        line.checked_sub(1).map_or(0, |before| self.lines[before].end as usize)
    }

    /// Without its newline.
    pub fn line(&self, line: usize) -> &[u8] {
        &self.text[self.line_start(line)..self.lines[line].end as usize - 1]
    }
}
