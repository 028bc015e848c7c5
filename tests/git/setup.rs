//! `asmcanon git install`, `uninstall` and `status`.

use crate::repo::{PTX, Repo, assert_has, renamed, with_git};
use crate::support::BINARY;

/// Everything that a set-up may touch.
fn state(repo: &Repo) -> String {
    repo.sh("find .git/config .git/info .git/hooks .gitattributes ~ -type f 2>&- | sort |
        while read -r file; do echo \"$file\"; cat \"$file\"; done")
}

#[test]
fn install_says_what_it_did_and_uninstall_takes_back_exactly_that() {
    for options in ["", "--global", "--tracked"] {
        let repo = with_git!(Repo::new());
        repo.write(".git/info/attributes", "*.png binary\r\n");
        repo.write(".gitattributes", "# ours\n*.c text\n");
        repo.sh("git config diff.asmcanon.algorithm patience");
        let before = state(&repo);

        let told = repo.sh(&format!("asmcanon git install {options}"));
        assert_has(&told, &["set diff.asmcanon.textconv", "'*.ptx diff=asmcanon'"]);
        let installed = state(&repo);
        assert_has(&installed, &["*.png binary\r\n", "# ours\n*.c text\n"]);
        assert!(!installed.contains("cachetextconv") && !installed.contains("[filter"));
        repo.write("k.ptx", renamed(PTX));
        assert_eq!(repo.sh("git diff"), "");

        assert_has(&repo.sh(&format!("asmcanon git install {options}")), &["nothing to change"]);
        assert_eq!(state(&repo), installed);
        repo.sh(&format!("asmcanon git uninstall {options}"));
        assert_eq!(state(&repo), before);
    }
}

#[test]
fn uninstall_leaves_an_attributes_file_byte_for_byte() {
    let texts = [
        "",
        "\n",
        "*.png binary",
        "a text\r\nb text\r",
        "\u{feff}*.png binary\n",
        "# end asmcanon\n",
    ];
    for (options, file) in [("", ".git/info/attributes"), ("--tracked", ".gitattributes")] {
        let repo = with_git!(Repo::new());
        for text in texts {
            repo.write(file, text);
            let others = "git check-attr -a a.png a";
            let before = repo.sh(others);
            repo.sh(&format!("asmcanon git install {options}; asmcanon git install {options} x"));
            assert_has(&repo.sh("git check-attr diff k.ptx"), &["asmcanon"]);
            assert_eq!(repo.sh(others), before);
            repo.sh(&format!("asmcanon git uninstall {options}"));
            assert_eq!(repo.read(file), text);
        }
    }
}

#[test]
fn a_setting_of_the_user_survives_unless_forced() {
    let repo = with_git!(Repo::new());
    repo.sh("git config diff.asmcanon.textconv 'asmcanon textconv --demangle --'");
    assert_has(&repo.sh("asmcanon git install"), &["kept your own diff.asmcanon.textconv"]);
    repo.sh("asmcanon git uninstall");
    let left = repo.sh("git config --get-regexp asmcanon");
    assert_eq!(left, "diff.asmcanon.textconv asmcanon textconv --demangle --\n");
    repo.sh("asmcanon git install --force");
    assert!(!repo.sh("git config diff.asmcanon.textconv").contains("--demangle"));
}

#[test]
fn patterns_add_up_and_may_hold_spaces() {
    let repo = with_git!(Repo::installed("'gen code/*.asm' '#*'"));
    repo.sh("asmcanon git install '*.sass'; asmcanon git install");
    let drivers = repo.sh("git check-attr diff 'gen code/a.asm' '#1' a.sass k.ptx | cut -d: -f3");
    assert_eq!(drivers, " asmcanon\n asmcanon\n asmcanon\n unspecified\n");
}

#[test]
fn bad_requests_change_nothing() {
    let repo = with_git!(Repo::new());
    let before = state(&repo);
    assert_has(&repo.exits(2, "asmcanon git install '!*.s'"), &["negative"]);
    assert_has(&repo.exits(2, "asmcanon git install gen/"), &["a folder"]);
    assert_has(&repo.exits(2, "asmcanon git install --global --hook noise"), &["--hook"]);
    assert_has(&repo.exits(2, "cd; asmcanon git install"), &["not in a git repo", "--global"]);
    assert_eq!(state(&repo), before);
}

