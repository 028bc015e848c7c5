//! Splitting a syntax of blocks, where braces enclose each function.

use super::{Builder, FragmentKind};
use crate::ir::Fallback;
use crate::rules::dialect::{Syntax, byte};
use crate::syntax::scan::{Raw, RawKind, word_end};
use crate::syntax::sections;

#[derive(Default)]
pub struct State {
    depth: u32,
    /// The next statement outside all braces belongs to the current fragment.
    continues: bool,
}

impl State {
    pub fn take(&mut self, builder: &mut Builder, raw: &Raw, text: &[u8]) {
        if builder.last().kind == FragmentKind::Dropped && !is_data(builder, raw, text) {
            // A section that lacks its closing brace must not take the rest of the file with it.
            self.depth = 0;
        }
        match raw.kind {
            RawKind::Comment => {}
            RawKind::Open => {
                let last = builder.last();
                if self.depth == 0 && last.kind == FragmentKind::Declaration && self.continues {
                    (last.kind, last.declared) = (FragmentKind::Function, true);
                }
                self.depth += 1;
            }
            RawKind::Close => {
                self.depth = self.depth.saturating_sub(1);
                if self.depth == 0 && builder.last().fallback.is_none() {
                    builder.last().closed = true;
                    self.continues = false;
                }
            }
            _ if self.depth == 0 => self.at_top(builder, raw, text),
            _ => builder.cut_if_long(raw),
        }
    }

    pub fn end_of_file(&self, builder: &mut Builder) {
        if self.depth > 0 && builder.last().kind == FragmentKind::Function {
            builder.last().fallback.get_or_insert(Fallback::CutOff);
        }
    }

    fn at_top(&mut self, builder: &mut Builder, raw: &Raw, text: &[u8]) {
        let (dialect, statement) = (builder.dialect, &text[raw.start..raw.end]);
        let directive = dialect.directives.get(&text[raw.start..raw.word_end]);
        let is_function = |word: &[u8]| dialect.directives.get(word).function_start;
        let mut words = outer_words(&dialect.syntax, statement);
        let mut starts_function = false;
        let name = words.find(|word| {
            starts_function |= is_function(word);
            word[0] != b'.' && !word[0].is_ascii_digit()
        });
        let (mark, name) = (builder.mark(raw), name.unwrap_or_default());
        if raw.kind != RawKind::Directive {
            if builder.last().fallback.is_none() {
                builder.cut(mark, FragmentKind::Function, b"");
                builder.last().fallback = Some(Fallback::OutsideFunction);
            }
            self.continues = true;
        } else if starts_function {
            builder.cut(mark, FragmentKind::Declaration, name);
            self.continues = !statement.ends_with(b";");
        } else if directive.section.is_some() {
            let optional = sections::optional(dialect, sections::name(statement));
            let is_dropped = optional.is_some_and(|optional| !builder.keep.has(optional));
            builder.cut(
                mark,
                if is_dropped { FragmentKind::Dropped } else { FragmentKind::Other },
                b"",
            );
            self.continues = false;
        } else if directive.define {
            builder.cut(mark, FragmentKind::Data, name);
            builder.last().closed = true;
            self.continues = false;
        } else if !self.continues {
            builder.cut(mark, FragmentKind::Other, b"");
            self.continues = true;
        }
    }
}

/// Whether the statement can stand between the braces of a section.
fn is_data(builder: &Builder, raw: &Raw, text: &[u8]) -> bool {
    let directive = || builder.dialect.directives.get(&text[raw.start..raw.word_end]);
    match raw.kind {
        RawKind::Instruction => false,
        RawKind::Directive => matches!(directive(), d if !d.define && !d.function_start),
        _ => true,
    }
}

/// The words of a statement that are not in parentheses.
fn outer_words<'t>(syntax: &'t Syntax, text: &'t [u8]) -> impl Iterator<Item = &'t [u8]> {
    let (mut at, mut depth): (usize, u32) = (0, 0);
    std::iter::from_fn(move || {
        loop {
            let start = at;
            at += 1;
            match *text.get(start)? {
                b'(' => depth += 1,
                b')' => depth = depth.saturating_sub(1),
                first if syntax.is(first, byte::WORD | byte::WORD_START) => {
                    at = word_end(syntax, text, at);
                    if depth == 0 {
                        return Some(&text[start..at]);
                    }
                }
                _ => {}
            }
        }
    })
}
