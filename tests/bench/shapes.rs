//! Generated inputs, in the shapes that would expose quadratic work. Two seeds give the two sides
//! of a comparison.

use fastrand::Rng;

/// Writes an input of a size, from a seed.
pub type Shape = fn(usize, &mut Rng) -> String;

/// `%rd1` points to memory, and `%r0` is defined.
fn ptx_kernel(registers: usize, body: impl Iterator<Item = String>) -> String {
    let body: String = body.collect();
    format!(
        ".version 8.0\n.target sm_90\n.address_size 64\n\
         .visible .entry kernel(.param .u64 kernel_param_0)\n{{\n\
         \t.reg .pred %p<{registers}>;\n\t.reg .b32 %r<{registers}>;\n\t.reg .b64 %rd<2>;\n\
         \tld.param.u64 %rd1, [kernel_param_0];\n\tmov.u32 %r0, %tid.x;\n{body}\tret;\n}}\n"
    )
}

/// Defines `%r{n}` from two of the last 30 values.
fn ptx_instruction(n: usize, rng: &mut Rng) -> String {
    let [a, b] = [(); 2].map(|()| rng.usize(n.saturating_sub(30)..n));
    match rng.choice(["add.s32", "sub.s32", "mul.lo.s32", "xor.b32", "min.s32", ""]).unwrap() {
        "" => format!("\tld.global.u32 %r{n}, [%rd1+{}];\n", 4 * rng.u32(..256)),
        operation => format!("\t{operation} %r{n}, %r{a}, %r{b};\n"),
    }
}

pub fn ptx_instructions(size: usize, rng: &mut Rng) -> String {
    ptx_kernel(size + 1, (1..=size).map(|n| ptx_instruction(n, rng)))
}

/// Mostly a block close by, in either direction, and sometimes any.
fn branch_target(from: usize, blocks: usize, rng: &mut Rng) -> usize {
    let reach = if rng.u8(..20) == 0 { blocks } else { 8 };
    rng.usize(from.saturating_sub(reach).max(1)..=blocks.min(from + reach))
}

/// Each block has a value of its own, and adds it to one that is live throughout.
pub fn ptx_blocks(size: usize, rng: &mut Rng) -> String {
    let block = |n| {
        format!(
            "$L__BB0_{n}:\n\tld.global.u32 %r{n}, [%rd1+{}];\n\tadd.s32 %r0, %r0, %r{n};\n\
             \tsetp.lt.s32 %p{n}, %r0, %r{n};\n\t@%p{n} bra $L__BB0_{};\n",
            4 * rng.u32(..256),
            branch_target(n, size, rng)
        )
    };
    ptx_kernel(size + 1, (1..=size).map(block))
}

pub fn ptx_live_values(size: usize, rng: &mut Rng) -> String {
    let mut order: Vec<_> = (1..=size).collect();
    rng.shuffle(&mut order);
    let definitions = (1..=size).map(|n| format!("\tmul.lo.s32 %r{n}, %r{}, %r0;\n", n - 1));
    let uses = order.iter().map(|n| format!("\tst.volatile.global.u32 [%rd1], %r{n};\n"));
    ptx_kernel(size + 1, definitions.chain(uses))
}

/// One inside the other, and each left by a divergent branch.
pub fn ptx_nested_loops(size: usize, _: &mut Rng) -> String {
    let headers = (1..=size).map(|n| format!("$L{n}:\n\tadd.s32 %r1, %r1, {n};\n"));
    let latch = |n| format!("\tsetp.lt.s32 %p{n}, %r1, %r0;\n\t@%p{n} bra $L{n};\n");
    ptx_kernel(size + 1, headers.chain((1..=size).rev().map(latch)))
}

fn x86_named(name: &str, body: impl Iterator<Item = String>) -> String {
    let body: String = body.collect();
    format!(
        "\t.text\n\t.globl {name}\n\t.type {name}, @function\n{name}:\n\
         {body}\tret\n\t.size {name}, .-{name}\n"
    )
}

fn x86_function(body: impl Iterator<Item = String>) -> String {
    x86_named("function", body)
}

fn x86_instruction(rng: &mut Rng) -> String {
    let registers = ["%rax", "%rcx", "%rdx", "%rsi", "%r8", "%r9", "%r10", "%r11"];
    let [a, b] = [(); 2].map(|()| rng.choice(registers).unwrap());
    match rng.choice(["addq", "subq", "imulq", "andq", "movq", ""]).unwrap() {
        "" => format!("\tmovq {}(%rdi), {b}\n", 8 * rng.u32(..256)),
        operation => format!("\t{operation} {a}, {b}\n"),
    }
}

