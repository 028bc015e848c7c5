//! Source with a preprocessor or macros, and Go's assembly.

use crate::support::{Scratch, have};
use crate::{assert_differs, assert_has, assert_same, filter, understood, verdicts};
use asmcanon::Options;

const COPY: &str = " ldr x9, [x0]\n str x9, [x1]\n ret\n";
const OTHER_REGISTER: &[(&str, &str)] = &[("x9", "x11")];

/// The names of the functions that keep their registers, each with its reason.
fn as_written(text: &str) -> Vec<String> {
    let functions = filter(text).1.functions_as_written.into_iter();
    functions.map(|(_, name, reason)| format!("{name}: {reason}")).collect()
}

#[test]
fn what_stands_around_plain_code_does_not_stop_renaming() {
    for (start, end) in [
        ("#include \"asm.h\"\n#if NEON\ncopy:\n", "#endif /* NEON */\n"),
        ("#  include <asm.h>\ncopy:\n", ""),
        ("#define R(n) \\\n  x##n\ncopy:\n", ""),
        ("source .req x0\ncopy:\n", ".unreq source\n"),
        (".macro widen from\n uxtl \\from\\().8h, v0.8b\n.endm\ncopy:\n", ""),
        (".ifdef FAST\ncopy:\n", ".endif\n"),
        ("ENTRY(copy)\n", "END(copy)\n"),
        ("ENTRY (copy)\n cfi_adjust_cfa_offset (16)\n", "END (copy)\nlibc_hidden_def (copy)\n"),
        ("SYM_FUNC_START(copy)\n", "SYM_FUNC_END(copy)\n"),
        ("BEGIN_FUNCTION copy\n", "END_FUNCTION copy\n"),
        ("#ifdef __APPLE__\n_copy:\n#else\ncopy:\n#endif\n", ""),
        ("#include \"asm.h\"\ncopy:\n AARCH64_VALID_CALL_TARGET\n add x0, x0, #OFFSET\n", ""),
    ] {
        let text = format!("{start}{COPY}{end}");
        assert_has(&understood(&text), "%x_ld");
        assert_same(&text, OTHER_REGISTER);
    }
}

#[test]
fn labels_are_renamed_however_they_are_spelled() {
    for label in [".Lnext", "next", "L(next)"] {
        let text =
            format!("ENTRY(f)\n nop\n{label}:\n ldr x9, [x0]\n cbnz x9, {label}\n ret\nEND(f)\n");
        assert_same(&text, &[("next", "again"), ("x9", "x10")]);
    }
}

#[test]
fn only_the_function_with_a_macro_keeps_its_registers() {
    for line in [
        "STEP(1)",
        "step 1",
        "add TMP, x0, x1",
        "mov x2, tmp",
        ".rept 2; nop; .endr",
        "LDR x2, [x0]",
        ".step 1",
        ".irep n, 1, 2; nop; .endr",
        "mov x2, REG(c)",
        "add x2, x2, #NUMBER(x12)",
        ".set middle, .",
    ] {
        let text = format!(
            "#include \"asm.h\"\nf:\n{COPY}g:\n ldr x12, [x0]\n {line}\n str x12, [x1]\n ret\n"
        );
        assert_eq!(as_written(&text), ["g: line 8 has a macro, or a word that may be one"]);
        assert_same(&text, OTHER_REGISTER);
        assert_differs(&text, &[("x12", "x13")]);
    }
}

#[test]
fn the_file_may_redefine_any_word() {
    for definition in [
        "#define ret b leave",
        "#define x1 x9",
        ".macro str a, b\n stp x9, \\a, \\b\n.endm",
        "#define END(f) mov x0, x9",
        "#define BTI_C mov x9, 0",
        "#define BTI_C TRACE(1)",
        ".macro BTI_C\n trace 1\n.endm",
    ] {
        let text = format!(
            "{definition}\nENTRY(f)\n ldr x10, [x0]\n BTI_C\n str x10, [x1]\n ret\nEND(f)\n"
        );
        assert_differs(&text, &[("x10", "x9")]);
    }
    let code = "f:\n movq (%rdi), %r8\n movq %r8, (%rsi)\n";
    assert_differs(&format!("#define RET LEAVE\n{code} RET\n"), &[("r8", "r9")]);
    assert_differs(&format!(".eqv tmp, %r9\n{code} movq tmp, %rax\n ret\n"), &[("r8", "r9")]);
    let skips = "#define SKIP .+8\nf:\n cbz x0, SKIP\n ldr x9, [x0]\n str x9, [x1]\n ret\n";
    assert_differs(skips, OTHER_REGISTER);
}

