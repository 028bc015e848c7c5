//! `asmcanon diff -p BUILD` without a source: every unit of a CMake project that a change reaches.

use crate::support::{Scratch, have};
use crate::{
    Outcome, asmcanon, commit, finish, leaving_the_project_alone, repository, write_script,
};

const LISTS: &str = "cmake_minimum_required(VERSION 3.16)\nproject(shop C)\n\
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)\nfile(GLOB sources src/*.c)\n\
    add_library(shop ${sources})\ntarget_include_directories(shop PRIVATE first include)\n";
const PRICE: &str = "#include <rate.h>\nint price(int x) {\n    return x * RATE;\n}\n";

fn project(more: &[(&str, &str)]) -> Option<Scratch> {
    have(&["cmake", "make", "gcc"]).then_some(())?;
    let files = [
        ("CMakeLists.txt", LISTS),
        (".gitignore", "build/\n"),
        ("README.md", "A shop.\n"),
        ("first/other.h", ""),
        ("include/rate.h", "#define RATE 1001\n"),
        ("src/price.c", PRICE),
        ("src/tax.c", "#include <rate.h>\nint tax(int x) { return x + RATE; }\n"),
        ("src/stock.c", "const char *where(void) { return __FILE__; }\n"),
    ];
    let scratch = repository(&[&files, more].concat());
    configure(&scratch);
    Some(scratch)
}

fn configure(scratch: &Scratch) {
    scratch.run("cmake -B build -DCMAKE_BUILD_TYPE=Release");
}

/// How often `-v` shows a compiler being run with `flag`.
fn runs(outcome: &Outcome, flag: &str) -> usize {
    outcome.errors.lines().filter(|line| line.starts_with("+ ") && line.contains(flag)).count()
}

#[test]
fn a_header_reaches_its_users_and_no_others() {
    let Some(scratch) = project(&[]) else { return };
    scratch.write("include/rate.h", "#define RATE 2002\n");
    scratch.write("README.md", "A better shop.\n");
    commit(&scratch);
    scratch.write("include/rate.h", "#error the work tree takes no part\n");
    let line = "diff --rev HEAD~..HEAD -p build";
    let diff = leaving_the_project_alone(&scratch, line).exits(1).warns("reaches 2 of 3 units");
    diff.prints("--- src/price.c (HEAD~)")
        .prints("src/tax.c")
        .prints("2002")
        .omits("stock")
        .keeps_silent_on("README");
    asmcanon(&scratch, &format!("{line} --stat --exclude tax.c")).prints("price").omits("tax");
    asmcanon(&scratch, &format!("{line} --json")).prints("\"new\": \"src/tax.c (HEAD)\"");
    asmcanon(&scratch, &format!("{line} --tool 'diff -r'")).exits(1).prints("new/src/tax.s");
    asmcanon(&scratch, &format!("{line} -f tax")).exits(1).omits("price");
    asmcanon(&scratch, &format!("{line} -f where")).fails("in the units that the change reaches");
    asmcanon(&scratch, &format!("{line} first/other.h")).exits(0).warns("reaches 0 of 3");
}

#[test]
fn the_second_look_costs_only_the_changed_side() {
    let Some(scratch) = project(&[]) else { return };
    let look = || asmcanon(&scratch, "diff -v --rev HEAD -p build").exits(1);
    scratch.write("src/price.c", PRICE.replace("RATE;", "3003;"));
    let first = look().prints("3003");
    assert_eq!((runs(&first, " -E "), runs(&first, " -S ")), (4, 2));
    let again = look();
    assert_eq!((runs(&again, ""), again.out), (0, first.out));
    scratch.write("src/price.c", PRICE.replace("RATE;", "4004;"));
    let edited = look().prints("4004");
    assert_eq!((runs(&edited, " -E "), runs(&edited, " -S ")), (1, 1));
}

#[test]
fn the_cache_follows_all_that_a_unit_depends_on() {
    let source = "#include <rate.h>\n#include <outer.h>\n#if __has_include(<bonus.h>)\n\
        int bonus = 5005;\n#endif\nint price(int x) { return x * RATE * OUTER * FLAG; }\n";
    let Some(scratch) = project(&[("src/price.c", source)]) else { return };
    scratch.write("../one/outer.h", "#define OUTER 0\n");
    scratch.write("../two/outer.h", "#define OUTER 0\n");
    write_script(&scratch, "../cc", "exec gcc -DFLAG=1 \"$@\"");
    scratch.write("include/rate.h", "#define RATE 2002\n");
    let look = |headers: &str| {
        let mut command = scratch.asmcanon();
        command.args("diff --rev HEAD -p build --include price.c -- ../cc".split(' '));
        finish(&scratch, command.env("CPATH", scratch.path(headers)))
    };
    look("../one").exits(0);
    scratch.write("../one/outer.h", "#define OUTER 1\n");
    look("../one").exits(1).prints("2002");
    look("../two").exits(0);
    write_script(&scratch, "../cc", "exec gcc -DFLAG=0 \"$@\"");
    look("../one").exits(0);

    // Neither file is read on the left, and the second is read on neither side.
    write_script(&scratch, "../cc", "exec gcc -DFLAG=1 \"$@\"");
    scratch.run("git checkout include");
    look("../one").exits(0);
    scratch.write("first/rate.h", "#define RATE 3003\n");
    look("../one").exits(1).prints("3003");
    scratch.run("mv first/rate.h include/bonus.h");
    look("../one").exits(1).prints("5005");
}

