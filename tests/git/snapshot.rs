//! `asmcanon hook snapshot`.

use crate::repo::{
    GCC, PTX, Repo, assert_has, assert_only_the_edit, edited, renamed, suggested_command, with_git,
};

fn with_snapshots() -> Repo {
    let repo = Repo::installed("--hook snapshot");
    repo.exits(1, "asmcanon hook snapshot .");
    repo.sh("git add -A; git commit -m snapshots");
    repo
}

#[test]
fn the_copy_follows_what_is_staged_and_is_never_staged_by_the_hook() {
    let repo = with_git!(with_snapshots());
    let expected = format!("asmcanon snapshot, format 2\n{}", repo.canonical(PTX, &[]));
    assert_eq!(repo.read("k.ptx.canon"), expected);
    repo.write("k.ptx", renamed(PTX));
    repo.sh("git commit -am renaming");

    repo.write("k.ptx", edited(PTX));
    repo.sh("git add k.ptx; echo 'trap;' >>k.ptx");
    let told = repo.exits(1, "git commit -m edit");
    assert_eq!(repo.sh("git status --short"), "MM k.ptx\n M k.ptx.canon\n");
    repo.exits(1, "git commit -m edit");
    repo.sh(&format!("{}; git commit -m edit", suggested_command(&told)));
    assert_only_the_edit(&repo.sh("git show --no-textconv -- k.ptx.canon"), "");
    assert_eq!(repo.read("k.ptx"), edited(PTX) + "trap;\n");
}

#[test]
fn a_newer_format_is_left_alone() {
    let repo = with_git!(with_snapshots());
    let current = repo.read("sums.s.canon");
    let newer = current.replace("format 2", "format 99");
    repo.commit("sums.s.canon", &newer);
    repo.write("sums.s", edited(GCC));
    assert_has(&repo.exits(2, "git add -A; asmcanon hook snapshot"), &["format 99", "newer"]);
    assert_eq!(repo.read("sums.s.canon"), newer);
}

#[test]
fn a_copy_that_was_edited_or_lost_its_source_stops_the_commit() {
    let repo = with_git!(with_snapshots());
    let current = repo.read("k.ptx.canon");
    repo.write("k.ptx.canon", current.replace("1234", "1"));
    repo.exits(1, "git commit -am forged");
    assert_eq!(repo.read("k.ptx.canon"), current);

    let told = repo.exits(1, "git rm -q k.ptx; git commit -m delete");
    repo.sh(&format!("{}; git commit -m delete", suggested_command(&told)));
    assert_eq!(repo.sh("git ls-files"), "sums.s\nsums.s.canon\n");
}

#[test]
fn a_file_or_link_in_the_way_is_not_overwritten() {
    let repo = with_git!(Repo::new());
    repo.sh("echo notes >k.ptx.canon; ln -s k.ptx sums.s.canon");
    assert_has(&repo.exits(2, "asmcanon hook snapshot ."), &["k.ptx.canon", "sums.s.canon"]);
    assert_eq!((repo.read("k.ptx.canon"), repo.read("k.ptx")), ("notes\n".into(), PTX.into()));
}
