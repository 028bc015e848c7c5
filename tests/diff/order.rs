//! Code in another order is said, not shown, where it provably does the same.

use super::support::{Scratch, have};
use super::{changes, diff, function, run};

const TAKEN_LAST: &str =
    "testl %edi, %edi; je .L2; movl $1, (%rsi); jmp .L3; .L2:; movl $2, (%rdx); .L3:; ret";
const TAKEN_FIRST: &str = "testl %edi, %edi; jne .L7; movl $2, (%rdx); .L8:; ret; .p2align 4; .L7:; movl $1, (%rsi); jmp .L8";

pub fn bodies(old: &str, new: &str, options: &[&str]) -> (i32, String) {
    diff(&function("f", old), &function("f", new), options)
}

#[test]
fn moved_blocks_are_one_line_and_still_a_difference() {
    let (status, shown) = bodies(TAKEN_LAST, TAKEN_FIRST, &[]);
    assert_eq!(
        (status, shown.lines().skip(2).collect::<Vec<_>>()),
        (1, vec!["@@ -1,0 +1,0 @@ f: 1 block moved"])
    );
    assert_eq!(bodies(TAKEN_LAST, TAKEN_FIRST, &["--ignore-order"]), (0, String::new()));
    assert!(changes(&bodies(TAKEN_LAST, TAKEN_FIRST, &["--show-order"]).1).len() > 4);
    assert!(
        bodies(TAKEN_LAST, TAKEN_FIRST, &["--stat"])
            .1
            .contains("f (only reordered)\n    1 block moved\n")
    );
    assert!(bodies(TAKEN_LAST, TAKEN_FIRST, &["--json"]).1.contains("\"moved_blocks\": 1,"));
}

#[test]
fn an_edit_in_a_moved_block_is_all_that_shows() {
    let (status, shown) = bodies(TAKEN_LAST, &TAKEN_FIRST.replace("$1", "$5"), &["--ignore-order"]);
    assert_eq!(
        (status, changes(&shown)),
        (1, vec!["- movl $1, (%rsi)".into(), "+ movl $5, (%rsi)".into()])
    );
}

/// Two independent instructions in the order `first`, `second`, with a label between them.
fn around_label(first: usize, second: usize) -> String {
    let sums = ["leal 1(%rsi), %esi", "leal 2(%rdx), %edx"];
    format!("{}; .L9:; {}; subl %esi, %edx; movl %edx, (%rdi); ret", sums[first], sums[second])
}

#[test]
fn instructions_pass_a_label_only_if_nothing_refers_to_it() {
    let with = |user: &str| {
        let [old, new] =
            [around_label(0, 1), around_label(1, 0)].map(|it| function("f", &it) + user);
        diff(&old, &new, &["--ignore-order"]).0
    };
    assert_eq!(with(""), 0);
    assert_eq!(with(".section .debug_loc\n.quad .L9\n"), 0);
    assert_eq!(with(".data\nentry:\n.quad .L9\n"), 1);
    assert_eq!(with(".section .gcc_except_table\n.long .L9-f\n"), 1);
    assert_eq!(with(&function("g", "jmp .L9")), 1);
}

#[test]
fn instructions_move_in_object_files() {
    if !have(&["x86_64-linux-gnu-as", "objdump"]) {
        return;
    }
    let scratch = Scratch::new();
    for (file, body) in [("old", around_label(0, 1)), ("new", around_label(1, 0))] {
        scratch.write("f.s", function("f", &body));
        scratch.run(&format!("x86_64-linux-gnu-as f.s -o {file}.o"));
    }
    let (status, shown) = run(&scratch, &["old.o", "new.o"]);
    assert_eq!((status, changes(&shown).len()), (1, 0), "{shown}");
    assert!(shown.contains("1 instruction moved"), "{shown}");
}

#[test]
fn blocks_that_move_without_their_branch_differ() {
    for wrong in [
        TAKEN_FIRST.replace("jne", "je"),
        TAKEN_FIRST.replace("jne", "jg"),
        TAKEN_FIRST.replace("jmp .L8", "jmp .L7"),
        TAKEN_FIRST.replace(".L8:", ".p2align 4, 0xcc; .L8:"),
    ] {
        assert_eq!(bodies(TAKEN_LAST, &wrong, &["--ignore-order"]).0, 1, "{wrong}");
    }
}

#[test]
fn blocks_stay_where_a_table_describes_ranges_of_them() {
    let table = "; .section .gcc_except_table; .uleb128 .L3-.L2; .text";
    let new = "testl %edi, %edi; jne .L7; .L2:; movl $2, (%rdx); jmp .L3; .L7:; movl $1, (%rsi); .L3:; ret";
    assert_eq!(bodies(TAKEN_LAST, new, &["--ignore-order"]).0, 0);
    assert_eq!(
        bodies(&(TAKEN_LAST.to_owned() + table), &(new.to_owned() + table), &["--ignore-order"]).0,
        1
    );
}

