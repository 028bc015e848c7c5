//! The keys `analysis.resources` and `analysis.occupancy` as written. docs/rules.md is their
//! manual.

use super::{Merge, Words};
use serde::{Deserialize, Serialize};

/// A figure that only some inputs give. Its name in snake case is its field in JSON.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    Bytes,
    Registers,
    VectorRegisters,
    ScalarRegisters,
    AccumulatorRegisters,
    SharedBytes,
    LdsBytes,
    ScratchBytes,
    SpillStoreBytes,
    SpillLoadBytes,
    VectorSpills,
    ScalarSpills,
    Occupancy,
}

section!(Resources {
    /// Its group names the function that the lines from here on are about.
    subject: Option<String>,
    /// Nothing else does. Without this, so does the start of a function.
    named_only: Option<bool>,
    records: Vec<Record>,
    /// Its group is the size of the frame, with or without a sign. The first match counts.
    frame: Option<String>,
    /// A function with such a line may need more stack than its frame.
    dynamic_frame: Option<String>,
});

/// A line that gives a figure of a function. Several entries for one figure add up.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub figure: Resource,
    /// Its first group is the number. The last match counts.
    #[serde(rename = "match")]
    pub pattern: String,
    #[serde(default)]
    pub hint: String,
    /// If given, every match counts, and for so much.
    pub each: Option<u64>,
    /// The first match counts instead.
    #[serde(default)]
    pub first: bool,
}

section!(Occupancy {
    /// Its group names the machine for the functions that follow.
    target: Option<String>,
    /// The product of its groups is the size of block that a function was compiled for.
    block_size: Option<String>,
    /// These hold for all machines.
    warp_threads: Option<u64>,
    most_block_threads: Option<u64>,
    /// A multiprocessor has so many partitions, and a warp's registers all lie in one.
    partitions: Option<u64>,
    partition_registers: Option<u64>,
    /// A warp gets a multiple of so many registers.
    register_unit: Option<u64>,
    machines: Vec<Machine>,
    /// For machines that count it in waves. The pattern's group is the number of threads in one.
    simds: Vec<Simd>,
    wave_size: Option<String>,
});

/// What one partition can hold at a time, on a machine whose occupancy is its number of waves.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Simd {
    pub names: Words,
    pub waves: u64,
    /// Those of all threads together. A wave gets a multiple of the unit.
    pub registers: u64,
    pub register_unit: u64,
    /// None if they never run out.
    pub scalar_registers: Option<u64>,
    /// The partitions share these.
    pub lds_bytes: u64,
}

/// What one multiprocessor can hold at a time.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Machine {
    pub names: Words,
    pub warps: u64,
    pub blocks: u64,
    pub shared_bytes: u64,
    /// A block gets a multiple of so many bytes of shared memory.
    pub shared_unit: u64,
    /// What the system takes of that memory for each block.
    #[serde(default)]
    pub shared_reserved: u64,
}
