//! The promise for binary files: every byte is compared, follows from what is, or is on the list in
//! docs/promise.md.

use crate::objects::SWITCH;
use crate::support::{Scratch, have};
use crate::{PROGRAM, edited, outcome, targets};

/// Builds `old` and `new`. Each `[a|b]` in the command or the source stands for `a` in the first and
/// for `b` in the second.
pub fn build_pair(scratch: &Scratch, command: &str, name: &str, source: &str) {
    let choice = regex::Regex::new(r"\[([^\[\]|]*)\|([^\[\]|]*)\]").unwrap();
    assert!(choice.is_match(command) || choice.is_match(source));
    for (file, side) in [("old", "$1"), ("new", "$2")] {
        scratch.write(name, format!("{}\n", choice.replace_all(source, side)));
        scratch.run(&format!("{} {name} -o built", choice.replace_all(command, side)));
        std::fs::rename(scratch.path("built"), scratch.path(file)).unwrap();
    }
}

/// The exit status and the output of `asmcanon diff old new`.
pub fn diff(scratch: &Scratch, options: &[&str]) -> (i32, String) {
    let (status, shown, messages) =
        outcome(scratch.asmcanon().arg("diff").args(options).args(["old", "new"]));
    (status, shown + &messages)
}

/// Each case is a command, a source and a part of the diff.
#[track_caller]
fn assert_all_show(name: &str, cases: &[(&str, &str, &str)]) {
    if !have(&["x86_64-linux-gnu-gcc", "x86_64-linux-gnu-g++", "objdump"]) {
        return;
    }
    let scratch = Scratch::new();
    for (flags, source, part) in cases {
        let driver = if name.ends_with(".cpp") { "g++" } else { "gcc" };
        build_pair(&scratch, &format!("x86_64-linux-gnu-{driver} {flags}"), name, source);
        let (status, shown) = diff(&scratch, &[]);
        assert!(status == 1 && shown.contains(part), "{flags} {source}: {status}, {shown}");
    }
}

#[test]
fn data_behind_any_kind_of_address() {
    let sources = [
        // The linker stores the second string as the tail of the first.
        r#"int puts(const char *);
           int main(int n, char **v) { return puts(n > 1 ? "test [failed|passed]" : "ed"); }"#,
        "static const int a[] = {1, 2, 3, [4|5]};
         int main(int n, char **v) { return a[(long)n - 1]; }",
        r#"const char *names[] = {"one", "[two|owt]"};
           int main(int n, char **v) { return *names[n]; }"#,
    ];
    let scratch = Scratch::new();
    for target in targets() {
        for flags in ["", "-s", "-fno-pie -no-pie", "-fno-pie -no-pie -s", "-c"] {
            for source in sources {
                build_pair(&scratch, &format!("{target}-gcc -O2 {flags}"), "p.c", source);
                assert_eq!(diff(&scratch, &[]).0, 1, "{target} {flags}: {source}");
            }
        }
    }
}

#[test]
fn what_the_loader_reads() {
    const VERSIONS: &str = r#"char *old(const char *, char *), *realpath(const char *, char *);
        __asm__(".symver old, realpath@GLIBC_2.2.5");
        int both(void) { return old(".", 0) == realpath(".", 0); }
        int main(void) { return ![old|realpath](".", 0); }"#;
    let main = "int f(void) { return 1; } int main(void) { return 0; }";
    assert_all_show(
        "p.c",
        &[
            ("-O2 -fPIC -shared", "extern int a, b; int f(void) { return [a - b|b - a]; }", "@@ f"),
            ("-O2 -Wl,-e,[main|f]", main, ".entry"),
            ("-O2 -z [noexecstack|execstack]", main, ".segment"),
            ("-O2 -Wl,-rpath,/[a|b]", main, ".dynamic"),
            ("-O2 -Wl,--no-as-needed -l[m|resolv]", main, "libresolv"),
            ("-O2 -fPIC -shared -Wl,-soname,[a|b].so", main, "b.so"),
            ("-O2 -fPIC -shared -fvisibility=[default|hidden]", main, "-\t.globl f"),
            ("-O2 -c", "[|__attribute__((weak))] int f(void) { return 1; }", ".weak"),
            (
                "-O2 -fPIC -shared",
                "[|__attribute__((weak))] int g(void); int f(void) { return g(); }",
                ".import",
            ),
            (
                "-O2 -fPIC -shared",
                r#"void *memcpy(void *, const void *, unsigned long);
                   __asm__(".symver memcpy, memcpy@GLIBC_[2.2.5|2.14]");
                   void *f(void *a, void *b, long n) { return memcpy(a, b, n); }"#,
                "GLIBC_2.14",
            ),
            ("-O2", VERSIONS, "@@ main"),
            ("-O2 -fPIC -fno-plt -shared -s", VERSIONS, "@@ main"),
            (
                "-O2",
                r#"__attribute__((section(".debug_locks"))) int a = [1|2]; int main(void) { return a; }"#,
                "@@ a",
            ),
        ],
    );
}

