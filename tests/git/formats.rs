//! Repositories that libgit2 cannot read, or reads otherwise than git.

use crate::repo::{GCC, PTX, Repo, assert_has, assert_only_the_edit, edited, renamed, with_git};

#[track_caller]
fn assert_readable(repo: &Repo) {
    repo.sh("asmcanon git install --hook noise; asmcanon git status");
    repo.write("k.ptx", renamed(PTX));
    assert_has(&repo.exits(1, "git commit -am noise"), &["names only"]);
    repo.write("k.ptx", edited(PTX));
    assert_only_the_edit(&repo.exits(1, "asmcanon git diff"), "shift");
    assert_only_the_edit(&repo.exits(1, "git add k.ptx; asmcanon git diff --cached"), "shift");
    assert_only_the_edit(&repo.exits(1, "git commit -qm edit; asmcanon git diff @~ @"), "shift");
}

#[test]
fn sha256_and_reftable() {
    for format in ["--object-format=sha256", "--ref-format=reftable"] {
        let repo = with_git!(Repo::outside());
        // A git before 2.45 has no reftable, and so no such repository to read.
        if repo.attempt(&format!("git init -q {format}")).status.code() != Some(129) {
            repo.add_fixtures();
            assert_readable(&repo);
        }
    }
}

#[test]
fn split_and_sparse_indexes() {
    for command in [
        "git update-index --split-index",
        "git sparse-checkout set --sparse-index here",
        "git sparse-checkout set --no-sparse-index here",
    ] {
        let repo = with_git!(Repo::new());
        repo.commit("elsewhere/sums.s", GCC);
        repo.sh(command);
        assert_readable(&repo);
    }
}

#[test]
fn a_partial_clone_fetches_what_it_lacks() {
    let repo = with_git!(Repo::new());
    repo.commit("k.ptx", edited(PTX));
    repo.sh(r#"git config uploadpack.allowFilter true
        git clone -q --filter=blob:none "file://$PWD" ~/clone
        git -C ~/clone rev-list --objects --missing=print HEAD | grep -q '^?'"#);
    assert_only_the_edit(&repo.exits(1, "cd ~/clone; asmcanon git diff @~ @"), "shift");
}

#[test]
fn a_bare_repository_compares_revisions() {
    let repo = with_git!(Repo::new());
    repo.commit("k.ptx", edited(PTX));
    let diff = repo.exits(1, "git clone -q --bare . ~/bare; cd ~/bare; asmcanon git diff @~ @");
    assert_only_the_edit(&diff, "shift");
}

#[test]
fn a_file_that_is_only_announced_is_not_staged() {
    let repo = with_git!(Repo::new());
    repo.write("new.ptx", PTX);
    assert_eq!(repo.exits(0, "git add -N new.ptx; asmcanon git diff --cached"), "");
    assert_has(&repo.exits(1, "asmcanon git diff"), &["new.ptx", "1234"]);
}
