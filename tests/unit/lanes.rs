use crate::rules::lanes::{LaneSet, NARROW, WIDE};

fn check_runs<const N: usize>() {
    for first in 0..LaneSet::<N>::LANES + 12 {
        for count in [0, 1, 2, 63, 64, 65, 128, 255] {
            let run = LaneSet::<N>::run(first, count);
            let lanes = first..(first + u32::from(count)).min(LaneSet::<N>::LANES);
            assert!(run.iter().eq(lanes.clone()));
            assert_eq!((run.first(), run.has(first)), (lanes.clone().next(), !lanes.is_empty()));
            assert_eq!(run.shifted_up(), LaneSet::run(first + 1, count));
            assert!(run.shifted_down().iter().eq(lanes.filter_map(|lane| lane.checked_sub(1))));
        }
        assert!(LaneSet::<N>::below(first).iter().eq(0..first.min(LaneSet::<N>::LANES)));
    }
}

#[test]
fn a_run_has_its_lanes_as_far_as_a_set_reaches() {
    check_runs::<NARROW>();
    check_runs::<WIDE>();
}
