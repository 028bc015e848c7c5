//! What a comparison needs to know of each value and label, to match it with one on the other side.

use super::{EntityId, Mention, Named, Printed};
use crate::Abi;
use crate::flow::{Callees, barred_lanes};
use crate::ir::{Cfg, Function, Span};
use crate::reorder::Slot;
use crate::rules::lanes::LaneSet;
use crate::rules::registers::{RegisterId, Registers};
use typed_index_collections::TiVec;
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Debug, Default)]
pub struct Entity {
    pub kind: EntityKind,
    /// Its name in the input. Empty for a machine register, whose spelling depends on the width.
    pub spelling: Box<[u8]>,
    pub lanes: Span,
    /// The program points at which a value is live. Empty for any other entity.
    pub live: Box<[Span]>,
    /// The lanes that it could not be moved to, because a call or a return uses or clobbers them.
    pub barred: LaneSet,
    /// It is what a callee-saved register holds on entry.
    pub is_saved: bool,
    /// The line that defines it.
    pub source_line: u32,
}

/// Only entities of one kind can stand for each other.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub enum EntityKind {
    #[default]
    Label,
    /// The first block of a function in single-assignment form.
    Entry,
    /// A value, by a number for its class of registers.
    Value(u64),
    /// The caller's value in a callee-saved register, with the number of its class.
    Saved(u64),
    /// A stack slot, by its shape.
    Slot([i64; 2]),
}

/// The values of a function, and then its labels.
pub fn entities(named: &Named, cfg: Option<&Cfg>, callees: &Callees) -> TiVec<EntityId, Entity> {
    let (function, mut entities) = (named.words.function, TiVec::new());
    if let Some((registers, cfg)) = named.registers.as_ref().zip(cfg) {
        let (values, convention) = (&registers.values, function.dialect.convention.as_ref());
        let barred =
            convention.map(|convention| barred_lanes(function, cfg, values, convention, callees));
        for (id, value) in values.all.iter_enumerated() {
            let operand = &function.operands[value.operand];
            let (class, spelling) = match operand.register {
                Some(register) => {
                    (function.dialect.registers[register].class.into(), String::new())
                }
                None => {
                    let class =
                        &function.classes[usize::from(function.class_of_lane(operand.lane))];
                    (xxh3_64(class.prefix.as_bytes()), function.register_name(operand))
                }
            };
            let definition =
                value.first_written_at().and_then(|id| function.statement_of(&function.insts[id]));
            entities.push(Entity {
                kind: match value.is_saved && named.options.abi != Abi::None {
                    true => EntityKind::Saved(class),
                    false => EntityKind::Value(class),
                },
                spelling: spelling.into_bytes().into(),
                lanes: value.lanes,
                live: values.segments[id].into(),
                barred: barred.as_ref().map_or(LaneSet::NONE, |barred| barred[id]),
                is_saved: value.is_saved,
                source_line: definition.map_or(named.fragment.line, |statement| statement.line),
            });
        }
    }
    entities.extend(function.labels.iter().map(|label| Entity {
        spelling: label.name.into(),
        source_line: function.statements[label.statement].line,
        ..Entity::default()
    }));
    entities
}

/// Adds the stack slots behind the other entities. Each is spelled as its address.
pub fn add_slots(printed: &mut Printed, function: &Function, slots: &[Slot]) {
    let first = printed.entities.next_key();
    printed.entities.extend(slots.iter().map(|slot| Entity {
        kind: EntityKind::Slot(slot.shape),
        live: [Span::new(0, 2 * function.insts.len())].into(),
        source_line: function.statements[slot.uses[0].0].line,
        ..Entity::default()
    }));
    for mention in printed.mentions.iter().filter(|mention| mention.entity >= first) {
        printed.entities[mention.entity].spelling = printed.text[mention.span.range()].into();
    }
}

impl Mention {
    /// The same part of the register that `entity` is in, if that has such a part.
    pub fn register_in(&self, registers: &Registers, entity: &Entity) -> Option<RegisterId> {
        let lane = entity.lanes.start + self.lane_offset.unwrap_or(0);
        (lane < registers.lane_count()).then(|| registers.same_view(self.view?, lane))?
    }
}
