//! What .gitattributes says holds: `-diff`, other drivers, and filters.

use crate::repo::{
    GCC, PTX, Repo, assert_has, assert_only_the_edit, edited, renamed, suggested_command, with_git,
};

const AWKWARD: &str = "sub/it's \"[é]\" \\*.s";

fn with_opt_outs() -> Repo {
    let repo = Repo::new();
    repo.write(".gitattributes", "k.ptx -diff\n*.png binary\n");
    repo.write("sub/.gitattributes", "it* diff=other\n");
    repo.commit(AWKWARD, GCC);
    repo
}

#[test]
fn no_set_up_overrides_an_opt_out() {
    for options in ["", "--tracked", "--global"] {
        let repo = with_git!(with_opt_outs());
        repo.sh(&format!("cd sub; asmcanon git install {options}"));
        let drivers = repo.sh("git check-attr diff k.ptx sub/it* sums.s | sed 's/.*: //'");
        assert_eq!(drivers, "unset\nother\nasmcanon\n", "{options}");
        assert_has(&repo.sh(&format!("asmcanon git install {options}")), &["nothing to change"]);
        repo.sh(&format!("asmcanon git uninstall {options}; test ! -e .git/info/attributes"));
        assert_eq!(repo.sh("git status --short"), "");
    }
}

#[test]
fn a_later_opt_out_holds_for_the_hooks_at_once_and_for_git_after_install() {
    let repo = with_git!(Repo::installed("--hook noise,summary"));
    for (line, state) in [("k.ptx -diff", "unset"), ("*.ptx diff=default", "default")] {
        repo.commit("k.ptx", PTX.to_owned() + "// " + state);
        repo.write(".gitattributes", line);
        repo.write("k.ptx", renamed(PTX) + "// " + state);
        assert_eq!(repo.exits(0, "git commit -qam by-hand"), "");
        assert_has(
            &repo.sh("asmcanon git status"),
            &["overrides .gitattributes: 1, such as k.ptx"],
        );
        assert_has(&repo.sh("asmcanon git install; git check-attr diff k.ptx"), &[state]);
        repo.sh("rm .gitattributes; asmcanon git install");
        assert_has(&repo.sh("git check-attr diff k.ptx"), &["asmcanon"]);
    }
}

#[test]
fn an_opt_out_hides_the_lines_but_not_the_change() {
    let repo = with_git!(with_opt_outs());
    repo.write("k.ptx", edited(PTX));
    repo.write(AWKWARD, renamed(GCC));
    for set_up in ["true", "asmcanon git install"] {
        repo.sh(set_up);
        let told = repo.exits(1, "asmcanon git diff");
        assert_has(&told, &["k.ptx differs, and has the attribute -diff", "diff=other"]);
        assert!(!told.contains("4321"), "{told}");
        assert_has(&repo.exits(1, "asmcanon git diff --json"), &["\"same\": false"]);
        assert_only_the_edit(&repo.exits(1, "asmcanon git diff --text"), "shift");
        assert_only_the_edit(&repo.exits(1, "asmcanon git diff k.ptx"), "shift");
    }
}

#[test]
fn both_sides_are_compared_as_they_would_be_checked_out() {
    let repo = with_git!(Repo::empty());
    repo.sh("git config filter.pack.clean 'grep -v local | gzip -n'; git config filter.pack.smudge gunzip
        echo 'sub/*.ptx filter=pack' >.gitattributes");
    repo.commit("sub/k.ptx", PTX);
    let objects = || repo.sh("git count-objects");
    let before = objects();
    for same in [PTX.to_owned() + ".local\n", renamed(PTX) + ".local\n"] {
        repo.write("sub/k.ptx", same);
        assert_eq!(repo.exits(0, "asmcanon git diff; cd sub; asmcanon git diff HEAD"), "");
    }
    repo.write("sub/k.ptx", edited(PTX));
    assert_only_the_edit(&repo.exits(1, "cd sub; asmcanon git diff"), "shift");
    assert_eq!(objects(), before);
    assert_only_the_edit(&repo.exits(1, "git commit -qam edit; asmcanon git diff @~ @"), "shift");

    repo.write("sub/k.ptx", edited(PTX).replace("%r0", "%r3"));
    let told = repo.exits(1, "git add -A; asmcanon hook noise");
    repo.sh(suggested_command(&told));
    assert_eq!(repo.read("sub/k.ptx"), edited(PTX));

    let broken = "git config filter.pack.smudge false; git config filter.pack.required true";
    assert_has(&repo.exits(2, &format!("{broken}; asmcanon git diff @~ @")), &["filter"]);
}

#[test]
fn a_revision_is_compiled_as_it_would_be_checked_out() {
    let repo = with_git!(Repo::empty());
    repo.sh("git config filter.pack.clean 'gzip -n'; git config filter.pack.smudge gunzip
        echo '*.c filter=pack' >.gitattributes");
    repo.commit("x.c", "int f(void) { return 1234; }");
    repo.write("x.c", "int f(void) { return 4321; }");
    assert_has(&repo.exits(1, "asmcanon diff --rev HEAD x.c"), &["1234", "4321"]);
}
