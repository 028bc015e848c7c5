//! Time and memory on files of ordinary functions.

use crate::dialects;
use crate::measure::{Table, cost, duration, megabytes, ratio, seconds};
use crate::support::{BINARY, Scratch};

fn size(scratch: &Scratch, file: &str) -> u64 {
    scratch.path(file).metadata().unwrap().len()
}

pub fn throughput(scratch: &Scratch) -> Table {
    let mut table = Table::new(
        "Throughput",
        "4 MB of copies of the samples, against `sed -E` blanking registers and labels in the C \
         locale. Wall-clock time, median of 5 runs.",
        &["Dialect", "sed", "asmcanon", "Speed against sed"],
    );
    for dialect in dialects::available() {
        let file = dialect.large(scratch, 4, false);
        let script = format!("s/{}/_/g", dialect.names);
        let [sed, own] = seconds(scratch, 5, [&["sed", "-E", &script, &file], &[BINARY, &file]]);
        let rate =
            |seconds: f64| format!("{:.0} MB/s", size(scratch, &file) as f64 / 1e6 / seconds);
        table.row(&[&dialect.name, &rate(sed), &rate(own), &ratio(sed, own)]);
    }
    table
}

pub fn startup(scratch: &Scratch) -> Table {
    let mut table = Table::new(
        "Start-up",
        "The smallest sample of each dialect. Wall-clock time, median of 200 runs.",
        &["Dialect", "Lines", "cat", "asmcanon", "Time against cat"],
    );
    for dialect in dialects::available() {
        let files = dialect.programs().into_iter().map(|one| dialect.sample(scratch, 0, one, 0));
        let file = files.min_by_key(|file| size(scratch, file)).unwrap();
        let [cat, own] = seconds(scratch, 200, [&["cat", &file], &[BINARY, &file]]);
        let lines = scratch.read(&file).lines().count();
        table.row(&[&dialect.name, &lines, &duration(cat), &duration(own), &ratio(own, cat)]);
    }
    table
}

pub fn memory(scratch: &Scratch) -> Table {
    let mut table = Table::new(
        "Peak memory",
        "Largest resident set of the filter on copies of the samples, and wall-clock time of one run.",
        &["Dialect", "Input", "Peak", "Time"],
    );
    for dialect in dialects::available() {
        for wanted in [4, 40] {
            let file = dialect.large(scratch, wanted, false);
            let cost = cost(scratch, &[BINARY, &file]);
            let input = megabytes(size(scratch, &file));
            table.row(&[&dialect.name, &input, &cost.memory, &duration(cost.seconds)]);
        }
    }
    table
}

pub fn diff(scratch: &Scratch) -> Table {
    let mut table = Table::new(
        "asmcanon diff",
        "Two files of 4 MB, where one copy of the samples in ten has an edit in each program. \
         Wall-clock time, median of 3 runs.",
        &["Dialect", "Filtering both", "asmcanon diff", "Time against filtering"],
    );
    for dialect in dialects::available() {
        let [a, b] = [false, true].map(|edited| dialect.large(scratch, 4, edited));
        let [left, right, own] =
            seconds(scratch, 3, [&[BINARY, &a], &[BINARY, &b], &[BINARY, "diff", &a, &b]]);
        let both = left + right;
        table.row(&[&dialect.name, &duration(both), &duration(own), &ratio(own, both)]);
    }
    table
}
