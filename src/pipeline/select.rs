//! Which pieces are written, and in what order.

use super::File;
use crate::naming::demangle;
use crate::syntax::PieceKind;
use crate::{Error, Result};
use regex::bytes::Regex;

/// Matches functions by the names that people know them by.
pub struct Selector {
    regex: Regex,
}

impl Selector {
    /// A pattern may leave out namespaces, parameters and suffixes such as `.constprop.0`.
    pub fn new(pattern: &str) -> Result<Self> {
        let body = regex::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
        let source = format!(r"(?s)^(?:[^(]*(?:::| ))?{body}(?:[(<.].*|::h[0-9a-f]{{16}})?$");
        let regex = Regex::new(&source)
            .map_err(|error| Error::Usage(format!("--function {pattern}: {error}")))?;
        Ok(Selector { regex })
    }

    /// The functions of `file` that match.
    pub fn functions(&self, file: &File) -> Vec<u32> {
        let prefix = file.dialect.syntax.symbol_prefix.as_bytes();
        let matches = |index: &u32| {
            let piece = &file.layout.pieces[*index as usize];
            let name = piece
                .name
                .strip_prefix(b"\"")
                .and_then(|name| name.strip_suffix(b"\""))
                .unwrap_or(&piece.name);
            let spellings =
                [name, name.strip_prefix(prefix).unwrap_or(name), file.canonical_name(*index)];
            piece.kind == PieceKind::Function
                && (spellings.iter().any(|name| self.regex.is_match(name))
                    || demangle(name, true)
                        .is_some_and(|name| self.regex.is_match(name.as_bytes())))
        };
        (0..file.layout.pieces.len() as u32).filter(matches).collect()
    }
}

impl File<'_> {
    /// The pieces that the options ask for. Fails if a pattern matches nothing.
    pub fn chosen(&self) -> Result<Vec<u32>> {
        let pieces = &self.layout.pieces;
        let mut chosen: Vec<u32> = Vec::new();
        for pattern in &self.options.functions {
            let found = Selector::new(pattern)?.functions(self);
            if found.is_empty() {
                return Err(Error::Usage(format!(
                    "{}: no function matches {pattern}",
                    self.input.name()
                )));
            }
            chosen.extend(found);
        }
        chosen = if chosen.is_empty() { self.kept() } else { self.with_data(chosen)? };
        if self.options.sort_functions {
            let first_named = pieces.iter().position(|piece| !piece.name.is_empty()).unwrap_or(0);
            chosen.sort_by_key(|&index| match pieces[index as usize].kind {
                _ if (index as usize) < first_named => (0, &b""[..]),
                _ if !self.survey.stands_alone[index as usize]
                    || self.survey.is_ordered[index as usize] =>
                {
                    (4, &b""[..])
                }
                PieceKind::Declaration => (1, self.canonical_name(index)),
                // Where a name must be declared before its use, data comes first.
                PieceKind::Data if self.dialect.syntax.blocks => (1, self.canonical_name(index)),
                PieceKind::Function => (2, self.canonical_name(index)),
                _ => (3, self.canonical_name(index)),
            });
        }
        Ok(chosen)
    }

    pub fn kept(&self) -> Vec<u32> {
        self.layout.kept()
    }
}
