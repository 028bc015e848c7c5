//! Parses a piece line by line, and takes each line from the `Phrases` if it can.

use super::{Depth, Parser};
use crate::scratch::Scratch;
use crate::syntax::body::{Footprint, Kind, NONE, Space, Span, Statement, TokenKind};
use crate::syntax::phrases::{Line, LineText, Padded, Phrases, Table};
use crate::syntax::scan::{RawKind, Scanner};

/// So many lines get their keys at once.
const BATCH: usize = 64;

/// The lines from the scanner's on.
struct Ahead<'t> {
    text: &'t [u8],
    padded: Padded,
    lines: Scratch<Line>,
    taken: usize,
}

impl Ahead<'_> {
    /// Moves on to the line at `start`, and says whether there is one.
    #[inline(always)]
    fn reach(&mut self, start: usize, sigil: Option<u8>, prepare: impl Fn(&Line)) -> bool {
        let is_passed = |line: &&Line| (line.start as usize) < start;
        self.taken += self.lines[self.taken..].iter().take_while(is_passed).count();
        if self.taken == self.lines.len() {
            self.read(start, sigil, prepare);
        }
        !self.lines.is_empty()
    }

    #[inline(never)]
    fn read(&mut self, mut start: usize, sigil: Option<u8>, prepare: impl Fn(&Line)) {
        self.taken = 0;
        self.lines.clear();
        while self.lines.len() < BATCH
            && let Some(line) = self.padded.line(self.text, start, sigil)
        {
            self.lines.push(line);
            start = line.newline as usize + 1;
        }
        self.lines.iter().for_each(prepare);
    }
}

impl Parser<'_> {
    pub(super) fn recall_or_learn(&mut self, mut scanner: Scanner, phrases: &mut Phrases) {
        phrases.make_room();
        let (text, sigil) = (self.lexer.text, self.lexer.dialect.syntax.short_sigil);
        let mut ahead =
            Ahead { text, padded: Padded::new(text), lines: Scratch::default(), taken: 0 };
        let in_runs = self.depth == Depth::Footprints;
        loop {
            let mut unknown = None;
            // In an optional section, the same line may be left out.
            if let Some(table) =
                phrases.table().filter(|_| self.sections.current.optional.is_none())
                && let Some(start) = scanner.fresh_line()
                && ahead.reach(start, sigil, |line| table.prepare(line, !in_runs))
            {
                let lines = &ahead.lines[ahead.taken..];
                let (taken, may_learn) = match in_runs {
                    true => self.recall::<true>(&scanner, table, &ahead.padded, lines),
                    false => self.recall::<false>(&scanner, table, &ahead.padded, lines),
                };
                if let Some(last) = lines[..taken].last() {
                    scanner.pass_lines(taken as u32, last.newline as usize);
                }
                ahead.taken += taken;
                let Some(line) = lines.get(taken) else { continue };
                unknown = may_learn.then_some(line).zip(ahead.padded.of(line));
            }
            if !self.learn(&mut scanner, unknown.map(|line| (line, &mut *phrases))) {
                return;
            }
        }
    }

    /// Takes `lines` while they are known. Gives how many, and whether the next one could be.
    #[inline(never)]
    fn recall<const IN_RUNS: bool>(
        &mut self,
        scanner: &Scanner,
        table: &mut Table,
        padded: &Padded,
        lines: &[Line],
    ) -> (usize, bool) {
        let (dialect, length) = (self.lexer.dialect, self.lexer.text.len());
        let drops_comments = !self.keep.comments;
        let is_comment = |at: usize| drops_comments && scanner.is_comment_after_blanks(at);
        let mut like = self.blank_statement(scanner.line.wrapping_sub(1));
        for (taken, line) in lines.iter().enumerate() {
            like.line = like.line.wrapping_add(1);
            // The last line may lack its newline.
            let (start, end, newline) =
                (line.start as usize, line.end as usize, line.newline as usize);
            let Some(own) = padded.of(line).filter(|_| newline < length) else {
                return (taken, false);
            };
            if own[0] != b'\t'
                && let Some(colon) = scanner.label_at(start)
            {
                if colon + 1 < newline && !is_comment(colon + 1) {
                    return (taken, false);
                }
                self.lone_label(start, colon, like);
            } else if end < newline && !is_comment(end) {
                return (taken, false);
            } else if let Some(found) = table.find(dialect, line, own) {
                match (IN_RUNS, found.footprint()) {
                    (true, Some(footprint)) => self.add_to_run(footprint, &like),
                    _ => found.add(line, &like, &mut self.lexer.tokens, &mut self.body.statements),
                }
            } else if start < end && !is_comment(start) {
                return (taken, true);
            }
        }
        (lines.len(), false)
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
    fn learn(
        &mut self,
        scanner: &mut Scanner,
        line: Option<((&Line, &LineText), &mut Phrases)>,
    ) -> bool {
        let (Some(raw), count) = (scanner.next(), self.body.statements.len()) else { return false };
        let directive = self.statement(raw);
        if let Some((both @ (line, _), phrases)) = line
            && (raw.cut, raw.end) == (line.start as usize, line.end as usize)
            && !(scanner.ran_out || self.lexer.has_unread_ranges)
            && directive.section.is_none()
            && !(directive.function_end || directive.handler_data || directive.define)
        {
            match (self.body.statements.get_mut(count), raw.kind) {
                (Some(new), RawKind::Instruction | RawKind::Directive) => {
                    new.phrase = phrases.learn(self.lexer.dialect, both, new, &self.lexer.tokens);
                }
                (None, _) => phrases.learn_dropped(line),
                _ => {}
            }
        }
        true
    }
}
