//! Turns the text of one piece into statements, leaving out what is not kept.

mod recall;

use super::body::{Body, Kind, Label, NONE, Space, Span, Statement, Token, TokenKind};
use super::declared::{Declarations, MAX_DEPTH};
use super::lex::{Lexer, Words};
use super::phrases::Phrases;
use super::scan::{Raw, RawKind, Scanner};
use super::sections::{self, Tracker};
use super::{Piece, resolve, spacing};
use crate::options::Keep;
use crate::rules::Dialect;
use crate::rules::dialect::byte;
use crate::rules::directives::{Directive, Optional, SectionKind};
use crate::scratch::Scratch;
use rustc_hash::FxHashMap;

/// So many are searched, which spares most pieces a table.
const FEW_SECTIONS: usize = 4;

#[derive(Clone, Copy)]
struct Section {
    index: u32,
    optional: Option<Optional>,
    exceptions: bool,
    kind: SectionKind,
}

struct Parser<'t> {
    lexer: Lexer<'t>,
    keep: Keep,
    depth: Depth,
    body: Body<'t>,
    sections: Tracker<Section>,
    /// By name, in the order of their indices.
    first_sections: [Option<(&'t [u8], Section)>; FEW_SECTIONS],
    later_sections: FxHashMap<&'t [u8], Section>,
    in_handler_data: bool,
}

/// How much of a piece is wanted.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Depth {
    Whole,
    /// Instructions that only read and write registers may be runs of footprints.
    Footprints,
    /// An instruction that names no symbol and no label may lack its operands.
    Names,
}

pub fn parse<'t>(dialect: &'t Dialect, keep: Keep, piece: &'t Piece, text: &'t [u8]) -> Body<'t> {
    parse_with(None, Depth::Whole, dialect, keep, piece, text)
}

/// `phrases` must have seen no other dialect, and no other `keep`.
pub fn parse_with<'t>(
    phrases: Option<&mut Phrases>,
    depth: Depth,
    dialect: &'t Dialect,
    keep: Keep,
    piece: &'t Piece,
    text: &'t [u8],
) -> Body<'t> {
    // What a line of declared registers means depends on the lines before it.
    let phrases = phrases.filter(|_| dialect.declared.is_none() && dialect.syntax.has_phrases);
    let labels = &dialect.labels;
    let is_whole = phrases.is_some() || labels.numeric || labels.local.may_start_with(b'%');
    let mut parser = Parser {
        lexer: Lexer {
            dialect,
            text,
            tokens: Scratch::with_capacity(text.len() / 2 + 8),
            declarations: Declarations::default(),
            keep_comments: keep.comments,
            has_unread_ranges: false,
        },
        keep,
        depth: if is_whole && depth == Depth::Names { Depth::Whole } else { depth },
        body: Body {
            text,
            statements: Scratch::with_capacity(text.len() / 12 + 2),
            tokens: Scratch::default(),
            labels: Scratch::with_capacity(text.len() / 80 + 1),
            footprints: Scratch::default(),
            labelled: Scratch::default(),
            labelled_directives: Scratch::default(),
            naming_others: Scratch::default(),
            variables: Vec::new(),
            classes: Vec::new(),
            doubt: piece.doubt,
        },
        sections: Tracker::new(Section {
            index: 0,
            optional: None,
            exceptions: false,
            kind: SectionKind::Plain,
        }),
        first_sections: [None; _],
        later_sections: FxHashMap::default(),
        in_handler_data: false,
    };
    parser.sections = Tracker::new(parser.section(piece.section()));
    let scanner = Scanner::new(dialect, text, piece.line);
    match phrases {
        Some(phrases) => parser.recall_or_learn(scanner, phrases),
        None => scanner.for_each(|raw| _ = parser.statement(raw)),
    }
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
        let new = |index: usize| Section {
            index: index as u32,
            optional: sections::optional(dialect, name),
            exceptions: dialect.exception_sections.matches(name),
            kind: dialect.section_kind(name),
        };
        let count = FEW_SECTIONS + self.later_sections.len();
        match self.first_sections.iter().position(|known| known.is_none_or(|known| known.0 == name))
        {
            Some(index) => self.first_sections[index].get_or_insert_with(|| (name, new(index))).1,
            None => *self.later_sections.entry(name).or_insert_with(|| new(count)),
        }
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

    /// Gives what kind of directive it is.
    fn statement(&mut self, raw: Raw) -> Directive {
        let text = self.lexer.text;
        let (directive, glued) = match raw.kind {
            RawKind::Comment if !self.keep.comments => return Directive::default(),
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
            return directive;
        }
        let first = self.lexer.tokens.len();
        let (kind, head) = self.lex(&raw, directive);
        let has_tight_addresses = self.lexer.dialect.syntax.memory_bracket == b'(';
        spacing::even_out(&mut self.lexer.tokens[first..], has_tight_addresses);
        let mut statement = Statement {
            kind,
            directive,
            optional,
            scope: self.lexer.declarations.scope(),
            source: Span::new(raw.start, raw.end),
            tokens: Span::new(first, self.lexer.tokens.len()),
            head,
            first_name: if directive.define { Some(0) } else { self.first_name(head as usize + 1) },
            ..self.blank_statement(raw.line)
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
        directive
    }

    /// One that has only its place.
    #[inline(always)]
    fn blank_statement(&self, line: u32) -> Statement {
        Statement {
            kind: Kind::Instruction,
            directive: Directive::default(),
            optional: None,
            exceptions: self.sections.current.exceptions || self.in_handler_data,
            section_kind: self.sections.current.kind,
            section: self.sections.current.index,
            scope: 0,
            line,
            source: Span::default(),
            tokens: Span::default(),
            head: 0,
            phrase: NONE,
            first_name: None,
            has_labels: false,
        }
    }

    /// How many tokens from `first` on are neither a word nor a number such as `1f`, unless all.
    fn first_name(&self, first: usize) -> Option<u8> {
        let is_name = |token: &Token| match token.kind {
            TokenKind::Number => {
                matches!(self.lexer.text[token.span.end as usize - 1], b'f' | b'b')
            }
            kind => kind == TokenKind::Word,
        };
        let position = self.lexer.tokens[first..].iter().position(is_name)?;
        Some(position.try_into().unwrap_or(u8::MAX))
    }

    /// Whether it has one, from the text alone, which takes any register without a `%` for a name.
    fn may_have_names(&self, raw: &Raw) -> bool {
        let syntax = &self.lexer.dialect.syntax;
        let (mut in_word, mut found) = (true, false);
        for &value in &self.lexer.text[raw.word_end..raw.end] {
            let starts = syntax.is(value, byte::WORD_START);
            found |= (starts & !in_word & (value != b'%')) | (value == b'"') | !value.is_ascii();
            in_word = starts | syntax.is(value, byte::WORD) & in_word;
        }
        found
    }

    fn lex(&mut self, raw: &Raw, directive: Directive) -> (Kind, u32) {
        let is_spared = self.depth == Depth::Names
            && raw.kind == RawKind::Instruction
            && !self.may_have_names(raw);
        let lexer = &mut self.lexer;
        let head = lexer.tokens.len() as u32;
        let kind = match raw.kind {
            RawKind::Instruction if is_spared => Kind::Instruction,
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
