//! The formats of a comparison, and `--fail-if`.

mod gate;
mod html;
mod markdown;
mod side_by_side;
mod summary;
#[path = "../support/mod.rs"]
mod support;

use support::Scratch;

/// A name, a string and a file's name that would each be markup somewhere.
const HOSTILE: &str = "</script><img src=x onerror=alert(1)>|`a``b`*c*@team\u{1b}[31m<!--";

/// An exported function; `body` has a statement between each two semicolons.
fn function(name: &str, body: &str) -> String {
    let body: String = body.split(';').map(|it| format!("\t{}\n", it.trim())).collect();
    format!("\t.globl {name}\n\t.type {name}, @function\n{name}:\n{body}\t.size {name}, .-{name}\n")
}

/// A function with `count` additions, and two instructions more.
fn adding(name: &str, count: usize) -> String {
    let additions: String = (1..=count).map(|at| format!("addl ${at}, %eax;")).collect();
    function(name, &format!("movl (%rdi), %eax; {additions} ret"))
}

/// The folders `old` and `new`, in which functions grow, shrink, stay, come and go.
fn folders() -> Scratch {
    let scratch = Scratch::new();
    let file =
        |all: &[(&str, usize)]| -> String { all.iter().map(|it| adding(it.0, it.1)).collect() };
    scratch.write("old/a.s", file(&[("grows", 8), ("doubles", 18), ("stays", 3)]));
    scratch.write("new/a.s", file(&[("grows", 9), ("doubles", 38), ("stays", 3)]));
    scratch.write("old/b.s", file(&[("shrinks", 6)]) + &function("goes", "cltd; idivl %esi; ret"));
    scratch.write("new/b.s", file(&[("shrinks", 2), ("comes", 48)]));
    scratch.write("old/c.s", file(&[("idle", 1)]));
    scratch.write("new/c.s", file(&[("idle", 1)]));
    scratch
}

fn hostile_folders() -> Scratch {
    let (scratch, file) = (Scratch::new(), HOSTILE.replace('/', "") + ".s");
    for (side, count) in [("old", 1), ("new", 2)] {
        let string = format!("\t.data\ntext:\n\t.string \"{HOSTILE}```{count}\"\n");
        scratch.write(format!("{side}/{file}"), adding(&format!("\"{HOSTILE}\""), count) + &string);
        scratch.write(format!("{side}/plain.s"), adding("plain", 1));
    }
    scratch
}

struct Outcome {
    status: i32,
    out: String,
    errors: String,
}

/// `asmcanon diff` with the words of `line`.
fn diff(scratch: &Scratch, line: &str) -> Outcome {
    let output = scratch.asmcanon().arg("diff").args(line.split_whitespace()).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Outcome { status: output.status.code().unwrap(), out, errors }
}
