//! `asmcanon diff --build`, with make and CMake.

use crate::support::{Scratch, have};
use crate::{asmcanon, commit, leaving_the_project_alone, repository};

const MAKEFILE: &str = "CFLAGS = -O2 -g -fPIC\nall: libx.so tool\n\
    libx.so.1: x.o\n\t$(CC) -shared -o $@ $^\nlibx.so: libx.so.1\n\tln -s $< $@\n\
    tool: tool.o\n\t$(CC) -o $@ $^\n\t@echo built >> $(HOME)/log\n";
const LIBRARY: &str = "#include \"rate.h\"\nint price(int x) {\n    return x * RATE;\n}\n";

fn project() -> Option<Scratch> {
    have(&["make", "gcc", "objdump"]).then_some(())?;
    Some(repository(&[
        ("Makefile", MAKEFILE),
        ("rate.h", "#define RATE 1001\n"),
        ("x.c", LIBRARY),
        ("tool.c", "int main(int count, char **words) { return count / 3; }\n"),
    ]))
}

fn builds(scratch: &Scratch) -> usize {
    std::fs::read_to_string(scratch.home().join("log")).unwrap().lines().count()
}

#[test]
fn builds_both_sides_and_keeps_them() {
    let Some(scratch) = project() else { return };
    scratch.write("rate.h", "#define RATE 0x777\n");
    commit(&scratch);
    let line = "diff --rev HEAD~..HEAD --build 'make -j2' libx.so libx.so.1 tool";
    let first = leaving_the_project_alone(&scratch, line).exits(1).warns("differ: 1 of 2");
    let first = first.prints("+++ libx.so (HEAD)").prints("0x777").omits("libx.so.1").omits("tool");
    assert_eq!(asmcanon(&scratch, line).exits(1).warns("is reused").out, first.out);
    assert_eq!(builds(&scratch), 2);

    scratch.write("rate.h", "#define RATE 0x888\n");
    asmcanon(&scratch, &line.replace("HEAD~..", "")).exits(1).prints("0x777").prints("0x888");
    assert_eq!(builds(&scratch), 3);
    asmcanon(&scratch, &format!("{line} --no-cache")).exits(1);
    assert_eq!(builds(&scratch), 5);
}

#[test]
fn old_outputs_in_the_work_tree_take_no_part() {
    let Some(scratch) = project() else { return };
    scratch.run("make");
    // The Makefile does not know that x.o depends on it.
    scratch.write("rate.h", "#include \"new.h\"\n");
    scratch.write("new.h", "#define RATE 0x777\n");
    scratch.write("notes.txt", "later\n");
    let diff = leaving_the_project_alone(&scratch, "diff --rev HEAD --build make libx.so");
    diff.exits(1).prints("0x777").warns("left out of the build: notes.txt\n");
}

#[test]
fn each_side_gets_its_own_words() {
    let Some(scratch) = project() else { return };
    asmcanon(&scratch, "diff --build make --after CFLAGS=-O0 tool --stat").exits(1).prints("main");
    let cmake = "cmake_minimum_required(VERSION 3.16)\nproject(x C)\nadd_executable(tool tool.c)\n";
    scratch.write("CMakeLists.txt", cmake);
    commit(&scratch);
    if have(&["cmake"]) {
        let build = "--build 'cmake -B out -DCMAKE_BUILD_TYPE={} && cmake --build out' out/tool";
        asmcanon(&scratch, &format!("diff {build} --before Debug --after Release -f main"))
            .exits(1);
    }
}

#[test]
fn a_submodule_is_built_at_its_revision() {
    let Some(scratch) = project() else { return };
    let inner = repository(&[("rate.h", "#define RATE 0x666\n")]);
    let add = "git -c protocol.file.allow=always submodule -q add";
    scratch.run(&format!("{add} {} inner", inner.path("").display()));
    scratch.write("rate.h", "#include \"inner/rate.h\"\n");
    commit(&scratch);
    scratch.write("inner/rate.h", "#define RATE 0x777\n");
    let diff = leaving_the_project_alone(&scratch, "diff --rev HEAD --build make libx.so");
    diff.exits(1).prints("0x666").prints("0x777");
}

#[test]
fn a_failure_is_reported_and_the_rest_go_on() {
    let Some(scratch) = project() else { return };
    scratch.write("rate.h", "#define RATE 0x777\n");
    scratch.write("tool.c", "int main(void) { return +; }\n");
    let diff = asmcanon(&scratch, "diff --rev HEAD --build 'make -k' libx.so tool").exits(2);
    diff.prints("0x777")
        .omits("main")
        .warns("in the work tree: `make -k` failed")
        .warns("error: expected");
}

#[test]
fn says_what_cannot_be_built_in_a_copy() {
    let Some(scratch) = project() else { return };
    let root = scratch.path("").canonicalize().unwrap();
    asmcanon(&scratch, "diff --rev HEAD --build make").fails("needs the files or folders");
    asmcanon(&scratch, "diff --rev HEAD --build make tool nothing").fails("nothing: neither build");
    asmcanon(&scratch, "diff --rev HEAD --build make ../tool").fails("outside the project");
    asmcanon(&scratch, "diff --rev nonsense --build make tool").fails("unknown revision");
    let line = format!("diff --rev HEAD --build 'make -C {}' tool", root.display());
    leaving_the_project_alone(&scratch, &line).fails("is in the work tree");
}

#[test]
fn a_tracked_file_that_is_stale_is_generated_again() {
    let Some(scratch) = project() else { return };
    scratch.write("Makefile", format!("{MAKEFILE}rate.h: a.in\n\tcp $< $@\nx.o: rate.h\n"));
    scratch.write("a.in", "#define RATE 1001\n");
    commit(&scratch);
    scratch.run("touch -t 200001010000 rate.h");
    scratch.write("a.in", "#define RATE 0x777\n");
    asmcanon(&scratch, "diff --rev HEAD --build make libx.so").exits(1).prints("0x777");
}

#[test]
fn a_mode_and_an_empty_output_count() {
    let Some(scratch) = project() else { return };
    let line = |after: &str| {
        format!("diff --build 'mkdir o && touch o/a o/b && {{}}' --before true --after '{after}' o")
    };
    asmcanon(&scratch, &line("chmod +x o/a")).exits(1).prints("only one side can be executed: o/a");
    asmcanon(&scratch, &line("rm o/b")).exits(1).prints("only one side has the empty file o/b");
}

#[test]
fn a_link_into_the_work_tree_changes_nothing_there() {
    let Some(scratch) = project() else { return };
    let real = scratch.write("real/tool", "old");
    std::os::unix::fs::symlink(scratch.path("real"), scratch.path("out")).unwrap();
    commit(&scratch);
    let time = || real.metadata().unwrap().modified().unwrap();
    let before = time();
    leaving_the_project_alone(&scratch, "diff --rev HEAD --build 'cc tool.c -o out/tool' out/tool")
        .exits(0);
    assert_eq!(time(), before);
}
