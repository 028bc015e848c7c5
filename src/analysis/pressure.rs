//! The most registers of each class that hold a value at one time.

use super::Function;
use crate::effects::VARIABLE;
use crate::flow::{Graph, Webs};
use std::collections::{BTreeMap, BTreeSet};

/// By the name of the class. What a callee-saved register holds for the caller does not count.
pub fn peak_live(function: &Function, graph: &Graph) -> Option<BTreeMap<String, u32>> {
    let Function { dialect, body, code, .. } = *function;
    let (registers, machine_lanes) = (&dialect.registers, dialect.registers.lane_count());
    let mut webs = Webs::new(dialect, code, graph, machine_lanes as usize + body.variables.len())?;
    let saved =
        dialect.convention.as_ref().map(|found| found.saved | found.link).unwrap_or_default();
    let callers: BTreeSet<u32> =
        registers.runs(saved).map(|(_, lane, _)| webs.root(webs.first_entry + lane)).collect();

    // (class, register, position, change), where a register's own segments may overlap.
    let mut events: Vec<(&str, u32, u32, i32)> = Vec::new();
    for &(node, span) in &std::mem::take(&mut webs.segments) {
        let access = &code.accesses[node as usize];
        let (class, register) = match access.register {
            _ if callers.contains(&webs.root(node)) => continue,
            VARIABLE => {
                let class = body.variables[(access.lane - machine_lanes) as usize];
                (&body.classes[usize::from(class)].prefix, access.lane)
            }
            id => (
                &registers.classes[usize::from(registers[id].class)],
                registers.owner(access.lane).into(),
            ),
        };
        events.extend([(class.as_str(), register, span.start, 1), (class, register, span.end, -1)]);
    }
    events.sort_unstable();
    let peak = |class: &[(&str, u32, u32, i32)]| {
        let mut changes = vec![0; 2 * code.steps.len() + 1];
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
