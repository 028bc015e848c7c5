//! The order of a phi's pairs, which means nothing and follows the optimizer's history.

use super::{Body, Class, Key, Parser, Statement, Token};
use crate::ids::{Id, IdRange};
use crate::ir::StatementKind;
use rustc_hash::FxHashMap;
use std::ops::Range;

impl Body<'_> {
    /// Puts the pairs of each phi in the order in which a search of the graph finds their blocks.
    /// That order depends neither on the names of the blocks nor on their layout.
    pub fn sort_incoming(&mut self, parser: Parser) {
        let phis = &parser.dialect.effects.tables().phis;
        let is_phi = |statement: &Statement| phis.matches(self.head(statement));
        let found: Vec<Statement> = self.statements.iter().copied().filter(is_phi).collect();
        if found.is_empty() {
            return;
        }
        let places = self.preorder(is_phi);
        for Statement { head, tokens, .. } in found {
            let operands = IdRange::new(head.plus(1), tokens.end).of_mut(&mut self.tokens);
            let has_label_lines = parser.ssa.blocks.is_empty();
            let pairs = if has_label_lines { in_brackets(operands) } else { bare(operands) };
            let mut sorted = pairs.clone();
            // An entry block without a label has no place, and nor has one that is never reached.
            sorted.sort_by_key(|pair| {
                let block = operands[pair.clone()].iter().rfind(|one| one.class == Class::Value);
                block.and_then(|block| places.get(&block.key))
            });
            let (mut tokens, mut done) = (Vec::with_capacity(operands.len()), 0);
            for (place, pair) in pairs.into_iter().zip(sorted) {
                tokens.extend_from_slice(&operands[done..place.start]);
                tokens.extend_from_slice(&operands[pair]);
                done = place.end;
            }
            operands[..done].copy_from_slice(&tokens);
        }
    }

    /// The place of each labelled block in a depth-first search from the entry.
    fn preorder(&self, is_phi: impl Fn(&Statement) -> bool) -> FxHashMap<Key, usize> {
        let blocks = self.statements.raw.chunk_by(|_, next| next.kind != StatementKind::Label);
        let label = |block: &[Statement]| Some(self.result(&block[0])?.key);
        let labelled = blocks.clone().skip(1).filter_map(|block| Some((label(block)?, block)));
        let (labelled, mut places) = (labelled.collect::<FxHashMap<_, _>>(), FxHashMap::default());
        // The header comes first, with the entry if that has no label. The entry is next if it has.
        let header = blocks.clone().next().unwrap_or_default();
        let successors = |block: &[Statement]| -> Vec<Key> {
            let uses = block.iter().filter(|one| !is_phi(one)).flat_map(|one| self.uses(one));
            uses.map(|(_, token)| token.key).filter(|key| labelled.contains_key(key)).collect()
        };
        let entry = blocks.clone().nth(1).and_then(label);
        let mut stack: Vec<Key> = entry.into_iter().collect();
        stack.extend(successors(header).into_iter().rev());
        while let Some(key) = stack.pop() {
            if !places.contains_key(&key) {
                places.insert(key, places.len());
                stack.extend(successors(labelled[&key]).into_iter().rev());
            }
        }
        places
    }
}

/// The pairs in `i32 [ 0, %a ], [ %x, %b ]`. A type may be in brackets too, but has no comma there.
fn in_brackets(tokens: &[Token]) -> Vec<Range<usize>> {
    let (mut pairs, mut start, mut depth) = (Vec::<Range<usize>>::new(), 0, 0);
    for (at, token) in tokens.iter().enumerate() {
        start = if depth == 0 { at } else { start };
        depth += i32::from(token.is(b'[')) - i32::from(token.is(b']'));
        if let [.., comma, block, close] = &tokens[start..=at]
            && depth == 0
            && comma.is(b',')
            && block.class == Class::Value
            && close.is(b']')
        {
            // Whatever else stands on the line is no part of the phi.
            if pairs.last().is_some_and(|last| last.end + 1 != start || !tokens[last.end].is(b','))
            {
                break;
            }
            pairs.push(start..at + 1);
        }
    }
    pairs
}

/// The pairs in `%type %x %a %y %b`. None, unless that is all there is.
fn bare(tokens: &[Token]) -> Vec<Range<usize>> {
    let names = tokens.iter().take_while(|token| token.class == Class::Value).count();
    let is_whole = names % 2 == 1 && tokens[names..].iter().all(|one| one.class == Class::Comment);
    (1..names).step_by(2).filter(|_| is_whole).map(|at| at..at + 2).collect()
}
