//! Takes the private slots of the frame out of memory, so that their accesses may pass others.
//!
//! Another thread, a device or a pointer can reach a slot only if its address escapes. The text does
//! not give the size of an object, so one escaping address makes all slots public, but for those in
//! which a register is saved for the caller and from which it is restored.

use super::{Effects, Resource};
use crate::analysis::{Code, Frame, StackAccess};
use crate::ir::{Cfg, Function, InstId, Token};
use rustc_hash::FxHashSet;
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
            || frame.is_dynamic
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
        if frame.taken.iter().any(|address| saves.contains(&Some(address.offset))) {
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
