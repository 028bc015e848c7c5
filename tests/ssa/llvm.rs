use crate::reader::assert_uses_are_kept;
use crate::support::{Scratch, have};
use crate::*;

const PROGRAMS: [&str; 5] = ["interpreter.c", "loops.c", "text.c", "exceptions.cpp", "shapes.cpp"];

fn ir(scratch: &Scratch, arguments: &str) -> String {
    output_of(scratch, &format!("clang-19 -S -emit-llvm {arguments}"))
}

#[test]
fn numbers_and_names_make_no_difference() {
    if !have(&["clang-19", "llvm-as-19"]) {
        return;
    }
    let scratch = with_programs(&PROGRAMS);
    for (program, level) in PROGRAMS.iter().zip(["-O2", "-O2", "-O0", "-O2", "-O0"]) {
        let numbered = ir(&scratch, &format!("{level} {program}"));
        let named = ir(&scratch, &format!("{level} -fno-discard-value-names {program}"));
        assert_same(&scratch, program, &numbered, &named);

        let reversed =
            replaced(&numbered, r#""[^"\n]*"|(!|#|@\.str\.)(\d+)"#, |found| match found.get(2) {
                Some(number) => {
                    format!("{}{}", &found[1], 999 - number.as_str().parse::<u32>().unwrap())
                }
                None => found[0].to_owned(),
            });
        scratch.write("reversed.ll", &reversed);
        scratch.run("llvm-as-19 reversed.ll");
        assert_same(&scratch, program, &numbered, &reversed);
    }
}

#[test]
fn every_use_leads_to_its_definition() {
    if !have(&["clang-19", "rustc", "llvm-stress-19"]) {
        return;
    }
    let scratch = with_programs(&[&PROGRAMS[..], &["ledger.rs"]].concat());
    let clang = PROGRAMS.map(|program| format!("clang-19 -O2 -S -emit-llvm {program}"));
    let random = [1, 2, 3].map(|seed| format!("llvm-stress-19 -size 300 -seed {seed}"));
    let rust = "rustc -O --crate-type lib --emit llvm-ir ledger.rs".to_owned();
    for command in clang.iter().chain(&random).chain([&rust]) {
        let text = output_of(&scratch, command);
        assert_uses_are_kept(command, &text, &scratch.canonical(&text, &["--strict"]));
    }
}

#[test]
fn debug_information_is_dropped_unless_kept() {
    if !have(&["clang-19"]) {
        return;
    }
    let scratch = with_programs(&["text.c"]);
    let (plain, debug) = (ir(&scratch, "-O1 text.c"), ir(&scratch, "-O1 -g text.c"));
    assert_same(&scratch, "-g", &plain, &debug);
    let kept = scratch.canonical(&debug, &["--keep", "debug"]);
    for part in ["#dbg_value(", "!DILocation(", ", !dbg !"] {
        assert_eq!(kept.matches(part).count(), debug.matches(part).count(), "{part}");
    }
}

#[test]
fn a_function_above_leaves_the_others_alone() {
    if !have(&["clang-19"]) {
        return;
    }
    let scratch = with_programs(&["text.c"]);
    let added = r#"int puts(const char *); struct pair { short a; double b; };
        __attribute__((cold)) void added(struct pair *p) { while (p->a--) p->b += puts("new"); }"#;
    scratch.write("more.c", format!("{added}\n{}", scratch.read("text.c")));
    let [before, after] = ["text.c", "more.c"].map(|source| ir(&scratch, &format!("-O1 {source}")));
    let canonical = scratch.canonical(&after, &[]);
    let mut lines = canonical.lines();
    for line in scratch.canonical(&before, &[]).lines() {
        assert!(lines.any(|other| other == line), "{line}");
    }
    assert!(before.lines().filter(|line| !after.contains(line)).count() > 50);
}

