//! Which branches may go different ways for the threads of a warp.
//!
//! A forward dataflow tracks the registers that may differ between threads, and a branch that reads
//! one is divergent. Its threads then run different blocks, so a register written in those may
//! differ where the threads reconverge, even if each write is of a constant:
//!
//! ```text
//!      mov.u32 %r1, 0;
//! @%p1 bra L;             divergent if %p1 depends on the thread
//!      mov.u32 %r1, 1;
//! L:                      %r1 may now differ too
//! ```
//!
//! `joins` finds those places. Any doubt counts as divergence.

mod cycles;
mod graph;
mod joins;

use super::{Code, Instruction, Shortfall};
use crate::ids::{Id, filled};
use crate::ir::{
    BlockId, Cfg, Control, Inst, InstId, Operand, Statement, StatementId, StatementKind, TokenId,
};
use crate::rules::schema::analysis::Dependence;
use cycles::{CycleId, CycleInfo};
use joins::{Node, joins};
use rustc_hash::FxHashSet;
use serde::Serialize;
use std::collections::BTreeSet;
use typed_index_collections::TiVec;

/// Bounds the memory for the sets, in words.
const MAX_WORDS: usize = 1 << 24;
/// Bounds the time, in blocks, edges and instructions visited.
const MAX_STEPS: usize = 25_000_000;
/// So many words of a set take as long as a step.
const WORDS_PER_STEP: usize = 8;

/// The steps that are left.
struct Budget(usize);

impl Budget {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.0 = self.0.checked_sub(steps)?;
        Some(())
    }
}

/// A conditional jump, call or exit, or a jump through a table.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
pub struct Branch {
    #[serde(skip)]
    pub statement: StatementId,
    /// In the input.
    pub line: u32,
    pub divergent: bool,
}

/// Without a graph, or past the limits, every branch counts as divergent.
pub fn branches(code: &Code, cfg: Option<&Cfg>, shortfalls: &mut Vec<Shortfall>) -> Vec<Branch> {
    let function = code.function;
    let is_uniform = cfg.and_then(|cfg| Analysis::new(code, cfg)?.run());
    shortfalls.extend((cfg.is_some() && is_uniform.is_none()).then_some(Shortfall::Divergence));
    let branch = |(id, inst): (InstId, &Inst)| {
        let statement = match inst.control {
            Control::Branch(_) | Control::Switch | Control::Indirect => inst.statement?,
            Control::Skip => function.insts[id.plus(1)].statement?,
            _ => return None,
        };
        let divergent = is_uniform.as_ref().is_none_or(|is_uniform| !is_uniform[id]);
        Some(Branch { statement, line: function.statements[statement].line, divergent })
    };
    let mut found: Vec<Branch> = function.insts.iter_enumerated().filter_map(branch).collect();
    // A jump through a table may be under a guard too.
    found.dedup_by(|later, first| {
        let is_same = later.statement == first.statement;
        first.divergent |= is_same && later.divergent;
        is_same
    });
    found
}

struct Analysis<'a> {
    code: &'a Code<'a>,
    cfg: &'a Cfg,
    /// Symbols that stand for something of each thread's own.
    private: FxHashSet<&'a [u8]>,
    /// Each lane's bit in the sets. A lane that no block reads before writing it needs none.
    bit_of: Vec<Option<u32>>,
    /// The length of a set.
    words: usize,
    /// For each block in turn, the set of lanes that may differ as it starts.
    at_start: Vec<u64>,
    /// Whether each lane may differ, within the block at hand.
    differs: Vec<bool>,
}

impl<'a> Analysis<'a> {
    fn new(code: &'a Code<'a>, cfg: &'a Cfg) -> Option<Self> {
        let (function, lanes) = (code.function, code.function.lane_count());
        let (mut bit_of, mut written_in, mut bits) = (vec![None; lanes], vec![None; lanes], 0);
        for (id, block) in cfg.blocks.iter_enumerated() {
            for operands in
                block.insts.of(&function.insts).iter().map(|inst| function.operands_of(inst))
            {
                for lane in operands.iter().filter(|o| o.reads > 0).map(|o| o.lane as usize) {
                    if written_in[lane] != Some(id) && bit_of[lane].is_none() {
                        (bit_of[lane], bits) = (Some(bits), bits + 1);
                    }
                }
                for operand in operands.iter().filter(|operand| operand.writes > 0) {
                    written_in[operand.lane as usize] = Some(id);
                }
            }
        }
        let words = (bits as usize).div_ceil(64);
        let size = words.checked_mul(cfg.blocks.len()).filter(|&size| size <= MAX_WORDS)?;
        let (private, differs) = (private_symbols(code), vec![false; lanes]);
        Some(Analysis { code, cfg, private, bit_of, words, at_start: vec![0; size], differs })
    }

