//! `--function` on a binary file shows a change in data that no instruction names.

use crate::outcome;
use crate::support::{Scratch, have};

// In each program, only the datum `V` changes.
const TABLE: &str = "static const int t[] = {1, 2, 3, V, 5}; int f(int i) { return t[i]; }";
const POINTER: &str =
    "static int t[4000] = {[3500] = V}; int *p = t; int f(int i) { return p[i]; }";
const THREAD: &str = "__thread int t = V; int _tls_index; int f(void) { return t; }";
const RECORD: &str = r#"
static struct { char name[16]; int value; } t = {"config", V};
void set(int value) { t.value = value; }
void *f(void) { return &t; }
"#;
const CONSTANT_RECORD: &str = r#"
static const struct { char name[16]; int value; } t = {"config", V};
const int *value(void) { return &t.value; }
const void *f(void) { return &t; }
"#;
const STRINGS: &str = r#"
#define TEXT(x) #x
#define SPELLED(x) TEXT(x)
const char *f(int i) {
    switch (i) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    case 3: return "number " SPELLED(V);
    }
    return 0;
}
int main(void) { return 0; }
"#;
const SWITCH: &str = "int f(int i) {
    switch (i) { case 0: return 3; case 1: return 77; case 2: return V; case 3: return 123456; }
    return 0;
}";
const OFFSET_INDEX: &str =
    "static const int t[] = {1, 2, 3, V}; int f(long i) { return t[i - 3]; } void _start(void) {}";
const NARROWING: &str = "#include <immintrin.h>
static __m256d t = {1, 2, 3, V};
void set(double x) { ((double *)&t)[3] = x; }
__m128 f(void) { return _mm256_cvtpd_ps(t); }";
const COPIED_PAGE: &str = r#"
#define TEXT(x) #x
#define SPELLED(x) TEXT(x)
__asm__(".globl f; .type f, %function; f: adrp x1, t; ldr x0, [x1, :lo12:t]; mov x2, x1\n"
        "ldr x3, [x2, :lo12:t + 8]; add x0, x0, x3; ret\n"
        ".globl g; .type g, %function; g: adrp x0, t; ldr x0, [x0, :lo12:t + 8]; ret\n"
        ".section .rodata; .balign 16; t: .quad 7, " SPELLED(V));
"#;

const CLANG: &str = "clang-19 -fuse-ld=lld -nostdlib";

/// Builds each program twice with `compiler`, and expects `function` to differ.
fn check(compiler: &str, function: &str, programs: &[&str]) {
    if !have(&[compiler.split(' ').next().unwrap(), "ld.lld-19", "llvm-objdump-19"]) {
        return;
    }
    let scratch = Scratch::new();
    for program in programs {
        scratch.write("p.c", program);
        for (value, output) in [(4, "a"), (5, "b")] {
            // Some linkers write the name of the output into it.
            scratch.run(&format!("{compiler} -O2 -DV={value} p.c -o built"));
            std::fs::rename(scratch.path("built"), scratch.path(output)).unwrap();
        }
        let arguments = ["diff", "--function", function, "a", "b"];
        let (status, _, errors) =
            outcome(scratch.asmcanon().env("OBJDUMP", "llvm-objdump-19").args(arguments));
        assert_eq!(status, 1, "{compiler}: {program}{errors}");
    }
}

#[test]
fn mach_o_has_neither_sizes_nor_relocations() {
    for cpu in ["x86_64", "arm64"] {
        let compiler =
            format!("{CLANG} --target={cpu}-apple-macos12 -shared -Wl,-undefined,dynamic_lookup");
        check(&compiler, "_f", &[POINTER, STRINGS, THREAD, RECORD, CONSTANT_RECORD]);
    }
}

#[test]
fn a_dll_has_fixed_addresses() {
    for cpu in ["i686", "x86_64", "aarch64"] {
        let flags = "-shared -Wl,/noentry,/export:f,/Brepro";
        let compiler = format!("{CLANG} --target={cpu}-windows-msvc {flags}");
        check(&compiler, "f", &[TABLE, POINTER, STRINGS]);
        // 32-bit code needs a symbol from the C library for a thread's variables.
        if cpu != "i686" {
            check(&compiler, "f", &[THREAD]);
        }
    }
}

#[test]
fn a_table_of_distances_is_followed() {
    check("clang-19 -fPIE -pie", "f", &[STRINGS]);
}

#[test]
fn in_objects_for_windows() {
    check("clang-19 --target=x86_64-w64-mingw32 -c", "f", &[STRINGS]);
    let mangled = r#"int z[] = {V}; int *t[] = {z, 0}; extern "C" int f(int i) { return *t[i]; }"#;
    check("clang-19 --target=x86_64-windows-msvc -c -xc++", "f", &[mangled]);
}

#[test]
fn variables_with_one_value_are_told_apart() {
    let program = "#define GET(x) static volatile long x = 7; long get_##x(void) { return x; }
        #define PASTE(x, y) x##y
        #define NAMED(number) PASTE(v, number)
        GET(v3) GET(v4) GET(v5) GET(v6)
        void f(long value) { NAMED(V) = value; }";
    check("x86_64-linux-gnu-gcc -fPIC -shared -s", "f", &[program]);
}

#[test]
fn a_section_may_end_where_addresses_do() {
    if !have(&["x86_64-linux-gnu-gcc"]) {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("p.s", ".globl _start\n_start: ret\n.section .rodata\n.byte 1, 2\n");
    scratch.run("x86_64-linux-gnu-gcc -nostdlib -static p.s -o a");
    let mut bytes = std::fs::read(scratch.path("a")).unwrap();
    // In the section's header, the address follows the flags.
    let header = [2u64, 0x40_2000].map(u64::to_le_bytes).concat();
    let at = bytes.windows(16).rposition(|it| it == header).unwrap() + 8;
    bytes[at..at + 8].copy_from_slice(&(u64::MAX - 2).to_le_bytes());
    scratch.write("a", bytes);
    assert!(outcome(scratch.asmcanon().arg("a")).1.contains(".byte 2"));
}

#[test]
fn an_address_that_code_works_out_may_lead_anywhere() {
    check("x86_64-linux-gnu-gcc -fPIC -shared -mcmodel=large", "f", &[TABLE]);
    check(
        &format!("{CLANG} --target=x86_64-linux-gnu -fPIC -shared -mcmodel=large"),
        "f",
        &[TABLE],
    );
    check(&format!("{CLANG} --target=arm-linux-gnueabihf -fPIC -shared"), "f", &[SWITCH]);
}

#[test]
fn an_address_may_lie_before_its_section() {
    check(&format!("{CLANG} --target=x86_64-linux-gnu -fno-pie -static"), "f", &[OFFSET_INDEX]);
}

#[test]
fn an_object_without_a_symbol_goes_on_past_another_address() {
    let compiler = "x86_64-linux-gnu-gcc -mavx -fPIC -shared -s";
    check(compiler, "f", &[RECORD, CONSTANT_RECORD, NARROWING]);
    check("aarch64-linux-gnu-gcc -shared -s", "f", &[COPIED_PAGE]);
}
