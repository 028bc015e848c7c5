//! However a file was saved, it gives what the clean file gives.

use crate::support::{Scratch, have};
use crate::{assert_has, filter, understood};

const X86: &str = "\t.text
\t.globl\tbump
\t.type\tbump, @function
bump:
\tmovl\t$1, %ecx # one
\tlock xaddl\t%ecx, (%rdi)
\ttestl\t%ecx, %ecx
\tje\t.L4
\tmovl\t%ecx, (%rsi)
.L4:
\tret
\t.size\tbump, .-bump
\t.section\t.debug_line,\"\",@progbits
\t.long\t7
";
const INTEL: &str = "\t.intel_syntax noprefix
peek:
\tmov\tecx, [rdi] # first
\tmov\t[rsi], ecx
\tret
";
const AARCH64: &str = "twice:
\tldr\tq16, [x0] // four floats
\tfadd\tv17.4s, v16.4s, v16.4s
\tstr\tq17, [x1]
\tcmp\tx2, 1
\tb.ne\t.L2
\tstr\tq16, [x2]
.L2:
\tret
";
const ARM: &str = "\t.syntax unified
\t.thumb
clamp:
\tldr\tr3, [r0] @ the value
\tcmp\tr3, #9
\tit\tgt
\tmovgt\tr3, #9
\tstr\tr3, [r1]
\tbx\tlr
";
const RISCV: &str = "\t.attribute arch, \"rv64i2p1\"
peek:
\tld\tt1, 0(a0) # first
\tsd\tt1, 0(a1)
\tret
";
const PTX: &str = ".version 8.0
.target sm_90
.visible .entry k(
\t.param .u64 k_param_0
)
{
\t.reg .b64 \t%rd<3>;
\tld.param.u64 \t%rd2, [k_param_0]; // the pointer
\tst.global.u64 \t[%rd2], %rd2;
\tret;
}
\t.section\t.debug_str
\t{
.b8 107,0
\t}
";

fn assert_same_as_clean(samples: &[&str], save: impl Fn(&str) -> Vec<u8>) {
    for sample in samples {
        assert_eq!(understood(save(sample)), understood(sample));
    }
}

fn assert_all_same_as_clean(save: impl Fn(&str) -> Vec<u8>) {
    assert_same_as_clean(&[X86, INTEL, AARCH64, ARM, RISCV, PTX], save);
}

/// Joins the parts of `text` between each `old` with `new`, which need not be UTF-8.
fn replaced(text: &str, old: char, new: &[u8]) -> Vec<u8> {
    text.split(old).map(str::as_bytes).collect::<Vec<_>>().join(new)
}

#[test]
fn line_ends() {
    for end in ["\r\n", "\r", "\r\r\n", " \t\n", "\n\n"] {
        assert_all_same_as_clean(|text| text.replace('\n', end).into());
    }
    assert_all_same_as_clean(|text| text.trim_end().into());
}

#[test]
fn byte_order_marks() {
    assert_all_same_as_clean(|text| format!("\u{FEFF}{text}").into());
    let joined =
        format!("\u{FEFF}{X86}\u{FEFF}{}", X86.replace("bump", "next").replace("L4", "L5"));
    assert_eq!(understood(&joined), understood(joined.replace('\u{FEFF}', "")));
}

#[test]
fn utf16_with_and_without_a_mark() {
    for mark in ["\u{FEFF}", ""] {
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_all_same_as_clean(|text| {
                let text = format!("{mark}{}", text.replace('\n', "\r\n"));
                text.encode_utf16().flat_map(bytes).collect()
            });
        }
    }
}

#[test]
fn spaces_of_any_kind_for_tabs() {
    for space in ["    ", "\u{A0}", " \u{A0} \u{A0}", "\u{2003}", "\u{202F}"] {
        assert_all_same_as_clean(|text| text.replace('\t', space).into());
    }
    assert_all_same_as_clean(|text| text.replace([' ', '\t'], "\u{A0}").into());
    assert_all_same_as_clean(|text| replaced(text, '\t', b"\xA0"));
}

#[test]
fn a_space_in_a_string_is_content() {
    let text = format!("{X86}\t.data\nnote:\u{A0}.string \"a \\\" b\u{A0}c\"\n");
    assert_has(&understood(text), "b\u{A0}c");
}

#[test]
fn indented_as_a_whole_or_not_at_all() {
    assert_all_same_as_clean(|text| format!("    {}", text.replace('\n', "\n    ")).into());
    assert_all_same_as_clean(|text| text.replace("\n\t", "\n").into());
}

