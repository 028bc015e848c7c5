use crate::support::{Scratch, have};
use crate::{adding, diff, folders, function, hostile_folders};
use expect_test::expect;

#[test]
fn the_worst_comes_first() {
    let outcome = diff(&folders(), "old new --format summary");
    assert_eq!((outcome.status, outcome.errors.as_str()), (1, ""));
    expect![[r#"
        5 of 7 functions differ, in 2 of 3 files: 2 worse, 1 better, 1 added, 1 removed
        old/ -> new/

                        before  after  change         worse  better  worst
          instructions      49    113     +64  +131%      2       1  doubles +20
          live integer       8      6      -2   -25%      0       0
          unchanged: frame 48

        Worse
          doubles (a.s)  instructions 20 -> 40 (+100%)
          grows (a.s)    instructions 10 -> 11 (+10%)

        Better
          shrinks (b.s)  instructions 8 -> 4 (-50%)

        Added
          comes (b.s)  50 instructions

        Removed
          goes (b.s)  3 instructions
    "#]]
    .assert_eq(&outcome.out);
}

#[test]
fn equal_folders_say_how_much_was_compared() {
    let scratch = folders();
    scratch.write("copy/a.s", scratch.read("old/a.s"));
    scratch.write("copy/b.s", scratch.read("old/b.s").replace('\t', "  "));
    scratch.write("copy/c.s", scratch.read("old/c.s"));
    let outcome = diff(&scratch, "old copy --format summary");
    assert_eq!(outcome.status, 0);
    expect![[r#"
        No difference in 3 files, 6 functions, 49 instructions; 4 identical, 2 the same up to names
        old/ -> copy/
    "#]]
    .assert_eq(&outcome.out);
}

#[test]
fn what_failed_is_in_the_verdict_and_has_its_list() {
    let scratch = folders();
    std::os::unix::fs::symlink("nowhere", scratch.path("new/lost.s")).unwrap();
    let outcome = diff(&scratch, "old new --format summary");
    assert_eq!(outcome.status, 2);
    assert!(outcome.out.starts_with("Not all was compared (1 error)."), "{}", outcome.out);
    assert!(outcome.out.contains("Not compared\n  new/lost.s"), "{}", outcome.out);
}

#[test]
fn functions_with_one_change_are_one_entry() {
    let scratch = Scratch::new();
    let file = |bodies: [&str; 4]| -> String {
        let registers = ["%ecx", "%r9d", "%r8d", "%ecx"];
        let one = |at: usize| {
            let body = format!("movl {at}(%rdi), R; {} movl R, (%rsi); ret", bodies[at]);
            function(&format!("f{at}"), &body.replace('R', registers[at]))
        };
        (0..4).map(one).collect()
    };
    scratch.write("old.s", file([""; 4]));
    scratch.write("new.s", file(["negl R;", "negl R;", "negl R;", "notl R;"]));
    let out = diff(&scratch, "old.s new.s --format summary").out;
    expect![[r#"
        Worse
          f0  instructions 3 -> 4 (+33%); a like change in 2 others
          f3  instructions 3 -> 4 (+33%)
    "#]]
    .assert_eq(&out[out.find("Worse").unwrap()..]);
}

#[test]
fn long_names_are_short_and_distinct() {
    let scratch = Scratch::new();
    let instance = |width: u32, kind: char| {
        format!(
            "_ZN9long_name9namespace6kernelINS_15tuning_policy_tILi{width}ELi4EEE{kind}EEvPT0_S4_m"
        )
    };
    let names = [instance(128, 'f'), instance(128, 'd'), instance(256, 'f')];
    scratch.write("old.s", names.iter().map(|name| adding(name, 1)).collect::<String>());
    scratch
        .write("new.s", names.iter().zip(2..).map(|(name, n)| adding(name, n)).collect::<String>());
    let out = diff(&scratch, "old.s new.s --format summary").out;
    expect![[r#"
        Worse
          long_name::namespace::kernel<…>(…) [256]          instructions 3 -> 6 (+100%)
          long_name::namespace::kernel<…>(…) [128, double]  instructions 3 -> 5 (+67%)
          long_name::namespace::kernel<…>(…) [128, float]   instructions 3 -> 4 (+33%)
    "#]]
    .assert_eq(&out[out.find("Worse").unwrap()..]);
}

#[test]
fn an_object_has_its_size_and_an_equal_one_is_not_disassembled() {
    if !have(&["as", "objdump"]) {
        return;
    }
    let scratch = folders();
    scratch.run("as old/a.s -o old.o");
    scratch.run("as new/a.s -o new.o");
    let out = diff(&scratch, "old.o new.o --format summary").out;
    let row = out.lines().find(|line| line.trim_start().starts_with("bytes")).unwrap();
    assert_eq!(row.split_whitespace().collect::<Vec<_>>()[..4], ["bytes", "96", "159", "+63"]);

    scratch.run("cp old.o copy.o");
    let without_tools = |arguments: &[&str]| {
        let mut command = scratch.asmcanon();
        command.env("PATH", "").args(["diff", "old.o", "copy.o"]).args(arguments).assert()
    };
    without_tools(&[]).success();
    let verdict = "No difference in 1 file; 1 file equal byte for byte\nold.o -> copy.o\n";
    without_tools(&["--format", "summary"]).success().stdout(verdict);
    without_tools(&["--fail-if", "instructions>1"]).code(2);
}

#[test]
fn stat_can_leave_out_what_is_the_same() {
    let scratch = folders();
    assert!(diff(&scratch, "old/a.s new/a.s --stat").out.contains("stays"));
    let out = diff(&scratch, "old/a.s new/a.s --stat --changed-only").out;
    assert!(out.contains("doubles") && !out.contains("stays"), "{out}");
}

#[test]
fn revisions_have_every_format() {
    let scratch = folders();
    scratch.run("git -C old init -q");
    scratch.run("git -C old add .");
    scratch.run("cp new/a.s old/a.s");
    for format in ["summary", "side-by-side", "markdown", "html", "stat", "json", "unified"] {
        let mut command = scratch.asmcanon();
        let output =
            command.current_dir(scratch.path("old")).args(["git", "diff", "--format", format]);
        let out = String::from_utf8(output.assert().code(1).get_output().stdout.clone()).unwrap();
        assert!(out.contains("doubles") && out.contains("a.s"), "{format}: {out}");
    }
}

#[test]
fn no_input_steers_a_terminal() {
    let scratch = hostile_folders();
    for format in ["summary", "side-by-side", "markdown", "html"] {
        let out = diff(&scratch, &format!("old new --format {format}")).out;
        assert!(out.contains("onerror") && !out.contains('\u{1b}'), "{format}: {out}");
    }
}

#[test]
fn a_name_whose_noise_is_marked_is_demangled_too() {
    let scratch = folders();
    for (file, body) in [("one.s", ""), ("two.s", "nop\n")] {
        let name = "_ZN3cub16_V_300500_SM_9004ScanEPi";
        scratch
            .write(file, format!(".type {name}, @function\n{name}:\n{body}movl $1, %eax\nret\n"));
    }
    let out = diff(&scratch, "one.s two.s --format summary").out;
    assert!(out.contains("cub::_V_0::Scan(int*)"), "{out}");
}
