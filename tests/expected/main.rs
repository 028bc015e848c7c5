//! Whole outputs, kept in files beside their inputs so that a change to them can be read in a review.
//!
//! `UPDATE_EXPECT=1 cargo test --test expected` writes them all anew.

#[path = "../support/mod.rs"]
mod support;

use expect_test::expect_file;
use support::{Scratch, project_file};

/// All that a run prints, with its exit status.
fn transcript(scratch: &Scratch, arguments: &[&str]) -> String {
    let output = scratch.asmcanon().args(arguments).output().unwrap();
    let [out, error] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    format!("$ asmcanon {}\n{error}{out}[{}]\n\n", arguments.join(" "), output.status)
}

fn check(name: &str, sides: [String; 2]) {
    let scratch = Scratch::new();
    for (side, path) in ["before", "after"].iter().zip(sides) {
        scratch.write(side, std::fs::read(project_file(&path)).unwrap());
    }
    let runs: [&[&str]; 4] = [
        &["before"],
        &["diff", "before", "after"],
        &["diff", "--stat", "before", "after"],
        &["stat", "--dump-ir", "before"],
    ];
    let all = runs.map(|arguments| transcript(&scratch, arguments)).concat();
    expect_file![project_file(&format!("tests/expected/cases/{name}.expected"))].assert_eq(&all);
}

#[test]
fn c() {
    for name in ["x86", "aarch64", "arm", "riscv", "llvm"] {
        check(name, ["before", "after"].map(|side| format!("tests/expected/cases/{name}.{side}")));
    }
}

#[test]
fn cuda() {
    check("ptx", ["before", "after"].map(|side| format!("tests/samples/{side}.ptx")));
}
