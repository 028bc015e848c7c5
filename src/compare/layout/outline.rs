//! A function as a graph of runs, with what each does reduced to hashes that ignore order and names.

use crate::ids::Id;
use crate::ir::{BlockId, Cfg, Function, InstId, LabelId, Statement, TokenKind};
use crate::naming::Symbols;
use crate::reorder::{Run, RunId};
use rustc_hash::FxHashMap;
use typed_index_collections::{TiSlice, TiVec};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The cases of a larger switch are matched by their content alone.
const MAX_CASES: usize = 512;

pub type Outline = TiVec<RunId, Node>;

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
}

pub fn outline(
    function: &Function,
    cfg: &Cfg,
    runs: &TiSlice<RunId, Run>,
    symbols: &Symbols,
) -> Outline {
    let starts: FxHashMap<InstId, RunId> =
        runs.iter_enumerated().map(|(id, run)| (run.insts.start, id)).collect();
    let ends: FxHashMap<InstId, BlockId> = cfg
        .blocks
        .iter_enumerated()
        .filter_map(|(id, block)| Some((block.insts.last()?, id)))
        .collect();
    let run_at = |label: LabelId| starts.get(&function.labels[label].inst?).copied();
    let features = |statement: &Statement| {
        let mnemonic = xxh3_64(function.head(statement));
        let constants = function.arguments(statement).iter().filter_map(|token| match token.kind {
            TokenKind::Number | TokenKind::Punct(_) => Some(token.text),
            TokenKind::Word => Some(symbols.canonical(token.text)),
            _ => None,
        });
        [mnemonic, constants.fold(!mnemonic, |hash, text| xxh3_64_with_seed(text, hash))]
    };
    let node = |(id, run): (RunId, &Run)| {
        let edges = [run.branch, run.jump].map(|edge| edge.map(|(statement, _)| statement));
        let body = run.insts.of(&function.insts).iter().filter_map(|inst| inst.statement);
        let body = body.filter(|&statement| !edges.contains(&Some(statement)));
        let mut features: Vec<u64> =
            body.flat_map(|id| features(&function.statements[id])).collect();
        features.extend(run.branch.map(|_| 0));
        features.sort_unstable();
        let last = run.insts.last().and_then(|last| ends.get(&last));
        let dispatches = last.into_iter().flat_map(|&block| &cfg.successors[block]);
        let dispatches = dispatches.filter(|&&block| {
            cfg.blocks[block].insts.is_empty() && cfg.successors[block].len() <= MAX_CASES
        });
        let cases = dispatches.flat_map(|&block| &cfg.successors[block]);
        Node {
            features,
            branch: run
                .branch
                .map(|(branch, _)| function.head(&function.statements[branch]).into()),
            taken: run.branch.and_then(|(_, label)| run_at(label)),
            next: run
                .jump
                .and_then(|(_, label)| run_at(label))
                .or(run.falls_through.then(|| id.plus(1))),
            has_jump: run.jump.is_some(),
            cases: cases
                .filter_map(|&case| starts.get(&cfg.blocks[case].insts.start).copied())
                .collect(),
        }
    };
    runs.iter_enumerated().map(node).collect()
}
