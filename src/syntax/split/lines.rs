//! Splitting assembler text, where a function starts at a label and may never say where it ends.

use super::{CUT_OFF, Context, Cutter, Mark, PieceKind, source};
use crate::rules::Dialect;
use crate::rules::convention::{FunctionKey, function_key};
use crate::rules::directives::{Directive, SectionChange};
use crate::syntax::scan::{Raw, RawKind, string_end, word_end};
use crate::syntax::sections::{self, Tracker};
use std::collections::VecDeque;
use std::sync::Arc;

const MAX_DESCRIBED: usize = 64;
const RECENT_CONTEXTS: usize = 8;

pub struct State {
    sections: Tracker<Arc<[u8]>>,
    /// The latest first.
    contexts: VecDeque<Arc<Context>>,
    /// The start of the directives that lead up to the next symbol.
    preamble: Option<Mark>,
    /// The symbols that the preamble describes, by key.
    described: Vec<(FunctionKey, Described)>,
    after_section: bool,
    in_code: bool,
    preamble_switches: bool,
    /// The last piece has its label, and neither code nor data yet.
    undecided: bool,
    /// Objects are addressed from an anchor, so their order matters.
    anchored: bool,
    /// The last piece is data that has neither a size nor the end of a string.
    is_unbounded: bool,
    /// The last piece is data whose size stood before it.
    is_sized: bool,
    mode_changed: bool,
    /// The group whose current mode the rules do not describe.
    other_mode: Option<usize>,
    /// Some function ended in a directive that names it.
    sizes_are_given: bool,
    function: Option<Function>,
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum Described {
    Function,
    Exported,
    Sized,
    Otherwise,
}

/// The latest function.
struct Function {
    piece: usize,
    section: Arc<[u8]>,
    open: bool,
    typed: bool,
}

impl Default for State {
    fn default() -> Self {
        State {
            sections: Tracker::new(Arc::default()),
            contexts: VecDeque::new(),
            preamble: None,
            described: Vec::new(),
            after_section: false,
            in_code: false,
            preamble_switches: false,
            undecided: false,
            anchored: false,
            is_unbounded: false,
            is_sized: false,
            mode_changed: false,
            other_mode: None,
            sizes_are_given: false,
            function: None,
        }
    }
}

impl State {
    /// Whether another instruction would change nothing.
    pub fn is_in_code(&self) -> bool {
        self.in_code
    }

    /// The latest function, which may yet take in the pieces after it.
    pub fn unsettled(&self) -> Option<usize> {
        self.function.as_ref().map(|function| function.piece)
    }

    #[inline(always)]
    pub fn step(&mut self, cutter: &mut Cutter, raw: &Raw, text: &[u8]) {
        let word = &text[raw.start..raw.word_end];
        match raw.kind {
            RawKind::Comment | RawKind::Open | RawKind::Close => return,
            RawKind::Directive => return self.directive(cutter, raw, text),
            _ if cutter.drops(raw, text) => {}
            RawKind::Label => self.label(cutter, raw, word),
            RawKind::Assignment => {
                self.in_code = false;
                self.definition(cutter, raw, word, &text[raw.start..raw.end]);
            }
            RawKind::Instruction => self.instruction(cutter),
        }
        self.after_section = false;
    }

    pub fn end_of_file(&mut self, cutter: &mut Cutter) {
        if let Some(Function { piece, open: true, typed: true, .. }) = self.function
            && self.sizes_are_given
        {
            cutter.layout.pieces[piece].doubt.get_or_insert(CUT_OFF);
        }
        self.finish(cutter);
    }

    fn finish(&mut self, cutter: &mut Cutter) {
        if let Some(mark) = self.preamble.take() {
            cutter.cut(mark, PieceKind::Other, b"");
        }
    }

    fn end_preamble(&mut self) {
        (self.preamble, self.preamble_switches) = (None, false);
        self.described.clear();
    }

