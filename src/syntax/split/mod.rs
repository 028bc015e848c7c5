//! Cuts a file into fragments that can be worked on alone: functions, data objects, and the rest.
//!
//! The fragments cover the file, in order. A function's fragment has the directives that lead up to
//! its label, and the cold part and the tables that follow it.
//!
//! There is one splitter for each kind of syntax: `lines` for assembler text, `blocks` for
//! functions in braces, as in PTX, and `ssa` for LLVM IR and SPIR-V. `Splitter` drives them, and
//! `source` watches for text that no compiler wrote, which is then split anew with its macros known.

mod blocks;
mod document;
mod lines;
mod source;
mod splitter;
mod ssa;

use super::macros::Macros;
use super::scan::Raw;
use super::ssa::Outline;
use crate::Input;
use crate::ids::{Id, IdRange, ids};
use crate::ir::{Fallback, Refusal};
use crate::options::Keep;
use crate::rules::Dialect;
use crate::rules::convention::FunctionKey;
use rustc_hash::{FxHashMap, FxHashSet};
pub use splitter::Splitter;
use std::ops::Range;
use std::sync::Arc;
use typed_index_collections::TiVec;

const WINDOW_BYTES: u64 = 1 << 16;
/// Text outside functions is cut at this size, to bound the memory.
const MAX_DATA_BYTES: u64 = 1 << 18;
pub const MAX_STATEMENT_BYTES: u64 = 1 << 26;

ids!(u32: FragmentId);

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum FragmentKind {
    Function,
    /// A function's header without a body.
    Declaration,
    Data,
    Other,
    /// Nothing in it is kept.
    Dropped,
}

/// The assembler's state at some place: its section and its modes.
#[derive(Debug, Default)]
pub struct Context {
    /// The directive that chose the section.
    pub section: Arc<[u8]>,
    /// The last directive of each group of modes.
    pub modes: Vec<Arc<[u8]>>,
}

#[derive(Clone, Debug)]
pub struct Fragment {
    pub range: Range<u64>,
    pub line: u32,
    pub kind: FragmentKind,
    /// The symbol that it defines or declares. Empty if there is none.
    pub name: Box<[u8]>,
    pub context: Arc<Context>,
    /// The text says that a function starts here; otherwise its label may be a mere branch target.
    pub declared: bool,
    /// The text says where the function or object ends, so it does not run on into what follows.
    pub closed: bool,
    /// It is data whose end is not marked, and the next fragment follows it directly.
    pub runs_on: bool,
    /// It is a part of an embedded document, and no assembler text.
    pub is_document: bool,
    /// Why its registers and labels must stay as written.
    pub fallback: Option<Fallback>,
    /// As `Layout::macros`.
    pub macros: Option<Arc<Macros>>,
}

impl Fragment {
    pub fn section(&self) -> &[u8] {
        super::sections::name(&self.context.section)
    }
}

#[derive(Default)]
pub struct Layout {
    pub fragments: TiVec<FragmentId, Fragment>,
    /// Functions that another file may replace.
    pub weak: FxHashSet<FunctionKey>,
    /// Functions that keep more registers than usual.
    pub variants: FxHashSet<FunctionKey>,
    /// For each symbol that a directive defines, the key of its value, which for an alias is
    /// another symbol. `None` if it is defined more than once.
    pub aliases: FxHashMap<FunctionKey, Option<FunctionKey>>,
    /// For each section's name, the first directive that switched to it. Later ones may leave out
    /// the flags.
    pub sections: FxHashMap<Box<[u8]>, Arc<[u8]>>,
    /// What is in effect at the end.
    last_context: Arc<Context>,
    pub lines: u32,
    /// Only for a syntax in single-assignment form.
    pub outline: Outline,
    /// Only for source with macros or a preprocessor.
    pub macros: Option<Arc<Macros>>,
}

impl Layout {
    /// The context at the end of a fragment. `Fragment::context` is the one before its leading
    /// directives, which may still switch the section or a mode.
    fn context_after(&self, id: FragmentId) -> &Context {
        self.fragments.get(id.plus(1)).map_or(&self.last_context, |next| &next.context)
    }

    /// The modes that a fragment's code is read in.
    pub fn modes_after(&self, id: FragmentId) -> &[Arc<[u8]>] {
        &self.context_after(id).modes
    }

    pub fn section_after(&self, id: FragmentId) -> &[u8] {
        super::sections::name(&self.context_after(id).section)
    }

    /// `directive` with the flags that its section was first given.
    pub fn with_flags<'a>(&'a self, directive: &'a [u8]) -> &'a [u8] {
        let first = self.sections.get(super::sections::name(directive));
        first.filter(|first| first.starts_with(directive)).map_or(directive, |first| first)
    }

