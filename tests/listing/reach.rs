//! `--function` takes in all the data that its functions reach.

use crate::bytes::{build_pair, diff};
use crate::support::{Scratch, have};
use crate::targets;

/// In each, the change is in data that `f` reads.
const READERS: [&str; 4] = [
    "static const int t[] = {3, 5, 7, [11|13]}; int f(long i) { return t[i - 1]; }",
    "static int a = 1, b = [2|3]; int g(void) { return a++ + b++; } int f(void) { return a * b; }",
    r#"static const char *const names[] = {"one", "[two|owt]"};
       const char *f(int i) { return names[i]; }"#,
    "double f(double x) { return x * [2.7182|2.7183]; }",
];

#[test]
fn in_assembly_objects_and_libraries() {
    let scratch = Scratch::new();
    for target in targets() {
        for flags in ["-S", "-c", "-fno-pie -c", "-fPIC -shared"] {
            for source in READERS {
                build_pair(&scratch, &format!("{target}-gcc -O2 {flags}"), "p.c", source);
                assert_eq!(diff(&scratch, &["-f", "f"]).0, 1, "{target} {flags}: {source}");
            }
        }
    }
}

#[test]
fn in_objects_for_macos_and_windows() {
    if !have(&["clang-19", "llvm-objdump-19"]) {
        return;
    }
    let scratch = Scratch::new();
    for target in ["arm64-apple-macos", "x86_64-apple-macos", "x86_64-windows-msvc"] {
        for source in READERS {
            build_pair(&scratch, &format!("clang-19 --target={target} -O2 -c"), "p.c", source);
            let mut command = scratch.asmcanon();
            command.env("OBJDUMP", "llvm-objdump-19").args(["diff", "-f", "*f", "old", "new"]);
            assert_eq!(command.output().unwrap().status.code(), Some(1), "{target}: {source}");
        }
    }
}

#[test]
fn data_that_only_another_function_reads_is_left_out() {
    if !have(&["x86_64-linux-gnu-gcc", "objdump"]) {
        return;
    }
    let scratch = Scratch::new();
    let source = r#"const char *f(void) { return "one"; } double g(void) { return [1.5|2.5]; }"#;
    for flags in ["-S", "-c", "-fPIC -shared"] {
        build_pair(&scratch, &format!("x86_64-linux-gnu-gcc -O2 {flags}"), "p.c", source);
        assert_eq!([diff(&scratch, &["-f", "f"]).0, diff(&scratch, &["-f", "g"]).0], [0, 1]);
    }
}

#[test]
fn data_that_runs_on_past_a_label() {
    let scratch = Scratch::new();
    for (name, letter) in [("old", 'a'), ("new", 'b')] {
        let data = format!("head: .ascii \"one \"\ntail: .string \"{letter}\"\n");
        scratch.write(name, format!("f:\n leaq head(%rip), %rax\n ret\n .section .rodata\n{data}"));
    }
    assert_eq!(diff(&scratch, &["-f", "f"]).0, 1);
}

#[test]
fn data_before_a_label_for_its_end() {
    let scratch = Scratch::new();
    for (name, byte) in [("old", 1), ("new", 2)] {
        let data = format!("start: .byte 9, {byte}\nend: .byte 0\n");
        scratch
            .write(name, format!("f:\n movzbl end-1(%rip), %eax\n ret\n .section .rodata\n{data}"));
    }
    assert_eq!(diff(&scratch, &["-f", "f"]).0, 1);
}

#[test]
fn what_the_linker_makes_of_a_name() {
    if !have(&["gcc", "clang-19", "objdump"]) {
        return;
    }
    let table = r#"__attribute__((section("table"), used)) static const int entry = [1|2];
        extern const int __start_table[]; int f(void) { return *__start_table; }"#;
    let weak = "extern int v [|__attribute__((weak))]; int *f(void) { return &v; }";
    let version = r#"__asm__(".symver g, g@V[1|2]"); int g(void); int f(void) { return g(); }"#;
    let in_code = r#"__attribute__((section(".text.t"))) const char t[8] = {[1|2]};
        int f(int i) { return t[i]; }"#;
    let scratch = Scratch::new();
    for (command, source) in [
        ("gcc -S", table),
        ("gcc -c", table),
        ("clang-19 -S -emit-llvm", table),
        ("gcc -fPIC -S", weak),
        ("gcc -S", version),
        ("gcc -c", in_code),
    ] {
        build_pair(&scratch, &format!("{command} -O2"), "p.c", source);
        assert_eq!(diff(&scratch, &["-f", "f"]).0, 1, "{command}: {source}");
    }
}

#[test]
fn the_constant_banks_of_a_kernel() {
    if !have(&["nvcc", "nvdisasm"]) {
        return;
    }
    let scratch = Scratch::new();
    let source = r#"__constant__ float gain[2] = {1.5f, [2.5f|3.5f]};
        extern "C" __global__ void f(float *out) { *out *= gain[1]; }"#;
    build_pair(&scratch, "nvcc -arch=sm_90 -cubin", "k.cu", source);
    assert_eq!(diff(&scratch, &["-f", "f"]).0, 1);
}
