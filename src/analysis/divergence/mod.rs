//! Which branches may go different ways for the threads of a warp.
//!
//! The set of registers that may differ between threads flows forwards. When a branch turns out
//! to read one, `control` says where its threads meet again with different pasts, and the
//! registers written in those pasts join the set there. Any doubt counts as divergence.

mod control;
mod shape;

use super::function::{Function, Instruction};
use crate::effects::{Access, Control};
use crate::flow::Graph;
use crate::rules::schema::analysis::Dependence;
use crate::syntax::{Kind, NONE, TokenKind};
use control::{Parting, WORK_PER_BLOCK};
use rustc_hash::FxHashSet;
use serde::Serialize;
use shape::Shape;
use std::collections::BTreeSet;

/// Bounds the memory for the sets, in words, and the time, in steps.
const MAX_WORDS: usize = 1 << 24;
const MAX_WORK: usize = 200_000_000;

/// A conditional jump, call or exit, or a jump through a table.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
pub struct Branch {
    #[serde(skip)]
    pub statement: u32,
    /// In the input.
    pub line: u32,
    pub divergent: bool,
}

pub fn branches(function: &Function) -> Vec<Branch> {
    let uniform = function.graph.and_then(|graph| Spread::new(function, graph)?.uniform_steps());
    let branch = |(index, step): (usize, &crate::effects::Step)| {
        let spelled = match step.control {
            Control::Branch(_) | Control::Switch | Control::Indirect => step,
            Control::Skip => &function.code.steps[index + 1],
            _ => return None,
        };
        Some(Branch {
            statement: spelled.statement,
            line: function.body.statements[spelled.statement as usize].line,
            divergent: !uniform.as_ref().is_some_and(|uniform| uniform[index]),
        })
    };
    let mut found: Vec<Branch> =
        function.code.steps.iter().enumerate().filter_map(branch).collect();
    // A jump through a table may be under a guard too.
    found.dedup_by(|later, first| {
        let is_same = later.statement == first.statement;
        first.divergent |= is_same && later.divergent;
        is_same
    });
    found
}

struct Spread<'a> {
    function: &'a Function<'a>,
    graph: &'a Graph,
    /// Symbols that stand for something of each thread's own.
    private: FxHashSet<&'a [u8]>,
    /// For each lane its bit, or `NONE` if no block reads it before writing it.
    bit_of: Vec<u32>,
    words: usize,
    /// For each block, the lanes that may differ as it starts.
    at_start: Vec<u64>,
    /// The same for every lane, within the block at hand.
    differs: Vec<bool>,
}

impl<'a> Spread<'a> {
    fn new(function: &'a Function<'a>, graph: &'a Graph) -> Option<Self> {
        let lanes =
            function.dialect.registers.lane_count() as usize + function.body.variables.len();
        let (mut bit_of, mut written_in, mut bits) = (vec![NONE; lanes], vec![NONE; lanes], 0);
        for block in 0..graph.blocks.len() {
            for step in &function.code.steps[graph.blocks[block].range()] {
                let accesses = &function.code.accesses[step.accesses.range()];
                for lane in accesses.iter().filter(|a| a.reads > 0).map(|a| a.lane as usize) {
                    if written_in[lane] != block as u32 && bit_of[lane] == NONE {
                        (bit_of[lane], bits) = (bits, bits + 1);
                    }
                }
                for access in accesses.iter().filter(|access| access.writes > 0) {
                    written_in[access.lane as usize] = block as u32;
                }
            }
        }
        let words = (bits as usize).div_ceil(64);
        let size = words.checked_mul(graph.blocks.len()).filter(|&size| size <= MAX_WORDS)?;
        let (private, differs) = (private_symbols(function), vec![false; lanes]);
        Some(Spread { function, graph, private, bit_of, words, at_start: vec![0; size], differs })
    }

    /// For each step, whether it ends a block with a choice that all threads make alike.
    fn uniform_steps(mut self) -> Option<Vec<bool>> {
        let (graph, mut budget) = (self.graph, MAX_WORK);
        let shape = Shape::new(graph, MAX_WORK / WORK_PER_BLOCK)?;
        let mut is_unruly = vec![false; graph.blocks.len()];
        let mut is_divergent = vec![false; graph.blocks.len()];
        let mut queue: BTreeSet<u32> = (0..shape.order.len() as u32).collect();
        while let Some(rank) = queue.pop_first() {
            let block = shape.order[rank as usize] as usize;
            budget = budget
                .checked_sub(WORK_PER_BLOCK * graph.blocks[block].range().len() + self.words)?;
            let (at_end, diverges) = self.through(block, is_unruly[block]);
            let mut changed = Vec::new();
            for &next in graph.successors.get(block) {
                changed.extend(self.add(next, &at_end).then_some(next));
            }
            if diverges && !std::mem::replace(&mut is_divergent[block], true) {
                // A jump through a table makes its choice in the empty block that follows it.
                let hubs = graph.successors.get(block).iter().copied();
                let hubs = hubs.filter(|&next| graph.blocks[next as usize].range().is_empty());
                for choice in hubs.chain([block as u32]) {
                    let Parting { meetings, unruly, .. } =
                        Parting::new(graph, &shape, choice, &mut budget)?;
                    changed.extend(
                        unruly
                            .into_iter()
                            .filter(|&at| !std::mem::replace(&mut is_unruly[at as usize], true)),
                    );
                    for meeting in meetings {
                        let written = self.written_in(&meeting.past, &mut budget)?;
                        changed.extend(
                            meeting.places.into_iter().filter(|&at| self.add(at, &written)),
                        );
                    }
                }
            }
            queue.extend(changed.into_iter().map(|block| shape.rank[block as usize]));
        }
        let mut uniform = vec![false; self.function.code.steps.len()];
        for &block in shape.order.iter().filter(|&&block| !is_divergent[block as usize]) {
            uniform[graph.blocks[block as usize].range()].fill(true);
        }
        Some(uniform)
    }

