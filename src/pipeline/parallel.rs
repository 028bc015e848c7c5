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
    in_order(
        &batches,
        input.len() > 2 * BATCH_BYTES,
        |mnemonics, batch| run(mnemonics, batch),
        |batch, results| {
            batch.iter().zip(results?).try_for_each(|(&index, result)| take(index, result))
        },
    )
}

/// Hands `take` the result of `work` for each job, in order. Each thread has a state of its own.
/// Asking for the number of cores reads several files, so small runs say that they are not `large`.
pub fn in_order<J: Sync, S: Default, T: Send>(
    jobs: &[J],
    large: bool,
    work: impl Fn(&mut S, &J) -> T + Sync,
    mut take: impl FnMut(&J, T) -> Result<()>,
) -> Result<()> {
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    let threads = if large { cores().min(jobs.len()).min(MAX_THREADS) } else { 1 };
    let mut state = S::default();
    if threads <= 1 {
        return jobs.iter().try_for_each(|job| take(job, work(&mut state, job)));
    }
    thread::scope(|scope| {
        let start_worker = |first: usize| {
            let (sender, receiver) = mpsc::sync_channel(BATCHES_AHEAD);
            let work = &work;
            // If no thread can be had, the sender is dropped and the work is done here instead.
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                let mut state = S::default();
                let mut own = jobs.iter().skip(first).step_by(threads);
                let _ = own.try_for_each(|job| sender.send(work(&mut state, job)));
            });
            receiver
        };
        let workers: Vec<mpsc::Receiver<T>> = (0..threads).map(start_worker).collect();
        jobs.iter().zip(workers.iter().cycle()).try_for_each(|(job, worker)| {
            take(job, worker.recv().unwrap_or_else(|_| work(&mut state, job)))
        })
    })
}
