use crate::support::{Scratch, have, project_file, stdout_of};
use crate::{adding, diff, folders, function};
use serde_json::{Value, json};

/// The functions that meet `condition`, or `None` for trouble.
fn meeting(scratch: &Scratch, condition: &str) -> Option<Vec<String>> {
    let outcome = diff(scratch, &format!("old new --json --fail-if {condition}"));
    let document: Value =
        serde_json::from_str(&outcome.out).ok().filter(|_| outcome.status != 2)?;
    let failed = document["failed"].as_array().unwrap();
    assert_eq!(outcome.status, i32::from(!failed.is_empty()));
    Some(failed.iter().map(|it| it["function"].as_str().unwrap().to_owned()).collect())
}

#[test]
fn conditions_of_growth_and_of_size() {
    let scratch = folders();
    for (condition, functions) in [
        ("instructions>+0", &["grows", "doubles"][..]),
        ("instructions>+1", &["doubles"]),
        ("instructions>+9.9%", &["grows", "doubles"]),
        ("instructions>+10%", &["doubles"]),
        ("instructions>+100%", &[]),
        ("instructions<-0", &["shrinks"]),
        ("instructions<-50%", &[]),
        ("instructions>40", &["comes"]),
        ("instructions<4", &["idle"]),
        ("opcodes.addl>+5", &["doubles"]),
        ("opcodes.idivl>0", &[]),
        ("peak_live>+0", &[]),
        ("frame_bytes>8 --fail-if calls>+0", &[]),
        ("instructions>+0 -f grows", &["grows"]),
    ] {
        assert_eq!(meeting(&scratch, condition).expect(condition), functions, "{condition}");
    }
}

#[test]
fn every_figure_of_stat_can_be_a_condition() {
    let scratch = folders();
    let document: Value =
        serde_json::from_str(&scratch.run("asmcanon stat --json old/a.s")).unwrap();
    for (key, value) in document["files"][0]["functions"][0].as_object().unwrap() {
        let members = value.as_object().into_iter().flatten().map(|it| format!("{key}.{}", it.0));
        let is_figure = !value.is_object() && key != "name" && key != "line";
        for key in members.chain(is_figure.then(|| key.clone())) {
            assert_eq!(meeting(&scratch, &format!("{key}>999")), Some(Vec::new()), "{key}");
        }
    }
}

#[test]
fn every_format_names_the_function() {
    let scratch = folders();
    let with =
        |format: &str| diff(&scratch, &format!("old new --fail-if instructions>+50% {format}"));
    let line =
        "asmcanon: new/a.s: doubles meets instructions>+50%: instructions 20 -> 40 (+100%)\n";
    for format in ["", "-y", "--stat", "--format html", "--format markdown"] {
        assert_eq!(with(format).errors, line, "{format}");
    }
    let failure = "Failed: 1 function meets instructions>+50%\n  doubles (a.s)";
    assert!(with("--format summary").out.contains(failure));
    let document: Value = serde_json::from_str(&with("--json").out).unwrap();
    let failed = json!([{
        "condition": "instructions>+50%", "file": "new/a.s", "function": "doubles", "old": 20, "new": 40
    }]);
    assert_eq!(document["failed"], failed);
    let quiet = with("-q");
    assert_eq!((quiet.status, quiet.out + &quiet.errors), (1, String::new()));
}

#[test]
fn what_cannot_be_checked_does_not_pass() {
    let scratch = folders();
    let trouble = |condition: &str| {
        let outcome = diff(&scratch, &format!("old new --fail-if {condition}"));
        assert_eq!(outcome.status, 2, "{condition}");
        outcome.errors
    };
    assert!(trouble("registers>+0").contains("no function has the figure"));
    assert!(trouble("peak_live.intger>+0").contains("no function has the figure"));
    assert!(trouble("instructions").contains("in quotes"));
    assert!(trouble("instrs>3").contains("frame_bytes"));
    assert!(trouble("calls>5%").contains("is no limit"));
    assert!(trouble("calls>+nan").contains("is no limit"));

    scratch.write("old/d.s", adding("lost", 1));
    scratch.write("new/d.s", function("lost", "jmp .+5; ret"));
    assert!(trouble("frame_bytes>+0").contains("lost differs, and lacks the figure"));
    scratch.write("new/d.s", "no assembly");
    assert!(trouble("instructions>+900%").contains("new/d.s"));
}

