//! Reads source statement by statement, and tells the preprocessor's lines and the bodies of macros
//! from code.

use super::Macros;
use crate::bytes::line_end;
use crate::rules::Dialect;
use crate::rules::dialect::is_word_byte;
use crate::rules::macros::Keyword;
use crate::syntax::scan::{Raw, RawKind, Scanner, string_end};
use memchr::{memchr, memchr_iter, memmem};

/// What a statement is to the function around it. All but `Plain` ones are printed as written.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Role {
    Plain,
    If,
    ElseIf,
    Else,
    EndIf,
    /// It defines a macro or is a part of that, and emits nothing where it stands.
    Definition,
    Include,
    /// A wrapper around a function. With `has_code`, the file defines it to do more than that.
    Start {
        has_code: bool,
    },
    End {
        has_code: bool,
    },
    Aside,
    /// A macro may stand in it, so it may do anything.
    Use,
}

pub(super) struct Statement {
    pub raw: Raw,
    pub role: Role,
    pub keyword: Option<Keyword>,
}

/// The statements of a text, with the roles that their first words give them.
pub(super) struct Statements<'t> {
    macros: &'t Macros,
    dialect: &'t Dialect,
    text: &'t [u8],
    pub scanner: Scanner<'t>,
    /// How many definitions of macros are open, and how many repetitions.
    macro_depth: u32,
    repeat_depth: u32,
}

/// Whether the line is meant for the preprocessor, and is no comment that happens to start alike.
pub fn is_preprocessor_line(line: &[u8]) -> bool {
    let Some(rest) = line.trim_ascii_start().strip_prefix(b"#") else { return false };
    let (word, operands) = first_word(rest.trim_ascii_start());
    let is_glued = rest.starts_with(word);
    match (word, operands.trim_ascii()) {
        (b"endif", [] | [b'/', ..]) | (b"include", [b'<' | b'"', ..]) => true,
        (b"endif" | b"include" | b"define", _) if is_glued => true,
        (b"endif", operands) => first_word(operands).1.is_empty(),
        (b"define", operands) => {
            let (name, body) = first_word(operands);
            !name.is_empty() && !body.is_empty()
        }
        _ => false,
    }
}

/// The GNU assembler reads on after a line marker, as in `# 12 "f.c"; ret`.
pub fn is_marker_with_statement(comment: &[u8]) -> bool {
    let [b'#', b' ', b'0'..=b'9', rest @ ..] = comment else { return false };
    memchr::memrchr(b'"', rest).is_some_and(|quote| rest[quote..].contains(&b';'))
}

/// The function that a wrapper such as `ENTRY(f)` names.
pub fn function_name(statement: &[u8]) -> &[u8] {
    let operands = first_word(statement).1.trim_ascii_start();
    let operands = operands.strip_prefix(b"(").unwrap_or(operands).trim_ascii_start();
    let is_end = |byte: &u8| byte.is_ascii_whitespace() || b"(),".contains(byte);
    operands.split(is_end).next().unwrap_or_default()
}

pub(super) fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|&&byte| is_word_byte(byte)).count())
}

impl<'t> Statements<'t> {
    pub fn new(macros: &'t Macros, dialect: &'t Dialect, text: &'t [u8], line: u32) -> Self {
        let mut scanner = Scanner::new(dialect, text, line);
        if macros.is_preprocessed {
            scanner.syntax = &macros.keywords.preprocessed;
        }
        Statements { macros, dialect, text, scanner, macro_depth: 0, repeat_depth: 0 }
    }

    /// Makes `raw` end at `end`, and goes on from there.
    fn extend(&mut self, raw: &mut Raw, end: usize) {
        self.scanner.at = end;
        self.scanner.line =
            raw.line + memchr_iter(b'\n', &self.text[raw.start..end]).count() as u32;
        raw.end = raw.start + self.text[raw.start..end].trim_ascii_end().len();
    }

    /// The keyword of a comment that is a line for the preprocessor, and the end of that word.
    fn directive(&self, raw: &Raw) -> Option<(Keyword, usize)> {
        let starts_line = raw.cut == 0 || self.text[raw.cut - 1] == b'\n';
        let rest = self.text[raw.start..raw.end].strip_prefix(b"#");
        let rest = rest.filter(|_| starts_line && self.macros.is_preprocessed)?;
        let (word, operands) = first_word(rest.trim_ascii_start());
        Some((self.macros.keywords.get(&[b"#", word].concat())?, raw.end - operands.len()))
    }

