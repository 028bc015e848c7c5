//! Works on pieces in batches, on all cores, and hands the results on in order.

use crate::effects::Mnemonics;
use crate::syntax::Piece;
use crate::{Input, Result};
use std::sync::mpsc;
use std::thread;

const BATCH_BYTES: u64 = 1 << 16;
const MAX_THREADS: usize = 8;
/// How far a thread may run ahead of the output, which bounds the memory.
const BATCHES_AHEAD: usize = 2;

pub fn each_piece<'r, T: Send>(
    input: &Input,
    pieces: &[Piece],
    chosen: &[u32],
    work: impl Fn(&mut Mnemonics<'r>, &Piece, &[u8]) -> T + Sync,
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
    let run = |mnemonics: &mut Mnemonics<'r>, batch: &[u32]| -> Result<Vec<T>> {
        let start = range(batch[0]).start;
        let text = input.read(start..range(batch[batch.len() - 1]).end)?;
        let within = |piece: &Piece| {
            &text[(piece.range.start - start) as usize..(piece.range.end - start) as usize]
        };
        Ok(batch
            .iter()
            .map(|&index| &pieces[index as usize])
            .map(|piece| work(mnemonics, piece, within(piece)))
            .collect())
    };
    let mut take_all = |batch: &[u32], results: Vec<T>| {
        batch.iter().zip(results).try_for_each(|(&index, result)| take(index, result))
    };

    // Asking for the number of cores reads several files, which a small input should not pay for.
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    let threads =
        if input.len() > 2 * BATCH_BYTES { cores().min(batches.len()).min(MAX_THREADS) } else { 1 };
    if threads <= 1 {
        let mut mnemonics = Mnemonics::default();
        return batches.iter().try_for_each(|batch| take_all(batch, run(&mut mnemonics, batch)?));
    }
    thread::scope(|scope| {
        let start_worker = |first: usize| {
            let (sender, receiver) = mpsc::sync_channel(BATCHES_AHEAD);
            let (batches, run) = (&batches, &run);
            // If no thread can be had, the sender is dropped and the work is done here instead.
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                let mut mnemonics = Mnemonics::default();
                let mut own = batches.iter().skip(first).step_by(threads);
                let _ = own.try_for_each(|batch| sender.send(run(&mut mnemonics, batch)));
            });
            receiver
        };
        let workers: Vec<mpsc::Receiver<Result<Vec<T>>>> = (0..threads).map(start_worker).collect();
        batches.iter().zip(workers.iter().cycle()).try_for_each(|(batch, worker)| {
            take_all(
                batch,
                worker.recv().unwrap_or_else(|_| run(&mut Mnemonics::default(), batch))?,
            )
        })
    })
}