#[test]
fn a_file_that_only_the_assembler_reads_is_followed() {
    let source = "__asm__(\".data\\nblob: .incbin \\\"../blob.bin\\\"\");\n";
    let Some(scratch) = project(&[("src/blob.c", source), ("blob.bin", "old data")]) else {
        return;
    };
    asmcanon(&scratch, "diff --rev HEAD -p build").exits(0);
    scratch.write("blob.bin", "new data");
    asmcanon(&scratch, "diff --rev HEAD -p build").exits(1).prints("blob");
}

#[test]
fn a_link_from_the_build_folder_hides_nothing() {
    let source = "#include \"../build/links/rate.h\"\nint linked(void) { return RATE; }\n";
    let Some(scratch) = project(&[("src/linked.c", source)]) else { return };
    scratch.run("mkdir build/links");
    scratch.run("ln -s ../../include/rate.h build/links/rate.h");
    scratch.write("include/rate.h", "#define RATE 2002\n");
    asmcanon(&scratch, "diff --rev HEAD -p build").exits(2).warns("read the work tree's version");
}

#[test]
fn units_are_added_and_fail_one_by_one() {
    let Some(scratch) = project(&[]) else { return };
    scratch.write("src/added.c", "int added(void) { return 6006; }\n");
    configure(&scratch);
    scratch.write("src/price.c", "int price(int x) { return x +; }\n");
    scratch.write("src/tax.c", "int tax(int x) { return 7007; }\n");
    let diff = asmcanon(&scratch, "diff --rev HEAD -p build -j3").exits(2);
    diff.prints("(absent from HEAD)").prints("6006").prints("7007").warns("error: expected");
}

#[test]
fn a_change_that_no_unit_reads_is_not_called_the_same() {
    let Some(scratch) = project(&[]) else { return };
    scratch.write("CMakeLists.txt", format!("{LISTS}add_compile_options(-Os)\n"));
    asmcanon(&scratch, "diff --rev HEAD -p build").fails("the changes to CMakeLists.txt");
    asmcanon(&scratch, "diff --rev HEAD -p build --exclude CMakeLists.txt").exits(0);
}

#[test]
fn flags_reach_every_unit_and_old_source_is_shown() {
    let Some(scratch) = project(&[]) else { return };
    asmcanon(&scratch, "diff -p build --after -O0").exits(1).warns("reaches 3 of 3");
    asmcanon(&scratch, "diff -p build --after -Wl,-s").fails("the effect of -Wl,-s on linking");
    scratch.write("src/price.c", PRICE.replace("RATE;", "3003;"));
    let diff = asmcanon(&scratch, "diff --rev HEAD -p build --source").exits(1);
    diff.prints("price.c:3: return x * RATE;").prints("price.c:3: return x * 3003;");
}

#[test]
fn the_cache_is_bounded_and_survives_damage() {
    let table = "const int table[90000] = { [0 ... 89999] = ENTRY };\n";
    let Some(scratch) = project(&[("src/table.c", table)]) else { return };
    let entries = || {
        let all = walkdir::WalkDir::new(scratch.home()).into_iter().flatten();
        all.map(|entry| entry.into_path()).filter(|path| path.is_file()).collect::<Vec<_>>()
    };
    let look = |entry: u32| {
        let mut command = scratch.asmcanon();
        command.args("diff -q -p build --before -DENTRY=1 --after".split(' '));
        finish(&scratch, command.arg(format!("-DENTRY={entry}")).env("ASMCANON_CACHE_MB", "2"))
            .exits(1);
    };
    (2..5).for_each(look);
    let bytes: u64 = entries().iter().map(|path| path.metadata().unwrap().len()).sum();
    assert!((1 << 20..2 << 20).contains(&bytes), "{bytes}");
    entries().iter().for_each(|path| std::fs::write(path, "damaged entry").unwrap());
    look(4);
}

#[test]
fn kernels_are_reached_too() {
    if !have(&["nvcc"]) {
        return;
    }
    let entry = |file: &str| serde_json::json!({ "directory": ".", "file": file, "command": format!("nvcc -c {file}") });
    let database = serde_json::json!([entry("k.cu"), entry("other.cu")]).to_string();
    let scratch = repository(&[
        ("compile_commands.json", &database),
        ("k.cu", "#include \"n.h\"\n__global__ void k(int *p) { *p = N; }\n"),
        ("other.cu", crate::KERNEL),
        ("n.h", "#define N 1001\n"),
    ]);
    scratch.write("n.h", "#define N 2002\n");
    asmcanon(&scratch, "diff --rev HEAD -p .").exits(1).prints("2002").warns("reaches 1 of 2");
}

#[test]
fn what_no_compiler_lists_is_named_whatever_is_selected() {
    let Some(scratch) = project(&[("logo.png", "one")]) else { return };
    let embeds = format!("__asm__(\".incbin \\\"{}\\\"\");\n", scratch.path("logo.png").display());
    scratch.write("src/stock.c", embeds);
    commit(&scratch);
    scratch.write("logo.png", "two");
    scratch.write("src/new.c", "int new;\n");
    scratch.write("CMakeLists.txt", format!("{LISTS}add_compile_options(-O1)\n"));
    let diff = asmcanon(&scratch, "diff --rev HEAD -p build src").exits(2);
    diff.warns("the changes to CMakeLists.txt, logo.png, src/new.c.");
}

#[test]
fn an_untracked_header_is_new_whatever_its_name() {
    let files =
        [("include/rate", "#define RATE 1001\n"), ("src/price.c", &PRICE.replace(".h", ""))];
    let Some(scratch) = project(&files) else { return };
    scratch.write("first/rate", "#define RATE 2002\n");
    asmcanon(&scratch, "diff --rev HEAD -p build").exits(1).prints("2002");
}
