//! Cuts a function into runs: stretches of statements that control enters only at the top, and that
//! can therefore stand anywhere.
//!
//! A run is a basic block with its labels, the jump that may follow its branch, and any table or
//! literal pool behind it. Blocks that no label or branch parts, as around a conditional return, are
//! one run. Only the entry's section is cut; a cold part stays where it is.

use super::RunId;
use super::effects::is_volatile;
use super::units::{ties, units};
use crate::analysis::number;
use crate::flow::{Callees, landing_pads};
use crate::ids::{Id, IdRange};
use crate::ir::{BlockId, StatementKind, Target, Terminator, Token, TokenKind};
use crate::ir::{Cfg, Control, Function, Inst, InstId, Label, LabelId, Statement, StatementId};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiVec;

#[derive(Default)]
pub struct Run {
    pub statements: IdRange<StatementId>,
    pub insts: IdRange<InstId>,
    /// The conditional branch that ends it, and the plain jump that does so or follows that branch.
    pub branch: Option<(StatementId, LabelId)>,
    pub jump: Option<(StatementId, LabelId)>,
    /// Where its branch leads, and where control goes otherwise. `None` also for a place outside the runs.
    pub taken: Option<RunId>,
    pub next: Option<RunId>,
    /// Where its jump table leads, in the order of their first entries.
    pub cases: Vec<RunId>,
    /// Further jumps behind that one, which nothing reaches.
    pub dead_jumps: Vec<StatementId>,
    /// It has no jump, and goes on to the next run.
    pub falls_through: bool,
    /// Data follows its instructions, so that it cannot fall through.
    pub has_data: bool,
    /// An exception table has ranges of the function, and this run has a call or a label of that
    /// table. Such runs keep their order among themselves, so each call stays in its range.
    pub is_ordered: bool,
    /// It ends the code with a call or a trap that is only taken not to return. Anywhere else, it
    /// would look like one that goes on to the next run.
    pub stays_last: bool,
    /// What can move within it.
    pub units: Vec<IdRange<StatementId>>,
}

pub struct Runs {
    pub all: TiVec<RunId, Run>,
    /// If not, only the instructions within each can move.
    pub can_move: bool,
}

