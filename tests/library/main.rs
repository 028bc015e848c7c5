//! `asmcanon::parse`, as a program outside the crate uses it.

use asmcanon::parse::{File, Instruction};
use asmcanon::{Error, Input, Options, Rules};
use expect_test::expect;

fn try_parse(text: &str, options: &Options) -> asmcanon::Result<File> {
    asmcanon::parse(&Rules::builtin(), options, Input::from_bytes("input", text))
}

fn parse(dialect: &str, text: &str) -> File {
    let mut options = Options::default();
    options.dialect = Some(dialect.to_owned());
    try_parse(text, &options).unwrap()
}

/// The first function: a line for each block, and one for each instruction.
fn outline(file: &File) -> String {
    let instruction = |one: &Instruction| {
        let (writes, reads) = (one.writes.join(" "), one.reads.join(" "));
        format!(
            "{} {}({}): {writes} <- {reads}\n",
            one.line,
            one.mnemonic,
            one.operands.join(" | ")
        )
    };
    let blocks = file.functions[0].blocks.iter().map(|block| {
        let instructions: String = block.instructions.iter().map(instruction).collect();
        format!("{:?} to {:?}\n{instructions}", block.labels, block.successors)
    });
    blocks.collect::<String>().replace(" \n", "\n")
}

#[test]
fn x86_lists_implied_registers_and_the_stack_pointer() {
    let text =
        "f:\n subq $8, %rsp\n.L1:\n mulq 8(%rdi,%rcx)\n jne .L1\n addb %al, %bl # sum\n ret\n";
    expect![[r#"
        ["f"] to [1]
        2 subq($8 | %rsp): %rsp <- %rsp
        [".L1"] to [1, 2]
        4 mulq(8(%rdi,%rcx)): rax rdx <- %rdi %rcx rax
        5 jne(.L1):  <-
        [] to []
        6 addb(%al | %bl): %bl <- %bl %al
        7 ret():  <-
    "#]]
    .assert_eq(&outline(&parse("x86", text)));
}

#[test]
fn arm_spells_out_ranges_and_moved_bases() {
    let text = "f:\n push {r4-r6, lr}\n ldr r4, [r0], #4\n pop {r4-r6, pc}\n";
    expect![[r#"
        ["f"] to []
        2 push({r4-r6, lr}):  <- r4 r5 r6 lr
        3 ldr(r4 | [r0] | #4): r4 r0 <- r0
        4 pop({r4-r6, pc}): r4 r5 r6 pc <-
    "#]]
    .assert_eq(&outline(&parse("arm", text)));
}

#[test]
fn ptx_has_guards_vectors_and_calls_over_several_lines() {
    let text = ".entry k() {\n.reg .b32 %r<4>;\n.reg .pred %p;\nmov.u32 %r1, %tid.x;\n\
        @!%p ld.global.v2.u32 {%r2, %r3}, [%r1+8];\ncall.uni (%r1),\n g,\n (%r2, %r3);\nret;\n}\n";
    let file = parse("ptx", text);
    expect![[r#"
        [] to []
        4 mov.u32(%r1 | %tid.x): %r1 <-
        5 ld.global.v2.u32({%r2, %r3} | [%r1+8]): %r2 %r3 <- %p %r2 %r3 %r1
        6 call.uni((%r1) | g | (%r2, %r3)): %r1 <- %r2 %r3
        9 ret():  <-
    "#]]
    .assert_eq(&outline(&file));
    let load = &file.functions[0].blocks[0].instructions[1];
    assert_eq!(load.text, "@!%p ld.global.v2.u32 {%r2, %r3}, [%r1+8];");
}

#[test]
fn an_llvm_switch_is_one_instruction_and_a_phi_is_no_branch() {
    let text = "define i32 @f(i32 %0) {\n  switch i32 %0, label %b [\n    i32 1, label %a\n  ]\n\
        a:\n  %x = add nsw i32 %0, 1\n  br label %b\n\
        b:\n  %y = phi i32 [ 0, %1 ], [ %x, %a ]\n  ret i32 %y\n}\n";
    expect![[r#"
        [] to [1, 2]
        2 switch(i32 %0 | label %b [i32 1, label %a]):  <- %0
        ["a"] to [2]
        6 add(nsw i32 %0 | 1): %x <- %0
        7 br(label %b):  <-
        ["b"] to []
        9 phi(i32 [ 0, %1 ] | [ %x, %a ]): %y <- %x
        10 ret(i32 %y):  <- %y
    "#]]
    .assert_eq(&outline(&parse("llvm", text)));
}

#[test]
fn spirv_has_its_parameters_in_the_entry() {
    let text = "%int = OpTypeInt 32 1\n%fn = OpTypeFunction %int %int\n\
        %f = OpFunction %int None %fn\n%p = OpFunctionParameter %int\n%top = OpLabel\n\
        %sum = OpIAdd %int %p %p\nOpBranch %end\n%end = OpLabel\nOpReturnValue %sum\nOpFunctionEnd\n";
    expect![[r#"
        ["%top"] to [1]
        4 OpFunctionParameter(%int): %p <-
        6 OpIAdd(%int | %p | %p): %sum <- %p
        7 OpBranch(%end):  <-
        ["%end"] to []
        9 OpReturnValue(%sum):  <- %sum
    "#]]
    .assert_eq(&outline(&parse("spirv", text)));
}

#[test]
fn what_is_not_understood_says_so() {
    let file = parse("x86", "f:\n frobnicate %eax, %ecx\n ret\ng:\n nop\n jmp .+7\n");
    let unknown = &file.functions[0].blocks[0].instructions[0];
    assert!(!unknown.is_known && unknown.reads == unknown.writes && unknown.reads.len() == 2);
    assert_eq!(file.report.unknown_instructions["frobnicate"], 1);
    assert!(!file.functions[1].has_graph);
    assert_eq!(file.functions[1].blocks[0].instructions.len(), 2);

    let error = try_parse("Dear reader,\n", &Options::default()).unwrap_err();
    assert!(matches!(error, Error::NotUnderstood { .. }), "{error}");
}

#[test]
fn functions_can_be_chosen() {
    let mut options = Options::default();
    options.functions = vec!["g".to_owned()];
    let file =
        try_parse("f:\n movl %edi, %eax\n ret\ng:\n movl %esi, %eax\n ret\n", &options).unwrap();
    assert_eq!(file.functions.iter().map(|one| one.name.as_str()).collect::<Vec<_>>(), ["g"]);
}

#[test]
fn a_missing_function_is_an_error_of_usage() {
    use asmcanon::{Error, Input, Options, Rules, canonicalize, compare};
    let input = || Input::from_bytes("f.s", "\t.type f, @function\nf:\n\tmovl %edi, %eax\n\tret\n");
    let (rules, mut options) = (Rules::builtin(), Options::default());
    options.functions = vec!["g".into()];
    let filtered = canonicalize(&rules, &options, input(), &mut Vec::new()).err();
    for error in [filtered, compare(&rules, &options, input(), input()).err()] {
        assert!(
            matches!(&error, Some(Error::Usage(text)) if text.contains("no function matches g"))
        );
    }
}