    /// The end of the line that starts at `at`, with those that it is continued on. Also says
    /// whether a comment is continued, on which preprocessors disagree.
    fn logical_line(&self, mut at: usize) -> (usize, bool) {
        let (text, mut is_continued, mut is_doubtful) = (self.text, false, false);
        loop {
            at = match text[at..] {
                [] => return (at, is_doubtful),
                [b'\n', ..] if !std::mem::take(&mut is_continued) => return (at, is_doubtful),
                [b'/', b'*', ..] => memmem::find(&text[at + 2..], b"*/")
                    .map_or(text.len(), |length| at + length + 4),
                [b'/', b'/', ..] => {
                    let end = line_end(text, at);
                    let goes_on = text[at..end].trim_ascii_end().ends_with(b"\\");
                    is_doubtful |= goes_on && !is_continued;
                    is_continued |= goes_on;
                    end
                }
                [b'"', ..] => {
                    let end = string_end(&self.dialect.syntax, text, at);
                    is_continued = text[..end].trim_ascii_end().ends_with(b"\\");
                    end
                }
                [byte, ..] => {
                    is_continued = byte == b'\\' || is_continued && byte.is_ascii_whitespace();
                    at + 1
                }
            };
        }
    }

    /// Whether a comment may take in the next line, or end before its own does.
    fn is_doubtful_comment(&self, comment: &[u8]) -> bool {
        let opens_block = || {
            let open = memmem::rfind(comment, b"/*");
            open.is_some_and(|open| memmem::find(&comment[open..], b"*/").is_none())
        };
        let goes_on = comment.ends_with(b"\\") || !comment.starts_with(b"/") && opens_block();
        self.macros.is_preprocessed && goes_on || is_marker_with_statement(comment)
    }

    /// Makes a label of a statement that starts as `L(loop):` does.
    fn wrapped_label(&mut self, raw: &mut Raw) {
        let statement = &self.text[raw.start..raw.end];
        let (word, rest) = first_word(statement);
        if rest.starts_with(b"(")
            && self.macros.keywords.labels.matches(word)
            && let Some(close) = memchr(b')', statement)
            && statement.get(close + 1) == Some(&b':')
        {
            (raw.kind, raw.word_end) = (RawKind::Label, raw.start + close + 1);
            self.extend(raw, raw.word_end + 1);
        }
    }

    /// The keyword of the statement, and whether it is continued in a doubtful way.
    fn keyword(&mut self, raw: &mut Raw) -> (Option<Keyword>, bool) {
        if raw.kind == RawKind::Comment {
            let Some((keyword, word_end)) = self.directive(raw) else {
                return (None, self.is_doubtful_comment(&self.text[raw.start..raw.end]));
            };
            let (end, is_doubtful) = self.logical_line(word_end);
            (raw.kind, raw.word_end) = (RawKind::Directive, word_end);
            self.extend(raw, end);
            return (Some(keyword), is_doubtful);
        }
        self.wrapped_label(raw);
        if self.text[..raw.end].ends_with(b"\\") {
            self.extend(raw, self.logical_line(raw.start).0);
            return (None, true);
        }
        let (keywords, rest) = (&self.macros.keywords, &self.text[raw.word_end..raw.end]);
        let second = || keywords.get(first_word(rest.trim_ascii_start()).0);
        let keyword = match raw.kind {
            RawKind::Label | RawKind::Assignment => None,
            _ if second() == Some(Keyword::Alias) => Some(Keyword::Alias),
            _ => keywords.get(&self.text[raw.start..raw.word_end]),
        };
        (keyword, false)
    }
}

impl Iterator for Statements<'_> {
    type Item = Statement;

    fn next(&mut self) -> Option<Statement> {
        let mut raw = self.scanner.next()?;
        let (keyword, is_doubtful) = self.keyword(&mut raw);
        let (is_in_macro, is_repeated) = (self.macro_depth > 0, self.repeat_depth > 0);
        match keyword {
            Some(Keyword::Macro) => self.macro_depth += 1,
            Some(Keyword::EndMacro) if is_in_macro => self.macro_depth -= 1,
            Some(Keyword::Repeat) if !is_in_macro => self.repeat_depth += 1,
            Some(Keyword::EndRepeat) if !is_in_macro && is_repeated => self.repeat_depth -= 1,
            _ => {}
        }
        let has_code = || self.macros.definitions.has_code(&self.text[raw.start..raw.word_end]);
        let role = match keyword {
            _ if raw.kind == RawKind::Comment && !is_doubtful => Role::Plain,
            _ if is_in_macro => Role::Definition,
            _ if is_repeated || is_doubtful => Role::Use,
            None => Role::Plain,
            Some(Keyword::If) => Role::If,
            Some(Keyword::ElseIf) => Role::ElseIf,
            Some(Keyword::Else) => Role::Else,
            Some(Keyword::EndIf) => Role::EndIf,
            Some(Keyword::Define | Keyword::Macro | Keyword::Alias | Keyword::Declaration) => {
                Role::Definition
            }
            Some(Keyword::Include) => Role::Include,
            Some(Keyword::FunctionStart) => Role::Start { has_code: has_code() },
            Some(Keyword::FunctionEnd) => Role::End { has_code: has_code() },
            Some(Keyword::Aside) if !has_code() => Role::Aside,
            Some(Keyword::Aside | Keyword::Repeat | Keyword::EndRepeat | Keyword::EndMacro) => {
                Role::Use
            }
        };
        Some(Statement { raw, role, keyword })
    }
}
