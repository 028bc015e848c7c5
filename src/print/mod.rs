//! Writes a function out under its canonical names.

mod entities;
mod layout;
mod notes;
mod sections;
mod spacing;
mod ssa;
mod statement;
mod template;
mod tuples;

use crate::Options;
use crate::flow::{Overwrites, ValueId, Values};
use crate::ids::{IdRange, ids};
use crate::ir::{Function, LabelId, Span, Statement, StatementId, StatementKind, TokenId};
use crate::naming::{LabelName, Name, Words};
use crate::rules::directives::Optional;
use crate::rules::registers::RegisterId;
use crate::syntax::{Fragment, Layout};
pub use entities::{Entity, EntityKind, add_slots, entities};
pub use layout::{explain, keep_lines};
pub use ssa::print_ssa;
use template::Templates;
pub use tuples::contract;
use typed_index_collections::TiVec;

ids!(u32:
    /// A value, a label or a stack slot: anything whose name is of our choosing.
    EntityId,
);

/// The canonical text of a fragment, and where it came from.
#[derive(Default)]
pub struct Printed {
    pub text: Vec<u8>,
    pub lines: Vec<PrintedLine>,
    /// The first line only says which section the fragment starts in.
    pub starts_with_section: bool,
    /// The last line that chose a section. It is empty after a return to an earlier section.
    pub last_section: Option<Span>,
    /// Where the text names an entity. This and `entities` are filled only for a comparison.
    pub mentions: Vec<Mention>,
    pub entities: TiVec<EntityId, Entity>,
    /// Its blocks are in the order that a comparison asked for.
    pub is_reordered: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct PrintedLine {
    /// The offset past its newline.
    pub end: u32,
    /// The offset of its note in braces, or else of its newline.
    pub note: u32,
    pub source_line: u32,
    pub kind: StatementKind,
}

/// A place where the text has the name of an entity.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub span: Span,
    pub entity: EntityId,
    /// A register of the width that is meant. `None` for a label or a virtual register.
    pub view: Option<RegisterId>,
    /// Where the part that is meant starts, in a value that takes several registers.
    pub lane_offset: Option<u32>,
    /// The statement gives the value, rather than only reading it.
    pub is_written: bool,
}

/// The values of a function, with their names.
pub struct NamedValues {
    pub values: Values,
    pub names: TiVec<ValueId, Name>,
    pub overwrites: Overwrites,
}

/// A function with all that the passes have found of it.
pub struct Named<'a> {
    pub options: &'a Options,
    pub layout: &'a Layout,
    pub fragment: &'a Fragment,
    pub words: Words<'a>,
    /// `None` if the registers stay as written.
    pub registers: Option<NamedValues>,
    pub labels: TiVec<LabelId, LabelName>,
    /// Empty unless an option asks for them.
    pub marks: TiVec<StatementId, Mark>,
}

/// What an analysis has to say of a statement.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Mark {
    Plain,
    Hidden,
    /// It follows the statement as a comment.
    Remark(&'static str),
    /// These of its tokens are the address of the stack slot with this index.
    Slot(usize, IdRange<TokenId>),
}

struct Printer<'a> {
    named: &'a Named<'a>,
    function: &'a Function<'a>,
    out: Printed,
    with_mentions: bool,
    /// A directive that switches sections, and its line. It is written once something follows it.
    pending_section: Option<(&'a [u8], u32)>,
    source_line: u32,
}

pub fn print(named: &Named, with_mentions: bool) -> Printed {
    let function = named.words.function;
    let mut printer = Printer {
        named,
        function,
        out: Printed {
            text: Vec::with_capacity(function.text.len() * 2 + 64),
            lines: Vec::with_capacity(function.statements.len() + 1),
            ..Printed::default()
        },
        with_mentions,
        pending_section: None,
        source_line: named.fragment.line,
    };
    let mut templates = Templates::new(function);
    printer.open_section();
    for (id, statement) in function.statements.iter_enumerated() {
        printer.statement_if_shown(id, statement, &mut templates);
    }
    printer.out
}

impl<'a> Printer<'a> {
    #[inline(always)]
    fn statement_if_shown(
        &mut self,
        id: StatementId,
        statement: &'a Statement<'a>,
        templates: &mut Templates,
    ) {
        let (Named { options, labels, marks, registers, .. }, function) =
            (self.named, self.function);
        let is_hidden = match statement.kind {
            _ if marks.get(id) == Some(&Mark::Hidden) => true,
            StatementKind::Instruction => false,
            StatementKind::Label => {
                let label = function.tokens[statement.head].label();
                label.is_some_and(|label| matches!(labels[label], LabelName::Unused))
            }
            _ if self.is_plain_switch(statement) => return self.switch_section(statement),
            _ => {
                statement.optional == Some(Optional::Counts)
                    && registers.is_some()
                    && (options.assemblable || !options.keep.counts)
            }
        };
        if is_hidden {
            return;
        }
        self.flush_section();
        self.statement(id, statement, templates);
        if statement.directive.section.is_some() {
            self.out.last_section = Some(Span::default());
        }
        if options.assemblable && statement.scope == 1 && function.source(statement) == b"{" {
            self.declare_registers();
        }
    }

    fn push(&mut self, text: &[u8]) {
        self.out.text.extend_from_slice(text);
    }

    /// `note` is the offset at which the line's note starts.
    fn end_line(&mut self, kind: StatementKind, note: usize) {
        self.out.end_line(kind, note, self.source_line);
    }

    /// Declares the canonical names of the virtual registers, for `--assemblable`.
    #[cold]
    fn declare_registers(&mut self) {
        let (function, mut done) = (self.function, rustc_hash::FxHashSet::default());
        let (Some(registers), Some(declared)) = (&self.named.registers, &function.dialect.declared)
        else {
            return;
        };
        for (value, name) in registers.values.all.iter().zip(&registers.names) {
            let operand = &function.operands[value.operand];
            let class = operand.register.is_none().then(|| function.class_of_lane(operand.lane));
            if let Some(class) = class.filter(|&class| done.insert((class, name))) {
                let type_name = function.classes[usize::from(class)].type_name.replace('.', " .");
                self.push(format!("\t{}{type_name} ", declared.directive).as_bytes());
                self.operand(registers, value.operand);
                self.push(b";");
                self.end_line(StatementKind::Directive, self.out.text.len());
            }
        }
    }
}

impl Printed {
    fn end_line(&mut self, kind: StatementKind, note: usize, source_line: u32) {
        self.text.push(b'\n');
        self.lines.push(PrintedLine {
            end: self.text.len() as u32,
            note: note as u32,
            source_line,
            kind,
        });
    }

    pub fn line_start(&self, line: usize) -> usize {
        line.checked_sub(1).map_or(0, |before| self.lines[before].end as usize)
    }

    /// Without its newline.
    pub fn line(&self, line: usize) -> &[u8] {
        &self.text[self.line_start(line)..self.lines[line].end as usize - 1]
    }
}
