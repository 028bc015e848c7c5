//! What git shows once the textconv driver is installed.

use crate::repo::{
    CLANG, GCC, PTX, Repo, assert_has, assert_only_the_edit, changed_lines, edited, renamed,
    with_git,
};
use crate::support::Scratch;

/// Renames, then edits, a file whose committed content is `text`.
#[track_caller]
fn assert_driver_works(repo: &Repo, folder: &str, name: &str, text: &str, function: &str) {
    let (path, diff) = (format!("{folder}/{name}"), format!("git -C '{folder}' diff"));
    repo.write(&path, renamed(text));
    assert_eq!(repo.exits(0, &diff), "");
    assert_ne!(repo.sh(&format!("{diff} --no-textconv")), "");
    repo.write(&path, edited(text));
    assert_only_the_edit(&repo.sh(&diff), function);
    repo.write(&path, text);
}

#[test]
fn a_renaming_is_empty_and_an_edit_stands_under_its_function() {
    let repo = with_git!(Repo::installed(""));
    repo.commit("clang.s", CLANG);
    assert_driver_works(&repo, ".", "k.ptx", PTX, ".entry shift(");
    assert_driver_works(&repo, ".", "sums.s", GCC, "@@ total");
    assert_driver_works(&repo, ".", "clang.s", CLANG, "@@ total");
}

#[test]
fn log_show_and_word_diff_use_it() {
    let repo = with_git!(Repo::installed(""));
    repo.commit("k.ptx", renamed(PTX));
    repo.commit("k.ptx", edited(PTX));
    assert_eq!(repo.sh("git show --format= HEAD~"), "");
    assert_only_the_edit(&repo.sh("git log -p -2"), "shift");
    assert_has(&repo.sh("git show --word-diff"), &[" [-1234-]{+4321+};"]);
}

#[test]
fn awkward_names_work() {
    let repo = with_git!(Repo::installed("'*'"));
    for name in ["two words.ptx", "dossier/café.ptx", "-x.ptx", "--help", "-", "$(it's).ptx"] {
        repo.commit(name, PTX);
        // git itself takes a work-tree file called "-" for standard input in some versions.
        if name == "-" {
            assert_has(&repo.sh("git show"), &["asmcanon: ptx"]);
        } else {
            assert_driver_works(&repo, ".", name, PTX, "shift");
        }
    }
}

#[test]
fn it_works_in_a_worktree_and_a_submodule() {
    let repo = with_git!(Repo::new());
    repo.sh(
        "git worktree add -q linked; git -c protocol.file.allow=always submodule -q add ./ sub",
    );
    for folder in ["linked", "sub"] {
        repo.sh(&format!("cd {folder}; asmcanon git install --hook noise; asmcanon git status"));
        assert_driver_works(&repo, folder, "k.ptx", PTX, "shift");
        repo.write(format!("{folder}/k.ptx"), renamed(PTX));
        assert_has(&repo.exits(1, &format!("git -C {folder} commit -am noise")), &["names only"]);
    }
}

#[test]
fn what_cannot_be_converted_passes_through() {
    let conflict = PTX.replace("\tret;\n", "<<<<<<< HEAD\n\tret;\n=======\n>>>>>>> topic\n");
    let scratch = Scratch::new();
    let textconv = |options: &[&str], text: &[u8]| {
        scratch.write("x.ptx", text);
        let mut command = scratch.asmcanon();
        command.arg("textconv").args(options).args(["--", "x.ptx"]);
        command.assert().success().stdout(text.to_vec());
    };
    for text in [&b""[..], b"\x7fELF\0\xff\xfe", conflict.as_bytes()] {
        textconv(&[], text);
    }
    textconv(&["--rules", "missing.yaml"], PTX.as_bytes());
    textconv(&["--dialect", "unheard-of"], PTX.as_bytes());
}

#[test]
fn a_killed_or_missing_program_gives_the_raw_diff() {
    let repo = with_git!(Repo::installed(""));
    repo.commit("k.ptx", renamed(PTX));
    let raw = repo.sh("git log -p --no-textconv");
    repo.script("broken/asmcanon", "#!/bin/sh\nkill -KILL $$\n");
    assert_eq!(repo.sh("PATH=$PWD/broken:$PATH git log -p"), raw);
    let without = r#"mkdir ~/bin; ln -s "$(command -v git)" "$(command -v cat)" ~/bin; PATH=~/bin"#;
    assert_eq!(repo.sh(&format!("{without}; git log -p")), raw);
}

#[test]
fn rules_in_the_work_tree_count_only_when_the_configuration_names_them() {
    let repo = with_git!(Repo::installed(""));
    let rules = include_str!("fixtures/hide.yaml");
    for name in [".asmcanon.yaml", "asmcanon.yaml", "rules/ptx.yaml"] {
        repo.commit(name, rules);
    }
    repo.write("k.ptx", edited(PTX));
    assert_only_the_edit(&repo.sh("git diff"), "shift");
    repo.sh("git config asmcanon.rules rules/ptx.yaml");
    assert_eq!(changed_lines(&repo.sh("cd rules; git diff")), [""; 0]);
    repo.exits(0, "cd rules; asmcanon git diff");
}
