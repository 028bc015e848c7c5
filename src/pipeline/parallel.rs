//! Works on jobs on all cores, and hands the results on in order.

use crate::Result;
use std::collections::VecDeque;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;

const MAX_THREADS: usize = 8;
/// How far each thread may run ahead of the output, which bounds the memory.
const JOBS_AHEAD: usize = 4;

/// The jobs that have been claimed and not yet handed on.
struct Window<T> {
    first: usize,
    results: VecDeque<Option<T>>,
    /// A thread has left, because of an error or a panic.
    is_closed: bool,
}

struct Queue<T> {
    window: Mutex<Window<T>>,
    changed: Condvar,
    jobs: usize,
    width: usize,
}

/// Hands `take` the result of `work` for each job, in order.
/// Asking for the number of cores reads several files, so small runs say that they are not `large`.
pub fn in_order<J: Sync, T: Send>(
    jobs: &[J],
    large: bool,
    work: impl Fn(&J) -> T + Sync,
    mut take: impl FnMut(&J, T) -> Result<()>,
) -> Result<()> {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    let threads = if large { (*CORES).min(jobs.len()).min(MAX_THREADS) } else { 1 };
    if threads <= 1 {
        return jobs.iter().try_for_each(|job| take(job, work(job)));
    }
    let queue = Queue {
        window: Mutex::new(Window { first: 0, results: VecDeque::new(), is_closed: false }),
        changed: Condvar::new(),
        jobs: jobs.len(),
        width: threads * JOBS_AHEAD,
    };
    thread::scope(|scope| {
        let _closer = Closer(&queue);
        for _ in 1..threads {
            // If no thread can be had, this one does its share.
            let _ = thread::Builder::new().spawn_scoped(scope, || {
                let _closer = Closer(&queue);
                queue.work_until(|_| false, |job| work(&jobs[job]));
            });
        }
        for job in jobs {
            let is_ready = |window: &Window<T>| matches!(window.results.front(), Some(Some(_)));
            queue.work_until(is_ready, |job| work(&jobs[job]));
            // Only a panic leaves no result, and the scope passes that on.
            let Some(result) = queue.pop() else { break };
            take(job, result)?;
        }
        Ok(())
    })
}

impl<T> Queue<T> {
    fn lock(&self) -> MutexGuard<'_, Window<T>> {
        self.window.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work_until(&self, is_done: impl Fn(&Window<T>) -> bool, mut work: impl FnMut(usize) -> T) {
        let mut window = self.lock();
        while !window.is_closed && !is_done(&window) {
            let job = window.first + window.results.len();
            if job == self.jobs || window.results.len() == self.width {
                window = self.changed.wait(window).unwrap_or_else(PoisonError::into_inner);
                continue;
            }
            window.results.push_back(None);
            drop(window);
            let result = work(job);
            window = self.lock();
            let place = job - window.first;
            window.results[place] = Some(result);
            self.changed.notify_all();
        }
    }

    fn pop(&self) -> Option<T> {
        let mut window = self.lock();
        let result = window.results.front_mut()?.take()?;
        window.results.pop_front();
        window.first += 1;
        self.changed.notify_all();
        Some(result)
    }
}

/// Releases the other threads, however this one leaves.
struct Closer<'a, T>(&'a Queue<T>);

impl<T> Drop for Closer<'_, T> {
    fn drop(&mut self) {
        self.0.lock().is_closed = true;
        self.0.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::in_order;
    use crate::Error;
    use std::hint::black_box;

    #[test]
    fn results_come_in_order_until_one_is_refused() {
        let (jobs, mut taken): (Vec<u64>, Vec<u64>) = ((0..1000).collect(), vec![]);
        let uneven = |&job: &u64| (0..job % 7 * 1000).fold(job, |job, _| black_box(job));
        let result = in_order(&jobs, true, uneven, |_, job| {
            taken.push(job);
            if job < 900 { Ok(()) } else { Err(Error::Usage("enough".into())) }
        });
        assert!(result.is_err());
        assert_eq!(taken, jobs[..=900]);
    }

    #[test]
    fn a_panic_in_any_job_reaches_the_caller() {
        let jobs: Vec<u32> = (0..100).collect();
        for failing in [0, 1, 50, 99] {
            let work = |&job: &u32| assert_ne!(job, failing);
            assert!(
                std::panic::catch_unwind(|| in_order(&jobs, true, work, |_, ()| Ok(()))).is_err()
            );
        }
    }
}
