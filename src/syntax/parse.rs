//! Turns the text of one fragment into statements, leaving out what is not kept.

use super::declared::MAX_DEPTH;
use super::lex::{Lexer, WordMeaning};
use super::literals::respell_integers;
use super::macros::{self, Macros, Role};
use super::scan::{Raw, RawKind, Scanner};
use super::sections::{self, Tracker};
use super::{Fragment, Source, resolve};
use crate::ids::{Id, IdRange};
use crate::ir::{
    Fallback, Function, Label, Space, Span, Statement, StatementId, StatementKind, TokenId,
    TokenKind,
};
use crate::options::Keep;
use crate::rules::Dialect;
use crate::rules::directives::{Directive, Optional, SectionKind};
use rustc_hash::FxHashMap;
use std::ops::Range;
use typed_index_collections::TiVec;

/// What a statement inherits from its section.
#[derive(Clone, Copy)]
struct Section {
    number: u32,
    optional: Option<Optional>,
    is_exception_table: bool,
    kind: SectionKind,
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    source: &'a Source<'a>,
    macros: Option<&'a Macros>,
    keep: Keep,
    function: Function<'a>,
    sections: Tracker<Section>,
    known_sections: FxHashMap<&'a [u8], Section>,
    /// Windows puts exception tables after a directive, and not into a section of their own.
    is_in_handler_data: bool,
}

/// Gives a function with statements, tokens and labels. `lower` adds its instructions.
pub fn parse<'a>(
    dialect: &'a Dialect,
    keep: Keep,
    fragment: &'a Fragment,
    source: &'a Source,
) -> Function<'a> {
    if let Some(rules) = dialect.document.as_ref().filter(|_| fragment.is_document) {
        return super::document::parse((dialect, rules), keep, fragment, source);
    }
    // All of a source file is content, and a macro may hide anywhere in it.
    let macros = fragment.macros.as_deref();
    let keep = if macros.is_some() { Keep::ALL } else { keep };
    let (text, mut known_sections) = (&**source, FxHashMap::default());
    let mut parser = Parser {
        lexer: Lexer::new(dialect, text, keep.comments, text.len() / 2 + 8),
        source,
        macros,
        keep,
        function: Function {
            statements: TiVec::with_capacity(text.len() / 12 + 2),
            labels: TiVec::with_capacity(text.len() / 80 + 1),
            fallback: fragment.fallback,
            ..Function::new(dialect, text)
        },
        sections: Tracker::new(section(dialect, &mut known_sections, fragment.section())),
        known_sections,
        is_in_handler_data: false,
    };
    let roles = macros.map(|macros| (macros, parser.source_statements(macros, fragment.line)));
    if macros.is_none() {
        for raw in Scanner::new(dialect, text, fragment.line) {
            parser.statement(raw);
        }
    }

    let Parser { lexer: Lexer { tokens, declarations, unread, .. }, mut function, .. } = parser;
    (function.tokens, function.virtuals, function.classes) =
        (tokens, declarations.virtuals, declarations.classes);
    let unresolved = resolve::labels(&mut function, &declarations.parents).err();
    function.fallback = function.fallback.or(unresolved).or(unread);
    if let Some((macros, roles)) = roles {
        macros::settle(&mut function, fragment, macros, &roles);
    }
    function
}

fn section<'a>(
    dialect: &Dialect,
    known: &mut FxHashMap<&'a [u8], Section>,
    name: &'a [u8],
) -> Section {
    let number = known.len() as u32;
    *known.entry(name).or_insert_with(|| Section {
        number,
        optional: sections::optional(dialect, name),
        is_exception_table: dialect.exception_sections.matches(name),
        kind: dialect.section_kind(name),
    })
}

impl<'a> Parser<'a> {
    /// The directive, and any type that is glued to a register declaration, as in `.reg.b32`.
    fn directive(&self, word: &'a [u8]) -> (&'a Directive, &'a [u8]) {
        let dialect = self.lexer.dialect;
        if let Some(declared) = &dialect.declared
            && let Some(glued @ [b'.', ..]) = word.strip_prefix(declared.directive.as_bytes())
        {
            return (dialect.directives.get(declared.directive.as_bytes()), glued);
        }
        (dialect.directives.get(word), b"")
    }

    /// Reads source with macros, and gives the statements that are not plain. Each of those becomes
    /// a directive of one token, which is printed as written.
    #[cold]
    fn source_statements(&mut self, macros: &'a Macros, line: u32) -> Vec<(StatementId, Role)> {
        let (Lexer { dialect, text, .. }, mut roles) = (&self.lexer, Vec::new());
        let (dialect, text) = (*dialect, *text);
        for (raw, role) in macros.statements(dialect, text, line) {
            let (id, is_plain) = (self.function.statements.next_key(), role == Role::Plain);
            self.statement(if is_plain { raw } else { Raw { kind: RawKind::Comment, ..raw } });
            if let Some(statement) = self.function.statements.get_mut(id).filter(|_| !is_plain) {
                (statement.kind, statement.optional) = (StatementKind::Directive, None);
                roles.push((id, role));
            }
        }
        roles
    }

    #[inline(always)]
    fn statement(&mut self, raw: Raw) {
        if raw.kind == RawKind::Instruction {
            let (first, none) = (self.lexer.tokens.next_key(), &self.lexer.dialect.directives.none);
            let head = self.lexer.instruction(&raw);
            self.push(StatementKind::Instruction, none, None, &raw, (first, head));
        } else {
            self.other_statement(raw.kind, raw.start..raw.end, raw.word_end, raw.line);
        }
    }

