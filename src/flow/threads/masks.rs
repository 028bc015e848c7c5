//! Follows the masks of a function backwards, as one thread sees them.
//!
//! To one thread, a mask is one bit of a shared register, and the instructions that work on masks
//! are Boolean operations. So "the thread runs later, at that read" is a formula over its bits in
//! the shared registers here, and stepping back over an instruction is a substitution:
//!
//! ```text
//!                                   exec & vcc | exec, which is exec
//! s_and_saveexec_b32 s0, vcc_lo
//!                                   exec | s0
//! s_or_b32 exec_lo, exec_lo, s0
//!                                   exec
//! ```
//!
//! Whatever the rules give no logic for may set a bit either way. So a formula may hold for a thread
//! that never gets there, but never fails for one that does.

use super::formula::{Formula, Formulas, Outcomes, Variable, constant};
use super::{has_caller, is_opaque};
use crate::flow::fixpoint::backwards;
use crate::ids::{Id, IdRange, filled};
use crate::ir::{BlockId, Cfg, Fallback, Function, Inst, InstId, Terminator, Token, TokenKind};
use crate::rules::instructions::Role;
use crate::rules::lanes::LaneSet;
use crate::rules::pattern::Pattern;
use crate::rules::schema::threads::Way;
use crate::rules::threads::{Expression, Logic, Term, Threads};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use typed_index_collections::TiVec;

/// A bound on the time and the memory, on top of an allowance for each instruction.
const MAX_EXTRA_WORK: usize = 1 << 20;
/// The variables are, in order: which part of the mask the thread belongs to, its bit in each part,
/// and its bit in each lane.
const FIRST_PART: Variable = 4;
const FIRST_LANE: Variable = 8;

/// For each of some things, the threads that need it. Those that no thread needs are left out.
pub type Demands<K> = BTreeMap<K, Formula>;

/// What one instruction does to the bits.
#[derive(Default)]
struct Step {
    assignments: Vec<(Variable, Outcomes)>,
    done: FxHashMap<Formula, Formula>,
    idle: Option<Way>,
    /// It uses the registers of all threads, whether they run or not.
    is_crossing: bool,
}

pub struct Masks<'a> {
    pub(super) function: &'a Function<'a>,
    cfg: &'a Cfg,
    rules: &'a Threads,
    formulas: Formulas,
    /// The thread runs.
    running: Formula,
    steps: TiVec<InstId, Step>,
    /// The lanes that may hold something of use even for a thread that has never run.
    pub lasting: LaneSet,
    /// The results of `may_have_run`.
    has_run: FxHashMap<(BlockId, InstId, Formula), bool>,
}

impl<'a> Masks<'a> {
    pub fn new(function: &'a Function<'a>, cfg: &'a Cfg, rules: &'a Threads) -> Self {
        let mut formulas = Formulas::new(MAX_EXTRA_WORK + 50 * function.insts.len());
        let parts = 0..rules.mask_parts.len() as Variable;
        let mut running = formulas.variable(FIRST_PART);
        for part in parts.skip(1) {
            let (is_own, bit) = (formulas.variable(part), formulas.variable(FIRST_PART + part));
            running = formulas.choose(is_own, bit, running);
        }
        // The caller of a function may have run any thread.
        let lasting = !rules.private | LaneSet::ALL.when(has_caller(function));
        let (steps, has_run) = Default::default();
        let mut masks = Masks { function, cfg, rules, formulas, running, steps, lasting, has_run };
        for inst in &function.insts {
            let step = masks.describe(inst);
            masks.steps.push(step);
        }
        masks
    }

    fn describe(&mut self, inst: &Inst) -> Step {
        let (function, rules) = (self.function, self.rules);
        let Some(statement) = function.statement_of(inst) else { return Step::default() };
        let matches = |pattern: &Option<Pattern>| {
            pattern.as_ref().is_some_and(|pattern| pattern.matches(function.source(statement)))
        };
        let is_crossing = inst.is_unknown() || matches(&rules.crossing);
        let mut written = function.access(inst).writes | inst.form.clobbers;
        self.lasting |= written.when(inst.is_unknown() || is_crossing && matches(&rules.choosing));
        if let Some(convention) = &function.dialect.convention {
            written |= convention.indirect.clobbers.when(inst.may_not_return());
            written |= (convention.indirect.clobbers | convention.saved).when(inst.is_unknown());
        }
        let mut forgotten: Vec<Variable> =
            (written & !rules.private).iter().map(|lane| FIRST_LANE + lane).collect();
        for &(offset, _) in inst.form.fixed.iter().filter(|(_, role)| *role != Role::Read) {
            forgotten
                .extend(self.variables(&[function.tokens[statement.tokens.start.plus(offset)]]));
        }
        forgotten.extend(self.parts().filter(|_| inst.is_unknown()));
        let assignments = forgotten.into_iter().map(|one| (one, [constant(true); 2])).collect();
        let mut step = Step { assignments, is_crossing, ..Step::default() };
        let logic = rules.logic.iter().find(|logic| logic.names.matches(function.head(statement)));
        if let Some(logic) = logic.filter(|_| !inst.is_unknown()) {
            let fields = inst.form.fields.iter();
            let fields: Vec<&[Token]> =
                fields.map(|field| field.tokens_in(statement).of(&function.tokens)).collect();
            let has_result = inst.form.fields.first().is_some_and(|field| field.role != Role::Read);
            self.add_logic(logic, &fields, has_result, &mut step);
        }
        step
    }

