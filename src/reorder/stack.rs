//! Takes the private slots of the frame out of memory, so that their accesses may pass others.
//!
//! Another thread, a device or a pointer can reach a slot only if its address escapes. The text does
//! not give the size of an object, so one escaping address makes all slots public, but for those in
//! which a register is saved for the caller and from which it is restored.

use super::{Effects, Resource};
use crate::analysis::{Code, Frame, StackAccess};
use crate::ir::{Cfg, Function, InstId, Token};
use crate::rules::lanes::LaneSet;
use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiSlice;

/// A wider access is not followed byte by byte, and keeps the whole frame in memory.
const MAX_ACCESS_BYTES: u32 = 256;

/// A frame whose accesses are all known.
pub struct KnownFrame {
    pub frame: Frame,
    /// The offsets at which registers are saved and restored, if no object lies among those.
    restored: FxHashSet<i64>,
}

impl KnownFrame {
    pub fn new(code: &Code, cfg: &Cfg, effects: &TiSlice<InstId, Effects>) -> Option<Self> {
        let (function, dialect) = (code.function, code.dialect);
        let convention = dialect.convention.as_ref().filter(|_| dialect.facts.has_stack())?;
        let frame = Frame::new(code, cfg);
        let recorded: FxHashSet<InstId> = frame.accesses.iter().map(|access| access.inst).collect();
        let is_stack =
            |token: &Token| token.register().is_some_and(|id| convention.stack.contains(&id));
        let has_unknown_access = function.insts.iter_enumerated().any(|(id, inst)| {
            effects[id].reads.iter().any(is_memory)
                && !recorded.contains(&id)
                && function.arguments_of(inst).iter().any(is_stack)
        });
        let is_followed = |access: &StackAccess| {
            access.address.region == 0 && (1..=MAX_ACCESS_BYTES).contains(&access.bytes)
        };
        if frame.is_partial
            || frame.is_guessed
            || frame.is_dynamic
            || frame.highest_at_call.is_some() && dialect.effects.callees_pop
            || has_unknown_access && frame.taken.is_empty()
            || !frame.accesses.iter().all(is_followed)
        {
            return None;
        }
        let saves = |loads: bool| -> FxHashSet<i64> {
            let saves =
                frame.accesses.iter().filter(|access| access.is_save && access.loads == loads);
            saves.map(|access| access.address.offset).collect()
        };
        let mut restored = &saves(false) & &saves(true);
        let saves = restored.iter().min().copied()..=restored.iter().max().copied();
        if frame.taken.iter().any(|address| saves.contains(&Some(address.offset)))
            || !are_saves_plain(function, &frame, convention.saved | convention.link)
        {
            restored.clear();
        }
        Some(KnownFrame { frame, restored })
    }

    pub fn is_private(&self, access: &StackAccess) -> bool {
        let offset = access.address.offset;
        // The caller's arguments lie above the frame.
        offset + i64::from(access.bytes) <= 0
            && (self.frame.taken.is_empty() || access.is_save && self.restored.contains(&offset))
    }
}

/// Whether each of the registers `kept` is saved in one place, and loaded from there only into itself.
/// If not, such a place may be a variable, as one that holds `__builtin_return_address(0)`.
fn are_saves_plain(function: &Function, frame: &Frame, kept: LaneSet) -> bool {
    let by_inst = frame.accesses.chunk_by(|a, b| a.inst == b.inst).filter(|own| own[0].is_save);
    let (saves, restores): (Vec<_>, Vec<_>) = by_inst.partition(|own| own[0].stores);
    let (mut held, mut all): (FxHashMap<i64, LaneSet>, _) = (FxHashMap::default(), LaneSet::NONE);
    let is_single = saves.iter().all(|own| {
        // The frame pointer may be the base of the address.
        let base = function.dialect.convention.as_ref().filter(|_| !own[0].is_from_stack_pointer);
        let lanes = function.access(&function.insts[own[0].inst]).reads
            & kept
            & !base.map_or(LaneSet::NONE, |c| c.frame);
        let new = lanes & !held.get(&own[0].address.offset).copied().unwrap_or_default();
        own.iter().for_each(|half| *held.entry(half.address.offset).or_default() |= lanes);
        let is_first = !new.meets(all);
        all |= lanes;
        is_first
    });
    is_single
        && restores.iter().all(|own| {
            let found = own.iter().filter_map(|half| held.get(&half.address.offset));
            let found = found.fold(LaneSet::NONE, |all, &lanes| all | lanes);
            let loaded = function.access(&function.insts[own[0].inst]).writes;
            found.is_empty() || !loaded.meets(!function.dialect.registers.whole(found))
        })
}

fn is_memory(resource: &Resource) -> bool {
    matches!(resource, Resource::Memory(_))
}

/// Says whether no address in the frame escapes.
pub fn add_frame(function: &Function, cfg: &Cfg, effects: &mut TiSlice<InstId, Effects>) -> bool {
    let Some(known @ KnownFrame { frame, .. }) =
        &KnownFrame::new(&Code::new(function), cfg, effects)
    else {
        return false;
    };
    for accesses in frame.accesses.chunk_by(|a, b| a.inst == b.inst) {
        let effects = &mut effects[accesses[0].inst];
        if effects.is_barrier {
            continue;
        }
        // Each access to the frame depends on the stack pointer. So one of unknown width keeps its
        // place among them all if it counts as setting that.
        effects.reads.push(Resource::Fixed);
        effects.writes.extend((!effects.is_sized).then_some(Resource::Fixed));
        if accesses.iter().all(|access| known.is_private(access)) && effects.is_sized {
            effects.reads.retain(|read| !is_memory(read));
            effects.writes.retain(|written| !is_memory(written));
        }
        for access in accesses {
            let bytes = (0..i64::from(access.bytes))
                .map(|byte| Resource::Stack(access.address.offset + byte));
            // The width errs on the large side, so a store may keep some of these bytes.
            effects.reads.extend(bytes.clone());
            effects.writes.extend(bytes.filter(|_| access.stores || !access.loads));
        }
    }
    frame.taken.is_empty()
}
