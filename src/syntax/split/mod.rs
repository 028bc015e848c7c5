//! Cuts a file into pieces that can be worked on alone: functions, data objects, and the rest.
//!
//! The pieces cover the file, in order. A function's piece has the directives that lead up to its
//! label, and the cold part and the tables that follow it.

mod blocks;
mod lines;
mod source;
mod splitter;
mod ssa;

use super::scan::Raw;
use super::ssa::Outline;
use crate::Input;
use crate::options::Keep;
use crate::rules::Dialect;
use crate::rules::convention::FunctionKey;
use rustc_hash::{FxHashMap, FxHashSet};
pub use splitter::Splitter;
use std::ops::Range;
use std::sync::Arc;

const WINDOW_BYTES: u64 = 1 << 16;
/// Text outside functions is cut at this size, to bound the memory.
const DATA_PIECE_BYTES: u64 = 1 << 18;
pub const MAX_STATEMENT_BYTES: u64 = 1 << 26;
const CUT_OFF: &str = "it does not end, so the file may be cut off";

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum PieceKind {
    Function,
    /// A function's header without a body.
    Declaration,
    Data,
    Other,
    /// Nothing in it is kept.
    Dropped,
}

/// What earlier directives have set.
#[derive(Debug, Default)]
pub struct Context {
    /// The directive that chose the section.
    pub section: Arc<[u8]>,
    /// The last directive of each group of modes.
    pub modes: Vec<Arc<[u8]>>,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub range: Range<u64>,
    pub line: u32,
    pub kind: PieceKind,
    /// Empty if it has none.
    pub name: Box<[u8]>,
    pub context: Arc<Context>,
    /// The text says that a function starts here; otherwise its label may be a mere branch target.
    pub declared: bool,
    /// The text says where the function or object ends, so it does not run on into what follows.
    pub closed: bool,
    /// It is data whose end is not marked, and the next piece follows it directly.
    pub runs_on: bool,
    /// Why its registers and labels must stay as written.
    pub doubt: Option<&'static str>,
}

impl Piece {
    pub fn section(&self) -> &[u8] {
        super::sections::name(&self.context.section)
    }
}

#[derive(Default)]
pub struct Layout {
    pub pieces: Vec<Piece>,
    /// Functions that another file may replace.
    pub weak: FxHashSet<FunctionKey>,
    /// Functions that keep more registers than usual.
    pub variants: FxHashSet<FunctionKey>,
    /// What each symbol is set to, unless it is set twice.
    pub aliases: FxHashMap<FunctionKey, Option<FunctionKey>>,
    /// By name: the directive that first chose each section, which alone need give its flags.
    pub sections: FxHashMap<Box<[u8]>, Arc<[u8]>>,
    /// What is in effect at the end.
    last_context: Arc<Context>,
    pub lines: u32,
    /// Only for a syntax in single-assignment form.
    pub outline: Outline,
}

impl Layout {
    /// The modes at the end of a piece, which are those that its code is read in.
    pub fn modes_after(&self, piece: usize) -> &[Arc<[u8]>] {
        &self.pieces.get(piece + 1).map_or(&self.last_context, |next| &next.context).modes
    }

    /// The section in effect at the end of a piece. The directives at its start may have chosen it.
    pub fn section_after(&self, piece: usize) -> &[u8] {
        let context = self.pieces.get(piece + 1).map_or(&self.last_context, |next| &next.context);
        super::sections::name(&context.section)
    }

    /// `directive` with the flags that its section was first given.
    pub fn with_flags<'a>(&'a self, directive: &'a [u8]) -> &'a [u8] {
        let first = self.sections.get(super::sections::name(directive));
        first.filter(|first| first.starts_with(directive)).map_or(directive, |first| first)
    }