    /// Each of the fragments `chosen`, with its id.
    pub fn some<'a>(
        &'a self,
        chosen: &'a [FragmentId],
    ) -> impl Iterator<Item = (FragmentId, &'a Fragment)> {
        chosen.iter().map(|&id| (id, &self.fragments[id]))
    }

    /// From a fragment's first line to the first of the next.
    pub fn lines_of(&self, id: FragmentId) -> Range<u32> {
        let start = self.fragments[id].line;
        start..self.fragments.get(id.plus(1)).map_or(u32::MAX, |next| next.line.max(start))
    }

    /// The fragments that have any of `lines`.
    pub fn in_lines(&self, lines: &Range<u32>) -> IdRange<FragmentId> {
        let before = |end: u32| self.fragments.partition_point(|fragment| fragment.line < end);
        let after_first = before(lines.start + 1);
        IdRange::new(after_first.previous().unwrap_or(after_first), before(lines.end))
    }

    /// Whether some symbol is given two values, so that each use means the one above it.
    pub fn has_reassigned_symbol(&self) -> bool {
        self.aliases.values().any(Option::is_none)
    }

    pub fn kept(&self) -> Vec<FragmentId> {
        self.fragments
            .keys()
            .filter(|&id| self.fragments[id].kind != FragmentKind::Dropped)
            .collect()
    }
}

/// The fragments of a file, or the reason why it must pass through as it is.
pub type Split = Result<Layout, Refusal>;

/// A place where a fragment may start.
#[derive(Clone)]
struct Mark {
    offset: u64,
    line: u32,
    context: Arc<Context>,
}

/// The layout under construction, with the state that all three splitters need.
struct Builder<'d> {
    dialect: &'d Dialect,
    keep: Keep,
    layout: Layout,
    context: Arc<Context>,
    /// The offset of the scanner's window in the file.
    base: u64,
    in_inline_assembly: bool,
    is_in_document: bool,
    /// The first sign, outside inline assembly, that the text is no compiler's output.
    source_sign: Option<Refusal>,
    /// The text is made from a listing, where any word may be a symbol.
    is_listed: bool,
}

impl<'d> Builder<'d> {
    fn new(dialect: &'d Dialect, keep: Keep, input: &Input, macros: Option<Arc<Macros>>) -> Self {
        let mut builder = Builder {
            dialect,
            keep,
            layout: Layout { macros, ..Layout::default() },
            context: Arc::default(),
            base: 0,
            in_inline_assembly: false,
            is_in_document: false,
            source_sign: None,
            is_listed: input.listed.dialect.is_some(),
        };
        builder.cut(Mark { offset: 0, line: 1, context: Arc::default() }, FragmentKind::Other, b"");
        builder
    }

    fn mark(&self, raw: &Raw) -> Mark {
        Mark { offset: self.base + raw.cut as u64, line: raw.line, context: self.context.clone() }
    }

    fn last_id(&self) -> FragmentId {
        FragmentId::from(self.layout.fragments.len() - 1)
    }

    fn last(&mut self) -> &mut Fragment {
        self.layout.fragments.last_mut().expect("the first fragment is made before any statement")
    }

    fn cut(&mut self, mark: Mark, kind: FragmentKind, name: &[u8]) {
        if let Some(last) = self.layout.fragments.last_mut() {
            last.range.end = mark.offset;
        }
        self.layout.fragments.push(Fragment {
            range: mark.offset..mark.offset,
            line: mark.line,
            kind,
            name: name.into(),
            context: mark.context,
            declared: false,
            closed: false,
            runs_on: false,
            is_document: false,
            fallback: None,
            macros: self.layout.macros.clone(),
        });
    }

    /// `length` is that of the file.
    fn finish(&mut self, length: u64) -> Layout {
        self.last().range.end = length;
        self.layout.last_context = self.context.clone();
        std::mem::take(&mut self.layout)
    }

    fn cut_if_long(&mut self, raw: &Raw) {
        let offset = self.base + raw.cut as u64;
        let last = self.last();
        if matches!(last.kind, FragmentKind::Data | FragmentKind::Other)
            && offset - last.range.start > MAX_DATA_BYTES
        {
            // The pieces of a long object make sense only in their order. Without a name, none of
            // them is sorted or compared by itself.
            (last.kind, last.runs_on) = (FragmentKind::Other, true);
            last.name = Box::default();
            self.cut(self.mark(raw), FragmentKind::Other, b"");
        }
    }

    /// Whether the statement goes with a dropped section. If not, it ends that section's fragment.
    fn drops(&mut self, raw: &Raw, text: &[u8]) -> bool {
        if self.last().kind != FragmentKind::Dropped {
            return false;
        }
        let is_content = super::sections::is_content(self.dialect, raw, text);
        if !is_content {
            self.cut(self.mark(raw), FragmentKind::Other, b"");
        }
        is_content
    }
}
