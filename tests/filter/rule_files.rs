//! Rule files as a user writes them.

use crate::support::{Scratch, project_file};

fn with_rules(rules: &str, text: &str) -> String {
    let scratch = Scratch::new();
    scratch.write("my.yaml", rules);
    crate::squeezed(&scratch.canonical(text, &["--rules", "my.yaml"]))
}

#[test]
fn the_examples_of_the_built_in_rules_hold() {
    let report = Scratch::new().run("asmcanon rules check");
    assert!(report.contains("rules/x86.yaml: ") && report.contains("rules/ptx.yaml: "), "{report}");
}

#[test]
fn an_entry_that_fails_only_in_a_derived_dialect_is_refused() {
    let scratch = Scratch::new();
    // x86 has a class of that name, which replaces this one.
    let class = "registers: {integer: {views: [{prefix: r, names: mine}]}}";
    let entry = "instructions: [{names: op, reads: mine}]";
    scratch.write("my.yaml", format!("version: 1\nextends: gas\n{class}\n{entry}\n"));
    scratch.write("f.s", "f:\n movl (%rdi), %eax\n ret\n");
    let refused = scratch.asmcanon().args(["--rules", "my.yaml", "f.s"]).assert().code(2);
    refused.stdout("").stderr("asmcanon: my.yaml:3: `mine`: no such register\n");
}

#[test]
fn list_and_show() {
    let scratch = Scratch::new();
    let list = scratch.run("asmcanon rules list");
    assert!(list.lines().any(|line| line.starts_with("x86 ") && line.contains("+intel")), "{list}");
    assert_eq!(
        scratch.run("asmcanon rules show ptx"),
        std::fs::read_to_string(project_file("rules/ptx.yaml")).unwrap()
    );
    scratch.asmcanon().args(["rules", "show", "vax"]).assert().code(2);
}

#[test]
fn three_lines_make_a_family_of_symbols_canonical() {
    let rules = "version: 1\nextends: ptx\nsymbols: [{match: '__shared_mem_(\\d+)'}, {match: 'kernel_(\\d+)'}]\n";
    let kernel = |n: u32| {
        format!(
            ".target sm_80\n.shared .b8 __shared_mem_{n}[4];\n.entry kernel_{n}() {{ st.shared.u8 [__shared_mem_{n}], 0; }}\n"
        )
    };
    assert_eq!(with_rules(rules, &kernel(17)), with_rules(rules, &kernel(1085)));
    assert!(with_rules(rules, &kernel(17)).contains(".entry kernel_#()"));
}

#[test]
fn patterns_drop_and_rewrite_and_may_look_around() {
    let rules = "version: 1\nextends: x86\ndrop: [{match: '^\\s*nop$'}]\nrewrite: [{match: '(?<=tmp)\\d+(_\\w+)', with: '$1'}]\n";
    assert_eq!(
        with_rules(rules, "f:\n nop\n movq %rdi, tmp31_a(%rip)\n ret\n"),
        "f:\nmovq %rdi, tmp_a(%rip)\nret\n"
    );
}

#[test]
fn a_new_dialect_is_a_rule_file() {
    let rules = "
version: 1
name: toy
detect: {lines: [.toy]}
syntax: {comments: ';'}
registers: {general: {views: [{prefix: g, names: 'g{0..7}'}]}}
convention: {integers: g0 g1, results: g0, saved: g6 g7}
labels: {local: 'L#'}
instructions:
  - {names: load twice, operands: w r}
  - {names: done, flow: return}
";
    let output = with_rules(rules, ".toy\nf:\n load g4, [g1] ; fetch\n twice g0, g4\n done\n");
    assert_eq!(output, ".toy\nf:\nload %g_load, [g1]\ntwice g0, %g_load\ndone\n");
}

#[test]
fn a_bad_rule_file_gives_file_line_and_cause() {
    for (rules, message) in [
        ("version: 1\nextends: ptx\nsymbls: []\n", "my.yaml:3: unknown field `symbls`"),
        ("version: 1\nextends: ptx\nsymbols:\n  - match: 'a('\n", "my.yaml:4: `a(`: bad pattern"),
        (
            "version: 1\nextends: x86\ninstructions:\n  - {names: f, reads: rzx}\n",
            "my.yaml:4: `rzx`: no such register",
        ),
        (
            "version: 1\nextends: x86\ninstructions:\n  - {names: f, operands: w q}\n",
            "my.yaml:4: `q`: an operand's role",
        ),
        ("version: 1\nextends: vax\n", "my.yaml:2: `vax`: no such dialect"),
        (
            "version: 2\nextends: ptx\n",
            "my.yaml:1: `version`: this asmcanon reads version 1, not 2",
        ),
        ("extends: ptx\n", "my.yaml:1: `version`: missing"),
        (
            "version: 1\nextends: ptx\nexamples:\n  - {same: not so, a: 'ret;', b: 'exit;'}\n",
            "my.yaml:4: `not so`: should be the same",
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write("my.yaml", rules);
        let output = scratch.asmcanon().args(["rules", "check", "my.yaml"]).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && errors.contains(message), "{message}: {errors}");
    }
}
