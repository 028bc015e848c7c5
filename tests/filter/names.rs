//! How canonical text reads.

use crate::canonical;

#[test]
fn values_are_named_after_what_makes_them() {
    let text = "\
f:
  pushq %r13
  movq %rsi, %r13
  movl 8(%rdi), %ecx
  leal 1(%rcx), %esi
  testl %esi, %esi
  je .L7
  call g
.L7:
  movq %r13, %rax
  cltq
  popq %r13
  ret
";
    let expected = "\
f:
pushq %r_saved
movq %rsi, %r_arg2
movl 8(%rdi), %e_ld8 {in ecx}
leal 1(%r_ld8), %e_lea1 {in esi}
testl %e_lea1, %e_lea1
je .L_testl_je
call g
.L_testl_je:
movq %r_arg2, %rax
cltq
popq %r_saved
ret
";
    assert_eq!(canonical(text, &[]), expected);
}

#[test]
fn an_implicit_operand_says_which_value_it_is() {
    let text = "f:\n movl (%rdi), %eax\n cltq\n movq %rax, (%rsi)\n ret\n";
    let expected = "f:\nmovl (%rdi), %e_ld\ncltq {%r_ld in rax}\nmovq %r_ld, (%rsi)\nret\n";
    assert_eq!(canonical(text, &[]), expected);
}

#[test]
fn a_branch_upwards_says_so_because_names_are_reused() {
    let text = "f:\n.L2:\n decl %edi\n jne .L2\n.L3:\n decl %esi\n jne .L3\n.L4:\n ret\n";
    let expected = "f:\n.L_decl_jne:\ndecl %edi\njne .L_decl_jne.up\n.L_decl_jne:\ndecl %esi\njne .L_decl_jne.up\nret\n";
    assert_eq!(canonical(text, &[]), expected);
}

#[test]
fn constants_are_named_by_their_content() {
    let text = r#"
f:
  mulsd .LC3(%rip), %xmm0
  addps .LC4(%rip), %xmm1
  addpd .LC6(%rip), %xmm2
  leaq .LC5(%rip), %rdi
  jmp g
  .section .rodata
.LC3:
  .long 0, 1074003968
.LC4:
  .long 0x3fc00000, 0x3fc00000, 0x3fc00000, 0x3fc00000
.LC6:
  .quad 0x3ff0000000000000, 0x4000000000000000
.LC5:
  .string "bad argument"
"#;
    let output = canonical(text, &[]);
    for name in [".LC_2.5", ".LC_1.5fx4", ".LC_1.0_2.0", r#".LC_"bad argument""#] {
        assert!(output.contains(&format!(" {name}(%rip)")), "{name}: {output}");
        assert!(output.contains(&format!("\n{name}:")), "{name}: {output}");
    }
}

#[test]
fn packed_registers_show_their_place_in_the_value() {
    let text =
        "f:\n vldr d9, [r0]\n vstr s19, [r1]\n bx lr\n".replace("d9", "d5").replace("s19", "s11");
    let output = canonical(&text, &[]);
    assert!(output.contains("vldr %d_ld, [r0] {in d5}\nvstr %s_ld.1, [r1]\n"), "{output}");
}

#[test]
fn two_symbols_never_get_one_name() {
    let function =
        |name: &str| format!(".type {name}, @function\n{name}:\n ret\n.size {name}, .-{name}\n");
    let calls = |first: u32, second: u32| {
        let clones = function("step.constprop.4") + &function("step.constprop.9");
        canonical(
            &format!("{clones}main:\n call step.constprop.{first}\n jmp step.constprop.{second}\n"),
            &["--dialect", "x86"],
        )
    };
    assert!(calls(4, 9).ends_with("call step.constprop.#\njmp step.constprop.###2\n"));
    assert_ne!(calls(4, 9), calls(9, 4));
    assert_ne!(calls(4, 9), calls(4, 4));
}

#[test]
fn the_hash_of_a_rust_function_outside_the_file_stays() {
    let caller = |hash: &str| format!("_ZN1c3run17h{hash}E:\n jmp _ZN4core2id17h{hash}E\n");
    let output = canonical(&caller("00112233aabbccdd"), &[]);
    assert_eq!(output, "_ZN1c3run17h#E:\njmp _ZN4core2id17h00112233aabbccddE\n");
}

