//! Parses a piece line by line, and takes each line from the `Phrases` if it can.

use super::Parser;
use crate::rules::directives::Optional;
use crate::syntax::body::{Kind, Space, Span, Statement, TokenKind};
use crate::syntax::phrases::{Line, Phrases};
use crate::syntax::scan::{RawKind, Scanner, lone_label_end};

impl Parser<'_> {
    pub(super) fn recall_or_learn(&mut self, mut scanner: Scanner, phrases: &mut Phrases) {
        let text = self.lexer.text;
        loop {
            // In an optional section, the same line may be left out.
            let start = scanner.fresh_line().filter(|_| self.sections.current.optional.is_none());
            if let Some(end) = start.and_then(|start| self.lone_label(start, scanner.line)) {
                scanner.skip_line(end);
                continue;
            }
            let line = start.and_then(|start| Line::at(text, start));
            if let Some(line) = &line
                && let Some((phrase, known)) = phrases.find(line)
            {
                let like = Statement { phrase, ..self.blank_statement(scanner.line) };
                if let Some(statement) = known.statement(line, &mut self.lexer.tokens, like) {
                    self.body.statements.push(statement);
                }
                scanner.skip_line(line.span.end as usize);
            } else if !self.learn(&mut scanner, line.as_ref().map(|line| (line, &mut *phrases))) {
                return;
            }
        }
    }

    /// Takes a line such as `.L5:`, and gives its end.
    #[inline(always)]
    fn lone_label(&mut self, start: usize, line: u32) -> Option<usize> {
        let colon = lone_label_end(self.lexer.text, start)?;
        let head = self.lexer.tokens.len();
        self.lexer.push(TokenKind::Word, Space::None, start, colon, 0);
        let statement = Statement {
            kind: Kind::Label,
            source: Span::new(start, colon + 1),
            tokens: Span::new(head, head + 1),
            head: head as u32,
            ..self.blank_statement(line)
        };
        self.note_label(&statement);
        self.body.statements.push(statement);
        Some(colon + 1)
    }

    /// Takes the next statement, and remembers it if it is all of `line` and changes no state.
    #[inline(never)]
    fn learn(&mut self, scanner: &mut Scanner, line: Option<(&Line, &mut Phrases)>) -> bool {
        let (Some(raw), count) = (scanner.next(), self.body.statements.len()) else { return false };
        let directive = self.statement(raw);
        if let Some((line, phrases)) = line
            && matches!(raw.kind, RawKind::Instruction | RawKind::Directive)
            && Span::new(raw.cut, scanner.at) == line.span
            && !(scanner.ran_out || self.lexer.has_unread_ranges)
            && directive.section.is_none()
            && !(directive.function_end || directive.handler_data || directive.define)
        {
            match self.body.statements.get_mut(count) {
                Some(new) => {
                    new.phrase = phrases.learn(line, self.lexer.text, new, &self.lexer.tokens)
                }
                // Positions in the source hardly ever come again.
                None if directive.optional == Some(Optional::Debug) => {}
                None => phrases.learn_dropped(line),
            }
        }
        true
    }
}
