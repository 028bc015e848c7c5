//! Each family of compilers gives what the filter makes of its own assembly.

use crate::support::{Scratch, have};
use crate::{KERNEL, SCALE, TRIPLE, asmcanon, finish, with_files, without_a_trace};

/// `compile -- COMMAND` must equal the filter's output for `COMMAND MODE`.
#[track_caller]
fn assert_matches_by_hand(scratch: &Scratch, command: &str, mode: &str) -> String {
    scratch.run(&format!("{command} {mode} -o by-hand"));
    let expected = scratch.canonical(scratch.read("by-hand"), &[]);
    let actual = without_a_trace(scratch, &format!("compile -- {command}")).exits(0).out;
    assert_eq!(actual, expected, "{command}");
    actual
}

#[test]
fn gcc_and_clang_under_their_many_names() {
    let scratch = with_files(&[("x.c", TRIPLE)]);
    for (compiler, expected) in [
        ("gcc", "triple:"),
        ("cc", "triple:"),
        ("g++", "_Z6triplei:"),
        ("clang-19", "triple:"),
        ("aarch64-linux-gnu-gcc", "asmcanon: aarch64"),
        ("arm-linux-gnueabihf-gcc", "asmcanon: arm"),
        ("arm-linux-gnueabihf-g++", "_Z6triplei:"),
    ] {
        if have(&[compiler]) {
            let text = assert_matches_by_hand(&scratch, &format!("{compiler} -O2 x.c"), "-S");
            assert!(text.contains(expected), "{compiler}: {text}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_wrapper_is_known_by_its_banner() {
    let scratch = with_files(&[("x.c", TRIPLE)]);
    for compiler in ["gcc", "clang-19"].into_iter().filter(|compiler| have(&[compiler])) {
        crate::write_script(&scratch, "mycc", &format!("exec {compiler} \"$@\""));
        // gcc refuses the flag without which clang would refuse this line.
        asmcanon(&scratch, "compile -- ./mycc -Werror x.c -lm").exits(0).prints("triple:");
    }
}

#[test]
fn nvcc_gives_ptx() {
    if have(&["nvcc"]) {
        let scratch = with_files(&[("k.cu", KERNEL)]);
        let text = assert_matches_by_hand(&scratch, "nvcc -arch=sm_80 k.cu", "-ptx");
        assert!(text.contains(".entry _Z5twicePf"), "{text}");
    }
}

#[test]
fn clang_gives_the_device_side_of_cuda() {
    if have(&["clang++-19"]) {
        let scratch = with_files(&[("k.cu", "__attribute__((global)) void k(int *p) { *p = 1; }")]);
        let line = "compile -- clang++-19 -O2 -nocudainc -nocudalib -c k.cu";
        without_a_trace(&scratch, &format!("{line} --cuda-gpu-arch=sm_70 --offload-arch=sm_80"))
            .exits(0)
            .prints(".target sm_70")
            .prints(".target sm_80");
    }
}

#[test]
fn rustc_takes_a_line_from_cargo() {
    if have(&["rustc"]) {
        let source = "#[inline(never)] pub fn triple(x: u32) -> u32 { x.wrapping_mul(3) }";
        let scratch = with_files(&[("src/lib.rs", source)]);
        let line = "compile -- rustc --crate-name demo --edition=2021 src/lib.rs \
            --error-format=json --json=artifacts --crate-type lib --emit=dep-info,metadata,link \
            -C opt-level=3 -C codegen-units=16 -Cincremental=cache \
            --out-dir deps -L dependency=deps";
        without_a_trace(&scratch, line).exits(0).prints("_ZN4demo6triple");
        without_a_trace(&scratch, "compile src/lib.rs").exits(0).prints("_ZN3lib6triple");
        without_a_trace(&scratch, "compile src/lib.rs -- --emit llvm-ir").prints("define i32 @");
    }
}

#[test]
fn clang_gives_llvm_ir_when_asked() {
    if have(&["clang-19"]) {
        let scratch = with_files(&[("x.c", TRIPLE)]);
        let text = assert_matches_by_hand(&scratch, "clang-19 -O2 -emit-llvm x.c", "-S");
        assert!(text.contains("mul nsw i32"), "{text}");
    }
}

#[test]
fn glslang_gives_spirv_as_text() {
    if have(&["glslangValidator", "spirv-dis"]) {
        let shader = "#version 450\nlayout(location=0) out vec4 c;\nvoid main() { c = vec4(N); }\n";
        let scratch = with_files(&[("s.frag", shader)]);
        for line in ["s.frag -- -DN=7", "-- glslangValidator -V -DN=7 s.frag -o s.spv --depfile d"]
        {
            without_a_trace(&scratch, &format!("compile {line}")).exits(0).prints("OpStore");
        }
        asmcanon(&scratch, "compile s.frag").fails("undeclared identifier");
    }
}

#[test]
fn the_extension_picks_the_compiler_from_the_environment() {
    let scratch = with_files(&[("x.c", SCALE), ("x.cpp", SCALE), ("x.cu", KERNEL)]);
    let compile = |source| {
        let mut command = scratch.asmcanon();
        command.env("CC", "ccache gcc -DFACTOR=1001").env("CXX", "g++ -DFACTOR=2002");
        finish(&scratch, command.env("NVCC", "/nowhere/nvcc").args(["compile", source]))
    };
    compile("x.c").exits(0).prints("1001");
    if have(&["g++"]) {
        compile("x.cpp").exits(0).prints("2002");
    }
    compile("x.cu").fails("cannot run /nowhere/nvcc");
    asmcanon(&scratch, "compile x.c -- -DFACTOR=3003").exits(0).prints("3003");
    asmcanon(&scratch, "compile -- -DFACTOR=4004 x.c").exits(0).prints("4004");
}

#[test]
fn the_options_of_the_filter_apply() {
    let scratch = with_files(&[("x.c", &format!("{TRIPLE}int other(void) {{ return 1; }}"))]);
    asmcanon(&scratch, "compile --function triple x.c").exits(0).prints("triple:").omits("other:");
    asmcanon(&scratch, "compile x.c").omits("GCC: (");
    asmcanon(&scratch, "compile --keep banners x.c").prints(".ident");
    asmcanon(&scratch, "compile -o x.canon x.c").exits(0).omits("triple");
    assert_eq!(scratch.read("x.canon"), asmcanon(&scratch, "compile x.c").out);
    without_a_trace(&scratch, "compile -o x.c -- gcc x.c").fails("is an input");
}

#[test]
fn other_kinds_of_source() {
    let scratch =
        with_files(&[("x.inc", TRIPLE), ("-x.c", TRIPLE), ("x.S", "#define F name\nF:\n")]);
    without_a_trace(&scratch, "compile x.inc -- gcc -x c").exits(0).prints("triple:");
    without_a_trace(&scratch, "compile -- gcc -xc-header x.inc").exits(0).prints("triple:");
    without_a_trace(&scratch, "compile ./-x.c").exits(0).prints("triple:");
    without_a_trace(&scratch, "compile x.S").exits(0).prints("name:");
    let mut piped = scratch.asmcanon();
    piped.args(["compile", "--", "gcc", "-x", "c", "-"]).write_stdin(TRIPLE);
    finish(&scratch, &mut piped).exits(0).prints("triple:");
}
