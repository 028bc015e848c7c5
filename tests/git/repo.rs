//! A scratch repository, and compiler output to commit to it.

use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::process::Output;

use crate::support::{Scratch, stdout_of};

pub const PTX: &str = include_str!("fixtures/kernels.ptx");
pub const GCC: &str = include_str!("fixtures/sums.s");
pub const CLANG: &str = include_str!("fixtures/sums-clang.s");

/// A fixture after another choice of registers and labels.
pub fn renamed(text: &str) -> String {
    let changes: &[(&str, &str)] = if text.contains(".entry") {
        &[("%r3", "%r0"), ("%rd2", "%rd0"), ("$L__BB1_", "$L__BB5_")]
    } else {
        &[
            ("%rbx", "%rbp"),
            ("%ebx", "%ebp"),
            (".cfi_offset 3,", ".cfi_offset 6,"),
            (".L5", ".L15"),
            ("BB1_", "BB7_"),
            ("%bb.3", "%bb.9"),
        ]
    };
    changes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
}

/// A fixture with the same renaming, and another constant in its second function.
pub fn edited(text: &str) -> String {
    renamed(text).replace("1234", "4321")
}

/// The added and removed lines of a unified diff.
pub fn changed_lines(diff: &str) -> Vec<&str> {
    let is_header = |line: &str| line.starts_with("--- ") || line.starts_with("+++ ");
    diff.lines().filter(|line| line.starts_with(['-', '+']) && !is_header(line)).collect()
}

/// Checks that `diff` shows the edit of [`edited`] and nothing else, under `function`.
#[track_caller]
pub fn assert_only_the_edit(diff: &str, function: &str) {
    let changed = changed_lines(diff);
    let shows = |sign, value| changed.iter().any(|l| l.starts_with(sign) && l.contains(value));
    assert!(shows('-', "1234") && shows('+', "4321"), "{diff}");
    // A value's name may hold the constant, so the line that reads it can change too.
    assert!(changed.iter().all(|l| l.contains("1234") || l.contains("4321")), "{diff}");
    let mut headers = diff.lines().filter(|line| line.starts_with("@@"));
    assert!(headers.all(|header| header.contains(function)), "{diff}");
}

pub struct Repo(Scratch);

impl Deref for Repo {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

impl Repo {
    /// A folder that is no repository yet, for a user with a name.
    pub fn outside() -> Self {
        let scratch = Scratch::new();
        let identity = "[user]\n\tname = test\n\temail = test@example.invalid\n";
        std::fs::write(scratch.home().join(".gitconfig"), identity).unwrap();
        Repo(scratch)
    }

    pub fn empty() -> Self {
        let repo = Repo::outside();
        repo.sh("git init -q -b main");
        repo
    }

    /// A repository whose one commit has k.ptx and sums.s.
    pub fn new() -> Self {
        let repo = Repo::empty();
        repo.add_fixtures();
        repo
    }

    /// The same, after `asmcanon git install` with `options`.
    pub fn installed(options: &str) -> Self {
        let repo = Repo::new();
        repo.sh(&format!("asmcanon git install {options}"));
        repo
    }

    pub fn add_fixtures(&self) {
        self.write("k.ptx", PTX);
        self.commit("sums.s", GCC);
    }

    pub fn commit(&self, name: &str, text: impl AsRef<[u8]>) {
        self.write(name, text);
        self.sh("git add -A && git commit -q --no-verify -m change");
    }

    pub fn script(&self, name: &str, text: &str) {
        std::fs::set_permissions(self.write(name, text), PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// The standard output of shell commands that must succeed.
    #[track_caller]
    pub fn sh(&self, commands: &str) -> String {
        stdout_of(self.attempt(commands))
    }

    /// Both outputs of shell commands that must end with `status`.
    #[track_caller]
    pub fn exits(&self, status: i32, commands: &str) -> String {
        let output = self.attempt(commands);
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(status), "{commands}: {text}");
        text
    }

    pub fn attempt(&self, commands: &str) -> Output {
        self.command("sh").args(["-ec", commands]).output().unwrap()
    }
}

/// Checks that `text` holds each of `parts`.
#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// The line that a hook offers to paste.
pub fn suggested_command(told: &str) -> &str {
    told.lines().map(str::trim).find(|line| line.starts_with("git ")).expect(told)
}

/// Starts a test: a new repository, or a return where there is no git.
macro_rules! with_git {
    ($repo:expr) => {
        if crate::support::have(&["git"]) { $repo } else { return }
    };
}
pub(crate) use with_git;
