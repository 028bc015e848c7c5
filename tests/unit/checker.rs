//! The checker of verdicts, behind a matcher that takes any two functions for the same.

use crate::pipeline::{Module, Opened, Twins, confirm};
use crate::rules::Rules;
use crate::syntax::FragmentKind;
use crate::{Input, Options};

/// Whether the checker agrees that the last functions of two files are the same.
fn is_confirmed(dialect: &str, texts: [String; 2]) -> bool {
    let (rules, options) = (Rules::builtin(), Options::default());
    let dialect = rules.dialect(dialect, &[]).unwrap();
    let inputs = texts.map(|text| Input::from_bytes("", text));
    let modules = inputs.each_ref().map(|input| {
        match Module::open(Some(&dialect), &options, input).unwrap() {
            Opened::Module(module) => module,
            Opened::AsWritten(report) => panic!("{report:?}"),
        }
    });
    let fragments = modules.each_ref().map(|module| {
        module.layout.fragments.rposition(|one| one.kind == FragmentKind::Function).unwrap()
    });
    let twins = Twins { fragments, plans: [None; 2], is_forced: false, is_respelled: false };
    confirm([&modules[0], &modules[1]], &[twins]).unwrap()[0]
}

fn function(name: &str, body: &str) -> String {
    let body = body.replace(';', "\n");
    format!(".globl {name}\n.type {name}, %function\n{name}:\n{body}\n.size {name}, .-{name}\n")
}

/// `body` has capital letters where the sides differ, and each side a word for each letter.
fn filled(body: &str, words: &str) -> String {
    let places = ["A", "B", "C", "D"].into_iter().zip(words.split(' '));
    places.fold(body.to_owned(), |body, (letter, word)| body.replace(letter, word))
}

#[test]
fn a_renaming_is_confirmed_and_a_rewiring_is_not() {
    for (dialect, body, old, renamed, rewired) in [
        // Two operands exchanged.
        (
            "x86",
            "movl (%rdi), %A; movl (%rsi), %B; subl %C, %D; movl %D, (%rdi); ret",
            "ecx r8d ecx r8d",
            "r9d ecx r9d ecx",
            "r9d ecx ecx r9d",
        ),
        // Another argument.
        ("x86", "movl %A, %B; movl %B, (%rdi); ret", "esi ecx", "esi r8d", "r9d r8d"),
        // A value that a callee may read.
        ("x86", "movl (%rdi), %A; movl %A, (%rsi); jmp g", "r11d", "r11d", "ecx"),
        // A result in another register.
        ("aarch64", "ldr A, [x2]; str A, [x3]; ret", "x9", "x10", "x0"),
        // A narrower write.
        ("x86", "mov (%rdi), %A; mov %B, (%rsi); ret", "ecx ecx", "r8d r8d", "r8w r8d"),
        // Only one of two paths sets the value.
        (
            "x86",
            "movl $1, %A; testl %edi, %edi; je .L1; movl $2, %B; .L1:; movl %A, (%rsi); ret",
            "ecx ecx",
            "r8d r8d",
            "r8d r9d",
        ),
        // A value that goes around a loop.
        (
            "riscv",
            "li A, 0; .L1:; sw A, 0(a0); lw B, 0(a1); bnez B, .L1; ret",
            "t1 t1",
            "t2 t2",
            "t2 t3",
        ),
        // The caller gets its registers back exchanged.
        (
            "x86",
            "pushq %A; pushq %B; movq %rdi, %A; movq %rsi, %B; call g; movq %A, (%B); popq %C; popq %D; ret",
            "rbx r12 r12 rbx",
            "r13 rbx rbx r13",
            "r13 rbx r13 rbx",
        ),
        // Both arms of a condition must write the value.
        (
            "arm",
            "cmp r0, #0; moveq A, #1; movne B, #2; str A, [r0]; mov r2, #0; mov r3, #0; bx lr",
            "r2 r2",
            "r3 r3",
            "r3 r2",
        ),
        // The threads that do not run keep the first value.
        (
            "amdgpu",
            "v_mov_b32 A, 7; s_and_saveexec_b32 s0, s1; v_mov_b32 B, 1; s_mov_b32 exec_lo, s0; ds_store_b32 v0, B; s_endpgm",
            "v2 v2",
            "v3 v3",
            "v2 v3",
        ),
        // A result of 16 bits keeps the other half.
        (
            "amdgpu",
            "v_mov_b32 A, -1; v_add_f16 B, v0, v1; ds_store_b32 v0, B; s_endpgm",
            "v2 v2",
            "v3 v3",
            "v2 v3",
        ),
        // A branch to another place.
        ("aarch64", "cbz x0, .LC; .LA:; str x1, [x0]; .LB:; ret", "1 2 2", "7 5 5", "7 5 7"),
    ] {
        let pair = |new| [old, new].map(|words| function("f", &filled(body, words)));
        assert!(is_confirmed(dialect, pair(renamed)), "{body} with {renamed}");
        assert!(!is_confirmed(dialect, pair(rewired)), "{body} with {rewired}");
    }
}

#[test]
fn all_other_text_must_be_equal() {
    let body = "movl $A, %eax; B %eax, C(%rip); D; ret";
    let old = function("f", &filled(body, "1 addl total nop"));
    assert!(is_confirmed("x86", [old.clone(), old.replace("nop", "nop # remark")]));
    for words in ["2 addl total nop", "1 subl total nop", "1 addl count nop", "1 addl total "] {
        assert!(
            !is_confirmed("x86", [old.clone(), function("f", &filled(body, words))]),
            "{words}"
        );
    }
}

#[test]
fn virtual_registers_are_followed_too() {
    let kernel = |words: &str| {
        let body =
            "mov.u32 %A, %tid.x;\nmov.u32 %B, %tid.y;\nsub.s32 %r0, %C, %D;\nst.u32 [8], %r0;";
        let body = filled(body, words);
        format!(".version 8.0\n.entry k()\n{{\n.reg .b32 %r<9>;\n{body}\nret;\n}}\n")
    };
    assert!(is_confirmed("ptx", ["r1 r2 r1 r2", "r5 r1 r5 r1"].map(kernel)));
    assert!(!is_confirmed("ptx", ["r1 r2 r1 r2", "r5 r1 r1 r5"].map(kernel)));
}
