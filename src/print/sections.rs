//! Writes the directives that switch sections.
//!
//! Each fragment starts by naming its section, so that it means the same wherever it is moved. A
//! switch to a plain section that nothing follows is left out, since compilers differ in those.
//! Neither is done in source with macros, where the section may depend on the build.

use super::Printer;
use crate::ir::{Span, Statement, StatementKind, Token};
use crate::rules::directives::SectionChange;
use crate::syntax::{optional_section, section_name};

/// A symbol within a section's name, as in `.text.hot.f`, is looked for after the first so many
/// dots.
const MAX_DOTS: usize = 8;

impl<'a> Printer<'a> {
    pub(super) fn is_plain_switch(&self, statement: &Statement) -> bool {
        matches!(statement.directive.section, Some(SectionChange::Switch | SectionChange::Named))
            && !self.function.dialect.syntax.blocks
            && self.function.hand_written.is_none()
    }

    /// Whether the statement only gives a second name to a symbol, as `a = b` and `.set a, b` do.
    fn is_alias(&self, statement: &Statement) -> bool {
        let is_symbol = |token: &Token| token.is_word() && token.text != b"." && token.text != b"$";
        match self.function.arguments(statement) {
            [sign, value] | [_, sign, value] if sign.is(b'=') || sign.is(b',') => {
                statement.directive.define && is_symbol(value)
            }
            _ => false,
        }
    }

    /// Chooses the section that the fragment's content starts in. clang describes a symbol before
    /// it switches sections, and the section that it leaves is no part of this fragment.
    pub(super) fn open_section(&mut self) {
        let (function, fragment, options) =
            (self.function, self.named.fragment, self.named.options);
        let describes_symbol = |statement: &Statement| {
            let subject = function.arguments(statement).first().map(|token| token.text);
            statement.directive.preamble && subject == Some(&fragment.name)
        };
        let mut statements =
            function.statements.iter().filter(|s| s.kind != StatementKind::Comment);
        let opening = match statements.find(|statement| !describes_symbol(statement)) {
            Some(statement) if self.is_plain_switch(statement) => function.source(statement),
            // An alias lies in no section, so the one that it happens to follow is noise.
            Some(statement) if self.is_alias(statement) && statements.next().is_none() => return,
            _ => &fragment.context.section,
        };
        let optional = optional_section(function.dialect, section_name(opening));
        let is_kept = optional.is_none_or(|kind| options.keep.has(kind));
        if !opening.is_empty() && is_kept && !options.keep_lines && fragment.macros.is_none() {
            self.pending_section = Some((opening, fragment.line));
        }
    }

    #[inline(never)]
    pub(super) fn switch_section(&mut self, statement: &Statement) {
        let source = self.function.source(statement);
        self.pending_section = Some((source, statement.line));
        // A switch to a section that is not plain is written even if nothing follows: that the
        // section exists may matter, as with `.note.GNU-stack`.
        let is_plain = self.function.dialect.plain_sections.matches(section_name(source));
        if self.named.options.keep_lines || !is_plain {
            self.flush_section();
        }
    }

    #[inline]
    pub(super) fn flush_section(&mut self) {
        if let Some((source, line)) = self.pending_section {
            self.pending_section = None;
            self.section_line(source, line);
        }
    }

    #[inline(never)]
    fn section_line(&mut self, source: &[u8], line: u32) {
        let start = self.out.text.len();
        self.push(b"\t");
        self.section_directive(self.named.layout.with_flags(source));
        let text = &self.out.text;
        let is_repeated =
            self.out.last_section.is_some_and(|last| text[last.range()] == text[start..]);
        if is_repeated && !self.named.options.keep_lines {
            return self.out.text.truncate(start);
        }
        self.out.starts_with_section |= start == 0;
        self.out.last_section = Some(Span::new(start, self.out.text.len()));
        self.source_line = line;
        self.end_line(StatementKind::Directive, self.out.text.len());
    }

    /// A section's name may end in a symbol, and its group is one, so these are renamed too.
    fn section_directive(&mut self, source: &[u8]) {
        let symbols = self.named.words.symbols;
        let blank = source.iter().position(u8::is_ascii_whitespace);
        let (directive, arguments) = source.split_at(blank.unwrap_or(source.len()));
        self.push(directive);
        let mut is_quoted = false;
        let is_comma = |&byte: &u8| {
            is_quoted ^= byte == b'"';
            byte == b',' && !is_quoted
        };
        let arguments =
            arguments.split(is_comma).map(<[u8]>::trim_ascii).filter(|_| blank.is_some());
        for (position, argument) in arguments.enumerate() {
            self.push(if position == 0 { b" " } else { b", " });
            // The name of a section needs quotes for characters that a symbol can have without.
            let inner = argument.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\""));
            let renamed = |name: &[u8]| symbols.get(name).filter(|symbol| !symbol.word.is_empty());
            let found = renamed(argument).map(|symbol| (0..argument.len(), symbol)).or_else(|| {
                let (start, name) = (usize::from(inner.is_some()), inner.unwrap_or(argument));
                let after_dots = memchr::memchr_iter(b'.', name).take(MAX_DOTS).map(|dot| dot + 1);
                let mut starts = [0].into_iter().chain(after_dots);
                starts.find_map(|at| Some((start + at..start + name.len(), renamed(&name[at..])?)))
            });
            let (place, name) = found.map_or((0..0, &b""[..]), |(place, one)| (place, &one.name));
            self.push(&argument[..place.start]);
            self.push(name);
            self.push(&argument[place.end..]);
        }
    }
}
