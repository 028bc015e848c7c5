//! Input, output and exit status.

use crate::support::{BINARY, Scratch, stdout_of};
use std::io::Read;
use std::process::Stdio;

const FUNCTION: &str = "f:\n\tmovl (%rdi), %ecx\n\tmovl %ecx, (%rsi)\n\tret\n";

/// Longer than what is held in memory, with its constant at the very end.
fn long_text() -> String {
    let function = |n: u32| {
        format!(
            "f{n}:\n\tmovsd .LC0(%rip), %xmm9\n.L{n}:\n\taddsd %xmm9, %xmm0\n\tjne .L{n}\n\tret\n"
        )
    };
    (0..16_000).map(function).collect::<String>()
        + ".section .rodata\n.LC0:\n.quad 0x4000000000000000\n"
}

#[test]
fn a_pipe_gives_what_a_file_gives_and_a_second_pass_changes_nothing() {
    let (scratch, text) = (Scratch::new(), long_text());
    scratch.write("long.s", &text);
    let from_file = scratch.run("asmcanon long.s");
    assert_eq!(from_file.matches("movsd   .LC_2.0(%rip), %x_ld_2p0\n").count(), 16_000);
    assert!(scratch.canonical(&text, &[]) == from_file);
    assert!(scratch.canonical(&from_file, &[]) == from_file);
    assert_eq!(std::fs::read_dir(scratch.tmp()).unwrap().count(), 0);
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let scratch = Scratch::new();
    scratch.write("long.s", long_text());
    let mut command = scratch.command(BINARY);
    let mut child =
        command.arg("long.s").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 16]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn three_pasted_lines_are_enough_to_detect_the_dialect() {
    for (text, dialect) in [
        ("movl %edi, %eax\naddl $1, %eax\nret", "x86"),
        ("square(int):\n  mov eax, edi\n  imul eax, edi", "x86+intel"),
        ("ldr w8, [x0]\nadd w0, w8, #1\nret", "aarch64"),
        ("ldr r3, [r0]\nadds r0, r3, #1\nbx lr", "arm"),
        ("lw a5, 0(a0)\naddiw a0, a5, 1\nret", "riscv"),
        ("mov.u32 %r1, %tid.x;\nadd.s32 %r2, %r1, 1;\nret;", "ptx"),
    ] {
        let scratch = Scratch::new();
        // The extension is only a hint.
        scratch.write("pasted.ptx", text);
        let output = stdout_of(scratch.asmcanon().arg("pasted.ptx").output().unwrap());
        assert!(
            output.lines().next().unwrap().ends_with(&format!("asmcanon: {dialect}")),
            "{output}"
        );
    }
}

#[test]
fn what_is_not_understood_passes_through_with_one_warning() {
    let prose = &b"Dear reader,\nthis is no program at all.\n"[..];
    let nasm = b"section .text\nf:\n add eax, eax ; doubled\n mov ecx, eax\n ret\n";
    for (input, reason) in
        [(prose, "no dialect"), (b"\x00\x01\xff movl %eax", "binary"), (nasm, "section on line 1")]
    {
        let scratch = Scratch::new();
        let output = scratch.asmcanon().write_stdin(input).output().unwrap();
        let warning = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), input));
        assert!(warning.contains(reason) && warning.lines().count() == 1, "{warning}");
        scratch.asmcanon().arg("--strict").write_stdin(input).assert().code(2).stdout("");
    }
}

#[test]
fn strict_and_verbose_name_an_unknown_instruction() {
    let (scratch, text) = (Scratch::new(), FUNCTION.replace("ret", "twiddle %eax\n\tret"));
    let strict = scratch.asmcanon().arg("--strict").write_stdin(text.clone()).assert();
    strict.code(2).stdout("").stderr("asmcanon: standard input: unknown instruction twiddle\n");
    let verbose = scratch.asmcanon().arg("--verbose").write_stdin(text).output().unwrap();
    assert!(String::from_utf8_lossy(&verbose.stderr).contains("unknown instruction twiddle (1)"));
}

#[test]
fn a_missing_file_is_reported_and_the_others_go_on() {
    let scratch = Scratch::new();
    scratch.write("f.s", FUNCTION);
    let output = scratch.asmcanon().args(["absent.s", "f.s"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(output.stderr.starts_with(b"asmcanon: absent.s: "));
    assert_eq!(output.stdout, scratch.canonical(FUNCTION, &[]).as_bytes());
}

#[test]
fn an_output_file_is_written_whole_or_not_at_all_and_never_over_an_input() {
    let scratch = Scratch::new();
    scratch.write("f.s", FUNCTION);
    scratch.write("out.s", "precious");
    scratch.asmcanon().args(["f.s", "absent.s", "-o", "out.s"]).assert().code(2);
    assert_eq!(scratch.read("out.s"), "precious");
    scratch.asmcanon().args(["f.s", "-o", "./f.s"]).assert().code(2);
    scratch.asmcanon().args([".", "--out-dir", "."]).assert().code(2);
    assert_eq!(scratch.read("f.s"), FUNCTION);
    scratch.run("asmcanon f.s -o out.s");
    assert_eq!(scratch.read("out.s"), scratch.canonical(FUNCTION, &[]));
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 2);
}

#[test]
fn a_folder_is_mirrored() {
    let scratch = Scratch::new();
    scratch.write("build/deep/er/f.s", FUNCTION);
    scratch.write("build/notes.txt", "plain words\n");
    scratch
        .asmcanon()
        .arg("build")
        .assert()
        .code(2)
        .stderr("asmcanon: build: a folder needs --out-dir\n");
    for _ in 0..2 {
        scratch.run("asmcanon build --out-dir build/canonical");
    }
    assert_eq!(scratch.read("build/canonical/deep/er/f.s"), scratch.canonical(FUNCTION, &[]));
    assert_eq!(scratch.read("build/canonical/notes.txt"), "plain words\n");
    assert!(!scratch.path("build/canonical/canonical").exists());
}
