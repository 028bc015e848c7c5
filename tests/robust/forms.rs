//! Forms that other producers write. Each is made canonical, or left as written with a reason.

use crate::support::Scratch;
use crate::{assert_differs, assert_has, filter, understood};

/// `text` is understood, has that many instructions, and means the same after `renames`.
#[track_caller]
fn assert_canonical(text: &str, instructions: u64, renames: &[(&str, &str)]) {
    let renamed = renames.iter().fold(text.to_owned(), |text, (old, new)| {
        assert_has(&text, old);
        text.replace(old, new)
    });
    assert_eq!(understood(text), understood(renamed));
    assert_eq!(filter(text).1.instructions, instructions);
}

#[track_caller]
fn assert_as_written(text: &str, reason: &str) {
    let (out, report) = filter(text);
    assert_eq!(out, text);
    assert_has(&report.warning().unwrap_or_default(), reason);
}

#[test]
fn ptx_written_by_hand() {
    let text = ".version 8.0\n.address_size 64\n.entry k(.param .u64 .ptr .global .align 1 at) {
        .reg .f32 sum<4>; .reg .b64 left, right; .reg .b32 %r<9>; .reg .pred %p<3>;
        ld.param.u64 left, [at]; mov.b64 right, ((64 >> 2) << 8); mov.f32 sum2, 0.0; /* two
        lines */ ld.global.L2::128B.u32 %r5, [ left + 0 ];
        shfl.sync.up.b32 %r6|%p2, %r5, 1, 0, 0xFFFFU;
        { .reg .b16 low, high; mov.b32 {low, high}, %r6; st.u16 [right+-16], high; }
        { .reg .pred p; setp.eq.u32 p, %r6, 0; @p st.f32 [left], sum2; }
        { .reg .pred p; setp.ne.u32 p, %r5, 0; @!p st.f32 [right], sum2; }
        tex.2d.v4.f32.f32
            {sum0, sum1, sum3, _},
            [image,{sum2,sum2}];
        @%p2 ret;\n}\n";
    let renames = [("sum", "acc"), ("left", "l"), ("high", "h"), ("%r6", "%r1"), ("%p2", "%p1")];
    assert_canonical(text, 13, &renames);
}

#[test]
fn ptx_from_old_compilers() {
    let text = ".version 2.0\n.file 1 \"I:/work/k.cu\", 1400000000, 512
.visible .func () helper (.param .u32 $count)
.common .align 4 .u32 total$1;
.func (.param.u32 %value_out) bare
{
.reg .u32 %first_r<3>;\n.reg .pred %first_p1;\n.reg .u64 %to;
.loc 1 4 2, function_name $L__info_string0, inlined_at 1 9 1
$LDWbegin_bare:
ld.u32 %first_r1, [total$1];
setp.eq.u32 %first_p1, %first_r1, 0;
@%first_p1 bra $Lt_0_7;
ld.u64 %to, [total$1];
shape: .callprototype () _ (.param .u32 _);
call %to, (%first_r1), shape;
$Lt_0_7:
ret;\n}\n";
    let renames = [("%first", "%other"), ("_0_7", "_3_1"), ("shape", "form"), ("1 4 2", "1 5 2")];
    assert_canonical(text, 6, &renames);
    assert_has(&understood(text), ".func () helper");
}

#[test]
fn ptx_debug_sections_go_wherever_their_braces_stand() {
    let kernel = ".visible .entry k() { ret; }\n";
    for section in [
        ".section .debug_info {\n.b32 12\n.b8 2\n}\n",
        ".section .debug_loc { }\n",
        ".section .debug_str\n{\n.b8 107,0 }\n",
        ".section .debug_str // never closed\n{\n.b8 107,0\n",
    ] {
        assert_eq!(understood(format!("{section}{kernel}")), understood(kernel), "{section}");
    }
}

#[test]
fn x86_from_intels_compiler() {
    let text = "\t.text\n\t.globl heat\nheat:\n..B1.1:  # Preds ..B1.0
        vmovups 24+heat_$GRID.0.1(%rip), %zmm16{%k1}{z}
..B1.2:\n vaddps %zmm16, %zmm16, %zmm16\n decl %edi\n jne ..B1.2\n vmovups %zmm16, (%rsi)\n ret
\t.section .debug_info\n// -- Begin DWARF2 SEGMENT .debug_info\n\t.4byte 12\n";
    assert_canonical(text, 6, &[("zmm16", "zmm20"), ("B1.", "B7."), ("DWARF2", "DWARF3")]);
}

#[test]
fn x86_that_pushes_pairs() {
    let text = "f:\n push2p %r15, %r14\n movq 24(%rsp), %r14\n call g\n addq %r14, %rax, %r16
        movq %r16, %rax\n pop2p %r14, %r15\n ret\n";
    assert_canonical(text, 7, &[("r14", "rbx"), ("r16", "r17")]);
    assert_differs(text, &[("pop2p %r14, %r15", "pop2p %r15, %r14")]);
    let slots = Scratch::new().canonical(text, &["--stack-slots"]);
    assert_has(&slots, "(%arguments)");
}

