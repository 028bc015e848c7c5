//! Random functions over variables, with any control flow, and random legal allocations of them.

use fastrand::Rng;
use proptest::collection::vec;
use proptest::prelude::*;

/// No more than any target has callee-saved registers, so that allocation cannot fail.
pub const VARIABLES: usize = 6;

pub type Variable = usize;
/// One bit for each variable.
type Variables = u8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    /// Writes the target, from nothing.
    Constant(u8),
    Load(u8),
    /// Writes the target, from the source.
    Copy,
    Scale(u8),
    /// Reads both, and writes the target.
    Add,
    Subtract,
    /// Writes the target only if the source is not zero.
    CopyIfSet,
    /// Reads the source.
    Store(u8),
    /// Passes the source, and puts the result in the target.
    Call,
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub operation: Operation,
    pub target: Variable,
    pub source: Variable,
}

#[derive(Clone, Copy, Debug)]
pub enum Exit {
    /// To a block if the variable is not zero, and else to the next.
    Branch(Variable, usize),
    Jump(usize),
    Return(Variable),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub body: Vec<Instruction>,
    pub exit: Exit,
}

/// Every block is reachable, and the first defines every variable.
#[derive(Clone, Debug)]
pub struct Function {
    pub blocks: Vec<Block>,
}

impl Instruction {
    fn reads_source(&self) -> bool {
        !matches!(self.operation, Operation::Constant(_) | Operation::Load(_))
    }

    fn reads(&self) -> Variables {
        use Operation::{Add, CopyIfSet, Subtract};
        let reads_target = matches!(self.operation, Add | Subtract | CopyIfSet);
        u8::from(self.reads_source()) << self.source | u8::from(reads_target) << self.target
    }

    fn writes(&self) -> Variables {
        u8::from(!matches!(self.operation, Operation::Store(_))) << self.target
    }
}

/// Branches go anywhere, so loops with several entries are common.
pub fn function() -> impl Strategy<Value = Function> {
    let operation = prop_oneof![
        (0..3u8).prop_map(Operation::Constant),
        (0..3u8).prop_map(Operation::Load),
        Just(Operation::Copy),
        (3..5u8).prop_map(Operation::Scale),
        Just(Operation::Add),
        Just(Operation::Subtract),
        Just(Operation::CopyIfSet),
        (0..3u8).prop_map(Operation::Store),
        Just(Operation::Call),
    ];
    let instruction = (operation, 0..VARIABLES, 0..VARIABLES)
        .prop_map(|(operation, target, source)| Instruction { operation, target, source });
    let exit = prop_oneof![
        6 => (0..VARIABLES, 0..64usize).prop_map(|(tested, to)| Exit::Branch(tested, to)),
        1 => (0..64usize).prop_map(Exit::Jump),
        1 => (0..VARIABLES).prop_map(Exit::Return),
    ];
    let block = (vec(instruction, 1..5), exit).prop_map(|(body, exit)| Block { body, exit });
    vec(block, 1..10).prop_map(Function::new)
}

impl Function {
    fn new(mut blocks: Vec<Block>) -> Self {
        let load = |target| Instruction { operation: Operation::Load(0), target, source: 0 };
        blocks.insert(
            0,
            Block { body: (0..VARIABLES).map(load).collect(), exit: Exit::Branch(0, 0) },
        );
        let last = blocks.len() - 1;
        for block in &mut blocks {
            if let Exit::Branch(_, to) | Exit::Jump(to) = &mut block.exit {
                *to = 1 + *to % last;
            }
        }
        if let Exit::Branch(variable, _) = blocks[last].exit {
            blocks[last].exit = Exit::Return(variable);
        }
        // A block that nothing before it leads to is fallen into.
        for index in 1..=last {
            let leads_here = |from| successors(&blocks, from).contains(&index);
            if !(0..index).any(leads_here) {
                let exit = &mut blocks[index - 1].exit;
                *exit = match *exit {
                    Exit::Jump(to) | Exit::Branch(_, to) => Exit::Branch(0, to),
                    Exit::Return(variable) => Exit::Branch(variable, last),
                };
            }
        }
        Function { blocks }
    }

    /// The function with one read taken from another variable, or one jump to another block.
    pub fn rewired(&self, rng: &mut Rng) -> Function {
        let mut blocks = self.blocks.clone();
        let count = blocks.len();
        let block = &mut blocks[rng.usize(..count)];
        let shift = rng.usize(1..VARIABLES);
        let other = |variable: &mut Variable| *variable = (*variable + shift) % VARIABLES;
        let at = rng.usize(..=block.body.len());
        match (block.body.get_mut(at).filter(|it| it.reads_source()), &mut block.exit) {
            (Some(instruction), _) => other(&mut instruction.source),
            (None, Exit::Branch(variable, _)) if rng.bool() => other(variable),
            (None, Exit::Return(variable)) => other(variable),
            (None, Exit::Branch(_, to) | Exit::Jump(to)) => {
                *to = (*to + rng.usize(1..count)) % count
            }
        }
        Function { blocks }
    }

