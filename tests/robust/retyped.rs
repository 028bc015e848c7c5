//! However a file was saved, it gives what the clean file gives.

use crate::{assert_has, understood};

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
fn bytes_that_are_not_utf8() {
    assert_all_same_as_clean(|text| {
        let sign = ["# ", "// ", "@ "].into_iter().find(|sign| text.contains(sign)).unwrap();
        replaced(&text.replace(sign, &format!("{sign}\0")), '\0', b"gr\xFC\xDF \xC2")
    });
}