    /// A later assignment to a variable replaces an earlier one.
    fn add_logic(&mut self, logic: &Logic, fields: &[&[Token]], has_result: bool, step: &mut Step) {
        let result = if has_result { self.variables(fields[0]) } else { Vec::new() };
        // An instruction works on as many parts of the mask as its result has. If that is no
        // register, each part may also stay as it is.
        let width = if result.is_empty() { usize::MAX } else { result.len() };
        let mask: Vec<Variable> = self.parts().take(width).collect();
        for (expression, targets) in [(&logic.result, &result), (&logic.mask, &mask)] {
            let Some(expression) = expression else { continue };
            for (part, &target) in targets.iter().enumerate() {
                let mut outcomes = self.evaluate(expression, fields, part);
                if result.is_empty() {
                    let old = self.known(target);
                    outcomes = [0, 1].map(|value| self.formulas.or(outcomes[value], old[value]));
                }
                step.assignments.push((target, outcomes));
            }
        }
        step.idle = logic.idle;
    }

    fn parts(&self) -> std::ops::Range<Variable> {
        FIRST_PART..FIRST_PART + self.rules.mask_parts.len() as Variable
    }

    /// The variables of an operand that is no more than shared registers, or the mask. Else none.
    fn variables(&self, tokens: &[Token]) -> Vec<Variable> {
        let (registers, rules) = (&self.function.dialect.registers, self.rules);
        let kinds: Vec<TokenKind> = tokens.iter().map(|token| token.kind).collect();
        let (first, count) = match kinds[..] {
            [TokenKind::Fixed(id)] => {
                let parts = self.parts().zip(&rules.mask_parts);
                let own = parts.filter(|&(_, &part)| id == part || id == rules.mask);
                return own.map(|(variable, _)| variable).collect();
            }
            [TokenKind::Register(id)] => (id, 1),
            [TokenKind::Register(id), TokenKind::Tuple(count)] => (id, count.into()),
            _ => return Vec::new(),
        };
        let members = registers.from(first).take(count).map(|id| &registers[id]);
        let shared = members.take_while(|one| one.lanes == 1 && !rules.private.has(one.lane));
        shared.map(|one| FIRST_LANE + one.lane).collect()
    }

    fn known(&mut self, variable: Variable) -> Outcomes {
        let is_set = self.formulas.variable(variable);
        [self.formulas.without(constant(true), is_set), is_set]
    }

    /// The thread's bit in one `part` of a result.
    fn evaluate(&mut self, expression: &Expression, fields: &[&[Token]], part: usize) -> Outcomes {
        let exactly = |value: bool| [constant(!value), constant(value)];
        let mut sum = exactly(false);
        for terms in expression {
            let mut product = exactly(true);
            for &(term, is_negated) in terms {
                let tokens = if let Term::Operand(at) = term { fields.get(at) } else { None };
                let variable = match term {
                    Term::Mask => self.parts().nth(part),
                    _ => tokens.and_then(|tokens| self.variables(tokens).get(part).copied()),
                };
                let mut bit = match (variable, tokens.copied()) {
                    (Some(variable), _) => self.known(variable),
                    (_, Some([zero])) if zero.text == b"0" => exactly(false),
                    (_, Some([sign, one])) if sign.is(b'-') && one.text == b"1" => exactly(true),
                    _ => [constant(true); 2],
                };
                bit.rotate_left(is_negated.into());
                product =
                    [self.formulas.or(product[0], bit[0]), self.formulas.and(product[1], bit[1])];
            }
            sum = [self.formulas.and(sum[0], product[0]), self.formulas.or(sum[1], product[1])];
        }
        sum
    }

    /// The threads for which the instruction may use `lane`.
    pub fn reached_by(&self, id: InstId, lane: u32) -> Formula {
        let is_for_all = self.steps[id].is_crossing || !self.rules.private.has(lane);
        if is_for_all { constant(true) } else { self.running }
    }

    fn is_lasting(&self, lanes: [u32; 2]) -> bool {
        lanes.iter().any(|&lane| self.lasting.has(lane))
    }

    pub fn meet(&mut self, a: Formula, b: Formula) -> bool {
        !self.formulas.and(a, b).is_false()
    }

    pub fn demand<K: Ord>(&mut self, demands: &mut Demands<K>, key: K, threads: Formula) {
        if !threads.is_false() {
            let all = demands.entry(key).or_insert(threads);
            *all = self.formulas.or(*all, threads);
        }
    }

    /// Those of `threads` for which a write of `lanes` at `place` leaves an old value that matters.
    pub fn past_write(
        &mut self,
        place: (BlockId, InstId),
        threads: Formula,
        lanes: [u32; 2],
    ) -> Formula {
        let idle = self.formulas.without(threads, self.running);
        let is_kept = self.rules.private.has(lanes[0])
            && !idle.is_false()
            && (self.is_lasting(lanes) || self.may_have_run(place, idle));
        if is_kept { idle } else { constant(false) }
    }

