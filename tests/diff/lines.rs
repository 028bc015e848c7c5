//! What the unified diff shows.

use crate::support::{Scratch, project_file};
use crate::{changes, diff, function, run};

const COPY: &str =
    "movl (%rdi), %r10d; movl 4(%rdi), %r11d; movl %r10d, (%rsi); movl %r11d, 4(%rsi); ret";

fn swapped(text: &str) -> String {
    text.replace("%r10", "%tmp").replace("%r11", "%r10").replace("%tmp", "%r11")
}

#[test]
fn a_renaming_is_no_difference() {
    assert_eq!(diff(&function("f", COPY), &function("f", &swapped(COPY)), &[]), (0, String::new()));
}

#[test]
fn the_right_side_is_shown_in_the_names_of_the_left_with_the_input_s_line_numbers() {
    let edited =
        swapped(COPY).replace("movl %r11d, (%rsi)", "leal 1(%r11), %r11d; movl %r11d, 8(%rsi)");
    let new = format!("# one\n# two\n{}", function("f", &edited));
    let expected = "\
--- old.s
+++ new.s
@@ -5,3 +7,4 @@ f
 \tmovl    4(%rdi), %r11d
-\tmovl    %r10d, (%rsi)
+\tleal    1(%r10), %r11d'
+\tmovl    %r11d', 8(%rsi)
 \tmovl    %r11d, 4(%rsi)
";
    assert_eq!(diff(&function("f", COPY), &new, &["-U1"]), (1, expected.to_owned()));
    let (_, canonical) = diff(&function("f", COPY), &new, &["--names", "canonical"]);
    assert_eq!(
        changes(&canonical),
        ["- movl %e_ld, (%rsi)", "+ leal 1(%r_ld), %e_lea1", "+ movl %e_lea1, 8(%rsi)"]
    );
}

#[test]
fn reading_another_value_of_the_same_register_is_a_visible_change() {
    let old = "movl (%rdi), %r10d; movl %r10d, (%rsi); movl 4(%rdi), %r10d; movl %r10d, 4(%rsi); movl %r10d, 8(%rsi); ret";
    let new = "movl (%rdi), %r10d; movl %r10d, (%rsi); movl 4(%rdi), %r11d; movl %r11d, 4(%rsi); movl %r10d, 8(%rsi); ret";
    let (status, output) = diff(&function("f", old), &function("f", new), &[]);
    assert_eq!(
        (status, changes(&output)),
        (1, vec!["- movl %r10d@6, 8(%rsi)".into(), "+ movl %r10d@4, 8(%rsi)".into()])
    );
}

#[test]
fn a_changed_constant_shows_in_the_function_that_uses_it() {
    let file = |high: u32| {
        function("f", "mulsd .LC0(%rip), %xmm0; ret")
            + &format!(".section .rodata\n.LC0:\n.long 0\n.long {high}\n")
    };
    let (_, output) = diff(&file(1074003968), &file(1073217536), &[]);
    assert_eq!(
        changes(&output)[..2],
        ["- mulsd .LC_2.5(%rip), %xmm0", "+ mulsd .LC_1.5(%rip), %xmm0"]
    );
}

#[test]
fn colour_marks_the_changed_operand_and_can_be_refused() {
    let (old, new) = (function("f", "addl $1, (%rdi); ret"), function("f", "addl $2, (%rdi); ret"));
    assert!(diff(&old, &new, &["--color", "always"]).1.contains("\x1b[7m\x1b[32m$2\x1b[0m"));
    assert!(!diff(&old, &new, &[]).1.contains('\x1b'));
    assert_eq!(diff(&old, &new, &["-q"]), (1, String::new()));
}

#[test]
fn either_side_may_be_standard_input_and_trouble_is_2() {
    let scratch = Scratch::new();
    scratch.write("f.s", function("f", COPY));
    for arguments in [["diff", "-", "f.s"], ["diff", "f.s", "-"]] {
        scratch
            .asmcanon()
            .args(arguments)
            .write_stdin(function("f", &swapped(COPY)))
            .assert()
            .code(0);
        scratch.asmcanon().args(arguments).write_stdin(function("f", "ret")).assert().code(1);
    }
    assert_eq!(run(&scratch, &["f.s", "absent.s"]), (2, String::new()));
}

#[test]
fn other_text_is_compared_as_it_is() {
    let (status, output) = diff("some words\nand more\n", "some words\nand less", &[]);
    assert_eq!(status, 1);
    assert!(output.ends_with("-and more\n+and less\n\\ No newline at end of file\n"), "{output}");
    assert_eq!(diff("\0one", "\0two", &[]), (1, "Binary files old.s and new.s differ\n".into()));
    let raw = function("f", COPY);
    assert_eq!(diff(&raw, &Scratch::new().canonical(&raw, &[]), &[]).0, 0);
}

#[test]
fn the_readme_shows_what_its_command_prints() {
    let readme = std::fs::read_to_string(project_file("README.md")).unwrap();
    let scratch = Scratch::new();
    let mut command = scratch.asmcanon();
    let output = command
        .current_dir(project_file(""))
        .args(["diff", "-U1", "tests/samples/before.ptx", "tests/samples/after.ptx"])
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    let hunks = String::from_utf8(output.stdout).unwrap();
    assert!(readme.contains(&hunks[hunks.find("@@").unwrap()..]), "{hunks}");
}