#[test]
fn a_function_that_moves_to_another_file_is_still_guarded() {
    let scratch = folders();
    scratch.write("old/d.s", adding("wanders", 1));
    scratch.write("new/e.s", adding("wanders", 30));
    assert_eq!(meeting(&scratch, "instructions>+200%").unwrap(), ["wanders"]);
}

#[test]
fn mnemonics_take_globs_and_an_unused_one_gets_a_note() {
    let scratch = folders();
    assert_eq!(meeting(&scratch, "opcodes.add*>+5").unwrap(), ["doubles"]);
    let outcome = diff(&scratch, "old new --stat --fail-if opcodes.add>+5");
    assert_eq!(outcome.status, 0);
    assert!(outcome.errors.contains("no function on either side has add;"), "{}", outcome.errors);
}

#[test]
fn cut_markdown_keeps_the_outcomes() {
    let scratch = Scratch::new();
    let file = |count| (0..80).map(|at| adding(&format!("f{at}"), count)).collect::<String>();
    scratch.write("old.s", file(1));
    scratch.write("new.s", file(2));
    let gate = "--fail-if calls>+0 --fail-if instructions>+0";
    let line = format!("old.s new.s --format markdown --top 80 --max-chars 2000 {gate}");
    let out = diff(&scratch, &line).out;
    assert!(out.len() <= 2000 && out.contains("Failed: 80 functions meet"), "{out}");
}

#[test]
fn a_file_that_was_not_compared_fails_the_gate_beside_any_difference() {
    let scratch = Scratch::new();
    scratch.run("git init -q");
    scratch.write(".gitattributes", "hidden.s -diff\n");
    for count in [1, 9] {
        scratch.write("hidden.s", adding("hidden", count));
        scratch.write("shown.s", function("shown", &format!("movl ${count}, %eax; ret")));
        scratch.run("git add .");
        scratch.run("git -c user.name=Test -c user.email=test@example.com commit -qm edit");
    }
    let line = ["git", "diff", "HEAD~..HEAD", "--fail-if", "instructions>+0"];
    scratch.asmcanon().args(line).assert().code(2);
    scratch.asmcanon().args(line).arg("--text").assert().code(1);
}

#[test]
fn the_bytes_of_a_cold_part_count() {
    if !have(&["x86_64-linux-gnu-gcc", "objdump"]) {
        return;
    }
    let scratch = Scratch::new();
    for (side, cold) in [("old", ""), ("new", "incl (%rdi);")] {
        let part = function("f.cold", &format!(".Lcold: {cold} ud2")).replace(".globl f.cold", "");
        let hot = function("f", "testl %esi, %esi; js .Lcold; ret");
        scratch.write("f.s", format!(".section .text.unlikely\n{part}.text\n{hot}"));
        scratch.run(&format!("x86_64-linux-gnu-gcc -shared -nostdlib f.s -o {side}"));
    }
    assert_eq!(meeting(&scratch, "bytes>+1").unwrap(), ["f"]);
}

/// Lints the workflow of the manual, and runs its comparison on a project.
#[test]
fn the_workflow_is_sound() {
    if !have(&["actionlint", "shellcheck", "gcc", "make"]) {
        return;
    }
    let manual = std::fs::read_to_string(project_file("docs/reports.md")).unwrap();
    let workflow = manual.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let scratch = Scratch::new();
    scratch.write("code.yml", workflow);
    scratch.run("actionlint code.yml");

    scratch.write("Makefile", "libx.so: x.c\n\tgcc -O2 -shared -fPIC x.c -o $@\n");
    scratch.run("git init -q");
    for body in ["a + b", "a / b + a % 7"] {
        scratch.write("x.c", format!("int mix(int a, int b) {{ return {body}; }}"));
        scratch.run("git add .");
        scratch.run("git -c user.name=Test -c user.email=test@example.com commit -qm edit");
    }
    let workflow: serde_yaml::Value = serde_yaml::from_str(workflow).unwrap();
    let step = |at: usize| {
        let script = workflow["jobs"]["compare"]["steps"][at]["run"].as_str().unwrap();
        let mut shell = scratch.command("bash");
        shell.args(["-ec", script]).env("GITHUB_STEP_SUMMARY", "summary.md").output().unwrap()
    };
    assert_eq!(step(2).status.code(), Some(1));
    stdout_of(step(3));
    assert!(scratch.read("summary.md").contains("meets** `instructions>+5%`\n\n- `mix`"));
}