#[test]
fn instructions_pass_each_other_only_where_that_is_proven() {
    for (dialect, before, first, second, after, is_same) in [
        ("x86", "", "leal 1(%rdi), %ecx", "movl (%rsi), %edx", "jmp g", true),
        ("x86", "", "movl (%rdi), %ecx", "movl (%rsi), %edx", "jmp g", false),
        ("x86", "", "movl first, %ecx", "movl %edx, second", "jmp g", false),
        ("x86", "", "addl $1, %edi", "subl $2, %esi", "jmp g", true),
        ("x86", "", "addl $1, %edi", "subl $2, %esi", "sete %dl; jmp g", false),
        ("x86", "", "addl $1, %edi", "subl $2, %esi", "ret", false),
        ("x86", "", "movl $1, %ecx", "lock incl (%rdi)", "jmp g", false),
        ("x86", "", "movl %edi, -4(%rsp)", "movl (%rsi), %eax", "ret", true),
        (
            "x86",
            "leaq -8(%rsp), %rcx; movq %rcx, (%rdx)",
            "movl %edi, -4(%rsp)",
            "movl (%rsi), %eax",
            "ret",
            false,
        ),
        ("x86", "", "movl $1, -4(%rsp)", "vcvtpd2psy -32(%rsp), %xmm0", "ret", false),
        ("x86", "", "btsq %rdi, -32(%rsp)", "movq -8(%rsp), %rax", "ret", false),
        ("x86", "", "movsd", "movl (%rdx), %eax", "ret", false),
        ("x86", "lock", "incl (%rdi)", "movl $1, %eax", "ret", false),
        ("x86", "call pc", "addl $_GLOBAL_OFFSET_TABLE_, %eax", "movl $5, %edx", "ret", false),
        (
            "x86",
            "leaq .L1(%rip), %rax; addq %rdi, %rax; jmp *%rax; .L1:",
            "movl $1, %ecx",
            "movl $2, %edx",
            "jmp g",
            false,
        ),
        ("x86", ".set .Loff, 8", "movl .Loff(%rdi), %eax", "movl %esi, 8(%rdi)", "ret", false),
        ("x86", ".reloc .+1, R_X86_64_32, 7", "movl $0, %eax", "movl $0, %edx", "ret", false),
        (
            "arm",
            "push {r4, r5, r6, lr}",
            "mov r4, r5",
            "bl _call_via_r4",
            "pop {r4, r5, r6, pc}",
            false,
        ),
        ("aarch64", "", "adr x0, #8", "mov x1, 2", "ret", false),
        ("arm", "addls pc, pc, r0, lsl #2; b g", "mov r1, #1", "mov r2, #2", "b g", false),
        ("aarch64", "cmp x0, x1", "csel x2, x2, x3, eq", "add x4, x4, 1", "b g", true),
        ("aarch64", "cmp x0, x1", "csel x2, x2, x3, eq", "adds x4, x4, 1", "b g", false),
        (
            "aarch64",
            "stp x29, x30, [sp, -16]!",
            "mov x29, sp",
            "add x1, sp, 8",
            "bl g; brk 1",
            true,
        ),
        (
            "aarch64",
            "stp x29, x30, [sp, -16]!",
            "mov x29, sp",
            "add w1, w29, 8",
            "bl g; brk 1",
            false,
        ),
        ("arm", "cmp r0, r1", "moveq r2, #1", "add r3, r3, #1", "b g", true),
        ("arm", "cmp r0, r1; it eq", "moveq r2, #1", "add r3, r3, #1", "b g", false),
        ("arm", ".LPIC0:", "add r0, pc", "mov r1, #1", "b g", false),
        ("arm", "mov r2, #2", ".LPIC0:; add r0, pc", "mov r1, #1", "b g; .word g-(.LPIC0+8)", true),
        ("arm", "cmp r0, r1", "it eq; moveq r2, #1", "add r3, r3, #1", "b g", true),
        ("arm", "cmp r0, r1", "it eq; moveq r2, #1", "adds r3, r3, #1", "b g", false),
        ("x86", "", "incl %edi", "shll $2, %esi", "jmp g", true),
        ("x86", "", "incl %edi", "cmpl $2, %esi", "setb %dl; jmp g", false),
        ("x86", "pushq %rbx", "call g", "movl $1, %ebx", "movl %ebx, n; popq %rbx; ret", true),
        ("x86", "pushq %rbx", "call g", "movl (%rbx), %ebx", "movl %ebx, n; popq %rbx; ret", false),
        ("x86", "pushq %rbx", "call g", "movl $1, %ecx", "movl %ecx, n; popq %rbx; ret", false),
        ("aarch64", "", "bl g", "fadd d8, d9, d10", "str d8, [sp]; b h", false),
        ("riscv", "", "addi a0, a0, 1", "sw a1, 0(a2)", "tail g", true),
        ("riscv", "addi sp, sp, -16", "lw a0, 0(a0)", "addi sp, sp, 16", "ret", true),
        (
            "riscv",
            "addi sp, sp, -16; sd sp, 0(a1)",
            "lw a0, 0(a0)",
            "addi sp, sp, 16",
            "ret",
            false,
        ),
        ("x86", "", "pushq (%rdi)", "movq %rax, (%rsi)", "popq %rax; ret", false),
        ("riscv", "", "lw a0, 0(a0)", "fence", "tail g", false),
    ] {
        let [old, new] =
            [[first, second], [second, first]].map(|[a, b]| format!("{before}; {a}; {b}; {after}"));
        let (status, shown) = bodies(&old, &new, &["--ignore-order", "--dialect", dialect]);
        assert_eq!(status == 0, is_same, "{old}\n{shown}");
    }
}