    /// For each instruction, whether its block ends in a choice that all threads make alike.
    fn run(mut self) -> Option<TiVec<InstId, bool>> {
        let (cfg, budget) = (self.cfg, &mut Budget(MAX_STEPS));
        let (cycles, post_dominators) = (CycleInfo::new(cfg, budget)?, graph::post_dominators(cfg));
        let in_cycles = self.written_in_cycles(&cycles);
        // In an irreducible cycle with a join, nothing says when the threads are together, so every
        // result may differ.
        let mut is_adrift: TiVec<CycleId, bool> = filled(false, cycles.cycles.len());
        let irreducible =
            |block: BlockId| cycles.cycles[cycles.innermost[block]?].irreducible_around;
        let mut is_divergent: TiVec<BlockId, bool> = filled(false, cfg.blocks.len());
        let mut queue: BTreeSet<u32> = (0..cycles.order.len() as u32).collect();
        let mut sweep = 0..0;
        while let Some(&rank) = queue.range(sweep).next().or(queue.first()) {
            let block = cycles.order[rank as usize];
            queue.remove(&rank);
            // A whole nest of cycles is swept before any back edge is followed. To settle the inner
            // ones first would take a pass over them for each cycle around them.
            let nest = cycles.innermost[block].map(|it| &cycles.cycles[it].outermost_ranks);
            sweep = rank..nest.map_or(rank, |nest| nest.end);

            budget.spend(cfg.blocks[block].insts.len() + 1 + self.words / WORDS_PER_STEP)?;
            let (at_end, diverges) =
                self.transfer(block, irreducible(block).is_some_and(|cycle| is_adrift[cycle]));
            let successors = cfg.successors[block].iter().copied();
            let mut changed: Vec<BlockId> =
                successors.clone().filter(|&next| self.add(next, &at_end)).collect();
            if diverges && !std::mem::replace(&mut is_divergent[block], true) {
                // A jump through a table makes its choice in the dispatch block that follows it.
                let dispatches = successors.filter(|&next| cfg.blocks[next].insts.is_empty());
                for choice in dispatches.chain([block]) {
                    for join in joins(cfg, &cycles, (choice, post_dominators[choice]), budget)? {
                        let written = self.written_in(&join.past, &in_cycles, budget)?;
                        for at in join.blocks {
                            changed.extend(self.add(at, &written).then_some(at));
                            if let Some(cycle) = irreducible(at).filter(|&it| !is_adrift[it]) {
                                is_adrift[cycle] = true;
                                changed.extend(cycles.blocks(cycle));
                            }
                        }
                    }
                }
            }
            queue.extend(changed.into_iter().filter_map(|block| cycles.rank[block]));
        }
        let mut is_uniform: TiVec<InstId, bool> = filled(false, self.code.function.insts.len());
        for &block in cycles.order.iter().filter(|&&block| !is_divergent[block]) {
            cfg.blocks[block].insts.of_mut(&mut is_uniform).fill(true);
        }
        Some(is_uniform)
    }

    fn operands(&self, block: BlockId) -> impl Iterator<Item = &'a Operand> + use<'a> {
        let function = self.code.function;
        self.cfg.blocks[block]
            .insts
            .of(&function.insts)
            .iter()
            .flat_map(|inst| function.operands_of(inst))
    }

    /// The word of a set that has a lane, and its mask in that word.
    fn bit(&self, lane: u32) -> Option<(usize, u64)> {
        self.bit_of[lane as usize].map(|bit| (bit as usize / 64, 1 << (bit % 64)))
    }

    /// Adds `lanes` to the set at the start of `block`, and says whether any is new.
    fn add(&mut self, block: BlockId, lanes: &[u64]) -> bool {
        unite(&mut self.at_start[block.index() * self.words..][..self.words], lanes)
    }

    fn add_writes(&self, block: BlockId, lanes: &mut [u64]) {
        let written = self.operands(block).filter(|operand| operand.writes > 0);
        written.filter_map(|it| self.bit(it.lane)).for_each(|(word, mask)| lanes[word] |= mask);
    }

    /// For each cycle, the set of lanes that it writes.
    fn written_in_cycles(&self, cycles: &CycleInfo) -> TiVec<CycleId, Vec<u64>> {
        let mut sets: TiVec<CycleId, Vec<u64>> = filled(vec![0; self.words], cycles.cycles.len());
        for (block, &cycle) in cycles.innermost.iter_enumerated() {
            cycle.into_iter().for_each(|cycle| self.add_writes(block, &mut sets[cycle]));
        }
        for (id, cycle) in cycles.cycles.iter_enumerated() {
            if let Some(parent) = cycle.parent {
                let inner = sets[id].clone();
                unite(&mut sets[parent], &inner);
            }
        }
        sets
    }