#[test]
fn a_conditional_is_a_branch() {
    let text = "f:\n#if A\n ldr x9, [x0]\n#elif B\n mov x9, 1\n#else\n mov x9, 2\n#endif\n str x9, [x1]\n ret\n";
    assert_same(text, OTHER_REGISTER);
    assert_differs(text, &[("ldr x9", "ldr x10")]);
    assert_differs(text, &[("#endif\n str x9, [x1]", " str x9, [x1]\n#endif")]);
    // Without the arm, the store finds the first value.
    let text =
        "f:\n ldr x10, [x0]\n str x10, [x2]\n#if A\n mov x9, 1\n#endif\n str x9, [x1]\n ret\n";
    assert_differs(text, &[("x10", "x9")]);
    let text = "f:\n ldr x9, [x0]\n str x9, [x2]\n#if A\n ret\n#endif\n str x10, [x1]\n ret\n";
    assert_differs(text, &[("x9", "x10")]);
}

#[test]
fn a_conditional_in_each_of_its_spellings() {
    for (start, end) in
        [("# ifdef A", "# endif A"), (".ifnotdef A", ".endc"), (".if A", ".elsec\n.endif")]
    {
        let text = format!(
            "f:\n ldr x10, [x0]\n str x10, [x2]\n{start}\n mov x9, 1\n{end}\n str x9, [x1]\n ret\n"
        );
        assert_differs(&text, &[("x10", "x9")]);
    }
    // These are comments if no preprocessor runs.
    let text = "f:\n ldr x10, [x0]\n# if a\n ldr x9, [x1]\n str x9, [x2]\n# else\n str x10, [x1]\n# endif\n ret\n";
    assert_differs(text, &[("x9", "x10")]);
    // Without the arm, the caller's value is stored.
    let text = "f:\n pushq %rbx\n#if A\n movq (%rsi), %rbx\n#endif\n movq %rbx, (%rdi)\n popq %rbx\n ret\n";
    assert_differs(text, &[("rbx", "r12")]);
}

#[test]
fn a_helper_may_have_other_names_and_entries() {
    for (start, callee) in [
        ("FUNC(helper)\nloop:", "helper"),
        ("helper:\n nop\n.globl g\ng:", "helper"),
        ("helper:\n STEP(1)\n.globl g\ng:", "helper"),
        ("helper:\nENTRY(g)", "helper"),
        ("ENTRY(helper)\nENTRY(g)", "helper"),
        ("ENTRY(helper)\n nop\nEND(helper)\nENTRY(g)", "helper"),
        ("ENTRY(helper)", "_helper"),
    ] {
        let text = format!(
            "#include \"asm.h\"\n{start}\n{COPY}.globl f\nf:\n bl {callee}\n mov x0, x9\n ret\n"
        );
        assert_differs(&text, &[("r x9", "r x11")]);
    }
}

#[test]
fn a_label_may_be_defined_out_of_sight() {
    let code = "f:\n ldr x9, [x0]\n str x9, [x1]\n";
    assert_differs(&format!("#include \"asm.h\"\n{code} b L(tail)\n"), OTHER_REGISTER);
    assert_differs(&format!("#include \"tail.S\"\n{code} b tail\n"), OTHER_REGISTER);
    let text = "#include \"asm.h\"\nf:\n cbz x0, L(out)\n nop\n.Lout:\n ret\n";
    assert_differs(text, &[(".Lout", ".Lother")]);
    let text = ".macro go\n b 1f\n.endm\n.macro wait\n1: b 1b\n.endm\nf:\n go\ng:\n ldr x9, [x0]\n1:\n str x9, [x1]\n ret\n";
    assert_differs(text, OTHER_REGISTER);
}