#[test]
fn upper_case_mnemonics_and_registers() {
    let shout = |line: &str| match line.starts_with('\t') && !line.starts_with("\t.") {
        true => line.to_uppercase().replace("IT\tGT", "IT\tgt") + "\n",
        false => format!("{line}\n"),
    };
    assert_same_as_clean(&[X86, INTEL, AARCH64, ARM, RISCV], |text| {
        text.lines().map(shout).collect::<String>().into()
    });
}

#[test]
fn a_block_comment_at_the_end_of_each_line() {
    let commented = |text: &str| text.replace('\n', " /* one\n two */\n").into();
    assert_same_as_clean(&[&X86.replace("# one", "")], commented);
}

#[test]
fn bytes_that_are_not_utf8() {
    assert_all_same_as_clean(|text| {
        let sign = ["# ", "// ", "@ "].into_iter().find(|sign| text.contains(sign)).unwrap();
        replaced(&text.replace(sign, &format!("{sign}\0")), '\0', b"gr\xFC\xDF \xC2")
    });
}

#[test]
fn the_nuls_that_end_a_c_string() {
    for end in ["\0", "\0\n", "\n\0\0\0\0\0"] {
        assert_all_same_as_clean(|text| format!("{text}{end}").into());
    }
    let binary = format!("{PTX}\0{PTX}\0");
    assert_eq!(filter(&binary).0, binary);
    assert_eq!(filter("some words\0").0, "some words\0");
}

#[test]
fn colour() {
    assert_all_same_as_clean(|text| {
        let lines = text.lines().map(|line| line.replace(',', "\x1B[01;31m\x1B[K,\x1B[m\x1B[K"));
        lines.map(|line| format!("\x1B[38;5;81m{line}\x1B[0m\n")).collect::<String>().into()
    });
    let own = format!("\x1B[1m{X86}\t.data\nred: .string \"\x1B[31m\"\n");
    assert_has(&understood(own), "\"\x1B[31m\"");
}

#[test]
fn colour_from_the_disassemblers() {
    if !have(&["as", "objdump", "spirv-as", "spirv-dis"]) {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("f.s", X86);
    scratch.write("m.spvasm", "OpCapability Shader\nOpExtension \"SPV_KHR_multiview\"\n");
    scratch.run("as f.s -o f.o");
    scratch.run("spirv-as m.spvasm -o m.spv");
    for (command, flag) in
        [("objdump -dr f.o", "--disassembler-color=extended-color"), ("spirv-dis m.spv", "--color")]
    {
        let coloured = scratch.run(&format!("{command} {flag}"));
        assert_has(&coloured, "\x1B[");
        assert_eq!(scratch.canonical(coloured, &[]), scratch.canonical(scratch.run(command), &[]));
    }
}

#[test]
fn a_markdown_fence() {
    for (open, close) in [("```asm\n", "```\n"), ("\n  ~~~\r\n", "  ~~~\n\n"), ("```\n", "")] {
        assert_all_same_as_clean(|text| format!("{open}{text}{close}").into());
    }
}

#[test]
fn damage_is_named_by_the_filter_the_diff_and_stat() {
    const LISTING: &str = "\nf.o:     file format elf64-x86-64\n\nDisassembly of section .text:\n
0000000000000000 <f>:\n   0:\t89 f8                \tmov    %edi,%eax\n   2:\tc3                   \tret\n";
    let ir = "target triple = \"bpf\"\ndefine void @f() {\n  ret void\n}\n";
    let scratch = Scratch::new();
    for text in [X86, PTX, LISTING, ir] {
        // Far enough down that no sample of the start has it.
        let long = text.to_owned() + &"\n".repeat(100_000);
        let conflict = format!("a merge conflict on line {}", long.lines().count() + 1);
        for (damaged, cause) in [
            (format!("{long}<<<<<<< HEAD\n\n=======\n\n>>>>>>> topic\n"), conflict.as_str()),
            (format!("Try this:\n```\n{text}```\n"), "a Markdown fence on line 2"),
            (format!("```\n{text}```\nIs that right?\n"), "a Markdown fence on line 1"),
            (format!("// one\r// two\n{text}"), "mixed line ends on line 1"),
        ] {
            scratch.write("clean", text);
            scratch.write("damaged", &damaged);
            for (command, status) in
                [("damaged", 0), ("diff clean damaged", 1), ("stat damaged", 2)]
            {
                let done = scratch.asmcanon().args(command.split(' ')).assert().code(status);
                assert_has(&String::from_utf8_lossy(&done.get_output().stderr), cause);
            }
            assert_eq!(filter(&damaged).0, damaged);
        }
    }
}
