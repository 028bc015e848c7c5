//! The most registers of each class that hold a value at one time.

use crate::flow::{DeadLanes, WebId, Webs};
use crate::ir::{Cfg, Function};
use std::collections::{BTreeMap, BTreeSet};

/// By the name of the class. What a callee-saved register holds for the caller does not count.
pub fn peak_live(function: &Function, cfg: &Cfg) -> Option<BTreeMap<String, u32>> {
    let (dialect, registers) = (function.dialect, &function.dialect.registers);
    let mut webs = Webs::new(
        registers,
        &function.insts,
        &function.operands,
        cfg,
        function.lane_count(),
        &DeadLanes::new(),
    )
    .ok()?;
    let saved =
        dialect.convention.as_ref().map(|found| found.saved | found.link).unwrap_or_default();
    let callers: BTreeSet<WebId> =
        registers.runs(saved).map(|(_, lane, _)| webs.on_entry(lane)).collect();

    // (class, the register's first lane, program point, change). A register's segments may overlap.
    let mut events: Vec<(&str, u32, u32, i32)> = Vec::new();
    for (id, span) in std::mem::take(&mut webs.segments) {
        let operand = &function.operands[id];
        let (class, register) = match operand.register {
            _ if callers.contains(&webs.of_operand(id)) => continue,
            None => (
                &function.classes[usize::from(function.class_of_lane(operand.lane))].prefix,
                operand.lane,
            ),
            Some(id) => (
                &registers.classes[usize::from(registers[id].class)],
                registers[registers.owner(operand.lane)].lane,
            ),
        };
        events.extend([(class.as_str(), register, span.start, 1), (class, register, span.end, -1)]);
    }
    events.sort_unstable();
    let peak = |class: &[(&str, u32, u32, i32)]| {
        let mut changes = vec![0; 2 * function.insts.len() + 1];
        let mut depth = 0;
        for &(_, _, position, change) in class {
            changes[position as usize] += i32::from(depth + change > 0) - i32::from(depth > 0);
            depth += change;
        }
        let counts = changes.iter().scan(0, |live, change| {
            *live += change;
            Some(*live)
        });
        (class[0].0.to_owned(), counts.max().unwrap_or(0).unsigned_abs())
    };
    Some(events.chunk_by(|a, b| a.0 == b.0).map(peak).collect())
}
