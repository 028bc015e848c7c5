//! Gives the values that one tuple is written with a common name, and each its place in it.
//!
//! ```text
//! s_load_b128 %s_ld0[0:3], s[0:1], 0
//! s_add_u32   %s_add4, %s_ld0[2], 4
//! ```

use super::stem::Name;
use crate::flow::{ValueId, Values};
use crate::ids::filled;
use crate::ir::{Function, Span};
use crate::lists::Lists;
use typed_index_collections::{TiSlice, TiVec};

pub struct Members {
    /// For each member, the first one that has a name, and its own place in the tuple.
    places: TiVec<ValueId, Option<(ValueId, u8)>>,
    /// The first member holds its slot while any of them is live.
    pub segments: Lists<ValueId, Span>,
}

impl Members {
    pub fn new(function: &Function, values: &Values) -> Self {
        let mut places: TiVec<ValueId, Option<(ValueId, u8)>> = filled(None, values.all.len());
        for (id, inst) in function.insts.iter_enumerated() {
            let operands: Vec<_> = inst.operands.zip(&function.operands).collect();
            let tuples =
                operands.chunk_by(|(_, a), (_, b)| a.token.is_some() && a.token == b.token);
            for tuple in tuples.filter(|tuple| tuple.len() > 1 && tuple[0].1.writes > 0) {
                let mut first = None;
                for (place, &(operand, _)) in (0..).zip(tuple) {
                    let (value, own) = (values.of_operand[operand], values.of(operand));
                    if !own.is_pinned && own.defined_at == Some(id) && places[value].is_none() {
                        places[value] = Some((*first.get_or_insert(value), place));
                    }
                }
            }
        }
        let spans = places.iter_enumerated().flat_map(|(value, place)| {
            let holder = place.map_or(value, |(first, _)| first);
            values.name_range(value).iter().map(move |&span| (holder, span))
        });
        Members { segments: Lists::new(places.len(), spans), places }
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
