//! `asmcanon hook noise` and `asmcanon hook summary`.

use crate::repo::{
    CLANG, GCC, PTX, Repo, assert_has, edited, renamed, suggested_command, with_git,
};

#[test]
fn noise_is_stopped_however_it_is_committed() {
    for commit in ["git add k.ptx; git commit", "git commit -a", "git commit k.ptx"] {
        let repo = with_git!(Repo::installed("--hook noise"));
        repo.write("k.ptx", renamed(PTX));
        let told = repo.exits(1, &format!("{commit} -m noise"));
        assert_eq!(repo.read("k.ptx"), renamed(PTX));
        repo.sh(suggested_command(&told));
        assert_eq!(repo.sh("git status --short"), "");
        repo.sh("git stash pop");
        assert_eq!(repo.read("k.ptx"), renamed(PTX));
    }
}

#[test]
fn the_command_restores_the_noise_alone_from_any_folder() {
    let repo = with_git!(Repo::installed("--hook noise"));
    let noisy = ["-x.ptx", "sub/it's café.ptx", "[k].ptx", ":!.ptx"];
    noisy.iter().for_each(|name| repo.commit(name, PTX));
    for name in noisy {
        repo.write(name, renamed(PTX));
    }
    repo.write("k.ptx", edited(PTX));
    let told = repo.exits(1, "git add -A; cd sub; git commit -m mixed");
    repo.sh(&format!("cd sub; {}", suggested_command(&told)));
    assert_eq!(repo.sh("git status --short"), "M  k.ptx\n");
    repo.sh("git commit -qm edit; git stash pop");
    noisy.iter().for_each(|name| assert_eq!(repo.read(name), renamed(PTX)));
}

#[test]
fn what_is_staged_counts_and_later_work_is_not_discarded() {
    let repo = with_git!(Repo::installed("--hook noise"));
    repo.write("k.ptx", renamed(PTX));
    repo.sh("git add k.ptx");
    repo.write("k.ptx", edited(PTX));
    repo.sh(suggested_command(&repo.exits(1, "git commit -m noise")));
    assert_eq!(repo.read("k.ptx"), edited(PTX));
    assert_eq!(repo.sh("git status --short"), " M k.ptx\n");
    assert_eq!(repo.sh("git show stash^2:k.ptx"), renamed(PTX));

    repo.sh("git add k.ptx");
    repo.write("k.ptx", renamed(PTX));
    repo.sh("git commit -m edit");
    assert_eq!(repo.sh("git show HEAD:k.ptx"), edited(PTX));
}

#[test]
fn anything_that_may_be_somebodys_work_is_not_noise() {
    let repo = with_git!(Repo::empty());
    let is_noise = |before: &str, after: &str| {
        assert_ne!(before, after);
        repo.commit("x.s", before);
        repo.write("x.s", after);
        let status = repo.attempt("git add x.s; asmcanon hook noise").status.code();
        repo.sh("git commit -qm next");
        assert!(matches!(status, Some(0 | 1)));
        status == Some(1)
    };
    assert!(is_noise(GCC, &renamed(GCC)));
    assert!(is_noise(CLANG, &renamed(CLANG)));
    assert!(is_noise(PTX, &renamed(PTX).replace("CL-3", "CL-4").replace("%r<8>", "%r<9>")));

    let commented = GCC.replace("\taddq", "\t# next element\n\taddq");
    assert!(is_noise(&commented, &renamed(&commented)));
    assert!(!is_noise(GCC, &renamed(&commented)));
    assert!(!is_noise(&commented, &renamed(&commented).replace("next element", "four bytes on")));
    assert!(!is_noise(CLANG, &renamed(CLANG).replace("%bb.2:", "%bb.2: done")));
    assert!(!is_noise(PTX, &renamed(PTX).replace("ret;", "ret; /* done */")));
    assert!(!is_noise(GCC, &renamed(GCC).replace("offset 6, -16", "offset 6, -24")));
    assert!(!is_noise(GCC, &GCC.replace("offset 3, -16", "offset 6, -16")));
    assert!(!is_noise(GCC, &GCC.replace('\t', "    ")));
    assert!(!is_noise(GCC, &edited(GCC)));
}

#[test]
fn hand_written_files_are_left_alone() {
    let repo = with_git!(Repo::installed("--hook noise"));
    repo.sh("git config core.ignorecase true");
    let by_hand = "\t.globl copy\ncopy:\n\tmovl (%rdi), %r10d\n\tmovl %r10d, (%rsi)\n\tret\n";
    for (name, before, after) in [
        ("copy.s", by_hand, by_hand.replace("r10", "r11")),
        // It began as a compiler's output, and only its name tells.
        ("tuned.S", GCC, renamed(GCC)),
    ] {
        repo.commit(name, before);
        repo.write(name, after);
        repo.exits(0, &format!("asmcanon git diff -- {name}; git commit -am by-hand"));
    }
    repo.write("tuned.S", GCC);
    repo.exits(1, "asmcanon git install 'tuned.S'; git commit -am generated");
}

#[test]
fn a_comment_is_seen_on_any_line() {
    let repo = with_git!(Repo::empty());
    let mut files = Vec::new();
    for (name, text, sign) in [("k.ptx", PTX, "//"), ("gcc.s", GCC, "#"), ("clang.s", CLANG, "#")] {
        for at in 0..text.lines().count() {
            let mut lines: Vec<_> = renamed(text).lines().map(String::from).collect();
            lines[at] += &format!(" {sign} mine");
            files.push((format!("{}-{name}", at + 1), lines.join("\n") + "\n"));
            repo.write(format!("{}-{name}", at + 1), text);
        }
    }
    repo.sh("git add -A; git commit -qm plain");
    for (name, commented) in files {
        repo.write(name, commented);
    }
    assert_eq!(repo.exits(0, "git add -A; asmcanon hook noise"), "");
}

#[test]
fn new_moved_and_deleted_files_and_modes_are_not_noise() {
    let repo = with_git!(Repo::empty());
    repo.write("k.ptx", PTX);
    repo.sh("asmcanon git install --hook noise; git add -A; git commit -m first");
    repo.write("k.ptx", renamed(PTX));
    repo.sh("chmod +x k.ptx; git commit -am mode; git mv k.ptx moved.ptx");
    repo.write("moved.ptx", PTX);
    repo.sh("git commit -am move; git rm moved.ptx; git commit -m delete");
}

#[test]
fn a_merge_and_a_file_with_another_driver_pass() {
    let repo = with_git!(Repo::installed("--hook noise"));
    repo.sh("git switch -qc topic");
    repo.commit("k.ptx", renamed(PTX));
    repo.sh("git switch -q main; git merge --no-ff --no-commit topic; git commit -m merge");
    repo.write("sums.s", renamed(GCC));
    repo.sh("echo 'sums.s diff=default' >>.git/info/attributes; git commit -am by-hand");
}

#[test]
fn summary_lists_the_changed_functions_and_passes() {
    let repo = with_git!(Repo::installed("--hook summary"));
    repo.write("k.ptx", edited(PTX));
    repo.write("sums.s", renamed(GCC));
    let told = repo.exits(0, "git commit -qam edit");
    assert_has(&told, &["k.ptx", "shift", "sums.s: same up to names"]);
    assert!(!told.contains("clear") && !told.contains("twice"), "{told}");

    repo.write("k.ptx", PTX);
    let told = repo.exits(0, "git -c asmcanon.rules=gone.yaml commit -qam back");
    assert_has(&told, &["gone.yaml"]);
}
