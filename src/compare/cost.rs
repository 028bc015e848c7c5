//! What a change does to the cost of a function, and to the uniformity of its branches.

use super::Costs;
use super::part::{Part, PartKind, Row, Verdict};
use super::side::Side;
use crate::Result;
use crate::analysis::{Branch, Cost};
use crate::syntax::FragmentId;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// `--json` has them all.
const MAX_OPCODES_SHOWN: usize = 12;

#[derive(Debug, Serialize)]
pub struct CostChange {
    old: Option<Cost>,
    new: Option<Cost>,
    /// By how much each count moved.
    opcodes: BTreeMap<String, i64>,
    lost_uniformity: Vec<BranchPair>,
}

#[derive(Debug, Serialize)]
struct BranchPair {
    old_line: u32,
    new_line: u32,
}

pub fn add_costs(sides: &mut [Side; 2], wanted: Costs, parts: &mut [Part]) -> Result<()> {
    // Under other names a function may take more bytes or registers, and under a lossy switch more
    // of anything.
    let is_wanted = |part: &&mut Part| {
        let differs = part.verdict != Verdict::Identical;
        part.kind == PartKind::Function
            && (wanted == Costs::All || wanted == Costs::Differing && differs)
    };
    let parts: Vec<&mut Part> = parts.iter_mut().filter(is_wanted).collect();
    if parts.is_empty() {
        return Ok(());
    }
    let mut costs_of = |side: usize| -> Result<FxHashMap<FragmentId, Cost>> {
        let Some(module) = sides[side].module.filter(|module| module.dialect.ssa.is_none()) else {
            return Ok(FxHashMap::default());
        };
        let chosen: BTreeSet<FragmentId> =
            parts.iter().filter_map(|part| part.first_fragments[side]).collect();
        let chosen: Vec<FragmentId> = chosen.into_iter().collect();
        let (costs, report) = module.costs(&chosen)?;
        sides[side].report.shortfalls.extend(report.shortfalls);
        Ok(chosen.into_iter().zip(costs).collect())
    };
    let costs = [costs_of(0)?, costs_of(1)?];
    for part in parts {
        let [old, new] = [0, 1].map(|side| costs[side].get(&part.first_fragments[side]?).cloned());
        if old.is_none() && new.is_none() {
            continue;
        }
        let change = CostChange::new(old, new, &part.rows);
        if part.verdict.is_same() && (change.old == change.new || change.lines().is_empty()) {
            part.steady_cost = change.new;
        } else {
            part.cost = Some(change);
        }
    }
    Ok(())
}

impl Part {
    /// For each side that has the function, if `View::costs` has asked for it.
    pub(crate) fn costs(&self) -> [Option<&Cost>; 2] {
        match &self.cost {
            Some(CostChange { old, new, .. }) => [old.as_ref(), new.as_ref()],
            None => [self.steady_cost.as_ref(); 2],
        }
    }
}

impl CostChange {
    fn new(old: Option<Cost>, new: Option<Cost>, rows: &[Row]) -> Self {
        let mut opcodes: BTreeMap<String, i64> = BTreeMap::new();
        for (cost, sign) in [(&old, -1), (&new, 1)] {
            for (name, &count) in cost.iter().flat_map(|cost| &cost.opcodes) {
                *opcodes.entry(name.clone()).or_default() += sign * i64::from(count);
            }
        }
        opcodes.retain(|_, moved| *moved != 0);
        let branches = [&old, &new].map(|cost| {
            cost.as_ref().and_then(|cost| cost.branches.as_deref()).unwrap_or_default()
        });
        let lost_uniformity = lost_uniformity(branches, rows);
        CostChange { old, new, opcodes, lost_uniformity }
    }

    /// For people: the figures that moved, or all of a function that only one side has.
    pub fn lines(&self) -> Vec<String> {
        let (old, new) = match (&self.old, &self.new) {
            (Some(old), Some(new)) => (old, new),
            (Some(only), None) | (None, Some(only)) => {
                let columns = Cost::columns([only]).into_iter();
                let told = columns.filter(|column| only.cell(column) != "0");
                let told =
                    told.map(|column| format!("{} {}", column.heading(), only.cell(&column)));
                return vec![told.collect::<Vec<_>>().join(", ")];
            }
            (None, None) => return Vec::new(),
        };
        let moved = Cost::columns([old, new]).into_iter().filter_map(|column| {
            let [old, new] = [old, new].map(|cost| cost.cell(&column));
            (old != new).then(|| format!("{} {old} -> {new}", column.heading()))
        });
        let mut opcodes: Vec<(&String, &i64)> = self.opcodes.iter().collect();
        opcodes.sort_by_key(|&(_, moved)| Reverse(moved.abs()));
        let others = opcodes.split_off(opcodes.len().min(MAX_OPCODES_SHOWN)).len();
        opcodes.sort_by_key(|&(_, moved)| *moved < 0);
        let opcodes = opcodes.iter().map(|(name, moved)| format!("{moved:+} {name}"));
        let opcodes = opcodes.chain((others > 0).then(|| format!("and {others} more")));
        let mut lines =
            vec![moved.collect::<Vec<_>>().join(", "), opcodes.collect::<Vec<_>>().join(", ")];
        lines.retain(|line| !line.is_empty());
        lines.extend(self.lost_uniformity.iter().map(|BranchPair { old_line, new_line }| {
            format!(
                "the branch on line {new_line} is no longer uniform (it was on line {old_line})"
            )
        }));
        lines
    }
}

/// A branch's counterpart is on the same row of the diff, or else in the same run of changes.
fn lost_uniformity(branches: [&[Branch]; 2], rows: &[Row]) -> Vec<BranchPair> {
    let by_line: [FxHashMap<u32, bool>; 2] = branches
        .map(|branches| branches.iter().map(|branch| (branch.line, branch.divergent)).collect());
    let mut lost = Vec::new();
    for run in rows.chunk_by(|a, b| a.side().is_some() && b.side().is_some()) {
        let [old, new] = [0, 1].map(|side| {
            let lines = run.iter().filter_map(|row| row.lines[side]);
            let mut lines: Vec<u32> =
                lines.filter(|line| by_line[side].contains_key(line)).collect();
            lines.dedup();
            lines
        });
        // Where branches came or went, which is which cannot be told; the counts still show it.
        if old.len() == new.len() {
            let pairs =
                old.into_iter().zip(new).filter(|(old, new)| !by_line[0][old] && by_line[1][new]);
            lost.extend(pairs.map(|(old_line, new_line)| BranchPair { old_line, new_line }));
        }
    }
    lost
}