pub fn x86_instructions(size: usize, rng: &mut Rng) -> String {
    x86_function((0..size).map(|_| x86_instruction(rng)))
}

pub fn x86_blocks(size: usize, rng: &mut Rng) -> String {
    x86_function((1..=size).map(|n| {
        let work = x86_instruction(rng) + &x86_instruction(rng);
        format!(".L{n}:\n{work}\tcmpq %rax, %rdx\n\tjl .L{}\n", branch_target(n, size, rng))
    }))
}

/// Each jump may lead to every other.
pub fn x86_computed_jumps(size: usize, _: &mut Rng) -> String {
    let cases = (0..size).map(|n| format!(".L{n}:\n\tmovq (%rdi), %rax\n\tjmp *%rax\n"));
    x86_function(cases.chain((0..size).map(|n| format!("\t.quad .L{n}\n"))))
}

pub fn x86_pool_jumps(size: usize, _: &mut Rng) -> String {
    let (jumps, pool) = ("\tjmp *.Lpool(%rip)\n".repeat(size), "\t.quad 1\n".repeat(size));
    x86_function([jumps, ".Lpool:\n".to_owned(), pool].into_iter())
}

pub fn x86_one_line(size: usize, rng: &mut Rng) -> String {
    x86_function((0..size).map(|_| x86_instruction(rng).replace('\n', ";")))
}

pub fn x86_table(size: usize, rng: &mut Rng) -> String {
    let entries: String = (0..size).map(|_| format!("\t.long {}\n", rng.u32(..))).collect();
    x86_instructions(10, &mut Rng::with_seed(0))
        + &format!("\t.data\n\t.globl table\n\t.size table, {}\ntable:\n{entries}", 4 * size)
}

pub fn x86_strings(size: usize, _: &mut Rng) -> String {
    let strings: String = (0..size).map(|n| format!(".LC{n}:\n\t.string \"text {n}\"\n")).collect();
    x86_function((0..size).map(|n| format!("\tleaq .LC{n}(%rip), %rdi\n\tcall puts@PLT\n")))
        + &format!("\t.section .rodata.str1.1,\"aMS\",@progbits,1\n{strings}")
}

pub fn x86_jump_tables(size: usize, _: &mut Rng) -> String {
    x86_function((0..size).map(|n| {
        format!(
            "\tleaq .LT{n}(%rip), %rdx\n\tmovslq (%rdx,%rdi,4), %rax\n\taddq %rdx, %rax\n\
             \tjmp *%rax\n\t.section .rodata\n.LT{n}:\n\t.long .LA{n}-.LT{n}, .LB{n}-.LT{n}\n\
             \t.text\n.LA{n}:\n\tincq (%rsi)\n.LB{n}:\n"
        )
    }))
}

/// The same blocks for every seed, in another order.
pub fn x86_shuffled_blocks(size: usize, rng: &mut Rng) -> String {
    let block = |n: usize| {
        let skipped = size.min(n + 2);
        format!(".L{n}:\n\taddq ${n}, (%rdi)\n\tjs .L{skipped}\n\tjmp .L{}\n", n + 1)
    };
    let mut blocks: Vec<String> = (0..size).map(block).collect();
    rng.shuffle(&mut blocks[1..]);
    x86_function(blocks.into_iter().chain([format!(".L{size}:\n")]))
}

/// One block of the same independent instructions for every seed, in another order.
pub fn ptx_shuffled_instructions(size: usize, rng: &mut Rng) -> String {
    let mut sums: Vec<String> =
        (1..=size).map(|n| format!("\tadd.s32 %r{n}, %r0, {n};\n")).collect();
    rng.shuffle(&mut sums);
    let uses = (1..=size).map(|n| format!("\tst.volatile.global.u32 [%rd1], %r{n};\n"));
    ptx_kernel(size + 1, sums.into_iter().chain(uses))
}

