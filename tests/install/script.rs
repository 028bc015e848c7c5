//! install.sh, with the binary under test.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{BINARY, Scratch, have, project_file, stdout_of};

fn install(scratch: &Scratch, options: &[&str]) -> Command {
    let mut command = scratch.command(project_file("install.sh"));
    command.args(["--binary", BINARY]).args(options);
    command
}

fn succeed(command: &mut Command) -> String {
    stdout_of(command.output().unwrap())
}

fn files_below(root: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(root).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    files.map(|file| file.path().strip_prefix(root).unwrap().display().to_string()).collect()
}

#[test]
fn it_installs_below_home_and_removes_only_its_own() {
    let scratch = Scratch::new();
    let prefix = scratch.home().join(".local");
    fs::create_dir_all(prefix.join("share/man/man1")).unwrap();
    fs::write(prefix.join("share/man/man1/asmcanon-notes.1"), "mine").unwrap();

    assert!(succeed(&mut install(&scratch, &[])).contains("is not on your PATH"));
    let files = files_below(&prefix);
    for file in [
        "share/man/man1/asmcanon.1",
        "share/man/man1/asmcanon-git-install.1",
        "share/man/man5/asmcanon-rules.5",
        "share/bash-completion/completions/asmcanon",
        "share/zsh/site-functions/_asmcanon",
        "share/fish/vendor_completions.d/asmcanon.fish",
    ] {
        assert!(files.iter().any(|found| found == file), "no {file} in {files:?}");
    }
    let version = succeed(scratch.command(prefix.join("bin/asmcanon")).arg("--version"));
    assert!(version.starts_with("asmcanon "));

    succeed(&mut install(&scratch, &["--uninstall"]));
    assert_eq!(files_below(&scratch.home()), [".local/share/man/man1/asmcanon-notes.1"]);
    assert_eq!(files_below(&scratch.tmp()), [""; 0]);
}

#[test]
fn destdir_and_prefix_may_hold_spaces() {
    let scratch = Scratch::new();
    let variables = [("DESTDIR", scratch.path("the stage")), ("PREFIX", "/opt/my tools".into())];
    succeed(install(&scratch, &[]).envs(variables.clone()));
    assert!(scratch.path("the stage/opt/my tools/bin/asmcanon").is_file());
    assert_eq!(files_below(&scratch.home()), [""; 0]);
    succeed(install(&scratch, &["--uninstall"]).envs(variables));
    assert_eq!(files_below(&scratch.path("")), [""; 0]);
}

#[test]
fn git_is_set_up_when_asked() {
    if !have(&["git"]) {
        return;
    }
    let scratch = Scratch::new();
    let config = || fs::read_to_string(scratch.home().join(".gitconfig")).unwrap();
    succeed(&mut install(&scratch, &["--git", "--prefix=~/opt"]));
    assert!(scratch.home().join("opt/bin/asmcanon").is_file());
    assert!(config().contains("textconv"));
    succeed(&mut install(&scratch, &["--git", "--prefix=~/opt", "--uninstall"]));
    assert_eq!(config(), "");
}

#[test]
fn mistakes_are_named_and_install_nothing() {
    let scratch = Scratch::new();
    scratch.write("file", "");
    for (options, cause) in [
        (&["--frob"][..], "unknown argument '--frob'"),
        (&["--prefix"], "--prefix needs a value"),
        (&["--binary", "missing"], "cannot run"),
        (&["--prefix", "file"], "cannot write"),
    ] {
        let output = install(&scratch, options).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
    assert_eq!(files_below(&scratch.home()), [""; 0]);
}

#[test]
fn the_scripts_are_clean_under_shellcheck() {
    if have(&["shellcheck"]) {
        let hooks = fs::read_dir(project_file("hooks")).unwrap().map(|hook| hook.unwrap().path());
        let mut command = Command::new("shellcheck");
        let output = command.arg(project_file("install.sh")).args(hooks).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}
