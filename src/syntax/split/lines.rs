//! Splitting assembler text, where a function starts at a label and may never say where it ends.
//!
//! A fragment starts at its symbol's *preamble*, the run of directives that lead up to the label.
//! Unless those declare a function, the fragment counts as data until an instruction follows. Cuts
//! are provisional: if the latest function turns out to go on, as after a jump table or at
//! `f.cold`, the fragments since its start are merged back into it.
//!
//! ```text
//!     .text                  the preamble: the fragment of `f` starts here
//!     .type f, @function
//! f:  jmp  *.L4(,%rdi,8)
//!     .section .rodata
//! .L4: .quad .L2             the jump table stays with `f`
//!     .text
//! .L2: ret
//!     .size f, .-f           `f` is closed
//! ```

mod macros;

use super::{Builder, Context, FragmentId, FragmentKind, Mark, source};
use crate::ids::Id;
use crate::ir::Fallback;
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
    /// The contexts used most recently, latest first, kept so that fragments can share them.
    contexts: VecDeque<Arc<Context>>,
    /// The start of the directives that lead up to the next symbol.
    preamble: Option<Mark>,
    /// In source with macros: the start of what stands between the last fragment and the preamble,
    /// and that of each open conditional.
    interlude: Option<Mark>,
    conditionals: Vec<u64>,
    /// The symbols that the preamble describes, by key.
    described: Vec<(FunctionKey, Described)>,
    after_section: bool,
    in_code: bool,
    preamble_switches: bool,
    /// The preamble has nothing but alignment so far.
    preamble_only_aligns: bool,
    /// The last fragment has its label, and neither code nor data yet.
    undecided: bool,
    /// The section has an anchor, such as `.LANCHOR0`. The objects after it are addressed by their
    /// offsets from it, so they stay in one fragment.
    anchored: bool,
    /// The last fragment is data that has neither a size nor the end of a string.
    is_unbounded: bool,
    /// The last fragment is data whose size stood before it.
    is_sized: bool,
    mode_changed: bool,
    /// The group of mode directives, if any, that has switched to a syntax the rules do not
    /// describe.
    other_mode: Option<usize>,
    /// Some function ended in a directive that names it, such as `.size`. A last function that
    /// lacks one has then probably been cut off.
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
    fragment: FragmentId,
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
            interlude: None,
            conditionals: Vec::new(),
            described: Vec::new(),
            after_section: false,
            in_code: false,
            preamble_switches: false,
            preamble_only_aligns: false,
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
    /// Whether further instructions would leave the state as it is, so that the scanner may skip
    /// them.
    pub fn is_in_code(&self) -> bool {
        self.in_code
    }

    /// The latest function, which may yet take in the fragments after it.
    pub fn unsettled(&self) -> Option<FragmentId> {
        self.function.as_ref().map(|function| function.fragment)
    }

    pub fn take(&mut self, builder: &mut Builder, raw: &Raw, text: &[u8]) {
        let word = &text[raw.start..raw.word_end];
        match raw.kind {
            RawKind::Comment | RawKind::Open | RawKind::Close => return,
            RawKind::Directive => return self.directive(builder, raw, text),
            _ if builder.drops(raw, text) => {}
            RawKind::Label => self.label(builder, raw, word),
            RawKind::Assignment => {
                self.in_code = false;
                self.definition(builder, raw, word, &text[raw.start..raw.end]);
            }
            RawKind::Instruction => self.instruction(builder),
        }
        self.after_section = false;
    }

    pub fn end_of_file(&mut self, builder: &mut Builder) {
        if let Some(Function { fragment, open: true, typed: true, .. }) = self.function
            && self.sizes_are_given
        {
            builder.layout.fragments[fragment].fallback.get_or_insert(Fallback::CutOff);
        }
        self.finish(builder);
    }

    fn finish(&mut self, builder: &mut Builder) {
        if let Some(mark) = self.interlude.take().or(self.preamble.take()) {
            builder.cut(mark, FragmentKind::Other, b"");
        }
    }

    fn end_preamble(&mut self) {
        (self.preamble, self.preamble_switches, self.preamble_only_aligns) = (None, false, false);
        self.interlude = None;
        self.described.clear();
    }

    fn start_fragment(
        &mut self,
        builder: &mut Builder,
        raw: &Raw,
        kind: FragmentKind,
        name: &[u8],
    ) {
        if let Some(mark) = self.interlude.take() {
            builder.cut(mark, FragmentKind::Other, b"");
        }
        let mark = self.preamble.take().unwrap_or_else(|| builder.mark(raw));
        builder.cut(mark, kind, name);
        self.end_preamble();
        (self.undecided, self.mode_changed) = (false, false);
        (self.is_unbounded, self.is_sized) = (false, false);
    }

    fn start_function(&mut self, builder: &mut Builder, typed: bool) {
        builder.last().kind = FragmentKind::Function;
        let (fragment, section) = (builder.last_id(), self.sections.current.clone());
        self.function = Some(Function { fragment, section, open: true, typed });
    }

    fn latest_name<'b>(&self, builder: &'b Builder) -> Option<&'b [u8]> {
        Some(&builder.layout.fragments[self.function.as_ref()?.fragment].name)
    }

    /// Whether `name` is the latest function, and no appendix of another has come since.
    fn is_just_behind(&self, builder: &Builder, name: &[u8]) -> bool {
        let ending = appendix_ending(builder);
        self.latest_name(builder) == Some(name)
            && self.function.iter().all(|function| {
                let later = &builder.layout.fragments[function.fragment.plus(1)..];
                !later.iter().any(|one| !ending.is_empty() && one.name.ends_with(ending))
            })
    }

    /// Takes back the cuts made since the latest function began.
    fn resume_function(&mut self, builder: &mut Builder) {
        if let Some(function) = &mut self.function {
            let fallback = builder
                .layout
                .fragments
                .drain(function.fragment.plus(1)..)
                .find_map(|p| p.fallback);
            builder.last().fallback = builder.last().fallback.or(fallback);
            function.open = true;
        }
    }

    fn instruction(&mut self, builder: &mut Builder) {
        if builder.last().kind != FragmentKind::Function {
            if !self.undecided && self.function.as_ref().is_some_and(|function| function.open) {
                self.resume_function(builder);
            } else {
                builder.last().declared &= self.undecided;
                self.start_function(builder, false);
            }
        } else if self.mode_changed {
            builder.last().fallback = Some(Fallback::ChangesMode);
        }
        if self.other_mode.is_some() {
            builder.last().fallback.get_or_insert(Fallback::OtherSyntax);
        }
        builder.last().closed = false;
        (self.undecided, self.mode_changed, self.in_code) = (false, false, true);
        self.end_preamble();
    }

    fn label(&mut self, builder: &mut Builder, raw: &Raw, name: &[u8]) {
        let labels = &builder.dialect.labels;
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
            let owner = unquoted(&builder.layout.fragments[function.fragment].name);
            if unquoted(name).strip_prefix(owner).is_some_and(|end| labels.parts.matches(end)) {
                self.resume_function(builder);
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
        // Data of unknown size may run on into an object that follows it directly. That is not
        // assumed in a listing, whose reader has found the bounds itself, nor before an entry of a
        // literal pool.
        let follows_directly =
            self.preamble.is_none() && !builder.is_listed && !labels.pools.matches(name);
        let before = builder.last();
        before.runs_on |=
            follows_directly && self.is_unbounded && before.kind != FragmentKind::Function;
        self.start_fragment(builder, raw, FragmentKind::Data, name);
        (self.is_unbounded, self.is_sized) = (!is_sized, is_sized);
        let fragment = builder.last();
        fragment.declared = typed || exported || labels.functions.matches(name);
        fragment.closed = !typed && (is_constant || is_sized);
        self.undecided = !typed && !is_constant;
        if typed {
            self.start_function(builder, true);
        }
    }

    /// A symbol defined by a directive, not by a label.
    fn definition(&mut self, builder: &mut Builder, raw: &Raw, name: &[u8], statement: &[u8]) {
        let value = statement.rsplit(|byte| b",=".contains(byte)).next().unwrap_or_default();
        builder.note_equate(raw, value.trim_ascii());
        let alias = builder.layout.aliases.entry(function_key(name));
        alias.and_modify(|value| *value = None).or_insert(Some(function_key(value.trim_ascii())));

        let labels = &builder.dialect.labels;
        if labels.equates.matches(name) {
            self.preamble.get_or_insert_with(|| builder.mark(raw));
            return;
        }
        let is_anchor = labels.anchors.matches(name);
        let ending = self.latest_name(builder).and_then(|own| name.strip_prefix(own));
        let describes =
            labels.descriptors.split_whitespace().any(|it| Some(it.as_bytes()) == ending);
        let stands_alone =
            !describes && (!labels.local.matches(name) || labels.constants.matches(name));
        if !self.anchored && !self.undecided && (is_anchor || stands_alone) {
            self.start_fragment(builder, raw, FragmentKind::Data, name);
            builder.last().closed = true;
        }
        self.anchored |= is_anchor;
        self.end_preamble();
    }

    fn directive(&mut self, builder: &mut Builder, raw: &Raw, text: &[u8]) {
        let (word, statement) = (&text[raw.start..raw.word_end], &text[raw.start..raw.end]);
        let directive = builder.dialect.directives.get(word);
        self.in_code &= is_aside(directive);
        if directive.section.is_some() {
            return self.section(builder, raw, directive, statement);
        }
        if directive.opens_document {
            self.finish(builder);
            self.end_preamble();
            (self.function, self.undecided, self.is_unbounded) = (None, false, false);
            return builder.cut_document(raw.cut, raw.line);
        }
        if directive.source {
            builder.found_source(raw, word);
        }
        if let Some(optional) = directive.optional.filter(|_| !directive.function_end) {
            if builder.keep.has(optional) && builder.last().kind == FragmentKind::Dropped {
                builder.cut(builder.mark(raw), FragmentKind::Other, b"");
            }
            return;
        }
        let operands = text[raw.word_end..raw.end].trim_ascii_start();
        let syntax = &builder.dialect.syntax;
        let subject = || match operands.first() {
            Some(b'"') => &operands[..string_end(syntax, operands, 0)],
            _ => &operands[..word_end(syntax, operands, 0)],
        };
        if builder.drops(raw, text) {
            return;
        }
        self.after_section = false;
        if directive.preamble || directive.mode.is_some() {
            self.preamble_only_aligns = (self.preamble_only_aligns || self.preamble.is_none())
                && directive.mode.is_none()
                && operands.first().is_some_and(u8::is_ascii_digit);
            self.preamble.get_or_insert_with(|| builder.mark(raw));
            self.describe(builder, directive, subject(), statement);
        } else if directive.is_appendix && self.is_just_behind(builder, subject()) {
            let was_open = self.function.as_ref().is_some_and(|function| function.open);
            self.resume_function(builder);
            self.function.iter_mut().for_each(|function| function.open = was_open);
            self.end_preamble();
        } else if directive.is_appendix {
            // Away from its function, it is found by the name of the symbol that it defines.
            let name = [subject(), appendix_ending(builder)].concat();
            self.start_fragment(builder, raw, FragmentKind::Data, &name);
            builder.last().closed = true;
        } else if directive.define {
            self.definition(builder, raw, subject(), statement);
        } else if directive.function_end {
            let key = function_key(subject());
            if self.described.iter().all(|&(described, _)| described != key) {
                self.end_function(builder, subject());
            } else if self.described.len() < MAX_DESCRIBED {
                self.described.push((key, Described::Sized));
            }
        } else {
            // Text without a label in a section of its own belongs to no symbol.
            if self.preamble_switches
                && self.function.as_ref().is_none_or(|function| !function.open)
            {
                self.start_fragment(builder, raw, FragmentKind::Other, b"");
            }
            self.undecided &= directive.width.is_none();
            if directive.width.is_some_and(|width| width > 0) {
                self.is_unbounded = !self.is_sized && !ends_string(directive, operands);
            }
            self.end_preamble();
            builder.cut_if_long(raw);
        }
    }

    fn end_function(&mut self, builder: &mut Builder, subject: &[u8]) {
        self.end_preamble();
        (self.undecided, self.is_unbounded) = (false, false);
        let last = builder.last();
        last.closed |= last.kind == FragmentKind::Data && *last.name == *subject;
        let Some(function) = &self.function else { return };
        let fragment = function.fragment;
        if subject.is_empty() || *builder.layout.fragments[fragment].name == *subject {
            if function.open {
                self.resume_function(builder);
            }
            builder.layout.fragments[fragment].closed = true;
            self.sizes_are_given |= !subject.is_empty();
            self.function.iter_mut().for_each(|function| function.open = false);
        }
    }

    fn describe(&mut self, builder: &mut Builder, directive: &Directive, name: &[u8], text: &[u8]) {
        let mut function_words = builder.dialect.directives.function_start.iter();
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
            builder.layout.weak.insert(function_key(name));
        }
        if directive.variant {
            builder.layout.variants.insert(function_key(name));
        }
        if let Some(group) = directive.mode.map(usize::from)
            && builder.context.modes.get(group).is_none_or(|mode| **mode != *text)
        {
            let mut modes = builder.context.modes.clone();
            modes.resize(modes.len().max(group + 1), Arc::default());
            modes[group] = text.into();
            builder.context = Arc::new(Context { section: self.sections.current.clone(), modes });
            self.mode_changed = true;
            if directive.is_other_mode || self.other_mode == Some(group) {
                self.other_mode = directive.is_other_mode.then_some(group);
            }
        }
    }

    /// Compilers switch between the same few sections for every symbol, so fragments share
    /// contexts.
    fn context(&mut self, section: Arc<[u8]>, modes: &[Arc<[u8]>]) -> Arc<Context> {
        let is_it = |context: &Arc<Context>| context.section == section && context.modes == modes;
        let known = self.contexts.iter().position(is_it).and_then(|at| self.contexts.remove(at));
        let context = known.unwrap_or_else(|| Arc::new(Context { section, modes: modes.into() }));
        self.contexts.truncate(RECENT_CONTEXTS - 1);
        self.contexts.push_front(context.clone());
        context
    }

    fn section(&mut self, builder: &mut Builder, raw: &Raw, directive: &Directive, text: &[u8]) {
        let Some(change) = directive.section else { return };
        // Alignment at the end of a section, as behind an exception table, pads what stands before it.
        if std::mem::take(&mut self.preamble_only_aligns) {
            self.end_preamble();
        }
        let mark = builder.mark(raw);
        let known = self.contexts.iter().find(|context| *context.section == *text);
        self.sections.apply(change, || known.map_or_else(|| text.into(), |c| c.section.clone()));
        let section = self.sections.current.clone();
        let optional = sections::optional(builder.dialect, sections::name(&section));
        let is_dropped = optional.is_some_and(|optional| !builder.keep.has(optional));
        builder.context = self.context(section, &builder.context.modes);
        (self.anchored, self.undecided, self.after_section) = (false, false, true);

        // With more operands, the directive names a group or a unique id. That is a different
        // section of the same name, so its flags must not be recorded for this one.
        if change == SectionChange::Switch && memchr::memchr_iter(b',', text).count() <= 3 {
            let name = sections::name(text);
            if !builder.layout.sections.contains_key(name) {
                builder.layout.sections.insert(name.into(), self.sections.current.clone());
            }
        }
        let was_dropped = builder.last().kind == FragmentKind::Dropped;
        if is_dropped && !was_dropped {
            self.finish(builder);
            builder.cut(mark, FragmentKind::Dropped, b"");
        } else if was_dropped
            && !is_dropped
            && matches!(change, SectionChange::Previous | SectionChange::Pop)
        {
            builder.cut(builder.mark(&Raw { cut: raw.end, ..*raw }), FragmentKind::Other, b"");
        } else if !is_dropped {
            let was_optional =
                sections::optional(builder.dialect, sections::name(&mark.context.section));
            // On leaving a dropped section the preamble is kept: a directive such as `.globl` may
            // have stood in that section, and still belongs to the next symbol.
            let leaves_dropped = was_optional.is_some_and(|kind| !builder.keep.has(kind));
            if was_dropped || optional != was_optional && !leaves_dropped {
                self.finish(builder);
                builder.cut(mark.clone(), FragmentKind::Other, b"");
            }
            self.preamble.get_or_insert(mark);
            self.preamble_switches = true;
        }
    }
}