    /// The lanes that other code may read once the instruction has run, each with the threads for
    /// which it may. A callee may read its arguments. A caller may know just which registers a
    /// function writes, and relies on all others, for all threads.
    pub fn handed_over(&self, id: InstId, among: LaneSet) -> Vec<(u32, Formula)> {
        let (inst, convention) = (&self.function.insts[id], &self.function.dialect.convention);
        let (lanes, is_for_all) = match convention {
            Some(known) if inst.control.is_call() => (known.indirect.reads | known.reserved, false),
            _ if is_opaque(inst) || inst.control.leaves() || inst.is_trap => (LaneSet::ALL, true),
            _ => (self.function.access(inst).passes, true),
        };
        let threads = |lane| if is_for_all { constant(true) } else { self.reached_by(id, lane) };
        (lanes & among).iter().map(|lane| (lane, threads(lane))).collect()
    }

    /// Whether one of `threads`, just before the instruction `end` of a block, may have run by then.
    fn may_have_run(&mut self, (block, end): (BlockId, InstId), threads: Formula) -> bool {
        let start = (block, end, threads);
        let (mut pending, mut seen) = (vec![start], FxHashSet::default());
        let mut found = false;
        while !found && let Some(place @ (block, end, mut threads)) = pending.pop() {
            if let Some(&known) = self.has_run.get(&place) {
                found = known;
                continue;
            } else if threads.is_false() || !seen.insert(place) {
                continue;
            }
            self.formulas.spend();
            let own = self.cfg.blocks[block];
            found = self.meet(threads, self.running) || self.formulas.is_exhausted();
            for id in IdRange::new(own.insts.start, end).iter().rev() {
                let before = self.before(id, threads);
                found |= before != threads && self.meet(before, self.running);
                threads = before;
                if let Some(&known) = self.has_run.get(&(block, id, threads)) {
                    (found, threads) = (found || known, constant(false));
                }
                if found || threads.is_false() {
                    break;
                }
            }
            found |= own.has_unknown_predecessor && !threads.is_false();
            for &from in &self.cfg.predecessors[block] {
                let arriving = self.along(from, block, threads);
                pending.push((from, self.cfg.blocks[from].insts.end, arriving));
            }
        }
        self.has_run.extend(seen.into_iter().filter(|_| !found).map(|place| (place, false)));
        self.has_run.insert(start, found);
        found
    }

    fn before(&mut self, id: InstId, after: Formula) -> Formula {
        let Step { assignments, done, .. } = &mut self.steps[id];
        self.formulas.before(after, assignments, done)
    }

    /// Takes `threads` from the start of the block `to` back to the end of `from`.
    fn along(&mut self, from: BlockId, to: BlockId, threads: Formula) -> Formula {
        let block = self.cfg.blocks[from];
        let (Terminator::Branch { taken, next }, Some(branch)) =
            (block.terminator, block.insts.last())
        else {
            return threads;
        };
        let way = if to == taken { Way::Taken } else { Way::Next };
        if taken == next || self.steps[branch].idle != Some(way) {
            return threads;
        }
        self.formulas.without(threads, self.running)
    }

    /// Carries demands backwards until they settle, and gives those at the start of each block.
    ///
    /// `visit` gets each instruction, with the demands after it in terms of the bits before it, and
    /// deals with what that reads and writes. `at_end` sees the demands at the end of each block.
    /// `lanes_of` gives the lanes that a key is about.
    pub fn solve<K: Copy + Ord>(
        &mut self,
        lanes_of: impl Fn(K) -> [u32; 2],
        mut at_end: impl FnMut(BlockId, &Demands<K>),
        mut visit: impl FnMut(&mut Self, (BlockId, InstId), &mut Demands<K>),
    ) -> Result<TiVec<BlockId, Demands<K>>, Fallback> {
        let cfg = self.cfg;
        let mut at_start: TiVec<BlockId, Demands<K>> = filled(Demands::new(), cfg.blocks.len());
        backwards(cfg, |block| {
            let (insts, mut demands) = (cfg.blocks[block].insts, Demands::new());
            for &next in &cfg.successors[block] {
                for (&key, &threads) in &at_start[next] {
                    let threads = self.along(block, next, threads);
                    if self.is_lasting(lanes_of(key))
                        || self.may_have_run((block, insts.end), threads)
                    {
                        self.demand(&mut demands, key, threads);
                    }
                }
            }
            at_end(block, &demands);
            for id in insts.iter().rev() {
                if !self.steps[id].assignments.is_empty() {
                    demands.retain(|_, threads| {
                        *threads = self.before(id, *threads);
                        !threads.is_false()
                    });
                }
                visit(self, (block, id), &mut demands);
            }
            let has_changed = at_start[block] != demands;
            at_start[block] = demands;
            has_changed && !self.formulas.is_exhausted()
        });
        if self.formulas.is_exhausted() { Err(Fallback::IntricateMasks) } else { Ok(at_start) }
    }
}