    /// The function with a few instructions moved, repeated or left out, and perhaps rewired.
    pub fn edited(&self, rng: &mut Rng) -> Function {
        let mut blocks = if rng.bool() { self.rewired(rng).blocks } else { self.blocks.clone() };
        for _ in 0..rng.usize(1..4) {
            let [from, to] = [(); 2].map(|()| rng.usize(1..blocks.len()));
            let Some(at) = rng.choice(0..blocks[from].body.len()) else { continue };
            let taken =
                if rng.bool() { blocks[from].body.remove(at) } else { blocks[from].body[at] };
            let place = rng.usize(..=blocks[to].body.len());
            if rng.usize(..4) > 0 {
                blocks[to].body.insert(place, taken);
            }
        }
        Function { blocks }
    }

    /// A register number for each variable. Those below `saved` survive calls, and `spare` more
    /// do not. Variables that are never live together may share one.
    pub fn allocate(&self, saved: usize, spare: usize, rng: &mut Rng) -> [usize; VARIABLES] {
        let (conflicts, across_calls) = self.conflicts();
        let mut registers = [usize::MAX; VARIABLES];
        for variable in 0..VARIABLES {
            let clashes = |other: usize| conflicts[variable] >> other & 1 == 1;
            let is_free =
                |r: &usize| !(0..variable).any(|other| clashes(other) && registers[other] == *r);
            let limit = if across_calls >> variable & 1 == 1 { saved } else { saved + spare };
            let free: Vec<_> = (0..limit).filter(is_free).collect();
            let shared: Vec<_> = free.iter().copied().filter(|r| registers.contains(r)).collect();
            let choices = if shared.is_empty() || rng.bool() { free } else { shared };
            registers[variable] = rng.choice(choices).unwrap();
        }
        registers
    }

    /// The function with a store after each write that nothing reads. Such a write would keep its
    /// register.
    pub fn without_dead_writes(&self) -> Function {
        let mut blocks = self.blocks.clone();
        for (block, live_after) in blocks.iter_mut().zip(self.live_after()) {
            let with_store = |(instruction, live): (&Instruction, Variables)| {
                let store = Instruction {
                    operation: Operation::Store(0),
                    source: instruction.target,
                    ..*instruction
                };
                // In a loop, a conditional write may be read by nothing but itself.
                let is_dead = instruction.writes() & !live != 0
                    || instruction.operation == Operation::CopyIfSet;
                [Some(*instruction), is_dead.then_some(store)]
            };
            block.body = block.body.iter().zip(live_after).flat_map(with_store).flatten().collect();
        }
        Function { blocks }
    }

    /// By block and instruction.
    fn live_after(&self) -> Vec<Vec<Variables>> {
        let mut live_in = vec![0; self.blocks.len()];
        let mut after: Vec<_> = self.blocks.iter().map(|block| vec![0; block.body.len()]).collect();
        // Each round carries liveness over at least one more edge.
        for _ in 0..=self.blocks.len() {
            for (index, block) in self.blocks.iter().enumerate().rev() {
                let mut live: Variables = match block.exit {
                    Exit::Branch(variable, _) | Exit::Return(variable) => 1 << variable,
                    Exit::Jump(_) => 0,
                };
                live =
                    successors(&self.blocks, index).iter().fold(live, |all, to| all | live_in[*to]);
                for (at, instruction) in block.body.iter().enumerate().rev() {
                    after[index][at] = live;
                    live = live & !instruction.writes() | instruction.reads();
                }
                live_in[index] = live;
            }
        }
        after
    }

    /// For each variable, those that cannot share its register; and those live across a call.
    fn conflicts(&self) -> ([Variables; VARIABLES], Variables) {
        let (mut conflicts, mut across_calls) = ([0; VARIABLES], 0);
        for (block, live_after) in self.blocks.iter().zip(self.live_after()) {
            for (instruction, live) in block.body.iter().zip(live_after) {
                if instruction.writes() != 0 {
                    conflicts[instruction.target] |= live;
                    for other in (0..VARIABLES).filter(|other| live >> other & 1 == 1) {
                        conflicts[other] |= instruction.writes();
                    }
                }
                if instruction.operation == Operation::Call {
                    across_calls |= live & !instruction.writes();
                }
            }
        }
        (conflicts, across_calls)
    }
}

fn successors(blocks: &[Block], from: usize) -> Vec<usize> {
    match blocks[from].exit {
        Exit::Branch(_, to) => vec![to, from + 1],
        Exit::Jump(to) => vec![to],
        Exit::Return(_) => vec![],
    }
}
