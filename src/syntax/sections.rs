//! Follows the directives that switch sections.

use super::scan::{Raw, RawKind, word_end};
use crate::options::Keep;
use crate::rules::Dialect;
use crate::rules::directives::{Optional, SectionChange};

const MAX_STACK: usize = 64;

impl Keep {
    pub(super) const ALL: Keep =
        Keep { comments: true, debug: true, frames: true, banners: true, counts: true };

    pub(crate) fn has(&self, optional: Optional) -> bool {
        match optional {
            Optional::Debug => self.debug,
            Optional::Frames => self.frames,
            Optional::Banners => self.banners,
            Optional::Counts => self.counts,
        }
    }
}

/// The name of the section that the directive `text` switches to.
pub fn name(text: &[u8]) -> &[u8] {
    let mut fields = text.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
    let directive = fields.next().unwrap_or_default();
    let Some(operands) = fields.next().filter(|field| !field[0].is_ascii_digit()) else {
        return if directive.len() < text.len() { text } else { directive };
    };
    let mut parts = operands.split(|&byte| byte == b',');
    let first = parts.next().unwrap_or_default();
    match parts.next() {
        // A segment and its section.
        Some(second @ [b'_' | b'a'..=b'z', ..]) => &operands[..first.len() + 1 + second.len()],
        _ => first.strip_prefix(b"\"").and_then(|name| name.strip_suffix(b"\"")).unwrap_or(first),
    }
}

pub fn optional(dialect: &Dialect, name: &[u8]) -> Option<Optional> {
    let found = dialect.optional_sections.iter().find(|(globs, _)| globs.matches(name));
    found.map(|&(_, kind)| kind)
}

/// Whether a statement is the content of its section, and so is dropped with it. Instructions, and
/// directives about symbols or the whole file, are kept in whatever section they stand.
pub fn is_content(dialect: &Dialect, raw: &Raw, text: &[u8]) -> bool {
    let (word, operands) = (&text[raw.start..raw.word_end], &text[raw.word_end..raw.end]);
    let is_distance = |name: &[u8]| dialect.labels.is_local(name) && operands.contains(&b'-');
    match raw.kind {
        RawKind::Instruction => false,
        RawKind::Assignment => is_distance(word),
        RawKind::Directive if !dialect.syntax.blocks => {
            let (directive, operands) = (dialect.directives.get(word), operands.trim_ascii_start());
            let subject = || &operands[..word_end(&dialect.syntax, operands, 0)];
            let is_alignment = || operands.first().is_some_and(u8::is_ascii_digit);
            directive.width.is_some()
                || directive.section.is_some()
                || directive.preamble && is_alignment()
                || directive.define && is_distance(subject())
        }
        _ => true,
    }
}

/// The assembler's section state: the current and the previous section, and the stack of
/// `.pushsection`. `S` is the caller's representation of a section.
pub struct Tracker<S> {
    pub current: S,
    previous: S,
    stack: Vec<(S, S)>,
}

impl<S: Clone> Tracker<S> {
    pub fn new(current: S) -> Self {
        Tracker { previous: current.clone(), current, stack: Vec::new() }
    }

    pub fn apply(&mut self, change: SectionChange, named: impl FnOnce() -> S) {
        match change {
            SectionChange::Previous => std::mem::swap(&mut self.current, &mut self.previous),
            SectionChange::Pop => {
                if let Some(saved) = self.stack.pop() {
                    (self.current, self.previous) = saved;
                }
            }
            SectionChange::Push | SectionChange::Switch | SectionChange::Named => {
                if change == SectionChange::Push && self.stack.len() < MAX_STACK {
                    self.stack.push((self.current.clone(), self.previous.clone()));
                }
                self.previous = std::mem::replace(&mut self.current, named());
            }
        }
    }
}
