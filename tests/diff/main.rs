//! `asmcanon diff`, run as its users run it.

mod folders;
mod frames;
mod lines;
mod order;
mod renames;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;
mod viewers;

use support::Scratch;

/// An exported function; `body` has a statement between each two semicolons.
fn function(name: &str, body: &str) -> String {
    let body: String =
        body.split(';').map(|statement| format!("\t{}\n", statement.trim())).collect();
    format!("\t.globl {name}\n\t.type {name}, @function\n{name}:\n{body}\t.size {name}, .-{name}\n")
}

/// The exit status and the output.
fn run(scratch: &Scratch, arguments: &[&str]) -> (i32, String) {
    let output = scratch.asmcanon().arg("diff").args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

fn diff(old: &str, new: &str, options: &[&str]) -> (i32, String) {
    let scratch = Scratch::new();
    scratch.write("old.s", old);
    scratch.write("new.s", new);
    run(&scratch, &[options, &["old.s", "new.s"]].concat())
}

/// The removed and added lines, without alignment.
fn changes(diff: &str) -> Vec<String> {
    let changed = diff.lines().skip(2).filter(|line| line.starts_with(['-', '+']));
    changed.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}
