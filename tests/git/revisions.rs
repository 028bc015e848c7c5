//! The two-sided comparison: `asmcanon git diff`, the external driver and the difftool.

use crate::repo::{GCC, PTX, Repo, assert_has, assert_only_the_edit, edited, renamed, with_git};

#[test]
fn each_form_compares_what_git_diff_would() {
    let repo = with_git!(Repo::new());
    repo.write("k.ptx", renamed(PTX));
    assert_eq!(repo.exits(0, "asmcanon git diff"), "");
    repo.write("k.ptx", edited(PTX));
    let shows_edit = |arguments: &str| {
        let diff = repo.exits(1, &format!("asmcanon git diff {arguments}"));
        assert_has(&diff, &["--- a/k.ptx\n+++ b/k.ptx\n"]);
        assert_only_the_edit(&diff, "shift");
    };
    ["", "HEAD", "k.ptx", "HEAD -- '*.ptx'"].into_iter().for_each(shows_edit);
    repo.exits(0, "asmcanon git diff --cached; git add k.ptx; asmcanon git diff");
    ["--cached", "--staged main", "HEAD"].into_iter().for_each(shows_edit);

    repo.sh("git switch -qc topic; git commit -m edit; git switch -q main");
    ["main topic", "main..topic", "..topic"].into_iter().for_each(shows_edit);
    repo.commit("sums.s", edited(GCC));
    ["main...topic", "main topic -- ':!*.s'"].into_iter().for_each(shows_edit);
}

#[test]
fn paths_start_at_the_current_folder_and_a_named_file_needs_no_pattern() {
    let repo = with_git!(Repo::new());
    repo.commit("sub/-a é.txt", PTX);
    repo.write("sub/-a é.txt", edited(PTX));
    repo.write("sums.s", edited(GCC));
    assert_only_the_edit(&repo.exits(1, "cd sub; asmcanon git diff"), "total");
    assert_only_the_edit(&repo.exits(1, "cd sub; asmcanon git diff -- './-a é.txt'"), "shift");
}

#[test]
fn stat_counts_structural_lines_and_follows_moves() {
    let repo = with_git!(Repo::new());
    repo.sh("git mv k.ptx moved.ptx; git rm -q sums.s; ln -s moved.ptx link.ptx");
    repo.commit("moved.ptx", edited(PTX));
    let stat = repo.exits(1, "asmcanon git diff --stat @~ @");
    assert_has(&stat, &["moved.ptx", "shift", "lines -1 +1", "removed", "total"]);
    assert!(!stat.lines().any(|line| line == "link.ptx"), "{stat}");
}

#[test]
fn a_viewer_gets_every_moved_file() {
    let repo = with_git!(Repo::empty());
    repo.write("one/x.s", GCC);
    repo.commit("two/x.s", PTX);
    repo.sh("git mv one three; git mv two four");
    repo.write("three/x.s", edited(GCC));
    repo.write("four/x.s", edited(PTX));
    let seen = repo.exits(1, "asmcanon git diff --tool 'diff -r' HEAD");
    assert_has(&seen, &["$4321", ", 4321;"]);
}

#[test]
fn trouble_is_named() {
    let repo = with_git!(Repo::new());
    assert_has(&repo.exits(2, "asmcanon git diff nonesuch"), &["unknown revision 'nonesuch'"]);
    assert_has(&repo.exits(2, "asmcanon git diff --cached @ @"), &["--cached"]);
    assert_has(&repo.exits(2, "cd; asmcanon git diff"), &["not a git repository"]);

    repo.sh("git switch -qc topic");
    repo.commit("k.ptx", edited(PTX));
    repo.sh("git switch -q main");
    repo.commit("k.ptx", PTX.replace("1234", "7"));
    repo.exits(1, "git merge topic");
    assert_has(&repo.exits(2, "asmcanon git diff"), &["k.ptx", "unmerged"]);
    assert_has(&repo.sh("asmcanon git install --driver external; git diff --cached"), &["k.ptx"]);
}

#[test]
fn the_external_driver_keeps_the_real_names() {
    let repo = with_git!(Repo::installed("--driver external"));
    repo.write("k.ptx", renamed(PTX));
    assert_eq!(repo.exits(0, "git diff"), "");
    repo.write("k.ptx", edited(PTX));
    let diff = repo.sh("git diff");
    assert_only_the_edit(&diff, "shift");
    assert_has(&diff, &["--- a/k.ptx\n+++ b/k.ptx\n", "%r7, %r6, 4321"]);

    repo.sh("git mv -- k.ptx -k.ptx; git rm -q sums.s; git commit -qam move");
    assert_has(
        &repo.sh("git show --ext-diff"),
        &["a/k.ptx\n+++ b/-k.ptx", "rename to -k.ptx", "-twice:"],
    );
    assert_has(&repo.sh("git -c asmcanon.rules=gone.yaml show --ext-diff"), &["4321"]);
    assert_only_the_edit(&repo.sh("git show -- '*.ptx'"), "shift");
}

#[test]
fn the_difftool_prints_or_starts_a_viewer() {
    let repo = with_git!(Repo::installed(""));
    repo.write("k.ptx", edited(PTX));
    let diff = repo.sh("git difftool -y -t asmcanon --trust-exit-code");
    assert_has(&diff, &["a/k.ptx"]);
    assert_only_the_edit(&diff, "shift");
    assert_only_the_edit(&repo.sh("git difftool -d -t asmcanon"), "shift");

    // Like delta, this viewer runs git, which must not start the difftool again.
    let viewer = r#"#!/bin/sh
        [ -z "$VIEWING" ] || exit 3
        echo "viewing ${1##*/}"; VIEWING=1 git diff --no-index --no-textconv "$1" "$2""#;
    repo.script("viewer", viewer);
    let seen = repo.sh("git -c asmcanon.tool=./viewer difftool -y -t asmcanon");
    assert_has(&seen, &["viewing k.ptx"]);
    assert_only_the_edit(&seen, "");
    assert_eq!(repo.read("k.ptx"), edited(PTX));
}
