//! Which fragments are written, and in what order.

use super::Module;
use crate::ids::Id;
use crate::naming::demangle;
use crate::syntax::{FragmentId, FragmentKind};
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
        let source = format!(r"(?s)^(?:[^(]*(?:::| ))?{body}(?:[(<.@].*|::h[0-9a-f]{{16}})?$");
        let regex = Regex::new(&source)
            .map_err(|error| Error::Usage(format!("--function {pattern}: {error}")))?;
        Ok(Selector { regex })
    }

    /// The functions of `module` that match.
    pub fn functions(&self, module: &Module) -> Vec<FragmentId> {
        let prefix = module.dialect.syntax.symbol_prefix.as_bytes();
        let matches = |&id: &FragmentId| {
            let fragment = &module.layout.fragments[id];
            let name = fragment
                .name
                .strip_prefix(b"\"")
                .and_then(|name| name.strip_suffix(b"\""))
                .unwrap_or(&fragment.name);
            let spellings =
                [name, name.strip_prefix(prefix).unwrap_or(name), module.canonical_name(id)];
            fragment.kind == FragmentKind::Function
                && (spellings.iter().any(|name| self.regex.is_match(name))
                    || demangle(name, true)
                        .is_some_and(|name| self.regex.is_match(name.as_bytes())))
        };
        module.layout.fragments.keys().filter(matches).collect()
    }
}

impl Module<'_> {
    /// The fragments that the options ask for. Fails if a pattern matches nothing.
    pub fn chosen(&self) -> Result<Vec<FragmentId>> {
        let fragments = &self.layout.fragments;
        let mut chosen: Vec<FragmentId> = Vec::new();
        for pattern in &self.options.functions {
            let found = Selector::new(pattern)?.functions(self);
            if found.is_empty() {
                let (name, pattern) = (Some(self.input.name().into()), pattern.clone());
                return Err(Error::NoSuchFunction { name, pattern });
            }
            chosen.extend(found);
        }
        chosen = if chosen.is_empty() { self.kept() } else { self.with_data(chosen)? };
        if self.options.sort_functions {
            let first_named =
                fragments.iter().position(|fragment| !fragment.name.is_empty()).unwrap_or(0);
            chosen.sort_by_key(|&id| match fragments[id].kind {
                _ if id.index() < first_named => (0, &b""[..]),
                _ if !self.survey.stands_alone[id] || self.survey.is_ordered[id] => (4, &b""[..]),
                FragmentKind::Declaration => (1, self.canonical_name(id)),
                // Where a name must be declared before its use, data comes first.
                FragmentKind::Data if self.dialect.syntax.blocks => (1, self.canonical_name(id)),
                FragmentKind::Function => (2, self.canonical_name(id)),
                _ => (3, self.canonical_name(id)),
            });
        } else {
            self.settle_order(&mut chosen);
        }
        Ok(chosen)
    }

    /// As `chosen`, but only the functions.
    pub fn chosen_functions(&self) -> Result<Vec<FragmentId>> {
        let mut chosen = self.chosen()?;
        chosen.retain(|&id| self.layout.fragments[id].kind == FragmentKind::Function);
        Ok(chosen)
    }

    pub fn kept(&self) -> Vec<FragmentId> {
        self.layout.kept()
    }
}
