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
        (1, vec!["- movl %r10d@6, 8(%rsi)".into(), "+ movl %r10d, 8(%rsi)".into()])
    );
}

/// The rows of the right side of `f`, between semicolons and without its directives.
fn right_side(old: &str, new: &str) -> String {
    let output = diff(&function("f", old), &function("f", new), &["-U99", "--show-order"]).1;
    let rows = output.lines().skip(2).filter_map(|line| line.strip_prefix([' ', '+']));
    let code = rows.filter(|row| !row.starts_with("\t.") && *row != "f:");
    code.map(|row| {
        row.split("  {moved ").next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    })
    .collect::<Vec<_>>()
    .join("; ")
}

#[test]
fn two_values_that_are_live_together_never_share_a_name() {
    let old =
        "movq (%rdi), %r11; movq %r11, 8(%rdi); leaq 96(%rdi), %r11; movq %r11, 16(%rdi); ret";
    let old = old.replace("8(%rdi)", "8(%rdi); movq %r11, 32(%rdi)");
    let moved = "movq (%rdi), %r11; leaq 96(%rdi), %r10; movq %r11, 8(%rdi); movq %r11, 32(%rdi); movq %r10, 16(%rdi); ret";
    assert_eq!(right_side(&old, moved), moved.replace("%r10", "%r11@7"));
}

#[test]
fn a_value_is_not_shown_where_a_call_would_take_it_or_overwrite_it() {
    let old = "movl (%rdi), %esi; movl %esi, 4(%rdi); movl %esi, 8(%rdi); movl $1, %esi; jmp g";
    let new = "movl $1, %esi; movl (%rdi), %r11d; movl %r11d, 4(%rdi); movl %r11d, 8(%rdi); jmp g";
    assert_eq!(right_side(old, new), new.replace("%r11d", "%esi@4"));

    let old = "movl a(%rip), %r11d; movl %r11d, b(%rip); ret";
    let new = "pushq %rbx; movl a(%rip), %ebx; call g; movl %ebx, b(%rip); popq %rbx; ret";
    assert_eq!(right_side(old, new), new.replace("%ebx", "%r11d@4").replace("%rbx", "%rbx'"));
}

#[test]
fn a_value_is_not_shown_in_a_register_that_lacks_one_of_its_parts() {
    let old = "movl (%rdi), %r11d; movl %r11d, (%rsi); movl $0, %ecx; jmp g";
    let new = "movl (%rdi), %ecx; movl %ecx, (%rsi); movb %ch, (%rdx); movl $0, %ecx; jmp g";
    assert!(right_side(old, new).contains("movl %ecx', (%rsi); movb %ch', (%rdx)"));
}

#[test]
fn a_numeric_label_keeps_its_direction() {
    let old = "0: decl (%rdi); jne 0b; js 0f; incl (%rsi); 0: ret";
    let new = old.replace("incl", "notl");
    assert_eq!(right_side(old, &new), new.replace("0: ", "0:; "));
    // The branch is a common line, so it can say neither `1f` nor `1b`.
    let [old, new] = ["nop; decl (%rdi); jne 1f; 1: ret", "1: nop; decl (%rdi); jne 1b; ret"];
    assert_eq!(right_side(old, new), "1@7:; nop; decl (%rdi); jne 1@7; ret");
}

#[test]
fn a_register_that_hides_another_or_a_global_has_a_tag() {
    let kernel = |body: &str| format!(".address_size 64\n.entry k() {{\n{body}\n}}\n");
    let old = ".reg .b32 x;\nmov.b32 x, 1;\n{ .reg .b32 x;\nmov.b32 x, 2;\nst.u32 [a], x; }\nst.u32 [b], x;";
    let output = diff(&kernel(old), &kernel(&old.replace("[a]", "[c]")), &[]).1;
    assert_eq!(changes(&output), ["- st.u32 [a], x@6;", "+ st.u32 [c], x@6;"]);

    let old = ".reg .b32 x;\nmov.b32 x, 1;\nst.u32 [a], x;";
    let output = diff(&kernel(old), &kernel(&old.replace('x', "y").replace("[a]", "[x]")), &[]).1;
    assert_eq!(changes(&output), ["- st.u32 [a], x@4;", "+ st.u32 [x], x@4;"]);
}

#[test]
fn registers_that_are_no_pair_are_shown_as_a_list() {
    let kernel = |first: &str| {
        format!("k:\n{first}\nIMAD R1, R1, UR6, RZ;\nIMAD R1, R1, UR5, RZ;\nSTS [RZ], R1;\nEXIT;\n")
    };
    let old = kernel("ULDC UR6, c[0x0][0x8];\nULDC UR5, c[0x0][0xc];");
    let new = kernel("ULDC.64 UR4, c[0x0][0x8];").replace("UR6", "UR4");
    let output = diff(&old, &new, &["--dialect", "sass"]).1;
    assert_eq!(changes(&output).last().unwrap(), "+ ULDC.64 {UR6, UR5}, c[0x0][0x8]");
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

#[test]
fn a_function_s_own_name_in_a_string_is_data() {
    let [f, g] = ["f", "g"].map(|name| function(name, &format!("ret; .string \"in {name} @ 1\"")));
    assert_eq!(diff(&f, &g, &["--function", "f:g"]).0, 1);
}
