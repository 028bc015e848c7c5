//! How functions are paired, and what is said of each.

use crate::support::Scratch;
use crate::{changes, diff, function, run};
use serde_json::{Value, json};

const TEMPORARY: &str = "movl (%rdi), %r10d; movl %r10d, (%rsi); ret";

fn pair() -> (String, String) {
    let old = [
        function("steady", "ret"),
        function("renumbered", TEMPORARY),
        function("edited", "addl $1, (%rdi); ret"),
        function("gone", "ud2"),
        function("called_this", "movl $9, %eax; ret"),
        function("scheduled", "movl $1, (%rdi); movl $2, (%rsi); ret"),
        function("doubtful", "movl (%rdi), %ecx; testl %ecx, %ecx; jne g; ret"),
    ];
    let new = [
        function("doubtful", "movl (%rdi), %r8d; testl %r8d, %r8d; jne g; ret"),
        function("scheduled", "movl $2, (%rsi); movl $1, (%rdi); ret"),
        function("called_that", "movl $9, %eax; ret"),
        function("fresh", "nop; ret"),
        function("edited", "addl $2, (%rdi); ret"),
        function("renumbered", &TEMPORARY.replace("r10", "r11")),
        function("steady", "ret"),
    ];
    (old.concat(), new.concat())
}

#[test]
fn stat_gives_a_verdict_per_function_wherever_it_stands() {
    let (old, new) = pair();
    let (status, output) = diff(&old, &new, &["--stat"]);
    let lines: Vec<String> =
        output.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(status, 1);
    for expected in [
        "changed -1 +1 doubtful (only in a scratch register that a call or return might read)",
        "changed -1 +1 scheduled (only reordered)",
        "renamed -1 +1 called_this -> called_that",
        "added +6 fresh",
        "changed -1 +1 edited",
        "removed -5 gone",
        "same up to names renumbered",
        "identical steady",
        "8 functions: 3 changed, 1 added, 1 removed, 1 renamed, 1 same up to names, 1 identical; lines -9 +10",
    ] {
        assert!(lines.iter().any(|line| line == expected), "{expected}\n{output}");
    }
}

#[test]
fn json_has_the_documented_fields() {
    let (old, new) = pair();
    let document: Value = serde_json::from_str(&diff(&old, &new, &["--json"]).1).unwrap();
    assert_eq!(
        [&document["version"], &document["same"], &document["errors"]],
        [&json!(1), &json!(false), &json!([])]
    );
    let file = &document["files"][0];
    assert_eq!([&file["old"], &file["new"], &file["dialect"]], ["old.s", "new.s", "x86"]);
    let scheduled =
        file["parts"].as_array().unwrap().iter().find(|part| part["name"] == "scheduled").unwrap();
    let expected = json!({
        "name": "scheduled", "old_name": null, "kind": "function", "verdict": "changed", "only": "reordered",
        "removed": 1, "added": 1, "old_line": 30, "new_line": 9,
    });
    expected
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(field, value)| assert_eq!(&scheduled[field], value, "{field}"));
}

#[test]
fn moving_a_function_is_no_change_but_what_depends_on_order_is() {
    let (f, g) = (function("f", TEMPORARY), function("g", "ret"));
    assert_eq!(diff(&format!("{f}{g}"), &format!("{g}{f}"), &[]).0, 0);

    let constructor = |name: &str| {
        format!(".text\n{}.section .init_array\n.quad {name}\n", function(name, TEMPORARY))
    };
    assert_eq!(
        diff(&(constructor("f") + &constructor("g")), &(constructor("g") + &constructor("f")), &[])
            .0,
        1
    );

    let runs_on = "f:\n movl %edi, %eax\n";
    let (g, h) = ("g:\n incl %eax\n ret\n", "h:\n decl %eax\n ret\n");
    assert_eq!(diff(&[runs_on, g, h].concat(), &[runs_on, h, g].concat(), &[]).0, 1);

    let object = |name: &str| format!(".type {name}, %object\n.size {name}, 4\n{name}:\n.word 1\n");
    let anchored = |names: [&str; 3]| {
        format!(".arch armv8-a\n.data\n.set .LANCHOR0,. + 0\n{}", names.map(object).concat())
    };
    assert_eq!(diff(&anchored(["a", "b", "c"]), &anchored(["a", "c", "b"]), &[]).0, 1);
}

#[test]
fn the_order_of_data_counts_where_one_object_may_be_read_from_another() {
    let f = function("f", TEMPORARY);
    for (head, one, other) in [
        (".section .rodata\nfirst: .ascii \"a\"\n", "b: .string \"b\"\n", "c: .string \"c\"\n"),
        (".section own, \"aw\"\n", ".globl b\nb: .long 1\n", ".globl c\nc: .long 2\n"),
        (".data\n", "b:\n.set n, 1\n.long n\n", "c:\n.set n, n + 1\n.long n\n"),
    ] {
        let [old, new] = [[&f, head, one, other].concat(), [&f, head, other, one].concat()];
        assert_eq!(diff(&old, &new, &[]).0, 1, "{old}");
    }
}

