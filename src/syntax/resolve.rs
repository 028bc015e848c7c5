//! Ties each mention of a label to its definition in the same piece.

use super::body::{Body, Kind, TokenKind};
use super::declared::MAX_DEPTH;
use crate::bytes::{NameKey, name_key};
use crate::rules::Dialect;
use rustc_hash::FxHashMap;

/// `parents` gives the scope around each scope from 1 on.
#[inline(never)]
pub fn labels(dialect: &Dialect, body: &mut Body, parents: &[u32]) {
    if body.labels.is_empty() {
        return;
    }
    let text = body.text;
    let mut named: FxHashMap<(NameKey, u32), u32> = FxHashMap::default();
    named.reserve(body.labels.len());
    let mut numeric: FxHashMap<&[u8], Vec<u32>> = FxHashMap::default();
    for (index, label) in (0..).zip(&body.labels) {
        let (name, statement) =
            (&text[label.name.range()], &body.statements[label.statement as usize]);
        if dialect.labels.numeric && label.local && name[0].is_ascii_digit() {
            numeric.entry(name).or_default().push(index);
        } else if named.insert((name_key(name), statement.scope), index).is_some() {
            body.doubt.get_or_insert("a label is defined twice");
        }
        if statement.kind == Kind::Label {
            let token = &mut body.tokens[statement.head as usize];
            (token.kind, token.value) = (TokenKind::Label, index);
        }
    }

    for (position, statement) in (0..).zip(&mut body.statements).filter(|(_, s)| s.has_names) {
        let mut has_labels = false;
        let from = match statement.kind {
            Kind::Instruction => statement.head + 1,
            Kind::Directive => statement.head + u32::from(!statement.directive.define),
            _ => continue,
        };
        for token in &mut body.tokens[from as usize..statement.tokens.end as usize] {
            let found = match token.kind {
                TokenKind::Word => {
                    let (name, mut scope) = (name_key(&text[token.span.range()]), statement.scope);
                    let mut found = named.get(&(name, scope));
                    for _ in 0..MAX_DEPTH {
                        let (None, Some(inner)) = (found, scope.checked_sub(1)) else { break };
                        scope = parents[inner as usize];
                        found = named.get(&(name, scope));
                    }
                    found.copied()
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
                _ => None,
            };
            if let Some(index) = found {
                (token.kind, token.value) = (TokenKind::Label, index);
                has_labels = true;
            }
        }
        if has_labels & (statement.kind == Kind::Directive) {
            body.labelled_directives.push(position);
        }
        statement.has_labels = has_labels;
    }
}
