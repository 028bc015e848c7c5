//! `asmcanon git install --hook`, beside the hooks that a repository already has.

use crate::repo::{PTX, Repo, assert_has, edited, renamed, with_git};

#[track_caller]
fn assert_noise_is_stopped(repo: &Repo) {
    repo.write("k.ptx", renamed(PTX));
    assert_has(&repo.exits(1, "git commit -am noise"), &["names only"]);
}

#[test]
fn an_earlier_hook_keeps_running_and_comes_back_as_it_was() {
    let body = "echo \"earlier hook\"; test ! -e veto\n";
    let by_name = format!("#!/usr/bin/env sh\n[ \"${{0##*/}}\" = pre-commit ] || exit 0\n{body}");
    for (script, is_link) in [(by_name.as_str(), false), (body, false), (body, true)] {
        let repo = with_git!(Repo::new());
        repo.script(if is_link { "check" } else { ".git/hooks/pre-commit" }, script);
        if is_link {
            repo.sh("ln -s ../../check .git/hooks/pre-commit");
        }
        let state = || repo.sh("ls -F .git/hooks; cat .git/hooks/pre-commit");
        let before = state();

        repo.sh("asmcanon git install --hook noise; asmcanon git install --hook noise");
        assert_noise_is_stopped(&repo);
        repo.write("k.ptx", edited(PTX));
        repo.exits(1, "touch veto; git commit -am edit");
        let told = repo.exits(0, "rm veto; git commit -am edit");
        assert_eq!(told.matches("earlier hook").count(), 1);

        repo.sh("asmcanon git uninstall");
        assert_eq!(state(), before);
    }
}

#[test]
fn a_hook_that_was_switched_off_stays_off() {
    let repo = with_git!(Repo::new());
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n");
    repo.sh("asmcanon git install --hook noise; git commit -q --allow-empty -m empty");
    assert_noise_is_stopped(&repo);
}

#[test]
fn core_hooks_path_is_honoured_from_any_folder() {
    let repo = with_git!(Repo::new());
    repo.sh("git config core.hooksPath 'our hooks'; mkdir sub; cd sub
        asmcanon git install --hook noise; test -x '../our hooks/pre-commit'");
    assert!(!repo.path(".git/hooks/pre-commit").exists());
    assert_noise_is_stopped(&repo);
}

#[test]
fn one_hook_can_be_removed_and_an_edited_script_is_kept() {
    let repo = with_git!(Repo::installed("--hook noise,fresh --hook snapshot"));
    repo.sh("asmcanon git uninstall --hook fresh,snapshot; git config diff.asmcanon.textconv");
    assert_eq!(repo.sh("cd .git/hooks; ls asmcanon-*"), "asmcanon-noise\n");
    repo.sh("echo '# mine' >>.git/hooks/asmcanon-noise");
    assert_has(&repo.sh("asmcanon git uninstall"), &["kept your own"]);
    assert_noise_is_stopped(&repo);
}

#[test]
fn a_clone_keeps_out_of_a_folder_that_other_repositories_use() {
    for share in [
        "git config --global core.hooksPath '~/hooks'",
        "git config --global core.hooksPath ../home/hooks",
        "git config --global core.hooksPath \"$PWD/dotfiles\"",
        "git config core.hooksPath ~/hooks",
        "rm -r .git/hooks; mkdir ~/hooks; ln -s ~/hooks .git/hooks",
    ] {
        let repo = with_git!(Repo::new());
        repo.sh(share);
        let state = || repo.sh("find .. -type f | sort; cat .git/config");
        let before = state();
        assert_has(&repo.exits(2, "asmcanon git install --hook noise"), &["other repositories"]);
        assert_eq!(state(), before, "{share}");

        repo.sh("asmcanon git install --hook noise --shared-hooks");
        assert_has(&repo.sh("asmcanon git status"), &["other repositories"]);
        assert_has(&repo.sh("asmcanon git uninstall"), &["kept the hooks"]);
        repo.sh("test -x \"$(git rev-parse --git-path hooks)/asmcanon-noise\"");
        repo.sh("asmcanon git uninstall --shared-hooks");
        assert_eq!(state(), before, "{share}");
    }
}

#[test]
fn a_global_hooks_path_that_starts_in_each_work_tree_is_not_shared() {
    let repo = with_git!(Repo::installed("--hook summary"));
    repo.sh("git config --global core.hooksPath .githooks; asmcanon git install --hook noise");
    assert_noise_is_stopped(&repo);
    assert_eq!(repo.sh("asmcanon git uninstall >/dev/null; find . -name 'asmcanon-*'"), "");
}
