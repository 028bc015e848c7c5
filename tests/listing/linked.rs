//! Linked programs: an edit shows where it was made, although all that follows it has moved.

use crate::support::{Scratch, have};
use crate::{edited, outcome, targets};

const PROGRAM: &str = r#"
#define APART __attribute__((noipa))
int puts(const char *);
volatile int ticks;
int state[4];
static const char *const words[] = {"zero", "one", "two", "three"};

APART static void grows(int x) {
    ticks = x;
    /* more */
}
/* Through a pointer, since a direct call would show which registers the edit has come to write. */
void (*volatile grow)(int) = grows;
APART static int twice(int x) { return x * 2 + state[x & 3]; }
APART static int thrice(int x) { return x * 3 + ticks; }
static int (*const steps[])(int) = {twice, thrice};

APART static int choose(int x) {
    switch (x) {
    case 0: return puts("none") + 1;
    case 1: return twice(x) + 2;
    case 2: return thrice(x) + 3;
    case 3: return puts(words[ticks & 3]) + 4;
    case 4: return state[2] + 5;
    case 5: return steps[ticks & 1](x) + 6;
    default: __builtin_trap();
    }
}
int main(int count, char **arguments) {
    grow(count);
    return choose(count) + 1;
}
"#;
const MORE: &str =
    "ticks = 11; ticks = 222; ticks = 3333; ticks = 44444; ticks = x + 5; ticks = x * 9;";

/// Slips that change nothing but an address, or what lies at one.
const SLIPS: [(&str, &str); 6] = [
    ("twice(x) + 2", "thrice(x) + 2"),
    ("{twice, thrice}", "{thrice, twice}"),
    ("\"one\", \"two\"", "\"two\", \"one\""),
    ("state[2]", "state[3]"),
    ("\"none\"", "\"nine\""),
    ("puts(\"none\")", "puts(\"one\")"),
];

fn link(scratch: &Scratch, command: &str, source: &str, output: &str) {
    scratch.write("p.c", source);
    scratch.run(&format!(
        "{command} -O2 -fno-toplevel-reorder -fasynchronous-unwind-tables p.c -o {output}"
    ));
}

/// The names of the parts that differ.
fn differing(scratch: &Scratch) -> Vec<String> {
    let (_, json, errors) = outcome(scratch.asmcanon().args(["diff", "--json", "a", "b"]));
    let document: serde_json::Value = serde_json::from_str(&json).expect(&errors);
    let parts = document["files"][0]["parts"].as_array().unwrap().iter();
    let parts = parts.filter(|part| part["verdict"] != "same" && part["verdict"] != "identical");
    parts.map(|part| part["name"].as_str().unwrap().to_owned()).collect()
}

fn ways_to_link() -> impl Iterator<Item = String> {
    targets().flat_map(|target| {
        let ways = ["-fpie -pie", "-fno-pie -no-pie", "-fpie -pie -s", "-fno-pie -no-pie -s"];
        // Without its mapping symbols, ARM code is compared by its bits.
        let ways =
            ways.into_iter().filter(move |way| !(target.starts_with("arm") && way.ends_with("-s")));
        ways.map(move |way| format!("{target}-gcc {way}"))
    })
}

