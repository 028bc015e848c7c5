//! Signs that a text is no compiler's output in the dialect: macros, a preprocessor, or the
//! keywords of another assembler. What such a text means cannot be read off its instructions.

use super::{Builder, Split, lines};
use crate::input::damage;
use crate::ir::{Fallback, Refusal};
use crate::options::Keep;
use crate::rules::Dialect;
use crate::syntax::macros::{Macros, Role, is_marker_with_statement, is_preprocessor_line};
use crate::syntax::scan::{Raw, RawKind, word_end};
use crate::{Error, Input, Result};
use std::sync::Arc;

/// The longest comment that is checked for a marker of inline assembly, such as `#APP`.
const MAX_REMARK_BYTES: usize = 64;

/// Source with macros is held in memory whole.
const MAX_SOURCE_BYTES: u64 = 1 << 26;

/// Splits source with macros or a preprocessor.
pub fn split(dialect: &Dialect, input: &Input) -> Result<Split> {
    if input.len() > MAX_SOURCE_BYTES {
        return Ok(Err(Refusal::SourceTooLong(MAX_SOURCE_BYTES)));
    }
    let text = input.read(0..input.len())?;
    if let Some(reason) = damage::in_lines(&text, 1) {
        return Ok(Err(reason.into()));
    }
    let keywords = dialect.macros.compile(&dialect.registers);
    let keywords = keywords.map_err(|flaw| Error::Usage(format!("{}: {flaw}", dialect.name)))?;
    let (macros, statements) = match Macros::survey(dialect, keywords, &text) {
        Ok((macros, statements)) => (Arc::new(macros), statements),
        Err(refusal) => return Ok(Err(refusal)),
    };
    let mut builder = Builder::new(dialect, Keep::ALL, input, Some(macros.clone()));
    let mut state = lines::State::default();
    for &(ref raw, role) in &statements {
        if role == Role::Use {
            builder.note_source(raw, &text);
        }
        state.take_with_role(&mut builder, &macros, (raw, role), &text);
        if let Some(sign @ Refusal::OtherAssembler { .. }) = builder.source_sign.take() {
            return Ok(Err(sign));
        }
    }
    state.end_of_file(&mut builder);
    builder.layout.lines = text.split_inclusive(|&byte| byte == b'\n').count() as u32;
    Ok(Ok(builder.finish(input.len())))
}

/// Whether `note_source` might find anything in this comment.
pub fn may_be_sign(dialect: &Dialect, comment: &[u8]) -> bool {
    let mut signs = dialect.directives.inline_start.iter().chain(&dialect.directives.inline_end);
    let last = comment.last().filter(|last| last.is_ascii_graphic());
    matches!(comment, [b'#', b'a'..=b'z', ..] | [b'#', b' ', b'0'..=b'9', ..])
        || may_be_indented_directive(comment)
        || last.is_none()
        || signs.any(|sign| sign.as_bytes().last() == last && comment.ends_with(sign.as_bytes()))
}

/// Whether a comment starts as `#  define`, `# include` or `# endif` do.
fn may_be_indented_directive(comment: &[u8]) -> bool {
    let [b'#', b' ' | b'\t', rest @ ..] = comment else { return false };
    matches!(rest.trim_ascii_start(), [b'd', b'e', ..] | [b'i' | b'e', b'n', ..])
}

impl Builder<'_> {
    /// Looks for signs of hand-written source outside directives: preprocessor lines, macro calls
    /// and the keywords of other assemblers. It also tracks the markers around inline assembly.
    pub(super) fn note_source(&mut self, raw: &Raw, text: &[u8]) {
        let directives = &self.dialect.directives;
        let statement = &text[raw.start..raw.end];
        if raw.kind == RawKind::Comment && statement.len() <= MAX_REMARK_BYTES {
            let is_among = |signs: &[String]| {
                let remark = statement.iter().skip_while(|byte| !byte.is_ascii_alphabetic());
                signs.iter().any(|sign| remark.clone().eq(sign.as_bytes()))
            };
            self.in_inline_assembly |= is_among(&directives.inline_start);
            self.in_inline_assembly &= !is_among(&directives.inline_end);
        }
        if is_marker_with_statement(statement) {
            self.found_source(raw, b"# with a statement");
        } else if statement[0] == b'#' {
            let end = statement.iter().skip(1).take_while(|b| b.is_ascii_lowercase()).count() + 1;
            let starts_line = raw.cut == 0 || text[raw.cut - 1] == b'\n';
            if starts_line && end > 1 {
                self.check(raw, &statement[..end]);
            } else if starts_line
                && may_be_indented_directive(statement)
                && is_preprocessor_line(statement)
            {
                self.found_source(raw, b"# with a directive");
            }
        } else if raw.kind == RawKind::Instruction && !self.is_listed {
            self.note_keywords(raw, text);
        } else if let (RawKind::Label, [.., b')', b':']) = (raw.kind, statement)
            && let Some(open) = memchr::memchr(b'(', statement)
        {
            self.check(raw, &statement[..=open]);
        }
    }

    /// Checks whether an apparent instruction is a keyword of a macro language or another
    /// assembler. Compilers indent their instructions and write them in lower case, so the first
    /// word of such a line is not looked up.
    fn note_keywords(&mut self, raw: &Raw, text: &[u8]) {
        let (first, rest) = (&text[raw.start..raw.word_end], &text[raw.word_end..raw.end]);
        let is_indented = raw.cut < raw.start;
        if !is_indented || !first[0].is_ascii_lowercase() {
            let is_macro_call = rest.starts_with(b"(");
            self.check(raw, &text[raw.start..raw.word_end + usize::from(is_macro_call)]);
        }
        // A keyword may also come second, after the name that it defines: `tmp .req r8`.
        let is_keyword =
            |word: &[u8]| word.starts_with(b".") && !self.dialect.labels.local.matches(word);
        if !is_indented || is_keyword(rest.trim_ascii_start()) {
            let name = rest.iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
            let second = rest[name..].trim_ascii_start();
            self.check(raw, &second[..word_end(&self.dialect.syntax, second, 0)]);
        }
    }

    /// `.set tmp, %r8` gives a register a second name, as `.req` does.
    pub(super) fn note_equate(&mut self, raw: &Raw, value: &[u8]) {
        let sigil = self.dialect.syntax.register_sigil.as_bytes();
        let name = value.strip_prefix(sigil).map(<[u8]>::to_ascii_lowercase);
        if name.is_some_and(|name| self.dialect.registers.find(&name).is_some()) {
            self.found_source(raw, b".set of a register");
        }
    }

    fn check(&mut self, raw: &Raw, word: &[u8]) {
        if self.dialect.directives.get(word).source {
            self.found_source(raw, word);
        }
    }

    pub(super) fn found_source(&mut self, raw: &Raw, word: &[u8]) {
        if self.in_inline_assembly {
            self.last().fallback = Some(Fallback::InlineMacros);
        } else if self.source_sign.is_none() && !self.is_listed {
            let is_source = matches!(word, [b'.' | b'#', ..] | [.., b'('])
                || self.dialect.macros.bounds_function(word);
            let word =
                String::from_utf8_lossy(word.strip_suffix(b"(").unwrap_or(word)).into_owned();
            self.source_sign = Some(match is_source {
                true => Refusal::HandWritten { word, line: raw.line },
                false => Refusal::OtherAssembler { word, line: raw.line },
            });
        }
    }
}