/// `None` if nothing can move. `is_described` says of a label whether another
/// fragment describes the code by it, as an exception table does.
pub fn runs(
    function: &Function,
    cfg: &Cfg,
    callees: &Callees,
    is_described: impl Fn(&[u8]) -> bool,
) -> Option<Runs> {
    function.dialect.branches.jump.as_ref()?;
    let mut runs = cut(function, cfg).filter(|_| !computes_jumps(function))?;
    let (first, last) = (runs.first()?, runs.last()?);
    let (all, code) = (
        IdRange::new(first.statements.start, last.statements.end),
        IdRange::new(first.insts.start.plus(1), last.insts.end),
    );
    let section = function.statements[all.start].section;
    let above = IdRange::new(StatementId::from(0), all.end).of(&function.statements);
    if above.iter().any(|statement| points_at_code(function, statement)) {
        return None;
    }
    let is_inner = |label: LabelId| function.labels[label].inst.is_some_and(|id| code.contains(id));
    let has_table = function.insts.iter().any(|inst| inst.control == Control::Switch);
    // A range without a call is there for some other instruction that may throw.
    let is_call = |inst: &Inst| inst.control.is_call();
    let ranges = landing_pads(function);
    let only_calls_throw = !ranges.is_empty()
        && ranges.iter().all(|(insts, _)| insts.of(&function.insts).iter().any(is_call));
    let is_call_site = |statement: &Statement| only_calls_throw && statement.is_in_exception_table;
    let call_sites = function.statements.iter().filter(|one| is_call_site(one));
    let bounds: FxHashSet<LabelId> =
        call_sites.flat_map(|one| function.arguments(one)).filter_map(Token::label).collect();
    // Any other range between two labels holds other code once blocks have moved.
    let is_range = |statement: &Statement| {
        let mut labels = function
            .arguments(statement)
            .iter()
            .filter_map(Token::label)
            .filter(|&id| is_inner(id));
        statement.has_labels
            && !is_call_site(statement)
            && labels.next().is_some()
            && (statement.describes_code()
                || labels.next().is_some() && !(statement.is_data() && has_table))
    };
    let is_pinned = |(id, label): (LabelId, &Label)| {
        let is_numeric = label.name.first().is_some_and(u8::is_ascii_digit);
        is_inner(id) && (is_numeric || is_described(label.name))
    };
    // Without a convention, the tables for jumps and calls may hold offsets that no label shows.
    let is_indirect =
        |inst: &Inst| matches!(inst.control, Control::Switch | Control::Call(Target::Inside));
    let has_offsets = function.dialect.lacks_convention() && function.insts.iter().any(is_indirect);
    let can_move = !last.falls_through
        && !has_offsets
        && !function.statements.iter().any(is_range)
        && !function.labels.iter_enumerated().any(is_pinned)
        && all.of(&function.statements).iter().all(|one| can_move(function, one, section));
    let (scope, ties) = (u32::from(function.dialect.syntax.blocks), ties(function));
    for run in &mut runs {
        run.units = units(function, &ties, run.statements);
        let mut heads =
            run.statements.of(&function.statements).iter().map(|one| function.tokens[one.head]);
        run.is_ordered = only_calls_throw && run.insts.of(&function.insts).iter().any(is_call)
            || heads.any(|head| head.label().is_some_and(|id| bounds.contains(&id)));
        let last = run.insts.last().and_then(|id| function.insts[id].statement)?;
        let after = IdRange::new(last.plus(1), run.statements.end).of(&function.statements);
        run.has_data = after.iter().any(|one| one.is_data() || one.directive.section.is_some());
        // A run must lie in the function's own scope, and close the braces that it opens.
        let mut edges =
            [run.branch, run.jump].into_iter().flatten().map(|(statement, _)| statement);
        let count = |brace: &[u8]| {
            run.statements
                .of(&function.statements)
                .iter()
                .filter(|one| function.source(one) == brace)
                .count()
        };
        if run.has_data && run.falls_through
            || count(b"{") != count(b"}")
            || edges.any(|id| function.statements[id].scope != scope)
        {
            return None;
        }
    }
    let last = runs.last_mut()?;
    let end = &function.insts[last.insts.last()?];
    last.stays_last = end.may_not_return() && !callees.never_returns(function.dialect, end.control);
    link(function, cfg, &mut runs);
    Some(Runs { all: runs, can_move })
}

/// Finds where each run leads.
fn link(function: &Function, cfg: &Cfg, runs: &mut TiVec<RunId, Run>) {
    let starts: FxHashMap<InstId, RunId> =
        runs.iter_enumerated().map(|(id, run)| (run.insts.start, id)).collect();
    let blocks = cfg.blocks.iter_enumerated();
    let ends: FxHashMap<InstId, BlockId> =
        blocks.filter_map(|(id, block)| Some((block.insts.last()?, id))).collect();
    let run_at =
        |(_, label): (StatementId, LabelId)| starts.get(&function.labels[label].inst?).copied();
    // A jump whose table is not found has its edges in the order of the code, which layout changes.
    let mut entries: FxHashMap<InstId, usize> = FxHashMap::default();
    let data = function.statements.iter().filter(|statement| statement.is_data());
    let labels = data.flat_map(|statement| function.arguments(statement)).filter_map(Token::label);
    for (place, inst) in labels.filter_map(|label| function.labels[label].inst).enumerate() {
        entries.entry(inst).or_insert(place);
    }
    let (end, mut is_listed) = (runs.next_key(), FxHashSet::default());
    for (id, run) in runs.iter_mut_enumerated() {
        run.taken = run.branch.and_then(run_at);
        run.next = run
            .jump
            .and_then(run_at)
            .or(Some(id.plus(1)).filter(|&next| run.falls_through && next < end));
        let last = run.insts.last().and_then(|last| ends.get(&last));
        // Only the first jump through a table lists its cases, which keeps their number linear.
        let tables = last.into_iter().flat_map(|&block| &cfg.successors[block]);
        let tables =
            tables.filter(|&&block| cfg.blocks[block].insts.is_empty() && is_listed.insert(block));
        let cases = tables.flat_map(|&block| &cfg.successors[block]);
        let mut cases: Vec<InstId> = cases.map(|&case| cfg.blocks[case].insts.start).collect();
        cases.sort_by_key(|case| (entries.get(case), *case));
        cases.dedup();
        run.cases = cases.iter().filter_map(|case| starts.get(case).copied()).collect();
    }
}

