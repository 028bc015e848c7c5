//! Writes the directives that switch sections.
//!
//! Each fragment starts by naming its section, so that it means the same wherever it is moved. A
//! switch to a plain section that nothing follows is left out, since compilers differ in those.

use super::Printer;
use crate::ir::{Span, Statement, StatementKind};
use crate::rules::directives::SectionChange;
use crate::syntax::{optional_section, section_name};

/// A symbol within a section's name, as in `.text.hot.f`, is looked for after the first so many
/// dots.
const MAX_DOTS: usize = 8;

impl<'a> Printer<'a> {
    pub(super) fn is_plain_switch(&self, statement: &Statement) -> bool {
        matches!(statement.directive.section, Some(SectionChange::Switch | SectionChange::Named))
            && !self.function.dialect.syntax.blocks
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
            _ => &fragment.context.section,
        };
        let optional = optional_section(function.dialect, section_name(opening));
        let is_kept = optional.is_none_or(|kind| options.keep.has(kind));
        if !opening.is_empty() && is_kept && !options.keep_lines {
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
        if let Some((source, line)) = self.pending_section.take() {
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
            let after_dots = memchr::memchr_iter(b'.', argument).take(MAX_DOTS).map(|dot| dot + 1);
            let renamed = [0].into_iter().chain(after_dots).find_map(|at| {
                Some((
                    at,
                    &*symbols.get(&argument[at..]).filter(|symbol| !symbol.word.is_empty())?.name,
                ))
            });
            let (kept, name) = renamed.unwrap_or((argument.len(), b""));
            self.push(&argument[..kept]);
            self.push(name);
        }
    }
}
