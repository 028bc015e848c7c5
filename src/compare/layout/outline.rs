//! A function as a graph of runs, with what each does reduced to hashes that ignore order and names.

use crate::ids::Id;
use crate::ir::{BlockId, Cfg, Function, InstId, LabelId, Statement, TokenKind};
use crate::pipeline::Module;
use crate::reorder::{Effects, Run, RunId, Runs, effects};
use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The cases of a larger switch are matched by their content alone.
const MAX_CASES: usize = 512;

pub struct Outline {
    pub nodes: TiVec<RunId, Node>,
    pub can_move_runs: bool,
}

/// One instruction of a run.
pub struct Item {
    /// Hashes of its text: without its registers, and with them. A virtual register, whose name means
    /// nothing, stands there for the instructions that lead to it.
    pub blanked: u64,
    pub spelled: u64,
    pub effects: Effects,
}

pub struct Node {
    /// Sorted. Each instruction has one for its mnemonic, and one for that with its constants.
    pub features: Vec<u64>,
    /// The mnemonic of its branch.
    pub branch: Option<Box<[u8]>>,
    /// Where that leads, and where control goes otherwise. `None` also for a place outside the runs.
    pub taken: Option<RunId>,
    pub next: Option<RunId>,
    pub has_jump: bool,
    /// Where its jump table leads, in order.
    pub cases: Vec<RunId>,
    pub items: Vec<Item>,
}

pub fn outline(function: &Function, cfg: &Cfg, runs: &Runs, module: &Module) -> Outline {
    let (can_move_runs, runs) = (runs.can_move, &runs.all);
    let (symbols, effects) =
        (&module.survey.symbols, effects(function, cfg, &module.survey.callees));
    let starts: FxHashMap<InstId, RunId> =
        runs.iter_enumerated().map(|(id, run)| (run.insts.start, id)).collect();
    let ends: FxHashMap<InstId, BlockId> = cfg
        .blocks
        .iter_enumerated()
        .filter_map(|(id, block)| Some((block.insts.last()?, id)))
        .collect();
    let run_at = |label: LabelId| starts.get(&function.labels[label].inst?).copied();
    let features_of = |statement: &Statement| {
        let mnemonic = xxh3_64(function.head(statement));
        let constants = function.arguments(statement).iter().filter_map(|token| match token.kind {
            TokenKind::Number | TokenKind::Punct(_) => Some(token.text),
            TokenKind::Word => Some(symbols.canonical(token.text)),
            _ => None,
        });
        [mnemonic, constants.fold(!mnemonic, |hash, text| xxh3_64_with_seed(text, hash))]
    };
    let mut origins: FxHashMap<u32, u64> = FxHashMap::default();
    for inst in &function.insts {
        let Some(statement) = function.statement_of(inst) else { continue };
        let virtuals =
            || function.operands_of(inst).iter().filter(|operand| operand.register.is_none());
        let sources = virtuals()
            .filter(|operand| operand.reads > 0)
            .filter_map(|operand| origins.get(&operand.lane));
        let origin = sources.fold(features_of(statement)[1], |hash, source| {
            xxh3_64_with_seed(&source.to_le_bytes(), hash)
        });
        virtuals().for_each(|operand| _ = origins.entry(operand.lane).or_insert(origin));
    }
    let node = |(id, run): (RunId, &Run)| {
        let edges = [run.branch, run.jump].map(|edge| edge.map(|(statement, _)| statement));
        let body = run.insts.of(&function.insts).iter().filter_map(|inst| inst.statement);
        let body = body.filter(|&statement| !edges.contains(&Some(statement)));
        let mut features: Vec<u64> =
            body.flat_map(|id| features_of(&function.statements[id])).collect();
        features.extend(run.branch.map(|_| 0));
        features.sort_unstable();
        let last = run.insts.last().and_then(|last| ends.get(&last));
        let dispatches = last.into_iter().flat_map(|&block| &cfg.successors[block]);
        let dispatches = dispatches.filter(|&&block| {
            cfg.blocks[block].insts.is_empty() && cfg.successors[block].len() <= MAX_CASES
        });
        let cases = dispatches.flat_map(|&block| &cfg.successors[block]);
        let item = |statement: &Statement| {
            let [_, blanked] = features_of(statement);
            let id = statement.inst?;
            let names = function
                .operands_of(&function.insts[id])
                .iter()
                .map(|operand| origins.get(&operand.lane).copied().unwrap_or(operand.lane.into()));
            let spelled =
                names.fold(blanked, |hash, name| xxh3_64_with_seed(&name.to_le_bytes(), hash));
            Some(Item { blanked, spelled, effects: effects[id].clone() })
        };
        Node {
            items: run
                .statements
                .of(&function.statements)
                .iter()
                .filter(|one| one.inst.is_some())
                .filter_map(item)
                .collect(),
            features,
            branch: run
                .branch
                .map(|(branch, _)| function.head(&function.statements[branch]).into()),
            taken: run.branch.and_then(|(_, label)| run_at(label)),
            next: run
                .jump
                .and_then(|(_, label)| run_at(label))
                .or(Some(id.plus(1)).filter(|&next| run.falls_through && next < runs.next_key())),
            has_jump: run.jump.is_some(),
            cases: cases
                .filter_map(|&case| starts.get(&cfg.blocks[case].insts.start).copied())
                .collect(),
        }
    };
    Outline { nodes: runs.iter_enumerated().map(node).collect(), can_move_runs }
}