/// Whether a jump may go to an address that is worked out from a label or from the program counter,
/// as into a row of branches. Then the place of each instruction counts. With a table it does not.
fn computes_jumps(function: &Function) -> bool {
    let is_indirect = |inst: &Inst| matches!(inst.control, Control::Switch | Control::Indirect);
    if !function.insts.iter().any(is_indirect) {
        return false;
    }
    let labels_in = |statement| function.arguments(statement).iter().filter_map(Token::label);
    let data = function.statements.iter().filter(|statement| statement.is_data());
    let in_tables: FxHashSet<LabelId> = data.flat_map(labels_in).collect();
    let positions = &function.dialect.labels.positions;
    let is_base = |id: LabelId| {
        let label = &function.labels[id];
        label.inst.is_some() && !in_tables.contains(&id) && !positions.matches(label.name)
    };
    function.insts.iter().any(|inst| {
        let Some(id) =
            inst.statement.filter(|_| inst.control == Control::Next || is_indirect(inst))
        else {
            return false;
        };
        let statement = &function.statements[id];
        let before = id.previous().map(|before| &function.statements[before]);
        let mut after = function.statements_after(id).map(|(_, later)| later);
        let reads_counter = is_volatile(function, statement, false)
            && !inst.form.fields.iter().any(|field| field.has_bracket)
            && !before.is_some_and(|before| positions.matches(function.head(before)))
            && !after
                .find(|later| later.inst.is_some() || later.is_data())
                .is_some_and(Statement::is_data);
        labels_in(statement).any(is_base) || reads_counter && function.dialect.declared.is_none()
    })
}

/// Whether it is a directive such as `.reloc`, which may patch the instruction at some place.
fn points_at_code(function: &Function, statement: &Statement) -> bool {
    let is_code = |id: LabelId| function.labels[id].is_local && function.labels[id].inst.is_some();
    let is_place = |token: &Token| token.text == b"." || token.label().is_some_and(is_code);
    let directive = statement.directive;
    statement.kind == StatementKind::Directive
        && statement.has_effect()
        && !(function.dialect.syntax.blocks || statement.is_data() || statement.describes_code())
        && !(directive.function_end || directive.define || directive.preamble)
        && function.arguments(statement).iter().any(is_place)
}

/// Any other directive may change the meaning of what follows it.
fn can_move(function: &Function, statement: &Statement, section: u32) -> bool {
    match statement.kind {
        StatementKind::Instruction => statement.section == section,
        StatementKind::Directive if !function.dialect.syntax.blocks => {
            statement.is_data()
                || statement.directive.section.is_some()
                || function.is_alignment(statement)
                    && (statement.section != section || fills_with_no_ops(function, statement))
        }
        _ => true,
    }
}

/// Control may run through alignment, and any other filling would then have an effect.
fn fills_with_no_ops(function: &Function, alignment: &Statement) -> bool {
    match function.arguments(alignment) {
        [_, comma, fill, ..] if comma.is(b',') && !fill.is(b',') => {
            let no_op = function.dialect.effects.no_op_byte.map(i64::from);
            no_op.is_some() && number(fill) == no_op
        }
        _ => true,
    }
}

