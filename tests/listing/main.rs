//! Disassembly and object files, as the real tools make them.

#[path = "../support/mod.rs"]
mod support;

mod bytes;
mod containers;
mod hidden_uses;
mod linked;
mod objdump;
mod objects;
mod reach;
mod sass;
mod toolkit;

use std::collections::HashMap;
use support::{Scratch, have};

/// Each with a compiler and an objdump of that prefix.
const TARGETS: [&str; 5] = [
    "x86_64-linux-gnu",
    "i686-linux-gnu",
    "aarch64-linux-gnu",
    "arm-linux-gnueabihf",
    "riscv64-linux-gnu",
];

const PROGRAM: &str = r#"
int puts(const char *), sink(int), drain(int);
int served, refused;
static int weights[4] = {3, 5, 7, 11};

int weigh(const int *items, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) {
        total += weights[items[i] & 3]++ * items[i];
        /* more */
    }
    return total;
}

int serve(int order) {
    if (order < 0) return puts("refused") + 1;
    served++;
    return sink(order) + 2;
}

double scale(double x) { return x * 2.7182; }
"#;

fn targets() -> impl Iterator<Item = &'static str> {
    TARGETS.into_iter().filter(|t| have(&[&format!("{t}-gcc"), &format!("{t}-objdump")]))
}

/// `text` with one change, which must apply.
fn edited(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "no {from} in {text}");
    text.replace(from, to)
}

/// Writes `source` to `name` and builds it into `built`.
fn build(scratch: &Scratch, command: &str, name: &str, source: &str) {
    scratch.write(name, source);
    scratch.run(&format!("{command} {name} -o built"));
}

/// How many lines one text has and the other lacks, as (removed, added).
fn changed_lines(before: &str, after: &str) -> (usize, usize) {
    let mut counts: HashMap<&str, isize> = HashMap::new();
    before.lines().for_each(|line| *counts.entry(line).or_default() += 1);
    after.lines().for_each(|line| *counts.entry(line).or_default() -= 1);
    let sum = |sign: isize| counts.values().map(|count| (count * sign).max(0) as usize).sum();
    (sum(1), sum(-1))
}

/// The exit status, the output and the messages of asmcanon.
fn outcome(command: &mut assert_cmd::Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    (output.status.code().unwrap(), text(&output.stdout), text(&output.stderr))
}
