//! Which of many files and functions count.

use crate::support::{Scratch, have};
use crate::{TRIPLE, asmcanon, with_files};

fn function(name: &str, value: u32) -> String {
    format!(
        "\t.text\n\t.globl {name}\n\t.type {name}, @function\n{name}:\n\tmovl ${value}, %eax\n\tret\n"
    )
}

fn folders() -> Scratch {
    let scratch = Scratch::new();
    for (side, value) in [("old", 1001), ("new", 2002)] {
        scratch.write(format!("{side}/f.s"), function("f", value));
        scratch.write(format!("{side}/deep/g.s"), function("g", value));
        scratch.write(format!("{side}/same.s"), function("h", 7));
        scratch.write(format!("{side}/notes.txt"), "no code\n");
    }
    scratch
}

#[test]
fn include_and_exclude_choose_files() {
    let scratch = folders();
    asmcanon(&scratch, "diff old new --exclude deep").exits(1).prints("f.s").omits("g.s");
    asmcanon(&scratch, "diff old new --include 'deep/*.s'").exits(1).prints("g.s").omits("f.s");
    asmcanon(&scratch, "diff old new --include '*.s' --exclude '[fg].s'").exits(0);
    asmcanon(&scratch, "diff old new --include '*.o'").fails("no file in old or new is selected");
}

#[test]
fn a_function_need_be_in_one_file_only() {
    let scratch = folders();
    asmcanon(&scratch, "diff old new -f h").exits(0);
    asmcanon(&scratch, "diff old new -f f -f g").exits(1).prints("f.s").prints("g.s");
    asmcanon(&scratch, "diff old new -f h -f nowhere").fails("no function matches nowhere");
    for command in ["", "stat"] {
        let line = |pattern: &str| format!("{command} -f {pattern} old/f.s old/same.s");
        asmcanon(&scratch, &line("h")).exits(0).prints("h").omits("1001");
        asmcanon(&scratch, &line("nowhere")).fails("no function matches nowhere");
    }
}

#[test]
fn the_fresh_hook_takes_a_function_of_one_file() {
    let list = "version: 1\ncommand: gcc -O2\nfiles:\n- {source: a.c, assembly: a.s}\n- {source: b.c, assembly: b.s}\n";
    let scratch = with_files(&[("a.c", TRIPLE), ("b.c", "int b;"), (".asmcanon-fresh.yaml", list)]);
    asmcanon(&scratch, "hook fresh --update").exits(0);
    asmcanon(&scratch, "hook fresh -f triple").exits(0);
    asmcanon(&scratch, "hook fresh -f nowhere").fails("no function matches nowhere");
}

#[cfg(unix)]
#[test]
fn a_file_with_several_names_counts_once() {
    let scratch = Scratch::new();
    for (side, version, value) in [("old", "1.0", 1001), ("new", "1.1", 2002)] {
        scratch.write(format!("{side}/libx.so.{version}"), function("f", value));
        scratch.run(&format!("ln -s libx.so.{version} {side}/libx.so.1"));
        scratch.run(&format!("ln -s libx.so.1 {side}/libx.so"));
    }
    let diff = asmcanon(&scratch, "diff old new").exits(1).prints("the name new/libx.so.1.1").out;
    assert_eq!(diff.matches("2002").count(), 1, "{diff}");
}

#[test]
fn more_spellings_of_a_command_are_understood() {
    let scratch = with_files(&[("x.c", crate::SCALE), ("f.h", "#define FACTOR 1001\n")]);
    asmcanon(&scratch, "compile -- gcc --imacros f.h x.c").exits(0).prints("1001");
    let hidden = "compile -- CPATH=. env -u CPATH gcc -DFACTOR=1 y.c";
    scratch.write("y.c", "#include <f.h>\nint y = FACTOR;\n");
    asmcanon(&scratch, &hidden.replace("-u CPATH", "-u OTHER")).exits(0).prints("1001");
    asmcanon(&scratch, hidden).fails("f.h: No such file");
    if have(&["clang-19"]) {
        scratch.write("z.c", "int call(int (*f)(int)) { return f(1); }\n");
        let flags = "-O2 -flto=thin -fsanitize=cfi -fvisibility=hidden -fno-sanitize-ignorelist";
        asmcanon(&scratch, &format!("compile z.c -- clang-19 {flags}"))
            .exits(0)
            .prints("llvm.type.test");
    }
}
