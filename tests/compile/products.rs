//! Equal assembly is not yet "the same": the rest is compared too, or is named.

use crate::support::have;
use crate::{KERNEL, TRIPLE, asmcanon, repository, with_files, without_a_trace};

const FROM_ASSEMBLER: &str = r#"asm(".data\n.globl word\nword: .long WORD\n.text");"#;

#[test]
fn flags_for_the_assembler_are_compared_in_the_object() {
    let source = format!("{FROM_ASSEMBLER}\n{TRIPLE}");
    let scratch = with_files(&[("x.c", &source), ("x.S", ".data\nword: .long WORD\n")]);
    for sides in [
        "x.c --before -Wa,--defsym,WORD=1 --after -Wa,--defsym,WORD=2",
        "x.c --before 'gcc -Xassembler --defsym=WORD=1' --after 'gcc -Xassembler --defsym=WORD=2'",
        "x.S --before -Wa,--defsym,WORD=1 --after -Wa,--defsym,WORD=2 -- gcc",
    ] {
        without_a_trace(&scratch, &format!("diff {sides}")).exits(1).warns("the machine code");
    }
    asmcanon(&scratch, "diff x.c --after '-O2 -Wa,--defsym,WORD=1'")
        .exits(1)
        .warns("not compared: the effect of -Wa,--defsym,WORD=1");
}

#[cfg(unix)]
#[test]
fn a_flag_need_not_be_known_to_act_on_the_assembler() {
    let scratch = with_files(&[("x.c", FROM_ASSEMBLER), ("other/.keep", "")]);
    crate::write_script(&scratch, "other/as", "exec as --defsym WORD=2 \"$@\"");
    asmcanon(&scratch, "diff x.c --after -Bother/ -- gcc").exits(1).warns("the machine code");
}

#[test]
fn flags_without_an_effect_on_the_code_are_still_no_difference() {
    let scratch = with_files(&[("x.c", &format!("#warning once\n{TRIPLE}"))]);
    for flag in ["-Wall", "-g", "-Wa,--fatal-warnings", "'-DUNUSED -c -o x.o'"] {
        let outcome = without_a_trace(&scratch, &format!("diff x.c --after {flag} -- gcc -O2 -lm"));
        let errors = outcome.exits(0).errors;
        assert_eq!(errors.matches("warning: #warning").count(), 2, "{errors}");
        assert!(!errors.contains("asmcanon:"), "{errors}");
    }
    asmcanon(&scratch, "diff x.c --after -Wall -- gcc --coverage").exits(0);
}

#[test]
fn flags_for_the_linker_are_trouble_unless_the_code_differs() {
    let scratch = with_files(&[("x.c", TRIPLE)]);
    for flag in ["-flto", "-Wl,--gc-sections", "-static", "-lm", "-fuse-ld=gold", "other.o"] {
        let message = format!("not compared: the effect of {flag} on linking");
        asmcanon(&scratch, &format!("diff --stat x.c --after 'gcc {flag}'")).fails(&message);
        asmcanon(&scratch, &format!("diff x.c --after 'gcc -O2 {flag}'")).exits(1).warns(&message);
    }
    asmcanon(&scratch, "diff x.c --before '-la -lb' --after '-lb -la'").fails("-lb -la");
    asmcanon(&scratch, "diff --json x.c --after -s").exits(2).prints("\"same\": false");
}

#[test]
fn flags_for_ptxas_are_compared_in_the_cubin() {
    if have(&["nvcc", "nvdisasm"]) {
        let scratch = with_files(&[("k.cu", KERNEL)]);
        let diff = |sides: &str| without_a_trace(&scratch, &format!("diff k.cu {sides}"));
        diff("--after '-Xptxas -O0'").exits(1).warns("the machine code").prints("MOV");
        diff("--after -maxrregcount=24").exits(1);
        diff("--after -code=sm_86 -- -gencode arch=compute_80,code=sm_80").exits(1).prints("sm_86");
        diff("--after -DUNUSED").exits(0).warns("not compared: host code");
        diff("--after -O3").fails("the effect of -O3 on the host code");
    }
}

#[test]
fn a_file_that_the_assembler_includes_is_compared() {
    let source = format!("asm(\".data\\nblob: .incbin \\\"blob\\\"\\n.text\");\n{TRIPLE}");
    let scratch = repository(&[("x.c", &source), ("blob", "old")]);
    asmcanon(&scratch, "diff --rev HEAD x.c").exits(0);
    scratch.write("blob", "new");
    asmcanon(&scratch, "diff --rev HEAD x.c").exits(1);
}

#[test]
fn rust_functions_that_get_no_code_of_their_own_are_compared() {
    if !have(&["rustc"]) {
        return;
    }
    let other = "#[inline(never)] pub fn other(x: u32) -> u32 { x ^ 5 }";
    for (head, rest) in [("pub", ""), ("#[inline] pub", ""), ("", ""), ("pub", other)] {
        let source = |n| format!("{head} fn f(x: u32) -> u32 {{ x ^ {n} }} {rest}");
        let scratch = with_files(&[("old.rs", &source(1001)), ("new.rs", &source(2002))]);
        without_a_trace(&scratch, "diff old.rs new.rs -- -O").exits(1).prints("2002");
        asmcanon(&scratch, "diff old.rs old.rs -- -O").exits(0).warns("not compared: generic");
    }
}

#[test]
fn sources_without_code_are_not_the_same() {
    for (compiler, extension, source, flags) in [
        ("rustc", "rs", "pub fn f<T>(x: T) -> (T, u32) { (x, N) }", "-g"),
        ("rustc", "rs", "pub fn f<T>(x: T) -> (T, u32) { (x, N) }", "--emit llvm-ir"),
        ("gcc", "c", "static inline int f(void) { return N; }", "-g"),
        ("clang++-19", "cc", "template <class T> T f() { return N; }", "-g --target=arm64-macos"),
        ("nvcc", "cu", "int on_the_host() { return N; }", ""),
    ] {
        if !have(&[compiler]) {
            continue;
        }
        let [old, new] = ["old", "new"].map(|name| format!("{name}.{extension}"));
        let scratch =
            with_files(&[(&old, &source.replace('N', "1")), (&new, &source.replace('N', "2"))]);
        asmcanon(&scratch, &format!("diff {old} {new} -- {compiler} {flags}")).fails("no code");
        asmcanon(&scratch, &format!("compile {old} -- {compiler} {flags}")).warns("no code");
    }
    let scratch = with_files(&[("data.c", "int table[] = {1, 2};")]);
    asmcanon(&scratch, "diff data.c data.c").exits(0);
}