    /// Adds the statement whose tokens have just been lexed, from `first` on.
    #[inline(always)]
    fn push(
        &mut self,
        kind: StatementKind,
        directive: &'a Directive,
        optional: Option<Optional>,
        raw: &Raw,
        (first, head): (TokenId, TokenId),
    ) {
        if let Some(macros) = self.macros {
            macros::join_labels(macros, &mut self.lexer, head.plus(1));
        }
        let section = &self.sections.current;
        let id = self.function.statements.push_and_get_key(Statement {
            kind,
            directive,
            optional,
            is_in_exception_table: section.is_exception_table | self.is_in_handler_data,
            section_kind: section.kind,
            section: section.number,
            scope: self.lexer.declarations.scope(),
            line: raw.line,
            source: Span::new(raw.start, raw.end),
            tokens: IdRange::new(first, self.lexer.tokens.next_key()),
            head,
            inst: None,
            has_names: std::mem::take(&mut self.lexer.has_names) | directive.define,
            has_labels: false,
        });
        if std::mem::take(&mut self.lexer.has_long_numbers) {
            let (syntax, statement) = (&self.lexer.dialect.syntax, &self.function.statements[id]);
            respell_integers(syntax, self.source, statement, &mut self.lexer.tokens);
        }
    }

    /// Any statement but an instruction. It takes a `Raw` in parts, so that the caller's loop
    /// need not store one for each statement.
    #[inline(never)]
    fn other_statement(
        &mut self,
        kind: RawKind,
        Range { start, end }: Range<usize>,
        word_end: usize,
        line: u32,
    ) {
        let raw = Raw { kind, start, word_end, end, line, cut: start };
        let Lexer { dialect, text, .. } = self.lexer;
        let (directive, glued) = match raw.kind {
            RawKind::Comment if !self.keep.comments => return,
            RawKind::Directive => self.directive(&text[raw.start..raw.word_end]),
            RawKind::Assignment => (&dialect.directives.assignment, &b""[..]),
            _ => (&dialect.directives.none, &b""[..]),
        };
        if let Some(change) = directive.section {
            let name = sections::name(&text[raw.start..raw.end]);
            let named = section(dialect, &mut self.known_sections, name);
            self.sections.apply(change, || named);
        }
        self.is_in_handler_data &= directive.section.is_none() && !directive.function_end;
        self.is_in_handler_data |= directive.handler_data;

        let in_section = self.sections.current.optional;
        let mut optional = directive.optional;
        if optional.is_none() && in_section.is_some() && sections::is_content(dialect, &raw, text) {
            optional = in_section;
        }
        if optional.is_some_and(|kind| kind != Optional::Counts && !self.keep.has(kind)) {
            return;
        }
        let (id, head) = (self.function.statements.next_key(), self.lexer.tokens.next_key());
        let kind = self.lex(&raw, directive);
        if let Some(rules) = &dialect.declared
            && optional == Some(Optional::Counts)
            && let Lexer { declarations, tokens, .. } = &mut self.lexer
            && !declarations.declare(rules, glued, &tokens.raw[head.index() + 1..])
        {
            optional = None;
            self.function.fallback.get_or_insert(Fallback::BadDeclaration);
        }
        self.push(kind, directive, optional, &raw, (head, head));
        self.define_label(id, kind, directive, head);
    }

    /// Adds the tokens of a statement that is no instruction, and gives its kind.
    fn lex(&mut self, raw: &Raw, directive: &Directive) -> StatementKind {
        let lexer = &mut self.lexer;
        let kind = match raw.kind {
            RawKind::Comment => {
                lexer.push(TokenKind::Comment, Space::None, raw.start, raw.end);
                return StatementKind::Comment;
            }
            RawKind::Open => {
                lexer.declarations.open_scope();
                if lexer.declarations.depth() > MAX_DEPTH {
                    self.function.fallback = Some(Fallback::TooManyScopes);
                }
                StatementKind::Brace
            }
            RawKind::Close => {
                lexer.declarations.close_scope();
                StatementKind::Brace
            }
            RawKind::Label => StatementKind::Label,
            _ => StatementKind::Directive,
        };
        lexer.push(TokenKind::Word, Space::None, raw.start, raw.word_end);
        if kind == StatementKind::Directive && raw.word_end < raw.end {
            let words = match directive.optional {
                Some(Optional::Frames) => WordMeaning::Registers,
                _ if directive.string => WordMeaning::Strings,
                _ => WordMeaning::Symbols,
            };
            lexer.arguments(raw.word_end, raw.end, words);
        }
        kind
    }

    /// A label is defined by standing before a colon, or by a directive that gives it a value.
    fn define_label(
        &mut self,
        statement: StatementId,
        kind: StatementKind,
        directive: &Directive,
        head: TokenId,
    ) {
        let dialect = self.lexer.dialect;
        let has_colon = kind == StatementKind::Label;
        if !has_colon && (!directive.define || dialect.syntax.blocks) {
            return;
        }
        let name = match &self.lexer.tokens.raw[head.index()..] {
            [name, ..] if has_colon => name.text,
            [name, sign, ..] if sign.is(b'=') => name.text,
            [_, name, ..] if name.is_word() => name.text,
            _ => return,
        };
        let is_local = self.lexer.declarations.scope() > 0 || dialect.labels.is_local(name);
        if is_local || has_colon || dialect.labels.equates.matches(name) {
            self.function.labels.push(Label { name, statement, inst: None, is_local });
        }
    }
}
