//! `compile`, sources in `diff`, and `hook fresh`, with the real compilers.

#[path = "../support/mod.rs"]
mod support;

mod build_lines;
mod cargo;
mod compilers;
mod database;
mod failures;
mod fresh;
#[cfg(unix)]
mod interrupts;
mod products;
mod revisions;
mod sass;
#[cfg(unix)]
mod scripts;
mod selection;
mod sources;
#[cfg(unix)]
mod units;
#[cfg(unix)]
mod watch;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use support::Scratch;

const SCALE: &str = "int scale(int x) { return x * FACTOR; }\n";
const TRIPLE: &str = "int triple(int x) { return x * 3; }\n";
const KERNEL: &str = "__global__ void twice(float *p) { p[threadIdx.x] *= 2; }\n";

struct Outcome {
    code: Option<i32>,
    out: String,
    errors: String,
}

impl Outcome {
    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.out, self.errors);
        self
    }

    #[track_caller]
    fn prints(self, text: &str) -> Self {
        assert!(self.out.contains(text), "no {text:?} in:\n{}{}", self.out, self.errors);
        self
    }

    #[track_caller]
    fn omits(self, text: &str) -> Self {
        assert!(!self.out.contains(text), "{text:?} in:\n{}", self.out);
        self
    }

    #[track_caller]
    fn warns(self, text: &str) -> Self {
        assert!(self.errors.contains(text), "no {text:?} in:\n{}", self.errors);
        self
    }

    #[track_caller]
    fn keeps_silent_on(self, text: &str) -> Self {
        assert!(!self.errors.contains(text), "{text:?} in:\n{}", self.errors);
        self
    }

    /// Exit status 2 with `cause`, and no assembly.
    #[track_caller]
    fn fails(self, cause: &str) -> Self {
        assert_eq!(self.out, "");
        self.exits(2).warns(cause)
    }
}

/// Runs asmcanon with the arguments of `line`, which may have quotes.
fn asmcanon(scratch: &Scratch, line: &str) -> Outcome {
    finish(scratch, scratch.asmcanon().args(shlex::split(line).unwrap()))
}

/// Runs `command`, which must leave no temporary file.
fn finish(scratch: &Scratch, command: &mut assert_cmd::Command) -> Outcome {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    assert_eq!(fs::read_dir(scratch.tmp()).unwrap().count(), 0, "temporary files are left");
    Outcome { code: output.status.code(), out: text(output.stdout), errors: text(output.stderr) }
}

/// The same, and no file may appear or change in the work folder or at home.
fn without_a_trace(scratch: &Scratch, line: &str) -> Outcome {
    leaving_alone(scratch, line, &[scratch.path(""), scratch.home()])
}

/// The same for a command that uses the cache at home.
fn leaving_the_project_alone(scratch: &Scratch, line: &str) -> Outcome {
    leaving_alone(scratch, line, &[scratch.path("")])
}

fn leaving_alone(scratch: &Scratch, line: &str, folders: &[PathBuf]) -> Outcome {
    let files = || -> BTreeMap<PathBuf, Vec<u8>> {
        let entries = folders.iter().flat_map(walkdir::WalkDir::new);
        let paths = entries.map(|entry| entry.unwrap().into_path());
        paths.map(|path| (path.clone(), fs::read(path).unwrap_or_default())).collect()
    };
    let before = files();
    let outcome = asmcanon(scratch, line);
    let after = files();
    assert_eq!(Vec::from_iter(before.keys()), Vec::from_iter(after.keys()), "{line}");
    assert!(before == after, "{line} changed a file");
    outcome
}

fn with_files(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    for (name, content) in files {
        scratch.write(name, content);
    }
    scratch
}

/// The files, committed.
fn repository(files: &[(&str, &str)]) -> Scratch {
    let scratch = with_files(files);
    scratch.run("git init -q");
    scratch.run("git config user.name Test");
    scratch.run("git config user.email test@example.invalid");
    commit(&scratch);
    scratch
}

fn commit(scratch: &Scratch) {
    scratch.run("git add -A");
    scratch.run("git commit -qm change");
}

#[cfg(unix)]
fn write_script(scratch: &Scratch, name: &str, body: &str) {
    // Copied by another process: a file that this one has had open for writing may still be open
    // in a child that another test is starting, and could then not be run.
    scratch.write("script.txt", format!("#!/bin/sh\n{body}\n"));
    scratch.run(&format!("install -m 755 script.txt {name}"));
}