#[test]
fn exception_tables() {
    let catcher = "int g(); int f() { try { return g(); } catch ([int|long]) { return 1; } }";
    let barrier = "int g(); int f() [|noexcept] { return g() + 1; }";
    assert_all_show(
        "p.cpp",
        &[
            ("-O2 -c", catcher, "_ZTIl"),
            ("-O2 -fPIC -shared", catcher, "_ZTIl"),
            ("-O2 -c", barrier, ".cfi_personality"),
            ("-O2 -fPIC -shared", barrier, ".cfi_personality"),
        ],
    );
}

#[test]
fn what_an_assembler_can_say_beside_instructions() {
    assert_all_show(
        "p.s",
        &[
            ("-c", "f: ret\n .section own, \"[a|aw]\"\n .long 1", ".section"),
            ("-c", "f: ret\n .data\n .p2align [3|6]\nv: .long 1", "align"),
            ("-c", "f: ret\n .section .note.own, \"a\", @note\n .long 0, 0, [1|2]", ".note.own"),
            ("-c", ".globl f\n.type f, @[function|gnu_indirect_function]\nf: ret", "indirect"),
            ("-c", "f: movl 1f(%rip), %eax\n ret\n1: .byte 0x66, 0x[90|66], 0x90, 0x90", "@@ f"),
            ("-c", "f: movl %edi, %eax\n [|nop]\n incl %eax\n ret", "+\tnop"),
            ("-c", "f: [|leal 0(%esi), %esi]\n movq %rsi, %rax\n ret", "+\tlea"),
            (
                "-c",
                ".section f, \"ax\"\n ret\n.section g, \"ax\"\n ret\n.section t, \"ao\", @progbits, [f|g]\n .long 1",
                ".section t",
            ),
            ("-c", "f: .byte 0x[01|03], 0xc0\n ret", "encoded as"),
        ],
    );
}

#[test]
fn words_that_the_disassembler_cannot_decode() {
    let scratch = Scratch::new();
    for (target, word) in [
        ("aarch64-linux-gnu", ".inst 0x0200000[1|2]"),
        ("arm-linux-gnueabihf", ".arm; .inst 0xf7f0a00[1|2]"),
        ("riscv64-linux-gnu", ".insn 0x0000[1|2]00b"),
    ] {
        if targets().any(|found| found == target) {
            build_pair(&scratch, &format!("{target}-gcc -c"), "p.s", &format!("f: {word}"));
            assert_ne!(scratch.run("asmcanon old"), scratch.run("asmcanon new"), "{target}");
        }
    }
}

#[test]
fn the_upper_half_that_a_lower_half_belongs_to() {
    if !have(&["riscv64-linux-gnu-gcc", "riscv64-linux-gnu-objdump"]) {
        return;
    }
    let scratch = Scratch::new();
    let source = "f:\n1: auipc a0, %pcrel_hi(x)\n2: auipc a1, %pcrel_hi(x)
        lw a0, %pcrel_lo([1|2]b)(a0)\n ret";
    build_pair(&scratch, "riscv64-linux-gnu-gcc -c", "p.s", source);
    assert_eq!(diff(&scratch, &[]).0, 1);
}

#[test]
fn debug_information_build_ids_and_folders_do_not_count() {
    let scratch = Scratch::new();
    for target in targets() {
        for flags in [
            "-c [|-g3]",
            "-c -g -ffile-prefix-map=/=/[here|some/other/place]/",
            "-fPIC -shared [|-g]",
            "-fPIC -shared -Wl,--build-id=0x[11111111|22222222]",
        ] {
            build_pair(
                &scratch,
                &format!("{target}-gcc -O2 {flags}"),
                "p.c",
                &format!("{PROGRAM}{SWITCH}"),
            );
            assert_ne!(scratch.read("old"), scratch.read("new"));
            let (status, shown) = diff(&scratch, &[]);
            assert_eq!(status, 0, "{target} {flags}: {shown}");
        }
    }
}

