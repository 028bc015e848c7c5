//! What each directive means for the structure of a file.

use super::glob::Globs;
use super::schema::RuleFile;
use crate::bytes::{NameKey, has_byte_in, name_key};
use rustc_hash::FxHashMap;

/// Text that is dropped unless asked for.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Optional {
    Debug,
    Frames,
    Banners,
    Counts,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum SectionChange {
    Switch,
    Named,
    Push,
    Pop,
    Previous,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum SectionKind {
    /// Code or data whose functions and objects mean the same in any order.
    Plain,
    /// It describes code, and control never goes to the labels that it holds.
    Records,
    /// Any other may be one table, of constructors or of fault handlers for example.
    Table,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Directive {
    pub optional: Option<Optional>,
    pub section: Option<SectionChange>,
    /// Bytes per item, for data. A string has 1.
    pub width: Option<u8>,
    /// Its group among the modes.
    pub mode: Option<u8>,
    pub is_other_mode: bool,
    pub string: bool,
    pub is_unterminated: bool,
    pub frame_register: bool,
    pub source: bool,
    pub preamble: bool,
    pub function_start: bool,
    pub function_end: bool,
    pub export: bool,
    pub weak: bool,
    pub rebind: bool,
    pub variant: bool,
    pub define: bool,
    pub one_line: bool,
    pub is_uncommented: bool,
    pub handler_data: bool,
    pub opens_document: bool,
    pub is_appendix: bool,
}

#[derive(Debug, Default)]
pub struct Directives {
    exact: FxHashMap<NameKey, Directive>,
    /// For the names that `exact` lacks.
    families: Vec<(Globs, Directive)>,
    /// For a directive that the rules do not name, and for statements of other kinds.
    pub none: Directive,
    /// For `name = value`.
    pub assignment: Directive,
    ignore_case: bool,
    /// A word in a directive that declares a function, or starts one in a syntax of blocks.
    pub function_start: Vec<String>,
    pub inline_start: Vec<String>,
    pub inline_end: Vec<String>,
}

impl Directives {
    pub fn compile(file: &RuleFile) -> Self {
        let (written, sections) = (&file.directives, &file.sections);
        let list = |words: &str| words.split_whitespace().map(str::to_owned).collect();
        let mut table = Directives {
            function_start: list(&written.function_start),
            inline_start: list(&written.inline_start),
            inline_end: list(&written.inline_end),
            assignment: Directive { define: true, ..Directive::default() },
            ..Directives::default()
        };
        table.exact.reserve(256);
        let optional = [
            (&written.debug, Optional::Debug),
            (&written.frames, Optional::Frames),
            (&written.banners, Optional::Banners),
        ];
        table.families = optional
            .map(|(words, kind)| {
                (Globs::new(words), Directive { optional: Some(kind), ..table.none })
            })
            .into();
        for (words, _) in optional {
            table.mark(words, |_| {});
        }
        table.mark(&written.keep, |d| d.optional = None);
        table.mark(&written.frame_registers, |d| d.frame_register = true);
        table.mark(written.other_modes.as_deref().unwrap_or(""), |d| d.is_other_mode = true);
        table.mark(&written.source, |d| d.source = true);
        table.mark(&written.strings, |d| (d.string, d.width) = (true, Some(1)));
        table.mark(&written.unterminated, |d| d.is_unterminated = true);
        table.mark(&written.preamble, |d| d.preamble = true);
        table.mark(&written.function_start, |d| d.function_start = true);
        table.mark(&written.function_end, |d| d.function_end = true);
        table.mark(&written.appendix, |d| d.is_appendix = true);
        table.mark(&written.export, |d| d.export = true);
        table.mark(&written.weak, |d| d.weak = true);
        table.mark(&written.rebind, |d| d.rebind = true);
        table.mark(&written.variant, |d| d.variant = true);
        table.mark(&written.define, |d| d.define = true);
        table.mark(&written.one_line, |d| d.one_line = true);
        table.mark(&written.uncommented, |d| d.is_uncommented = true);
        table.mark(&sections.handler_data, |d| d.handler_data = true);
        for (names, &width) in &written.data {
            table.mark(names, |d| d.width = Some(width));
        }
        for (group, names) in (0..=u8::MAX).zip(&written.modes) {
            table.mark(names, |d| d.mode = Some(group));
        }
        for (names, change) in [
            (&sections.switch, SectionChange::Switch),
            (&sections.named, SectionChange::Named),
            (&sections.push, SectionChange::Push),
            (&sections.pop, SectionChange::Pop),
            (&sections.previous, SectionChange::Previous),
        ] {
            table.mark(names, |d| d.section = Some(change));
        }
        if let Some(declared) = &file.declared {
            table.mark(&declared.directive, |d| d.optional = Some(Optional::Counts));
        }
        if let Some(document) = &file.document {
            table.mark(&document.start, |d| d.opens_document = true);
        }
        table.ignore_case = file.syntax.ignore_case.unwrap_or(false);
        table
    }

    fn mark(&mut self, names: &str, change: impl Fn(&mut Directive)) {
        for name in names.split_ascii_whitespace().map(str::as_bytes) {
            let mut directive = *self.get(name);
            change(&mut directive);
            self.exact.insert(name_key(name), directive);
        }
    }

    pub fn get(&self, name: &[u8]) -> &Directive {
        self.exact.get(&name_key(name)).unwrap_or_else(|| {
            if self.ignore_case && name.starts_with(b".") && has_byte_in(name, b'A', b'Z') {
                return self.get(&name.to_ascii_lowercase());
            }
            let family = self.families.iter().find(|(globs, _)| globs.matches(name));
            family.map_or(&self.none, |(_, directive)| directive)
        })
    }
}
