//! Symbols that a function declares for itself, such as parameters that repeat its name.

use super::families::Noise;
use crate::ir::{Function, StatementKind};
use crate::rules::schema::NamedBy;
use crate::syntax::{Fragment, FragmentKind};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct OwnSymbols<'a> {
    renamed: FxHashMap<&'a [u8], Vec<u8>>,
}

impl<'a> OwnSymbols<'a> {
    pub fn new(function: &Function<'a>, fragment: &Fragment) -> Self {
        let families =
            || function.dialect.symbols.iter().filter(|family| family.by == NamedBy::Function);
        let mut own = OwnSymbols::default();
        if families().next().is_none()
            || !matches!(fragment.kind, FragmentKind::Function | FragmentKind::Declaration)
        {
            return own;
        }
        let declarations = function
            .statements
            .iter()
            .filter(|s| s.kind == StatementKind::Directive && s.optional.is_none() && !s.is_data());
        let words =
            declarations.flat_map(|s| function.arguments(s)).filter(|token| token.is_word());
        for name in
            words.map(|word| word.text).filter(|&name| name[0] != b'.' && *name != *fragment.name)
        {
            if let Some(noise) = families().find_map(|family| Noise::find(family, name)) {
                own.renamed.insert(name, noise.replace(name, b""));
            }
        }
        if own.is_one_to_one(function) { own } else { OwnSymbols::default() }
    }

    /// Whether the new names differ from one another, and from every word that stays.
    fn is_one_to_one(&self, function: &Function) -> bool {
        let new_names: FxHashSet<&[u8]> = self.renamed.values().map(Vec::as_slice).collect();
        let mut words =
            function.statements.iter().flat_map(|s| function.arguments(s)).filter(|t| t.is_word());
        new_names.len() == self.renamed.len()
            && !new_names.contains(&b""[..])
            && (new_names.is_empty() || !words.any(|word| new_names.contains(word.text)))
    }

    pub fn get(&self, name: &[u8]) -> Option<&[u8]> {
        if self.renamed.is_empty() { None } else { self.renamed.get(name).map(Vec::as_slice) }
    }
}
