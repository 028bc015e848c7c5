//! `asmcanon hook fresh`.

use crate::support::Scratch;
use crate::{SCALE, asmcanon, commit, finish, repository, with_files, without_a_trace};

const LIST: &str = "
version: 1
command: gcc -O2
files:
  - { source: src/sum.c, assembly: gen/sum.s }
  - { source: src/scale.c, assembly: gen/scale.s, command: [gcc, -O2, -include, factor.h] }
";

const FILES: [(&str, &str); 4] = [
    (".asmcanon-fresh.yaml", LIST),
    ("src/sum.c", "int sum(int *p, int n) { int s = 0; while (n--) s += p[n]; return s; }"),
    ("src/scale.c", SCALE),
    ("factor.h", "#define FACTOR 1001"),
];

fn project() -> Scratch {
    let scratch = repository(&FILES);
    asmcanon(&scratch, "hook fresh --update").exits(0);
    commit(&scratch);
    scratch
}

#[test]
fn update_creates_the_compiler_s_own_output() {
    let scratch = with_files(&FILES);
    without_a_trace(&scratch, "hook fresh").exits(1).prints("gen/sum.s is missing");
    asmcanon(&scratch, "hook fresh --update").exits(0).prints("wrote gen/sum.s");
    scratch.run("gcc -O2 -S src/sum.c -o by-hand.s");
    assert_eq!(scratch.read("gen/sum.s"), scratch.read("by-hand.s"));
    assert_eq!(without_a_trace(&scratch, "hook fresh").exits(0).out, "");
}

#[test]
fn the_checkout_s_path_stays_out_of_the_assembly() {
    let list = "version: 1\nfiles:\n- { source: src/x.c, assembly: a.s }\n\
        - { source: src/x.c, assembly: b.s, command: cd build && gcc }";
    let source = "const char *where = __FILE__;";
    let scratch = with_files(&[("list.yaml", list), ("src/x.c", source), ("build/.keep", "")]);
    asmcanon(&scratch, "hook fresh --update --config list.yaml").exits(0);
    assert!(scratch.read("a.s").contains("\"src/x.c\""));
    assert!(scratch.read("b.s").contains("\"../src/x.c\""));
}

#[test]
fn only_what_really_differs_is_stale_and_rewritten() {
    let scratch = project();
    let renamed = scratch.read("gen/sum.s").replace(".L", ".L7");
    assert_ne!(renamed, scratch.read("gen/sum.s"));
    scratch.write("gen/sum.s", &renamed);
    asmcanon(&scratch, "hook fresh").exits(0);

    scratch.write("factor.h", "#define FACTOR 2002");
    without_a_trace(&scratch, "hook fresh").exits(1).prints("gen/scale.s is stale").omits("sum.s");
    let mut from_below = scratch.asmcanon();
    from_below.current_dir(scratch.path("src")).args(["hook", "fresh", "--update"]);
    finish(&scratch, &mut from_below).exits(0);
    assert!(scratch.read("gen/scale.s").contains("2002"));
    assert_eq!(scratch.read("gen/sum.s"), renamed);
}

#[test]
fn what_is_stale_is_shown_with_its_cost() {
    let scratch = project();
    scratch.write("factor.h", "#define FACTOR 2002");
    asmcanon(&scratch, "hook fresh").exits(1).prints("  -\timull").prints("$2002");
    scratch.write("factor.h", "#define FACTOR 1001 + 7");
    asmcanon(&scratch, "hook fresh").exits(1).prints("instructions 2 -> ");
}

#[test]
fn an_entry_may_name_the_functions_that_count() {
    let list = |function: &str| {
        format!("version: 1\nfiles:\n- {{ source: x.c, assembly: x.s, function: {function} }}")
    };
    let source = |hot: u32, cold: u32| {
        format!("int hot() {{ return {hot}; }} int rare() {{ return {cold}; }}")
    };
    let scratch = with_files(&[("list.yaml", &list("hot")), ("x.c", &source(1, 2))]);
    asmcanon(&scratch, "hook fresh --config list.yaml --update").exits(0);
    scratch.write("x.c", source(1, 3));
    asmcanon(&scratch, "hook fresh --config list.yaml").exits(0);
    scratch.write("x.c", source(4, 3));
    asmcanon(&scratch, "hook fresh --config list.yaml").exits(1).prints("stale: hot").omits("rare");
    scratch.write("list.yaml", list("[hot, gone]"));
    asmcanon(&scratch, "hook fresh --config list.yaml").exits(2).warns("gone");
}

#[test]
fn a_failed_compile_keeps_its_file_and_the_rest_go_on() {
    let scratch = project();
    let good = scratch.read("gen/sum.s");
    scratch.write("src/sum.c", "int sum( {");
    scratch.write("factor.h", "#define FACTOR 2002");
    asmcanon(&scratch, "hook fresh --update").exits(2).warns("failed on src/sum.c");
    assert_eq!(scratch.read("gen/sum.s"), good);
    assert!(scratch.read("gen/scale.s").contains("2002"));
}

#[test]
fn a_commit_is_judged_by_what_is_staged() {
    let scratch = project();
    scratch.run("asmcanon git install --hook fresh");
    let commits = |options: &[&str]| {
        let mut git = scratch.command("git");
        git.args(["commit", "-qm", "edit", "--allow-empty"]).args(options);
        git.output().unwrap().status.success()
    };
    scratch.write("factor.h", "#define FACTOR 2002");
    assert!(commits(&[]), "the edit is not staged");
    assert!(!commits(&["-a"]));
    scratch.run("git add factor.h");
    asmcanon(&scratch, "hook fresh --update").exits(0);
    assert!(!commits(&[]), "the new assembly is not staged");
    asmcanon(&scratch, "hook fresh --staged").exits(1).prints("gen/scale.s is stale");
    assert!(commits(&["-a"]));
}

#[cfg(unix)]
#[test]
fn nothing_else_runs_the_file_s_commands() {
    let scratch = project();
    crate::write_script(&scratch, "gcc", "touch ran; exit 1");
    scratch.write(".asmcanon-fresh.yaml", LIST.replace("gcc", "./gcc"));
    scratch.run("asmcanon git install");
    assert!(scratch.run("git log -p").contains("asmcanon:"));
    scratch.run("asmcanon hook noise");
    assert!(!scratch.path("ran").exists());
    asmcanon(&scratch, "hook fresh").exits(2);
    assert!(scratch.path("ran").exists());
}

#[test]
fn a_bad_list_is_refused() {
    let scratch = with_files(&[("x.c", SCALE)]);
    asmcanon(&scratch, "hook fresh").fails(".asmcanon-fresh.yaml: No such file");
    let entry = "{ source: x.c, assembly: x.s }";
    for (list, cause) in [
        ("version: 2\nother: 1".to_owned(), "this is version 2"),
        ("version: 1\nfiles: [{ source: x.c, asm: x.s }]".to_owned(), "unknown field `asm`"),
        ("version: 1\nfiles: [{ source: x.c, assembly: ./x.c }]".to_owned(), "both a source and"),
        (format!("version: 1\nfiles: [{entry}, {entry}]"), "listed twice"),
    ] {
        scratch.write("list.yaml", list);
        without_a_trace(&scratch, "hook fresh --update --config list.yaml").fails(cause);
    }
}
