//! Single functions far larger than usual, in the shapes that would expose quadratic work.

use fastrand::Rng;

use crate::measure::{Cost, Table, cost, duration};
use crate::support::{BINARY, Scratch};

/// Writes a function of a size, from a seed.
type Shape = fn(usize, &mut Rng) -> String;

pub fn one_function(scratch: &Scratch) -> Table {
    let mut table = Table::new(
        "Growth within one function",
        "The filter on one generated function, at two sizes. One run each.",
        &["Function", "Size", "Time", "Peak memory", "Warnings"],
    );
    let shapes: [(&str, Shape, usize); 8] = [
        ("PTX, instructions", ptx_instructions, 1_000_000),
        ("x86-64, instructions", x86_instructions, 1_000_000),
        ("PTX, blocks", ptx_blocks, 50_000),
        ("x86-64, blocks", x86_blocks, 50_000),
        ("PTX, values of one stem live at once", ptx_live_values, 10_000),
        ("x86-64, computed jumps", x86_computed_jumps, 50_000),
        ("x86-64, jumps through one pool", x86_pool_jumps, 50_000),
        ("x86-64, instructions on one line", x86_one_line, 100_000),
    ];
    for (title, shape, largest) in shapes {
        for size in [largest / 10, largest] {
            scratch.write("function.s", shape(size, &mut Rng::with_seed(1)));
            add_row(&mut table, title, size, cost(scratch, &[BINARY, "function.s"]));
        }
    }
    table
}

pub fn unrelated(scratch: &Scratch) -> Table {
    let mut table = Table::new(
        "Comparing unrelated functions",
        "`asmcanon diff` on two functions of one name, drawn at random from the same few \
         instructions, which is the worst case for alignment. One run each.",
        &["Dialect", "Instructions each", "Time", "Peak memory", "Warnings"],
    );
    for (title, shape) in [("PTX", ptx_instructions as Shape), ("x86-64", x86_instructions)] {
        for size in [10_000, 100_000] {
            for (seed, file) in [(1, "one.s"), (2, "other.s")] {
                scratch.write(file, shape(size, &mut Rng::with_seed(seed)));
            }
            add_row(&mut table, title, size, cost(scratch, &[BINARY, "diff", "one.s", "other.s"]));
        }
    }
    table
}

fn add_row(table: &mut Table, title: &str, size: usize, cost: Cost) {
    let warnings = if cost.warned { "yes" } else { "none" };
    table.row(&[&title, &size, &duration(cost.seconds), &cost.memory, &warnings]);
}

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

fn ptx_instructions(size: usize, rng: &mut Rng) -> String {
    ptx_kernel(size + 1, (1..=size).map(|n| ptx_instruction(n, rng)))
}

/// Mostly a block close by, in either direction, and sometimes any.
fn branch_target(from: usize, blocks: usize, rng: &mut Rng) -> usize {
    let reach = if rng.u8(..20) == 0 { blocks } else { 8 };
    rng.usize(from.saturating_sub(reach).max(1)..=blocks.min(from + reach))
}

/// Each block has a value of its own, and adds it to one that is live throughout.
fn ptx_blocks(size: usize, rng: &mut Rng) -> String {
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

fn ptx_live_values(size: usize, rng: &mut Rng) -> String {
    let mut order: Vec<_> = (1..=size).collect();
    rng.shuffle(&mut order);
    let definitions = (1..=size).map(|n| format!("\tmul.lo.s32 %r{n}, %r{}, %r0;\n", n - 1));
    let uses = order.iter().map(|n| format!("\tst.volatile.global.u32 [%rd1], %r{n};\n"));
    ptx_kernel(size + 1, definitions.chain(uses))
}

fn x86_function(body: impl Iterator<Item = String>) -> String {
    let body: String = body.collect();
    format!(
        "\t.text\n\t.globl function\n\t.type function, @function\nfunction:\n\
         {body}\tret\n\t.size function, .-function\n"
    )
}

fn x86_instruction(rng: &mut Rng) -> String {
    let registers = ["%rax", "%rcx", "%rdx", "%rsi", "%r8", "%r9", "%r10", "%r11"];
    let [a, b] = [(); 2].map(|()| rng.choice(registers).unwrap());
    match rng.choice(["addq", "subq", "imulq", "andq", "movq", ""]).unwrap() {
        "" => format!("\tmovq {}(%rdi), {b}\n", 8 * rng.u32(..256)),
        operation => format!("\t{operation} {a}, {b}\n"),
    }
}

fn x86_instructions(size: usize, rng: &mut Rng) -> String {
    x86_function((0..size).map(|_| x86_instruction(rng)))
}

fn x86_blocks(size: usize, rng: &mut Rng) -> String {
    x86_function((1..=size).map(|n| {
        let work = x86_instruction(rng) + &x86_instruction(rng);
        format!(".L{n}:\n{work}\tcmpq %rax, %rdx\n\tjl .L{}\n", branch_target(n, size, rng))
    }))
}

/// Each jump may lead to every other.
fn x86_computed_jumps(size: usize, _: &mut Rng) -> String {
    let cases = (0..size).map(|n| format!(".L{n}:\n\tmovq (%rdi), %rax\n\tjmp *%rax\n"));
    x86_function(cases.chain((0..size).map(|n| format!("\t.quad .L{n}\n"))))
}

fn x86_pool_jumps(size: usize, _: &mut Rng) -> String {
    let (jumps, pool) = ("\tjmp *.Lpool(%rip)\n".repeat(size), "\t.quad 1\n".repeat(size));
    x86_function([jumps, ".Lpool:\n".to_owned(), pool].into_iter())
}

fn x86_one_line(size: usize, rng: &mut Rng) -> String {
    x86_function((0..size).map(|_| x86_instruction(rng).replace('\n', ";")))
}
