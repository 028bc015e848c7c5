//! Symbols that a function declares for itself, such as parameters that repeat its name.

use super::families::Noise;
use crate::rules::Dialect;
use crate::rules::schema::NamedBy;
use crate::syntax::{Body, Kind, Piece, PieceKind, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct OwnSymbols<'t> {
    renamed: FxHashMap<&'t [u8], Vec<u8>>,
}

impl<'t> OwnSymbols<'t> {
    pub fn new(dialect: &Dialect, piece: &Piece, body: &Body<'t>) -> Self {
        let families = || dialect.symbols.iter().filter(|family| family.by == NamedBy::Function);
        let mut own = OwnSymbols::default();
        if families().next().is_none()
            || !matches!(piece.kind, PieceKind::Function | PieceKind::Declaration)
        {
            return own;
        }
        let declarations = body
            .with_names()
            .filter(|s| s.kind == Kind::Directive && s.optional.is_none() && !s.is_data());
        let words = declarations
            .flat_map(|s| body.operands(s))
            .filter(|token| token.kind == TokenKind::Word);
        for name in words
            .map(|token| body.spelling(token))
            .filter(|&name| name[0] != b'.' && *name != *piece.name)
        {
            if let Some(noise) = families().find_map(|family| Noise::find(family, name)) {
                own.renamed.insert(name, noise.replace(name, b""));
            }
        }
        if own.is_one_to_one(body) { own } else { OwnSymbols::default() }
    }

    fn is_one_to_one(&self, body: &Body) -> bool {
        let new_names: FxHashSet<&[u8]> = self.renamed.values().map(Vec::as_slice).collect();
        let mut words =
            body.with_names().flat_map(|s| body.operands(s)).filter(|t| t.kind == TokenKind::Word);
        new_names.len() == self.renamed.len()
            && !new_names.contains(&b""[..])
            && (new_names.is_empty() || !words.any(|word| new_names.contains(body.spelling(word))))
    }

    pub fn get(&self, name: &[u8]) -> Option<&[u8]> {
        if self.renamed.is_empty() { None } else { self.renamed.get(name).map(Vec::as_slice) }
    }
}
