//! Turns the text of one piece into statements, leaving out what is not kept.

use super::body::{Body, Kind, Label, Space, Span, Statement, TokenKind};
use super::declared::{Declarations, MAX_DEPTH};
use super::lex::{Lexer, Words};
use super::scan::{Raw, RawKind, Scanner};
use super::sections::{self, Tracker};
use super::{Piece, resolve};
use crate::options::Keep;
use crate::rules::Dialect;
use crate::rules::directives::{Directive, Optional};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
struct Section {
    index: u32,
    optional: Option<Optional>,
    exceptions: bool,
}

struct Parser<'t> {
    lexer: Lexer<'t>,
    keep: Keep,
    body: Body<'t>,
    sections: Tracker<Section>,
    section_index: FxHashMap<&'t [u8], u32>,
    in_handler_data: bool,
}

pub fn parse<'t>(dialect: &'t Dialect, keep: Keep, piece: &'t Piece, text: &'t [u8]) -> Body<'t> {
    let mut parser = Parser {
        lexer: Lexer {
            dialect,
            text,
            tokens: Vec::with_capacity(text.len() / 3),
            declarations: Declarations::default(),
            keep_comments: keep.comments,
            has_unread_ranges: false,
        },
        keep,
        body: Body {
            text,
            statements: Vec::with_capacity(text.len() / 14),
            tokens: Vec::new(),
            labels: Vec::new(),
            sections: Vec::new(),
            variables: Vec::new(),
            classes: Vec::new(),
            doubt: piece.doubt,
        },
        sections: Tracker::new(Section { index: 0, optional: None, exceptions: false }),
        section_index: FxHashMap::default(),
        in_handler_data: false,
    };
    parser.sections = Tracker::new(parser.section(piece.section()));
    Scanner::new(dialect, text, piece.line).for_each(|raw| parser.statement(raw));
    if parser.lexer.has_unread_ranges {
        parser.body.doubt = Some("it has too many ranges of registers");
    }

    let Parser { lexer: Lexer { tokens, declarations, .. }, mut body, .. } = parser;
    (body.tokens, body.variables, body.classes) =
        (tokens, declarations.variables, declarations.classes);
    resolve::labels(dialect, &mut body, &declarations.parents);
    body
}

impl<'t> Parser<'t> {
    fn section(&mut self, name: &'t [u8]) -> Section {
        let dialect = self.lexer.dialect;
        let index = *self.section_index.entry(name).or_insert_with(|| {
            self.body.sections.push(name);
            self.body.sections.len() as u32 - 1
        });
        let exceptions = dialect.exception_sections.matches(name);
        Section { index, optional: sections::optional(dialect, name), exceptions }
    }

    /// The directive, and any type that is glued to a register declaration.
    fn directive(&self, word: &'t [u8]) -> (Directive, &'t [u8]) {
        let dialect = self.lexer.dialect;
        if let Some(declared) = &dialect.declared
            && let Some(glued @ [b'.', ..]) = word.strip_prefix(declared.directive.as_bytes())
        {
            return (dialect.directives.get(declared.directive.as_bytes()), glued);
        }
        (dialect.directives.get(word), b"")
    }

    fn statement(&mut self, raw: Raw) {
        let text = self.lexer.text;
        let (directive, glued) = match raw.kind {
            RawKind::Comment if !self.keep.comments => return,
            RawKind::Directive => self.directive(&text[raw.start..raw.word_end]),
            RawKind::Assignment => (Directive { define: true, ..Directive::default() }, &b""[..]),
            _ => (Directive::default(), &b""[..]),
        };
        if let Some(change) = directive.section {
            let named = self.section(sections::name(&text[raw.start..raw.end]));
            self.sections.apply(change, || named);
        }
        self.in_handler_data &= directive.section.is_none() && !directive.function_end;
        self.in_handler_data |= directive.handler_data;

        let section = self.sections.current;
        let is_content = |_: &Optional| sections::is_content(self.lexer.dialect, &raw, text);
        let optional = directive.optional.or_else(|| section.optional.filter(is_content));
        if optional.is_some_and(|kind| kind != Optional::Counts && !self.keep.has(kind)) {
            return;
        }
        let first = self.lexer.tokens.len();
        let (kind, head) = self.lex(&raw, directive);
        let mut statement = Statement {
            kind,
            directive,
            optional,
            exceptions: section.exceptions || self.in_handler_data,
            section: section.index,
            scope: self.lexer.declarations.scope(),
            line: raw.line,
            source: Span::new(raw.start, raw.end),
            tokens: Span::new(first, self.lexer.tokens.len()),
            head,
        };
        if let Some(rules) = &self.lexer.dialect.declared
            && optional == Some(Optional::Counts)
            && !self.lexer.declarations.declare(rules, text, glued, &self.lexer.tokens[first + 1..])
        {
            statement.optional = None;
            self.body.doubt.get_or_insert("a register declaration is not understood");
        }
        self.note_label(&statement);
        self.body.statements.push(statement);
    }

    fn lex(&mut self, raw: &Raw, directive: Directive) -> (Kind, u32) {
        let lexer = &mut self.lexer;
        let head = lexer.tokens.len() as u32;
        let kind = match raw.kind {
            RawKind::Instruction => {
                return (Kind::Instruction, lexer.instruction(raw.start, raw.end));
            }
            RawKind::Comment => {
                lexer.push(TokenKind::Comment, Space::None, raw.start, raw.end, 0);
                return (Kind::Comment, head);
            }
            RawKind::Open => {
                lexer.declarations.open_scope();
                if lexer.declarations.depth() > MAX_DEPTH {
                    self.body.doubt = Some("its scopes are nested more than 64 deep");
                }
                Kind::Brace
            }
            RawKind::Close => {
                lexer.declarations.close_scope();
                Kind::Brace
            }
            RawKind::Label => Kind::Label,
            RawKind::Directive | RawKind::Assignment => Kind::Directive,
        };
        lexer.push(TokenKind::Word, Space::None, raw.start, raw.word_end, 0);
        if kind == Kind::Directive {
            let words = match directive.optional {
                Some(Optional::Frames) => Words::Registers,
                _ if directive.string => Words::Strings,
                _ => Words::Symbols,
            };
            lexer.operands(raw.word_end, raw.end, words);
        }
        (kind, head)
    }

    /// A label is defined by standing before a colon, or by a directive that gives it a value.
    fn note_label(&mut self, statement: &Statement) {
        let (dialect, text) = (self.lexer.dialect, self.lexer.text);
        let tokens = &self.lexer.tokens[statement.head as usize..];
        let defined = match tokens {
            [name, ..] if statement.kind == Kind::Label => name,
            _ if !statement.directive.define || dialect.syntax.blocks => return,
            [name, sign, ..] if sign.is(b'=') => name,
            [_, name, ..] if name.kind == TokenKind::Word => name,
            _ => return,
        };
        let name = &text[defined.span.range()];
        let local = statement.scope > 0 || dialect.labels.is_local(name);
        if local || statement.kind == Kind::Label {
            let statement = self.body.statements.len() as u32;
            self.body.labels.push(Label { name: defined.span, statement, local });
        }
    }
}