#[test]
fn a_conditional_that_moves_code_or_labels() {
    let aside = "#if A\n .pushsection .fixup\n#endif\n mov x10, 0\n#if A\n .popsection\n#endif\n";
    let text = format!("f:\n ldr x9, [x0]\n{aside} str x9, [x1]\n ret\n");
    assert_differs(&text, &[("x9", "x10")]);
    let text = "f:\n cbz x0, 1f\n#if A\n1:\n#endif\n ldr x9, [x0]\n1:\n str x9, [x1]\n ret\n";
    assert_differs(text, OTHER_REGISTER);
    let text = format!("f:\n cbz x0, 1f\n#if A\n1:\n#endif\n ret\ng:\n nop\n1:\n{COPY}");
    assert_differs(&text, &[("1:\n ldr x9, [x0]", " ldr x9, [x0]\n1:")]);
    let text = "#if A\nf:\n ldr x9, [x0]\n#endif\n str x9, [x1]\n ret\n";
    assert_has(&as_written(text)[0], "the conditional on line 4");
}

#[test]
fn a_macro_may_enter_a_function_or_take_its_results() {
    let helper = "helper:\n ldr x9, [x0]\n1:\n.Lstore_8:\n str x9, [x1]\n ret\n";
    for body in ["bl helper", "b .Lstore_8", "b .Lstore_\\size", "b 1b"] {
        let text = format!(".macro go size\n {body}\n.endm\n{helper}.globl f\nf:\n go 8\n ret\n");
        assert_differs(&text, OTHER_REGISTER);
    }
    let text = format!("#define AT(n) .Lstore_##n\n{helper}.globl f\nf:\n b AT(8)\n");
    assert_differs(&text, OTHER_REGISTER);
    // A function that a macro defines has no known convention.
    let text = "#include \"asm.h\"\nFUNC(helper)\n str x9, [x2]\n ret\nf:\n ldr x10, [x0]\n str x10, [x1]\n b helper\n";
    assert_differs(text, &[("x10", "x9")]);
}

#[test]
fn a_file_for_several_platforms_keeps_to_all_their_conventions() {
    let code = "f:\n movq (%rcx), %r10\n movq %r10, (%rdx)\n";
    assert_same(&format!("#include \"asm.h\"\n{code} ret\n"), &[("r10", "rsi")]);
    assert_differs(&format!("#ifdef _WIN32\n{code} ret\n#endif\n"), &[("r10", "rsi")]);
    let text = format!("#ifdef COFF\n.def f; .endef\n#endif\n{code} jmp g\n");
    assert_differs(&text.replace("r10", "rdi"), &[("rdi", "rsi")]);
    assert_differs(&format!("#ifdef WIN64\n{code} ret\n#endif\n"), &[("r10", "rsi")]);
    let narrow = " movl 4(%esp), %ecx\n addl %ecx, (%eax)\n";
    let text = format!("#ifdef __x86_64__\n{code} ret\n#else\ng:\n{narrow} ret\n#endif\n");
    assert_differs(&text, &[("ecx", "esi")]);
    // Detection sees only the first part of this one.
    let text = format!("#if SMALL\ng:\n{} ret\n#else\n{code} jmp h\n#endif\n", narrow.repeat(400));
    assert_differs(&text, &[("r10", "r9")]);
}

#[test]
fn all_of_the_text_is_content() {
    let text = "#include \"asm.h\"\n/* Copies. */\nf:\n .cfi_startproc\n movq (%rdi), %r10 // first\n\
        .cfi_adjust_cfa_offset 8\n movq %r10, (%rsi)\n RET\n .cfi_endproc\n#if A\n.data\n#else\n.data \n#endif\n.long 1\n";
    assert_same(text, &[("r10", "r11")]);
    for change in [
        ("Copies", "Moves"),
        ("first", "next"),
        ("RET", "ret"),
        ("offset 8", "offset 16"),
        (".data \n", ""),
        ("asm.h", "x.h"),
    ] {
        assert_differs(text, &[change]);
    }
    // The preprocessor joins the next line to this comment.
    assert_differs(&text.replace("first", "first \\"), &[("r10", "r11")]);
}

