//! The hooks under the real pre-commit framework.

use crate::repo::{GCC, PTX, Repo, assert_has, edited, renamed};
use crate::support::{have, project_file};

/// A repository to commit to, and ~/hooks with the project's manifest.
fn with_manifest() -> Repo {
    let repo = Repo::new();
    let manifest = project_file(".pre-commit-hooks.yaml");
    repo.sh(&format!(
        "git init -q ~/hooks; cd ~/hooks; cp '{}' .; git add -A; git commit -qm hooks",
        manifest.display()
    ));
    repo
}

fn try_hook(repo: &Repo, status: i32, name: &str) -> String {
    repo.exits(status, &format!("pre-commit try-repo ~/hooks asmcanon-{name}-system"))
}

#[test]
fn try_repo_runs_the_hooks() {
    if !have(&["git", "pre-commit", "gcc"]) {
        return;
    }
    let repo = with_manifest();
    repo.commit("-x.ptx", PTX);
    repo.write("-x.ptx", renamed(PTX));
    repo.write("sums.s", edited(GCC));
    repo.sh("git add -A; echo '// unstaged' >>./-x.ptx");
    let told = try_hook(&repo, 1, "noise");
    assert_has(&told, &["-x.ptx", "names only", "git restore"]);
    // The framework hides the unstaged edit from the hook, so the advice must be safe without it.
    assert!(!told.contains("--worktree"), "{told}");

    assert_has(&try_hook(&repo, 0, "summary"), &["total"]);
    assert_has(&try_hook(&repo, 1, "snapshot"), &["sums.s.canon"]);
    repo.sh("git add -- *.canon");
    assert_has(&try_hook(&repo, 0, "snapshot"), &["Passed"]);

    repo.write("sums.c", include_str!("fixtures/sums.c"));
    let list = "version: 1\ncommand: gcc -O1\nfiles: [{ source: sums.c, assembly: sums.s }]\n";
    repo.write(".asmcanon-fresh.yaml", list);
    repo.sh("git add -A");
    assert_has(&try_hook(&repo, 1, "fresh"), &["sums.s", "--update"]);
}

#[test]
fn native_hooks_live_beside_the_framework_in_either_order() {
    if !have(&["git", "pre-commit"]) {
        return;
    }
    let (ours, theirs) = ("asmcanon git install --hook noise", "pre-commit install");
    for commands in [[ours, theirs, ours], [theirs, ours, ours]] {
        let repo = Repo::new();
        repo.commit(".pre-commit-config.yaml", "repos: []\n");
        repo.sh(&commands.join("; "));
        assert_eq!(repo.sh("cat .git/hooks/pre-commit* | grep -c 'added by asmcanon'"), "1\n");
        repo.write("k.ptx", renamed(PTX));
        assert_has(&repo.exits(1, "git commit -am noise"), &["names only"]);
        repo.sh("asmcanon git uninstall; git commit -am noise");
        // The framework's own script holds the path of its Python, which may be any.
        repo.exits(1, "grep -rh asmcanon .git/hooks | grep -v ^INSTALL_PYTHON=");
    }
}

#[test]
#[ignore = "builds the last commit in release mode"]
fn the_framework_builds_the_hook_from_source() {
    let repo = Repo::new();
    repo.write("k.ptx", renamed(PTX));
    let project = project_file("");
    let command = format!(
        "git add -A; PATH=${{PATH#*:}} pre-commit try-repo --ref HEAD '{}' asmcanon-noise",
        project.display()
    );
    assert_has(&repo.exits(1, &command), &["names only"]);
}