#[test]
fn a_section_or_a_mode_that_a_function_only_inherits_counts() {
    let (f, g) = (function("f", TEMPORARY), function("g", "ret"));
    let (status, output) =
        diff(&format!(".text\n{f}.section .init\n{g}"), &format!(".section .init\n{g}{f}"), &[]);
    // In such a section, it also matters that f now follows g.
    assert_eq!(status, 1);
    assert_eq!(changes(&output), ["- .text", "+ .section .init", "-f:", "+f:"]);

    let (f, g) = (function("f", "bx lr"), function("g", "bx lr"));
    let start = ".syntax unified\n.cpu cortex-a9\n";
    let (old, new) = (
        format!("{start}.thumb\n{f}{g}.arm\n{}", function("h", "bx lr")),
        format!("{start}.thumb\n{f}.arm\n{}{g}", function("h", "bx lr")),
    );
    assert_eq!(changes(&diff(&old, &new, &[]).1), ["- .thumb", "+ .arm"]);
}

#[test]
fn two_functions_of_one_file_can_be_compared() {
    let scratch = Scratch::new();
    let same = function("twin", &TEMPORARY.replace("r10", "r11"));
    scratch.write(
        "all.s",
        function("plain", TEMPORARY)
            + &same
            + &function("wide", &TEMPORARY.replace("(%rsi)", "8(%rsi)")),
    );
    assert_eq!(run(&scratch, &["--function", "plain:twin", "all.s"]), (0, String::new()));
    let (status, output) = run(&scratch, &["--function", "plain:wide", "all.s"]);
    assert_eq!(
        (status, changes(&output)),
        (1, vec!["- movl %r10d, (%rsi)".into(), "+ movl %r10d, 8(%rsi)".into()])
    );
    assert_eq!(run(&scratch, &["--function", "plain:absent", "all.s"]).0, 2);
    assert_eq!(run(&scratch, &["all.s"]).0, 2);
}

#[test]
fn a_chosen_function_may_be_on_one_side_only() {
    let (old, new) = pair();
    assert_eq!(diff(&old, &new, &["-f", "renumbered"]).0, 0);
    assert!(diff(&old, &new, &["-f", "fresh", "--stat"]).1.contains("1 function: 1 added"));
}

#[test]
fn an_argument_that_a_callee_overwrites_twice_is_noted() {
    let file = |register: &str| {
        let callee = format!("movl (%rdi), %{register}; movl %{register}, 4(%rdi); ret");
        function("h", &callee) + &function("f", "call h; call h; jmp g")
    };
    let scratch = Scratch::new();
    let [old, new] = ["ecx", "r8d"].map(|register| scratch.canonical(file(register), &[]));
    assert_ne!(old, new);
}

#[test]
fn padding_behind_an_exception_table_goes_with_its_function() {
    let table = |name: &str| {
        format!("\t.section .gcc_except_table.{name}\n.L{name}:\n\t.byte 255\n\t.p2align 2\n")
    };
    let code = |name: &str| {
        format!("\t.section .text.{name}\n") + &function(name, &format!("jmp {name}_next"))
    };
    let (f, g, h) = (code("f") + &table("f"), code("g"), code("h"));
    let shown = diff(&[&*f, &g, &h].concat(), &[&*f, &h, &g].concat(), &[]).1;
    assert!(!shown.contains("p2align"), "{shown}");
}

#[test]
fn a_caller_that_is_untouched_does_not_change_with_its_callee() {
    let file = |callee: &str, [first, second]: [u32; 2]| {
        let caller = "movl .LC0(%rip), %eax; call helper; addl .LC1(%rip), %eax; ret";
        let constants = format!(
            ".section .rodata\n.align 4\n.LC0:\n.long {first}\n.align 4\n.LC1:\n.long {second}\n"
        );
        function("helper", callee) + &function("run", caller) + &constants
    };
    let old = file("ret", [1, 2]);
    let (status, shown) = diff(&old, &file("movl $7, %eax; ret", [1, 2]), &[]);
    assert_eq!((status, changes(&shown)), (1, vec!["+ movl $7, %eax".to_owned()]));
    assert_eq!(diff(&old, &file("movl $7, %eax; ret", [1, 2]), &["-f", "run"]).0, 0);
    // The same bytes now mean other constants.
    assert_eq!(diff(&old, &file("ret", [2, 1]), &["-f", "run"]).0, 1);
}

#[test]
fn an_untouched_caller_shows_a_callee_that_only_takes_another_register() {
    let file = |register: &str, constant: u32| {
        let callee = format!("movl (%rdi), %{register}; movl %{register}, 4(%rdi); ret");
        let other =
            format!("movl ${constant}, %eax; {}ret", "incl %esi; ".repeat(constant as usize));
        function("h", &callee) + &function("f", "call h; jmp g") + &function("other", &other)
    };
    for constant in [0, 1] {
        let (status, shown) = diff(&file("ecx", 0), &file("r8d", constant), &[]);
        assert!(status == 1 && shown.contains("{writes r8}"), "{shown}");
    }
}

#[test]
fn a_callee_whose_graph_lacks_edges_may_read_anything() {
    // If the load faults, the handler goes on at `.L2` with the caller's `r10`.
    let callee = "movq (%rdi), %rax; .L1:; movq (%rax), %r10; .L2:; movq %r10, %rax; ret; \
                  .section __ex_table, \"a\"; .long .L1-., .L2-.; .text";
    let [old, new] = ["r10", "r11"].map(|register| {
        let caller = format!("movq (%rsi), %{register}; movq %{register}, (%rdi); call h; ret");
        function("h", callee) + &function("f", &caller)
    });
    assert_eq!(diff(&old, &new, &[]).0, 1);
}