#[test]
fn lines_added_around_and_inside_the_block_stay() {
    let repo = with_git!(Repo::installed(""));
    let text = repo.read(".git/info/attributes").replace("# end", "boot.s diff\n# end");
    repo.write(".git/info/attributes", format!("a diff=asmcanon\n{text}z -diff\n"));
    repo.sh("asmcanon git uninstall");
    assert_eq!(repo.read(".git/info/attributes"), "a diff=asmcanon\nboot.s diff\nz -diff\n");
}

#[test]
fn the_global_attributes_file_is_the_one_git_reads_and_may_be_a_link() {
    let repo = with_git!(Repo::new());
    repo.sh("printf '*.png binary' >~/real; ln -s real ~/link
        git config --global core.attributesFile '~/link'; cd; asmcanon git install --global");
    assert_has(&repo.sh("test -L ~/link; git check-attr -a k.ptx a.png"), &["asmcanon", "binary"]);
    repo.sh("asmcanon git uninstall --global; rm ~/real; asmcanon git install --global
        test -s ~/real; asmcanon git uninstall --global; test -L ~/link; test ! -e ~/real");
}

#[test]
fn a_clone_leaves_the_teams_attributes_alone() {
    let repo = with_git!(Repo::installed("--tracked 'gen/*.s'"));
    let attributes = repo.read(".gitattributes");
    repo.sh("asmcanon git install; test ! -e .git/info/attributes");
    assert_has(&repo.sh("asmcanon git uninstall"), &["--tracked"]);
    assert_eq!(repo.read(".gitattributes"), attributes);
}

#[test]
fn a_program_that_is_not_on_path_is_called_by_its_place() {
    let repo = with_git!(Repo::new());
    repo.write("k.ptx", renamed(PTX));
    let told = repo.exits(
        1,
        &format!(
            r#"mkdir ~/bin ~/"it's here"; cp '{BINARY}' ~/"it's here"
            for tool in git cat dirname; do ln -s "$(command -v $tool)" ~/bin; done; PATH=~/bin
            ~/"it's here"/asmcanon git install --hook noise
            test -z "$(git diff)" || exit 3; git commit -am noise"#
        ),
    );
    assert_has(&told, &["not on PATH", "names only"]);
    assert_has(&repo.exits(1, "rm -r ~/it*; asmcanon git status"), &["git cannot find"]);
    assert!(!repo.sh("asmcanon git uninstall").contains("kept"));
}

#[test]
fn status_names_each_fault() {
    let repo = with_git!(Repo::new());
    assert_has(&repo.exits(1, "asmcanon git status"), &["not set up", "without a driver: 2"]);
    repo.sh("asmcanon git install --hook noise");
    assert_has(&repo.exits(0, "asmcanon git status"), &["with a driver: 2", "hooks: noise"]);

    repo.sh(
        "git config diff.asmcanon.cachetextconv yes; echo 'k.ptx -diff' >>.git/info/attributes",
    );
    assert_has(&repo.exits(0, "asmcanon git status"), &["update-ref -d", "such as k.ptx"]);
    repo.sh("git config --unset diff.asmcanon.xfuncname; chmod -x .git/hooks/pre-commit
        git config asmcanon.rules gone.yaml");
    let report = repo.exits(1, "asmcanon git status");
    assert_has(&report, &["not set: diff.asmcanon.xfuncname", "no commit runs", "gone.yaml"]);
}

#[test]
fn install_passes_on_sort_blocks_until_told_otherwise() {
    let repo = with_git!(Repo::new());
    let file =
        |body: &str| format!(".type f, @function\nf:\n\ttestl %edi, %edi\n{body}.size f, .-f\n");
    repo.commit("f.s", file("\tje .L1\n\tjmp g\n.L1:\n\tjmp h\n"));
    repo.write("f.s", file("\tjne .L1\n\tjmp h\n.L1:\n\tjmp g\n"));
    let before = state(&repo);
    for (options, is_quiet) in [
        ("", false),
        ("--sort-blocks", true),
        ("", true),
        ("--sort-blocks=false", false),
        ("--sort-blocks", true),
    ] {
        repo.sh(&format!("asmcanon git install {options}"));
        assert_eq!(repo.sh("git diff").is_empty(), is_quiet, "{options}");
    }
    repo.sh("asmcanon git uninstall");
    assert_eq!(state(&repo), before);
}
