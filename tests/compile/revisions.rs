//! `asmcanon diff --rev`: a revision against the work tree.

use crate::support::{Scratch, have};
use crate::{asmcanon, commit, finish, repository, without_a_trace};

const SOURCE: &str = "#include \"../include/outer.h\"\n\
    int scale(int x) { return x * FACTOR; }\nconst char *where(void) { return __FILE__; }\n";

fn project() -> Scratch {
    repository(&[
        ("src/x.c", SOURCE),
        ("include/outer.h", "#include <factor.h>\n"),
        ("include/factor.h", "#define FACTOR 1001\n"),
        (".gitignore", "build/\n"),
    ])
}

#[test]
fn a_header_s_change_shows_however_it_is_reached() {
    let scratch = project();
    let root = scratch.path("").canonicalize().unwrap().display().to_string();
    scratch.write("build/.keep", "");
    scratch.write("../outside/.keep", "");
    let mut lines = vec![
        "src/x.c -- gcc -Iinclude".to_owned(),
        format!("-- gcc -isystem {root}/include -c {root}/src/x.c -o x.o"),
        format!("-- 'cd build && gcc -I{root}/include -ffile-prefix-map={root}=. {root}/src/x.c'"),
        "-- 'cd ../outside && gcc -I../work/include ../work/src/x.c'".to_owned(),
    ];
    lines.extend(have(&["clang-19"]).then(|| format!("{root}/src/x.c -- clang-19 -I include")));
    for line in &lines {
        without_a_trace(&scratch, &format!("diff --rev HEAD {line}")).exits(0);
    }
    scratch.write("include/factor.h", "#define FACTOR 2002\n");
    for line in &lines {
        let diff = without_a_trace(&scratch, &format!("diff -U0 --rev HEAD {line}")).exits(1);
        diff.prints("1001").prints("2002").prints("x.c (HEAD)").omits("where");
    }
}

#[test]
fn two_revisions_from_a_subfolder_with_files_renamed() {
    let scratch = project();
    scratch.run("git mv include/factor.h include/renamed.h");
    scratch.write("include/outer.h", "#include <renamed.h>\n#undef FACTOR\n#define FACTOR 2002\n");
    commit(&scratch);
    scratch.write("include/outer.h", "#error the work tree takes no part\n");
    let mut command = scratch.asmcanon();
    command.current_dir(scratch.path("src")).args(["diff", "--rev", "HEAD~..HEAD", "x.c"]);
    finish(&scratch, command.args(["--", "-I../include"])).exits(1).prints("1001").prints("2002");
}

#[test]
fn generated_headers_come_from_disk_with_a_note() {
    let scratch = project();
    scratch.write("build/config.h", "#define scale configured\n");
    asmcanon(&scratch, "diff --rev HEAD src/x.c -- -Iinclude -include build/config.h")
        .exits(0)
        .warns("not in HEAD, so read from disk: build/config.h");
}

#[test]
fn a_way_back_into_the_work_tree_is_an_error() {
    let scratch = project();
    let header = scratch.path("include/factor.h");
    scratch.write("build/all.h", format!("#include \"{}\"\n", header.display()));
    scratch.write("build/indirect.h", "#include \"all.h\"\n");
    scratch.write("include/factor.h", "#define FACTOR 2002\n");
    let line = "diff --rev HEAD src/x.c -- -Iinclude -include";
    asmcanon(&scratch, &format!("{line} build/indirect.h"))
        .fails("include/factor.h: the compiler read the work tree's version");
    // This much is what CMake does for a precompiled header.
    asmcanon(&scratch, &format!("{line} build/all.h")).exits(1).prints("1001");
}

#[cfg(unix)]
#[test]
fn links_lead_to_the_revision_s_files() {
    let scratch = project();
    scratch.run("ln -s include linked");
    commit(&scratch);
    scratch.write("include/factor.h", "#define FACTOR 2002\n");
    without_a_trace(&scratch, "diff --rev HEAD src/x.c -- -Ilinked").exits(1).prints("1001");
    scratch.run("rm linked");
    scratch.write("linked/factor.h", "#define FACTOR 3003\n");
    scratch.run("git add linked");
    without_a_trace(&scratch, "diff --rev HEAD src/x.c -- -Ilinked").prints("1001").prints("3003");
}

#[test]
fn nvcc_and_rustc_read_the_revision_too() {
    let scratch = repository(&[
        (
            "k.cu",
            "#include <cassert>\n#include \"n.h\"\n__global__ void k(int *p) { assert(p); *p = N; }",
        ),
        ("n.h", "#define N 1001"),
        ("lib.rs", "mod n; #[no_mangle] pub fn f(p: &[u32]) -> u32 { p[1] ^ n::N }"),
        ("n.rs", "pub const N: u32 = 1001;"),
    ]);
    scratch.write("n.h", "#define N 2002");
    scratch.write("n.rs", "pub const N: u32 = 2002;");
    for (compiler, source) in [("nvcc -O3", "k.cu"), ("rustc -O", "lib.rs")] {
        if have(&[&compiler[..compiler.find(' ').unwrap()]]) {
            let source = scratch.path(source);
            let line = format!("diff -U0 --rev HEAD {} -- {compiler}", source.display());
            let diff = asmcanon(&scratch, &line).exits(1).prints("1001").prints("2002").out;
            assert_eq!(diff.lines().filter(|line| line.starts_with("@@")).count(), 1, "{diff}");
        }
    }
}

#[test]
fn says_what_the_revision_lacks() {
    let scratch = project();
    asmcanon(&scratch, "diff --rev nonsense src/x.c").fails("unknown revision 'nonsense'");
    asmcanon(&scratch, "diff --rev HEAD src/x.c").fails("failed on src/x.c in HEAD");
    asmcanon(&scratch, "diff --rev HEAD x.s").fails("use `asmcanon git diff`");
    scratch.write("new.c", "int n;");
    asmcanon(&scratch, "diff --rev HEAD new.c").exits(0).warns("read from disk: new.c");
    scratch.run("git add new.c");
    asmcanon(&scratch, "diff --rev HEAD new.c").fails("new.c: there is no such file in HEAD");
}
