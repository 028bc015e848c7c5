use crate::Error;
use crate::parallel::{both, in_order};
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
