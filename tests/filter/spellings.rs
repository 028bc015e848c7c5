//! Other ways to write the same thing are no difference, and what only looks like one is.

use crate::{are_same, canonical};

fn x86(body: &str) -> String {
    format!("f:\n {body}\n movl %eax, (%rsi)\n ret\n")
}

fn ptx(body: &str) -> String {
    format!(".target sm_80\n.func f() {{\n {body}\n}}\n")
}

#[test]
fn an_integer_in_any_base() {
    let and = |number: &str| x86(&format!("andl ${number}, %eax"));
    for other in ["0xff", "0XFF", "0377", "0b11111111"] {
        assert!(are_same(&and("255"), &and(other), &[]), "{other}");
    }
    assert!(!are_same(&and("10"), &and("010"), &[]));
    assert!(!are_same(&and("10"), &and("0x10"), &[]));

    let mov = |number: &str| ptx(&format!(".reg .b64 x; mov.b64 x, {number}; st.u64 [a], x;"));
    assert!(are_same(&mov("4294967295"), &mov("0xFFFFFFFF"), &[]));
    assert!(!are_same(&mov("16"), &mov("0x10U"), &[]));
}

#[test]
fn masks_read_in_hexadecimal_and_amounts_in_decimal() {
    let output = canonical(&x86("andl $16711935, %eax\n addl $0xf4240, %eax"), &[]);
    assert!(output.contains("andl $0xff00ff,") && output.contains("addl $1000000,"), "{output}");
}

#[test]
fn digits_that_are_no_integer_stay() {
    for (old, new) in [
        (x86(".double 1.0e-010"), x86(".double 1.0e-8")),
        (x86(".float 010"), x86(".float 8")),
        (x86("movss __real@00000010(%rip), %xmm0"), x86("movss __real@8(%rip), %xmm0")),
    ] {
        assert!(!are_same(&old, &new, &[]), "{old}");
    }
    let output = canonical("f:\n fmov d0, #0x70\n add x0, x0, #0x70\n ret\n", &[]);
    assert!(output.contains("fmov d0, #0x70\nadd x0, x0, #112\n"), "{output}");
}

#[test]
fn an_offset_of_zero() {
    let load = |register: &str, address: &str| {
        x86(&format!(
            "pushq {register}\n movq %rdi, {register}\n movl {address}, %eax\n popq {register}"
        ))
    };
    assert!(are_same(&load("%rbx", "(%rbx)"), &load("%r13", "0(%r13)"), &[]));
    assert!(!are_same(&load("%rbx", "1(%rbx)"), &load("%rbx", "10(%rbx)"), &[]));

    let intel = |address: &str| format!("f:\n mov eax, DWORD PTR {address}\n ret\n");
    assert!(are_same(&intel("[rdi+rsi]"), &intel("[rdi+0+rsi]"), &[]));
    assert!(are_same(&intel("[rdi]"), &intel("0[rdi]"), &[]));
    assert!(!are_same(&intel("[rdi+rsi]"), &intel("[rdi+0*rsi]"), &[]));
    assert!(are_same(&ptx("st.u32 [a], 1;"), &ptx("st.u32 [a+0], 1;"), &[]));
}

#[test]
fn the_types_of_ptx_registers() {
    let load = |declared: &str, loaded: &str| {
        ptx(&format!(".reg {declared} x; ld{loaded} x, [a]; st.b32 [b], x;"))
    };
    assert!(are_same(&load(".b32", ".s8"), &load(".s32", ".s8"), &[]));
    assert!(are_same(&load(".u32", ".s8"), &load(".s32", ".s8"), &[]));
    assert!(!are_same(&load(".s32", ".u8"), &load(".s32", ".s8"), &[]));
    assert!(!are_same(&load(".s64", ".s8"), &load(".s32", ".s8"), &[]));
}

#[test]
fn the_labels_of_32_bit_mingw() {
    let function = |first: u32, target: &str| {
        let [constant, done, start] = ["LC", "L", "LFB"].map(|stem| format!("{stem}{first}"));
        format!(
            ".section .rdata,\"dr\"\n{constant}:\n.ascii \"hi\\0\"\n.text\n.globl _f\n\
             .def _f; .scl 2; .type 32; .endef\n_f:\n{start}:\n cmpl $0, 4(%esp)\n je {done}\n\
             movl ${constant}, 4(%esp)\n jmp {target}\n{done}:\n ret\n"
        )
    };
    assert!(are_same(&function(2, "_puts"), &function(7, "_puts"), &[]));
    assert!(!are_same(&function(2, "L8"), &function(2, "L9"), &[]));

    // Elsewhere such a name is a symbol like any other.
    let elf = |name: &str| format!("{name}:\n movl 4(%esp), %eax\n retl\n");
    assert!(!are_same(&elf("L2"), &elf("L7"), &[]));
}

fn with_phi(blocks: [&str; 2], pairs: &str) -> String {
    let [first, second] =
        blocks.map(|name| format!("{name}:\n  call void @{name}()\n  br label %done\n"));
    format!(
        "define i32 @f(i1 %c) {{\n  br i1 %c, label %yes, label %no\n{first}{second}\
         done:\n  %r = phi i32 {pairs}\n  ret i32 %r\n}}\n"
    )
}

#[test]
fn the_order_of_the_pairs_of_a_phi() {
    let phi = |pairs: &str| with_phi(["yes", "no"], pairs);
    let first = phi("[ 1, %yes ], [ 2, %no ]");
    assert!(are_same(&first, &phi("[ 2, %no ], [ 1, %yes ]"), &[]));
    assert!(!are_same(&first, &phi("[ 2, %yes ], [ 1, %no ]"), &[]));
    assert!(!are_same(&first, &phi("[ 1, %no ], [ 2, %yes ]"), &[]));
}

#[test]
fn the_pairs_of_a_phi_do_not_follow_the_layout() {
    for blocks in [["yes", "no"], ["no", "yes"]] {
        let output = canonical(&with_phi(blocks, "[ 2, %no ], [ 1, %yes ]"), &[]);
        assert!(output.contains("phi i32 [ 1, "), "{output}");
    }
}

#[test]
fn the_order_of_the_pairs_of_a_phi_in_spirv() {
    let phi = |pairs: &str| {
        format!(
            "OpCapability Shader\n%int = OpTypeInt 32 1\n%bool = OpTypeBool\n\
             %c = OpSpecConstantTrue %bool\n%one = OpConstant %int 1\n%two = OpConstant %int 2\n\
             %type = OpTypeFunction %int\n%f = OpFunction %int None %type\n%entry = OpLabel\n\
             OpBranchConditional %c %yes %done\n%yes = OpLabel\nOpBranch %done\n%done = OpLabel\n\
             %r = OpPhi %int {pairs}\nOpReturnValue %r\nOpFunctionEnd\n"
        )
    };
    let first = phi("%one %entry %two %yes");
    assert!(are_same(&first, &phi("%two %yes %one %entry"), &[]));
    assert!(!are_same(&first, &phi("%two %entry %one %yes"), &[]));
}

#[test]
fn a_declaration_does_not_make_a_suffix_part_of_a_name() {
    let read = |name: &str| ptx(&format!(".reg .b32 r, {name}; mov.u32 r, {name}; st.u32 [a], r;"));
    assert!(!are_same(&read("%tid.x"), &read("%tid.y"), &[]));
}
