//! Splitting a syntax of blocks, where braces enclose each function.

use super::{CUT_OFF, Cutter, PieceKind};
use crate::rules::dialect::{Syntax, byte};
use crate::syntax::scan::{Raw, RawKind, word_end};
use crate::syntax::sections;

#[derive(Default)]
pub struct State {
    depth: u32,
    /// The next statement at the top belongs to the same piece.
    continues: bool,
}

impl State {
    pub fn step(&mut self, cutter: &mut Cutter, raw: &Raw, text: &[u8]) {
        if cutter.last().kind == PieceKind::Dropped && !is_data(cutter, raw, text) {
            // A section that lacks its closing brace must not take the rest of the file with it.
            self.depth = 0;
        }
        match raw.kind {
            RawKind::Comment => {}
            RawKind::Open => {
                let last = cutter.last();
                if self.depth == 0 && last.kind == PieceKind::Declaration && self.continues {
                    (last.kind, last.declared) = (PieceKind::Function, true);
                }
                self.depth += 1;
            }
            RawKind::Close => {
                self.depth = self.depth.saturating_sub(1);
                if self.depth == 0 && cutter.last().doubt.is_none() {
                    cutter.last().closed = true;
                    self.continues = false;
                }
            }
            _ if self.depth == 0 => self.at_top(cutter, raw, text),
            _ => cutter.cut_if_long(raw),
        }
    }

    pub fn end_of_file(&self, cutter: &mut Cutter) {
        if self.depth > 0 && cutter.last().kind == PieceKind::Function {
            cutter.last().doubt.get_or_insert(CUT_OFF);
        }
    }

    fn at_top(&mut self, cutter: &mut Cutter, raw: &Raw, text: &[u8]) {
        let (dialect, statement) = (cutter.dialect, &text[raw.start..raw.end]);
        let directive = dialect.directives.get(&text[raw.start..raw.word_end]);
        let is_function = |word: &[u8]| dialect.directives.get(word).function_start;
        let mut words = outer_words(&dialect.syntax, statement);
        let mut starts_function = false;
        let name = words.find(|word| {
            starts_function |= is_function(word);
            word[0] != b'.' && !word[0].is_ascii_digit()
        });
        let (mark, name) = (cutter.mark(raw), name.unwrap_or_default());
        if raw.kind != RawKind::Directive {
            if cutter.last().doubt.is_none() {
                cutter.cut(mark, PieceKind::Function, b"");
                cutter.last().doubt = Some("it lies outside any function");
            }
            self.continues = true;
        } else if starts_function {
            cutter.cut(mark, PieceKind::Declaration, name);
            self.continues = !statement.ends_with(b";");
        } else if directive.section.is_some() {
            let optional = sections::optional(dialect, sections::name(statement));
            let is_dropped = optional.is_some_and(|optional| !cutter.keep.has(optional));
            cutter.cut(mark, if is_dropped { PieceKind::Dropped } else { PieceKind::Other }, b"");
            self.continues = false;
        } else if directive.define {
            cutter.cut(mark, PieceKind::Data, name);
            cutter.last().closed = true;
            self.continues = false;
        } else if !self.continues {
            cutter.cut(mark, PieceKind::Other, b"");
            self.continues = true;
        }
    }
}

/// Whether the statement can stand between the braces of a section.
fn is_data(cutter: &Cutter, raw: &Raw, text: &[u8]) -> bool {
    let directive = || cutter.dialect.directives.get(&text[raw.start..raw.word_end]);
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
