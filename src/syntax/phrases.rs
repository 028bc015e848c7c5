//! Remembers how short lines parse. Most lines of machine code stand in a file many times.
//!
//! Branches do not, so a line that ends in a word such as `.L12` is remembered without its number.

use super::body::{Kind, NONE, Space, Span, Statement, Token, TokenKind};
use crate::bytes::ShortLine;
use crate::recent::Recent;
use crate::rules::directives::Directive;
use std::hint::select_unpredictable;

const MAX_TOKENS: usize = 11;
const BUCKETS: usize = 1 << 12;
/// So many lines go by before any is remembered, so that a small file pays for no table.
const FIRST_NUMBER: u32 = 256;

/// Holds for one dialect and one choice of what is kept.
#[derive(Default)]
pub struct Phrases {
    /// For each hash, the latest two phrases: more of their hash, and the low bits of their number.
    buckets: Vec<[(u16, u16); 2]>,
    recent: Recent<Phrase>,
    count: u32,
}

/// A statement in few bytes: fetching it from memory costs more than all else that is done to it.
#[derive(Clone)]
pub struct Phrase {
    line: ShortLine,
    kind: Kind,
    directive: Directive,
    has_names: bool,
    head: u8,
    /// Zero for a line that is left out.
    length: u8,
    tokens: [ShortToken; MAX_TOKENS],
}

/// Its place counts from the start of the line.
#[derive(Clone, Copy)]
struct ShortToken {
    kind: TokenKind,
    space: Space,
    start: u8,
    end: u8,
    value: u16,
}

/// A line of a piece, without its newline.
pub struct Line {
    key: ShortLine,
    pub span: Span,
    /// The key lacks the number of the last word.
    varies: bool,
    hash: u32,
}

impl Line {
    /// `None` if it is too long to be remembered.
    #[inline(always)]
    pub fn at(text: &[u8], start: usize) -> Option<Line> {
        let (mut key, length, has_dot) = ShortLine::new(&text[start..], b'.')?;
        let number = has_dot.then(|| varying_number(&text[start..start + length])).flatten();
        if let Some(number) = number {
            key = key.cut(number);
        }
        let (span, hash) = (Span::new(start, start + length), key.hash() as u32);
        Some(Line { key, span, varies: number.is_some(), hash })
    }
}

/// Where the digits start, if the line ends in a dot, letters and digits.
#[inline(always)]
fn varying_number(line: &[u8]) -> Option<usize> {
    let last = line.iter().rposition(|byte| !matches!(byte, b'0'..=b'9' | b'_'))?;
    let dot = line[..=last].iter().rposition(|byte| !byte.is_ascii_uppercase());
    (last + 1 < line.len() && dot.is_some_and(|dot| dot < last && line[dot] == b'.'))
        .then_some(last + 1)
}

/// Whether the statements of one phrase may differ in this word, if it is their last.
pub fn may_vary(word: &[u8]) -> bool {
    matches!(word, [b'.', .., b'0'..=b'9' | b'_'])
}

impl Phrases {
    /// The line's phrase, with its number.
    #[inline(always)]
    pub(super) fn find(&self, line: &Line) -> Option<(u32, &Phrase)> {
        let [latest, other] = *self.buckets.get(line.hash as usize % BUCKETS)?;
        let number = select_unpredictable(latest.0 == (line.hash >> 16) as u16, latest.1, other.1);
        self.recent.at(number).filter(|(_, phrase)| phrase.line == line.key)
    }

    pub(super) fn learn_dropped(&mut self, line: &Line) {
        if !line.varies {
            self.add(line, Phrase::empty(line.key));
        }
    }

    /// The number of the statement's new phrase; `NONE` if it is unlikely to come again.
    pub(super) fn learn(
        &mut self,
        line: &Line,
        text: &[u8],
        statement: &Statement,
        tokens: &[Token],
    ) -> u32 {
        let varies =
            |token: &Token| token.kind == TokenKind::Word && may_vary(&text[token.span.range()]);
        // Such a directive describes one symbol.
        if statement.has_names && statement.kind == Kind::Directive {
            return NONE;
        }
        let operands = if statement.has_names { &tokens[statement.operands()] } else { &[] };
        let fixed = match operands {
            _ if !line.varies => operands,
            [others @ .., last] if varies(last) && last.span.end == line.span.end => others,
            _ => return NONE,
        };
        let phrase = (!fixed.iter().any(varies)).then(|| Phrase::new(line, statement, tokens));
        phrase.flatten().map_or(NONE, |phrase| self.add(line, phrase))
    }

    fn add(&mut self, line: &Line, phrase: Phrase) -> u32 {
        let number = self.count;
        self.count = number.saturating_add(1);
        if !(FIRST_NUMBER..NONE).contains(&number) {
            return NONE;
        }
        self.buckets.resize(BUCKETS, Default::default());
        let (bucket, tag) =
            (&mut self.buckets[line.hash as usize % BUCKETS], (line.hash >> 16) as u16);
        *bucket = [(tag, number as u16), bucket[usize::from(bucket[0].0 == tag)]];
        self.recent.set(number, phrase);
        number
    }
}

impl Phrase {
    fn empty(line: ShortLine) -> Self {
        let token =
            ShortToken { kind: TokenKind::Word, space: Space::None, start: 0, end: 0, value: 0 };
        Phrase {
            line,
            kind: Kind::Directive,
            directive: Directive::default(),
            has_names: false,
            head: 0,
            length: 0,
            tokens: [token; MAX_TOKENS],
        }
    }

    fn new(line: &Line, statement: &Statement, tokens: &[Token]) -> Option<Self> {
        let Statement { kind, directive, has_names, .. } = *statement;
        let tokens = &tokens[statement.tokens.range()];
        let is_whole = statement.source.end == tokens.last()?.span.end;
        let mut phrase = Phrase { kind, directive, has_names, ..Phrase::empty(line.key) };
        for (short, token) in phrase.tokens.get_mut(..tokens.len())?.iter_mut().zip(tokens) {
            // The members of a range of registers are not in the text.
            let span = Some(token.span).filter(|span| span.start < span.end)?;
            *short = ShortToken {
                kind: token.kind,
                space: token.space,
                start: (span.start - line.span.start) as u8,
                end: (span.end - line.span.start) as u8,
                value: token.value.try_into().ok()?,
            };
        }
        phrase.head = (statement.head - statement.tokens.start) as u8;
        phrase.length = tokens.len() as u8;
        is_whole.then_some(phrase)
    }

    /// Adds its tokens for `line`, and gives `like` with all that the phrase knows.
    #[inline(always)]
    pub fn statement(
        &self,
        line: &Line,
        tokens: &mut Vec<Token>,
        like: Statement,
    ) -> Option<Statement> {
        let own = &self.tokens[..usize::from(self.length)];
        let place = |offset: u8| line.span.start + u32::from(offset);
        let (start, first) = (place(own.first()?.start), tokens.len());
        tokens.extend(own.iter().map(|&ShortToken { kind, space, start, end, value }| {
            Token::new(kind, space, Span { start: place(start), end: place(end) }, value.into())
        }));
        let end = if line.varies { line.span.end } else { place(own.last()?.end) };
        tokens.last_mut()?.span.end = end;
        Some(Statement {
            kind: self.kind,
            directive: self.directive,
            optional: self.directive.optional,
            source: Span { start, end },
            tokens: Span::new(first, tokens.len()),
            head: first as u32 + u32::from(self.head),
            has_names: self.has_names,
            ..like
        })
    }
}
