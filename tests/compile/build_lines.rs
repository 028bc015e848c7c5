//! Lines as build systems write them: they work, and write nothing.

use crate::support::have;
use crate::{KERNEL, SCALE, TRIPLE, asmcanon, finish, with_files, without_a_trace};

#[test]
fn flags_that_write_files_change_nothing() {
    let scratch = with_files(&[("x.c", TRIPLE), ("x.o", "precious"), ("x.d", "precious")]);
    let both = [
        "-c -o x.o -MD -MT x.o -MF x.d -MP",
        "-ox.o -MMD -MFx.d -E",
        "--output=x.o -Wp,-MMD,x.d,-DUNUSED -save-temps=cwd",
        "-flto -ffat-lto-objects -fstack-usage -gsplit-dwarf -Werror x.o -L . -lm -Wl,-z,now",
    ];
    let gcc = "-fdump-tree-all=x.d -fopt-info-all=x.d -aux-info x.d \
        -Xpreprocessor -MD -Xpreprocessor x.d";
    let clang = "-flto=thin -MJ x.d -ftime-trace=x.d -save-stats --serialize-diagnostics x.d \
        -Xclang -dependency-file -Xclang x.d -Xclang -MT -Xclang x.o";
    for (compiler, own) in [("gcc", gcc), ("clang-19", clang)] {
        if !have(&[compiler]) {
            continue;
        }
        let plain = asmcanon(&scratch, &format!("compile -- {compiler} -O2 x.c")).exits(0).out;
        for flags in both.into_iter().chain([own]) {
            let line = format!("compile -- {compiler} -O2 x.c {flags}");
            assert_eq!(without_a_trace(&scratch, &line).exits(0).out, plain, "{line}");
        }
    }
}

#[test]
fn the_environment_writes_no_dependency_file() {
    let scratch = with_files(&[("x.c", TRIPLE)]);
    let mut command = scratch.asmcanon();
    finish(&scratch, command.env("DEPENDENCIES_OUTPUT", "x.d").args(["compile", "x.c"])).exits(0);
    assert!(!scratch.path("x.d").exists());
}

#[test]
fn instrumented_code_is_the_same_each_time() {
    let scratch = with_files(&[("x.c", TRIPLE)]);
    let compile = || without_a_trace(&scratch, "compile -- gcc --coverage -c x.c").exits(0);
    assert_eq!(compile().prints("gcov").out, compile().out);
}

#[test]
fn gcc_still_finds_the_profile_of_the_object() {
    let scratch = with_files(&[("x.c", "int main(void) { return 0; }"), ("obj/.keep", "")]);
    scratch.run("gcc -O2 -fprofile-generate -c x.c -o obj/x.c.o");
    scratch.run("gcc -fprofile-generate obj/x.c.o -o trained");
    scratch.run("./trained");
    let line = "compile -- gcc -O2 -fprofile-use -Werror=missing-profile -c x.c -o";
    without_a_trace(&scratch, &format!("{line} obj/x.c.o")).exits(0);
    asmcanon(&scratch, &format!("{line} obj/untrained.o")).fails("missing-profile");
}

#[test]
fn a_stale_precompiled_header_hides_no_edit() {
    let source = format!("#include \"factor.h\"\n{SCALE}");
    let scratch =
        with_files(&[("factor.h", "#define FACTOR 1001"), ("x.c", &source), ("y.c", SCALE)]);
    scratch.run("gcc factor.h");
    scratch.write("factor.h", "#define FACTOR 2002");
    scratch.run("gcc -S x.c");
    assert!(scratch.read("x.s").contains("1001"), "gcc alone is misled");
    for line in ["compile -- gcc x.c", "compile -- gcc -Winvalid-pch -include factor.h y.c"] {
        asmcanon(&scratch, line).exits(0).prints("2002");
    }
}

#[test]
fn response_files_are_expanded() {
    let scratch = with_files(&[
        ("a b.c", SCALE),
        ("outer.rsp", "-O2 @inner.rsp\r\n-c 'a b.c'"),
        ("inner.rsp", "\"-DFACTOR=(1000 + 1)\" -o x.o"),
    ]);
    without_a_trace(&scratch, "compile -- gcc @outer.rsp").exits(0).prints("1001");
}

#[test]
fn each_source_gets_a_heading() {
    let scratch = with_files(&[("a.c", TRIPLE), ("b.c", SCALE), ("b.h", "")]);
    let both =
        without_a_trace(&scratch, "compile -- gcc -DFACTOR=5 -o program a.c b.c b.h").exits(0);
    let position = |text| both.out.find(text).unwrap_or_else(|| panic!("{text}: {}", both.out));
    assert!(["==> a.c <==", "triple:", "==> b.c <==", "scale:"].map(position).is_sorted());
    asmcanon(&scratch, "compile a.c -- gcc -c b.c").exits(0).prints("triple:").omits("==>");
}

#[test]
fn a_quoted_line_keeps_its_folder_and_environment() {
    let scratch = with_files(&[
        ("src/x.c", "#include <factor.h>\nint f(void) { return FACTOR; }"),
        ("build/gen/factor.h", "#define FACTOR 1001"),
    ]);
    let line = "compile -v -- 'cd build && CPATH=gen ccache gcc -c ../src/x.c -o x.o'";
    without_a_trace(&scratch, line).exits(0).prints("1001").warns("build && gcc -");
}

#[test]
fn no_shell_sees_the_line() {
    let scratch = with_files(&[("$(touch a);.c", "const char *text = TEXT;")]);
    let line = r#"compile -- gcc '-DTEXT="`touch b` $HOME"' '$(touch a);.c'"#;
    without_a_trace(&scratch, line).exits(0).prints("`touch b` $HOME");
}

#[test]
fn nvcc_runs_once_for_each_architecture() {
    if !have(&["nvcc"]) {
        return;
    }
    let scratch = with_files(&[
        ("k.cu", KERNEL),
        ("host.cpp", TRIPLE),
        ("k.o", "precious"),
        ("flags.rsp", "-gencode arch=compute_90,code=lto_90 -o k.o -keep"),
    ]);
    let line = "compile -- nvcc -forward-unknown-to-host-compiler --options-file flags.rsp -dlto \
        --generate-code=arch=compute_80,code=[compute_80,sm_80] \
        -gencode=arch=compute_80,code=sm_86 \
        -Xcompiler=-fPIC,-MD,-MF,host.d -MD -MT k.o -MF k.d -dc k.cu host.cpp";
    let outcome = without_a_trace(&scratch, line).exits(0).prints("==> k.cu (compute_90) <==");
    let targets: Vec<_> = outcome.out.lines().filter(|line| line.contains(".target")).collect();
    assert_eq!(targets, [".target sm_90", ".target sm_80"]);
    asmcanon(&scratch, "compile -- nvcc host.cpp").fails("add `-x cu`");
}
