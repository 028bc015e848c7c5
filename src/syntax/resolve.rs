//! Ties each mention of a label to its definition in the same piece.

use super::body::{Body, Kind, TokenKind};
use super::declared::MAX_DEPTH;
use super::label_table::LabelTable;
use crate::bytes::name_key_in;
use crate::rules::Dialect;
use crate::scratch::Scratch;
use rustc_hash::FxHashMap;

/// `parents` gives the scope around each scope from 1 on.
#[inline(never)]
pub fn labels(dialect: &Dialect, body: &mut Body, parents: &[u32]) {
    let statements = body.statements.iter();
    let with_names = Scratch::indices(statements.map(|statement| statement.first_name.is_some()));
    if body.labels.is_empty() {
        body.naming_others = with_names;
        return;
    }
    let text = body.text;
    let mut named = LabelTable::new(body.labels.len());
    let mut numeric: FxHashMap<&[u8], Vec<u32>> = FxHashMap::default();
    for (index, label) in (0..).zip(&body.labels) {
        let (name, statement) =
            (&text[label.name.range()], &body.statements[label.statement as usize]);
        if dialect.labels.numeric && label.local && name[0].is_ascii_digit() {
            numeric.entry(name).or_default().push(index);
        } else if named
            .insert(name_key_in(text, label.name.range()), statement.scope, index)
            .is_some()
        {
            body.doubt.get_or_insert("a label is defined twice");
        }
        if statement.kind == Kind::Label {
            let token = &mut body.tokens[statement.head as usize];
            (token.kind, token.value) = (TokenKind::Label, index);
        }
    }

    for &position in &with_names {
        let (statement, mut has_others) = (&mut body.statements[position as usize], false);
        let first_name = statement.head + 1 + u32::from(statement.first_name.unwrap_or(0));
        let from = if statement.directive.define { statement.head } else { first_name };
        for token in &mut body.tokens[from as usize..statement.tokens.end as usize] {
            let found = match token.kind {
                TokenKind::Word => {
                    let (name, mut scope) =
                        (name_key_in(text, token.span.range()), statement.scope);
                    let mut found = named.get(name, scope);
                    for _ in 0..MAX_DEPTH {
                        let (None, Some(inner)) = (found, scope.checked_sub(1)) else { break };
                        scope = parents[inner as usize];
                        found = named.get(name, scope);
                    }
                    found
                }
                TokenKind::Number if !numeric.is_empty() => {
                    text[token.span.range()].split_last().and_then(|(direction, name)| {
                        let all = numeric.get(name)?;
                        let above =
                            all.partition_point(|&i| body.labels[i as usize].statement < position);
                        match direction {
                            b'f' => all.get(above).copied(),
                            b'b' => all.get(above.checked_sub(1)?).copied(),
                            _ => None,
                        }
                    })
                }
                TokenKind::Number => None,
                _ => continue,
            };
            match found {
                Some(index) => {
                    (token.kind, token.value) = (TokenKind::Label, index);
                    statement.has_labels = true;
                }
                None => has_others = true,
            }
        }
        let is_directive = statement.kind == Kind::Directive;
        body.labelled.push_if(statement.has_labels, position);
        body.labelled_directives.push_if(statement.has_labels & is_directive, position);
        body.naming_others.push_if(has_others, position);
    }
}
