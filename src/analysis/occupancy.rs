//! How full a kernel can keep a multiprocessor: its theoretical occupancy.

use super::{Cost, Resource};
use crate::rules::glob::Globs;
use crate::rules::schema::resources::Occupancy;

/// The percentage of the warps that `target` can hold which blocks of so many `threads` reach,
/// rounded down. `None` for a machine that the rules do not describe.
///
/// Whole blocks are resident, as many as the scarcest of four things allows: places for blocks,
/// places for warps, registers, and shared memory.
pub fn occupancy(
    rules: &Occupancy,
    target: &[u8],
    threads: u64,
    registers: u64,
    shared_bytes: u64,
) -> Option<u64> {
    let machine = rules.machines.iter().find(|one| Globs::new(&one.names).matches(target))?;
    if threads > rules.most_block_threads? {
        return Some(0);
    }
    let fit = |room: u64, each: u64| room.checked_div(each).unwrap_or(u64::MAX);
    let warp_threads = rules.warp_threads?;
    let warps = threads.checked_next_multiple_of(warp_threads)? / warp_threads;
    let warp_registers =
        registers.checked_mul(warp_threads)?.checked_next_multiple_of(rules.register_unit?)?;
    let warps_by_registers =
        fit(rules.partition_registers?, warp_registers).saturating_mul(rules.partitions?);
    let block_bytes = shared_bytes
        .checked_add(machine.shared_reserved)?
        .checked_next_multiple_of(machine.shared_unit)?;
    let blocks = fit(machine.warps.min(warps_by_registers), warps)
        .min(fit(machine.shared_bytes, block_bytes))
        .min(machine.blocks);
    (blocks * warps).checked_mul(100)?.checked_div(machine.warps)
}

/// How many waves of a kernel each partition of `target` can hold, as LLVM counts them: registers
/// limit the waves one by one, and LDS by whole blocks of so many `threads`.
pub fn waves(
    rules: &Occupancy,
    target: &[u8],
    threads: u64,
    wave_threads: u64,
    cost: &Cost,
) -> Option<u64> {
    let simd = rules.simds.iter().find(|one| Globs::new(&one.names).matches(target))?;
    let needed = |resource: Resource| Some(*cost.resources.get(&resource)?.max(&1));
    let registers = needed(Resource::VectorRegisters)?.checked_mul(wave_threads)?;
    let by_vectors =
        simd.registers.checked_div(registers.checked_next_multiple_of(simd.register_unit)?)?;
    let by_scalars = simd.scalar_registers.unwrap_or(u64::MAX) / needed(Resource::ScalarRegisters)?;
    let (partitions, block_waves) = (rules.partitions?.max(1), threads.div_ceil(wave_threads));
    let blocks = simd.waves.checked_mul(partitions)?.checked_div(block_waves)?;
    let blocks = blocks.min(simd.lds_bytes / needed(Resource::LdsBytes)?);
    Some((blocks * block_waves).div_ceil(partitions).min(by_vectors).min(by_scalars))
}
