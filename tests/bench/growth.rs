//! Inputs far larger than usual: against a tenth of their size, and against other tools.

use fastrand::Rng;

use crate::measure::{Table, cost, duration, processor_seconds, ratio};
use crate::shapes::*;
use crate::support::{BINARY, Scratch, have};

/// What grows, its shape, its full size, and asmcanon's arguments. `a` and `b` are two seeds.
const CASES: &[(&str, Shape, usize, &str)] = &[
    ("PTX instructions", ptx_instructions, 1_000_000, "a.s"),
    ("x86 instructions", x86_instructions, 1_000_000, "a.s"),
    ("x86 instructions on one line", x86_one_line, 100_000, "a.s"),
    ("PTX blocks", ptx_blocks, 50_000, "a.s"),
    ("x86 blocks", x86_blocks, 50_000, "a.s"),
    ("x86 blocks", x86_blocks, 50_000, "--sort-blocks a.s"),
    ("live values of one stem", ptx_live_values, 10_000, "a.s"),
    ("computed jumps", x86_computed_jumps, 50_000, "a.s"),
    ("jumps through one pool", x86_pool_jumps, 50_000, "a.s"),
    ("conditionals in one function", x86_conditionals, 20_000, "a.s"),
    ("Go blocks", go_blocks, 50_000, "a.s"),
    ("calls of a SASS subroutine", sass_subroutine_calls, 20_000, "--dialect sass a.s"),
    ("SASS respellings", sass_respellings, 20_000, "diff --dialect sass a.s b.s"),
    ("AMDGPU branches under a mask", amdgpu_masked_branches, 20_000, "--dialect amdgpu a.s"),
    ("stack slots", x86_stack_slots, 30_000, "diff --ignore-spills a.s b.s"),
    ("nested PTX loops", ptx_nested_loops, 20_000, "stat a.s"),
    ("strings of one function", x86_strings, 30_000, "a.o"),
    ("jump tables of one function", x86_jump_tables, 10_000, "a.o"),
    ("sections of a program", x86_sections, 10_000, "a.out"),
    ("unrelated PTX instructions", ptx_instructions, 100_000, "diff a.s b.s"),
    ("unrelated x86 instructions", x86_instructions, 100_000, "diff a.s b.s"),
    ("entries of a regenerated table", x86_table, 130_000, "diff a.s b.s"),
    ("shuffled blocks", x86_shuffled_blocks, 20_000, "diff a.s b.s"),
    ("shuffled instructions", ptx_shuffled_instructions, 20_000, "diff a.s b.s"),
    ("renamed functions", x86_renamed_functions, 20_000, "diff a.s b.s"),
    ("changed functions", x86_changed_functions, 20_000, "diff --format summary a.s b.s"),
    ("changed functions", x86_changed_functions, 20_000, "diff --format html a.s b.s"),
];

const ASSEMBLER: &str = "x86_64-linux-gnu-as";

fn write_sides(scratch: &Scratch, shape: Shape, size: usize) {
    for (seed, file) in [(1, "a.s"), (2, "b.s")] {
        scratch.write(file, shape(size, &mut Rng::with_seed(seed)));
    }
}

pub fn tenfold(scratch: &Scratch) -> Table {
    let mut table = Table::new(
        "Growth",
        "Generated inputs of one shape, at a size and at a tenth of it. Processor time, the least \
         of 3 runs, and the peak of memory at the full size.",
        &["What grows", "Command", "Size", "A tenth", "All", "Growth", "Memory", "Warnings"],
    );
    for &(title, shape, size, arguments) in CASES {
        let is_binary = matches!(arguments, "a.o" | "a.out");
        if is_binary && !have(&[ASSEMBLER]) {
            continue;
        }
        let line: Vec<&str> = [BINARY].into_iter().chain(arguments.split(' ')).collect();
        let [tenth, all] = [size / 10, size].map(|size| {
            write_sides(scratch, shape, size);
            if is_binary {
                scratch.run(&format!("{ASSEMBLER} a.s -o a.o"));
            }
            if arguments == "a.out" {
                scratch.run("x86_64-linux-gnu-ld a.o");
            }
            processor_seconds(scratch, 3, [&line])[0]
        });
        let (cost, command) = (cost(scratch, &line), format!("`{arguments}`"));
        let warnings = if cost.warned { "yes" } else { "none" };
        let (times, growth) = ([tenth, all].map(duration), ratio(all, tenth));
        table.row(&[
            &title,
            &command,
            &size,
            &times[0],
            &times[1],
            &growth,
            &cost.memory,
            &warnings,
        ]);
    }
    table
}

pub fn beside_others(scratch: &Scratch) -> Table {
    let mut table = Table::new(
        "Beside other tools",
        "Processor time with that of child processes, the least of 7 runs. The program is the \
         system's `git`.",
        &["Job", "Other tool", "Its time", "asmcanon", "Time against it"],
    );
    let mut row = |job: &str, other: &[&str], own: &[&str]| {
        let [theirs, own] = processor_seconds(scratch, 7, [other, own]);
        let tool = format!("`{}`", other[..2].join(" "));
        table.row(&[&job, &tool, &duration(theirs), &duration(own), &ratio(own, theirs)]);
    };
    write_sides(scratch, x86_table, 130_000);
    let (git, own) = (["git", "diff", "--no-index", "a.s", "b.s"], [BINARY, "diff", "a.s", "b.s"]);
    row("Comparing a regenerated table of 130,000 entries", &git, &own);
    if have(&["objdump"]) && std::fs::copy("/usr/bin/git", scratch.path("copy")).is_ok() {
        let objdump = ["objdump", "-d", "copy"];
        row("Filtering a stripped program", &objdump, &[BINARY, "copy"]);
        row("Comparing it with a copy", &objdump, &[BINARY, "diff", "/usr/bin/git", "copy"]);
    }
    table
}