    fn start_piece(&mut self, cutter: &mut Cutter, raw: &Raw, kind: PieceKind, name: &[u8]) {
        let mark = self.preamble.take().unwrap_or_else(|| cutter.mark(raw));
        cutter.cut(mark, kind, name);
        self.end_preamble();
        (self.undecided, self.mode_changed) = (false, false);
        (self.is_unbounded, self.is_sized) = (false, false);
    }

    fn start_function(&mut self, cutter: &mut Cutter, typed: bool) {
        cutter.last().kind = PieceKind::Function;
        let (piece, section) = (cutter.layout.pieces.len() - 1, self.sections.current.clone());
        self.function = Some(Function { piece, section, open: true, typed });
    }

    /// Takes back the cuts made since the latest function began.
    fn resume_function(&mut self, cutter: &mut Cutter) {
        if let Some(function) = &mut self.function {
            let doubt = cutter.layout.pieces.drain(function.piece + 1..).find_map(|p| p.doubt);
            cutter.last().doubt = cutter.last().doubt.or(doubt);
            function.open = true;
        }
    }

    fn instruction(&mut self, cutter: &mut Cutter) {
        if cutter.last().kind != PieceKind::Function {
            if !self.undecided && self.function.as_ref().is_some_and(|function| function.open) {
                self.resume_function(cutter);
            } else {
                cutter.last().declared &= self.undecided;
                self.start_function(cutter, false);
            }
        } else if self.mode_changed {
            cutter.last().doubt = Some("it changes the assembler's mode");
        }
        if self.other_mode.is_some() {
            cutter.last().doubt.get_or_insert("it is in another syntax than the rest");
        }
        cutter.last().closed = false;
        (self.undecided, self.mode_changed, self.in_code) = (false, false, true);
        self.end_preamble();
    }

    fn label(&mut self, cutter: &mut Cutter, raw: &Raw, name: &[u8]) {
        let labels = &cutter.dialect.labels;
        let is_local = labels.is_local(name);
        let is_constant = is_local && labels.constants.matches(name);
        if is_local && !is_constant {
            self.preamble_switches = false;
            if !self.after_section {
                self.end_preamble();
            }
            return;
        }
        self.in_code = false;
        let key = function_key(name);
        let is = |how: Described| self.described.contains(&(key, how));
        let (typed, exported, is_sized) =
            (is(Described::Function), is(Described::Exported), is(Described::Sized));
        if let Some(function) = &self.function {
            let owner = unquoted(&cutter.layout.pieces[function.piece].name);
            if unquoted(name).strip_prefix(owner).is_some_and(|end| labels.parts.matches(end)) {
                self.resume_function(cutter);
                return self.end_preamble();
            }
            let is_inside = function.open
                && sections::name(&function.section) == sections::name(&self.sections.current)
                && (function.typed && !typed && !exported || labels.pools.matches(name));
            if is_inside {
                return self.end_preamble();
            }
        }
        if self.anchored || self.undecided {
            return self.end_preamble();
        }
        // A reader of binary files knows better, and an entry of a pool is always whole.
        let follows_directly =
            self.preamble.is_none() && !cutter.is_listed && !labels.pools.matches(name);
        let before = cutter.last();
        before.runs_on |=
            follows_directly && self.is_unbounded && before.kind != PieceKind::Function;
        self.start_piece(cutter, raw, PieceKind::Data, name);
        (self.is_unbounded, self.is_sized) = (!is_sized, is_sized);
        let piece = cutter.last();
        piece.declared = typed || exported || labels.functions.matches(name);
        piece.closed = !typed && (is_constant || is_sized);
        self.undecided = !typed && !is_constant;
        if typed {
            self.start_function(cutter, true);
        }
    }

    /// A symbol defined by a directive, not by a label.
    fn definition(&mut self, cutter: &mut Cutter, raw: &Raw, name: &[u8], statement: &[u8]) {
        let value = statement.rsplit(|byte| b",=".contains(byte)).next().unwrap_or_default();
        cutter.note_equate(raw, value.trim_ascii());
        let alias = cutter.layout.aliases.entry(function_key(name));
        alias.and_modify(|value| *value = None).or_insert(Some(function_key(value.trim_ascii())));

        let labels = &cutter.dialect.labels;
        let is_anchor = labels.anchors.matches(name);
        let stands_alone = !labels.local.matches(name) || labels.constants.matches(name);
        if !self.anchored && !self.undecided && (is_anchor || stands_alone) {
            self.start_piece(cutter, raw, PieceKind::Data, name);
            cutter.last().closed = true;
        }
        self.anchored |= is_anchor;
        self.end_preamble();
    }

