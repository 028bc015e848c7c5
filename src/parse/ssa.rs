//! The public view of a function in LLVM IR or SPIR-V.

use super::{Block, Function, Instruction, distinct, string};
use crate::ids::{Id, IdRange};
use crate::ir::StatementKind;
use crate::naming::ssa::{LocalKind, Scope};
use crate::syntax::ssa::{Body, Class, Key, Parser, Statement, Token};
use rustc_hash::FxHashMap;

/// A block as the text has it. An instruction is one statement, or several if it runs over lines.
#[derive(Default)]
struct Lines<'b> {
    label: Option<&'b Token<'b>>,
    instructions: Vec<Vec<&'b Statement>>,
}

pub fn function(parser: Parser, body: &Body, scope: &Scope) -> Function {
    let blocks = blocks(parser, body);
    let labelled = blocks.iter().enumerate();
    let index: FxHashMap<Key, usize> =
        labelled.filter_map(|(index, block)| Some((block.label?.key, index))).collect();
    let view = |block: &Lines| {
        // Only the last instruction branches. The blocks that a phi names come before it.
        let last = block.instructions.last().into_iter().flatten();
        let targets = last.flat_map(|statement| body.uses(statement));
        let mut successors: Vec<usize> =
            targets.filter_map(|(_, token)| index.get(&token.key).copied()).collect();
        successors.sort_unstable();
        successors.dedup();
        Block {
            labels: block.label.iter().map(|label| spelling([*label])).collect(),
            instructions: block
                .instructions
                .iter()
                .map(|one| instruction(parser, body, scope, one))
                .collect(),
            successors,
        }
    };
    let mut blocks: Vec<Block> = blocks.iter().map(view).collect();
    if scope.fallback.is_some() {
        let instructions = blocks.into_iter().flat_map(|block| block.instructions).collect();
        blocks = vec![Block { instructions, ..Block::default() }];
    }
    Function { blocks, has_graph: scope.fallback.is_none(), ..Function::default() }
}

fn blocks<'b>(parser: Parser, body: &'b Body) -> Vec<Lines<'b>> {
    let has_label_lines = parser.ssa.blocks.is_empty();
    let is_code = |statement: &&Statement| {
        let head = body.head(statement);
        statement.kind != StatementKind::Comment
            && head != b"{"
            && !parser.dialect.directives.get(head).function_end
    };
    let mut blocks = vec![Lines::default()];
    // The first statement is the function's header.
    for statement in body.statements.iter().filter(is_code).skip(1) {
        let is_first = blocks.len() == 1;
        let Some(block) = blocks.last_mut() else { break };
        let first = body.all(statement).first();
        let goes_on = parser.ssa.continuations.matches(body.head(statement))
            || first.is_some_and(|token| token.class == Class::Punct);
        if statement.kind == StatementKind::Label {
            // SPIR-V's parameters stand before the entry's label, and LLVM's entry may have none.
            let is_entry = is_first
                && block.label.is_none()
                && (block.instructions.is_empty() || !has_label_lines);
            if is_entry {
                block.label = body.result(statement);
            } else {
                blocks.push(Lines { label: body.result(statement), instructions: Vec::new() });
            }
        } else if let Some(last) = block.instructions.last_mut().filter(|_| goes_on) {
            last.push(statement);
        } else {
            block.instructions.push(vec![statement]);
        }
    }
    blocks
}

fn instruction(parser: Parser, body: &Body, scope: &Scope, lines: &[&Statement]) -> Instruction {
    let first = lines[0];
    let later = || lines[1..].iter().map(|statement| spelling(body.all(statement)));
    let is_value = |token: &&Token| {
        matches!(scope.kind(token.key), Some(LocalKind::Value | LocalKind::Parameter(_)))
    };
    let uses = lines.iter().flat_map(|statement| body.uses(statement)).map(|(_, token)| token);
    let end = lines[lines.len() - 1].tokens.end;
    let (tokens, mut depth) = (IdRange::new(first.head.plus(1).min(end), end).of(&body.tokens), 0);
    let is_separator = |token: &Token| {
        depth += b"([{<".iter().filter(|&&sign| token.is(sign)).count() as i32;
        depth -= b")]}>".iter().filter(|&&sign| token.is(sign)).count() as i32;
        depth == 0 && token.is(b',')
    };
    // A syntax whose labels are instructions, as SPIR-V's are, parts its operands with blanks.
    let operands: Vec<&[Token]> = match parser.ssa.blocks.is_empty() {
        true => tokens.split(is_separator).filter(|tokens| !tokens.is_empty()).collect(),
        false => tokens.chunks(1).collect(),
    };
    Instruction {
        line: first.line,
        text: [spelling(body.all(first))].into_iter().chain(later()).collect::<Vec<_>>().join(" "),
        mnemonic: string(body.head(first)),
        operands: operands.into_iter().map(spelling).collect(),
        reads: distinct(uses.filter(is_value).map(|token| spelling([token]))),
        writes: body.result(first).map(|token| spelling([token])).into_iter().collect(),
        is_known: true,
    }
}

fn spelling<'t>(tokens: impl IntoIterator<Item = &'t Token<'t>>) -> String {
    let mut text = Vec::new();
    tokens.into_iter().for_each(|token| token.write(token.text, &mut text));
    string(text.trim_ascii_start())
}
