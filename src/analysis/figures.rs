//! The figures of a [`Cost`] by name, for tables, totals and conditions.

use super::{Cost, Resource};
use crate::rules::glob::Globs;
use std::collections::BTreeSet;

/// One number that is known of a function. Tables show the figures in this order.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Figure {
    Instructions,
    Resource(Resource),
    /// The peak of live registers of a class.
    Live(String),
    Saved,
    Frame,
    RedZone,
    DynamicFrame,
    StackLoads,
    StackStores,
    Calls,
    VectorBits,
    ScalableVectors,
    Branches,
    UniformBranches,
    DivergentBranches,
    /// How often the mnemonics occur that match a glob.
    Opcode(String),
}

/// Each figure with its key in JSON, its heading, and its weight.
///
/// The weight says how many instructions one more of it is as bad as. It is negative where more is
/// better, and zero where more is neither. Weights order a report, and are no model of speed.
const FIGURES: &[(Figure, &str, &str, f64)] = &[
    (Figure::Instructions, "instructions", "instructions", 1.0),
    (Figure::Resource(Resource::Bytes), "bytes", "bytes", 0.05),
    (Figure::Resource(Resource::Registers), "registers", "registers", 20.0),
    (Figure::Resource(Resource::VectorRegisters), "vector_registers", "vector registers", 20.0),
    (Figure::Resource(Resource::ScalarRegisters), "scalar_registers", "scalar registers", 2.0),
    (
        Figure::Resource(Resource::AccumulatorRegisters),
        "accumulator_registers",
        "accumulator registers",
        20.0,
    ),
    (Figure::Resource(Resource::SharedBytes), "shared_bytes", "shared bytes", 0.05),
    (Figure::Resource(Resource::LdsBytes), "lds_bytes", "LDS bytes", 0.05),
    (Figure::Resource(Resource::ScratchBytes), "scratch_bytes", "scratch bytes", 2.0),
    (Figure::Resource(Resource::SpillStoreBytes), "spill_store_bytes", "bytes spilled", 5.0),
    (Figure::Resource(Resource::SpillLoadBytes), "spill_load_bytes", "bytes reloaded", 5.0),
    (Figure::Resource(Resource::VectorSpills), "vector_spills", "vector spills", 20.0),
    (Figure::Resource(Resource::ScalarSpills), "scalar_spills", "scalar spills", 5.0),
    (Figure::Resource(Resource::Occupancy), "occupancy", "occupancy", -50.0),
    (Figure::Saved, "saved_registers", "saved", 1.0),
    (Figure::Frame, "frame_bytes", "frame", 0.05),
    (Figure::RedZone, "red_zone_bytes", "red zone", 0.05),
    (Figure::DynamicFrame, "dynamic_frame", "dynamic frame", 5.0),
    (Figure::StackLoads, "stack_loads", "stack loads", 2.0),
    (Figure::StackStores, "stack_stores", "stack stores", 2.0),
    (Figure::Calls, "calls", "calls", 2.0),
    (Figure::VectorBits, "vector_bits", "vector bits", -0.1),
    (Figure::ScalableVectors, "scalable_vectors", "scalable vectors", -20.0),
    (Figure::Branches, "branches", "branches", 0.0),
    (Figure::UniformBranches, "branches.uniform", "uniform branches", 0.0),
    (Figure::DivergentBranches, "branches.divergent", "divergent branches", 5.0),
];
const LIVE_KEY: &str = "peak_live.";
const LIVE_WEIGHT: f64 = 0.5;
const OPCODE_KEY: &str = "opcodes.";

impl Figure {
    /// The figure with this key, such as `frame_bytes` or `peak_live.vector`.
    pub fn with_key(key: &str) -> Option<Figure> {
        let member = |prefix: &str| key.strip_prefix(prefix).filter(|name| !name.is_empty());
        let listed = FIGURES.iter().find(|row| row.1 == key).map(|row| row.0.clone());
        listed
            .or_else(|| Some(Figure::Live(member(LIVE_KEY)?.into())))
            .or_else(|| Some(Figure::Opcode(member(OPCODE_KEY)?.into())))
    }

    /// For a message that lists them.
    pub fn keys() -> impl Iterator<Item = String> {
        let families = [format!("{LIVE_KEY}CLASS"), format!("{OPCODE_KEY}MNEMONIC")];
        FIGURES.iter().map(|row| row.1.to_owned()).chain(families)
    }

