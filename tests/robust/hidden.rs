//! Real changes in unusual text, each of which a careless reading would hide.

use crate::{assert_has, filter};

/// The output changes when every `old` in `text` becomes `new`.
#[track_caller]
fn assert_shows(text: &str, old: &str, new: &str) {
    assert_has(text, old);
    let (before, report) = filter(text);
    assert!(report.dialect.is_some(), "{:?}", report.details());
    assert_ne!(before, filter(text.replace(old, new)).0);
}

#[test]
fn the_width_of_a_comparison_of_equal_registers() {
    assert_shows("f:\n vpcmpeqd %zmm0, %zmm0, %k1\n kmovw %k1, %eax\n ret\n", "zmm0", "ymm0");
}

#[test]
fn a_label_that_only_starts_with_a_digit() {
    let text = "f:\n jmp 1$\n1$:\n incl %eax\n ret\n";
    assert_shows(text, "1$:\n incl %eax\n", " incl %eax\n1$:\n");
}

#[test]
fn a_section_of_the_program_that_is_named_like_debug_information() {
    for section in [".debug_commands", ".stable"] {
        let text = format!("f:\n movl %edi, %eax\n ret\n .section {section},\"aw\"\n .long 41\n");
        assert_shows(&text, "41", "42");
    }
}

#[test]
fn what_is_said_of_symbols_after_a_debug_section() {
    for statement in [".symver f, one@V1", "one = f", ".hidden one", ".weakref one, f"] {
        let text = format!("f:\n movl %edi, %eax\n ret\n .section .debug_str\n {statement}\n");
        assert_shows(&text, "one", "two");
    }
}

#[test]
fn a_function_in_the_other_syntax() {
    let text = " .intel_syntax\nf:\n mov %r8, %rdi\n mov %r9, %rdi\n mov [%r8], %rsi\n ret\n";
    assert_has(&filter(text).0, "mov     %r8, %rdi");
    assert_has(&filter(text).1.warning().unwrap(), "another syntax");
}

#[test]
fn a_register_under_its_other_name() {
    let text = "f:\n ldr x16, [x0]\n str x16, [x1]\n str ip0, [x2]\n ret\n";
    assert_shows(text, "x16", "x17");
}

#[test]
fn a_clone_that_is_named_like_a_register() {
    let text = "s1.part.0:\n mov w0, 1\n ret\nf:\n add x0, x0, x1\n b s1.part.0\n";
    assert_eq!(filter(text).0, filter(text.replace("part.0", "part.3")).0);
}
