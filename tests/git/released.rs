//! The files of earlier releases keep working. released/README.md says what each is.

use serde_json::Value;

use crate::repo::{GCC, PTX, Repo, assert_has, assert_only_the_edit, edited, renamed, with_git};
use crate::support::project_file;

/// A repository with the samples in ~/released.
fn with_samples() -> Repo {
    let repo = Repo::new();
    repo.sh(&format!("cp -R '{}' ~", project_file("tests/git/released").display()));
    repo
}

#[test]
fn a_set_up_works_and_can_be_renewed_and_removed() {
    let repo = with_git!(with_samples());
    let state = || repo.sh("cat .git/config .git/info/attributes; ls .git/hooks");
    repo.write(".git/info/attributes", "*.png binary\n");
    let before = state();
    repo.sh("cat ~/released/set-up/config >>.git/config; cp ~/released/set-up/attributes .git/info
        cp ~/released/set-up/hooks/* .git/hooks; chmod +x .git/hooks/asmcanon-* .git/hooks/pre-commit");

    let report = repo.exits(0, "asmcanon git status");
    assert_has(&report, &["with a driver: 2", "noise, summary, snapshot, fresh"]);
    assert!(!report.contains("note"), "{report}");
    repo.write("k.ptx", edited(PTX));
    assert_only_the_edit(&repo.sh("git diff"), "shift");
    assert_only_the_edit(&repo.sh("git difftool -y -t asmcanon"), "shift");
    repo.write("k.ptx", renamed(PTX));
    repo.write(".asmcanon-fresh.yaml", "version: 1\nfiles: []\n");
    assert_has(&repo.exits(1, "git commit -am noise"), &["names only"]);

    assert!(!repo.sh("asmcanon git install --hook noise,summary,snapshot,fresh").contains("kept"));
    assert_eq!(repo.read(".git/info/attributes").matches("# begin asmcanon").count(), 1);
    repo.sh("asmcanon git uninstall");
    assert_eq!(state(), before);
}

#[test]
fn a_snapshot_is_regenerated_with_the_next_commit() {
    let repo = with_git!(with_samples());
    repo.commit("sums.s.canon", include_str!("released/sums.s.canon"));
    let told = repo.exits(1, "asmcanon hook snapshot");
    assert_has(&told, &["sums.s.canon: regenerated: it had format 1"]);
    assert!(repo.read("sums.s.canon").ends_with(&repo.canonical(GCC, &[])));
    repo.sh("git add -A; asmcanon hook snapshot");

    repo.sh("sed s/1234/4321/ ~/released/sums.s.canon >edited.canon");
    assert_has(&repo.exits(1, "asmcanon diff ~/released/sums.s.canon edited.canon"), &["4321"]);
}

#[test]
fn a_snapshot_takes_on_the_new_spellings_once() {
    let repo = with_git!(Repo::new());
    repo.commit("spellings.s", include_str!("released/spellings.s"));
    repo.commit("spellings.s.canon", include_str!("released/spellings.s.canon"));
    assert_has(&repo.read("spellings.s.canon"), &["0(%r_arg1)", "$0x7f", "%e_ld0, %e_ld0"]);

    let told = repo.exits(1, "asmcanon hook snapshot");
    assert_has(&told, &["spellings.s.canon: regenerated: it had format 1"]);
    assert_has(&repo.read("spellings.s.canon"), &[" (%r_arg1)", "$127", "%e_ld.old, %e_ld"]);
    assert_eq!(repo.exits(0, "git add -A; asmcanon hook snapshot"), "");
}

#[test]
fn rule_files_load_and_act() {
    let repo = with_git!(with_samples());
    repo.sh("tar -xzf ~/released/dialects.tar.gz; for file in *.yaml; do asmcanon --rules $file k.ptx; done");
    for (dialect, name, text) in [("x86", "sums.s", GCC), ("ptx", "k.ptx", PTX)] {
        let diff = format!("asmcanon diff --rules {dialect}.yaml {name} new");
        repo.write("new", renamed(text));
        repo.exits(0, &diff);
        repo.write("new", edited(text));
        assert_only_the_edit(&repo.exits(1, &diff), "");
    }
    repo.write("f.s", "f:\n movq %rdi, tmp31_a(%rip)\n nop\n jmp stage_7\n");
    let text = repo.sh("asmcanon --rules ~/released/extension.yaml f.s");
    assert!(text.contains("tmp_a") && !text.contains("nop"), "{text}");
}

#[test]
fn a_list_of_sources_is_read() {
    let repo = with_git!(with_samples());
    repo.write("sums.c", include_str!("fixtures/sums.c"));
    repo.sh("cp ~/released/fresh.yaml .asmcanon-fresh.yaml");
    assert_has(&repo.exits(1, "asmcanon hook fresh"), &["one.s is missing", "two.s is missing"]);
    repo.sh("asmcanon hook fresh --update; asmcanon hook fresh");
    assert_ne!(repo.read("one.s"), repo.read("two.s"));
}

#[test]
fn json_keeps_its_fields() {
    let repo = with_git!(Repo::new());
    repo.write("new.s", GCC.replace("1234", "4321"));
    for (status, command, released) in [
        (1, "diff --json sums.s new.s", include_str!("released/diff.json")),
        (0, "stat --json sums.s k.ptx", include_str!("released/stat.json")),
    ] {
        let current = repo.exits(status, &format!("asmcanon {command}"));
        let [released, current] = [released, &current].map(|text| text.parse::<Value>().unwrap());
        assert_eq!(current["version"], 1);
        assert_within(&released, &current, command);
    }
}

/// Fields may be added and figures may move, but words and truth values stay.
fn assert_within(released: &Value, current: &Value, place: &str) {
    match (released, current) {
        (Value::Object(fields), Value::Object(now)) => {
            for (name, value) in fields {
                let place = format!("{place}.{name}");
                assert_within(value, now.get(name).expect(&place), &place);
            }
        }
        (Value::Array(items), Value::Array(now)) if items.len() == now.len() => {
            items.iter().zip(now).for_each(|(item, now)| assert_within(item, now, place));
        }
        (Value::Number(_), Value::Number(_)) => {}
        _ => assert_eq!(current, released, "{place}"),
    }
}