#[test]
fn ptx_spells_its_ordering() {
    for (first, second, is_same) in [
        ("ld.global.u32 %r1, [%rd1]", "ld.global.u32 %r2, [%rd2+4]", true),
        ("ld.global.u32 %r1, [%rd1]", "st.shared.u32 [%rd2], 7", true),
        ("ld.global.u32 %r1, [%rd1]", "st.global.u32 [%rd2], 7", false),
        ("ld.global.u32 %r1, [%rd1]", "st.u32 [%rd2], 7", false),
        ("ld.global.u32 %r1, [%rd1]", "ld.volatile.global.u32 %r2, [%rd2]", false),
        ("ld.global.u32 %r1, [%rd1]", "mov.u32 %r2, %clock", false),
        ("add.u32.cc %r1, %r1, 1", "addc.u32 %r2, %r2, 0", false),
        ("mov.u32 %result, 1", "mov.u32 %result, 2", false),
        ("ld.param.u32 %r1, [p]", "st.local.u32 [%rd2], 7", false),
        ("ld.shared.u32 %r1, [%rd1]", "bar.sync 0", false),
    ] {
        let kernel = |a: &str, b: &str| {
            format!(
                ".version 8.0\n.entry k()\n{{\n.reg .b32 %r<3>;\n.reg .b64 %rd<3>;\n{a};\n{b};\nret;\n}}\n"
            )
        };
        let (status, shown) =
            diff(&kernel(first, second), &kernel(second, first), &["--ignore-order"]);
        assert_eq!(status == 0, is_same, "{first}; {second}\n{shown}");
    }
}

#[test]
fn nothing_moves_in_thumbs_older_syntax() {
    for (syntax, status) in [("unified", 0), ("divided", 1)] {
        let file =
            |body| format!(".syntax {syntax}\n.thumb\n") + &function("f", body).replace('@', "%");
        let [old, new] =
            ["cmp r0, r1; add r2, r2, #1; beq g; b h", "add r2, r2, #1; cmp r0, r1; beq g; b h"]
                .map(file);
        assert_eq!(diff(&old, &new, &["--ignore-order", "--dialect=arm"]).0, status, "{syntax}");
    }
}

#[test]
fn a_line_that_moves_without_proof_is_marked() {
    let (first, rest) = ("movl %eax, (%rdi)", "movl %ecx, (%rsi); movl %edx, (%r8)");
    let (status, shown) = bodies(
        &format!("{first}; {rest}; ret"),
        &format!("{rest}; {first}; ret"),
        &["--ignore-order"],
    );
    assert_eq!(status, 1);
    assert_eq!(
        changes(&shown),
        ["- movl %eax, (%rdi) {moved down}", "+ movl %eax, (%rdi) {moved down}"]
    );
}

#[test]
fn blocks_and_phis_move_in_single_assignment_form() {
    let file = |arms: [&str; 2], phis: [&str; 2]| {
        format!(
            "define i32 @f(i1 %c, ptr %p) {{\nentry:\n  br i1 %c, label %a, label %b\n{}\nend:\n  {}\n  \
             %r = sub i32 %x, %y\n  ret i32 %r\n}}\n",
            arms.join("\n"),
            phis.join("\n  ")
        )
    };
    let a = "a:\n  store i32 1, ptr %p\n  br label %end";
    let b = "b:\n  call void @g()\n  br label %end";
    let (x, y) = ("%x = phi i32 [ 1, %a ], [ 2, %b ]", "%y = phi i32 [ 3, %a ], [ 4, %b ]");
    let (old, new) = (file([a, b], [x, y]), file([b, a], [y, x]));
    let (status, shown) = diff(&old, &new, &["--dialect=llvm"]);
    assert_eq!((status, changes(&shown)), (1, vec![]));
    let options = ["--dialect=llvm", "--ignore-order"];
    assert_eq!(diff(&old, &new, &options).0, 0);
    assert_eq!(diff(&old, &new.replace("%x, %y", "%y, %x"), &options).0, 1);
    assert_eq!(diff(&old, &new.replace("%a, label %b", "%b, label %a"), &options).0, 1);
}

#[test]
fn a_call_leaves_the_end_of_a_function_only_if_it_is_known_not_to_return() {
    let old = "testl %edi, %edi; jne .L2; call abort; .L2:; movl $1, (%rsi); ret";
    let new = "testl %edi, %edi; je .L2; movl $1, (%rsi); ret; .L2:; call abort";
    assert_eq!(bodies(old, new, &["--ignore-order"]).0, 0);
    for other in ["call fail", "call *%rdx", "syscall"] {
        let [old, new] = [old, new].map(|body| body.replace("call abort", other));
        assert_eq!(bodies(&old, &new, &["--ignore-order"]).0, 1, "{other}");
    }
}
