//! Stack slots may move only where nothing but their own accesses can reach them.

use super::changes;
use super::order::bodies;

/// Keeps two values across a call, in the slots `A` and `B`, and takes them from `C` and `D`.
fn spills(extra: &str, offsets: [u32; 4]) -> String {
    let [a, b, c, d] = offsets;
    format!(
        "subq $40, %rsp; movq %rdi, {a}(%rsp); movq %rsi, {b}(%rsp); {extra}; call g; \
         movq {c}(%rsp), %rax; subq {d}(%rsp), %rax; addq $40, %rsp; ret"
    )
}

#[test]
fn private_stack_slots_match_as_registers_do() {
    let (old, new) = (spills("", [8, 16, 8, 16]), spills("", [16, 8, 16, 8]));
    let (status, shown) = bodies(&old, &new, &[]);
    assert_eq!((status, changes(&shown)), (1, vec![]));
    assert!(shown.contains("f: 2 stack slots moved"), "{shown}");
    assert!(bodies(&old, &new, &["--json"]).1.contains("\"moved_slots\": 2,"));
    assert_eq!(bodies(&old, &new, &["--ignore-order"]).0, 0);
    assert_eq!(bodies(&old, &spills("", [16, 8, 8, 16]), &["--ignore-order"]).0, 1);
    assert_eq!(bodies(&old, &spills("", [12, 8, 12, 8]), &["--ignore-order"]).0, 1);
}

#[test]
fn slots_that_other_code_can_reach_keep_their_places() {
    let escapes = |offsets| spills("leaq 8(%rsp), %rdi", offsets);
    assert_eq!(
        bodies(&escapes([8, 16, 8, 16]), &escapes([16, 8, 16, 8]), &["--ignore-order"]).0,
        1
    );
    let arguments = |[a, b]: [u32; 2]| {
        format!(
            "subq $24, %rsp; movq $1, {a}(%rsp); movq $2, {b}(%rsp); call g; addq $24, %rsp; ret"
        )
    };
    assert_eq!(bodies(&arguments([0, 8]), &arguments([8, 0]), &["--ignore-order"]).0, 1);
}

#[test]
fn a_frame_that_is_not_followed_exactly_keeps_its_slots() {
    for (dialect, body, [one, other]) in [
        // The callee pops its arguments.
        (
            "x86+i386",
            "subl $36, %esp; movl %ecx, 16(%esp); movl %edx, 20(%esp); pushl $1; pushl $1; call g; \
             movl A(%esp), %eax; movl %eax, out; call exit",
            [[16, 0], [20, 0]],
        ),
        // Only one of two paths leaves an address in the frame pointer's register.
        (
            "riscv",
            "addi sp, sp, -32; sd a1, A(sp); sd a2, B(sp); sd s0, 16(sp); mv s0, a0; beqz a0, .L6; .L2:; \
             ld a0, -8(s0); ld s0, 16(sp); addi sp, sp, 32; ret; .L6:; addi s0, sp, 16; j .L2",
            [[0, 8], [8, 0]],
        ),
        // A field holds the return address.
        (
            "riscv",
            "addi sp, sp, -48; addi a0, sp, 8; sd ra, 40(sp); sd ra, A(sp); call g; ld ra, 40(sp); \
             ld a0, A(sp); addi sp, sp, 48; ret",
            [[16, 0], [24, 0]],
        ),
        (
            "x86",
            "subq $40, %rsp; movq %rdi, 8(%rsp); movq %rsi, 16(%rsp); movq A*8(%rsp), %rax; addq $40, %rsp; ret",
            [[1, 0], [2, 0]],
        ),
        // Two depths meet.
        (
            "x86",
            "pushq %rbp; movq %rsp, %rbp; subq $32, %rsp; movq $2, -A(%rbp); testl %edi, %edi; je .L1; \
             addq $8, %rsp; .L1:; movq (%rsp), %rax; leave; ret",
            [[24, 0], [16, 0]],
        ),
        // A signal handler may overwrite what lies below the red zone.
        ("x86", "movq %rdi, -A(%rsp); movq -A(%rsp), %rax; ret", [[8, 0], [512, 0]]),
    ] {
        let [old, new] = [one, other]
            .map(|[a, b]: [u32; 2]| body.replace('A', &a.to_string()).replace('B', &b.to_string()));
        assert_eq!(bodies(&old, &new, &["--ignore-order", "--dialect", dialect]).0, 1, "{body}");
    }
}
