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

/// The changed lines of many edits, summed. Shown under `--nocapture`.
#[derive(Default)]
struct Edits {
    count: u32,
    changes: Changes,
    /// By the dialect's own diff tool, if that is installed.
    by_tool: Option<usize>,
}

impl Edits {
    /// Compares `build(0)` with each of `build(1)` to `build(count)`. `tool` is a command and the
    /// extension that it needs.
    fn add(
        &mut self,
        scratch: &Scratch,
        count: u32,
        tool: Option<(&str, &str)>,
        build: impl Fn(u32) -> String,
    ) {
        let original = build(0);
        for edited in (1..=count).map(build) {
            let changes = Changes::between(scratch, &original, &edited);
            assert!(changes.filtered > 0 && changes.paired > 0, "an edit is hidden: {edited}");
            self.count += 1;
            self.changes += changes;
            let Some((tool, extension)) = tool else { continue };
            let files = [("a", &original), ("b", &edited)]
                .map(|(name, text)| scratch.write(format!("{name}.{extension}"), text));
            if let Ok(output) = scratch.command(tool).args(files).output() {
                let text = [output.stdout, output.stderr].concat();
                let is_change = |line: &&str| {
                    line.starts_with(['-', '+']) && !line[1..].starts_with(';')
                        || line.trim_start().starts_with(['<', '>'])
                };
                *self.by_tool.get_or_insert(0) +=
                    String::from_utf8_lossy(&text).lines().filter(is_change).count();
            }
        }
    }

    /// The percentages are the most that may be left of plain diff's lines.
    #[track_caller]
    fn assert_within(&self, what: &str, filtered_percent: usize, paired_percent: usize) {
        let Changes { plain, filtered, paired } = self.changes;
        eprintln!(
            "{what}: {} edits, {:?}, by its own tool {:?}",
            self.count, self.changes, self.by_tool
        );
        assert!(
            filtered * 100 <= plain * filtered_percent && paired * 100 <= plain * paired_percent
        );
    }
}
