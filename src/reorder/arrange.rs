//! Rewrites the statements of a function in the order of a plan.

use super::{Placement, Plan, Run, RunId};
use crate::ids::{Id, IdRange};
use crate::ir::{Function, Label, LabelId, Space, Span, Statement, StatementId, StatementKind};
use crate::ir::{Token, TokenId, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::{TiSlice, TiVec};

struct Arranger<'f, 'a> {
    function: &'f Function<'a>,
    labels: TiVec<LabelId, Label<'a>>,
    statements: TiVec<StatementId, Statement<'a>>,
    tokens: TiVec<TokenId, Token<'a>>,
    moves_blocks: bool,
    /// The new place of each statement that is copied.
    new_ids: FxHashMap<StatementId, StatementId>,
}

/// The function must then be lowered again.
pub fn arrange(function: &mut Function, runs: &TiSlice<RunId, Run>, plan: &Plan) {
    let Plan { placements: plan, moves_blocks, .. } = plan;
    let (Some(first), Some(last)) = (runs.first(), runs.last()) else { return };
    let mut arranger = Arranger {
        function,
        labels: function.labels.clone(),
        statements: TiVec::new(),
        tokens: TiVec::new(),
        moves_blocks: *moves_blocks,
        new_ids: FxHashMap::default(),
    };
    let users = function.statements.iter().filter(|one| one.has_labels && one.has_effect());
    let used: FxHashSet<LabelId> =
        users.flat_map(|one| function.arguments(one)).filter_map(Token::label).collect();
    let own_labels: TiVec<RunId, LabelId> =
        runs.iter().map(|run| arranger.label_of(run, &used)).collect();
    arranger.copy_all(IdRange::new(StatementId::from(0), first.statements.start));
    for (position, placement) in plan.iter().enumerate() {
        let run = &runs[placement.run];
        let next = own_labels.get(placement.run.plus(1)).copied().filter(|_| run.falls_through);
        let following = plan.get(position + 1).map(|later| &runs[later.run]);
        arranger.place(run, placement, own_labels[placement.run], next, following);
    }
    arranger.copy_all(IdRange::new(last.statements.end, function.statements.next_key()));
    let Arranger { mut labels, statements, tokens, new_ids, .. } = arranger;
    // A label may also be defined by a directive.
    for (label, old) in labels.iter_mut().zip(&function.labels) {
        label.statement = new_ids.get(&old.statement).copied().unwrap_or(label.statement);
    }
    (function.labels, function.statements, function.tokens) = (labels, statements, tokens);
    function.insts.clear();
    function.operands.clear();
}

/// The statements of `run`, with its units in the order `schedule`.
fn scheduled(run: &Run, schedule: &[usize]) -> Vec<StatementId> {
    let (mut order, mut done) = (Vec::with_capacity(run.statements.len()), run.statements.start);
    for (place, unit) in run.units.iter().zip(schedule.iter().filter_map(|&at| run.units.get(at))) {
        order.extend(IdRange::new(done, place.start).iter().chain(unit.iter()));
        done = place.end;
    }
    order.extend(IdRange::new(done, run.statements.end).iter());
    order
}

impl<'a> Arranger<'_, 'a> {
    /// A label at the top of `run`: one of those `used`, else any, else a new one.
    fn label_of(&mut self, run: &Run, used: &FxHashSet<LabelId>) -> LabelId {
        let (function, dialect) = (self.function, self.function.dialect);
        let top =
            run.statements.of(&function.statements).iter().take_while(|one| one.inst.is_none());
        let labels = top.filter_map(|statement| function.tokens[statement.head].label());
        // A label that only debug information uses is not shown, and would be a further line.
        labels
            .filter(|&id| !dialect.labels.positions.matches(function.labels[id].name))
            .min_by_key(|id| !used.contains(id))
            .unwrap_or_else(|| {
                let (name, inst) = (dialect.branches.new_label.as_bytes(), Some(run.insts.start));
                self.labels.push_and_get_key(Label {
                    name,
                    statement: run.statements.start,
                    inst,
                    is_local: true,
                })
            })
    }

    /// `next` is the label of the run that it fell through to, and `following` the run after it now.
    fn place(
        &mut self,
        run: &Run,
        placement: &Placement,
        own: LabelId,
        next: Option<LabelId>,
        following: Option<&Run>,
    ) {
        let function = self.function;
        let mut next = next.or(run.jump.map(|(_, label)| label));
        let last = run.insts.last().and_then(|id| function.insts[id].statement);
        let model = &function.statements[last.unwrap_or(run.statements.start)];
        if own.index() >= function.labels.len() {
            let first = &function.statements[run.statements.start];
            self.push(
                &Statement { kind: StatementKind::Label, line: first.line, ..self.blank(model) },
                &[self.token(own)],
                0,
            );
        }
        let mut is_top = self.moves_blocks;
        let order = scheduled(run, &placement.schedule);
        for &id in &order {
            let statement = &function.statements[id];
            is_top &= statement.inst.is_none();
            match (run.branch, next) {
                _ if is_top && function.is_alignment(statement)
                    || run.jump.is_some_and(|(jump, _)| jump == id) => {}
                _ if self.moves_blocks && run.dead_jumps.contains(&id) => {}
                (Some((branch, taken)), Some(other)) if branch == id && placement.is_inverted => {
                    if self.invert(statement, placement, other) {
                        next = Some(taken)
                    } else {
                        self.copy(statement)
                    }
                }
                (Some((branch, _)), _) if branch == id => {
                    self.copy(statement);
                    let head = self.statements.last().map_or(statement.head, |copy| copy.head);
                    let spelling = self.spelling(statement, placement, false);
                    self.tokens[head].text = spelling.unwrap_or(function.head(statement));
                }
                _ => {
                    self.new_ids.insert(id, self.statements.next_key());
                    self.copy(statement);
                }
            }
            // The jump goes before any data, and else after any closing brace.
            if Some(id) == if run.has_data { last } else { order.last().copied() }
                && let Some(label) = next
                && (placement.has_jump
                    || run.has_data
                    || following.is_none_or(|run| self.labels[label].inst != Some(run.insts.start)))
            {
                self.jump(run, model, label);
            }
        }
    }

    /// The mnemonic that `placement` wants for `branch`, or for its `opposite`, if that one fits.
    fn spelling(
        &self,
        branch: &Statement,
        placement: &Placement,
        opposite: bool,
    ) -> Option<&'a [u8]> {
        let rules = &self.function.dialect.branches;
        let mut spellings = rules.spellings(self.function.head(branch), opposite);
        spellings.find(|&one| Some(one) == placement.mnemonic.as_deref())
    }

    /// Writes the opposite of a branch, to `label`, and says whether it has one.
    fn invert(&mut self, branch: &Statement<'a>, placement: &Placement, label: LabelId) -> bool {
        let (function, rules) = (self.function, &self.function.dialect.branches);
        let (mut tokens, mut head) = self.with_target(branch, label);
        let first = rules.spellings(function.head(branch), true).next();
        match (self.spelling(branch, placement, true).or(first), &rules.negation) {
            (Some(opposite), _) if head == 0 => tokens[0].text = opposite,
            (None, Some(sign))
                if branch.inst.is_some_and(|id| function.insts[id].is_guarded_jump()) =>
            {
                if tokens[1].is(*sign) {
                    tokens.remove(1);
                    head -= 1;
                } else {
                    tokens.insert(
                        1,
                        Token {
                            text: std::slice::from_ref(sign),
                            kind: TokenKind::Punct(*sign),
                            space: Space::None,
                        },
                    );
                    head += 1;
                }
            }
            _ => return false,
        }
        self.push(branch, &tokens, head);
        true
    }

    fn jump(&mut self, run: &Run, model: &Statement<'a>, label: LabelId) {
        let function = self.function;
        if let Some((own, _)) = run.jump {
            let (tokens, head) = self.with_target(&function.statements[own], label);
            return self.push(&function.statements[own], &tokens, head);
        }
        let text = function.dialect.branches.jump.as_deref().unwrap_or_default().as_bytes();
        let mut tokens = vec![
            Token { text, kind: TokenKind::Word, space: Space::None },
            Token { space: Space::Blank, ..self.token(label) },
        ];
        let end = Token { text: b";", kind: TokenKind::Punct(b';'), space: Space::None };
        tokens.extend(function.dialect.syntax.blocks.then_some(end));
        self.push(&Statement { has_labels: true, ..self.blank(model) }, &tokens, 0);
    }

    /// An instruction that stands for no text, on the line of `model`.
    fn blank(&self, model: &Statement<'a>) -> Statement<'a> {
        let dialect = self.function.dialect;
        Statement {
            kind: StatementKind::Instruction,
            directive: &dialect.directives.none,
            scope: u32::from(dialect.syntax.blocks),
            source: Span::default(),
            has_labels: false,
            ..*model
        }
    }

    fn token(&self, label: LabelId) -> Token<'a> {
        Token { text: self.labels[label].name, kind: TokenKind::Label(label), space: Space::None }
    }

    /// The tokens of a jump or a branch to `label`, and the index of its mnemonic.
    fn with_target(&self, statement: &Statement, label: LabelId) -> (Vec<Token<'a>>, usize) {
        let retarget = |token: &Token<'a>| match token.label() {
            Some(_) => Token { space: token.space, ..self.token(label) },
            None => *token,
        };
        let tokens = statement.tokens.of(&self.function.tokens).iter().map(retarget).collect();
        (tokens, statement.head.index() - statement.tokens.start.index())
    }

    fn copy_all(&mut self, statements: IdRange<StatementId>) {
        for (id, statement) in statements.zip(&self.function.statements) {
            self.new_ids.insert(id, self.statements.next_key());
            self.copy(statement);
        }
    }

    fn copy(&mut self, statement: &Statement<'a>) {
        let head = statement.head.index() - statement.tokens.start.index();
        self.push(statement, statement.tokens.of(&self.function.tokens), head);
    }

    fn push(&mut self, statement: &Statement<'a>, tokens: &[Token<'a>], head: usize) {
        let (first, id) = (self.tokens.next_key(), self.statements.next_key());
        self.tokens.extend(tokens);
        if let (StatementKind::Label, Some(label)) = (statement.kind, tokens[head].label()) {
            self.labels[label].statement = id;
        }
        let tokens = IdRange::new(first, self.tokens.next_key());
        self.statements.push(Statement {
            tokens,
            head: first.plus(head),
            inst: None,
            ..*statement
        });
    }
}
