use crate::support::{Scratch, have};
use crate::*;

const TOOLS: [&str; 2] = ["riscv64-linux-gnu-gcc", "clang-19"];
const COMPILERS: [&str; 4] = [
    "riscv64-linux-gnu-gcc",
    "riscv64-linux-gnu-gcc -march=rv32gc -mabi=ilp32d",
    "clang-19 --target=riscv64-linux-gnu",
    "clang-19 --target=riscv32-linux-gnu",
];
/// Those that need no C library, with how many edits each has.
const PROGRAMS: [(&str, u32); 3] = [("integers.c", 5), ("interpreter.c", 4), ("loops.c", 3)];

fn assembly(scratch: &Scratch, compiler: &str, arguments: &str) -> String {
    output_of(scratch, &format!("{compiler} -ffreestanding -O2 -S {arguments}"))
}

fn samples() -> Scratch {
    with_programs(&PROGRAMS.map(|(program, _)| program))
}

/// Other labels, and other registers among those that no convention tells apart.
fn renumbered(text: &str) -> String {
    let pattern =
        r#""[^\n]*"|\b(t[4-6]|s[2-9]|ft[0-7]|fs[0-7])\b|(\.L|\.LBB\d+_|\.LC|\.Lpcrel_hi)(\d+)\b"#;
    replaced(text, pattern, |found| match (found.get(1), found.get(3)) {
        (Some(register), _) => {
            let (class, number) = register.as_str().split_at(register.len() - 1);
            let ends = match class {
                "t" => 10,
                "s" => 11,
                _ => 7,
            };
            format!("{class}{}", ends - number.parse::<u32>().unwrap())
        }
        (_, Some(number)) => {
            format!("{}{}", &found[2], 9999 - number.as_str().parse::<u32>().unwrap())
        }
        _ => found[0].to_owned(),
    })
}

#[test]
fn other_registers_and_labels_make_no_difference() {
    if !have(&TOOLS) {
        return;
    }
    let scratch = samples();
    for compiler in COMPILERS {
        for (program, _) in PROGRAMS {
            // gcc would else keep values in temporaries across calls, which ties them to a register.
            let flags = if compiler.contains("gcc") { "-fno-ipa-ra" } else { "" };
            let text = assembly(&scratch, compiler, &format!("{flags} {program}"));
            assert_same(&scratch, &format!("{compiler} {program}"), &text, &renumbered(&text));
        }
    }
}

#[test]
fn both_spellings_of_the_registers_are_one() {
    if !have(&["clang-19", "llvm-mc-19"]) {
        return;
    }
    let scratch = samples();
    for (compiler, triple) in COMPILERS[2..].iter().zip(["riscv64", "riscv32"]) {
        scratch.write("loops.s", assembly(&scratch, compiler, "loops.c"));
        let [named, numbered] = ["", "-M numeric"]
            .map(|flag| scratch.run(&format!("llvm-mc-19 -triple {triple} {flag} loops.s")));
        assert_same(&scratch, compiler, &named, &numbered);
    }
}

#[test]
fn changes_that_look_like_renaming_are_visible() {
    if !have(&TOOLS) {
        return;
    }
    let scratch = Scratch::new();
    let cases = [
        ("int f(int a, int b) { return X; }", "a - b", "b - a"),
        ("double f(double a, double b, double c) { return a * X; }", "b", "c"),
        (
            "void g(long, long, long); void f(long a, long b, long c) { g(X); }",
            "a, 7, c",
            "a, b, 7",
        ),
        (
            "double g(double, double); double f(double a, double b) { return g(X) + 1; }",
            "a, a",
            "b, b",
        ),
        (
            "struct p { long a, b; }; struct p f(long a, long b) { return (struct p){X}; }",
            "a, 7",
            "7, b",
        ),
        ("long g(void); long f(long a, long b) { long c = g(); return c / X; }", "a + b", "b + a"),
        ("double f(double a) { return a * X; }", "1.7", "2.7"),
        (
            "static int u, v; int *g(int a) { u = v = a; return &u; } int f(void) { return X; }",
            "u",
            "v",
        ),
        ("void s1(void), s2(void); void f(void) { X(); }", "s1", "s2"),
        ("int a0, a1; void f(int a) { X = a; }", "a0", "a1"),
        (
            "int f(int *p, int a, int b) { return __sync_val_compare_and_swap(p, X); }",
            "a, b",
            "b, a",
        ),
        (
            "void g(int), h(int); void f(int a) { switch (a) { X case 2: g(9); case 3: h(4); case 4: g(1); case 5: h(0); case 6: g(3); } }",
            "case 0: g(5); case 1: h(7);",
            "case 1: g(5); case 0: h(7);",
        ),
    ];
    for compiler in COMPILERS {
        for (source, a, b) in cases {
            let [a, b] = [a, b].map(|part| {
                scratch.write("f.c", source.replace('X', part));
                assembly(&scratch, compiler, "f.c")
            });
            assert_visible(&scratch, &format!("{compiler}: {source}"), &a, &b);
        }
    }
}

#[test]
fn registers_that_the_text_does_not_spell_count() {
    if !have(&TOOLS) {
        return;
    }
    let scratch = samples();
    scratch
        .write("f.c", "long g(void); long f(long a, long b) { long c = g(); return c / a + b; }");
    for compiler in COMPILERS {
        // The routine saves s0 and s1 but not s9, and returns through t0.
        let text = assembly(&scratch, compiler, "-Os -msave-restore f.c");
        assert!(text.contains("__riscv_save_"), "{text}");
        for (old, new) in [(r"\bs1\b", "s9"), (r"\bt0\b", "t4")] {
            let [a, b] = [text.clone(), replaced(&text, old, |_| new.into())];
            assert_ne!(scratch.canonical(a, &[]), scratch.canonical(b, &[]), "{compiler}: {old}");
        }
    }
    // Under `m2`, v8 stands for v9 too.
    let text = assembly(&scratch, COMPILERS[2], "-march=rv64gcv loops.c");
    assert!(text.contains(", m2,"));
    assert_visible(
        &scratch,
        "a vector group",
        &text,
        &replaced(&text, r"\bv10\b", |_| "v9".into()),
    );
}

#[test]
fn one_statement_gives_a_smaller_diff() {
    if !have(&TOOLS) {
        return;
    }
    let scratch = samples();
    for compiler in COMPILERS {
        let mut total = Edits::default();
        for (program, count) in PROGRAMS {
            let build = |edit| assembly(&scratch, compiler, &format!("-DEDIT={edit} {program}"));
            total.add(&scratch, count, None, build);
        }
        total.assert_within(compiler, 70, 60);
    }
}
