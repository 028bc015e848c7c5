//! Works on jobs on all cores, and hands the results on in order.

use crate::Result;
use std::collections::VecDeque;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, Scope, ScopedJoinHandle};

const MAX_THREADS: usize = 8;
/// How far each thread may run ahead of the output, which bounds the memory.
const JOBS_AHEAD: usize = 8;
const DRAWN_AHEAD: usize = 3;

struct Window<I: Iterator, T> {
    /// `None` while a thread draws from them, and once they have run out.
    jobs: Option<I>,
    has_run_out: bool,
    /// A few are drawn ahead, so that no thread need wait for the one that is drawing.
    drawn: VecDeque<I::Item>,
    /// Of the jobs that have been claimed and not yet handed on.
    first: usize,
    results: VecDeque<Option<T>>,
    /// A thread has left, because of an error or a panic.
    is_closed: bool,
    waiting: usize,
}

struct Queue<I: Iterator, T> {
    window: Mutex<Window<I, T>>,
    changed: Condvar,
    threads: usize,
}

/// Hands `take` the result of `work` for each job, in order. Whichever thread is free draws the
/// next job. Asking for the number of cores reads several files, so small runs allow one thread.
pub fn in_order<I: Iterator<Item: Send> + Send, T: Send>(
    mut jobs: I,
    most_threads: usize,
    work: impl Fn(I::Item) -> T + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    let threads = if most_threads > 1 { (*CORES).min(most_threads).min(MAX_THREADS) } else { 1 };
    if threads <= 1 {
        return jobs.try_for_each(|job| take(work(job)));
    }
    let (drawn, results) = Default::default();
    let window = Window {
        jobs: Some(jobs),
        has_run_out: false,
        drawn,
        first: 0,
        results,
        is_closed: false,
        waiting: 0,
    };
    let queue = Queue { window: Mutex::new(window), changed: Condvar::new(), threads };
    thread::scope(|scope| {
        let _closer = Closer(&queue);
        for _ in 1..threads {
            // If no thread can be had, this one does its share.
            spawn(scope, || {
                let _closer = Closer(&queue);
                queue.work_until(|_| false, &work);
            });
        }
        loop {
            queue.work_until(Window::is_ready, &work);
            // Before the end, only a panic leaves no result, and the scope passes that on.
            let Some(result) = queue.pop() else { return Ok(()) };
            take(result)?;
        }
    })
}

/// Does two things, at once if they are `large`.
pub fn both<A: Send, B>(
    large: bool,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B,
) -> (A, B) {
    let a = Mutex::new(Some(a));
    let run_a = || a.lock().unwrap_or_else(PoisonError::into_inner).take().map(|a| a());
    thread::scope(|scope| {
        let other = large.then(|| spawn(scope, run_a)).flatten();
        let b = b();
        let a = match other {
            Some(other) => other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            None => run_a(),
        };
        (a.expect("just one thread has taken it"), b)
    })
}

/// A new thread is often put on its parent's core, and waits there for milliseconds. So the parent
/// sleeps until it runs, and is then woken on a core that is free.
fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Option<ScopedJoinHandle<'scope, T>> {
    let (starting, started) = mpsc::channel::<()>();
    let thread = thread::Builder::new().spawn_scoped(scope, || {
        drop(starting);
        work()
    });
    let _ = started.recv();
    thread.ok()
}

impl<I: Iterator, T> Window<I, T> {
    /// The next result is there, or none will come.
    fn is_ready(&self) -> bool {
        self.results.front().map_or(self.has_run_out && self.drawn.is_empty(), Option::is_some)
    }
}

impl<I: Iterator, T> Queue<I, T> {
    fn lock(&self) -> MutexGuard<'_, Window<I, T>> {
        self.window.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work_until(&self, is_done: impl Fn(&Window<I, T>) -> bool, work: impl Fn(I::Item) -> T) {
        let mut window = self.lock();
        while !window.is_closed && !is_done(&window) {
            let is_full = window.results.len() == self.threads * JOBS_AHEAD;
            if window.drawn.len() < self.threads * DRAWN_AHEAD
                && let Some(mut jobs) = window.jobs.take()
            {
                drop(window);
                let job = jobs.next();
                window = self.lock();
                (window.has_run_out, window.jobs) = (job.is_none(), job.is_some().then_some(jobs));
                window.drawn.extend(job);
            } else if !is_full && let Some(job) = window.drawn.pop_front() {
                let number = window.first + window.results.len();
                window.results.push_back(None);
                drop(window);
                let result = work(job);
                window = self.lock();
                let place = number - window.first;
                window.results[place] = Some(result);
            } else {
                window.waiting += 1;
                window = self.changed.wait(window).unwrap_or_else(PoisonError::into_inner);
                window.waiting -= 1;
                continue;
            }
            self.wake(&window);
        }
    }

    fn pop(&self) -> Option<T> {
        let mut window = self.lock();
        let result = window.results.front_mut()?.take()?;
        window.results.pop_front();
        window.first += 1;
        self.wake(&window);
        Some(result)
    }

    /// That takes a system call, even if nobody waits.
    fn wake(&self, window: &Window<I, T>) {
        if window.waiting > 0 {
            self.changed.notify_all();
        }
    }
}

/// Releases the other threads, however this one leaves.
struct Closer<'a, I: Iterator, T>(&'a Queue<I, T>);

impl<I: Iterator, T> Drop for Closer<'_, I, T> {
    fn drop(&mut self) {
        self.0.lock().is_closed = true;
        self.0.changed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::{both, in_order};
    use crate::Error;
    use std::hint::black_box;

    #[test]
    fn results_come_in_order_until_one_is_refused() {
        let (jobs, mut taken): (Vec<u64>, Vec<u64>) = ((0..1000).collect(), vec![]);
        let uneven = |&job: &u64| (0..job % 7 * 1000).fold(job, |job, _| black_box(job));
        let result = in_order(jobs.iter(), 8, uneven, |job| {
            taken.push(job);
            if job < 900 { Ok(()) } else { Err(Error::Usage("enough".into())) }
        });
        assert!(result.is_err());
        assert_eq!(taken, jobs[..=900]);
    }

    #[test]
    fn two_things_take_two_threads_only_if_they_are_large() {
        let here = || std::thread::current().id();
        for large in [false, true] {
            let (a, b) = both(large, here, here);
            assert_eq!((a != here(), b), (large, here()));
        }
    }

    #[test]
    fn a_panic_in_any_job_reaches_the_caller() {
        let jobs: Vec<u32> = (0..100).collect();
        for failing in [0, 1, 50, 99] {
            let work = |&job: &u32| assert_ne!(job, failing);
            assert!(std::panic::catch_unwind(|| in_order(jobs.iter(), 8, work, Ok)).is_err());
        }
    }
}
