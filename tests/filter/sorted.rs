//! `--sort-blocks` gives one text for all layouts of a function.

use super::canonical;

fn sorted(dialect: &str, body: &str) -> String {
    let text = format!(".type f, %function\nf:\n{}\n.size f, .-f\n", body.replace(';', "\n"));
    canonical(&text, &["--sort-blocks", "--dialect", dialect])
}

const DIAMOND: &str =
    "testl %edi, %edi; je .L2; movl $1, (%rsi); jmp .L3; .L2:; movl $2, (%rdx); .L3:; ret";
const TURNED: &str = "testl %edi, %edi; jne .L7; movl $2, (%rdx); .L8:; ret; .p2align 4; .L7:; movl $1, (%rsi); jmp .L8";

#[test]
fn layouts_of_one_graph_give_one_text() {
    for (dialect, one, other) in [
        ("x86", DIAMOND, TURNED),
        (
            "aarch64",
            "b .L2; .L1:; str x1, [x0], 8; .L2:; ldr x1, [x2], 8; cbnz x1, .L1; ret",
            ".L5:; ldr x1, [x2], 8; cbz x1, .L6; str x1, [x0], 8; b .L5; .L6:; ret",
        ),
        ("riscv", "beqz a0, .L1; call abort; .L1:; ret", "bnez a0, .L1; ret; .L1:; call abort"),
        ("aarch64", "cmp x0, x1; blo .L1; b g; .L1:; b h", "cmp x0, x1; b.cs .L1; b h; .L1:; b g"),
    ] {
        assert_eq!(sorted(dialect, one), sorted(dialect, other));
    }
}

#[test]
fn another_graph_gives_another_text() {
    for wrong in [TURNED.replace("jne", "je"), TURNED.replace("jmp .L8", "jmp .L7")] {
        assert_ne!(sorted("x86", DIAMOND), sorted("x86", &wrong));
    }
    let goes_on = "testl %edi, %edi; jne .L2; call g; .L2:; ret";
    assert_ne!(
        sorted("x86", goes_on),
        sorted("x86", "testl %edi, %edi; je .L2; ret; .L2:; call g")
    );
}

#[test]
fn a_loop_stays_in_one_piece() {
    let body = ".L1:; cmpl $0, (%rdi); jne .L2; addq $4, %rdi; jmp .L1; .L2:; ret";
    for text in [body, &body.replace("jne", "je")].map(|body| sorted("x86", body)) {
        assert!(text.find("addq") < text.find("ret"), "{text}");
    }
}