#[test]
fn the_order_of_functions_and_definitions_counts() {
    let [f, g] =
        ["f", "g"].map(|name| format!("ENTRY({name})\n add x0, x0, #N\n ret\nEND({name})\n"));
    let text = format!("#define N 1\n#if A\n{f}#undef N\n#define N 2\n#endif\n{g}");
    assert_differs(&text, &[("(f)", "(h)"), ("(g)", "(f)"), ("(h)", "(g)")]);
    assert_differs(&text, &[(&format!("#endif\n{g}"), &format!("{g}#endif\n"))]);
    assert_differs(&text, &[(&format!("{f}#undef N\n"), &format!("#undef N\n{f}"))]);

    let mut only_g = Options::default();
    only_g.functions = vec!["g".into()];
    assert_eq!(verdicts(&only_g, &text, &[("N 2", "N 3")]), [false; 2]);
    assert_eq!(verdicts(&only_g, &text, &[("ENTRY(f)\n", "ENTRY(f)\n nop\n")]), [true; 2]);
}

#[test]
fn a_named_compiler_expands_the_macros() {
    if !have(&["x86_64-linux-gnu-gcc", "objdump"]) {
        return;
    }
    let scratch = Scratch::new();
    let text = "#include \"names.h\"\n.macro step at\n movq \\at(%rdi), TMP\n addq TMP, %rax\n.endm\n\
        .globl sum\n.type sum, @function\nsum:\n xorl %eax, %eax\n step 0\n step 8\n ret\n";
    scratch.write("names.h", "#ifndef TMP\n#define TMP %r8\n#endif\n");
    scratch.write("a.S", text);
    scratch.write("b.S", format!("#define TMP %r9\n{}", text.replace("step", "add_word")));
    scratch.write("c.S", text.replace("step 8", "step 16"));
    let diff = |other: &str| {
        scratch.asmcanon().args(["diff", "a.S", other, "--", "x86_64-linux-gnu-gcc"]).assert()
    };
    diff("b.S").code(0);
    let output = diff("c.S").code(1).get_output().clone();
    assert_has(&String::from_utf8_lossy(&output.stdout), "0x10(%rdi)");
    assert_has(&String::from_utf8_lossy(&output.stderr), "macros that the assembler expands");
}

const GO: &str = "#include \"textflag.h\"\nDATA mask<>+0(SB)/8, $255\nGLOBL mask<>(SB), RODATA, $8\n
TEXT ·sum(SB), NOSPLIT, $0-16\n MOVQ done+0(FP), R8\n JMP done\n ADDQ $1, R8\ndone:\n ANDQ mask<>(SB), R8
 MOVQ R8, ret+8(FP)\n RET\n
TEXT ·next(SB), NOSPLIT, $0-16\n MOVQ n+0(FP), R10\n JMP done\ndone:\n MOVQ R10, ret+8(FP)\n RET\n";

#[test]
fn go_has_labels_of_its_own_in_each_function_and_dead_code() {
    assert_has(&understood(GO), "done+0(FP)");
    assert_same(GO, &[("R8", "CX"), ("R10", "AX"), ("done\n", "out\n"), ("done:", "out:")]);
    assert_differs(GO, &[("$255", "$15")]);
    assert_differs(GO, &[("$0-16", "$8-16")]);
    // Bytes may jump to code that seems dead.
    let text =
        GO.replace(" JMP done\n ADDQ $1, R8", " BYTE $0xEB; BYTE $2\n JMP done\n ADDQ R9, R8");
    assert_differs(&text, &[("R9", "R11")]);
}

#[test]
fn go_saves_the_frame_pointer_only_with_a_frame() {
    for header in ["NOSPLIT, $0x0-16", "NOSPLIT, $8*N-16", "516, $8-16"] {
        assert_differs(&GO.replace("NOSPLIT, $0-16", header), &[("R10", "BP")]);
    }
}

#[test]
fn go_for_arm_is_not_read_as_arm64() {
    let text = "TEXT ·f(SB), $0\n MOVD x+0(FP), F0\n ADD.EQ $1, R2, R3\n MOVW R3, r+8(FP)\n RET\n";
    assert_eq!(filter(text).1.dialect, None);
}

#[test]
fn go_that_calls_a_function_passes_any_register() {
    assert_differs(&GO.replace(" RET\n\n", " CALL ·other(SB)\n RET\n\n"), &[("R8", "R9")]);
    assert_differs(&GO.replace(" RET\n\n", " CALL ·next(SB)\n RET\n\n"), &[("R10", "R11")]);
    assert_has(
        &as_written(&GO.replace("JMP done\n ADDQ", "JMP 2(PC)\n ADDQ"))[0],
        "jumps to an address",
    );
}
