//! The filter on what the real compilers make of the sample programs.

use crate::changed_lines;
use crate::support::{Scratch, have, project_file};

fn compile(scratch: &Scratch, compiler: &str, source: &str) -> String {
    let is_ptx = compiler.starts_with("nvcc");
    scratch.run(&format!("{compiler} {} {source} -o out.s", if is_ptx { "-ptx" } else { "-S" }));
    scratch.read("out.s")
}

/// Debug information and a function added above change nothing in the others, and an edit shows.
fn check(compiler: &str, program: &str) {
    if !have(&[compiler.split(' ').next().unwrap()]) {
        return;
    }
    let scratch = Scratch::new();
    let source =
        std::fs::read_to_string(project_file(&format!("tests/programs/{program}"))).unwrap();
    scratch.write(program, &source);
    let plain = compile(&scratch, compiler, program);
    let canonical = |text: &str| scratch.canonical(text, &["--strict"]);

    let is_ptx = compiler.starts_with("nvcc");
    let debug = compile(
        &scratch,
        &format!("{compiler} {}", if is_ptx { "-lineinfo" } else { "-g" }),
        program,
    );
    assert_ne!(plain, debug);
    assert_eq!(canonical(&plain), canonical(&debug), "{compiler} -g {program}");

    let edited = compile(&scratch, &format!("{compiler} -DEDIT=1"), program);
    assert_ne!(canonical(&plain), canonical(&edited), "{compiler} {program}");

    let qualifier = if is_ptx { "__global__" } else { "" };
    scratch.write(
        program,
        format!("{qualifier} void newcomer(volatile int *p) {{ while (*p) p[1] = 7; }}\n{source}"),
    );
    let extended = compile(&scratch, compiler, program);
    let (old, new) = (canonical(&plain), canonical(&extended));
    let growth = new.lines().count() - old.lines().count();
    assert_eq!(changed_lines(&scratch, &old, &new), growth, "{compiler} {program}");
    assert!(changed_lines(&scratch, &plain, &extended) > 2 * growth, "{compiler} {program}");
}

#[test]
fn gcc() {
    ["interpreter.c", "orbits.c", "calls.c"].iter().for_each(|program| check("gcc -O2", program));
    check("gcc -O2 -masm=intel", "text.c");
}

#[test]
fn gcc_with_exceptions() {
    check("g++ -O2", "exceptions.cpp");
}

#[test]
fn gcc_for_other_targets() {
    check("aarch64-linux-gnu-gcc -O2", "interpreter.c");
    check("aarch64-linux-gnu-gcc -O3 -march=armv8.2-a+sve", "sve.c");
    check("arm-linux-gnueabihf-gcc -O2", "text.c");
    check("i686-linux-gnu-gcc -O2", "calls.c");
}

#[test]
fn clang() {
    check("clang-19 -O2", "orbits.c");
    check("clang-19 -O3 -march=skylake-avx512", "masks.c");
    check("clang++-19 -O2", "exceptions.cpp");
    check("clang-19 -O2 --target=aarch64-linux-gnu", "interpreter.c");
    check("clang-19 -O2 --target=arm-linux-gnueabihf", "text.c");
}

#[test]
fn nvcc() {
    check("nvcc -arch=sm_80", "particles.cu");
    check("nvcc -arch=sm_100", "reduce.cu");
}
