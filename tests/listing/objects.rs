//! Object files and libraries as input.

use crate::support::{Scratch, have};
use crate::{PROGRAM, build, changed_lines, edited, outcome, targets};

pub const SWITCH: &str = "int sink(int); int pick(int k, int a) { switch (k) {
    case 0: return sink(a) + 1; case 1: return a * 7; case 2: return sink(3) - a;
    case 3: return a >> 2; case 4: return sink(a + 9) * 3; case 5: return a ^ 77; } return 0; }";

fn text(scratch: &Scratch, command: &str, source: &str) -> String {
    build(scratch, command, "p.c", source);
    scratch.run("asmcanon built")
}

#[test]
fn changed_data_shows_and_a_function_above_changes_nothing() {
    let scratch = Scratch::new();
    let above = "int puts(const char *);
        double above(double x) { return puts(\"a new text\") * 1.37 * x; }";
    for target in targets() {
        for kind in ["-c", "-shared -fvisibility=protected"] {
            let text =
                |source: &str| text(&scratch, &format!("{target}-gcc -O2 -fPIC {kind}"), source);
            let base = text(PROGRAM);
            for (from, to) in
                [("2.7182", "2.7183"), ("\"refused\"", "\"refuses\""), ("7, 11", "7, 12")]
            {
                assert_ne!(text(&edited(PROGRAM, from, to)), base, "{target} {kind} {from}");
            }
            // Linked 32-bit code has offsets into the GOT, which stay numbers.
            if kind == "-c" || target.contains("64") {
                let with_above = text(&format!("{above}{PROGRAM}"));
                let (base, _) = base.split_once(".set \"(layout)\"").unwrap();
                assert_eq!(changed_lines(base.trim_end(), &with_above).0, 0, "{target} {kind}");
            }
        }
    }
}

#[test]
fn jump_tables_become_labels() {
    let scratch = Scratch::new();
    for target in targets().filter(|target| target.starts_with(['x', 'r'])) {
        for kind in ["-fPIC -c", "-fno-pie -c", "-fPIC -shared"] {
            build(&scratch, &format!("{target}-gcc -O2 {kind}"), "p.c", SWITCH);
            let text = scratch.run("asmcanon --strict --function pick built");
            assert_eq!(text.matches(".L_case").count(), 12, "{target} {kind}: {text}");
        }
    }
}

#[test]
fn a_table_goes_on_after_a_case_that_cannot_happen() {
    if !have(&["x86_64-linux-gnu-gcc", "objdump"]) {
        return;
    }
    let scratch = Scratch::new();
    let [a, b] = ["%r10d", "%r11d"].map(|register| {
        let source = format!(
            "f: mov $1,{register}; jmp *4f(,%rdi,8); 1: mov $2,%r11d; 2: mov %r11d,(%rsi); ret; 3:
             .section .rodata; 4: .quad 1b, 1b, 3b, 2b\n"
        );
        build(&scratch, "x86_64-linux-gnu-gcc -c", "f.s", &source);
        scratch.run("asmcanon --strict built")
    });
    assert!(a.contains(".quad function_end"), "{a}");
    assert_ne!(a, b);
}

#[test]
fn members_of_an_archive_keep_their_own_statics() {
    if !have(&["gcc", "ar", "objdump"]) {
        return;
    }
    let scratch = Scratch::new();
    let member = |name: &str, step: u32| {
        let source = format!("static int at = {step}; int {name}(void) {{ return at++; }}");
        scratch.write(format!("{name}.c"), source);
        scratch.run(&format!("gcc -O1 -c {name}.c"));
    };
    member("first", 1);
    for (library, step) in [("a.a", 2), ("b.a", 3)] {
        member("second", step);
        scratch.run(&format!("ar rc {library} first.o second.o"));
    }
    let (status, shown, _) = outcome(scratch.asmcanon().args(["diff", "a.a", "b.a"]));
    assert_eq!(status, 1);
    assert!(shown.contains("at$2") && shown.contains("+\t.long 3"), "{shown}");
    assert_eq!(outcome(scratch.asmcanon().args(["diff", "a.a", "a.a"])).0, 0);
}

#[test]
fn objects_for_macos_and_windows() {
    if !have(&["clang-19", "llvm-objdump-19"]) {
        return;
    }
    let scratch = Scratch::new();
    for (target, dialect) in [("arm64-apple-macos", "+macho"), ("x86_64-windows-msvc", "+windows")]
    {
        let [a, b] = [PROGRAM, &edited(PROGRAM, "7, 11", "7, 12")].map(|source| {
            build(&scratch, &format!("clang-19 --target={target} -O1 -c"), "p.c", source);
            outcome(
                scratch.asmcanon().env("OBJDUMP", "llvm-objdump-19").args(["--strict", "built"]),
            )
            .1
        });
        assert!(a.lines().next().unwrap().ends_with(dialect), "{a}");
        assert!(a.contains("weigh:\n") && a.contains("sink\n"), "{a}");
        assert_eq!(changed_lines(&a, &b), (1, 1));
    }
}

#[test]
fn git_shows_a_changed_object() {
    if !have(&["gcc", "objdump", "git"]) {
        return;
    }
    let scratch = Scratch::new();
    scratch.run("git init -q");
    scratch.write(".git/info/attributes", "built diff=objects\n");
    scratch
        .command("git")
        .args(["config", "diff.objects.textconv", "asmcanon textconv --"])
        .status()
        .unwrap();
    build(&scratch, "gcc -O2 -c", "p.c", PROGRAM);
    scratch.run("git add built");
    build(&scratch, "gcc -O2 -c", "p.c", &edited(PROGRAM, "\"refused\"", "\"denied\""));
    assert!(scratch.run("git diff").contains("+\t.string \"denied\""));
}

#[test]
fn a_missing_or_failing_disassembler_is_named() {
    if !have(&["gcc"]) {
        return;
    }
    let scratch = Scratch::new();
    build(&scratch, "gcc -c", "p.c", PROGRAM);
    for (variable, value, said) in
        [("PATH", "", "objdump is not installed"), ("OBJDUMP", "false", "false failed")]
    {
        let (status, shown, messages) =
            outcome(scratch.asmcanon().env(variable, value).arg("built"));
        assert_eq!((status, &*shown), (2, ""));
        assert!(messages.contains(said) && messages.contains("install binutils"), "{messages}");
    }
}

#[test]
fn an_object_without_machine_code_passes_through() {
    if !have(&["gcc"]) {
        return;
    }
    let scratch = Scratch::new();
    for (name, source) in [("a.o", PROGRAM), ("b.o", &edited(PROGRAM, "+ 2", "+ 3"))] {
        scratch.write("p.c", source);
        scratch.run(&format!("gcc -flto -c p.c -o {name}"));
    }
    assert_eq!(outcome(scratch.asmcanon().args(["diff", "a.o", "b.o"])).0, 1);
}

#[test]
fn a_rule_file_cannot_name_a_program() {
    let scratch = Scratch::new();
    scratch.write("mine.yaml", "version: 1\nextends: objdump\nlisting:\n  programs: touch\n");
    let (status, _, messages) = outcome(scratch.asmcanon().args(["rules", "check", "mine.yaml"]));
    assert_eq!(status, 2);
    assert!(messages.contains("unknown field `programs`"), "{messages}");
}

#[test]
fn a_damaged_object_is_no_crash() {
    if !have(&["gcc", "objdump"]) {
        return;
    }
    let scratch = Scratch::new();
    build(&scratch, "gcc -O2 -c", "p.c", &format!("{PROGRAM}{SWITCH}"));
    let whole = std::fs::read(scratch.path("built")).unwrap();
    for at in (16..whole.len()).step_by(whole.len() / 40) {
        let mut damaged = whole.clone();
        damaged[at..].iter_mut().take(8).for_each(|byte| *byte = 0xFF);
        let (status, _, messages) = outcome(scratch.asmcanon().write_stdin(damaged));
        assert!(matches!(status, 0 | 2) && !messages.contains("panicked"), "{at}: {messages}");
    }
}