    fn row(&self) -> Option<&'static (Figure, &'static str, &'static str, f64)> {
        FIGURES.iter().find(|row| row.0 == *self)
    }

    pub fn heading(&self) -> String {
        match self {
            Figure::Live(class) => format!("live {class}"),
            Figure::Opcode(mnemonic) => mnemonic.clone(),
            _ => self.row().map_or("", |row| row.2).to_owned(),
        }
    }

    /// See [`FIGURES`].
    pub fn weight(&self) -> f64 {
        match self {
            Figure::Live(_) => LIVE_WEIGHT,
            _ => self.row().map_or(0.0, |row| row.3),
        }
    }

    /// Whether only some kinds of input give it.
    pub fn is_optional(&self) -> bool {
        use Figure::*;
        matches!(self, Resource(_) | Branches | UniformBranches | DivergentBranches)
    }

    /// Whether a table shows it in the cell of another figure.
    fn is_folded(&self) -> bool {
        matches!(self, Figure::RedZone | Figure::DynamicFrame | Figure::ScalableVectors)
    }
}

impl Cost {
    /// `None` if the input does not give it, or it could not be worked out.
    pub fn get(&self, figure: &Figure) -> Option<u64> {
        let branches = |wanted: fn(bool) -> bool| {
            let all = self.branches.as_ref()?.iter();
            Some(all.filter(|branch| wanted(branch.divergent)).count() as u64)
        };
        match figure {
            Figure::Instructions => Some(self.instructions.into()),
            Figure::Resource(resource) => self.resources.get(resource).copied(),
            Figure::Live(class) => {
                Some(self.peak_live.as_ref()?.get(class).map_or(0, |&n| n.into()))
            }
            Figure::Saved => self.saved_registers.map(u64::from),
            Figure::Frame => self.frame_bytes,
            Figure::RedZone => self.red_zone_bytes,
            Figure::DynamicFrame => self.dynamic_frame.map(u64::from),
            Figure::StackLoads => self.stack_loads.map(u64::from),
            Figure::StackStores => self.stack_stores.map(u64::from),
            Figure::Calls => Some(self.calls.into()),
            Figure::VectorBits => Some(self.vector_bits.into()),
            Figure::ScalableVectors => Some(self.scalable_vectors.into()),
            Figure::Branches => branches(|_| true),
            Figure::UniformBranches => branches(|divergent| !divergent),
            Figure::DivergentBranches => branches(|divergent| divergent),
            Figure::Opcode(pattern) => {
                let pattern = Globs::new(pattern);
                let counts =
                    self.opcodes.iter().filter(|(name, _)| pattern.matches(name.as_bytes()));
                Some(counts.map(|(_, &count)| u64::from(count)).sum())
            }
        }
    }

    /// The figures that apply to any of `costs`, without the counts of opcodes.
    pub fn figures<'a>(costs: impl IntoIterator<Item = &'a Cost>) -> BTreeSet<Figure> {
        use Figure::*;
        let mut figures = BTreeSet::from([Instructions, Calls, VectorBits, ScalableVectors]);
        figures.extend([Saved, Frame, RedZone, DynamicFrame, StackLoads, StackStores]);
        for cost in costs {
            figures.extend(cost.resources.keys().copied().map(Resource));
            figures.extend(cost.peak_live.iter().flatten().map(|(class, _)| Live(class.clone())));
            if cost.branches.is_some() {
                figures.extend([UniformBranches, DivergentBranches]);
            }
        }
        figures
    }

    /// The columns of a table of `costs`.
    pub fn columns<'a>(costs: impl IntoIterator<Item = &'a Cost>) -> Vec<Figure> {
        Cost::figures(costs).into_iter().filter(|figure| !figure.is_folded()).collect()
    }

    /// Its cell in that column, with `?` for what is not known.
    pub fn cell(&self, column: &Figure) -> String {
        let Some(value) = self.get(column) else { return "?".to_owned() };
        match column {
            Figure::Frame => {
                let below = self.red_zone_bytes.filter(|&below| below > 0);
                let below = below.map(|below| format!("+{below}")).unwrap_or_default();
                let dynamic = if self.dynamic_frame == Some(true) { "+dynamic" } else { "" };
                format!("{value}{below}{dynamic}")
            }
            Figure::VectorBits if self.scalable_vectors => "scalable".to_owned(),
            _ => value.to_string(),
        }
    }
}
