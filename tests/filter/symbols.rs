//! Hashes, versions and counters in symbols, and the names that are made from those symbols.

use crate::support::{Scratch, have};
use crate::{are_same, canonical};

/// A kernel of CUB in `namespace`, which has a variable in shared memory and calls `callee`.
fn cub_kernel(namespace: &str, callee: &str) -> String {
    let kernel = format!("N3cub{}{namespace}6ReduceEv", namespace.len());
    format!(
        ".target sm_90\n.visible .entry _Z{kernel}() {{\n .reg .b32 %r<2>;\n\
         .shared .b8 _ZZ{kernel}E7storage[4];\n ld.shared.u32 %r1, [_ZZ{kernel}E7storage];\n\
         st.u32 [out], %r1;\n call {callee};\n}}\n"
    )
}

#[test]
fn the_version_of_cccl() {
    for [old, new] in
        [["_V_300500_SM_900", "_V_300700_SM_900_1000"], ["CUB_200700_800_NS", "CUB_200802_SM_900"]]
    {
        assert!(are_same(&cub_kernel(old, "g"), &cub_kernel(new, "g"), &[]), "{old}");
    }
    // Outside the file, the version says which function is meant.
    let calling = |version: u32| {
        cub_kernel("_V_300500_SM_900", &format!("_ZN3cub16_V_{version}_SM_9004stepEv"))
    };
    assert!(!are_same(&calling(300500), &calling(300700), &[]));
}

#[test]
fn no_hash_gets_into_the_name_of_a_value() {
    let kernel = |hash: &str| {
        let variable = format!("_ZZN31_GLOBAL__N__{hash}_4_x_cu_mark4flipEPfE4tile");
        format!(
            ".target sm_90\n.entry k() {{\n .reg .b32 %r<2>;\n .shared .b8 {variable}[4];\n\
             mov.u32 %r1, {variable};\n st.shared.u32 [%r1], 1;\n}}\n"
        )
    };
    assert!(are_same(&kernel("01d057c8"), &kernel("87442566"), &[]));
    assert!(canonical(&kernel("01d057c8"), &[]).contains("[%r_tile]"));
}

#[test]
fn a_constant_that_rust_shares_between_codegen_units() {
    let unit = |digit: &str, text: &str| {
        let name = format!("anon.{}.{digit}.llvm.{}", digit.repeat(32), digit.repeat(12));
        format!(
            "f:\n leaq {name}(%rip), %rax\n retq\n.section .rodata.{name},\"a\"\n\
             .hidden {name}\n.globl {name}\n{name}:\n.ascii \"{text}\"\n.size {name}, 3\n"
        )
    };
    assert!(are_same(&unit("1", "abc"), &unit("2", "abc"), &[]));
    assert!(!are_same(&unit("1", "abc"), &unit("2", "abd"), &[]));
}

#[test]
fn the_numbered_constants_of_older_rust() {
    let module = |number: u32, linkage: &str| {
        format!(
            "@alloc{number} = {linkage} constant [2 x i8] c\"ab\"\n\
             define ptr @f() {{\n  ret ptr @alloc{number}\n}}\n"
        )
    };
    assert!(are_same(&module(4, "private"), &module(19, "private"), &[]));
    assert!(!are_same(&module(4, "dso_local"), &module(19, "dso_local"), &[]));
}

#[test]
fn functions_that_are_asked_for_stand_in_the_order_of_their_names() {
    let function = |name: &str, index: u32, value: &str| {
        format!(
            ".section .rodata.cst4,\"aM\",@progbits,4\n.LCPI{index}_0:\n.long {value}\n.text\n\
             .globl {name}\n.type {name},@function\n{name}:\n mulss .LCPI{index}_0(%rip), %xmm0\n\
             retq\n.size {name}, .-{name}\n"
        )
    };
    let first = function("half", 0, "0x3f000000") + &function("halve", 1, "1056964608");
    let second = |value: &str| function("halve", 0, value) + &function("half", 1, "0x3f000000");
    assert!(are_same(&first, &second("0x3f000000"), &["-f", "hal*"]));
    assert!(!are_same(&first, &second("0x3f000001"), &["-f", "hal*"]));
}

#[test]
fn microsofts_names_are_demangled() {
    let caller = |callee: &str| format!("\"?run@@YAHH@Z\":\n movl %ecx, %eax\n jmp \"{callee}\"\n");
    let output = canonical(&caller("?get@Grid@@QEBAHH@Z"), &["--demangle", "-f", "run"]);
    assert!(output.contains("run(int):\n") && output.contains("Grid::get(int) const"), "{output}");
    // These differ only in their calling conventions.
    assert!(!are_same(&caller("?g@@YAHH@Z"), &caller("?g@@YGHH@Z"), &["--demangle"]));

    for damaged in ["?", "?get@", "??$a@$0", &format!("?a@@3{}HA", "PA".repeat(5000))] {
        assert!(canonical(&caller(damaged), &["--demangle"]).contains(damaged));
    }
}

#[test]
fn a_file_without_a_function() {
    let source = "int *lists[] = {(int[]){3, 4}};\nconst char *name = \"list\";\n";
    for (compiler, dialect) in [
        ("gcc", "x86"),
        ("aarch64-linux-gnu-gcc", "aarch64"),
        ("clang-19", "x86"),
        ("clang-19 --target=aarch64-linux-gnu", "aarch64"),
        ("clang-19 --target=arm64-apple-macos", "aarch64+macho"),
    ] {
        if have(&[compiler.split(' ').next().unwrap()]) {
            let scratch = Scratch::new();
            scratch.write("data.c", source);
            scratch.run(&format!("{compiler} -O2 -S data.c"));
            let output = scratch.canonical(scratch.read("data.s"), &["--strict"]);
            assert!(output.contains(&format!(" asmcanon: {dialect}\n")), "{compiler}: {output}");
        }
    }
}

#[test]
fn a_large_table_before_the_code() {
    let table = format!(".data\ntable:\n{}.text\n", " .long 12345678\n".repeat(100_000));
    let with_code = |register: &str| {
        format!(
            "{table}f:\n ldr {register}, [x0]\n str {register}, [x1]\n ret\n{}",
            " .long 0\n".repeat(9000)
        )
    };
    assert!(are_same(&with_code("x9"), &with_code("x10"), &[]));
}
