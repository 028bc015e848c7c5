use crate::rules::lanes::LaneSet;

#[test]
fn a_run_has_its_lanes_as_far_as_a_set_reaches() {
    for first in 0..140 {
        for count in [0, 1, 2, 63, 64, 65, 128, 255] {
            let lanes = (first..first + u32::from(count)).filter(|&lane| lane < LaneSet::LANES);
            assert_eq!(LaneSet::run(first, count).bits(), lanes.map(|lane| 1 << lane).sum());
        }
    }
}