/// Each is stored, and all are loaded after a call.
pub fn x86_stack_slots(size: usize, _: &mut Rng) -> String {
    let frame = 16 * size + 8;
    let stores =
        (0..size).map(|n| format!("\tmovq {n}(%rdi), %rax\n\tmovq %rax, {}(%rsp)\n", 8 * n));
    let loads = (0..size).map(|n| format!("\tmovq {}(%rsp), %rcx\n\taddq %rcx, %rax\n", 8 * n));
    let (stores, loads): (String, String) = (stores.collect(), loads.collect());
    let body =
        format!("\tsubq ${frame}, %rsp\n{stores}\tcall other\n{loads}\taddq ${frame}, %rsp\n");
    x86_function([body].into_iter())
}

/// The same names for every seed, with other bodies.
pub fn x86_changed_functions(size: usize, rng: &mut Rng) -> String {
    (0..size).map(|n| x86_named(&format!("f{n}"), (0..8).map(|_| x86_instruction(rng)))).collect()
}

/// The same bodies for every seed, under other names. Each calls the next.
pub fn x86_renamed_functions(size: usize, rng: &mut Rng) -> String {
    let (prefix, bodies) = (rng.u32(..), &mut Rng::with_seed(0));
    let function = |n: usize| {
        let call = (n + 1 < size).then(|| format!("\tcall f{prefix}_{}\n", n + 1));
        x86_named(&format!("f{prefix}_{n}"), (0..8).map(|_| x86_instruction(bodies)).chain(call))
    };
    (0..size).map(function).collect()
}

/// Each is a branch that may go either way.
pub fn x86_conditionals(size: usize, rng: &mut Rng) -> String {
    x86_function((0..size).map(|n| {
        let [a, b] = [(); 2].map(|()| x86_instruction(rng));
        format!("#define N{n} {n}\n#if FEATURE > {n}\n{a}#else\n{b}#endif\n\taddq $N{n}, %rax\n")
    }))
}

pub fn go_blocks(size: usize, rng: &mut Rng) -> String {
    let block = |n| {
        let target = branch_target(n, size, rng);
        format!("label{n}:\n\tMOVQ {}(SI), BX\n\tADDQ BX, AX\n\tJLT label{target}\n", 8 * n)
    };
    let body: String = (1..=size).map(block).collect();
    format!(
        "#include \"textflag.h\"\nTEXT ·f(SB), NOSPLIT, $0-16\n\tMOVQ p+0(FP), SI\n{body}\tRET\n"
    )
}

pub fn sass_subroutine_calls(size: usize, _: &mut Rng) -> String {
    let call = |n| {
        format!(
            "\tMOV R0, {n:#x}\n\tMOV R4, .L_x_{n}\n\tCALL.REL.NOINC .L_sub\n.L_x_{n}:\n\tSTS [RZ], R1\n"
        )
    };
    let calls: String = (0..size).map(call).collect();
    format!(
        "k:\n{calls}\tEXIT\n.L_sub:\n\tMUFU.RCP R1, R0\n\tMOV R5, 0x0\n\tRET.REL.NODEC R4 0x0\n"
    )
}

/// The same copies for every seed, in either spelling.
pub fn sass_respellings(size: usize, rng: &mut Rng) -> String {
    let copy = |n: usize| {
        let copy = if rng.bool() { "MOV R2," } else { "IMAD.MOV.U32 R2, RZ, RZ," };
        format!("\t{copy} {:#x}\n\t@P0 IADD3 R2, R2, R0, RZ\n\tSTS [R0], R2\n", n + 1)
    };
    format!("k:\n{}\tEXIT\n", (0..size).map(copy).collect::<String>())
}

pub fn amdgpu_masked_branches(size: usize, _: &mut Rng) -> String {
    let branch = |n| {
        format!(
            "\tv_cmp_lt_u32_e32 vcc_lo, {n}, v0\n\ts_and_saveexec_b32 s4, vcc_lo\n\
             \ts_cbranch_execz .LBB0_{n}\n\tv_mov_b32_e32 v1, {n}\n.LBB0_{n}:\n\
             \ts_or_b32 exec_lo, exec_lo, s4\n\tds_store_b32 v0, v1\n"
        )
    };
    format!("k:\n{}\ts_endpgm\n", (0..size).map(branch).collect::<String>())
}

/// A program that takes the address of each of its many small sections.
pub fn x86_sections(size: usize, _: &mut Rng) -> String {
    let section = |n| format!("\t.section .d{n}, \"aw\"\nd{n}:\t.byte 1\n");
    let uses: String = (0..size).map(|n| format!("\tleaq d{n}(%rip), %rax\n")).collect();
    format!("\t.globl _start\n_start:\n{uses}\tret\n{}", (0..size).map(section).collect::<String>())
}
