//! Works on jobs on all cores, and hands the results on in order.

use crate::Result;
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

const MAX_THREADS: usize = 8;
/// How far each thread may run ahead of the output, which bounds the memory.
const JOBS_AHEAD: usize = 8;

/// Hands `take` the result of `work` for each job, in order, until it fails. Asking for the number
/// of cores reads several files, so a caller with little work passes 1 for `most_threads`.
pub fn in_order<J, T: Send>(
    jobs: impl Iterator<Item = J> + Send,
    most_threads: usize,
    work: impl Fn(J) -> T + Sync,
    take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let threads = if most_threads > 1 { cores().min(most_threads).min(MAX_THREADS) } else { 1 };
    in_order_on(jobs, threads, work, take)
}

pub fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// The same on just so many threads.
pub fn in_order_on<J, T: Send>(
    jobs: impl Iterator<Item = J> + Send,
    threads: usize,
    work: impl Fn(J) -> T + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let jobs = Mutex::new(jobs.fuse());
    let lock = || jobs.lock().unwrap_or_else(PoisonError::into_inner);
    thread::scope(|scope| {
        // A worker queues a channel for its result while it holds the lock, so the queue is in order.
        let (queue, results) = sync_channel::<Receiver<T>>(threads * JOBS_AHEAD);
        for _ in (0..threads).filter(|_| threads > 1) {
            let (queue, lock, work) = (queue.clone(), &lock, &work);
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                loop {
                    let ((result, receiver), mut jobs) = (sync_channel(1), lock());
                    let Some(job) = jobs.next().filter(|_| queue.send(receiver).is_ok()) else {
                        return;
                    };
                    drop(jobs);
                    let _ = result.send(work(job));
                }
            });
        }
        drop(queue);
        // Only a panic leaves a channel empty, and the scope passes that on.
        results.into_iter().map_while(|result| result.recv().ok()).try_for_each(&mut take)
    })?;
    // If no thread was wanted, or none could be had, the jobs are still there.
    lock().try_for_each(|job| take(work(job)))
}

/// Does two things, at once if they are `large`.
pub fn both<A: Send, B>(large: bool, a: impl Fn() -> A + Sync, b: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let other = large.then(|| thread::Builder::new().spawn_scoped(scope, &a).ok()).flatten();
        let b = b();
        match other.map(|other| other.join()) {
            Some(done) => (done.unwrap_or_else(|panic| std::panic::resume_unwind(panic)), b),
            None => (a(), b),
        }
    })
}
