//! Real changes in unusual text, each of which a careless reading would hide.

use crate::{assert_has, filter, understood};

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

#[test]
fn code_on_the_line_of_a_dropped_ptx_directive() {
    let kernel = |line: &str| format!(".address_size 64\n.entry k() {{\n{line}\nret;\n}}\n");
    for start in [
        ".loc 1 2 3 ",
        ".loc 1 2 3",
        ".loc 1 2 3 /* here */ @p ",
        ".loc 1 2 3, function_name .debug_str+16, inlined_at 1 2 3 ",
        r#".pragma "a\"; .pragma "//"; "#,
    ] {
        assert_shows(&kernel(&format!("{start}st.u32 [a], 41;")), "41", "42");
    }
    for start in [r#".file 1 "k.cu""#, r#".file 1 "C:\""#, r#".file 1 "k.cu", 1400000000, 512"#] {
        let with = |start: &str| format!("{}{start} .global .u32 g = 41;\n", kernel(""));
        assert_eq!(understood(with(start)), understood(with("")));
    }
}

#[test]
fn a_symbol_version_on_arm() {
    for version in ["@V1", "@@V1", "@@@V1", "@_V1", " @ V1"] {
        let text = format!(".syntax unified\nf:\n bx lr @ done\n .symver f, f{version}\n");
        assert_shows(&text, "V1", "V2");
        assert!(!filter(&text).0.contains("done"));
    }
}

#[test]
fn a_character_constant_that_looks_like_a_sign_or_a_blank() {
    let file = |line: &str| format!("f:\n movl %edi, %eax\n ret\n {line}\n");
    for constant in ["'#'", "'#", r"'\#", r"'\043'", r#"'\""#, r"'\/*2"] {
        assert_shows(&file(&format!(".byte {constant}, 41 /* */")), "41", "42");
        assert_shows(&file(&format!(".cfi_escape {constant}; .byte 41 /* */")), "41", "42");
    }
    assert_shows(&file(".byte ' , 1"), "' ", "'\t");
    assert_shows(&file(".byte ' "), "' ", "'\t");
    assert_shows(&file(".byte\u{2003}'\u{2003}'"), "'\u{2003}'", "' '");
}

#[test]
fn a_string_that_goes_on_in_the_next_line() {
    for end in ["", "\\"] {
        let text = format!("f:\n movl %edi, %eax\n ret\n .ascii \"one{end}\n# two\"\n");
        assert_eq!(filter(&text).0, text);
        assert_has(&filter(&text).1.warning().unwrap(), "a string on line 4");
    }
}

#[test]
fn data_after_any_way_to_leave_a_debug_section() {
    for leave in [".TEXT", ".Section .data", ".sect .data", ".PREVIOUS", ".tdata", ".data.rel"] {
        let text =
            format!("f:\n movl %edi, %eax\n ret\n .section .debug_info\n {leave}\n .long 41\n");
        assert_shows(&text, "41", "42");
    }
    for condition in [".IF 0", ".ifle 1"] {
        let text = format!("f:\n movl %edi, %eax\n {condition}\n .section .debug_info\n .endif\n");
        assert_shows(&format!("{text} .long 41\n"), "41", "42");
    }
}

#[test]
fn a_blank_in_the_name_of_a_section() {
    assert_shows("f:\n movl %edi, %eax\n ret\n .section \"a, b\"\n .long 1\n", "a, b", "a,b");
}

#[test]
fn a_comment_that_is_glued_to_its_statement() {
    assert_shows("f:\n movl %edi, %eax\n nop#a;.byte 1\n", ";", "\n");
    assert_shows("f:\n movl %edi, %eax\n nop#a/*\n .byte 41\n /**/\n", "41", "42");
}