fn cut(function: &Function, cfg: &Cfg) -> Option<TiVec<RunId, Run>> {
    let section = function
        .statement_of(function.insts.iter().find(|inst| inst.statement.is_some())?)?
        .section;
    let labelled: FxHashSet<InstId> =
        function.labels.iter().filter_map(|label| label.inst).collect();
    let has_indirect = function
        .insts
        .iter()
        .any(|inst| matches!(inst.control, Control::Switch | Control::Indirect));
    let mut runs: TiVec<RunId, Run> = TiVec::new();
    for block in cfg.blocks.iter().filter(|block| !block.insts.is_empty()) {
        let mut spelled = block.insts.zip(&function.insts).filter(|(_, inst)| !inst.is_end_mark());
        let Some((last_id, last)) = spelled.next_back() else { continue };
        let (start, end) = (block.insts.start, last_id.plus(1));
        // A `Skip` has no text, and belongs to the instruction after it.
        let text = |id: InstId| {
            function.insts[id].statement.or_else(|| function.insts[id.plus(1)].statement)
        };
        let (first_statement, last_statement) = (text(start)?, text(last_id)?);
        if function.statements[first_statement].section != section {
            break;
        }
        let has_label = labelled.contains(&start);
        let is_guarded =
            last_id.previous().is_some_and(|id| function.insts[id].control == Control::Skip);
        let jump = plain_jump(last).filter(|_| !is_guarded).map(|label| (last_statement, label));
        let is_only_jump = jump.is_some() && start == last_id;
        if let Some(run) = runs
            .last_mut()
            .filter(|run| run.jump.is_some() && is_only_jump && !has_label && !has_indirect)
        {
            run.dead_jumps.push(last_statement);
            run.statements.end = last_statement.plus(1);
            continue;
        }
        let goes_on =
            |run: &Run| run.falls_through && !has_label && (run.branch.is_none() || is_only_jump);
        if !runs.last().is_some_and(goes_on) {
            // Code without a label that nothing falls into is reached by its address.
            if !has_label && runs.last().is_some_and(|run| !run.falls_through) {
                return None;
            }
            let top = if runs.is_empty() {
                first_statement
            } else {
                top(function, first_statement, start)
            };
            runs.last_mut().into_iter().for_each(|run| run.statements.end = top);
            let (statements, insts) = (IdRange::single(top), IdRange::single(start));
            runs.push(Run { statements, insts, falls_through: true, ..Run::default() });
        }
        let run = runs.last_mut()?;
        (run.insts.end, run.statements.end, run.jump) = (end, last_statement.plus(1), jump);
        if let Control::Branch(label) = last.control {
            run.branch = Some((last_statement, label));
        }
        let is_at_end = function.insts[end].is_end_mark();
        let is_machine_code = function.dialect.convention.is_some();
        let never_returns = last.may_not_return()
            && is_machine_code
            && (is_at_end || block.terminator == Terminator::Stop);
        run.falls_through = is_guarded || last.control.falls_through() && !never_returns;
    }
    Some(runs)
}

/// The label of a jump that does nothing else.
pub(super) fn plain_jump(inst: &Inst) -> Option<LabelId> {
    let Control::Jump(label) = inst.control else { return None };
    (inst.operands.is_empty() && inst.form.fields.len() == 1).then_some(label)
}

/// The first of the labels and the alignment that lead up to the instruction `inst`.
fn top(function: &Function, first: StatementId, inst: InstId) -> StatementId {
    let leads_up = |(_, statement): &(StatementId, &Statement)| match statement.kind {
        StatementKind::Label => {
            let label = function.tokens[statement.head].label();
            label.is_some_and(|label| function.labels[label].inst == Some(inst))
        }
        StatementKind::Brace => function.source(statement) == b"{",
        StatementKind::Directive => {
            function.is_alignment(statement) || function.dialect.syntax.blocks
        }
        StatementKind::Comment => true,
        StatementKind::Instruction => false,
    };
    let earlier = IdRange::new(StatementId::from(0), first).zip(&function.statements).rev();
    earlier.take_while(leads_up).last().map_or(first, |(id, _)| id)
}

impl Function<'_> {
    pub(super) fn is_alignment(&self, statement: &Statement) -> bool {
        let first = self.arguments(statement).first();
        statement.directive.preamble && first.is_some_and(|token| token.kind == TokenKind::Number)
    }
}
