//! Trouble is exit status 2 with its cause, no assembly and no files left.

use crate::{TRIPLE, asmcanon, with_files, without_a_trace};

#[test]
fn a_failed_compile_prints_no_assembly() {
    let scratch = with_files(&[("good.c", TRIPLE), ("bad.c", "int f(void) { return nothing; }")]);
    for line in ["compile -- gcc good.c bad.c", "compile good.c bad.c -- gcc"] {
        without_a_trace(&scratch, line).fails("gcc failed on bad.c").warns("undeclared");
    }
}

#[test]
fn warnings_reach_the_user() {
    let scratch = with_files(&[("x.c", &format!("#warning mind the gap\n{TRIPLE}"))]);
    asmcanon(&scratch, "compile x.c").exits(0).prints("triple:").warns("mind the gap");
}

#[test]
fn each_cause_is_named() {
    let scratch = with_files(&[("x.c", TRIPLE), ("x.s", "nop"), ("x.txt", ""), ("loop", "@loop")]);
    for (line, cause) in [
        ("-- gcc-0 x.c", "cannot run gcc-0: it is not installed"),
        ("-- echo x.c", "echo is not a compiler"),
        ("-- gcc -fsyntax-only x.c", "gcc wrote no assembly for x.c"),
        ("-- gcc -O2", "names no source"),
        ("-- gcc -c x.s", "x.s: this is assembly already"),
        ("x.txt", "x.txt: the extension names no language"),
        ("missing.c", "missing.c: No such file"),
        ("-- gcc x.c -o", "-o lacks its value"),
        ("-- gcc x.c @missing", "missing: No such file"),
        ("-- gcc x.c @loop", "includes itself"),
        ("-- 'gcc x.c | less'", "needs a shell"),
        ("-- \"gcc 'x.c\"", "quote is not closed"),
        ("-- 'cd nowhere && gcc x.c'", "nowhere: No such file"),
    ] {
        without_a_trace(&scratch, &format!("compile {line}")).fails(cause);
    }
}
