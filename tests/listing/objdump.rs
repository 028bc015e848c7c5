//! The text of GNU objdump and llvm-objdump.

use crate::support::{Scratch, have};
use crate::{PROGRAM, build, changed_lines, edited, outcome, targets};

const LLVM: &str = "llvm-objdump-19";

fn dumpers(target: &str) -> Vec<String> {
    let llvm = have(&[LLVM]).then(|| LLVM.to_owned());
    [format!("{target}-objdump")].into_iter().chain(llvm).collect()
}

fn have_x86() -> bool {
    have(&["x86_64-linux-gnu-gcc", "x86_64-linux-gnu-objdump"])
}

/// The listing of x86-64 assembly.
fn assembled(scratch: &Scratch, source: &str, options: &str) -> String {
    build(scratch, "x86_64-linux-gnu-gcc -c", "f.s", source);
    scratch.run(&format!("x86_64-linux-gnu-objdump {options} built"))
}

#[test]
fn other_registers_and_addresses_give_no_diff() {
    let scratch = Scratch::new();
    for target in targets() {
        let (code, registers) = match &target[..3] {
            "x86" => ("1: mov (%rdi),A; mov A,(%rsi); test A,A; jne 1b; ret", ["%ecx", "%r9d"]),
            "i68" => ("push A; 1: mov (%eax),A; test A,A; jne 1b; pop A; ret", ["%esi", "%edi"]),
            "aar" => ("1: ldr A,[x0]; str A,[x1]; cbnz A,1b; ret", ["w9", "w12"]),
            "arm" => ("push {A}; 1: ldr A,[r0]; cmp A,#0; bne 1b; pop {A}; bx lr", ["r4", "r7"]),
            _ => ("1: lw A,0(a0); sw A,0(a1); bnez A,1b; ret", ["a5", "t4"]),
        };
        for dumper in dumpers(target) {
            let [a, b] = [(registers[0], "3"), (registers[1], "4")].map(|(register, gap)| {
                let end = if target.starts_with("arm") { "bx lr" } else { "ret" };
                let source =
                    format!("g: {end}; .p2align {gap}\nf: nop\n {}\n", code.replace('A', register));
                build(&scratch, &format!("{target}-gcc -c"), "f.s", &source);
                scratch.run(&format!("{dumper} -dr built"))
            });
            assert_ne!(a, b);
            assert_eq!(scratch.canonical(a, &[]), scratch.canonical(b, &[]), "{dumper} {target}");
        }
    }
}

#[test]
fn edits_show_where_they_are_made() {
    let scratch = Scratch::new();
    let above = "int sink(int); int above(int x) { return sink(x * x) * 9; }";
    let sources = [
        PROGRAM.to_owned(),
        format!("{above}{PROGRAM}"),
        edited(PROGRAM, "served++", "refused++"),
        edited(PROGRAM, "sink(order)", "drain(order)"),
        edited(PROGRAM, "/* more */", "total ^= count;"),
    ];
    for target in targets() {
        let listings = sources.each_ref().map(|source| {
            build(&scratch, &format!("{target}-gcc -O2 -fPIC -c"), "p.c", source);
            dumpers(target)
                .iter()
                .map(|d| scratch.run(&format!("{d} -dr built")))
                .collect::<Vec<_>>()
        });
        for (tool, plain) in listings[0].iter().enumerate() {
            let text = |edit: usize| scratch.canonical(&listings[edit][tool], &["--strict"]);
            let base = text(0);
            assert_eq!(changed_lines(&base, &text(1)).0, 0, "{target}: a function above");
            assert!(!base.contains("refused") && text(2).contains("refused"), "{target}");
            assert_eq!(changed_lines(&base, &text(3)), (1, 1), "{target}: a callee");
            let (ours, theirs) =
                (changed_lines(&base, &text(4)), changed_lines(plain, &listings[4][tool]));
            assert!(ours.1 > 0 && ours.1 * 2 < theirs.1, "{target}: {ours:?}, {theirs:?}");
        }
    }
}

#[test]
fn the_layout_of_a_listing_does_not_matter() {
    if !have_x86() || !have(&["x86_64-linux-gnu-g++", LLVM]) {
        return;
    }
    let scratch = Scratch::new();
    build(&scratch, "x86_64-linux-gnu-gcc -O2 -g -c", "p.c", PROGRAM);
    for dumper in ["x86_64-linux-gnu-objdump", LLVM] {
        for syntax in ["att", "intel"] {
            let text = |options: &str| {
                let listing = scratch.run(&format!("{dumper} -dr -M {syntax} {options} built"));
                scratch.canonical(listing, &["--strict"])
            };
            let plain = text("");
            assert!(plain.contains("served") && plain.contains("%e_"), "{plain}");
            for options in ["-S", "-l", "-w", "--no-show-raw-insn", "-C"] {
                assert_eq!(text(options), plain, "{dumper} {syntax} {options}");
            }
            if dumper != LLVM {
                assert_eq!(text("--visualize-jumps"), plain, "{syntax}");
            }
        }
    }
}

#[test]
fn spaces_for_tabs_and_at_the_ends_of_lines_do_not_matter() {
    let scratch = Scratch::new();
    for target in targets() {
        build(&scratch, &format!("{target}-gcc -O2 -c"), "p.c", PROGRAM);
        for dumper in dumpers(target) {
            let listing = scratch.run(&format!("{dumper} -dr built"));
            scratch.write("listing", &listing);
            let clean = scratch.canonical(&listing, &["--strict"]);
            for saved in [
                scratch.run("expand listing"),
                listing.replace('\t', "    "),
                listing.replace('\n', "  \n"),
            ] {
                assert_eq!(scratch.canonical(saved, &["--strict"]), clean, "{dumper}");
            }
        }
    }
}

