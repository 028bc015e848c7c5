//! Two folders, file by file.

#[cfg(unix)]
#[path = "../support/unprivileged.rs"]
mod unprivileged;

use crate::support::Scratch;
use crate::{function, run};

fn trees() -> Scratch {
    let scratch = Scratch::new();
    for (side, register, amount) in [("old", "%r10d", 1), ("new", "%r11d", 2)] {
        scratch.write(
            format!("{side}/renamed.s"),
            function("f", &format!("movl (%rdi), {register}; movl {register}, (%rsi); ret")),
        );
        for number in 0..12 {
            scratch.write(
                format!("{side}/deep/{number:02}.s"),
                function("g", &format!("addl ${amount}, (%rdi); ret")),
            );
        }
        scratch.write(format!("{side}/only-{side}.s"), function(side, "movl %edi, %eax; ret"));
    }
    scratch
}

#[test]
fn files_come_in_a_fixed_order_with_those_of_one_side() {
    let (status, output) = run(&trees(), &["old", "new"]);
    let files: Vec<&str> =
        output.lines().filter_map(|line| line.strip_prefix("+++ new/")).collect();
    let expected: Vec<String> = (0..12)
        .map(|n| format!("deep/{n:02}.s"))
        .chain(["only-new.s".into(), "only-old.s".into()])
        .collect();
    assert_eq!((status, files), (1, expected.iter().map(String::as_str).collect()));
    assert!(output.contains("+new:\n") && output.contains("-old:\n"), "{output}");
}

#[test]
fn a_folder_beside_a_file_stands_for_the_file_of_that_name() {
    assert_eq!(run(&trees(), &["old", "new/renamed.s"]), (0, String::new()));
}

#[cfg(unix)]
#[test]
fn an_unreadable_file_is_reported_and_the_rest_go_on() {
    let scratch = trees();
    std::os::unix::fs::symlink("nowhere", scratch.path("new/broken.s")).unwrap();
    let output = scratch.asmcanon().args(["diff", "--stat", "old", "new"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("new/broken.s"));
    assert_eq!(
        String::from_utf8_lossy(&output.stdout).matches("1 function: 1 changed").count(),
        12
    );
}

#[cfg(unix)]
#[test]
fn an_unreadable_folder_gives_the_reason_and_its_files_are_not_removed() {
    if !unprivileged::is_available() {
        return;
    }
    let scratch = trees();
    scratch.run("ln -s new/deep link");
    for mode in ["000", "444"] {
        scratch.run(&format!("chmod {mode} new/deep"));
        for line in ["diff old new", "diff new old", "diff old/deep link", "new --out-dir out"] {
            let mut command = unprivileged::command(&scratch, "asmcanon");
            let output = command.args(line.split(' ')).output().unwrap();
            let [out, errors] =
                [output.stdout, output.stderr].map(String::from_utf8).map(Result::unwrap);
            assert_eq!(output.status.code(), Some(2), "{line}");
            assert!(errors.contains(": Permission denied"), "{line}: {errors}");
            assert!(!out.contains("addl"), "{line}: {out}");
            assert_eq!(out.contains("only-old.s"), line.ends_with(['w', 'd']), "{line}: {out}");
        }
    }
    assert!(scratch.path("out/renamed.s").exists());
    scratch.run("chmod 755 new/deep");
}

#[test]
fn nothing_on_either_side_is_not_the_same() {
    let scratch = Scratch::new();
    scratch.run("mkdir -p old/sub new");
    let (status, json) = run(&scratch, &["--json", "old", "new"]);
    assert!(status == 2 && json.contains("\"same\": false") && json.contains("no file"), "{json}");
    scratch.run("touch old.s new.s");
    assert_eq!(run(&scratch, &["old.s", "new.s"]).0, 2);
}

#[test]
fn an_empty_file_on_one_side_is_a_difference() {
    let scratch = Scratch::new();
    for name in ["old/a.s", "new/a.s"] {
        scratch.write(name, function("f", "ret"));
    }
    scratch.write("new/b.s", "");
    assert_eq!(
        run(&scratch, &["old", "new"]),
        (1, "only one side has the empty file new/b.s\n".into())
    );
}
