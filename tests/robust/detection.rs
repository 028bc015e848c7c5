//! The dialect is found from the text alone.

use crate::support::{Scratch, have, project_file};
use crate::{assert_same, filter};

#[test]
fn what_clang_writes_for_each_platform_with_and_without_debug_information() {
    if !have(&["clang-19"]) {
        return;
    }
    let scratch = Scratch::new();
    let source = std::fs::read(project_file("tests/programs/interpreter.c")).unwrap();
    scratch.write("interpreter.c", source);
    for (target, dialect) in [
        ("x86_64-linux-gnu -masm=intel", "x86+intel"),
        ("x86_64-apple-macos", "x86+macho"),
        ("x86_64-apple-macos -masm=intel", "x86+intel+macho"),
        ("x86_64-pc-windows-msvc", "x86+windows"),
        ("x86_64-w64-windows-gnu -masm=intel", "x86+intel+windows"),
        ("i686-linux-gnu", "x86+i386"),
        ("i686-linux-gnu -masm=intel", "x86+i386+intel"),
        ("i686-pc-windows-msvc", "x86+i386+macho"),
        ("arm64-apple-macos", "aarch64+macho"),
        ("aarch64-pc-windows-msvc", "aarch64"),
        ("armv7-linux-gnueabihf", "arm"),
        ("armv7-apple-ios", "arm+macho"),
    ] {
        let compile = |flags: &str| {
            scratch
                .run(&format!("clang-19 --target={target} -ffreestanding -O2 -S {flags} -o out.s"));
            filter(scratch.read("out.s"))
        };
        let (plain, report) = compile("interpreter.c");
        assert_eq!(report.dialect.as_deref(), Some(dialect), "{target}");
        assert_eq!(report.details().len(), 1, "{target}: {:?}", report.details());
        let with_debug = compile("-g interpreter.c").0;
        let mut lines = plain.lines().zip(with_debug.lines());
        assert_eq!(lines.find(|(a, b)| a != b), None, "{target}");
        assert_eq!(plain.len(), with_debug.len(), "{target}");
    }
}

#[test]
fn other_machines_pass_through() {
    if !have(&["clang-19"]) {
        return;
    }
    let scratch = Scratch::new();
    let long = "int sink(int), table[9];
        int fold(int *items, int count) {
            int sum = 0;
            for (int i = 0; i < count; i++) sum += items[i] > 3 ? sink(sum) ^ i : table[i & 7] << 2;
            return sum;
        }";
    scratch.write("long.c", long);
    scratch.write("short.c", "int add(int a, int b) { return a + b; }");
    let targets =
        "mips64el mips loongarch64 bpf s390x sparcv9 powerpc64le wasm32 avr msp430 hexagon m68k";
    for target in targets.split(' ').chain(["powerpc -mregnames"]) {
        for source in ["long.c", "short.c"] {
            scratch.run(&format!(
                "clang-19 --target={target} -ffreestanding -O1 -S {source} -o out.s"
            ));
            let (out, report) = filter(scratch.read("out.s"));
            assert_eq!(report.dialect, None, "{target} {source}");
            assert!(out == scratch.read("out.s") && report.warning().is_some());
        }
    }
}

#[test]
fn a_register_of_apx_far_into_the_file() {
    let start = "\taddq %rdi, %rax\n\tsubq %rsi, %rax\n".repeat(1000);
    let text = format!("f:\n{start} movq (%rdi), %r10\n movq %r10, (%rsi)\n ret\n");
    assert_same(&text, &[("r10", "r16")]);
}

#[test]
fn three_pasted_lines() {
    for (text, dialect) in [
        ("movl %edi, %eax\nimull %esi, %eax\nret", "x86"),
        ("half(int):\n        mov     eax, edi\n        ret", "x86+intel"),
        ("half(double):\n        mulsd   xmm0, QWORD PTR .LC0[rip]\n        ret", "x86+intel"),
        ("movl 4(%esp), %eax\naddl 8(%esp), %eax\nretl", "x86+i386"),
        ("mov eax, dword ptr [esp + 4]\ninc eax\nret", "x86+i386+intel"),
        ("half(int):\n        asr     w0, w0, 1\n        ret", "aarch64"),
        ("half(float):\n        fmul    s0, s0, s1\n        ret", "aarch64"),
        ("half(int):\n        asrs    r0, r0, #1\n        bx      lr", "arm"),
        ("half(float):\n        vmul.f32 s0, s0, s1\n        bx      lr", "arm"),
        ("half(int):\n        sraiw   a0,a0,1\n        ret", "riscv"),
        ("mov.u32 %r1, %tid.x;\nadd.s32 %r2, %r1, 1;\nret;", "ptx"),
    ] {
        assert_eq!(filter(text).1.dialect.as_deref(), Some(dialect), "{text}");
    }
}

#[test]
fn other_text_passes_through() {
    for text in [
        "The count is kept in rax, and the\nresult of the last call goes back to the caller.\n",
        "int main(void) {\n    int x0 = 1, r1 = 2;\n    return x0 + r1;\n}\n",
        "{\n  \"register\": \"eax\"\n}\n",
        "\x7FELF\x02\x01\x01\0\0\0",
    ] {
        let (out, report) = filter(text);
        assert_eq!(out, text);
        assert!(report.passed_through.is_some(), "{text}");
    }
}
