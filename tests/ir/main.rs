//! LLVM IR, SPIR-V and RISC-V, on the output of the real compilers.

#[path = "../support/mod.rs"]
mod support;

mod commands;
mod llvm;
mod reader;
mod riscv;
mod spirv;

use regex::{Captures, Regex};
use std::ops::AddAssign;
use support::{Scratch, project_file};

/// A folder with copies of these sample programs.
fn with_programs(names: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    for name in names {
        scratch.write(name, std::fs::read(project_file("tests/programs").join(name)).unwrap());
    }
    scratch
}

/// What `command` writes to the file that it is given with `-o`.
fn output_of(scratch: &Scratch, command: &str) -> String {
    scratch.run(&format!("{command} -o out"));
    scratch.read("out")
}

fn replaced(text: &str, pattern: &str, new: impl FnMut(&Captures) -> String) -> String {
    Regex::new(pattern).unwrap().replace_all(text, new).into_owned()
}

/// Changed lines by diff(1), by diff(1) of the filter's output, and by `asmcanon diff`.
#[derive(Clone, Copy, Debug, Default)]
struct Changes {
    plain: usize,
    filtered: usize,
    paired: usize,
}

impl Changes {
    fn between(scratch: &Scratch, a: &str, b: &str) -> Self {
        let count = |command: &str, [a, b]: [&str; 2]| {
            scratch.write("a", a);
            scratch.write("b", b);
            let words: Vec<&str> = command.split(' ').collect();
            let output = scratch.command(words[0]).args(&words[1..]).output().unwrap();
            let text = String::from_utf8_lossy(&output.stdout);
            let changed = text.lines().skip(2).filter(|line| line.starts_with(['-', '+'])).count();
            assert_eq!(output.status.code(), Some((changed > 0).into()), "{command}: {text}");
            changed
        };
        let [left, right] = [a, b].map(|text| scratch.canonical(text, &["--strict"]));
        Changes {
            plain: count("diff -u a b", [a, b]),
            filtered: count("diff -u a b", [&left, &right]),
            paired: count("asmcanon diff a b", [a, b]),
        }
    }
}

impl AddAssign for Changes {
    fn add_assign(&mut self, other: Self) {
        self.plain += other.plain;
        self.filtered += other.filtered;
        self.paired += other.paired;
    }
}

#[track_caller]
fn assert_same(scratch: &Scratch, what: &str, a: &str, b: &str) {
    assert_ne!(a, b, "{what}: the inputs are equal");
    let [left, right] = [a, b].map(|text| scratch.canonical(text, &["--strict"]));
    let difference = left.lines().zip(right.lines()).find(|(left, right)| left != right);
    assert!(left == right, "{what}: {difference:#?}");
}

#[track_caller]
fn assert_visible(scratch: &Scratch, what: &str, a: &str, b: &str) {
    let changes = Changes::between(scratch, a, b);
    assert!(changes.filtered > 0 && changes.paired > 0, "{what} is hidden: {changes:?}");
}

/// Compares `build(0)` with `build(1)` to `build(edits)`. Shown under `--nocapture`.
fn edit_sizes(scratch: &Scratch, what: &str, edits: u32, build: impl Fn(u32) -> String) -> Changes {
    let (original, mut total) = (build(0), Changes::default());
    for edit in 1..=edits {
        let changes = Changes::between(scratch, &original, &build(edit));
        assert!(changes.filtered > 0 && changes.paired > 0, "{what}: edit {edit} is hidden");
        total += changes;
    }
    eprintln!("{what}, {edits} edits: {total:?}");
    total
}
