//! Gives the values in a tuple a common name, and each its place in it.
//!
//! ```text
//! ds_load_b128 %v_ld[0:3], v0
//! v_add_f32    %v_add, %v_ld[2], 1.0
//! ```
//!
//! A compiler merges neighbouring loads as it likes, so a kernel's arguments go by their offsets:
//! `%s_ld[+24]` is the same whichever load brings it.

use super::stem::Name;
use crate::flow::{ValueId, Values};
use crate::ids::{Id, IdRange, filled};
use crate::ir::{Function, Inst, OperandId, Span, TokenKind};
use crate::lists::Lists;
use crate::rules::kernels::Tuples;
use crate::rules::schema::Trait;
use crate::syntax::integer_value;
use std::cmp::Reverse;
use typed_index_collections::{TiSlice, TiVec};

/// Fewer values that are only read together keep their own names, as the halves of an address do.
const LEAST_READ_MEMBERS: usize = 4;

#[derive(Clone, Copy)]
pub enum Place {
    /// In the tuple whose first named member is this.
    Index(ValueId, u8),
    Offset(u16),
}

pub struct Members {
    pub places: TiVec<ValueId, Option<Place>>,
    /// The first member holds its slot while any of them is live.
    pub segments: Lists<ValueId, Span>,
}

impl Members {
    pub fn new(function: &Function, values: &Values, rules: &Tuples) -> Self {
        let mut places: TiVec<ValueId, Option<Place>> = filled(None, values.all.len());
        for (id, inst) in function.insts.iter_enumerated() {
            let Some(first) = offset(function, inst) else { continue };
            let written = inst.operands.zip(&function.operands).filter(|(_, one)| one.writes > 0);
            for (offset, (operand, _)) in
                (first..=u16::MAX).step_by(rules.bytes.into()).zip(written)
            {
                if !values.of(operand).is_pinned && values.of(operand).defined_at == Some(id) {
                    places[values.of_operand[operand]] = Some(Place::Offset(offset));
                }
            }
        }
        for tuple in tuples(function) {
            let mut first = None;
            for (place, value) in (0..).zip(tuple.of(&values.of_operand)) {
                if !values.all[*value].is_pinned && places[*value].is_none() {
                    places[*value] = Some(Place::Index(*first.get_or_insert(*value), place));
                }
            }
        }
        let spans = places.iter_enumerated().flat_map(|(value, place)| {
            let holder = if let Some(Place::Index(first, _)) = *place { first } else { value };
            values.name_range(value).iter().map(move |&span| (holder, span))
        });
        Members { segments: Lists::new(places.len(), spans), places }
    }

    /// Values of one stem need different slots only if this is the same for them too. `None` for one
    /// that takes the name of an earlier member.
    pub fn group(&self, value: ValueId) -> Option<u64> {
        match self.places[value] {
            None => Some(0),
            Some(Place::Index(first, _)) => (first == value).then_some(1),
            Some(Place::Offset(offset)) => Some(2 + u64::from(offset)),
        }
    }

    /// Adds the places, once each first member has its name.
    pub fn complete(&self, names: &mut TiSlice<ValueId, Name>) {
        let stems = names.to_vec();
        for (name, place) in names.iter_mut().zip(&self.places) {
            match *place {
                Some(Place::Index(first, index)) => {
                    name.clone_from(&stems[first]);
                    name.extend(format!("[{index}]").bytes());
                }
                Some(Place::Offset(offset)) => name.extend(format!("[+{offset}]").bytes()),
                None => {}
            }
        }
    }
}

fn offset(function: &Function, inst: &Inst) -> Option<u16> {
    let last = function.arguments_of(inst).last().filter(|_| inst.form.is(Trait::NamedByOffset))?;
    integer_value((last.kind == TokenKind::Number).then_some(last.text)?)?.try_into().ok()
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