#[test]
fn changes_that_look_like_renaming_are_visible() {
    if !have(&["clang-19"]) {
        return;
    }
    let scratch = Scratch::new();
    let cases = [
        ("int f(int a, int b) { return X; }", "a - b", "b - a"),
        ("int g(void); int f(void) { int a = g(), b = g(); return X; }", "a - b", "b - a"),
        (
            "int g(int); int f(int n) { int a = g(0), b; do b = g(n); while ((n = X)); return a + b; }",
            "a",
            "b",
        ),
        (
            "void g(void), h(void); void f(int a) { if (a > 3) X }",
            "g(); else h();",
            "h(); else g();",
        ),
        ("void g(char *, char *); void f(void) { g(X); }", r#""a", "b""#, r#""b", "a""#),
        (r#"char *f(void) { return "a string that is too long for a name: X"; }"#, "1", "2"),
        ("__attribute__((X)) int f(int a) { return a; }", "hot", "cold"),
        ("typedef X T; void f(T *p, T *q) { *p = *q; }", "long", "long long"),
        ("void g(int); void f(int n) {\n#pragma unroll X\nwhile (n--) g(n); }", "2", "4"),
        (
            "void g(void *); void f(void) { struct { int a; } x; struct { X b; } y; g(&x); g(&y); }",
            "int",
            "long",
        ),
        (
            "int f(int i) { static void *t[] = {X}; goto *t[i]; a: return 1; b: return 2; }",
            "&&a, &&b",
            "&&b, &&a",
        ),
    ];
    for (source, a, b) in cases {
        let [a, b] = [a, b].map(|part| {
            scratch.write("f.c", source.replace('X', part));
            // Without the optimiser, which would spend a pragma.
            ir(&scratch, "-O1 -Xclang -disable-llvm-passes f.c")
        });
        assert_visible(&scratch, source, &a, &b);
        let [a, b] = [a, b].map(|text| scratch.canonical(text, &["--function", "f"]));
        assert_ne!(a, b, "{source}");
    }
}

#[test]
fn each_operand_of_a_phi_counts() {
    if !have(&["clang-19"]) {
        return;
    }
    let scratch = with_programs(&["interpreter.c"]);
    let text = ir(&scratch, "-O2 interpreter.c");
    let pairs = Regex::new(r"(= phi \w+ \[ )(%\d+)(, %\d+ \], \[ )(%\d+)").unwrap();
    let phis: Vec<Captures> = pairs.captures_iter(&text).filter(|phi| phi[2] != phi[4]).collect();
    assert!(phis.len() > 8);
    for phi in phis.iter().take(8) {
        let mut swapped = text.clone();
        swapped.replace_range(
            phi.get(0).unwrap().range(),
            &[&phi[1], &phi[4], &phi[3], &phi[2]].concat(),
        );
        assert_visible(&scratch, &phi[0], &text, &swapped);
    }
}

#[test]
fn one_statement_gives_a_small_diff() {
    if !have(&["clang-19"]) {
        return;
    }
    let programs = [("interpreter.c", 4), ("orbits.c", 4), ("text.c", 4), ("exceptions.cpp", 3)];
    let scratch = with_programs(&programs.map(|(program, _)| program));
    for level in ["-O0", "-O2"] {
        let mut total = Edits::default();
        for (program, count) in programs {
            let build = |edit| ir(&scratch, &format!("{level} -DEDIT={edit} {program}"));
            total.add(&scratch, count, Some(("llvm-diff-19", "ll")), build);
        }
        total.assert_within(&format!("LLVM IR {level}"), 16, 13);
    }
}

#[test]
fn types_count_on_bpf_and_places_in_the_source_do_not() {
    if !have(&["clang-19"]) {
        return;
    }
    let scratch = Scratch::new();
    let source = r#"struct task { int pid; int tgid; } __attribute__((preserve_access_index));
        struct { int (*max_entries)[64]; } seen __attribute__((section(".maps")));
        int f(struct task *task) { return task->pid; }"#;
    let build = |name: &str, source: &str| {
        scratch.write(name, source);
        ir(&scratch, &format!("--target=bpf -O2 -g {name}"))
    };
    let original = build("a.c", source);
    assert_same(&scratch, "another file", &original, &build("b.c", &format!("\n\n{source}")));
    // The field's index and offset stay as they are; only its name tells the loader which it is.
    let traded =
        source.replace("int pid; int tgid;", "int tgid; int pid;").replace(">pid", ">tgid");
    assert_visible(&scratch, "another field", &original, &build("a.c", &traded));
    assert_visible(&scratch, "a map's size", &original, &build("a.c", &source.replace("64", "32")));
}
