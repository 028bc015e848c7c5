//! The public view of a function in the IR.

use super::{Block, Function, Instruction, distinct, string};
use crate::ids::Id;
use crate::ir::{self, Cfg, Inst, InstId, Operand, Statement};
use crate::rules::instructions::Role;
use rustc_hash::FxHashMap;

pub fn function(function: &ir::Function, cfg: Option<&Cfg>) -> Function {
    let instructions = |insts: &[Inst]| {
        let one = |inst| Some(instruction(function, inst, function.statement_of(inst)?));
        insts.iter().filter_map(one).collect()
    };
    let Some(cfg) = cfg else {
        let all = Block { instructions: instructions(&function.insts.raw), ..Block::default() };
        return Function { blocks: vec![all], ..Function::default() };
    };
    let mut labels: FxHashMap<Option<InstId>, Vec<String>> = FxHashMap::default();
    for label in &function.labels {
        labels.entry(label.inst).or_default().push(string(label.name));
    }
    let blocks = cfg.blocks.iter_enumerated().map(|(id, block)| {
        let mut successors: Vec<usize> = cfg.successors[id].iter().map(|id| id.index()).collect();
        successors.sort_unstable();
        successors.dedup();
        Block {
            labels: labels.remove(&Some(block.insts.start)).unwrap_or_default(),
            instructions: instructions(block.insts.of(&function.insts)),
            successors,
        }
    });
    let mut blocks: Vec<Block> = blocks.collect();
    // The mark at the end of the code makes a block, to which mostly nothing leads.
    let is_reached = cfg.blocks.last_key().is_some_and(|last| !cfg.predecessors[last].is_empty());
    blocks.pop_if(|last| !is_reached && *last == Block::default());
    Function { blocks, has_graph: true, ..Function::default() }
}

fn instruction(function: &ir::Function, inst: &Inst, statement: &Statement) -> Instruction {
    let mut fields: Vec<&ir::Field> = inst.form.fields.iter().collect();
    fields.sort_by_key(|field| field.tokens.start);
    let registers = |is_used: fn(&Operand) -> bool, unless: &[Role]| {
        let operands = function.operands_of(inst).iter().filter(|operand| is_used(operand));
        let fixed = inst.form.fixed.iter().filter(|(_, role)| !unless.contains(role));
        let token = |offset: usize| &function.tokens[statement.tokens.start.plus(offset)];
        let names = operands.map(|operand| function.register_name(operand));
        distinct(names.chain(fixed.map(|&(offset, _)| string(token(offset).text))))
    };
    Instruction {
        line: statement.line,
        text: function.spelling(statement.tokens),
        mnemonic: string(function.head(statement)),
        operands: fields
            .iter()
            .map(|field| function.spelling(field.tokens_in(statement)))
            .collect(),
        reads: registers(|operand| operand.reads > 0 || operand.writes == 0, &[Role::Write]),
        writes: registers(|operand| operand.writes > 0, &[Role::Read]),
        is_known: !inst.is_unknown(),
    }
}