#[test]
fn only_the_edited_function_differs() {
    let scratch = Scratch::new();
    let mut wrong = Vec::new();
    for command in ways_to_link() {
        link(&scratch, &command, PROGRAM, "a");
        link(&scratch, &command, &edited(PROGRAM, "/* more */", MORE), "b");
        let names = differing(&scratch);
        let expected = if command.ends_with("-s") { "sub_" } else { "grows" };
        if !matches!(&names[..], [only] if only.starts_with(expected)) {
            wrong.push((command, names));
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn a_slip_shows_beside_an_edit_that_moves_everything() {
    let scratch = Scratch::new();
    // Each way takes the next two slips.
    for (command, slips) in ways_to_link().zip(SLIPS.chunks(2).cycle()) {
        link(&scratch, &command, PROGRAM, "a");
        for (from, to) in slips {
            link(&scratch, &command, &edited(&edited(PROGRAM, "/* more */", MORE), from, to), "b");
            assert!(differing(&scratch).len() > 1, "{command}: {to}");
        }
    }
}

#[test]
fn a_number_that_follows_an_address_is_no_renaming() {
    if !have(&["x86_64-linux-gnu-gcc"]) {
        return;
    }
    let scratch = Scratch::new();
    for (output, address) in [("a", "0x500000"), ("b", "0x600000")] {
        let command = format!("x86_64-linux-gnu-gcc -fno-pie -no-pie -Wl,-Tdata={address}");
        link(&scratch, &command, &format!("int main(void) {{ return {address}; }}"), output);
    }
    assert_eq!(differing(&scratch), ["(layout)"]);
}

/// The listing is read in pieces, whose ends fall on each of these five lines in turn.
#[test]
fn a_tail_call_starts_a_function_only_where_control_has_ended() {
    const COUNT: usize = 1100;
    if !have(&["x86_64-linux-gnu-gcc"]) {
        return;
    }
    let each = |line: fn(usize) -> String| (0..COUNT).map(line).collect::<String>();
    let jumps = each(|n| format!("je start{n}\njs middle{n}\n"));
    let targets = each(|n| format!("start{n}: inc %eax\nmiddle{n}: dec %edx\nret\nnop\nnop\n"));
    let scratch = Scratch::new();
    scratch.write("p.s", format!(".globl _start\n_start: call f\n{jumps}ret\nf: ret\n{targets}"));
    scratch.run("x86_64-linux-gnu-gcc -nostdlib -static -s p.s -o a");
    let (_, text, errors) = outcome(scratch.asmcanon().arg("a"));
    let headings = text.lines().filter(|line| line.starts_with("sub_") && line.ends_with(':'));
    assert_eq!(headings.count(), COUNT + 2, "{errors}");
}

#[test]
fn a_program_without_any_symbol_has_its_addresses_named() {
    let scratch = Scratch::new();
    let program = format!("{PROGRAM} APART int puts(const char *s) {{ return ticks = *s; }}");
    for target in targets().filter(|target| !target.starts_with("arm")) {
        let command = format!("{target}-gcc -static -nostdlib -fno-builtin -Wl,-e,main -s");
        link(&scratch, &command, &program, "a");
        link(&scratch, &command, &edited(&program, "/* more */", MORE), "b");
        assert_eq!(differing(&scratch).len(), 1, "{target}");
        for (from, to) in SLIPS {
            link(&scratch, &command, &edited(&edited(&program, "/* more */", MORE), from, to), "b");
            assert!(differing(&scratch).len() > 1, "{target}: {to}");
        }
    }
}

/// llvm-objdump says what `movhps` shuffles, and only on the next line what it reads.
#[test]
fn a_constant_is_followed_through_a_second_remark_or_without_any() {
    if !have(&["x86_64-linux-gnu-gcc", "llvm-objdump-19"]) {
        return;
    }
    let scratch = Scratch::new();
    for (output, padding, value) in [("a", 0, 1), ("b", 0, 2), ("moved", 64, 1)] {
        scratch.write(
            "p.s",
            format!(
                ".globl f\n.type f, @function\nf: movhps k(%rip), %xmm0\nret\n.size f, .-f\n\
                 .section .rodata\n.zero {padding}\n.type k, @object\nk: .quad {value}\n.size k, 8\n"
            ),
        );
        scratch.run(&format!("x86_64-linux-gnu-gcc -shared -Wl,-z,noexecstack p.s -o {output}"));
    }
    scratch.write("terse", "#!/bin/sh\nllvm-objdump-19 \"$@\" | sed 's/ *# .*//'\n");
    scratch.run("chmod +x terse");
    let status = |objdump: &str, other: &str| {
        outcome(scratch.asmcanon().env("OBJDUMP", objdump).args(["diff", "-f", "f", "a", other])).0
    };
    assert_eq!(status("llvm-objdump-19", "b"), 1);
    assert_eq!(status("llvm-objdump-19", "moved"), 0);
    assert_eq!(status("./terse", "b"), 1);
}

#[test]
fn a_comment_in_the_source_continues_no_remark() {
    let listing = |offset: u32| {
        format!(
            "a:     file format elf64-littleriscv\n\nDisassembly of section .text:\n\n\
             0000000000010024 <f>:\n   10024:\tlw\ta0,{offset}(gp)\n\t# 0x20000\n   10028:\tret\n"
        )
    };
    let scratch = Scratch::new();
    assert_ne!(scratch.canonical(listing(8), &[]), scratch.canonical(listing(16), &[]));
}

#[test]
fn the_order_of_linking_changes_no_function() {
    let scratch = Scratch::new();
    for (name, factor) in [("one", "2.5"), ("two", "7.25")] {
        scratch.write(
            format!("{name}.c"),
            format!(
                "static volatile double total = {factor};\n\
                 __attribute__((noipa)) static double step(double x) {{ return total += x * {factor}; }}\n\
                 double {name}(double x) {{ return step(x) - 1; }}\n"
            ),
        );
    }
    for target in targets().filter(|target| target.starts_with("x86_64")) {
        scratch.run(&format!("{target}-gcc -O2 -fPIC -shared one.c two.c -o a"));
        scratch.run(&format!("{target}-gcc -O2 -fPIC -shared two.c one.c -o b"));
        assert_eq!(differing(&scratch), ["(order)"]);
    }
}

#[test]
fn source_lines_come_from_the_debug_information() {
    let scratch = Scratch::new();
    for (target, kind) in
        targets().flat_map(|target| ["-c", "-pie -fpie"].map(|kind| (target, kind)))
    {
        let command = format!("{target}-gcc -g {kind}");
        link(&scratch, &command, PROGRAM, "a");
        link(&scratch, &command, &edited(PROGRAM, "x * 3 + ticks", "x * 3 - ticks"), "b");
        let (code, diff, errors) = outcome(scratch.asmcanon().args(["diff", "--source", "a", "b"]));
        assert!(
            code == 1 && diff.contains("p.c:15: APART static int thrice"),
            "{command}: {diff}{errors}"
        );
    }
}