#[test]
fn x86_that_finds_its_own_address() {
    let text = "probe:\n call 1f\n1: addl $features-1b,(%esp)\n fadd %st(1)\n popl %eax\n ret\n";
    assert_canonical(text, 5, &[("1f", "4f"), ("1:", "4:"), ("1b", "4b")]);
}

#[test]
fn x86_for_windows() {
    understood(".def _f; .scl 2; .type 32; .endef\n_f:\n movl $1, %eax\n retl\n");
    let text = "\t.def @feat.00; .scl 3; .type 0; .endef\r\n.set @feat.00, 0\r
\t.def \"?say@@YAXXZ\"; .scl 2; .type 32; .endef\r\n\"?say@@YAXXZ\":\r
\tpushq %rsi\r\n\tleaq \"??_C@_02hi@\"(%rip), %rsi\r\n\tmovq %rsi, (%rcx)\r\n\tpopq %rsi\r
\trex.W jmpq *__imp_puts(%rip)\r\n\"??_C@_02hi@\":\r\n\t.asciz \"hi\"\r\n";
    assert_canonical(text, 5, &[("%rsi", "%rbx")]);
}

#[test]
fn instructions_as_bytes_keep_the_registers_that_reach_them() {
    let text = "f:\n movq (%rdi), %r10\n movq %r10, (%rsi)\n .byte 0x4c,0x89,0xd0\n ret\n";
    let (out, report) = filter(text);
    assert_has(&out, "movq    (%rdi), %r10");
    assert_has(&report.details().join("\n"), "unknown instruction .byte");
}

#[test]
fn apple_spellings() {
    let x86 = "\t.section __TEXT,__text\n_f: ## @f\n movl (%rdi), %ecx\n movl %ecx, (%rsi)\n retq
\t.section __DWARF,__debug_info,regular,debug\nLset0 = Lend0-Lbegin0\n\t.long Lset0\n";
    assert_canonical(x86, 3, &[("ecx", "r8d"), ("Lset0", "Lset4")]);
    let arm64 = "\t.section __TEXT,__text\n_f:\n movi.2d v16, #0\nLloh0:\n adrp x9, _a@PAGE
Lloh1:\n add x9, x9, _a@PAGEOFF\n str q16, [x9]\n ret\n .loh AdrpAdd Lloh0, Lloh1
 .data_region jt32\n .long 4\n .end_data_region\n";
    assert_canonical(arm64, 5, &[("16", "17"), ("x9", "x10"), ("Lloh", "Lloh1")]);
}

#[test]
fn demangled_labels() {
    for name in ["f(double*, unsigned long)", "a::b::c", "SYM(a::b<c, d>, 0)", "g<int>::h()"] {
        for indent in ["", "  "] {
            let text = format!("{indent}{name}:\n   ldr x9, [x0]\n   str x9, [x1]\n   ret\n");
            assert_canonical(&text, 3, &[("x9", "x11")]);
            assert_has(&understood(&text), &format!("\n{name}:\n"));
        }
    }
}

#[test]
fn arm_written_by_hand() {
    let text = "\t.syntax unified\n# a remark\nfill:\n VPUSH {d8-d15}\n VLD1.32 {d20[],d21[]}, [a1]
0: VST1.32 {d20,d21}, [r1]!\n SUBS r2, r2, 1\n IT cs\n BCS 0b\n0: SUBS r3, 1\n BNE 0b
 VPOP {d8-d15}\n BX lr\n";
    assert_canonical(text, 10, &[("0:", "3:"), ("0b", "3b"), ("a1", "r0"), ("remark", "note")]);
    let sve = "f:\n ld1b z16.b, p0/z, [x0, 1, mul vl]\n st1b z16.b, p0, [x1]\n ret\n";
    assert_canonical(sve, 3, &[("z16", "z17")]);
}

#[test]
fn riscv_operators_are_no_registers() {
    let text = "f:\n lui t1, %hi(a0)\n lw a0, %lo(a0)(t1)\n# define nothing\n ret\n";
    assert_canonical(text, 3, &[("t1", "t2")]);
}

#[test]
fn other_assemblers_stay_as_written() {
    for text in [
        "_TEXT\tSEGMENT\n\tand rsp, 0FFFFFFFFFFFFFFC0H ; align\n\tmov rax, rcx\n\tret\n",
        "?f@@YAXXZ PROC\n\tmov eax, ecx\n\tadd eax, edx\n\tret\n",
        "section .text\nglobal f\nf:\n mov rax, rdi ; copy\n add rax, rsi\n ret\n",
        "|f| PROC\n ldr r0, =|Image$$RO$$Base|\nagain\n subs r0, r0, #1\n bx lr\n",
        "\tSECTION `.text`:CODE\nf:\n\tLDR.N R1,??DataTable1_1\n\tLDR R0,[R1]\n\tBX LR\n",
        "TEXT \u{B7}sum(SB), NOSPLIT, $0\n\tMOVW a+0(FP), R8\n\tADD R9, R8\n\tRET\n",
    ] {
        assert_as_written(text, "the syntax of another assembler");
    }
}
