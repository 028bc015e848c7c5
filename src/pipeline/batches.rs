//! Reads the pieces of a file in batches, and works on them in parallel.

use super::memory::{Memories, Memory};
use super::parallel::in_order;
use crate::syntax::Piece;
use crate::{Input, Result};

const BATCH_BYTES: u64 = 1 << 15;
/// Below this, starting a thread costs more than it saves.
const PARALLEL_BYTES: u64 = 1 << 16;

pub fn each_piece<'r, T: Send>(
    input: &Input,
    pieces: &[Piece],
    chosen: &[u32],
    memories: &Memories<'r>,
    work: impl Fn(&mut Memory<'r>, &Piece, &[u8]) -> T + Sync,
    mut take: impl FnMut(u32, T) -> Result<()>,
) -> Result<()> {
    let range = |index: u32| pieces[index as usize].range.clone();
    let mut bytes = 0;
    let batches: Vec<&[u32]> = chosen
        .chunk_by(|&a, &b| {
            bytes += range(a).end - range(a).start;
            let goes_on = bytes < BATCH_BYTES && range(a).end == range(b).start;
            bytes *= u64::from(goes_on);
            goes_on
        })
        .collect();
    let run = |memory: &mut Memory<'r>, batch: &[u32]| -> Result<Vec<T>> {
        let start = range(batch[0]).start;
        let text = input.read(start..range(batch[batch.len() - 1]).end)?;
        let one = |&index: &u32| {
            let within = range(index).start - start..range(index).end - start;
            work(memory, &pieces[index as usize], &text[within.start as usize..within.end as usize])
        };
        Ok(batch.iter().map(one).collect())
    };
    in_order(
        &batches,
        input.len() > PARALLEL_BYTES,
        |batch| memories.lend(|memory| run(memory, batch)),
        |batch, results| {
            batch.iter().zip(results?).try_for_each(|(&index, result)| take(index, result))
        },
    )
}
