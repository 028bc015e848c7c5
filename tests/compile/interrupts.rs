//! An interrupt leaves no temporary file and no child running, in any command.
//!
//! Each run is held up by the named pipe `gate`, which asmcanon or one of its descendants reads.

use std::fs;
use std::io::Write;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Scratch, have};
use crate::{TRIPLE, commit, repository, write_script};

/// A script whose own child waits at the gate.
const WAIT: &str = "cat \"$HOME/../work/gate\"; exit 0";

fn project() -> Scratch {
    let scratch = repository(&[("x.c", TRIPLE), ("waits.c", "#include \"gate\"\n")]);
    scratch.run("gcc -S x.c");
    scratch.run("gcc -c x.c");
    commit(&scratch);
    scratch.run("mkfifo gate");
    scratch.run("mkdir out");
    scratch
}

fn asmcanon(scratch: &Scratch, line: &str) -> Command {
    let mut command = scratch.command("asmcanon");
    command.args(line.split(' '));
    command
}

#[track_caller]
fn assert_leaves_nothing(scratch: &Scratch, command: &mut Command) {
    const SIGNALS: [i32; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
    command.stdout(Stdio::null()).stderr(Stdio::piped());
    // SAFETY: `signal` may be called after a fork. The tests may run with a signal ignored.
    unsafe {
        command.pre_exec(|| {
            for signal in SIGNALS {
                libc::signal(signal, libc::SIG_DFL);
            }
            Ok(())
        })
    };
    for signal in SIGNALS {
        let mut child = command.spawn().unwrap();
        let mut gate = None;
        wait_until("the gate is read", || {
            let mut options = fs::OpenOptions::new();
            std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
            gate = options.write(true).open(scratch.path("gate")).ok();
            gate.is_some()
        });
        // SAFETY: the call takes no pointer.
        unsafe { libc::kill(child.id().try_into().unwrap(), signal) };
        assert_eq!(child.wait().unwrap().signal(), Some(signal), "{command:?}");
        // A write to a pipe fails once no process has it open for reading.
        let mut gate = gate.unwrap();
        wait_until("the reader has ended", || gate.write(b"\n").is_err());
        let errors = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
        assert!(!errors.contains("asmcanon:"), "{command:?}: {errors}");
        for folder in [scratch.tmp(), scratch.path("out")] {
            assert_eq!(fs::read_dir(folder).unwrap().count(), 0, "{command:?}");
        }
    }
}

#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(30), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn compilers_end() {
    let scratch = project();
    write_script(&scratch, "slow-cc", WAIT);
    for line in ["compile waits.c", "diff --rev HEAD waits.c", "compile -- ./slow-cc x.c"] {
        assert_leaves_nothing(&scratch, &mut asmcanon(&scratch, line));
    }
}

#[test]
fn disassemblers_end_and_unfinished_output_is_removed() {
    let scratch = project();
    write_script(&scratch, "slow-objdump", &format!("mktemp; {WAIT}"));
    for line in ["x.o", "diff x.o x.s", "x.s gate -o out/x.s", "x.o --out-dir out"] {
        assert_leaves_nothing(&scratch, asmcanon(&scratch, line).env("OBJDUMP", "./slow-objdump"));
    }
}

/// Only Linux tells which processes a viewer or git has started.
#[cfg(target_os = "linux")]
#[test]
fn viewers_and_git_end_with_their_descendants() {
    if !have(&["git"]) {
        return;
    }
    let scratch = project();
    write_script(&scratch, "viewer", WAIT);
    write_script(&scratch, "stubborn", &format!("trap '' TERM; {WAIT}"));
    for viewer in ["./viewer", "./stubborn"] {
        let line = format!("diff --tool {viewer} x.c --after -O2");
        assert_leaves_nothing(&scratch, &mut asmcanon(&scratch, &line));
    }
    scratch.write(".gitattributes", "x.s filter=slow\n");
    scratch.write("x.s", "nop\n");
    scratch.run("git config filter.slow.clean ./viewer");
    assert_leaves_nothing(&scratch, &mut asmcanon(&scratch, "git diff -- x.s"));
}