#[test]
fn demangled_names_keep_their_cold_parts() {
    if !have_x86() || !have(&["x86_64-linux-gnu-g++"]) {
        return;
    }
    let scratch = Scratch::new();
    let source = "template <class A, class B> A get(A, B); [[gnu::cold]] void fail(int);
        int f(int a, long b) { if (a < 0) fail(a); return get(a, b) + 1; }";
    build(&scratch, "x86_64-linux-gnu-g++ -O2 -c", "p.cpp", source);
    let listing = scratch.run("x86_64-linux-gnu-objdump -drC built");
    let text = scratch.canonical(listing, &["--strict"]);
    assert!(text.contains("call    \"int get<int, long>(int, long)\""), "{text}");
    assert!(text.contains("js      \"f(int, long).cold\""), "{text}");
}

#[test]
fn a_listing_without_relocations_is_warned_of() {
    let scratch = Scratch::new();
    for target in targets() {
        build(&scratch, &format!("{target}-gcc -O2 -c"), "p.c", PROGRAM);
        for (options, warns) in [("-d", true), ("-dr", false)] {
            for dumper in dumpers(target) {
                let listing = scratch.run(&format!("{dumper} {options} built"));
                let (status, _, messages) = outcome(scratch.asmcanon().write_stdin(listing));
                assert_eq!(status, 0);
                assert_eq!(messages.contains("without relocations"), warns, "{dumper} {target}");
            }
        }
    }
}

#[test]
fn changes_that_a_listing_barely_shows_stay_visible() {
    if !have_x86() {
        return;
    }
    let scratch = Scratch::new();
    let cold = ".section .text.unlikely; f.cold: mov %r11d,(%rdi); ret";
    let cases = [
        // The jump seems to go to the next instruction.
        ("-d", "f: mov (%rdi),%ecx; test %ecx,%ecx; jne g; ret", "ecx", "r11d"),
        ("-d", "f: mov (%rdi),%esi; test %esi,%esi; call g; ret", "esi", "edx"),
        (
            "-dr",
            &format!("f: mov (%rdi),%r11d; test %r11d,%r11d; js f.cold; ret; {cold}"),
            "(%rdi),%r11d; test %r11d,%r11d",
            "(%rdi),%r10d; test %r10d,%r10d",
        ),
        // Only the missing table leads to the last case from above.
        (
            "-dr",
            "f: mov $1,%r10d; jmp *%rax; mov $2,%r11d; mov %r11d,(%rdi); ret",
            "$1,%r10d",
            "$1,%r11d",
        ),
        // The code after the return is a landing pad.
        ("-dr", "f: mov %edi,%ebx; call g; ud2; mov %ebx,%edi; jmp h", "%edi,%ebx", "%edi,%r12d"),
        ("-dr", "f: movl $0,a(,%rdi,4); ret", "$0,a(", "$a,0("),
        ("-dr", "f: movl $5,a+4(%rip); ret", "a+4", "a+8"),
        ("-dr", "f: mov a@GOTPCREL(%rip),%rax; ret", "@GOTPCREL", ""),
        ("-dr", "f: movabs $a@GOTOFF,%rax; ret", "$a", "$b"),
        ("-dr", "f: .byte 0x06; ret", "0x06", "0x07"),
        ("-dr", "f: jmp 1f+1; 1: mov $0xc3c3,%eax; ret", "1f+1", "1f+2"),
        ("-drs", "f: ret; .data; .long 1", ".long 1", ".long 2"),
    ];
    for (options, source, from, to) in cases {
        let [a, b] = [source, &edited(source, from, to)].map(|source| {
            scratch.canonical(assembled(&scratch, &format!("{source}\n"), options), &[])
        });
        assert!(a.starts_with("# asmcanon: x86"), "{a}");
        assert_ne!(a, b, "{source}");
    }
}

#[test]
fn lines_keep_their_numbers_and_an_excerpt_is_read() {
    if !have_x86() {
        return;
    }
    let scratch = Scratch::new();
    let listing = assembled(&scratch, "f: call g; mov (%rax),%ecx; mov %ecx,(%rax); ret\n", "-dr");
    let text = scratch.canonical(&listing, &["--keep-lines"]);
    let line_of = |text: &str| text.lines().position(|line| line.contains("ret"));
    assert_eq!(line_of(&text), line_of(&listing));

    let excerpt = &listing[listing.find("0000000000000000 <f>").unwrap()..];
    let text = scratch.canonical(excerpt, &[]);
    assert!(text.contains("call    g") && !text.contains("%ecx"), "{text}");
    assert_eq!(scratch.canonical(&text, &[]), text);
}

#[test]
fn a_form_that_is_not_described_passes_through() {
    if !have_x86() {
        return;
    }
    let scratch = Scratch::new();
    for options in ["-d --no-addresses", "-d --prefix-addresses"] {
        let listing = assembled(&scratch, "f: mov $77,%eax; ret\n", options);
        assert!(scratch.canonical(listing, &[]).contains("$0x4d"), "{options}");
    }
    let assembly = "f:\n movl (%rdi), %ecx\n ret\n .string \"a: file format elf\"\n";
    assert!(scratch.canonical(assembly, &[]).starts_with("# asmcanon: x86\n"));
}