    fn accesses(&self, block: usize) -> impl Iterator<Item = &'a Access> + use<'a> {
        let code = self.function.code;
        let steps = code.steps[self.graph.blocks[block].range()].iter();
        steps.flat_map(|step| &code.accesses[step.accesses.range()])
    }

    /// The word and the mask of a lane that has a bit.
    fn bit(&self, lane: u32) -> Option<(usize, u64)> {
        let bit = self.bit_of[lane as usize];
        (bit != NONE).then(|| (bit as usize / 64, 1 << (bit % 64)))
    }

    /// Says whether any of `lanes` is new.
    fn add(&mut self, block: u32, lanes: &[u64]) -> bool {
        let known = &mut self.at_start[block as usize * self.words..][..self.words];
        let is_new = known.iter().zip(lanes).any(|(known, lanes)| lanes & !known != 0);
        known.iter_mut().zip(lanes).for_each(|(known, lanes)| *known |= lanes);
        is_new
    }

    fn written_in(&self, blocks: &[u32], budget: &mut usize) -> Option<Vec<u64>> {
        let mut lanes = vec![0; self.words];
        for access in blocks.iter().flat_map(|&block| self.accesses(block as usize)) {
            *budget = budget.checked_sub(1)?;
            if let Some((word, mask)) = self.bit(access.lane).filter(|_| access.writes > 0) {
                lanes[word] |= mask;
            }
        }
        Some(lanes)
    }

    /// The lanes that may differ as the block ends, and whether its last step reads one.
    fn through(&mut self, block: usize, is_unruly: bool) -> (Vec<u64>, bool) {
        let (function, steps) = (self.function, self.graph.blocks[block].range());
        let mut lanes = self.at_start[block * self.words..][..self.words].to_vec();
        for access in self.accesses(block) {
            let differs = self.bit(access.lane).is_some_and(|(word, mask)| lanes[word] & mask != 0);
            self.differs[access.lane as usize] = differs;
        }
        let mut diverges = false;
        for instruction in function.instructions[steps.clone()].iter().flatten() {
            diverges = self.result_differs(instruction);
            let differs = diverges || is_unruly;
            let accesses = function.code.accesses[instruction.step.accesses.range()].iter();
            for access in accesses.filter(|access| access.writes > 0) {
                self.differs[access.lane as usize] = differs;
                if let Some((word, mask)) = self.bit(access.lane) {
                    lanes[word] = if differs { lanes[word] | mask } else { lanes[word] & !mask };
                }
            }
        }
        match function.code.steps[steps.clone()].last().map(|step| step.control) {
            Some(Control::Branch(_) | Control::Switch | Control::Indirect) => {}
            Some(Control::Skip) => diverges = self.guard_differs(steps.end, &lanes),
            _ => diverges = false,
        }
        (lanes, diverges)
    }

    /// The guard belongs to the step after the block, so its lane has a bit.
    fn guard_differs(&self, guarded: usize, lanes: &[u64]) -> bool {
        let Some(instruction) = &self.function.instructions[guarded] else { return true };
        let accesses = self.function.code.accesses[instruction.step.accesses.range()].iter();
        let mut guards =
            accesses.filter(|access| access.token < instruction.statement.head).peekable();
        guards.peek().is_none()
            || guards.any(|guard| {
                self.bit(guard.lane).is_none_or(|(word, mask)| lanes[word] & mask != 0)
            })
    }

    fn result_differs(&self, instruction: &Instruction) -> bool {
        let Function { body, code, tables, .. } = *self.function;
        let statement = instruction.statement;
        let counted = match (instruction.opcode.dependence, instruction.operands.last()) {
            _ if instruction.reading.is_none() => return true,
            (Dependence::Divergent, _) => return true,
            (Dependence::LastOperand, Some(last)) => last.tokens.range(),
            _ => statement.operands(),
        };
        let counts = |token: usize| token < statement.head as usize || counted.contains(&token);
        let mut reads =
            code.accesses[instruction.step.accesses.range()].iter().filter(|a| a.reads > 0);
        let mut words = statement
            .tokens
            .range()
            .filter(|&at| counts(at) && body.tokens[at].kind == TokenKind::Word);
        reads.any(|read| {
            (read.writes > 0 || counts(read.token as usize)) && self.differs[read.lane as usize]
        }) || words.any(|at| {
            let word = body.spelling(&body.tokens[at]);
            tables.differs_by_thread(word) || self.private.contains(word)
        })
    }
}

/// The parameters of a function that is no kernel, and what any function declares as private.
fn private_symbols<'a>(function: &Function<'a>) -> FxHashSet<&'a [u8]> {
    let Function { body, tables, .. } = *function;
    let mut private = FxHashSet::default();
    let directives = || body.statements.iter().filter(|s| s.kind == Kind::Directive);
    let words = |statement: &crate::syntax::Statement| {
        let tokens = body.tokens[statement.tokens.range()].iter();
        tokens.filter(|token| token.kind == TokenKind::Word).map(|token| body.spelling(token))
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