#[test]
fn identical_means_byte_for_byte() {
    if !have(&["x86_64-linux-gnu-gcc", "objdump"]) {
        return;
    }
    let scratch = Scratch::new();
    // Two encodings of `jmp *(%rax)`.
    build_pair(&scratch, "x86_64-linux-gnu-gcc -c", "p.s", "f: .byte 0xff, [0x20|0x24, 0x20]");
    assert!(!diff(&scratch, &["--stat"]).1.contains("identical"));
    std::fs::copy(scratch.path("old"), scratch.path("new")).unwrap();
    assert!(diff(&scratch, &["--stat"]).1.contains("identical"));
}

#[test]
fn a_weak_symbol_is_not_its_local_alias() {
    let scratch = Scratch::new();
    for target in targets() {
        for source in [
            r#"__attribute__((noinline, weak)) int g(void) { return 1; }
               static int own(void) __attribute__((alias("g"))); int f(void) { return [g|own]() + 1; }"#,
            r#"__attribute__((weak)) int g = 1;
               static int own __attribute__((alias("g"))); int f(void) { return [g|own]; }"#,
        ] {
            build_pair(&scratch, &format!("{target}-gcc -O2 -c"), "p.c", source);
            assert_ne!(
                scratch.run("asmcanon old"),
                scratch.run("asmcanon new"),
                "{target}: {source}"
            );
        }
    }
}

#[test]
fn what_objects_for_macos_and_windows_tell_the_linker() {
    if !have(&["clang-19", "llvm-objdump-19"]) {
        return;
    }
    let scratch = Scratch::new();
    for (target, pragma) in [
        ("arm64-apple-macos", r#"comment(lib, "[z|sqlite3]")"#),
        ("x86_64-windows-gnu", "weak g = [a|b]"),
    ] {
        let source =
            format!("int a(void) {{ return 1; }} int b(void) {{ return 2; }}\n#pragma {pragma}");
        build_pair(
            &scratch,
            &format!("clang-19 --target={target} -fms-extensions -O2 -c"),
            "p.c",
            &source,
        );
        let [old, new] = ["old", "new"]
            .map(|name| outcome(scratch.asmcanon().env("OBJDUMP", "llvm-objdump-19").arg(name)));
        assert!(old.0 == 0 && old.1 != new.1, "{target}: {old:?}");
    }
}

#[test]
fn the_members_and_the_index_of_an_archive() {
    if !have(&["gcc", "ar", "objdump"]) {
        return;
    }
    let scratch = Scratch::new();
    let [f, g, h] = ["f", "g", "h"].map(|name| format!("int {name}(void) {{ return 1; }}"));
    build_pair(&scratch, "gcc -O2 -c", "p.c", &format!("{f} [{g}|]"));
    scratch.run("cp old new ../tmp");
    build_pair(&scratch, "gcc -O2 -c", "p.c", &format!("[|{g}] {h}"));
    for line in
        ["ar rc old.a ../tmp/old old", "ar rc new.a ../tmp/new new", "ar rcS bare.a ../tmp/old old"]
    {
        scratch.run(line);
    }
    for other in ["new.a", "bare.a"] {
        assert_eq!(outcome(scratch.asmcanon().args(["diff", "old.a", other])).0, 1, "{other}");
    }
}

#[test]
fn files_with_only_debug_information_are_compared_as_they_are() {
    if !have(&["gcc", "objcopy"]) {
        return;
    }
    let scratch = Scratch::new();
    build_pair(&scratch, "gcc -O2 -g", "p.c", "int main(void) { return [1|2]; }");
    for name in ["old", "new"] {
        scratch.run(&format!("objcopy --only-keep-debug {name}"));
    }
    assert_eq!(diff(&scratch, &[]).0, 1);
}

#[test]
fn a_thin_archive_is_refused() {
    if !have(&["gcc", "ar"]) {
        return;
    }
    let scratch = Scratch::new();
    for (name, source) in [("old", PROGRAM), ("new", &edited(PROGRAM, "+ 2", "+ 3"))] {
        scratch.write("p.c", source);
        scratch.run("gcc -O2 -c p.c");
        scratch.run(&format!("ar rcT {name} p.o"));
    }
    let (status, shown) = diff(&scratch, &[]);
    assert!(status == 2 && shown.contains("thin archive"), "{status}: {shown}");
}

#[test]
fn a_symbol_may_be_named_like_a_directive_of_another_assembler() {
    if !have(&["gcc", "objdump"]) {
        return;
    }
    let scratch = Scratch::new();
    let source = "int global = 1; int section(void) { return global + [1|2]; }";
    build_pair(&scratch, "gcc -O2 -c", "p.c", source);
    assert!(scratch.run("asmcanon --strict old").contains("\nsection:\n"));
}
