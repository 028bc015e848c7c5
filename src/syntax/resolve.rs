//! Ties each mention of a label to its definition in the same function.

use super::declared::MAX_DEPTH;
use crate::bytes::{NameKey, name_key};
use crate::ids::IdRange;
use crate::ir::{Fallback, Function, LabelId, StatementKind, Token, TokenKind};
use rustc_hash::FxHashMap;

/// Turns each word that names a label of `function` into `TokenKind::Label`. `parents[n - 1]` is
/// the scope around scope `n`. A label that is defined twice resolves to its last definition, and
/// the result is an error.
pub fn labels(function: &mut Function, parents: &[u32]) -> Result<(), Fallback> {
    let Function { dialect, statements, tokens, labels, .. } = function;
    if labels.is_empty() {
        return Ok(());
    }
    let mut named: FxHashMap<(NameKey, u32), LabelId> = FxHashMap::default();
    named.reserve(labels.len());
    // A label such as `1:` may be defined many times.
    let mut numeric: FxHashMap<&[u8], Vec<LabelId>> = FxHashMap::default();
    let mut result = Ok(());
    for (id, label) in labels.iter_enumerated() {
        let statement = &statements[label.statement];
        if dialect.labels.numeric && label.is_local && label.name[0].is_ascii_digit() {
            numeric.entry(label.name).or_default().push(id);
        } else if named.insert((name_key(label.name), statement.scope), id).is_some() {
            result = Err(Fallback::LabelDefinedTwice);
        }
        if statement.kind == StatementKind::Label {
            tokens[statement.head].kind = TokenKind::Label(id);
        }
    }

    let may_be_label = |token: &Token| {
        token.is_word() || !numeric.is_empty() && matches!(token.kind, TokenKind::Number)
    };
    for (position, statement) in statements.iter_mut_enumerated().filter(|(_, one)| one.has_names) {
        let by_name = |name: &[u8]| {
            let (key, mut scope) = (name_key(name), statement.scope);
            for _ in 0..=MAX_DEPTH {
                if let Some(&label) = named.get(&(key, scope)) {
                    return Some(label);
                }
                scope = parents[scope.checked_sub(1)? as usize];
            }
            None
        };
        // `1f` means the next `1:`, and `1b` the last one.
        let by_number = |text: &[u8]| {
            let (direction, name) = text.split_last()?;
            let all = numeric.get(name)?;
            let above = all.partition_point(|&id| labels[id].statement < position);
            match direction {
                b'f' => all.get(above).copied(),
                b'b' => all.get(above.checked_sub(1)?).copied(),
                _ => None,
            }
        };
        // The head of an assignment is the label that it defines.
        let names = match statement.directive.define {
            true => IdRange::new(statement.head, statement.tokens.end),
            false => statement.arguments(),
        };
        let mut has_labels = false;
        for token in names.of_mut(tokens).iter_mut().filter(|token| may_be_label(token)) {
            let found = if token.is_word() { by_name(token.text) } else { by_number(token.text) };
            if let Some(label) = found {
                (token.kind, has_labels) = (TokenKind::Label(label), true);
            }
        }
        statement.has_labels = has_labels;
    }
    result
}