    fn directive(&mut self, cutter: &mut Cutter, raw: &Raw, text: &[u8]) {
        let (word, statement) = (&text[raw.start..raw.word_end], &text[raw.start..raw.end]);
        let directive = cutter.dialect.directives.get(word);
        self.in_code &= is_aside(directive);
        if directive.section.is_some() {
            return self.section(cutter, raw, directive, statement);
        }
        if directive.source {
            cutter.found_source(raw, word);
        }
        if let Some(optional) = directive.optional.filter(|_| !directive.function_end) {
            if cutter.keep.has(optional) && cutter.last().kind == PieceKind::Dropped {
                cutter.cut(cutter.mark(raw), PieceKind::Other, b"");
            }
            return;
        }
        let operands = text[raw.word_end..raw.end].trim_ascii_start();
        let syntax = &cutter.dialect.syntax;
        let subject = || match operands.first() {
            Some(b'"') => &operands[..string_end(syntax, operands, 0)],
            _ => &operands[..word_end(syntax, operands, 0)],
        };
        if cutter.drops(raw, text) {
            return;
        }
        self.after_section = false;
        if directive.preamble || directive.mode.is_some() {
            self.preamble.get_or_insert_with(|| cutter.mark(raw));
            self.describe(cutter, directive, subject(), statement);
        } else if directive.define {
            self.definition(cutter, raw, subject(), statement);
        } else if directive.function_end {
            let key = function_key(subject());
            if self.described.iter().all(|&(described, _)| described != key) {
                self.end_function(cutter, subject());
            } else if self.described.len() < MAX_DESCRIBED {
                self.described.push((key, Described::Sized));
            }
        } else {
            // Text without a label in a section of its own belongs to no symbol.
            if self.preamble_switches
                && self.function.as_ref().is_none_or(|function| !function.open)
            {
                self.start_piece(cutter, raw, PieceKind::Other, b"");
            }
            self.undecided &= directive.width.is_none();
            if directive.width.is_some_and(|width| width > 0) {
                self.is_unbounded = !self.is_sized && !ends_string(directive, operands);
            }
            self.end_preamble();
            cutter.cut_if_long(raw);
        }
    }

    fn end_function(&mut self, cutter: &mut Cutter, subject: &[u8]) {
        self.end_preamble();
        (self.undecided, self.is_unbounded) = (false, false);
        let last = cutter.last();
        last.closed |= last.kind == PieceKind::Data && *last.name == *subject;
        let Some(function) = &self.function else { return };
        let piece = function.piece;
        if subject.is_empty() || *cutter.layout.pieces[piece].name == *subject {
            if function.open {
                self.resume_function(cutter);
            }
            cutter.layout.pieces[piece].closed = true;
            self.sizes_are_given |= !subject.is_empty();
            self.function.iter_mut().for_each(|function| function.open = false);
        }
    }

    fn describe(&mut self, cutter: &mut Cutter, directive: Directive, name: &[u8], text: &[u8]) {
        let mut function_words = cutter.dialect.directives.function_start.iter();
        let how =
            if directive.function_start || function_words.any(|w| text.ends_with(w.as_bytes())) {
                Described::Function
            } else if directive.export || directive.weak {
                Described::Exported
            } else {
                Described::Otherwise
            };
        if self.described.len() >= MAX_DESCRIBED {
            self.described.remove(0);
        }
        self.described.push((function_key(name), how));
        if directive.weak {
            cutter.layout.weak.insert(function_key(name));
        }
        if directive.variant {
            cutter.layout.variants.insert(function_key(name));
        }
        if let Some(group) = directive.mode.map(usize::from)
            && cutter.context.modes.get(group).is_none_or(|mode| **mode != *text)
        {
            let mut modes = cutter.context.modes.clone();
            modes.resize(modes.len().max(group + 1), Arc::default());
            modes[group] = text.into();
            cutter.context = Arc::new(Context { section: self.sections.current.clone(), modes });
            self.mode_changed = true;
            if directive.is_other_mode || self.other_mode == Some(group) {
                self.other_mode = directive.is_other_mode.then_some(group);
            }
        }
    }

