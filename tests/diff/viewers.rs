//! `--tool`.

use crate::support::Scratch;
use crate::{function, run};

fn pair() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "one/k.s",
        function("f", "movl (%rdi), %r10d; movl %r10d, (%rsi); ret") + &function("g", "ret"),
    );
    scratch.write(
        "two/k.s",
        function("g", "ret") + &function("f", "movl (%rdi), %r11d; movl %r11d, 4(%rsi); ret"),
    );
    scratch
}

#[test]
fn a_viewer_gets_two_whole_files_that_differ_only_in_the_change_and_are_gone_afterwards() {
    let scratch = pair();
    let (status, output) = run(&scratch, &["--tool", "diff -U99", "one/k.s", "two/k.s"]);
    assert_eq!(status, 1);
    assert_eq!(crate::changes(&output), ["- movl %r10d, (%rsi)", "+ movl %r10d, 4(%rsi)"]);
    assert!(
        output.contains("/old/k.s") && output.contains("/new/k.s") && output.contains("\n g:\n"),
        "{output}"
    );
    assert_eq!(std::fs::read_dir(scratch.tmp()).unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn meld_is_given_labels() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = pair();
    let meld = scratch.write("meld", "#!/bin/sh\necho \"$1\" \"$2\"\n");
    std::fs::set_permissions(&meld, std::fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(
        run(&scratch, &["--tool", "./meld", "one/k.s", "two/k.s"]),
        (1, "--label=one/k.s --label=two/k.s\n".into())
    );
}

#[test]
fn no_viewer_starts_without_a_difference_and_a_missing_one_is_trouble() {
    let scratch = pair();
    assert_eq!(run(&scratch, &["--tool", "no-such-viewer", "one/k.s", "one/k.s"]).0, 0);
    assert_eq!(run(&scratch, &["--tool", "no-such-viewer", "one", "two"]).0, 2);
    assert_eq!(std::fs::read_dir(scratch.tmp()).unwrap().count(), 0);
}
