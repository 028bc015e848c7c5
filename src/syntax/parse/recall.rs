//! Parses a piece line by line, and takes each line from the `Phrases` if it can.

use super::{Depth, Parser};
use crate::syntax::body::{Footprint, Kind, NONE, Space, Span, Statement, TokenKind};
use crate::syntax::phrases::{Line, Phrases, Spare, Table};
use crate::syntax::scan::{RawKind, Scanner};

impl Parser<'_> {
    pub(super) fn recall_or_learn(&mut self, mut scanner: Scanner, phrases: &mut Phrases) {
        phrases.make_room();
        let (text, sigil) = (self.lexer.text, self.lexer.dialect.syntax.short_sigil);
        let mut spare = Spare::default();
        loop {
            // In an optional section, the same line may be left out.
            let table = phrases.table().filter(|_| self.sections.current.optional.is_none());
            let unknown = table.and_then(|table| match self.depth {
                Depth::Footprints => self.recall::<true>(&mut scanner, table),
                _ => self.recall::<false>(&mut scanner, table),
            });
            let line = unknown.and_then(|start| Line::at(text, start, sigil, &mut spare));
            if !self.learn(&mut scanner, line.as_ref().map(|line| (line, &mut *phrases))) {
                return;
            }
        }
    }

    /// Takes lines while they are known, and gives the start of the next if it could be.
    #[inline(never)]
    fn recall<const IN_RUNS: bool>(
        &mut self,
        scanner: &mut Scanner,
        table: &mut Table,
    ) -> Option<usize> {
        let (dialect, text, keeps_comments) =
            (self.lexer.dialect, self.lexer.text, self.keep.comments);
        let (mut like, mut start) = (self.blank_statement(0), scanner.fresh_line()?);
        let mut spare = Spare::default();
        loop {
            like.line = scanner.line;
            let end = if let Some((colon, end)) = scanner.lone_label(start, keeps_comments) {
                self.lone_label(start, colon, like);
                end
            } else {
                let line = Line::at(text, start, dialect.syntax.short_sigil, &mut spare)?;
                let end = match line.goes_on {
                    true => scanner.indented_comment(line.end()).filter(|_| !keeps_comments)?,
                    false => line.end(),
                };
                if line.length > 0 {
                    let Some(found) = table.find(dialect, &line) else {
                        let comment = scanner.indented_comment(start).filter(|_| !keeps_comments);
                        let Some(end) = comment else { return Some(start) };
                        start = scanner.next_line(end);
                        continue;
                    };
                    match (IN_RUNS, found.footprint()) {
                        (true, Some(footprint)) => self.add_to_run(footprint, &like),
                        _ => found.add(
                            &line,
                            &like,
                            &mut self.lexer.tokens,
                            &mut self.body.statements,
                        ),
                    }
                }
                end
            };
            start = scanner.next_line(end);
        }
    }

    #[inline(always)]
    fn add_to_run(&mut self, footprint: Footprint, like: &Statement) {
        let count = self.body.footprints.len();
        self.body.footprints.push(footprint);
        match self.body.statements.last_mut() {
            Some(run) if run.is_run() && run.section == like.section => run.source.end += 1,
            _ => self.body.statements.push(Statement {
                head: NONE,
                source: Span::new(count, count + 1),
                ..*like
            }),
        }
    }

    #[inline(always)]
    fn lone_label(&mut self, start: usize, colon: usize, like: Statement) {
        let head = self.lexer.tokens.len();
        self.lexer.push(TokenKind::Word, Space::None, start, colon, 0);
        let statement = Statement {
            kind: Kind::Label,
            source: Span::new(start, colon + 1),
            tokens: Span::new(head, head + 1),
            head: head as u32,
            ..like
        };
        self.note_label(&statement);
        self.body.statements.push(statement);
    }

    /// Takes the next statement, and remembers it if it is all of `line` and changes no state.
    #[inline(never)]
    fn learn(&mut self, scanner: &mut Scanner, line: Option<(&Line, &mut Phrases)>) -> bool {
        let (Some(raw), count) = (scanner.next(), self.body.statements.len()) else { return false };
        let directive = self.statement(raw);
        if let Some((line, phrases)) = line
            && (raw.cut, raw.end) == (line.start as usize, line.end())
            && !(scanner.ran_out || self.lexer.has_unread_ranges)
            && directive.section.is_none()
            && !(directive.function_end || directive.handler_data || directive.define)
        {
            match (self.body.statements.get_mut(count), raw.kind) {
                (Some(new), RawKind::Instruction | RawKind::Directive) => {
                    new.phrase = phrases.learn(self.lexer.dialect, line, new, &self.lexer.tokens);
                }
                (None, _) => phrases.learn_dropped(line),
                _ => {}
            }
        }
        true
    }
}
