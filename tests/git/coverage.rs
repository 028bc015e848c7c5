//! `asmcanon git diff` compares each changed file of code, or names it.

#[path = "../support/unprivileged.rs"]
mod unprivileged;

use crate::repo::{GCC, PTX, Repo, assert_has, edited, renamed, with_git};
use crate::support::have;

#[test]
fn binaries_are_compared_whatever_their_names() {
    let repo = with_git!(Repo::new());
    let mut builds =
        vec![("x.c", "gcc -O1 -c x.c -o unit"), ("x.c", "gcc -c x.c -o ~/x.o; ar rc x.a ~/x.o")];
    if have(&["nvcc", "nvdisasm"]) {
        builds.push(("x.cu", "nvcc -cubin -DKIND=__global__ x.cu -o k.cubin"));
    }
    for (source, build) in builds {
        let build_with = |number: u32| {
            let code = format!("#ifdef KIND\nKIND\n#endif\nvoid f(int *p) {{ *p = {number}; }}");
            repo.write(source, code);
            repo.sh(&format!("{build}; rm {source}; git add -A"));
        };
        build_with(0x1234);
        assert_has(&repo.exits(1, "asmcanon git diff --cached"), &["0x1234"]);
        repo.sh("git commit -qm old");
        build_with(0x4321);
        assert_has(&repo.exits(1, "asmcanon git diff --cached"), &["0x1234", "0x4321"]);
        repo.sh("git commit -qm new");
    }
}

#[test]
fn other_forms_of_assembly_are_compared() {
    let repo = with_git!(Repo::new());
    for name in ["boot.S", "x.asm", "x.ll", "x.spvasm", "x.sass", "x.fatbin"] {
        repo.commit(name, "old\n");
        repo.write(name, "new\n");
        assert_has(&repo.exits(1, "asmcanon git diff"), &[name, "+new"]);
    }
}

#[test]
fn what_is_passed_over_is_named_and_is_trouble_if_it_is_all() {
    let repo = with_git!(Repo::new());
    repo.commit("README.md", "prose");
    assert_eq!(repo.exits(0, "asmcanon git diff @~ @"), "");
    repo.sh("ln -s k.ptx link.ptx");
    repo.commit("x.c", "int x;");
    assert_has(&repo.exits(2, "asmcanon git diff @~ @"), &["not compared", "link.ptx, x.c"]);
    assert_has(&repo.exits(2, "asmcanon git diff --json @~ @"), &["\"same\": false"]);
    assert_eq!(repo.exits(0, "asmcanon git diff @~ @ -- sums.s"), "");
    repo.write("k.ptx", renamed(PTX));
    assert_has(&repo.exits(0, "asmcanon git diff @~"), &["not compared", "x.c"]);
}

#[test]
fn a_path_that_matches_nothing_is_trouble() {
    let repo = with_git!(Repo::new());
    repo.write("untracked.s", GCC);
    for arguments in ["untracked.s", "-- typo.ptx", "--cached -- '*.sass'", "@ @ -- typo.ptx"] {
        assert_has(&repo.exits(2, &format!("asmcanon git diff {arguments}")), &["no tracked file"]);
    }
}

#[test]
fn an_unreadable_folder_is_neither_removed_nor_unchanged() {
    let repo = with_git!(Repo::new());
    if !unprivileged::is_available() {
        return;
    }
    repo.commit("sub/sums.s", GCC);
    repo.write("sub/sums.s", edited(GCC));
    for (mode, status, expected) in [("000", 2, "sub: Permission denied"), ("111", 1, "4321")] {
        repo.sh(&format!("chmod {mode} sub"));
        for arguments in ["git diff", "git diff HEAD", "git diff -- sub"] {
            let mut command = unprivileged::command(&repo, "asmcanon");
            let output = command.args(arguments.split(' ')).output().unwrap();
            let told = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            assert_eq!(output.status.code(), Some(status), "{arguments}: {told}");
            assert!(told.contains(expected) && !told.contains("twice"), "{arguments}: {told}");
        }
    }
    repo.sh("chmod 755 sub");
}
