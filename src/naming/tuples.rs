//! Gives the values in a tuple a common name, and each its place in it.
//!
//! ```text
//! s_load_b128 %s_ld0[0:3], s[0:1], 0
//! s_add_u32   %s_add4, %s_ld0[2], 4
//! ```

use super::stem::Name;
use crate::flow::{ValueId, Values};
use crate::ids::{Id, IdRange, filled};
use crate::ir::{Function, OperandId, Span};
use crate::lists::Lists;
use std::cmp::Reverse;
use typed_index_collections::{TiSlice, TiVec};

/// Fewer values that are only read together keep their own names, as the halves of an address do.
const LEAST_READ_MEMBERS: usize = 4;

pub struct Members {
    /// For each member, the first one that has a name, and its own place in the tuple.
    places: TiVec<ValueId, Option<(ValueId, u8)>>,
    /// The first member holds its slot while any of them is live.
    pub segments: Lists<ValueId, Span>,
}

impl Members {
    pub fn new(function: &Function, values: &Values) -> Self {
        let mut places: TiVec<ValueId, Option<(ValueId, u8)>> = filled(None, values.all.len());
        for tuple in tuples(function) {
            let mut first = None;
            for (place, value) in (0..).zip(tuple.of(&values.of_operand)) {
                if !values.all[*value].is_pinned && places[*value].is_none() {
                    places[*value] = Some((*first.get_or_insert(*value), place));
                }
            }
        }
        let spans = places.iter_enumerated().flat_map(|(value, place)| {
            let holder = place.map_or(value, |(first, _)| first);
            values.name_range(value).iter().map(move |&span| (holder, span))
        });
        Members { segments: Lists::new(places.len(), spans), places }
    }

    pub fn has(&self, value: ValueId) -> bool {
        self.places[value].is_some()
    }

    /// Whether `value` gets its name from an earlier member.
    pub fn follows(&self, value: ValueId) -> bool {
        self.places[value].is_some_and(|(first, _)| first != value)
    }

    /// Adds the places, once each first member has its name.
    pub fn complete(&self, names: &mut TiSlice<ValueId, Name>) {
        let stems = names.to_vec();
        for (name, place) in names.iter_mut().zip(&self.places) {
            if let Some((first, place)) = *place {
                name.clone_from(&stems[first]);
                name.extend(format!("[{place}]").bytes());
            }
        }
    }
}

/// Those that may name their members. Those that are written come first, from the widest on.
fn tuples(function: &Function) -> Vec<IdRange<OperandId>> {
    let (mut found, mut start) = (Vec::new(), OperandId::from(0));
    for run in function.operands.raw.chunk_by(|a, b| a.token.is_some() && a.token == b.token) {
        let least = if run[0].writes > 0 { 2 } else { LEAST_READ_MEMBERS };
        let end = start.plus(run.len());
        found.extend((run.len() >= least).then_some(IdRange::new(start, end)));
        start = end;
    }
    found.sort_by_key(|tuple| Reverse((function.operands[tuple.start].writes, tuple.len())));
    found
}