    /// Each of the pieces `chosen`, with its index.
    pub fn some<'a>(&'a self, chosen: &'a [u32]) -> impl Iterator<Item = (u32, &'a Piece)> {
        chosen.iter().map(|&index| (index, &self.pieces[index as usize]))
    }

    /// From a piece's first line to the first of the next.
    pub fn lines_of(&self, piece: u32) -> Range<u32> {
        let start = self.pieces[piece as usize].line;
        start..self.pieces.get(piece as usize + 1).map_or(u32::MAX, |next| next.line.max(start))
    }

    /// The pieces that have any of `lines`.
    pub fn in_lines(&self, lines: &Range<u32>) -> Range<u32> {
        let before = |end: u32| self.pieces.partition_point(|piece| piece.line < end) as u32;
        before(lines.start + 1).saturating_sub(1)..before(lines.end)
    }

    /// Whether some symbol is given two values, so that each use means the one above it.
    pub fn has_reassigned_symbol(&self) -> bool {
        self.aliases.values().any(Option::is_none)
    }

    pub fn kept(&self) -> Vec<u32> {
        let kept = (0..).zip(&self.pieces).filter(|(_, piece)| piece.kind != PieceKind::Dropped);
        kept.map(|(index, _)| index).collect()
    }
}

pub enum Split {
    Pieces(Box<Layout>),
    /// The file must pass through as it is, for this reason.
    Refused(String),
}

impl Split {
    fn too_long(line: u32) -> Self {
        Split::Refused(format!("line {line} is longer than {} MiB", MAX_STATEMENT_BYTES >> 20))
    }
}

/// A place where a piece may start.
#[derive(Clone)]
struct Mark {
    offset: u64,
    line: u32,
    context: Arc<Context>,
}

/// What the kinds of syntax share.
struct Cutter<'d> {
    dialect: &'d Dialect,
    keep: Keep,
    layout: Layout,
    context: Arc<Context>,
    /// The offset of the scanner's window in the file.
    base: u64,
    in_inline_assembly: bool,
    /// Inline assembly may use macros, but the file around it is still a compiler's.
    source_sign: Option<String>,
    /// The text is made from a listing, where any word may be a symbol.
    is_listed: bool,
}

impl<'d> Cutter<'d> {
    fn new(dialect: &'d Dialect, keep: Keep, input: &Input) -> Self {
        let mut cutter = Cutter {
            dialect,
            keep,
            layout: Layout::default(),
            context: Arc::default(),
            base: 0,
            in_inline_assembly: false,
            source_sign: None,
            is_listed: input.listed.dialect.is_some(),
        };
        cutter.cut(Mark { offset: 0, line: 1, context: Arc::default() }, PieceKind::Other, b"");
        cutter
    }

    fn mark(&self, raw: &Raw) -> Mark {
        Mark { offset: self.base + raw.cut as u64, line: raw.line, context: self.context.clone() }
    }

    fn last(&mut self) -> &mut Piece {
        self.layout.pieces.last_mut().expect("the first piece is made before any step")
    }

    fn cut(&mut self, mark: Mark, kind: PieceKind, name: &[u8]) {
        if let Some(last) = self.layout.pieces.last_mut() {
            last.range.end = mark.offset;
        }
        self.layout.pieces.push(Piece {
            range: mark.offset..mark.offset,
            line: mark.line,
            kind,
            name: name.into(),
            context: mark.context,
            declared: false,
            closed: false,
            runs_on: false,
            doubt: None,
        });
    }

    fn cut_if_long(&mut self, raw: &Raw) {
        let offset = self.base + raw.cut as u64;
        let last = self.last();
        if matches!(last.kind, PieceKind::Data | PieceKind::Other)
            && offset - last.range.start > DATA_PIECE_BYTES
        {
            // Its parts make sense only in their order, so none of them has a name.
            (last.kind, last.runs_on) = (PieceKind::Other, true);
            last.name = Box::default();
            self.cut(self.mark(raw), PieceKind::Other, b"");
        }
    }

    /// Whether the statement goes with a dropped section. If not, it ends that section's piece.
    fn drops(&mut self, raw: &Raw, text: &[u8]) -> bool {
        if self.last().kind != PieceKind::Dropped {
            return false;
        }
        let is_content = super::sections::is_content(self.dialect, raw, text);
        if !is_content {
            self.cut(self.mark(raw), PieceKind::Other, b"");
        }
        is_content
    }
}