    fn written_in(
        &self,
        nodes: &[Node],
        in_cycles: &TiVec<CycleId, Vec<u64>>,
        budget: &mut Budget,
    ) -> Option<Vec<u64>> {
        let mut lanes = vec![0; self.words];
        for &node in nodes {
            match node {
                Node::Block(block) => {
                    budget.spend(self.cfg.blocks[block].insts.len())?;
                    self.add_writes(block, &mut lanes);
                }
                Node::Cycle(cycle) => {
                    budget.spend(self.words / WORDS_PER_STEP)?;
                    unite(&mut lanes, &in_cycles[cycle]);
                }
            }
        }
        Some(lanes)
    }

    /// The lanes that may differ as the block ends, and whether its branch reads one.
    fn transfer(&mut self, block: BlockId, is_adrift: bool) -> (Vec<u64>, bool) {
        let (function, insts) = (self.code.function, self.cfg.blocks[block].insts);
        let mut lanes = self.at_start[block.index() * self.words..][..self.words].to_vec();
        for operand in self.operands(block) {
            let differs =
                self.bit(operand.lane).is_some_and(|(word, mask)| lanes[word] & mask != 0);
            self.differs[operand.lane as usize] = differs;
        }
        let mut last_differs = false;
        for instruction in insts.of(&self.code.instructions).iter().flatten() {
            last_differs = self.result_differs(instruction);
            let differs = last_differs || is_adrift;
            for operand in
                function.operands_of(instruction.inst).iter().filter(|operand| operand.writes > 0)
            {
                self.differs[operand.lane as usize] = differs;
                if let Some((word, mask)) = self.bit(operand.lane) {
                    lanes[word] = if differs { lanes[word] | mask } else { lanes[word] & !mask };
                }
            }
        }
        let diverges = match insts.of(&function.insts).last().map(|last| last.control) {
            Some(Control::Branch(_) | Control::Switch | Control::Indirect) => last_differs,
            Some(Control::Skip) => self.guard_differs(insts.end, &lanes),
            _ => false,
        };
        (lanes, diverges)
    }

    /// The guard of a `Skip` belongs to the instruction after its block, so its lane has a bit.
    fn guard_differs(&self, guarded: InstId, lanes: &[u64]) -> bool {
        let Some(Instruction { inst, statement, .. }) = &self.code.instructions[guarded] else {
            return true;
        };
        let operands = self.code.function.operands_of(inst).iter();
        let mut guards = operands
            .filter(|operand| operand.token.is_some_and(|token| token < statement.head))
            .peekable();
        guards.peek().is_none()
            || guards.any(|guard| {
                self.bit(guard.lane).is_none_or(|(word, mask)| lanes[word] & mask != 0)
            })
    }

    fn result_differs(&self, instruction: &Instruction) -> bool {
        let (Code { function, tables, .. }, statement) = (self.code, instruction.statement);
        let inputs = match (instruction.facts.dependence, instruction.fields().next_back()) {
            _ if instruction.inst.is_unknown() => return true,
            (Dependence::Divergent, _) => return true,
            (Dependence::LastOperand, Some((_, last))) => last,
            _ => statement.arguments(),
        };
        let counts = |token: TokenId| token < statement.head || inputs.contains(token);
        let mut reads =
            function.operands_of(instruction.inst).iter().filter(|operand| operand.reads > 0);
        let mut words = statement
            .tokens
            .zip(&function.tokens)
            .filter(|&(id, token)| counts(id) && token.is_word());
        reads.any(|read| {
            (read.writes > 0 || read.token.is_some_and(counts)) && self.differs[read.lane as usize]
        }) || words.any(|(_, word)| {
            tables.differs_by_thread(word.text) || self.private.contains(word.text)
        })
    }
}

/// Adds the set `lanes` to `known`, and says whether any is new.
fn unite(known: &mut [u64], lanes: &[u64]) -> bool {
    let is_new = known.iter().zip(lanes).any(|(known, lanes)| lanes & !known != 0);
    known.iter_mut().zip(lanes).for_each(|(known, lanes)| *known |= lanes);
    is_new
}

/// The parameters of a function that is no kernel, and what any function declares as private.
fn private_symbols<'a>(code: &Code<'a>) -> FxHashSet<&'a [u8]> {
    let (Code { function, tables, .. }, mut private) = (code, FxHashSet::default());
    let directives = || function.statements.iter().filter(|s| s.kind == StatementKind::Directive);
    let words = |statement: &Statement| {
        code.tokens(statement.tokens).iter().filter(|t| t.is_word()).map(|word| word.text)
    };
    let is_kernel = directives()
        .filter(|s| s.scope == 0)
        .flat_map(words)
        .any(|word| tables.kernel.matches(word));
    for statement in directives() {
        let is_private = match statement.scope {
            0 => !is_kernel,
            _ => words(statement).any(|word| tables.private.matches(word)),
        };
        if is_private {
            private.extend(words(statement));
        }
    }
    private
}