    /// Compilers switch between the same few sections for every symbol, so pieces share contexts.
    fn context(&mut self, section: Arc<[u8]>, modes: &[Arc<[u8]>]) -> Arc<Context> {
        let is_it = |context: &Arc<Context>| context.section == section && context.modes == modes;
        let known = self.contexts.iter().position(is_it).and_then(|at| self.contexts.remove(at));
        let context = known.unwrap_or_else(|| Arc::new(Context { section, modes: modes.into() }));
        self.contexts.truncate(RECENT_CONTEXTS - 1);
        self.contexts.push_front(context.clone());
        context
    }

    fn section(&mut self, cutter: &mut Cutter, raw: &Raw, directive: Directive, text: &[u8]) {
        let Some(change) = directive.section else { return };
        let mark = cutter.mark(raw);
        let known = self.contexts.iter().find(|context| *context.section == *text);
        self.sections.apply(change, || known.map_or_else(|| text.into(), |c| c.section.clone()));
        let section = self.sections.current.clone();
        let optional = sections::optional(cutter.dialect, sections::name(&section));
        let is_dropped = optional.is_some_and(|optional| !cutter.keep.has(optional));
        cutter.context = self.context(section, &cutter.context.modes);
        (self.anchored, self.undecided, self.after_section) = (false, false, true);

        // With more operands it is a group, or a namesake, and another section.
        if change == SectionChange::Switch && memchr::memchr_iter(b',', text).count() <= 3 {
            let name = sections::name(text);
            if !cutter.layout.sections.contains_key(name) {
                cutter.layout.sections.insert(name.into(), self.sections.current.clone());
            }
        }
        let was_dropped = cutter.last().kind == PieceKind::Dropped;
        if is_dropped && !was_dropped {
            self.finish(cutter);
            cutter.cut(mark, PieceKind::Dropped, b"");
        } else if was_dropped
            && !is_dropped
            && matches!(change, SectionChange::Previous | SectionChange::Pop)
        {
            cutter.cut(cutter.mark(&Raw { cut: raw.end, ..*raw }), PieceKind::Other, b"");
        } else if !is_dropped {
            let was_optional =
                sections::optional(cutter.dialect, sections::name(&mark.context.section));
            // What is said of a symbol in a dropped section still belongs to that symbol.
            let leaves_dropped = was_optional.is_some_and(|kind| !cutter.keep.has(kind));
            if was_dropped || optional != was_optional && !leaves_dropped {
                self.finish(cutter);
                cutter.cut(mark.clone(), PieceKind::Other, b"");
            }
            self.preamble.get_or_insert(mark);
            self.preamble_switches = true;
        }
    }
}

/// Whether a label, a directive or a comment might change the state, amid instructions.
#[inline(always)]
pub fn matters_in_code(dialect: &Dialect, kind: RawKind, text: &[u8]) -> bool {
    match kind {
        RawKind::Label => !dialect.labels.is_code(text),
        RawKind::Directive => {
            let directive = dialect.directives.get(text);
            !is_aside(directive) || directive.source
        }
        _ => source::may_be_sign(dialect, text),
    }
}

fn is_aside(directive: Directive) -> bool {
    directive.optional.is_some() && directive.section.is_none() && !directive.function_end
}

fn ends_string(directive: Directive, operands: &[u8]) -> bool {
    let ends_in_zero = || [&b"\\000\""[..], b"\\0\""].iter().any(|end| operands.ends_with(end));
    directive.string && (!directive.is_unterminated || ends_in_zero())
}

fn unquoted(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"\"").and_then(|inner| inner.strip_suffix(b"\"")).unwrap_or(name)
}