#[test]
fn an_unknown_instruction_pins_the_values_that_reach_it() {
    let text =
        "f:\n movl (%rdi), %r11d\n twiddle\n movl 4(%rdi), %r11d\n movl %r11d, (%rsi)\n ret\n";
    let expected =
        "f:\nmovl (%rdi), %r11d\ntwiddle\nmovl 4(%rdi), %e_ld4\nmovl %e_ld4, (%rsi)\nret\n";
    assert_eq!(canonical(text, &[]), expected);
}

#[test]
fn a_value_crosses_into_a_jump_table_a_cold_part_and_a_landing_pad() {
    let function = |used: [&str; 3]| {
        let [case, cold, pad] = used;
        canonical(
            &format!(
                ".text\n.type f, @function\nf:\n.LFB0:\n pushq %rbx\n pushq %r12\n movl $1, %ebx\n movl $2, %r12d\n\
                 .LEHB0:\n call g\n.LEHE0:\n jmp *.L4(,%rax,8)\n.section .rodata\n.L4:\n.quad .L5\n.quad .L6\n.text\n\
                 .L5:\n movl {case}, %eax\n.L8:\n popq %r12\n popq %rbx\n ret\n.L7:\n movl {pad}, %eax\n jmp .L8\n\
                 .section .gcc_except_table\n.uleb128 .LEHB0-.LFB0\n.uleb128 .LEHE0-.LEHB0\n.uleb128 .L7-.LFB0\n\
                 .section .text.unlikely\n.type f.cold, @function\nf.cold:\n.L6:\n movl {cold}, %eax\n jmp .L8\n\
                 .text\n.size f, .-f\n"
            ),
            &[],
        )
    };
    let first = function(["%ebx"; 3]);
    assert_eq!(first.matches("movl %e_c1, %eax").count(), 3, "{first}");
    for place in 0..3 {
        let mut used = ["%ebx"; 3];
        used[place] = "%r12d";
        assert_eq!(function(used).matches("movl %e_c2, %eax").count(), 1);
    }
}

#[test]
fn a_copy_never_has_one_name_on_both_sides() {
    let text = "f:\n movaps (%rdi), %xmm9\n movaps %xmm9, %xmm10\n movaps %xmm10, (%rsi)\n ret\n";
    let expected = "f:\nmovaps (%rdi), %x_ld\nmovaps %x_ld.old, %x_ld\nmovaps %x_ld, (%rsi)\nret\n";
    assert_eq!(canonical(text, &[]), expected);

    let text = "f:\n ldr x9, [x0]\n mov x10, x9\n str x10, [x1]\n ret\n";
    assert!(canonical(text, &[]).contains("mov %x_ld, %x_ld.old\n"));
    assert!(!canonical(&text.replace("str x10", "stp x9, x10"), &[]).contains(".old"));
}

#[test]
fn a_note_counts_the_registers_of_a_line_with_several_results() {
    let text = "f:\n ldp x3, x2, [x0]\n stp x3, x2, [x1]\n b g\n";
    let output = canonical(text, &[]);
    assert!(output.contains("[x0] {1st in x3, 2nd in x2}\n"), "{output}");
}

#[test]
fn ptx_arithmetic_is_named_after_an_input_on_either_side() {
    let kernel = |body: &str| {
        let text = format!(
            ".target sm_80\n.entry k(.param .u32 k_param_0) {{\n .reg .b32 n, x, y, z;\n\
             ld.param.u32 n, [k_param_0];\n mov.u32 x, %tid.x;\n {body}\n st.u32 [out], z;\n}}\n"
        );
        canonical(&text, &[])
    };
    for body in [
        "mul.lo.s32 z, x, n;",
        "mul.lo.s32 z, n, x;",
        "add.s32 y, x, 1; mul.lo.s32 z, n, y;",
        "mul.lo.s32 y, n, x; min.s32 z, y, 99;",
    ] {
        assert!(kernel(body).contains("st.u32 [out], %r_mul_param0;"), "{}", kernel(body));
    }
}