/// Whether a statement might change the state, amid instructions.
pub(super) fn matters_in_code(builder: &Builder, kind: RawKind, text: &[u8]) -> bool {
    let dialect = builder.dialect;
    match kind {
        // `note_source` looks for another assembler's keyword behind a label, unless in a listing.
        RawKind::Instruction => !builder.is_listed,
        RawKind::Label => !dialect.labels.is_code(text),
        RawKind::Directive => {
            let directive = dialect.directives.get(text);
            !is_aside(directive) || directive.source
        }
        _ => source::may_be_sign(dialect, text),
    }
}

fn is_aside(directive: &Directive) -> bool {
    directive.optional.is_some() && directive.section.is_none() && !directive.function_end
}

fn ends_string(directive: &Directive, operands: &[u8]) -> bool {
    let ends_in_zero = || [&b"\\000\""[..], b"\\0\""].iter().any(|end| operands.ends_with(end));
    directive.string && (!directive.is_unterminated || ends_in_zero())
}

fn unquoted(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"\"").and_then(|inner| inner.strip_suffix(b"\"")).unwrap_or(name)
}

/// What an appendix adds to the name of its function, for the symbol that it defines.
fn appendix_ending<'d>(builder: &Builder<'d>) -> &'d [u8] {
    builder.dialect.labels.descriptors.split_whitespace().next().unwrap_or("").as_bytes()
}
