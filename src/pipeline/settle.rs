//! Takes out of the output's order what means nothing.
//!
//! rustc sorts the instances of a generic by their hashes, and writes constants in the order of
//! their first uses. So another version of a crate shuffles both. Only fragments whose place means
//! nothing are moved.

use super::Module;
use crate::naming::{NamedFor, Renamed, without_number};
use crate::syntax::{FragmentId, FragmentKind};
use rustc_hash::FxHashMap;

impl Module<'_> {
    pub(super) fn settle_order(&self, chosen: &mut Vec<FragmentId>) {
        // In a listing, any place may count.
        if !self.options.keep_lines && self.input.listed.dialect.is_none() {
            self.sort_families(chosen);
            self.sort_constants(chosen);
        }
    }

    fn is_movable(&self, id: FragmentId) -> bool {
        self.survey.stands_alone[id] && !self.survey.is_ordered[id]
    }

    /// The new name of a fragment, if it has one and may stand anywhere.
    fn renamed(&self, id: FragmentId) -> Option<&Renamed> {
        self.is_movable(id).then(|| self.survey.symbols.get(&self.layout.fragments[id].name))?
    }

    /// What a fragment shares with those that it may trade places with. Functions that were asked
    /// for by name are one family, and else namesakes with a hash are.
    fn family(&self, id: FragmentId) -> Option<&[u8]> {
        let is_function = self.layout.fragments[id].kind == FragmentKind::Function;
        if is_function && !self.options.functions.is_empty() && !self.options.assemblable {
            return self.is_movable(id).then_some(b"");
        }
        self.renamed(id).filter(|own| own.has_hash).map(|own| without_number(&own.name))
    }

    /// Sorts each family by name, within the places that it has. A function takes along the
    /// constant pool before it.
    fn sort_families(&self, chosen: &mut Vec<FragmentId>) {
        let is_pool = |id: FragmentId| {
            self.dialect.labels.pools.matches(&self.layout.fragments[id].name)
                && self.renamed(id).is_some()
        };
        let mut units: Vec<&[FragmentId]> = chosen.split_inclusive(|&id| !is_pool(id)).collect();
        let mut families: FxHashMap<&[u8], Vec<(usize, &[u8])>> = FxHashMap::default();
        for (place, unit) in units.iter().enumerate() {
            if let [.., id] = **unit
                && let Some(family) = self.family(id)
            {
                families.entry(family).or_default().push((place, self.canonical_name(id)));
            }
        }
        for members in families.into_values().filter(|members| members.len() > 1) {
            let mut sorted: Vec<_> =
                members.iter().map(|&(place, name)| (name, units[place])).collect();
            sorted.sort_by_key(|&(name, _)| (without_number(name), name.len(), name));
            members.iter().zip(sorted).for_each(|(&(place, _), (_, unit))| units[place] = unit);
        }
        *chosen = units.concat();
    }

    /// Constants that are named from their content, and stand together, are sorted by name.
    fn sort_constants(&self, chosen: &mut [FragmentId]) {
        let is_constant = |&id: &FragmentId| {
            let fragment = &self.layout.fragments[id];
            fragment.kind == FragmentKind::Data
                && !self.dialect.labels.pools.matches(&fragment.name)
                && self.renamed(id).is_some_and(|one| !matches!(one.named_for, NamedFor::Symbol))
        };
        for run in chosen.split_mut(|id| !is_constant(id)) {
            run.sort_by_cached_key(|&id| self.canonical_name(id));
        }
    }
}
