//! A function as a graph of runs, with what each does reduced to hashes that ignore order and names.

use crate::ids::IdRange;
use crate::ir::{Cfg, Function, Statement, StatementId, StatementKind, TokenId, TokenKind};
use crate::pipeline::Module;
use crate::reorder::{Effects, Run, RunId, Runs, effects, slots};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub struct Outline {
    pub nodes: TiVec<RunId, Node>,
    pub can_move_runs: bool,
    /// The offset of each stack slot that can move, and a hash of its address.
    pub slots: Vec<(i64, u64)>,
    /// Those hashes, access by access.
    pub slot_uses: Vec<u64>,
    /// The hashes of all other addresses.
    pub fixed_addresses: FxHashSet<u64>,
    /// The hashes of its hints, which are no part of its runs.
    pub hints: Vec<u64>,
}

/// One unit of a run, which is mostly one instruction.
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
    /// This and the rest are as in its [`Run`].
    pub taken: Option<RunId>,
    pub next: Option<RunId>,
    pub has_jump: bool,
    pub is_ordered: bool,
    pub stays_last: bool,
    pub cases: Vec<RunId>,
    pub items: Vec<Item>,
}

impl Outline {
    /// The offsets of its slots, but for those whose address `other` has for something that stays.
    pub fn slots_against(&self, other: &Outline) -> Vec<i64> {
        let free =
            self.slots.iter().filter(|(_, address)| !other.fixed_addresses.contains(address));
        free.map(|&(offset, _)| offset).collect()
    }
}

pub fn outline(
    function: &Function,
    cfg: &Cfg,
    runs: &Runs,
    hints: Vec<u64>,
    module: &Module,
) -> Outline {
    let (can_move_runs, runs) = (runs.can_move, &runs.all);
    let (symbols, effects) =
        (&module.survey.symbols, effects(function, cfg, &module.survey.callees));
    let slots = slots(function, cfg, &effects);
    let slot_of: FxHashMap<StatementId, IdRange<TokenId>> =
        slots.iter().flat_map(|slot| slot.uses.iter().copied()).collect();
    let features_of = |statement: &Statement| {
        let mnemonic = xxh3_64(function.head(statement));
        let slot = statement.inst.and_then(|id| slot_of.get(&function.insts[id].statement?));
        let constants = statement.arguments().zip(&function.tokens).filter_map(|(at, token)| {
            match token.kind {
                _ if slot.is_some_and(|address| address.contains(at)) => None,
                TokenKind::Number | TokenKind::Punct(_) => Some(token.text),
                TokenKind::Word => Some(symbols.canonical(token.text)),
                _ => None,
            }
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
    let node = |run: &Run| {
        let edges = [run.branch, run.jump].map(|edge| edge.map(|(statement, _)| statement));
        let body = run.insts.of(&function.insts).iter().filter_map(|inst| inst.statement);
        let body = body.filter(|&statement| !edges.contains(&Some(statement)));
        let mut features: Vec<u64> =
            body.flat_map(|id| features_of(&function.statements[id])).collect();
        features.extend(run.branch.map(|_| 0));
        features.sort_unstable();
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
        let unit = |unit: &IdRange<StatementId>| {
            let statements = unit.of(&function.statements);
            let mut whole = statements.iter().filter_map(item).reduce(|mut whole, next| {
                whole.blanked = xxh3_64_with_seed(&next.blanked.to_le_bytes(), whole.blanked);
                whole.spelled = xxh3_64_with_seed(&next.spelled.to_le_bytes(), whole.spelled);
                whole.effects.append(&next.effects);
                whole
            })?;
            let stays = |one: &Statement| {
                one.has_effect()
                    && one.inst.is_none()
                    && function.dialect.syntax.blocks
                    && one.kind != StatementKind::Brace
            };
            whole.effects.is_barrier |= statements.iter().any(stays);
            Some(whole)
        };
        Node {
            items: run.units.iter().filter_map(unit).collect(),
            features,
            branch: run
                .branch
                .map(|(branch, _)| function.head(&function.statements[branch]).into()),
            taken: run.taken,
            next: run.next,
            has_jump: run.jump.is_some(),
            is_ordered: run.is_ordered,
            stays_last: run.stays_last,
            cases: run.cases.clone(),
        }
    };
    let hash = |address: IdRange<TokenId>| {
        address
            .of(&function.tokens)
            .iter()
            .fold(0, |hash, token| xxh3_64_with_seed(token.text, hash))
    };
    let (mut slot_uses, mut fixed_addresses) = (Vec::new(), FxHashSet::default());
    for (id, inst) in function.insts.iter().filter_map(|inst| Some((inst.statement?, inst))) {
        let addresses = inst.form.fields.iter().filter(|field| field.is_memory());
        match slot_of.get(&id) {
            Some(&address) => slot_uses.push(hash(address)),
            None => fixed_addresses
                .extend(addresses.map(|field| hash(field.tokens_in(&function.statements[id])))),
        }
    }
    Outline {
        nodes: runs.iter().map(node).collect(),
        can_move_runs,
        slots: slots.iter().map(|slot| (slot.offset, hash(slot.uses[0].1))).collect(),
        slot_uses,
        fixed_addresses,
        hints,
    }
}
